"""Each public function's processor time as rows grow, and a quick one's peak memory at the most rows.

Arguments that are numbers replace the sizes, and others keep the functions whose names hold them.
A size is skipped where the one before suggests that it would take over 40 s.
"""

import io
import sys
import tracemalloc
from functools import cache, partial

import numpy as np
import pandas as pd

import bfa_core as bfa
from benchmarks.pages import SIMULATED_DAG, simulated_file
from benchmarks.timing import processor_seconds

SIZES = (50, 5000, 100_000, 1_000_000)
MOST_SECONDS, QUICK_SECONDS = 40, 2.5
DAG = bfa.Dag.parse(SIMULATED_DAG)
PLAIN = ["dose", "age", "arm"]
ITEMS = ["q1", "q2", "q3", "q4"]
file_of = cache(simulated_file)


def table(rows):
    """The pages' simulated file, with a column for each further kind of model."""
    frame, rng = pd.read_csv(io.BytesIO(file_of(rows))), np.random.default_rng(0)
    dose, subject = frame["dose"].to_numpy() - 10, np.arange(rows) // 10
    level = rng.standard_normal(subject.max() + 1)[subject]
    items = {name: np.digitize(dose + rng.logistic(size=rows), [-2, -0.5, 0.5, 2]) + 1 for name in ITEMS}
    return frame.assign(
        **items,
        cost=np.exp(0.3 * dose) * rng.gamma(1.5, 100, rows),
        claims=rng.poisson(np.exp(1 + 0.2 * dose)) * (rng.random(rows) < 0.6),
        mode=np.array(["bus", "car", "foot"])[
            (rng.gumbel(size=(3, rows)) + np.outer([0, 0.5, -0.5], dose)).argmax(0)
        ],
        curved=np.sin(dose) + rng.standard_normal(rows) * np.exp(np.tanh(dose) / 2),
        gappy=frame["age"].mask(rng.random(rows) < 0.2),
        sex=rng.choice(["f", "m"], rows),
        u=subject,
        repeated=level + 0.5 * dose + rng.standard_normal(rows),
        relapsed=1 * (rng.logistic(size=rows) < level + 0.5 * dose),
    )


def pair(frame):
    return bfa.correlate(frame, "dose", "score")


def regression(y, predictors, *family, **options):
    return lambda frame: bfa.regress(frame, y, predictors, *family, **options)


def imputed_what_if(frame):
    dag = bfa.Dag.parse("dose -> gappy -> score; dose -> score")
    return bfa.fit_dag(frame, dag, missing="impute").effect("dose", 9, 11, "score")


WORK = {
    "read_table": lambda frame: bfa.read_table(file_of(len(frame))),
    "describe": lambda frame: bfa.describe(frame, "arm"),
    "crosstab": lambda frame: bfa.crosstab(frame, "arm", "mode").log_bayes_factor(),
    "score": lambda frame: bfa.score(frame, ITEMS),
    "correlate": pair,
    "+ log_bayes_factor": lambda frame: pair(frame).log_bayes_factor(),
    "+ both_models": lambda frame: bfa.both_models(pair(frame)),
    "+ prior_sensitivity": lambda frame: bfa.prior_sensitivity(pair(frame)),
    "+ sequential": lambda frame: bfa.sequential(pair(frame)),
    "correlate, rank": lambda frame: bfa.correlate(frame, "dose", "cost", model="rank"),
    "correlate, polychoric": lambda frame: bfa.correlate(frame, "q1", "q2", model="polychoric"),
    "correlate, clusters": lambda frame: bfa.correlate(frame, "dose", "repeated", clusters=["u"]),
    "correlate_groups": lambda frame: bfa.correlate_groups(frame, "dose", "score", "arm"),
    "correlate_matrix, 6 pairs": lambda frame: bfa.correlate_matrix(frame, ["dose", "gappy", "cost", "q1"]),
    "+ given": lambda frame: bfa.correlate_matrix(frame, ["dose", "score", "cost", "q1"], ["age"]),
    "regress, normal": regression("score", PLAIN),
    "+ evidence": lambda frame: bfa.regress(frame, "score", PLAIN).evidence(),
    "regress, curved": regression("curved", ["dose", "age"]),
    "regress, robust": regression("score", PLAIN, "robust"),
    "regress, binary": regression("cured", PLAIN, "binary"),
    "+ level_means": lambda frame: bfa.regress(frame, "cured", PLAIN, "binary").level_means("arm"),
    "regress, count": regression("visits", PLAIN, "count"),
    "regress, extra zeros": regression("claims", ["dose", "age"], "count"),
    "regress, positive": regression("cost", PLAIN, "positive"),
    "regress, ordinal": regression("q1", PLAIN, "ordinal"),
    "regress, unordered": regression("mode", ["dose", "age"]),
    "regress, impute": regression("score", ["dose", "gappy"], missing="impute"),
    "regress, impute, binary": regression("cured", ["dose", "gappy"], "binary", missing="impute"),
    "regress, clusters": regression("repeated", ["dose"], clusters=["u"]),
    "regress, clusters, binary": regression("relapsed", ["dose"], "binary", clusters=["u"]),
    "factorial": lambda frame: bfa.factorial(bfa.regress(frame, "score", ["arm", "sex"])),
    "compare": lambda frame: bfa.compare(frame, "score", [["dose"], ["dose", "age"]]),
    "fit_dag and effect": lambda frame: bfa.fit_dag(frame, DAG).effect("dose", 9, 11, "score"),
    "fit_dag, yes/no effect": lambda frame: bfa.fit_dag(frame, DAG).effect("dose", 9, 11, "cured"),
    "fit_dag, impute": imputed_what_if,
    "check_implications": lambda frame: bfa.check_implications(frame, DAG),
}


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(*arguments):
    sizes = [int(one) for one in arguments if one.isdigit()] or SIZES
    words = [one for one in arguments if not one.isdigit()] or [""]
    frames = [table(rows) for rows in sizes]
    print(f"{'':<28}" + "".join(f"{rows:>12,}" for rows in sizes))
    for name, work in WORK.items():
        if not any(word in name for word in words):
            continue
        work(frames[0])
        cells, seconds, before = [], 0.0, 0
        for frame in frames:
            if before >= SIZES[1] and seconds * len(frame) / before > MOST_SECONDS:
                break
            try:
                (seconds, _), before = processor_seconds(partial(work, frame)), len(frame)
            except bfa.InputError:  # beyond a stated limit
                break
            cells.append(f"{seconds:>10.3f} s")
        if before == SIZES[-1] and seconds < QUICK_SECONDS:
            cells.append(f"{peak_megabytes(partial(work, frames[-1])):>8,.0f} MB")
        print(f"{name:<28}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
