"""Figures of draws that suit any model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from arviz_stats.base import array_stats
from numpy.typing import ArrayLike

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.plots.theme import (
    GROUPS,
    POSTERIOR,
    Trace,
    area,
    axis,
    figure,
    group_style,
    label,
    line,
    zero_line,
)

DENSITY_AXIS = {"visible": False, "rangemode": "tozero", "fixedrange": True}


def density_curve(draws: ArrayLike) -> tuple[Floats, Floats]:
    values = np.asarray(draws, dtype=float)
    centre, spread = values.mean(), values.std() or 1.0
    grid, density, _ = array_stats.kde((values - centre) / spread, bw="silverman", bw_fct=1.5, grid_len=200)
    return centre + spread * grid, density / spread


def density_traces(
    draws: ArrayLike,
    interval: Interval,
    name: str = "Posterior",
    colour: str = POSTERIOR,
    dash: str = "solid",
    name_interval: bool = True,
) -> list[Trace]:
    """A density with its interval shaded."""
    grid, density = density_curve(draws)
    lower, upper = interval.of(draws)
    inside = np.concatenate([[lower], grid[(grid > lower) & (grid < upper)], [upper]])
    outline = np.r_[lower, inside, upper], np.r_[0, np.interp(inside, grid, density), 0]
    shade = area(*outline, colour, 0.25, str(interval) if name_interval else "")
    return [line(grid, density, colour, name, dash=dash), shade]


def group_density_traces(draws: Mapping[str, ArrayLike], interval: Interval) -> list[Trace]:
    return [
        trace
        for position, (name, values) in enumerate(draws.items())
        for trace in density_traces(values, interval, name, **group_style(position), name_interval=False)
    ]


def density_figure(
    draws: Mapping[str, ArrayLike], interval: Interval, title: str, height: int = 300
) -> go.Figure:
    """Posteriors of differences or effects, against a line at zero."""
    if len(draws) == 1:
        ((name, values),) = draws.items()
        traces = density_traces(values, interval, name)
    else:
        traces = group_density_traces(draws, interval)
    return figure(traces, height=height, xaxis=axis(title), yaxis=DENSITY_AXIS, shapes=[zero_line()])


def trace_figure(chains: Mapping[str, Floats]) -> go.Figure:
    """Each parameter's chains, thinned for drawing. Healthy chains overlap like a band of noise."""
    traces: list[Trace] = []
    axes: dict[str, Any] = {}
    for row, (name, values) in enumerate(chains.items()):
        steps = np.arange(0, values.shape[1], -(-values.shape[1] // 400))
        suffix = row + 1 if row else ""
        for chain, draws in enumerate(values):
            legend = "" if row else f"Chain {chain + 1}"
            traces.append(line(steps, draws[steps], GROUPS[chain], legend, 0.8, yaxis=f"y{suffix}"))
        domain = [1 - (row + 0.9) / len(chains), 1 - row / len(chains)]
        axes[f"yaxis{suffix}"] = {"title": {"text": label(name, 16)}, "domain": domain, "automargin": True}
    x_axis = axis("Draw (thinned for drawing)", anchor=f"y{len(chains) if len(chains) > 1 else ''}")
    return figure(traces, height=80 + 110 * len(chains), xaxis=x_axis, **axes)
