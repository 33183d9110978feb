"""The picture of a design: each cell's mean over its rows."""

from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import RowNamer
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.factorial import Factorial
from bfa_core.plots.intervals import interval_trace
from bfa_core.plots.theme import (
    Plot,
    Trace,
    axis,
    figure,
    group_style,
    label,
    points,
    rows_to_draw,
    thinning_note,
    translucent,
)
from bfa_core.views.regression.quantities import capitalised, quantity
from bfa_core.work.names import PLAIN_NAMES, Names

PANELS_IN_A_ROW = 3
SPREAD = 0.5  # of the distance between two levels, over which the colours are set apart


def roles(design: Factorial) -> list[str]:
    """Along the axis, by colour, and then any for panels. The category with the most levels comes first."""
    categories = design.fit.categories
    return sorted(categories, key=lambda name: -len(categories[name].levels))


def cells_figure(
    design: Factorial, interval: Interval, name_rows: RowNamer, names: Names = PLAIN_NAMES
) -> Plot:
    fit, (along, coloured, *rest) = design.fit, roles(design)
    means, levels, colours = design.cell_means(), fit.category(along).shown, fit.category(coloured).shown
    # With a link, the rows are noughts and ones or reach far above any mean.
    shown = fit.rows.whole_among(rows_to_draw(fit.outcome.values))[: 0 if fit.family.link.scale else None]
    rows = pd.DataFrame({name: one.at_rows(shown) for name, one in fit.categories.items()})
    cells = means.columns.to_frame(index=False)
    panels = cells[rest].drop_duplicates().to_dict("records") if rest else [{}]
    is_nested = any({one.inner.name, one.outer.name} == {along, coloured} for one in fit.nested)
    step, rng = 0 if is_nested else SPREAD / len(colours), np.random.default_rng(0)

    def among(frame: pd.DataFrame, where: dict[Any, str]) -> pd.Series:
        return frame.loc[(frame[list(where)] == pd.Series(where)).all(axis=1), along]

    dots: list[Trace] = []
    lines: list[Trace] = []
    for number, panel in enumerate(panels, 1):
        for style, level in enumerate(colours):
            where, shift = {**panel, coloured: level}, step * (style - (len(colours) - 1) / 2)
            axes, colour = (
                {"xaxis": f"x{_suffix(number)}", "yaxis": f"y{_suffix(number)}"},
                group_style(style),
            )
            if len(own := among(rows, where)):
                some, x = shown[own.index], np.array([*map(levels.index, own)]) + shift
                x += rng.uniform(-1, 1, len(x)) * (step or 0.3) / 4
                marker = {"color": translucent(colour["colour"], 0.3), "size": 5}
                hover = {"hovertemplate": "%{text}<br>%{y:.5~g}<extra></extra>", "marker": marker}
                dots.append(
                    points(x, fit.outcome.values[some], name_rows(fit.rows.used[some])) | hover | axes
                )
            if len(own := among(cells, where).sort_values(key=lambda one: one.map(levels.index))):
                draws = {_cell_title(design, means.columns[i]): means.iloc[:, i] for i in own.index}
                places = np.array([*map(levels.index, own)]) + shift
                trace = _upright(interval_trace(draws, places, interval, level, style)) | axes
                trace["showlegend"] = all(one["name"] != trace["name"] for one in lines)
                trace |= {"mode": "markers" if is_nested else "lines+markers", "legendgroup": str(style)}
                lines.append(
                    trace | {"line": {"color": colour["colour"], "dash": colour["dash"], "width": 1.5}}
                )
    title = names.axis(fit.outcome) if len(shown) else capitalised(quantity(fit, names).removeprefix("the "))
    layout = _panels(
        [{names(name): at for name, at in one.items()} for one in panels], names(along), levels, title
    )
    layout["title"] = thinning_note(len(shown) or fit.n, fit.n)
    legend = {
        "orientation": "h",
        "x": 0,
        "y": 1,
        "yanchor": "bottom",
        "title": {"text": label(f"{names(coloured)}:")},
    }
    return figure([*dots, *lines], legend=legend, **layout)


def _cell_title(design: Factorial, cell: Any) -> str:
    return f"{', '.join(cell)} (n = {design.counts[cell]:,})"


def _upright(trace: Trace) -> Trace:
    turned = {"x": "y", "y": "x", "error_x": "error_y"}
    return {turned.get(key, key): value for key, value in trace.items()}


def _suffix(number: int) -> str:
    return str(number) if number > 1 else ""


def _panels(panels: list[dict[Any, str]], along: str, levels: tuple[str, ...], y: str) -> dict[str, Any]:
    columns = 2 if len(panels) == 4 else min(len(panels), PANELS_IN_A_ROW)
    rows = -(-len(panels) // columns)
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.06, "ygap": 0.2}
    layout: dict[str, Any] = {"grid": grid, "height": 130 + 200 * rows, "annotations": []}
    ticks: dict[str, Any] = {"tickvals": list(range(len(levels))), "ticktext": [*map(label, levels)]}
    for number, panel in enumerate(panels, 1):
        suffix, is_left = _suffix(number), (number - 1) % columns == 0
        x_title = along if number > len(panels) - columns else ""
        layout[f"xaxis{suffix}"] = axis(x_title, range=[-0.5, len(levels) - 0.5], showgrid=False, **ticks)
        shared = {"matches": "y"} if suffix else {}
        layout[f"yaxis{suffix}"] = axis(y if is_left else "", showticklabels=is_left, **shared)
        if panel:
            place = {
                "xref": f"x{suffix} domain",
                "yref": f"y{suffix} domain",
                "x": 0.5,
                "y": 1,
                "yanchor": "top",
            }
            text = label(", ".join(f"{name} = {level}" for name, level in panel.items()))
            layout["annotations"].append({"text": text, "showarrow": False, **place})
    return layout
