"""Which groups of rows have a sigma of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.models.design import Category, cell_codes, cell_name

MAX_GROUPS = 500
MIN_MEAN_ROWS = 4


@dataclass(frozen=True, eq=False)
class SpreadGroups:
    """The combinations of some categories' levels that occur in the data."""

    categories: tuple[Category, ...]
    codes: Integers  # each row's group
    levels: Integers  # (categories, groups)

    @classmethod
    def of(cls, categories: Sequence[Category]) -> Self:
        codes, cells = pd.factorize(cell_codes(categories))
        levels = np.unravel_index(cells, [len(category.levels) for category in categories])
        return cls(tuple(categories), codes, np.array(levels))

    @classmethod
    def finest(cls, categories: Sequence[Category]) -> Self | None:
        """By all the categories, less those with the most levels, until the groups are large enough."""
        kept = sorted(categories, key=lambda category: len(category.levels))[:4]
        while kept:
            groups = cls.of([category for category in categories if category in kept])
            if len(groups.counts) <= min(MAX_GROUPS, len(groups.codes) / MIN_MEAN_ROWS):
                return groups
            kept.pop()
        return None

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes)

    @property
    def prior_weights(self) -> Floats:
        """One or two rows say next to nothing about a spread, so such groups lean more on the others."""
        return np.where(self.counts < 3, 4.0, 0.5)

    def _cells(self) -> list[list[str]]:
        return [[c.levels[i] for c, i in zip(self.categories, cell, strict=True)] for cell in self.levels.T]

    @cached_property
    def names(self) -> list[str]:
        return [f"sigma[{cell_name(self.categories, cell)}]" for cell in self._cells()]

    @property
    def shown_names(self) -> list[str]:
        places = [
            [c.shown.index(v) for c, v in zip(self.categories, cell, strict=True)] for cell in self._cells()
        ]
        return [name for _, name in sorted(zip(places, self.names, strict=True))]
