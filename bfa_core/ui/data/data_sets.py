"""The list of data sets: adding to it, choosing from it, saving and removing."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from bfa_core.errors import InputError
from bfa_core.export import reopening, saved
from bfa_core.intake import Reshape, preview
from bfa_core.ui import text, visit
from bfa_core.ui.collecting import carrying
from bfa_core.ui.collecting.revising import tell
from bfa_core.ui.components.download import download
from bfa_core.ui.data.reading import format_controls
from bfa_core.ui.lesson_panel import go_to_stop
from bfa_core.ui.session import desk, notes
from bfa_core.ui.widgets import select
from bfa_core.wording import counted, quoted
from bfa_core.work.cases import counting_step
from bfa_core.work.dataset import Dataset
from bfa_core.work.desk import MAX_BYTES, MAX_DATA_SETS, Arrival
from bfa_core.work.workspace import Workspace


def picker() -> None:
    select("Data in use", "source", desk().titles, desk().in_use, lambda key: desk().switch_to(key), of=None)


def about(workspace: Workspace) -> str:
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


def uploader() -> None:
    # A new key empties the box, so that it never reports a file twice and the same one can be added again.
    key = f"upload:{st.session_state.get('uploads', 0)}"

    def uploaded() -> None:
        # A late message can name the file again, once it has been removed.
        if isinstance(file := st.session_state[key], UploadedFile):
            arrive(file.name, file.getvalue())
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
            if Runtime.exists() and (run := get_script_run_ctx()):
                Runtime.instance().uploaded_file_mgr.remove_file(run.session_id, file.file_id)  # type: ignore[attr-defined]

    hint = "CSV or other delimited text, Excel, ODS, SPSS or Stata, up to 200 MB. It joins the list above."
    st.file_uploader("Upload data or a saved analysis", key=key, on_change=uploaded, help=hint)


def paste_box(height: int) -> None:
    label = "Copy cells from a spreadsheet, with their column names, and paste them here"
    st.text_area(label, height=height, key="pasted", persist_state="session")

    def use() -> None:
        arrive("pasted cells", st.session_state["pasted"].encode())
        st.session_state["pasted"] = ""

    st.button("Use these cells", type="primary", on_click=use)


def arrive(name: str, content: bytes) -> None:
    desk().arrival = Arrival(name, content)


def admit_arrival() -> None:
    """Read the file that is waiting, unless it has been refused or still has no room."""
    arrival = desk().arrival
    if arrival is None or arrival.refusal or not desk().has_room(arrival.needs):
        return
    try:
        with st.spinner(text.literal(f"Reading {arrival.name}…")):
            opened, page = _read(arrival)
    except InputError as error:
        arrival.refusal = str(error)
        return
    arrival.needs = opened.workspace.data.size
    if desk().arrival is arrival and desk().has_room(arrival.needs):
        desk().arrival, desk().next_page = None, page
        _admit(opened)


def _admit(opened: reopening.Reopened) -> None:
    taken, left = carrying.take(desk(), opened.collected)
    if opened.collected.play and taken:
        desk().stop_building()
        go_to_stop(taken[0], 0)
        return
    desk().add(opened.workspace)
    notes().extend(opened.notes + left)
    for key in taken:
        one = desk().shelf.collections[key]
        tell(f"{quoted(one.name)} is on the {'Report' if one.kind == 'report' else 'Lessons'} page.")


def _read(arrival: Arrival) -> tuple[reopening.Reopened, str | None]:
    if saved.is_saved(arrival.name, arrival.content):
        return reopening.from_file(arrival.content)
    data = Dataset.read(arrival.name, arrival.content, **arrival.options)
    return reopening.Reopened(desk().with_usual(Workspace(arrival.name, data)), []), None


def show_arrival() -> None:
    """A file that could not join the list stays here, with what would let it in."""
    if not (arrival := desk().arrival):
        return
    with st.container(border=True, gap="small"):
        if arrival.refusal:
            text.problem(
                f"{quoted(arrival.name)} was not loaded, and your other data are unchanged. {arrival.refusal}"
            )
            _offer_other_readings(arrival)
        else:
            text.warning(
                f"There is no room for {quoted(arrival.name)}: the list holds up to {MAX_DATA_SETS} data "
                f"sets, and {MAX_BYTES // 2**20} MB in memory. It is added as soon as you "
                "remove enough of these."
            )
            list_data_sets(desk().own, "room")
        st.button(
            "Discard this file", on_click=setattr, args=(desk(), "arrival", None), icon=":material/close:"
        )


def _offer_other_readings(arrival: Arrival) -> None:
    if saved.is_saved(arrival.name, arrival.content):
        return
    seen = preview(arrival.content, **arrival.options)

    def reread(**changed: Any) -> None:
        desk().arrival = replace(arrival, options=arrival.options | changed, refusal=None)

    if seen.format.kind:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            format_controls(seen.format, reread, f"refused:{id(arrival.content)}")
    if seen.lines:
        st.code("\n".join(seen.lines), language=None, line_numbers=True, height=190)


def save_button(workspace: Workspace, label: str, key: str, **looks: Any) -> None:
    page = st.session_state["page"]
    name = f"{Path(workspace.data.table.name).stem}{saved.SUFFIX}"
    shelf = desk().shelf

    def build() -> bytes:
        return reopening.to_file(workspace, page, carrying.saved_with(shelf, workspace, whole=key == "main"))

    download(label, build, name, key=f"save:{key}", **looks)


def save_buttons() -> None:
    """While the visitor looks at an example, it is still their own work that they mean to save."""
    here, own = desk().current, desk().workspaces.get(desk().last_own or "")
    if own and not here.is_own:
        save_button(own, "Save analysis", "main", kind="primary", wide=True)
        text.caption(f"That saves {quoted(own.title)}. {carrying.also_saved(desk().shelf, own)}")
        save_button(here, f"Save this {'example' if here.example else 'copy'}", "example", kind="tertiary")
    else:
        save_button(here, "Save analysis", "main", kind="secondary" if here.example else "primary", wide=True)
        if also := carrying.also_saved(desk().shelf, here):
            text.caption(also)


def keeping() -> None:
    # The key changes once everything is forgotten, which closes the popover.
    key = f"forget:{st.session_state.get('forgotten')}:{bool(desk().kept)}"
    popover = st.popover("Keep or forget my data", icon=":material/lock:", type="tertiary", key=key)
    with popover, st.container(width=340):
        visit.keep_switch()
        st.caption(
            "Off, your work survives a reload but goes with this tab. On, it is there for anyone who opens "
            "the dashboard in this browser."
        )
        st.button("Forget everything", on_click=visit.forget, icon=":material/delete:")
        st.caption(
            "That removes all your data sets and settings from the server and this browser, in all its tabs. "
            "Files that you have saved are not affected."
        )
    visit.keep_status()


def list_data_sets(workspaces: dict[str, Workspace], place: str) -> None:
    for key, workspace in workspaces.items():
        data = workspace.data
        with st.container(horizontal=True, vertical_alignment="center"):
            facts = f"{counted(len(data.frame), 'row')}, {counted(len(data.steps), 'step')}"
            kind = "example" if workspace.example else f"{max(data.size / 2**20, 0.1):,.1f} MB"
            st.markdown(f"**{text.literal(workspace.title)}** · {facts}, {kind}", width="stretch")
            in_use = key == desk().in_use
            label = "In use" if in_use else "Use"
            st.button(
                label, key=f"use:{place}:{key}", on_click=desk().switch_to, args=(key,), disabled=in_use
            )
            save_button(workspace, "Save", f"{place}:{key}")
            with st.popover("Remove", icon=":material/delete:", key=f"remove:{place}:{key}"):
                text.say(f"Remove {quoted(workspace.title)}, with its steps and settings?")
                if any(data.table.digest in one.sources for one in desk().shelf.kept):
                    st.caption(
                        "What you added to the report or a lesson stays there, with a copy of the data."
                    )
                st.button(
                    "Yes, remove it",
                    key=f"yes:{place}:{key}",
                    on_click=desk().remove,
                    args=(key,),
                    type="primary",
                )
