"""What the families of events share: whole numbers, per unit of trials or exposure, under a link."""

from abc import abstractmethod

import numpy as np

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError
from bfa_core.models.design import Design
from bfa_core.models.distributions import PositivePrior
from bfa_core.models.families.base import Family, Prediction
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome, require_numbers
from bfa_core.models.parameters import ROOT, Groups, Parameter
from bfa_core.models.variables import Column, Numeric
from bfa_core.wording import mention, phrase

# Keeps a likelihood with extra variation computable as that approaches 0.
MIN_DISPERSION = 1e-6
CONCENTRATION_CODE = f"(1 / (sigma**2 + {MIN_DISPERSION}))"
EXTRA_VARIATION = "Sigma measures how much the rows differ beyond chance."


class Counted(Family):
    is_discrete = True
    per: str  # joins the outcome's name to its size's

    @abstractmethod
    def rough_eta(self, events: Floats, size: Floats) -> Floats:
        """The link of events / size, nudged so that it is finite."""

    def outcome(self, column: Column, size: Numeric | None, event: str | None, standardize: bool) -> Outcome:
        name, values = column.name, np.rint(whole_numbers(require_numbers(column)))
        if size:
            if size.range[0] <= 0:
                raise InputError(
                    f"“{size.name}” must be above 0 in every row. Filter out the others on the Data page."
                )
            name, values = phrase(f"{mention(name)} {self.per} {mention(size.name)}"), values / size.values
        return Outcome(name, values, *mean_and_sd(values), standardize, column, size=size, linked=True)

    def parameters(self, sigma_prior: PositivePrior, groups: Groups | None) -> list[Parameter]:
        return [Parameter("sigma", sigma_prior, ROOT, groups)] if self.sigma_meaning else []

    def first_fit(self, design: Design, outcome: Outcome) -> LeastSquares:
        return LeastSquares.of(design, self.rough_eta(outcome.values * outcome.sizes, outcome.sizes))

    def prior_centre(self, outcome: Outcome, width: float) -> float:
        """Rare events and large counts lie far from a prior around 0."""
        overall = float(self.rough_eta(outcome.values @ outcome.sizes, np.asarray(outcome.sizes.sum())))
        return overall if abs(overall) > width else 0.0


def whole_numbers(column: Numeric) -> Floats:
    values = column.values
    if len(wrong := values[(values < 0) | (np.abs(values - np.rint(values)) > 1e-9) | (values > 1e15)]):
        raise InputError(
            f"“{column.name}” holds {wrong[0]:.12g}, but counts are whole numbers from 0 up, never negative "
            "or fractional. Correct it, or choose the normal or robust family."
        )
    return values


def mean_and_sd(values: Floats) -> tuple[float, float]:
    return float(values.mean()), float(values.std()) or 1.0


def totals(outcome: Outcome, rows: Mask | slice = slice(None)) -> tuple[int, float]:
    """The events in these rows, and their trials or exposure."""
    return round(float(outcome.values[rows] @ outcome.sizes[rows])), float(outcome.sizes[rows].sum())


def concentration(at: Prediction) -> Floats:
    return 1 / (at.parameter("sigma") ** 2 + MIN_DISPERSION)
