"""The parts of a result that every page shows in the same way."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bfa_core.fits.dag import DagFit
from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import COMPILING, Progress
from bfa_core.intake import to_csv
from bfa_core.plots.posterior import trace_figure
from bfa_core.report.tables import engine_sentence, summary_table
from bfa_core.ui.chart import chart
from bfa_core.ui.settings import settings
from bfa_core.ui.text import say

type Place = DeltaGenerator

DEFAULT_INTERVAL = Interval()
QUIET_SECONDS = 0.4
SCRIPT_ROWS_SHOWN = 60
TRACES_SHOWN = 8


def current_interval() -> Interval:
    prob = settings().get("interval.prob", DEFAULT_INTERVAL.prob)
    return Interval(prob, settings().get("interval.kind", DEFAULT_INTERVAL.kind))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A reporter whose bar appears here only if the work turns out to be slow."""
    place, started = st.empty(), time.monotonic()

    def show(share: float, doing: str) -> None:
        if doing == COMPILING or time.monotonic() - started > QUIET_SECONDS:
            # Drawing is also where Streamlit stops a run whose settings have changed.
            place.progress(min(share, 1.0), f"{doing}…")

    try:
        yield show
    finally:
        place.empty()


def table(frame: pd.DataFrame) -> None:
    st.dataframe(frame, hide_index=True, height="content" if len(frame) <= 15 else 420)


def show_summary(draws: pd.DataFrame, meanings: Mapping[str, str]) -> None:
    table(summary_table(draws, current_interval(), meanings))


def shared_tabs(fit: Fit, name: str) -> dict[str, Callable[[], None]]:
    return {
        "Diagnostics": lambda: show_diagnostics(fit),
        "Code and draws": lambda: show_code_and_draws(fit, name),
    }


def show_diagnostics(fit: Fit) -> None:
    say(engine_sentence(fit.diagnostics, len(fit.draws)))
    if fit.engine != "nuts":
        return
    checks = fit.convergence().round({"r_hat": 3, "ess_bulk": 0, "ess_tail": 0})
    checks.columns = ["R-hat", "Effective size, bulk", "Effective size, tails"]
    table(checks.reset_index(names="Parameter"))
    chains = fit.chains()
    st.caption(
        "R-hat compares the chains: near 1, they agree. Healthy traces overlap like one band of noise."
        + (f" The first {TRACES_SHOWN} parameters are drawn." if len(chains) > TRACES_SHOWN else "")
    )
    chart(trace_figure(dict(list(chains.items())[:TRACES_SHOWN])), "traces")


def show_code_and_draws(fit: Fit | DagFit, name: str) -> None:
    with st.container(horizontal=True):
        download("PyMC script", fit.script, f"{name}.py", "text/x-python")
        download("Draws as CSV", lambda: to_csv(fit.draws), f"{name}_draws.csv", "text/csv")
    st.caption("The script holds the model and the data. It needs only PyMC, and gives the same posterior.")
    st.code(fit.script(SCRIPT_ROWS_SHOWN), language="python", height=480)


def download(label: str, build: Callable[[], str | bytes], file_name: str, mime: str) -> None:
    """`build` runs on the click, so an export never slows the page."""
    st.download_button(label, build, file_name, mime, on_click="ignore", icon=":material/download:")
