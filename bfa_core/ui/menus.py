"""Popovers that are filled only while they are open, since every widget slows each step of a slider."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

OPTIONS_LOOKS: dict[str, Any] = {"icon": ":material/tune:", "width": "stretch"}

_is_folded: ContextVar[bool] = ContextVar("is_folded", default=False)


@contextmanager
def menu(label: str, inner_width: int | None = None, **looks: Any) -> Iterator[bool]:
    """Yields whether it is open. If not, a setting's widget still returns its value, but is not drawn."""
    popover = st.popover(label, key=f"menu:{label}", on_change="rerun", **looks)
    before = _is_folded.set(not popover.open)
    try:
        with popover.container(width=inner_width) if popover.open and inner_width else popover:
            yield bool(popover.open)
    finally:
        _is_folded.reset(before)


def options_button() -> DeltaGenerator:
    """Always filled, for a page that draws it outside the part that a slider reruns."""
    return st.popover("Options", **OPTIONS_LOOKS)


def is_in_sight() -> bool:
    return not _is_folded.get()
