"""Many rows, summed up in far fewer weighted points that give nearly the same sum of any smooth function.

The plane is cut into small cells. Four points with the mean and covariance of a cell's rows stand for them,
as in Gaussian quadrature, so the error falls with the fourth power of the cell's width.
"""

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats

BUNDLE = 8  # points whose values are multiplied, so that one logarithm serves for them all
BLOCK_BUNDLES, BLOCK_CELLS = 512, 49_152  # a block of distances stays in the processor's cache
CORNERS = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])[:, :, None]


class Points:
    """`counts` says how many rows each point stands for. None stands for one each."""

    def __init__(self, p: Floats, r: Floats, counts: Floats | None = None) -> None:
        self.counts = np.ones(len(p)) if counts is None else counts
        is_real = np.arange(-(-len(p) // BUNDLE) * BUNDLE) < len(p)
        if counts is not None:
            # A bundle's points share their count. Blanks fill up the last bundle of each.
            values, sizes = np.unique(counts, return_counts=True)
            rooms = -(-sizes // BUNDLE)
            is_real = np.arange(rooms.sum() * BUNDLE) < np.repeat(
                (rooms.cumsum() - rooms) * BUNDLE + sizes, rooms * BUNDLE
            )
            p, r = p[order := counts.argsort(kind="stable")], r[order]
        self._weights = np.ones(len(is_real) // BUNDLE) if counts is None else np.repeat(values, rooms)
        # (p², pr, r², p, r, 1) and a mark for blanks, over (features, places in a bundle, bundles).
        self._features = features = np.empty((7, BUNDLE, len(self._weights)))
        padded = np.zeros(len(is_real))
        for row, one in ((3, p), (4, r), (5, 1)):
            padded[is_real] = one
            features[row] = padded.reshape(-1, BUNDLE).T
        for row, (first, second) in enumerate(((3, 3), (3, 4), (4, 4))):
            np.multiply(features[first], features[second], out=features[row])
        np.subtract(1, features[5], out=features[6])

    @np.errstate(over="ignore")
    def sum_logs(self, weights: Floats) -> Floats:
        """The sum over rows of log(weights @ (p², pr, r², p, r, 1)), for each row of weights."""
        total, weights = np.zeros(len(weights)), np.column_stack([weights, np.ones(len(weights))])
        width = max(BLOCK_BUNDLES, BLOCK_CELLS // BUNDLE // max(len(weights), 1))
        for first_bundle in range(0, len(self._weights), width):
            bundles = slice(first_bundle, first_bundle + width)
            features, counts = self._features[:, :, bundles].swapaxes(0, 1), self._weights[bundles]
            step = BLOCK_CELLS // BUNDLE // len(counts)
            for first in range(0, len(weights), step):
                block = weights[first : first + step] @ features
                sums = np.log(block.prod(axis=0)) @ counts
                if sums.max() == np.inf:  # wild rows can overflow their product
                    sums = np.log(block).sum(axis=0) @ counts
                total[first : first + step] += sums
        return total


def _stretched(values: Floats) -> Floats:
    """np.arcsinh, which takes several times as long."""
    return np.copysign(np.log(np.abs(values) + np.sqrt(values * values + 1)), values)


def in_cells(p: Floats, r: Floats) -> Points:
    """p and r are centred and scaled. The cells grow in the tails, where the likelihood is flatter."""
    width = 1.5 * len(p) ** -0.25  # keeps the total error near 0.01, however many rows there are
    column, row = (np.floor(_stretched(values / 2) * (2 / width)).astype(np.int64) for values in (p, r))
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
    return Points(
        np.r_[corners_p.ravel(), p[own]],
        np.r_[corners_r.ravel(), r[own]],
        np.r_[np.tile(counts[full] / 4, 4), np.ones(own.sum())],
    )
