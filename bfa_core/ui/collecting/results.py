"""Shows an entry of the report as it was captured."""

from dataclasses import replace
from functools import partial

import streamlit as st

from bfa_core.export.capture import as_table
from bfa_core.export.screens import has_changed
from bfa_core.ui import text
from bfa_core.ui.collecting.arranging import attempt
from bfa_core.ui.components.chart import chart
from bfa_core.ui.components.table import table
from bfa_core.ui.session import desk
from bfa_core.ui.widgets import tied
from bfa_core.wording import quoted
from bfa_core.work.blocks import Blocks, Cells, Chart, Picture, Text
from bfa_core.work.collection import Entry


def show_result(entry: Entry) -> None:
    if not (result := entry.result):
        return
    number = desk().shelf.report.number(entry)
    _show(result.answer, f"the answer of entry {number}")
    if has_changed(entry.screen, desk().current, desk().kept.values()):
        changed = text.literal(
            f"{quoted(entry.screen.document['name'])} is now read or prepared differently."
        )
        st.markdown(
            f":orange[:material/history:] **{changed}** This entry still describes the data as they were: "
            f"{text.literal(result.data)}"
        )
    else:
        text.caption(f"Data: {result.data}")
    for position, detail in enumerate(result.details):
        state = tied(
            f"detail:{entry.id}:{position}", detail.included, partial(_include, entry.id, position), None
        )
        st.checkbox(text.literal(f"Include {quoted(detail.label)}"), detail.included, **state)
    folded = st.expander("Figures, tables and methods", key=f"folded:{entry.id}", on_change="rerun")
    if folded.open:
        with folded:
            included = (block for one in result.details if one.included for block in one.blocks)
            _show((*result.body, *included, Text(result.methods)), f"entry {number}")


def _include(entry_id: str, position: int, included: bool) -> None:
    shelf = desk().shelf
    if (entry := shelf.entry(shelf.report.id, entry_id)) and entry.result:
        details = tuple(
            replace(one, included=included) if n == position else one
            for n, one in enumerate(entry.result.details)
        )
        attempt(shelf.edit, shelf.report.id, entry_id, result=replace(entry.result, details=details))


def _show(blocks: Blocks, owner: str) -> None:
    for number, block in enumerate(blocks, 1):
        match block:
            case Text(tone="heading"):
                st.markdown(f"**{text.literal(block.text)}**")
            case Text(tone="note"):
                text.caption(block.text)
            case Text():
                text.say(block.text)
            case Cells():
                text.caption(block.caption)
                table(as_table(block), f"part {number} of {owner}")
            case Chart():
                chart(block.figure, f"part {number} of {owner}")
            case Picture():
                st.html(f'<img class="captured" alt="Diagram" src="data:image/png;base64,{block.png}">')
        if isinstance(block, Chart | Picture):
            text.caption(block.caption)
