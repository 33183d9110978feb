"""What every analysis page shows in the same way: the answer, the picture, the tabs and the downloads."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.export import files
from bfa_core.export.document import report_html
from bfa_core.export.reopening import to_link
from bfa_core.intake import to_csv
from bfa_core.models.units import MAX_GROUPINGS
from bfa_core.ui.collecting.adding import add_analysis
from bfa_core.ui.components.download import download
from bfa_core.ui.components.live_slider import take_drag
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.parts import Slots, show
from bfa_core.ui.rows import asks_about_units, show_allowed
from bfa_core.ui.session import current
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import show_tabs
from bfa_core.views.missing import missing_notice
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.view import Analysis, Context, View, views_of
from bfa_core.work.cases import possible_counts
from bfa_core.work.declared import TAB
from bfa_core.work.examples import EXAMPLES

type Place = AbstractContextManager[Any]


def context(subject: object = None) -> Context:
    steps = subject.steps if isinstance(subject, Analysis) else ()
    return Context(current().data, current().settings, long_work=progress_bar).after(steps)


def control_row(widths: Sequence[float]) -> Sequence[Place]:
    """Places for a page's main choices. On a narrow screen they wrap, to keep the answer in sight."""
    return st.container(key="controls").columns(widths)


def show_answer(subject: Analysis, modelled: Collection[str], most_units: int = MAX_GROUPINGS) -> bool:
    """False while a question has to be answered first."""
    with st.container(gap="xsmall"):
        if set(possible_counts(current().data, current().settings)) - set(modelled):
            st.caption("The result depends on your answer to the question above.")
            return False
        if asks_about_units(subject.allowed):
            return False
        with st.container(gap="xsmall"):
            show(subject.answer(context(subject)), "answer")
            show(missing_notice(subject, context(subject)), "missing")
        add = partial(add_analysis, subject, context(subject))
        show_allowed(context(subject).data, modelled, subject.allowed, most_units, beside=add)
    return True


def show_analysis(page: str, subject: Regressed, slots: Slots) -> None:
    if show_answer(subject, subject.request.modelled):
        show_rest(page, subject, slots)


def show_rest(page: str, subject: Analysis, slots: Slots) -> None:
    show(subject.titled_picture(context(subject)), "picture", slots)
    show_views(page, subject, slots)


def show_views(page: str, subject: object, slots: Slots) -> None:
    is_dragged = take_drag()

    def draw(view: View) -> None:
        if is_dragged and view.is_slow:
            st.caption("This is worked out when you let go of the slider.")
            return
        show(view.parts(subject, context(subject)), "view", slots)

    views = views_of(subject, context(subject))
    tabs: dict[str, Callable[[], None]] = {
        view.label: partial(live(draw) if view.alone else draw, view) for view in views
    }
    if isinstance(subject, Analysis):
        tabs["Report and code"] = partial(_show_exports, page, subject)
    show_tabs(tabs, TAB[page], {view.label: view.tab for view in views})


def _show_exports(name: str, subject: Analysis) -> None:
    here, fit = current(), subject.fit
    # The files are built on the click, from the settings that are on the screen now.
    now, example = Context(context(subject).data, deepcopy(here.settings)), EXAMPLES.get(here.example or "")
    script = subject.script(now, files.MODEL_DATA)
    with st.container(horizontal=True):
        report = partial(report_html, subject, now, credit=example.source if example else "")
        download("Report", report, f"{name}_report.html", kind="primary")
        download(
            "Script and data",
            lambda: files.script_bundle(script, fit.data, now.data.frame),
            f"{name}_script.zip",
        )
        download("Draws as CSV", lambda: to_csv(subject.drawn().draws), f"{name}_draws.csv")
        download("Draws for ArviZ", lambda: files.draws_netcdf(subject.drawn()), f"{name}_draws.nc")
    st.caption(
        "The report is one file that opens offline and prints to PDF, with a methods paragraph to paste. "
        "Each figure and table has its own buttons below it."
    )
    if example:
        st.markdown("**A link to this page, as it is now**")
        st.code(f"{st.context.url or ''}{to_link(here)}", language=None)
    st.markdown("**The script.** It needs only PyMC, and prints this page's answer.")
    st.code(script, language="python", height=480)
