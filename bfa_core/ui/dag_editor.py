"""Edit a DAG by clicking or as dagitty text. Its text is the one stored form, so the two stay in step."""

from collections.abc import Callable

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.ui import results, text
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.settings import select, setting, settings, widget_state
from bfa_core.ui.workspace import current_data

KEY = "counterfactuals.dag"
_TEXT_HELP = "As on dagitty.net: A -> B -> C; A -> C; U [latent]. Put names with spaces in double quotes."


def stored_dag(key: str = KEY) -> Dag:
    stored = setting(key, "", _is_dag)
    return _parsed(stored) if stored else Dag()


def _parsed(source: str) -> Dag:
    return current_data().remembered("parsed", source, lambda: Dag.parse(source))


def _is_dag(stored: object) -> bool:
    try:
        return isinstance(stored, str) and isinstance(_parsed(stored), Dag)
    except InputError:
        return False


def change_dag(change: Callable[[Dag], Dag], key: str = KEY) -> None:
    """A change that is refused leaves the DAG as it was, and is explained once."""
    try:
        changed = change(stored_dag(key))
    except InputError as error:
        st.session_state[f"refusal:{key}"] = f"The DAG is unchanged. {error}"
        return
    settings()[key] = changed.to_text()
    settings().pop(f"{key}.draft", None)
    st.session_state[f"remarks:{key}"] = changed.notices


def show_feedback(key: str = KEY) -> None:
    if refusal := st.session_state.pop(f"refusal:{key}", None):
        text.problem(refusal)
    text.notices(st.session_state.pop(f"remarks:{key}", ()))


def edit_dag(data: Dataset, dag: Dag) -> None:
    names = list(dict.fromkeys([*dag.nodes, *data.numbers, *data.categories]))
    with (
        st.form("arrow", border=False),
        st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"),
    ):
        st.selectbox("Cause", names, key="arrow:from", index=None, placeholder="Choose")
        st.selectbox("Effect", names, key="arrow:to", index=None, placeholder="Choose")
        st.form_submit_button(
            "Add →", on_click=_add, args=(Dag.with_arrow,), type="primary", help="Add the arrow."
        )
        hint = "Say instead that something unobserved causes both."
        st.form_submit_button("↔", on_click=_add, args=(Dag.with_confounding,), help=hint)
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Remove", icon=":material/delete:", disabled=not dag.nodes):
            _remove(dag)
        with st.popover("Unobserved", icon=":material/visibility_off:"):
            _add_unobserved()
        with st.popover("As text", icon=":material/code:"):
            edit_as_text(data, "The DAG, in dagitty's syntax")
            results.download("Download for dagitty", dag.to_text, "dag.txt")
    show_feedback()


def _add(link: Callable[[Dag, str, str], Dag]) -> None:
    ends = st.session_state["arrow:from"], st.session_state["arrow:to"]

    def change(dag: Dag) -> Dag:
        if None in ends:
            raise InputError("Choose a cause and an effect first.")
        return link(dag, *ends)

    change_dag(change)


def _remove(dag: Dag) -> None:
    removals: list[tuple[str, Callable[..., Dag], tuple[str, ...]]] = [
        *((" → ".join(arrow), Dag.without_arrow, arrow) for arrow in dag.arrows),
        *((" ↔ ".join(pair), Dag.without_confounding, pair) for pair in dag.confounded),
        *((f"{node}, with its arrows", Dag.without_node, (node,)) for node in dag.nodes),
    ]
    by_title = {title: (remove, names) for title, remove, names in removals}

    def picked(title: str | None) -> None:
        if title in by_title:
            change_dag(lambda dag: by_title[title][0](dag, *by_title[title][1]))

    select(
        "Arrow or variable to remove",
        list(by_title),
        "dag.remove",
        None,
        picked,
        placeholder="Choose",
        width=380,
    )
    st.button("Remove everything", on_click=change_dag, args=(lambda _: Dag(),))


def _add_unobserved() -> None:
    def add() -> None:
        change_dag(lambda dag: dag.with_node(st.session_state["unobserved"].strip(), latent=True))

    with st.form("unobserved variable", border=False):
        st.text_input("Name of a variable that was not measured", "U", key="unobserved")
        st.form_submit_button("Add it", on_click=add, help="Then give it arrows like any other variable.")


def edit_as_text(data: Dataset, label: str, key: str = KEY) -> None:
    def typed(source: str) -> None:
        known = data.numbers + data.categories
        # Text that is refused stays in the box, to be corrected.
        settings()[f"{key}.draft"] = source
        change_dag(lambda _: Dag.parse(source, known) if source.strip() else Dag(), key)

    current = setting(f"{key}.draft", setting(key, "", _is_dag), lambda stored: isinstance(stored, str))
    st.text_area(label, current, height=220, width=460, help=_TEXT_HELP, **widget_state(key, current, typed))
    st.button("Apply", key=f"apply:{key}")  # leaving the box is what applies it
