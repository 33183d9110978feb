"""The last tabs of every page: the diagnostics, and everything that can be taken away."""

from collections.abc import Callable

import streamlit as st

from bfa_core.export import files
from bfa_core.export.document import Provenance, Report, report_html
from bfa_core.export.reopening import to_link
from bfa_core.fits.causal.fit import DagFit
from bfa_core.fits.fit import Fit
from bfa_core.intake import to_csv
from bfa_core.ui.components.download import download
from bfa_core.ui.results import show_diagnostics
from bfa_core.ui.session import current
from bfa_core.work.examples import EXAMPLES

TAB = "Report and code"


def shared_tabs(fit: Fit, name: str, report: Callable[[], Report] | None) -> dict[str, Callable[[], None]]:
    return {"Diagnostics": lambda: show_diagnostics(fit), TAB: lambda: show_exports(fit, name, report)}


def show_exports(fit: Fit | DagFit, name: str, report: Callable[[], Report] | None) -> None:
    """`report` runs on the click, outside the visitor's session, so it must not read any setting."""
    data, example = current().data, EXAMPLES.get(current().example or "")
    source = Provenance(data.table, data.steps, data.prepared, example.source if example else "")
    with st.container(horizontal=True):
        if report:
            download("Report", lambda: report_html(report(), source), f"{name}_report.html", kind="primary")
        download("Script and data", lambda: files.script_bundle(fit, data.frame), f"{name}_script.zip")
        download("Draws as CSV", lambda: to_csv(fit.draws), f"{name}_draws.csv")
        download("Draws for ArviZ", lambda: files.draws_netcdf(fit), f"{name}_draws.nc")
    st.caption(
        "The report is one file that opens offline and prints to PDF, with a methods paragraph to paste. "
        "To download one figure, point at it; a table has a button below it."
    )
    if example:
        st.markdown("**A link to this page, as it is now**")
        st.code(f"{st.context.url or ''}{to_link(current())}", language=None)
    st.markdown("**The script.** It needs only PyMC, and gives the same posterior.")
    st.code(fit.script(files.MODEL_DATA), language="python", height=480)
