"""How do groups differ?"""

from dataclasses import replace
from itertools import combinations

import streamlit as st

from bfa_core.models.model import Formula
from bfa_core.ui import results, text, unused
from bfa_core.ui.groups.contrasts import choose_conditions, choose_sides
from bfa_core.ui.groups.crosstab import show_table, wants_table
from bfa_core.ui.groups.one_sample import choose_paired, of_difference, show_one_sample
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.priors import fit_or_refuse, prior_slots
from bfa_core.ui.regression.request import choose_interactions, choose_options, options_button
from bfa_core.ui.session import current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose, choose_several, show_number
from bfa_core.views.groups.subject import Groups
from bfa_core.views.regression.subject import Request
from bfa_core.work import declared
from bfa_core.work.reshaping import long_step_for

PAGE = "categorical"


def page() -> None:
    data = current_data()
    if not data.variables:
        text.needs_columns(bool(data.table.questions), "Comparing groups needs an outcome.")
        return
    first, again, kind, second, third, last = results.control_row([4.2, 4.2, 3, 4.6, 3.8, 3])
    with first:
        y = choose(declared.OUTCOME[PAGE], data.variables, data.likely_outcome)
    details = st.container(horizontal=True)
    outcome = choose_outcome(y, kind, details)
    with again:
        alike = data.measures if y in data.measures else data.categories
        repeated = choose_several(
            declared.REPEATED, [name for name in alike if name != y], placeholder="None"
        )
    with second:
        offered = data.but_units(
            [name for name in data.groupings if name not in (y, outcome.size, *repeated)]
        )
        if outcome.size:
            # In a table of totals, each group has a row of its own and so looks like an id.
            offered += [name for name, role in data.roles.items() if role == "id" and name in data.usable]
        usual = [name for name in offered[:1] if name not in data.units]
        categories = choose_several(declared.CATEGORIES, offered, usual, placeholder="None")
    with third:
        numbers = [
            name for name in data.numbers if name not in (y, *repeated, *categories) and categories + repeated
        ]
        covariates = choose_several(declared.COVARIATES, numbers, placeholder="None")
    with last, (more := options_button()):
        options = choose_options(PAGE)
    # It takes room on the page only once there is a pair to choose.
    with details if len(categories + covariates) > 1 else more:
        interactions = choose_interactions(PAGE, categories + covariates)
    with details:
        is_table = wants_table(y, categories, has_more=bool(covariates + repeated))
    if is_table:
        show_table(PAGE, y, categories, covariates + repeated)
        return
    formula = Formula.of(categories + covariates, interactions)
    request = Request(PAGE, y, formula, categorical=tuple(categories), options=options, outcome=outcome)
    if repeated:
        request = stacked(request, [name for name in data.usable if name in (y, *repeated)])
    if not request.categorical:
        show_one_sample(request)
        return
    # A pairing that was chosen for one sample still holds when a group is added.
    if settings()[declared.PAIRED]:
        with details:
            request = of_difference(request, choose_paired(request))
    result(request)


def stacked(request: Request, columns: list[str]) -> Request:
    """The columns' names give categories within individuals, whose effects may differ by the others."""
    data = current_data()
    step = data.remembered("stacking", tuple(columns), lambda: long_step_for(data.frame, columns))
    categories, formula = (*step.factors, *request.categorical), request.formula
    crossed = [pair for pair in combinations(categories, 2) if pair[0] in step.factors]
    formula = Formula.of([*step.factors, *formula.predictors], [*crossed, *formula.interactions])
    return replace(request, y=step.value, formula=formula, categorical=categories, steps=(step,))


@live
def result(request: Request) -> None:
    if not (fit := fit_or_refuse(request)):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name, *others = request.categorical
        if others:
            name = choose(declared.FOCUS, request.categorical)
        sides = choose_sides(name, fit.category(name).shown)
        conditions = choose_conditions(fit, name)
        margin = show_number(
            settings().number(declared.MARGIN.of(request.y)), optional=True, placeholder="Optional"
        )
    unused.say_unused()
    subject = Groups(request, fit, name=name, sides=sides, conditions=conditions, margin=margin or None)
    results.show_analysis(PAGE, subject, prior_slots(request, fit))


page()
