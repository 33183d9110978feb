"""Normal scores: what the rank model correlates. Everything here depends on the order of the values alone."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from bfa_core.arrays import Floats, Integers, Mask, median

# Only the outermost rows of a column can be strays: this share at each end, or two rows in small data.
OUTERMOST, ROWS_PER_STRAY = 0.03, 10
STRAY_ODDS = 40  # so a sound end of a column is set aside in at most 1 data set of this many
MIN_INFLATION = 1.15  # below this, an interval would widen by under 7%
MIN_EFFECTIVE_ROWS = 5
# Skew is measured in the bulk, this many robust SDs about the median, so that outliers do not count.
BULK = 2.5


@dataclass(frozen=True, eq=False)
class Ranks:
    """A column as slices of a standard normal: one for each different value, as large as its share."""

    levels: Floats  # the different values, lowest first
    codes: Integers  # each row's place among them
    counts: Integers

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(*np.unique(values, return_inverse=True, return_counts=True))

    def among(self, rows: Mask) -> Self:
        """The ranks that these rows alone would have, without sorting again."""
        codes = self.codes[rows]
        counts = np.bincount(codes, minlength=len(self.levels))
        kept = np.flatnonzero(counts)
        places = np.empty(len(counts), np.intp)
        places[kept] = np.arange(len(kept))
        return type(self)(self.levels[kept], places[codes], counts[kept])

    @property
    def has_ties(self) -> bool:
        return len(self.levels) < len(self.codes)

    @property
    def ordered(self) -> Floats:
        return np.repeat(self.levels, self.counts) if self.has_ties else self.levels

    @cached_property
    def middle(self) -> tuple[float, float]:
        """The median, and the SD that the median distance from it suggests."""
        ordered = self.ordered
        centre = float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
        return centre, 1.4826 * median(np.abs(ordered - centre))

    @cached_property
    @np.errstate(all="ignore")
    def shape(self) -> tuple[float, float]:
        """The skewness of the bulk, and the excess kurtosis of all. SciPy would take longer than a fit."""
        (centre, sd), ordered = self.middle, self.ordered
        values = (ordered - centre) / (ordered[-1] - ordered[0])
        bulk, whole = _standard(values[np.abs(ordered - centre) <= BULK * sd]), _standard(values) ** 2
        return float(bulk**2 @ bulk / len(bulk)), float(whole @ whole / len(whole) - 3)

    @cached_property
    def likeness(self) -> float:
        """How closely the values follow their scores."""
        return correlation(self.levels[self.codes], self.scores)

    @cached_property
    def _slices(self) -> tuple[Floats, Floats]:
        return _slices(self.counts) if self.has_ties else _equal_slices(len(self.codes))

    @property
    def cuts(self) -> Floats:
        """The ends of the slices, from -inf to inf."""
        return self._slices[0]

    @property
    def level_scores(self) -> Floats:
        """The mean of each slice."""
        return self._slices[1]

    @cached_property
    def scores(self) -> Floats:
        return self.level_scores[self.codes]

    @cached_property
    def standard(self) -> Floats:
        """The scores, with an SD of exactly 1."""
        return _standard(self.scores)

    def agreement(self, other: "Ranks") -> float:
        """The correlation of the two columns' scores."""
        return float(self.standard @ other.standard / len(self.codes))

    def values_at(self, scores: Floats) -> Floats:
        """Back to the column's own units. The two outermost values at each end are too unsure to use."""
        reach = -ndtri(min(2.5 / len(self.codes), 0.1))
        return np.interp(np.clip(scores, -reach, reach), self.level_scores, self.levels)

    @cached_property
    def ends(self) -> list["End"]:
        """Those whose value is wholly among the outermost few, at each end that has any."""
        count = max(int(OUTERMOST * len(self.codes)), min(2, len(self.codes) // ROWS_PER_STRAY))
        low, high = (
            np.searchsorted(np.cumsum(one[:count]), count, "right")
            for one in (self.counts, self.counts[::-1])
        )
        lowest, highest = (
            np.flatnonzero(self.codes < low),
            np.flatnonzero(self.codes >= len(self.counts) - high),
        )
        depths = self.codes[lowest], len(self.counts) - 1 - self.codes[highest]
        return [End(*one) for one in zip((lowest, highest), depths, strict=True) if len(one[0])]


class End(NamedTuple):
    rows: Integers
    depths: Integers  # how many different values lie further out than each


def _slices(counts: Integers) -> tuple[Floats, Floats]:
    cuts = ndtri(np.r_[0, np.cumsum(counts)] / counts.sum())
    return cuts, -np.diff(np.exp(-(cuts**2) / 2)) / np.sqrt(2 * np.pi) * counts.sum() / counts


@lru_cache(maxsize=1)
def _equal_slices(count: int) -> tuple[Floats, Floats]:
    return _slices(np.ones(count, np.intp))


def stray_rows(x: Ranks, y: Ranks) -> Mask:
    """Rows at the very end of one column that have nothing to do with the pattern.

    A typing error gets the highest rank, which is still enough to weaken a strong correlation.
    """
    n = len(x.codes)
    ends = [(end, own, other) for own, other in ((x, y), (y, x)) for end in own.ends]
    strays, sign, (u, v) = np.zeros(n, dtype=bool), np.sign(x.scores @ y.scores), (x.standard, y.standard)
    # At first all that weaken the correlation are under suspicion, so that strays cannot hide one another.
    for (rows, _), _, _ in ends:
        strays[rows] = _pulls(u[rows], v[rows], float(u @ v / n)) * sign < -1
    r = _correlation_without(strays, x, y)
    for _ in range(3):
        before, strays = strays, np.zeros(n, dtype=bool)
        if not 1 - abs(r) > 1e-9:
            return strays
        for end, own, other in ends:
            strays[_unrelated(end, own, other, r)] = True
        if np.array_equal(strays, before):
            break
        r = _correlation_without(strays, x, y)
    return strays & (1 - abs(r) > 1e-9)


def _correlation_without(rows: Mask, x: Ranks, y: Ranks) -> float:
    """Of the scores, by taking these rows out of the sums. NaN if a column is then constant."""
    out, n = np.array([x.standard[rows], y.standard[rows]]), len(rows)
    both, sums = x.standard @ y.standard, out.sum(axis=1)
    (xx, xy), (_, yy) = (
        np.array([[n, both], [both, n]]) - out @ out.T - np.outer(sums, sums) / (n - out.shape[1])
    )
    return float(xy / np.sqrt(xx * yy)) if min(xx, yy) > 1e-10 * n else np.nan


def _unrelated(end: End, own: Ranks, other: Ranks, r: float) -> Integers:
    """The outermost of these rows, as far in as their other values are far likelier with no relation."""
    (rows, depth), n, place = end, len(own.codes), other.codes[end.rows]
    edges = (np.array([other.cuts[place], other.cuts[place + 1]]) - r * own.scores[rows]) / np.sqrt(1 - r**2)
    # Mirrored into the lower tail, where small probabilities keep their digits.
    if_related = np.abs(np.diff(_t_below(n - 4, np.where(edges[0] > 0, -edges, edges)), axis=0)[0])
    log_odds = np.log(other.counts[place] / n) - np.log(np.maximum(if_related, 1e-300))
    so_far = np.cumsum(np.bincount(depth, log_odds))
    return rows[depth <= so_far.argmax()] if so_far.max() > np.log(STRAY_ODDS) else rows[:0]


def _t_below(freedom: int, t: Floats) -> Floats:
    """With many degrees of freedom, this normal approximation is as good and far quicker."""
    if freedom < 2000:
        return stdtr(freedom, t)
    return ndtr(np.copysign(np.sqrt((freedom - 0.5) * np.log1p(t * t / freedom)), t))


def _standard(values: Floats) -> Floats:
    centred = values - values.mean()
    centred /= np.sqrt(centred @ centred / len(centred))
    return centred


def correlation(x: Floats, y: Floats) -> float:
    """Pearson's, or NaN if a column is constant."""
    if not (np.ptp(x) and np.ptp(y)):
        return np.nan
    return float(np.clip(_standard(x) @ _standard(y) / len(x), -1, 1))


def pulls(x: Floats, y: Floats) -> Floats:
    """Each row's pull on the correlation. Under a bivariate normal their variance is 1."""
    u, v = _standard(x), _standard(y)
    return _pulls(u, v, float(u @ v / len(u)))


def _pulls(u: Floats, v: Floats, r: float) -> Floats:
    return (u * v - r / 2 * (u * u + v * v)) / max(1 - r**2, 1e-12)


def row_worth(x: Floats, y: Floats) -> float:
    """How much of a bivariate normal row each one is worth. It is less where a few rows decide the result."""
    inflation = float((each := pulls(x, y)) @ each / len(x))
    return 1.0 if inflation < MIN_INFLATION else min(max(1 / inflation, MIN_EFFECTIVE_ROWS / len(x)), 1.0)
