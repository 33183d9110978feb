"""How the file was read, and the controls that overrule it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bfa_core.intake import DECIMALS, ENCODINGS, SEPARATORS, Format, Question
from bfa_core.ui import text
from bfa_core.ui.parts import show
from bfa_core.ui.session import current, refusal_kept
from bfa_core.ui.widgets import select
from bfa_core.views.parts import Table
from bfa_core.work.workspace import Workspace

HEADER_LINES_OFFERED = 50
QUESTIONS_SHOWN, ANSWERS_SHOWN = 3, 40


def _reread(workspace: Workspace, **changed: Any) -> None:
    with refusal_kept():
        workspace.reread(**changed)


def _answer(workspace: Workspace, question: Question, value: str) -> None:
    _reread(workspace, answers={**(workspace.data.options.get("answers") or {}), question.key: value})


def format_controls(used: Format, reread: Callable[..., None], of: str) -> None:
    """Each shows what was used, whether it was detected or chosen. `of` stands for the file."""

    def control(label: str, option: str, names: Mapping[Any, str]) -> None:
        if (value := getattr(used, option)) is not None:
            names = {**names, value: names.get(value, str(value))}
        # Answers about one sheet say nothing about another.
        forget = {"answers": None, "header": None} if option == "sheet" else {}

        def picked(one: Any) -> None:
            reread(**{option: one}, **forget)

        select(label, f"read:{of}:{option}", names, value, picked, placeholder="Automatic")

    if used.sheets:
        control("Sheet", "sheet", {sheet: sheet for sheet in used.sheets})
    if used.kind == "text":
        control("Separator", "separator", SEPARATORS)
    if used.kind in ("text", "workbook"):
        control("Decimal mark", "decimal", DECIMALS)
        lines = {line: f"Line {line}" for line in range(1, HEADER_LINES_OFFERED + 1)}
        control("Column names", "header", {False: "No names", **lines})
    if used.kind != "workbook":
        control("Encoding", "encoding", ENCODINGS)


def show_reading() -> None:
    here = current()
    data = here.data
    with st.container(horizontal=True, vertical_alignment="bottom"):
        format_controls(data.table.format, partial(_reread, here), "in use")
        if any(value is not None for value in data.options.values()):
            hint = "Forget these choices and your answers, and read the file afresh."
            st.button("Start over", on_click=partial(_reread, here, **dict.fromkeys(data.options)), help=hint)
    text.notices(data.table.notices)
    if data.table.settled:
        answered = bool(data.options.get("answers"))
        with st.expander("Answers about this file, which you can change", expanded=answered):
            for question in data.table.settled[:ANSWERS_SHOWN]:
                labels = {choice.value: choice.label for choice in question.choices}
                change = partial(_answer, here, question)
                select(question.message, f"answer:{question.key}", labels, question.answer, change)
    if data.table.set_aside:
        with st.expander("Lines that were set aside"):
            lines = [(one.line, one.text) for one in data.table.set_aside]
            show([Table(pd.DataFrame(lines, columns=["Line", "Text"]))], "set aside")


def ask_open_questions() -> None:
    here = current()
    questions = here.data.table.questions
    for question in questions[:QUESTIONS_SHOWN]:
        with st.container(border=True, gap="xsmall"):
            st.markdown(":orange[:material/help: **A question about your file**]")
            text.say(question.message)
            with st.container(horizontal=True):
                for choice in question.choices:
                    key, arguments = f"answer:{question.key}:{choice.value}", (here, question, choice.value)
                    st.button(text.literal(choice.label), key=key, on_click=_answer, args=arguments)
    if len(questions) > QUESTIONS_SHOWN:
        st.caption(f"Questions still to come after these: {len(questions) - QUESTIONS_SHOWN}.")
