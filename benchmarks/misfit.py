"""How often the default 95% interval holds the truth, in simulated data that bend, fan out or interact.

A case takes a generator, a number of rows and the violation's strength, where 0 is the plain model.
"""

import subprocess
import sys
import time
import timeit
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import bfa_core as bfa
from benchmarks.timing import report
from bfa_core.fits.interval import Interval

REPEATS = 100
MCYCLE = Path(__file__).parents[1] / "tests/reference/data/mcycle.csv"
GAM = """library(mgcv); d <- read.csv("stdin")
cat(min(replicate(5, system.time(for (i in 1:10) gam(y ~ s(x), data = d, method = "REML"))[[1]])) / 10)"""
CONFOUNDED, MEDIATED = "z -> x; z -> y; x -> y", "x -> m; m -> y; x -> y"


class Trial(NamedTuple):
    truth: float
    draws: np.ndarray
    fits: list


def regression(truth, ask, family="normal", **columns):
    predictors = [name for name in columns if name not in ("y", "subject")]
    return lambda **plain: Trial(
        truth, ask(fit := bfa.regress(pd.DataFrame(columns), "y", predictors, family, **plain)), [fit]
    )


def what_if(truth, dag, method="effect", asked=None, **columns):
    def run(**plain):
        fit = bfa.fit_dag(pd.DataFrame(columns), dag, **plain, interactions={} if plain else None)
        return Trial(truth, getattr(fit, method)("x", 0, 1, on="y", **asked or {}), [*fit.equations.values()])

    return run


def slope(fit):
    return fit.slope("x")


def mean_at(x):
    return lambda fit: fit.mean_at({"x": x})[:, 0]


def fan(rng, n, k):
    x = rng.lognormal(0, 0.7, n)
    return regression(2, slope, x=x, y=2 * x + 0.5 * x**k * rng.normal(size=n))


def bow_tie(rng, n, k):
    x, z, e = rng.normal(size=(3, n))
    return regression(1, slope, x=x, z=z, y=x + z + (1 + k * np.abs(x)) * e)


def robust_fan(rng, n, k):
    x = rng.lognormal(0, 0.7, n)
    return regression(2, slope, "robust", x=x, y=2 * x + 0.5 * x**k * rng.standard_t(3, n))


def fan_in_units(rng, n, k):
    x, subject = rng.lognormal(0, 0.7, n), np.arange(n) % 20
    y = 2 * x + rng.normal(size=20)[subject] + 0.5 * x**k * rng.normal(size=n)
    return regression(2, slope, subject=subject, x=x, y=y)


def rare_ones(rng, n, k):
    x = 1.0 * (np.arange(n) < 0.15 * n)
    return regression(0, slope, x=x, y=(1 + k * x) * rng.normal(size=n))


def saturating(rng, n, k):
    x = rng.uniform(0, 10, n)
    return regression(9 * k, mean_at(9), x=x, y=10 * k * x / (1 + x) + rng.normal(size=n))


def saturating_slope(rng, n, k):
    x = rng.uniform(0, 10, n)
    return regression(np.mean(10 * k / (1 + x) ** 2), slope, x=x, y=10 * k * x / (1 + x) + rng.normal(size=n))


def wave(rng, n, k):
    x = rng.uniform(0, 10, n)
    return regression(k * np.sin(4.5), mean_at(4.5), x=x, y=k * np.sin(x) + rng.normal(size=n))


def hinge(rng, n, k):
    x, e = rng.normal(size=(2, n))
    return regression(2 * k, mean_at(1), x=x, y=2 * k * np.maximum(x, 0) + e)


def threshold(rng, n, k):
    x = rng.uniform(0, 10, n)
    return regression(2 * k, mean_at(7), x=x, y=2 * k * (x > 6) + rng.normal(size=n))


def risk_along_a_u(rng, n, k):
    x = rng.normal(size=n)
    return regression(expit(-1), mean_at(0), "binary", x=x, y=rng.binomial(1, expit(k * x**2 - 1)))


def peaked_count(rng, n, k):
    x = rng.uniform(-2, 2, n)
    return regression(np.exp(2), mean_at(0), "count", x=x, y=rng.poisson(np.exp(2 + x / 3 - k * x**2 / 2)))


def curve_in_units(rng, n, k):
    x, subject = rng.uniform(0, 10, n), np.arange(n) % 20
    y = 10 * k * x / (1 + x) + 2 * rng.normal(size=20)[subject] + rng.normal(size=n)
    return regression(k * (9 - 20 / 3), lambda fit: fit.change("x", 2, 9), subject=subject, x=x, y=y)


def skewed_confounder(rng, n, k):
    u, e, f = rng.normal(size=(3, n))
    return what_if(0, CONFOUNDED, z=np.exp(0.8 * k * u) if k else u, x=u + e, y=u + f)


def adjusted_slope(rng, n, k):
    u, e, f = rng.normal(size=(3, n))
    return regression(0, slope, x=u + e, z=np.exp(0.8 * k * u) if k else u, y=u + f)


def age_along_a_u(rng, n, k):
    age = rng.uniform(20, 80, n)
    u = k * ((age - 50) / 17) ** 2
    return what_if(0, CONFOUNDED, z=age, x=rng.binomial(1, expit(u - 1)), y=u + rng.normal(size=n))


def step_confounder(rng, n, k):
    z, e, f = rng.normal(size=(3, n))
    return what_if(0.5, CONFOUNDED, z=z, x=(x := 2 * k * (z > 0.5) + e), y=0.5 * x + 2 * k * (z > 0.5) + f)


def joint_confounders(rng, n, k):
    z, w, e, f = rng.normal(size=(4, n))
    return what_if(0, f"{CONFOUNDED}; w -> x; w -> y", z=z, w=w, x=z + k * z * w + e, y=w + k * z * w + f)


def yes_no_along_a_u(rng, n, k):
    z = rng.uniform(-2, 2, n)
    x, y = rng.binomial(1, expit(k * z**2 - 1), (2, n))
    return what_if(0, CONFOUNDED, z=z, x=x, y=y)


def uneven_effect(rng, n, k, among=False):
    z = rng.binomial(1, 0.3, n)
    x = rng.binomial(1, np.where(z, 0.5, 0.1))
    truth, asked = (2 * k * z[x == 1].mean(), {"among": {"x": 1}}) if among else (2 * k * z.mean(), None)
    return what_if(truth, CONFOUNDED, asked=asked, z=z, x=x, y=2 * k * x * z + z + rng.normal(size=n))


def on_the_treated(rng, n, k):
    return uneven_effect(rng, n, k, among=True)


def held_moderator(rng, n, k):
    z, e, f = rng.normal(size=(3, n))
    x = 0.5 * z + e
    return what_if(1 - k / 2, CONFOUNDED, asked={"hold": {"z": -1}}, z=z, x=x, y=x * (1 + k / 2 * z) + z + f)


def direct(rng, n, k, method="direct_effect"):
    x, e, f = rng.binomial(1, 0.5, n), *rng.normal(size=(2, n))
    truth = 0 if method == "direct_effect" else 0.5 + 0.8 * k
    return what_if(truth, MEDIATED, method, x=x, m=(m := x + e), y=0.5 * m + 0.8 * k * x * m + f)


def indirect(rng, n, k):
    return direct(rng, n, k, "indirect_effect")


def curved_mediator(rng, n, k):
    x, e, f = rng.normal(size=(3, n))
    return what_if(0.5 + k / 2, MEDIATED, x=x, m=(m := x + e), y=0.5 * m + k / 2 * m**2 + f)


# With the usual number of rows.
CASES = {
    fan: 200,
    bow_tie: 200,
    robust_fan: 200,
    fan_in_units: 200,
    rare_ones: 100,
    saturating: 200,
    saturating_slope: 200,
    wave: 200,
    hinge: 200,
    risk_along_a_u: 400,
    peaked_count: 200,
    curve_in_units: 200,
    threshold: 200,
    skewed_confounder: 500,
    adjusted_slope: 500,
    age_along_a_u: 500,
    step_confounder: 500,
    joint_confounders: 500,
    yes_no_along_a_u: 500,
    uneven_effect: 500,
    on_the_treated: 500,
    held_moderator: 500,
    direct: 500,
    indirect: 500,
    curved_mediator: 500,
}


@cache
def trials(case, n, strength, repeats, **plain):
    """For each data set: whether the interval held the truth, its width, and whether anything was added."""
    results = []
    for seed in range(repeats):
        trial = case(np.random.default_rng([seed, n]), n, strength)(**plain)
        low, high = Interval(0.95, "hdi").of(trial.draws)
        added = any(fit.spread_follows or any(term.is_departure for term in fit.terms) for fit in trial.fits)
        results.append((low <= trial.truth <= high, high - low, added))
    return np.mean(results, axis=0)


def coverage(case, n, strength, repeats=REPEATS):
    return trials(case, n, strength, repeats)[0]


def price(case, n, repeats=REPEATS):
    """Where the plain model is true: the width over that model's, and the share that gets an addition."""
    _, width, added = trials(case, n, 0, repeats)
    return width / trials(case, n, 0, repeats, curves=(), spread="shared")[1], added


def common_cause(rng, n, kind, arrow=0.0):
    """z causes a and b, and with `arrow`, a also causes b."""
    z = rng.normal(size=n)

    def child(more):
        return {
            "normal": lambda: z + more + rng.normal(size=n),
            "logistic": lambda: rng.binomial(1, expit(2 * z + 2 * more)),
            "count": lambda: rng.poisson(np.exp(z + more / 2)),
            "curved": lambda: z**2 + np.sin(2 * z) + more + rng.normal(size=n),
            "fanning": lambda: z + more + np.exp(z / 2) * rng.normal(size=n),
            "levels": lambda: np.array(list("abc"))[
                np.digitize(2 * (z + more) + rng.logistic(size=n), [-1, 1])
            ],
        }[kind]()

    a = child(0)
    scores = pd.Series(a).rank().to_numpy()
    return pd.DataFrame({"z": z, "a": a, "b": child(arrow * (scores - scores.mean()) / scores.std())})


KINDS = ("normal", "logistic", "count", "curved", "fanning", "levels")


def accused(kind, n, arrow=0.0, repeats=REPEATS):
    frames = (common_cause(np.random.default_rng([seed, n]), n, kind, arrow) for seed in range(repeats))
    return np.mean(
        [bfa.check_implications(one, "z -> a; z -> b").tests[0].finding == "contradicted" for one in frames]
    )


def against_mgcv():
    """Processor time for the default fit, which also looks at the spread, and for gam with REML."""
    rng = np.random.default_rng(0)
    frames = {"mcycle": pd.read_csv(MCYCLE).set_axis(["x", "y"], axis=1)}
    for n in (500, 20_000):
        frames[f"{n:,} rows"] = pd.DataFrame(
            {"x": (x := rng.uniform(0, 10, n)), "y": np.sin(x) + rng.normal(size=n)}
        )
    for name, frame in frames.items():
        done = subprocess.run(
            ["Rscript", "-e", GAM], input=frame.to_csv(), capture_output=True, text=True, check=True
        )
        ours = (
            min(timeit.repeat(partial(bfa.regress, frame, "y", ["x"]), timer=time.process_time, number=10))
            / 10
        )
        peer = float(done.stdout)
        report(
            f"A smooth curve, {name}, against mgcv",
            f"{1000 * ours:.1f} ms",
            f"{1000 * peer:.1f} ms",
            peer / ours,
        )


def main(names):
    print("| Case | Rows | As given | Weaker | Stronger | Rows / 3 | Rows x 5 | Plain | Width | Added |")
    for case, n in CASES.items():
        if case.__name__ in names or not names:
            variants = (n, 1), (n, 0.4), (n, 1.6), (n // 3, 1), (5 * n, 1), (n, 0)
            covered = " | ".join(f"{coverage(case, *one):.0%}" for one in variants)
            print(
                "| {} | {} | {} | {:.2f} | {:.0%} |".format(case.__name__, n, covered, *price(case, n)),
                flush=True,
            )
    if "mgcv" in names or not names:
        against_mgcv()
    if "dag" in names or not names:
        print("\n| Children | True DAG accused, 100 rows | 2,000 rows | Missing arrow found, 2,000 rows |")
        for kind in KINDS:
            shares = (
                accused(kind, 100, repeats=400),
                accused(kind, 2000, repeats=400),
                accused(kind, 2000, 0.3),
            )
            print(f"| {kind} | {' | '.join(f'{one:.1%}' for one in shares)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
