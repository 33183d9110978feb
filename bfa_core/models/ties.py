"""Foresee the ties that break the robust correlation model.

With more than 1/3 of the rows on one point, or more than 2/3 on one line, a Student t can shrink onto
them and call the rest outliers: its likelihood has no upper bound. It is pulled that way well before.
"""

from dataclasses import dataclass

import numpy as np

from bfa_core.arrays import Floats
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


def find_ties(x: Floats, y: Floats, names: tuple[str, str], on_line: int) -> Ties | None:
    n = len(x)
    (x_values, x_counts), (y_values, y_counts) = (np.unique(v, return_counts=True) for v in (x, y))
    if 3 * min(x_counts.max(), y_counts.max()) > n:
        points, counts = np.unique(x + 1j * y, return_counts=True)
        if 3 * counts.max() > n:
            point = points[counts.argmax()]
            return Ties(f"{counts.max():,} of {n:,} rows are tied at ({point.real:g}, {point.imag:g})", True)
    for name, values, counts in sorted(
        [(names[0], x_values, x_counts), (names[1], y_values, y_counts)], key=lambda one: -one[2].max()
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
    points = np.array([x, y, np.ones(n)])
    screened = points if n <= len(_SCREENED) else points[:, (_SCREENED * n).astype(int)]
    fullest = (np.abs(lines @ screened) < 1e-9).sum(axis=1).argmax()
    return int((np.abs(lines[fullest] @ points) < 1e-9).sum())
