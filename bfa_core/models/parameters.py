"""A model's positive parameters: a family's spread and tails, and a term's hyperparameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from bfa_core.arrays import Floats, Integers
from bfa_core.models.distributions import Normals, PositivePrior
from bfa_core.models.variables import Category, Ids, Values, cell_code_source, cell_codes, cell_name


class Coordinate(NamedTuple):
    """The link between a parameter and the point that an engine moves."""

    value: Callable[[Floats], Floats]
    point: Callable[[Floats], Floats]
    log_jacobian: Callable[[Floats], Floats]
    smooth: Callable[[Floats], Floats]  # of the point: what the log likelihood is most like a polynomial in


LOG = Coordinate(np.exp, np.log, np.positive, np.positive)
LOG_ABOVE_ONE = Coordinate(lambda p: 1 + np.exp(p), lambda v: np.log(v - 1), np.positive, lambda p: expit(-p))
# For a parameter whose log has a long tail, because 0 would do.
ROOT = Coordinate(lambda p: np.exp(2 * np.log(p)), np.sqrt, np.log, lambda p: p**4)


@dataclass(frozen=True, eq=False)
class Groups:
    """The combinations of some categories' levels that occur in the data."""

    categories: tuple[Category, ...]
    codes: Integers  # each row's group
    cells: Integers  # each group's cell code

    @classmethod
    def of(cls, categories: Sequence[Category]) -> Self:
        return cls(tuple(categories), *pd.factorize(cell_codes(categories)))

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes)

    @cached_property
    def levels(self) -> Integers:
        """By category and group."""
        return np.array(np.unravel_index(self.cells, [len(one.levels) for one in self.categories]))

    @cached_property
    def labels(self) -> list[list[str]]:
        return [[c.levels[i] for c, i in zip(self.categories, cell, strict=True)] for cell in self.levels.T]

    def pooled(self, draws: Floats) -> Floats:
        """The root mean square over the rows."""
        return np.sqrt(draws**2 @ self.counts / len(self.codes))

    def at(self, draws: Floats, values: Values) -> Floats:
        """A mix of levels pools its groups. A combination that no row has pools all of them."""
        chosen = [one.read(values) for one in self.categories]
        if any(one.ndim == 3 for one in chosen):
            weights = self.counts[:, None, None]
            for levels, one in zip(self.levels, chosen, strict=True):
                weights = weights * (one[levels] > 0 if one.ndim == 3 else one == levels[:, None, None])
            weights = np.where(weights.any(axis=0), weights, self.counts[:, None, None])
            return np.sqrt(np.vecmat(draws**2, (weights / weights.sum(axis=0)).swapaxes(0, 1)))
        cells = cell_codes(self.categories, chosen)
        groups = pd.Index(self.cells).get_indexer(pd.Index(cells.ravel())).reshape(cells.shape)
        return np.take_along_axis(np.column_stack([draws, self.pooled(draws)]), groups, axis=1)

    def source(self, ids: Ids) -> str:
        """Code for each row's group."""
        cells, order = cell_code_source(self.categories, ids), self.cells.argsort()
        if len(self.categories) == 1:
            return cells
        return f"np.take({order.tolist()}, np.searchsorted({self.cells[order][:-1].tolist()}, {cells}))"


@dataclass(frozen=True, eq=False)
class Parameter:
    """One value for all rows, or one for each group. Its draws are an array over (draws, size)."""

    name: str
    prior: PositivePrior | Normals
    coordinate: Coordinate = LOG
    groups: Groups | None = None
    start: Floats | float | None = None  # where to look for the posterior's peak, if not at the residual SD
    in_outcome_units: bool = True
    labels: tuple[str, ...] = ()  # if it is a vector, all of which every row uses

    @property
    def size(self) -> int:
        return len(self.groups.cells) if self.groups else len(self.labels) or 1

    @property
    def names(self) -> list[str]:
        if not self.groups:
            return [f"{self.name}[{label}]" for label in self.labels] or [self.name]
        return [f"{self.name}[{cell_name(self.groups.categories, cell)}]" for cell in self.groups.labels]

    def first_values(self, usual: float) -> Floats:
        return np.full(self.size, usual if self.start is None else self.start, dtype=float)

    def named(self, draws: Floats) -> dict[str, Floats]:
        """With groups, their pooled value and then each one's, in the user's order of levels."""
        if not (groups := self.groups):
            return dict(zip(self.names, draws.T, strict=True))
        places = [list(map(tuple.index, (c.shown for c in groups.categories), one)) for one in groups.labels]
        ordered = sorted(zip(places, self.names, draws.T, strict=True))
        return {self.name: groups.pooled(draws)} | {name: values for _, name, values in ordered}

    def at(self, draws: Floats, values: Values) -> Floats:
        return self.groups.at(draws, values) if self.groups else draws
