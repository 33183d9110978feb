"""How do groups differ?"""

from dataclasses import replace

import streamlit as st

from bfa_core.models.model import Formula
from bfa_core.ui import results, text
from bfa_core.ui.first_columns import ask_for_columns, choose_outcome_column, first_question
from bfa_core.ui.groups.contrasts import choose_comparison
from bfa_core.ui.groups.crosstab import show_table, wants_table
from bfa_core.ui.groups.design import show_design
from bfa_core.ui.groups.one_sample import choose_paired, of_difference, show_one_sample
from bfa_core.ui.menus import options_button
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.priors import fit_or_refuse, prior_slots
from bfa_core.ui.regression.request import choose_options, with_chosen_interactions
from bfa_core.ui.session import current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose_several
from bfa_core.views.groups.design import is_design
from bfa_core.views.groups.subject import Groups
from bfa_core.views.regression.subject import Request
from bfa_core.work import declared
from bfa_core.work.outcome import outcome_choices
from bfa_core.work.reshaping import long_step_for

PAGE = "categorical"


def page() -> None:
    data = current_data()
    if not data.variables:
        text.needs_columns(bool(data.table.questions), "Comparing groups needs an outcome.")
        return
    first, again, second, third, last = results.control_row([4.2, 4.2, 4.6, 3.8, 2.8])
    with last:
        more = options_button()
    with first:
        y = choose_outcome_column(declared.OUTCOME[PAGE], data.variables, declared.CATEGORIES, data.groupings)
    if y is None:
        ask_for_columns("No column looks like an outcome.")
        return
    details = st.container(horizontal=True)
    size = outcome_choices(data, settings(), y)[0].size
    with again:
        alike = data.measures if y in data.measures else data.categories
        repeated = choose_several(
            declared.REPEATED, [name for name in alike if name != y], placeholder="None"
        )
    with second:
        offered = data.but_units([name for name in data.groupings if name not in (y, size, *repeated)])
        if size:
            # In a table of totals, each group has a row of its own and so looks like an id.
            offered += [name for name, role in data.roles.items() if role == "id" and name in data.usable]
        usual = first_question().categories(y, offered)
        categories = choose_several(declared.CATEGORIES, offered, usual, placeholder="None")
    with third:
        numbers = [
            name for name in data.numbers if name not in (y, *repeated, *categories) and categories + repeated
        ]
        covariates = choose_several(declared.COVARIATES, numbers, placeholder="None")
    with details:
        is_table = wants_table(y, categories, has_more=bool(covariates + repeated))
    outcome = choose_outcome(y, more, more if is_table else details)
    with more:
        options = choose_options(PAGE)
    if is_table:
        show_table(PAGE, y, categories, covariates + repeated)
        return
    formula = Formula.of(categories + covariates)
    request = Request(PAGE, y, formula, categorical=tuple(categories), options=options, outcome=outcome)
    if repeated:
        request = stacked(request, [name for name in data.usable if name in (y, *repeated)])
    # A pairing that was chosen for one sample still holds when a group is added.
    if request.categorical and settings()[declared.PAIRED]:
        with details:
            request = of_difference(request, choose_paired(request))
    # It takes room on the page only once there is a pair to choose.
    with details if len(request.formula.predictors) > 1 else more:
        request = with_chosen_interactions(request)
    if request.categorical:
        result(request, details)
    else:
        show_one_sample(request)


def stacked(request: Request, columns: list[str]) -> Request:
    """The columns' names give categories within individuals."""
    data = current_data()
    step = data.remembered("stacking", tuple(columns), lambda: long_step_for(data.frame, columns))
    categories = (*step.factors, *request.categorical)
    formula = Formula.of([*step.factors, *request.formula.predictors])
    return replace(request, y=step.value, formula=formula, categorical=categories, steps=(step,))


@live
def result(request: Request, details: results.Place) -> None:
    if not (fit := fit_or_refuse(request)):
        return
    if is_design(fit):
        show_design(request, fit)
    else:
        results.show_analysis(
            PAGE, choose_comparison(Groups, request, fit, details), prior_slots(request, fit)
        )


page()
