"""The forms that add a preparation step, and the list of steps."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import streamlit as st

from bfa_core import intake
from bfa_core.intake import Step
from bfa_core.models.columns import categories, holds_numbers
from bfa_core.models.units import plain_units
from bfa_core.ui import text
from bfa_core.ui.data import items
from bfa_core.ui.parts import show
from bfa_core.ui.session import current, names, refusal_kept
from bfa_core.ui.widgets import choose
from bfa_core.views.questionnaire import scores_made
from bfa_core.views.view import Context
from bfa_core.wording import listed
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import STEP_FORM
from bfa_core.work.reshaping import long_step_for
from bfa_core.work.scales import suggested_numbers

MAX_LEVELS_LISTED, MAX_LEVELS_NUMBERED = 500, 30
KINDS = CATEGORY, NUMBER, SCALE = "A category", "A number", "A scale, with a number for each level"


def add_step() -> None:
    """Each form returns its step, or None while it is incomplete."""
    here = current()
    action = choose(STEP_FORM, list(_FORMS))
    # The key gives a fresh form whenever the data change.
    step = _FORMS[action](here.data, f"form:{here.data.token}:{action}:")
    # The button is never disabled, or clicking it straight after typing would be lost.
    if st.button("Apply", type="primary"):
        if step is None:
            st.warning("Fill in the choices above first.")
            return
        with refusal_kept():
            here.add_step(step)
        st.rerun()


def list_steps() -> None:
    here = current()
    data = here.data

    def act(change: Callable[..., None], *arguments: int) -> None:
        # A click on a list that has changed since would hit another step.
        if here.data is data:
            with refusal_kept():
                change(*arguments)

    if not data.steps:
        st.caption("None yet. Steps apply in order, to every page. Your file is never changed.")
    for position, (step, rows) in enumerate(zip(data.steps, data.prepared.rows_after, strict=True)):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            left = f" ({rows:,} rows left)" if step.is_filter else ""
            st.markdown(f"**{position + 1}.** {text.literal(step.describe())}{left}", width="stretch")
            key = f"undo:{data.token}:{position}"
            st.button("Undo", key=key, on_click=act, args=(here.undo, position), icon=":material/undo:")
    if here.undone:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.caption(f"Undone: {text.literal(here.undone[-1].step.describe())}", width="stretch")
            st.button(
                "Redo", key=f"redo:{data.token}", on_click=act, args=(here.redo,), icon=":material/redo:"
            )
    text.notices(data.prepared.notices)
    show(scores_made(data, Context(data, here.settings).interval), "scores")


def _pick(label: str, columns: list[str], key: str) -> str | None:
    return st.selectbox(
        label, columns, format_func=names().in_menu, key=key + label, placeholder="No column of this kind"
    )


def _number_columns(data: Dataset) -> list[str]:
    return data.measures + [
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


def _keep_range(data: Dataset, key: str) -> Step | None:
    column = _pick("Column", _number_columns(data), key)
    if column is None:
        return None
    values = data.frame[column]
    ends = data.remembered("range", column, lambda: {"At least": values.min(), "At most": values.max()})
    low, high = (
        place.number_input(
            label, value=None, format="%.15g", placeholder=f"now {end:g}", key=key + column + label
        )
        for place, (label, end) in zip(st.columns(2), ends.items(), strict=True)
    )
    return None if low is None and high is None else intake.KeepRange(column, low, high)


def _keep_levels(data: Dataset, key: str) -> Step | None:
    column = _pick("Column", list(dict.fromkeys([*data.groupings, *data.usable])), key)
    levels = st.multiselect("Levels to keep", _levels(data, column), key=f"{key}{column}")
    return intake.KeepLevels(column, tuple(levels)) if column and levels else None


def _keep_complete(data: Dataset, key: str) -> Step | None:
    columns = st.multiselect(
        "Columns that must have a value", data.usable, format_func=names().in_menu, key=key
    )
    return intake.KeepComplete(tuple(columns)) if columns else None


def _derive(data: Dataset, key: str) -> Step | None:
    captions = {name: one.label for name, one in intake.OPERATIONS.items()} | {"bands": "Bands"}
    operation = st.selectbox("Calculation", list(captions), format_func=captions.__getitem__, key=key)
    if operation == "bands":
        return _bands(data, key)
    if arity := intake.OPERATIONS[operation].arity:
        labels = ["Column"] if arity == 1 else ["First column", "Second column"]
        columns = tuple(column for label in labels if (column := _pick(label, _number_columns(data), key)))
    else:
        columns = tuple(
            st.multiselect(
                "Columns", _number_columns(data), format_func=names().in_menu, key=key + "many", wrap=True
            )
        )
    if len(columns) < (arity or 2):
        return None
    return intake.Derive(_new_name(intake.derived_name(operation, columns), key), operation, columns)


def _bands(data: Dataset, key: str) -> Step | None:
    if (column := _pick("Column", _number_columns(data), key)) is None:
        return None
    hint = "Each number starts a band: 30; 50 gives under 30, 30 to under 50, and 50 and over."
    typed = st.text_input(
        "Cut at, with semicolons between", placeholder="30; 50", key=key + "cuts", help=hint
    )
    name = _new_name(f"{column} band", key)
    try:
        cuts = tuple(
            sorted(
                {float(one.replace("−", "-")) for one in typed.replace(", ", ";").replace(";", " ").split()}
            )
        )
    except ValueError:
        text.warning("Type numbers with a point for decimals, such as 18.5; 25; 30.")
        return None
    return intake.Bands(name, column, cuts) if cuts else None


def _new_name(suggested: str, key: str) -> str:
    return (
        st.text_input("Name of the new column", placeholder=suggested, key=key + "name").strip() or suggested
    )


def _change_kind(data: Dataset, key: str) -> Step | None:
    column = _pick("Column", data.usable, key)
    if column is None:
        return None
    count = data.remembered("distinct", column, data.frame[column].nunique)
    kinds = KINDS if count <= MAX_LEVELS_NUMBERED else KINDS[:2]
    usual = CATEGORY if column in data.measures else NUMBER if column in data.roles else kinds[-1]
    kind = st.radio("Treat it as", kinds, index=kinds.index(usual), key=key + column)
    if kind == SCALE:
        return _number_levels(data, column, key + column)
    if kind == CATEGORY:
        return intake.AsCategory(column)
    first = data.frame[column].min() if column in data.dates else None
    return intake.AsNumber(column, since=None if pd.isna(first) else f"{first:%Y-%m-%d}")


def _number_levels(data: Dataset, column: str, key: str) -> Step | None:
    suggested = data.remembered("scale", column, lambda: suggested_numbers(data, column))
    given = items.number_boxes(suggested, key)
    return intake.NumberLevels(column, given) if given else None


def _rename_column(data: Dataset, key: str) -> Step | None:
    column = _pick("Column", data.usable, key)
    name = st.text_input("New name", key=key + "name").strip()
    return intake.RenameColumn(column, name) if column and name else None


def _declare_missing(data: Dataset, key: str) -> Step | None:
    column = _pick("Column", data.usable, key)
    if column in data.categories:
        codes = st.multiselect("Levels that mean “missing”", _levels(data, column), key=f"{key}{column}")
    else:
        typed = st.text_input(
            "Values that mean “missing”, with semicolons between", placeholder="-9; 99", key=key
        )
        codes = [code.strip() for code in typed.split(";") if code.strip()]
    return intake.DeclareMissing(column, tuple(codes)) if column and codes else None


def _order_levels(data: Dataset, key: str) -> Step | None:
    column = _pick("Category", data.categories, key)
    present = _levels(data, column)
    codes = intake.scale_codes(present)
    likely = sorted(codes, key=codes.__getitem__)
    levels = st.multiselect(
        "Pick the levels in their new order", present, likely, key=f"{key}{column}", wrap=True
    )
    return intake.OrderLevels(column, tuple(levels)) if column and levels else None


def _rename_levels(data: Dataset, key: str) -> Step | None:
    column = _pick("Category", data.categories, key)
    levels = st.multiselect(
        "Level to rename, or levels to merge", _levels(data, column), key=f"{key}{column}"
    )
    name = st.text_input("New name", key=key + "name").strip()
    pairs = tuple((old, name) for old in levels)
    return intake.RenameLevels(column, pairs) if column and levels and name else None


def _to_long(data: Dataset, key: str) -> Step | None:
    hint = "Columns that hold the same measurement, such as before and after. They become one column."
    columns = st.multiselect(
        "Columns to stack, in their order",
        data.usable,
        format_func=names().in_menu,
        key=key,
        help=hint,
        wrap=True,
    )
    if len(columns) < 2:
        return None
    step, key = long_step_for(data.frame, columns), f"{key}{columns}"
    value = st.text_input("Name of the stacked column", step.value, key=f"{key}value").strip()
    factors = [
        st.text_input(
            text.literal(f"Name for {listed(dict.fromkeys(levels))}"), name, key=f"{key}{name}"
        ).strip()
        for name, levels in zip(step.factors, zip(*step.levels, strict=True), strict=True)
    ]
    return replace(step, value=value, factors=tuple(factors))


def _to_wide(data: Dataset, key: str) -> Step | None:
    unit = _pick("One row for each", list(dict.fromkeys([*plain_units(data.frame), *data.usable])), key)
    others = [name for name in data.usable if name != unit]
    factors = st.multiselect(
        "One column for each level of", others, format_func=names().in_menu, key=f"{key}{unit}"
    )
    values = [name for name in data.variables if name in others and name not in factors]
    value = _pick("Holding the values of", values, key)
    return intake.ToWide(unit, tuple(factors), value) if unit and factors and value else None


_FORMS: dict[str, Callable[[Dataset, str], Step | None]] = {
    "Keep rows within a range": _keep_range,
    "Keep rows with certain levels": _keep_levels,
    "Keep only complete rows": _keep_complete,
    "Add a calculated column": _derive,
    "Treat a column as a number or a category": _change_kind,
    "Make a score from questionnaire items": items.score,
    "Number many items of one scale": items.number_items,
    "Declare missing-value codes": _declare_missing,
    "Rename a column": _rename_column,
    "Reorder levels": _order_levels,
    "Rename or merge levels": _rename_levels,
    "Stack columns (wide to long)": _to_long,
    "Spread a column (long to wide)": _to_wide,
}
