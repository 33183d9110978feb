"""The posterior of a normal regression with one sigma, exactly and by quadratic approximation.

Given sigma the coefficients are normal. Along the axes of one SVD they are also independent, so sigma's
own posterior is a sum that a one-dimensional grid integrates.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.inference.posterior import Sample
from bfa_core.models.distributions import Exponential, Uniform
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.model import RegressionModel

GRID_POINTS = 300


class Axes:
    """Coefficients are means + to_coefficients @ z with z ~ Normal(0, 1); the data see strengths * z."""

    def __init__(self, model: RegressionModel, data: LeastSquares | None = None) -> None:
        prior = model.parameters["sigma"].prior
        assert isinstance(prior, Exponential | Uniform)
        self.prior, self.data, self.means = prior, data or model.evened, model.prior_means
        left, strengths, right = np.linalg.svd(self.data.root * model.prior_sds)
        unseen = np.zeros(len(self.means) - len(strengths))
        self.strengths = np.concatenate([strengths, unseen])[:, None]
        self.seen = np.concatenate([(self.data.root @ (self.data.best - self.means)) @ left, unseen])[:, None]
        self.rotation = right
        self.to_coefficients = model.prior_sds[:, None] * right.T
        self.typical = model.outcome.sd / model.outcome.scale

    def sample(self, z: Floats, sigma: Floats) -> Sample:
        return Sample((self.means[:, None] + self.to_coefficients @ z).T, {"sigma": sigma[:, None]})

    def log_peak(self, sigma: Floats) -> Floats:
        """The joint density at the best coefficients for each sigma."""
        misfit = self.data.rss / sigma**2 + (self.seen**2 / (sigma**2 + self.strengths**2)).sum(axis=0)
        return self.prior.log_density(sigma) - self.data.n * np.log(sigma) - misfit / 2

    def log_marginal(self, sigma: Floats) -> Floats:
        """The density of log sigma, with the coefficients integrated out."""
        return self.log_peak(sigma) + np.log(sigma) - np.log1p((self.strengths / sigma) ** 2).sum(axis=0) / 2

    def grid(self, log_density: Callable[[Floats], Floats], depth: float) -> tuple[Floats, Floats]:
        """Values of log sigma that span everything within `depth` of the highest log density."""
        low = max(self.prior.low, 1e-12 * min(self.typical, self.prior.high))
        high = min(self.prior.high, 1e4 * max(self.typical, np.abs(self.seen).max(), low))
        ends = np.log([low, high])
        for _ in range(12):
            grid = np.linspace(ends[0], ends[1], GRID_POINTS)
            heights = log_density(np.clip(np.exp(grid), low, high))
            first, last = np.flatnonzero(heights >= heights.max() - depth)[[0, -1]]
            if last - first > GRID_POINTS / 2:
                break
            ends = grid[[max(first - 1, 0), min(last + 1, GRID_POINTS - 1)]]
        return grid, heights

    @cached_property
    def _marginal(self) -> tuple[Floats, Floats]:
        return self.grid(self.log_marginal, depth=16)

    @property
    def log_mass(self) -> float:
        """The marginal likelihood, up to a constant that depends on the rows and priors alone."""
        grid, heights = self._marginal
        return float(heights.max() + np.log(np.trapezoid(np.exp(heights - heights.max()), grid)))

    def draw(self, count: int, rng: np.random.Generator) -> Sample:
        """Independent draws."""
        grid, heights = self._marginal
        density = np.exp(heights - heights.max())
        cumulative = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
        shares = (np.arange(count) + rng.random()) / count
        sigma = rng.permutation(np.exp(np.interp(shares * cumulative[-1], cumulative, grid)))
        width = np.sqrt(sigma**2 + self.strengths**2)
        # Noise drawn along the coefficients, not the axes, moves smoothly as a prior slider turns the axes.
        z = self.rotation @ rng.standard_normal(width.shape)
        z *= sigma
        z += self.strengths * self.seen / width
        z /= width
        return self.sample(z, sigma)


def exact_draws(model: RegressionModel, count: int, rng: np.random.Generator) -> Sample:
    return Axes(model).draw(count, rng)


def quadratic_draws(model: RegressionModel, count: int, rng: np.random.Generator) -> Sample:
    """Draws whose mean is exactly the mode, and whose covariance is exactly the inverse curvature there."""
    axes = Axes(model)
    grid, heights = axes.grid(axes.log_peak, depth=1e-4)
    sigma, strengths, seen = np.exp(grid[heights.argmax()]), axes.strengths[:, 0], axes.seen[:, 0]
    z = strengths * seen / (sigma**2 + strengths**2)
    misses = seen - strengths * z
    curvature = np.diag(np.append(1 + (strengths / sigma) ** 2, 0))
    curvature[-1, :-1] = curvature[:-1, -1] = 2 * strengths * misses / sigma**3
    curvature[-1, -1] = 3 * (axes.data.rss + misses @ misses) / sigma**4 - axes.data.n / sigma**2
    no_peak = InputError(
        "A quadratic approximation does not suit this model: there are too few rows, or sigma lies at a "
        "bound of its prior. Use the default engine."
    )
    if not axes.data.degrees_of_freedom or not 1.001 * axes.prior.low < sigma < 0.999 * axes.prior.high:
        raise no_peak

    noise = rng.standard_normal((len(curvature), count))
    noise -= noise.mean(axis=1, keepdims=True)
    noise = np.linalg.solve(np.linalg.cholesky(np.cov(noise)), noise)
    draws = np.append(z, sigma)[:, None] + np.linalg.solve(np.linalg.cholesky(curvature).T, noise)
    if draws[-1].min() <= 0:
        raise no_peak
    return axes.sample(draws[:-1], draws[-1])
