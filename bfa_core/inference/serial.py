"""The exact posterior of a normal regression whose errors follow one of many patterns in time."""

import numpy as np

from bfa_core.inference.exact import Axes
from bfa_core.inference.posterior import Sample
from bfa_core.models.model import RegressionModel
from bfa_core.models.serial import SerialErrors


def serial_draws(
    model: RegressionModel, errors: SerialErrors, count: int, rng: np.random.Generator
) -> Sample:
    """Independent draws. Each pattern gives as many as its posterior probability calls for."""
    patterns = [Axes(model, one.data) for one in errors.fits]
    logs = np.array([axes.log_mass + one.log_weight for axes, one in zip(patterns, errors.fits, strict=True)])
    edges = np.cumsum(np.exp(logs - logs.max()))
    chosen = np.searchsorted(edges, (np.arange(count) + rng.random()) / count * edges[-1])
    parts = [
        patterns[k].draw(own, rng) for k, own in zip(*np.unique(chosen, return_counts=True), strict=True)
    ]
    sigma = np.vstack([one.parameters["sigma"] for one in parts])
    return Sample(np.vstack([one.coefficients for one in parts]), {"sigma": sigma})[rng.permutation(count)]
