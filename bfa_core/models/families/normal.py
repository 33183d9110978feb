"""The normal family."""

import numpy as np
from numpy.random import Generator

from bfa_core.arrays import Floats
from bfa_core.models.families.base import Luck, Prediction
from bfa_core.models.families.measured import Measured


class Gaussian(Measured):
    label, help = "Normal", "Normal suits most measurements."
    tabs = (*Measured.tabs, "residuals")
    likelihood, latex = "normal", r"\text{{Normal}}(\mu[i],\ {sigma})"
    spread, sigma_meaning = "SD", "Sigma is the SD of individuals around their expected value."
    is_gaussian = True
    pymc = "Normal", "mu=eta, sigma=sigma"
    simulation_code = "rng.normal(eta, sigma)"

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        sigma = at.parameter("sigma")
        return -(((y - at.eta) / sigma) ** 2) / 2 - np.log(sigma * np.sqrt(2 * np.pi))

    def score(self, y: Floats, at: Prediction) -> Floats:
        return (y - at.eta) / at.parameter("sigma") ** 2

    def noise(self, at: Prediction, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return rng.standard_normal(shape)

    def simulate_mediator(self, at: Prediction, rng: Generator, luck: Luck, residuals: Floats) -> Floats:
        # Opposite luck in pairs of draws cancels most of its error.
        noise = rng.standard_normal((max(luck[0] // 2, 1), luck[1]))
        return at.eta + at.parameter("sigma") * np.vstack([noise, -noise])[: luck[0]]
