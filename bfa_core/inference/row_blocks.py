"""A regression's log likelihood, a block of rows at a time.

A row sees a point only through its linear predictors and its group's parameters. Those are few, however
many coefficients there are, so derivatives and expansions are taken in them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.inference.alike import distinct_rows
from bfa_core.inference.mode import Derivatives, differences, stencil
from bfa_core.models.families.base import Family, Prediction
from bfa_core.models.model import RegressionModel
from bfa_core.models.parameters import Parameter

BLOCK_ROWS = 2048
BLOCK_CELLS = 16_000  # the arrays for this many predictions stay in the processor's cache
KEPT_CELLS = 4_000_000  # a larger design is built again for each pass


@dataclass(frozen=True, eq=False)
class Group:
    """Rows that share their parameters. Scoring them together saves a logarithm for each."""

    family: Family
    rows: Integers
    predictors: Mapping[str, slice]  # each one's coefficients within a point. Eta is first
    own: Mapping[Parameter, Integers]  # where a point holds each of the other parameters that they read

    @cached_property
    def places(self) -> Integers:
        return np.concatenate([np.empty(0, np.intp), *self.own.values()])

    def values(self, points: Floats) -> dict[str, Floats]:
        return {one.name: one.coordinate.value(points[places]).T for one, places in self.own.items()}


@dataclass(frozen=True, eq=False)
class RowBlock:
    group: Group
    x: Floats  # (coefficients, rows)
    y: Floats
    sizes: Floats | float
    weights: Floats

    def only(self, rows: Mask) -> Self:
        sizes = self.sizes[rows] if isinstance(self.sizes, np.ndarray) else self.sizes
        return replace(self, x=self.x[:, rows], y=self.y[rows], sizes=sizes, weights=self.weights[rows])

    def runs(self, count: int) -> list[slice]:
        """Of so many points, as many at a time as the cache holds."""
        step = max(BLOCK_CELLS // len(self.y), 1)
        return [slice(first, first + step) for first in range(0, count, step)]

    def kernels(self, etas: list[Floats], values: Mapping[str, Floats], some: slice) -> Floats:
        """Over (points, rows), as each linear predictor is. Those belong to `some` of the values."""
        named = {name: one[some] for name, one in values.items()}
        named.update(zip(self.group.predictors, etas, strict=True))
        return self.group.family.kernel(self.y, Prediction(etas[0], named.__getitem__, self.sizes))

    def total(self, points: Floats) -> Floats:
        values, total = self.group.values(points), np.empty(points.shape[1])
        for some in self.runs(len(total)):
            etas = [points[span, some].T @ self.x for span in self.group.predictors.values()]
            total[some] = self.kernels(etas, values, some) @ self.weights
        return total

    def around(self, point: Floats, strides: Floats, steps: Floats, others: Floats) -> Floats:
        """Each row's kernel, with each linear predictor so many of its own strides from that at `point`.

        `strides` is over (predictors, rows), and `steps` over (predictors, nodes). The other parameters are
        read from `others`, which has a point for each node.
        """
        centres = [point[span] @ self.x for span in self.group.predictors.values()]
        values, result = self.group.values(others), np.empty((steps.shape[1], len(self.y)))
        for some in self.runs(len(result)):
            etas = [c + step[some, None] * one for c, step, one in zip(centres, steps, strides, strict=True)]
            result[some] = self.kernels(etas, values, some)
        return result

    def derivatives(self, point: Floats, root: Floats) -> Derivatives:
        """Along the columns of `root`, by the chain rule from each row's own."""
        places, parts = self.group.places, len(self.group.predictors)
        strides, slants = zip(
            *(directions(root[s].T @ self.x) for s in self.group.predictors.values()), strict=True
        )
        own_strides, own_slants = directions(root[places].T)
        steps = stencil(parts + len(places))
        others = np.repeat(point[:, None], steps.shape[1], axis=1)
        others[places] += own_strides[:, None] * steps[parts:]
        kernels = self.around(point, np.array(strides), steps[:parts], others)
        height, by_row, bend = differences(kernels * self.weights, len(steps))

        gradient = own_slants @ by_row[parts:].sum(axis=-1)
        curvature = own_slants @ bend[parts:, parts:].sum(axis=-1) @ own_slants.T
        for part, slant in enumerate(slants):
            gradient += slant @ by_row[part]
            mixed = slant @ bend[part, parts:].T @ own_slants.T
            curvature += mixed + mixed.T
            for other, other_slant in enumerate(slants):
                curvature += slant * bend[part, other] @ other_slant.T
        return Derivatives(float(np.sum(height)), gradient, curvature)


def directions(vectors: Floats) -> tuple[Floats, Floats]:
    """The length of each column, and the columns scaled to length 1."""
    lengths = np.sqrt(np.einsum("in,in->n", vectors, vectors))
    return lengths, vectors / (lengths + 1e-300)


class RowBlocks:
    """All of a model's rows, with each kind once. `spans` says where a point holds each parameter."""

    def __init__(self, model: RegressionModel, spans: Mapping[Parameter, slice]) -> None:
        self.model, self.y, size = model, model.outcome.modelled, model.design.size
        codes = model.spread_groups.codes if model.spread_groups else np.zeros(model.design.n, dtype=np.intp)
        rows, self.weights = distinct_rows(model, codes)
        self.count = len(rows)
        predictors = {"eta": slice(0, size)} | {one.name: spans[one] for one in model.further}
        others = [one for one in model.family_parameters if one.name not in predictors]
        places = {one: np.arange(spans[one].start, spans[one].stop) for one in others}
        self.groups = [
            Group(
                model.family,
                rows[codes[rows] == code],
                predictors,
                {one: own[[code]] if one.groups else own for one, own in places.items()},
            )
            for code in range(codes.max() + 1)
        ]
        self._kept = list(self._built()) if self.count * size <= KEPT_CELLS else None

    def __iter__(self) -> Iterator[RowBlock]:
        return iter(self._kept) if self._kept else self._built()

    def _built(self) -> Iterator[RowBlock]:
        model, spread = self.model, self.model.row_spread
        for group in self.groups:
            for rows in np.array_split(group.rows, max(round(len(group.rows) / BLOCK_ROWS), 1)):
                x, y = np.ascontiguousarray(model.design.rows(rows).T), self.y[rows]
                if spread is not None:
                    x, y = x / spread[rows], y / spread[rows]
                weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
                yield RowBlock(group, x, y, model.sizes(rows), weights)
