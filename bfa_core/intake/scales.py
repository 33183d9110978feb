"""The numbers that belong to the answers on a rating scale."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake.steps import level_values

MAX_SCALE_LEVELS = 30
_DISAGREE = "strongly disagree, completely disagree, totally disagree | disagree"
_AGREE = "agree | strongly agree, completely agree, totally agree"
_NEITHER = "neutral, neither agree nor disagree, neither, undecided"
_INDIFFERENT = "neutral, neither satisfied nor dissatisfied"
# Whole scales, from 1 up, the more common first. Labels on one rung are alternatives.
_SCALES = (
    f"{_DISAGREE} | {_NEITHER} | {_AGREE}",
    f"strongly disagree | somewhat disagree | {_NEITHER} | somewhat agree | strongly agree",
    f"{_DISAGREE} | somewhat disagree, slightly disagree, tend to disagree | {_NEITHER}"
    f" | somewhat agree, slightly agree, tend to agree | {_AGREE}",
    f"very dissatisfied | dissatisfied | {_INDIFFERENT} | satisfied | very satisfied",
    f"very dissatisfied | somewhat dissatisfied | {_INDIFFERENT} | somewhat satisfied | very satisfied",
    f"very dissatisfied | dissatisfied | somewhat dissatisfied | {_INDIFFERENT} | somewhat satisfied"
    " | satisfied | very satisfied",
    "very unlikely | unlikely | neutral | likely | very likely",
    "very unlikely | somewhat unlikely | neutral | somewhat likely | very likely",
    "very unlikely | unlikely | somewhat unlikely | neutral | somewhat likely | likely | very likely",
    "never | rarely, seldom | sometimes, occasionally | often, frequently | always, very often",
    "never | almost never | sometimes | fairly often, often | very often",
    "never | almost never | rarely, seldom | sometimes, occasionally | often, frequently"
    " | very often, almost always | always",
    "poor | fair | good | very good | excellent",
    "very poor | poor | fair, average | good | very good, excellent",
    "not at all | slightly, a little | somewhat, moderately | very, a lot | extremely",
    "low | medium, moderate | high",
    "very low | low | medium, moderate | high | very high",
    "none | mild | moderate | severe",
    "no | yes",
)
_CODES = [
    {label.strip(): code for code, labels in enumerate(scale.split("|"), 1) for label in labels.split(",")}
    for scale in _SCALES
]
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

    best = codes_on(max(_CODES, key=fit))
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
