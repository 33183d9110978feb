"""The intercept, slopes, levels and their interactions.

Categories use index coding: a term with categories has one coefficient for each level, or for each
combination of levels, and a row uses exactly one of them.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from math import prod, sqrt
from typing import Self

import numpy as np

from bfa_core.models.terms.base import Basis, Term, subscripted
from bfa_core.models.variables import Column, Ids, Values, cell_code_source, cell_name


class Fixed(Term):
    """The product of its numeric columns, times one coefficient for each cell of its categories."""

    @classmethod
    def build(cls, predictors: Sequence[Column], interactions: Sequence[Sequence[Column]]) -> list[Self]:
        terms = [cls.of(columns) for columns in [(), *((one,) for one in predictors), *interactions]]
        split = [term for term in terms if term.categories]
        kept = [term for term in terms if not any(one._replaces(term) for one in split)]
        return sorted(kept, key=lambda term: len(term.numerics))

    def _replaces(self, other: Self) -> bool:
        """A coefficient for each level takes the place of the one that all levels would share."""
        return other.numerics == self.numerics and set(other.categories) < set(self.categories)

    @property
    def size(self) -> int:
        return prod(len(category.levels) for category in self.categories)

    def basis(self, values: Values) -> Basis:
        factors = [column.to_fitted(values[column.name])[None] for column in self.numerics]
        weights = reduce(np.multiply, factors or [np.ones((1, 1, 1))])
        positions, is_indexed = np.zeros((1, 1, 1), dtype=np.intp), False
        for category in self.categories:
            value, count = values[category.name], len(category.levels)
            if value.ndim == 3:
                weights = np.concatenate(weights[:, None] * value)
                positions = np.concatenate(positions[:, None] * count + np.arange(count)[:, None, None])
            else:
                positions, is_indexed = positions * count + value, True
        return Basis(weights, positions if is_indexed else None)

    def source(self, ids: Ids) -> list[tuple[str, str]]:
        weight = " * ".join(one.to_fitted_code(ids[one.name]) for one in self.numerics)
        return [(cell_code_source(self.categories, ids) if self.categories else "0", weight or "1.0")]

    @property
    def symbol(self) -> str:
        return "beta" if self.numerics else "alpha"

    @property
    def name(self) -> str:
        return self._named(", ".join(str(category.name) for category in self.categories))

    def names(self, shown: bool = False) -> list[str]:
        cells = product(*(category.shown if shown else category.levels for category in self.categories))
        return [self._named(cell_name(self.categories, cell)) for cell in cells]

    def _named(self, cell: str) -> str:
        inside = " | ".join(filter(None, [" × ".join(str(column.name) for column in self.numerics), cell]))
        return f"{self.symbol}[{inside}]" if inside else self.symbol

    def latex(self, number: list[str], symbols: Ids) -> str:
        coefficient = subscripted(
            self.symbol, number + [f"{symbols[one.name]}[i]" for one in self.categories]
        )
        return coefficient + r"\," + r"\,".join(f"{symbols[one.name]}[i]" for one in self.numerics)

    @property
    def is_straight(self) -> bool:
        return len(self.columns) < 2

    @property
    def holds_levels(self) -> bool:
        return bool(self.categories) and not self.numerics

    @property
    def scale(self) -> float:
        return prod(column.scale for column in self.numerics)

    def prior_stretch(self, terms: Sequence[Term]) -> float:
        # Far from 0, what a slope adds must be open to the lower terms.
        own = set(self.numerics)
        higher = [set(other.numerics) - own for other in terms if set(other.numerics) > own]
        extra = sum(prod(column.mean / column.sd for column in columns) ** 2 for columns in higher)
        return sqrt(1 + extra) / prod(column.sd for column in self.numerics)
