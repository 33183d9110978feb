"""Find a posterior mode and its curvature, scoring all finite-difference points in one batch."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.posterior import CheckFailed, LogDensity

STEP = 0.1  # of a posterior SD
MAX_ITERATIONS = 60
STEP_LENGTHS = np.array([2, 1, 0.5, 0.2, 0.05, 0.01, 0.001])


@dataclass(frozen=True)
class Mode:
    point: Floats
    root: Floats  # root @ root.T is the inverse curvature
    height: float

    @property
    def log_mass(self) -> float:
        """Laplace's estimate of the probability near this mode, up to a constant."""
        return self.height + float(np.linalg.slogdet(self.root)[1])


def find_modes(
    log_density: LogDensity, starts: list[tuple[Floats, Floats]], longest_step: float = np.inf
) -> list[Mode]:
    """The mode near each (start, rough SD), less those that hold next to no probability."""
    modes = [find_mode(log_density, start, rough_sd, longest_step) for start, rough_sd in starts]
    if not modes:
        raise CheckFailed("it found no plausible values")
    highest = max(mode.log_mass for mode in modes)
    return [mode for mode in modes if mode.log_mass > highest - 20]


def find_mode(log_density: LogDensity, start: Floats, rough_sd: Floats, longest_step: float = np.inf) -> Mode:
    """Newton's method, in coordinates rescaled each round so that the posterior SD is about 1.

    `longest_step`, in any one coordinate, keeps the search from leaping over a valley to a higher mode.
    """
    point, root = start, np.diag(rough_sd)
    for _ in range(MAX_ITERATIONS):
        height, gradient, curvature = _derivatives(log_density, point, root)
        values, axes = np.linalg.eigh(curvature)
        # Away from a mode the curvature can have either sign; its size still sets a fair step.
        rescale = axes / np.sqrt(np.maximum(np.abs(values), 0.01))
        root, gradient = root @ rescale, gradient @ rescale
        step = root @ gradient
        well_scaled = np.abs(values).min() > 0.02 and values[-1] < 50
        if well_scaled and gradient @ gradient < 0.05:
            return Mode(point + step, root, height)
        if (length := np.abs(step).max()) > longest_step:
            step *= longest_step / length
        tried = point[:, None] + step[:, None] * STEP_LENGTHS
        heights = log_density(tried)
        if heights.max() > height:
            point = tried[:, heights.argmax()]
        if well_scaled and heights.max() < height + 1e-3:
            break
    return Mode(point, root, height)


def _derivatives(log_density: LogDensity, point: Floats, root: Floats) -> tuple[float, Floats, Floats]:
    size = len(point)
    offsets, first, second = _stencil(size)
    heights = log_density(point[:, None] + root @ offsets)
    if not np.isfinite(heights).all():
        raise CheckFailed("the posterior presses against a bound of its prior")
    ahead, behind = heights[1:].reshape(2, -1)
    gradient = (ahead[:size] - behind[:size]) / (2 * STEP)
    bend = (2 * heights[0] - ahead - behind) / STEP**2
    curvature = np.diag(bend[:size])
    curvature[first, second] = curvature[second, first] = (bend[size:] - bend[first] - bend[second]) / 2
    return float(heights[0]), gradient, curvature


@cache
def _stencil(size: int) -> tuple[Floats, np.ndarray, np.ndarray]:
    """The centre, then a step along each axis and each pair of axes, then the same steps backwards."""
    first, second = np.triu_indices(size, 1)
    axes = np.eye(size)
    ahead = np.hstack([axes, axes[:, first] + axes[:, second]]) * STEP
    return np.hstack([np.zeros((size, 1)), ahead, -ahead]), first, second
