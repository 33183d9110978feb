"""For an example data set, the page's address holds its settings. Uploaded data never enter an address."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.export import saved
from bfa_core.ui import workspace
from bfa_core.ui.examples import EXAMPLES

SETTING_GROUPS = (
    "interval",
    "data",
    "correlation",
    "regression",
    "categorical",
    "counterfactuals",
    "teaching",
    "lesson",
)
# Streamlit's own query parameters would add an entry to the browser's history for every step of a slider.
_JS = """export default function ({ data }) {
  clearTimeout(window.addressTimer);
  const update = () => history.replaceState(history.state, "", location.pathname + data.query);
  window.addressTimer = setTimeout(update, 150);
  // Selecting a tab scrolls to it, which would hide the answer and the lesson of an analysis just opened.
  if (data.toTop) setTimeout(() => document.querySelector("[data-testid=stMain]").scrollTo(0, 0), 150);
}"""


def _encoded(value: Any) -> str:
    return (
        value
        if isinstance(value, str) and _decoded(value) == value
        else json.dumps(value, separators=(",", ":"))
    )


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def current_query() -> str:
    source, here = workspace.current_source(), workspace.current()
    if source not in EXAMPLES:
        return ""
    usual = EXAMPLES[source].settings
    options = {key: value for key, value in here.data.options.items() if value is not None}
    values = {"example": source, "steps": saved.steps_to_json(here.data.steps), "reading": options}
    values = {key: value for key, value in values.items() if value}
    values |= {key: value for key, value in here.settings.items() if key not in usual or usual[key] != value}
    return "?" + urlencode({key: _encoded(value) for key, value in values.items()})


def follow_link() -> None:
    """Once, at the start of a visit."""
    if "source" in st.session_state or not st.query_params:
        return
    values = {key: _decoded(text) for key, text in st.query_params.to_dict().items()}
    source = values.pop("example", None)
    if not isinstance(source, str) or source not in EXAMPLES:
        if source is not None or any(key.split(".")[0] in SETTING_GROUPS for key in values):
            workspace.not_restored(f"anything, because there is no example “{source or ''}”")
        return
    workspace.switch_to(source)
    here = workspace.current()
    changes: dict[str, Callable[[Any], Any]] = {
        "reading": lambda stored: here.data.reread(**saved.reading_from_json(stored)),
        "steps": lambda stored: here.data.with_steps(saved.steps_from_json(stored)),
    }
    for key, change in changes.items():
        try:
            here.data = change(values.pop(key)) if key in values else here.data
        except InputError as error:
            workspace.not_restored(f"the {key} ({error})")
    for key, value in values.items():
        if key.split(".")[0] in SETTING_GROUPS:
            here.settings[key] = value
            here.restored.add(key)
        elif "." in key:
            workspace.not_restored(f"the unknown setting {key}")


def keep_address(key: str, to_top: bool = False) -> None:
    component = st.components.v2.component("address", js=_JS)
    # The count makes the browser act again after a page switch has cleared the address.
    st.session_state["address updates"] = count = st.session_state.get("address updates", 0) + 1
    component(key=f"address:{key}", data={"query": current_query(), "count": count, "toTop": to_top})


def live[**P](draw: Callable[P, None]) -> Callable[P, None]:
    """A part of a page that redraws alone when its own controls change, and keeps the address current."""

    @st.fragment
    @wraps(draw)
    def fragment(*args: P.args, **kwargs: P.kwargs) -> None:
        draw(*args, **kwargs)
        keep_address(draw.__name__)

    return fragment
