"""The parts of a result that every page shows in the same way."""

import mimetypes
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bfa_core.export.dag_image import dag_image
from bfa_core.export.files import table_csv
from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import Interval
from bfa_core.plots.posterior import trace_figure
from bfa_core.report.tables import convergence_table, engine_sentence, summary_table
from bfa_core.ui.chart import chart
from bfa_core.ui.settings import setting
from bfa_core.ui.text import say

type Place = DeltaGenerator

DEFAULT_INTERVAL = Interval()
INTERVAL_MASSES = (0.5, 0.8, 0.89, 0.9, 0.95, 0.99)
TRACES_SHOWN = 8


def current_interval() -> Interval:
    prob = setting("interval.prob", DEFAULT_INTERVAL.prob, INTERVAL_MASSES.__contains__)
    return Interval(prob, setting("interval.kind", DEFAULT_INTERVAL.kind, ("hdi", "eti").__contains__))


def control_row(widths: Sequence[float]) -> Sequence[Place]:
    """Places for a page's main choices. On a narrow screen they wrap, to keep the answer in sight."""
    return st.container(key="controls").columns(widths)


def table(frame: pd.DataFrame, name: str = "") -> None:
    """`name` is needed only to tell apart two tables with the same columns."""
    with st.container(gap=None, horizontal_alignment="right"):
        # Left to itself, Streamlit squeezes columns until numbers are cut off.
        longest = {name: max(len(str(cell)) for cell in [name, *cells]) for name, cells in frame.items()}
        widths = {
            str(name): st.column_config.Column(width=min(24 + int(6.4 * size), 440))
            for name, size in longest.items()
        }
        st.dataframe(
            frame, hide_index=True, height="content" if len(frame) <= 15 else 420, column_config=widths
        )
        key = f"table:{name}:{list(frame.columns)}"
        download("CSV", lambda: table_csv(frame), f"{name or 'table'}.csv", type="tertiary", key=key)


def show_dag(dot: str, key: str, caption: str = "", help: str | None = None) -> None:
    st.graphviz_chart(dot, alt=f"Diagram: {key}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(caption, help=help)
        for kind in ("svg", "png"):
            download(
                kind.upper(),
                partial(dag_image, dot, kind),
                f"dag.{kind}",
                type="tertiary",
                key=f"{key}:{kind}",
            )


def show_summary(draws: pd.DataFrame, meanings: Mapping[str, str]) -> None:
    table(summary_table(draws, current_interval(), meanings))


def show_diagnostics(fit: Fit) -> None:
    say(engine_sentence(fit.diagnostics, len(fit.draws)))
    if fit.engine != "nuts":
        return
    table(convergence_table(fit))
    chains = fit.chains()
    st.caption(
        "R-hat compares the chains: near 1, they agree. Healthy traces overlap like one band of noise."
        + (f" The first {TRACES_SHOWN} parameters are drawn." if len(chains) > TRACES_SHOWN else "")
    )
    chart(trace_figure(dict(list(chains.items())[:TRACES_SHOWN])), "traces")


def download(label: str, build: Callable[[], str | bytes], file_name: str, **extra: Any) -> None:
    """`build` runs on the click, so an export never slows the page."""
    mime = mimetypes.guess_type(file_name)[0] or "application/octet-stream"
    st.download_button(label, build, file_name, mime, on_click="ignore", icon=":material/download:", **extra)
