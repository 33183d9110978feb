"""Many posteriors in one picture: a row for each, with its median and interval."""

from collections.abc import Callable, Mapping, Sequence
from heapq import nlargest
from math import log10
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.plots.posterior import density_curve
from bfa_core.plots.theme import (
    GROUPS,
    Plot,
    Trace,
    area,
    axis,
    figure,
    foot_note,
    label,
    many_lines,
    zero_line,
)

MAX_DENSITIES = 12
# Plotly checks every label against every other, so a thousand rows would freeze the tab.
MAX_ROWS, ROWS_IF_TOO_MANY = 250, 60
LETTERS_IN_A_LINE, HEIGHT_OF_TWO_LINES = 34, 35  # labels.js wraps the label of a row that is this high
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")


def interval_trace(
    draws: Mapping[str, ArrayLike],
    places: ArrayLike,
    interval: Interval,
    name: str,
    style: int = 0,
    as_ratios: bool = False,
) -> Trace:
    """With `as_ratios`, the draws are the logarithms of what is shown."""
    # One by one, since they may come from fits with different numbers of draws.
    ends = np.array([(*interval.of(one), np.median(np.asarray(one))) for one in draws.values()]).T
    lower, upper, median = np.exp(ends.clip(-50, 50)) if as_ratios else ends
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


def rows_with_room(names: Sequence[str], priority: Callable[[str], Any]) -> list[str]:
    """All of them or, of too many, those with the highest priority. They keep their order."""
    if len(names) <= MAX_ROWS:
        return list(names)
    kept = set(nlargest(ROWS_IF_TOO_MANY, names, key=priority))
    return [name for name in names if name in kept]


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
) -> Plot:
    """With few rows, each has its density too."""
    every = {name: np.asarray(one) for name, one in draws.items()}
    kept = rows_with_room(list(every), lambda name: abs(every[name].mean()) / (every[name].std() or 1))
    note = foot_note(f"The {len(kept)} clearest of {len(every):,}") if len(kept) < len(every) else {}
    draws = {name: every[name] for name in kept}
    traces, few = [], len(draws) <= MAX_DENSITIES
    if few:
        grids, heights = (np.array(one) for one in zip(*map(density_curve, draws.values()), strict=True))
        rows = np.arange(len(draws))[:, None]
        outline = np.pad(heights / heights.max(axis=1, keepdims=True), ((0, 0), (1, 1)))
        x, y = many_lines(np.pad(grids, ((0, 0), (1, 1)), mode="edge"), rows - 0.7 * outline)
        traces.append(area(x, y, GROUPS[0], 0.25, "Posterior"))
    traces.append(
        interval_trace(draws, np.arange(len(draws)), interval, f"Estimate and {interval.in_legend}")
    )
    layout = row_layout(list(draws), 38 if few else 19)
    return figure(traces, xaxis=axis(title), shapes=[zero_line(), *shapes], title=note, **layout)


def forest_figure(
    series: Mapping[str, Mapping[str, Floats]], interval: Interval, title: str, as_ratios: bool
) -> Plot:
    """A row for each effect, and a colour for each series. Ratios come as logarithms, and get a log axis."""
    rows = list(dict.fromkeys(row for one in series.values() for row in one))
    traces = []
    for style, (name, draws) in enumerate(series.items()):
        places = np.array([*map(rows.index, draws)]) + 0.6 * ((style + 0.5) / len(series) - 0.5)
        legend = name or f"Estimate and {interval.in_legend}"
        traces.append(interval_trace(draws, places, interval, legend, style, as_ratios))
    none = float(as_ratios)
    ends = [none, *(end for one in traces for end in _ends(one))]
    x_axis = axis(title, type="log", **_ratio_ticks(min(ends), max(ends))) if as_ratios else axis(title)
    has_long_labels = max(map(len, rows)) > LETTERS_IN_A_LINE
    layout = row_layout(rows, max(16 + 9 * len(series), HEIGHT_OF_TWO_LINES * has_long_labels), 280)
    layout["yaxis"] |= {"showgrid": True, "range": [len(rows) - 0.5, -0.5]}
    return figure(traces, xaxis=x_axis, shapes=[zero_line() | {"x0": none, "x1": none}], **layout)


def _ends(trace: Trace) -> Floats:
    return np.r_[trace["x"] - trace["error_x"]["arrayminus"], trace["x"] + trace["error_x"]["array"]]


def _ratio_ticks(low: float, high: float) -> dict[str, Any]:
    """Left to itself, Plotly labels 0.2 as 2 on a log axis. Few sets of ticks keep the layout steady."""
    decades = log10(high / max(low, 1e-22))
    if decades < 0.5:
        return {}  # it then labels them in full
    steps = (1, 1.5, 2, 3, 5, 7) if decades < 1 else (1, 2, 5) if decades < 3 else (1,)
    powers = range(-6, 7) if decades < 8 else range(-20, 21, 4)
    ticks = [step * 10.0**power for power in powers for step in steps]
    return {"tickvals": ticks, "ticktext": [f"{one:g}" for one in ticks]}
