"""Means, slopes, contrasts and what-ifs: each is an average of predictions, or a difference of such averages.

Where equations curve, a mean cannot stand in for the rows. Every row under every draw would cost too much, so
a few people show how the average varies between draws, and a few draws over every row show where it lies.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import NamedTuple, Self

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.fits.equation import Equations
from bfa_core.fits.over_units import in_new_units
from bfa_core.models.design import BLOCK_ROWS
from bfa_core.models.model import RegressionModel
from bfa_core.models.outcome import Outcome
from bfa_core.models.variables import Category, Column, Values, at_points, cell_codes, width_of

DRAWS_OVER_ALL_ROWS = 8
MIN_SIMULATED = 3000  # people, where chance decides a mediator's value
FOR_NEARLY_STRAIGHT = 120  # people, where no link or noise makes the rows' outcomes differ in kind
MAX_SUMMED = 3  # yes/no mediators that are summed over both their values. Each doubles the work.


@dataclass(frozen=True, eq=False)
class Estimand:
    """The last equation's outcome at some points. What is not set is averaged over the rows."""

    settings: Values
    weights: Sequence[float] = (1,)  # of the points, where they are combined
    last_step: Values = field(default_factory=dict)  # what the last equation sees instead
    among: Mapping[Category, list[int]] = field(default_factory=dict)  # only the rows with these codes
    on_link_scale: bool = False
    rows: Integers | None = None  # and only these

    def points(self) -> list[Self]:
        places = (slice(i, i + 1) for i in range(width_of(self.settings | self.last_step)))
        return [
            replace(self, settings=at_points(self.settings, one), last_step=at_points(self.last_step, one))
            for one in places
        ]

    def shift(self, outcome: Outcome) -> float:
        """A difference leaves the outcome's centre out, so that none of its digits is lost to that."""
        return 0.0 if min(self.weights) < 0 else outcome.centre

    def combined(self, averages: Floats, outcome: Outcome) -> Floats:
        """Its draws in own units, from those of each point."""
        total = sum(weight * point for weight, point in zip(self.weights, averages.T, strict=True))
        return self.shift(outcome) + outcome.scale * np.asarray(total)


class Answer(NamedTuple):
    """An estimand as a script prints it."""

    label: str
    estimand: Estimand | None  # None for an effect that the DAG rules out
    is_ratio: bool = False  # told as the exponential of its draws
    over: Estimand | None = None  # for a ratio of two averages, whose logarithm the draws then are


def is_straight(equations: Equations) -> bool:
    return all(one.spec.is_straight for one in equations.values())


def is_exact(equations: Equations) -> bool:
    """Whether an average costs so little that it can use every draw."""
    return is_straight(equations) or (
        len(equations) == 1 and not next(iter(equations.values())).spec.family.link.scale
    )


def other_causes(equations: Equations, settings: Values) -> dict[str, Column]:
    """The causes that are neither set nor produced by these equations."""
    causes = {
        one.name: one
        for fit in equations.values()
        for one in (*fit.spec.predictors.values(), *fit.spec.unit_means)
    }
    return {name: one for name, one in causes.items() if name not in equations and name not in settings}


def average(equations: Equations, estimand: Estimand, draws: int, people: int = 0, seed: int = 0) -> Floats:
    """Over (draws, points), on the fitted scale. The points share their draws, people and luck.

    Where the rows are needed, up to `people` stand in for them. The first draw chooses those.
    """
    causes, last = other_causes(equations, estimand.settings), [*equations.values()][-1].spec
    is_all_rows = estimand.rows is None and not estimand.among
    if (is_straight(equations) and is_all_rows) or (len(equations) == 1 and not causes):
        means = _expected(equations, estimand, {name: one.average for name, one in causes.items()}, draws)
        return np.broadcast_to(means, (draws, width_of(estimand.settings | estimand.last_step)))
    rows = np.arange(last.design.n) if estimand.rows is None else estimand.rows
    for category, codes in estimand.among.items():
        rows = rows[np.isin(category.codes[rows], codes)]
    if not len(rows):
        raise InputError("No row has that combination of levels, so there is nothing to average. Allow more.")
    if len(equations) == 1 and (estimand.on_link_scale or not last.family.link.scale):
        sizes = np.broadcast_to(last.sizes(rows), len(rows))
        mean_rows = last.design.mean_row(estimand.settings | estimand.last_step, rows, sizes)
        return [*equations.values()][-1].sample.spaced(draws).coefficients @ mean_rows.T

    noisy = [equations[name].spec for name in _noisy_mediators(equations)]
    two_valued = sum(one.outcome.stored_as is not None for one in noisy)
    is_simulated = len(noisy) > min(two_valued, MAX_SUMMED)
    if sum(one.family.is_discrete for one in noisy) > min(two_valued, MAX_SUMMED):
        people = MIN_SIMULATED
    if not (noisy or last.family.link.scale):
        people = min(people, FOR_NEARLY_STRAIGHT)
    if not (causes or any(one.spec.outcome.size for one in equations.values())):
        rows = rows[:1]
    every, few = (
        np.tile(rows, -(-least // len(rows))) if is_simulated else rows for least in (MIN_SIMULATED, people)
    )
    weights, points = np.broadcast_to(last.sizes(every), len(every)), estimand.points()
    cells = [one for one in causes.values() if isinstance(one, Category)]
    is_design = len(equations) == 1 and len(cells) == len(causes)
    if is_design and prod(len(one.levels) for one in cells) <= people:
        # The rows of a cell are alike, so one speaks for them all.
        _, first, cell = np.unique(cell_codes(cells)[rows], return_index=True, return_inverse=True)
        every = few = rows[first]
        weights = np.bincount(cell, weights)

    def outcomes(point: Estimand, rows: Integers, count: int, stream: int) -> Floats:
        """Over (draws, rows). Stream 0 gives each person the same luck under every draw."""
        luck = People(rows, count if stream else 1, np.random.default_rng([seed, 2, stream]))
        observed: Values = {name: one.observed(rows) for name, one in causes.items()}
        return np.broadcast_to(_expected(equations, point, observed, count, luck), (count, len(rows)))

    if len(every) <= people:
        return np.array([outcomes(one, every, draws, 0) @ weights for one in points]).T / weights.sum()

    count = DRAWS_OVER_ALL_ROWS if is_simulated else 1
    exact, guide = np.zeros((len(points), count)), []
    for start in range(0, len(every), BLOCK_ROWS):
        some = slice(start, start + BLOCK_ROWS)
        block = np.array([outcomes(one, every[some], count, 1 + start) for one in points])
        exact += block @ weights[some] / weights.sum()
        guide.append(block.mean(axis=(0, 1)))
    chosen, shares = stand_in_rows(np.concatenate(guide)[: len(few)], weights[: len(few)], people)
    means = np.array([outcomes(one, few[chosen], draws, 0) @ shares for one in points])
    return (means + (exact - means[:, :: draws // count]).mean(axis=1, keepdims=True)).T


class People(NamedTuple):
    rows: Integers
    lucks: int  # one for each draw, or one for all
    rng: np.random.Generator


def _noisy_mediators(equations: Equations) -> list[str]:
    """A mediator's noise averages out exactly, unless an equation follows that is curved in the mediators."""

    def is_curved(model: RegressionModel) -> bool:
        mediators = [name for name in model.predictors if name in equations]
        joined = (other for name in mediators for other in model.partners(name))
        return (
            bool(model.family.link.scale)
            or any(map(model.bends_in, mediators))
            or any(one in equations for one in joined)
        )

    curved = [place for place, one in enumerate(equations.values()) if is_curved(one.spec)]
    return list(equations)[: max(curved, default=0)]


def _expected(
    equations: Equations, estimand: Estimand, observed: Values, draws: int, people: People | None = None
) -> Floats:
    """Carry the draws through each equation in turn."""
    *mediators, last = equations
    values, noisy = observed | estimand.settings, _noisy_mediators(equations)
    rows = people.rows if people else np.arange(1)
    chances, copies = np.ones((1, len(rows))), 1
    for name in mediators:
        equation, model = equations[name], equations[name].spec
        sample = equation.sample.spaced(draws)
        if not people or name not in noisy:
            result: np.ndarray = equation.expected(equation.predict(values, sample))
        elif model.outcome.stored_as and copies < 2**MAX_SUMMED:
            # Each person goes on twice, with the event and without.
            chance = equation.mean(equation.predict(values, sample))
            chances, copies = np.hstack([chances * chance, chances * (1 - chance)]), 2 * copies
            values = {key: one if one.shape[-1] == 1 else np.tile(one, 2) for key, one in values.items()}
            result, rows = np.repeat([[True, False]], len(rows), axis=1), np.tile(rows, 2)
        else:
            luck = people.lucks, len(rows)
            at = in_new_units(equation.predict(values, sample, rows), people.rng, luck)
            result = model.family.simulate_mediator(at, people.rng, luck, equation.residuals)
        values[name] = model.outcome.as_column(result, model.sizes(rows))
    at = equations[last].predict(values | estimand.last_step, equations[last].sample.spaced(draws))
    result = at.eta if estimand.on_link_scale else equations[last].mean(at)
    return result if copies == 1 else (chances * result).reshape(draws, copies, -1).sum(axis=1)


def stand_in_rows(values: Floats, weights: Floats | float, count: int) -> tuple[Integers, Floats]:
    """At most `count` positions, with shares that sum to 1.

    They give exactly the weighted mean of `values`, and very nearly that of any smooth function of them.
    A random sample will not do: the more rows, the further its own error would exceed the posterior's.
    """
    shares = np.broadcast_to(weights, len(values)) / np.broadcast_to(weights, len(values)).sum()
    if len(values) <= count:
        return np.arange(len(values)), shares
    order = values.argsort()
    values, shares = values[order], shares[order]
    # Strata are narrow both where rows are many and where values are large.
    mass = np.cumsum(shares * (1 + np.abs(values) / (shares @ np.abs(values) or 1)))
    starts = np.unique(np.searchsorted(mass, mass[-1] * np.arange(count // 2) / (count // 2)))
    totals = np.add.reduceat(shares, starts)
    means = np.add.reduceat(shares * values, starts) / totals
    # Each stratum is shared between the two rows on either side of its mean.
    above = np.searchsorted(values, means).clip(starts, np.r_[starts[1:], len(values)] - 1)
    below = np.maximum(above - 1, starts)
    gap = values[above] - values[below]
    upper = np.divide(means - values[below], gap, out=np.zeros(len(gap)), where=gap > 0).clip(0, 1)
    return order[np.r_[below, above]], np.r_[totals * (1 - upper), totals * upper]
