"""The tabs that look further into one correlation."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from bfa_core.errors import InputError
from bfa_core.export.correlation_extras import Extras
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.influence import BothModels, both_models
from bfa_core.fits.correlation.sweeps import Sweep, prior_sensitivity, sequential
from bfa_core.models.columns import row_name
from bfa_core.plots.correlation_evidence import equivalence_figure, sweep_figure
from bfa_core.plots.correlation_influence import both_models_figure, drawn_rows, weights_figure
from bfa_core.report import correlation_evidence as evidence
from bfa_core.report import correlation_influence as influence
from bfa_core.ui import text
from bfa_core.ui.components.chart import chart
from bfa_core.ui.correlation.exclusions import excluded_rows, exclusions_of
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.results import current_interval, table
from bfa_core.ui.session import current, current_data, settings, store
from bfa_core.ui.widgets import (
    number,
    show_choices,
    switch,
)
from bfa_core.work import declared

type Refit = Callable[[], CorrelationFit | None]

ALL_ROWS_OFFERED = 2000
FACTOR_NOTE = (
    "A Bayes factor says how much better one hypothesis predicted the data than the other. BF₁₀ above 1 "
    "favours a correlation, and BF₀₁ is its inverse. It is not the probability of a hypothesis, says nothing "
    "of how large ρ is, and depends on the prior more than the estimate does."
)
PRIOR_NOTE = (
    "Beta(1, 1) is flat. Larger equal numbers expect ρ nearer to 0. Beta(10, 2) expects a positive "
    "correlation, and Beta(2, 10) a negative one."
)
ORDER_NOTE = "Rows enter in the order of your file. If it is sorted, the early steps are not a fair sample."
WEIGHT_NOTE = (
    "The normal model gives every row a weight of 1; the robust model gives less to rows far from the rest. "
    "Click a point to exclude it, and its cross to put it back."
)


def further_tabs(fit: CorrelationFit, with_all_rows: Refit, lead: str) -> dict[str, Callable[[], None]]:
    """`with_all_rows` gives the same fit with nothing excluded. `lead` names its group, if it has one."""
    return {
        "Bayes factor": partial(show_bayes_factors, fit, lead),
        "Equivalence": partial(show_equivalence, fit, lead),
        "Sensitivity": partial(
            show_sweep, fit, lead, prior_sensitivity, "the result under other priors", PRIOR_NOTE
        ),
        "Sequence": partial(show_sweep, fit, lead, sequential, "the result as rows accumulate", ORDER_NOTE),
        "Influential rows": partial(show_influence, fit, lead, with_all_rows),
    }


def chosen_extras() -> Extras:
    chosen = settings()
    return Extras(chosen[declared.ALTERNATIVE], (chosen[declared.RANGE_LOW], chosen[declared.RANGE_HIGH]))


def _both_models(fit: CorrelationFit) -> BothModels:
    with progress_bar() as progress:
        return current_data().remembered("both models", fit, lambda: both_models(fit, progress))


def show_bayes_factors(fit: CorrelationFit, lead: str) -> None:
    alternative, models = switch(declared.ALTERNATIVE), _both_models(fit)
    with progress_bar() as progress:
        factors = evidence.bayes_factor_table(models, progress)
    with text.problems_shown():
        text.answer(lead + evidence.bayes_factor_sentence(fit, alternative), key="evidence")
    table(factors)
    text.caption(f"{FACTOR_NOTE} {models.reason}")


def show_equivalence(fit: CorrelationFit, lead: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        low, high = number(declared.RANGE_LOW, width=170), number(declared.RANGE_HIGH, width=170)
        st.caption("Set the correlations that would be too small to matter, or any other range of interest.")
    text.answer(lead + evidence.equivalence_sentence(fit, low, high, current_interval()), key="equivalence")
    chart(equivalence_figure(fit, low, high, current_interval()), "the posterior and your range")


def show_sweep(fit: CorrelationFit, lead: str, run: Callable[..., Sweep], name: str, note: str) -> None:
    alternative, interval = switch(declared.ALTERNATIVE), current_interval()
    with progress_bar() as progress:
        sweep = current_data().remembered(
            name, (fit, alternative), lambda: run(fit, alternative=alternative, progress=progress)
        )
    text.answer(lead + evidence.sweep_sentence(sweep, interval), key="sweep")
    chart(sweep_figure(sweep, interval), name, wide=True)
    text.caption(f"{fit.model.capitalize()} model. {note}")
    table(evidence.sweep_table(sweep, interval))


def show_influence(fit: CorrelationFit, lead: str, with_all_rows: Refit) -> None:
    data, interval, models = current_data(), current_interval(), _both_models(fit)
    pair = fit.spec.x.name, fit.spec.y.name
    here, excluded, setting = current(), excluded_rows(*pair), exclusions_of(*pair)

    def toggle_row(row: Hashable) -> None:
        stored = here.settings[setting]
        store(setting, [one for one in stored if one != row] if row in stored else [*stored, row], here)

    sentences = [lead + influence.influence_sentence(models, interval, data.name_rows)]
    if len(fit.excluded):
        # With the rows back in, ties may leave nothing to compare with.
        with suppress(InputError):
            if with_all := with_all_rows():
                sentences.append(influence.exclusion_effect_sentence(fit, with_all, interval))
    text.answer(*sentences, key="influence")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        chart(both_models_figure(models, interval), "the robust and the normal posterior")
    with right:
        chart(weights_figure(models, data.name_rows), "the weight of each row", on_click=toggle_row)
    st.caption(WEIGHT_NOTE)

    offered = fit.rows.used if fit.n <= ALL_ROWS_OFFERED else fit.rows.used[drawn_rows(models)]
    rows = offered.union(pd.Index(excluded, dtype=offered.dtype)).tolist()
    names = dict(zip(rows, data.name_rows(pd.Index(rows)), strict=True))
    hint = "Exclude a row for a reason, such as a mistake in recording it, and say so when you report."
    choice = here.settings.some_of(setting, rows)
    caption = lambda row: names.get(row, row_name(row))  # noqa: E731
    show_choices(choice, format_func=caption, placeholder="None. Type to find a row", help=hint)
    if "robust" in models.fits:
        table(influence.weights_table(models, data.name_rows))
