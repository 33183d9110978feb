"""The program that `isolation.py` runs: a file on standard input, its contents pickled on standard output.

To start quickly, it imports nothing from the package.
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


def _dump(book: calamine.CalamineWorkbook, name: str, request: dict[str, Any]) -> dict[str, Any]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    dump: dict[str, Any] = {"first_row": 1, "height": sheet.height, "width": sheet.width, "csv": b""}
    dump |= {"merged": False, "blocks": False}
    if not 0 < sheet.height * sheet.width <= request["cells"]:
        return dump
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    top, left = sheet.start or (0, 0)
    # A cell merged over several rows holds for each of them, but is stored in the first alone.
    for (first, column), (last, last_column) in merged:
        if first < top or not 0 <= column - left < sheet.width:
            continue
        below = rows[first - top + 1 : last - top + 1]
        if column != last_column:
            # A title or a note is often merged in this way too, but has nothing beside it.
            below = [row for row in below if any(cell != "" for cell in row)]
            dump["blocks"] |= bool(below)
        for row in below if column == last_column or request["fill_blocks"] else []:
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


def _read_workbook(data: bytes, request: dict[str, Any]) -> dict[str, Any]:
    book = calamine.load_workbook(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    names, wanted = [sheet.name for sheet in sheets], request["sheet"]
    chosen = (visible or names) if wanted is None else [name for name in names if name == wanted]
    return {"names": names, "sheets": {name: _dump(book, name, request) for name in chosen}}


def _read_labelled(data: bytes, request: dict[str, Any]) -> dict[str, Any]:
    import pyreadstat  # Slow to import, and of no use for a workbook.

    read: Any = pyreadstat.read_sav if request["kind"] == "spss" else pyreadstat.read_dta
    options = {"encoding": request["encoding"], "disable_datetime_conversion": True}
    _, meta = read(io.BytesIO(data), metadataonly=True, **options)
    rows, columns = meta.number_rows or 0, meta.number_columns
    most_rows = min(request["rows"], request["cells"] // max(columns, 1))
    if rows > most_rows:
        return {"shape": (rows, columns)}
    # A header need not state the number of rows.
    frame, meta = read(io.BytesIO(data), row_limit=most_rows + 1, **options)
    if len(frame) < rows:
        return {"problem": "damaged"}
    return {
        "shape": frame.shape,
        "frame": frame,
        "labels": meta.column_names_to_labels,
        "value_labels": meta.variable_value_labels,
        "formats": meta.original_variable_types,
        "types": meta.readstat_variable_types,
    }


def main() -> None:
    request = json.loads(sys.argv[1])
    _cap_memory(request["memory"])
    read = _read_workbook if request["kind"] == "workbook" else _read_labelled
    pickle.dump(read(sys.stdin.buffer.read(), request), sys.stdout.buffer)


if __name__ == "__main__":
    main()
