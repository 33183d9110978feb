"""What does each predictor add, once the others are known?"""

import streamlit as st

from bfa_core.models.model import Formula
from bfa_core.ui import results, text
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.priors import fit_or_refuse, prior_slots
from bfa_core.ui.regression.request import (
    choose_codes,
    choose_options,
    options_button,
    with_chosen_interactions,
)
from bfa_core.ui.session import current_data
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose, choose_several
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.subject import Request
from bfa_core.work import declared

PAGE = "regression"


def page() -> None:
    data = current_data()
    if len(data.variables) < 2:
        text.needs_columns(bool(data.table.questions), "A regression needs an outcome and a predictor.")
        return
    first, kind, second, third, fourth = results.control_row([4, 2.8, 7, 3.6, 2.8])
    with first:
        y = choose(declared.OUTCOME[PAGE], data.but_units(data.variables))
    outcome = choose_outcome(y, kind, st.container(horizontal=True))
    offered = data.but_units([name for name in data.variables if name != y])
    usual = [name for name in offered[:2] if name not in data.units]
    with second:
        predictors = choose_several(declared.PREDICTORS, offered, usual)
    with fourth, options_button():
        coded = choose_codes(PAGE)
        options = choose_options(PAGE)
    categorical = tuple(name for name in coded if name in predictors)
    formula = Formula.of(predictors)
    request = Request(PAGE, y, formula, categorical=categorical, options=options, outcome=outcome)
    with third:
        request = with_chosen_interactions(request)
    if not predictors:
        st.info("Choose at least one predictor.")
        return
    result(request)


@live
def result(request: Request) -> None:
    if fit := fit_or_refuse(request):
        results.show_analysis(
            PAGE, MultipleRegression(request, fit), prior_slots(request, fit, side_by_side=False)
        )


page()
