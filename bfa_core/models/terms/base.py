"""What every kind of term provides: a basis for any rows, and a prior given its hyperparameters."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.models.parameters import Parameter
from bfa_core.models.variables import Category, Column, Ids, Numeric, Values
from bfa_core.wording import crossed


class Basis(NamedTuple):
    """A term's value is the sum of weight × coefficient along the first axis of (entries, draws, points)."""

    weights: Floats
    positions: Integers | None = None  # each entry's own coefficient. None for all of them in turn


@dataclass(frozen=True, eq=False)
class Term(ABC):
    numerics: tuple[Numeric, ...]
    categories: tuple[Category, ...]

    @classmethod
    def of(cls, columns: Sequence[Column]) -> Self:
        numerics = tuple(one for one in columns if isinstance(one, Numeric))
        return cls(numerics, tuple(one for one in columns if isinstance(one, Category)))

    @classmethod
    def build(cls, predictors: Sequence[Column], interactions: Sequence[Sequence[Column]]) -> list[Self]:
        """The terms for the predictors that are of this kind."""
        return [cls.of([one]) for one in predictors]

    @property
    @abstractmethod
    def size(self) -> int:
        """How many coefficients it has."""

    @abstractmethod
    def basis(self, values: Values) -> Basis: ...

    @abstractmethod
    def source(self, ids: Ids) -> list[tuple[str, str]]:
        """The basis again, as NumPy code for each entry's position and weight."""

    def by_draw(self, coefficients: Floats, values: Values) -> Floats:
        """Its value where each draw has points of its own."""
        weights, positions = self.basis(values)
        own = coefficients.T[:, :, None]
        parts = weights * (own if positions is None else np.take_along_axis(own, positions, axis=0))
        return parts[0] if len(parts) == 1 else parts.sum(axis=0)

    def total(self, values: Values, shares: Floats) -> Floats:
        """What each coefficient is multiplied by, summed over the points with these shares."""
        weights, positions = self.basis(values)
        weighted = weights[:, 0] * shares
        if positions is None:
            return weighted.sum(axis=1)
        places, weighted = np.broadcast_arrays(positions[:, 0], weighted)
        return np.bincount(places.ravel(), weighted.ravel(), self.size).astype(float)

    @property
    def is_departure(self) -> bool:
        """Whether it only adds to its columns' straight, separate effects."""
        return False

    @property
    def settled_sds(self) -> Floats | None:
        """Its prior SDs, if the data have set them."""
        return None

    @property
    def is_learnt(self) -> bool:
        return bool(self.hyperparameters) or self.settled_sds is not None

    @property
    def hyperparameters(self) -> tuple[Parameter, ...]:
        return ()

    def log_prior(self, standard: Floats, hyperparameters: Mapping[str, Floats]) -> Floats:
        """Each coefficient's part of it. They are measured from their prior means, in prior SDs."""
        return -(standard**2) / 2

    def pymc_prior(self, standard: str, hyperparameters: Mapping[str, str]) -> str:
        """That prior again, as code that makes it from independent standard normals."""
        return standard

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.numerics, *self.categories)

    @property
    def title(self) -> str:
        return crossed(column.name for column in self.columns)

    @property
    def symbol(self) -> str:
        return "beta"

    @property
    def name(self) -> str:
        """What a prior for all of this term's coefficients is called."""
        return f"{self.symbol}[{self.title}]"

    def names(self, shown: bool = False) -> list[str]:
        """Of its coefficients: in their own order or, if `shown`, in the user's."""
        return [f"{self.symbol}[{self.title} | {number}]" for number in range(1, self.size + 1)]

    def latex(self, number: list[str], symbols: Ids) -> str:
        arguments = ",".join(f"{symbols[one.name]}[i]" for one in self.columns)
        return rf"\sum_j {subscripted(self.symbol, [*number, 'j'])}\,B_j({arguments})"

    @property
    def is_straight(self) -> bool:
        """Whether its average over any rows is its value at their average."""
        return False

    @property
    def holds_levels(self) -> bool:
        """Whether its coefficients are the outcome's level in each cell of its categories."""
        return False

    @property
    def scale(self) -> float:
        """What standardising its columns divides its basis by."""
        return 1.0

    def prior_stretch(self, terms: Sequence["Term"]) -> float:
        """How much wider a prior must be to stay as weak, where the columns are not standardised."""
        return 1.0


def subscripted(symbol: str, subscripts: list[str]) -> str:
    return f"\\{symbol}" + (f"_{{{','.join(subscripts)}}}" if subscripts else "")
