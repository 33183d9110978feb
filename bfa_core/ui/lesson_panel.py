"""The strip above a page, which leads through a lesson or adds a step to one."""

import streamlit as st

from bfa_core.export.screens import screen_of
from bfa_core.ui import text
from bfa_core.ui.collecting.revising import copy_of, show_revising, tell
from bfa_core.ui.session import current, desk, refusal_kept, settings
from bfa_core.wording import counted
from bfa_core.work.collection import MAX_NOTE, MAX_TITLE, Collection, Entry
from bfa_core.work.declared import LESSON
from bfa_core.work.lessons import LESSONS


def go_to_stop(name: str, position: int) -> None:
    """`name` is that of a lesson that comes with the dashboard, or the id of one on the visitor's shelf."""
    own = desk().shelf.collections.get(name)
    with refusal_kept(f"Step {position + 1} was not opened."):
        if name in LESSONS:
            stop = LESSONS[name].stops[position]
            workspace, page = desk().set_up(stop.example, stop.analysis), stop.analysis.page
        elif own and position < len(own.entries):
            workspace, page = copy_of(screen := own.entries[position].screen), screen.page
        else:
            return
        workspace.settings[LESSON] = name, position
        desk().borrow(workspace, page, "lesson")


def show_lesson() -> None:
    st.session_state["last screen"] = st.session_state["page"]
    if not _show_stop() and not show_revising() and (lesson := desk().lesson_built):
        _offer_step(lesson)


def _stops(name: str) -> tuple[str, list[tuple[str, list[str]]]]:
    """A lesson's title, and each stop's heading and lines in Markdown."""
    if lesson := LESSONS.get(name):
        return lesson.title, [
            ("", [f"**Try:** {text.literal(one.to_try)}", f"**Notice:** {text.literal(one.to_notice)}"])
            for one in lesson.stops
        ]
    own = desk().shelf.collections.get(name) or Collection("lesson")
    # A student's file opens at the first step, so that one also says what the lesson is about.
    notes = [one.note if n else f"{own.note}\n{one.note}" for n, one in enumerate(own.entries)]
    return own.name, [
        (one.title.strip(), [text.literal(line) for line in note.splitlines() if line.strip()])
        for one, note in zip(own.entries, notes, strict=True)
    ]


def _show_stop() -> bool:
    if LESSON not in settings():
        return False
    name, position = settings()[LESSON]
    title, stops = _stops(name)
    if position not in range(len(stops)):
        return False
    (heading, lines), last = stops[position], position == len(stops) - 1
    place = f"{title}, {position + 1} of {len(stops)}{f': {heading}' if heading else ''}"
    with st.container(border=True, gap="xxsmall", key="lesson"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f":material/school: **{text.literal(place)}**", width="stretch")
            # Always three, so that Next stays under the pointer.
            st.button("Back", on_click=go_to_stop, args=(name, position - 1), disabled=not position)
            st.button("Next", on_click=go_to_stop, args=(name, position + 1), type="primary", disabled=last)
            st.button("Finish" if last else "Leave", on_click=desk().leave_lesson, width=76)
        if lines:
            st.markdown("  \n".join(lines))
    return True


def _offer_step(lesson: Collection) -> None:
    # New keys for each step, which close the popover and empty its boxes.
    key = f"step:{lesson.id}:{st.session_state.get('steps added', 0)}"
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="strip"):
        so_far = f"**{text.literal(lesson.name)}** has {counted(len(lesson.entries), 'step')} so far."
        st.markdown(f":material/school: {so_far}", width="stretch")
        popover = st.popover("Add this screen as a step", icon=":material/add:", type="primary", key=key)
        with popover, st.container(width=460):
            st.text_input("Heading", key=f"{key}:title", max_chars=MAX_TITLE, placeholder="Optional")
            hint = "What should they try, and what should they notice?"
            st.text_area("Note for students", key=f"{key}:note", max_chars=MAX_NOTE, placeholder=hint)
            st.button("Add step", key=f"{key}:add", on_click=_add_step, args=(lesson.id, key), type="primary")
        st.button("Back to the lesson", on_click=setattr, args=(desk(), "next_page", "lessons"))


def _add_step(lesson_id: str, key: str) -> None:
    state, here, shelf = st.session_state, current(), desk().shelf
    title, note = state[f"{key}:title"][:MAX_TITLE], state[f"{key}:note"][:MAX_NOTE]
    step = Entry(screen_of(here, state["page"]), title, note)
    with refusal_kept("The step was not added."):
        if (lesson := shelf.collections.get(lesson_id)) and step not in lesson.entries[-1:]:
            shelf.add(lesson_id, step, here.data.content)
            tell(f"Added as step {len(lesson.entries) + 1}.")
        state["steps added"] = state.get("steps added", 0) + 1
