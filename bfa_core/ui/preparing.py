"""The forms that add a preparation step, and the list of steps."""

from collections.abc import Callable

import streamlit as st

from bfa_core import intake
from bfa_core.intake import Step
from bfa_core.models.columns import categories, holds_numbers
from bfa_core.ui import text
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.settings import choose
from bfa_core.ui.workspace import change_data

MAX_LEVELS_LISTED = 500
KINDS = ("A category", "A number", "A number: 1, 2, 3… in the order of its levels")


def add_step(data: Dataset) -> None:
    """Each form returns its steps, or none while it is incomplete."""
    action = choose("What would you like to do?", list(_FORMS), "data.action")
    # Numbered keys give a fresh form after each step.
    steps = _FORMS[action](data, f"form:{data.table.digest}:{len(data.steps)}:{action}:")
    # The button is never disabled, or clicking it straight after typing would be lost.
    if st.button("Apply", type="primary"):
        if not steps:
            st.warning("Fill in the choices above first.")
        else:
            change_data(lambda data: data.with_steps((*data.steps, *steps)))
            st.rerun()


def list_steps(data: Dataset) -> None:
    def undo(position: int) -> None:
        change_data(lambda data: data.with_steps(data.steps[:position] + data.steps[position + 1 :]))

    if not data.steps:
        st.caption("None yet. Steps apply in order, to every page. Your file is never changed.")
    for position, (step, rows) in enumerate(zip(data.steps, data.prepared.rows_after, strict=True)):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            left = f" ({rows:,} rows left)" if step.is_filter else ""
            st.markdown(f"**{position + 1}.** {text.literal(step.describe())}{left}", width="stretch")
            st.button("Undo", key=f"undo:{position}", on_click=undo, args=(position,), icon=":material/undo:")
    text.notices(data.prepared.notices)


def _pick(label: str, columns: list[str], key: str) -> str | None:
    return st.selectbox(label, columns, key=key + label, placeholder="No column of this kind")


def _number_columns(data: Dataset) -> list[str]:
    return data.numbers + [
        name for name in data.usable if name in data.roles and holds_numbers(data.frame[name])
    ]


def _levels(data: Dataset, column: str | None) -> list[str]:
    if column is None:
        return []
    levels = data.remembered("levels", column, lambda: categories(data.frame, column)[1])
    if len(levels) > MAX_LEVELS_LISTED:
        st.info(
            f"This column has {len(levels):,} different values. At most {MAX_LEVELS_LISTED} can be listed."
        )
        return []
    return list(levels)


def _keep_range(data: Dataset, key: str) -> list[Step]:
    column = _pick("Column", _number_columns(data), key)
    if column is None:
        return []
    values = data.frame[column]
    ends = data.remembered("range", column, lambda: {"At least": values.min(), "At most": values.max()})
    low, high = (
        place.number_input(
            label, value=None, format="%.15g", placeholder=f"now {end:g}", key=key + column + label
        )
        for place, (label, end) in zip(st.columns(2), ends.items(), strict=True)
    )
    return [] if low is None and high is None else [intake.KeepRange(column, low, high)]


def _keep_levels(data: Dataset, key: str) -> list[Step]:
    column = _pick("Column", list(dict.fromkeys([*data.groupings, *data.usable])), key)
    levels = st.multiselect("Levels to keep", _levels(data, column), key=f"{key}{column}")
    return [intake.KeepLevels(column, tuple(levels))] if column and levels else []


def _keep_complete(data: Dataset, key: str) -> list[Step]:
    columns = st.multiselect("Columns that must have a value", data.usable, key=key)
    return [intake.KeepComplete(tuple(columns))] if columns else []


def _derive(data: Dataset, key: str) -> list[Step]:
    operations = intake.OPERATIONS
    operation = st.selectbox(
        "Calculation", list(operations), format_func=lambda o: operations[o].label, key=key
    )
    labels = ["Column"] if operations[operation].arity == 1 else ["First column", "Second column"]
    columns = tuple(column for label in labels if (column := _pick(label, _number_columns(data), key)))
    if not columns:
        return []
    suggested = intake.derived_name(operation, columns)
    name = st.text_input("Name of the new column", placeholder=suggested, key=key + "name")
    return [intake.Derive(name.strip() or suggested, operation, columns)]


def _change_kind(data: Dataset, key: str) -> list[Step]:
    column = _pick("Column", data.usable, key)
    if column is None:
        return []
    is_number = holds_numbers(data.frame[column])
    in_words = not is_number and not any(map(str.isdigit, str(data.frame[column].dropna().iloc[:1].tolist())))
    start = 0 if column in data.numbers else 2 if in_words else 1
    kind = st.radio("Treat it as", KINDS, index=start, key=key + column)
    if kind != KINDS[2]:
        return [intake.AsCategory(column) if kind == KINDS[0] else intake.AsNumber(column)]
    if is_number:
        return [intake.AsNumber(column, by_order=True)]
    # Labels are in alphabetical order until someone says otherwise, which would scramble a scale.
    levels = _levels(data, column)
    order = _pick_order("Pick every level, from lowest (1) to highest", levels, key + column)
    if not order or len(order) < len(levels):
        st.caption("If a level is no part of the scale, such as “Don't know”, declare it missing first.")
        return []
    return [intake.OrderLevels(column, tuple(order)), intake.AsNumber(column, by_order=True)]


def _pick_order(label: str, levels: list[str], key: str) -> list[str]:
    return st.multiselect(label, levels, intake.likely_order(levels), key=f"{key}:order", wrap=True)


def _rename_column(data: Dataset, key: str) -> list[Step]:
    column = _pick("Column", data.usable, key)
    name = st.text_input("New name", key=key + "name").strip()
    return [intake.RenameColumn(column, name)] if column and name else []


def _declare_missing(data: Dataset, key: str) -> list[Step]:
    column = _pick("Column", data.usable, key)
    if column in data.categories:
        codes = st.multiselect("Levels that mean “missing”", _levels(data, column), key=f"{key}{column}")
    else:
        typed = st.text_input(
            "Values that mean “missing”, with semicolons between", placeholder="-9; 99", key=key
        )
        codes = [code.strip() for code in typed.split(";") if code.strip()]
    return [intake.DeclareMissing(column, tuple(codes))] if column and codes else []


def _order_levels(data: Dataset, key: str) -> list[Step]:
    column = _pick("Category", data.categories, key)
    levels = _pick_order("Pick the levels in their new order", _levels(data, column), f"{key}{column}")
    return [intake.OrderLevels(column, tuple(levels))] if column and levels else []


def _rename_levels(data: Dataset, key: str) -> list[Step]:
    column = _pick("Category", data.categories, key)
    levels = st.multiselect(
        "Level to rename, or levels to merge", _levels(data, column), key=f"{key}{column}"
    )
    name = st.text_input("New name", key=key + "name").strip()
    names = tuple((old, name) for old in levels)
    return [intake.RenameLevels(column, names)] if column and levels and name else []


_FORMS: dict[str, Callable[[Dataset, str], list[Step]]] = {
    "Keep rows within a range": _keep_range,
    "Keep rows with certain levels": _keep_levels,
    "Keep only complete rows": _keep_complete,
    "Add a calculated column": _derive,
    "Treat a column as a number or a category": _change_kind,
    "Declare missing-value codes": _declare_missing,
    "Rename a column": _rename_column,
    "Reorder levels": _order_levels,
    "Rename or merge levels": _rename_levels,
}
