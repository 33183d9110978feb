"""The parts of a result that every page shows in the same way."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bfa_core.export.dag_image import dag_image
from bfa_core.export.files import table_csv
from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import Interval
from bfa_core.plots.posterior import trace_figure
from bfa_core.report.tables import convergence_table, engine_sentence, summary_table
from bfa_core.ui.components.chart import chart
from bfa_core.ui.components.download import download
from bfa_core.ui.session import settings
from bfa_core.ui.text import say
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS

type Place = DeltaGenerator

TRACES_SHOWN = 8


def current_interval() -> Interval:
    return Interval(settings()[INTERVAL_MASS], settings()[INTERVAL_KIND])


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
        download("CSV", lambda: table_csv(frame), f"{name or 'table'}.csv", kind="tertiary", key=key)


def show_dag(dot: str, key: str, caption: str = "", help: str | None = None) -> None:
    st.graphviz_chart(dot, alt=f"Diagram: {key}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(caption, help=help)
        for kind in ("svg", "png"):
            download(
                kind.upper(),
                partial(dag_image, dot, kind),
                f"dag.{kind}",
                kind="tertiary",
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
