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
from bfa_core.ui import dag_editor, results, text
from bfa_core.ui.chart import chart
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.links import live
from bfa_core.ui.live_slider import live_slider
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.settings import choose_several, settings, switch
from bfa_core.wording import listed

RIVAL = "counterfactuals.rival"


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
    rival = dag_editor.stored_dag(RIVAL)

    def swap() -> None:
        dag_editor.change_dag(lambda _: rival)
        dag_editor.change_dag(lambda _: dag, RIVAL)

    with st.container(horizontal=True):
        st.button("Keep my DAG as the rival", on_click=dag_editor.change_dag, args=(lambda _: dag, RIVAL))
        st.button("Swap the two", on_click=swap, disabled=not rival.nodes)
        with st.popover("The rival as text", icon=":material/code:"):
            dag_editor.edit_as_text(data, "The rival, in dagitty's syntax", RIVAL)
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
        effect = switch("Effect", {"total": "Total", "direct": "Direct"}, "counterfactuals.effect")
        smallest = next(iter(dag.adjustment_sets(x, y, effect, limit=1)), ())
        others = [name for name in dag.observed if name not in (x, y)]
        key = f"counterfactuals.given.{effect}"
        given = choose_several("Check a set: adjust for", others, key, smallest, placeholder="Nothing")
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
    chosen = {
        "y": y,
        "predictors": predictors,
        "interactions": [],
        "categorical": list(coded),
        "plotted": predictors[0],
    }
    settings().update({f"regression.{key}": value for key, value in chosen.items()})
    st.switch_page("pages/regression.py")


@live
def show_teaching() -> None:
    st.caption("Simulated data with a known truth. They have nothing to do with the data in use.")
    controls, graph, estimates = st.columns([4, 4, 7], gap="medium")
    with controls.container(gap="xsmall"):
        world = switch(
            "World",
            {name: name.capitalize() for name in WORLDS},
            "teaching.world",
            label_visibility="collapsed",
        )
        arrows = {
            "direct": (("X", "Y"), 0.3),
            "first": (WORLDS[world][0], 1.0),
            "second": (WORLDS[world][1], 1.0),
        }
        strengths = [
            live_slider(" → ".join(arrow), f"teaching.{key}", default, -2, 2, 0.1)
            for key, (arrow, default) in arrows.items()
        ]
        rows = int(live_slider("Rows", "teaching.rows", 300, 20, 2000, 20))
    result = experiment(world, strengths[0], strengths[1], strengths[2], rows)
    with graph:
        labels = {arrow: fixed(one, 1) for arrow, one in result.strengths.items()}
        results.show_dag(dag_dot(result.dag, labels=labels), "the simulated world")
    with estimates:
        chart(experiment_figure(result, results.current_interval()), "estimates with and without Z")
    text.answer(*words.experiment_sentence(world, result, results.current_interval()), key="teaching")
