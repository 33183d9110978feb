"""The positive family: times, costs and concentrations.

A gamma or lognormal likelihood misjudges a mean, or its uncertainty, when the skew has another shape. So this
is a quasi-likelihood (Wedderburn 1974), which assumes only a mean and a variance. `models/scatter.py` settles
the variance, and each row's log density is divided by it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError
from bfa_core.models.columns import require_variation
from bfa_core.models.design import Design
from bfa_core.models.distributions import PositivePrior
from bfa_core.models.families.base import ClassicalTest, ComparedValue, Family, Link, Luck, Prediction
from bfa_core.models.families.normal import Gaussian
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome, require_numbers
from bfa_core.models.parameters import Groups, Parameter
from bfa_core.models.settled import Settled
from bfa_core.models.source import Source
from bfa_core.models.variables import Column, Ids, Numeric

MAX_LOG_MEAN = 300
LOG_MEAN = Link(
    inverse=lambda eta: np.exp(np.minimum(eta, MAX_LOG_MEAN)),
    slope=np.asarray,
    code="np.exp(eta)",
    latex=r"\log \mu[i]",
    scale="log mean",
    ratio="mean",
    ratio_name="ratio of means",
    is_log=True,
)
_LATEX = r"\text{{mean }} \mu[i],\ \text{{variance }} \phi[i]\,\mu[i]^{{POWER}}"


@dataclass(eq=False)
class Positive(Family):
    """The variance is dispersion × mean², or × mean^1.5 if there are zeros, so that their pull is bounded.

    A new case is 0 with the chance `zeros`. Otherwise it is gamma or lognormal, with the relative SD `cv`.
    """

    has_zeros: bool = False
    is_lognormal: bool = False
    settled: Mapping[str, Settled] = field(default_factory=dict)
    row_weights: Floats | None = None

    label, help = "Positive", "Positive is for skewed amounts from 0 up, such as times and costs."
    compared_value = ComparedValue(1.0, low=0.0)
    method = (
        "Only a mean and a variance were assumed. The dispersion was estimated from Pearson residuals, and "
        "widened for its own uncertainty."
    )
    legend = {r"\phi": "the dispersion, which the residuals settle"}  # noqa: RUF012
    tabs = ("individuals",)
    link, has_units = LOG_MEAN, True

    def __post_init__(self) -> None:
        self.power = 1.5 if self.has_zeros else 2
        self.likelihood = "quasi-Tweedie" if self.has_zeros else "quasi-gamma"
        self.latex = _LATEX.replace("POWER", str(self.power))
        log_variance = "np.log1p(cv**2)"
        luck = (
            f"rng.lognormal(-{log_variance} / 2, {log_variance} ** 0.5, len(eta))"
            if self.is_lognormal
            else "rng.gamma(cv**-2, cv**2, len(eta))"
        )
        self.simulation_code = f"np.exp(eta) * {luck} * (rng.random(len(eta)) >= zeros) / (1 - zeros)"

    def outcome(self, column: Column, size: Numeric | None, event: str | None, standardize: bool) -> Outcome:
        column = require_numbers(column)
        if column.range[0] < 0:
            raise InputError(
                f"“{column.name}” holds {column.range[0]:.12g}, but the positive family is for amounts from "
                "0 up. Correct it, or choose the normal or robust family."
            )
        require_variation(column.name, column.values)
        return Outcome(column.name, column.values, column.mean, column.sd, standardize, column, linked=True)

    def parameters(self, sigma_prior: PositivePrior, groups: Groups | None) -> list[Parameter]:
        return []

    def first_fit(self, design: Design, outcome: Outcome) -> LeastSquares:
        y = outcome.values
        return LeastSquares.of(design, np.log(y if y.all() else y + np.median(y[y > 0]) / 4))

    def prior_centre(self, outcome: Outcome, width: float) -> float:
        return float(np.log(outcome.mean))

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        if not self.has_zeros:
            return -y * self.link.inverse(-at.eta) - at.eta
        root = self.link.inverse(at.eta / 2)
        return -2 * (y / root + root)

    def constant(self, y: Floats, size: Floats | float) -> Floats | float:
        """It makes a perfect prediction score 0, in any units."""
        return 4 * np.sqrt(y) if self.has_zeros else 1 + np.log(y)

    def score(self, y: Floats, at: Prediction) -> Floats:
        if not self.has_zeros:
            return y * self.link.inverse(-at.eta) - 1
        root = self.link.inverse(at.eta / 2)
        return y / root - root

    def add_likelihood(self, source: Source, name: str, ids: Ids) -> None:
        dispersion = f"np.ones(len({name})) * {self.settled['dispersion'].source(ids)}"
        source.prepare(
            "", "the variance is dispersion * mean ** power, with the dispersion from the residuals"
        )
        source.data("dispersion", dispersion, per_row=True)
        density = (
            "-2 * (observed * pm.math.exp(-eta / 2) + pm.math.exp(eta / 2))"
            if self.has_zeros
            else "-(observed * pm.math.exp(-eta) + eta)"
        )
        source.add(
            f'pm.Potential("{name}", {density} / dispersion)', f"quasi-likelihood of power {self.power}"
        )

    def sd(self, at: Prediction) -> Floats:
        zeros = at.parameter("zeros")
        return self.mean(at) * np.sqrt((at.parameter("cv") ** 2 + zeros) / (1 - zeros))

    def simulate(self, at: Prediction, rng: Generator, luck: Luck | None = None) -> Floats:
        cv, zeros, shape = at.parameter("cv"), at.parameter("zeros"), luck or at.eta.shape
        scale = self.mean(at) * (rng.random(shape) >= zeros) / (1 - zeros)
        if not self.is_lognormal:
            return scale * rng.gamma(cv**-2, cv**2, np.broadcast_shapes(shape, cv.shape))
        variance = np.log1p(cv**2)
        return scale * np.exp(np.sqrt(variance) * rng.standard_normal(shape) - variance / 2)

    def one_sample_test(self, outcome: Outcome, value: float) -> ClassicalTest:
        return Gaussian().one_sample_test(outcome, value)

    def two_sample_test(self, outcome: Outcome, first: Mask, second: Mask) -> ClassicalTest | None:
        return Gaussian().two_sample_test(outcome, first, second)
