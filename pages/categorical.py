"""How do groups differ?"""

import streamlit as st

from bfa_core.models.model import Formula
from bfa_core.ui import results, text, unused
from bfa_core.ui.groups.contrasts import choose_conditions, choose_sides
from bfa_core.ui.groups.one_sample import show_one_sample
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.priors import fit_or_refuse, prior_slots
from bfa_core.ui.regression.request import choose_interactions, choose_options, options_button
from bfa_core.ui.session import current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose, choose_several, show_number
from bfa_core.views.groups.subject import Groups
from bfa_core.views.regression.subject import Request
from bfa_core.work import declared

PAGE = "categorical"


def page() -> None:
    data = current_data()
    if not data.variables:
        text.needs_columns(bool(data.table.questions), "Comparing groups needs an outcome.")
        return
    first, kind, second, third, fourth, fifth = results.control_row([4, 2.9, 4.4, 3.6, 3.6, 3])
    with first:
        y = choose(declared.OUTCOME[PAGE], data.variables, data.likely_outcome)
    outcome = choose_outcome(y, kind, st.container(horizontal=True))
    with second:
        offered = [name for name in data.groupings if name not in (y, outcome.size)]
        if outcome.size:
            # In a table of totals, each group has a row of its own and so looks like an id.
            offered += [name for name, role in data.roles.items() if role == "id" and name in data.usable]
        categories = choose_several(declared.CATEGORIES, offered, offered[:1], placeholder="None")
    with third:
        numbers = [name for name in data.numbers if name not in (y, *categories) and categories]
        covariates = choose_several(declared.COVARIATES, numbers, placeholder="None")
    with fourth:
        interactions = choose_interactions(PAGE, categories + covariates)
    with fifth, options_button():
        options = choose_options(PAGE)
    formula = Formula.of(categories + covariates, interactions)
    request = Request(PAGE, y, formula, categorical=tuple(categories), options=options, outcome=outcome)
    if categories:
        unused.note_choice(settings().one_of(declared.PAIRED, []))
        result(request)
    else:
        show_one_sample(request)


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
