"""The tab that correlates many columns at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from bfa_core.fits.correlation.matrix import MAX_COLUMNS, CorrelationMatrix, correlate_matrix
from bfa_core.inference.posterior import Progress, no_progress
from bfa_core.plots.correlation_matrix import matrix_figure
from bfa_core.report.correlation_matrix import (
    WHOLE_TABLE,
    matrix_rows_sentence,
    matrix_sentence,
    matrix_table,
)
from bfa_core.ui import text, unused
from bfa_core.ui.components.chart import chart
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.results import current_interval, table
from bfa_core.ui.session import current_data, settings, store
from bfa_core.ui.widgets import (
    choose_several,
    switch,
)
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset

TAB = "Matrix"
# Large data start with fewer pairs, as each takes seconds.
FIRST_COLUMNS, FIRST_COLUMNS_IF_LARGE, LARGE = 6, 3, 20_000


def _open_pair(pairs: list[tuple[str, str]], position: int) -> None:
    # A click can come from a larger matrix that was still on the screen.
    if position < len(pairs):
        for setting, name in zip((declared.X, declared.Y), pairs[position], strict=True):
            store(setting, name)
        store(declared.TAB["correlation"], TAB)
        st.rerun()  # the whole page, since the column pickers above the result change too


def _computer(
    data: Dataset, asked: tuple[Any, Any, Any, Any, Any]
) -> Callable[[Progress], CorrelationMatrix]:
    return lambda progress: data.remembered(
        "matrix", asked, lambda: correlate_matrix(data.frame, *asked, progress=progress)
    )


def matrix_for_report(request: dict[str, Any]) -> Callable[[], CorrelationMatrix] | None:
    """Only a matrix that the visitor has looked at belongs in their report."""
    data = current_data()
    given = settings().some_of(declared.ADJUSTED, data.variables).value
    columns = tuple(
        name for name in settings().some_of(declared.MATRIX, data.numbers).value if name not in given
    )
    deletion = settings()[declared.DELETION]
    compute = _computer(data, (columns, tuple(given), deletion, request["prior"], request["model"]))
    return partial(compute, no_progress) if len(columns) > 1 else None


def show_matrix(request: dict[str, Any]) -> None:
    """`request` is that of the pair above, whose model and prior the matrix shares."""
    data, interval = current_data(), current_interval()
    first = data.numbers[: FIRST_COLUMNS if len(data.frame) < LARGE else FIRST_COLUMNS_IF_LARGE]
    columns = choose_several(declared.MATRIX, data.numbers, first, max_selections=MAX_COLUMNS)
    left, right = st.columns([3, 1])
    with left:
        given = choose_several(declared.ADJUSTED, data.variables, placeholder="Nothing")
    with right:
        deletion = switch(declared.DELETION)
    unused.say_unused()
    columns = [name for name in columns if name not in given]
    if len(columns) < 2:
        st.info("Choose at least two columns, besides any that you adjust for.")
        return

    asked = (tuple(columns), tuple(given), deletion, request["prior"], request["model"])
    with text.problems_shown():
        with progress_bar() as progress:
            matrix = _computer(data, asked)(progress)

        text.answer(matrix_sentence(matrix, interval), key="matrix")
        figure = matrix_figure(matrix, interval, (request["x"], request["y"]))
        chart(
            figure,
            "the correlation of every pair",
            on_click=partial(_open_pair, list(matrix.cells)),
            scroll_up=True,
            wide=True,
        )
        notes = [matrix_rows_sentence(matrix), "Click a cell to open that pair at the top of the page."]
        if given or deletion == "listwise":
            notes.append("There it has all its own rows and no adjustment, so its number may differ.")
        if "by" in request or request["exclude"]:
            notes.append(WHOLE_TABLE)
        text.caption(" ".join(notes))
        table(matrix_table(matrix, interval))
