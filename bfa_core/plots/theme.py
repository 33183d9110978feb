"""One palette and one way to assemble a figure.

Figures are plain dictionaries: Plotly's validating classes would take longer than the fit. The tests
validate every figure instead.
"""

import html
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic_core import to_json

from bfa_core.arrays import Floats, Integers
from bfa_core.plots.dates import with_dates

type Trace = dict[str, Any]
type Plot = dict[str, Any]  # its `data` and `layout`

# Okabe and Ito's colour-blind-safe palette, with a blue and a grey that show on light and on dark.
POSTERIOR = "#1f7fc2"
PRIOR = "#e69f00"
DATA = "#7d8590"
HIGHLIGHT = "#d55e00"
GRID = "rgba(125,133,144,0.18)"
GROUPS = (POSTERIOR, "#cc79a7", "#009e73", HIGHLIGHT, "#56b4e9", "#a89c00", "#8a63d2")
DASHES = ("solid", "dash", "dot")

MAX_POINTS = 800
MAX_PILES, MIN_HIDDEN_SHARE = 400, 0.2
LARGEST_PILE = 34  # pixels across


def figure(traces: list[Trace], *, height: int = 340, **layout: Any) -> Plot:
    common: dict[str, Any] = {
        "height": height,
        "margin": {"l": 16, "r": 16, "t": 32, "b": 66 if layout.get("title") else 46},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#ffffff", "bordercolor": DATA, "font": {"color": "#31333f"}},
        "template": {"layout": {}},
        "font": {"family": '"Source Sans", Arial, sans-serif', "size": 13, "color": "#31333f"},
    }
    plot = {"data": traces, "layout": common | layout}
    for key, one in layout.items():
        if key[1:5] == "axis" and one.get("type") == "date":
            plot = with_dates(plot, key)
    return plot


def as_json(plot: Plot) -> str:
    """For plotly.js, which takes a missing number as null."""
    return to_json(plot, fallback=lambda array: array.tolist(), inf_nan_mode="null").decode()


def label(text: object, width: int = 200) -> str:
    """Users' text made inert: Plotly would read tags, `%{...}` and `$...$`. labels.js fits it in."""
    text = str(text)
    if len(text) > width:
        # Long names often differ only at the end.
        text = f"{text[: width * 2 // 3]}…{text[-(width // 3) + 1 :]}"
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis(title: object = "", **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": label(title), "standoff": 8, "font": {"size": 14}},
        "automargin": True,
        "zeroline": False,
        "gridcolor": GRID,
        **options,
    }


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def group_style(position: int) -> dict[str, Any]:
    return {"colour": GROUPS[position % len(GROUPS)], "dash": DASHES[position // len(GROUPS) % len(DASHES)]}


def line(
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    name: str = "",
    width: float = 2,
    dash: str = "solid",
    **extra: Any,
) -> Trace:
    style = {"color": colour, "width": width, "dash": dash, "simplify": False}
    named = {"name": label(name), "showlegend": bool(name)}
    return (
        {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style, "hoverinfo": "skip"}
        | named
        | extra
    )


def area(x: ArrayLike, y: ArrayLike, colour: str, opacity: float, name: str = "", **extra: Any) -> Trace:
    return line(x, y, colour, name, width=0, fill="toself", fillcolor=translucent(colour, opacity), **extra)


def many_lines(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Rows of x and y joined by gaps into one trace, which a browser draws much faster than many."""
    xs, ys = (np.pad(v, ((0, 0), (0, 1)), constant_values=np.nan).ravel() for v in np.broadcast_arrays(x, y))
    return xs, ys


def points(x: Floats, y: Floats, names: list[str], colour: str = DATA, name: str = "", **extra: Any) -> Trace:
    crowded = len(x) > 300
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "text": [label(one) for one in names],
        "hovertemplate": "%{text}<br>(%{x:.5~g}, %{y:.5~g})<extra></extra>",
        "marker": {"color": translucent(colour, 0.55 if crowded else 0.85), "size": 4 if crowded else 7},
        "name": label(name),
        "showlegend": bool(name),
    } | extra


def piles(x: Floats, y: Floats, name_rows: Callable[[Integers], list[str]]) -> Trace | None:
    """Where many rows would hide one another, one point for each pair of values, with its count as area."""
    codes, places = pd.factorize(x + 1j * y)
    if len(places) > min(MAX_PILES, (1 - MIN_HIDDEN_SHARE) * len(x)):
        return None
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    names = [
        name if count == 1 else f"{count:,} rows"
        for name, count in zip(name_rows(first), counts, strict=True)
    ]
    sizes = np.maximum(np.sqrt(counts) * min(6, LARGEST_PILE / np.sqrt(counts.max())), 3)
    marker = {"color": translucent(DATA, 0.85), "size": sizes, "line": {"width": 0}}
    return points(x[first], y[first], names, marker=marker)


def rows_to_draw(*columns: Floats, limit: int = MAX_POINTS) -> Integers:
    """Every row or, for large data, a fixed random sample that keeps each column's extremes."""
    n = len(columns[0])
    if n <= limit:
        return np.arange(n)
    extremes = [position for values in columns for position in (values.argmin(), values.argmax())]
    return np.union1d(np.random.default_rng(0).choice(n, limit - len(extremes), replace=False), extremes)


def thinning_note(shown: int, total: int) -> dict[str, Any]:
    return foot_note(f"{shown:,} of {total:,} rows drawn; all were fitted") if shown < total else {}


def foot_note(text: str) -> dict[str, Any]:
    """A figure's `title`, at its very foot. Plotly keeps room for that, so it can cover no point or label."""
    place = {"xref": "paper", "yref": "container", "x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
    return {"text": text, "font": {"size": 11}, "pad": {"t": 8, "b": 4}, "automargin": True, **place}


def shaded(low: float, high: float) -> dict[str, Any]:
    """A stretch of the x axis, from bottom to top."""
    place = {"x0": low, "x1": high, "y0": 0, "y1": 1, "yref": "y domain", "layer": "below"}
    return {"type": "rect", "fillcolor": translucent(DATA, 0.18), "line": {"width": 0}, **place}


def zero_line(on: str = "x") -> dict[str, Any]:
    other = "y" if on == "x" else "x"
    ends = {f"{on}0": 0, f"{on}1": 0, f"{other}0": 0, f"{other}1": 1, f"{other}ref": f"{other} domain"}
    return {"type": "line", "layer": "below", "line": {"color": DATA, "width": 1, "dash": "dot"}, **ends}
