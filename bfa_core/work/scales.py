"""The numbers to suggest for a column's levels."""

from contextlib import suppress

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake import OrderLevels, RenameLevels, prepare, scale_codes
from bfa_core.intake.categories import natural_order
from bfa_core.intake.steps import levels_of
from bfa_core.work.dataset import Dataset

MAX_LEVELS_OF_AN_ITEM = 11


def suggested_numbers(data: Dataset, column: str) -> dict[str, float | None]:
    """Every label, lowest first. Those that a filter hides count too, since it may be undone."""
    frame = data.frame
    with suppress(InputError):
        frame = prepare(data.table.frame, [step for step in data.steps if not step.is_filter]).frame
    labels = list(levels_of(frame, column).cat.categories)
    first_names = _first_names(data, labels)
    others = [
        [str(label) for label in values.cat.categories]
        for _, values in data.table.frame.select_dtypes("category").items()
        if len(values.cat.categories) <= MAX_LEVELS_OF_AN_ITEM
    ]
    by_first_name = scale_codes(list(first_names.values()), others)
    codes = max(
        scale_codes(labels, others),
        {label: by_first_name[first] for label, first in first_names.items() if first in by_first_name},
        key=len,
    )
    if not codes and _was_ordered(data, column, pd.Index(first_names.values())):
        codes = {label: place for place, label in enumerate(labels, 1)}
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
