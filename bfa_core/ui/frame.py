"""What surrounds every page: the sidebar, the heading, and open questions."""

from collections.abc import Mapping

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from bfa_core.ui import unused, visit
from bfa_core.ui.collecting.revising import show_told
from bfa_core.ui.components.export import export_dialog
from bfa_core.ui.components.mounting import mount
from bfa_core.ui.data import data_sets
from bfa_core.ui.data.counting import ask_about_counts
from bfa_core.ui.data.reading import ask_open_questions
from bfa_core.ui.lesson_panel import show_lesson
from bfa_core.ui.long_work import CANCELLED, cancel_button
from bfa_core.ui.navigation import PAGES
from bfa_core.ui.session import current, desk, notes, take_refusal
from bfa_core.ui.sidebar import draw_sidebar
from bfa_core.ui.start.welcome import show_banner
from bfa_core.ui.style import apply_style
from bfa_core.ui.text import literal, problem, warning


def draw_page(page: StreamlitPage, pages: Mapping[str, StreamlitPage]) -> None:
    name = next(name for name, one in pages.items() if one.title == page.title)
    apply_style()
    mount("input", "")
    export_dialog()
    if not visit.begin(name):
        visit.keep_copy("frame", waiting=True)
        return
    with st.container():
        data_sets.admit_arrival()
    if (wanted := desk().next_page or "") in pages and wanted != name:
        st.switch_page(pages[wanted])
    desk().next_page = None
    visit.keep_copy("frame", to_top=bool(wanted))
    draw_sidebar(is_start=name == "start")
    # One container, so that the page below keeps its place whatever appears here.
    with st.container(gap="xsmall"):
        if name == "start":
            show_banner()
        elif name in ("report", "lessons"):
            st.title(page.title, anchor=False)  # these are not about the data in use
        else:
            _draw_header(page.title, PAGES[name].subtitle)
        _draw_questions(name)
    page.run()
    unused.say_unused()
    st.session_state.pop(CANCELLED, None)


def _draw_header(title: str, subtitle: str) -> None:
    here = current()
    with st.container(horizontal=True, vertical_alignment="bottom", key="header"):
        st.title(title, anchor=False, width="content")
        about = literal(data_sets.about(here))
        st.caption(f"**{subtitle}**  \n{about}" if subtitle else about)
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
