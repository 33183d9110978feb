"""The switches for a model's curves, spread and interactions."""

import streamlit as st

from bfa_core.models.forms import AUTO
from bfa_core.ui import text
from bfa_core.ui.menus import menu
from bfa_core.ui.session import names, settings
from bfa_core.ui.widgets import choose, toggle
from bfa_core.views.view import Allowed
from bfa_core.wording import listed
from bfa_core.work import forms

MAX_LISTED = 24


def show_form_controls(allowed: Allowed | None) -> None:
    """Without a result, every curve that was chosen is listed, since one of them may be what prevents it."""
    chosen = [name for name, form in settings().each(forms.CURVE).items() if form != AUTO]
    bendable = (allowed.bendable or ()) if allowed else chosen
    with menu("Curves and spread", 420, icon=":material/show_chart:", type="tertiary") as is_open:
        if not is_open:
            return
        with st.container(horizontal=True):
            for name in dict.fromkeys([*bendable[:MAX_LISTED], *(one for one in bendable if one in chosen)]):
                choose(forms.CURVE.of(name), label=f"Effect of {names()(name)}", width=200)
        for switch in forms.SWITCHES:
            toggle(switch)
        if allowed and allowed.is_textbook:
            st.caption(
                text.literal("With the textbook's priors or engine, only a curve that you choose is added.")
            )


def switched_off() -> str:
    """So that an older analysis, or a forgotten switch, does not pass for today's default."""
    off = (
        (forms.FINDS_CURVES, "curves"),
        (forms.FINDS_SPREAD, "an uneven spread"),
        (forms.FINDS_INTERACTIONS, "interactions"),
    )
    sought = [words for switch, words in off if not settings()[switch]]
    return f"By default it would also look for {listed(sought)}." if sought else ""
