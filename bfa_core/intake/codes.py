"""Finds numbers such as -999 that probably stand for a missing value."""

from collections.abc import Iterable, Sequence

import numpy as np

from bfa_core.intake.review import Review
from bfa_core.intake.wording import number_text
from bfa_core.wording import listed

_NINES = [10**digits - 1 for digits in range(2, 10)]
_MAGNITUDES = [
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(nines // 9 * digit for nines in _NINES[:4] for digit in (7, 8)),
    *(nines + tail for nines in _NINES[:3] for tail in (0.9, 0.99)),
]
USUAL_CODES = frozenset([*_MAGNITUDES, *(-code for code in _MAGNITUDES), 8, 9, -1, -7, -8, -9, -999.25])
# Panel surveys use these as codes too, but so many measurements take them that they need more evidence.
_RARE_CODES = (-6, -5, -4, -3, -2)
_TINY_TABLE_ROWS = 20
_SMALL_INTEGERS = range(-20, 21)


def _key(code: str) -> str:
    return f"code:{code}"


def code_choices(code: str) -> dict[str, str]:
    return {"missing": f"{code} means missing", "value": f"{code} is a real value"}


def ask_about_code(text: str, column: str, review: Review) -> str | None:
    return review.ask(
        _key(text),
        f"{text} stands apart from the other values and looks like a code for a missing value. Is it?",
        code_choices(text),
        column,
    )


def settle_codes(
    values: np.ndarray, column: str, review: Review, also: Iterable[float] = (), *, signed: bool = False
) -> np.ndarray | None:
    """The values without the codes that the user confirmed, or None while a question is open.

    In a `signed` table a negative number raises a notice, not a question. An answer given for it still holds.
    """
    settled, unasked = True, []
    for code in sorted({*_suspected_codes(values), *_survey_codes(values), *also}):
        if signed and code < 0 and _key(number_text(code)) not in review.answers:
            unasked.append(code)
            text = number_text(code)
            choices = dict(reversed(code_choices(text).items()))
            review.assume(_key(text), f"{text} may be a code for a missing value. Is it?", choices, column)
            continue
        answer = ask_about_code(number_text(code), column, review)
        settled &= answer is not None
        if answer == "missing":
            values = np.where(values == code, np.nan, values)
    if unasked:
        review.tell(
            "some negative numbers may be codes for missing values, but were read as they stand: "
            f"{listed([number_text(code) for code in unasked], most=9)}. "
            "If they are codes, declare them missing.",
            column,
        )
    return values if settled else None


def is_tiny_and_signed(columns: Sequence[np.ndarray]) -> bool:
    """Whether a table is a few rows of small signed integers, where -9 often stands apart by chance."""
    if any(
        len(values) > _TINY_TABLE_ROWS or not np.isin(values, _SMALL_INTEGERS).all() for values in columns
    ):
        return False
    signed = sum(any(value < 0 and value not in USUAL_CODES for value in values) for values in columns)
    return signed >= len(columns) / 2


def _survey_codes(values: np.ndarray) -> set[float]:
    """Negative numbers such as -1, -2 and -8 in a column of ages or ratings."""
    if len(values) <= _TINY_TABLE_ROWS or np.fmin.reduce(values) not in range(-9, -1):
        return set()
    distinct = np.unique(values[~np.isnan(values)])
    negative, others = distinct[distinct < 0], distinct[distinct >= 0]
    if not len(others) or (negative % 1).any() or not np.isin(negative, _RARE_CODES).any():
        return set()
    is_rating = _is_scale(others) and others[0] == 1 and others[-1] != -negative[0]  # Unlike -3 to 3.
    return set(negative.tolist()) if others[0] >= 3 or is_rating else set()


def _suspected_codes(values: np.ndarray) -> list[float]:
    """The usual codes that lie well outside the range of the column's other values."""
    if np.fmin.reduce(values) not in USUAL_CODES and np.fmax.reduce(values) not in USUAL_CODES:
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ordinary = np.flatnonzero(~np.isin(distinct, list(USUAL_CODES)))
    if not len(ordinary):
        return [float(code) for code in distinct if code <= -99 or code >= 999]
    first, last = ordinary[0], ordinary[-1]
    # Work outwards: a value that proves ordinary widens the range that the next one is held against.
    up_to, rows = np.cumsum(counts).tolist(), int(counts.sum())
    while first > 0 and not _is_low_code(distinct[first - 1], up_to[first - 1], distinct[first : last + 1]):
        first -= 1
    while last + 1 < len(distinct) and not _is_high_code(
        distinct[last + 1], rows - up_to[last], distinct[first : last + 1], rows
    ):
        last += 1
    return [float(code) for code in (*distinct[:first], *distinct[last + 1 :])]


def _is_scale(values: np.ndarray) -> bool:
    return bool(len(values) > 1 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def _is_low_code(code: float, count: int, others: np.ndarray) -> bool:
    """`count` includes the codes further out, as surveys use several: -1, -8 and -9."""
    if code > 0:
        return False
    if code == -1:
        return bool(
            count > 1 and (others[0] >= 3 or (_is_scale(others) and others[0] == 1 and len(others) > 2))
        )
    if others[0] >= 0:
        return bool(code <= -9 or count > 1)
    if others[0] == -1 and count > 2:
        return True
    if code > -77:
        return False
    return bool(code < others[0] * (1.5 if count > 1 else 3) and -code > others[-1] / 3)


def _is_high_code(code: float, count: int, others: np.ndarray, rows: int) -> bool:
    if code < 0:
        return False
    if code in (8, 9):
        # Counts start at 0 and have long tails, so it takes more to doubt them than a rating from 1.
        return bool(_is_scale(others) and others[-1] <= 5 and (count > 2 or (others[0] == 1 and rows >= 12)))
    # 99 is an ordinary age or percentage, so it has to stand out more than a repeated 999.
    return bool(code > np.abs(others).max() * (1.3 if count > 1 and code > 100 else 3))
