"""Carry posterior draws through a chain of regressions.

A value is an array over (draws, points), either of which may be 1. A category's value has a last axis
more, which holds the share of each level.
"""

from collections.abc import Callable, Mapping

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.fits.regression import RegressionFit
from bfa_core.models.design import Numeric, Setting
from bfa_core.models.regression import Column

type Values = dict[str, Floats]


def as_value(column: Column, setting: Setting) -> Floats:
    if isinstance(column, Numeric):
        return np.array(setting, dtype=float, ndmin=2)
    return column.shares(setting)[None]


def average_value(column: Column) -> Floats:
    """The equations are linear, so a column's average stands exactly for averaging over the rows."""
    return as_value(column, column.mean if isinstance(column, Numeric) else column.counts)


def spaced(draws: Floats, count: int) -> Floats:
    """`count` of the draws, evenly from all chains."""
    return draws if len(draws) == count else draws[np.arange(count) * len(draws) // count]


def expected(equation: RegressionFit, values: Values, count: int) -> Floats:
    coefficients, total = spaced(equation.coefficients, count), np.zeros((count, 1))
    for term, span in equation.spec.design.spans.items():
        if term.categories:
            part = np.matvec(values[term.categories[0].name], coefficients[:, span])
        elif term.numerics:
            part = coefficients[:, span] * term.numerics[0].to_fitted(values[term.numerics[0].name])
        else:
            part = coefficients[:, span]
        total = total + part
    return equation.spec.outcome.to_own(total)


def spread(equation: RegressionFit, values: Values, count: int) -> Floats:
    """The residual SD for individuals, each of which has one level of each category."""
    groups, sigmas = equation.spec.spread_groups, spaced(equation.sigmas, count) * equation.spec.outcome.scale
    if groups is None:
        return sigmas
    sizes = [len(category.levels) for category in groups.categories]
    cells = np.ravel_multi_index([values[one.name].argmax(axis=-1) for one in groups.categories], sizes)
    known = np.ravel_multi_index(tuple(groups.levels), sizes)
    order = known.argsort()
    group = order[np.searchsorted(known, cells, sorter=order).clip(max=len(known) - 1)]
    own = np.take_along_axis(sigmas, np.broadcast_to(group, (count, group.shape[1])), axis=1)
    # An intervention can make a combination of levels that no row has. It takes the pooled spread.
    return np.where(
        known[group] == cells, own, np.sqrt(sigmas**2 @ groups.counts / len(groups.codes))[:, None]
    )


def run(
    equations: Mapping[str, RegressionFit],
    values: Values,
    count: int,
    noise: Callable[[RegressionFit, Values], Floats] | None = None,
) -> Values:
    """Each equation in turn: expected values or, given `noise`, individuals."""
    values = dict(values)
    for name, equation in equations.items():
        values[name] = expected(equation, values, count) + (noise(equation, values) if noise else 0)
    return values
