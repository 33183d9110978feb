"""The answers of common English rating scales."""

from collections.abc import Iterable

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
# For each scale, the number of each label.
KNOWN_SCALES = [
    {label.strip(): code for code, labels in enumerate(scale.split("|"), 1) for label in labels.split(",")}
    for scale in _SCALES
]


def are_ratings(labels: Iterable[str]) -> bool:
    """Whether most of them are answers on one scale."""
    words = {label.casefold() for label in labels}
    return any(2 * len(words & scale.keys()) > len(words) for scale in KNOWN_SCALES)
