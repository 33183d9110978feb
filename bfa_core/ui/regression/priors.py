"""The controls for a regression's priors: a preset, two live sliders, and an editor for each parameter."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.distributions import Exponential, Normal, Uniform
from bfa_core.models.priors import PRESETS, Distribution, Priors
from bfa_core.plots.prior_widths import widths_figure
from bfa_core.ui import text, unused
from bfa_core.ui.components.chart import chart
from bfa_core.ui.components.live_slider import live_slider, presets
from bfa_core.ui.long_work import Stopped
from bfa_core.ui.parts import Slots
from bfa_core.ui.results import context
from bfa_core.ui.rows import show_allowed
from bfa_core.ui.session import current, current_data, names, settings, store
from bfa_core.ui.widgets import choose, show_switch, toggle
from bfa_core.views.regression.quantities import names_in
from bfa_core.views.regression.subject import Request
from bfa_core.wording import quoted, without_possible_units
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
    page: str,
    equations: Sequence[Equation],
    sketched: bool = True,
    *,
    slopes: bool,
    levels: bool,
    side_by_side: bool = False,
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
    left, right = st.columns(2, vertical_alignment="center") if side_by_side else [nullcontext()] * 2
    with left:
        sds = {
            label.removeprefix("SD of ").capitalize(): live_slider(one, sd, label)
            for one, sd, label in sliders
        }
    # Where the data outweigh the prior, nothing else shows that a slider has been heard.
    if sketched:
        with right:
            chart(widths_figure(sds), "prior widths")


def note_priors_set_by_hand(page: str, equation: Equation, fit: RegressionFit) -> None:
    """Say which are in force, whatever the sliders show, and which are not."""
    here, setting, used = current(), equation.own(EDITED[page]), dict(fit.priors.changed)
    for name in here.settings[setting]:
        if name not in used:
            unused.note(
                f"your prior for {quoted(names().parameter(name))}",
                partial(_store_prior, here, setting, name, None),
            )
    if used:
        text.caption(f"Set one by one, whatever the sliders say: {', '.join(map(names().parameter, used))}.")


def show_notices(page: str, equations: Sequence[Equation], messages: Sequence[str], offer_weak: bool) -> None:
    """They belong below the sliders, which would otherwise jump as notices come and go."""
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notices(map(names(), without_possible_units(messages)))
        if offer_weak:
            presets("", {"Use weak priors": _preset(page, "weak", equations)}, None)


def _show_fit_notices(page: str, equation: Equation, fit: RegressionFit) -> None:
    with st.container(gap="xsmall"):
        note_priors_set_by_hand(page, equation, fit)
        unused.say_unused()
        show_notices(
            page, [equation], fit.notices, offer_weak=bool(fit.prior_driven) and fit.priors != Priors()
        )


def prior_slots(request: Request, fit: RegressionFit) -> Slots:
    page, equation = request.page, request.equation(current_data())
    sliders = {"slopes": bool(fit.numerics), "levels": bool(fit.categories)}
    return {
        "prior": partial(prior_controls, page, [equation], **sliders),
        "notices": partial(_show_fit_notices, page, equation, fit),
        "prior editor": partial(edit_priors, page),
    }


def fit_or_refuse(request: Request) -> RegressionFit | None:
    """The fit under the page's priors. If there is none, the page now says why."""
    try:
        return request.run(context())
    except InputError as error:
        text.problem(error)
        show_allowed(current_data().extended(request.steps), request.modelled, None)
        # The priors' controls go with the result, so leave a way back in case they were the cause.
        equation = request.equation(current_data())
        changed = priors_of(request.page, equation) != Priors()
        show_notices(request.page, [equation], [], offer_weak=changed and not isinstance(error, Stopped))
        return None


def _store_prior(workspace: Workspace, setting: Setting, name: str, prior: SetPrior | None) -> None:
    edited = workspace.settings[setting] | {name: prior}
    store(setting, {key: one for key, one in edited.items() if one}, workspace)


def edit_priors(page: str, equation: Equation, fit: RegressionFit) -> None:
    _edit_one(page, equation, fit)
    for name, prior in fit.priors.changed:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            units = ", in own units" if prior.own_units else ""
            st.markdown(text.literal(f"{names().parameter(name)} ~ {prior}{units}"), width="stretch")
            reset = partial(_store_prior, current(), equation.own(EDITED[page]), name, None)
            st.button("Reset", key=f"reset:{name}", on_click=reset)


def _edit_one(page: str, equation: Equation, fit: RegressionFit) -> None:
    terms = {name: term for term in fit.terms for name in (term.name, *term.names(shown=True))}
    offered = [*terms, "sigma"] if "sigma" in fit.parameters else list(terms)
    name = choose(declared.PARAMETER[page], offered, format_func=names_in(fit, names()).parameter)
    own = not fit.outcome.standardised or toggle(declared.IN_OWN_UNITS[page])
    prior: Distribution
    if name == "sigma":
        form = declared.SIGMA_FORM[page]
        prior = _sigma_prior(fit, show_switch(settings().one_of(form, list(form.captions))))
        shift, factor = 0.0, fit.outcome.scale
    else:
        priors, converted = (fit.term_priors(terms[name], in_own_units=one) for one in (False, True))
        coefficient = name if name in priors else next(iter(priors))
        prior = priors[coefficient]
        factor = converted[coefficient].sd / prior.sd
        shift = converted[coefficient].mean - factor * prior.mean

    def in_own_units(fitted: Distribution) -> Distribution:
        if isinstance(fitted, Normal):
            return Normal(shift + factor * fitted.mean, factor * fitted.sd, own_units=True)
        return replace(fitted.times(factor), own_units=True)

    stored = as_stored(in_own_units(prior) if own else replace(prior, own_units=False))
    titles = {"mean": "Mean", "sd": "SD", "rate": "Rate (1 / mean)", "low": "From", "high": "To"}
    fields = [field for field in titles if field in stored]
    with st.form(f"{page}:prior", border=False):
        for place, field in zip(st.columns(len(fields)), fields, strict=True):
            key, start = f"{page}:{name}:{own}:{field}:{stored[field]}", float(f"{stored[field]:.6g}")
            stored[field] = place.number_input(titles[field], value=start, format="%.10g", key=key)
        if st.form_submit_button("Set this prior"):
            with text.problems_shown():
                typed = distribution(stored)
                record = equation.record(typed, typed if own else in_own_units(typed))
                _store_prior(current(), equation.own(EDITED[page]), name, record)
                st.rerun()


def _sigma_prior(fit: RegressionFit, kind: str) -> Exponential | Uniform:
    prior, typical = fit.parameters["sigma"].prior, fit.outcome.unit / fit.outcome.scale
    if isinstance(prior, Exponential | Uniform) and type(prior).__name__ == kind:
        return prior
    return Exponential(1 / typical) if kind == "Exponential" else Uniform(0, 3 * typical)
