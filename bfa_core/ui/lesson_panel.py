"""The strip above a page that leads through a lesson."""

import streamlit as st

from bfa_core.ui import text
from bfa_core.ui.session import desk, settings
from bfa_core.work.declared import LESSON
from bfa_core.work.lessons import LESSONS

PLACES = [(name, position) for name, lesson in LESSONS.items() for position in range(len(lesson.stops))]


def go_to_stop(name: str, position: int) -> None:
    stop = LESSONS[name].stops[position]
    desk().open_analysis(stop.example, stop.analysis)
    settings()[LESSON] = name, position


def show_lesson() -> None:
    if settings()[LESSON] not in PLACES:
        return
    name, position = settings()[LESSON]
    lesson = LESSONS[name]
    stop, last = lesson.stops[position], position == len(lesson.stops) - 1
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="lesson"):
        st.markdown(
            f":material/school: **{lesson.title}, {position + 1} of {len(lesson.stops)}.** "
            f"**Try:** {text.literal(stop.to_try)}  \n**Notice:** {text.literal(stop.to_notice)}",
            width="stretch",
        )
        with st.container(horizontal=True, width=210, gap="xsmall", horizontal_alignment="right"):
            if position:
                st.button("Back", on_click=go_to_stop, args=(name, position - 1))
            if not last:
                st.button("Next", on_click=go_to_stop, args=(name, position + 1), type="primary")
            st.button("Finish" if last else "Leave", on_click=desk().leave_lesson)
