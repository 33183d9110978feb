"""Integrate, or draw from, a function of one number that has one peak. It is given in logs."""

from collections.abc import Callable

import numpy as np
from scipy.integrate import cumulative_trapezoid, simpson

from bfa_core.arrays import Floats

NODES = 2001
NEGLIGIBLE = 40  # below the peak, in logs


def log_integral_from_zero(log_density: Callable[[Floats], Floats], limit: float) -> float:
    """Nothing of weight may lie beyond `limit`."""
    grid, heights = _around_peak(log_density, 0.0, limit)
    return float(
        heights.max() + np.log(simpson(np.exp(heights - heights.max()), dx=np.ptp(grid) / (NODES - 1)))
    )


def draws_on_line(
    log_density: Callable[[Floats], Floats], limit: float, count: int, rng: np.random.Generator
) -> Floats:
    """Exact draws from between -limit and limit, one from each equal share of the probability."""
    grid, heights = _around_peak(log_density, -limit, limit)
    below = cumulative_trapezoid(np.exp(heights - heights.max()), initial=0)
    return np.interp((rng.permutation(count) + rng.random(count)) / count, below / below[-1], grid)


def _around_peak(log_density: Callable[[Floats], Floats], low: float, high: float) -> tuple[Floats, Floats]:
    """A grid that closes in on the peak, however narrow, and the log density there."""
    while True:
        grid = np.linspace(low, high, NODES)
        heights = log_density(grid)
        first, last = np.flatnonzero(heights > heights.max() - NEGLIGIBLE)[[0, -1]]
        if last - first > NODES // 3:
            return grid, heights
        low, high = grid[max(first - 1, 0)], grid[min(last + 1, NODES - 1)]
