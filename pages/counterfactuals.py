"""What would happen if one variable were set by hand?"""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.export.causal_report import causal_report
from bfa_core.export.document import Report
from bfa_core.fits.causal.fit import DagFit
from bfa_core.fits.causal.fit_dag import fit_dag
from bfa_core.fits.causal.implications import check_implications
from bfa_core.models.design import Category
from bfa_core.models.priors import Priors
from bfa_core.plots.causal import intervention_figure
from bfa_core.plots.dag import LEGEND, dag_dot
from bfa_core.report import causal as words
from bfa_core.report.families import family_suggestion
from bfa_core.ui import dag_editor, dag_tabs, intervention, regression_priors, results, take_away, text
from bfa_core.ui.chart import chart
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.links import live
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.outcome_picker import choose_family, two_values
from bfa_core.ui.regression_request import Options, choose_options, options_button
from bfa_core.ui.settings import choose_several, select, show_tabs
from bfa_core.ui.workspace import current_data

PAGE = "counterfactuals"
START = (
    "Draw what you believe causes what. Choose a cause and an effect below, add the arrow, and repeat for "
    "anything that affects both. Such a diagram is called a DAG."
)


@live
def page() -> None:
    data, dag = current_data(), dag_editor.stored_dag()
    controls, headline = st.container(), st.container(gap="xsmall")
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        dag_editor.edit_dag(data, dag)
    drawing = left.container(gap="xsmall")
    tabs: dict[str, Callable[[], None]] = {}
    labels: dict[tuple[str, str], str] = {}
    intervened: list[str] = []
    caption = "How to read this"

    if len(dag.observed) < 2 or not dag.arrows + dag.confounded:
        headline.info(START)
    else:
        with controls:
            places = results.control_row([5, 3, 3, 5, 3, 3])
        dag = choose_roles(data, dag, places[0], places[3])
        x, y = str(dag.exposure), str(dag.outcome)
        with places[5], options_button():
            coded = choose_several("Numbers that are codes for categories", data.coded, f"{PAGE}.categorical")
            options = choose_options(PAGE)
            modelled = [name for name in dag.observed if dag.parents(name) and can_watch(data, name)]
            families = {name: choose_family(PAGE, data, name, f"Family of {name}") for name in modelled}
        with headline, text.problems_shown():
            fit = fitted(data, dag, coded, options, families)
            labels = words.arrow_labels(fit)
            caption = words.arrows_caption(fit) if labels else caption
            question = pose_question(fit, x, y, places)
            tabs = answer(data, fit, question, right)
            intervened = [x, *question.hold]
        tabs |= {
            "Test the DAG": partial(dag_tabs.show_tests, data, dag, coded),
            "Rival DAG": partial(dag_tabs.show_rival, data, dag, coded),
            "What to adjust for": partial(dag_tabs.show_adjustment, dag, x, y, coded),
        }
    if dag.nodes:
        with drawing:
            results.show_dag(dag_dot(dag, labels=labels, intervened=intervened), "your DAG", caption, LEGEND)
    last = {name: tabs.pop(name) for name in ("Equations", "Diagnostics", take_away.TAB) if name in tabs}
    show_tabs(tabs | {"Fork, pipe, collider": dag_tabs.show_teaching} | last, f"{PAGE}.tab")


def can_watch(data: Dataset, name: str) -> bool:
    return name in data.numbers or (name in data.categories and bool(two_values(data, name)))


def choose_roles(data: Dataset, dag: Dag, first: results.Place, second: results.Place) -> Dag:
    """The roles are kept in the DAG itself, so that its text shows them."""
    ordered = [name for name in dag.order if name in dag.observed]
    x = dag.exposure if dag.exposure in ordered else next(one for one in ordered if one != dag.outcome)
    others = [name for name in ordered if name != x]
    others = [name for name in others if can_watch(data, name)] or others
    y = dag.outcome if dag.outcome in others else others[-1]

    def set_roles(exposure: str, outcome: str | None) -> None:
        dag_editor.change_dag(lambda dag: dag.with_roles(exposure, x if outcome == exposure else outcome))

    with first:
        select("Set", ordered, "dag.x", x, lambda picked: set_roles(picked, y))
    with second:
        select("And watch", others, "dag.y", y, lambda picked: set_roles(x, picked))
    return dag.with_roles(x, y)


def fitted(data: Dataset, dag: Dag, coded: list[str], options: Options, families: dict[str, str]) -> DagFit:
    if gone := [name for name in dag.observed if name not in data.usable]:
        raise InputError(
            f"The DAG uses “{gone[0]}”, which is not a usable column now. Remove it from the DAG."
        )
    own = {
        name: regression_priors.chosen_priors(PAGE, name, families.get(name, "normal"))
        for name in dag.observed
    }
    common = regression_priors.chosen_priors(PAGE, "")
    with progress_bar() as progress:
        return data.remembered(
            "dag",
            (dag.with_roles(None, None), tuple(own.values()), tuple(coded), options, tuple(families.items())),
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


def pose_question(fit: DagFit, x: str, y: str, places: Sequence[results.Place]) -> words.Question:
    with places[1]:
        a = intervention.choose_value("From", "from", fit.column(x), -1)
    with places[2]:
        b = intervention.choose_value("To", "to", fit.column(x), 1)
    with places[4], st.popover("Hold", icon=":material/lock:", width="stretch"):
        return words.Question(x, a, b, y, intervention.choose_held(fit.variables.columns, x, y))


def answer(
    data: Dataset, fit: DagFit, q: words.Question, beside: results.Place
) -> dict[str, Callable[[], None]]:
    """Say and draw the result, and return the tabs that go with it."""
    interval, used = results.current_interval(), fit.along(fit.route(q.x, q.y, q.hold))
    text.answer(words.effect_sentence(fit, q, interval))
    text.notices(words.cautions(fit, q))
    if suggestion := next(filter(None, map(family_suggestion, list(used.equations.values())[::-1])), None):
        text.caption(f"{suggestion} Families are under Options.")
    own = [name for name, one in used.equations.items() if one is fit.equations.get(name)]
    with beside.container(gap="xsmall"):
        chart(
            intervention_figure(fit, q.x, (q.a, q.b), q.y, q.hold, interval),
            "the outcome under the intervention",
        )
        levels = any(one.spec.categories for one in used.equations.values())
        regression_priors.prior_controls(
            PAGE, used.equations[q.y].spec.priors, True, levels, side_by_side=True
        )
        text.caption(f"{words.CAVEAT} {fit.rows}")
        driven = any(one.prior_driven and one.spec.priors != Priors() for one in used.equations.values())
        regression_priors.show_notices(PAGE, list(used.notices[:3]), driven)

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
