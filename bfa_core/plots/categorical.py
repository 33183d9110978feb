"""Group means over their data, contrasts, and the two ways to code a category."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bfa_core.arrays import RowNamer
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.plots.intervals import coefficient_figure, interval_trace, row_layout
from bfa_core.plots.posterior import DENSITY_AXIS, density_figure, density_traces
from bfa_core.plots.theme import (
    PRIOR,
    axis,
    figure,
    line,
    points,
    rows_to_draw,
    shaded,
    thinning_note,
    zero_line,
)
from bfa_core.report.families import capitalised, quantity


def means_figure(
    fit: RegressionFit,
    name: str,
    means: pd.DataFrame,
    interval: Interval,
    name_rows: RowNamer,
    height: int = 320,
) -> go.Figure:
    category, outcome = fit.category(name), fit.outcome
    # A random sample of large data could miss a small group altogether.
    rare = np.flatnonzero((np.bincount(category.codes) <= 10)[category.codes])[:500]
    shown = np.union1d(rows_to_draw(outcome.values), rare)
    places = {level: place for place, level in enumerate(category.shown)}
    rows = np.array([places[level] for level in category.levels])[category.codes[shown]]
    jittered = rows + np.random.default_rng(0).uniform(0.1, 0.4, len(shown))
    dots = points(outcome.values[shown], jittered, name_rows(fit.rows.used[shown]), name="Data")
    traces = [dots | {"hovertemplate": "%{text}<br>%{x:.5~g}<extra></extra>"}]
    if len(means.columns):
        draws = {str(level): values.to_numpy() for level, values in means.items()}
        traces.append(
            interval_trace(
                draws,
                [places[level] - 0.08 for level in draws],
                interval,
                f"{fit.family.quantity.capitalize()}, {interval}",
            )
        )
    layout = row_layout([f"{level} (n = {category.counts[level]:,})" for level in category.shown], 22, height)
    return figure(traces, xaxis=axis(outcome.name), annotations=thinning_note(len(shown), fit.n), **layout)


def contrasts_figure(contrasts: Sequence[Contrast], interval: Interval, margin: float | None) -> go.Figure:
    title = f"Difference in {quantity(contrasts[0].fit).removeprefix('the ')}"
    draws = {contrast.name: contrast.difference for contrast in contrasts}
    shapes = [shaded(-margin, margin)] if margin else []
    if len(draws) == 1:
        return density_figure(draws, interval, title, 220, shapes)
    return coefficient_figure(draws, interval, title, shapes)


def one_sample_figure(fit: RegressionFit, value: float, interval: Interval) -> go.Figure:
    traces = density_traces({"Posterior": fit.mean_at({})[:, 0]}, interval)
    x_axis, reference = axis(capitalised(quantity(fit))), zero_line() | {"x0": value, "x1": value}
    return figure(traces, height=250, xaxis=x_axis, yaxis=DENSITY_AXIS, shapes=[reference])


def individuals_figure(contrast: Contrast, interval: Interval) -> go.Figure:
    draws = {"Between the means": contrast.difference, "Between two individuals": contrast.individuals}
    return density_figure(draws, interval, f"Difference in {contrast.fit.outcome.name}: {contrast.name}")


def coding_figure(outcome: str, mean: float, sds: dict[str, float], reach: float) -> go.Figure:
    """The prior for each named group's mean, all normal around `mean`."""
    z = np.linspace(-3.5, 3.5, 141) * reach
    traces = [
        line(mean + z, np.exp(-((z / sd) ** 2) / 2) / sd, PRIOR, name, *style)
        for (name, sd), style in zip(sds.items(), [(2, "solid"), (5, "dot")], strict=True)
    ]
    return figure(traces, height=260, xaxis=axis(f"Prior for mean {outcome}"), yaxis=DENSITY_AXIS)
