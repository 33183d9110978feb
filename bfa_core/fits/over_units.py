"""Averages over the units that a prediction does not name. What they add to eta is normal."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.models.covariance import level_mixing
from bfa_core.models.families.base import Family, Luck, Prediction

REACH = 6  # SDs
MAX_NODES = 101


def mean_over_units(family: Family, at: Prediction) -> Floats:
    """Under a link, the average unit's outcome is not the average of the units' outcomes."""
    if at.also_varying or not (at.unit_variance and family.link.scale):
        return family.mean(at)
    if family.link.is_log:
        return family.mean(replace(at, eta=at.eta + at.unit_variance() / 2))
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
