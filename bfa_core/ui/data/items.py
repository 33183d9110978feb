"""The forms for a questionnaire's items, and the boxes that give labels their numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from bfa_core import intake
from bfa_core.errors import as_sentence
from bfa_core.fits.questionnaire import scored
from bfa_core.intake import Step
from bfa_core.intake.items import WAYS, LabelNumbers, usual_ends
from bfa_core.intake.scales import MAX_SCALE_LEVELS
from bfa_core.ui import text
from bfa_core.ui.parts import show
from bfa_core.ui.session import names, settings
from bfa_core.views.questionnaire import reliability_parts
from bfa_core.views.view import Context
from bfa_core.wording import quoted_list
from bfa_core.work.dataset import Dataset
from bfa_core.work.scales import suggested_item_numbers, unused_name

_TYPE = "Type part of their name to narrow the list, then choose all that match."


def number_boxes(suggested: Mapping[str, float | None], key: str) -> LabelNumbers:
    """Nothing until two labels have a number."""
    numbers = {}
    with st.container(horizontal=True):
        for label, number in list(suggested.items())[: 2 * MAX_SCALE_LEVELS]:
            # Only a box that starts empty can be emptied again.
            st.session_state.setdefault(box := f"{key}:{label}", number)
            numbers[label] = st.number_input(
                text.literal(label),
                value=None,
                step=1.0,
                format="%g",
                placeholder="Missing",
                key=box,
                width=150,
            )
    given = tuple((label, number) for label, number in numbers.items() if number is not None)
    if len(given) < 2:
        st.caption(
            "Give each level its number. Leave out any that is no part of the scale, such as “Don't know”."
        )
        return ()
    if blank := [label for label, number in numbers.items() if number is None]:
        text.warning(f"With no number, {quoted_list(blank)} will be missing.")
    return given


def number_items(data: Dataset, key: str) -> Step | None:
    columns = tuple(
        st.multiselect(
            "Items with the same answers",
            data.categories,
            format_func=names().in_menu,
            key=key,
            help=_TYPE,
            wrap=True,
        )
    )
    with text.problems_shown(), as_sentence("The items cannot be numbered"):
        if columns and (numbers := _item_boxes(data, columns, key)):
            return intake.NumberItems(columns, numbers)
    return None


def score(data: Dataset, key: str) -> Step | None:
    offered = [name for name in data.usable if name in data.measures or name in data.categories]
    columns = tuple(
        st.multiselect("Items", offered, format_func=names().in_menu, key=key, help=_TYPE, wrap=True)
    )
    if len(columns) < 2:
        return None
    with text.problems_shown(), as_sentence("The score cannot be made"):
        is_worded = any(name in data.categories for name in columns)
        numbers = _item_boxes(data, columns, key) if is_worded else ()
        if numbers or not is_worded:
            step = _scoring(data, intake.Score("", columns, numbers=numbers), key)
            found = data.remembered("score", step, lambda: scored(data.frame, step))
            show(reliability_parts(step.name, found, Context(data, settings()).interval), "score")
            return step
    return None


def _item_boxes(data: Dataset, columns: Sequence[str], key: str) -> LabelNumbers:
    suggested = data.remembered("items", columns, lambda: suggested_item_numbers(data, columns))
    # A further item can show that the scale is another one, and then the boxes start afresh.
    return number_boxes(suggested, f"{key}{suggested}")


def _scoring(data: Dataset, step: intake.Score, key: str) -> intake.Score:
    count = len(step.columns)
    hint = "Items that are worded the other way round, so that a high answer means a low score."
    # Its options follow the items, so only the choices that are still among them are kept.
    box = f"{key}reversed"
    st.session_state[box] = [one for one in st.session_state.get(box, []) if one in step.columns]
    turned = tuple(
        st.multiselect(
            "Reversed items",
            step.columns,
            format_func=names().in_menu,
            key=box,
            help=hint,
            placeholder="None",
            wrap=True,
        )
    )
    ends = None
    with st.container(horizontal=True):
        how = st.selectbox("Score", WAYS, format_func=str.capitalize, key=f"{key}how", width=110)
        hint = "A row with fewer gets no score. With gaps, a sum is the mean times the number of items."
        least = st.number_input("Least answered", 1, count, count, key=f"{key}{count}", help=hint, width=150)
        if turned:
            usual = data.remembered("ends", step, lambda: usual_ends(step.answers(data.frame)))
            low, high = (
                st.number_input(label, value=end, step=1.0, format="%g", key=f"{key}{label}{end}", width=120)
                for label, end in zip(("Lowest answer", "Highest answer"), usual, strict=True)
            )
            ends = low, high
    suggested = unused_name(data, "score")
    name = st.text_input("Name of the new column", placeholder=suggested, key=key + "name").strip()
    return replace(step, name=name or suggested, reversed=turned, how=how, least=least, ends=ends)
