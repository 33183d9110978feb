"""Edit a DAG by clicking or as dagitty text. Its text is the one stored form, so the two stay in step."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.ui import text, unused
from bfa_core.ui.components.download import download
from bfa_core.ui.results import Place
from bfa_core.ui.session import current, store
from bfa_core.ui.widgets import select, tied
from bfa_core.wording import quoted
from bfa_core.work.dags import question_of, stored_dag, with_question_kept
from bfa_core.work.declared import DAG, DRAFT, RIVAL
from bfa_core.work.setting import Setting
from bfa_core.work.workspace import Workspace

_TEXT_HELP = "As on dagitty.net: A -> B -> C; A -> C; U [latent]. Put names with spaces in double quotes."


def change_dag(workspace: Workspace, setting: Setting, change: Callable[[Dag], Dag]) -> None:
    """A change that is refused leaves the DAG as it was, and is explained once."""
    before = stored_dag(workspace.data, workspace.settings[setting])
    try:
        changed = change(before)
    except InputError as error:
        st.session_state[f"refusal:{setting.key}"] = error
        return
    store(setting, with_question_kept(workspace.data, before, changed).to_text(), workspace)
    workspace.settings.reset(DRAFT[setting])
    # They last as long as this DAG does.
    st.session_state[f"remarks:{setting.key}"] = workspace.settings[setting], changed.notices


def choose_roles(dag: Dag, first: Place, second: Place) -> Dag:
    """The roles are kept in the DAG itself, so that its text shows them."""
    here = current()
    x, y, others = question_of(here.data, dag)

    def set_roles(exposure: str | None, outcome: str | None) -> None:
        change_dag(here, DAG, lambda dag: dag.with_roles(exposure, x if outcome == exposure else outcome))

    for label, wanted, used in (("Set", dag.exposure, x), ("And watch", dag.outcome, y)):
        if wanted not in (None, used):
            unused.note(f"{quoted(wanted)} under {label}", partial(set_roles, x, y))
    with first:
        ordered = {name: name for name in dag.order if name in dag.observed}
        select("Set", "dag.x", ordered, x, lambda picked: set_roles(picked, dag.outcome or y))
    with second:
        select("And watch", "dag.y", {name: name for name in others}, y, partial(set_roles, x))
    return dag.with_roles(x, y)


def _typed(workspace: Workspace, source: str) -> Dag:
    return Dag.parse(source, workspace.data.variables) if source.strip() else Dag()


def _draft_problem(workspace: Workspace, setting: Setting) -> str | None:
    if (draft := workspace.settings[DRAFT[setting]]) is None:
        return None
    try:
        _typed(workspace, draft)
    except InputError as error:
        return f"Your text was not applied, and the DAG is unchanged. {error}"
    return "Your text has not been applied yet."


def show_feedback(setting: Setting) -> None:
    here = current()
    with st.container(gap="xsmall"):
        if refusal := st.session_state.pop(f"refusal:{setting.key}", None):
            text.problem(f"The DAG is unchanged. {refusal}")
        elif problem := _draft_problem(here, setting):
            text.problem(problem)
            st.button(
                "Discard that text",
                key=f"discard:{setting.key}",
                on_click=here.settings.reset,
                args=(DRAFT[setting],),
            )
        about, remarks = st.session_state.get(f"remarks:{setting.key}", (None, ()))
        text.notices(remarks if about == here.settings[setting] else ())


def edit_dag(dag: Dag) -> None:
    here = current()
    names, key = list(dict.fromkeys([*dag.nodes, *here.data.variables])), f"arrow:{here.data.token}"

    def add(link: Callable[[Dag, str, str], Dag]) -> None:
        ends = st.session_state[f"{key}:from"], st.session_state[f"{key}:to"]

        def change(dag: Dag) -> Dag:
            if None in ends:
                raise InputError("Choose a cause and an effect first.")
            return link(dag, *ends)

        change_dag(here, DAG, change)

    with (
        st.form("arrow", border=False),
        st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"),
    ):
        st.selectbox("Cause", names, key=f"{key}:from", index=None, placeholder="Choose")
        st.selectbox("Effect", names, key=f"{key}:to", index=None, placeholder="Choose")
        st.form_submit_button(
            "Add →", on_click=add, args=(Dag.with_arrow,), type="primary", help="Add the arrow."
        )
        hint = "Say instead that something unobserved causes both."
        st.form_submit_button("↔", on_click=add, args=(Dag.with_confounding,), help=hint)
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Remove", icon=":material/delete:", disabled=not dag.nodes):
            _remove(here, dag)
        with st.popover("Unobserved", icon=":material/visibility_off:"):
            _add_unobserved(here)
        with st.popover("As text", icon=":material/code:"):
            edit_as_text(DAG)
            download("Download for dagitty", dag.to_text, "dag.txt")
    show_feedback(DAG)


def _remove(here: Workspace, dag: Dag) -> None:
    removals: list[tuple[str, Callable[..., Dag], tuple[str, ...]]] = [
        *((" → ".join(arrow), Dag.without_arrow, arrow) for arrow in dag.arrows),
        *((" ↔ ".join(pair), Dag.without_confounding, pair) for pair in dag.confounded),
        *((f"{node}, with its arrows", Dag.without_node, (node,)) for node in dag.nodes),
    ]
    by_title = {title: (remove, names) for title, remove, names in removals}

    def picked(title: str) -> None:
        remove, names = by_title[title]
        change_dag(here, DAG, lambda dag: remove(dag, *names))

    titles = {title: title for title in by_title}
    select("Arrow or variable to remove", "dag.remove", titles, None, picked, placeholder="Choose", width=380)
    st.button("Remove everything", on_click=change_dag, args=(here, DAG, lambda _: Dag()))


def _add_unobserved(here: Workspace) -> None:
    def add() -> None:
        change_dag(here, DAG, lambda dag: dag.with_node(st.session_state["unobserved"].strip(), latent=True))

    with st.form("unobserved variable", border=False):
        st.text_input("Name of a variable that was not measured", "U", key="unobserved")
        st.form_submit_button("Add it", on_click=add, help="Then give it arrows like any other variable.")


def edit_as_text(setting: Setting) -> None:
    """Leaving the box applies it. Text that is refused stays in the box, to be corrected."""
    here, draft = current(), DRAFT[setting]

    def apply(source: str | None) -> None:
        if source is not None:
            store(draft, source, here)
            change_dag(here, setting, lambda _: _typed(here, source))
            st.session_state.pop(
                f"refusal:{setting.key}", None
            )  # the draft itself shows it, for as long as it is there

    shown = here.settings[draft if draft in here.settings else setting]
    state = tied(setting.name, shown, apply, here.token)
    st.text_area(setting.label, shown, height=140, width=460, help=_TEXT_HELP, **state)
    st.button("Apply", key=f"apply:{setting.key}", on_click=lambda: apply(here.settings[draft]))
    with st.container(width=460):
        if problem := _draft_problem(here, setting):
            text.problem(problem)


def edit_rival(dag: Dag, rival: Dag) -> None:
    here = current()

    def swap() -> None:
        change_dag(here, DAG, lambda _: rival)
        change_dag(here, RIVAL, lambda _: dag)

    with st.container(horizontal=True):
        st.button("Keep my DAG as the rival", on_click=change_dag, args=(here, RIVAL, lambda _: dag))
        st.button("Swap the two", on_click=swap, disabled=not rival.nodes)
        with st.popover("The rival as text", icon=":material/code:"):
            edit_as_text(RIVAL)
    show_feedback(RIVAL)
