"""The list of a report's entries or a lesson's steps, with their titles, notes and order."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.ui import text
from bfa_core.ui.collecting.revising import begin_update, open_entry
from bfa_core.ui.session import desk, refusal_kept
from bfa_core.ui.widgets import tied
from bfa_core.work.collection import MAX_NOTE, MAX_TITLE, Collection, Entry


def attempt(action: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
    with refusal_kept():
        action(*arguments, **keywords)


def _title(label: str, owner: str, value: str, change: Callable[..., None], **looks: Any) -> None:
    state = tied(f"title:{owner}", value, lambda title: attempt(change, title=title[:MAX_TITLE]), None)
    st.text_input(label, value, max_chars=MAX_TITLE, **state, **looks)


def _note(label: str, owner: str, value: str, change: Callable[..., None], **looks: Any) -> None:
    state = tied(f"note:{owner}", value, lambda note: attempt(change, note=note[:MAX_NOTE]), None)
    st.text_area(label, value, max_chars=MAX_NOTE, height="content", **state, **looks)


def describe(collection: Collection, note_label: str) -> None:
    change = partial(desk().shelf.describe, collection.id)
    left, right = st.columns([2, 3])
    with left:
        label = f"Title of the {collection.kind}"
        _title(label, collection.id, collection.title, change, placeholder=collection.name)
    with right:
        _note(note_label, collection.id, collection.note, change, placeholder="Optional")


def offer_undo(kind: str) -> None:
    # The container is always there, so that what follows keeps its place.
    with st.container(horizontal=True, vertical_alignment="center"):
        if loss := desk().shelf.last_loss(kind):
            st.caption(text.literal(loss.what), width="content")
            undo = desk().shelf.undo, loss
            st.button("Undo", key=f"undo:{id(loss)}", on_click=attempt, args=undo, icon=":material/undo:")


def list_entries(collection: Collection, note_label: str, show: Callable[[Entry], None]) -> None:
    undo_at = _place_of_undo(collection)
    for number, entry in enumerate(collection.entries, 1):
        if number - 1 == undo_at:
            offer_undo(collection.kind)
        owner = f"{collection.id}:{entry.id}"
        change = partial(desk().shelf.edit, collection.id, entry.id)
        with st.container(border=True, gap="xsmall", key=f"entry:{owner}"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown(f"**{number}**", width=24)
                label = f"Title of {collection.unit} {number}"
                _title(
                    label, owner, entry.title, change, label_visibility="collapsed", placeholder=entry.name
                )
                _actions(collection, entry)
            show(entry)
            label = f"{note_label} on {collection.unit} {number}"
            _note(label, owner, entry.note, change, label_visibility="collapsed", placeholder=note_label)
    if undo_at == len(collection.entries):
        offer_undo(collection.kind)


def _place_of_undo(collection: Collection) -> int:
    """Where a removed entry was, since in a long list the top is out of sight."""
    loss = desk().shelf.last_loss(collection.kind)
    if (
        loss
        and loss.entry_id
        and loss.before.id == collection.id
        and collection.position(loss.entry_id) is None
    ):
        return min(loss.before.position(loss.entry_id) or 0, len(collection.entries))
    return 0


def _actions(collection: Collection, entry: Entry) -> None:
    shelf, position = desk().shelf, collection.number(entry) - 1

    def button(label: str, icon: str, action: Callable[..., None], *more: Any, **looks: Any) -> None:
        key, arguments = f"{label}:{collection.id}:{entry.id}", (action, collection.id, entry.id, *more)
        st.button(label, key=key, icon=f":material/{icon}:", on_click=attempt, args=arguments, **looks)

    button("Up", "arrow_upward", shelf.move, position - 1, disabled=position == 0)
    button("Down", "arrow_downward", shelf.move, position + 1, disabled=entry is collection.entries[-1])
    button(
        "Open again",
        "open_in_new",
        open_entry,
        help="See this screen again, on a copy of its data and settings.",
    )
    button(
        "Update", "sync", begin_update, help="Go to its page as you have it now, and replace it from there."
    )
    button("Remove", "delete", shelf.remove)
