"""Which groups of rows can have a sigma of their own, and under what prior."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from bfa_core.arrays import Floats
from bfa_core.models.design import Design
from bfa_core.models.distributions import NearPooled
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.parameters import Groups
from bfa_core.models.variables import Category

MAX_GROUPS = 500
MIN_MEAN_ROWS = 4
# Beyond the largest term, each draw with separate spreads costs the cube of this many coefficients.
MAX_OTHER_COEFFICIENTS = 80


def finest_groups(categories: Sequence[Category], design: Design, data: LeastSquares) -> Groups | None:
    """By all the categories, less those with the most levels, until the groups are large enough."""
    if design.size - design.largest_indexed.size > MAX_OTHER_COEFFICIENTS:
        return None
    kept = sorted(categories, key=lambda category: len(category.levels))[:4]
    while kept:
        groups = Groups.of([category for category in categories if category in kept])
        if len(groups.cells) <= min(MAX_GROUPS, design.n / MIN_MEAN_ROWS):
            return groups if data.degrees_of_freedom >= 2 * len(groups.cells) else None
        kept.pop()
    return None


def near_pooled(groups: Groups, data: LeastSquares) -> NearPooled:
    """Centred on the pooled SD, unless a group shows that it is far quieter than that."""
    pooled = np.sqrt(data.rss / data.degrees_of_freedom)
    own = np.sqrt(np.bincount(groups.codes, data.residuals**2) / np.maximum(groups.counts - 1, 1))
    # One or two rows, or tied values, say next to nothing about a spread, so they lean on the others.
    silent = (groups.counts < 3) | (own < 1e-7 * pooled)
    return NearPooled(np.where(silent, pooled, np.minimum(pooled, 3 * own)), np.where(silent, 4.0, 0.5))


def group_variances(groups: Groups, data: LeastSquares) -> Floats:
    """For each row."""
    prior = near_pooled(groups, data)
    squares = np.bincount(groups.codes, data.residuals**2) + prior.weights * prior.scales**2
    return (squares / (groups.counts - 1 + prior.weights))[groups.codes]


def would_mislead(variances: Floats, design: Design, data: LeastSquares) -> bool:
    """Whether weighting rows by their precision moves a coefficient further than chance would.

    If so (Hausman's test), an effect differs between the rows, and the quiet ones would speak for all.
    """
    if len(design.terms) == 1:
        return False
    basis = data.inverse_root
    precision, products, _ = design.gram(data.residuals, weights=1 / variances)
    weighted = basis @ np.linalg.pinv(basis.T @ precision @ basis, hermitian=True) @ basis.T
    plain = basis @ basis.T
    unweighted = plain @ design.gram(data.residuals, weights=variances)[0] @ plain
    by_chance = ndtri(0.005 / design.size) ** 2 * np.diag(unweighted - weighted)
    moved = (weighted @ products) ** 2 > np.maximum(by_chance, np.diag(weighted) + 1e-20)
    return any(moved[span].any() for term, span in design.spans.items() if not term.is_departure)
