"""The best-fitting bivariate t for each of several values of nu.

For a given nu >= 1 the t likelihood has a single mode (Kent and Tyler 1991). Every mode of the
posterior therefore lies on this ridge, which runs from the most robust fit to the classical one.
"""

from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Floats

LOG_NU_MINUS_ONE = np.linspace(-3, 5, 11)
NU = 1 + np.exp(LOG_NU_MINUS_ONE)
# The ridge only guides the sampler, so a subsample of large data serves.
MAX_ROWS = 4000


class Lines(NamedTuple):
    """Bivariate centres and scales, each as x's distribution and y's regression on x."""

    mu_x: Floats
    mu_y: Floats
    sigma_x: Floats
    slope: Floats
    sigma_residual: Floats


def weighted_lines(x: Floats, y: Floats, weights: Floats) -> tuple[Lines, Floats]:
    """One fit for each row of weights, and every observation's squared distance from each fit."""
    weights = weights / weights.sum(axis=1, keepdims=True)
    mu_x, mu_y = weights @ x, weights @ y
    dx, dy = x - mu_x[:, None], y - mu_y[:, None]
    weighted_dx = weights * dx
    variance_x = np.vecdot(weighted_dx, dx)
    slope = np.vecdot(weighted_dx, dy) / variance_x
    squares = (dy - slope[:, None] * dx) ** 2
    variance_residual = np.maximum(np.vecdot(weights, squares), 1e-24)
    distances = dx**2 / variance_x[:, None] + squares / variance_residual[:, None]
    return Lines(mu_x, mu_y, np.sqrt(variance_x), slope, np.sqrt(variance_residual)), distances


def fit_ridge(x: Floats, y: Floats) -> tuple[Lines, int]:
    """The fit for each value of NU, by iterated reweighting, and the position of the likeliest."""
    if len(x) > MAX_ROWS:
        some = np.random.default_rng(0).choice(len(x), MAX_ROWS, replace=False)
        x, y = x[some], y[some]
    nu = NU[:, None]
    distances = x**2 + y**2
    previous = np.full(len(NU), np.inf)
    for _ in range(40):
        lines, distances = weighted_lines(x, y, 1 / (nu + distances))
        log_area = np.log(lines.sigma_x * lines.sigma_residual)
        if np.abs(log_area - previous).max() < 0.02:
            break
        previous = log_area
    log_likelihood = -len(x) * log_area - (NU / 2 + 1) * np.log1p(distances / nu).sum(axis=1)
    return lines, int(log_likelihood.argmax())
