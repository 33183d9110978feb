"""The tabs that any page with a regression can show."""

from functools import partial

import streamlit as st

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.residuals import predictor_residuals
from bfa_core.models.variables import Numeric, Setting
from bfa_core.plots import checks
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.plots.regression import residual_figures
from bfa_core.report import regression as words
from bfa_core.report.numbers import as_table, plain
from bfa_core.ui import results, text
from bfa_core.ui.components.chart import chart
from bfa_core.ui.widgets import (
    choose,
    number,
    switch,
)
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset

MAX_COEFFICIENTS_DRAWN = 60


def show_coefficients(page: str, fit: RegressionFit) -> None:
    own = not fit.spec.outcome.standardised
    if not own:
        own = switch(declared.SCALE[page], label_visibility="collapsed") == "own"
    results.show_summary(fit.own_draws if own else fit.draws, {})
    text.caption(words.scale_sentence(fit, own))
    # Only on the fitted scale can different coefficients share an axis.
    drawn = fit.draws.iloc[:, : min(fit.spec.design.size + 1, MAX_COEFFICIENTS_DRAWN)]
    title = "Standardised value" if fit.spec.outcome.standardised else "Value"
    if drawn.shape[1] < fit.spec.design.size:
        title += f" (the first {MAX_COEFFICIENTS_DRAWN} coefficients)"
    draws = {str(name): values.to_numpy() for name, values in drawn.items()}
    chart(coefficient_figure(draws, results.current_interval(), title), "coefficients")


def show_checks(page: str, data: Dataset, fit: RegressionFit) -> None:
    worst = fit.worst_rows()
    left, right = st.columns([3, 2], gap="medium")
    with right:
        labels = [name for name in data.usable if name not in data.numbers]
        by = choose(declared.ROW_NAMES[page], labels, data.label_column)
        name_rows = partial(data.name_rows, by=by)
        misses = {
            "Worst predicted": name_rows(fit.rows.used[worst]),
            "Observed": [plain(value, 4) for value in fit.spec.outcome.values[worst]],
            "Predicted": [plain(value, 4) for value in fit.fitted[worst]],
        }
        results.table(as_table(misses))
    with left:
        if fit.spec.outcome.two_valued:
            st.caption(
                "A single yes or no is never close to a probability, so the plots below compare "
                "groups of rows."
            )
        else:
            chart(
                checks.predicted_figure(fit, results.current_interval(), worst, name_rows),
                "predicted against observed",
            )
    left, right = st.columns(2, gap="medium")
    with left:
        chart(checks.replicates_figure(fit), "predictive density check")
        st.caption("If the model suits the data, the grey curve looks like one of the blue ones.")
    with right:
        chart(checks.residuals_figure(fit, name_rows), "residuals against fitted")
        shape = "A curve or a funnel" if fit.family.spread else "A curve"
        st.caption(f"{shape} here means that the model misses something.")
    if fit.spec.numerics:
        chart(checks.pairs_figure(fit, name_rows), "pairs of columns")
        first = f" the first {checks.MAX_PAIRED_COLUMNS - 1} of" * (
            len(fit.spec.numerics) >= checks.MAX_PAIRED_COLUMNS
        )
        st.caption(f"The data themselves: the outcome and{first} the numeric predictors, pair by pair.")


def show_predictor_residuals(page: str, data: Dataset, fit: RegressionFit) -> None:
    if len(fit.spec.predictors) < 2 or not fit.spec.numerics or "residuals" not in fit.family.tabs:
        st.info("These plots need the normal family, a numeric predictor and at least one other predictor.")
        return
    name = choose(declared.RESIDUAL, list(fit.spec.numerics), width=300)
    figures = residual_figures(predictor_residuals(fit, name), results.current_interval(), data.name_rows)
    captions = (
        f"Step 1. Predict {name} from the other predictors. A residual is the part that they cannot foresee.",
        f"Step 2. If {fit.spec.outcome.name} still changes with those residuals, {name} adds something.",
    )
    for step, (place, figure, words_below) in enumerate(
        zip(st.columns(2), figures, captions, strict=True), 1
    ):
        with place:
            chart(figure, f"predictor residuals, step {step}")
            text.caption(words_below)


def show_prediction(page: str, fit: RegressionFit) -> None:
    values: dict[str, Setting] = {}
    with st.container(horizontal=True):
        for name, column in fit.spec.predictors.items():
            if isinstance(column, Numeric):
                usual = column.rounded(column.mean)
                values[name] = number(
                    declared.PREDICT_AT.of(name), usual, name, step=column.round_step, width=200
                )
            else:
                values[name] = choose(declared.PREDICT_LEVEL.of(name), column.shown, label=name, width=200)
    text.answer(words.prediction_sentence(fit, values, results.current_interval()), key="prediction")
    if warning := words.extrapolation_warning(fit, values):
        text.warning(warning)
