"""A fitted regression, and what can be read from it in the columns' own units."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.averaging import stand_in_rows
from bfa_core.fits.fit import Fit, summarise
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.r_squared import r_squared_draws
from bfa_core.models.columns import level_name
from bfa_core.models.design import Category, Setting
from bfa_core.models.families import Noise
from bfa_core.models.model import RegressionModel, data_of
from bfa_core.models.priors import own_units
from bfa_core.models.regression_script import regression_script

STANDARD_ROWS = 500


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFit(Fit):
    """`draws` are on the fitted scale. Methods answer in own units, with one row per draw.

    Where a method takes `settings`, unset numbers stay at their mean and unset categories are averaged
    with equal weight on each level, before the link if there is one.
    """

    spec: RegressionModel
    coefficients: Floats  # (draws, coefficients), in the design's order
    sigmas: Floats  # (draws, spread groups); 0 where the family has none
    nu: Floats | None
    prior_driven: tuple[str, ...]

    @cached_property
    def own_draws(self) -> pd.DataFrame:
        """The draws in own units. Standardising puts alpha at the predictors' means."""
        design, outcome = self.spec.design, self.spec.outcome
        units = {name: own_units(design, term, outcome) for term in design.terms for name in term.names()}
        units["nu"] = (0, 1)
        shift, factor = np.array([units.get(name, (0, outcome.scale)) for name in self.draws.columns]).T
        return self.draws * factor + shift

    def summary(self, prob: float = 0.95, kind: str = "hdi", scale: str = "fitted") -> pd.DataFrame:
        require_one_of("scale", scale, ("fitted", "own"))
        return summarise(self.draws if scale == "fitted" else self.own_draws, Interval(prob, kind))

    @property
    def data(self) -> pd.DataFrame:
        return data_of([self.spec])

    def script(self, data_file: str | None = None) -> str:
        return regression_script([self.spec], self.seed, data_file)

    def eta_at(self, settings: Mapping[str, Setting], draws: int | None = None) -> Floats:
        """The linear predictor, which is a mean, log odds or a log rate: one column per point."""
        return self.spec.outcome.to_own((self.spec.design.at(settings) @ self.coefficients[:draws].T).T)

    def mean_at(self, settings: Mapping[str, Setting], draws: int | None = None) -> Floats:
        """The expected outcome, which is a mean, a probability or a rate: one column per point."""
        return self.spec.family.expected(self.eta_at(settings, draws))

    def noise(self, sigma: Floats, draws: slice = slice(None)) -> Noise:
        return Noise(sigma, None if self.nu is None else self.nu[draws, None])

    def spread_at(self, settings: Mapping[str, Setting], draws: int | None = None) -> Floats:
        """The SD of individuals around the mean: one column per point, or one for all."""
        groups, sigmas = self.spec.spread_groups, self.sigmas[:draws] * self.spec.outcome.scale
        if groups is None:
            return sigmas
        weights = groups.counts[None, :] * 1.0
        for category, levels in zip(groups.categories, groups.levels, strict=True):
            weights = weights * (category.shares(settings.get(category.name))[:, levels] > 0)
        # A combination that has no rows takes the spread of all rows.
        weights = np.where(weights.any(axis=1, keepdims=True), weights, groups.counts)
        return np.sqrt(sigmas**2 @ (weights / weights.sum(axis=1, keepdims=True)).T)

    def individuals_at(
        self, settings: Mapping[str, Setting], draws: int | None = None, seed: int = 1
    ) -> Floats:
        """New observations, each of one trial or one unit of exposure."""
        eta, family, rng = (
            self.eta_at(settings, draws),
            self.spec.family,
            np.random.default_rng([self.seed, seed]),
        )
        sigma = self.spread_at(settings, draws)
        if not family.linear:
            return family.simulate(eta, self.noise(sigma, slice(draws)), 1.0, rng)
        # Points share their noise, so that a band over them comes out smooth.
        ones = np.ones((len(eta), 1))
        return eta + sigma * family.simulate(0 * ones, self.noise(ones, slice(draws)), 1.0, rng)

    def rows_at(self, rows: Integers, draws: int) -> tuple[Floats, Noise]:
        """The linear predictor and the noise for some of the fitted rows, from about `draws` draws."""
        outcome, groups = self.spec.outcome, self.spec.spread_groups
        some = self._about(draws)
        eta = outcome.to_own(self.spec.design.times(self.coefficients[some].T, rows).T)
        sigmas = self.sigmas[some] * outcome.scale
        return eta, self.noise(sigmas if groups is None else sigmas[:, groups.codes[rows]], some)

    def replicates(self, rows: Integers, draws: int) -> Floats:
        """These rows' outcomes, simulated again from about `draws` draws."""
        return self.spec.family.simulate(
            *self.rows_at(rows, draws), self.spec.sizes(rows), np.random.default_rng(0)
        )

    @cached_property
    def typical(self) -> tuple[Floats, Noise]:
        """Every row's linear predictor and noise, at the centre of the posterior."""
        return self._all_rows_at(slice(None), np.median)

    def at_mean_of(self, draws: int) -> tuple[Floats, Noise]:
        """The same, at the mean of just the draws that `rows_at` uses."""
        return self._all_rows_at(self._about(draws), np.mean)

    def _all_rows_at(self, some: slice, centre: Callable[..., Floats]) -> tuple[Floats, Noise]:
        groups, sigmas = self.spec.spread_groups, centre(self.sigmas[some], axis=0) * self.spec.outcome.scale
        eta = self.spec.outcome.to_own(self.spec.design.times(self.coefficients[some].mean(axis=0)))
        nu = None if self.nu is None else centre(self.nu[some], keepdims=True)
        return eta, Noise(sigmas if groups is None else sigmas[groups.codes], nu)

    def _about(self, draws: int) -> slice:
        return slice(None, None, max(1, len(self.draws) // draws))

    @cached_property
    def fitted(self) -> Floats:
        """Each row's expected outcome."""
        return self.spec.family.expected(self.typical[0])

    def row_sigmas(self) -> Floats:
        """The SD of each row's outcome; for the robust family, its scale."""
        return np.broadcast_to(self.spec.family.sd(*self.typical, self.spec.sizes(np.arange(self.n))), self.n)

    def worst_rows(self, count: int = 5) -> Integers:
        """Positions of the rows furthest from their prediction, in their own sigmas. The worst is first."""
        misses = -np.abs(self.spec.outcome.values - self.fitted) / self.row_sigmas()
        worst = np.argpartition(misses, min(count, self.n - 1))[:count]
        return worst[misses[worst].argsort()]

    def slope(self, name: str, settings: Mapping[str, Setting] | None = None) -> Floats:
        """The change in the mean, log odds or log rate for one more unit of a numeric predictor."""
        return self.coefficients @ self._slope_weights(name, settings) * self.spec.outcome.scale

    def knows_slope(self, name: str, settings: Mapping[str, Setting] | None = None) -> bool:
        """False where the data cannot separate this predictor from the others."""
        return bool(self.spec.least_squares.identifies(self._slope_weights(name, settings)))

    def _slope_weights(self, name: str, settings: Mapping[str, Setting] | None) -> Floats:
        if name not in self.spec.numerics:
            raise InputError(f"“{name}” is not a numeric predictor in this model.")
        column = self.spec.numerics[name]
        ends = [column.mean, column.mean + column.sd]
        low, high = self.spec.design.at({**self._held(name, settings), name: ends})
        return (high - low) / (ends[1] - ends[0])

    def _held(self, name: str, settings: Mapping[str, Setting] | None) -> dict[str, Setting]:
        """The settings of the other predictors, which must not change along with this one."""
        held = {other: one for other, one in (settings or {}).items() if other != name}
        if held and len(self.spec.design.at(held)) > 1:
            raise InputError(f"To see the effect of “{name}”, hold each other predictor at a single value.")
        return held

    def r_squared(self) -> Floats:
        """Draws of the share of the outcome's variance that the model explains."""
        return self._kept("R²", lambda: r_squared_draws(self)).copy()

    def category(self, name: str) -> Category:
        if name not in self.spec.categories:
            raise InputError(
                f"“{name}” is not a category in this model. For coded numbers, use categorical=."
            )
        return self.spec.categories[name]

    def averaged_over(self, name: str) -> dict[str, dict[str, int]]:
        """For a category that interacts with this one, the levels in which all of this one's occur."""
        category, kept = self.category(name), {}
        for term, span in self.spec.design.spans.items():
            if len(term.categories) == 2 and category in term.categories:
                axis = term.categories.index(category)
                counts = self.spec.least_squares.column_sums[span].reshape(
                    [len(c.levels) for c in term.categories]
                )
                other, full = term.categories[1 - axis], counts.all(axis=axis)
                if full.any() and not full.all():
                    kept[other.name] = {
                        level: 1 for level, is_full in zip(other.levels, full, strict=True) if is_full
                    }
        return kept

    def level_means(self, name: str, settings: Mapping[str, Setting] | None = None) -> pd.DataFrame:
        """Each level's marginal mean. A level that the data say nothing about is left out."""
        levels = list(self.category(name).shown)
        at = {**self.averaged_over(name), **self._held(name, settings), name: levels}
        known = self.spec.least_squares.identifies(self.spec.design.at(at))
        return pd.DataFrame(self.marginal_means(name, at), columns=levels).loc[:, known]

    def marginal_means(self, name: str, at: Mapping[str, Setting]) -> Floats:
        """One column for each level in `at[name]`.

        Under a link, the outcome of an average case is not the average outcome. So there the other
        predictors keep their observed values, and the probabilities or rates are averaged over the rows.
        """
        fixed = {other: one for other, one in at.items() if not isinstance(one, Mapping)}
        if self.spec.family.linear or set(fixed) >= set(self.spec.predictors):
            return self.mean_at(at)
        allowed = {other: at[other] for other in at if other not in fixed}

        def marginal(level: object) -> Floats:
            # Without an interaction, the levels' rates are in proportion, so the same rows suit all.
            alike = self.spec.family.name == "count" and not self.spec.formula.partners(name)
            guide = fixed | {name: self.category(name).levels[0] if alike else level}
            rows, shares = self._kept(("rows", guide, allowed), lambda: self._standard_rows(guide, allowed))
            observed = {other: one.at_rows(rows) for other, one in self.spec.predictors.items()}
            return self.mean_at({**observed, **fixed, name: level}) @ shares

        return np.array([self._kept({**at, name: one}, partial(marginal, one)) for one in at[name]]).T

    def _kept[T](self, key: object, compute: Callable[[], T]) -> T:
        if repr(key) not in self._results:
            self._results[repr(key)] = compute()
        return self._results[repr(key)]

    @cached_property
    def _results(self) -> dict[str, Any]:
        return {}

    def _standard_rows(
        self, fixed: Mapping[str, Setting], allowed: Mapping[str, Mapping]
    ) -> tuple[Integers, Floats]:
        """The rows to average over, weighted by their trials or exposure."""
        rows = np.arange(self.n)
        for other, levels in allowed.items():
            category = self.category(other)
            rows = rows[np.isin(category.codes[rows], [category.position(level) for level in levels])]
        eta = self.spec.design.held_at(fixed).times(self.coefficients.mean(axis=0), rows)
        expected = self.spec.family.expected(self.spec.outcome.to_own(eta))
        chosen, shares = stand_in_rows(expected, self.spec.sizes(rows), STANDARD_ROWS)
        return rows[chosen], shares

    def contrast(
        self, name: str, first: object, second: object, settings: Mapping[str, Setting] | None = None
    ) -> Floats:
        """The first level's mean minus the second's. A list of levels stands for their average."""
        self.category(name)
        rest = {**self.averaged_over(name), **self._held(name, settings)}
        one, other = (self.spec.design.at({**rest, name: level_set(side)})[0] for side in (first, second))
        if not self.spec.least_squares.identifies(one - other):
            raise InputError(
                f"The data cannot separate these levels of “{name}” from the other predictors, because some "
                "combinations never occur. Leave out an interaction or a predictor."
            )
        if self.spec.family.linear:
            return self.coefficients @ (one - other) * self.spec.outcome.scale
        one, other = (
            self.marginal_means(name, {**rest, name: list(level_set(side))}).mean(axis=1)
            for side in (first, second)
        )
        return one - other


def level_set(side: object) -> dict[object, int]:
    levels = list(side) if isinstance(side, list | tuple | set | frozenset) else [side]
    if not levels:
        raise InputError("Each side of a contrast needs at least one level.")
    return dict.fromkeys(map(level_name, levels), 1)
