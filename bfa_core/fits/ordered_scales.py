"""Which categories are ordered scales, and the family that suits an outcome when none is named."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from bfa_core.intake.scales import scale_numbers
from bfa_core.models.columns import categories, column, holds_numbers, level_name
from bfa_core.models.families import USUAL, family_for_labels
from bfa_core.models.variables import Category, Variables, is_category


def usual_family(frame: pd.DataFrame, y: str) -> str:
    values = column(frame, y)
    if holds_numbers(values) or not is_category(values):
        return USUAL
    return family_for_labels(len(categories(frame, y)[1]), bool(scale_numbers(values)))


def with_scales(variables: Variables, frame: pd.DataFrame, names: Iterable[str]) -> Variables:
    """Those of these columns that are scales get their order and their numbers."""
    columns = dict(variables.columns)
    for name in names:
        if isinstance(one := columns[name], Category) and len(one.levels) > 2:
            numbers = {level_name(level): number for level, number in scale_numbers(frame[name]).items()}
            if set(one.levels) <= set(numbers):
                shown = tuple(level for level in numbers if level in one.levels)
                columns[name] = replace(one, shown=shown, scale_numbers=numbers)
    return replace(variables, columns=columns)
