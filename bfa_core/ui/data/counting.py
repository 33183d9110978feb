"""Asks whether a row stands for several cases, and shows the answer so that it can be changed."""

from functools import partial

import streamlit as st

from bfa_core.ui import text
from bfa_core.ui.session import current, refusal_kept
from bfa_core.ui.widgets import select
from bfa_core.wording import quoted, quoted_list
from bfa_core.work.cases import count_by, counting_step, possible_counts
from bfa_core.work.workspace import Workspace

MOST_OFFERED = 3
_ONE_CASE = ""


def _answer(workspace: Workspace, name: str) -> None:
    with refusal_kept():
        count_by(workspace, name or None)


def ask_about_counts() -> None:
    here = current()
    if not (names := possible_counts(here.data, here.settings)[:MOST_OFFERED]):
        return
    with st.container(border=True, gap="xsmall"):
        st.markdown(":orange[:material/help: **A question about your file**]")
        text.say(
            f"Does {quoted_list(names, 'or')} say how many people or other cases each row stands for? If so, "
            "every page will count each row that many times. You can change your answer on the Data page."
        )
        with st.container(horizontal=True):
            for name in names:
                label = text.literal(f"Yes, {name} counts the cases")
                st.button(label, on_click=_answer, args=(here, name), type="primary")
            st.button("No, each row is one case", on_click=_answer, args=(here, _ONE_CASE))


def show_counting() -> None:
    here = current()
    step = counting_step(here.data)
    names = [*([step.column] if step else []), *here.data.measures]
    captions = {_ONE_CASE: "One case"} | {name: f"As many cases as {quoted(name)} says" for name in names}
    is_open = bool(possible_counts(here.data, here.settings))
    value = step.column if step else None if is_open else _ONE_CASE
    hint = "In a frequency table, one column says how many people or other cases share a row's values."
    select("Each row stands for", "counts", captions, value, partial(_answer, here), help=hint, width=320)
