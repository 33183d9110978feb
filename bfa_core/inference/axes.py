"""Integrates a skewed, single-peaked density in a few dimensions.

Along each axis through the mode the density is tabulated, and the product of those tables is the proposal.
Sobol points then make the error fall faster than random ones would.
"""

from functools import lru_cache

import numpy as np
from scipy.stats import qmc

from bfa_core.arrays import Floats
from bfa_core.inference.mode import Mode
from bfa_core.inference.posterior import CheckFailed, LogDensity

BLOCKS, FIRST_POINTS, MOST_POINTS = 8, 512, 32_768
WANTED_ERROR, WORST_ERROR = 0.007, 0.1
FLATTENING = 0.85  # tails that are heavier than the density's keep the weights bounded
# In SDs from the mode: where the density is scored, and the finer cells of the proposal.
_KNOTS, _EDGES = (1.5 * np.sinh(np.linspace(-3.6, 3.6, count)) for count in (25, 385))


def log_integral(log_density: LogDensity, mode: Mode) -> tuple[float, float]:
    """With its standard error. It is the same in every run."""
    size = len(mode.point)
    root = np.linalg.cholesky(mode.root @ mode.root.T)
    along = log_density(mode.point[:, None] + (root[:, :, None] * _KNOTS).reshape(size, -1)).reshape(size, -1)
    along = FLATTENING * np.maximum(along - along.max(axis=1, keepdims=True), -200)
    middles, widths = (_EDGES[1:] + _EDGES[:-1]) / 2, np.diff(_EDGES)
    masses = np.exp([np.interp(middles, _KNOTS, one) for one in along]) * widths
    masses /= masses.sum(axis=1, keepdims=True)
    ends = np.cumsum(masses, axis=1)

    log_weights, count = np.empty(0), FIRST_POINTS
    while True:
        shares = _sobol(size, count)[:, len(log_weights) :]
        cells = np.array([np.searchsorted(*pair) for pair in zip(ends[:, :-1], shares, strict=True)])
        mass, end = (np.take_along_axis(one, cells, axis=1) for one in (masses, ends))
        points = _EDGES[cells + 1] - widths[cells] * (end - shares) / mass
        heights = log_density(mode.point[:, None] + root @ points)
        log_weights = np.r_[log_weights, heights - np.log(mass / widths[cells]).sum(axis=0)]
        # Each block of a Sobol sequence is evenly spread by itself.
        means = np.exp(log_weights - log_weights.max()).reshape(BLOCKS, -1).mean(axis=1)
        error = float(means.std(ddof=1) / means.mean() / np.sqrt(BLOCKS))
        if error < WANTED_ERROR or count == MOST_POINTS:
            break
        count *= 2
    if not error < WORST_ERROR:
        raise CheckFailed("its weights stayed too uneven")
    return float(log_weights.max() + np.log(means.mean()) + np.log(root.diagonal()).sum()), error


@lru_cache(maxsize=24)
def _sobol(size: int, count: int) -> Floats:
    return qmc.Sobol(size, rng=0).random(count).T.clip(1e-12, 1 - 1e-12)
