"""The polychoric correlation: two ratings are slices of a bivariate normal pair that nobody observes.

The cuts between the answers are set by each column's own shares (Olsson's two steps), which leaves only rho.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.integrate import cumulative_simpson
from scipy.interpolate import CubicSpline
from scipy.special import ndtr, ndtri

from bfa_core.arrays import Floats, Integers
from bfa_core.models.correlation.scores import Ranks

MAX_BANDS = 20
# No cell is rarer than this, so that one impossible answer cannot decide the result.
LEAST_PROBABILITY = 1e-12
FAR = 8  # stands for an infinite cut
# Of asin(rho). They crowd towards ±1, where the likelihood changes fastest.
_ANGLES = np.pi / 2 * np.sin(np.linspace(0, np.pi / 2, 402)[:-1])


def bands(column: Ranks) -> Integers:
    """Each row's answer, from 0. Many different values are joined into bands of about equal size."""
    if len(column.levels) <= MAX_BANDS:
        return column.codes
    middles = (np.cumsum(column.counts) - column.counts / 2) / len(column.codes)
    return np.unique((middles * MAX_BANDS).astype(int), return_inverse=True)[1][column.codes]


@dataclass(frozen=True, eq=False)
class Ratings:
    counts: Floats  # of rows, for each answer to x and each to y

    @classmethod
    def of(cls, x: Ranks, y: Ranks) -> Self:
        rows, columns = bands(x), bands(y)
        shape = rows.max() + 1, columns.max() + 1
        counts = np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1])
        return cls(counts.reshape(shape).astype(float))

    def log_likelihood_ratio(self, z: Floats) -> Floats:
        """Against rho = 0, at z = atanh(rho)."""
        return self._curve(np.clip(np.arctan(np.sinh(z)), -_ANGLES[-1], _ANGLES[-1]))

    @cached_property
    def _curve(self) -> CubicSpline:
        below, above = (self._log_likelihoods(sign) for sign in (-1, 1))
        return CubicSpline(np.r_[-_ANGLES[:0:-1], _ANGLES], np.r_[below[:0:-1], above] - above[0])

    def _log_likelihoods(self, sign: int) -> Floats:
        """The bivariate normal's CDF grows with rho by its density (Plackett 1954)."""
        h, k = (
            np.r_[-FAR, ndtri(np.cumsum(self.counts.sum(axis=axis))[:-1] / self.counts.sum()), FAR]
            for axis in (1, 0)
        )
        h, angle = h[:, None], sign * _ANGLES[:, None, None]
        growth = np.exp(-(h**2 + k**2 - 2 * h * k * np.sin(angle)) / (2 * np.cos(angle) ** 2)) / (2 * np.pi)
        cumulative = ndtr(h) * ndtr(k) + sign * cumulative_simpson(growth, x=_ANGLES, axis=0, initial=0)
        cells = np.diff(np.diff(cumulative, axis=1), axis=2)
        return (self.counts * np.log(np.maximum(cells, 0) + LEAST_PROBABILITY)).sum(axis=(1, 2))
