"""How the file was read, and the controls that overrule it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from bfa_core.intake import DECIMALS, ENCODINGS, SEPARATORS
from bfa_core.ui import results, text
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.settings import select
from bfa_core.ui.workspace import change_data

HEADER_LINES_OFFERED = 50


def reading_options(data: Dataset) -> None:
    used = data.table.format
    lines = {line: f"Line {line}" for line in range(1, HEADER_LINES_OFFERED + 1)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if used.sheets:
            _option(data, "Sheet", "sheet", {sheet: sheet for sheet in used.sheets})
        if used.kind == "text":
            _option(data, "Separator", "separator", SEPARATORS)
        if used.kind in ("text", "workbook"):
            _option(data, "Decimal mark", "decimal", DECIMALS)
            _option(data, "Column names", "header", {False: "No names", **lines})
        if used.kind != "workbook":
            _option(data, "Encoding", "encoding", ENCODINGS)
        if any(value is not None for value in data.options.values()):
            st.button(
                "Start over",
                on_click=change_data,
                args=(lambda data: data.reread(**dict.fromkeys(data.options)),),
                help="Forget these choices and your answers, and read the file afresh.",
            )


def _option(data: Dataset, label: str, option: str, names: Mapping[Any, str]) -> None:
    """Shows what was used, whether it was detected or chosen."""
    used = getattr(data.table.format, option)
    if used is not None:
        names = {**names, used: names.get(used, str(used))}

    def reread(value: object) -> None:
        # Answers about one sheet say nothing about another.
        forget = {"answers": None, "header": None} if option == "sheet" else {}
        change_data(lambda data: data.reread(**{option: value, **forget}))

    select(
        label,
        list(names),
        f"read.{option}",
        used,
        reread,
        format_func=names.__getitem__,
        placeholder="Automatic",
    )


def what_was_changed(data: Dataset) -> None:
    text.notices(data.table.notices)
    if data.table.set_aside:
        with st.expander("Lines that were set aside"):
            results.table(
                pd.DataFrame([(one.line, one.text) for one in data.table.set_aside], columns=["Line", "Text"])
            )
