"""Simulation-based calibration (Talts et al. 2018) of each model's default engine.

Parameters are drawn from the prior and data from the parameters. If an engine is right, the truth's rank
among its draws is uniform. A small p-value says that it is not.
"""

import numpy as np
import pandas as pd
from scipy import special, stats

import bfa_core as bfa

REPEATS, ROWS = 400, 40


def correlation(model, rng):
    # The priors of the centres and scales are too wide to draw from; rho does not depend on them.
    rho, nu = 2 * rng.beta(2, 2) - 1, 1 + rng.exponential(29) if model == "robust" else np.inf
    pairs = stats.multivariate_t([0, 0], [[1, rho], [rho, 1]], nu, seed=rng).rvs(ROWS)
    fit = bfa.correlate(
        pd.DataFrame(pairs, columns=["x", "y"]), "x", "y", (2, 2), model, seed=int(rng.integers(1e9))
    )
    return fit, {"rho": rho} | ({"nu": nu} if model == "robust" else {})


def regression(family, spread, rng):
    x, group = rng.normal(size=ROWS), np.arange(ROWS) % 2
    alphas, beta, sigmas, nu = (
        rng.normal(size=2),
        rng.normal(),
        rng.exponential(size=2),
        1 + rng.exponential(29),
    )
    eta, sigma = alphas[group] + beta * x, sigmas[group] if spread == "groups" else sigmas[0]
    y = {
        "normal": lambda: rng.normal(eta, sigma),
        "robust": lambda: eta + sigma * rng.standard_t(nu, ROWS),
        "binary": lambda: rng.binomial(1, special.expit(eta)),
        "count": lambda: rng.poisson(np.exp(eta) * rng.gamma(sigma**-2, sigma**2, ROWS)),
    }[family]()
    priors = {"alpha": bfa.Normal(0, 1), "beta": bfa.Normal(0, 1), "sigma": bfa.Exponential(1)}
    options = {"categorical": ["g"], "spread": spread, "seed": int(rng.integers(1e9))}
    fit = bfa.regress(
        pd.DataFrame({"x": x, "g": group, "y": y}), "y", ["x", "g"], family, priors, False, **options
    )
    truth = {
        "alpha[g=0]": alphas[0],
        "beta[x]": beta,
        "sigma[g=0]" if spread == "groups" else "sigma": sigmas[0],
        "nu": nu,
    }
    return fit, {name: value for name, value in truth.items() if name in fit.draws}


MODELS = {
    "Correlation, robust": lambda rng: correlation("robust", rng),
    "Correlation, normal": lambda rng: correlation("normal", rng),
    "Regression, normal": lambda rng: regression("normal", "shared", rng),
    "Regression, separate spreads": lambda rng: regression("normal", "groups", rng),
    **{
        f"Regression, {one}": lambda rng, one=one: regression(one, "shared", rng)
        for one in ("robust", "binary", "count")
    },
}


def main():
    for title, simulate in MODELS.items():
        ranks, by_nuts = [], 0
        for seed in range(REPEATS):
            fit, truth = simulate(np.random.default_rng(seed))
            ranks.append({name: (fit.draws[name] < value).mean() for name, value in truth.items()})
            by_nuts += fit.engine == "nuts"
        found = [
            f"{name} p = {stats.kstest(one, 'uniform').pvalue:.2f}, "
            f"{one.between(0.025, 0.975).mean():.0%} covered"
            for name, one in pd.DataFrame(ranks).items()
        ]
        print(f"{title} ({by_nuts} by NUTS): {'; '.join(found)}", flush=True)


if __name__ == "__main__":
    main()
