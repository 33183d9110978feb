"""What would happen if one variable were set by hand?"""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.export.causal_report import causal_report
from bfa_core.export.document import Report
from bfa_core.fits.causal.fit import DagFit, Question
from bfa_core.fits.causal.fit_dag import fit_dag
from bfa_core.fits.causal.implications import check_implications
from bfa_core.models.model import Formula
from bfa_core.models.priors import Priors
from bfa_core.models.variables import Category
from bfa_core.plots.causal import intervention_figure
from bfa_core.plots.dag import LEGEND, dag_dot
from bfa_core.report import causal as words
from bfa_core.report.families import family_suggestion
from bfa_core.ui import results, take_away, text, unused
from bfa_core.ui.causal import editor as dag_editor
from bfa_core.ui.causal import intervention
from bfa_core.ui.causal import tabs as dag_tabs
from bfa_core.ui.components.chart import chart
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.regression import priors as regression_priors
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.request import (
    Options,
    choose_codes,
    choose_options,
    options_button,
)
from bfa_core.ui.session import current, current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import (
    show_tabs,
)
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.priors import Equation, chosen_priors

PAGE = "counterfactuals"
START = (
    "Draw what you believe causes what. Choose a cause and an effect below, add the arrow, and repeat for "
    "anything that affects both. Such a diagram is called a DAG."
)


@live
def page() -> None:
    data, dag = current_data(), dag_editor.stored_dag(current(), declared.DAG)
    controls, headline = st.container(), st.container(gap="xsmall")
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        dag_editor.edit_dag(dag)
    drawing = left.container(gap="xsmall")
    tabs: dict[str, Callable[[], None]] = {}
    labels: dict[tuple[str, str], str] = {}
    intervened: list[str] = []
    caption = "How to read this"

    if not dag_editor.has_question(dag):
        headline.info(START)
    else:
        with controls:
            places = results.control_row([5, 3, 3, 5, 3, 3])
        dag = dag_editor.choose_roles(dag, places[0], places[3])
        x, y = str(dag.exposure), str(dag.outcome)
        with places[5], options_button():
            coded, options = choose_codes(PAGE), choose_options(PAGE)
            equations = choose_equations(data, dag, coded, options)
        with headline, text.problems_shown():
            fit = fitted(data, dag, coded, options, equations)
            labels = words.arrow_labels(fit)
            caption = words.arrows_caption(fit) if labels else caption
            question = pose_question(fit, x, y, places)
            tabs = answer(data, fit, question, equations, right)
            intervened = [x, *question.hold]
        with controls:
            unused.say_unused()
        tabs |= {
            "Test the DAG": partial(dag_tabs.show_tests, data, dag, coded),
            "Rival DAG": partial(dag_tabs.show_rival, data, dag, coded),
            "What to adjust for": partial(dag_tabs.show_adjustment, dag, x, y, coded),
        }
    if dag.nodes:
        with drawing:
            results.show_dag(dag_dot(dag, labels=labels, intervened=intervened), "your DAG", caption, LEGEND)
    last = {name: tabs.pop(name) for name in ("Equations", "Diagnostics", take_away.TAB) if name in tabs}
    show_tabs(tabs | {"Fork, pipe, collider": dag_tabs.show_teaching} | last, declared.TAB[PAGE])


def choose_equations(data: Dataset, dag: Dag, coded: list[str], options: Options) -> dict[str, Equation]:
    amounts, equations = set(data.numbers) - set(coded), {}
    for name in dag.observed:
        if dag.parents(name) and dag_editor.can_watch(data, name):
            outcome = choose_outcome(name, st.container(), st.container(), named=True)
            equations[name] = Equation(
                name, outcome, Formula(dag.parents(name)), amounts, options.standardize
            )
    return equations


def fitted(
    data: Dataset, dag: Dag, coded: list[str], options: Options, equations: dict[str, Equation]
) -> DagFit:
    if gone := [name for name in dag.observed if name not in data.usable]:
        raise InputError(
            f"The DAG uses “{gone[0]}”, which is not a usable column now. Remove it from the DAG."
        )
    own = {name: regression_priors.priors_of(PAGE, one) for name, one in equations.items()}
    families = {name: one.outcome for name, one in equations.items()}
    chosen = chosen_priors(settings(), PAGE)
    common = Priors(chosen["preset"], alpha_sd=chosen["alpha_sd"], beta_sd=chosen["beta_sd"])
    with progress_bar() as progress:
        return data.remembered(
            "dag",
            (
                dag.with_roles(None, None),
                common,
                tuple(own.values()),
                tuple(coded),
                options,
                tuple(families.items()),
            ),
            lambda: fit_dag(
                data.frame,
                dag,
                common,
                **vars(options),
                node_priors=own,
                families=families,
                categorical=coded,
                progress=progress,
            ),
        )


def pose_question(fit: DagFit, x: str, y: str, places: Sequence[results.Place]) -> Question:
    with places[1]:
        a = intervention.choose_value("From", "from", fit.column(x), -1)
    with places[2]:
        b = intervention.choose_value("To", "to", fit.column(x), 1)
    with places[4], st.popover("Hold", icon=":material/lock:", width="stretch"):
        return Question(x, a, b, y, intervention.choose_held(fit.variables.columns, x, y))


def answer(
    data: Dataset, fit: DagFit, q: Question, equations: dict[str, Equation], beside: results.Place
) -> dict[str, Callable[[], None]]:
    """Say and draw the result, and return the tabs that go with it."""
    interval, used = results.current_interval(), fit.along(fit.route(q.x, q.y, q.hold))
    text.answer(words.effect_sentence(fit, q, interval))
    text.notices(words.cautions(fit, q))
    if suggestion := next(filter(None, map(family_suggestion, list(used.equations.values())[::-1])), None):
        text.caption(f"{suggestion} Families are under Options.")
    own = {name: equations[name] for name, one in used.equations.items() if one is fit.equations.get(name)}
    with beside.container(gap="xsmall"):
        chart(
            intervention_figure(fit, q.x, (q.a, q.b), q.y, q.hold, interval),
            "the outcome under the intervention",
        )
        levels = any(one.spec.categories for one in used.equations.values())
        regression_priors.prior_controls(PAGE, list(own.values()), True, levels, side_by_side=True)
        for name, equation in own.items():
            regression_priors.note_priors_set_by_hand(PAGE, equation, used.equations[name])
        text.caption(f"{words.CAVEAT} {fit.rows}")
        driven = any(one.prior_driven and one.spec.priors != Priors() for one in used.equations.values())
        regression_priors.show_notices(PAGE, list(own.values()), used.notices[:3], driven)

    def report() -> Report:
        coded = [name for name, one in fit.variables.columns.items() if isinstance(one, Category)]
        return causal_report(fit, q, check_implications(data.frame, fit.dag, categorical=coded), interval)

    return {
        "Direct and indirect": partial(intervention.show_parts, fit, q),
        "Mediators": partial(intervention.show_mediators, fit, q),
        "One row": partial(intervention.show_one_row, data, fit, q),
        "Equations": partial(intervention.show_equations, used, own),
        "Diagnostics": partial(intervention.show_diagnostics, used),
        take_away.TAB: partial(take_away.show_exports, used, PAGE, report),
    }


page()
