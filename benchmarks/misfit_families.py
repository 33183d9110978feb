"""How often default 95% intervals hold the truth when outcomes are skewed or uneven, or rows few.

    python -m benchmarks.misfit_families [runs] [part of a case's name]

All data are simulated. Where the plain model is true, a case also has that model, to compare widths with.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, gamma

import bfa_core as bfa
from bfa_core.arrays import Floats
from bfa_core.fits.regression.fit import RegressionFit

type Noise = Callable[[Generator, int], Floats]  # with mean 1


@dataclass(frozen=True)
class Case:
    data: Callable[[Generator], pd.DataFrame]  # y, the predictors, and perhaps subject
    family: str
    truth: float
    plain: dict[str, Any] | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def fit(self, frame: pd.DataFrame, **options: Any) -> RegressionFit:
        predictors = [name for name in frame if name not in ("y", "subject")]
        return bfa.regress(frame, "y", predictors, self.family, **self.options | options)


def lognormal(sd: float) -> Noise:
    return lambda rng, n: rng.lognormal(-(sd**2) / 2, sd, n)


def gammas(shape: float) -> Noise:
    return lambda rng, n: rng.gamma(shape, 1 / shape, n)


def weibull(shape: float) -> Noise:
    return lambda rng, n: rng.weibull(shape, n) / gamma(1 + 1 / shape)


def pareto(rng: Generator, n: int) -> Floats:
    return (1 + rng.pareto(3, n)) / 1.5


def with_zeros(share: float, noise: Noise) -> Noise:
    return lambda rng, n: noise(rng, n) * (rng.random(n) > share) / (1 - share)


def constant(rng: Generator, n: int) -> Floats:
    return np.ones(n)


def groups(
    sizes: tuple[int, int],
    means: tuple[float, float],
    a: Noise,
    b: Noise,
    family: str = "positive",
    **more: Any,
) -> Case:
    def data(rng: Generator) -> pd.DataFrame:
        y = np.r_[means[0] * a(rng, sizes[0]), means[1] * b(rng, sizes[1])]
        return pd.DataFrame(
            {"y": rng.poisson(y) if family == "count" else y, "g": np.repeat(["a", "b"], sizes)}
        )

    return Case(data, family, means[1] - means[0], **more)


def line(n: int, luck: Callable[[Generator, Floats], Floats], family: str = "positive", **more: Any) -> Case:
    def data(rng: Generator) -> pd.DataFrame:
        y = np.exp(1 + 0.5 * (x := rng.standard_normal(n))) * luck(rng, x)
        return pd.DataFrame({"y": rng.poisson(y) if family == "count" else y, "x": x})

    return Case(data, family, 0.5, **more)


def repeated(subjects: int, rows: int, noise: Noise, within: bool) -> Case:
    def data(rng: Generator) -> pd.DataFrame:
        subject = np.repeat(np.arange(subjects), rows)
        x = rng.standard_normal(len(subject)) if within else rng.standard_normal(subjects)[subject]
        y = np.exp(0.5 * x + 0.7 * rng.standard_normal(subjects)[subject]) * noise(rng, len(x))
        return pd.DataFrame({"y": y, "x": x, "subject": subject})

    return Case(data, "positive", 0.5, options={"clusters": ["subject"]})


def logistic(n: int, count: int, slope: float, others: float, level: float = 0, **more: Any) -> Case:
    def data(rng: Generator) -> pd.DataFrame:
        x = rng.standard_normal((n, count))
        eta = level + x @ np.r_[slope, rng.choice([-others, others], count - 1)]
        frame = pd.DataFrame(x, columns=["x", *(f"z{i}" for i in range(1, count))])
        return frame.assign(y=1 * (rng.random(n) < expit(eta)))

    return Case(data, "binary", slope, **more)


def zeros_along(rng: Generator, x: Floats) -> Floats:
    return (rng.random(len(x)) < expit(0.5 + x)) / expit(0.5 + x)


def leveled(
    family: str, n: int, slope: float, *, unit_sd: float = 0, bend: float = 0, others: int = 0
) -> Case:
    """The slope is that of the last level against the first. A bend is in a confounder."""

    def data(rng: Generator) -> pd.DataFrame:
        z, subject = rng.standard_normal(n), np.arange(n) % 25
        x = rng.standard_normal(25)[subject] if unit_sd else rng.standard_normal(n) + 0.5 * z**2 * bool(bend)
        units, curve = unit_sd * rng.standard_normal((25, 3))[subject], bend * (z**2 - 1)
        if family == "ordinal":
            y = np.searchsorted([-2, -0.5, 0.3, 2], slope * x + curve + units[:, 0] + rng.logistic(size=n))
        else:
            y = (np.c_[0.3 + curve, -0.5 * x, slope * x] + units + rng.gumbel(size=(n, 3))).argmax(axis=1)
        columns = {"y": y, "x": x, "z": z} | {f"z{i}": rng.standard_normal(n) for i in range(others)}
        return pd.DataFrame(columns | ({"subject": subject} if unit_sd else {}))

    return Case(data, family, slope, plain=None if bend or unit_sd or others else {"curves": []})


ONE = {"spread": "shared"}
PLAIN_COUNTS = {"spread": "shared", "zeros": "plain"}
CASES = {
    "Lognormal groups of 100": groups((100, 100), (1.65, 2.72), lognormal(1), lognormal(1)),
    "Lognormal groups of 15": groups((15, 15), (1.65, 2.72), lognormal(1), lognormal(1)),
    "Lognormal groups, log SD 1.5": groups((100, 100), (2, 4), lognormal(1.5), lognormal(1.5)),
    "Lognormal groups, log SDs 0.5 and 1.5": groups((100, 100), (2, 2), lognormal(0.5), lognormal(1.5)),
    "Lognormal groups, 180 quiet and 20 skewed": groups((180, 20), (2, 2), lognormal(0.3), lognormal(1)),
    "Weibull against Pareto, 1,000 each": groups((1000, 1000), (2, 3), weibull(0.6), pareto),
    "Amounts, 10% and 50% of them 0": groups(
        (80, 80), (2, 3), with_zeros(0.1, lognormal(1)), with_zeros(0.5, gammas(2))
    ),
    "Amounts, zeros along x": line(200, lambda rng, x: zeros_along(rng, x) * gammas(3)(rng, len(x))),
    "Amounts, skew along x": line(200, lambda rng, x: rng.lognormal(-((sd := 1.4 * expit(x)) ** 2) / 2, sd)),
    "Amounts, 30 subjects x 6, slope within": repeated(30, 6, lognormal(1), within=True),
    "Amounts with zeros, 40 subjects x 3, slope between": repeated(
        40, 3, with_zeros(0.4, gammas(2)), within=False
    ),
    "Plain: gamma groups of 50": groups((50, 50), (2, 3), gammas(2), gammas(2), plain=ONE),
    "Plain: gamma groups of 10": groups((10, 10), (2, 3), gammas(4), gammas(4), plain=ONE),
    "Plain: gamma along x": line(100, lambda rng, x: gammas(2)(rng, len(x)), plain=ONE),
    "Counts, 20 of 200 are 0 or doubled": groups(
        (180, 20), (5, 5), constant, with_zeros(0.5, constant), "count"
    ),
    "Counts, 20 of 200 have 20% zeros": groups(
        (180, 20), (5, 5), constant, with_zeros(0.2, constant), "count"
    ),
    "Counts, 10 of 60 are 0 or doubled": groups(
        (50, 10), (2, 2), constant, with_zeros(0.5, constant), "count"
    ),
    "Counts, 100 of 1,000 have 70% zeros": groups(
        (900, 100), (20, 25), gammas(10), with_zeros(0.7, gammas(3)), "count"
    ),
    "Counts, 20 of 200 are overdispersed": groups((180, 20), (5, 5), constant, gammas(1), "count"),
    "Counts, 20 of 200 are slightly overdispersed": groups((180, 20), (5, 5), constant, gammas(5), "count"),
    "Counts, zeros along x": line(200, zeros_along, "count"),
    "Plain: Poisson groups": groups((180, 20), (2, 3), constant, constant, "count", plain=PLAIN_COUNTS),
    "Plain: negative binomial groups": groups(
        (60, 60), (2, 3), gammas(2), gammas(2), "count", plain=PLAIN_COUNTS
    ),
    "Logistic, 15 predictors, n = 60": logistic(60, 15, 1, 0),
    "Logistic, 15 predictors that all matter, n = 60": logistic(60, 15, 1, 0.5),
    "Logistic, 15 predictors, n = 60, slope 2.5": logistic(60, 15, 2.5, 0),
    "Logistic, 15 predictors, n = 60, slope 0.4": logistic(60, 15, 0.4, 0),
    "Logistic, 15 strong predictors, n = 100": logistic(100, 15, 1, 1),
    "Logistic, 8 predictors, n = 30": logistic(30, 8, 1, 0),
    "Logistic, 3 predictors, n = 20": logistic(20, 3, 1, 0),
    "Logistic, 30 predictors, n = 150": logistic(150, 30, 1, 0),
    "Logistic, 10 predictors, n = 200": logistic(200, 10, 1, 0.3),
    "Logistic, 12 predictors, rare events, n = 300": logistic(300, 12, 1, 0, level=-3),
    "Plain: logistic, 5 predictors, n = 200, slope 3": logistic(
        200, 5, 3, 0.3, plain={"priors": bfa.Priors(beta_sd=2.5)}
    ),
}
CASES |= {
    f"{family.capitalize()}, {title}": leveled(family, *arguments, **options)
    for family in ("ordinal", "unordered")
    for title, arguments, options in (
        ("plain, n = 60", (60, 1), {}),
        ("plain, n = 1,000, slope 2.5", (1000, 2.5), {}),
        ("10 predictors, n = 60", (60, 1), {"others": 8}),
        ("a U in a confounder, n = 300", (300, 0.5), {"bend": 1}),
        ("25 subjects x 8, slope between", (200, 0.5), {"unit_sd": 1}),
    )
}


class Result(NamedTuple):
    coverage: float
    bias: float
    added: (
        float  # the share of runs with another likelihood, dispersion, prior or curve than the plain model's
    )
    widening: float  # the mean width, over the plain model's


def interval(fit: RegressionFit) -> Floats:
    if fit.family.label == "Unordered":
        return np.quantile(np.diff(fit.log_odds(2, 0, {"x": [0, 1]})), [0.025, 0.5, 0.975])
    draws = fit.slope("x") if "x" in fit.numerics else fit.contrast("g", "b", "a")
    return np.quantile(draws, [0.025, 0.5, 0.975])


def measure(case: Case, runs: int) -> Result:
    ours, plain, added = [], [], []
    for run in range(runs):
        frame = case.data(np.random.default_rng(run))
        ours.append(interval(fit := case.fit(frame)))
        told = {one.subject for one in fit.choices} - ({"spread"} if case.family == "positive" else set())
        added.append(bool(told & {"spread", "zeros", "crowding", "curves"}))
        plain.append(interval(case.fit(frame, **case.plain)) if case.plain else ours[-1])
    lower, middle, upper = np.transpose(ours)
    covered, widening = (
        (lower <= case.truth) & (case.truth <= upper),
        (upper - lower).mean() / np.ptp(plain, axis=1).mean(),
    )
    return Result(covered.mean(), middle.mean() - case.truth, float(np.mean(added)), widening)


if __name__ == "__main__":
    runs, wanted = int(sys.argv[1]) if sys.argv[1:] else 150, "".join(sys.argv[2:])
    print(
        "| Data | Coverage | Bias | Something added | Width, over the plain model's |\n|---|---|---|---|---|"
    )
    for name, case in CASES.items():
        if wanted in name:
            result = measure(case, runs)
            width = f"{result.widening:.2f}" if case.plain else ""
            print(
                f"| {name} | {result.coverage:.0%} | {result.bias:+.2f} | {result.added:.0%} | {width} |",
                flush=True,
            )
