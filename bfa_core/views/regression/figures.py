"""What a regression says about one predictor, before and after the data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers, RowNamer
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import level_counts, rows_within
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Numeric, Setting
from bfa_core.plots.intervals import interval_trace, row_layout, rows_with_room
from bfa_core.plots.theme import (
    DATA,
    GROUPS,
    MAX_PILES,
    POSTERIOR,
    PRIOR,
    Plot,
    Trace,
    area,
    axis,
    figure,
    foot_note,
    label,
    line,
    many_lines,
    piles,
    points,
    rows_to_draw,
    thinning_note,
    translucent,
    zero_line,
)
from bfa_core.views.axes import column_axis
from bfa_core.views.numbers import plain
from bfa_core.work.names import PLAIN_NAMES, Names

PRIOR_LINES = 40
MAX_SPLIT_LINES = len(GROUPS)
BAND_POINTS = 21


def band(x: Floats, draws: Floats, interval: Interval, colour: str, opacity: float, name: str = "") -> Trace:
    lower, upper = interval.of(draws)
    return area(np.r_[x, x[::-1]], np.r_[lower, upper[::-1]], colour, opacity, name)


def curve_traces(
    x: Floats, means: Floats, individuals: Floats | None, interval: Interval, quantity: str = "mean"
) -> list[Trace]:
    """A mean curve inside its band, inside the band for individuals."""
    traces = [
        band(x, means, interval, POSTERIOR, 0.35, f"{quantity.capitalize()}, {interval.in_legend}"),
        line(x, means.mean(axis=0), POSTERIOR),
    ]
    if individuals is None:
        return traces
    return [band(x, individuals, interval, POSTERIOR, 0.18, "One new case"), *traces]


def prior_figure(fit: RegressionFit, name: str, names: Names = PLAIN_NAMES) -> Plot:
    """Lines drawn from the prior alone. Sensible ones mostly stay within the outcome's observed range."""
    column = fit.predictors[name]
    if isinstance(column, Numeric):
        x = values = (
            np.array(column.range) if fit.is_linear_in(name) else grid_over(column, name in fit.curves)
        )
        x_axis = column_axis(name, names)
    else:
        values = np.array(column.shown[:12], dtype=object)
        x = np.arange(float(len(values)))
        x_axis = axis(names(name), tickvals=x, ticktext=[label(level) for level in values])
    lines = fit.prior_mean_at({name: values}, PRIOR_LINES)
    low, high = fit.outcome.range
    span = [min(low - (high - low) / 2, np.median(lines)), max(high + (high - low) / 2, np.median(lines))]
    if fit.family.link.scale:
        span = [-0.02, 1.02] if fit.family.is_probability else [0, 2 * high or 1]
        lines = np.minimum(lines, 100 * span[1]) if not fit.outcome.levels else lines
        span = [low - (high - low) / 50, high + (high - low) / 50] if fit.outcome.levels else span
    traces = [
        area(x[[0, -1, -1, 0]], np.array([low, low, high, high]), DATA, 0.2, "Data range"),
        line(*many_lines(x, lines), translucent(PRIOR, 0.7), "Before the data", width=1),
    ]
    return figure(traces, height=320, xaxis=x_axis, yaxis=axis(names.axis(fit.outcome), range=span))


def line_figure(
    fit: RegressionFit,
    name: str,
    by: str | None,
    interval: Interval,
    name_rows: RowNamer,
    zero: bool = False,
    raw: bool = False,
    names: Names = PLAIN_NAMES,
) -> Plot:
    """The outcome against one numeric predictor, with the rest held fixed. `by` splits the line."""
    column = fit.numerics[name]
    grid = grid_over(column, name in fit.curves + fit.spread_follows)
    shown = fit.rows.whole_among(rows_to_draw(column.values, fit.outcome.values))
    free = {one: fit.predictors[one].at_rows(shown) for one in ([name, by] if by else [name])}
    y = fit.outcome.values[shown]
    moved = [] if raw else adjusted_for(fit, [name, by])
    if moved:
        # Each point keeps its residual, and is moved to where the other predictors are held.
        y = fit.typical_mean_at(free) + (y - fit.fitted[shown])
    dots = points(column.values[shown], y, name_rows(fit.rows.used[shown]))
    note = thinning_note(len(shown), fit.n)
    if not moved and by not in fit.categories and (piled := _piled(fit, column, name_rows)):
        dots, note = piled, foot_note("A larger point stands for more rows")

    # One trial, or one unit of exposure, would not be comparable with the points.
    one_case = not (fit.family.is_probability or fit.outcome.size)
    if by is None:
        traces = curve_traces(
            grid,
            fit.mean_at({name: grid}, 4000),
            fit.individuals_at({name: grid}, 4000) if one_case else None,
            interval,
            fit.family.quantity,
        )
    else:
        traces, splits = [], _splits(fit, by, names)
        for colour, (title, value) in zip(GROUPS, splits.items(), strict=False):
            at = {name: grid, by: value}
            means = fit.mean_at(at, 4000)
            if one_case:
                traces.append(band(grid, fit.individuals_at(at, 4000), interval, colour, 0.07))
            traces += [
                band(grid, means, interval, colour, 0.25),
                line(grid, means.mean(axis=0), colour, title),
            ]
        if by in fit.categories:
            colours = dict(zip(splits.values(), GROUPS, strict=False))
            dots["marker"]["color"] = [colours.get(level, DATA) for level in free[by]]
    layout: dict[str, Any] = {
        "xaxis": column_axis(name, names),
        "yaxis": axis(names.axis(fit.outcome) + ", adjusted" * bool(moved)),
    }
    layout["shapes"] = [zero_line()] if zero else []
    return figure([*traces, dots], height=320, title=note, **layout)


def _piled(fit: RegressionFit, column: Numeric, name_rows: RowNamer) -> Trace | None:
    if len(np.unique(column.values[:2000])) > MAX_PILES:  # which spares most data the work
        return None
    whole = fit.rows.whole_among(np.arange(fit.n))
    return piles(
        column.values[whole], fit.outcome.values[whole], lambda rows: name_rows(fit.rows.used[whole[rows]])
    )


def grid_over(column: Numeric, is_curved: bool) -> Floats:
    """A curve can turn fastest where the rows crowd."""
    if not is_curved:
        return np.linspace(*column.range, BAND_POINTS)
    crowded = np.quantile(column.values[:: 1 + len(column.values) // 5000], np.linspace(0, 1, BAND_POINTS))
    return np.union1d(np.linspace(*column.range, 2 * BAND_POINTS), crowded)


def adjusted_for(fit: RegressionFit, free: Sequence[str | None]) -> list[str]:
    """What a plot's points can be freed of, beside the predictors that it shows."""
    return (
        []
        if fit.family.link.scale
        else [name for name in (*fit.predictors, *fit.varies_by) if name not in free]
    )


def _splits(fit: RegressionFit, by: str, names: Names) -> Mapping[str, Setting]:
    column = fit.predictors[by]
    if not isinstance(column, Numeric):
        return {level: level for level in column.shown[:MAX_SPLIT_LINES]}
    values = np.unique(np.quantile(column.values, [0.1, 0.5, 0.9], method="nearest"))
    places = values if len(values) > 1 else column.range
    return {f"{names(by)} = {names.value(by, value, plain(value))}": value for value in places}


def means_figure(
    fit: RegressionFit,
    name: str,
    means: pd.DataFrame,
    interval: Interval,
    name_rows: RowNamer,
    height: int = 320,
    conditions: Mapping[str, Setting] | None = None,
    names: Names = PLAIN_NAMES,
    wanted: Sequence[str] = (),
) -> Plot:
    """`wanted` levels are drawn even if there is no room for all."""
    category, outcome = fit.category(name), fit.outcome
    within, counts = rows_within(fit, conditions or {}), level_counts(fit, name, conditions or {})
    levels = rows_with_room(category.shown, lambda level: (level in wanted, counts[level]))
    places = {level: place for place, level in enumerate(levels)}
    row_places = np.array([places.get(level, -1) for level in category.levels])[category.codes]
    within &= row_places >= 0
    # A random sample of large data could miss a small group altogether.
    rare = np.flatnonzero((np.bincount(category.codes) <= 10)[category.codes])[:500]
    own = np.flatnonzero(within)
    shown = fit.rows.whole_among(np.union1d(own[rows_to_draw(outcome.values[own])], rare[within[rare]]))
    jittered = row_places[shown] + np.random.default_rng(0).uniform(0.1, 0.4, len(shown))
    dots = points(outcome.values[shown], jittered, name_rows(fit.rows.used[shown]), name="Data")
    traces = [dots | {"hovertemplate": "%{text}<br>%{x:.5~g}<extra></extra>"}]
    x_axis, note = axis(names.axis(outcome)), thinning_note(len(shown), len(own))
    if fit.family.is_probability and not outcome.size:
        # Noughts and ones would only hide one another.
        seen = fit.rows.whole_among(own)
        traces, note = [_observed_shares(row_places[seen], outcome.values[seen])], {}
        x_axis = axis(f"Probability of {names.outcome(outcome)}", rangemode="tozero")
    if draws := {level: means[level].to_numpy() for level in levels if level in means}:
        traces.append(
            interval_trace(
                draws,
                [places[level] - 0.08 for level in draws],
                interval,
                f"{fit.family.quantity.capitalize()}, {interval.in_legend}",
            )
        )
    layout = row_layout([f"{level} (n = {counts[level]:,})" for level in levels], 22, height)
    layout["yaxis"]["title"]["text"] = label(names(name))
    if len(levels) < len(category.levels):
        note = foot_note(f"The {len(levels)} largest of {len(category.levels):,} levels; all were fitted")
    return figure(traces, xaxis=x_axis, title=note, **layout)


def _observed_shares(places: Integers, events: Floats) -> Trace:
    rows = np.flatnonzero(counts := np.bincount(places))
    totals, counts = np.bincount(places, events)[rows], counts[rows]
    texts = [f"{total:,.0f} of {count:,}" for total, count in zip(totals, counts, strict=True)]
    hover = "%{text}<br>%{x:.1%}<extra></extra>"
    return points(
        totals / counts, rows.astype(float) + 0.25, texts, name="Observed share", hovertemplate=hover
    )
