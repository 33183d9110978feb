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


@live
def show_one_sample(request: Request) -> None:
    y, family = request.y, FAMILIES[request.outcome.family]
    with st.container(horizontal=True):
        others = [None, *(name for name in current_data().measures if name != y)]
        if paired := choose(PAIRED, others if "paired" in family.tabs else [], width=260):
            request = request.of_difference(Derive(f"{y} minus {paired}", "difference", (y, paired)))
        usual, low, high, step = family.compared_value
        limits = -LARGEST if low is None else low, LARGEST if high is None else high
        setting = replace(
            TEST_VALUE.of(y, paired, scale_of(request.outcome.family)), limits=limits, step=step
        )
        value = show_number(settings().number(setting, usual), width=260)
    unused.say_unused()
    if fit := fit_or_refuse(request):
        results.show_analysis(request.page, OneSample(request, fit, value), prior_slots(request, fit))
