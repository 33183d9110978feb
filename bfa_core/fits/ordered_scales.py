"""Which categories are ordered scales, and the family that suits an outcome when none is named."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from bfa_core.errors import is_number
from bfa_core.intake.scales import scale_numbers
from bfa_core.models.columns import categories, column, holds_numbers, level_name
from bfa_core.models.families import USUAL, family_for_labels
from bfa_core.models.variables import Category, Variables, is_category


def usual_family(frame: pd.DataFrame, y: str) -> str:
    values = column(frame, y)
    if holds_numbers(values) or not is_category(values):
        return USUAL
    return family_for_labels(len(categories(frame, y)[1]), bool(scale_numbers(values)))


def _numbers_of(values: pd.Series) -> dict[str, float]:
    """Ordered levels that are rising numbers count as themselves."""
    places = scale_numbers(values)
    are_numbers = all(map(is_number, places)) and list(places) == sorted(places)
    return {level_name(level): float(level if are_numbers else place) for level, place in places.items()}


def with_scales(variables: Variables, frame: pd.DataFrame, names: Iterable[str]) -> Variables:
    """Those of these columns that are scales get their order and their numbers."""
    columns = dict(variables.columns)
    for name in names:
        if isinstance(one := columns[name], Category) and len(one.levels) > 2:
            numbers = _numbers_of(frame[name])
            if set(one.levels) <= set(numbers):
                shown = tuple(level for level in numbers if level in one.levels)
                columns[name] = replace(one, shown=shown, scale_numbers=numbers)
    return replace(variables, columns=columns)
