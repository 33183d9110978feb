"""Draws a view's parts on the page."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from bfa_core.ui import text, unused, widgets
from bfa_core.ui.components.chart import chart
from bfa_core.ui.components.export import diagram_export
from bfa_core.ui.components.live_slider import live_slider
from bfa_core.ui.components.table import table
from bfa_core.ui.menus import menu
from bfa_core.ui.session import current, desk, store
from bfa_core.views import parts
from bfa_core.work.setting import Setting
from bfa_core.work.workspace import Workspace

type Slots = Mapping[str, Callable[..., None]]


def show(shown: Iterable[parts.Part], name: str, slots: Slots | None = None) -> None:
    """`name` tells these parts from others on the page. `slots` holds the page's own editors."""
    _Drawing(name, slots or {}, current()).each(shown)


@dataclass
class _Drawing:
    name: str
    slots: Slots
    workspace: Workspace
    numbers: count = field(default_factory=count)

    def key(self) -> str:
        return f"{self.name}-{next(self.numbers)}"

    def each(self, shown: Iterable[parts.Part]) -> None:
        for part in shown:
            self.draw(part)
            if isinstance(part, parts.Control | parts.Line):
                unused.say_unused()

    def draw(self, part: parts.Part) -> None:
        match part:
            case parts.Words(paragraphs=[_, *_]):
                _words(part, self.key())
            case parts.Figure():
                clicked = partial(self.clicked, part) if part.on_click else None
                titled = partial(self.titled, part.titles) if part.titles else None
                chart(part.figure, part.name, clicked, part.leads_to_top, part.wide, titled)
            case parts.Table():
                table(part, self.key())
            case parts.Diagram():
                _diagram(part)
            case parts.Notation():
                st.latex(part.latex)
                st.markdown(
                    "  \n".join(f"${symbol}$: {text.literal(one)}" for symbol, one in part.legend.items())
                )
            case parts.Control():
                show_control(part)
            case parts.Button():
                key, action = f"{self.name}:{part.label}", (part.changes, part.then_open, part.leads_to_top)
                st.button(text.literal(part.label), key=key, on_click=self.change, args=action, **part.looks)
            case parts.Unused():
                unused.note(part.what, partial(self.change, part.changes))
            case parts.Slot():
                self.slots[part.name](*part.arguments)
            case parts.Line():
                with st.container(horizontal=True, vertical_alignment="bottom"):
                    for one in part.parts:
                        self.draw(one)
            case parts.Columns():
                self.columns(part)
            case parts.Folded() if part.icon:
                with menu(part.label, icon=f":material/{part.icon}:", type="tertiary"):
                    self.each(part.parts)
            case parts.Folded():
                with st.expander(text.literal(part.label)):
                    self.each(part.parts)

    def columns(self, part: parts.Columns) -> None:
        widths = part.widths or len(part.columns)
        places = st.columns(widths, gap="medium", vertical_alignment="center" if part.centred else "top")
        for place, column in zip(places, part.columns, strict=True):
            with place, st.container(gap="xsmall"), text.problems_shown():
                self.each(column)

    def change(self, changes: parts.Changes, then_open: str | None = None, whole: bool = False) -> None:
        for setting, value in changes.items():
            store(setting, value, self.workspace)
        if then_open:
            desk().next_page = then_open
        if then_open or whole:
            st.rerun()

    def titled(self, setting: Callable[[], Setting], titles: Any) -> None:
        store(setting(), titles, self.workspace)
        if not titles:
            self.workspace.settings.reset(setting())

    def clicked(self, figure: parts.Figure, point: Any) -> None:
        self.change(figure.on_click(point) if figure.on_click else {})
        if figure.leads_to_top:
            st.rerun()  # the whole page, since the controls above the result change too


_CONTROLS: Mapping[str, Callable[..., object]] = {
    "one": widgets.show_choice,
    "several": widgets.show_choices,
    "switch": widgets.show_switch,
    "number": widgets.show_number,
    "slider": lambda choice, **looks: live_slider(choice.setting, **looks),
}


def show_control(control: parts.Control) -> Any:
    return _CONTROLS[control.kind](control.choice, **control.looks)


def _words(part: parts.Words, key: str) -> None:
    lines = [text.literal(one) for one in part.paragraphs]
    body = "\n\n".join(lines)
    match part.tone:
        case "answer":
            st.container(key=f"headline-{key}").markdown(body)
        case "plain":
            st.markdown(body, help=part.help)
        case "heading":
            st.markdown("  \n".join([f"**{lines[0]}**", *lines[1:]]))
        case "note" | "hint":
            st.caption(body, help=part.help)
        case "notice" | "prompt":
            text.notices(part.paragraphs)
        case "warning":
            text.warning(*part.paragraphs)
        case "problem":
            text.problem(*part.paragraphs)
        case "success":
            st.success(body, icon=":material/check:")


def _diagram(part: parts.Diagram) -> None:
    st.graphviz_chart(part.dot, alt=f"Diagram: {part.name}")
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(part.caption, help=part.legend)
        diagram_export(part.dot, part.name)
