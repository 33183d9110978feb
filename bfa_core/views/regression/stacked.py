"""An ordinal or unordered outcome's probabilities, stacked so that they fill each bar."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from bfa_core.arrays import Floats
from bfa_core.fits.regression.chances import levels_of
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.plots.theme import GROUPS, Plot, Trace, axis, figure, label, translucent
from bfa_core.views.axes import column_axis
from bfa_core.views.regression.contrasts import averaging_sentence
from bfa_core.work.names import PLAIN_NAMES, Names

DRAWS, MAX_BARS, GRID_POINTS = 200, 20, 41
_LOW_TO_HIGH = [[0, "rgb(213,94,0)"], [0.5, "rgb(150,150,146)"], [1, "rgb(31,127,194)"]]
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}


def _colours(fit: RegressionFit) -> list[str]:
    count = len(levels_of(fit).names)
    if not fit.outcome.event:
        return sample_colorscale(_LOW_TO_HIGH, np.linspace(0, 1, count))
    return [translucent(GROUPS[i % len(GROUPS)], 0.45 if i >= len(GROUPS) else 1) for i in range(count)]


def _share_axis(fit: RegressionFit, names: Names) -> dict[str, Any]:
    return axis(f"Probability of each {names(fit.outcome.column.name)}", range=[0, 1], tickformat=".0%")


def stacked_bars(
    fit: RegressionFit, name: str, settings: Mapping[str, Setting], names: Names, height: int
) -> Plot:
    """One bar for each level of a category, with a thin one below it for the data."""
    category, levels = fit.category(name), levels_of(fit)
    shown, held = fit.known_levels(name, settings)[:MAX_BARS], {**fit.averaged_over(name), **settings}
    fitted = np.reshape(
        [fit.probabilities(held | {name: one}, DRAWS).mean() for one in shown], (-1, len(levels.names))
    )
    counts = np.zeros((len(category.levels), len(levels.names)))
    np.add.at(counts, (category.codes, levels.positions), 1)
    seen = (counts / counts.sum(axis=1, keepdims=True))[[category.position(one) for one in shown]]

    def bars(shares: Floats, kind: str, offset: float, width: float) -> list[Trace]:
        is_model = kind == "Model"
        return [
            {
                "type": "bar",
                "orientation": "h",
                "x": own,
                "base": start,
                "y": np.arange(len(shown)) + offset,
                "width": width,
                "name": label(level),
                "legendgroup": str(place),
                "showlegend": is_model,
                "marker": {"color": colour, "line": {"color": "#ffffff", "width": 0.5}},
                "text": [f"{one:.0%}" if is_model and one >= 0.07 else "" for one in own],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "hovertext": [f"{kind}: {one:.1%} {label(level)}" for one in own],
                "hoverinfo": "text",
            }
            for place, (level, colour, own, start) in enumerate(
                zip(levels.names, _colours(fit), shares.T, (shares.cumsum(axis=1) - shares).T, strict=True)
            )
        ]

    total = len(category.levels)
    title = names(name) if len(shown) == total else f"{names(name)} ({len(shown)} of {total:,})"
    rows = axis(title, tickvals=np.arange(len(shown)), ticktext=[*map(label, shown)], autorange="reversed")
    return figure(
        bars(fitted, "Model", -0.08, 0.56) + bars(seen, "Data", 0.3, 0.12),
        height=max(height, 110 + 34 * len(shown)),
        barmode="overlay",
        legend=_LEGEND,
        xaxis=_share_axis(fit, names),
        yaxis=rows | {"showgrid": False},
    )


def stacked_areas(fit: RegressionFit, name: str, names: Names) -> Plot:
    """Along a numeric predictor, with the others held at their average."""
    grid = np.linspace(*fit.numerics[name].range, GRID_POINTS)
    chances = fit.chances_at({name: grid}, DRAWS).mean(axis=1)
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": grid,
            "y": own,
            "stackgroup": "levels",
            "name": label(level),
            "fillcolor": colour,
            "line": {"color": "#ffffff", "width": 0.5},
            "hovertemplate": f"%{{y:.1%}} {label(level)}<extra></extra>",
        }
        for level, colour, own in zip(levels_of(fit).names, _colours(fit), chances, strict=True)
    ]
    return figure(
        traces, height=320, legend=_LEGEND, xaxis=column_axis(name, names), yaxis=_share_axis(fit, names)
    )


def stacked_picture(
    fit: RegressionFit,
    name: str,
    settings: Mapping[str, Setting] | None = None,
    names: Names = PLAIN_NAMES,
    height: int = 320,
) -> tuple[Plot, str]:
    """With a sentence on how to read it."""
    if name in fit.numerics:
        others = [other for other in fit.predictors if other != name]
        held = f"The plot holds {names.listed(others)} at the average." if others else ""
        return stacked_areas(fit, name, names), held
    bars = "Thick bars are the model's probabilities, and thin ones the shares in all the data."
    how = averaging_sentence(fit, name, settings or {}, names)
    return stacked_bars(fit, name, settings or {}, names, height), f"{bars} {how}"
