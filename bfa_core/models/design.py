"""The terms of a linear predictor, side by side. Their matrix is only built a block of rows at a time."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.models.cells import Nesting, made_to_agree, nestings
from bfa_core.models.derived import Derived
from bfa_core.models.terms.base import Basis, Term
from bfa_core.models.variables import Category, Column, Numeric, Setting, Values, at_points, width_of

BLOCK_ROWS = 16_384
KEPT_CELLS = 100_000  # a matrix this small is built only once
ALL = slice(None)


class Block:
    """Some terms' part of the design matrix: dense where a row uses every coefficient, else sparse."""

    def __init__(self, bases: Sequence[tuple[slice, Basis]], width: int, size: int) -> None:
        dense = [(span, basis.weights) for span, basis in bases if basis.positions is None]
        self.columns = np.array([i for span, _ in dense for i in range(span.start, span.stop)], dtype=np.intp)
        self.dense = _stacked([weights for _, weights in dense], width, float)  # (columns, points)
        self.sparse = None
        if indexed := [(span.start + at, weights) for span, (weights, at) in bases if at is not None]:
            positions = _stacked([at for at, _ in indexed], width, np.intp).T
            weights = _stacked([weights for _, weights in indexed], width, float).T
            starts = np.arange(0, weights.size + 1, weights.shape[1])
            self.sparse = sparse.csr_array((weights.ravel(), positions.ravel(), starts), shape=(width, size))


def _stacked(parts: Sequence[np.ndarray], width: int, dtype: type) -> np.ndarray:
    stacked: np.ndarray = np.empty((sum(map(len, parts)), width), dtype)
    start = 0
    for part in parts:
        stacked[start : start + len(part)] = part[:, 0]
        start += len(part)
    return stacked


class Design:
    def __init__(self, terms: Sequence[Term], n: int, derived: Sequence[Derived] = ()) -> None:
        self.terms, self.n, self.derived = tuple(terms), n, tuple(derived)
        ends = np.cumsum([term.size for term in terms]).tolist()
        self.size: int = ends[-1]
        self.spans = {term: slice(end - term.size, end) for term, end in zip(terms, ends, strict=True)}
        self.predictors: dict[str, Column] = {one.name: one for term in terms for one in term.columns}
        for one in derived:
            del self.predictors[one.column.name]

    @cached_property
    def names(self) -> list[str]:
        return [name for term in self.terms for name in term.names()]

    @property
    def largest_indexed(self) -> Term:
        """Of the terms in which each row uses one coefficient."""
        return max((term for term in self.terms if not term.is_departure), key=lambda term: term.size)

    @cached_property
    def nested(self) -> list[Nesting]:
        return nestings(one for one in self.predictors.values() if isinstance(one, Category))

    def observed(self, rows: Integers | slice = ALL) -> Values:
        return {name: one.observed(rows) for name, one in self.predictors.items()}

    def at(self, settings: Mapping[str, Setting]) -> Values:
        """New points. Unset numbers take their mean; unset categories, equal shares."""
        # A dictionary, a Series and a DataFrame all have keys.
        derived = {one.column.name: one for one in self.derived if one.column.name in settings}
        if unknown := [name for name in settings.keys() if name not in self.predictors | derived]:  # noqa: SIM118
            known = ", ".join(f"“{name}”" for name in list(self.predictors)[:12]) or "none"
            raise InputError(f"“{unknown[0]}” is not a predictor in this model. It has {known}.")
        values: Values = {
            name: one.set_to(settings.get(name, one.mean if isinstance(one, Numeric) else None))
            for name, one in self.predictors.items()
        }
        values |= {one.stated_key: one.column.set_to(settings[name]) for name, one in derived.items()}
        if len({one.shape[-1] for one in values.values()} - {1}) > 1:
            raise InputError("Give each predictor one value, or the same number of values as the others.")
        return made_to_agree(values, self.nested, settings.keys())

    def times(self, coefficients: Floats, values: Values) -> Floats:
        """The linear predictor, over (draws, points), from one row of coefficients for each draw."""
        stated = (one.stated_key for one in self.derived if one.stated_key in values)
        values = {name: values[name] for name in (*self.predictors, *stated)}
        if (width := width_of(values)) > BLOCK_ROWS:
            blocks = (at_points(values, slice(i, i + BLOCK_ROWS)) for i in range(0, width, BLOCK_ROWS))
            return np.hstack([self.times(coefficients, block) for block in blocks])
        values = self._with_derived(values)
        by_draw = [term for term in self.terms if any(values[one.name].shape[-2] > 1 for one in term.columns)]
        shared = [(span, term.basis(values)) for term, span in self.spans.items() if term not in by_draw]
        block = Block(shared, width, self.size)
        total = block.dense.T @ coefficients.T[block.columns]
        if block.sparse is not None:
            total += block.sparse @ coefficients.T
        # Each point's draws lie together, which suits sorting them, unless arrays by draw are to be added.
        total = np.ascontiguousarray(total.T) if by_draw else total.T
        for term in by_draw:
            total += term.by_draw(coefficients[:, self.spans[term]], values)
        return total

    @cached_property
    def small_matrix(self) -> Floats | None:
        return self.rows(np.arange(self.n)) if self.n * self.size <= KEPT_CELLS else None

    def rows(self, rows: Integers) -> Floats:
        """The matrix at these observed rows."""
        return np.broadcast_to(self.matrix(self.observed(rows)), (len(rows), self.size))

    def fitted(self, coefficients: Floats) -> Floats:
        """Every row's linear predictor under one vector of coefficients."""
        if self.small_matrix is not None:
            return self.small_matrix @ coefficients
        return np.broadcast_to(self.times(coefficients[None], self.observed())[0], self.n)

    def matrix(self, values: Values) -> Floats:
        """What each coefficient is multiplied by: one row for each point."""
        matrix = np.zeros((width_of(values), self.size), order="F")
        for span, (weights, positions) in self._bases(values):
            if positions is None:
                matrix[:, span] = weights[:, 0].T
            else:
                matrix[np.arange(len(matrix)), span.start + positions[:, 0]] = weights[:, 0]
        return matrix

    def mean_row(self, settings: Values, rows: Integers, weights: Floats) -> Floats:
        """The matrix at each point of `settings`, averaged over these rows' values of what is not set."""
        mean = np.zeros((width_of(settings), self.size))
        for first in range(0, len(rows), BLOCK_ROWS):
            some = slice(first, first + BLOCK_ROWS)
            observed, shares = self.observed(rows[some]), weights[some] / weights.sum()
            points = [at_points(settings, slice(i, i + 1)) for i in range(len(mean))]
            each = [self._with_derived(observed | point) for point in points]
            for term, span in self.spans.items():
                is_set = not self.read_by(term).isdisjoint(settings) or bool(self.derived)
                mean[:, span] += [term.total(values, shares) for values in (each if is_set else each[:1])]
        return mean

    def read_by(self, term: Term) -> set[str]:
        """The predictors that move it."""
        sources: dict[Column, Sequence[Column]] = {one.column: one.sources for one in self.derived}
        return {one.name for column in term.columns for one in sources.get(column, [column])}

    def sparse_matrix(self) -> sparse.csr_array:
        """The same for all the observed rows."""
        block = Block(self._bases(self.observed()), self.n, self.size)
        starts = len(block.columns) * np.arange(self.n + 1)
        entries = block.dense.T.ravel(), np.tile(block.columns, self.n), starts
        matrix = sparse.csr_array(entries, shape=(self.n, self.size))
        return matrix if block.sparse is None else matrix + block.sparse

    def gram(
        self, target: Floats, rows: Integers | None = None, weights: Floats | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """X'X, X'target and the sums of X's columns, over `rows` or all, each row with its weight."""
        if self.small_matrix is not None:
            some = ALL if rows is None else rows
            matrix = self.small_matrix[some]
            weighted = matrix.T if weights is None else matrix.T * weights[some]
            return weighted @ matrix, weighted @ target[some], weighted @ np.ones(len(matrix))
        gram, products = np.zeros((self.size, self.size)), np.zeros((self.size, 2))
        for first in range(0, self.n if rows is None else len(rows), BLOCK_ROWS):
            some = slice(first, first + BLOCK_ROWS) if rows is None else rows[first : first + BLOCK_ROWS]
            others = np.array([target[some], np.ones_like(target[some])]).T
            block = Block(self._bases(self.observed(some)), len(others), self.size)
            weighted = block.dense if weights is None else block.dense * weights[some]
            gram[block.columns[:, None], block.columns] += weighted @ block.dense.T
            products[block.columns] += weighted @ others
            if block.sparse is not None:
                indexed = block.sparse.T if weights is None else block.sparse.T * weights[some]
                cross = indexed @ block.dense.T
                gram[:, block.columns] += cross
                gram[block.columns] += cross.T
                gram += (indexed @ block.sparse).toarray()
                products += indexed @ others
        return gram, products[:, 0], products[:, 1]

    def _bases(self, values: Values) -> list[tuple[slice, Basis]]:
        values = self._with_derived(values)
        return [(span, term.basis(values)) for term, span in self.spans.items()]

    def _with_derived(self, values: Values) -> Values:
        return values | {one.column.name: one.at(values) for one in self.derived}
