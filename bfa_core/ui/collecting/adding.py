"""The Add to report button."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.export import capture
from bfa_core.export.screens import screen_of
from bfa_core.ui.collecting.revising import entry_revised, tell, update_entry
from bfa_core.ui.session import current, desk, refusal_kept
from bfa_core.views.parts import Part
from bfa_core.views.view import Analysis, Context
from bfa_core.wording import listed, quoted
from bfa_core.work.collection import Detail, Entry, Result

type OpenTab = Callable[[], Detail | None]


def add_to_report(title: str, parts: Callable[[], Iterable[Part]], methods: str = "") -> None:
    """For something that is no fitted model, such as a table. `parts` is called on the click."""
    _buttons(lambda: capture.result_of(current(), title, (), parts(), methods), lambda: None)


def add_analysis(subject: Analysis, context: Context) -> None:
    page = st.session_state["page"]
    _buttons(
        lambda: capture.in_brief(current(), subject, context),
        partial(capture.open_tab, subject, context, page),
    )


def _buttons(result: Callable[[], Result], open_tab: OpenTab) -> None:
    # Acting within the run, and not in a callback, captures the very result that this run shows.
    report = desk().shelf.report
    adds = st.button("Add to report", key="add-to-report", icon=":material/playlist_add:")
    revised = entry_revised(report)
    updates = revised and st.button(
        f"Update entry {report.number(revised)}", key="update-entry", icon=":material/sync:", type="primary"
    )
    if not (adds or updates):
        return
    with refusal_kept("The report is unchanged."):
        if revised and updates:
            _update(revised, result(), open_tab)
        else:
            _add(result(), open_tab)
    st.rerun()  # the whole page, which also brings the browser's copy up to date


def _add(result: Result, open_tab: OpenTab) -> None:
    shelf, here = desk().shelf, current()
    screen = screen_of(here, st.session_state["page"])
    alike = (
        one for one in shelf.report.entries if (one.result, one.screen.digest) == (result, screen.digest)
    )
    if (entry := next(alike, None)) is None:
        shelf.add(shelf.report.id, entry := Entry(screen, result.title, result=result), here.data.content)
        tell(f"Added as entry {shelf.report.number(entry)} on the Report page.")
        # Afterwards, since a slow tab can be interrupted.
        with suppress(InputError):
            _attach(entry, open_tab())
    elif (tab := open_tab()) and _attach(entry, replace(tab, included=True)):
        tell(f"Added {quoted(tab.label)} to entry {shelf.report.number(entry)} on the Report page.")
    else:
        tell(f"This is already entry {shelf.report.number(entry)} on the Report page.")


def _attach(entry: Entry, tab: Detail | None) -> bool:
    """Whether the entry did not have it yet."""
    if not (tab and entry.result) or tab.blocks in (one.blocks for one in entry.result.details):
        return False
    shelf = desk().shelf
    shelf.edit(shelf.report.id, entry.id, result=replace(entry.result, details=(*entry.result.details, tab)))
    return True


def _update(entry: Entry, result: Result, open_tab: OpenTab) -> None:
    """The entry's earlier tabs go, since they were of its earlier result."""
    included = [one.label for one in entry.result.details if one.included] if entry.result else []
    if tab := open_tab():
        result = replace(result, details=(replace(tab, included=tab.label in included),))
    update_entry(result)
    if gone := [label for label in included if not tab or label != tab.label]:
        tell(f"{listed(map(quoted, gone))} went with the earlier result. Add a tab again to keep it.")
