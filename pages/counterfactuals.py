"""What would happen if one variable were set by hand?"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.fits.causal.fit import DagFit, Question
from bfa_core.models.model import Formula
from bfa_core.models.priors import Priors
from bfa_core.models.variables import Setting
from bfa_core.ui import results, text, unused
from bfa_core.ui.causal import canvas, editor
from bfa_core.ui.menus import OPTIONS_LOOKS, menu
from bfa_core.ui.parts import Slots, show, show_control
from bfa_core.ui.regression import priors
from bfa_core.ui.regression.outcome import choose_outcome
from bfa_core.ui.regression.request import choose_codes, choose_options
from bfa_core.ui.rows import show_allowed
from bfa_core.ui.session import current_data, names, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose_several
from bfa_core.views.causal.instrumented import Instrumented
from bfa_core.views.causal.population import Population
from bfa_core.views.causal.subject import Graph, Sketch, WhatIf, diagram, fitted, value_control
from bfa_core.views.regression.subject import Options
from bfa_core.wording import without_possible_units
from bfa_core.work import declared
from bfa_core.work.dags import can_watch, has_question, stored_dag
from bfa_core.work.drawing import as_drawn
from bfa_core.work.priors import Equation
from bfa_core.work.question import ASSUMED

PAGE = "counterfactuals"
START = (
    "Draw what you believe causes what: add columns, then drag a cause onto its effect. Add anything that "
    "affects both as a confounder. Such a diagram is called a DAG."
)
ASSUMPTION = (
    ":orange[:material/warning: **This diagram is your assumption, not a finding.**] Change any arrow that "
    "you do not believe, and add whatever else affects both the cause and the outcome."
)


@live
def page() -> None:
    dag = stored_dag(current_data(), settings()[declared.DAG])
    controls, headline = st.container(), st.container(gap="xsmall")
    left, right = (column.container(gap="xsmall") for column in st.columns([6, 5], gap="medium"))
    with left:
        if settings()[ASSUMED]:
            st.caption(ASSUMPTION)
        canvas.show_canvas(dag)
        editor.show_feedback(declared.DAG)
    subject = Sketch(dag)
    if has_question(dag):
        with controls:
            subject = ask(dag, headline)
            unused.say_unused()
    else:
        headline.info(START)
    with headline, text.problems_shown():
        if not isinstance(subject, WhatIf | Instrumented):
            if isinstance(subject, Graph):
                show_allowed(current_data(), dag.observed, None)
        elif results.show_answer(subject, dag.observed):
            with right:
                show(subject.titled_picture(results.context()), "picture", prior_slots(subject))
        else:
            subject = Sketch(dag)
    results.show_views(
        PAGE, subject, {"rival editor": editor.edit_rival, "prior editor": partial(priors.edit_priors, PAGE)}
    )
    # Last, so that the browser can draw the charts meanwhile.
    with left:
        editor.text_and_downloads(as_drawn(current_data(), dag), diagram(subject, names()))
        canvas.label_arrows(subject.slopes if isinstance(subject, WhatIf) else {})


def ask(dag: Dag, headline: results.Place) -> Graph:
    """The what-if that the controls pose or, if it has no answer, only its graph."""
    places = results.control_row([5, 3, 3, 5, 3, 3])
    dag = editor.choose_roles(dag, places[0], places[3])
    with places[5], menu("Options", **OPTIONS_LOOKS):
        coded, options = choose_codes(PAGE), choose_options(PAGE)
        equations = choose_equations(dag, coded, options)
    graph = Graph(dag, coded)
    with headline, text.problems_shown():
        whole = fitted(graph, options, equations, results.context())
        question = pose_question(whole, str(dag.exposure), str(dag.outcome), places)
        if not question.hold and (instrumented := whole.instrumented(question.x, question.y)):
            return Instrumented(dag, coded, instrumented, question)
        return WhatIf.of(graph, Population(whole, question, settings()[declared.ANSWER_FOR]), equations)
    return graph


def choose_equations(dag: Dag, coded: list[str], options: Options) -> dict[str, Equation]:
    data = current_data()
    amounts, equations = set(data.numbers) - set(coded), {}
    for name in dag.observed:
        if dag.parents(name) and can_watch(data, name):
            outcome = choose_outcome(name, nullcontext(), nullcontext(), named=True, is_coded=name in coded)
            equations[name] = Equation(
                name, outcome, Formula(dag.parents(name)), amounts, options.standardize
            )
    return equations


def pose_question(fit: DagFit, x: str, y: str, places: Sequence[results.Place]) -> Question:
    def value(role: str, name: str, sds_from_mean: int, label: str) -> Setting:
        return show_control(
            value_control(results.context(), role, fit.column(name), sds_from_mean, label=label)
        )

    with places[1]:
        a = value("from", x, -1, "From")
    with places[2]:
        b = value("to", x, 1, "To")
    with places[4], menu("Hold", icon=":material/lock:", width="stretch"):
        others = [name for name in fit.variables.columns if name not in (x, y)]
        held = choose_several(declared.HELD, others, placeholder="None")
        return Question(
            x, a, b, y, {name: value("hold", name, 0, f"Hold {names()(name)} at") for name in held}
        )


def prior_slots(subject: Graph) -> Slots:
    if not isinstance(subject, WhatIf):
        return {}
    return {"prior": partial(prior_controls, subject), "notices": partial(show_notices, subject)}


def prior_controls(subject: WhatIf) -> None:
    levels = any(one.categories for one in subject.fit.equations.values())
    priors.prior_controls(PAGE, list(subject.own.values()), slopes=True, levels=levels, side_by_side=True)


def show_notices(subject: WhatIf) -> None:
    equations = subject.fit.equations
    for name, equation in subject.own.items():
        priors.note_priors_set_by_hand(PAGE, equation, equations[name])
    unused.say_unused()
    notices = without_possible_units(subject.carrying.notices)
    driven = any(one.prior_driven and one.priors != Priors() for one in subject.carrying.equations.values())
    priors.show_notices(PAGE, list(subject.own.values()), notices[:3], offer_weak=driven)


page()
