"""Differences between the levels of a category: in their means, and between individuals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError
from bfa_core.fits.estimands import Answer
from bfa_core.fits.regression import questions
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.families.base import ClassicalTest
from bfa_core.models.variables import Setting


@dataclass(frozen=True, eq=False)
class Contrast:
    """The first levels against the second, in own units. Within a side, levels count equally."""

    fit: RegressionFit
    category: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    settings: Mapping[str, Setting]
    difference: Floats  # draws of the difference in means

    @property
    def name(self) -> str:
        return " − ".join(
            side[0] if len(side) == 1 else f"({', '.join(side)})" for side in (self.first, self.second)
        )

    @cached_property
    def means(self) -> tuple[Floats, Floats] | None:
        """Draws of each side's mean. None where the data speak only to their difference."""
        second = self.fit.mean_of(self.category, self.second, self.settings)
        return None if second is None else (second + self.difference, second)

    @cached_property
    def standardised(self) -> Floats:
        """The difference over the root mean square of the two sides' residual SDs, like Cohen's d."""
        return self.difference / np.sqrt(self._variances.mean(axis=0))

    @cached_property
    def _variances(self) -> Floats:
        sides = (self.first, self.second)
        return np.array([(self.fit.spread_at(self._at(side)) ** 2).mean(axis=1) for side in sides])

    @property
    def spread_difference(self) -> Floats:
        return np.subtract(*np.sqrt(self._variances))

    @property
    def log_ratio(self) -> Floats:
        """The log odds ratio or log rate ratio, for cases alike in the other predictors."""
        _, etas = questions.contrast(self.fit.spec, self.category, self.first, self.second, self.settings)
        return self.fit.estimate(etas)

    def answers(self) -> list[Answer]:
        return questions.contrast_answers(
            self.fit.spec, self.category, self.first, self.second, self.settings
        )

    def share_within(self, margin: float) -> float:
        """The probability that the difference is practically zero: no larger than `margin` either way."""
        return float((np.abs(self.difference) <= margin).mean())

    @cached_property
    def individuals(self) -> Floats:
        """Draws of one new member of the first side minus one of the second, alike in all else."""
        rng, draws = np.random.default_rng([self.fit.seed, 3]), np.arange(len(self.difference))

        def members(side: tuple[str, ...], seeds: range) -> Floats:
            picks = ((seed, rng.integers(len(side), size=len(draws))) for seed in seeds)
            return np.concatenate(
                [self.fit.individuals_at(self._at(side), seed=seed)[draws, pick] for seed, pick in picks]
            )

        # Several pairs for each draw keep the chance below steady in its second decimal.
        return members(self.first, range(10)) - members(self.second, range(10, 20))

    @property
    def chance_first_is_higher(self) -> float:
        return float((self.individuals > 0).mean())

    @property
    def share_of_pairs_higher(self) -> float:
        """In the data, of all pairs of one row from each side. A tie counts half."""
        first, second = (self.fit.outcome.values[rows] for rows in self._rows())
        second = np.sort(second)
        below = np.searchsorted(second, first, "left") + np.searchsorted(second, first, "right")
        return float(below.mean() / (2 * len(second)))

    def classical(self) -> ClassicalTest | None:
        """It pools the rows of each side, and adjusts for no other predictor. None if they are related."""
        if not self.fit.rows_are_independent or not all(self.sizes):
            return None
        return self.fit.family.two_sample_test(self.fit.outcome, *self._rows())

    def _rows(self) -> list[Mask]:
        category, within = self.fit.category(self.category), rows_within(self.fit, self.settings)
        return [
            within & np.isin(category.codes, [*map(category.position, side)])
            for side in (self.first, self.second)
        ]

    @property
    def sizes(self) -> list[int]:
        """The rows on each side."""
        return [int(rows.sum()) for rows in self._rows()]

    @property
    def extrapolated(self) -> list[str]:
        """The numbers that are held beyond the values that either side has."""
        held = {name: self.settings[name] for name in self.fit.numerics if name in self.settings}
        sides = [rows for rows in self._rows() if rows.any()] if held else []
        return [
            name
            for name, at in held.items()
            for values in [self.fit.numerics[name].values]
            if not all(values[rows].min() <= at <= values[rows].max() for rows in sides)
        ]

    def _at(self, levels: tuple[str, ...]) -> dict[str, Setting]:
        return {**self.fit.averaged_over(self.category), **self.settings, self.category: list(levels)}


def rows_within(fit: RegressionFit, settings: Mapping[str, Setting]) -> Mask:
    """Those that have the levels at which categories are held."""
    rows = np.ones(fit.n, dtype=bool)
    for name, category in fit.categories.items():
        if isinstance(level := settings.get(name), str):
            rows &= category.codes == category.position(level)
    return rows


def level_counts(fit: RegressionFit, name: str, settings: Mapping[str, Setting]) -> dict[str, int]:
    category = fit.category(name)
    counts = np.bincount(category.codes[rows_within(fit, settings)], minlength=len(category.levels))
    return dict(zip(category.levels, counts.tolist(), strict=True))


def contrast(
    fit: RegressionFit,
    category: str,
    first: Sequence[str],
    second: Sequence[str],
    settings: Mapping[str, Setting] | None = None,
) -> Contrast:
    if shared := [level for level in first if level in second]:
        raise InputError(f"“{shared[0]}” is on both sides of the contrast. Put it on one.")
    difference = fit.contrast(category, list(first), list(second), settings)
    return Contrast(fit, category, tuple(first), tuple(second), settings or {}, difference)
