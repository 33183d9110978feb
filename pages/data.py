"""See how the data were read, prepare them, or choose other data."""

from functools import partial

import pandas as pd
import streamlit as st

from bfa_core.intake import profile, to_csv
from bfa_core.ui import text, unused
from bfa_core.ui.collecting.adding import add_to_report
from bfa_core.ui.components.download import download
from bfa_core.ui.data import counting, data_sets, preparing, reading
from bfa_core.ui.data.naming import edit_names
from bfa_core.ui.menus import menu
from bfa_core.ui.parts import show, show_control
from bfa_core.ui.results import context
from bfa_core.ui.session import current_data, desk
from bfa_core.ui.widgets import (
    show_tabs,
)
from bfa_core.views.description import described, table_controls, table_one, title_of
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.examples import EXAMPLES

MAX_ROWS_SHOWN, MAX_CELLS_SHOWN = 1000, 50_000


def page() -> None:
    data = current_data()
    views = {
        "Table as read": table_as_read,
        "Columns": columns,
        "Describe": describe,
        "Names and units": edit_names,
        "Prepare": prepare,
        "My data sets": my_data_sets,
        "Paste cells": paste,
        "Examples": examples,
    }
    show_tabs(
        {name: partial(draw, data) for name, draw in views.items()},
        declared.TAB["data"],
        dict.fromkeys(["My data sets", "Paste cells", "Examples"], "Other data"),
    )


def preview(frame: pd.DataFrame) -> None:
    shown = frame.head(min(MAX_ROWS_SHOWN, MAX_CELLS_SHOWN // frame.shape[1]))
    st.dataframe(shown.set_axis(shown.index + 1), hide_index=False, placeholder="")
    first = f" The first {len(shown):,} rows are shown." if len(shown) < len(frame) else ""
    st.caption(
        f"{len(frame):,} rows and {frame.shape[1]:,} columns. An empty cell is a missing value.{first}"
    )


def table_as_read(data: Dataset) -> None:
    reading.show_reading()
    counting.show_counting()
    preview(data.table.frame)


def columns(data: Dataset) -> None:
    shown = data.remembered("profile", None, lambda: profile(data.frame, data.roles))
    shown = shown.assign(kind=shown["kind"].mask(shown["name"].isin(data.table.blocked), "open question"))
    if data.table.labels:
        shown = shown.assign(label=shown["name"].map(data.table.labels))
    titles = {
        "name": "Column",
        "kind": "Kind",
        "missing": "Missing",
        "values": "Range or levels",
        "label": "Label",
    }
    histogram = st.column_config.BarChartColumn("Histogram", y_min=0, color="gray")
    st.dataframe(
        shown,
        hide_index=True,
        column_config={**titles, "histogram": histogram},
        height="content" if len(shown) <= 15 else 520,
        placeholder="",
    )
    st.caption("Ids are not offered for analysis, and dates count in days. Change a kind under Prepare.")


def describe(_: Dataset) -> None:
    now = context()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by, columns, *rare = table_controls(now)
        show_control(by)
        show_control(columns)
        for control in rare:
            with menu("Options", 380, icon=":material/tune:"):
                show_control(control)
        if (description := described(now)).kinds:
            add_to_report(title_of(description, now), partial(table_one, now))
    unused.say_unused()
    show(table_one(now), "describe")


def prepare(data: Dataset) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Add a step", anchor=False)
        preparing.add_step()
    with right:
        st.subheader("Steps", anchor=False)
        preparing.list_steps()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Prepared data", anchor=False)
        download("Download as CSV", lambda: to_csv(data.frame), "prepared_data.csv")
    preview(data.frame)


def paste(_: Dataset) -> None:
    data_sets.paste_box(height=260)


def examples(_: Dataset) -> None:
    for file_name, example in EXAMPLES.items():
        with st.container(border=True, gap="xsmall"):
            st.subheader(example.title, anchor=False)
            text.say(example.story)
            text.caption(example.source)
            with st.container(horizontal=True):
                for analysis in example.analyses:
                    st.button(
                        analysis.title,
                        on_click=desk().open_analysis,
                        args=(file_name, analysis),
                        icon=":material/arrow_forward:",
                    )


def my_data_sets(_: Dataset) -> None:
    data_sets.list_data_sets(desk().kept, "all")
    st.caption(
        "Each upload or paste joins this list, with its own steps and settings, and so does an example that "
        "you work on. Your browser keeps the list until you close this tab or, with “Keep on this computer”, "
        "until you choose “Forget everything”."
    )


page()
