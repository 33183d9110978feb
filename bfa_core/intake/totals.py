"""Finds the rows that summarise others, such as totals and means."""

import re

import numpy as np
import pyarrow.compute as pc

from bfa_core.intake.grid import Cells, Grid, matches
from bfa_core.intake.header import Top, is_word
from bfa_core.intake.numerals import Numerals, is_number
from bfa_core.intake.wording import number_text

_MOST_ROWS_AVERAGED = 10_000  # In a longer table, one more row at the mean changes nothing.
_TOTAL = (
    r"(?:grand |sub-?)?tota(?:ls?|le|lt|al|ux)|sum(?:me|a|ma)?|gesamt\w*|insgesamt|zwischensumme|somme"
    r"|yhteensä|razem|ogółem|celkem|összesen|toplam|i alt|σύνολο|итого|всего|合計|合计|总计|總計|합계"
)
_CENTRE = r"overall|mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|среднее|平均"
_TAIL = r"\s*(?:[:.]|\(.*\))?"
_SURE_SUMMARY = re.compile(rf"(?i)(?:{_TOTAL})(?:\W.{{0,20}})?|(?:{_CENTRE}){_TAIL}")
# Max is also a name and SD a state, so these count only beside another summary.
SUMMARY = re.compile(
    rf"{_SURE_SUMMARY.pattern}|(?:all|m|mw|sd|sem?|n|std\.? ?dev\w*|m(?:in|ax)(?:imum)?|count){_TAIL}"
)


@np.errstate(all="ignore")  # A sum that overflows matches nothing.
def find_totals(grid: Grid, body: np.ndarray, top: Top) -> np.ndarray:
    """The rows that summarise others, by their labels or by their arithmetic."""
    totals = _labelled_last_rows(grid, body)
    if not totals and len(body) > 3 and (_ends_in_sums(grid, body) or _ends_in_means(grid, body)):
        totals = [body[-1]]
    return np.unique(np.array([*totals, *_inner_totals(grid, body, top)], dtype=np.int64))


def _labelled_last_rows(grid: Grid, body: np.ndarray) -> list[int]:
    """Last rows such as Total, or Mean and SD, with the subtotals above them."""
    totals, words = [], []
    for row in body[:1:-1][:8]:
        cells = grid.row(row)
        column = next((position for position, cell in enumerate(cells) if is_word(cell)), None)
        if column is None or not SUMMARY.fullmatch(cells[column]):
            break
        labels = grid.columns[column].take(body).text
        # A word that comes again, such as the rating "Average", is a label.
        if pc.sum(pc.equal(labels, cells[column])).as_py() > 1 and not re.fullmatch(
            _TOTAL, cells[column].lower()
        ):
            break
        totals += [row, *body[matches(labels, rf"^(?:{_TOTAL})\b|\btotal$")]]
        words.append(cells[column])
    several = len(words) > 1 and max(map(len, words)) > 1  # M and N alone may be groups.
    return totals if several or any(map(_SURE_SUMMARY.fullmatch, words)) else []


def _inner_totals(grid: Grid, body: np.ndarray, top: Top) -> list[int]:
    """Rows labelled as totals above or between the others. A total knee replacement adds nothing up."""
    head, only_total = body[: len(top.rows)], rf"^(?:{_TOTAL}):?$"
    for column in top.columns[~top.numeric]:
        labels = grid.columns[column]
        found = np.flatnonzero(matches(labels.take(head).text, only_total))
        if not len(found):
            continue
        first, following = np.append(found, len(body))[:2]
        for position in top.columns[top.numeric]:
            values = np.nan_to_num(_values(grid.columns[position].take(body)))
            for parts in (values[:first], values[first + 1 : following], values[first + 1 :]):
                if np.count_nonzero(parts) > 1 and np.isclose(parts.sum(), values[first], rtol=0.01):
                    return body[matches(labels.take(body).text, only_total)].tolist()
    return []


def _last_numbers(grid: Grid, body: np.ndarray) -> list[Cells]:
    """The columns that end in a number."""
    return [cells for cells, cell in zip(grid.columns, grid.row(body[-1]), strict=True) if is_number(cell)]


def _ends_in_means(grid: Grid, body: np.ndarray) -> bool:
    """Whether the last row is the mean of the others, in more digits than chance would match."""
    if len(body) > _MOST_ROWS_AVERAGED:
        return False
    chance = 1.0
    for cells in _last_numbers(grid, body):
        values = _values(cells.take(body))
        parts, last = values[:-1][~np.isnan(values[:-1])], values[-1]
        step = 10.0 ** -len(number_text(last).partition(".")[2])
        if len(parts) < 3 or not np.isclose(parts.mean(), last, rtol=1e-9, atol=0.51 * step):
            return False
        if step < 1:  # A whole number in the middle is ordinary, as in a designed experiment.
            chance *= step / max(step, np.ptp(parts))
    return bool(chance < 0.002)


def _ends_in_sums(grid: Grid, body: np.ndarray) -> bool:
    numeric = _last_numbers(grid, body)
    # A sum is larger than its parts, so most tables are ruled out by their last few rows.
    for cells in numeric:
        parts, total = _parts_and_total(cells.take(body[-20:]))
        if (parts > 0).all() and total < parts.sum() * 0.999:
            return False
        parts, total = _parts_and_total(cells.take(body))
        if len(parts) < 3 or total == 0 or not np.isclose(parts.sum(), total, rtol=1e-4, atol=0):
            return False
    unlabelled = (grid.filled[body[-4:-1]].all(axis=0) & ~grid.filled[body[-1]]).any()
    return len(numeric) >= (1 if unlabelled and len(body) > 5 else 2)


def _parts_and_total(cells: Cells) -> tuple[np.ndarray, float]:
    values = _values(cells)
    return values[:-1][np.nan_to_num(values[:-1]) != 0], values[-1]


def _values(cells: Cells) -> np.ndarray:
    numerals = Numerals(cells)
    return numerals.values(numerals.likely_mark)
