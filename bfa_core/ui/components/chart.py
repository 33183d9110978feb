"""Plotly charts that update in place.

`st.plotly_chart` throws a chart away and builds it twice whenever its data change, which is too slow
to follow a slider. This uses the plotly.js that comes with the Plotly package, served by this server.
"""

from collections.abc import Callable
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Literal

import streamlit as st

from bfa_core.ui.components.download import EXPORT_BUTTON
from bfa_core.ui.components.mounting import mount

if TYPE_CHECKING:
    from bfa_core.plots.theme import Plot

# Relative, so that it works under any base path; the version lets browsers keep the file.
PLOTLY_ADDRESS = f"plotly.min.js?{version('plotly')}"


def chart(
    figure: "Plot",
    key: str,
    on_click: Callable[[Any], None] | None = None,
    scroll_up: bool = False,
    wide: bool = False,
    on_titles: Callable[[Any], None] | None = None,
) -> None:
    """`key` names the chart, also to a screen reader.

    `on_click` gets the `customdata` of a clicked point, before the next run. With `scroll_up`, a click also
    brings the top of the page into view. On a narrow screen, a `wide` chart scrolls sideways.
    `on_titles` gets the axis titles that were typed under Export.
    """
    # app.py imports this module, and NumPy must not load until the server has limited its threads.
    from bfa_core.plots.theme import as_json

    _mount(
        key,
        figure["layout"]["height"],
        on_click,
        on_titles,
        name=key,
        spec=as_json(figure),
        description=f"Chart: {key}",
        scrollUp=scroll_up,
        wide=wide,
    )


def preload_charts() -> None:
    """Have the browser load plotly.js now, while the server is still working on the first result."""
    _mount("preload", "content")


def _mount(
    key: str,
    height: int | Literal["content"],
    on_click: Callable[[Any], None] | None = None,
    on_titles: Callable[[Any], None] | None = None,
    **data: object,
) -> None:
    def clicked() -> None:
        if on_click and (click := st.session_state[state].get("click")):
            on_click(click["on"])

    def titled() -> None:
        if on_titles and (typed := st.session_state[state].get("titles")):
            on_titles(typed["titles"])

    data["keepsTitles"] = bool(on_titles)
    state = mount(
        "chart",
        key,
        '<div class="figure" role="figure"></div>' + EXPORT_BUTTON,
        scripts=("../../plots/labels.js", "moving.js", "chart.js"),
        data=data | {"library": PLOTLY_ADDRESS, "height": height, "clickable": bool(on_click)},
        height=height,
        on_click_change=clicked if on_click else None,
        on_titles_change=titled if on_titles else None,
    )
