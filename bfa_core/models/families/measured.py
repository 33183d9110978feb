"""What the families of amounts share: an outcome is its centre plus sigma times some standard noise."""

from abc import abstractmethod

import numpy as np
from numpy.random import Generator
from scipy import stats

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError
from bfa_core.models.columns import require_variation
from bfa_core.models.design import Design
from bfa_core.models.distributions import PositivePrior
from bfa_core.models.families.base import ClassicalTest, Family, Luck, Prediction
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome, require_numbers
from bfa_core.models.parameters import Groups, Parameter
from bfa_core.models.variables import Column, Numeric


class Measured(Family):
    tabs: tuple[str, ...] = ("individuals", "coding", "paired")

    @abstractmethod
    def noise(self, at: Prediction, rng: Generator, shape: tuple[int, ...]) -> Floats: ...

    def outcome(self, column: Column, size: Numeric | None, event: str | None, standardize: bool) -> Outcome:
        column = require_numbers(column)
        require_variation(column.name, column.values)
        return Outcome(column.name, column.values, column.mean, column.sd, column.standardised, column)

    def parameters(self, sigma_prior: PositivePrior, groups: Groups | None) -> list[Parameter]:
        return [Parameter("sigma", sigma_prior, groups=groups)]

    def first_fit(self, design: Design, outcome: Outcome) -> LeastSquares:
        fit = LeastSquares.of(design, outcome.to_fitted(outcome.values))
        rounding = max(1e-10 * outcome.sd, 1e-15 * abs(outcome.mean)) / outcome.scale
        if fit.degrees_of_freedom and fit.rss < design.n * rounding**2:
            raise InputError(
                f"The predictors determine “{outcome.name}” exactly, so no uncertainty is left to estimate. "
                "Leave out the predictor that it was calculated from."
            )
        return fit

    def prior_centre(self, outcome: Outcome, width: float) -> float:
        return float(outcome.to_fitted(outcome.mean))

    def sd(self, at: Prediction) -> Floats:
        return at.parameter("sigma")

    def simulate(self, at: Prediction, rng: Generator, luck: Luck | None = None) -> Floats:
        return at.eta + at.parameter("sigma") * self.noise(at, rng, luck or at.eta.shape)

    def one_sample_test(self, outcome: Outcome, value: float) -> ClassicalTest:
        # Subtracting a distant value instead of the mean would round the spread away.
        result = stats.ttest_1samp(outcome.values - outcome.mean, value - outcome.mean)
        return ClassicalTest("t test", result.pvalue, result.statistic, result.df)

    def two_sample_test(self, outcome: Outcome, first: Mask, second: Mask) -> ClassicalTest | None:
        samples = [outcome.values[rows] - outcome.mean for rows in (first, second)]
        if not all(len(one) > 1 and np.ptp(one) > 0 for one in samples):
            return None
        result = stats.ttest_ind(*samples, equal_var=False)
        return ClassicalTest("Welch's t test", result.pvalue, result.statistic, result.df)
