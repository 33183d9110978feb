"""Whether the model's predictions look like the data."""

from functools import partial
from typing import Any

import numpy as np

from bfa_core.arrays import Integers, RowNamer
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.plots.posterior import DENSITY_AXIS, density_curve
from bfa_core.plots.theme import (
    DATA,
    HIGHLIGHT,
    POSTERIOR,
    Plot,
    axis,
    figure,
    label,
    line,
    many_lines,
    points,
    rows_to_draw,
    thinning_note,
    translucent,
    zero_line,
)
from bfa_core.views.numbers import as_table, plain
from bfa_core.views.parts import Columns, Figure, Part, Parts, Table, words
from bfa_core.views.regression.subject import Regressed, from_complete_rows
from bfa_core.views.view import Context, view
from bfa_core.work.declared import OUTCOME
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.setting import Column, declare

REPLICATES = 30
MAX_PAIRED_COLUMNS = 5
ROW_NAMES = {page: declare(f"{page}.label", Column, label="Name rows by", quiet=True) for page in OUTCOME}


@view("Model checks", Regressed, place=50, is_slow=True, tab="Checks")
@from_complete_rows
def checks(subject: Regressed, context: Context) -> Parts:
    fit, data, names = subject.fit, context.data, context.names
    labels = [name for name in data.usable if name not in data.numbers]
    named_by = context.one(ROW_NAMES[subject.request.page], labels, data.label_column)
    worst, name_rows = fit.worst_rows(), partial(data.name_rows, by=named_by.value)
    misses = {
        "Worst predicted": name_rows(fit.rows.used[worst]),
        names.unit(fit.outcome).titled("Observed"): [plain(value, 4) for value in fit.outcome.values[worst]],
        names.unit(fit.outcome).titled("Predicted"): [plain(value, 4) for value in fit.fitted[worst]],
    }
    predicted: Part
    if fit.outcome.two_valued:
        predicted = words(
            "note",
            "A single yes or no is never close to a probability, so the plots below compare groups of rows.",
        )
    else:
        predicted = Figure(
            "predicted against observed", predicted_figure(fit, context.interval, worst, name_rows, names)
        )
    yield Columns([[predicted], [named_by, Table(as_table(misses))]], (3, 2))

    residuals = Figure("residuals against fitted", residuals_figure(fit, name_rows, names))
    shape = "A curve or a funnel" if fit.family.spread else "A curve"
    yield Columns(
        [
            predictive_check(fit, names),
            [residuals, words("note", f"{shape} here means that the model misses something.")],
        ]
    )
    if fit.numerics:
        yield Figure("pairs of columns", pairs_figure(fit, name_rows, names))
        first = f" the first {MAX_PAIRED_COLUMNS - 1} of" if len(fit.numerics) >= MAX_PAIRED_COLUMNS else ""
        yield words(
            "note", f"The data themselves: the outcome and{first} the numeric predictors, pair by pair."
        )


def predictive_check(fit: RegressionFit, names: Names) -> Parts:
    caption = f"The observed {names.outcome(fit.outcome)}, among data sets simulated from the fitted model."
    yield Figure("predictive density check", replicates_figure(fit, names), caption)
    yield words("note", "If the model suits the data, the grey curve looks like one of the blue ones.")


def predicted_figure(
    fit: RegressionFit, interval: Interval, worst: Integers, name_rows: RowNamer, names: Names = PLAIN_NAMES
) -> Plot:
    outcome = fit.outcome
    shown = np.union1d(rows_to_draw(outcome.values, limit=200), worst)
    observed, means = outcome.values[shown], fit.row_means(shown, 2000)
    individuals = fit.replicates(shown, 2000)
    at_worst = outcome.values[worst], fit.fitted[worst]
    rows = name_rows(fit.rows.used[worst])
    traces = [
        line(np.array(outcome.range), np.array(outcome.range), DATA, width=1, dash="dash"),
        line(
            *many_lines(observed[:, None], interval.of(individuals).T),
            translucent(POSTERIOR, 0.2),
            "One case",
            1,
        ),
        line(
            *many_lines(observed[:, None], interval.of(means).T),
            translucent(POSTERIOR, 0.8),
            f"{fit.family.quantity.capitalize()}, {interval}",
        ),
        points(observed, fit.fitted[shown], name_rows(fit.rows.used[shown])),
        points(*at_worst, rows, HIGHLIGHT, "Worst"),
    ]
    tags = [
        {
            "x": x,
            "y": y,
            "text": label(name.split(" (row")[0], 20),
            "ax": 0,
            "ay": (-40, 44, -62)[rank],
            "arrowwidth": 1,
            "arrowcolor": HIGHLIGHT,
        }
        for rank, (x, y, name) in enumerate(zip(*at_worst, rows[:3], strict=False))
    ]
    return figure(
        traces,
        xaxis=axis(f"Observed {names.axis(outcome)}"),
        yaxis=axis(f"Predicted {names.axis(outcome)}"),
        annotations=tags,
        title=thinning_note(len(shown), fit.n),
    )


def replicates_figure(fit: RegressionFit, names: Names = PLAIN_NAMES) -> Plot:
    """The outcome beside data sets simulated from the model, in the form that suits its family."""
    shown = np.random.default_rng(0).choice(fit.n, min(fit.n, 3000), replace=False)
    outcome, family = fit.outcome, fit.family
    sets = np.vstack([outcome.values[shown], fit.replicates(shown, REPLICATES)])
    x_axis, y_axis = axis(names.axis(outcome)), DENSITY_AXIS
    if family.is_probability:
        # Do events happen as often as predicted, from the least to the most likely cases?
        bins = np.array_split(fit.fitted[shown].argsort(), min(len(shown), 8))
        x, y = np.arange(1.0, len(bins) + 1), np.array([sets[:, rows].mean(axis=1) for rows in bins]).T
        x_axis = axis("Rows in equal groups, by predicted probability")
        y_axis = axis(f"Share of {names.outcome(outcome)}")
    elif family.is_discrete:
        x = np.unique(
            np.r_[
                outcome.range[0] if outcome.levels else 0,
                np.quantile(sets[0], np.linspace(0, 1, 30), method="nearest"),
            ]
        )
        y, y_axis = (sets[:, :, None] <= x).mean(axis=1), axis("Share of rows at or below")
    else:
        # Heavy tails would squeeze every curve into a corner.
        low, high = np.quantile(sets[0], [0.05, 0.95]) if family.has_heavy_tails else outcome.range
        inside = (sets >= 2 * low - high) & (sets <= 2 * high - low)
        curves = [
            density_curve(one[keep] if keep.sum() > 2 else one)
            for one, keep in zip(sets, inside, strict=True)
        ]
        x, y = (np.array(one)[:, ::3] for one in zip(*curves, strict=True))
    x = np.broadcast_to(x, y.shape)
    traces = [
        line(*many_lines(x[1:], y[1:]), translucent(POSTERIOR, 0.35), "Simulated from the model", 1),
        line(x[0], y[0], DATA, "Observed", 3.5),
    ]
    return figure(traces, xaxis=x_axis, yaxis=y_axis, title=thinning_note(len(shown), fit.n))


def residuals_figure(fit: RegressionFit, name_rows: RowNamer, names: Names = PLAIN_NAMES) -> Plot:
    residuals = fit.outcome.values - fit.fitted
    if fit.family.is_probability and fit.outcome.two_valued:
        # Single yes/no residuals lie on two lines whatever the fit, so similar rows are averaged.
        bins = np.array_split(fit.fitted.argsort(), int(np.clip(np.sqrt(fit.n) / 2, 1, 40)))
        x, y = (np.array([values[rows].mean() for rows in bins]) for values in (fit.fitted, residuals))
        axes: dict[str, Any] = {
            "xaxis": axis("Predicted probability"),
            "yaxis": axis("Observed share minus predicted"),
        }
        return figure(
            [points(x, y, [f"{len(rows):,} rows" for rows in bins])], shapes=[zero_line("y")], **axes
        )
    shown = rows_to_draw(fit.fitted, residuals)
    return figure(
        [points(fit.fitted[shown], residuals[shown], name_rows(fit.rows.used[shown]))],
        xaxis=axis(f"Predicted {names.axis(fit.outcome)}"),
        yaxis=axis("Observed minus predicted"),
        shapes=[zero_line("y")],
        title=thinning_note(len(shown), fit.n),
    )


def pairs_figure(fit: RegressionFit, name_rows: RowNamer, names: Names = PLAIN_NAMES) -> Plot:
    """The outcome and the first few numeric predictors, each against each."""
    columns = [fit.outcome, *fit.numerics.values()][:MAX_PAIRED_COLUMNS]
    shown = rows_to_draw(*(one.values for one in columns), limit=300)
    titles = [names.axis(fit.outcome), *map(names.axis, fit.numerics)]
    rows, size = name_rows(fit.rows.used[shown]), len(columns) - 1
    kinds: list[dict[str, Any]] = [
        {},
        *({"type": "date"} if one in names.dates else {} for one in fit.numerics),
    ]
    traces = []
    axes: dict[str, Any] = {}
    for i in range(size):
        suffix, edges = i + 1 if i else "", np.array([i + 0.04, i + 0.96]) / size
        last = f"y{size if size > 1 else ''}"
        axes[f"xaxis{suffix}"] = axis(titles[i], **kinds[i], domain=edges.tolist(), anchor=last)
        axes[f"yaxis{suffix}"] = axis(
            titles[i + 1], **kinds[i + 1], domain=(1 - edges[::-1]).tolist(), anchor="x"
        )
        for j in range(i + 1):
            place = {"xaxis": f"x{j + 1 if j else ''}", "yaxis": f"y{suffix}"}
            traces.append(points(columns[j].values[shown], columns[i + 1].values[shown], rows) | place)
    return figure(traces, height=max(340, 80 + 140 * size), title=thinning_note(len(shown), fit.n), **axes)
