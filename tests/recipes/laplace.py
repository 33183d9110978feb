"""A whole family in one file, as docs/architecture.md describes."""

import numpy as np

from bfa_core.models.families.measured import Measured


class Laplace(Measured):
    label, help = "Laplace", "Laplace fits the median."
    likelihood, latex = "Laplace", r"\text{{Laplace}}(\mu[i],\ {sigma})"
    spread, sigma_meaning = "mean distance", "Sigma is the mean distance from the centre."
    pymc = "Laplace", "mu=eta, b=sigma"
    simulation_code = "rng.laplace(eta, sigma)"

    def kernel(self, y, at):
        return -np.abs(y - at.eta) / at.parameter("sigma") - np.log(2 * at.parameter("sigma"))

    def score(self, y, at):
        return np.sign(y - at.eta) / at.parameter("sigma")

    def noise(self, at, rng, shape):
        return rng.laplace(size=shape)
