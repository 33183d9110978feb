"""The controls that pose a what-if, and the tabs that answer it in detail."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from bfa_core.fits.causal.fit import DagFit, NotIdentified, Question
from bfa_core.models.variables import Column, Numeric, Setting
from bfa_core.plots.causal import intervention_figure
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.report import causal as words
from bfa_core.report.families import quantity
from bfa_core.ui import results, text
from bfa_core.ui.components.chart import chart
from bfa_core.ui.regression import priors as regression_priors
from bfa_core.ui.widgets import (
    choose,
    choose_several,
    number,
)
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.priors import Equation

PAGE = "counterfactuals"
MAX_ROWS_LISTED = 1000
MAX_MEDIATORS_DRAWN = 8


def choose_value(label: str, role: str, column: Column, sds_from_mean: int, **extra: Any) -> Setting:
    """A number or a level. By default it lies below, at or above the middle of the data."""
    if not isinstance(column, Numeric):
        usual = column.shown[sds_from_mean > 0]
        return choose(declared.LEVEL[role].of(column.name), column.shown, usual, label=label, **extra)
    default = float(np.clip(column.rounded(column.mean + sds_from_mean * column.sd), *column.range))
    return number(declared.AMOUNT[role].of(column.name), default, label, step=column.round_step, **extra)


def choose_held(columns: Mapping[str, Column], x: str, y: str) -> dict[str, Setting]:
    held = choose_several(declared.HELD, [name for name in columns if name not in (x, y)], placeholder="None")
    return {name: choose_value(f"Hold {name} at", "hold", columns[name], 0) for name in held}


def show_parts(fit: DagFit, q: Question) -> None:
    interval, parts = results.current_interval(), words.effect_parts(fit, q)
    left, right = st.columns([3, 2], vertical_alignment="center")
    with left:
        results.table(words.effects_table(fit, q, parts, interval))
        text.caption(
            "The direct effect is what remains if every mediator stays as it would be at "
            f"{words.shown(q.a)}. The indirect effect is the rest."
        )
    with right:
        if known := {
            name: draws for name, draws in parts.items() if not isinstance(draws, str) and draws.any()
        }:
            chart(
                coefficient_figure(known, interval, f"Change in {quantity(words.watched(fit, q))}"),
                "total, direct and indirect effect",
            )


def show_mediators(fit: DagFit, q: Question) -> None:
    mediators = [one for one in fit.dag.cut([q.x, *q.hold]).mediators(q.x, q.y) if one not in fit.dag.latent]
    if not mediators:
        text.notices([f"No observed variable lies on an open path from {q.x} to {q.y}."])
    elif len(mediators) > MAX_MEDIATORS_DRAWN:
        limit = {"max_selections": MAX_MEDIATORS_DRAWN}
        mediators = choose_several(declared.MEDIATORS, mediators, mediators[:2], **limit)
    places, interval = st.columns(2, gap="medium"), results.current_interval()
    for position, name in enumerate(mediators):
        with places[position % 2], text.problems_shown():
            text.say(words.effect_sentence(fit, Question(q.x, q.a, q.b, name, q.hold), interval))
            chart(
                intervention_figure(fit, q.x, (q.a, q.b), name, q.hold, interval), f"mediator {position + 1}"
            )


def show_one_row(data: Dataset, fit: DagFit, q: Question) -> None:
    used = fit.rows.used
    with st.container(horizontal=True):
        if len(used) <= MAX_ROWS_LISTED:
            names = data.name_rows(used)
            place = names.index(choose(declared.CASE, names, width=320))
        else:
            wanted = number(declared.CASE_NUMBER, used[0] + 1, width=320)
            place = int(next(iter(np.flatnonzero(used == wanted - 1)), -1))
        column = fit.column(q.x)
        # By default, a level other than the row's own.
        side = (
            -1
            if not isinstance(column, Numeric) and column.at_rows(np.array([place])) == [column.shown[1]]
            else 1
        )
        value = choose_value(f"Had {q.x} been", "row", column, side, width=320)
    if place < 0:
        st.info("That row is not among those used. It may be filtered out, or have a missing value.")
        return
    row = data.name_rows(used[[place]])[0]
    try:
        text.answer(words.row_sentence(fit, q, place, row, value, results.current_interval()), key="row")
    except NotIdentified as reason:
        text.notices([reason])
        return
    if warning := words.extrapolation_warning(fit, {q.x: [value]}):
        text.warning(warning)
    st.caption(
        "The row keeps its own residuals: whatever made it differ from its prediction stays as it was."
    )


def choose_equation(fit: DagFit) -> str | None:
    if not fit.equations:
        st.info("No variable has an equation that can be fitted without bias.")
        return None
    return choose(declared.EQUATION, list(fit.equations)[::-1], width=320)


def show_equations(fit: DagFit, own: Mapping[str, Equation]) -> None:
    """`own` names the DAG's own equations. Any other stands in for one that cannot be used."""
    if name := choose_equation(fit):
        results.show_summary(fit.equations[name].draws, {})
        if name in own:
            regression_priors.show_model_and_priors(PAGE, own[name], fit.equations[name])
        else:
            regression_priors.show_notation(fit.equations[name])
            st.caption(
                "This regression stands in for the DAG's equations. Its priors follow the preset and "
                "the sliders."
            )


def show_diagnostics(fit: DagFit) -> None:
    if name := choose_equation(fit):
        results.show_diagnostics(fit.equations[name])
