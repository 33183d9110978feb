"""What is left of a predictor once the others are known (Statistical Rethinking, 5.1.5.1)."""

import numpy as np

from bfa_core.arrays import RowNamer
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.residuals import PredictorResiduals, predictor_residuals
from bfa_core.plots.theme import (
    HIGHLIGHT,
    POSTERIOR,
    Plot,
    figure,
    line,
    many_lines,
    points,
    rows_to_draw,
    thinning_note,
    translucent,
)
from bfa_core.views.axes import column_axis
from bfa_core.views.parts import Columns, Figure, Parts, words
from bfa_core.views.regression.figures import line_figure
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.subject import from_complete_rows
from bfa_core.views.view import Context, view
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.setting import Column, declare

PREDICTOR = declare("regression.residual", Column, label="Predictor", quiet=True)


@view("Predictor residuals", MultipleRegression, place=40, tab="Checks")
@from_complete_rows
def residuals(subject: MultipleRegression, context: Context) -> Parts:
    fit = subject.fit
    if len(fit.predictors) < 2 or not fit.numerics or "residuals" not in fit.family.tabs:
        yield words(
            "prompt",
            "These plots need the normal family, a numeric predictor and at least one other predictor.",
        )
        return
    yield (predictor := context.one(PREDICTOR, list(fit.numerics), width=300))
    name, names = predictor.value, context.names
    figures = residual_figures(
        predictor_residuals(fit, name), context.interval, context.data.name_rows, names
    )
    steps = (
        f"Step 1. Predict {names(name)} from the other predictors. A residual is the part that they cannot "
        "foresee.",
        f"Step 2. If {names(fit.outcome.name)} still changes with those residuals, {names(name)} adds "
        "something.",
    )
    yield Columns(
        [
            [Figure(f"predictor residuals, step {at + 1}", figures[at]), words("note", step)]
            for at, step in enumerate(steps)
        ]
    )
    if fit.curves or fit.spread_follows:
        yield words(
            "note",
            "These steps use straight lines and one spread, so their slope can differ from the answer's.",
        )


def residual_figures(
    residuals: PredictorResiduals, interval: Interval, name_rows: RowNamer, names: Names = PLAIN_NAMES
) -> tuple[Plot, Plot]:
    """The predictor on the others, with its residuals as segments; then the outcome on those residuals."""
    first, second = residuals.predictor_on_others, residuals.outcome_on_residuals
    predictor, others = first.outcome, first.predictors
    x, x_axis = first.fitted, column_axis(predictor.name, names, " as expected from the other predictors")
    if len(others) == len(first.numerics) == 1:
        (other,) = first.numerics.values()
        x, x_axis = other.values, column_axis(other.name, names)
    shown = rows_to_draw(x, predictor.values, limit=300)
    x, y, expected = x[shown], predictor.values[shown], first.fitted[shown]
    ends = [x.argmin(), x.argmax()]
    traces = [
        line(*many_lines(x[:, None], np.c_[expected, y]), translucent(HIGHLIGHT, 0.7), "Residual", width=1),
        line(x[ends], expected[ends], POSTERIOR, "Expected"),
        points(x, y, name_rows(first.rows.used[shown])),
    ]
    note = thinning_note(len(shown), first.n)
    before = figure(traces, height=320, xaxis=x_axis, yaxis=column_axis(predictor.name, names), title=note)
    after = line_figure(
        second, next(iter(second.predictors)), None, interval, name_rows, zero=True, names=names
    )
    return before, after
