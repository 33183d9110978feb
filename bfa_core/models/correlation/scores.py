"""Normal scores: what the rank model correlates. Everything here depends on the order of the values alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtr

from bfa_core.arrays import Floats, Integers, Mask

# Only the outermost rows of a column can be strays: this share at each end, or two rows in small data.
OUTERMOST, ROWS_PER_STRAY = 0.03, 10
STRAY_ODDS = 40  # so a sound end of a column is set aside in at most 1 data set of this many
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

    def ends(self, count: int) -> list[Integers]:
        """The rows whose value is wholly among the `count` lowest, and those among the highest."""
        below, above = np.cumsum(self.counts), np.cumsum(self.counts[::-1])[::-1]
        return [np.flatnonzero((one <= count)[self.codes]) for one in (below, above)]


def stray_rows(x: Ranks, y: Ranks) -> Mask:
    """Rows at the very end of one column that have nothing to do with the pattern.

    A typing error gets the highest rank, which is still enough to weaken a strong correlation.
    """
    n = len(x.codes)
    count = max(int(OUTERMOST * n), min(2, n // ROWS_PER_STRAY))
    ends = [(rows, own, other) for own, other in ((x, y), (y, x)) for rows in own.ends(count) if len(rows)]
    strays = np.zeros(n, dtype=bool)
    # At first all that weaken the correlation are under suspicion, so that strays cannot hide one another.
    weakens = pulls(x.scores, y.scores) * np.sign(x.scores @ y.scores) < -1
    for rows, _, _ in ends:
        strays[rows] = weakens[rows]
    for _ in range(3):
        r, strays = correlation(x.scores[~strays], y.scores[~strays]), np.zeros(n, dtype=bool)
        if not 1 - abs(r) > 1e-9:
            break
        for rows, own, other in ends:
            strays[_unrelated(rows, own, other, r)] = True
    is_left_to_fit = 1 - abs(correlation(x.scores[~strays], y.scores[~strays])) > 1e-9
    return strays & is_left_to_fit


def _unrelated(rows: Integers, own: Ranks, other: Ranks, r: float) -> Integers:
    """The outermost of these rows, as far in as their other values are far likelier with no relation."""
    n, place = len(own.codes), other.codes[rows]
    edges = (np.array([other.cuts[place], other.cuts[place + 1]]) - r * own.scores[rows]) / np.sqrt(1 - r**2)
    # Mirrored into the lower tail, where small probabilities keep their digits.
    if_related = np.abs(np.diff(stdtr(n - 4, np.where(edges[0] > 0, -edges, edges)), axis=0)[0])
    log_odds = np.log(other.counts[place] / n) - np.log(np.maximum(if_related, 1e-300))
    _, depth = np.unique(-np.abs(own.scores[rows]), return_inverse=True)
    so_far = np.cumsum(np.bincount(depth, log_odds))
    return rows[depth <= so_far.argmax()] if so_far.max() > np.log(STRAY_ODDS) else rows[:0]


def correlation(x: Floats, y: Floats) -> float:
    """Pearson's, or NaN if a column is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else np.nan


def pulls(x: Floats, y: Floats) -> Floats:
    """Each row's pull on the correlation. Under a bivariate normal their variance is 1."""
    u, v = ((one - one.mean()) / one.std() for one in (x, y))
    r = float(u @ v / len(u))
    return (u * v - r * (u**2 + v**2) / 2) / max(1 - r**2, 1e-12)


def row_worth(x: Floats, y: Floats) -> float:
    """How much of a bivariate normal row each one is worth. It is less where a few rows decide the result."""
    inflation = float(np.mean(pulls(x, y) ** 2))
    return 1.0 if inflation < MIN_INFLATION else min(max(1 / inflation, MIN_EFFECTIVE_ROWS / len(x)), 1.0)
