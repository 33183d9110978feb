"""The correlation model's log density for batches of points, in coordinates that make it nearly normal.

The data are first turned into p (x, centred and scaled) and r (y's scaled residual from a fitted
line), so that nothing cancels when rho is close to 1. A point says how far the two centres, the two
log scales and the slope lie from the best fit for its own nu, and ends with log(nu - 1). Following
that ridge removes the trade-offs with nu; measuring centres and slope in scales removes the funnels
of small samples.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from bfa_core.arrays import Floats
from bfa_core.models.correlation.cells import Points, in_cells
from bfa_core.models.correlation.model import CorrelationModel
from bfa_core.models.correlation.ridge import (
    LOG_NU_MINUS_ONE,
    Lines,
    along_ridge,
    fit_ridge,
    peaks,
    plain_lines,
)
from bfa_core.models.distributions import MEAN_NU_MINUS_ONE

PRIOR_WIDTH = 1000  # in scales: mu ~ Normal(0, 1000), sigma ~ Uniform(1 / 1000, 1000)
MIN_ROWS_FOR_CELLS = 2500
MAX_CELL_ERROR = 0.03  # in the log likelihood. It is nearly the same at every point, so it mostly cancels.


class Shape(NamedTuple):
    """A row lies at the squared distance (p / s_p - shift_p)² + (r / s_r - tilt p - shift_r)²."""

    shift_p: Floats
    shift_r: Floats
    s_p: Floats
    s_r: Floats
    tilt: Floats
    log_area: Floats  # log(s_p s_r)
    log_jacobian: Floats  # from a point to (mu_x, mu_y, sigma_x, sigma_y, rho), but for sigma_y's part

    def distance_weights(self) -> Floats:
        """The squared distance, expanded into weights for (p², pr, r², p, r, 1)."""
        per_p, per_r = 1 / self.s_p, 1 / self.s_r
        return np.array(
            [
                per_p**2 + self.tilt**2,
                -2 * per_r * self.tilt,
                per_r**2,
                2 * (self.tilt * self.shift_r - per_p * self.shift_p),
                -2 * per_r * self.shift_r,
                self.shift_p**2 + self.shift_r**2,
            ]
        )


class CorrelationDensity:
    def __init__(self, model: CorrelationModel) -> None:
        self.prior, self.robust, self.weight = model.prior, model.robust, model.weight
        x, y = model.counted
        self.n = len(x)
        # Integrating out a slope for each column multiplies the likelihood by the area once.
        self.free_rows = self.n - model.slopes_removed
        lines, best = fit_ridge(x, y) if self.robust else (plain_lines(x, y), 0)
        self.anchor = anchor = Lines(*(values[best] for values in lines))

        def to_p_and_r(x: Floats, y: Floats) -> tuple[Floats, Floats]:
            dx = x - anchor.mu_x
            return dx / anchor.sigma_x, (y - anchor.mu_y - anchor.slope * dx) / anchor.sigma_residual

        p, r = to_p_and_r(x, y)
        self._p_and_r = p, r
        self.feature_sums = np.array([p @ p, p @ r, r @ r, p.sum(), r.sum(), self.n])
        self.cells = in_cells(p, r) if self.robust and self.n >= MIN_ROWS_FOR_CELLS else None
        self.ridge = np.array(
            [
                *to_p_and_r(lines.mu_x, lines.mu_y),
                np.log(lines.sigma_x / anchor.sigma_x),
                np.log(lines.sigma_residual / anchor.sigma_residual),
                (lines.slope - anchor.slope) * anchor.sigma_x / anchor.sigma_residual,
            ]
        )
        self.ridge_steps = np.diff(self.ridge, append=self.ridge[:, -1:])

    @cached_property
    def rows(self) -> Points:
        return Points(*self._p_and_r)

    def starts(self) -> list[tuple[Floats, Floats]]:
        """A point near each mode, with a guess at the posterior SDs there."""
        rough_sd = np.full(5, (self.weight * self.n) ** -0.5)
        if not self.robust:
            return [(np.zeros(5), rough_sd)]
        points = np.vstack([np.zeros_like(self.ridge), LOG_NU_MINUS_ONE])
        rough_sd = np.append(rough_sd, min(0.7, 7 * self.n**-0.5))
        return [(point, rough_sd) for point in points.T[peaks(self.rough(points))]]

    @np.errstate(all="ignore")
    def __call__(self, points: Floats, log_likelihood: Callable[[Floats], Floats] | None = None) -> Floats:
        shape = self._shape(points)
        density = self._log_prior(points, shape)
        density += log_likelihood(points) if log_likelihood else self._log_likelihood(points, shape)
        density[np.isnan(density)] = -np.inf
        return density

    def rough(self, points: Floats) -> Floats:
        """With unchecked cells, which will do for finding modes that only guide the sampler."""
        return self(points, lambda points: self._log_likelihood(points, self._shape(points), checks=False))

    @np.errstate(all="ignore")
    def log_prior(self, points: Floats) -> Floats:
        return self._log_prior(points, self._shape(points))

    @np.errstate(all="ignore")
    def log_likelihood(self, points: Floats) -> Floats:
        return self._log_likelihood(points, self._shape(points))

    @np.errstate(all="ignore")
    def smooth(self, points: Floats) -> Floats:
        """Under the robust model, without the corners of the ridge."""
        shape = self._shape(points)
        return np.array(
            [shape.shift_p, shape.shift_r, *np.log([shape.s_p, shape.s_r]), shape.tilt, expit(-points[5])]
        )

    def _log_likelihood(self, points: Floats, shape: Shape, checks: bool = True) -> Floats:
        if self.robust:
            misfit = self._misfit(shape, 1 + np.exp(points[5]), checks)
        else:
            misfit = self.feature_sums @ shape.distance_weights() / 2
        return -self.weight * (self.free_rows * shape.log_area + misfit)

    @property
    def batch(self) -> int:
        """How many points to score between reports of progress."""
        return int(np.clip(2e8 / (len((self.cells or self.rows).counts) if self.robust else 1), 64, 5000))

    def parameters(self, points: Floats) -> dict[str, Floats]:
        """The model's own parameters, on the standardised scale."""
        named, _ = self._natural(self._shape(points))
        return {**named, "nu": 1 + np.exp(points[5])} if self.robust else named

    def t_log_likelihood(self, lines: Lines, nu: Floats) -> Floats:
        """Up to a constant that depends on the data alone."""
        anchor = self.anchor
        s_p, s_r = lines.sigma_x / anchor.sigma_x, lines.sigma_residual / anchor.sigma_residual
        apart = lines.mu_x - anchor.mu_x
        shift_r = (lines.mu_y - anchor.mu_y - lines.slope * apart) / lines.sigma_residual
        tilt = (lines.slope - anchor.slope) * anchor.sigma_x / lines.sigma_residual
        shape = Shape(apart / lines.sigma_x, shift_r, s_p, s_r, tilt, np.log(s_p * s_r), np.zeros_like(nu))
        return -self.free_rows * shape.log_area - self._misfit(shape, nu)

    def _misfit(self, shape: Shape, nu: Floats, checks: bool = True) -> Floats:
        """The sum over rows of (nu / 2 + 1) log(1 + squared distance / nu)."""
        weights = shape.distance_weights()
        weights /= nu
        weights[5] += 1
        if self.cells:
            misfit = (nu / 2 + 1) * self.cells.sum_logs(weights.T)
            if not checks:
                return misfit
            # The cells are least exact for the narrowest fit. If they fail, every row is used after all.
            checked = [0, (weights[0] + weights[2]).argmax()]
            exact = (nu[checked] / 2 + 1) * self.rows.sum_logs(weights.T[checked])
            if np.abs(misfit[checked] - exact).max() < MAX_CELL_ERROR:
                return misfit
        return (nu / 2 + 1) * self.rows.sum_logs(weights.T)

    def _shape(self, points: Floats) -> Shape:
        ridge = self.ridge
        if self.robust:
            ridge = along_ridge(ridge, self.ridge_steps, points[5])
        centre_p, centre_r, ridge_log_p, ridge_log_r, slope = ridge
        log_p, log_r = ridge_log_p + points[2], ridge_log_r + points[3]
        s_p, s_r = np.exp(log_p), np.exp(log_r)
        tilt = slope / s_r + points[4] * np.exp(-ridge_log_p)
        shift_p = points[0] + centre_p / s_p
        shift_r = points[1] + centre_r / s_r - tilt * centre_p
        return Shape(shift_p, shift_r, s_p, s_r, tilt, log_p + log_r, 3 * log_p + 4 * log_r - ridge_log_p)

    def _natural(self, shape: Shape) -> tuple[dict[str, Floats], Floats]:
        """The five parameters of the normal model, and 1 - rho² without cancellation."""
        anchor = self.anchor
        sigma_x, residual = anchor.sigma_x * shape.s_p, anchor.sigma_residual * shape.s_r
        explained = anchor.slope * sigma_x + shape.tilt * residual * shape.s_p
        variance_y = explained**2 + residual**2
        sigma_y = np.sqrt(variance_y)
        named = {
            "rho": explained / sigma_y,
            "mu_x": anchor.mu_x + shape.shift_p * sigma_x,
            "mu_y": anchor.mu_y + shape.shift_p * explained + shape.shift_r * residual,
            "sigma_x": sigma_x,
            "sigma_y": sigma_y,
        }
        return named, residual**2 / variance_y

    def _log_prior(self, points: Floats, shape: Shape) -> Floats:
        named, unexplained = self._natural(shape)
        rho, sigma_x, sigma_y = named["rho"], named["sigma_x"], named["sigma_y"]
        density = shape.log_jacobian - 2 * np.log(sigma_y)
        density -= (named["mu_x"] ** 2 + named["mu_y"] ** 2) / (2 * PRIOR_WIDTH**2)
        if self.robust:
            density += points[5] - (1 + np.exp(points[5])) / MEAN_NU_MINUS_ONE
        if self.prior != (1, 1):
            a, b = self.prior
            log_unexplained = np.log(unexplained)
            atanh_rho = np.sign(rho) * (np.log(1 + np.abs(rho)) - log_unexplained / 2)
            density += ((a + b) / 2 - 1) * log_unexplained + (a - b) * atanh_rho
        density[np.minimum(sigma_x, sigma_y) < 1 / PRIOR_WIDTH] = -np.inf
        density[np.maximum(sigma_x, sigma_y) > PRIOR_WIDTH] = -np.inf
        return density
