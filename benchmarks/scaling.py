"""Each public function's time and peak memory as rows grow. The last column is 1M rows against 100,000."""

import io
import tracemalloc

import pandas as pd

import bfa_core as bfa
from benchmarks.pages import SIMULATED_DAG, simulated_file
from benchmarks.timing import timed

SIZES = (50, 5000, 100_000, 1_000_000)
DAG = bfa.Dag.parse(SIMULATED_DAG)


def pair(frame):
    return bfa.correlate(frame, "dose", "score")


WORK = {
    "read_table": lambda frame, file: bfa.read_table(file),
    "correlate": lambda frame, _: pair(frame),
    "+ log_bayes_factor": lambda frame, _: pair(frame).log_bayes_factor(),
    "+ both_models": lambda frame, _: bfa.both_models(pair(frame)),
    "+ prior_sensitivity": lambda frame, _: bfa.prior_sensitivity(pair(frame)),
    "+ sequential": lambda frame, _: bfa.sequential(pair(frame)),
    "correlate_groups": lambda frame, _: bfa.correlate_groups(frame, "dose", "score", "arm"),
    "correlate_matrix (1 pair)": lambda frame, _: bfa.correlate_matrix(frame, ["dose", "age"]),
    "regress": lambda frame, _: bfa.regress(frame, "score", ["dose", "age", "arm"]),
    "regress, robust": lambda frame, _: bfa.regress(frame, "score", ["dose"], "robust"),
    "regress, binary": lambda frame, _: bfa.regress(frame, "cured", ["dose"], "binary"),
    "regress, count": lambda frame, _: bfa.regress(frame, "visits", ["dose"], "count"),
    "compare": lambda frame, _: bfa.compare(frame, "score", [["dose"], ["dose", "age"]]),
    "fit_dag and effect": lambda frame, _: bfa.fit_dag(frame, DAG).effect("dose", 9, 11, "score"),
    "check_implications": lambda frame, _: bfa.check_implications(frame, DAG),
}


def main():
    files = [simulated_file(rows) for rows in SIZES]
    inputs = [(pd.read_csv(io.BytesIO(file)), file) for file in files]
    print(f"{'':<26}" + "".join(f"{rows:>20,}" for rows in SIZES))
    for name, work in WORK.items():
        work(*inputs[0])
        costs = []
        for one in inputs:
            tracemalloc.start()
            seconds, _ = timed(lambda work=work, one=one: work(*one))
            costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
            tracemalloc.stop()
        cells = "".join(f"{seconds:>10.3f} s{megabytes:>5.0f} MB" for seconds, megabytes in costs)
        print(
            f"{name:<26}{cells}   {costs[3][0] / costs[2][0]:.1f} x, {costs[3][1] / costs[2][1]:.1f} x",
            flush=True,
        )


if __name__ == "__main__":
    main()
