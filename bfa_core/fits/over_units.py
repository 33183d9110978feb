"""Averages over the units that a prediction does not name. What they add to eta is normal."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit

from bfa_core.arrays import Floats
from bfa_core.models.covariance import level_mixing
from bfa_core.models.families.base import Family, Luck, Prediction

REACH = 6  # SDs
MAX_NODES = 101
# Up to each SD, this many Gauss-Hermite nodes average a logistic curve as well as the trapezium rule does.
FEW_NODES = ((0.25, 3), (0.6, 5), (1.1, 9), (1.8, 17))


def mean_over_units(family: Family, at: Prediction) -> Floats:
    """Under a link, the average unit's outcome is not the average of the units' outcomes."""
    if at.also_varying or not (at.unit_variance and family.link.scale):
        return family.mean(at)
    if family.link.is_log:
        return family.mean(replace(at, eta=at.eta + at.unit_variance() / 2))
    if family.is_probability and not family.has_levels:
        return logistic_average(at.eta, at.unit_variance())
    return normal_average(lambda eta: family.mean(replace(at, eta=eta)), at.eta, at.unit_variance())


def chances_over_units(family: Family, at: Prediction) -> Floats:
    if at.also_varying or not at.unit_variance:
        return family.chances(at)
    return normal_average(lambda eta: family.chances(replace(at, eta=eta)), at.eta, at.unit_variance())


def normal_average(function: Callable[[Floats], Floats], mean: Floats, variance: Floats) -> Floats:
    """By the trapezium rule, which is right to about five digits for a curve as smooth as the logistic."""
    sd = np.sqrt(variance)
    nodes = np.linspace(-REACH, REACH, int(np.clip(1 + 2 * REACH * sd.max() / 1.7, 14, MAX_NODES)))
    weights = np.exp(-(nodes**2) / 2)
    total = sum(weight * function(mean + node * sd) for node, weight in zip(nodes, weights, strict=True))
    return total / weights.sum()


@np.errstate(over="ignore")
def logistic_average(mean: Floats, variance: Floats) -> Floats:
    """Each value gets only the nodes that it needs. With few units, a few draws need far more than most."""
    mean, sd = np.broadcast_arrays(mean, np.sqrt(variance))
    result, left = np.empty(mean.shape), np.ones(mean.shape, dtype=bool)
    for most, count in FEW_NODES:
        left ^= (some := left & (sd <= most))
        nodes, weights = _hermite(count)
        own_mean, own_sd = mean[some], sd[some]
        parts = (
            weight / (1 + np.exp(node * own_sd - own_mean))
            for node, weight in zip(nodes, weights, strict=True)
        )
        result[some] = np.minimum(sum(parts), 1)
    if left.any():
        result[left] = normal_average(expit, mean[left], sd[left] ** 2)
    return result


@cache
def _hermite(count: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()


def in_new_units(at: Prediction, rng: np.random.Generator, luck: Luck) -> Prediction:
    """For cases that each belong to a new unit."""
    if not at.unit_variance:
        return at
    sd, parts = np.sqrt(at.unit_variance()), 1 + len(at.also_varying)
    first, *others = np.tensordot(level_mixing(parts), rng.standard_normal((parts, *luck)), 1)
    shifts = dict(zip(at.also_varying, others, strict=True))

    def parameter(name: str) -> Floats:
        return at.parameter(name) + sd * shifts[name] if name in shifts else at.parameter(name)

    return Prediction(at.eta + sd * first, parameter, at.size)
