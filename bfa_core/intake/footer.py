"""Finds the notes and totals under a table."""

import re

import numpy as np
import pyarrow.compute as pc

from bfa_core.intake.grid import Cells, Grid, matches
from bfa_core.intake.header import Top, is_value, is_word
from bfa_core.intake.numerals import Numerals, is_number
from bfa_core.intake.wording import number_text

_LAST_ROWS = 50
_MOST_ROWS_AVERAGED = 10_000  # In a longer table, one more row at the mean changes nothing.
_NOTE_LABEL = r"(?:notes?|sources?|quellen?|anmerkung(?:en)?|fuente|fonte|bron|källa|kilde|notas?)"
_NOTE = re.compile(
    rf"(?i)[*†‡©]|# |{_NOTE_LABEL}\s*[:.]|n ?= ?\d|\(?\d+ rows\b"
    r"|(?:generated|exported|downloaded|printed|created|last updated)\b"
)
_SURE_NOTE = re.compile(rf"(?i){_NOTE_LABEL}\s*:\s*\S")
_TOTAL = (
    r"(?:grand |sub-?)?tota(?:ls?|le|lt|al|ux)|sum(?:me|a|ma)?|gesamt\w*|insgesamt|zwischensumme|somme"
    r"|yhteensä|razem|ogółem|celkem|összesen|toplam|i alt|σύνολο|итого|всего|合計|合计|总计|總計|합계"
)
_CENTRE = r"overall|mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|среднее|平均"
_TAIL = r"\s*(?:[:.]|\(.*\))?"
_SURE_SUMMARY = re.compile(rf"(?i)(?:{_TOTAL})(?:\W.{{0,20}})?|(?:{_CENTRE}){_TAIL}")
# Max is also a name and SD a state, so these count only beside another summary.
_SUMMARY = re.compile(
    rf"{_SURE_SUMMARY.pattern}|(?:all|m|mw|sd|sem?|n|std\.? ?dev\w*|m(?:in|ax)(?:imum)?|count){_TAIL}"
)


def count_notes(grid: Grid, body: np.ndarray, top: Top) -> int:
    """How many of the last rows are remarks rather than data."""
    rows = body[1:][-_LAST_ROWS:]
    gaps = np.diff(body[-_LAST_ROWS - 1 :]) > 1
    # Blank lines say nothing where they follow most rows.
    below_gap = np.cumsum(gaps) > 0 if gaps.sum() <= max(3, len(gaps) // 4) else np.zeros_like(gaps)
    notes = 0
    for count, (row, apart) in enumerate(zip(rows[::-1], below_gap[::-1], strict=True), 1):
        if _is_note(grid, row, top, apart=apart):
            notes = count
        elif top.usual_fill == 1 or not _is_note(grid, row, top, apart=True):
            break  # Until here, a few words on their own may continue a note above them.
    return notes


def find_second_table(grid: Grid, body: np.ndarray, top: Top) -> int | None:
    """The position in `body` of a row that follows a blank one and has names where the table has values."""
    for position in np.flatnonzero(np.diff(body[:-1]) > 1)[:_LAST_ROWS].tolist():
        for row in body[position + 1 : position + 3]:  # The second table may have a title.
            cells = _sampled_cells(grid, row, top)
            words = np.array([is_word(cell) for cell in cells])
            if any(map(is_value, cells)):
                break
            if words.sum() > 1 and words[top.numeric].any():
                return position + 1
    return None


def _sampled_cells(grid: Grid, row: int, top: Top) -> list[str]:
    return [grid.columns[column].text[row].as_py() for column in top.columns]


def _is_note(grid: Grid, row: int, top: Top, *, apart: bool) -> bool:
    cells = _sampled_cells(grid, row, top)
    texts = [cell for cell in cells if cell]
    if not texts or not is_word(texts[0]) or texts[0] in top.text[top.rows < row, cells.index(texts[0])]:
        return False
    has_values = any(map(is_value, texts))
    if _SUMMARY.fullmatch(texts[0]) and has_values:
        return False
    if _NOTE.match(texts[0]) and cells[0]:
        return len(texts) < top.usual_fill or not has_values or bool(_SURE_NOTE.match(texts[0]))
    is_sentence = len(texts[0].split()) > 3
    if top.usual_fill == 1:
        return bool(top.numeric[0] and (apart or is_sentence))
    if len(texts) > 1:
        misfit = top.numeric[0] and cells[0] and len(texts) < top.usual_fill
        return bool(apart and (misfit or (top.numeric.any() and not has_values and is_sentence)))
    return bool(cells[0] and (apart or top.numeric[0] or is_sentence))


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
        if column is None or not _SUMMARY.fullmatch(cells[column]):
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
    head = body[: len(top.rows)]
    for column in top.columns[~top.numeric]:
        labels = grid.columns[column]
        found = np.flatnonzero(matches(labels.take(head).text, rf"^(?:{_TOTAL}):?$"))
        if not len(found):
            continue
        first, following = np.append(found, len(body))[:2]
        for position in top.columns[top.numeric]:
            values = np.nan_to_num(_values(grid.columns[position].take(body)))
            for parts in (values[:first], values[first + 1 : following], values[first + 1 :]):
                if np.count_nonzero(parts) > 1 and np.isclose(parts.sum(), values[first], rtol=0.01):
                    return body[matches(labels.take(body).text, rf"^(?:{_TOTAL}):?$")].tolist()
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
