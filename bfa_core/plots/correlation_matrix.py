"""A heat map of correlations, as a lower triangle."""

import textwrap
from typing import Any

import plotly.graph_objects as go

from bfa_core.fits.correlation.matrix import CorrelationMatrix
from bfa_core.fits.interval import Interval
from bfa_core.plots.theme import DATA, HIGHLIGHT, POSTERIOR, axis, figure, label, translucent
from bfa_core.report.correlation_matrix import matrix_estimates
from bfa_core.report.numbers import fixed

# Up to these numbers of columns, a cell has room for its interval and n, and for its estimate.
ROOM_FOR_ALL, ROOM_FOR_ESTIMATE = 7, 20
# Translucent, so that zero is the colour of the page and the page's text colour stays legible.
SCALE = [
    [0, translucent(HIGHLIGHT, 0.8)],
    [0.5, translucent(HIGHLIGHT, 0.03)],
    [0.5, translucent(POSTERIOR, 0.03)],
    [1, translucent(POSTERIOR, 0.8)],
]


def matrix_figure(matrix: CorrelationMatrix, interval: Interval, marked: tuple[str, ...] = ()) -> go.Figure:
    """Each cell's `customdata` is the position of its pair in `matrix.cells`. `marked` is outlined."""
    names, size = matrix.columns, len(matrix.columns) - 1
    estimates = matrix_estimates(matrix, interval)
    grids: dict[str, list[list[Any]]] = {
        name: [[None] * size for _ in range(size)] for name in ("z", "hovertext", "customdata")
    }
    written: dict[str, list[Any]] = {"x": [], "y": [], "text": []}
    shapes, mixed = [], {"robust", "normal"} <= {cell.model for cell in matrix.cells.values()}
    for position, ((x, y), cell) in enumerate(matrix.cells.items()):
        across, down, rho = names.index(x), names.index(y) - 1, estimates.get((x, y))
        if rho:
            hover = [rho.with_interval(interval), f"n = {cell.n:,}, {cell.model} model"]
            short = rho.value if len(names) <= ROOM_FOR_ALL else _short(rho.median, len(names))
            short += "*" if mixed and cell.model == "normal" else ""
            text = f"<b>{short}</b><br>{rho.span}<br>n = {cell.n:,}" if len(names) <= ROOM_FOR_ALL else short
        else:
            hover, text = textwrap.wrap(cell.note, 55), "not fitted" if len(names) <= ROOM_FOR_ALL else "×"
        grids["z"][down][across] = rho.median if rho else 0
        grids["hovertext"][down][across] = "<br>".join(label(one, 90) for one in [f"{x} and {y}", *hover])
        grids["customdata"][down][across] = position
        if len(names) <= ROOM_FOR_ESTIMATE or not rho:
            for name, value in {"x": across, "y": down, "text": text}.items():
                written[name].append(value)
        if {x, y} == set(marked):
            corners = {"x0": across - 0.5, "x1": across + 0.5, "y0": down - 0.5, "y1": down + 0.5}
            shapes.append({"type": "rect", "line": {"color": DATA, "width": 2.5}, **corners})

    bar = {"title": {"text": "Partial ρ" if matrix.given else "ρ"}, "thickness": 12, "outlinewidth": 0}
    colours = {"colorscale": SCALE, "zmin": -1, "zmax": 1, "colorbar": bar | {"tickvals": [-1, 0, 1]}}
    heat = {"type": "heatmap", "xgap": 2, "ygap": 2, "hoverinfo": "text", "hoverongaps": False}
    font = {"size": 12 if len(names) <= 14 else 10}
    words = {"type": "scatter", "mode": "text", "hoverinfo": "skip", "textfont": font, "showlegend": False}
    title = f"Median, {interval} and rows" if len(names) <= ROOM_FOR_ALL else "Median"
    title += " (* normal model)" if mixed and len(names) <= ROOM_FOR_ESTIMATE else ""
    # Slanting the other way would push the last name off the chart.
    slant = {} if len(names) <= ROOM_FOR_ALL else {"tickangle": -40}
    return figure(
        [heat | colours | grids, words | written],
        height=130 + 58 * size if len(names) <= ROOM_FOR_ALL else 170 + max(20 * size, 380),
        xaxis=_named_axis(title, names[:-1], [-0.5, size - 0.5]) | slant,
        yaxis=_named_axis("", names[1:], [size - 0.5, -0.5]),
        shapes=shapes,
    )


def _short(rho: float, columns: int) -> str:
    text = fixed(rho, 2)
    return text.replace("0.", ".") if columns > 14 else text


def _named_axis(title: str, names: tuple[str, ...], span: list[float]) -> dict[str, Any]:
    ticks: dict[str, Any] = {"tickvals": list(range(len(names))), "ticktext": [label(name) for name in names]}
    return axis(title, range=span, showgrid=False, fixedrange=True, **ticks)
