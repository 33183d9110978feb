"""The Categorical page for several categories. The whole design comes before the controls of one contrast."""

import streamlit as st

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.ui import results
from bfa_core.ui.groups.contrasts import choose_comparison
from bfa_core.ui.parts import show
from bfa_core.ui.regression.priors import prior_slots
from bfa_core.ui.rows import asks_about_units
from bfa_core.views.groups.design import Design
from bfa_core.views.regression.subject import Request, allowed_by


def show_design(request: Request, fit: RegressionFit) -> None:
    with (whole := st.container()):
        if asks_about_units(allowed_by([fit])):
            return
    st.markdown("**One comparison in detail**")
    subject = choose_comparison(
        Design, request, fit, st.container(horizontal=True, vertical_alignment="bottom")
    )
    with whole:
        results.show_answer(subject, request.modelled)
        show(subject.overview(results.context(subject)), "overview", prior_slots(request, fit))
    results.show_rest(request.page, subject, prior_slots(request, fit))
