"""Choose a guided walk, or make one."""

import re
from dataclasses import replace

import streamlit as st

from bfa_core.export import reopening, saved
from bfa_core.ui import text
from bfa_core.ui.collecting import arranging
from bfa_core.ui.components.download import download
from bfa_core.ui.lesson_panel import go_to_stop
from bfa_core.ui.session import desk
from bfa_core.wording import counted, listed, quoted
from bfa_core.work.collection import Collection, Entry
from bfa_core.work.lessons import LESSONS


def choose_lesson() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "A lesson leads through the real pages, and leaves your own work as it is.", width="stretch"
        )
        st.button("Make a lesson", on_click=arranging.attempt, args=(begin_lesson,), icon=":material/add:")
    arranging.offer_undo("lesson")
    for own in desk().shelf.lessons:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            about = f"{counted(len(own.entries), 'step')}. {own.note}"
            st.markdown(f"**{text.literal(own.name)}**  \n{text.literal(about)}", width="stretch")
            st.button("Remove", key=f"remove:{own.id}", on_click=remove_lesson, args=(own.id,))
            st.button("Edit", key=f"edit:{own.id}", on_click=setattr, args=(desk(), "building", own.id))
            start = own.id, 0
            st.button(
                "Start", key=own.id, on_click=go_to_stop, args=start, type="primary", disabled=not own.entries
            )
    for name, lesson in LESSONS.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{lesson.title}**  \n{lesson.question}", width="stretch")
            st.button("Start", key=name, on_click=go_to_stop, args=(name, 0), type="primary")
    st.caption(
        "To open a lesson that you were given, upload its file. In those that come with the dashboard, the "
        "address of any step opens the same screen for everyone."
    )


def begin_lesson() -> None:
    desk().give_back()
    desk().building = desk().shelf.take(Collection("lesson"), {})


def remove_lesson(key: str) -> None:
    if desk().is_playing(key):
        desk().give_back()
    desk().shelf.discard(key)


def edit_lesson(lesson: Collection) -> None:
    if desk().is_playing(lesson.id):
        # Its steps may be about to move, which would part the open screen from its note.
        desk().give_back()
        st.rerun()
    shelf = desk().shelf
    st.markdown(
        "**To add a step,** set up any page as students should see it, then click **Add this screen as a "
        "step** at its top."
    )
    arranging.describe(lesson, "What it is about")
    with st.container(horizontal=True, vertical_alignment="center"):
        if lesson.entries:
            name = re.sub(r"\W+", "_", lesson.name).strip("_")[:60] or "lesson"
            download(
                "Download for students",
                lambda: reopening.lesson_file(shelf.collections.get(lesson.id, lesson), shelf.files),
                f"{name}{saved.SUFFIX}",
                kind="primary",
            )
            st.button("Preview", on_click=go_to_stop, args=(lesson.id, 0), icon=":material/play_arrow:")
        st.button(
            "Set up the next step" if lesson.entries else "Set up the first step",
            on_click=setattr,
            args=(desk(), "next_page", st.session_state.get("last screen", "correlation")),
            icon=":material/add:",
            type="secondary" if lesson.entries else "primary",
        )
        if from_report := steps_from_report(lesson):
            label = f"Add {counted(len(from_report), 'step')} from the report"
            st.button(label, on_click=arranging.attempt, args=(add_steps, lesson.id, from_report))
        st.button("Done", on_click=desk().stop_building, icon=":material/check:")
    if names := list(dict.fromkeys(quoted(one.document["name"]) for one in lesson.sources.values())):
        text.caption(
            f"Students upload the file like data, and it opens at step 1. It holds all of {listed(names)}, "
            "even rows and columns that no step shows, and nothing else of yours."
        )
    arranging.list_entries(lesson, "Note for students", show_step)


def steps_from_report(lesson: Collection) -> list[Entry]:
    entries = desk().shelf.report.entries
    return [replace(one, result=None) for one in entries if lesson.position(one.id) is None]


def add_steps(key: str, steps: list[Entry]) -> None:
    shelf = desk().shelf
    for step in steps:
        if not shelf.entry(key, step.id):
            shelf.add(key, step, shelf.files[step.screen.digest])


def show_step(step: Entry) -> None:
    document, page = step.screen.document, step.screen.page
    tab = document["settings"].get(f"{page}.tab")
    steps = counted(len(document["steps"]), "preparation step") if document["steps"] else ""
    text.caption(" · ".join(str(one) for one in (page.capitalize(), tab, document["name"], steps) if one))


if lesson_built := desk().lesson_built:
    edit_lesson(lesson_built)
else:
    choose_lesson()
