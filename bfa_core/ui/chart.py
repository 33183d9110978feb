"""Plotly charts that update in place.

`st.plotly_chart` throws a chart away and builds it twice whenever its data change, which is too slow
to follow a slider. This uses the plotly.js that comes with the Plotly package, served by this server.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import plotly.graph_objects as go
import plotly.io
import streamlit as st

from bfa_core.ui.server import PLOTLY_ADDRESS

_SOURCES = (Path(__file__).parents[1] / "plots" / "labels.js", Path(__file__).with_suffix(".js"))
_JS = "\n".join(source.read_text(encoding="utf-8") for source in _SOURCES)


def chart(
    figure: go.Figure,
    key: str,
    on_click: Callable[[Any], None] | None = None,
    scroll_up: bool = False,
    wide: bool = False,
) -> None:
    """`key` names the chart, also to a screen reader.

    `on_click` gets the `customdata` of a clicked point, before the next run. With `scroll_up`, a click also
    brings the top of the page into view. On a narrow screen, a `wide` chart scrolls sideways.
    """
    spec = figure.to_dict()
    text = plotly.io.to_json(spec, validate=False)
    _mount(
        key,
        spec["layout"]["height"],
        on_click,
        spec=text,
        description=f"Chart: {key}",
        scrollUp=scroll_up,
        wide=wide,
    )


def preload_charts() -> None:
    """Have the browser load plotly.js now, while the server is still working on the first result."""
    _mount("preload", "content")


def _mount(
    key: str, height: int | Literal["content"], on_click: Callable[[Any], None] | None = None, **data: object
) -> None:
    widget = f"chart:{key}"

    def clicked() -> None:
        if on_click and (click := st.session_state[widget].get("click")):
            on_click(click["on"])

    component = st.components.v2.component(
        "chart", html='<div class="figure" role="figure"></div>', js=_JS, isolate_styles=False
    )
    data |= {"library": PLOTLY_ADDRESS, "height": height, "clickable": bool(on_click)}
    component(key=widget, data=data, height=height, on_click_change=clicked if on_click else None)
