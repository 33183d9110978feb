"""The numbers to suggest for a column's levels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, count

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake import OrderLevels, RenameLevels, prepare, scale_codes
from bfa_core.intake.categories import natural_order
from bfa_core.intake.items import item_labels, without_absent_middle
from bfa_core.intake.steps import levels_of
from bfa_core.work.dataset import Dataset

MAX_LEVELS_OF_AN_ITEM = 11


def suggested_numbers(data: Dataset, column: str) -> dict[str, float | None]:
    """Every label, lowest first. Those that a filter hides count too, since it may be undone."""
    labels = list(levels_of(_unfiltered(data), column).cat.categories)
    first_names = _first_names(data, labels)
    others = _labels_of_each_item(data)
    by_first_name = scale_codes(list(first_names.values()), others)
    codes = max(
        scale_codes(labels, others),
        {label: by_first_name[first] for label, first in first_names.items() if first in by_first_name},
        key=len,
    )
    if not codes and _was_ordered(data, column, pd.Index(first_names.values())):
        codes = {label: place for place, label in enumerate(labels, 1)}
    return _lowest_first(labels, codes)


def suggested_item_numbers(data: Dataset, columns: Sequence[str]) -> dict[str, float | None]:
    """The same for several items that share their answers. Those that are numbers already add nothing."""
    frame = _unfiltered(data)
    labels = item_labels(frame, columns)
    fullest = max(columns, key=lambda name: len(item_labels(frame, [name])))
    own = {label: one for label, one in suggested_numbers(data, fullest).items() if one is not None}
    codes = max(scale_codes(labels, _labels_of_each_item(data)), own, key=len)
    return _lowest_first(labels, without_absent_middle(codes, frame, columns))


def unused_name(data: Dataset, name: str) -> str:
    names = chain([name], (f"{name} {number}" for number in count(2)))
    return next(one for one in names if one not in data.frame.columns)


def _unfiltered(data: Dataset) -> pd.DataFrame:
    with suppress(InputError):
        return prepare(data.table.frame, [step for step in data.steps if not step.is_filter]).frame
    return data.frame


def _labels_of_each_item(data: Dataset) -> list[list[str]]:
    return [
        [str(label) for label in values.cat.categories]
        for _, values in data.table.frame.select_dtypes("category").items()
        if len(values.cat.categories) <= MAX_LEVELS_OF_AN_ITEM
    ]


def _lowest_first(labels: Sequence[str], codes: Mapping[str, float]) -> dict[str, float | None]:
    ranked = sorted(labels, key=lambda label: codes.get(label, float("inf")))
    return {label: float(codes[label]) if label in codes else None for label in ranked}


def _first_names(data: Dataset, labels: list[str]) -> dict[str, str]:
    """What each label was called in the file."""
    names = {label: label for label in labels}
    for step in reversed(data.steps):
        if isinstance(step, RenameLevels):
            earlier = {new.strip(): old for old, new in step.names}
            names = {label: earlier.get(name, name) for label, name in names.items()}
    return names


def _was_ordered(data: Dataset, column: str, first_names: pd.Index) -> bool:
    """Labels are in alphabetical order unless the file or the visitor has given them another."""
    if any(isinstance(step, OrderLevels) and step.column == column for step in data.steps):
        return True
    merged = any(isinstance(step, RenameLevels) for step in data.steps)
    return not merged and list(first_names) != sorted(first_names, key=natural_order)
