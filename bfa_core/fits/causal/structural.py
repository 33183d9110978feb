"""Carry posterior draws through a chain of regressions.

A value is an array over (draws, points or people), either of which may be 1. A category's value has
one more axis, which holds the share of each level.
"""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.columns import level_name
from bfa_core.models.design import Numeric, Setting
from bfa_core.models.families import Noise
from bfa_core.models.model import Column
from bfa_core.models.outcome import Response

type Values = dict[str, Floats]
# Turns an equation's linear predictor into an outcome: its expectation, or one individual's.
type Realise = Callable[[RegressionFit, Floats, Values], Floats]


def as_value(column: Column, setting: Setting) -> Floats:
    if isinstance(column, Numeric):
        return column.points(setting)[None]
    return column.shares(setting)[None]


def observed(columns: Mapping[str, Column], rows: Integers) -> Values:
    return {
        name: one.values[None, rows]
        if isinstance(one, Numeric)
        else 1.0 * (one.codes[None, rows, None] == np.arange(len(one.levels)))
        for name, one in columns.items()
    }


def other_causes(equations: Mapping[str, RegressionFit], fixed: Collection[str]) -> dict[str, Column]:
    """The causes that are neither set nor produced by these equations."""
    causes = {name: one for fit in equations.values() for name, one in fit.spec.predictors.items()}
    return {name: one for name, one in causes.items() if name not in equations and name not in fixed}


def average_value(column: Column) -> Floats:
    """In linear equations, a column's average stands exactly for averaging over the rows."""
    return as_value(column, column.mean if isinstance(column, Numeric) else column.counts)


def spaced(draws: Floats, count: int) -> Floats:
    """`count` of the draws, evenly from all chains."""
    return draws if len(draws) == count else draws[np.arange(count) * len(draws) // count]


def linear_predictor(equation: RegressionFit, values: Values, count: int) -> Floats:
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


def simulate(
    equation: RegressionFit,
    eta: Floats,
    values: Values,
    rng: np.random.Generator,
    sizes: Floats | float = 1.0,
) -> Floats:
    family, count = equation.spec.family, len(eta)
    if family.name == "binary" and not equation.spec.size:
        # One uniform number each, so that a person keeps their luck under another intervention.
        return (rng.random(eta.shape) < family.expected(eta)).astype(float)
    nu = None if equation.nu is None else spaced(equation.nu, count)[:, None]
    return family.simulate(eta, Noise(spread(equation, values, count), nu), sizes, rng)


def as_parent(equation: RegressionFit, result: Floats, sizes: Floats | float) -> Floats:
    """An equation's outcome as the column that later equations read."""
    outcome = equation.spec.outcome
    if not isinstance(outcome, Response) or outcome.event is None:
        return result * sizes
    column = outcome.column
    if isinstance(column, Numeric):
        other, event = column.range if outcome.event == level_name(column.range[1]) else column.range[::-1]
        return other + (event - other) * result
    return np.stack([1 - result, result] if column.position(outcome.event) else [result, 1 - result], axis=-1)


def run(
    equations: Mapping[str, RegressionFit],
    values: Values,
    count: int,
    realise: Realise,
    sizes: Callable[[RegressionFit], Floats | float],
) -> Floats:
    """Each equation in turn. Returns the last one's result."""
    values = dict(values)
    for name, equation in equations.items():
        result = realise(equation, linear_predictor(equation, values, count), values)
        values[name] = as_parent(equation, result, sizes(equation))
    return result


def expectation(equation: RegressionFit, eta: Floats, values: Values) -> Floats:
    return equation.spec.family.expected(eta)


def is_linear(equations: Mapping[str, RegressionFit]) -> bool:
    return all(equation.spec.family.linear for equation in equations.values())
