"""The controls for the prior on a correlation."""

import streamlit as st

from bfa_core.models.correlation.model import RhoPrior
from bfa_core.ui.components.live_slider import live_slider, presets
from bfa_core.ui.results import context
from bfa_core.ui.session import settings
from bfa_core.views.correlation.sentences import PRIOR_PRESETS, prior_sentence
from bfa_core.work.declared import RHO_A, RHO_B

_HELP = (
    "The prior is what you believed before seeing these data; the posterior is what you believe after. "
    "The two sliders are the a and b of a Beta distribution, stretched to run from −1 to 1. Raise both to "
    "expect a correlation near 0."
)


def chosen_prior() -> RhoPrior:
    return RhoPrior(settings()[RHO_A], settings()[RHO_B])


def prior_controls() -> None:
    prior = chosen_prior()
    options = {name: {RHO_A: one.a, RHO_B: one.b} for name, one in PRIOR_PRESETS.items()}
    presets(
        "Prior", options, next((name for name, one in PRIOR_PRESETS.items() if one == prior), None), _HELP
    )
    for place, setting in zip(st.columns(2), (RHO_A, RHO_B), strict=True):
        with place:
            live_slider(setting)
    st.caption(prior_sentence(prior, context().interval))
