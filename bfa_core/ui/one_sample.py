"""The Categorical page with no category: one sample against a value, or two paired columns."""

from functools import partial

import streamlit as st

from bfa_core.export.regression_report import one_sample_report
from bfa_core.fits.regression.classical import one_sample_test
from bfa_core.intake import Derive
from bfa_core.plots.categorical import one_sample_figure
from bfa_core.plots.checks import replicates_figure
from bfa_core.report import families as words
from bfa_core.report.regression import method_sentence
from bfa_core.ui import regression_priors, regression_tabs, results, take_away, text
from bfa_core.ui.chart import chart
from bfa_core.ui.links import live
from bfa_core.ui.regression_request import Request
from bfa_core.ui.settings import choose_optional, number, show_tabs
from bfa_core.ui.workspace import current_data

PAGE = "categorical"
_VALUES = {
    "binary": (0.5, {"min_value": 0.0, "max_value": 1.0, "step": 0.05}),
    "count": (1.0, {"min_value": 0.0}),
}


@live
def show_one_sample(request: Request) -> None:
    data, family = current_data(), request.outcome.family
    with st.container(horizontal=True):
        if family in ("normal", "robust"):
            others = [name for name in data.numbers if name != request.y]
            hint = "For two measurements of the same individuals, such as after and before."
            if paired := choose_optional(
                "Minus a paired column", others, f"{PAGE}.paired", help=hint, width=260
            ):
                request = request.of_difference(
                    Derive(f"{request.y} minus {paired}", "difference", (request.y, paired))
                )
        default, limits = _VALUES.get(family, (0.0, {"step": 1.0}))
        value = number("Compare with the value", f"{PAGE}.value.{family}", default, width=260, **limits)
    if not (fit := regression_priors.fit_or_refuse(PAGE, request)):
        return
    interval = results.current_interval()
    with st.container(gap="xsmall"):
        text.answer(words.one_sample_sentence(fit, value, interval))
        text.caption(
            f"{words.classical_sentence(one_sample_test(fit, value))} {words.family_suggestion(fit) or ''}"
        )
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        chart(one_sample_figure(fit, value, interval), "the posterior against the value")
        regression_priors.prior_controls(PAGE, fit.spec.priors, False, False, side_by_side=True)
    with right.container(gap="xsmall"):
        chart(replicates_figure(fit), "the data against the model")
        text.caption(method_sentence(fit))
    regression_priors.show_fit_notices(PAGE, fit)
    tabs = {
        "Coefficients": partial(regression_tabs.show_coefficients, PAGE, fit),
        "Model and priors": partial(regression_priors.show_model_and_priors, PAGE, fit),
    }
    report = partial(one_sample_report, fit, value, interval, data.name_rows)
    show_tabs({**tabs, **take_away.shared_tabs(fit, PAGE, report)}, f"{PAGE}.tab")
