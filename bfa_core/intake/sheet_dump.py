"""A program of its own, which turns a workbook on standard input into pickled sheets on standard output.

A few kilobytes of workbook can describe billions of cells, and calamine ends the whole process when it
cannot allocate them. So it runs apart from the app, with a cap on its memory. To start quickly, this file
imports nothing from the package.
"""

import contextlib
import csv
import io
import json
import pickle
import sys
from typing import Any

import python_calamine as calamine

NUMBER_TAG = "\x01"  # As in workbook.py.


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return NUMBER_TAG + repr(value).removesuffix(".0")
    text = getattr(value, "value", value)  # An error cell holds its text, such as #DIV/0!.
    return str(text).replace(NUMBER_TAG, "").replace("\r\n", "\n")


def _dump(book: calamine.CalamineWorkbook, name: str, most_cells: int) -> dict[str, Any]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    dump = {"first_row": 1, "height": sheet.height, "width": sheet.width, "merged": False, "csv": b""}
    if not 0 < sheet.height * sheet.width <= most_cells:
        return dump
    rows = sheet.to_python(preserve_errors=True)
    top, left = sheet.start or (0, 0)
    # A cell merged over several rows holds for each of them, but is stored in the first alone.
    for (first, column), (last, last_column) in merged:
        if column == last_column and first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
                dump["merged"] = True
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell_text, row) for row in rows)
    return dump | {"first_row": top + 1, "csv": text.getvalue().encode()}


def _cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash must not leave the data on disk.
        with contextlib.suppress(ValueError):  # A lower cap is already set, or the system has none.
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _read(data: bytes, wanted: str | None, most_cells: int) -> dict[str, Any]:
    try:
        book = calamine.load_workbook(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        names = [sheet.name for sheet in sheets]
        chosen = (visible or names) if wanted is None else [name for name in names if name == wanted]
        return {"names": names, "sheets": {n: _dump(book, n, most_cells) for n in chosen}}
    except calamine.PasswordError:
        return {"problem": "password"}
    except MemoryError:
        return {"problem": "size"}


if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    _cap_memory(request["memory"])
    pickle.dump(_read(sys.stdin.buffer.read(), request["sheet"], request["cells"]), sys.stdout.buffer)
