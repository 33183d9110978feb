"""The Counterfactuals page's tabs that ask about the graph rather than about one intervention."""

from collections.abc import Sequence

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.fits.causal.implications import Implications, check_implications
from bfa_core.fits.causal.teaching import WORLDS, experiment
from bfa_core.plots.causal import experiment_figure
from bfa_core.plots.dag import LEGEND, dag_dot
from bfa_core.report import causal as words
from bfa_core.report.numbers import fixed
from bfa_core.ui import results, text
from bfa_core.ui.causal import editor as dag_editor
from bfa_core.ui.components.chart import chart
from bfa_core.ui.components.live_slider import live_slider
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.session import current, store
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import (
    choose_several,
    switch,
)
from bfa_core.wording import listed
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import DAG, RIVAL


def _checked(data: Dataset, dag: Dag, coded: Sequence[str], also: Sequence[str] = ()) -> Implications:
    with progress_bar() as progress:
        return data.remembered(
            "implications",
            (dag.with_roles(None, None), *map(tuple, (coded, also))),
            lambda: check_implications(
                data.frame, dag, categorical=coded, also_complete=also, progress=progress
            ),
        )


def show_tests(data: Dataset, dag: Dag, coded: Sequence[str]) -> None:
    checked = _checked(data, dag, coded)
    text.answer(words.implications_sentence(checked), key="tests")
    if checked.tests:
        results.table(words.implications_table(checked.tests, results.current_interval()))
        text.caption(
            "Two variables are independent, given others, if one says nothing more about the other once "
            f"those are known. The tests see linear links only. For a category with over two levels, "
            f"the correlation is a size with no sign. {checked.variables.rows}"
        )


def show_rival(data: Dataset, dag: Dag, coded: Sequence[str]) -> None:
    here = current()
    rival = dag_editor.stored_dag(here, RIVAL)

    def swap() -> None:
        dag_editor.change_dag(here, DAG, lambda _: rival)
        dag_editor.change_dag(here, RIVAL, lambda _: dag)

    with st.container(horizontal=True):
        st.button(
            "Keep my DAG as the rival", on_click=dag_editor.change_dag, args=(here, RIVAL, lambda _: dag)
        )
        st.button("Swap the two", on_click=swap, disabled=not rival.nodes)
        with st.popover("The rival as text", icon=":material/code:"):
            dag_editor.edit_as_text(RIVAL)
    dag_editor.show_feedback(RIVAL)
    if not rival.nodes:
        st.info("Keep your DAG as the rival, then change an arrow above to see whether the data prefer one.")
        return
    yours, theirs = _checked(data, dag, coded, rival.observed), _checked(data, rival, coded, dag.observed)
    own = words.distinctive(yours, rival), words.distinctive(theirs, dag)
    text.answer(words.rivalry_sentence(*own, yours.shortened or theirs.shortened), key="rival")
    sides = {"Your DAG": (dag, own[0]), "The rival": (rival, own[1])}
    for place, (title, (graph, _)) in zip(st.columns(2), sides.items(), strict=True):
        with place:
            results.show_dag(dag_dot(graph.with_roles(None, None)), title, f"**{title}**")
    for title, (_, tests) in sides.items():
        if tests:
            st.markdown(f"**What only {title[0].lower()}{title[1:]} implies**")
            results.table(words.implications_table(tests, results.current_interval()), title)
    text.caption(f"Both are tested on the same rows. {yours.variables.rows}")


def show_adjustment(dag: Dag, x: str, y: str, coded: Sequence[str]) -> None:
    text.answer(*(words.adjustment_sentence(dag, x, y, one) for one in ("total", "direct")), key="adjustment")
    left, right = st.columns(2, gap="large")
    with left:
        effect = switch(declared.EFFECT)
        smallest = next(iter(dag.adjustment_sets(x, y, effect, limit=1)), ())
        others = [name for name in dag.observed if name not in (x, y)]
        given = choose_several(declared.GIVEN[effect], others, smallest, placeholder="Nothing")
        verdict = dag.check_adjustment(x, y, given, effect)
        if verdict.valid:
            works = f"Adjusting for {listed(given) or 'nothing'} gives the {effect} effect."
            st.success(text.literal(" ".join([works, *verdict.notes])), icon=":material/check:")
        else:
            text.warning(" ".join(verdict.reasons))
        right_set = given if verdict.valid else smallest
        if verdict.valid or dag.adjustment_sets(x, y, effect, limit=1):
            label = f"Open the regression that adjusts for {listed(right_set) or 'nothing'}"
            if st.button(text.literal(label), icon=":material/arrow_forward:"):
                _open_regression(y, [x, *right_set], coded)
    with right:
        results.show_dag(dag_dot(dag, exposure=x, outcome=y, given=given), "causal and biasing paths", LEGEND)


def _open_regression(y: str, predictors: list[str], coded: Sequence[str]) -> None:
    store(declared.OUTCOME["regression"], y)
    store(declared.PREDICTORS, predictors)
    store(declared.INTERACTIONS["regression"], [])
    store(declared.CODES["regression"], list(coded))
    store(declared.PLOTTED, predictors[0])
    st.switch_page("pages/regression.py")


@live
def show_teaching() -> None:
    st.caption("Simulated data with a known truth. They have nothing to do with the data in use.")
    controls, graph, estimates = st.columns([4, 4, 7], gap="medium")
    with controls.container(gap="xsmall"):
        world = switch(declared.WORLD, label_visibility="collapsed")
        arrows = zip(declared.STRENGTHS, [("X", "Y"), *WORLDS[world][:2]], strict=True)
        strengths = [live_slider(setting, label=" → ".join(arrow)) for setting, arrow in arrows]
        rows = int(live_slider(declared.SIMULATED_ROWS))
    result = experiment(world, strengths[0], strengths[1], strengths[2], rows)
    with graph:
        labels = {arrow: fixed(one, 1) for arrow, one in result.strengths.items()}
        results.show_dag(dag_dot(result.dag, labels=labels), "the simulated world")
    with estimates:
        chart(experiment_figure(result, results.current_interval()), "estimates with and without Z")
    text.answer(*words.experiment_sentence(world, result, results.current_interval()), key="teaching")
