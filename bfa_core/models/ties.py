"""Foresee the ties that break the robust correlation model.

With more than 1/3 of the rows on one point, or more than 2/3 on one line, a Student t can shrink onto
them and call the rest outliers: its likelihood has no upper bound. It is pulled that way well before.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.wording import mention, phrase

# Fewer equal values than this are chance in a small sample, not a coarse scale.
MIN_TIED = 5
# If a line holds half the rows, 64 random pairs of rows all miss it about once in 100 million times.
_PAIRS = np.random.default_rng(0).random((2, 64))
_SCREENED = np.random.default_rng(1).random(1000)


@dataclass(frozen=True)
class Ties:
    cause: str
    unbounded: bool  # the robust model cannot be fitted at all


class Tally(Protocol):
    """A column's different values, each row's place among them, and how many rows have each."""

    @property
    def levels(self) -> Floats: ...

    @property
    def codes(self) -> Integers: ...

    @property
    def counts(self) -> Integers: ...


def find_ties(x: Tally, y: Tally, names: tuple[str, str], on_line: int) -> Ties | None:
    n, x_counts, y_counts = len(x.codes), x.counts, y.counts
    if 3 * min(x_counts.max(), y_counts.max()) > n:
        points, counts = np.unique(x.codes * len(y_counts) + y.codes, return_counts=True)
        if 3 * counts.max() > n:
            first, second = divmod(points[counts.argmax()], len(y_counts))
            return Ties(
                f"{counts.max():,} of {n:,} rows are tied at ({x.levels[first]:g}, {y.levels[second]:g})",
                True,
            )
    for name, values, counts in sorted(
        [(names[0], x.levels, x_counts), (names[1], y.levels, y_counts)], key=lambda one: -one[2].max()
    ):
        most = counts.max()
        if 3 * most > 2 * n or most >= max(0.3 * n, MIN_TIED):
            cause = phrase(
                f"{most:,} of {n:,} rows are tied at “{mention(name)}” = {values[counts.argmax()]:g}"
            )
            if most >= on_line or 3 * on_line <= 2 * n:
                return Ties(cause, bool(3 * most > 2 * n))
    if 3 * on_line > 2 * n or on_line > max(n / 2, MIN_TIED):
        return Ties(f"{on_line:,} of {n:,} rows are tied to one straight line", 3 * on_line > 2 * n)
    if _is_coarse(x_counts) and _is_coarse(y_counts):
        return Ties("both columns take few values, so many rows are tied", False)
    return None


def _is_coarse(counts: np.ndarray) -> bool:
    n = counts.sum()
    like_a_rating_scale = len(counts) <= 11 and n >= 3 * len(counts)
    return bool(like_a_rating_scale or counts.max() >= max(0.2 * n, MIN_TIED))


def most_on_one_line(x: Floats, y: Floats) -> int:
    """How many rows the fullest line holds, if that is over half. x and y are standardised."""
    n = len(x)
    first, second = (_PAIRS * n).astype(int)
    # The extremes of x always differ, even when nearly all rows share one point.
    first[0], second[0] = x.argmin(), x.argmax()
    dx, dy = x[second] - x[first], y[second] - y[first]
    length = np.hypot(dx, dy)
    lines = (np.array([-dy, dx, x[first] * dy - y[first] * dx])[:, length > 0] / length[length > 0]).T
    some = slice(None) if n <= len(_SCREENED) else (_SCREENED * n).astype(int)
    screened = np.array([x[some], y[some], np.ones(min(n, len(_SCREENED)))])
    a, b, c = lines[np.count_nonzero(np.abs(lines @ screened) < 1e-9, axis=1).argmax()]
    return int(np.count_nonzero(np.abs(a * x + b * y + c) < 1e-9))
