"""A slider that updates the page while it is dragged. Streamlit's own waits for the release."""

from pathlib import Path

import streamlit as st

from bfa_core.ui.settings import between, setting, settings

_HTML = '<label><div><span></span><b aria-hidden="true"></b></div><input type="range"></label>'
_CSS = """
label { display: block; }
label > div { display: flex; justify-content: space-between; gap: 0.5rem; font-size: 0.875rem; }
span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
b { font-weight: 600; font-variant-numeric: tabular-nums; }
input { width: 100%; margin: 0.3rem 0; accent-color: var(--st-primary-color); cursor: pointer; }
"""
_JS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def live_slider(label: str, key: str, default: float, low: float, high: float, step: float) -> float:
    widget = f"slider:{key}".replace("__", "_ _")  # components reserve the double underscore

    chosen = settings()

    def last_move() -> dict[str, float]:
        return st.session_state.get(widget, {}).get("move") or {}

    def store() -> None:
        if move := last_move():
            chosen[key] = min(max(float(move["value"]), low), high)

    value = float(setting(key, default, between(low, high)))
    data = {"label": label, "value": value, "min": low, "max": high, "step": step}
    component = st.components.v2.component("live_slider", html=_HTML, css=_CSS, js=_JS)
    component(key=widget, data=data | {"ticket": last_move().get("ticket")}, on_move_change=store, height=48)
    return value
