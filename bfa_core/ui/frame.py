"""What surrounds every page: the data in use, the interval setting, and open questions."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from bfa_core.export.saved import SUFFIX
from bfa_core.intake import Question
from bfa_core.ui import links, workspace
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.examples import EXAMPLES
from bfa_core.ui.lesson_panel import show_lesson
from bfa_core.ui.long_work import CANCELLED, cancel_button
from bfa_core.ui.results import DEFAULT_INTERVAL, INTERVAL_MASSES, Place, download
from bfa_core.ui.settings import choose, select
from bfa_core.ui.text import caption, literal, problem, say, warning

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"
_KEYBOARD = Path(__file__).with_name("keyboard.js").read_text(encoding="utf-8")
QUESTIONS_SHOWN = 3


def draw_page(page: StreamlitPage, pages: Mapping[str, StreamlitPage]) -> None:
    links.follow_link()
    wanted = pages.get(workspace.take_next_page() or "", page)
    if wanted.title != page.title:
        st.switch_page(wanted)
    header = _draw_frame(page.title, next(name for name, one in pages.items() if one.title == page.title))
    page.run()
    # Only now has every widget on the page checked its setting.
    if lost := workspace.take_not_restored():
        with header:
            warning(f"Could not restore {'; '.join(lost[:8])}{'; and more' * (len(lost) > 8)}.")
    st.session_state.pop(CANCELLED, None)
    links.keep_address("frame", to_top=workspace.take_just_opened())


def _draw_frame(title: str, page_name: str) -> Place:
    st.html(_STYLE)
    st.components.v2.component("keyboard", js=_KEYBOARD)(key="keyboard")
    here = workspace.current()
    data = here.data
    with st.sidebar, st.container(gap="xsmall"):
        _data_picker()
        _save_button(here, page_name)
        _interval_picker()
    # One container, so that the page below keeps its place whatever appears here.
    with (header := st.container(gap="xsmall")):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.title(title, anchor=False, width="content")
            caption(f"{_source_name(workspace.current_source())} · {_size(data)}")
            cancel_button()
            if data.table.notices and title != "Data":
                st.page_link("pages/data.py", label="See how your file was read", icon=":material/info:")
        if filters := [step.describe() for step in data.steps if step.is_filter]:
            st.caption(f":material/filter_alt: **Filtered.** {literal('. '.join(filters))}.")
        if refusal := workspace.take_problem():
            problem(refusal)
        questions = data.table.questions
        for question in questions[:QUESTIONS_SHOWN]:
            _ask(question)
        if len(questions) > QUESTIONS_SHOWN:
            st.caption(f"Questions still to come after these: {len(questions) - QUESTIONS_SHOWN}.")
        if title != "Lessons":
            show_lesson()
    return header


def _source_name(source: str) -> str:
    if source in EXAMPLES:
        return f"Example: {EXAMPLES[source].title}"
    return f"Your data: {workspace.workspaces()[source].data.table.name}"


def _size(data: Dataset) -> str:
    kept, read = len(data.frame), len(data.table.frame)
    return f"{kept:,} rows" if kept == read else f"{kept:,} of {read:,} rows"


def _data_picker() -> None:
    names = {source: example.title for source, example in EXAMPLES.items()}
    if workspace.OWN_DATA in workspace.workspaces():
        names = {workspace.OWN_DATA: _source_name(workspace.OWN_DATA)} | names
    # The key changes with the name, or the box would keep showing the previous upload's.
    key = f"source:{names.get(workspace.OWN_DATA)}"
    select(
        "Data in use",
        list(names),
        key,
        workspace.current_source(),
        workspace.switch_to,
        format_func=names.__getitem__,
    )

    def load() -> None:
        upload = st.session_state["upload"]
        # After a page switch the browser reports the same file again. Loading it would undo the work since.
        if upload and upload.file_id != st.session_state.get("loaded file"):
            st.session_state["loaded file"] = upload.file_id
            workspace.load_own(upload.name, upload.getvalue())

    st.file_uploader(
        "Upload data or a saved analysis",
        key="upload",
        on_change=load,
        help="CSV or other delimited text, Excel, ODS, SPSS or Stata, up to 200 MB. It is held in "
        "memory, for you alone.",
    )


def _save_button(here: workspace.Workspace, page_name: str) -> None:
    own = workspace.current_source() == workspace.OWN_DATA
    download(
        "Save analysis",
        lambda: workspace.saved_file(here, page_name),
        f"{Path(here.data.table.name).stem}{SUFFIX}",
        type="primary" if own else "secondary",
        width="stretch",
        help="One file with the data, the preparation and every page's settings. Upload it to carry on.",
    )
    if own:
        st.caption("Reloading this page loses your upload, so save first.")


def _interval_picker() -> None:
    choose(
        "Credible interval",
        INTERVAL_MASSES,
        "interval.prob",
        DEFAULT_INTERVAL.prob,
        format_func="{:.0%}".format,
        help="The range that holds the true value with this probability, given the data and the model.",
    )
    choose(
        "Kind of interval",
        ("hdi", "eti"),
        "interval.kind",
        DEFAULT_INTERVAL.kind,
        format_func={"hdi": "Highest density (HDI)", "eti": "Equal-tailed (ETI)"}.get,
        help="The HDI is the narrowest such range. The ETI leaves as much out on each side.",
    )


def _ask(question: Question) -> None:
    def settle(value: str) -> None:
        workspace.change_data(
            lambda data: data.reread(answers={**(data.options.get("answers") or {}), question.key: value})
        )

    with st.container(border=True, gap="xsmall"):
        st.markdown(":orange[:material/help: **A question about your file**]")
        say(question.message)
        with st.container(horizontal=True):
            for choice in question.choices:
                key = f"answer:{question.key}:{choice.value}"
                st.button(literal(choice.label), key=key, on_click=settle, args=(choice.value,))
