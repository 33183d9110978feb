"""A small picture of what the prior's sliders say."""

from collections.abc import Mapping

import numpy as np

from bfa_core.plots.theme import DASHES, GRID, PRIOR, Plot, figure, line

REACH = 7


def widths_figure(sds: Mapping[str, float]) -> Plot:
    """A normal curve for each SD, all equally tall."""
    z = np.linspace(-3.5, 3.5, 41)
    curves = [
        line(sd * z, np.exp(-z * z / 2), PRIOR, name, width=1.5, dash=dash)
        for (name, sd), dash in zip(sds.items(), DASHES[::2], strict=False)
    ]
    small = {"size": 11}
    return figure(
        curves,
        height=84,
        margin={"l": 2, "r": 2, "t": 22, "b": 18},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": small},
        showlegend=True,
        hovermode=False,
        xaxis={
            "range": [-REACH, REACH],
            "tickfont": small,
            "gridcolor": GRID,
            "zeroline": False,
            "fixedrange": True,
        },
        yaxis={"range": [0, 1.05], "visible": False, "fixedrange": True},
    )
