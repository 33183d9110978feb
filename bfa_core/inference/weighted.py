"""Robust, binary and count regressions by importance sampling."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from bfa_core.arrays import Floats
from bfa_core.inference.importance import EXPLORING, importance_sample
from bfa_core.inference.interpolation import interpolated
from bfa_core.inference.mode import find_mode
from bfa_core.inference.posterior import DRAWS, CheckFailed, Diagnostics, LogDensity, Progress
from bfa_core.models.distributions import NearPooled, Uniform
from bfa_core.models.families import MEAN_NU_MINUS_ONE, Noise
from bfa_core.models.model import RegressionModel

MAX_PARAMETERS = 40
BLOCK_ROWS, BLOCK_CELLS = 1024, 32_768  # a block of predictions stays in the processor's cache


class RegressionDensity:
    """A point holds the coefficients, then each log sigma and log(nu - 1) for the robust family.

    For counts it ends with the square root of sigma, whose log has a long tail wherever Poisson would do.
    """

    def __init__(self, model: RegressionModel) -> None:
        self.model, self.size = model, model.design.size
        self.sigmas = slice(self.size, self.size + model.sigma_count)
        self.y = model.outcome.to_fitted(model.outcome.values)
        self.robust = model.family.name == "robust"
        # Rows that share a sigma are scored together, which saves a logarithm for each.
        codes = model.spread_groups.codes if model.spread_groups else np.zeros(model.design.n, dtype=np.intp)
        self.rows_by_sigma = [np.flatnonzero(codes == group) for group in range(max(model.sigma_count, 1))]

    def unpack(self, points: Floats) -> tuple[Floats, Floats, Floats | None]:
        nu = 1 + np.exp(points[-1]) if self.robust else None
        return points[: self.size], np.exp(self._log_sigmas(points)), nu

    def _log_sigmas(self, points: Floats) -> Floats:
        return points[self.sigmas] if self.robust else 2 * np.log(points[self.sigmas])

    def smooth(self, points: Floats) -> Floats:
        """The likelihood is simplest in 1 / nu, and in the square of a count's sigma."""
        if self.robust:
            return np.vstack([points[:-1], expit(-points[-1])])
        return np.vstack([points[: self.size], points[self.size :] ** 4])

    def __call__(self, points: Floats, log_likelihood: LogDensity | None = None) -> Floats:
        with np.errstate(all="ignore"):
            density = self.log_prior(points) + (log_likelihood or self.log_likelihood)(points)
        density[np.isnan(density)] = -np.inf
        return density

    @np.errstate(all="ignore")
    def log_prior(self, points: Floats) -> Floats:
        model, (coefficients, sigmas, nu) = self.model, self.unpack(points)
        density = -(((coefficients.T - model.prior_means) / model.prior_sds) ** 2).sum(axis=1) / 2
        if model.sigma_prior:
            jacobian = self._log_sigmas(points).T / (1 if self.robust else 2)
            density += (model.sigma_prior.log_density(sigmas.T) + jacobian).sum(axis=1)
        return density if nu is None else density + points[-1] - nu / MEAN_NU_MINUS_ONE

    @np.errstate(all="ignore")
    def log_likelihood(self, points: Floats) -> Floats:
        model, (coefficients, sigmas, nu) = self.model, self.unpack(points)
        total = np.zeros(points.shape[1])
        by_draw = sigmas.T if len(sigmas) else np.zeros((len(total), 1))
        width = max(BLOCK_ROWS, BLOCK_CELLS // max(len(total), self.size))
        for group, members in enumerate(self.rows_by_sigma):
            for first_row in range(0, len(members), width):
                rows = members[first_row : first_row + width]
                x = np.ascontiguousarray(model.design.times(np.eye(self.size), rows).T)
                y, sizes, step = self.y[rows], model.sizes(rows), BLOCK_CELLS // len(rows)
                for first in range(0, len(total), step):
                    some = slice(first, first + step)
                    noise = Noise(by_draw[some, group, None], None if nu is None else nu[some, None])
                    total[some] += model.family.kernel(y, coefficients.T[some] @ x, noise, sizes).sum(axis=1)
        return total

    def start(self) -> tuple[Floats, Floats]:
        """A point near the mode, and a guess at the posterior SDs."""
        model, data, prior = self.model, self.model.least_squares, self.model.sigma_prior
        sigma = float(np.sqrt(data.rss / data.n)) if self.robust else 0.5
        sigmas = prior.scales if isinstance(prior, NearPooled) else np.full(model.sigma_count, sigma)
        if isinstance(prior, Uniform):
            margin = (prior.high - prior.low) / 10
            sigmas = np.where((prior.low < sigmas) & (sigmas < prior.high), sigmas, prior.high - margin)
        others = np.log(np.r_[sigmas, 4]) if self.robust else np.sqrt(sigmas)
        rough_sd = np.minimum(sigma / data.column_norms, model.prior_sds)
        return np.r_[data.best, others], np.r_[rough_sd, np.full(len(others), min(0.2, 1 / np.sqrt(data.n)))]


def weighted_draws(
    model: RegressionModel, rng: np.random.Generator, progress: Progress
) -> tuple[Floats, Floats, Floats | None, Diagnostics]:
    """Coefficients, sigmas and nu, one column per draw. Raises CheckFailed if the method does not suit."""
    density = RegressionDensity(model)
    start, rough_sd = density.start()
    if len(start) > MAX_PARAMETERS:
        raise CheckFailed(f"the model has over {MAX_PARAMETERS} parameters")
    progress(0, "Finding the posterior's peak")
    modes = [find_mode(density, start, rough_sd)]
    if density.robust:
        # Wild rows can give a second peak, at the least-squares fit with light tails.
        classical = replace(model, least_squares=type(model.least_squares).of(model.design, density.y))
        start, rough_sd = RegressionDensity(classical).start()
        other = find_mode(density, np.r_[start[:-1], np.log(MEAN_NU_MINUS_ONE)], rough_sd)
        if np.linalg.norm(np.linalg.solve(modes[0].root, other.point - modes[0].point)) > 1:
            modes.append(other)
    best, batch = max(modes, key=lambda mode: mode.log_mass), int(np.clip(1e8 / model.design.n, 256, 5000))
    if not abs(best.log_mass) < 1e14:  # beyond this, rounding hides the differences between log densities
        raise CheckFailed("it lost numerical precision")
    quick = interpolated(density, best, model.design.n, lambda share: progress(share, EXPLORING), batch)
    points, diagnostics = importance_sample(
        partial(density, log_likelihood=quick),
        [mode for mode in modes if mode.log_mass > best.log_mass - 20],
        draws=2 * DRAWS if model.design.n <= 200 else DRAWS,
        main_quantity=lambda points: points[density.size - 1],
        rng=rng,
        progress=progress,
        batch=DRAWS if quick else batch,
    )
    return *density.unpack(points), diagnostics
