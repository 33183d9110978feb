"""Under the list of pages: the data in use, and one click away the interval and the browser's copy."""

import streamlit as st

from bfa_core.ui.data import data_sets
from bfa_core.ui.session import current, desk, settings
from bfa_core.ui.widgets import choose
from bfa_core.work import question
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS


def draw_sidebar(is_start: bool) -> None:
    with st.sidebar, st.container(gap="xsmall"):
        # On Start, a newcomer has not asked for the example that the other pages would show.
        shows_data = not (is_start and desk().is_blank)
        if shows_data:
            data_sets.picker()
            if not is_start:  # which has a larger one
                data_sets.uploader()
                if current().is_own and settings()[question.OUTCOME] is None:
                    st.page_link("pages/start.py", label="What do you want to know?", icon=":material/help:")
            with st.container(gap="xxsmall"):
                data_sets.save_buttons()
        with st.container(gap=None):
            if shows_data:
                _interval()
            data_sets.keeping()


def _interval() -> None:
    label = f"Intervals: {settings()[INTERVAL_MASS]:.0%}"
    with st.popover(label, icon=":material/straighten:", type="tertiary", key="intervals"):
        choose(INTERVAL_MASS)
        choose(INTERVAL_KIND)
