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
from bfa_core.ui import contrast_picker, regression_priors, regression_tabs, results, take_away, text
from bfa_core.ui.chart import chart
from bfa_core.ui.coding_demo import show_coding
from bfa_core.ui.links import live
from bfa_core.ui.one_sample import show_one_sample
from bfa_core.ui.outcome_picker import choose_details, choose_family
from bfa_core.ui.regression_request import Request, choose_interactions, choose_options, options_button
from bfa_core.ui.settings import choose, choose_several, show_tabs
from bfa_core.ui.workspace import current_data

PAGE = "categorical"


def page() -> None:
    data = current_data()
    if not (outcomes := data.numbers + data.categories):
        text.needs_columns(bool(data.table.questions), "Comparing groups needs an outcome.")
        return
    first, kind, second, third, fourth, fifth = results.control_row([4, 2.9, 4.4, 3.6, 3.6, 3])
    with first:
        measured = [name for name in data.numbers if name not in data.coded]
        y = choose("Outcome", outcomes, f"{PAGE}.y", (measured or data.numbers[::-1] or outcomes[::-1])[0])
    with kind:
        family = choose_family(PAGE, data, y)
    with st.container(horizontal=True):
        outcome = choose_details(PAGE, data, y, family)
    with second:
        offered = [name for name in data.groupings if name not in (y, outcome.size)]
        if outcome.size:
            # In a table of totals, each group has a row of its own and so looks like an id.
            offered += [name for name, role in data.roles.items() if role == "id" and name in data.usable]
        hint = "Choose none to compare one sample with a value, or two paired columns."
        categories = choose_several(
            "Categories", offered, f"{PAGE}.categories", offered[:1], placeholder="None", help=hint
        )
    with third:
        numbers = [name for name in data.numbers if name not in (y, *categories) and categories]
        hint = "Numbers to hold fixed, so that groups are compared like with like."
        covariates = choose_several(
            "Covariates", numbers, f"{PAGE}.covariates", placeholder="None", help=hint
        )
    with fourth:
        interactions = choose_interactions(PAGE, categories + covariates)
    with fifth, options_button():
        options = choose_options(PAGE)
    if categories:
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
    interval, name = results.current_interval(), request.categorical[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(request.categorical) > 1:
            name = choose("Compare levels of", request.categorical, f"{PAGE}.focus")
        sides = contrast_picker.choose_sides(fit.category(name).shown)
        conditions = contrast_picker.choose_conditions(fit, name)
        margin = contrast_picker.choose_margin(request.y)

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
        regression_priors.prior_controls(
            PAGE, fit.spec.priors, bool(fit.spec.numerics), True, side_by_side=True
        )
        regression_priors.show_fit_notices(PAGE, fit)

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
        "Model and priors": lambda: regression_priors.show_model_and_priors(PAGE, fit),
    }
    if not fit.spec.family.linear:
        del tabs["Individuals"], tabs["Index or indicator"]
    report = partial(categorical_report, contrasts, len(sides), margin, interval, data.name_rows)
    show_tabs(tabs | take_away.shared_tabs(fit, PAGE, report if contrasts else None), f"{PAGE}.tab")


def show_individuals(contrasts: list[Contrast]) -> None:
    if not contrasts:
        st.info("Choose a contrast above.")
        return
    by_name, interval = {one.name: one for one in contrasts}, results.current_interval()
    one = (
        by_name[choose("For", list(by_name), f"{PAGE}.individuals", width=400)]
        if len(by_name) > 1
        else contrasts[0]
    )
    text.answer(words.individuals_sentence(one, interval), key="individuals")
    chart(individuals_figure(one, interval), "means against individuals")
    st.caption("Groups can differ surely on average while their members overlap widely.")


page()
