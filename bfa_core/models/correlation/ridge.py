"""The best-fitting bivariate t for each of several values of nu.

For a given nu >= 1 the t likelihood has a single mode (Kent and Tyler 1991). Every mode of the
posterior therefore lies on this ridge, which runs from the most robust fit to the classical one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Floats, Mask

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

    @property
    def sigma_y(self) -> Floats:
        return np.hypot(self.slope * self.sigma_x, self.sigma_residual)

    @property
    def atanh_rho(self) -> Floats:
        return np.arcsinh(self.slope * self.sigma_x / self.sigma_residual)

    def distances(self, x: Floats, y: Floats) -> Floats:
        """Every observation's squared distance from each fit."""
        mu_x, mu_y, sigma_x, slope, sigma_residual = (values[:, None] for values in self)
        return ((x - mu_x) / sigma_x) ** 2 + ((y - mu_y - slope * (x - mu_x)) / sigma_residual) ** 2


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


def plain_lines(x: Floats, y: Floats) -> Lines:
    """The one fit in which all rows weigh the same. It takes a third of the passes over them."""
    dx, dy = x - (mu_x := x.mean()), y - (mu_y := y.mean())
    dy -= (slope := dx @ dy / (dx @ dx)) * dx
    sds = np.sqrt([float(dx @ dx) / len(x), max(float(dy @ dy) / len(x), 1e-24)])
    return Lines(*np.array([mu_x, mu_y, sds[0], slope, sds[1]])[:, None])


type Constraint = Callable[[Lines], Lines]


def fit_ridge(x: Floats, y: Floats) -> tuple[Lines, int]:
    """The fit for each value of NU, by iterated reweighting, and the position of the likeliest."""
    x, y = _subsample(x, y)
    lines, distances = _reweighted(x, y, NU, x**2 + y**2, None)
    log_area = np.log(lines.sigma_x * lines.sigma_residual)
    log_likelihood = -len(x) * log_area - (NU / 2 + 1) * np.log1p(distances / NU[:, None]).sum(axis=1)
    return lines, int(log_likelihood.argmax())


def constrained_ridges(x: Floats, y: Floats, constrain: Constraint) -> list[Lines]:
    """Ridges on which rows are weighted by their distance from what `constrain` makes of each fit.

    A constraint can give each cluster of rows its own mode, at least under the heaviest tails.
    """
    x, y = _subsample(x, y)
    ridges = [_reweighted(x, y, NU, x**2 + y**2, constrain)[0]]
    places = (len(x) * np.array([0.12, 0.37, 0.62, 0.87])).astype(int)
    seeds = np.r_[x.argsort()[places], y.argsort()[places]]
    distances = (x - x[seeds, None]) ** 2 + (y - y[seeds, None]) ** 2
    distances /= np.sort(distances)[:, len(x) // 4 + 1, None] + 1e-12
    clusters, distances = _reweighted(x, y, np.full(len(seeds), NU[0]), distances, constrain)
    for index, start in enumerate(distances):
        known = np.array([(ridge.mu_x[0], ridge.mu_y[0]) for ridge in ridges])
        if constrain(clusters).distances(known[:, 0], known[:, 1])[index].min() > 1:
            ridges.append(_reweighted(x, y, NU, start, constrain)[0])
    return ridges


def _subsample(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    if len(x) <= MAX_ROWS:
        return x, y
    some = np.random.default_rng(0).choice(len(x), MAX_ROWS, replace=False)
    return x[some], y[some]


def _reweighted(
    x: Floats, y: Floats, nu: Floats, distances: Floats, constrain: Constraint | None
) -> tuple[Lines, Floats]:
    previous = np.full(len(nu), np.inf)
    for _ in range(40):
        lines, distances = weighted_lines(x, y, 1 / (nu[:, None] + distances))
        if constrain:
            distances = constrain(lines).distances(x, y)
        log_area = np.log(lines.sigma_x * lines.sigma_residual)
        if np.abs(log_area - previous).max() < 0.02:
            break
        previous = log_area
    return lines, distances


def along_ridge(ridge: Floats, steps: Floats, log_nu_minus_one: Floats) -> Floats:
    """Interpolate rows that hold a value for each of NU. `steps` leads from each value to the next."""
    first, second = LOG_NU_MINUS_ONE[:2]
    place = np.clip((log_nu_minus_one - first) / (second - first), 0, len(LOG_NU_MINUS_ONE) - 1)
    node = place.astype(np.intp)
    return ridge.take(node, axis=1) + (place - node) * steps.take(node, axis=1)


def peaks(heights: Floats) -> Mask:
    padded = np.concatenate([[-np.inf], heights, [-np.inf]])
    return (heights > padded[:-2]) & (heights >= padded[2:])
