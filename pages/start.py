"""The first screen: bring your data and say what you want to know, or open an example."""

import streamlit as st

from bfa_core.intake import KeepComplete
from bfa_core.ui.data import data_sets
from bfa_core.ui.session import current, desk, store
from bfa_core.ui.start.asking import ask
from bfa_core.ui.start.cards import Card
from bfa_core.ui.start.welcome import show_cards
from bfa_core.work.declared import TAB
from bfa_core.work.examples import Analysis


def page() -> None:
    is_own = current().is_own
    # One container, so that the uploader below keeps its place.
    with st.container(key="own"):
        if is_own:
            ask(data_sets.about(current()))
    with st.container(key="drop", gap=None):
        data_sets.uploader()
        # A new key closes it once the cells have arrived.
        key = f"paste:{desk().in_use}"
        with st.popover("Or paste cells", icon=":material/content_paste:", type="tertiary", key=key):
            data_sets.paste_box(height=180)
    show_cards(open_example)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("More examples", on_click=open_all_examples, icon=":material/dataset:", type="tertiary")
        st.page_link("pages/lessons.py", label="New to Bayes? Take a short lesson", icon=":material/school:")
    if not is_own and not desk().is_blank:
        ask(data_sets.about(current()))


def open_example(card: Card) -> None:
    steps = (KeepComplete(card.complete),) if card.complete else ()
    desk().open_analysis(card.file, Analysis(card.example, card.page, card.settings, steps))


def open_all_examples() -> None:
    store(TAB["data"], "Examples")
    desk().next_page = "data"


page()
