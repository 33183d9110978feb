"""Streamlit's widgets, tied to settings so that only the visitor's own action writes one."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.days import days_of, moment_of
from bfa_core.ui import unused
from bfa_core.ui.menus import is_in_sight
from bfa_core.ui.session import current, current_data, names, settings, store
from bfa_core.ui.text import literal, problems_shown
from bfa_core.work.cases import possible_counts
from bfa_core.work.setting import Choice, Column, Setting

type Picked = Callable[[Any], None]


@dataclass
class _Drawn:
    key: str
    value: Any
    looks: Any


def tied(name: str, value: Any, picked: Picked, looks: Any) -> dict[str, Any]:
    """Arguments that make a widget pass the visitor's own changes to `picked`. Give it `value` as default.

    Whenever its value or its `looks` change for any other reason, it is replaced by a new widget. So what an
    old one still reports, from a closed popover or a late message, is never taken for a change.
    """
    widgets = st.session_state.setdefault("widgets", {})
    drawn = widgets.get(name)
    if drawn is None or (drawn.value, drawn.looks) != (value, looks):
        drawn = widgets[name] = _Drawn(f"widget:{name}:{secrets.token_hex(3)}", value, looks)

    def changed() -> None:
        if (reported := st.session_state[drawn.key]) != drawn.value:
            drawn.value = reported
            picked(reported)

    return {"key": drawn.key, "on_change": changed}


def _storing(setting: Setting) -> Picked:
    return partial(store, setting, workspace=current())


def _has_open_question() -> bool:
    return bool(current_data().table.questions or possible_counts(current_data(), settings()))


def _keep_default(setting: Setting, value: Any) -> None:
    # While a question is open, the default may be standing in for a column that is held back.
    if setting.sticky and setting not in settings() and not _has_open_question():
        settings()[setting] = value


def _bound(setting: Setting, value: Any, picked: Picked | None = None, looks: Any = None) -> dict[str, Any]:
    here = current()
    _keep_default(setting, value)
    stores = picked or _storing(setting)
    return tied(setting.name, value, stores, (here.token, looks)) | {"help": setting.help}


def select(
    label: str, name: str, captions: Mapping[Any, str], value: Any, picked: Picked, **extra: Any
) -> None:
    """A selectbox for something that is not a setting of its own."""
    options = list(captions)
    state = tied(name, value, picked, (extra.pop("of", current().token), dict(captions)))
    index = None if value is None else options.index(value)
    st.selectbox(literal(label), options, index, format_func=captions.__getitem__, **state, **extra)


def _captioning(setting: Setting) -> Callable[[Any], str]:
    return names().in_menu if setting.names_columns else lambda one: setting.captions.get(one, str(one))


def show_choice(choice: Choice, label: str = "", picked: Picked | None = None, **extra: Any) -> Any:
    setting = choice.setting
    # None is an option like any other, since a box that can be emptied is also emptied by a stray Escape.
    nothing = f"({extra.pop('nothing', 'none')})"
    caption = extra.pop("format_func", None) or _captioning(setting)
    unused.note_choice(choice, label, caption)
    if not choice.options:
        return None
    options = [nothing if one is None else one for one in choice.options]
    place, stores = choice.options.index(choice.value), picked or _storing(setting)

    def chosen(one: Any) -> None:
        stores(choice.options[options.index(one)])

    state = _bound(setting, options[place], chosen, (options, list(map(caption, options))))
    if is_in_sight():
        st.selectbox(literal(label or setting.label), options, place, format_func=caption, **state | extra)
    return choice.value


def choose(setting: Setting, options: Sequence[Any] | None = None, default: Any = None, **extra: Any) -> Any:
    offered = list(setting.captions) if options is None else options
    return show_choice(settings().one_of(setting, offered, default), **extra)


def choose_optional(setting: Setting, options: Sequence[Any], **extra: Any) -> Any:
    return choose(setting, [None, *options], **extra)


def choose_two(first: Setting, second: Setting, options: Sequence[Any], places: Sequence[Any]) -> list[Any]:
    """Two different options. Choosing the second for the first makes them trade places."""
    here, one = current(), settings().one_of(first, options)
    other = settings().one_of(second, [option for option in options if option != one.value])

    def picked(value: Any) -> None:
        store(first, value, here)
        if value == here.settings[second] or value == other.value:
            store(second, one.value, here)

    with places[0]:
        show_choice(one, picked=picked)
    with places[1]:
        show_choice(other)
    return [choice.value for choice in (one, other) if choice.options]


def show_choices(choice: Choice, label: str = "", picked: Picked | None = None, **extra: Any) -> list[Any]:
    setting, here = choice.setting, current()
    caption = extra["format_func"] = extra.get("format_func") or _captioning(setting)
    unused.note_choice(choice, label, caption)
    value, stores = choice.value[: extra.get("max_selections")], picked or _storing(setting)

    def chosen(values: list[Any]) -> None:
        # What the box could not show, the visitor has not removed.
        merged = list(values)
        for place, one in enumerate(here.settings[setting] or ()):
            if one in choice.unused:
                merged.insert(place, one)
        stores(merged)

    state = _bound(setting, value, chosen, (list(choice.options), list(map(caption, choice.options))))
    if is_in_sight():
        st.multiselect(literal(label or setting.label), choice.options, value, wrap=True, **state | extra)
    return value


def choose_several(
    setting: Setting, options: Sequence[Any], default: Sequence[Any] = (), **extra: Any
) -> list[Any]:
    return show_choices(settings().some_of(setting, options, default), **extra)


def show_switch(choice: Choice, **extra: Any) -> Any:
    """A few options side by side."""
    setting = choice.setting
    st.segmented_control(
        literal(setting.label),
        choice.options,
        format_func=lambda option: literal(setting.captions[option]),
        default=choice.value,
        required=True,
        **_bound(setting, choice.value) | extra,
    )
    return choice.value


def toggle(setting: Setting) -> bool:
    value = settings()[setting]
    if is_in_sight():
        st.toggle(literal(setting.label), value, **_bound(setting, value))
    return value


def show_number(choice: Choice, label: str = "", optional: bool = False, **extra: Any) -> Any:
    setting, start = choice.setting, choice.value
    unused.note_choice(choice, label)
    if setting.per is Column and setting.owner in current_data().dates and not optional:
        return _show_date(choice, label, extra.get("width", "stretch"))
    state: dict[str, Any] = {"step": setting.step} | _bound(setting, choice.value) | extra
    if optional:
        # Only a box that starts empty can be emptied again, so its value is set through its state.
        st.session_state.setdefault(state["key"], start)
        start = None
    low, high = map(float, setting.limits)
    if is_in_sight():
        st.number_input(literal(label or setting.label), low, high, start, format="%.10g", **state)
    return choice.value


def _show_date(choice: Choice, label: str, width: Any) -> float:
    """It is stored as days since 1970, which is how a model takes it."""
    setting, stores = choice.setting, _storing(choice.setting)

    def picked(value: date | None) -> None:
        if value:
            stores(days_of(datetime.fromisoformat(value.isoformat())))

    _keep_default(setting, choice.value)
    moment = moment_of(choice.value)
    has_time = bool(choice.value % 1) or setting.owner in current_data().timed
    shown = moment if has_time else moment.date()
    state = tied(setting.name, shown, picked, current().token) | {"format": "YYYY-MM-DD", "width": width}
    if is_in_sight():
        box: Callable[..., object] = st.datetime_input if has_time else st.date_input
        box(literal(label or setting.label), shown, datetime.min, datetime.max, **state)
    return choice.value


def show_tabs(
    views: Mapping[str, Callable[[], None]], setting: Setting, tab_of: Mapping[str, str] | None = None
) -> None:
    """Only the open view, which `setting` names, is computed. A problem in it is shown there."""
    shared: dict[str, list[str]] = {}
    for label in views:
        shared.setdefault((tab_of or {}).get(label, label), []).append(label)
    tabs = {name if len(labels) > 1 else labels[0]: labels for name, labels in shared.items()}
    opened, stores = settings().one_of(setting, list(views)).value, _storing(setting)
    names, tab = list(tabs), next(name for name, labels in tabs.items() if opened in labels)
    unused.say_unused()
    state = tied(setting.name, tab, lambda name: stores(tabs[name][0]), (current().token, tabs))
    with st.tabs(names, default=tab, **state)[names.index(tab)], problems_shown():
        if len(tabs[tab]) > 1:
            state = tied(f"{setting.name}.view", opened, stores, (current().token, tabs[tab]))
            st.pills("Show", tabs[tab], default=opened, required=True, label_visibility="collapsed", **state)
        views[opened]()
