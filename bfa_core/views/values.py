"""A column's values in sentences: levels, amounts with their unit, and dates."""

from bfa_core.models.variables import Setting
from bfa_core.views.numbers import plain
from bfa_core.work.names import Names


def set_to(name: str, value: Setting, names: Names) -> str:
    return value if isinstance(value, str) else names.value(name, value, plain(value, 6))


def equals(name: str, value: Setting, names: Names) -> str:
    return f"{names(name)} = {set_to(name, value, names)}"


def span_of(name: str, low: float, high: float, names: Names) -> str:
    return " to ".join(names.value(name, one, plain(one, 4)) for one in (low, high))
