"""How a table is set, alike on the page, on the clipboard, in Word and in the report."""

import re
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from bfa_core.views.parts import Table

_NUMBER = r"[<>≈]? ?[−+-]?\d[\d,]*(?:\.\d+)?(?:e[−+-]?\d+)?%?"
_NUMBERS = re.compile(
    rf"{_NUMBER}(?:(?: to | ± | \(| × 10){_NUMBER}|[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]| × 10| \((?:positive|negative))*\)?"
    "(?: [▲▼])?"
)
_TAILS = re.compile(r"(?<= to )(.*)"), re.compile(r"\d(\.\d+|)[%)]*$")
_WIDTHS = {".": 0.5, ",": 0.5, ")": 0.6}  # in digits


class SetColumn(TypedDict):
    title: str
    cells: list[str]
    # For numbers: the room to leave on each one's right, in digits, so that they line up.
    indents: list[float] | None


class SetTable(TypedDict):
    caption: str
    columns: list[SetColumn]
    note: str


def typeset(table: Table) -> SetTable:
    columns: list[SetColumn] = []
    for title, values in zip(table.frame.columns, table.frame.to_numpy(dtype=object).T, strict=True):
        cells = list(map(_text, values))
        # The first column names the rows, even where its names are numbers.
        columns.append({"title": str(title), "cells": cells, "indents": _indents(cells) if columns else None})
    return {"caption": table.caption, "columns": columns, "note": table.note}


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return str(cell)
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, float | np.floating):
        number = float(cell)
        cell = int(number) if number.is_integer() and abs(number) < 1e15 else f"{number:.6g}"
    elif not isinstance(cell, int | np.integer):
        return str(cell)
    return str(cell).replace("-", "−")


def _indents(cells: Sequence[str]) -> list[float] | None:
    others = [one for one in cells if one and not _NUMBERS.fullmatch(one)]
    # Words may stand in for a few numbers. A cell such as "per 10" shows that these are labels.
    if 2 * len(others) >= sum(map(bool, cells)) or any(map(str.isdigit, "".join(others))):
        return None
    # Intervals line up at their "to", and other numbers at their decimal points.
    tails = [_TAILS[0].search(one) or _TAILS[1].search(one) for one in cells]
    widths = [sum(_WIDTHS.get(sign, 1) for sign in tail[1]) if tail else None for tail in tails]
    widest = max(filter(None, widths), default=0)
    return [0 if width is None else round(widest - width, 1) for width in widths]
