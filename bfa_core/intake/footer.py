"""Finds what stands under a table: notes, or another table."""

import re

import numpy as np

from bfa_core.intake.grid import Grid
from bfa_core.intake.header import Top, is_value, is_word
from bfa_core.intake.totals import SUMMARY

_LAST_ROWS = 50
_NOTE_LABEL = r"(?:notes?|sources?|quellen?|anmerkung(?:en)?|fuente|fonte|bron|källa|kilde|notas?)"
_NOTE = re.compile(
    rf"(?i)[*†‡©]|# |```|{_NOTE_LABEL}\s*[:.]|n ?= ?\d|\(?\d+ rows\b"
    r"|(?:generated|exported|downloaded|printed|created|last updated)\b"
)
_PROSE = re.compile(r"(?i)\b(?:is|are|was|were|has|have|see)\b|[=<>]|\w{5}\.$")
_SURE_NOTE = re.compile(rf"(?i){_NOTE_LABEL}\s*:\s*\S")


def count_notes(grid: Grid, body: np.ndarray, top: Top) -> tuple[int, int]:
    """How many of the last rows are remarks rather than data, and how many more may be."""
    rows = body[1:][-_LAST_ROWS:]
    gaps = np.diff(body[-_LAST_ROWS - 1 :]) > 1
    # Blank lines say nothing where they follow most rows.
    below_gap = np.cumsum(gaps) > 0 if gaps.sum() <= max(3, len(gaps) // 4) else np.zeros_like(gaps)
    sure = possible = 0
    for count, (row, apart) in enumerate(zip(rows[::-1], below_gap[::-1], strict=True), 1):
        if _is_note(grid, row, top, apart=apart):
            possible = count
            if apart or not _may_be_a_case(grid, row, top):
                sure = count
        elif top.usual_fill == 1 or not _is_note(grid, row, top, apart=True):
            break  # Until here, a few words on their own may continue a note above them.
    return sure, possible - sure


def _may_be_a_case(grid: Grid, row: int, top: Top) -> bool:
    """Whether the row could be a long label with blank values, such as a country without a score."""
    label = _sampled_cells(grid, row, top)[0]
    is_prose = _NOTE.match(label) or _PROSE.search(label)
    return bool(top.usual_fill > 1 and not top.numeric[0] and not is_prose)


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
    if SUMMARY.fullmatch(texts[0]) and has_values:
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
