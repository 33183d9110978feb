"""A whole kind of term in one file, as docs/architecture.md describes."""

from functools import cached_property

import numpy as np

from bfa_core.models.distributions import Exponential
from bfa_core.models.parameters import Parameter
from bfa_core.models.terms.base import Basis, Term

POWERS = (1, 2, 3)


class Cubic(Term):
    """The powers of a number, whose coefficients share a prior scale that is learnt from the data."""

    size = len(POWERS)

    def basis(self, values):
        (x,) = self.numerics
        return Basis(np.array([x.to_fitted(values[x.name]) ** power for power in POWERS]))

    def source(self, ids):
        (x,) = self.numerics
        return [(str(power - 1), f"({x.to_fitted_code(ids[x.name])}) ** {power}") for power in POWERS]

    @cached_property
    def hyperparameters(self):
        return (Parameter(f"scale[{self.title}]", Exponential(2), in_outcome_units=False),)

    def log_prior(self, standard, hyperparameters):
        scale = hyperparameters[f"scale[{self.title}]"]
        return -((standard / scale) ** 2) / 2 - np.log(scale)

    def pymc_prior(self, standard, hyperparameters):
        return f"{hyperparameters[f'scale[{self.title}]']} * {standard}"
