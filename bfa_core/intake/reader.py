"""`read_table`: from a file of any supported kind to a table."""

import hashlib
import threading
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake.columns import ColumnReader
from bfa_core.intake.delimited import read_delimited
from bfa_core.intake.encoding import ENCODINGS
from bfa_core.intake.grid import Grid
from bfa_core.intake.hidden_codes import settle_hidden_codes
from bfa_core.intake.labelled import read_labelled
from bfa_core.intake.layout import find_table
from bfa_core.intake.numerals import DECIMALS
from bfa_core.intake.review import Review
from bfa_core.intake.source import Source, kind_of, load
from bfa_core.intake.table import Column, Format, Table
from bfa_core.intake.workbook import read_workbook
from bfa_core.wording import quoted


def read_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | bool | None = None,
    answers: Mapping[str, str] | None = None,
) -> Table:
    """Read delimited text, an Excel or ODS workbook, or an SPSS or Stata file.

    `source` is a path, the file's bytes or a binary file object. Options left at None are detected, and
    those that do not apply to the kind of file are ignored. `header` is the line of the column names,
    counted from 1, or False where there is none.

    Look at the result's `questions` before using its `frame`, and settle them by reading again with
    `answers={question.key: choice.value}`. A file that cannot be read raises `InputError`.
    """
    if decimal is not None and decimal not in DECIMALS:
        raise InputError(f"{quoted(decimal)} cannot be the decimal mark. Choose a point or a comma.")
    data, own_name = load(source)
    review = Review(answers or {})
    kind = kind_of(data)
    hasher = hashlib.sha256()
    hashing = threading.Thread(target=hasher.update, args=(data,))  # Runs while the file is split.
    hashing.start()
    columns: dict[str, Column]
    if kind in ("spss", "stata"):
        columns, labels = read_labelled(data, kind, encoding, review)
        used = Format(kind, encoding=encoding)
    else:
        grid, used = _read_grid(data, kind, sheet, separator, encoding, review)
        layout = find_table(grid, header, review)
        reader = ColumnReader(layout.columns, review, grid.separator, decimal)
        names, labels, first_is_unnamed = list(layout.columns), layout.labels, layout.first_is_unnamed
        used = replace(used, decimal=reader.decimal, header=layout.header)
        del grid, layout  # Each column's text can now be freed as soon as it is converted.
        columns = {key: reader.read(key, row_names=first_is_unnamed and key == names[0]) for key in names}
    columns = settle_hidden_codes(columns, review)
    hashing.join()
    return Table(
        name=name or own_name,
        digest=hasher.hexdigest(),
        frame=pd.DataFrame({key: column.values for key, column in columns.items()}, copy=False),
        notices=review.notices(),
        set_aside=tuple(sorted(review.set_aside, key=lambda aside: aside.line)),
        questions=review.questions(list(columns)),
        settled=review.settled(list(columns)),
        roles={key: column.role for key, column in columns.items() if column.role},
        labels=labels,
        units={key: column.unit for key, column in columns.items() if column.unit},
        format=used,
    )


def _read_grid(
    data: bytes, kind: str, sheet: str | None, separator: str | None, encoding: str | None, review: Review
) -> tuple[Grid, Format]:
    if kind == "workbook":
        grid, sheet, sheets = read_workbook(data, sheet, review)
        return grid, Format(kind, sheet=sheet, sheets=sheets)
    grid, used = read_delimited(data, separator, encoding, review)
    if encoding is None and not used.startswith("utf"):
        review.tell(
            f"The text was read as {ENCODINGS[used]}. If letters look wrong, choose another encoding."
        )
    return grid, Format(kind, separator=grid.separator, encoding=used)
