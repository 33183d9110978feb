"""What does each predictor add, once the others are known?"""

import streamlit as st

from bfa_core.models.model import Formula
from bfa_core.ui import results, text
from bfa_core.ui.first_columns import ask_for_columns, choose_outcome_column, first_question
from bfa_core.ui.menus import options_button
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.priors import fit_or_refuse, prior_slots
from bfa_core.ui.regression.request import (
    choose_codes,
    choose_options,
    with_chosen_interactions,
)
from bfa_core.ui.session import current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose_several
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.subject import Request
from bfa_core.work import declared
from bfa_core.work.outcome import outcome_choices

PAGE = "regression"


def page() -> None:
    data = current_data()
    if len(data.variables) < 2:
        text.needs_columns(bool(data.table.questions), "A regression needs an outcome and a predictor.")
        return
    first, second, third, fourth = results.control_row([4, 8, 4, 2.8])
    with fourth:
        more = options_button()
    with first:
        columns = data.but_units(data.variables)
        y = choose_outcome_column(declared.OUTCOME[PAGE], columns, declared.PREDICTORS, columns)
    if y is None:
        ask_for_columns("No column looks like an outcome.")
        return
    # A lone choice fits below the outcome, beside a long list of predictors.
    details = sum(bool(one.options) for one in outcome_choices(data, settings(), y)[1][1:])
    outcome = choose_outcome(y, more, first if details == 1 else st.container(horizontal=True))
    offered = [name for name in columns if name != y]
    with second:
        predictors = choose_several(declared.PREDICTORS, offered, first_question().predictors(y))
    with more:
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
        results.show_analysis(PAGE, MultipleRegression(request, fit), prior_slots(request, fit))


page()
