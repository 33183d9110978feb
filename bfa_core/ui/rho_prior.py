"""The controls for the prior on a correlation."""

import streamlit as st

from bfa_core.models.correlation.model import RhoPrior
from bfa_core.report.correlation import PRIOR_PRESETS, prior_sentence
from bfa_core.ui.live_slider import live_slider
from bfa_core.ui.results import current_interval
from bfa_core.ui.settings import between, setting, settings, widget_state

_HELP = (
    "The prior is what you believed before seeing these data; the posterior is what you believe after. "
    "This prior is a Beta(a, b) distribution, stretched to run from −1 to 1."
)


def chosen_prior() -> RhoPrior:
    return RhoPrior(*(setting(f"correlation.{name}", 1.0, between(0.5, 50)) for name in "ab"))


def prior_controls() -> None:
    prior = chosen_prior()

    def use_preset(name: str | None) -> None:
        if name:
            settings()["correlation.a"], settings()["correlation.b"] = PRIOR_PRESETS[name]

    preset = next((name for name, values in PRIOR_PRESETS.items() if values == prior), None)
    st.pills(
        "Prior", list(PRIOR_PRESETS), default=preset, help=_HELP, **widget_state("preset", preset, use_preset)
    )
    left, right = st.columns(2)
    with left:
        live_slider("a: towards +1", "correlation.a", 1, 0.5, 50, 0.5)
    with right:
        live_slider("b: towards −1", "correlation.b", 1, 0.5, 50, 0.5)
    st.caption(prior_sentence(prior, current_interval()))
