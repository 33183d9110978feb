"""Finds the row of column names."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from bfa_core.intake.durations import DURATION
from bfa_core.intake.grid import Grid
from bfa_core.intake.numerals import BLANKS, NARROW, NO_RESULT, is_number
from bfa_core.intake.roles import DATE

_SAMPLE_ROWS = 120
_SAMPLE_COLUMNS = 60


def is_value(text: str) -> bool:
    plain = text.translate(NARROW)
    return is_number(plain) or bool(DATE.fullmatch(plain) or DURATION.fullmatch(plain))


def is_word(text: str) -> bool:
    return not (text.lower() in BLANKS or is_value(text) or NO_RESULT.fullmatch(text))


class Top:
    """The first rows that hold anything, and what a usual row among them looks like."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        self.rows = rows[:_SAMPLE_ROWS]
        filled = grid.filled[self.rows]
        used = np.flatnonzero(filled.any(axis=0))[:_SAMPLE_COLUMNS]
        self.columns = used
        self.text = np.array([grid.columns[i].take(self.rows).text.to_pylist() for i in used], dtype=object).T
        self.widths = grid.widths[self.rows]
        self.fill = filled[:, used].sum(axis=1)
        self.usual_fill = _weighty_mode(self.fill)
        self.usual_width = _weighty_mode(self.widths)
        kinds = {
            text: (True, False) if is_value(text) else (False, is_word(text)) for text in set(self.text.flat)
        }
        flags = np.array([[kinds[text] for text in row] for row in self.text])
        self.values, self.words = flags[..., 0], flags[..., 1]
        # The lower half of the full rows is data, whatever stands above it.
        full = np.flatnonzero(self.fill > self.usual_fill / 2)
        body = full[len(full) // 2 :]
        self.numeric = self.values[body].sum(axis=0) > self.words[body].sum(axis=0)

    @property
    def is_survey_monkey(self) -> bool:
        """Its exports have a row of questions, and under it a row of their parts."""
        return self.text[:2, 0].tolist() in (
            ["Respondent ID", ""],
            ["respondent_id", ""],
            ["RespondentID", ""],
        )

    def is_wordy(self, row: int) -> bool:
        """Whether the row has words, and no values, where the data has values."""
        return bool(self.words[row, self.numeric].any() and not self.values[row, self.numeric].any())

    def is_second_header(self, grid_row: int) -> bool:
        """Whether a row under the names holds more words of its own, such as units."""
        row = int(np.searchsorted(self.rows, grid_row))
        return row < len(self.rows) and self.is_wordy(row) and not self.recurs(row).any()

    def recurs(self, row: int) -> np.ndarray:
        """Which of the row's words come again further down their column."""
        return self.words[row] & (self.text[row + 1 :] == self.text[row]).any(axis=0)


def _weighty_mode(counts: np.ndarray) -> int:
    """The count that accounts for the most cells, so that many short notes do not outvote the table."""
    frequency = Counter(counts.tolist())
    return max(frequency, key=lambda count: (frequency[count] > 1, frequency[count] * count, count))


def find_header(top: Top) -> tuple[int, bool]:
    """The grid row at which the table starts, and whether it looks like data rather than names."""
    if top.is_survey_monkey:
        return int(top.rows[0]), False
    # R and pandas leave the first name blank.
    fill = top.fill + ((top.text[:, 0] == "") & (top.text[:, 1:] != "").all(axis=1))
    comment = np.array([bool(re.match(r"#(?:\s+\S|#|\w+:)", row[0])) for row in top.text])
    full = np.flatnonzero(fill > top.usual_fill / 2).tolist()
    start = next((row for row in full if not comment[row] or _is_commented_header(top, row)), full[0])
    for row in full[full.index(start) + 1 :][:30]:
        if top.is_wordy(row) and _outranks(top, fill, start, row):
            start = row
    return int(top.rows[start]), _looks_like_data(top, start)


def _is_commented_header(top: Top, row: int) -> bool:
    """'# of visits' is a name, and NumPy puts '# ' before its header."""
    has_next = row + 1 < len(top.rows)
    return has_next and top.widths[row] == top.usual_width and bool(top.values[row + 1].any())


def _outranks(top: Top, fill: np.ndarray, start: int, row: int) -> bool:
    """Whether the rows from `start` are a preamble, and `row` is the real header."""
    above = slice(start, row)
    if top.recurs(row).any() or not top.values[row + 1 : row + 4].any():
        return False
    if (fill[above] < fill[row]).all():
        return True
    if top.widths[row] == top.usual_width and (top.widths[above] > top.usual_width).all():
        return True  # A title that happens to hold separators.
    after_gap = top.rows[row] - top.rows[row - 1] > 1 and top.rows[row + 1] - top.rows[row] == 1
    return bool(after_gap and fill[row] >= top.usual_fill and row - start < len(top.rows) - row - 1)


def _looks_like_data(top: Top, row: int) -> bool:
    if not top.numeric.any():
        return bool(top.recurs(row).any())
    values = top.text[row, top.values[row] & top.numeric].tolist()
    if not values:
        return not top.words[row, top.numeric].any() and bool(top.recurs(row).any())
    words = int(top.words[row, top.numeric].sum())
    if len(values) > 1 and all(re.fullmatch("[0-9]{1,4}", value) for value in values):
        # Years, or numbered items beside a name, are a header.
        numbers = [int(value) for value in values]
        below = top.text[row + 1 :, top.values[row] & top.numeric]
        years = all(1800 < number < 2200 for number in numbers) and not any(
            re.fullmatch(r"(?:1[89]|2[01])\d\d", text) for text in below.flat
        )
        if (years or words) and all(first < second for first, second in pairwise(numbers)):
            return False
    return len(values) >= words or bool(top.recurs(row).any())
