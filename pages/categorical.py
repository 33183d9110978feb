"""How do groups differ?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from bfa_core.export.regression_report import categorical_report
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.models.model import Formula
from bfa_core.plots.categorical import contrasts_figure, individuals_figure, means_figure
from bfa_core.report import contrasts as words
from bfa_core.report.families import family_suggestion
from bfa_core.report.regression import method_sentence
from bfa_core.ui import results, take_away, text, unused
from bfa_core.ui.components.chart import chart
from bfa_core.ui.groups import contrasts as contrast_picker
from bfa_core.ui.groups.coding import show_coding
from bfa_core.ui.groups.one_sample import show_one_sample
from bfa_core.ui.regression import priors as regression_priors
from bfa_core.ui.regression import tabs as regression_tabs
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.request import (
    Request,
    choose_interactions,
    choose_options,
    options_button,
)
from bfa_core.ui.session import current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import (
    choose,
    choose_several,
    number,
    show_tabs,
)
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
    if categories:
        unused.note_choice(settings().one_of(declared.PAIRED, []))
        result(
            Request(y, Formula.of(categories + covariates, interactions), tuple(categories), options, outcome)
        )
    else:
        show_one_sample(Request(y, Formula(()), (), options, outcome))


@live
def result(request: Request) -> None:
    if not (fit := regression_priors.fit_or_refuse(PAGE, request)):
        return
    data = current_data()
    equation = request.equation(data)
    interval, name = results.current_interval(), request.categorical[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(request.categorical) > 1:
            name = choose(declared.FOCUS, request.categorical)
        sides = contrast_picker.choose_sides(name, fit.category(name).shown)
        conditions = contrast_picker.choose_conditions(fit, name)
        margin = number(declared.MARGIN.of(request.y), placeholder="Optional") or None
    unused.say_unused()

    means, contrasts = fit.level_means(name, conditions), []
    with st.container(gap="xsmall"):
        with text.problems_shown():
            contrasts = contrast_picker.contrasts_for(fit, name, sides, conditions)
            text.answer(words.headline(contrasts, len(sides), interval, margin))
            text.caption(f"{words.side_notes(contrasts, interval)} {family_suggestion(fit) or ''}")
        text.notices(words.level_notices(fit, name, list(means.columns)))

    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        chart(means_figure(fit, name, means, interval, data.name_rows), "group means over the data")
        text.caption(f"{words.averaging_sentence(fit, name, conditions)} {method_sentence(fit)}")
    with right.container(gap="xsmall"):
        with st.container():
            if contrasts:
                chart(contrasts_figure(contrasts, interval, margin), "contrasts")
        regression_priors.prior_controls(PAGE, [equation], bool(fit.spec.numerics), True, side_by_side=True)
        regression_priors.show_fit_notices(PAGE, equation, fit)

    def tables() -> None:
        results.table(words.means_table(fit, name, means, conditions, interval))
        if contrasts:
            results.table(words.contrasts_table(contrasts, interval, margin))
        if len(contrasts) > 1:
            with st.expander("Each contrast in words"):
                text.say(*(words.contrast_sentence(one, interval) for one in contrasts))

    tabs: dict[str, Callable[[], None]] = {
        "Means and contrasts": tables,
        "Individuals": lambda: show_individuals(contrasts),
        "Index or indicator": lambda: show_coding(fit, name),
        "Coefficients": lambda: regression_tabs.show_coefficients(PAGE, fit),
        "Model checks": lambda: regression_tabs.show_checks(PAGE, data, fit),
        "Model and priors": lambda: regression_priors.show_model_and_priors(PAGE, equation, fit),
    }
    if "individuals" not in fit.family.tabs:
        del tabs["Individuals"], tabs["Index or indicator"]
    report = partial(categorical_report, contrasts, len(sides), margin, interval, data.name_rows)
    show_tabs(tabs | take_away.shared_tabs(fit, PAGE, report if contrasts else None), declared.TAB[PAGE])


def show_individuals(contrasts: list[Contrast]) -> None:
    if not contrasts:
        st.info("Choose a contrast above.")
        return
    by_name, interval = {one.name: one for one in contrasts}, results.current_interval()
    one = (
        by_name[choose(declared.INDIVIDUALS, list(by_name), width=400)] if len(by_name) > 1 else contrasts[0]
    )
    text.answer(words.individuals_sentence(one, interval), key="individuals")
    chart(individuals_figure(one, interval), "means against individuals")
    st.caption("Groups can differ surely on average while their members overlap widely.")


page()
