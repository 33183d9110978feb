"""How strongly do two columns go together?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

import bfa_core as bfa
from bfa_core.export.correlation_report import correlation_report, groups_report
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.groups import GroupedCorrelation
from bfa_core.inference.posterior import Progress, no_progress
from bfa_core.plots.correlation import rho_figure, scatter_figure
from bfa_core.plots.posterior import density_figure
from bfa_core.report import correlation as words
from bfa_core.report.tables import ENGINE_NAMES
from bfa_core.ui import results, take_away, text, unused
from bfa_core.ui.components.chart import chart
from bfa_core.ui.correlation import matrix
from bfa_core.ui.correlation.exclusions import excluded_rows, show_excluded
from bfa_core.ui.correlation.prior import chosen_prior, prior_controls
from bfa_core.ui.correlation.tabs import chosen_extras, further_tabs
from bfa_core.ui.long_work import Stopped, progress_bar
from bfa_core.ui.session import current_data
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import (
    choose,
    choose_optional,
    choose_two,
    show_tabs,
)
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset

FIGURE_HELP = (
    "The ellipses show where the model expects 50% and 95% of new observations. In the margins, grey bars "
    "are your data and blue curves are a few plausible fits. Hover over a point to see its row."
)


def page() -> None:
    data = current_data()
    if len(data.numbers) < 2:
        text.needs_columns(bool(data.table.questions), "A correlation needs two columns of numbers.")
        return
    first, second, third, fourth, fifth = results.control_row([4, 4, 3, 3, 3])
    with first:
        x = choose(declared.X, data.numbers)
    with second:
        y = choose(declared.Y, data.numbers, data.numbers[1])
    with third:
        by = choose_optional(declared.GROUP, [name for name in data.groupings if name not in (x, y)])
    with fourth:
        model = choose(declared.RHO_MODEL)
    with fifth:
        engine = choose(declared.RHO_ENGINE)
    result({"x": x, "y": y, "model": model, "engine": engine} | ({"by": by} if by else {}))


@live
def result(request: dict[str, Any]) -> None:
    data = current_data()
    request = request | {"prior": chosen_prior(), "exclude": excluded_rows(request["x"], request["y"])}
    show_excluded(request["x"], request["y"])
    try:
        with progress_bar() as progress:
            fitted = analyse(data, request, progress)
    except bfa.InputError as error:
        text.problem(error)
        if request["prior"] != (1, 1):
            prior_controls()
        if len(data.numbers) > 2 and not isinstance(error, Stopped):
            st.subheader("Other pairs", anchor=False)
            matrix.show_matrix(request)
        return
    if isinstance(fitted, GroupedCorrelation):
        show_groups(data, fitted, request)
    else:
        show_answer(fitted)
        show_figures(data, {"Posterior": fitted}, fitted)
        show_details(data, fitted, request)


def analyse(data: Dataset, request: dict[str, Any], progress: Progress = no_progress) -> Any:
    run = bfa.correlate_groups if "by" in request else bfa.correlate
    key = tuple(request.items())
    return data.remembered("correlation", key, lambda: run(data.frame, **request, progress=progress))


def show_answer(fit: CorrelationFit, lead: str = "") -> None:
    interval = results.current_interval()
    with st.container(gap="xsmall"):
        left, right = st.columns([7, 4], vertical_alignment="center")
        with left:
            text.answer(lead + words.correlation_sentence(fit, interval))
        right.markdown("  \n".join(["**Classical test (Pearson)**", *words.classical_lines(fit, interval)]))
        text.notices(fit.notices)


def show_groups(data: Dataset, groups: GroupedCorrelation, request: dict[str, Any]) -> None:
    interval, levels = results.current_interval(), list(groups.fits)
    with st.container():
        sentence, *places = st.columns([11, 3, 3], vertical_alignment="center")
        pair = choose_two(
            declared.GROUP_SHOWN.of(groups.by), declared.GROUP_AGAINST.of(groups.by), levels, places
        )
        level = pair[0]
        if others := [other for other in levels if other != level]:
            with sentence:
                text.answer(words.difference_sentence(groups, level, pair[1], interval), key="difference")
        unused.say_unused()
        about_others = [f"{groups.by} = {one}. {note}" for one in others for note in groups.fits[one].notices]
        text.notices([*groups.notices, *about_others[:2]])
    fit = groups.fits[level]
    show_figures(data, dict(groups.fits), fit, f"{groups.by} = {level}. ")
    show_answer(fit, f"{groups.by} = {level}. ")
    show_details(data, fit, request, groups, pair)


def show_figures(data: Dataset, fits: dict[str, CorrelationFit], fit: CorrelationFit, lead: str = "") -> None:
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        chart(rho_figure(fits, results.current_interval()), "prior and posterior of the correlation")
        prior_controls()
    with right.container(gap="xsmall"):
        chart(scatter_figure(fit, data.name_rows), "the data under the fitted model")
        how = f"{fit.model.capitalize()} model, by {ENGINE_NAMES[fit.engine]}."
        text.caption(f"{lead}{fit.rows} {how}", help=FIGURE_HELP)


def show_details(
    data: Dataset,
    fit: CorrelationFit,
    request: dict[str, Any],
    groups: GroupedCorrelation | None = None,
    pair: Sequence[str] = ("",),
) -> None:
    """With groups, `pair` names the group that is shown and the one that it is compared with."""
    level = pair[0]

    def with_all_rows() -> CorrelationFit | None:
        fitted = analyse(data, request | {"exclude": ()})
        return fitted.fits.get(level) if groups else fitted

    tabs = {"All groups": lambda: show_all_groups(groups, level)} if groups and len(groups.fits) > 1 else {}
    tabs["Summary"] = lambda: results.show_summary(fit.draws, words.parameter_meanings(fit))
    tabs |= further_tabs(fit, with_all_rows, f"{groups.by} = {level}. " if groups else "")
    tabs[matrix.TAB] = lambda: matrix.show_matrix(request)
    extras = replace(chosen_extras(), with_all_rows=with_all_rows, matrix=matrix.matrix_for_report(request))
    report = partial(groups_report, groups, pair) if groups else partial(correlation_report, fit)
    build = partial(report, extras, results.current_interval(), data.name_rows)
    show_tabs(tabs | take_away.shared_tabs(fit, "correlation", build), declared.TAB["correlation"])


def show_all_groups(groups: GroupedCorrelation, level: str) -> None:
    interval = results.current_interval()
    results.table(words.groups_table(groups, interval))
    differences = {f"{level} − {one}": groups.difference(level, one) for one in groups.fits if one != level}
    left, right = st.columns([2, 3])
    with left:
        chart(density_figure(differences, interval, "Difference in ρ"), "differences between groups")
    with right:
        results.table(words.differences_table(groups, interval))


page()
