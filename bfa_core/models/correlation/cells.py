"""Many rows, summed up in far fewer weighted points that give nearly the same sum of any smooth function.

The plane is cut into small cells. Four points with the mean and covariance of a cell's rows stand for them,
as in Gaussian quadrature, so the error falls with the fourth power of the cell's width.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats

BLOCK_ROWS, BLOCK_CELLS = 2048, 49_152  # a block of distances stays in the processor's cache
CORNERS = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])[:, :, None]


class Points(NamedTuple):
    features: Floats  # (p², pr, r², p, r, 1) for each point
    counts: Floats  # how many rows it stands for

    @classmethod
    def at(cls, p: Floats, r: Floats, counts: Floats | None = None) -> Self:
        features = np.array([p * p, p * r, r * r, p, r, np.ones(len(p))])
        return cls(features, features[5] if counts is None else counts)

    def sum_logs(self, weights: Floats) -> Floats:
        """The sum over rows of log(weights @ features), for each row of weights."""
        total = np.zeros(len(weights))
        weights = np.ascontiguousarray(weights)
        width = max(BLOCK_ROWS, BLOCK_CELLS // max(len(weights), 1))
        for first_row in range(0, len(self.counts), width):
            rows = slice(first_row, first_row + width)
            features, counts = self.features[:, rows], self.counts[rows]
            step = BLOCK_CELLS // len(counts)
            for first in range(0, len(weights), step):
                block = weights[first : first + step] @ features
                total[first : first + step] += np.log(block, out=block) @ counts
        return total


def in_cells(p: Floats, r: Floats) -> Points:
    """p and r are centred and scaled. The cells grow in the tails, where the likelihood is flatter."""
    width = 1.5 * len(p) ** -0.25  # keeps the total error near 0.01, however many rows there are
    column, row = (np.floor(np.arcsinh(values / 2) * (2 / width)).astype(np.int64) for values in (p, r))
    cell, _ = pd.factorize(column * 2**32 + row)
    counts = np.bincount(cell)

    def mean(values: Floats) -> Floats:
        return np.bincount(cell, values) / counts

    centre_p, centre_r = mean(p), mean(r)
    dp, dr = p - centre_p[cell], r - centre_r[cell]
    sd_p = np.sqrt(mean(dp * dp))
    along = mean(dp * dr) / np.where(sd_p > 0, sd_p, 1)
    across = np.sqrt(np.maximum(mean(dr * dr) - along**2, 0))

    full, own = counts > 4, counts[cell] <= 4
    corners_p = (centre_p + sd_p * CORNERS[0])[:, full]
    corners_r = (centre_r + along * CORNERS[0] + across * CORNERS[1])[:, full]
    return Points.at(
        np.r_[corners_p.ravel(), p[own]],
        np.r_[corners_r.ravel(), r[own]],
        np.r_[np.tile(counts[full] / 4, 4), np.ones(own.sum())],
    )
