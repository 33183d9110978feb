"""Which data set a visitor is working on. Switching keeps each one's steps and settings.

Everything lives in the visitor's session, so nothing is shared and all of it goes when they leave.
"""

from collections.abc import Callable
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from typing import Any

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.export import saved
from bfa_core.export.earlier_reading import options_as_saved
from bfa_core.intake import Step, prepare
from bfa_core.site_files import SITE
from bfa_core.ui.dataset import LARGE_FILE, Dataset
from bfa_core.ui.examples import EXAMPLES, Analysis
from bfa_core.ui.long_work import heavy_work

OWN_DATA = "own"


@dataclass
class Workspace:
    data: Dataset
    settings: dict[str, Any]
    # Settings from a link or a file that no widget has checked yet.
    restored: set[str] = field(default_factory=set)


def workspaces() -> dict[str, Workspace]:
    return st.session_state.setdefault("workspaces", {})


def current_source() -> str:
    """An example's file name, or OWN_DATA."""
    return st.session_state.setdefault("source", next(iter(EXAMPLES)))


def current() -> Workspace:
    source = current_source()
    if source not in workspaces():
        workspaces()[source] = _example(source)
    return workspaces()[source]


def current_data() -> Dataset:
    return current().data


def _example(file_name: str, steps: tuple[Step, ...] = ()) -> Workspace:
    data = Dataset.read(file_name, (SITE / "data" / file_name).read_bytes(), steps)
    return Workspace(data, deepcopy(dict(EXAMPLES[file_name].settings)))


def switch_to(source: str, workspace: Workspace | None = None) -> None:
    # The interval is the visitor's choice, not the data set's.
    interval = {key: value for key, value in current().settings.items() if key.startswith("interval.")}
    if workspace:
        workspaces()[source] = workspace
    st.session_state["source"] = source
    current().settings |= interval


def open_analysis(file_name: str, analysis: Analysis) -> None:
    switch_to(file_name, _example(file_name, analysis.steps))
    current().settings |= deepcopy(analysis.settings)
    st.session_state["next page"] = analysis.page


def load_own(name: str, content: bytes) -> None:
    """A file that cannot be read replaces nothing."""
    try:
        if saved.is_saved(name, content):
            _reopen(content)
        else:
            switch_to(OWN_DATA, Workspace(Dataset.read(name, content), {}))
    except InputError as error:
        st.session_state["problem"] = f"“{name}” was not loaded, and the data in use are unchanged. {error}"


def _reopen(file: bytes) -> None:
    document, content = saved.load(file)
    steps = saved.steps_from_json(document.steps)
    with heavy_work if len(content) > LARGE_FILE else nullcontext():
        options, table, unchanged = options_as_saved(
            content, document.name, asdict(document.reading), document.table_fingerprint
        )
    data = Dataset(content, options, table, steps, prepare(table.frame, steps))
    switch_to(OWN_DATA, Workspace(data, {}, set(document.settings)))
    current().settings = document.settings
    st.session_state["next page"] = document.page
    if not unchanged:
        not_restored(
            "the table exactly as it was: this version reads the file differently, so check the Data page"
        )


def saved_file(here: Workspace, page: str) -> bytes:
    data = here.data
    return saved.save(data.content, data.table, data.options, data.steps, here.settings, page)


def not_restored(what: str) -> None:
    st.session_state.setdefault("not restored", []).append(what)


def take_not_restored() -> list[str]:
    return st.session_state.pop("not restored", [])


def take_next_page() -> str | None:
    """The page that the visitor's last action asked for."""
    if page := st.session_state.pop("next page", None):
        st.session_state["just opened"] = True
    return page


def take_just_opened() -> bool:
    return st.session_state.pop("just opened", False)


def change_data(change: Callable[[Dataset], Dataset]) -> None:
    """A change that fails leaves the data as they were."""
    workspace = current()
    try:
        before, workspace.data = workspace.data, change(workspace.data)
    except InputError as error:
        st.session_state["problem"] = f"Nothing was changed. {error}"
        return
    chosen = {
        one
        for value in workspace.settings.values()
        for one in (value if isinstance(value, list) else [value])
        if isinstance(one, str)
    }
    if gone := [name for name in before.usable if name in chosen and name not in workspace.data.usable]:
        st.session_state["problem"] = (
            f"An analysis used “{gone[0]}”, which is now gone. Check the columns chosen on its page."
        )


def take_problem() -> str | None:
    """Why the visitor's last action was refused. It is shown once."""
    return st.session_state.pop("problem", None)
