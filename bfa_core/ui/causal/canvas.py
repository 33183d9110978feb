"""The canvas on which a DAG is drawn. The browser shows each edit at once, and this confirms it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.causal import Dag
from bfa_core.causal.layout import board_size, is_wide
from bfa_core.ui.causal.editor import change_dag, take_refusal
from bfa_core.ui.components.mounting import mount
from bfa_core.ui.session import current, names, store
from bfa_core.views.causal.paths import lit_paths
from bfa_core.work.declared import DAG, HELD
from bfa_core.work.drawing import Edit, as_drawn, edited
from bfa_core.work.workspace import Workspace

_SCRIPTS = "canvas/graph.js", "canvas/board.js", "canvas/picker.js", "canvas/gestures.js", "canvas/canvas.js"


def show_canvas(dag: Dag) -> None:
    """Call it before any fit, so that paths light up without waiting for the estimate."""
    here, handled = current(), st.session_state.setdefault("handled actions", {})
    key, dag = f"{here.token}:canvas", as_drawn(here.data, dag)

    def acted() -> None:
        # The browser repeats every action until it is confirmed, so none is lost behind a slow fit.
        for action in st.session_state[state].get("actions") or ():
            if action["at"] > handled.get(key, 0):
                handled[key] = action["at"]
                act(here, action)

    held = [name for name in here.settings[HELD] or () if name in dag.observed]
    called = names()
    roles, verdict = lit_paths(dag, held, called)
    data = {
        "graph": {
            "nodes": [
                {"name": name, "place": place, "latent": name in dag.latent, "held": name in held}
                for name, place in dag.positions
            ],
            "arrows": [[*arrow, roles.get(arrow)] for arrow in dag.arrows],
            "confounded": [[*pair, roles.get(frozenset(pair))] for pair in dag.confounded],
            "exposure": dag.exposure,
            "outcome": dag.outcome,
        },
        "verdict": verdict,
        "refusal": take_refusal(DAG),
        "columns": list(here.data.variables),
        "names": list(called.shown.items()),
        "wide": is_wide(dag),
        "size": board_size(dag),
        "canUndo": bool(here.drawings.past),
        "canRedo": bool(here.drawings.future),
        "handled": handled.get(key, 0),
    }
    state = mount("canvas", key, '<div class="canvas"></div>', _SCRIPTS, data=data, on_actions_change=acted)


def act(here: Workspace, action: Mapping[str, Any]) -> None:
    if "step" in action:
        store(DAG, here.drawings.step(here.settings[DAG], back=action["step"] == "undo"), here)
    else:
        change_dag(here, DAG, partial(edited, here.data, Edit.model_validate(action)))


def label_arrows(labels: Mapping[tuple[str, str], str]) -> None:
    """The fitted slopes, which are known only after the canvas has been drawn."""
    slopes = [[*arrow, label] for arrow, label in labels.items()]
    mount("slopes", current().token, scripts=("canvas/slopes.js",), data={"slopes": slopes})
