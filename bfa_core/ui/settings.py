"""Every choice a visitor has made, in one plain dictionary, and the widgets that edit it.

Widgets come and go with pages and tabs; the dictionary stays. A stored value that no longer suits
the data gives way to the widget's default.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from bfa_core.ui.text import literal, problems_shown
from bfa_core.ui.workspace import current, not_restored

LARGEST = 1e120


def settings() -> dict[str, Any]:
    return current().settings


def widget_state(key: str, value: object, picked: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and pass whatever the visitor picks to `picked`.

    Give the widget `value` as its default too. One in a closed popover is not yet there to be told, and
    when it appears it starts on its default and reports that as the visitor's choice.
    """
    widget = f"widget:{key}"
    # Writing an unchanged value would undo whatever the visitor is typing just now.
    if widget not in st.session_state or st.session_state[widget] != value:
        st.session_state[widget] = value
    return {"key": widget, "on_change": lambda: picked(st.session_state[widget])}


def select[T](
    label: str, options: Sequence[T], key: str, value: T | None, picked: Callable[[Any], None], **extra: Any
) -> Any:
    """A selectbox for a value that is not a setting of its own."""
    index = None if value is None else options.index(value)
    return st.selectbox(literal(label), options, index, **widget_state(key, value, picked), **extra)


def _storing(key: str) -> Callable[[Any], None]:
    """Ties a widget to the setting `key`, of the data set that it was drawn for."""
    chosen = settings()
    return lambda picked: chosen.update({key: picked})


def _bound(key: str, value: object) -> dict[str, Any]:
    return widget_state(key, value, _storing(key))


def setting(key: str, default: Any, valid: Callable[[Any], object]) -> Any:
    """The stored value if it is valid. It may be stale, or have come from a link or a file."""
    here = current()
    if key not in here.settings:
        return default
    if valid(here.settings[key]):
        here.restored.discard(key)
        return here.settings[key]
    _discard(key, here.settings.pop(key))
    return default


def _discard(key: str, value: object) -> None:
    if key in current().restored:
        current().restored.discard(key)
        not_restored(f"{key} = {str(value)[:60]}")


def between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: (
        isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high
    )


def _valid_choice[T](key: str, options: Sequence[T], default: T | None) -> T | None:
    value = setting(key, default, lambda stored: stored in options)
    # From the options themselves, since 1.0 or True would also pass for 1.
    return options[options.index(value)] if value in options else next(iter(options), None)


def stored_list[T](key: str, options: Sequence[T], default: Sequence[T] = ()) -> list[T]:
    """Those of the stored choices that are still on offer."""
    here = current()
    stored = here.settings.get(key, default)
    # JSON has no tuples.
    wanted = (
        [tuple(one) if isinstance(one, list) else one for one in stored]
        if isinstance(stored, list | tuple)
        else [stored]
    )
    kept = [options[options.index(one)] for one in wanted if one in options]
    if key in here.settings:
        if len(kept) < len(wanted):
            _discard(key, [one for one in wanted if one not in options])
        here.restored.discard(key)
        here.settings[key] = kept
    return list(dict.fromkeys(kept))


def choose[T](label: str, options: Sequence[T], key: str, default: T | None = None, **extra: Any) -> T:
    return select(label, options, key, _valid_choice(key, options, default), _storing(key), **extra)


def choose_optional(label: str, options: Sequence[str], key: str, **extra: Any) -> str | None:
    value = setting(key, None, lambda stored: stored is None or stored in options)
    # An option of its own, since a box that can be emptied is also emptied by a stray Escape.
    nothing, store = f"({extra.pop('placeholder', 'None').lower()})", _storing(key)
    picked = select(
        label,
        [nothing, *options],
        key,
        value or nothing,
        lambda one: store(None if one == nothing else one),
        **extra,
    )
    return None if picked == nothing else picked


def choose_several[T](
    label: str, options: Sequence[T], key: str, default: Sequence[T] = (), **extra: Any
) -> list[T]:
    value = stored_list(key, options, default)[: extra.get("max_selections")]
    return st.multiselect(literal(label), options, value, wrap=True, **_bound(key, value), **extra)


def switch[T](label: str, options: dict[T, str], key: str, default: T | None = None, **extra: Any) -> T:
    """A few options side by side. `options` maps each value to its caption."""
    value = _valid_choice(key, list(options), default)
    picked = st.segmented_control(
        literal(label),
        list(options),
        format_func=lambda option: literal(options[option]),
        default=value,
        required=True,
        **_bound(key, value),
        **extra,
    )
    return next(iter(options)) if picked is None else picked


def toggle(label: str, key: str, default: bool = False, **extra: Any) -> bool:
    value = setting(key, default, lambda stored: isinstance(stored, bool))
    return st.toggle(literal(label), value, **_bound(key, value), **extra)


def number(label: str, key: str, default: float, **extra: Any) -> float:
    value = float(
        setting(key, default, between(extra.get("min_value", -LARGEST), extra.get("max_value", LARGEST)))
    )
    return st.number_input(literal(label), value=value, **_bound(key, value), format="%.10g", **extra)


def optional_number(label: str, key: str, **extra: Any) -> float | None:
    in_range = between(extra.get("min_value", -LARGEST), extra.get("max_value", LARGEST))
    stored = setting(key, None, lambda stored: stored is None or in_range(stored))
    value = None if stored is None else float(stored)
    return st.number_input(literal(label), value=None, **_bound(key, value), format="%.10g", **extra)


def show_tabs(tabs: Mapping[str, Callable[[], None]], key: str) -> None:
    """Only the open tab is computed. A problem in it is shown there."""
    labels = list(tabs)
    # To Streamlit, tabs with other labels are another widget, which would start on its first tab.
    widget = f"{key}:{'|'.join(labels)}"
    state = widget_state(widget, _valid_choice(key, labels, None), _storing(key))
    for label, tab in zip(labels, st.tabs(labels, **state), strict=True):
        if tab.open:
            with tab, problems_shown():
                tabs[label]()
