"""One visitor's state on the server. Nothing in it is shared, and all of it goes when they leave."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.work.dataset import Dataset
from bfa_core.work.desk import Desk
from bfa_core.work.names import Names
from bfa_core.work.setting import Setting, Settings
from bfa_core.work.workspace import Workspace


def desk() -> Desk:
    try:  # one lookup, as a page asks a hundred times
        return st.session_state["desk"]
    except KeyError:
        return st.session_state.setdefault("desk", Desk())


def current() -> Workspace:
    return desk().current


def current_data() -> Dataset:
    return current().data


def settings() -> Settings:
    return current().settings


def names() -> Names:
    return Names.of(current_data(), settings())


def store(setting: Setting, value: Any, workspace: Workspace | None = None) -> None:
    """Record the visitor's choice. A widget passes the workspace that it was drawn for."""
    workspace = workspace or current()
    workspace.settings[setting] = value
    workspace.touched |= not setting.quiet
    desk().chose(setting, value)


def is_newest(setting: Setting, at: float, workspace: Workspace) -> bool:
    """Whether an action, by the browser's clock, is the last on this setting. Messages can overtake."""
    times = st.session_state.setdefault("action times", {})
    if newest := at > times.get((workspace.token, setting), 0):
        times[workspace.token, setting] = at
    return newest


@contextmanager
def refusal_kept(lead: str = "Nothing was changed.") -> Iterator[None]:
    """For an action that can be refused. The page then says why, once."""
    try:
        yield
    except InputError as error:
        st.session_state["refusal"] = f"{lead} {error}"


def take_refusal() -> str | None:
    return st.session_state.pop("refusal", None)


def notes() -> list[str]:
    """What is not as it was in a file, a link or the browser's copy. They stay until they are dismissed."""
    return st.session_state.setdefault("notes", [])
