"""Change a DAG. Its dagitty text is the one stored form, so the canvas and the text stay in step."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.ui import text, unused
from bfa_core.ui.components.download import download
from bfa_core.ui.components.export import diagram_export
from bfa_core.ui.menus import menu
from bfa_core.ui.results import Place
from bfa_core.ui.session import current, names, store
from bfa_core.ui.widgets import select, tied
from bfa_core.views.parts import Diagram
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
    source = with_question_kept(workspace.data, before, changed).to_text()
    if setting == DAG and source != before.to_text():
        workspace.drawings.record(workspace.settings[DAG])
    store(setting, source, workspace)
    workspace.settings.reset(DRAFT[setting])
    # They last as long as this DAG does.
    st.session_state[f"remarks:{setting.key}"] = workspace.settings[setting], changed.notices


def take_refusal(setting: Setting) -> str | None:
    error = st.session_state.pop(f"refusal:{setting.key}", None)
    return error and f"The DAG is unchanged. {error}"


def choose_roles(dag: Dag, first: Place, second: Place) -> Dag:
    """The roles are kept in the DAG itself, so that its text shows them."""
    here = current()
    x, y, others = question_of(here.data, dag)
    in_menu = names().in_menu

    def set_roles(exposure: str | None, outcome: str | None) -> None:
        change_dag(here, DAG, lambda dag: dag.with_roles(exposure, x if outcome == exposure else outcome))

    for label, wanted, used in (("Set", dag.exposure, x), ("And watch", dag.outcome, y)):
        if wanted not in (None, used):
            unused.note(f"{quoted(in_menu(wanted))} under {label}", partial(set_roles, x, y))
    with first:
        ordered = {name: in_menu(name) for name in dag.order if name in dag.observed}
        select("Set", "dag.x", ordered, x, lambda picked: set_roles(picked, dag.outcome or y))
    with second:
        select("And watch", "dag.y", {name: in_menu(name) for name in others}, y, partial(set_roles, x))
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
        if refusal := take_refusal(setting):
            text.problem(refusal)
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


def text_and_downloads(drawn: Dag, picture: Diagram) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with menu("As text", icon=":material/code:", type="tertiary") as is_open:
            if is_open:
                edit_as_text(DAG)
                download("Download for dagitty", drawn.to_text, "dag.txt")
        if drawn.nodes:
            st.button("Clear", type="tertiary", on_click=change_dag, args=(current(), DAG, lambda _: Dag()))
            text.caption(picture.caption and "Slopes are per SD.", help=picture.caption or None)
            diagram_export(picture.dot, picture.name)


def edit_as_text(setting: Setting) -> None:
    """Leaving the box applies it. Text that is refused stays in the box, to be corrected."""
    here, draft = current(), DRAFT[setting]

    def apply(source: str | None) -> None:
        if source is not None:
            store(draft, source, here)
            change_dag(here, setting, lambda _: _typed(here, source))
            take_refusal(setting)  # the draft itself shows it, for as long as it is there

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
