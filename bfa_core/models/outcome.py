"""A column in its role as the outcome."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.models.columns import level_name
from bfa_core.models.variables import Column, Numeric

_NEGATIVE_WORDS = {"no", "n", "false", "fail", "failed", "absent", "negative", "none", "control", "0"}


@dataclass(frozen=True, eq=False)
class Levels:
    """Of an ordinal or unordered outcome, in order."""

    names: tuple[str, ...]
    positions: Integers  # each row's level
    stored: np.ndarray  # the column's code or number for each
    numbers: Floats  # what each counts as in the outcome's values

    def counting(self, event: str) -> Self:
        """With one level as 1, and the others as 0."""
        return replace(self, numbers=np.array([float(name == event) for name in self.names]))


@dataclass(frozen=True, eq=False)
class Outcome(Numeric):
    """What a family makes of a column: the amounts themselves, events as 1, or counts per unit of `size`."""

    column: Column
    size: Numeric | None = None  # trials or exposure
    event: str | None = None
    stored_as: tuple[float, float] | None = None  # the column's code or number without the event, and with
    linked: bool = False  # if so the coefficients are on a link's scale, which is never standardised
    levels: Levels | None = None

    @property
    def modelled(self) -> Floats:
        """What the family's kernel reads."""
        return self.levels.positions.astype(float) if self.levels else self.to_fitted(self.values)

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
        """A result on the fitted scale, as the value that later equations read. Events are Boolean.

        Levels are their positions or, along a further first axis, their chances.
        """
        if self.levels and result.ndim < 3:
            return self.levels.stored[result]
        if self.levels:
            stored = self.levels.stored
            return (
                np.tensordot(stored, result, 1)
                if isinstance(self.column, Numeric)
                else result[stored.argsort()]
            )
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
        f"“{name}” holds text with {labels:,} different labels, so it needs the ordinal or unordered family. "
        "Or, on the Data page, merge its levels into two or treat it as a number."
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
