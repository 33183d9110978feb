"""Says which of the visitor's choices are kept, but cannot apply just now."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.ui.session import current, store
from bfa_core.ui.text import literal
from bfa_core.wording import listed, quoted
from bfa_core.work.setting import Choice
from bfa_core.work.workspace import Workspace

# For one run of a page, which has a thread of its own.
_waiting: ContextVar[dict[str, Callable[[], None]]] = ContextVar("unused")


def start_afresh() -> None:
    _waiting.set({})


def note(what: str, clear: Callable[[], None]) -> None:
    _waiting.get()[what] = clear


def note_choice(choice: Choice, label: str = "", caption: Callable[[Any], str] = str) -> None:
    if choice.unused and not choice.setting.quiet:
        names = listed(quoted(caption(one)) for one in choice.unused)
        note(f"{names} under {label or choice.setting.label}", partial(_clear, choice, current()))


def _clear(choice: Choice, workspace: Workspace) -> None:
    if isinstance(choice.value, list):
        store(choice.setting, choice.value, workspace)
    else:
        workspace.settings.reset(choice.setting)


def say_unused() -> None:
    """Say here whatever has been noted since the last time."""
    noted = _waiting.get()
    start_afresh()

    def clear() -> None:
        for one in noted.values():
            one()

    # The container is always there, so that what follows keeps its place.
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if noted:
            words = literal("; ".join(noted))
            st.caption(f":material/pause_circle: **Kept, but not used just now:** {words}.", width="content")
            st.button(
                "Clear", key=f"clear:{list(noted)}", on_click=clear, type="tertiary", icon=":material/close:"
            )
