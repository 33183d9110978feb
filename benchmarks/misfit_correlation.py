"""How often a correlation's default 95% interval holds the truth, under simulated skew, ties and typos."""

import sys
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import bfa_core as bfa
from benchmarks.dependent_rows import correlated, holds, in_units

REPEATS, POPULATION = 200, 400_000


def same(z):
    return z


def lognormal(sd):
    return lambda z: np.exp(sd * z)


def like(distribution):
    return lambda z: distribution.ppf(stats.norm.cdf(z))


def hours(z):
    return np.round(7 + 1.2 * z)


def rating(z):
    return np.digitize(z, [-1.5, -0.5, 0.5, 1.5]) + 1.0


def ceiling(z):
    return np.digitize(z, [-2, -1.4, -0.8, 0]) + 1.0


def worded(shape):
    words = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
    return lambda z: words[shape(z).astype(int) - 1]


def shaped(rng, n, rho, first, second, typos=0):
    """Normal pairs, each column bent into its own shape. A typo makes a value ten times too large."""
    u, v = correlated(rng, n, rho).T
    frame = pd.DataFrame({"x": first(u), "y": second(v)})
    for typo, row in enumerate(rng.choice(n, typos, replace=False)):
        frame.iloc[row, typo % 2] *= 10
    return frame


def bent_units(rng, shape):
    frame = in_units(rng, [10] * 20, between=0.5, within=0.5)
    return frame.assign(x=shape(frame["x"] / np.sqrt(2)), y=shape(frame["y"] / np.sqrt(2)))


def elliptical(rng, n, nu=np.inf, outliers=0):
    pairs = stats.multivariate_t([0, 0], [[1, 0.5], [0.5, 1]], nu, seed=rng).rvs(n)
    pairs[:outliers, 1] += rng.uniform(5, 20, outliers)
    return pd.DataFrame(pairs, columns=["x", "y"])


# The truth is the correlation of the normal pair.
SMOOTH = {
    "Lognormals": (lognormal(1), lognormal(1)),
    "Lognormals, half as skewed": (lognormal(0.5), lognormal(0.5)),
    "Lognormals, a quarter as skewed": (lognormal(0.25), lognormal(0.25)),
    "Lognormals, twice as skewed": (lognormal(2), lognormal(2)),
    "A lognormal and a normal": (lognormal(1), same),
    "Exponentials with opposite tails": (like(stats.expon), lambda z: -like(stats.expon)(-z)),
    "Worded ratings": (worded(rating), worded(ceiling)),
}
# Ties hide part of it. The truth is the correlation of the normal scores of a large sample with no typo.
TIED = {
    "Whole hours and a score, two typos": (hours, lambda z: 50 + 10 * z, 2),
    "Ratings, two typos": (rating, rating, 2),
    "Ratings": (rating, rating, 0),
    "Ratings at their ceiling": (ceiling, ceiling, 0),
    "Counts with many zeros": (lambda z: np.floor(np.exp(z)),) * 2 + (0,),
    "Costs, 60% of them zero": (lambda z: np.exp(z) * (z > 0.25),) * 2 + (0,),
    "Two events, each in 10% of rows": (lambda z: 1.0 * (z > 1.28),) * 2 + (0,),
}
IN_UNITS = {
    "Lognormals in 20 units of 10 rows": partial(bent_units, shape=lognormal(1)),
    "Worded ratings in 20 units of 10 rows": partial(bent_units, shape=worded(rating)),
}
PLAIN = {
    "Normal": elliptical,
    "Student t with 3 degrees of freedom": partial(elliptical, nu=3),
    "Normal with three outliers": partial(elliptical, outliers=3),
}
SIZES, RHOS = (30, 100, 1000), (0, 0.7)


def case(title, n, rho):
    """A simulation and its truth."""
    if title in SMOOTH:
        first, second = SMOOTH[title]
        return partial(shaped, n=n, rho=rho, first=first, second=second), rho
    first, second, typos = TIED[title]
    population = shaped(np.random.default_rng(0), POPULATION, rho, first, second)
    middles = stats.norm.ppf((population.rank(method="first") - 0.5) / POPULATION).T
    scores = [
        pd.Series(z).groupby(population[name]).transform("mean")
        for z, name in zip(middles, "xy", strict=True)
    ]
    truth = np.corrcoef(scores)[0, 1] if rho else 0
    return partial(shaped, n=n, rho=rho, first=first, second=second, typos=typos), truth


def coverage(simulate, truth, repeats=REPEATS):
    """The share of intervals that hold the truth, and the share of data sets that got each model."""
    held, models = [], Counter()
    for seed in range(repeats):
        try:
            fit = bfa.correlate(simulate(np.random.default_rng(seed)), "x", "y")
        except bfa.InputError:  # a constant column, or two that are the same
            continue
        held.append(holds(fit.draws["rho"], truth))
        models[fit.model] += 1
    return np.mean(held), {model: count / len(held) for model, count in models.most_common()}


def told(simulate, truth, repeats):
    share, models = coverage(simulate, truth, repeats)
    model, used = next(iter(models.items()))
    return f"{share:.0%} ({model} {used:.0%})"


def main(repeats):
    print(f"Coverage (the commonest model) for rho = {RHOS}, each with n = {SIZES}")
    for title in SMOOTH | TIED:
        cells = (told(*case(title, n, rho), repeats) for rho in RHOS for n in SIZES)
        print(f"{title}: {', '.join(cells)}", flush=True)
    print(f"For rho = 0.5, with n = {SIZES} unless stated")
    for title, simulate in IN_UNITS.items():
        print(f"{title}: {told(simulate, 0.5, repeats)}", flush=True)
    for title, simulate in PLAIN.items():
        print(f"{title}: {', '.join(told(partial(simulate, n=n), 0.5, repeats) for n in SIZES)}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else REPEATS)
