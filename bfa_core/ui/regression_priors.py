"""The controls for a regression's priors: a preset, two live sliders, and an editor for each parameter."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.distributions import Exponential, Normal, Uniform
from bfa_core.models.families import FAMILIES
from bfa_core.models.model import RegressionModel
from bfa_core.models.priors import PRESETS, Distribution, Priors, own_units
from bfa_core.report.notation import notation
from bfa_core.ui import text
from bfa_core.ui.live_slider import live_slider
from bfa_core.ui.long_work import Stopped
from bfa_core.ui.regression_request import Request
from bfa_core.ui.settings import between, setting, settings, widget_state
from bfa_core.ui.workspace import current_data

SD_RANGE = (0.05, 5)
_KINDS = {"Normal": Normal, "Exponential": Exponential, "Uniform": Uniform}
_HELP = (
    "A prior says what is plausible before seeing the data. Weak priors suit any data. The textbook's are "
    "narrow, and suit its examples. The sliders are in SDs of the columns."
)


def _distribution(stored: dict[str, Any]) -> Distribution:
    return _KINDS[stored["kind"]](**{key: value for key, value in stored.items() if key != "kind"})


def _changed(stored: dict[str, Any]) -> tuple[tuple[str, Distribution], ...]:
    return tuple((name, _distribution(one)) for name, one in stored.items())


def _are_priors(stored: Any) -> bool:
    try:
        hash(Priors(changed=_changed(stored)))
    except (AttributeError, InputError, KeyError, OverflowError, TypeError):
        return False
    return True


def _edited(page: str, outcome: str) -> dict[str, Any]:
    """Kept for each outcome, since a prior in one outcome's units means nothing for another."""
    return setting(f"{page}.edited.{outcome}", {}, _are_priors)


def _store_prior(page: str, outcome: str, name: str, stored: dict[str, Any] | None) -> None:
    edited = _edited(page, outcome) | {name: stored}
    settings()[f"{page}.edited.{outcome}"] = {key: one for key, one in edited.items() if one}


def _owner(outcome: str, family: str) -> str:
    """A prior for log odds or a log rate is not one for a mean."""
    return outcome if FAMILIES[family].linear else f"{outcome}.{family}"


def _owner_of(model: RegressionModel) -> str:
    return _owner(model.columns[0].name, model.family.name)


def chosen_priors(page: str, outcome: str, family: str = "normal") -> Priors:
    preset = setting(f"{page}.preset", "weak", tuple(PRESETS).__contains__)
    widths = (setting(f"{page}.{name}", None, between(*SD_RANGE)) for name in ("alpha_sd", "beta_sd"))
    return Priors(preset, _changed(_edited(page, _owner(outcome, family))), *widths)


def _use_preset(page: str, preset: str | None) -> None:
    if preset:
        settings()[f"{page}.preset"] = preset
        for key in [
            key
            for key in settings()
            if key.startswith((f"{page}.alpha_sd", f"{page}.beta_sd", f"{page}.edited."))
        ]:
            del settings()[key]


def prior_controls(page: str, priors: Priors, slopes: bool, levels: bool, side_by_side: bool = False) -> None:
    widths, shown = PRESETS[priors.preset], priors.preset if priors == Priors(priors.preset) else None
    state = widget_state(f"{page}.preset", shown, lambda one: _use_preset(page, one))
    st.pills("Priors", list(PRESETS), default=shown, format_func=str.capitalize, help=_HELP, **state)
    sliders = [("SD of slopes", "beta_sd", widths.slope)] if slopes else []
    sliders += [
        ("SD of levels", "alpha_sd", widths.level)
        if levels
        else ("SD of intercept", "alpha_sd", widths.intercept)
    ]
    places = st.columns(len(sliders)) if side_by_side else [st.container() for _ in sliders]
    for place, (label, name, default) in zip(places, sliders, strict=True):
        with place:
            live_slider(label, f"{page}.{name}", default, *SD_RANGE, 0.05)
    if priors.changed:
        text.caption(f"Set one by one below, whatever the sliders say: {', '.join(dict(priors.changed))}.")


def show_notices(page: str, messages: list[str], offer_weak: bool) -> None:
    """They belong below the sliders, which would otherwise jump as notices come and go."""
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notices(messages)
        if offer_weak:
            st.button("Use weak priors", on_click=_use_preset, args=(page, "weak"))


def show_fit_notices(page: str, fit: RegressionFit) -> None:
    show_notices(page, list(fit.notices), offer_weak=bool(fit.prior_driven) and fit.spec.priors != Priors())


def fit_or_refuse(page: str, request: Request) -> RegressionFit | None:
    """The fit under the page's priors. If there is none, the page now says why."""
    priors = chosen_priors(page, request.y, request.outcome.family)
    try:
        return request.fit(current_data(), priors)
    except InputError as error:
        text.problem(error)
        # The priors' controls go with the result, so leave a way back in case they were the cause.
        show_notices(page, [], offer_weak=priors != Priors() and not isinstance(error, Stopped))
        return None


def show_notation(fit: RegressionFit) -> None:
    written = notation(fit.spec)
    st.latex(written.latex)
    st.markdown("  \n".join(f"${symbol}$: {text.literal(one)}" for symbol, one in written.legend.items()))


def show_model_and_priors(page: str, fit: RegressionFit) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_notation(fit)
    with right:
        _edit_one(page, fit.spec)
        for name, prior in fit.spec.priors.changed:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(
                    text.literal(f"{name} ~ {prior}{', in own units' * prior.own_units}"), width="stretch"
                )
                st.button(
                    "Reset",
                    key=f"reset:{name}",
                    on_click=_store_prior,
                    args=(page, _owner_of(fit.spec), name, None),
                )


def _edit_one(page: str, model: RegressionModel) -> None:
    terms = {name: term for term in model.design.terms for name in (term.name, *term.names(shown=True))}
    name = st.selectbox(
        "Change the prior of", [*terms, *["sigma"] * bool(model.sigma_prior)], key=f"{page}:parameter"
    )
    own = model.outcome.standardised and st.toggle("In the columns' own units", key=f"{page}:own")
    if name == "sigma":
        kind = st.radio("Distribution", ["Exponential", "Uniform"], horizontal=True, key=f"{page}:kind")
        current = _current_sigma_prior(model, kind).times(model.outcome.scale if own else 1)
        fields = {key: value for key, value in asdict(current).items() if key != "own_units"}
    else:
        kind, term = "Normal", terms[name]
        position = model.design.spans[term].start if name == term.name else model.design.names.index(name)
        shift, factor = own_units(model.design, term, model.outcome) if own else (0, 1)
        fields = {
            "mean": shift + factor * model.prior_means[position],
            "sd": factor * model.prior_sds[position],
        }

    titles = {"mean": "Mean", "sd": "SD", "rate": "Rate (1 / mean)", "low": "From", "high": "To"}
    with st.form(f"{page}:prior", border=False):
        stored: dict[str, Any] = {"kind": kind, "own_units": own or not model.outcome.standardised}
        for place, (field, value) in zip(st.columns(len(fields)), fields.items(), strict=True):
            key = f"{page}:{name}:{own}:{field}:{value}"
            stored[field] = place.number_input(
                titles[field], value=float(f"{value:.6g}"), format="%.10g", key=key
            )
        if st.form_submit_button("Set this prior"):
            try:
                _distribution(stored)
            except InputError as error:
                text.problem(error)
            else:
                _store_prior(page, _owner_of(model), name, stored)
                st.rerun()


def _current_sigma_prior(model: RegressionModel, kind: str) -> Exponential | Uniform:
    prior, typical = model.sigma_prior, model.outcome.unit / model.outcome.scale
    if isinstance(prior, Exponential | Uniform) and type(prior).__name__ == kind:
        return prior
    return Exponential(1 / typical) if kind == "Exponential" else Uniform(0, 3 * typical)
