"""What an intervention does to one variable."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bfa_core.fits.causal.among import Among
from bfa_core.fits.causal.fit import DagFit
from bfa_core.fits.interval import Interval
from bfa_core.models.variables import Category, Setting
from bfa_core.plots.intervals import interval_trace, row_layout
from bfa_core.plots.theme import HIGHLIGHT, Plot, axis, figure, points, shaded
from bfa_core.views.axes import column_axis
from bfa_core.views.regression.figures import BAND_POINTS, curve_traces
from bfa_core.work.names import PLAIN_NAMES, Names


def intervention_figure(
    fit: DagFit,
    x: str,
    ends: tuple[Setting, Setting],
    on: str,
    hold: Mapping[str, Setting],
    interval: Interval,
    among: Among = None,
    names: Names = PLAIN_NAMES,
) -> Plot:
    """Over the observed range of x, widened to take in both `ends`."""
    column, equation = fit.column(x), fit.route(x, on, hold).equations[on]
    binary = equation.family.is_probability
    title = f"Probability of {names.outcome(equation.outcome)}" if binary else names.axis(equation.outcome)
    if isinstance(column, Category):
        curve, places = fit.curve(x, column.shown, on, hold, among=among), np.arange(len(column.shown))
        wide, narrow = (dict(zip(column.shown, one.T, strict=True)) for one in (curve.individual, curve.mean))
        traces = [
            interval_trace(
                narrow,
                places - 0.12,
                interval,
                f"{equation.family.quantity.capitalize()}, {interval.in_legend}",
            ),
            interval_trace(wide, places + 0.12, interval, "One new case", style=4),
        ]
        return figure(
            traces[: 1 if binary else 2],
            xaxis=axis(title),
            **row_layout([f"Set to {one}" for one in column.shown], 30, 290),
        )

    low, high = min(*column.range, *ends), max(*column.range, *ends)
    grid = np.linspace(low, high, BAND_POINTS * (2 if x in equation.curves else 1))
    curve = fit.curve(x, grid.tolist(), on, hold, among=among)
    at_ends = np.interp(ends, grid, curve.mean.mean(axis=0))
    traces = [
        *curve_traces(
            grid, curve.mean, None if binary else curve.individual, interval, equation.family.quantity
        ),
        points(np.array(ends, dtype=float), at_ends, ["From", "To"], HIGHLIGHT),
    ]
    beyond = [span for span in ((low, column.range[0]), (column.range[1], high)) if span[0] < span[1]]
    note: dict[str, Any] = {
        "text": "No data",
        "showarrow": False,
        "y": 1,
        "yref": "y domain",
        "yanchor": "top",
    }
    return figure(
        traces,
        height=290,
        xaxis=column_axis(x, names, ", as set"),
        yaxis=axis(title),
        shapes=[shaded(*span) for span in beyond],
        annotations=[note | {"x": sum(span) / 2} for span in beyond if span[1] - span[0] > (high - low) / 10],
    )
