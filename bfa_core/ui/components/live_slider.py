"""A slider that updates the page while it is dragged, and the buttons that move such sliders.

Each action carries the browser's time, so the last one wins in whatever order they reach the page.
"""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from bfa_core.ui.components.mounting import mount
from bfa_core.ui.session import current, is_newest, store
from bfa_core.work.setting import Setting

_SLIDER = (
    '<label class="slider"><div><span></span><b aria-hidden="true"></b></div><input type="range"></label>'
)
_PRESETS = '<div class="presets" role="group"><span></span><div></div></div>'


_HELD = "slider is held"


def take_drag() -> bool:
    """Whether this run comes from a slider that is still held. Another follows when it is let go."""
    return bool(st.session_state.pop(_HELD, False))


def _timed(
    name: str, key: str, html: str, data: dict[str, Any], act: Callable[[Any, float], None], **extra: Any
) -> None:
    key = f"{current().token}:{key}"
    handled = st.session_state.setdefault("handled actions", {})

    def acted() -> None:
        if action := st.session_state[state].get("action"):
            handled[key] = action["at"]
            st.session_state[_HELD] = bool(action.get("held"))
            act(action["value"], action["at"])

    state = mount(name, key, html, data=data | {"handled": handled.get(key)}, on_action_change=acted, **extra)


def live_slider(setting: Setting, default: float | None = None, label: str = "") -> float:
    here, (low, high) = current(), setting.limits
    stored = here.settings[setting]
    value = float(default if stored is None else stored)  # type: ignore[arg-type]

    def moved(to: float, at: float) -> None:
        if is_newest(setting, at, here):
            store(setting, min(max(float(to), low), high), here)

    data = {"label": label or setting.label, "value": value, "min": low, "max": high, "step": setting.step}
    _timed("live_slider", setting.name, _SLIDER, data, moved, height=48)
    return value


def presets(
    label: str, options: Mapping[str, Mapping[Setting, Any]], chosen: str | None, help: str | None = None
) -> None:
    """Each option gives values to some settings. None puts one back to its default."""
    here = current()

    def picked(option: str, at: float) -> None:
        for setting, value in options.get(option, {}).items():
            if not is_newest(setting, at, here):
                continue
            if value is None:
                here.settings.reset(setting)
            else:
                store(setting, value, here)

    data = {"label": label, "options": list(options), "chosen": chosen, "help": help}
    _timed(
        "presets", f"{label}:{list(options)}", _PRESETS, data, picked, width="stretch" if label else "content"
    )
