"""What would have happened to one case."""

import numpy as np

from bfa_core.fits.causal.fit import DagFit, Question
from bfa_core.fits.causal.routes import NotIdentified
from bfa_core.fits.interval import Interval
from bfa_core.models.variables import Numeric, Setting
from bfa_core.views.causal.sentences import _holding, extrapolation_warning
from bfa_core.views.causal.subject import WhatIf, value_control
from bfa_core.views.numbers import Estimate
from bfa_core.views.parts import Line, Parts, words
from bfa_core.views.values import set_to
from bfa_core.views.view import Context, view
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.setting import Number, declare

MAX_ROWS_LISTED = 1000
ROW = declare("counterfactuals.case", str, label="Row")
ROW_NUMBER = declare("counterfactuals.row_number", Number, step=1.0, label="Row number")


def _was_chosen(subject: WhatIf, context: Context) -> bool:
    return ROW in context.settings or ROW_NUMBER in context.settings


@view("One row", WhatIf, place=30, tab="Results", in_report=_was_chosen)
def one_row(subject: WhatIf, context: Context) -> Parts:
    fit, q, used = subject.whole, subject.question, subject.whole.rows.used
    if len(used) <= MAX_ROWS_LISTED:
        names = context.data.name_rows(used)
        row = context.one(ROW, names, width=320)
        place = names.index(row.value)
    else:
        row = context.number(ROW_NUMBER, used[0] + 1, width=320)
        place = int(next(iter(np.flatnonzero(used == row.value - 1)), -1))
    column = fit.column(q.x)
    # By default, a level other than the row's own.
    at_second = not isinstance(column, Numeric) and column.at_rows(np.array([place])) == [column.shown[1]]
    value = value_control(
        context, "row", column, -1 if at_second else 1, label=f"Had {context.names(q.x)} been", width=320
    )
    yield Line([row, value])
    if place < 0:
        yield words(
            "prompt", "That row is not among those used. It may be filtered out, or have a missing value."
        )
        return
    name = context.data.name_rows(used[[place]])[0]
    try:
        yield words("answer", row_sentence(fit, q, place, name, value.value, context.interval, context.names))
    except NotIdentified as reason:
        yield words("notice", context.names(reason))
        return
    yield words("warning", extrapolation_warning(fit, {q.x: [value.value]}, context.names))
    yield words(
        "note",
        "The row keeps its own residuals: whatever made it differ from its prediction stays as it was.",
    )


def row_sentence(
    fit: DagFit,
    q: Question,
    place: int,
    row: str,
    value: Setting,
    interval: Interval,
    names: Names = PLAIN_NAMES,
) -> str:
    had, got = (fit.column(name).at_rows(np.array([place]))[0] for name in (q.x, q.y))
    draws = fit.counterfactual(fit.rows.used[place], q.x, value, q.y, q.hold)
    x, y, was = names(q.x), names(q.y), set_to(q.y, got, names)
    result = f"the same, {was}"
    if np.ptp(draws):
        result = Estimate.of(draws, interval).with_interval(interval, unit=names.unit(q.y))
    return (
        f"For {row}, {x} was {set_to(q.x, had, names)} and {y} was {was}. Had {x} been "
        f"{set_to(q.x, value, names)}{_holding(q.hold, names) or ','} its {y} would have been {result}."
    )
