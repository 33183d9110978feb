"""The effect within groups of rows."""

import numpy as np

from bfa_core.arrays import Mask
from bfa_core.models.variables import Category, Column
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.views.causal.sentences import change_heading
from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.changes import Change
from bfa_core.views.numbers import Estimate, as_table
from bfa_core.views.parts import Columns, Figure, Parts, Table, words
from bfa_core.views.regression.quantities import change_title
from bfa_core.views.values import set_to, span_of
from bfa_core.views.view import Context, view
from bfa_core.work import setting
from bfa_core.work.names import PLAIN_NAMES, Names

MAX_GROUPS = 12
_NO_INTERACTION = "no interaction was found or allowed. That does not show that there is none."
MODERATOR = setting.declare("counterfactuals.moderator", setting.Column, label="Effect by", quiet=True)


def moderators(subject: WhatIf, *freed: str) -> dict[str, bool]:
    """The other causes that the answer's equations read, and whether each interacts. Those come first."""
    q = subject.question
    equations = subject.whole.moderated_by(*freed).route(q.x, q.y, q.hold).equations
    changed = {q.x, *q.hold, *subject.dag.descendants(q.x), *equations}
    interacts = {
        name: any(changed & {*one.partners(name)} for one in equations.values())
        for fit in equations.values()
        for name in fit.predictors
        if name in subject.dag.nodes and name not in changed
    }
    return dict(sorted(interacts.items(), key=lambda one: not one[1]))


@view("For whom", WhatIf, place=15, tab="Results", applies=lambda subject, _: moderators(subject))
def for_whom(subject: WhatIf, context: Context) -> Parts:
    q, interval = subject.question, context.interval
    yield (chosen := context.one(MODERATOR, list(moderators(subject)), width=260))
    fit, names = subject.whole.moderated_by(chosen.value), context.names
    groups, by = groups_of(fit.column(chosen.value), names), names(chosen.value)
    if (treated := fit.rows_among(q.x, q.among)) is not None:
        kept = np.isin(np.arange(fit.n), treated)
        groups = {label: rows & kept for label, rows in groups.items() if (rows & kept).any()}
    if len(groups) < 2:
        yield words("prompt", f"The rows that this answer is for are alike in {by}.")
        return
    effects = {label: fit.effect(q.x, q.a, q.b, q.y, q.hold, among=rows) for label, rows in groups.items()}
    (first, low), *_, (last, high) = effects.items()
    if np.ptp(high - low) <= 1e-9 * np.ptp(high):
        told = f"The model has one effect for every {by}: {_NO_INTERACTION}"
    elif moderators(subject, chosen.value)[chosen.value]:
        gap = Change.of(high - low, interval, unit := names.change(subject.watched.outcome))
        told = (
            f"The effect where {by} is {last} is {gap.hedged} than where it is {first} {gap.bracket}: "
            f"{gap.pair(high, low, unit)}."
        )
    else:
        # The gap's interval would be narrow only because the model rules a real difference out.
        told = (
            f"These groups differ only through their baselines and their other causes. For {by} "
            f"itself, {_NO_INTERACTION}"
        )
    yield words("answer", told)
    rows = [
        [label, int(groups[label].sum()), Estimate.of(one, interval).with_span]
        for label, one in effects.items()
    ]
    table = as_table(rows, columns=["Where it is", "Rows", change_heading(subject.watched, interval, names)])
    if not any(np.ptp(one) for one in effects.values()):
        return
    figure = coefficient_figure(effects, interval, change_title(subject.watched, names))
    yield Columns(
        [
            [Table(table, f"The effect by {by}.")],
            [Figure("the effect by group", figure, about=[chosen.value])],
        ],
        centred=True,
    )
    yield words(
        "note", "Each effect is averaged over the rows in its group, which may also differ in other ways."
    )


def groups_of(column: Column, names: Names = PLAIN_NAMES) -> dict[str, Mask]:
    """A number is cut into thirds, unless it has few values."""
    if isinstance(column, Category):
        return {level: column.codes == column.position(level) for level in column.shown[:MAX_GROUPS]}
    values = np.unique(column.values)
    if len(values) <= 4:
        return {set_to(column.name, one, names): column.values == one for one in values}
    cuts = np.unique(np.quantile(column.values, [1 / 3, 2 / 3], method="lower").clip(None, values[-2]))
    thirds = [np.searchsorted(cuts, column.values) == place for place in range(len(cuts) + 1)]
    return {
        span_of(column.name, column.values[rows].min(), column.values[rows].max(), names): rows
        for rows in thirds
    }
