"""What does each predictor add, once the others are known?"""

from contextlib import suppress

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.export.document import Report
from bfa_core.export.regression_report import regression_report
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.inference.posterior import no_progress
from bfa_core.models.model import Formula
from bfa_core.plots.categorical import means_figure
from bfa_core.plots.regression import line_figure, prior_figure
from bfa_core.report import regression as words
from bfa_core.report.contrasts import averaging_sentence
from bfa_core.report.families import family_suggestion
from bfa_core.ui import results, take_away, text
from bfa_core.ui.components.chart import chart
from bfa_core.ui.regression import priors as regression_priors
from bfa_core.ui.regression import tabs as regression_tabs
from bfa_core.ui.regression.comparison import comparer, show_comparison
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.request import (
    Request,
    choose_codes,
    choose_interactions,
    choose_options,
    options_button,
)
from bfa_core.ui.session import current_data
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import (
    choose,
    choose_several,
    show_tabs,
)
from bfa_core.wording import listed
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.priors import Equation

PAGE = "regression"
SENTENCES_SHOWN = 5


def page() -> None:
    data = current_data()
    if len(data.variables) < 2:
        text.needs_columns(bool(data.table.questions), "A regression needs an outcome and a predictor.")
        return
    first, kind, second, third, fourth = results.control_row([4, 2.8, 7, 3.6, 2.8])
    with first:
        y = choose(declared.OUTCOME[PAGE], data.variables)
    outcome = choose_outcome(y, kind, st.container(horizontal=True))
    offered = [name for name in data.variables if name != y]
    with second:
        predictors = choose_several(declared.PREDICTORS, offered, offered[:2])
    with third:
        interactions = choose_interactions(PAGE, predictors)
    with fourth, options_button():
        coded = choose_codes(PAGE)
        options = choose_options(PAGE)
    if not predictors:
        st.info("Choose at least one predictor.")
        return
    categorical = tuple(name for name in coded if name in predictors)
    result(Request(y, Formula.of(predictors, interactions), categorical, options, outcome))


@live
def result(request: Request) -> None:
    if not (fit := regression_priors.fit_or_refuse(PAGE, request)):
        return
    data = current_data()
    equation = request.equation(data)
    with st.container(gap="xsmall"):
        show_answer(fit)
        hint_at_codes(data, fit)
        if suggestion := family_suggestion(fit):
            text.caption(suggestion)
    show_figures(data, equation, fit)
    regression_priors.show_fit_notices(PAGE, equation, fit)
    interval, compared = results.current_interval(), comparer(data, request, fit.spec.priors)

    def report() -> Report:
        comparison = None
        # A pinned model that cannot be fitted is explained in its tab, and should not cost the report.
        with suppress(InputError):
            comparison = compared(no_progress)
        return regression_report(fit, interval, data.name_rows, comparison)

    tabs = {
        "Coefficients": lambda: regression_tabs.show_coefficients(PAGE, fit),
        "Compare models": lambda: show_comparison(data, request, fit),
        "Predictor residuals": lambda: regression_tabs.show_predictor_residuals(PAGE, data, fit),
        "Model checks": lambda: regression_tabs.show_checks(PAGE, data, fit),
        "Predict": lambda: regression_tabs.show_prediction(PAGE, fit),
        "Model and priors": lambda: regression_priors.show_model_and_priors(PAGE, equation, fit),
    }
    show_tabs(tabs | take_away.shared_tabs(fit, PAGE, report), declared.TAB[PAGE])


def show_answer(fit: RegressionFit) -> None:
    interval = results.current_interval()
    sentences = words.answer_sentences(fit, interval)
    text.answer(*sentences[:SENTENCES_SHOWN], words.fit_sentence(fit, interval))
    if rest := sentences[SENTENCES_SHOWN:]:
        with st.expander(f"{len(rest)} more"):
            text.answer(*rest, key="rest")


def hint_at_codes(data: Dataset, fit: RegressionFit) -> None:
    """With only two values, a slope and a category say the same."""
    coded = [name for name, one in fit.spec.numerics.items() if name in data.coded and not one.two_valued]
    if coded:
        text.caption(
            f"Taken as amounts: {listed(coded)}. If such numbers are codes for groups, say so under Options."
        )


def show_figures(data: Dataset, equation: Equation, fit: RegressionFit) -> None:
    model, interval = fit.spec, results.current_interval()
    controls, before, after = st.columns([5, 7, 11])
    with controls.container(gap="xsmall"):
        name = choose(declared.PLOTTED, list(model.predictors))
        partners = model.formula.partners(name) if name in model.numerics else []
        by = choose(declared.SPLIT, partners) if len(partners) > 1 else next(iter(partners), None)
        regression_priors.prior_controls(PAGE, [equation], bool(model.numerics), bool(model.categories))
    with before:
        chart(prior_figure(fit, name), "lines from the prior")
    with after:
        if name in model.numerics:
            chart(line_figure(fit, name, by, interval, data.name_rows), "the fitted line")
            held = words.held_sentence(fit, [name, by])
        else:
            chart(
                means_figure(fit, name, fit.level_means(name), interval, data.name_rows), "the fitted means"
            )
            held = averaging_sentence(fit, name, {})
    text.caption(
        f"The first plot has lines that the prior finds plausible, and the second the posterior. {held} "
        f"{words.method_sentence(fit)}"
    )


page()
