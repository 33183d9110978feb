"""Excel and ODS workbooks: one sheet becomes a grid."""

import io
import zipfile
from typing import Any

import numpy as np
import pyarrow.compute as pc

from bfa_core.errors import InputError
from bfa_core.intake.grid import Cells, Grid
from bfa_core.intake.isolation import unpack
from bfa_core.intake.limits import MAX_CELLS, MAX_UNPACKED_BYTES, MEGABYTE, SPARE_ROWS, check_shape
from bfa_core.intake.review import Review
from bfa_core.intake.source import SAVE_AS
from bfa_core.intake.splitting import read_fields, tidy
from bfa_core.wording import quoted, quoted_list

_NUMBER_TAG = "\x01"  # Starts a cell that is stored as a number. A workbook's text cannot hold it.
_PROBLEMS = {
    "password": "The workbook is protected by a password. Save a copy without one and load that.",
    "damaged": f"The workbook is damaged, has cells beyond the limit, or holds no sheets. {SAVE_AS}",
    "size": (
        "The workbook unpacks to more than the limit allows, perhaps because of a cell far from the table. "
        "Copy the table alone into a new workbook, or save it as CSV."
    ),
}


def read_workbook(data: bytes, sheet: str | None, review: Review) -> tuple[Grid, str, tuple[str, ...]]:
    """The grid, the name of its sheet, and the names of all sheets."""
    answer = review.answers.get("sheet") if sheet is None else None
    book = _open(
        data, answer if sheet is None else sheet, fill_blocks=review.answers.get("merged") != "first"
    )
    names, dumps = tuple(book["names"]), book["sheets"]
    if not dumps:
        raise InputError(
            f"The workbook has no sheet of that name. Its sheets are {quoted_list(names, most=20)}."
        )
    filled = [name for name, dump in dumps.items() if dump["height"]]
    # A sheet with a single row or column of remarks is no rival to a table.
    tables = [name for name in filled if min(dumps[name]["height"], dumps[name]["width"]) > 1] or filled
    if len(tables) > 1 or answer:
        offered = names if answer else tables  # Only the chosen sheet was opened.
        review.ask(
            "sheet",
            f"Several sheets may hold tables: {quoted_list(offered, most=20)}. Which one holds your data?",
            {name: name for name in offered},
        )
    sheet = max(tables or dumps, key=lambda name: dumps[name]["height"] * dumps[name]["width"])
    if len(tables) == 1 < len(filled):
        review.tell(f"The sheet {quoted(sheet)} was read, because no other has several rows and columns.")
    dump = dumps[sheet]
    check_shape(dump["height"], dump["width"], spare_rows=SPARE_ROWS)
    if dump["height"] * dump["width"] > MAX_CELLS:
        raise InputError(_PROBLEMS["size"])
    if not dump["csv"]:
        raise InputError(f"The sheet {quoted(sheet)} is empty. Choose another sheet or file.")
    if dump["blocks"]:
        review.assume(
            "merged",
            "Some cells are merged over both rows and columns. Which rows do they hold for?",
            {"all": "Each of their rows", "first": "Only their first row"},
        )
    if dump["merged"]:
        review.tell("Cells merged over several rows were repeated in each of those rows.")
    return _grid(dump), sheet, names


def sheet_names(data: bytes) -> tuple[str, ...]:
    return tuple(_open(data, sheet="")["names"])  # No sheet has that name, so none is unpacked.


def _grid(dump: dict[str, Any]) -> Grid:
    fields, widths = read_fields(dump["csv"], ",", dump["width"])
    columns = [
        Cells(
            tidy(pc.ascii_ltrim(text, _NUMBER_TAG)),
            pc.starts_with(text, _NUMBER_TAG).to_numpy(),
        )
        for text in fields
    ]
    return Grid(columns, np.arange(len(widths)) + dump["first_row"], widths, separator=None)


def _open(data: bytes, sheet: str | None, *, fill_blocks: bool = False) -> dict[str, Any]:
    # An honest workbook needs memory in proportion to its unpacked size.
    book = unpack(
        data, "workbook", 400 * MEGABYTE + 40 * _unpacked_size(data), sheet=sheet, fill_blocks=fill_blocks
    )
    if "problem" in book:
        raise InputError(_PROBLEMS[book["problem"]])
    return book


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(b"PK"):
        return len(data)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = {part.filename: part.file_size for part in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(_PROBLEMS["damaged"]) from error
    if "content.xml" not in parts and not any(name.lower().startswith("xl") for name in parts):
        what = (
            "a Word document" if "word/document.xml" in parts else "a ZIP archive or another packed document"
        )
        raise InputError(f"This file is {what}, not a workbook. {SAVE_AS}")
    if sum(parts.values()) > MAX_UNPACKED_BYTES:
        raise InputError(_PROBLEMS["size"])
    return sum(parts.values())
