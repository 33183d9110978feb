"""Coverage when values are missing at random: python -m benchmarks.missing [runs] [design ...]"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

import bfa_core as bfa

ROWS = 200


def lost(values, by, rng):
    """About a third go, far more often where `by`, which is always seen, is high."""
    return pd.Series(values).mask(rng.random(len(by)) < expit(2 * (by - by.mean()) / by.std() - 1.1))


def number(rng, **options):
    z, u, e = rng.normal(size=(3, ROWS))
    y = (x := 0.5 * z + u) + z + e
    frame = pd.DataFrame({"x": lost(x, y, rng), "z": z, "y": y})
    return bfa.regress(frame, "y", ["x", "z"], **options).slope("z"), 1


def category(rng, **options):
    g, (z, e) = rng.integers(3, size=ROWS), rng.normal(size=(2, ROWS))
    y = g + z + e
    frame = pd.DataFrame({"g": lost(np.array(["a", "b", "c"])[g], y, rng), "z": z, "y": y})
    return bfa.regress(frame, "y", ["g", "z"], **options).contrast("g", "c", "a"), 2


def interaction(rng, **options):
    x, z, e = rng.normal(size=(3, ROWS))
    y = x + z + x * z + e
    frame = pd.DataFrame({"x": lost(x, y, rng), "z": z, "y": y})
    fit = bfa.regress(frame, "y", ["x", "z"], interactions=[("x", "z")], **options)
    return fit.slope("x", {"z": 1}) - fit.slope("x", {"z": -1}), 2


def curve(rng, **options):
    x, e = rng.normal(size=(2, ROWS))
    y = x**2 + e
    fit = bfa.regress(pd.DataFrame({"x": lost(x, y, rng), "y": y}), "y", ["x"], **options)
    return fit.mean_at({"x": 1.5})[:, 0], 2.25


def helper(rng, **options):
    x, e, u = rng.normal(size=(3, ROWS))
    earlier = (y := x + e) + 0.5 * u
    frame = pd.DataFrame({"x": x, "y": lost(y, earlier, rng), "earlier": earlier})
    return bfa.regress(frame, "y", ["x"], **options).mean_at({"x": 0})[:, 0], 0


def yes_no(rng, **options):
    x, u = rng.normal(size=(2, 2 * ROWS))
    y = 1.0 * (rng.random(len(x)) < expit(x))
    frame = pd.DataFrame({"x": x, "y": lost(y, y + 0.7 * u, rng), "sign": y + 0.7 * u})
    return bfa.regress(frame, "y", ["x"], "binary", **options).mean_at({"x": 0})[:, 0], 0.5


def count(rng, **options):
    x = rng.normal(size=ROWS)
    y = rng.poisson(np.exp(1 + 0.5 * x))
    frame = pd.DataFrame({"x": lost(x, y, rng), "y": y})
    return bfa.regress(frame, "y", ["x"], "count", **options).slope("x"), 0.5


def units(rng, **options):
    subject, (x, e) = np.arange(ROWS) // 8, rng.normal(size=(2, ROWS))
    y = x + rng.normal(size=ROWS // 8)[subject] + e
    frame = pd.DataFrame({"subject": subject, "x": lost(x, y, rng), "y": y})
    return bfa.regress(frame, "y", ["x"], **options).mean_at({"x": 0})[:, 0], 0


def what_if(rng, **options):
    z, e, u = rng.normal(size=(3, ROWS))
    x = 1.0 * (rng.random(ROWS) < expit(z))
    y = (m := x + u) + x + z + e
    frame = pd.DataFrame({"z": lost(z, y, rng), "x": x, "m": lost(m, y, rng), "y": y})
    return bfa.fit_dag(frame, "z -> x; z -> y; x -> m; m -> y; x -> y", **options).effect(
        "x", 0, 1, on="y"
    ), 2


DESIGNS = {
    one.__name__: one for one in (number, category, interaction, curve, helper, yes_no, count, units, what_if)
}


def measure(design, missing, runs):
    """The share of 95% intervals that hold the truth, and the mean error in posterior SDs."""
    results = []
    for run in range(runs):
        draws, truth = DESIGNS[design](np.random.default_rng(run), missing=missing, seed=run)
        lower, upper = bfa.Interval().of(draws)
        results.append((lower <= truth <= upper, (draws.mean() - truth) / draws.std()))
    return np.mean(results, axis=0)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    for design in sys.argv[2:] or DESIGNS:
        results = {missing: measure(design, missing, runs) for missing in ("drop", "impute")}
        told = (
            f"{missing} {covers:.0%} (bias {bias:+.2f} SD)" for missing, (covers, bias) in results.items()
        )
        print(f"{design:12}", *told, sep="  ", flush=True)
