"""The controls for a regression's priors: a preset, two live sliders, and an editor for each parameter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.distributions import Exponential, Normal, Uniform
from bfa_core.models.model import RegressionModel
from bfa_core.models.priors import PRESETS, Distribution, Priors, own_units
from bfa_core.report.notation import notation
from bfa_core.ui import text, unused
from bfa_core.ui.components.live_slider import live_slider, presets
from bfa_core.ui.long_work import Stopped
from bfa_core.ui.regression.request import Request
from bfa_core.ui.session import current, current_data, settings, store
from bfa_core.ui.widgets import (
    choose,
    switch,
    toggle,
)
from bfa_core.wording import quoted
from bfa_core.work import declared
from bfa_core.work.priors import (
    ALPHA_SD,
    BETA_SD,
    EDITED,
    PRESET,
    Equation,
    SetPrior,
    as_stored,
    chosen_priors,
    distribution,
)
from bfa_core.work.setting import Setting
from bfa_core.work.workspace import Workspace


def priors_of(page: str, equation: Equation) -> Priors:
    return equation.priors(chosen_priors(settings(), page, equation))


def _preset(page: str, preset: str, equations: Sequence[Equation]) -> dict[Setting, Any]:
    """A preset replaces the priors on the screen. Those of other outcomes stay."""
    replaced = [ALPHA_SD[page], BETA_SD[page], *(one.own(EDITED[page]) for one in equations)]
    return {PRESET[page]: preset, **dict.fromkeys(replaced)}


def prior_controls(
    page: str, equations: Sequence[Equation], slopes: bool, levels: bool, side_by_side: bool = False
) -> None:
    chosen, setting = chosen_priors(settings(), page), PRESET[page]
    by_hand = [name for one in equations for name, _ in priors_of(page, one).changed]
    as_preset = not (by_hand or chosen["alpha_sd"] or chosen["beta_sd"])
    options = {caption: _preset(page, name, equations) for name, caption in setting.captions.items()}
    presets(setting.label, options, setting.captions[chosen["preset"]] if as_preset else None, setting.help)
    widths = PRESETS[chosen["preset"]]
    sliders = [(BETA_SD[page], widths.slope, "SD of slopes")] if slopes else []
    if levels:
        sliders.append((ALPHA_SD[page], widths.level, "SD of levels"))
    else:
        sliders.append((ALPHA_SD[page], widths.intercept, "SD of intercept"))
    places = st.columns(len(sliders)) if side_by_side else [st.container() for _ in sliders]
    for place, slider in zip(places, sliders, strict=True):
        with place:
            live_slider(*slider)


def note_priors_set_by_hand(page: str, equation: Equation, fit: RegressionFit) -> None:
    """Say which are in force, whatever the sliders show, and which are not."""
    here, setting, used = current(), equation.own(EDITED[page]), dict(fit.spec.priors.changed)
    for name in here.settings[setting]:
        if name not in used:
            unused.note(f"your prior for {quoted(name)}", partial(_store_prior, here, setting, name, None))
    if used:
        text.caption(f"Set one by one, whatever the sliders say: {', '.join(used)}.")


def show_notices(page: str, equations: Sequence[Equation], messages: Sequence[str], offer_weak: bool) -> None:
    """They belong below the sliders, which would otherwise jump as notices come and go."""
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notices(messages)
        if offer_weak:
            presets("", {"Use weak priors": _preset(page, "weak", equations)}, None)


def show_fit_notices(page: str, equation: Equation, fit: RegressionFit) -> None:
    with st.container(gap="xsmall"):
        note_priors_set_by_hand(page, equation, fit)
        unused.say_unused()
        show_notices(page, [equation], fit.notices, bool(fit.prior_driven) and fit.spec.priors != Priors())


def fit_or_refuse(page: str, request: Request) -> RegressionFit | None:
    """The fit under the page's priors. If there is none, the page now says why."""
    equation = request.equation(current_data())
    priors = priors_of(page, equation)
    try:
        return request.fit(current_data(), priors)
    except InputError as error:
        text.problem(error)
        # The priors' controls go with the result, so leave a way back in case they were the cause.
        show_notices(page, [equation], [], offer_weak=priors != Priors() and not isinstance(error, Stopped))
        return None


def _store_prior(workspace: Workspace, setting: Setting, name: str, prior: SetPrior | None) -> None:
    edited = workspace.settings[setting] | {name: prior}
    store(setting, {key: one for key, one in edited.items() if one}, workspace)


def show_notation(fit: RegressionFit) -> None:
    written = notation(fit)
    st.latex(written.latex)
    st.markdown("  \n".join(f"${symbol}$: {text.literal(one)}" for symbol, one in written.legend.items()))


def show_model_and_priors(page: str, equation: Equation, fit: RegressionFit) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_notation(fit)
    with right:
        _edit_one(page, equation, fit.spec)
        for name, prior in fit.spec.priors.changed:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(
                    text.literal(f"{name} ~ {prior}{', in own units' * prior.own_units}"), width="stretch"
                )
                st.button(
                    "Reset",
                    key=f"reset:{name}",
                    on_click=_store_prior,
                    args=(current(), equation.own(EDITED[page]), name, None),
                )


def _edit_one(page: str, equation: Equation, model: RegressionModel) -> None:
    terms = {name: term for term in model.design.terms for name in (term.name, *term.names(shown=True))}
    name = choose(declared.PARAMETER[page], [*terms, "sigma"] if "sigma" in model.parameters else list(terms))
    own = not model.outcome.standardised or toggle(declared.IN_OWN_UNITS[page])
    prior: Distribution
    if name == "sigma":
        prior, (shift, factor) = (
            _current_sigma_prior(model, switch(declared.SIGMA_FORM[page])),
            (0.0, model.outcome.scale),
        )
    else:
        term = terms[name]
        position = model.design.spans[term].start if name == term.name else model.design.names.index(name)
        prior = Normal(model.prior_means[position], model.prior_sds[position])
        shift, factor = own_units(model.design, term, model.outcome)

    def in_own_units(fitted: Distribution) -> Distribution:
        if isinstance(fitted, Normal):
            return Normal(shift + factor * fitted.mean, factor * fitted.sd, own_units=True)
        return replace(fitted.times(factor), own_units=True)

    stored = as_stored(in_own_units(prior) if own else prior)
    titles = {"mean": "Mean", "sd": "SD", "rate": "Rate (1 / mean)", "low": "From", "high": "To"}
    fields = [field for field in titles if field in stored]
    with st.form(f"{page}:prior", border=False):
        for place, field in zip(st.columns(len(fields)), fields, strict=True):
            key = f"{page}:{name}:{own}:{field}:{stored[field]}"
            stored[field] = place.number_input(
                titles[field], value=float(f"{stored[field]:.6g}"), format="%.10g", key=key
            )
        if st.form_submit_button("Set this prior"):
            with text.problems_shown():
                typed = distribution(stored)
                record = equation.record(typed, typed if own else in_own_units(typed))
                _store_prior(current(), equation.own(EDITED[page]), name, record)
                st.rerun()


def _current_sigma_prior(model: RegressionModel, kind: str) -> Exponential | Uniform:
    prior, typical = model.parameters["sigma"].prior, model.outcome.unit / model.outcome.scale
    if isinstance(prior, Exponential | Uniform) and type(prior).__name__ == kind:
        return prior
    return Exponential(1 / typical) if kind == "Exponential" else Uniform(0, 3 * typical)
