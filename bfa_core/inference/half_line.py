"""Integrate a function with one peak over the positive numbers, in logs."""

from collections.abc import Callable

import numpy as np
from scipy.integrate import simpson

from bfa_core.arrays import Floats

NODES = 2001
NEGLIGIBLE = 40  # below the peak, in logs


def log_integral_from_zero(log_density: Callable[[Floats], Floats], limit: float) -> float:
    """The grid closes in on the peak, however narrow. Nothing of weight may lie beyond `limit`."""
    low, high = 0.0, limit
    while True:
        grid = np.linspace(low, high, NODES)
        heights = log_density(grid)
        top = heights.max()
        first, last = np.flatnonzero(heights > top - NEGLIGIBLE)[[0, -1]]
        if last - first > NODES // 3:
            return float(top + np.log(simpson(np.exp(heights - top), dx=(high - low) / (NODES - 1))))
        low, high = grid[max(first - 1, 0)], grid[min(last + 1, NODES - 1)]
