"""How an outcome scatters around its expected value. Everything here broadcasts over draws and rows.

`eta` is the linear predictor in own units: a mean, log odds or a log rate. An outcome `y` is per unit of
`size`, which is a row's trials or exposure. For counts, `sigma` is the SD of the rate's unexplained
variation, as a share of the rate: a negative binomial, which is Poisson's at 0. For successes out of
trials it makes a beta-binomial with concentration 1 / sigma², which is the binomial at 0.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, gammaln, logit

from bfa_core.arrays import Floats

MEAN_NU_MINUS_ONE = 29
# Keeps the negative binomial computable as it approaches the Poisson.
MIN_DISPERSION = 1e-6
MAX_LOG_RATE = 40


class Noise(NamedTuple):
    sigma: Floats
    nu: Floats | None = None


class NormalFamily:
    name, likelihood, quantity = "normal", "normal", "mean"
    linear = True  # whether eta is the expected outcome itself
    ratio = scale = ""
    spread = "SD"  # what sigma is called

    def expected(self, eta: Floats) -> Floats:
        return eta

    def link(self, expected: Floats) -> Floats:
        return expected

    def slope(self, expected: Floats) -> Floats:
        """How fast the expected outcome changes with eta."""
        return np.ones_like(expected)

    def sd(self, eta: Floats, noise: Noise, size: Floats | float) -> Floats:
        return noise.sigma

    def kernel(self, y: Floats, eta: Floats, noise: Noise, size: Floats | float) -> Floats:
        """The log likelihood, less `constant`."""
        return -(((y - eta) / noise.sigma) ** 2) / 2 - np.log(noise.sigma * np.sqrt(2 * np.pi))

    def constant(self, y: Floats, size: Floats | float) -> Floats | float:
        return 0

    def simulate(self, eta: Floats, noise: Noise, size: Floats | float, rng: np.random.Generator) -> Floats:
        return eta + noise.sigma * rng.standard_normal(eta.shape)


class RobustFamily(NormalFamily):
    name, likelihood, spread = "robust", "Student t", "robust SD"

    def kernel(self, y: Floats, eta: Floats, noise: Noise, size: Floats | float) -> Floats:
        sigma, nu = noise
        assert nu is not None
        peak = gammaln((nu + 1) / 2) - gammaln(nu / 2) - np.log(nu * np.pi) / 2 - np.log(sigma)
        # In place, since this is where a robust fit spends its time.
        work = y - eta
        work *= work
        work *= 1 / (nu * sigma**2)
        work += 1
        np.log(work, out=work)
        work *= -(nu + 1) / 2
        work += peak
        return work

    def simulate(self, eta: Floats, noise: Noise, size: Floats | float, rng: np.random.Generator) -> Floats:
        assert noise.nu is not None
        return eta + noise.sigma * rng.standard_t(noise.nu, eta.shape)


class BinaryFamily(NormalFamily):
    name, likelihood, quantity = "binary", "binomial", "probability"
    linear, ratio, scale = False, "odds", "log odds"

    def expected(self, eta: Floats) -> Floats:
        return expit(eta)

    def link(self, expected: Floats) -> Floats:
        return logit(expected)

    def slope(self, expected: Floats) -> Floats:
        return expected * (1 - expected)

    def sd(self, eta: Floats, noise: Noise, size: Floats | float) -> Floats:
        return np.sqrt(expit(eta) * expit(-eta) * (1 / size + noise.sigma**2) / (1 + noise.sigma**2)) + 1e-100

    def kernel(self, y: Floats, eta: Floats, noise: Noise, size: Floats | float) -> Floats:
        if noise.sigma.any():
            a, b = _beta_shapes(eta, noise)
            return betaln(a + y * size, b + (1 - y) * size) - betaln(a, b)
        return size * (y * eta - np.maximum(eta, 0) - np.log(1 + np.exp(-np.abs(eta))))

    def constant(self, y: Floats, size: Floats | float) -> Floats | float:
        return gammaln(size + 1) - gammaln(y * size + 1) - gammaln((1 - y) * size + 1)

    def simulate(self, eta: Floats, noise: Noise, size: Floats | float, rng: np.random.Generator) -> Floats:
        chance = rng.beta(*_beta_shapes(eta, noise)) if noise.sigma.any() else expit(eta)
        return rng.binomial(np.asarray(size, dtype=np.int64), chance) / size


def _beta_shapes(eta: Floats, noise: Noise) -> tuple[Floats, Floats]:
    concentration = 1 / (noise.sigma**2 + MIN_DISPERSION)
    return expit(eta) * concentration + 1e-300, expit(-eta) * concentration + 1e-300


class CountFamily(NormalFamily):
    name, likelihood, quantity = "count", "negative binomial", "rate"
    linear, ratio, scale = False, "rate", "log rate"

    def expected(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, MAX_LOG_RATE))

    def link(self, expected: Floats) -> Floats:
        return np.log(expected)

    def slope(self, expected: Floats) -> Floats:
        return expected

    def sd(self, eta: Floats, noise: Noise, size: Floats | float) -> Floats:
        rate = self.expected(eta)
        return np.sqrt(rate / size + (noise.sigma * rate) ** 2) + 1e-100

    def kernel(self, y: Floats, eta: Floats, noise: Noise, size: Floats | float) -> Floats:
        counts, mean = np.rint(y * size), self.expected(eta) * size
        if not noise.sigma.any():
            return counts * np.minimum(eta, MAX_LOG_RATE) - mean
        shape = 1 / (noise.sigma**2 + MIN_DISPERSION)
        # Counts repeat, and the gamma function is the costly part.
        values, positions = np.unique(counts, return_inverse=True)
        by_value = gammaln(values + shape) - gammaln(shape) - values * np.log(shape)
        return (
            by_value[..., positions]
            + counts * np.minimum(eta, MAX_LOG_RATE)
            - (counts + shape) * np.log(1 + mean / shape)
        )

    def constant(self, y: Floats, size: Floats | float) -> Floats | float:
        return y * size * np.log(size) - gammaln(y * size + 1)

    def simulate(self, eta: Floats, noise: Noise, size: Floats | float, rng: np.random.Generator) -> Floats:
        spread = noise.sigma**2 + MIN_DISPERSION
        return (
            rng.poisson(
                np.minimum(rng.gamma(1 / spread, spread, eta.shape) * self.expected(eta) * size, 1e18)
            )
            / size
        )


type Family = NormalFamily

FAMILIES: dict[str, Family] = {
    one.name: one for one in (NormalFamily(), RobustFamily(), BinaryFamily(), CountFamily())
}
