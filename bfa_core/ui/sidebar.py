"""Under the list of pages: the data in use, and one click away the interval and the browser's copy."""

import streamlit as st

from bfa_core.ui.data import data_sets
from bfa_core.ui.session import current, desk, settings
from bfa_core.ui.widgets import choose
from bfa_core.work import question
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS


def draw_sidebar(is_start: bool) -> None:
    # Each part has a place of its own, or one that moved would show twice until a slow page is complete.
    with st.sidebar, st.container(gap="xsmall"):
        data, saving, folded = st.container(gap="xsmall"), st.container(gap="xxsmall"), st.container(gap=None)
    interval, keeping = folded.container(), folded.container(gap=None)
    with keeping:
        data_sets.keeping()
    # On Start, a newcomer has not asked for the example that the other pages would show.
    if is_start and desk().is_blank:
        return
    with data:
        data_sets.picker()
        if not is_start:  # which has a larger uploader
            data_sets.uploader()
            if current().is_own and settings()[question.OUTCOME] is None:
                st.page_link("pages/start.py", label="What do you want to know?", icon=":material/help:")
    with saving:
        data_sets.save_buttons()
    with interval:
        _interval()


def _interval() -> None:
    label = f"Intervals: {settings()[INTERVAL_MASS]:.0%}"
    with st.popover(label, icon=":material/straighten:", type="tertiary", key="intervals"):
        choose(INTERVAL_MASS)
        choose(INTERVAL_KIND)
