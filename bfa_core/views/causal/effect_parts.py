"""The effect, split into what goes directly and what goes through mediators."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.fits.causal.fit import DagFit, Question
from bfa_core.fits.causal.routes import NotIdentified
from bfa_core.fits.interval import Interval
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.views.causal.sentences import change_heading, setting_clause, watched
from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.numbers import Estimate, as_table
from bfa_core.views.parts import Columns, Figure, Part, Parts, Table, words
from bfa_core.views.regression.model import sensitivity_table
from bfa_core.views.regression.quantities import change_title, quantity
from bfa_core.views.regression.units import size_clause
from bfa_core.views.tables import interval_note
from bfa_core.views.values import set_to
from bfa_core.views.view import Context, view
from bfa_core.work.names import PLAIN_NAMES, Names


@view("Direct and indirect", WhatIf, place=10, tab="Results", has_results=True)
def direct_and_indirect(subject: WhatIf, context: Context) -> Parts:
    fit, q, interval = subject.whole, subject.question, context.interval
    parts, names = effect_parts(fit, q), context.names
    title = change_title(watched(fit, q), names)
    meaning = (
        "The direct effect is what remains if every mediator stays as it would be at "
        f"{set_to(q.x, q.a, names)}. The indirect effect is what the mediators' change then adds, at "
        f"{set_to(q.x, q.b, names)}. The two sum to the total, also under an interaction."
    )
    drawn: list[Part] = []
    if known := _estimated(parts):
        drawn.append(
            Figure(
                "total, direct and indirect effect",
                coefficient_figure(known, interval, title),
            )
        )
    note = (
        f"{setting_clause(q, names).removesuffix(',')}: the change in {quantity(watched(fit, q), names)}; "
        f"{size_clause(fit.n, fit.units, names)}. {interval_note(interval)} {meaning}"
    )
    table = Table(effects_table(fit, q, parts, interval, names), "The effect and its parts.", note=note)
    yield Columns([[table], drawn], (3, 2), centred=True)
    if len(fit.dag.cut([q.x, *q.hold]).mediators(q.x, q.y)) > 1 and q.a != q.b:
        yield from _path_shares(fit, q, interval, names)
    if context.for_report and known:
        yield sensitivity_table(
            lambda width: _estimated(effect_parts(fit.with_prior_width(width), q)),
            interval,
            f"{title}.",
        )


def _path_shares(fit: DagFit, q: Question, interval: Interval, names: Names) -> Parts:
    try:
        paths = fit.path_effects(q.x, q.a, q.b, q.y, q.hold, among=q.among)
    except NotIdentified as reason:
        yield words("note", names(reason))
        return
    total = np.sum(list(paths.values()), axis=0)
    has_shares = Estimate.of(total, interval).excludes_zero
    rows = [
        [
            " → ".join(map(names, path)),
            Estimate.of(draws, interval).with_span,
            Estimate.of(100 * draws / total, interval).with_span if has_shares else "",
        ]
        for path, draws in sorted(paths.items(), key=lambda one: -abs(np.median(one[1])))
    ]
    table = as_table(
        rows, columns=["Path", change_heading(watched(fit, q), interval, names), "Share of the total, %"]
    )
    yield Table(table if has_shares else table.iloc[:, :2], "What each path carries.")
    yield words(
        "note",
        "The paths sum to the total. A negative share works against it."
        if has_shares
        else "The paths sum to the total. It could be 0, so shares of it would mean nothing.",
    )


def _estimated(parts: Mapping[str, Floats | str]) -> dict[str, Floats]:
    return {name: draws for name, draws in parts.items() if not isinstance(draws, str) and draws.any()}


def effect_parts(fit: DagFit, q: Question) -> dict[str, Floats | str]:
    """Draws of the total, direct and indirect effect or, for each that is unknown, why."""
    total = fit.effect(q.x, q.a, q.b, q.y, q.hold, among=q.among)
    if not fit.dag.cut([q.x, *q.hold]).mediators(q.x, q.y):
        return {"Total": total, "Direct": total, "Indirect": np.zeros_like(total)}
    try:
        direct = fit.direct_effect(q.x, q.a, q.b, q.y, q.hold, among=q.among)
    except NotIdentified:
        return {"Total": total, "Direct": "Not identified", "Indirect": "Not identified"}
    # Separate regressions have unrelated draws, so their difference would have the wrong uncertainty.
    separate = fit.route(q.x, q.y, q.hold).adjusted_for is not None and direct.any()
    return {"Total": total, "Direct": direct, "Indirect": "Not estimated" if separate else total - direct}


def effects_table(
    fit: DagFit,
    q: Question,
    parts: Mapping[str, Floats | str],
    interval: Interval,
    names: Names = PLAIN_NAMES,
) -> pd.DataFrame:
    rows, equation = [], watched(fit, q)
    nothing = "None: the two values are the same" if q.a == q.b else "None, by the DAG"
    for name, draws in parts.items():
        if isinstance(draws, str) or not draws.any():
            cells = [draws if isinstance(draws, str) else nothing, "", ""]
        else:
            own, standard = (
                Estimate.of(draws, interval),
                Estimate.of(draws / equation.outcome.sd, interval, 2),
            )
            cells = [own.with_span, standard.with_span, own.direction_with_sign]
        rows.append([name, *cells])
    own_units = f"In {symbol}" if (symbol := names.change(equation.outcome).symbol) else "Own units"
    table = as_table(
        rows, columns=["Effect", f"{own_units} ({interval})", "In SDs", "Probability of direction"]
    )
    return table if equation.family.spread else table.drop(columns="In SDs")
