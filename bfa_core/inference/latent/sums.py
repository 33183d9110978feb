"""The weighted cross-products of a problem's columns, arranged so that units can be eliminated one by one.

The largest grouping and those that it is nested in are the levels: given the rest, their units are
independent. The coefficients and any crossed groupings form a dense corner.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.latent.problem import Grouping, Problem, spans_of
from bfa_core.inference.posterior import CheckFailed
from bfa_core.models.units import parents_of

MAX_CELLS = 40_000_000  # for one point
MIN_SPARSE, MAX_SPARSE_SHARE = 200, 0.05  # columns, and the share of cells that are not 0


class Parents:
    """For each unit of a level, the unit of a coarser level that it lies in."""

    def __init__(self, codes: Integers) -> None:
        self.codes, self._order = codes, codes.argsort(kind="stable")
        self._starts = np.flatnonzero(np.diff(codes[self._order], prepend=-1))

    def totals(self, values: Floats) -> Floats:
        """Over each parent's units, which run along the last axis but one."""
        return np.add.reduceat(values.take(self._order, axis=-2), self._starts, axis=-2)


class Level(NamedTuple):
    grouping: int
    span: slice  # among the latent values
    # Over (effects, columns, units). The columns are its own effects, the coarser levels' and the corner's.
    rows: Floats
    parents: list[Parents]
    counts: Floats  # how many real units each stands for
    # The corner's columns again, over (effects × units, corner), where few of them are not 0.
    sparse_links: sparse.csr_array | None = None


@dataclass(frozen=True, eq=False)
class Sums:
    levels: list[Level]  # the finest first
    corner: Floats
    in_corner: Integers  # its latent values
    crossed: list[tuple[int, Integers]]  # a grouping, and its places in the corner over (effects, units)

    @classmethod
    def of(cls, problem: Problem, weights: Floats) -> Self:
        groupings, nested = problem.groupings, _nested(problem)
        others = [index for index in range(len(groupings)) if index not in nested]
        places = spans_of([groupings[index].size for index in others], len(problem.prior_sds))
        in_corner = np.r_[(slice(len(problem.prior_sds)), *(problem.spans[index] for index in others))]
        if len(in_corner) * problem.size > MAX_CELLS:
            raise CheckFailed("the model is too large for it")
        blocks = [problem.fixed, *(groupings[index].matrix for index in others)]
        weighted = [block * weights[:, None] for block in blocks]

        levels = []
        for depth, index in enumerate(nested):
            own, lineage = groupings[index], [groupings[one] for one in nested[depth:]]
            shared = [
                [np.bincount(own.codes, weights * first * second) for one in lineage for second in one.basis]
                for first in own.basis
            ]
            cross = np.hstack([_dense(own.matrix.T @ block) for block in weighted])
            rows = np.concatenate([shared, cross.reshape(own.effects, own.units, -1).mT], axis=1)
            parents = [Parents(_parents(own, coarser)) for coarser in lineage[1:]]
            is_sparse = not depth and len(in_corner) > MIN_SPARSE and (cross != 0).mean() < MAX_SPARSE_SHARE
            links = sparse.csr_array(cross) if is_sparse else None
            levels.append(Level(index, problem.spans[index], rows, parents, np.ones(own.units), links))
        corner = np.block([[_dense(first.T @ second) for second in weighted] for first in blocks])
        crossed = [
            (index, np.r_[place].reshape(groupings[index].effects, -1))
            for index, place in zip(others, places, strict=True)
        ]
        return cls(levels, corner, in_corner, crossed)

    @property
    def cells(self) -> int:
        """How many numbers one point's factors hold."""
        return self.corner.size + sum(level.rows.size for level in self.levels)

    def condensed(self, target: Floats) -> tuple[Self, Floats]:
        """A few stand-in units, which give the corner and the hyperparameters exactly the same posterior.

        Units with the same design of their own matter only through the cross-products of their other sums.
        `target` is the columns' product with the outcome.
        """
        if len(self.levels) != 1 or self.levels[0].sparse_links is not None:
            return self, target
        (level,), effects = self.levels, len(self.levels[0].rows)
        own = level.rows[:, :effects].reshape(effects**2, -1)
        # Rounding lets sums of the same numbers in another order agree.
        keys = np.round(own / np.abs(own).max(), 13)
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.r_[True, np.diff(keys[:, order]).any(axis=0)])
        if len(starts) > min(len(order) / 4, 2000) or len(self.corner) > len(order):
            return self, target
        others = np.concatenate([level.rows[:, effects:], target[level.span].reshape(effects, 1, -1)], axis=1)
        parts, counts = [], []
        for alike in np.split(order, starts[1:]):
            left, sizes, _ = np.linalg.svd(others[..., alike].reshape(-1, len(alike)), full_matrices=False)
            count = max(1, (sizes > 1e-12 * sizes[0]).sum())
            stand_ins = (left * sizes)[:, :count].reshape(effects, -1, count)
            parts.append(np.concatenate([level.rows[:, :effects, alike[:count]], stand_ins], axis=1))
            counts += [len(alike) / count] * count
        rows, size = np.concatenate(parts, axis=2), len(self.corner)
        span = slice(size, size + effects * len(counts))
        few = level._replace(span=span, rows=rows[:, :-1], counts=np.array(counts))
        condensed = replace(self, levels=[few], in_corner=np.arange(size))
        return condensed, np.concatenate([target[self.in_corner], rows[:, -1].reshape(-1, 1)])


def _nested(problem: Problem) -> list[int]:
    """The largest grouping, and those that hold it, from fine to coarse."""
    groupings, chain = problem.groupings, list[int]()
    by_size = sorted(range(len(groupings)), key=lambda index: -groupings[index].size)
    for index in by_size:
        trial = sorted([*chain, index], key=lambda one: -groupings[one].units)
        lineage = [groupings[one].codes for one in trial]
        if all(one is not None for one in map(parents_of, lineage, lineage[1:])):
            chain = trial
    return chain


def _parents(finer: Grouping, coarser: Grouping) -> Integers:
    parents = parents_of(finer.codes, coarser.codes)
    assert parents is not None
    return parents


def _dense(matrix: Floats | sparse.sparray) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
