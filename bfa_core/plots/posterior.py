"""Figures of draws that suit any model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from arviz_stats.base import array_stats
from numpy.typing import ArrayLike

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.plots.theme import (
    GROUPS,
    Plot,
    Trace,
    area,
    axis,
    figure,
    group_style,
    line,
    zero_line,
)

DENSITY_AXIS = {"visible": False, "rangemode": "tozero", "fixedrange": True}


def density_curve(draws: ArrayLike) -> tuple[Floats, Floats]:
    values = np.asarray(draws, dtype=float)
    centre, spread = values.mean(), values.std() or 1.0
    grid, density, _ = array_stats.kde((values - centre) / spread, bw="silverman", bw_fct=1.5, grid_len=200)
    return centre + spread * grid, density / spread


def density_traces(draws: Mapping[str, ArrayLike], interval: Interval) -> list[Trace]:
    """A named density for each set of draws, with its interval shaded."""
    traces = []
    for position, (name, values) in enumerate(draws.items()):
        style = group_style(position)
        grid, density = density_curve(values)
        lower, upper = interval.of(values)
        inside = np.r_[lower, grid[(grid > lower) & (grid < upper)], upper]
        x, y = np.r_[lower, inside, upper], np.r_[0, np.interp(inside, grid, density), 0]
        traces.append(line(grid, density, name=name, **style))
        traces.append(area(x, y, style["colour"], 0.25, interval.in_legend if len(draws) == 1 else ""))
    return traces


def density_figure(
    draws: Mapping[str, ArrayLike],
    interval: Interval,
    title: str,
    height: int = 300,
    shapes: Sequence[Trace] = (),
) -> Plot:
    """Posteriors of differences or effects, against a line at zero."""
    traces = density_traces(draws, interval)
    return figure(traces, height=height, xaxis=axis(title), yaxis=DENSITY_AXIS, shapes=[zero_line(), *shapes])


def trace_figure(chains: Mapping[str, Floats]) -> Plot:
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
        axes[f"yaxis{suffix}"] = axis(name, domain=domain)
    x_axis = axis("Draw (thinned for drawing)", anchor=f"y{len(chains) if len(chains) > 1 else ''}")
    return figure(traces, height=80 + 110 * len(chains), xaxis=x_axis, **axes)
