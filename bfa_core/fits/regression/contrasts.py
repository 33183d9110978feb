"""Differences between the levels of a category: in their means, and between individuals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.design import Setting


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
    def standardised(self) -> Floats:
        """The difference over the root mean square of the two sides' residual SDs, like Cohen's d."""
        first, second = (self.fit.spread_at(self._at(side)) ** 2 for side in (self.first, self.second))
        return self.difference / np.sqrt((first.mean(axis=1) + second.mean(axis=1)) / 2)

    @property
    def log_ratio(self) -> Floats:
        """The log odds ratio or log rate ratio, for cases alike in the other predictors."""
        first, second = (self.fit.eta_at(self._at(side)).mean(axis=1) for side in (self.first, self.second))
        return first - second

    @property
    def spread_difference(self) -> Floats:
        first, second = (self.fit.spread_at(self._at(side)) ** 2 for side in (self.first, self.second))
        return np.sqrt(first.mean(axis=1)) - np.sqrt(second.mean(axis=1))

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

    def _at(self, levels: tuple[str, ...]) -> dict[str, Setting]:
        return {**self.fit.averaged_over(self.category), **self.settings, self.category: list(levels)}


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
