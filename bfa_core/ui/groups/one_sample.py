"""The Categorical page with no category: one sample against a value, or two paired columns."""

from dataclasses import replace

import streamlit as st

from bfa_core.intake import Derive
from bfa_core.models.families import FAMILIES
from bfa_core.ui import results, unused
from bfa_core.ui.regression.priors import fit_or_refuse, prior_slots
from bfa_core.ui.session import current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose, show_number
from bfa_core.views.groups.one_sample import OneSample
from bfa_core.views.regression.subject import Request
from bfa_core.work.declared import PAIRED, TEST_VALUE
from bfa_core.work.outcome import scale_of
from bfa_core.work.setting import LARGEST


def choose_paired(request: Request) -> str | None:
    others = [None, *(name for name in current_data().measures if name not in request.modelled)]
    applies = "paired" in FAMILIES[request.outcome.family].tabs and not request.steps
    return choose(PAIRED, others if applies else [], width=260)


def of_difference(request: Request, paired: str | None) -> Request:
    if paired is None:
        return request
    step = Derive(f"{request.y} minus {paired}", "difference", (request.y, paired))
    return replace(request, y=step.name, steps=(step,))


@live
def show_one_sample(request: Request) -> None:
    y, controls = request.y, st.container(horizontal=True)
    with controls:
        paired = choose_paired(request)
    request = of_difference(request, paired)
    fit = fit_or_refuse(request)
    with controls:
        # A scale's midpoint is known only once its levels are.
        family = fit.family if fit else FAMILIES[request.outcome.family]
        usual, low, high, step = family.compared_value
        limits = -LARGEST if low is None else low, LARGEST if high is None else high
        setting = replace(
            TEST_VALUE.of(y, paired, scale_of(request.outcome.family)), limits=limits, step=step
        )
        value = show_number(settings().number(setting, usual), width=260)
    unused.say_unused()
    if fit:
        results.show_analysis(request.page, OneSample(request, fit, value), prior_slots(request, fit))
