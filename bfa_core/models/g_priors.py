"""A normal regression restated under the default priors of R's BayesFactor (Rouder and others, 2012).

A term's effects sum to zero, and are normal with variance g times sigma². Each g is inverse-gamma(½, r²/2),
which makes an effect Cauchy with scale r. The intercept is flat, and so is log sigma.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import prod, sqrt

import numpy as np
from scipy.linalg import block_diag, helmert

from bfa_core.arrays import Floats, Integers
from bfa_core.models.cells import Nesting
from bfa_core.models.model import RegressionModel
from bfa_core.models.pooling import every_slope
from bfa_core.models.terms.departures import Bend, Departure, Square
from bfa_core.models.variables import Category, Column, Numeric, Values
from bfa_core.wording import crossed

type Names = tuple[str, ...]

# The scales r. That for categories is also √2/2 for the standardised difference between two groups.
CATEGORY_SCALE, NUMBER_SCALE, MEAN_SCALE, UNIT_SCALE = 0.5, sqrt(2) / 4, sqrt(2) / 2, 1.0
ROWS_PER_BEND = 10


@dataclass(frozen=True, eq=False)
class Effects:
    """The product of some columns, with each category as orthonormal contrasts. With none, a constant."""

    columns: tuple[Column, ...]
    nested: Sequence[Nesting] = ()
    curve: Departure | None = None  # what a number has beside its straight line

    @property
    def title(self) -> str:
        return crossed(one.name for one in self.columns) or "mean"

    @property
    def has_numbers(self) -> bool:
        return any(isinstance(one, Numeric) for one in self.columns)

    @cached_property
    def _contrasts(self) -> dict[Category, Floats]:
        return {one: _contrasts(one, self.nested) for one in self.columns if isinstance(one, Category)}

    @property
    def size(self) -> int:
        return prod(one.shape[1] for one in self._contrasts.values()) + (self.curve.size if self.curve else 0)

    def at(self, rows: slice, count: int) -> Floats:
        """Over (rows, effects)."""
        matrix = np.ones((count, 1))
        for one in self.columns:
            if isinstance(one, Numeric):
                matrix = matrix * (one.values[rows, None] - one.mean) / one.sd
            else:
                matrix = (matrix[:, :, None] * self._contrasts[one][one.codes[rows], None]).reshape(count, -1)
        if self.curve:
            values: Values = {one.name: one.observed(rows) for one in self.columns}
            return np.hstack([matrix, self.curve.matrix(values)])
        return matrix

    def contains(self, other: "Effects") -> bool:
        return set(other.columns) <= set(self.columns)


def _contrasts(category: Category, nested: Sequence[Nesting]) -> Floats:
    """Over (levels, contrasts). A nested category's levels are compared within their outer ones."""
    outer = [one.parents for one in nested if one.inner is category] or [
        np.zeros(len(category.levels), np.intp)
    ]
    groups: Integers = np.unique(np.array(outer), axis=1, return_inverse=True)[1].ravel()
    contrasts = block_diag(*(helmert(size).T for size in np.bincount(groups)))
    return contrasts[groups.argsort(kind="stable").argsort()]


def model_terms(model: RegressionModel) -> list[Names]:
    """Predictors, then interactions. An interaction of categories brings those within it."""
    formula, terms = model.formula, dict[Names, None]()
    for term in [*((name,) for name in formula.predictors), *formula.interactions]:
        names = sorted(term, key=formula.predictors.index)
        numbers = {name for name in names if name not in model.categories}
        parts = (part for size in range(len(names)) for part in combinations(names, size + 1))
        terms |= dict.fromkeys(part for part in parts if numbers <= set(part))
    return sorted(terms, key=lambda term: (len(term), [*map(formula.predictors.index, term)]))


def fixed_effects(model: RegressionModel) -> list[Effects]:
    columns = {**model.predictors, **{one.column.name: one.column for one in model.design.derived}}
    # Nothing shrinks a curve's finer detail here, so it only gets as much as the rows can bear.
    most = max(model.design.n // ROWS_PER_BEND, 2)
    curves: dict[Names, Departure] = {one.key: one for one in model.design.terms if isinstance(one, Square)}
    curves |= {
        one.key: one.first(most) for one in model.design.terms if isinstance(one, Bend) and one.is_clear
    }
    return [
        Effects(tuple(columns[name] for name in term), model.design.nested, curves.get(term))
        for term in model_terms(model)
    ]


def unit_effects(model: RegressionModel) -> dict[Category, list[Effects]]:
    """What varies from unit to unit: the level, and each effect that the design can show."""
    return {
        term.unit: [Effects(columns, model.design.nested) for columns in [(), *every_slope(model, term)]]
        for term in model.varying
    }
