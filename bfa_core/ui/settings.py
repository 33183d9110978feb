"""Every choice a visitor has made, in one plain dictionary, and the widgets that edit it.

Widgets come and go with pages and tabs; the dictionary stays. A stored value that no longer suits
the data gives way to the widget's default.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from bfa_core.ui.text import literal
from bfa_core.ui.workspace import current


def settings() -> dict[str, Any]:
    return current().settings


def widget_state(key: str, value: object, picked: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and pass whatever the visitor picks to `picked`."""
    widget = f"widget:{key}"
    # Writing an unchanged value would undo whatever the visitor is typing just now.
    if widget not in st.session_state or st.session_state[widget] != value:
        st.session_state[widget] = value
    return {"key": widget, "on_change": lambda: picked(st.session_state[widget])}


def bound(key: str, value: object) -> dict[str, Any]:
    """Tie a widget to the setting `key`, of the data set that it was drawn for."""
    chosen = settings()
    return widget_state(key, value, lambda picked: chosen.update({key: picked}))


def _valid_choice[T](key: str, options: Sequence[T], default: T | None) -> T | None:
    for candidate in (settings().get(key, default), default):
        if candidate in options:
            return candidate
    return options[0] if options else None


def choose[T](label: str, options: Sequence[T], key: str, default: T | None = None, **extra: Any) -> T:
    return st.selectbox(literal(label), options, **bound(key, _valid_choice(key, options, default)), **extra)


def choose_optional(label: str, options: Sequence[str], key: str, **extra: Any) -> str | None:
    stored = settings().get(key)
    value = stored if stored in options else None
    extra.setdefault("placeholder", "None")
    return st.selectbox(literal(label), options, index=None, **bound(key, value), **extra)


def choose_several[T](
    label: str, options: Sequence[T], key: str, default: Sequence[T] = (), **extra: Any
) -> list[T]:
    value = [one for one in settings().get(key, default) if one in options]
    return st.multiselect(literal(label), options, **bound(key, value), **extra)


def switch[T](label: str, options: dict[T, str], key: str, default: T | None = None, **extra: Any) -> T:
    """A few options side by side. `options` maps each value to its caption."""
    value = _valid_choice(key, list(options), default)
    picked = st.segmented_control(
        literal(label),
        list(options),
        format_func=lambda option: literal(options[option]),
        required=True,
        **bound(key, value),
        **extra,
    )
    return next(iter(options)) if picked is None else picked


def toggle(label: str, key: str, default: bool = False, **extra: Any) -> bool:
    return st.toggle(literal(label), **bound(key, settings().get(key, default)), **extra)


def number(label: str, key: str, default: float, **extra: Any) -> float:
    value = float(settings().get(key, default))
    return st.number_input(literal(label), **bound(key, value), format="%.10g", **extra)


def optional_number(label: str, key: str, **extra: Any) -> float | None:
    return st.number_input(
        literal(label), value=None, **bound(key, settings().get(key)), format="%.10g", **extra
    )


def show_tabs(tabs: Mapping[str, Callable[[], None]], key: str) -> None:
    """Only the open tab is computed."""
    labels, chosen = list(tabs), settings()
    # To Streamlit, tabs with other labels are another widget, which would start on its first tab.
    widget = f"{key}:{'|'.join(labels)}"
    state = widget_state(
        widget, _valid_choice(key, labels, None), lambda picked: chosen.update({key: picked})
    )
    for label, tab in zip(labels, st.tabs(labels, **state), strict=True):
        if tab.open:
            with tab:
                tabs[label]()
