"""Which numbers the spread depends on, and how: a smooth model for the size of the residuals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.errors import InputError
from bfa_core.models.forms import Forms
from bfa_core.models.shapes.departures import MAX_BENDING, ranks_of
from bfa_core.models.shapes.pilot import Pilot
from bfa_core.models.shapes.screen import Dependence, Screen
from bfa_core.models.spread_shape import Profile, SpreadShape
from bfa_core.models.terms.departures import Departure, can_bend
from bfa_core.models.terms.varying import Varying, weights_of
from bfa_core.models.variables import Numeric

BY_CHANCE = 0.04
SHARES = np.array([0.5, 0.2, 0.15, 0.15])  # for each of `_signs`
MIN_FREEDOM = 20
WAVES, POINTS, MAX_FOUND = np.arange(1, 13), 31, 6
MAX_LEVERAGE = 0.9
WIDEST_RATIO = 100  # along one predictor. Tied outcomes would otherwise get all the weight
STEPS = 4


class Misses:
    """How far each row lies from its prediction, as a share of what is usual in its group."""

    def __init__(
        self, pilot: Pilot, terms: Sequence[Departure], varying: Sequence[Varying], groups: Integers | None
    ) -> None:
        # The units' own effects are taken out exactly, since varying slopes also fan the residuals out.
        screen = replace(pilot, dependence=Dependence((), pilot.dependence.is_series)).screen(terms)
        spread = np.ones(len(pilot.rows)) if pilot.spread is None else pilot.spread
        residuals, leverage = screen.residuals, screen.leverage
        for term in sorted(varying, key=lambda one: len(one.unit.levels)):
            effects = (
                np.vstack(np.broadcast_arrays(*weights_of(term.effects, pilot.values), spread)[:-1]) / spread
            )
            residuals, own = _within_units(residuals, effects, term.unit.codes[pilot.rows])
            leverage = np.maximum(leverage, own)
        self.telling: Mask = leverage < MAX_LEVERAGE
        self.sizes = (np.abs(residuals) * spread)[self.telling] / np.sqrt(1 - leverage[self.telling])
        codes = np.zeros(len(spread), np.intp) if groups is None else groups[pilot.rows]
        self.groups = np.unique(codes[self.telling], return_inverse=True)[1]
        units = [np.unique(one[self.telling], return_inverse=True)[1] for one in pilot.dependence.units]
        self.dependence = Dependence(units, pilot.dependence.is_series)
        self.values = {name: one[0, self.telling] for name, one in pilot.values.items()}

    def relative(self, factors: Floats | float = 1.0) -> Floats:
        sizes = self.sizes / factors
        usual = (np.bincount(self.groups, sizes) / np.bincount(self.groups))[self.groups]
        return np.divide(sizes, usual, out=np.ones(len(sizes)), where=usual > 0)

    def centred(self, columns: Floats) -> Floats:
        """Within each group, since a group's own sigma already covers what its rows have in common."""
        counts = np.bincount(self.groups)
        return (
            columns - np.array([np.bincount(self.groups, one) / counts for one in columns.T]).T[self.groups]
        )


def _within_units(residuals: Floats, effects: Floats, codes: Integers) -> tuple[Floats, Floats]:
    """The residuals around each unit's own fit, and their leverage in it."""
    grams = np.array([[np.bincount(codes, a * b) for a in effects] for b in effects]).T
    pulls = np.matvec(np.linalg.pinv(grams, hermitian=True, rtol=1e-10)[codes], effects.T)
    products = np.array([np.bincount(codes, one * residuals) for one in effects]).T
    return residuals - np.vecdot(pulls, products[codes]), np.vecdot(pulls, effects.T)


def _signs(column: Numeric, values: Floats) -> Floats:
    """A trend and a U over the ranks, a slower wave, and the rows that weigh most on a slope."""
    ranks = ranks_of(values)
    scores = ndtri(ranks)
    return np.column_stack(
        [scores, scores**2, np.cos(3 * np.pi * ranks), np.abs(values - column.mean) / column.sd]
    )


def spread_depends_on(misses: Misses, numerics: Sequence[Numeric], forms: Forms) -> list[Numeric]:
    found = [one for one in numerics if one.name in forms.spread_by]
    if len(misses.sizes) < MIN_FREEDOM + 2 * len(numerics):
        if found:
            raise InputError(f"There are too few rows to show how the spread changes with “{found[0].name}”.")
        return []
    suspects = [
        one for one in numerics[:MAX_BENDING] if can_bend(one) and one not in found and forms.finds_spread
    ]
    signs = {one: misses.centred(_signs(one, misses.values[one.name])) for one in (*found, *suspects)}
    # The root is nearly normal, and no wild row rules it.
    target, ones, level = (
        misses.relative() ** 0.75,
        np.ones(len(misses.sizes)),
        BY_CHANCE * forms.share_of_chance / max(len(suspects), 1),
    )
    while suspects and len(found) < MAX_FOUND:
        screen = Screen(
            target, np.column_stack([ones, *map(signs.__getitem__, found)]), ones, misses.dependence
        )
        each = screen.additions(np.hstack([signs[one] for one in suspects])).chances
        chances = (each.reshape(len(suspects), -1) / SHARES).min(axis=1)
        if min(chances) >= level:
            break
        found.append(suspects.pop(int(np.argmin(chances))))
    return found


def shape_of(misses: Misses, columns: Sequence[Numeric]) -> SpreadShape:
    """A gamma regression of the sizes: a trend in each column's normal scores, and penalised waves."""
    grids = [_grid(misses.values[one.name]) for one in columns]
    trends, waves = [], []
    for one, (places, functions) in zip(columns, grids, strict=True):
        at_rows = np.array([np.interp(misses.values[one.name], places, function) for function in functions]).T
        trends.append(at_rows[:, :1])
        waves.append(at_rows[:, 1:])
    matrix, ones = misses.centred(np.hstack(trends + waves)), np.ones(len(misses.sizes))
    gram, count, weights = matrix.T @ matrix, len(columns), np.zeros(matrix.shape[1])
    for step in range(STEPS):
        relative = misses.relative(np.exp(matrix @ weights))
        # The log gets near in one step, where Newton's method could overshoot.
        target = matrix @ weights + (np.minimum(relative, 8) - 1 if step else np.log(relative + 0.05))
        screen = Screen(target, np.column_stack([ones, matrix[:, :count]]), ones, Dependence())
        strength, error, _ = screen.smoothing(matrix[:, count:])
        noise = screen.residuals @ screen.residuals / screen.freedom
        ridge = np.r_[np.ones(count), np.full(len(gram) - count, noise / (strength * error + 1e-9) ** 2)]
        weights = np.linalg.solve(gram + np.diag(ridge), matrix.T @ target)
    profiles = []
    for place, (one, (places, functions)) in enumerate(zip(columns, grids, strict=True)):
        logs = np.r_[weights[place], weights[count:].reshape(count, -1)[place]] @ functions
        profiles.append(Profile(one, places, np.maximum(logs, logs.max() - np.log(WIDEST_RATIO))))
    factors = SpreadShape(tuple(profiles)).at({one.name: one.values for one in columns})
    first = profiles[0]._replace(
        log_factors=profiles[0].log_factors - np.log(factors @ factors / len(factors)) / 2
    )
    return SpreadShape((first, *profiles[1:]))


def _grid(values: Floats) -> tuple[Floats, Floats]:
    """Places along a column, with the trend and each wave there."""
    distinct, first = np.unique(values, return_index=True)
    ranks = ranks_of(values)[first]
    scores = ndtri(ranks)
    wanted = np.r_[np.linspace(scores[0], scores[-1], POINTS // 3), ndtri(np.linspace(0, 1, POINTS)[1:-1])]
    kept = np.unique(np.searchsorted(scores, wanted).clip(0, len(scores) - 1))
    # Halfway between the ranks and the scores, the tails count without ruling.
    along = (ranks[kept] + (scores[kept] - scores[0]) / (np.ptp(scores) or 1)) / 2
    return distinct[kept], np.vstack(
        [scores[kept], np.cos(np.pi * np.outer(WAVES, along)) / WAVES[:, None] ** 1.5]
    )
