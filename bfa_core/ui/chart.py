"""Plotly charts that update in place.

`st.plotly_chart` throws a chart away and builds it twice whenever its data change, which is too slow
to follow a slider. This uses the plotly.js that comes with the Plotly package, served by this server.
"""

from pathlib import Path
from typing import Literal

import plotly.graph_objects as go
import plotly.io
import streamlit as st

from bfa_core.ui.server import PLOTLY_ADDRESS

_JS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def chart(figure: go.Figure, key: str) -> None:
    """`key` names the chart, also to a screen reader."""
    spec = figure.to_dict()
    text = plotly.io.to_json(spec, validate=False)
    _mount(key, spec["layout"]["height"], spec=text, description=f"Chart: {key}")


def preload_charts() -> None:
    """Have the browser load plotly.js now, while the server is still working on the first result."""
    _mount("preload", "content")


def _mount(key: str, height: int | Literal["content"], **data: str) -> None:
    component = st.components.v2.component(
        "chart", html='<div class="figure" role="figure"></div>', js=_JS, isolate_styles=False
    )
    component(key=f"chart:{key}", data={"library": PLOTLY_ADDRESS, "height": height, **data}, height=height)
