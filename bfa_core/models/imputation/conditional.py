"""One column's regression on the earlier ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline, PPoly

from bfa_core.arrays import Floats, Integers
from bfa_core.models.derived import Derived
from bfa_core.models.imputation.kinds import Kind
from bfa_core.models.imputation.latent import Inputs, Latent

type State = Mapping[str, Floats]  # some rows' values now. A category holds its codes


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    values: Floats  # NaN in the gaps
    levels: int = 0  # if it is a category
    unit: Integers | None = None  # each row's, if it has one value in each of these units

    @cached_property
    def gaps(self) -> Integers:
        return np.flatnonzero(np.isnan(self.values))

    @cached_property
    def seen(self) -> Floats:
        return np.delete(self.values, self.gaps)

    @cached_property
    def _moments(self) -> tuple[float, float]:
        return float(self.seen.mean()), float(self.seen.std()) or 1.0

    def coded(self, values: Floats) -> Floats:
        """Standardised or, for a category, a column for each level but the first."""
        if self.levels:
            return (values[:, None] == np.arange(1, self.levels)) - 1 / self.levels
        return ((values - self._moments[0]) / self._moments[1])[:, None]

    def spline(self, size: int) -> PPoly:
        """A natural cubic basis, which goes on straight beyond its ends."""
        knots = np.unique(np.quantile(self.seen, np.linspace(0.02, 0.98, size)))
        knots = knots if len(knots) > 1 else np.array([self.seen.min(), self.seen.max()])
        spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
        ends, reach, flat = knots[[0, -1]], np.ptp(knots), np.zeros(len(knots))
        (first, last), (before, after) = spline(ends), spline(ends, 1)
        pieces = [
            np.array([flat, flat, before, first - reach * before]),
            *spline.c.swapaxes(0, 1),
            np.array([flat, flat, after, last]),
        ]
        return PPoly(np.stack(pieces, axis=1), np.r_[ends[0] - reach, knots, ends[1] + reach])


@dataclass(eq=False)
class Conditional:
    target: Variable
    kind: Kind
    sizes: Floats
    terms: Sequence[Sequence[Variable]]  # each is the product of its columns
    bends: Mapping[Variable, PPoly]
    squares: Sequence[Variable]
    spread: Sequence[Variable]
    effects: Sequence[tuple[Integers, Sequence[Variable]]]  # each row's unit, and the product that varies
    derived: Sequence[Derived]
    parts: list[Latent] = field(default_factory=list)

    @cached_property
    def counted(self) -> np.ndarray:
        """Whether each row counts. A unit's one value counts once."""
        counted = np.full(len(self.sizes), self.target.unit is None)
        if self.target.unit is not None:
            counted[np.unique(self.target.unit, return_index=True)[1]] = True
        return counted

    def reads(self, variable: Variable) -> bool:
        return any(variable in term for term in self.terms)

    def _inputs(self, state: State, rows: Integers) -> Inputs:
        state = with_derived(state, self.derived)
        coded = {one: one.coded(state[one.name]) for term in self.terms for one in term}
        ones = np.ones((len(rows), 1))

        def product(term: Sequence[Variable]) -> Floats:
            return reduce(lambda a, b: (a[:, :, None] * coded[b][:, None]).reshape(len(a), -1), term, ones)

        bends = [spline(state[one.name]) for one, spline in self.bends.items()]
        return Inputs(
            np.hstack([ones, *map(product, self.terms), *bends, *(coded[one] ** 2 for one in self.squares)]),
            np.hstack([ones[:, :0], *(np.clip(coded[one], -2.5, 2.5) for one in self.spread)]),
            [(codes[rows], weights) for codes, term in self.effects for weights in product(term).T],
        )

    def update(self, state: State, rows: Integers, rng: Generator) -> None:
        inputs = self._inputs(state, rows)
        if not self.parts:
            self.kind.arrange(inputs.matrix, state[self.target.name])
            widths = [
                np.prod([max(one.levels - 1, 1) for one in term], dtype=int) for _, term in self.effects
            ]
            units = [
                codes.max() + 1
                for (codes, _), width in zip(self.effects, widths, strict=True)
                for _ in range(width)
            ]
            self.parts = [
                Latent(
                    np.zeros(inputs.matrix.shape[1]),
                    np.zeros(inputs.spread.shape[1]),
                    [np.zeros(size) for size in units],
                    is_probit=bool(self.kind.probits),
                )
                for _ in range(self.kind.probits or 1)
            ]
        self.kind.update(self.parts, inputs, state[self.target.name], self.sizes[rows], rng)

    def log_density(self, state: State, rows: Integers) -> Floats:
        return self.kind.log_density(
            self.parts, self._inputs(state, rows), state[self.target.name], self.sizes[rows]
        )

    def draw(self, state: State, rows: Integers, rng: Generator) -> Floats:
        return self.kind.draw(self.parts, self._inputs(state, rows), self.sizes[rows], rng)


def with_derived(state: State, derived: Sequence[Derived]) -> State:
    """A calculated column moves with its sources."""
    return {**state, **{one.column.name: one.at(dict(state)) for one in derived}}
