"""What do you want to know? The visitor's answer opens a page with a model that suits it."""

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.ui import text, unused
from bfa_core.ui.navigation import PAGES
from bfa_core.ui.session import current, desk, names
from bfa_core.ui.widgets import show_choice, show_choices
from bfa_core.wording import listed
from bfa_core.work.cases import possible_counts
from bfa_core.work.column_uses import Use
from bfa_core.work.declared import FAMILY
from bfa_core.work.first_question import waits_for_counts
from bfa_core.work.following import at_stake, follow, follow_in_a_copy
from bfa_core.work.question import Question, choices
from bfa_core.work.routing import Route, route
from bfa_core.work.workspace import Workspace


def ask(about: str) -> None:
    here = current()
    with st.container(border=True, key="asking"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.header("What do you want to know?", anchor=False, width="content")
            text.caption(about)
            st.page_link("pages/data.py", label="See the data", icon=":material/table:")
        if not here.data.variables:
            text.needs_columns(bool(here.data.table.questions), "There is no column to analyse.")
            return
        _choose_columns(here)
        unused.say_unused()
        if question := Question.of(here.data, here.settings):
            _offer(here, question)


def _choose_columns(here: Workspace) -> None:
    outcome, causes, again, changed = choices(here.data, here.settings)
    shown = names()
    first, second = st.columns(2)
    with first:
        show_choice(outcome, nothing="choose a column")
    with second:
        show_choices(causes, placeholder="Choose any number of columns")
    if outcome.value is None:
        return
    first, second = st.columns(2)
    with first:
        if again.options and not changed.value:
            show_choices(again, placeholder="No")
    with second:

        def caption(name: str) -> str:
            return (
                f"Yes, if I changed {shown(name)}"
                if name in causes.value
                else "No, only how they are related"
            )

        show_choice(changed, format_func=caption)


def _offer(here: Workspace, question: Question) -> None:
    data, settings = here.data, here.settings
    if waits_for_counts(data, settings) and question.outcome not in possible_counts(data, settings):
        st.info("The model depends on your answer to the question about your file, so answer that first.")
        return
    try:
        found = route(data, question, settings.each(FAMILY).get(question.outcome), names())
    except InputError as error:
        text.problem(error)
        return
    with st.container(key="route"):
        st.markdown(f"**{PAGES[found.page].title}**, with {found.model}, because {text.literal(found.why)}.")
    if odd := [name for name in (question.outcome, *question.causes) if _looks_like_a_code(here, name)]:
        text.caption(
            f"Check {names().listed(odd)}, whose numbers may be ids, codes or weights, and not amounts."
        )
    _offer_buttons(here, found)


def _looks_like_a_code(here: Workspace, name: str) -> bool:
    data = here.data
    return data.uses[name] is Use.NONE and name in data.measures and name not in data.units


def _offer_buttons(here: Workspace, found: Route) -> None:
    arguments = desk(), here, found
    if not (pages := at_stake(here, found)):
        st.button("Show me the answer", on_click=follow, args=arguments, type="primary")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        is_full = not (here.example or desk().has_room(here.data.size))
        hint = "In a second copy of this data set. Data in use, in the sidebar, switches between them."
        st.button(
            "Show me, and keep both",
            on_click=follow_in_a_copy,
            args=arguments,
            type="primary",
            disabled=is_full,
            help="The list of data sets is full." if is_full else hint,
        )
        st.button("Replace it", on_click=follow, args=arguments)
        titles = listed(PAGES[page].title for page in pages)
        st.markdown(f":orange[:material/warning:] You already have another analysis on {titles}.")
