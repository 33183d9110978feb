"""A regression with its draws: the one place where a prediction is made."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.fits.over_units import chances_over_units, mean_over_units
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
        """On the fitted scale, from all draws or from `sample`. `rows` lend their trials or exposure.

        A grouping that `values` does not name stands for new units.
        """
        model, draws = self.spec, sample or self.sample_for(values)
        eta, new = model.design.times(draws.coefficients, values), []
        for term in model.varying:
            if term.name in values:
                eta = eta + term.in_units(draws.parameters, values)
            else:
                new.append(term)

        def of_new_units() -> Floats:
            return np.asarray(sum(term.variance(draws.parameters, values) for term in new))

        def parameter(name: str) -> Floats:
            if name in model.family.settled:
                return model.family.settled[name].at(values)
            value = model.parameter_at(name, draws.parameters[name], values)
            for term in model.varying:
                if name in term.further and term.name in values:
                    value = value + term.in_units(draws.parameters, values, 1 + term.further.index(name))
            return value

        variance = of_new_units if new else None
        at = Prediction(eta, parameter, unit_variance=variance, also_varying=new[0].further if new else ())
        return (
            at if rows is None else replace(at, eta=np.broadcast_arrays(eta, rows)[0], size=model.sizes(rows))
        )

    @property
    def row_sample(self) -> Sample:
        """The draws that know each row's own units."""
        return self.sample.with_units or self.sample

    def sample_for(self, values: Values) -> Sample:
        return self.row_sample if any(term.name in values for term in self.spec.varying) else self.sample

    def predict_rows(self, sample: Sample, rows: Integers | None = None) -> Prediction:
        """For some of the fitted rows, or for all: in their own units, if the sample has those."""
        some, design = slice(None) if rows is None else rows, self.spec.design
        units = [term.unit for term in self.spec.varying if term.effects_key in sample.parameters]
        values = design.observed(some) | {one.name: one.observed(some) for one in units}
        return self.predict(values, sample, np.arange(design.n) if rows is None else rows)

    def mean(self, at: Prediction) -> Floats:
        """On the fitted scale."""
        return mean_over_units(self.spec.family, at)

    def expected(self, at: Prediction) -> Floats:
        """The mean or, where the outcome has levels, their chances along a further first axis."""
        return chances_over_units(self.spec.family, at) if self.spec.outcome.levels else self.mean(at)

    def own_mean(self, at: Prediction) -> Floats:
        return self.spec.outcome.to_own(self.mean(at))

    @cached_property
    def _typical(self) -> Prediction:
        return self.predict_rows(self.row_sample.centre(np.median))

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
