"""The rows that move the result, and the choice to exclude them."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import pandas as pd

from bfa_core.arrays import Integers, RowNamer
from bfa_core.days import date_text
from bfa_core.errors import InputError
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.influence import BothModels
from bfa_core.fits.interval import Interval
from bfa_core.models.columns import row_name
from bfa_core.models.correlation.model import Variable
from bfa_core.plots.posterior import DENSITY_AXIS, density_traces
from bfa_core.plots.theme import (
    DATA,
    HIGHLIGHT,
    Plot,
    Trace,
    axis,
    figure,
    points,
    rows_to_draw,
    thinning_note,
)
from bfa_core.views.correlation.figures import spread_out, variable_axis
from bfa_core.views.correlation.sentences import numbered, rho_estimate, size_text
from bfa_core.views.correlation.subject import Correlated, exclusions_of
from bfa_core.views.numbers import as_table, fixed, plain
from bfa_core.views.parts import Changes, Columns, Figure, Parts, Table, words
from bfa_core.views.view import Context, view
from bfa_core.wording import listed
from bfa_core.work.names import PLAIN_NAMES, Names

HEIGHT = 350
LIGHTEST_DRAWN = 100
LOW_WEIGHT = 0.5
ROWS_NAMED, ROWS_LISTED = 3, 8
ALL_ROWS_OFFERED = 2000
_WEIGHTS = {
    "robust": "The normal model gives every row a weight of 1; the robust model gives less to rows far from "
    "the rest.",
    "rank": "The rank model uses only the order of the values, so no row can count for much. It sets aside "
    "rows at the very end of one column if their other values do not follow the pattern at all.",
}
_WHEN = "Exclude a row for a reason, such as a mistake in recording it, and say so when you report."


@view("Influential rows", Correlated, place=60, is_slow=True, tab="Checks")
def influence(subject: Correlated, context: Context) -> Parts:
    fit, interval, name_rows = subject.fit, context.interval, context.data.name_rows
    models, names = subject.both_models(context), context.names
    setting = exclusions_of(context, subject.request.x, subject.request.y)

    def toggled(row: Hashable) -> Changes:
        stored = context.settings[setting]
        return {setting: [one for one in stored if one != row] if row in stored else [*stored, row]}

    sentences = [names(subject.lead) + influence_sentence(models, interval, name_rows, names)]
    # With the rows back in, ties may leave nothing to compare with.
    with suppress(InputError):
        if len(fit.excluded) and (with_all := subject.with_all_rows(context)):
            sentences.append(exclusion_effect_sentence(fit, with_all, interval, names))
    yield words("answer", *sentences)
    both = Figure(f"the {' and the '.join(models.fits)} posterior", both_models_figure(models, interval))
    weights = Figure("the weight of each row", weights_figure(models, name_rows, names), on_click=toggled)
    yield Columns([[both], [weights]], (2, 3))
    yield words("note", _WEIGHTS[models.resistant.model] if models.resistant else "")
    yield words("hint", "Click a point to exclude it, and its cross to put it back.")

    offered = fit.rows.used if fit.n <= ALL_ROWS_OFFERED else fit.rows.used[drawn_rows(models)]
    rows = offered.union(pd.Index(subject.request.exclude, dtype=offered.dtype))
    labels = dict(zip(rows.tolist(), name_rows(rows), strict=True))
    looks = {"placeholder": "None. Type to find a row", "help": _WHEN}
    yield context.several(
        setting, list(labels), format_func=lambda row: labels.get(row, row_name(row)), **looks
    )
    if models.resistant and models.weights.min() < 1:
        yield Table(weights_table(models, name_rows, names), "The rows with the least weight.")


def lightest(models: BothModels, count: int) -> Integers:
    """Positions among the rows used, from the least weight up."""
    return np.argsort(models.weights.to_numpy(), kind="stable")[:count]


def weight_text(weight: float) -> str:
    return "< 0.01" if weight < 0.01 else fixed(weight, 2)


def influence_sentence(
    models: BothModels, interval: Interval, name_rows: RowNamer = numbered, names: Names = PLAIN_NAMES
) -> str:
    if models.other is None:
        return f"There is only the {models.asked.model} answer. {names(models.reason)}"
    name = next(iter(models.fits))
    first, normal = (rho_estimate(fit, interval).with_interval(interval) for fit in models.fits.values())
    text = f"The {name} model gives {first} and the normal model {normal}."
    if not models.resistant:
        return text
    low = int((models.weights < LOW_WEIGHT).sum())
    least = models.weights.iloc[lightest(models, min(max(low, 1), ROWS_NAMED))]
    rows = listed(name_rows(least.index))
    if not models.resistant.has_tails:
        more = f" and {low - ROWS_NAMED:,} more" if low > ROWS_NAMED else ""
        return f"{text} The {name} model sets aside {rows + more if low else 'no row'}."
    if not low:
        weight = weight_text(least.iloc[0])
        return f"{text} Every row gets at least half the usual weight; {rows} gets the least, {weight}."
    if low > ROWS_NAMED:
        rows = f"{low:,} rows, least of all {rows}"
    return f"{text} The robust model gives under half the usual weight to {rows}."


def weights_table(
    models: BothModels, name_rows: RowNamer = numbered, names: Names = PLAIN_NAMES
) -> pd.DataFrame:
    """The rows that count least. Needs a resistant model."""
    fit, least = models.asked, lightest(models, ROWS_LISTED)
    least = least[models.weights.to_numpy()[least] != 1]

    def cells(column: Variable) -> list[str]:
        is_date = column.name in names.dates
        return [date_text(one) if is_date else plain(one, 6) for one in column.values[least]]

    return as_table(
        {
            "Row": name_rows(fit.rows.used[least]),
            f"x: {names.axis(fit.x.name)}": cells(fit.x),
            f"y: {names.axis(fit.y.name)}": cells(fit.y),
            "Weight": [weight_text(weight) for weight in models.weights.iloc[least]],
        }
    )


def exclusion_effect_sentence(
    fit: CorrelationFit, with_all: CorrelationFit, interval: Interval, names: Names = PLAIN_NAMES
) -> str:
    def told(one: CorrelationFit) -> str:
        model = [] if fit.model == with_all.model else [f"{one.model} model"]
        return rho_estimate(one, interval).with_interval(interval, size_text(one.n, one.basis, names), *model)

    return (
        f"With the exclusions the correlation is {told(fit)}. With nothing excluded it is {told(with_all)}."
    )


def both_models_figure(models: BothModels, interval: Interval) -> Plot:
    draws = {f"{name.capitalize()} model": fit.draws["rho"] for name, fit in models.fits.items()}
    return figure(
        density_traces(draws, interval), height=HEIGHT, xaxis=axis("Correlation ρ"), yaxis=DENSITY_AXIS
    )


def drawn_rows(models: BothModels) -> Integers:
    """Positions among the rows used. Thinning never drops those that count least."""
    shown = rows_to_draw(models.asked.x.values, models.asked.y.values)
    return np.union1d(shown, lightest(models, LIGHTEST_DRAWN)) if models.resistant else shown


def weights_figure(models: BothModels, name_rows: RowNamer = numbered, names: Names = PLAIN_NAMES) -> Plot:
    """Each point's `customdata` is its row's index label. Excluded rows are crosses."""
    fit, shown = models.asked, drawn_rows(models)
    x, y, rows = fit.x, fit.y, fit.rows.used[shown]
    texts = name_rows(rows)
    marker: Trace = {"color": DATA, "size": 6 if len(shown) > 300 else 10}
    if models.resistant:
        weights = models.weights.to_numpy()[shown]
        texts = [f"{name}: weight {weight_text(weight)}" for name, weight in zip(texts, weights, strict=True)]
        ticks = {"tickvals": [0, 0.5, 1], "ticktext": ["0", "0.5", "≥ 1"]}
        bar = {"title": {"text": "Weight"}, "thickness": 12, "outlinewidth": 0, **ticks}
        scale = [[0, HIGHLIGHT], [0.3, HIGHLIGHT], [0.9, DATA], [1, DATA]]
        marker |= {"color": weights, "cmin": 0, "cmax": 1, "colorscale": scale, "colorbar": bar}
    across, up = spread_out(x.values[shown], 0), spread_out(y.values[shown], 1)
    # The pointer gives the true values, wherever a point is drawn.
    texts = [
        f"{name} ({names.value(x.name, a, plain(a, 5))}, {names.value(y.name, b, plain(b, 5))})"
        for name, a, b in zip(texts, x.values[shown], y.values[shown], strict=True)
    ]
    looks: Trace = {"marker": marker, "hovertemplate": "%{text}<extra></extra>"}
    traces = [points(across, up, texts, customdata=rows.tolist(), **looks)]
    if len(excluded := fit.excluded):
        cross = {"symbol": "x-thin", "size": 10, "line": {"color": HIGHLIGHT, "width": 2}}
        texts = [f"{name}: excluded" for name in name_rows(excluded.index)]
        xs, ys = excluded.to_numpy().T
        traces.append(
            points(xs, ys, texts, name="Excluded", marker=cross, customdata=excluded.index.tolist())
        )
    note = thinning_note(len(shown), fit.n)
    # A click on the legend would hide the crosses, which looks as if nothing were excluded.
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False}
    return figure(
        traces,
        height=HEIGHT,
        xaxis=variable_axis(x, names),
        yaxis=variable_axis(y, names),
        title=note,
        legend=legend,
    )
