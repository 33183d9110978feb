"""What a Bayes factor integrates: the likelihood and prior where rho is zero, positive or negative.

Everything is a function of z = atanh(rho), which keeps its precision next to rho = ±1. Both models take
Jeffreys' priors for what the hypotheses share: flat for each centre and 1 / sigma for each scale.
"""

import numpy as np
from scipy.special import betaln, hyp2f1

from bfa_core.arrays import Floats
from bfa_core.models.correlation.density import CorrelationDensity
from bfa_core.models.correlation.model import CorrelationModel, RhoPrior
from bfa_core.models.correlation.ridge import LOG_NU_MINUS_ONE, Lines, along_ridge, constrained_ridges, peaks
from bfa_core.models.distributions import MEAN_NU_MINUS_ONE

_LOG_SIZES = np.linspace(-18, 3.4, 400)  # of z


def log_cosh(z: Floats | float) -> Floats:
    return np.logaddexp(z, -z) - np.log(2)


def log_misfit(z: Floats, atanh_r: Floats | float) -> Floats:
    """log(1 - rho r)."""
    return log_cosh(z - atanh_r) - log_cosh(z) - log_cosh(atanh_r)


def log_prior(z: Floats, prior: RhoPrior) -> Floats:
    """The stretched Beta prior, as a density of z."""
    a, b = prior
    return np.log(2) - betaln(a, b) - a * np.logaddexp(0, -2 * z) - b * np.logaddexp(0, 2 * z)


def normal_log_likelihood_ratio(z: Floats, n: float, atanh_r: float) -> Floats:
    """Against rho = 0, with centres and SDs integrated out: the ratio of sampling densities of r."""
    misfit = log_misfit(z, atanh_r)
    series = _hypergeometric(n, 1 - np.exp(misfit) / 2) / _hypergeometric(n, np.array(0.5))
    return -(n - 1) * log_cosh(z) - (n - 1.5) * misfit + np.log(series)


def _hypergeometric(n: float, x: Floats) -> Floats:
    """2F1(1/2, 1/2; n - 1/2; x). SciPy's overflows for large n, where a few terms are enough."""
    if n < 30:
        return hyp2f1(0.5, 0.5, n - 0.5, np.clip(x, 0, 1))
    total = np.ones_like(x)
    for k in range(14, -1, -1):
        total = 1 + total * x * (k + 0.5) ** 2 / ((n - 0.5 + k) * (k + 1))
    return total


class RobustHypothesis:
    """The robust model's density where rho has one sign: 1, -1, or 0 for the null hypothesis.

    A point holds log(nu - 1), the two centres, the scales' product and ratio and, unless the sign is 0,
    log |z|. All but the first are measured from the best fit that the hypothesis allows at that nu,
    and in widths that follow rho, so the density is near normal even where the data oppose the sign.
    """

    def __init__(self, model: CorrelationModel, likelihood: CorrelationDensity, sign: int) -> None:
        self.prior, self.likelihood, self.sign = model.prior, likelihood, sign
        found = constrained_ridges(model.x.standardised, model.y.standardised, self._constrained)
        self.ridges = [self._landmarks(lines) for lines in found]

    def starts(self, part: int) -> list[tuple[Floats, Floats]]:
        """A point near each mode of one part, with a guess at the posterior SDs there."""
        size, sd = 6 if self.sign else 5, self.likelihood.n**-0.5
        points = np.vstack([LOG_NU_MINUS_ONE, np.zeros((size - 1, len(LOG_NU_MINUS_ONE)))])
        z_sd = np.minimum(1, sd / np.exp(self.ridges[part][5]))
        return [
            (points[:, node], np.r_[min(0.7, 7 * sd), [sd] * 4, z_sd[node]][:size])
            for node in np.flatnonzero(peaks(self.log_density(part, points)))
        ]

    def log_density(self, part: int, points: Floats) -> Floats:
        """Each ridge measures its own part of the density, mostly what lies nearest. The parts sum to all."""
        with np.errstate(all="ignore"):
            here = [along_ridge(one, np.diff(one, append=one[:, -1:]), points[0]) for one in self.ridges]
            lines, density = self._placed(here[part], points)
            if len(here) > 1:
                near = [
                    -(
                        np.hypot((lines.mu_x - one[0]) / lines.sigma_x, (lines.mu_y - one[1]) / lines.sigma_y)
                        ** 2
                    )
                    for one in here
                ]
                density += near[part] - np.logaddexp.reduce(near)
            nu = 1 + np.exp(points[0])
            density += points[0] - nu / MEAN_NU_MINUS_ONE + self.likelihood.t_log_likelihood(lines, nu)
        density[~np.isfinite(density)] = -np.inf
        return density

    def _landmarks(self, lines: Lines) -> Floats:
        """Weighted moments, and the log |z| that best reconciles them with the prior."""
        atanh_r, (a, b) = lines.atanh_rho, self.prior
        log_size = np.zeros_like(atanh_r)
        if self.sign:
            z = self.sign * np.exp(_LOG_SIZES)
            rise = a - b - (a + b) * np.tanh(z) + 1 / z - self.likelihood.n * np.tanh(z - atanh_r[:, None])
            log_size = np.array([np.interp(0, -self.sign * row, _LOG_SIZES) for row in rise])
        return np.array([lines.mu_x, lines.mu_y, *np.log([lines.sigma_x, lines.sigma_y]), atanh_r, log_size])

    def _placed(self, landmarks: Floats, points: Floats) -> tuple[Lines, Floats]:
        """The parameters at each point, and the log of their prior times the Jacobian."""
        mu_x, mu_y, log_x, log_y, atanh_r, log_size = landmarks
        z = self.sign * np.exp(log_size + points[5]) if self.sign else np.zeros_like(mu_x)
        stretch = log_cosh(z)
        misfit = log_misfit(z, atanh_r)
        # In the normal model these two changes of variable make the scales independent of rho.
        half_sinh = points[4] * np.exp(misfit / 2)
        half_ratio = np.arcsinh(half_sinh)
        level = points[3] + stretch + (misfit + np.log1p(2 * points[4] ** 2)) / 2
        sigma_x, sigma_y = np.exp(log_x + level - half_ratio), np.exp(log_y + level + half_ratio)
        slope, residual = np.tanh(z) * sigma_y / sigma_x, sigma_y * np.exp(-stretch)
        shift = points[1] * sigma_x
        lines = Lines(mu_x + shift, mu_y + slope * shift + points[2] * residual, sigma_x, slope, residual)
        density = np.log(sigma_x * residual) + (misfit - np.log1p(half_sinh**2)) / 2
        if self.sign:
            density += log_prior(z, self.prior) + log_size + points[5]
        return lines, density

    def _constrained(self, lines: Lines) -> Lines:
        """The nearest fits that the hypothesis allows."""
        return self._placed(self._landmarks(lines), np.zeros((6, len(lines.mu_x))))[0]
