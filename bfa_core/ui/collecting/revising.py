"""Opens an entry or a step again, and updates it from the screen."""

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.export import screens
from bfa_core.ui import text
from bfa_core.ui.session import current, desk, notes, refusal_kept, store
from bfa_core.wording import quoted
from bfa_core.work.collection import Collection, Entry, Result, Screen
from bfa_core.work.declared import TAB
from bfa_core.work.workspace import Workspace


def tell(message: str) -> None:
    """Say it briefly, once the page is drawn again."""
    st.session_state.setdefault("told", []).append(message)


def show_told() -> None:
    for message in st.session_state.pop("told", ()):
        st.toast(text.literal(message), icon=":material/check:")


def copy_of(screen: Screen) -> Workspace:
    read = [one.data for one in desk().workspaces.values()]
    opened = screens.opened(screen, desk().shelf.files[screen.digest], read)
    notes().extend(note for note in opened.notes if note not in notes())
    return opened.workspace


def open_entry(key: str, entry_id: str) -> None:
    if entry := desk().shelf.entry(key, entry_id):
        with refusal_kept(f"{quoted(entry.name)} was not opened."):
            workspace = copy_of(entry.screen)
            if not desk().has_room(workspace.data.size):
                raise InputError("The list of data sets is full. Remove one on the Data page.")
            desk().borrow(workspace, entry.screen.page, "copy")
            desk().revising = key, entry_id


def begin_update(key: str, entry_id: str) -> None:
    """Go to the entry's page as it is set up now, so that the visitor sees what would replace it."""
    if entry := desk().shelf.entry(key, entry_id):
        desk().revising, desk().next_page = (key, entry_id), entry.screen.page
        # On the Data page, only one tab has something to add.
        tab = entry.screen.document["settings"].get(TAB["data"].name)
        if entry.result and entry.screen.page == "data" and isinstance(tab, str):
            store(TAB["data"], tab)


def entry_revised(collection: Collection) -> Entry | None:
    revising = desk().revising
    return desk().shelf.entry(*revising) if revising and revising[0] == collection.id else None


def update_entry(result: Result | None = None) -> None:
    if revising := desk().revising:
        here = current()
        screen = screens.screen_of(here, st.session_state["page"])
        desk().shelf.update(*revising, screen, result, here.data.content)
        if desk().in_use == desk().borrowed:
            here.touched = False  # the entry now holds all that the copy does
        _close()


def _close() -> None:
    key, _ = desk().revising or ("", "")
    desk().next_page = "report" if key == desk().shelf.report.id else "lessons"
    if desk().in_use == desk().borrowed and current().touched:
        tell(f"Your changes stay in the list of data, as {quoted(current().title)}.")
    desk().give_back()


def _update_step() -> None:
    with refusal_kept("The lesson is unchanged."):
        update_entry()


def show_revising() -> bool:
    """Whether an entry or a step is being revised."""
    revising = desk().revising
    if not revising or not (entry := desk().shelf.entry(*revising)):
        return False
    collection = desk().shelf.collections[revising[0]]
    what = f"{collection.unit} {collection.number(entry)}"
    how = (
        "This is a copy, so your own set-up is untouched."
        if desk().in_use == desk().borrowed
        else "This is your current screen."
    )
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="strip"):
        st.markdown(
            f":material/edit: **{text.literal(f'{what.capitalize()}: {entry.name}.')}** {how} "
            f"The {collection.unit} changes only if you click Update {what}.",
            width="stretch",
        )
        if collection.kind == "lesson":
            st.button(f"Update {what}", on_click=_update_step, icon=":material/sync:", type="primary")
        st.button(f"Back to the {collection.kind}", on_click=_close)
    return True
