"""The style sheets of every page."""

from pathlib import Path

import streamlit as st

from bfa_core.ui.navigation import subtitles_style

_SHEETS = [Path(__file__).parent / name for name in ("style.css", "components/canvas/canvas.css")]
_STYLE = (
    f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in _SHEETS)}{subtitles_style()}</style>"
)


def apply_style() -> None:
    st.html(_STYLE)
