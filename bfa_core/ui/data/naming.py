"""The editor of the columns' display names and units."""

from functools import partial

import streamlit as st

from bfa_core.ui import text
from bfa_core.ui.session import current, names, store
from bfa_core.ui.widgets import tied
from bfa_core.work.dataset import Dataset
from bfa_core.work.names import DISPLAY_NAME, LONGEST_NAME, LONGEST_UNIT, UNIT
from bfa_core.work.setting import Setting

MOST_LISTED = 60
_WIDTHS = (3, 4, 2, 4)


def edit_names(data: Dataset) -> None:
    st.caption(
        "Sentences, axes, tables and reports use these. Your data, scripts and data downloads keep the "
        "columns' own names. Tab moves to the next box."
    )
    listed = list(data.frame.columns)
    if len(listed) > MOST_LISTED:
        sought = st.text_input("Find a column", placeholder="Part of its name", width=320).casefold()
        listed = [column for column in listed if sought in f"{column} {names()(column)}".casefold()]
        st.caption(f"{min(len(listed), MOST_LISTED)} of {data.frame.shape[1]:,} columns are listed.")
    with st.container(gap="xxsmall", key="names"):
        for place, heading in zip(
            st.columns(_WIDTHS), ("Column", "Display name", "Unit", "On an axis"), strict=True
        ):
            place.markdown(f"**{heading}**")
        shown, amounts = names(), set(data.measures)
        for column in listed[:MOST_LISTED]:
            own, name, unit, result = st.columns(_WIDTHS, vertical_alignment="center")
            own.text(column, help=text.literal(data.table.labels.get(column, "")) or None)
            with name:
                _box(DISPLAY_NAME.of(column), data.labels.get(column, ""), LONGEST_NAME)
            if column in amounts:
                with unit:
                    _box(UNIT.of(column), data.number_units.get(column, ""), LONGEST_UNIT)
            result.text(shown.axis(column))


def _box(setting: Setting, from_file: str, longest: int) -> None:
    """A box for each cell, since a grid that is redrawn drops the edit that is under way."""
    here = current()
    value = from_file if (chosen := here.settings[setting]) is None else chosen
    state = tied(setting.name, value, partial(store, setting, workspace=here), here.token)
    label = text.literal(f"{setting.label} of {setting.owner}")
    st.text_input(label, value, max_chars=longest, label_visibility="collapsed", autocomplete="off", **state)
