"""Finds the table in a grid: its names, its rows of data, and what stands around them."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from bfa_core.errors import InputError
from bfa_core.intake.footer import count_notes, find_second_table
from bfa_core.intake.grid import Cells, Grid, matches
from bfa_core.intake.header import Top, find_header
from bfa_core.intake.limits import check_shape
from bfa_core.intake.names import joined_names, unique_names
from bfa_core.intake.review import MAX_SET_ASIDE, Review
from bfa_core.intake.table import SetAside
from bfa_core.intake.totals import find_totals
from bfa_core.intake.wording import EMPTY_FILE, NO_DATA
from bfa_core.wording import counted, listed, quoted, quoted_list


@dataclass(frozen=True)
class Layout:
    columns: dict[str, Cells]
    labels: dict[str, str]
    header: int  # The line of the names, or False.
    first_is_unnamed: bool


def find_table(grid: Grid, header: int | None, review: Review) -> Layout:
    """While a question about a row is open, that row is kept out of the data or the names."""
    rows = np.flatnonzero(grid.filled.any(axis=1))
    if not len(rows):
        raise InputError(EMPTY_FILE)
    top = Top(grid, rows)
    start, has_names = _table_start(grid, top, rows, header, review)
    below = top.rows[top.rows > start]
    if (
        has_names
        and review.answers.get("units row") == "names"
        and len(below)
        and top.is_second_header(below[0])
    ):
        _ask_about_units_row(grid, below[0], review)
        start = int(below[0])
    _set_aside(grid, rows[: np.searchsorted(rows, start)], "above the table", review)
    body = rows[np.searchsorted(rows, start + has_names) :]
    names = list(grid.row(start)) if has_names else [""] * len(grid.columns)
    descriptions: tuple[str, ...] = ()
    if has_names and top.is_survey_monkey and start == top.rows[0]:
        review.tell("SurveyMonkey's two header rows were joined into one name for each column.")
        names, body = joined_names(names, grid.row(body[0])), body[1:]
    elif has_names:
        body, descriptions = _without_extra_headers(grid, top, start, body, review)
    if not len(body):
        raise InputError(NO_DATA)
    body = _without_notes(grid, top, body, review)
    body = _without_second_table(grid, top, body, review)
    if grid.separator is not None:
        width = int(grid.widths[start]) if has_names else top.usual_width
        if grid.separator == " " and names[0] == "#" and (grid.widths[body] < width).all():
            names, width = [*names[1:], ""], width - 1  # NumPy and gnuplot write "# x y".
        if has_names and _has_row_names(grid, body, width):
            review.tell("The header is one field short, so the first column was read as row names.")
            names, width = ["", *names[:-1]], width + 1
        _check_widths(grid, body, width, names, review)
    body = _without_totals(grid, top, body, review)
    used = [i for i, name in enumerate(names) if name or grid.filled[body, i].any()]
    check_shape(len(body), len(used))
    position_of = dict(zip(unique_names([names[i] for i in used], review), used, strict=True))
    if grid.separator is None:
        for name, i in position_of.items():
            if not grid.filled[body, i].any():
                review.tell("there are no values. If there are formulas, open and save the workbook.", name)
    return Layout(
        columns={name: grid.columns[i].take(body) for name, i in position_of.items()},
        labels={name: descriptions[i] for name, i in position_of.items() if descriptions and descriptions[i]},
        header=has_names and int(grid.lines[start]),
        first_is_unnamed=has_names and not names[used[0]],
    )


def _table_start(
    grid: Grid, top: Top, rows: np.ndarray, header: int | None, review: Review
) -> tuple[int, bool]:
    """The table's first row, and whether that row holds names."""
    if header is not None and not isinstance(header, bool):
        chosen = rows[grid.lines[rows] == header]
        if not len(chosen):
            raise InputError(
                f"There are no column names in {grid.place} {header}. Choose another header row."
            )
        return int(chosen[0]), True
    start, looks_like_data = find_header(top)
    if header is None and looks_like_data:
        answer = review.ask(
            "header",
            f"The first row ({_cells(grid, start)}) looks like data, not column names. Which is it?",
            {"data": "It is data", "names": "It holds the column names"},
        )
        header = answer == "names"
    if header is False:
        # Without names, a row with few cells is still data as long as it starts with a value.
        first = next((row for row, values in zip(top.rows, top.values, strict=True) if values[0]), start)
        return min(start, int(first)), False
    return start, True


def _without_extra_headers(
    grid: Grid, top: Top, start: int, body: np.ndarray, review: Review
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The rows of data, and each column's description or unit if a row gives them."""
    for count, cells in enumerate(grid.rows(body[:2]), 1):
        if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in cells):
            _set_aside(grid, body[:count], "as extra Qualtrics header rows", review)
            return body[count:], grid.row(body[0]) if count == 2 else ()
    repeats = body
    for column, name in zip(grid.columns, grid.row(start), strict=True):
        if len(repeats):
            repeats = repeats[pc.equal(column.take(repeats).text, name).to_numpy(zero_copy_only=False)]
    if len(repeats) and top.numeric.any():
        body = _without(grid, body, repeats, "for repeating the column names", review)
    if (
        len(body)
        and all(re.fullmatch(r"[-=+:| ]*", cell) for cell in grid.row(body[0]))
        and "--" in _cells(grid, body[0])
    ):
        body = _without(grid, body, body[:1], "as a rule under the names", review)
    is_doubtful = len(body) > 1 and top.is_second_header(body[0])
    if is_doubtful and _ask_about_units_row(grid, body[0], review) != "keep":
        return _without(grid, body, body[:1], "as units or descriptions", review), grid.row(body[0])
    return body, ()


def _ask_about_units_row(grid: Grid, row: int, review: Review) -> str | None:
    return review.ask(
        "units row",
        f"The row under the column names ({_cells(grid, row)}) looks like units, descriptions "
        "or the real names, not data. Which is it?",
        {"drop": "Set it aside", "keep": "It is data", "names": "It holds the column names"},
    )


def _without_notes(grid: Grid, top: Top, body: np.ndarray, review: Review) -> np.ndarray:
    sure, doubtful = count_notes(grid, body, top)
    keep, drop = {"keep": "It is data"}, {"drop": "It is a note: set it aside"}

    def is_note(key: str, rows: np.ndarray, choices: dict[str, str]) -> bool:
        text = (
            f"The text in {_places(grid, rows)} ({_cells(grid, rows[0])}) may be a note or data. Which is it?"
        )
        return review.assume(key, text, choices) == "drop"

    end = len(body)
    if sure and is_note("notes", body[-sure:], drop | keep):
        end -= sure
    if doubtful and is_note("last rows", body[-sure - doubtful :][:doubtful], keep | drop):
        end = len(body) - sure - doubtful
    return _without(grid, body, body[end:], "below the table", review)


def _without_second_table(grid: Grid, top: Top, body: np.ndarray, review: Review) -> np.ndarray:
    start = find_second_table(grid, body, top)
    if start is None:
        return body
    answer = review.ask(
        "second table",
        f"Another table seems to start in {_places(grid, body[start : start + 1])} "
        f"({_cells(grid, body[start])}). Leave it out? To read that one instead, choose its header row.",
        {"drop": "Read only the first table", "keep": "It is all one table"},
    )
    return body if answer == "keep" else _without(grid, body, body[start:], "as a second table", review)


def _has_row_names(grid: Grid, body: np.ndarray, width: int) -> bool:
    """R writes no name above its row names, so every row has one field more than the header."""
    if not (grid.widths[body] == width + 1).all() or not grid.filled[body, width].any():
        return False
    first = grid.columns[0].take(body).text
    if len(pc.unique(first)) < len(first):
        return False
    if grid.separator == ",":
        # An unquoted decimal comma in every row also adds a field, by making two whole numbers of one.
        whole = [matches(cells.take(body).text, r"^-?\d+$").all() for cells in grid.columns[: width + 1]]
        return bool(grid.quotes_first_column and whole[0]) or not any(map(all, pairwise(whole)))
    return True


def _check_widths(grid: Grid, body: np.ndarray, width: int, names: list[str], review: Review) -> None:
    widths = grid.widths[body]
    if len(long := body[grid.filled[body, width:].any(axis=1)]):
        raise InputError(
            f"Line {grid.lines[long[0]]} has {grid.widths[long[0]]} fields where the "
            f"{'header has' if any(names) else 'others have'} {width}. Look there for a decimal comma or "
            "a separator in text without quotation marks, or choose another separator or header row."
        )
    named = max((position for position, name in enumerate(names, 1) if name), default=width)
    if len(short := body[widths < named]):
        review.tell(f"Too few fields in {_places(grid, short)}: padded with missing values.")
    if (widths == width).any() and len(overhanging := body[widths > width]):
        review.tell(f"Check {_places(grid, overhanging)}: extra empty fields were ignored.")


def _without_totals(grid: Grid, top: Top, body: np.ndarray, review: Review) -> np.ndarray:
    totals = find_totals(grid, body, top)
    if not 0 < len(totals) < len(body):
        return body
    answer = review.ask(
        "total row",
        f"There seems to be a total or summary, not a case, in {_places(grid, totals)} "
        f"({_cells(grid, totals[-1])}). Leave it out?",
        {"drop": "Leave it out", "keep": "It is data"},
    )
    return body if answer == "keep" else _without(grid, body, totals, "as totals", review)


def _without(grid: Grid, body: np.ndarray, rows: np.ndarray, why: str, review: Review) -> np.ndarray:
    """The body less some of its rows, which the user is told about."""
    _set_aside(grid, rows, why, review)
    return np.delete(body, np.searchsorted(body, rows))


def _set_aside(grid: Grid, rows: np.ndarray, why: str, review: Review) -> None:
    if not len(rows):
        return
    shown = rows[: MAX_SET_ASIDE - len(review.set_aside)]
    for row, cells in zip(shown, grid.rows(shown), strict=True):
        review.set_aside.append(SetAside(int(grid.lines[row]), " | ".join(filter(None, cells))[:500]))
    first = next(filter(None, grid.row(rows[0])))
    review.tell(
        f"{counted(len(rows), grid.place)} {'was' if len(rows) == 1 else 'were'} set aside {why} "
        f"({_places(grid, rows)}), starting {quoted(first)}."
    )


def _places(grid: Grid, rows: np.ndarray) -> str:
    return f"{grid.place}{'s' if len(rows) > 1 else ''} {listed(grid.lines[rows].tolist())}"


def _cells(grid: Grid, row: int) -> str:
    return quoted_list([cell for cell in grid.row(row) if cell])
