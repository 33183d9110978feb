"""What a correlation takes as independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from bfa_core.models.columns import Rows
from bfa_core.models.correlation.exclusion import RowsAfterExclusion
from bfa_core.wording import PossibleUnits, mention, phrase, quoted_list


@dataclass(frozen=True)
class Basis:
    sentence: str = "Rows were taken as independent."  # for a methods section
    counted: str = ""  # what n is a count of, unless it is plain rows
    clusters: tuple[str, ...] = ()
    time: str | None = None
    of_changes: bool = False  # the pairs are changes from one time to the next
    possible_units: tuple[str, ...] = ()  # columns that were not used, though their rows are alike
    weight: float = 1.0  # how much of an independent row each one is worth


def possible_units_notice(names: Sequence[str]) -> str:
    return phrase(
        f"Rows with the same {quoted_list(map(mention, names), 'or', most=3)} are alike. If that column "
        "names units, such as people or sites, group the rows by it, or the interval is too narrow.",
        PossibleUnits,
    )


@dataclass(frozen=True)
class DerivedRows(RowsAfterExclusion):
    """Pairs that stand for the table's rows. Each has the label of one of them."""

    told: str

    @classmethod
    def of(cls, source: Rows, used: pd.Index, excluded: pd.DataFrame, how: str) -> Self:
        return cls(used, source.total, source.missing, excluded, phrase(f"{mention(source)} {mention(how)}"))

    def __str__(self) -> str:
        return self.told
