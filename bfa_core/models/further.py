"""A family's further linear predictors. Each has the model's terms, and coefficients of its own."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.models.design import Design
from bfa_core.models.distributions import Normals
from bfa_core.models.parameters import Coordinate, Parameter
from bfa_core.models.variables import Values

FREE = Coordinate(np.asarray, np.asarray, np.zeros_like, np.asarray)


@dataclass(frozen=True, eq=False)
class Further(Parameter):
    """Its draws are coefficients, and its value at any rows is their linear predictor."""

    prior: Normals
    design: Design = field(kw_only=True)
    title: str = field(kw_only=True)  # what it is the log odds of

    @classmethod
    def of(cls, name: str, title: str, design: Design, prior: Normals, start: Floats) -> Self:
        return cls(name, prior, FREE, start=start, in_outcome_units=False, design=design, title=title)

    @property
    def size(self) -> int:
        return self.design.size

    @property
    def names(self) -> list[str]:
        return [f"{self.title}: {name}" for name in self.design.names]

    def named(self, draws: Floats) -> dict[str, Floats]:
        by_name = dict(zip(self.design.names, draws.T, strict=True))
        shown = (name for term in self.design.terms for name in term.names(shown=True))
        return {f"{self.title}: {name}": by_name[name] for name in shown}

    def widened(self, factor: float) -> Self:
        return replace(self, prior=Normals(self.prior.means, factor * self.prior.sds))

    def at(self, draws: Floats, values: Values) -> Floats:
        return self.design.times(draws, values)
