"""Calibration of two-way tables: python -m benchmarks.tables [runs]"""

import sys

import numpy as np
import pandas as pd

import bfa_core as bfa


def true_v(shares):
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    return float(np.sqrt(((shares - expected) ** 2 / expected).sum() / (min(shares.shape) - 1)).round(9))


def mixed(rows, columns, weight):
    """No association, mixed with some of a perfect one."""
    rows, columns = np.array(rows) / sum(rows), np.array(columns) / sum(columns)
    perfect = np.zeros((len(rows), len(columns)))
    perfect[np.arange(len(rows)), np.arange(len(rows)) % len(columns)] = rows
    return (1 - weight) * np.outer(rows, columns) + weight * perfect


def independent(shares, n):
    def simulate(rng):
        a, b = np.divmod(np.arange(shares.size), shares.shape[1])
        return pd.DataFrame({"a": a, "b": b, "n": rng.multinomial(n, shares.ravel())})

    return simulate, true_v(shares)


def repeated(units, within, weight):
    """Each unit has ten rows, and its own leanings among three answers."""
    shares = mixed([1, 1], [1, 1, 1], weight)

    def simulate(rng):
        unit = np.repeat(np.arange(units), 10)
        a = np.arange(len(unit)) % 2 if within else unit % 2
        b = (rng.dirichlet([1, 1, 1], units)[unit].cumsum(axis=1) < rng.random((len(unit), 1))).sum(axis=1)
        return pd.DataFrame(
            {"subject": unit, "a": a, "b": np.where(rng.random(len(a)) < weight, a, b), "n": 1}
        )

    return simulate, true_v(shares)


DESIGNS = {
    "2 x 2, n = 40": lambda weight: independent(mixed([1, 1], [1, 1], weight), 40),
    "2 x 2, uneven, n = 500": lambda weight: independent(mixed([9, 1], [4, 1], weight), 500),
    "3 x 4, n = 200": lambda weight: independent(mixed([3, 2, 1], [1, 2, 3, 4], weight), 200),
    "6 x 6, n = 100": lambda weight: independent(mixed([1] * 6, [1] * 6, weight), 100),
    "5 x 5, n = 5,000": lambda weight: independent(mixed([5, 4, 3, 2, 1], [1] * 5, weight), 5000),
    "20 units in two arms": lambda weight: repeated(20, False, weight),
    "20 units, both conditions": lambda weight: repeated(20, True, weight),
}


def measure(design, weight, runs):
    """The shares of runs whose 95% interval holds V, with p < 0.05, and with a cell that stands out."""
    (simulate, truth), rng, results = DESIGNS[design](weight), np.random.default_rng(0), []
    for _ in range(runs):
        fit = bfa.crosstab(simulate(rng), "a", "b", counts="n")
        lower, upper = bfa.Interval().of(fit.cramers_v())
        results.append((lower <= truth <= upper, fit.classical().p < 0.05, fit.cells()["stands_out"].any()))
    return truth, *np.mean(results, axis=0)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    for design in DESIGNS:
        results = [measure(design, weight, runs) for weight in (0, 0.05, 0.1, 0.2, 0.4, 0.8)]
        covered = " ".join(f"V={truth:.2f}: {covers:.0%}" for truth, covers, *_ in results)
        print(f"{design:26} {covered} | false p {results[0][2]:.0%}, cells {results[0][3]:.0%}", flush=True)
