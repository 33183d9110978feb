"""A regression's columns, terms and design matrix. The matrix is only ever built a block of rows at a time.

Categories use index coding: a term with categories has one coefficient for each level, or for each
combination of levels, and a row uses exactly one of them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import floor, log10, prod
from typing import Any, Self

import numpy as np
from scipy import sparse

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.models.columns import level_name

BLOCK_ROWS = 16_384
FURTHEST = 1e30  # how many SDs from its mean a column can be set before products overflow

# A number or one per point; for a category a level, one per point, or a mapping of levels to shares.
type Setting = Any


@dataclass(frozen=True, eq=False)
class Numeric:
    name: str
    values: Floats
    mean: float
    sd: float
    standardised: bool

    @property
    def centre(self) -> float:
        return self.mean if self.standardised else 0.0

    @property
    def scale(self) -> float:
        return self.sd if self.standardised else 1.0

    @property
    def unit(self) -> float:
        """The size of a typical effect on this column, in its own units."""
        return self.sd

    @cached_property
    def range(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @cached_property
    def two_valued(self) -> bool:
        return bool(((self.values == self.range[0]) | (self.values == self.range[1])).all())

    @property
    def round_step(self) -> float:
        """The power of ten just below the SD."""
        return 10.0 ** floor(log10(self.sd))

    def rounded(self, value: float) -> float:
        """To as many digits as a person would type."""
        decimals = 1 - floor(log10(self.sd))
        return round(value, min(decimals, 0) if not (self.values[:1000] % 1).any() else decimals)

    def at_rows(self, rows: Integers) -> Floats:
        return self.values[rows]

    def held_at(self, setting: Setting) -> Self:
        return replace(self, values=np.broadcast_to(self.points(setting)[0], len(self.values)))

    def points(self, setting: Setting) -> Floats:
        """The checked value at each point."""
        try:
            values = np.array(setting, dtype=float, ndmin=1)
        except (TypeError, ValueError, OverflowError):
            values = np.empty(0)
        if values.ndim > 1 or not values.size or not np.isfinite(values).all():
            raise InputError(f"“{self.name}” must be set to finite numbers, not {setting!r}.")
        if np.abs(values - self.mean).max() > FURTHEST * self.sd:
            raise InputError(f"“{self.name}” is set too far from its values to compute with. Set it nearer.")
        return values

    def to_fitted(self, values: Any) -> Floats:
        return (values - self.centre) / self.scale

    def to_own(self, values: Any) -> Floats:
        return self.centre + self.scale * values


@dataclass(frozen=True, eq=False)
class Category:
    """Levels are numbered as they first appear, so renaming or reordering them changes no draw."""

    name: str
    codes: Integers
    levels: tuple[str, ...]
    shown: tuple[str, ...]  # the same levels in the user's order

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.levels, np.bincount(self.codes).tolist(), strict=True))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {level: position for position, level in enumerate(self.levels)}

    def at_rows(self, rows: Integers) -> list[str]:
        return [self.levels[code] for code in self.codes[rows]]

    def held_at(self, setting: Setting) -> Self:
        return replace(self, codes=np.broadcast_to(self.shares(setting).argmax(), len(self.codes)))

    def position(self, level: object) -> int:
        if (name := level_name(level)) not in self._positions:
            known = ", ".join(f"“{one}”" for one in self.shown[:10])
            raise InputError(f"“{self.name}” has no level “{name}” in the rows used. It has {known}.")
        return self._positions[name]

    def shares(self, setting: Setting) -> Floats:
        """One row per point, holding the weight of each level. None weights all levels equally."""
        if setting is None:
            setting = dict.fromkeys(self.levels, 1)
        if isinstance(setting, Mapping):
            shares = np.zeros((1, len(self.levels)))
            shares[0, [self.position(level) for level in setting]] = list(setting.values())
            if not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
                raise InputError(
                    f"The shares of the levels of “{self.name}” must be 0 or more, and not all 0."
                )
            return shares / shares.sum()
        positions = [self.position(level) for level in np.array(setting, object, ndmin=1)]
        if not positions:
            raise InputError(f"“{self.name}” must be set to at least one level.")
        return 1.0 * (np.arange(len(self.levels)) == np.array(positions)[:, None])


@dataclass(frozen=True, eq=False)
class Term:
    """The product of its numeric columns, times one coefficient for each cell of its categories."""

    numerics: tuple[Numeric, ...]
    categories: tuple[Category, ...]

    @property
    def symbol(self) -> str:
        return "beta" if self.numerics else "alpha"

    @property
    def size(self) -> int:
        return prod(len(category.levels) for category in self.categories)

    @property
    def columns(self) -> tuple[Numeric | Category, ...]:
        return (*self.numerics, *self.categories)

    @property
    def title(self) -> str:
        return " × ".join(str(column.name) for column in self.columns)

    @property
    def name(self) -> str:
        """What a prior for all of this term's coefficients is called."""
        return self._named(", ".join(str(category.name) for category in self.categories))

    def names(self, shown: bool = False) -> list[str]:
        cells = product(*(category.shown if shown else category.levels for category in self.categories))
        return [self._named(cell_name(self.categories, cell)) for cell in cells]

    def _named(self, cell: str) -> str:
        inside = " | ".join(filter(None, [" × ".join(str(column.name) for column in self.numerics), cell]))
        return f"{self.symbol}[{inside}]" if inside else self.symbol


def cell_name(categories: Sequence[Category], levels: Sequence[str]) -> str:
    return ", ".join(f"{category.name}={level}" for category, level in zip(categories, levels, strict=True))


def cell_codes(categories: Sequence[Category], rows: slice | Integers = slice(None)) -> Integers:
    sizes = [len(category.levels) for category in categories]
    return np.asarray(np.ravel_multi_index([category.codes[rows] for category in categories], sizes))


class Design:
    def __init__(self, terms: Sequence[Term], n: int) -> None:
        self.terms, self.n = tuple(terms), n
        ends = np.cumsum([term.size for term in terms]).tolist()
        self.size: int = ends[-1]
        self.spans = {term: slice(end - term.size, end) for term, end in zip(terms, ends, strict=True)}
        self._plain = [term for term in terms if not term.categories]
        self._plain_columns = np.array([self.spans[term].start for term in self._plain], dtype=np.intp)
        self._indexed = [term for term in terms if term.categories]

    @cached_property
    def names(self) -> list[str]:
        return [name for term in self.terms for name in term.names()]

    def held_at(self, settings: Mapping[str, Setting]) -> "Design":
        """The same rows, with these predictors each set to one value."""

        def held[T: (Numeric, Category)](columns: tuple[T, ...]) -> tuple[T, ...]:
            return tuple(one.held_at(settings[one.name]) if one.name in settings else one for one in columns)

        return Design([Term(held(term.numerics), held(term.categories)) for term in self.terms], self.n)

    def values(self, terms: Sequence[Term], rows: slice | Integers) -> Floats:
        """What each term's coefficient is multiplied by: one row per term."""
        values = np.ones((len(terms), self._count(rows)))
        for row, term in zip(values, terms, strict=True):
            for column in term.numerics:
                row *= column.to_fitted(column.values[rows])
        return values

    def columns(self, terms: Sequence[Term], rows: slice | Integers) -> Integers:
        """Which coefficient each observation uses: one row per term."""
        zeros = np.zeros(self._count(rows), dtype=np.intp)
        cells = [cell_codes(term.categories, rows) if term.categories else zeros for term in terms]
        return np.array([self.spans[term].start + one for term, one in zip(terms, cells, strict=True)])

    def gram(
        self, target: Floats, rows: Integers | None = None, weights: Floats | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """X'X, X'target and the sums of X's columns, over `rows` or all, each row with its weight."""
        gram, products = np.zeros((self.size, self.size)), np.zeros((self.size, 2))
        plain = self._plain_columns
        for block in self._blocks(rows):
            dense = self.values(self._plain, block)
            others = np.array([target[block], np.ones(dense.shape[1])]).T
            weighted = dense if weights is None else dense * weights[block]
            gram[plain[:, None], plain] += weighted @ dense.T
            products[plain] += weighted @ others
            if self._indexed:
                unweighted = self._sparse(block)
                indexed = unweighted.T if weights is None else unweighted.T * weights[block]
                cross = indexed @ dense.T
                gram[:, plain] += cross
                gram[plain] += cross.T
                gram += (indexed @ unweighted).toarray()
                products += indexed @ others
        return gram, products[:, 0], products[:, 1]

    def times(self, coefficients: Floats, rows: Integers | None = None) -> Floats:
        """X @ coefficients, for one vector of them or for one column per draw."""
        parts = []
        for block in self._blocks(rows):
            part = self.values(self._plain, block).T @ coefficients[self._plain_columns]
            parts.append(part + self._sparse(block) @ coefficients if self._indexed else part)
        return np.concatenate(parts)

    def at(self, settings: Mapping[str, Setting]) -> Floats:
        """Rows of X for new points. Unset numbers take their mean; unset categories, equal shares."""
        points, blocks = self._points(settings), []
        for term in self.terms:
            block = np.ones((1, 1))
            for column in term.numerics:
                block = block * points[column.name]
            for category in term.categories:
                outer = block[:, :, None] * points[category.name][:, None]
                block = outer.reshape(len(outer), -1)
            blocks.append(block)
        count = max(map(len, blocks))
        return np.hstack([np.broadcast_to(block, (count, block.shape[1])) for block in blocks])

    def _points(self, settings: Mapping[str, Setting]) -> dict[str, Floats]:
        """Each predictor's fitted value or shares, in one row for each point or one for all."""
        predictors = {one.name: one for term in self.terms for one in term.columns}
        # A dictionary, a Series and a DataFrame all have keys.
        if unknown := [name for name in settings.keys() if name not in predictors]:  # noqa: SIM118
            known = ", ".join(f"“{name}”" for name in list(predictors)[:12]) or "none"
            raise InputError(f"“{unknown[0]}” is not a predictor in this model. It has {known}.")
        points = {
            name: one.to_fitted(one.points(settings.get(name, one.mean)))[:, None]
            if isinstance(one, Numeric)
            else one.shares(settings.get(name))
            for name, one in predictors.items()
        }
        if len({len(one) for one in points.values()} - {1}) > 1:
            raise InputError("Give each predictor one value, or the same number of values as the others.")
        return points

    def _count(self, rows: slice | Integers) -> int:
        return len(range(self.n)[rows]) if isinstance(rows, slice) else len(rows)

    def _blocks(self, rows: Integers | None) -> Iterator[slice | Integers]:
        for first in range(0, self.n if rows is None else len(rows), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            yield block if rows is None else rows[block]

    def _sparse(self, rows: slice | Integers) -> sparse.csr_array:
        values, columns = self.values(self._indexed, rows).T, self.columns(self._indexed, rows).T
        starts = np.arange(0, values.size + 1, len(self._indexed))
        return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(len(values), self.size))
