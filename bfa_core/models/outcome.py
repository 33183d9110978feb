"""A column in its role as the outcome."""

from dataclasses import dataclass

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.models.columns import level_name
from bfa_core.models.variables import Column, Numeric

_NEGATIVE_WORDS = {"no", "n", "false", "fail", "failed", "absent", "negative", "none", "control", "0"}


@dataclass(frozen=True, eq=False)
class Outcome(Numeric):
    """What a family makes of a column: the amounts themselves, events as 1, or counts per unit of `size`."""

    column: Column
    size: Numeric | None = None  # trials or exposure
    event: str | None = None
    stored_as: tuple[float, float] | None = None  # the column's code or number without the event, and with
    linked: bool = False  # if so the coefficients are on a link's scale, which is never standardised

    @property
    def centre(self) -> float:
        return 0.0 if self.linked else super().centre

    @property
    def scale(self) -> float:
        return 1.0 if self.linked else super().scale

    @property
    def unit(self) -> float:
        """The size of a typical effect on it."""
        return 1.0 if self.linked else self.sd

    @property
    def sizes(self) -> Floats:
        return self.size.values if self.size else np.ones(len(self.values))

    def as_column(self, result: np.ndarray, size: Floats | float) -> np.ndarray:
        """A result on the fitted scale, as the value that later equations read. Events are Boolean."""
        if not self.stored_as:
            return result * size if self.size else self.to_own(result)
        other, event = self.stored_as
        if result.dtype == bool:
            return np.where(result, event, other)
        if isinstance(self.column, Numeric):
            return other + (event - other) * result
        return np.stack([1 - result, result] if event else [result, 1 - result])


def two_values(column: Column) -> tuple[str, str] | None:
    """The non-event and the event, if the column has exactly two values: the later one, or the "yes"."""
    if isinstance(column, Numeric):
        low, high = map(level_name, column.range)
        return (low, high) if column.two_valued and low != high else None
    return event_last(*column.shown) if len(column.shown) == 2 else None


def event_last(first: str, second: str) -> tuple[str, str]:
    return (second, first) if second.casefold() in _NEGATIVE_WORDS else (first, second)


def no_family_fits(name: str, labels: int) -> str:
    return (
        f"“{name}” holds text with {labels:,} different labels, and no family fits that as an "
        "outcome. On the Data page, merge its levels into two, or treat it as a number."
    )


def require_numbers(column: Column) -> Numeric:
    if isinstance(column, Numeric):
        return column
    if len(column.levels) > 2:
        raise InputError(no_family_fits(column.name, len(column.levels)))
    raise InputError(
        f"“{column.name}” holds text, such as “{column.shown[0][:40]}”, so it needs the yes/no (binary) "
        "family."
    )
