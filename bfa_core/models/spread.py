"""Which groups of rows have a sigma of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bfa_core.arrays import Integers
from bfa_core.models.design import Category, Design, cell_codes, cell_name
from bfa_core.models.distributions import NearPooled
from bfa_core.models.least_squares import LeastSquares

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

    def prior(self, data: LeastSquares) -> NearPooled:
        """Centred on the pooled SD, unless a group shows that it is far quieter than that."""
        pooled = np.sqrt(data.rss / data.degrees_of_freedom)
        own = np.sqrt(np.bincount(self.codes, data.residuals**2) / np.maximum(self.counts - 1, 1))
        # One or two rows, or tied values, say next to nothing about a spread, so they lean on the others.
        silent = (self.counts < 3) | (own < 1e-7 * pooled)
        return NearPooled(np.where(silent, pooled, np.minimum(pooled, 3 * own)), np.where(silent, 4.0, 0.5))

    def would_mislead(self, design: Design, data: LeastSquares) -> bool:
        """Whether weighting groups by their precision moves a coefficient further than chance would.

        If so (Hausman's test), an effect differs between groups, and the quiet groups would speak for all.
        """
        if len(design.terms) == 1:
            return False
        prior = self.prior(data)
        squares = np.bincount(self.codes, data.residuals**2) + prior.weights * prior.scales**2
        variances = (squares / (self.counts - 1 + prior.weights))[self.codes]
        basis = data.inverse_root
        precision, products, _ = design.gram(data.residuals, weights=1 / variances)
        weighted = basis @ np.linalg.pinv(basis.T @ precision @ basis, hermitian=True) @ basis.T
        plain = basis @ basis.T
        unweighted = plain @ design.gram(data.residuals, weights=variances)[0] @ plain
        by_chance = ndtri(0.005 / design.size) ** 2 * np.diag(unweighted - weighted)
        return bool(((weighted @ products) ** 2 > np.maximum(by_chance, np.diag(weighted) + 1e-20)).any())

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
