"""The numbers that belong to the answers on a rating scale."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake.steps import level_values
from bfa_core.rating_words import KNOWN_SCALES

MAX_SCALE_LEVELS = 30
# As in "1 - Not at all", "5 = Very much" and "Agree (4)", but not a band such as "18 - 24" or "3 or more".
_OWN_CODE = re.compile(r"\(?([-+]?\d+)\s*[-–=:.)(]\s*[^\W\d].*|\D+[(=]\s*([-+]?\d+)\)?")


def scale_codes(labels: Sequence[str], other_items: Iterable[Sequence[str]] = ()) -> dict[str, float]:
    """The number of each label that has one: written in it, or its place on a common English scale.

    An answer that nobody chose leaves its number unused. Where several scales fit, the labels of the
    table's `other_items` decide.
    """
    if own := _own_codes(labels):
        return own
    others = [{label.casefold() for label in item} for item in other_items]

    def codes_on(scale: dict[str, int]) -> dict[str, float]:
        return {label: scale[label.casefold()] for label in labels if label.casefold() in scale}

    def fit(scale: dict[str, int]) -> tuple[int, int]:
        return len(set(codes_on(scale).values())), sum(item <= scale.keys() for item in others)

    best = codes_on(max(KNOWN_SCALES, key=fit))
    return best if len(best) >= max(2, len(labels) / 2) else {}


def scale_numbers(values: pd.Series) -> dict[Any, float]:
    """Each level's number, lowest first, for an ordered category or a worded scale. Otherwise {}."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        return {level: float(place) for place, level in enumerate(values.cat.categories, 1)}
    if pd.api.types.is_numeric_dtype(values) or values.head(1000).nunique() > MAX_SCALE_LEVELS:
        return {}
    labels = list(values.dropna().unique())
    if len(labels) > MAX_SCALE_LEVELS or not all(isinstance(label, str) for label in labels):
        return {}
    # Bare numerals are in a category only if someone has said that they are no amounts.
    codes = scale_codes(labels) if any(letter.isalpha() for letter in "".join(labels)) else {}
    return dict(sorted(codes.items(), key=lambda pair: pair[1])) if len(codes) == len(labels) else {}


def written_code(label: str) -> str | None:
    found = _OWN_CODE.fullmatch(label)
    return found and next(filter(None, found.groups()))


def _own_codes(labels: Sequence[str]) -> dict[str, float]:
    written = [written_code(label) or label for label in labels]
    try:
        values = level_values(pd.Index(written))
    except InputError:
        return {}
    codes = {label: float(value) for label, value in zip(labels, values, strict=True) if np.isfinite(value)}
    return codes if len(codes) >= 2 else {}
