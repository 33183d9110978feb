"""A regression with its draws: the one place where a prediction is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.posterior import Sample
from bfa_core.models.families.base import Prediction
from bfa_core.models.model import RegressionModel
from bfa_core.models.variables import Values


@dataclass(frozen=True, eq=False, repr=False)
class Equation:
    spec: RegressionModel
    sample: Sample

    def predict(
        self, values: Values, sample: Sample | None = None, rows: Integers | None = None
    ) -> Prediction:
        """On the fitted scale, from all draws or from `sample`. `rows` lend their trials or exposure."""
        model, draws = self.spec, sample or self.sample
        eta = model.design.times(draws.coefficients, values)

        def parameter(name: str) -> Floats:
            return model.parameters[name].at(draws.parameters[name], values)

        if rows is None:
            return Prediction(eta, parameter)
        return Prediction(np.broadcast_arrays(eta, rows)[0], parameter, model.sizes(rows))

    def predict_rows(self, sample: Sample, rows: Integers | None = None) -> Prediction:
        """For some of the fitted rows, or for all."""
        if rows is None:
            return self.predict(self.spec.design.observed(), sample, np.arange(self.spec.design.n))
        return self.predict(self.spec.design.observed(rows), sample, rows)

    def own_mean(self, at: Prediction) -> Floats:
        return self.spec.outcome.to_own(self.spec.family.mean(at))

    @cached_property
    def _typical(self) -> Prediction:
        return self.predict_rows(self.sample.centre(np.median))

    @cached_property
    def fitted(self) -> Floats:
        """Each row's expected outcome, at the centre of the posterior."""
        return self.own_mean(self._typical)[0]

    @cached_property
    def residuals(self) -> Floats:
        """On the fitted scale."""
        return (self.spec.outcome.values - self.fitted) / self.spec.outcome.scale

    def row_sigmas(self) -> Floats:
        """The SD of each row's outcome in own units; for the robust family, its scale."""
        return np.broadcast_to(
            self.spec.family.sd(self._typical)[0] * self.spec.outcome.scale, len(self.fitted)
        )

    def errors(self) -> Floats:
        """Each row's residual, in its own sigmas."""
        return (self.spec.outcome.values - self.fitted) / self.row_sigmas()


type Equations = Mapping[str, Equation]  # causes first. A regression is a chain of one
