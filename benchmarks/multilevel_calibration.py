"""Are multilevel intervals honest? All data here is simulated.

Calibration draws the parameters from the prior, so the truth's rank among a right engine's draws is uniform
(Talts et al. 2018). Coverage is how often the default model's 95% interval holds a fixed truth.
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

import bfa_core as bfa

PRIORS = {
    "alpha": bfa.Normal(0, 1),
    "beta": bfa.Normal(0, 1),
    "sigma": bfa.Exponential(1),
    "sd": bfa.Exponential(1),
}


def from_prior(family, rows_each, slopes, rng):
    """The truth's rank for each parameter, with 12 units."""
    unit = np.repeat(np.arange(12), rows_each)
    x = stats.zscore(rng.normal(size=len(unit)), ddof=1)
    (alpha, beta), (sigma, *sds), cor = rng.normal(size=2), rng.exponential(size=3), 2 * rng.beta(2, 2) - 1
    effects = rng.multivariate_normal([0, 0], np.outer(sds, sds) * [[1, cor], [cor, 1]], 12)[unit]
    eta = alpha + effects[:, 0] + (beta + effects[:, 1] * len(slopes)) * x
    y = {
        "normal": lambda: rng.normal(eta, sigma),
        "binary": lambda: rng.binomial(1, expit(eta)),
        "count": lambda: rng.poisson(np.exp(eta) * rng.gamma(sigma**-2, sigma**2, len(eta))),
    }[family]()
    frame, clusters = pd.DataFrame({"u": unit, "x": x, "y": y}), bfa.Clusters(["u"], slopes, between=[])
    fit = bfa.regress(
        frame, "y", ["x"], family, PRIORS, False, seed=int(rng.integers(1e9)), clusters=clusters
    )
    truth = {"alpha": alpha, "beta[x]": beta, "sigma": sigma, "sd[u]": sds[0], "sd[x | u]": sds[1]}
    truth["cor[intercept, x | u]"] = cor
    return {name: (fit.draws[name] < value).mean() for name, value in truth.items() if name in fit.draws}


CALIBRATED = {
    "Normal, varying slopes": ("normal", 5, ["x"]),
    "Yes/no, small units": ("binary", 5, []),
    "Yes/no, varying slopes": ("binary", 14, ["x"]),
    "Count, small units": ("count", 4, []),
}


def ranks(title, repeats):
    return pd.DataFrame(
        [from_prior(*CALIBRATED[title], np.random.default_rng(seed)) for seed in range(repeats)]
    )


def contrast_of(unit, treated, y, family="normal"):
    frame = pd.DataFrame({"subject_id": unit, "arm": np.where(treated, "b", "a"), "y": y})
    return bfa.regress(frame, "y", ["arm"], family).contrast("arm", "b", "a")


def arms(rng, units=20, noise=np.random.Generator.standard_normal):
    unit = np.repeat(np.arange(units), 10)
    return contrast_of(unit, unit % 2, noise(rng, units)[unit] + noise(rng, len(unit)))


def treated_within(rng, units=20):
    unit, treated = np.repeat(np.arange(units), 20), np.arange(20 * units) % 2
    effects = rng.normal(0, 0.8, units)[unit] * treated
    return contrast_of(unit, treated, rng.normal(rng.normal(size=units)[unit] + effects))


def unequal_arms(rng):
    """One arm has half the units, and twice the SDs."""
    unit = np.repeat(np.arange(21), rng.integers(2, 19, 21))
    treated = unit % 3 == 0
    return contrast_of(unit, treated, rng.normal(rng.normal(size=21)[unit]) * (1 + treated))


def yes_no_arms(rng):
    unit = np.repeat(np.arange(20), 10)
    return contrast_of(unit, unit % 2, rng.binomial(1, expit(rng.normal(size=20)[unit])), "binary")


def shared_level(rng):
    """A unit's level raises both x and y, and x does nothing."""
    unit = np.repeat(np.arange(20), 10)
    level = rng.normal(size=20)[unit]
    frame = pd.DataFrame({"subject_id": unit, "x": rng.normal(level), "y": rng.normal(level)})
    return bfa.regress(frame, "y", ["x"]).slope("x")


# Each gives draws of a quantity whose true value is 0.
COVERED = {
    "Two arms, 20 units of 10 rows": arms,
    "Two arms, 6 units": lambda rng: arms(rng, 6),
    "Two arms, 4 units": lambda rng: arms(rng, 4),
    "Two arms, lognormal units and rows": lambda rng: arms(rng, noise=lambda rng, n: rng.lognormal(size=n)),
    "Two arms of unequal size and spread": unequal_arms,
    "Two arms, yes/no": yes_no_arms,
    "Treated within 20 units, with an effect of SD 0.8": treated_within,
    "Treated within 5 units": lambda rng: treated_within(rng, 5),
    "A unit's level raises both x and y": shared_level,
}


def coverage(title, repeats):
    ends = [
        bfa.Interval(0.95, "hdi").of(COVERED[title](np.random.default_rng(seed))) for seed in range(repeats)
    ]
    return np.mean([lower <= 0 <= upper for lower, upper in ends])


def main(repeats=200):
    for title in COVERED:
        print(f"{title}: {coverage(title, repeats):.1%} covered", flush=True)
    for title in CALIBRATED:
        found = [
            f"{name} p = {stats.kstest(one, 'uniform').pvalue:.2f}, "
            f"{one.between(0.025, 0.975).mean():.0%} covered"
            for name, one in ranks(title, repeats).items()
        ]
        print(f"{title}: {'; '.join(found)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
