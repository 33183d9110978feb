"""Reading a million rows with decimal commas, against pandas.read_csv told the format.

Run as `python -m benchmarks.reading` on Linux or macOS. Each reading gets a fresh process.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from bfa_core.intake import read_table

ROWS, COLUMNS, REPEATS = 1_000_000, 8, 7  # Fresh memory makes single runs vary by half.
READERS = {
    "pandas.read_csv": lambda path: pd.read_csv(path, sep=";", decimal=","),
    "read_table": lambda path: read_table(path).frame,
}


def write_sample(path: str) -> None:
    values = np.random.default_rng(0).normal(50, 15, (ROWS, COLUMNS)).round(3)
    frame = pd.DataFrame(values).add_prefix("x")
    frame.to_csv(path, sep=";", decimal=",", index=False, lineterminator="\r\n")


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(reader: str, path: str) -> dict[str, float]:
    before, start = peak_megabytes(), time.perf_counter()
    frame = READERS[reader](path)
    seconds, peak = time.perf_counter() - start, peak_megabytes()
    return {"seconds": seconds, "peak MB": peak, "added MB": peak - before, "sum": frame.sum().sum()}


def in_new_process(*arguments: str) -> bytes:
    # A child starts from its parent's peak memory, so the parent does no heavy work itself.
    return subprocess.check_output([sys.executable, "-m", "benchmarks.reading", *arguments])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample.csv"
        in_new_process("write", str(path))
        print(f"{ROWS:,} rows x {COLUMNS} columns, {path.stat().st_size / 2**20:.0f} MB, best of {REPEATS}")
        runs = [
            {"reader": reader, **json.loads(in_new_process(reader, str(path)))}
            for _ in range(REPEATS)
            for reader in READERS
        ]
    best = pd.DataFrame(runs).groupby("reader").min()
    theirs, ours = best.pop("sum")
    np.testing.assert_allclose(ours, theirs, rtol=1e-12, err_msg="The readers disagree")
    best.loc["ratio"] = best.loc["read_table"] / best.loc["pandas.read_csv"]
    print(best.round(2).to_string(na_rep="", index_names=False))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", file]:
            write_sample(file)
        case [name, file]:
            print(json.dumps(measure(name, file)))
        case _:
            main()
