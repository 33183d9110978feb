"""Mounts a component whose script lies in this folder."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _script(*files: str) -> str:
    return "\n".join(Path(__file__).parent.joinpath(file).read_text(encoding="utf-8") for file in files)


def mount(
    name: str, key: str, html: str | None = None, scripts: tuple[str, ...] = (), **arguments: Any
) -> str:
    """Runs `scripts`, by default `name`.js, and returns the key of its state. style.css gives its looks."""
    key = f"{name}:{key}".replace("_", "-_")  # components reserve the double underscore
    script = _script(*scripts or [f"{name}.js"])
    st.components.v2.component(name, html=html, js=script, isolate_styles=False)(key=key, **arguments)
    return key
