"""Processor time of a matrix of 100,000 simulated rows. An argument replaces its 30 columns."""

import sys
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

import bfa_core as bfa
from benchmarks.timing import processor_seconds

ROWS = 100_000


def tables(columns):
    rng = np.random.default_rng(0)
    normal = rng.standard_normal((ROWS, columns)) + 0.6 * rng.standard_normal((ROWS, 1))
    gaps, mixed = np.where(rng.random(normal.shape) < 0.1, np.nan, 0), normal.copy()
    mixed[:, ::3], mixed[:, 1::3] = np.exp(mixed[:, ::3]), mixed[:, 1::3].round()
    return {
        "normal": normal,
        "normal, 10% missing": normal + gaps,
        "skewed": np.exp(normal),
        "ratings": normal.round().clip(-2, 2),
        "a third of each, 10% missing": mixed + gaps,
    }


def main(columns=30):
    for name, values in tables(int(columns)).items():
        frame = pd.DataFrame(values).add_prefix("x")
        bfa.correlate_matrix(frame[:3000], ["x0", "x1"])
        seconds, matrix = processor_seconds(partial(bfa.correlate_matrix, frame, list(frame)))
        models = dict(Counter(cell.model for cell in matrix.cells.values()))
        print(
            f"{name:<30}{seconds:>6.1f} s{seconds / len(matrix.cells) * 1e3:>7.1f} ms a pair   {models}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
