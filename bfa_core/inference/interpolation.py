"""A polynomial in place of a likelihood that costs a pass over many rows for each point.

Near its peak, the log likelihood of many rows is very nearly a quadratic. So a few hundred exact values
pin it down, and each of them also tests the fit to the others.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from math import comb
from typing import Protocol

import numpy as np
from scipy.special import chdtri

from bfa_core.arrays import Floats
from bfa_core.inference.mode import Mode
from bfa_core.inference.posterior import LogDensity

MAX_TERMS = 700
# With fewer rows than these, or than these for each term, exact values are about as quick.
MIN_ROWS, MIN_ROWS_PER_TERM = 1500, 15
# In the log density. Errors this small move a quantile less than the draws' own noise does.
TYPICAL_ERROR, LARGEST_ERROR = 0.01, 0.05
EXTREME = 3.5  # SDs
# For each degree, the typical error that a higher one is unlikely to mend.
HOPELESS = {2: 1.0, 3: 0.1, 4: 0.0}


class SplitDensity(Protocol):
    def log_prior(self, points: Floats) -> Floats: ...

    def log_likelihood(self, points: Floats) -> Floats: ...

    def smooth(self, points: Floats) -> Floats:
        """The points in the coordinates that make the log likelihood most like a polynomial."""


class Region:
    """Around a mode: all but one in 10,000 of the draws of a normal distribution there."""

    def __init__(self, mode: Mode) -> None:
        self.mode, self.covariance = mode, mode.root @ mode.root.T
        self.radius = float(np.sqrt(chdtri(len(mode.point), 1e-4)))

    def scattered(self, count: int, rng: np.random.Generator) -> Floats:
        """Many of these lie on the edge, so that nothing within it is extrapolated."""
        noise = 1.5 * rng.standard_normal((len(self.mode.point), count))
        noise *= np.minimum(1, self.radius / np.linalg.norm(noise, axis=0))
        return self.mode.point[:, None] + self.mode.root @ noise

    def extremes(self) -> Floats:
        """Far out in each coordinate, either way. A rare level's skew shows only there."""
        steps = EXTREME * self.covariance / np.sqrt(self.covariance.diagonal())
        return self.mode.point[:, None] + np.hstack([steps, -steps])

    def slack(self, heights: Floats, peak: float) -> Floats:
        """Far below the peak a point has next to no weight, so a larger error there does no harm."""
        depths = np.maximum(1, (peak - heights) / len(self.mode.point))
        return depths * np.minimum(depths, 10)  # so that no error can lift a point near the peak

    def exact_outside(self, inside: LogDensity, density: SplitDensity) -> LogDensity:
        whiten = np.linalg.inv(self.mode.root)

        def log_likelihood(points: Floats) -> Floats:
            white = whiten @ (points - self.mode.point[:, None])
            result, far = inside(points), np.einsum("in,in->n", white, white) > self.radius**2
            if far.any():
                far[far] = np.isfinite(density.log_prior(points[:, far]))
            if far.any():
                result[far] = density.log_likelihood(points[:, far])
            return result

        return log_likelihood


def is_close(errors: Floats) -> bool:
    return bool(np.sqrt(np.mean(errors**2)) < TYPICAL_ERROR and errors.max() < LARGEST_ERROR)


def interpolated(
    density: SplitDensity, mode: Mode, rows: int, progress: Callable[[float], None], batch: int
) -> LogDensity | None:
    """The log likelihood: interpolated near the mode, and exact in the tails. None if that will not do."""
    region = Region(mode)
    if rows < MIN_ROWS or not (polynomial := _simplest_fit(density, region, rows, progress, batch)):
        return None
    return region.exact_outside(lambda points: polynomial(density.smooth(points)), density)


def _simplest_fit(
    density: SplitDensity, region: Region, rows: int, progress: Callable[[float], None], batch: int
) -> LogDensity | None:
    """The polynomial of lowest degree that passes the test."""
    size, rng = len(region.mode.point), np.random.default_rng(0)
    known, values = np.empty((size, 0)), np.empty(0)
    for degree, hopeless in HOPELESS.items():
        if (terms := comb(size + degree, degree)) > min(MAX_TERMS, rows / MIN_ROWS_PER_TERM):
            break
        more = region.scattered(2 * terms + 40 - len(values), rng)
        more = more[:, np.isfinite(density.log_prior(more))]
        known = np.hstack([known, more])
        for done in range(0, more.shape[1], batch):
            progress(done / more.shape[1])
            values = np.r_[values, density.log_likelihood(more[:, done : done + batch])]
        if len(values) < 1.5 * terms or not np.isfinite(values).all():
            break
        heights = values + density.log_prior(known)
        slack = region.slack(heights, heights.max())
        try:
            polynomial, errors = _fitted(density.smooth(known), values, slack, degree)
        except np.linalg.LinAlgError:
            break
        if is_close(errors):
            return polynomial
        if np.sqrt(np.mean(errors**2)) > hopeless:
            break
    return None


def _fitted(known: Floats, values: Floats, slack: Floats, degree: int) -> tuple[LogDensity, Floats]:
    """The least-squares polynomial, and what it would miss each value by if that one were left out."""
    terms = np.array(list(combinations_with_replacement(range(len(known) + 1), degree)))
    centre, level = known.mean(axis=1, keepdims=True), values.max()
    whiten = np.linalg.inv(np.linalg.cholesky(np.atleast_2d(np.cov(known))))

    def monomials(points: Floats) -> Floats:
        factors = np.vstack([np.ones(points.shape[1]), whiten @ (points - centre)])
        product = factors[terms[:, 0]]
        for column in terms.T[1:]:
            product *= factors[column]
        return product

    design, target = monomials(known) / slack, (values - level) / slack
    solver = np.linalg.solve(design @ design.T, design)
    coefficients, leverage = solver @ target, np.vecdot(solver.T, design.T)
    errors = np.abs(target - coefficients @ design) / np.maximum(1 - leverage, 1e-9)
    return lambda points: level + coefficients @ monomials(points), errors
