"""Choose a guided walk."""

import streamlit as st

from bfa_core.ui.lesson_panel import go_to_stop
from bfa_core.work.lessons import LESSONS

st.markdown(
    "Each lesson has three short stops on the real pages, with something to try and something to notice."
)
for name, lesson in LESSONS.items():
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{lesson.title}**  \n{lesson.question}", width="stretch")
        st.button("Start", key=name, on_click=go_to_stop, args=(name, 0), type="primary")
st.caption(
    "Lessons use the examples, and leave your own data as they are. For a class, share the address of any "
    "stop: it opens the same screen for everyone."
)
