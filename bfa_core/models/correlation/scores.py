"""Normal scores: what the rank model correlates. Everything here depends on the order of the values alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from bfa_core.arrays import Floats, Integers, Mask

# Only the outermost rows of a column can be strays: this share at each end, or two rows in small data.
OUTERMOST, ROWS_PER_STRAY = 0.02, 10
# How many sound rows may be taken for strays in one data set, unless they lie this many SDs out.
FALSE_STRAYS, STRAY_DISTANCE = 0.04, 3
MIN_INFLATION = 1.15  # below this, an interval would widen by under 7%
MIN_EFFECTIVE_ROWS = 5


@dataclass(frozen=True, eq=False)
class Ranks:
    """A column as slices of a standard normal: one for each different value, as large as its share."""

    levels: Floats  # the different values, lowest first
    codes: Integers  # each row's place among them
    counts: Integers

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(*np.unique(values, return_inverse=True, return_counts=True))

    @cached_property
    def cuts(self) -> Floats:
        """The ends of the slices, from -inf to inf."""
        return ndtri(np.r_[0, np.cumsum(self.counts)] / len(self.codes))

    @cached_property
    def level_scores(self) -> Floats:
        """The mean of each slice."""
        return -np.diff(np.exp(-(self.cuts**2) / 2)) / np.sqrt(2 * np.pi) * len(self.codes) / self.counts

    @cached_property
    def scores(self) -> Floats:
        return self.level_scores[self.codes]

    def values_at(self, scores: Floats) -> Floats:
        """Back to the column's own units. The two outermost values at each end are too unsure to use."""
        reach = -ndtri(min(2.5 / len(self.codes), 0.1))
        return np.interp(np.clip(scores, -reach, reach), self.level_scores, self.levels)

    def outermost(self, count: int) -> Mask:
        """The rows whose value is wholly among the `count` lowest or highest."""
        below, above = np.cumsum(self.counts), np.cumsum(self.counts[::-1])[::-1]
        return (np.minimum(below, above) <= count)[self.codes]


def stray_rows(x: Ranks, y: Ranks) -> Mask:
    """Rows at the very end of one column whose other value goes far against the pattern.

    A typing error gets the highest rank, which is still enough to weaken a strong correlation.
    """
    n = len(x.codes)
    count = max(int(OUTERMOST * n), min(2, n // ROWS_PER_STRAY))
    ends, chance = (x.outermost(count), y.outermost(count)), FALSE_STRAYS / (4 * max(count, 2))
    limit = -stdtrit(max(n - 4, 1), max(chance, ndtr(-STRAY_DISTANCE)))
    strays = ends[0] | ends[1]
    for _ in range(3):
        r, strays = correlation(x.scores[~strays], y.scores[~strays]), np.zeros(n, dtype=bool)
        if not 1 - abs(r) > 1e-9:
            break
        for rows, own, other in zip(ends, (x, y), (y, x), strict=True):
            expected, place = r * own.scores[rows], other.codes[rows]
            short = np.where(expected > 0, expected - other.cuts[place + 1], other.cuts[place] - expected)
            strays[rows] |= short > limit * np.sqrt(1 - r**2)
    is_left_to_fit = 1 - abs(correlation(x.scores[~strays], y.scores[~strays])) > 1e-9
    return strays & is_left_to_fit


def correlation(x: Floats, y: Floats) -> float:
    """Pearson's, or NaN if a column is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else np.nan


def pulls(x: Floats, y: Floats) -> Floats:
    """Each row's pull on the correlation. Under a bivariate normal their variance is 1."""
    u, v = ((one - one.mean()) / one.std() for one in (x, y))
    r = u @ v / len(u)
    return (u * v - r * (u**2 + v**2) / 2) / max(1 - r**2, 1e-12)


def row_worth(x: Floats, y: Floats) -> float:
    """How much of a bivariate normal row each one is worth. It is less where a few rows decide the result."""
    inflation = float(np.mean(pulls(x, y) ** 2))
    return 1.0 if inflation < MIN_INFLATION else min(max(1 / inflation, MIN_EFFECTIVE_ROWS / len(x)), 1.0)
