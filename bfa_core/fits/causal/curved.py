"""The mean outcome of a chain of regressions in which some are yes/no or count equations.

There a mean cannot stand in for the rows. Every row under every draw would cost too much, so a few people
show how the mean varies between draws, and a few draws over every row show where it lies.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.fits.averaging import stand_in_rows
from bfa_core.fits.causal import structural
from bfa_core.fits.causal.structural import Values
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.design import BLOCK_ROWS

type Equations = Mapping[str, RegressionFit]

DRAWS_OVER_ALL_ROWS = 8
MIN_SIMULATED = 3000  # people, where chance decides a mediator's value
MAX_SUMMED = 3  # yes/no mediators that are summed over both their values. Each doubles the work.


class Point(NamedTuple):
    settings: Values
    last_step: Values  # what the outcome's own equation sees instead


def curved_means(
    equations: Equations, n: int, points: Sequence[Point], count: int, people: int, seed: int
) -> Floats:
    """One column for each point, from `count` draws: a multiple of DRAWS_OVER_ALL_ROWS."""
    causes = structural.other_causes(equations, points[0].settings)
    # Successes out of trials are simulated, like counts.
    noisy = [equations[name].spec for name in _noisy_mediators(equations)]
    families = ["count" if one.size else one.family.name for one in noisy]
    rows_differ = causes or any(one.spec.size for one in equations.values())
    simulated = set(families) - {"binary"} or len(families) > MAX_SUMMED
    if "count" in families or families.count("binary") > MAX_SUMMED:
        people = MIN_SIMULATED

    def outcomes(rows: Integers, draws: int, stream: int) -> Floats:
        """By point, draw and row. Stream 0 gives each person the same luck under every draw."""
        observed, luck = structural.observed(causes, rows), (draws if stream else 1, len(rows))
        return np.array(
            [
                _outcomes(
                    equations, rows, observed, one, draws, luck, np.random.default_rng([seed, 2, stream])
                )
                for one in points
            ]
        )

    def repeated(least: int) -> Integers:
        rows = np.arange(n if rows_differ else 1)
        return np.tile(rows, -(-least // len(rows))) if simulated else rows

    every, few = repeated(MIN_SIMULATED), repeated(people)
    weights = np.broadcast_to([*equations.values()][-1].spec.sizes(every), len(every))
    if len(every) <= people:
        return np.average(outcomes(every, count, 0), axis=2, weights=weights).T

    draws = DRAWS_OVER_ALL_ROWS if simulated else 1
    exact, guide = np.zeros((len(points), draws)), []
    for start in range(0, len(every), BLOCK_ROWS):
        block = outcomes(every[start : start + BLOCK_ROWS], draws, 1 + start)
        exact += block @ weights[start : start + BLOCK_ROWS] / weights.sum()
        guide.append(block.mean(axis=(0, 1)))
    chosen, shares = stand_in_rows(np.concatenate(guide)[: len(few)], weights[: len(few)], people)
    means = outcomes(few[chosen], count, 0) @ shares
    return (means + (exact - means[:, :: count // draws]).mean(axis=1, keepdims=True)).T


def _noisy_mediators(equations: Equations) -> list[str]:
    """A mediator's noise averages out exactly, unless a curved equation follows."""
    last_curved = max(place for place, one in enumerate(equations.values()) if not one.spec.family.linear)
    return list(equations)[:last_curved]


def _outcomes(
    equations: Equations,
    rows: Integers,
    observed: Values,
    point: Point,
    draws: int,
    luck: tuple[int, int],
    rng: np.random.Generator,
) -> Floats:
    """Each person's expected outcome under each draw. `luck` is the shape of the noise that people get."""
    *mediators, outcome = equations
    values, noisy, people = observed | point.settings, _noisy_mediators(equations), luck[1]
    chances = np.ones((1, people))
    for name in mediators:
        equation, width = equations[name], chances.shape[1]
        family, eta = equation.spec.family, structural.linear_predictor(equation, values, draws)
        sizes = equation.spec.sizes(np.resize(rows, width))
        if name not in noisy:
            result = family.expected(eta)
        elif family.name == "binary" and not equation.spec.size and width < people * 2**MAX_SUMMED:
            # Each person goes on twice, with the event and without.
            chance = family.expected(eta)
            chances = np.hstack([chances * chance, chances * (1 - chance)])
            values = {key: one if one.shape[1] == 1 else np.hstack([one, one]) for key, one in values.items()}
            result = np.repeat([[1.0, 0.0]], width, axis=1)
        elif family.name == "normal":
            # Opposite luck in pairs of draws cancels most of its error.
            noise = rng.standard_normal((max(luck[0] // 2, 1), width))
            result = eta + structural.spread(equation, values, draws) * np.vstack([noise, -noise])[: luck[0]]
        elif family.name == "robust":
            # The exponential of a Student t has no mean, so the observed residuals stand in for its tails.
            donors = rng.integers(equation.n, size=(luck[0], width))
            result = eta + equation.spec.outcome.values[donors] - equation.fitted[donors]
        else:
            result = structural.simulate(equation, np.broadcast_to(eta, (draws, width)), values, rng, sizes)
        values[name] = structural.as_parent(equation, result, sizes)
    eta = structural.linear_predictor(equations[outcome], values | point.last_step, draws)
    return (chances * equations[outcome].spec.family.expected(eta)).reshape(draws, -1, people).sum(axis=1)
