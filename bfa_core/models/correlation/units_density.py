"""The log density of a correlation with units, for batches of points.

A row is its unit's level plus its own deviation, both bivariate normal, with the covariances B and W. Their
sum has the priors of the plain model, so the prior on rho means what it says. W has Jeffreys' prior.

Along the units' axes, a point holds two standard scores for the centre, then the two log SDs and the
atanh of the correlation for B, and then the same for W, or only its second log SD if W is flat.
"""

from typing import NamedTuple, Self

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.models.correlation.density import PRIOR_WIDTH
from bfa_core.models.correlation.model import RhoPrior
from bfa_core.models.correlation.units import Units


class Symmetric(NamedTuple):
    """2 × 2 matrices."""

    first: Floats
    cross: Floats
    second: Floats

    @classmethod
    def at(cls, points: Floats) -> Self:
        first, second = np.exp(points[:2])
        return cls(first**2, first * second * np.tanh(points[2]), second**2)

    def plus(self, other: Self, times: Floats | float = 1.0) -> Self:
        return type(self)(*(own + times * more for own, more in zip(self, other, strict=True)))

    @property
    def determinant(self) -> Floats:
        return self.first * self.second - self.cross**2

    @property
    def inverse(self) -> Self:
        determinant = self.determinant
        return type(self)(self.second / determinant, -self.cross / determinant, self.first / determinant)

    @property
    def correlation(self) -> Floats:
        return np.clip(self.cross / np.sqrt(self.first * self.second), -1, 1)

    def off_axes(self, axes: Floats) -> Self:
        (a, b), (c, d) = axes
        mixing = np.array(
            [[a * a, 2 * a * b, b * b], [a * c, a * d + b * c, b * d], [c * c, 2 * c * d, d * d]]
        )
        return type(self)(*(mixing @ np.array(self)))


class UnitsDensity:
    def __init__(self, units: Units, prior: RhoPrior) -> None:
        self.units, self.prior, sums = units, prior, units.sums
        self.centre = sums.means.mean(axis=1, keepdims=True)
        self.means = u, v = np.linalg.solve(units.axes, sums.means - self.centre)
        # Units of one size have the same covariance, so their sums serve.
        self.sizes, alike = np.unique(sums.sizes, return_inverse=True)
        self.counts, self.u, self.v, self.uu, self.uv, self.vv = (
            np.bincount(alike, one) for one in (np.ones_like(u), u, v, u * u, u * v, v * v)
        )
        self.batch = int(np.clip(200_000 / len(self.sizes), 64, 5000))

    def starts(self) -> list[tuple[Floats, Floats]]:
        sums = self.units.sums
        within, count = self.units.within_on_axes / sums.repeats, len(sums.sizes)
        noise = within * (1 / sums.sizes).mean()
        between = np.maximum(self.means.var(axis=1, ddof=1) - noise, noise / np.sqrt(count))
        last = np.log(within[1:]) / 2 if self.units.is_flat else np.append(np.log(within) / 2, 0)
        rough_sd = np.r_[1, 1, np.full(3, count**-0.5), np.full(len(last), sums.repeats**-0.5)]
        return [(np.r_[0, 0, np.log(between) / 2, 0, last], rough_sd)]

    @np.errstate(all="ignore")
    def __call__(self, points: Floats) -> Floats:
        between, within = self._covariances(points)
        centre, of_means = self._of_means(points, between, within)
        # The last two terms are the Jacobian from a point to B.
        density = of_means + self._of_deviations(points[5:]) + self._log_prior(centre, between.plus(within))
        density += 3 * (points[2] + points[3]) - 2 * np.log(np.cosh(points[4]))
        return np.where(np.isfinite(density), density, -np.inf)

    @np.errstate(all="ignore")
    def parameters(self, points: Floats) -> dict[str, Floats]:
        """On the standardised scale."""
        between, within = self._covariances(points)
        (mu_x, mu_y), _ = self._of_means(points, between, within)
        between, within = between.off_axes(self.units.axes), within.off_axes(self.units.axes)
        total = between.plus(within)
        return {
            "rho": total.correlation,
            "mu_x": mu_x,
            "mu_y": mu_y,
            "sigma_x": np.sqrt(total.first),
            "sigma_y": np.sqrt(total.second),
            "rho_within": within.correlation,
            "rho_between": between.correlation,
        }

    def _covariances(self, points: Floats) -> tuple[Symmetric, Symmetric]:
        zeros = np.zeros(points.shape[1])
        flat = self.units.is_flat
        within = Symmetric(zeros, zeros, np.exp(2 * points[5])) if flat else Symmetric.at(points[5:])
        return Symmetric.at(points[2:5]), within

    def _of_means(self, points: Floats, between: Symmetric, within: Symmetric) -> tuple[Floats, Floats]:
        """The centre, and the log likelihood of the units' means with the Jacobian of its scores."""
        covariance = between.plus(within, 1 / self.sizes[:, None])
        a, b, c = covariance.inverse
        spread = Symmetric(self.counts @ a, self.counts @ b, self.counts @ c).inverse
        pull_u, pull_v = self.u @ a + self.v @ b, self.u @ b + self.v @ c
        u, v = spread.first * pull_u + spread.cross * pull_v, spread.cross * pull_u + spread.second * pull_v
        misfit = self.uu @ a + 2 * self.uv @ b + self.vv @ c - u * pull_u - v * pull_v
        misfit += self.counts @ np.log(covariance.determinant) + points[0] ** 2 + points[1] ** 2
        sd = np.sqrt(spread.first)
        step_v = (spread.cross * points[0] + np.sqrt(spread.determinant) * points[1]) / sd
        centre = self.centre + self.units.axes @ np.array([u + sd * points[0], v + step_v])
        return centre, (np.log(spread.determinant) - misfit) / 2

    def _of_deviations(self, points: Floats) -> Floats:
        """Their log likelihood, and Jeffreys' prior in these coordinates."""
        sums, squares = self.units.sums, self.units.within_on_axes
        if self.units.is_flat:
            return -sums.repeats * points[0] - squares[1] * np.exp(-2 * points[0]) / 2
        stretch = np.cosh(points[2])
        log_area = points[0] + points[1] - np.log(stretch)
        misfit = stretch**2 * (squares @ np.exp(-2 * points[:2]))
        return np.log(stretch) - sums.within_weight * (sums.repeats * log_area + misfit / 2)

    def _log_prior(self, centre: Floats, on_axes: Symmetric) -> Floats:
        (a, b), total = self.prior, on_axes.off_axes(self.units.axes)
        log_variances, rho = np.log([total.first, total.second]), total.correlation
        # 1 - rho² from the determinant, so that nothing cancels near 1.
        log_unexplained = np.log(on_axes.determinant * np.linalg.det(self.units.axes) ** 2)
        log_unexplained -= log_variances.sum(axis=0)
        atanh_rho = np.sign(rho) * (np.log1p(np.abs(rho)) - log_unexplained / 2)
        density = ((a + b) / 2 - 1) * log_unexplained + (a - b) * atanh_rho - log_variances.sum(axis=0)
        density -= (centre**2).sum(axis=0) / (2 * PRIOR_WIDTH**2)
        return np.where(np.abs(log_variances).max(axis=0) < 2 * np.log(PRIOR_WIDTH), density, -np.inf)
