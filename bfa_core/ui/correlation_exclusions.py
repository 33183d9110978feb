"""The rows that the visitor has excluded. They belong to one pair of columns."""

from collections.abc import Hashable, Iterable

import pandas as pd
import streamlit as st

from bfa_core.report.correlation_influence import excluded_sentence
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.settings import settings
from bfa_core.ui.text import warning

ROWS, PAIR = "correlation.excluded", "correlation.excluded_for"


def excluded_rows(data: Dataset, x: str, y: str) -> tuple[Hashable, ...]:
    """The stored rows that this pair would otherwise use. Changing the pair puts all rows back."""
    chosen = settings()
    stored = chosen.get(ROWS)
    if not stored or not isinstance(stored, list):
        chosen.pop(PAIR, None)
        return ()
    if chosen.setdefault(PAIR, [x, y]) not in ([x, y], [y, x]):
        exclude([])
        st.toast("The rows that you had excluded are back in, as these are other columns.")
        return ()
    labels = [label for label in stored if type(label) in (int, str)]
    named = data.frame.loc[data.frame.index.isin(labels), list({x, y})]
    return tuple(named.dropna().index.tolist())


def exclude(rows: Iterable[Hashable], pair: Iterable[str] = ()) -> None:
    chosen = settings()
    chosen[ROWS], chosen[PAIR] = list(rows), list(pair)
    if not chosen[ROWS]:
        del chosen[ROWS], chosen[PAIR]


def show_excluded(data: Dataset, rows: tuple[Hashable, ...]) -> None:
    # The container is always there, so that what follows keeps its place.
    with st.container(horizontal=True, vertical_alignment="center"):
        if rows:
            warning(excluded_sentence(pd.Index(rows), data.name_rows))
            st.button("Put back", icon=":material/undo:", on_click=exclude, args=([],))
