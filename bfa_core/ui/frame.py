"""What surrounds every page: the data in use, the interval setting, and open questions."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from bfa_core.intake import Reshape
from bfa_core.ui import unused, visit
from bfa_core.ui.collecting.revising import show_told
from bfa_core.ui.components.mounting import mount
from bfa_core.ui.data import data_sets
from bfa_core.ui.data.counting import ask_about_counts
from bfa_core.ui.data.reading import ask_open_questions
from bfa_core.ui.lesson_panel import show_lesson
from bfa_core.ui.long_work import CANCELLED, cancel_button
from bfa_core.ui.session import current, desk, notes, take_refusal
from bfa_core.ui.text import caption, literal, problem, warning
from bfa_core.ui.widgets import choose
from bfa_core.work.cases import counting_step
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS
from bfa_core.work.workspace import Workspace

_SHEETS = [Path(__file__).parent / name for name in ("style.css", "components/canvas/canvas.css")]
_STYLE = f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in _SHEETS)}</style>"


def draw_page(page: StreamlitPage, pages: Mapping[str, StreamlitPage]) -> None:
    name = next(name for name, one in pages.items() if one.title == page.title)
    st.html(_STYLE)
    mount("input", "")
    if not visit.begin(name):
        visit.keep_copy("frame", waiting=True)
        return
    with st.container():
        data_sets.admit_arrival()
    if (wanted := desk().next_page or "") in pages and wanted != name:
        st.switch_page(pages[wanted])
    desk().next_page = None
    visit.keep_copy("frame", to_top=bool(wanted))
    _draw_sidebar(name)
    # One container, so that the page below keeps its place whatever appears here.
    with st.container(gap="xsmall"):
        if name in ("report", "lessons"):
            st.title(page.title, anchor=False)  # these are not about the data in use
        elif name != "start":
            _draw_header(page.title)
        _draw_questions(name)
    page.run()
    unused.say_unused()
    st.session_state.pop(CANCELLED, None)


def _draw_sidebar(name: str) -> None:
    with st.sidebar, st.container(gap="xsmall"):
        data_sets.picker()
        if name != "start":
            data_sets.uploader()
        with st.container(gap="xxsmall"):
            data_sets.save_buttons()
        with st.container(gap=None):
            data_sets.keeping()
        choose(INTERVAL_MASS)
        choose(INTERVAL_KIND)


def _draw_header(title: str) -> None:
    here = current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        caption(_about(here))
        cancel_button()
        if here.data.table.notices and title != "Data":
            st.page_link("pages/data.py", label="See how your file was read", icon=":material/info:")
    if filters := [step.describe() for step in here.data.steps if step.is_filter]:
        st.caption(f":material/filter_alt: **Filtered.** {literal('. '.join(filters))}.")


def _draw_questions(name: str) -> None:
    if refusal := take_refusal():
        problem(refusal)
    if notes():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            warning(" ".join(notes()))
            st.button("Dismiss", on_click=notes().clear)
    data_sets.show_arrival()
    ask_open_questions()
    ask_about_counts()
    show_told()
    if name not in ("start", "report", "lessons"):
        show_lesson()


def _about(workspace: Workspace) -> str:
    kept, read = len(workspace.data.frame), len(workspace.data.table.frame)
    reshaped = any(isinstance(step, Reshape) for step in workspace.data.steps)
    rows = f"{kept:,} rows" if kept == read or reshaped else f"{kept:,} of {read:,} rows"
    if step := counting_step(data := workspace.data):
        cases = (
            f"{data.frame[data.counts].sum() if data.counts else kept:,.0f} {'rows' if reshaped else 'cases'}"
        )
        rows = f"{cases}, from {read:,} rows counted by {step.column}"
    whose = "Example" if workspace.example else "Your data" if workspace.is_own else "Data"
    return f"{whose}: {workspace.title} · {rows}"
