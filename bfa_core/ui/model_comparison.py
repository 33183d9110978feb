"""The Regression page's tab for models side by side."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from bfa_core.fits.regression.comparison import Comparison, compare
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.inference.posterior import Progress
from bfa_core.models.model import Formula
from bfa_core.models.priors import Priors
from bfa_core.plots.intervals import models_figure
from bfa_core.report import comparison as words
from bfa_core.ui import results, text
from bfa_core.ui.chart import chart
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.regression_request import Request
from bfa_core.ui.settings import setting, settings, stored_list

MAX_ALONE, MAX_PINNED = 8, 6
PINNED = "regression.pinned"
_ELPD_HELP = (
    "ELPD scores how well a model predicts each row from all the others (PSIS-LOO). Higher is better."
)


def _are_formulas(stored: Any) -> bool:
    try:
        TypeAdapter(list[tuple[list[str], list[tuple[str, str]]]]).validate_python(stored)
    except ValidationError:
        return False
    return len(stored) <= MAX_PINNED


def _pinned() -> list[Formula]:
    return [Formula.of(*one) for one in setting(PINNED, [], _are_formulas)]


def _pin_buttons(current: Formula) -> None:
    def store(formulas: list[Formula]) -> None:
        settings()[PINNED] = [[one.predictors, one.interactions] for one in formulas]

    pinned = _pinned()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pin this model",
            icon=":material/push_pin:",
            on_click=store,
            args=([*pinned, current],),
            disabled=current in pinned or len(pinned) >= MAX_PINNED,
            help="A pinned model stays in the comparison when you change the predictors.",
        )
        for position, formula in enumerate(pinned):
            others, label = [one for one in pinned if one != formula], text.literal(f"Unpin {formula}")
            st.button(
                label,
                key=f"unpin:{position}",
                on_click=store,
                args=(others,),
                type="tertiary",
                icon=":material/close:",
            )


def comparer(data: Dataset, request: Request, priors: Priors) -> Callable[[Progress], Comparison]:
    """The comparison that the settings ask for, to be run now or when a report is built."""
    full, options, offered = request.formula, request.options, {*data.numbers, *data.categories} - {request.y}
    alone = [Formula((name,)) for name in full.predictors[:MAX_ALONE]]
    formulas = tuple(
        dict.fromkeys([*alone, full, *(one for one in _pinned() if set(one.predictors) <= offered)])
    )
    if len(formulas) == 1:
        formulas = (Formula(()), full)
    # NUTS would compile each model in turn, only to give the same posteriors.
    engine = "quadratic" if options.engine == "quadratic" else "auto"
    coded = tuple(stored_list("regression.categorical", data.coded))
    arguments = (request.y, formulas, priors, options.standardize, engine)
    return lambda progress: data.remembered(
        "comparison",
        (arguments, coded, options.spread, request.outcome),
        lambda: compare(
            data.frame,
            *arguments,
            categorical=coded,
            spread=options.spread,
            family=request.outcome,
            progress=progress,
        ),
    )


def show_comparison(data: Dataset, request: Request, fit: RegressionFit) -> None:
    _pin_buttons(request.formula)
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
