"""Rows whose gaps were filled in several times over."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Integers, Mask
from bfa_core.errors import InputError
from bfa_core.models.columns import Rows
from bfa_core.wording import mention, phrase, quoted_list

MISSING = ("drop", "impute")


class CannotImpute(InputError):
    """The analysis could still be run on its complete rows."""


class Filled(NamedTuple):
    places: Integers  # among the rows used
    values: np.ndarray  # over (tables, places): numbers, or a category's codes


@dataclass(frozen=True)
class ImputedRows(Rows):
    """A model's columns hold the first completed table. `missing` counts only the gaps that cost a row."""

    filled: Mapping[str, Filled]
    helpers: tuple[str, ...]

    @property
    def tables(self) -> int:
        return len(next(iter(self.filled.values())).values)

    @cached_property
    def is_whole(self) -> Mask:
        whole = np.ones(len(self.used), dtype=bool)
        for one in self.filled.values():
            whole[one.places] = False
        return whole

    def whole_among(self, places: Integers) -> Integers:
        return places[self.is_whole[places]]

    def completed(self, name: str, values: np.ndarray, table: int) -> np.ndarray:
        values = values.copy()
        values[self.filled[name].places] = self.filled[name].values[table]
        return values

    @property
    def account(self) -> str:
        gaps = ", ".join(f"{len(one.places):,} in “{mention(name)}”" for name, one in self.filled.items())
        helped = f" and from {quoted_list(map(mention, self.helpers))}" if self.helpers else ""
        return phrase(
            f"{mention(super().account)} In {(~self.is_whole).sum():,} of those used, missing values "
            f"({gaps}) were imputed {self.tables} times from the model's other columns{helped}, and the "
            f"draws of the {self.tables} fits were pooled."
        )
