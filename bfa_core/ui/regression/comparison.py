"""The Regression page's tab for models side by side."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from bfa_core.fits.regression.comparison import Comparison, compare
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.inference.posterior import Progress
from bfa_core.models.model import Formula
from bfa_core.models.priors import Priors
from bfa_core.plots.intervals import models_figure
from bfa_core.report import comparison as words
from bfa_core.ui import results, text, unused
from bfa_core.ui.components.chart import chart
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.regression.request import Request
from bfa_core.ui.session import current, settings, store
from bfa_core.wording import quoted
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.priors import MAX_PINNED, PINNED, Pinned, chosen_priors
from bfa_core.work.setting import Setting

MAX_ALONE = 8
_ELPD_HELP = (
    "ELPD scores how well a model predicts each row from all the others (PSIS-LOO). Higher is better."
)


def _pins(data: Dataset, request: Request) -> tuple[Setting, dict[Formula, Pinned]]:
    setting = request.equation(data).own(PINNED)
    return setting, {Formula.of(one["predictors"], one["interactions"]): one for one in settings()[setting]}


def _pin_buttons(data: Dataset, request: Request) -> None:
    here, (setting, pins), formula = current(), _pins(data, request), request.formula
    priors = chosen_priors(here.settings, "regression", request.equation(data))
    pin: Pinned = {
        "predictors": list(formula.predictors),
        "interactions": [(a, b) for a, b in formula.interactions],
        "priors": priors,
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pin this model",
            icon=":material/push_pin:",
            on_click=store,
            args=(setting, list((pins | {formula: pin}).values()), here),
            disabled=pins.get(formula) == pin or len(pins | {formula: pin}) > MAX_PINNED,
            help="A pinned model stays in the comparison, with the priors that it has now.",
        )
        for position, pinned in enumerate(pins):
            unpin = partial(store, setting, [one for other, one in pins.items() if other != pinned], here)
            label, key = text.literal(f"Unpin {pinned}"), f"unpin:{position}:{pinned}"
            st.button(label, key=key, on_click=unpin, type="tertiary", icon=":material/close:")
            if not set(pinned.predictors) <= set(data.variables):
                unused.note(f"the pinned model {quoted(pinned)}", unpin)
            elif pinned == formula and pins[pinned]["priors"] != priors:
                unused.note(f"the pinned priors of {quoted(pinned)}, while it is the current model", unpin)
    unused.say_unused()


def comparer(data: Dataset, request: Request, priors: Priors) -> Callable[[Progress], Comparison]:
    """The comparison that the settings ask for, to be run now or when a report is built."""
    full, options = request.formula, request.options
    coded = tuple(settings().some_of(declared.CODES["regression"], data.coded).value)
    pinned = {
        formula: replace(request, categorical=coded).equation(data, formula).priors(pin["priors"])
        for formula, pin in _pins(data, request)[1].items()
        if set(formula.predictors) <= set(data.variables) and formula != full
    }
    alone = [Formula((name,)) for name in full.predictors[:MAX_ALONE]]
    formulas = tuple(dict.fromkeys([*alone, full, *pinned]))
    if len(formulas) == 1:
        formulas = (Formula(()), full)
    # NUTS would compile each model in turn, only to give the same posteriors.
    engine = "quadratic" if options.engine == "quadratic" else "auto"
    arguments = (request.y, formulas, priors, options.standardize, engine)
    return lambda progress: data.remembered(
        "comparison",
        (arguments, coded, options.spread, request.outcome, tuple(pinned.items())),
        lambda: compare(
            data.frame,
            *arguments,
            categorical=coded,
            spread=options.spread,
            family=request.outcome,
            model_priors=pinned,
            progress=progress,
        ),
    )


def show_comparison(data: Dataset, request: Request, fit: RegressionFit) -> None:
    _pin_buttons(data, request)
    with progress_bar() as progress:
        comparison = comparer(data, request, fit.spec.priors)(progress)
    interval = results.current_interval()
    if changes := words.change_sentences(comparison, request.formula, interval):
        text.answer(*changes, key="comparison")
    chart(models_figure(comparison, interval), "coefficients across models")
    results.table(words.effects_table(comparison, interval))
    many = len(request.formula.predictors) > MAX_ALONE
    text.caption(
        words.rows_sentence(comparison) + f" Only the first {MAX_ALONE} predictors are fitted alone." * many
    )
    st.markdown(text.literal(words.loo_sentence(comparison)), help=_ELPD_HELP)
    results.table(words.loo_table(comparison))
