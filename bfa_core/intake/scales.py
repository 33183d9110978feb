"""The order of the answers on common rating scales."""

from collections.abc import Sequence

from bfa_core.intake.categories import natural_order

# From low to high. Labels on one rung are alternatives, and a scale need not use every rung.
_SCALES = (
    "strongly disagree, completely disagree, totally disagree | disagree | somewhat disagree, "
    "slightly disagree,"
    " tend to disagree | neutral, neither agree nor disagree, neither, undecided | somewhat agree,"
    " slightly agree, tend to agree | agree | strongly agree, completely agree, totally agree",
    "very dissatisfied | dissatisfied | somewhat dissatisfied | neutral, neither satisfied nor dissatisfied"
    " | somewhat satisfied | satisfied | very satisfied",
    "very unlikely | unlikely | somewhat unlikely | neutral | somewhat likely | likely | very likely",
    "never | almost never | rarely, seldom | sometimes, occasionally | often, frequently | very often"
    " | almost always | always",
    "very poor | poor | fair, average | good | very good | excellent",
    "not at all | slightly, a little | somewhat, moderately | very, a lot | extremely",
    "very low | low | medium, moderate | high | very high",
    "none | mild | moderate | severe",
    "no | yes",
)
_RUNGS = [
    {label.strip(): rung for rung, labels in enumerate(scale.split("|")) for label in labels.split(",")}
    for scale in _SCALES
]


def likely_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from low to high, if someone has ordered them or all are answers on one known scale."""
    if list(levels) != sorted(levels, key=natural_order):
        return list(levels)
    for rungs in _RUNGS:
        places = {rungs.get(level.casefold(), -1): level for level in levels}
        if -1 not in places and len(places) == len(levels):
            return [places[rung] for rung in sorted(places)]
    return None
