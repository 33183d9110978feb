"""The Categorical page with no category: one sample against a value, or two paired columns."""

from functools import partial

import streamlit as st

from bfa_core.export.regression_report import one_sample_report
from bfa_core.intake import Derive
from bfa_core.plots.categorical import one_sample_figure
from bfa_core.plots.checks import replicates_figure
from bfa_core.report import families as words
from bfa_core.report.regression import method_sentence
from bfa_core.ui import results, take_away, text, unused
from bfa_core.ui.components.chart import chart
from bfa_core.ui.regression import priors as regression_priors
from bfa_core.ui.regression import tabs as regression_tabs
from bfa_core.ui.regression.request import (
    Request,
)
from bfa_core.ui.session import current_data
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import (
    choose,
    number,
    show_tabs,
)
from bfa_core.work import declared
from bfa_core.work.outcome import scale_of
from bfa_core.work.setting import LARGEST

PAGE = "categorical"
_VALUES = {
    "binary": (0.5, (0, 1), 0.05),
    "count": (1.0, (0, LARGEST), None),
    "mean": (0.0, (-LARGEST, LARGEST), 1.0),
}


@live
def show_one_sample(request: Request) -> None:
    data, y, scale = current_data(), request.y, scale_of(request.outcome.family)
    with st.container(horizontal=True):
        others = [None, *(name for name in data.numbers if name != y)] if scale == "mean" else []
        if paired := choose(declared.PAIRED, others, width=260):
            request = request.of_difference(Derive(f"{y} minus {paired}", "difference", (y, paired)))
        default, limits, step = _VALUES[scale]
        value = number(declared.TEST_VALUE.of(y, paired, scale), default, limits=limits, step=step, width=260)
    unused.say_unused()
    equation = request.equation(data)
    if not (fit := regression_priors.fit_or_refuse(PAGE, request)):
        return
    interval = results.current_interval()
    with st.container(gap="xsmall"):
        text.answer(words.one_sample_sentence(fit, value, interval))
        text.caption(f"{words.classical_sentence(fit.classical(value))} {words.family_suggestion(fit) or ''}")
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        chart(one_sample_figure(fit, value, interval), "the posterior against the value")
        regression_priors.prior_controls(PAGE, [equation], False, False, side_by_side=True)
    with right.container(gap="xsmall"):
        chart(replicates_figure(fit), "the data against the model")
        text.caption(method_sentence(fit))
    regression_priors.show_fit_notices(PAGE, equation, fit)
    tabs = {
        "Coefficients": partial(regression_tabs.show_coefficients, PAGE, fit),
        "Model and priors": partial(regression_priors.show_model_and_priors, PAGE, equation, fit),
    }
    report = partial(one_sample_report, fit, value, interval, data.name_rows)
    show_tabs({**tabs, **take_away.shared_tabs(fit, PAGE, report)}, declared.TAB[PAGE])
