"""How categories lie to each other in the rows: which combinations occur, and which are nested."""

from collections.abc import Collection, Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Integers, Mask
from bfa_core.models.units import parents_of
from bfa_core.models.variables import Category, Values, cell_codes


class Nesting(NamedTuple):
    """Each level of `inner` occurs with one level of `outer` only."""

    inner: Category
    outer: Category
    parents: Integers  # the outer code of each inner one

    def inside(self, level: object) -> list[str]:
        code = self.outer.position(level)
        return [one for one in self.inner.shown if self.parents[self.inner.position(one)] == code]


def nestings(categories: Iterable[Category]) -> list[Nesting]:
    """The coarsest outer categories first."""
    found = [
        Nesting(inner, outer, parents)
        for inner, outer in permutations(categories, 2)
        if len(inner.levels) > len(outer.levels)
        and parents_of(inner.codes[:200], outer.codes[:200]) is not None  # most pairs fail at once
        and (parents := parents_of(inner.codes, outer.codes)) is not None
    ]
    return sorted(found, key=lambda one: len(one.outer.levels))


def made_to_agree(values: Values, nested: Sequence[Nesting], given: Collection[str]) -> Values:
    """An inner level brings its outer one along, and an outer level stands for the inner ones in it."""
    values = dict(values)
    for inner, outer, parents in nested:
        own, other = values[inner.name], values[outer.name]
        members = 1.0 * (parents == np.arange(len(outer.levels))[:, None])
        if own.ndim == 2:
            values[outer.name] = other if other.ndim == 2 else parents[own]
        elif inner.name in given and outer.name not in given:
            values[outer.name] = np.tensordot(members, own, 1)
        else:
            wanted = other if other.ndim == 3 else other == np.arange(len(members))[:, None, None]
            values[inner.name] = own * (wanted / np.tensordot(members, own, 1).clip(1e-300))[parents]
    return values


def cell_counts(categories: Sequence[Category]) -> Integers:
    """The rows in each combination of levels, with an axis for each category."""
    shape = [len(one.levels) for one in categories]
    return np.bincount(cell_codes(categories), minlength=int(np.prod(shape))).reshape(shape)


def complete_levels(filled: Mask, *axes: int) -> list[Integers] | None:
    """Codes for each axis that leave no cell empty, with all those of `axes`. None if there are none."""
    whole = filled.all(axis=axes, keepdims=True)
    if not whole.any():
        return None
    kept = [np.arange(size) for size in whole.shape]
    while not (left := whole[np.ix_(*kept)]).all():
        shares = [
            np.moveaxis(left, one, 0).reshape(size, -1).mean(axis=1) for one, size in enumerate(left.shape)
        ]
        worst = min(
            (one for one, size in enumerate(left.shape) if size > 1), key=lambda one: shares[one].min()
        )
        kept[worst] = np.delete(kept[worst], shares[worst].argmin())
    return [np.arange(size) if axis in axes else kept[axis] for axis, size in enumerate(filled.shape)]
