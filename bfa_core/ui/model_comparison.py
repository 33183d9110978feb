"""The Regression page's tab for models side by side."""

import streamlit as st

from bfa_core.fits.comparison import comparable_effects, compare
from bfa_core.fits.regression import RegressionFit
from bfa_core.models.regression import Formula
from bfa_core.plots.intervals import models_figure
from bfa_core.report import comparison as words
from bfa_core.ui import results, text
from bfa_core.ui.chart import chart
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.regression_request import Request
from bfa_core.ui.settings import settings

MAX_ALONE, MAX_PINNED = 8, 6


def _pinned(data: Dataset, request: Request) -> list[Formula]:
    stored: list[list] = settings().setdefault("regression.pinned", [])
    current, offered = request.formula, {*data.numbers, *data.categories} - {request.y}
    formulas = [Formula.of(*one) for one in stored]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pin this model",
            icon=":material/push_pin:",
            on_click=stored.append,
            args=([current.predictors, current.interactions],),
            disabled=current in formulas or len(formulas) >= MAX_PINNED,
            help="A pinned model stays in the comparison when you change the predictors.",
        )
        for position, formula in enumerate(formulas):
            label = text.literal(f"Unpin {formula}")
            st.button(
                label,
                key=f"unpin:{position}",
                on_click=stored.__delitem__,
                args=(position,),
                type="tertiary",
                icon=":material/close:",
            )
    return [formula for formula in formulas if set(formula.predictors) <= offered]


def show_comparison(data: Dataset, request: Request, fit: RegressionFit) -> None:
    full, options, priors = request.formula, request.options, fit.spec.priors
    alone = [Formula((name,)) for name in full.predictors[:MAX_ALONE]]
    formulas = tuple(dict.fromkeys([*alone, full, *_pinned(data, request)]))
    if len(formulas) == 1:
        formulas = (Formula(()), full)
    # NUTS would compile each model in turn, only to give the same posteriors.
    engine = "quadratic" if options.engine == "quadratic" else "auto"
    coded = [name for name in settings().get("regression.categorical", []) if name in data.numbers]
    with text.problems_shown():
        with results.progress_bar() as progress:
            comparison = data.remembered(
                "comparison",
                (request, formulas, priors, tuple(coded)),
                lambda: compare(
                    data.frame,
                    request.y,
                    formulas,
                    priors,
                    options.standardize,
                    engine,
                    categorical=coded,
                    spread=options.spread,
                    progress=progress,
                ),
            )
        interval = results.current_interval()
        if changes := words.change_sentences(comparison, full, interval):
            text.answer(*changes, key="comparison")
        names = words.model_names(comparison)
        effects = {names[str(formula)]: comparable_effects(one) for formula, one in comparison.fits.items()}
        title = "Standardised coefficient" if options.standardize else "Coefficient"
        chart(models_figure(effects, interval, title), "coefficients across models")
        results.table(words.effects_table(comparison, interval))
        text.caption(
            f"All models use the same rows. {comparison.fits[full].rows}"
            + " A level is shown as its difference from the average level." * bool(fit.spec.categories)
            + f" Only the first {MAX_ALONE} predictors are fitted alone." * (len(full.predictors) > MAX_ALONE)
        )
        st.markdown(
            text.literal(words.loo_sentence(comparison)),
            help="ELPD scores how well a model predicts each row from all the others (PSIS-LOO). "
            "Higher is better.",
        )
        results.table(words.loo_table(comparison))
