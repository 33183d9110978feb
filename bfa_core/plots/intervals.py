"""Many posteriors in one picture: a row for each, with its median and interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from bfa_core.fits.interval import Interval
from bfa_core.plots.posterior import density_curve
from bfa_core.plots.theme import GROUPS, Trace, area, axis, figure, label, many_lines, zero_line

MAX_DENSITIES = 12
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")


def interval_trace(
    draws: Mapping[str, ArrayLike], places: ArrayLike, interval: Interval, name: str, style: int = 0
) -> Trace:
    # One by one, since they may come from fits with different numbers of draws.
    lower, upper, median = np.array(
        [(*interval.of(one), np.median(np.asarray(one))) for one in draws.values()]
    ).T
    colour = GROUPS[style % len(GROUPS)]
    bars = {
        "array": upper - median,
        "arrayminus": median - lower,
        "color": colour,
        "width": 0,
        "thickness": 2.5,
    }
    return {
        "type": "scatter",
        "mode": "markers",
        "x": median,
        "y": np.asarray(places, dtype=float),
        "error_x": bars,
        "marker": {"color": colour, "size": 9, "symbol": SYMBOLS[style % len(SYMBOLS)]},
        "text": [
            f"{label(row)}: {m:.4g} ({a:.4g} to {b:.4g})"
            for row, m, a, b in zip(draws, median, lower, upper, strict=True)
        ],
        "hoverinfo": "text",
        "name": label(name),
        "showlegend": True,
    }


def row_layout(names: Sequence[str], row_height: float, min_height: int = 160) -> dict[str, Any]:
    """Named rows from the top down, and a height that leaves each of them room."""
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name) for name in names],
    }
    y_axis = axis(range=[len(names) - 0.45, -0.8], showgrid=False, fixedrange=True, **ticks)
    return {"yaxis": y_axis, "height": max(min_height, int(90 + row_height * len(names)))}


def coefficient_figure(
    draws: Mapping[str, ArrayLike], interval: Interval, title: str, shapes: Sequence[Trace] = ()
) -> go.Figure:
    """With few rows, each has its density too."""
    traces, few = [], len(draws) <= MAX_DENSITIES
    if few:
        grids, heights = (np.array(one) for one in zip(*map(density_curve, draws.values()), strict=True))
        rows = np.arange(len(draws))[:, None]
        outline = np.pad(heights / heights.max(axis=1, keepdims=True), ((0, 0), (1, 1)))
        x, y = many_lines(np.pad(grids, ((0, 0), (1, 1)), mode="edge"), rows - 0.7 * outline)
        traces.append(area(x, y, GROUPS[0], 0.25, "Posterior"))
    traces.append(interval_trace(draws, np.arange(len(draws)), interval, f"Median and {interval}"))
    layout = row_layout(list(draws), 38 if few else 19)
    return figure(traces, xaxis=axis(title), shapes=[zero_line(), *shapes], **layout)
