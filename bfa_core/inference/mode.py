"""Find a posterior mode and its curvature, scoring all finite-difference points in one batch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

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


class Derivatives(NamedTuple):
    height: Floats | float
    gradient: Floats
    curvature: Floats  # minus the second derivatives


def search_share(rounds: float) -> float:
    """Roughly how much of a search is done after so many rounds. Most take three to five."""
    return float(-np.expm1(-rounds / 3))


def find_modes(
    log_density: LogDensity, starts: list[tuple[Floats, Floats]], longest_step: float = np.inf
) -> list[Mode]:
    """The mode near each (start, rough SD), less those that hold next to no probability."""
    modes = [find_mode(log_density, start, rough_sd, longest_step) for start, rough_sd in starts]
    if not modes:
        raise CheckFailed("it found no plausible values")
    highest = max(mode.log_mass for mode in modes)
    return [mode for mode in modes if mode.log_mass > highest - 20]


def find_mode(
    log_density: LogDensity,
    start: Floats,
    rough_sd: Floats,
    longest_step: float = np.inf,
    derivatives: Callable[[Floats, Floats], Derivatives] | None = None,
) -> Mode:
    """Newton's method, in coordinates rescaled each round so that the posterior SD is about 1.

    `longest_step`, in any one coordinate, keeps the search from leaping over a valley to a higher mode.
    `derivatives` is a quicker way than `derivatives_of` to those at a point, along the columns of a root.
    """
    derivatives = derivatives or partial(derivatives_of, log_density)
    point, root = start, np.diag(rough_sd)
    for _ in range(MAX_ITERATIONS):
        found = derivatives(point, root)
        if not all(np.isfinite(one).all() for one in found):
            raise CheckFailed("the posterior presses against a bound of its prior")
        height, gradient, curvature = float(found.height), found.gradient, found.curvature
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


def derivatives_of(log_density: LogDensity, point: Floats, root: Floats) -> Derivatives:
    return differences(log_density(point[:, None] + root @ stencil(len(point))), len(point))


@np.errstate(all="ignore")
def differences(heights: Floats, size: int) -> Derivatives:
    """From the heights at the stencil's points. Any further axes are kept."""
    first, second = _pairs(size)
    ahead, behind = heights[1:].reshape(2, -1, *heights.shape[1:])
    bend = (2 * heights[0] - ahead - behind) / STEP**2
    curvature = np.empty((size, size, *heights.shape[1:]))
    curvature[range(size), range(size)] = bend[:size]
    curvature[first, second] = curvature[second, first] = (bend[size:] - bend[first] - bend[second]) / 2
    return Derivatives(heights[0], (ahead[:size] - behind[:size]) / (2 * STEP), curvature)


@cache
def stencil(size: int) -> Floats:
    """The centre, then a step along each axis and each pair of axes, then the same steps backwards."""
    (first, second), axes = _pairs(size), np.eye(size)
    ahead = np.hstack([axes, axes[:, first] + axes[:, second]]) * STEP
    return np.hstack([np.zeros((size, 1)), ahead, -ahead])


@cache
def _pairs(size: int) -> tuple[np.ndarray, np.ndarray]:
    return np.triu_indices(size, 1)
