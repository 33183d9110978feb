"""A quick stand-in for a regression of any family: weighted least squares, near the family's own fit.

It reads neither the priors nor the seed, so moving a prior never changes what a model allows for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import logit

from bfa_core.arrays import Floats, Integers, median
from bfa_core.models.families.ordinal import Ordinal
from bfa_core.models.families.unordered import Unordered
from bfa_core.models.model import RegressionModel
from bfa_core.models.shapes.screen import Dependence, Screen, orthonormal
from bfa_core.models.spline import Spline
from bfa_core.models.terms.departures import Departure
from bfa_core.models.variables import Category, Values
from bfa_core.recent import recent

# Of larger data, a sample shows any shape that matters.
MAX_ROWS, MIN_ROWS, MAX_CELLS = 40_000, 4000, 4_000_000
NEWTON_STEPS = 25
RIDGE_SD = 4  # on the link's scale. It only keeps the fit finite where predictors separate the outcomes
EXTRA_VARIANCE = 0.25  # of a count's rate, as a share of its square


@dataclass(frozen=True, eq=False)
class Pilot:
    model: RegressionModel
    rows: Integers
    dependence: Dependence
    spread: Floats | None = None  # each of these rows' SD, in proportion
    splines: dict[str, Spline] = field(default_factory=dict)  # chosen once for each predictor
    level: int | None = None  # of an unordered outcome: the one that is set against the reference
    # The latest, which the search for a spread needs again.
    even_fits: dict[tuple[Departure, ...], tuple[Floats, Floats]] = field(default_factory=dict)

    @classmethod
    def of(cls, model: RegressionModel, units: Sequence[Category], time: Floats | None) -> Self:
        n, most = model.design.n, int(np.clip(MAX_CELLS // model.design.size, MIN_ROWS, MAX_ROWS))
        rows = np.arange(n) if n <= most else np.sort(np.random.default_rng(0).choice(n, most, replace=False))
        if is_series := time is not None and not units:
            rows = rows[np.argsort(time[rows], kind="stable")]
        codes = [np.unique(one.codes[rows], return_inverse=True)[1] for one in units]
        return cls(model, rows, Dependence(codes, is_series))

    def by_level(self, units: Sequence[Category]) -> list[Self]:
        """Each level against the reference is a logistic regression on their rows (Begg and Gray 1984)."""
        if not isinstance(family := self.model.family, Unordered):
            return [self]
        pilots = []
        for level in sorted({family.event, *family.further.values()}):
            rows = self.rows[np.isin(family.levels.positions[self.rows], [level, family.reference])]
            codes = [np.unique(one.codes[rows], return_inverse=True)[1] for one in units]
            pilots.append(type(self)(self.model, rows, Dependence(codes, False), level=level))
        return pilots

    @cached_property
    def values(self) -> Values:
        return self.model.design.observed(self.rows)

    @cached_property
    def _plain(self) -> Floats:
        return self.model.design.rows(self.rows)

    def columns(self, terms: Sequence[Departure]) -> Floats:
        return np.vstack([self._plain.T, *(term.matrix(self.values).T for term in terms)]).T

    def screen(self, terms: Sequence[Departure] = (), without: Departure | None = None) -> Screen:
        """What is left to explain beside these further terms. `without` only steers the weights."""
        matrix, key = self.columns(terms), tuple(terms)
        if self.spread is None:
            target, weights = recent(self.even_fits, key, lambda: self._linearised(matrix), 1)
        else:
            target, weights = self._linearised(matrix)
        if without:
            matrix = self.columns([one for one in terms if one is not without])
        return Screen(target, matrix, weights, self.dependence)

    def surprises(self, terms: Sequence[Departure]) -> Floats:
        """Each row's outcome less its expected value. Without a link the terms can do that later."""
        outcome = self.model.outcome
        y = outcome.to_fitted(outcome.values[self.rows])
        if not self.model.family.link.scale:
            return self._linearised(self.columns(terms))[0]
        return y - self._by_newton(self.columns(terms), y)[2]

    def _linearised(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The outcome on the scale of eta, and the root of each row's weight."""
        model, outcome = self.model, self.model.outcome
        y = outcome.to_fitted(outcome.values[self.rows])
        if model.family.link.scale:
            return self._by_newton(matrix, y)[:2]
        weights = np.ones(len(y)) if self.spread is None else 1 / self.spread
        return (_tamed(matrix, y, weights) if model.family.has_heavy_tails else y), weights

    def _information(self, slopes: Floats) -> Floats:
        """What each row says about its eta, in proportion. Under a log link, the slope is the mean."""
        family, sizes = self.model.family, self.model.sizes(self.rows)
        if family.is_probability:
            return sizes * slopes
        if family.is_discrete:
            return 1 / (1 / (sizes * slopes) + EXTRA_VARIANCE)
        return (
            np.ones(len(slopes)) if self.model.outcome.range[0] else np.sqrt(slopes / self.model.outcome.mean)
        )

    @np.errstate(all="ignore")
    def _by_newton(self, matrix: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """And the means. Quasi-likelihood needs only the link and a rough idea of the variance."""
        family, start = self.model.family, self._plain @ self.model.least_squares.best
        if self.level is not None:
            y = 1.0 * (self.model.outcome.modelled[self.rows] == self.level)
            start = np.full(len(y), logit((y.sum() + 0.5) / (len(y) + 1)))
        eta, ridge = start, np.diag((matrix**2).mean(axis=0) / RIDGE_SD**2 + 1e-12)
        for _ in range(NEWTON_STEPS):
            if isinstance(family, Ordinal):
                scores, information = family.working_scores(self.rows, eta)
                target, weights, mean = eta + scores / information, np.sqrt(information), y - scores
            else:
                mean = family.link.inverse(eta)
                slopes = np.maximum(family.link.slope(mean), 1e-9 * mean + 1e-100)
                target, weights = eta + (y - mean) / slopes, np.sqrt(self._information(slopes))
            weighted = matrix.T * weights**2
            best = start + matrix @ np.linalg.solve(weighted @ matrix + ridge, weighted @ (target - start))
            if (distance := np.abs(best - eta).max()) < 0.02:
                break
            eta = eta + (best - eta) * min(1, 3 / distance)
        return target, weights, mean


def _tamed(matrix: Floats, y: Floats, weights: Floats) -> Floats:
    """With wild values pulled in towards a fit that they have not moved."""
    basis, y, trust = orthonormal(matrix * weights[:, None])[0].T, y * weights, np.ones(len(y))
    for _ in range(8):
        trusted = basis * trust
        fitted = np.linalg.solve(trusted @ basis.T + 1e-14 * np.eye(len(basis)), trusted @ y) @ basis
        misses = y - fitted
        scale = 3 * median(np.abs(misses)) + 1e-12
        trust = 1 / (1 + (misses / scale) ** 2)
    return (fitted + np.clip(misses, -1.5 * scale, 1.5 * scale)) / weights
