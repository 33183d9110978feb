"""The distributions that a regression's priors can have.

With `own_units=True` one is stated in the columns' own units, and otherwise on the fitted scale.
"""

from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Self

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, is_number
from bfa_core.models.source import Source

MEAN_NU_MINUS_ONE = 29


def _require(
    distribution: "Normal | Exponential | Uniform", rule: str, *values: float, positive: float
) -> None:
    numbers = [float(value) for value in (*values, positive) if is_number(value)]
    if len(numbers) <= len(values) or not all(abs(v) < 1e100 for v in numbers) or numbers[-1] < 1e-100:
        raise InputError(f"A {type(distribution).__name__} prior needs {rule}.")
    if not isinstance(distribution.own_units, bool | np.bool_):
        raise InputError(f"own_units must be True or False, not {distribution.own_units!r}.")


@dataclass(frozen=True)
class Normal:
    """For alpha and beta. About 95% of it lies within two SDs of the mean."""

    mean: float
    sd: float
    _: KW_ONLY
    own_units: bool = False

    def __post_init__(self) -> None:
        _require(self, "a finite mean and an SD above 0", self.mean, positive=self.sd)

    def __str__(self) -> str:
        return f"Normal({self.mean:z.4g}, {self.sd:.4g})"


@dataclass(frozen=True)
class Exponential:
    """For sigma. Its mean is 1 / rate."""

    rate: float
    _: KW_ONLY
    own_units: bool = False

    low = 0.0
    high = inf

    def __post_init__(self) -> None:
        _require(self, "a rate above 0", positive=self.rate)

    def log_density(self, sigma: Floats) -> Floats:
        return -self.rate * sigma

    def times(self, factor: float) -> Self:
        return type(self)(self.rate / factor)

    def pymc(self, source: Source, name: str, size: int) -> str:
        """A standard distribution, rescaled, so that chains start in its bulk whatever the data."""
        return f'pm.Exponential("{name}_unit", 1, shape={size}) / {source.numbers(f"{name}_rate", self.rate)}'

    def __str__(self) -> str:
        return f"Exponential({self.rate:.4g})"


@dataclass(frozen=True)
class Uniform:
    """For sigma: anything between two bounds, and nothing outside them."""

    low: float
    high: float
    _: KW_ONLY
    own_units: bool = False

    def __post_init__(self) -> None:
        rule = "a lower bound of 0 or more, and a larger upper bound"
        _require(self, rule, self.low, positive=self.high)
        _require(self, rule, positive=self.high - self.low if self.low >= 0 else 0)

    def log_density(self, sigma: Floats) -> Floats:
        return np.where((self.low <= sigma) & (sigma <= self.high), 0, -inf)

    def times(self, factor: float) -> Self:
        return type(self)(self.low * factor, self.high * factor)

    def pymc(self, source: Source, name: str, size: int) -> str:
        low, high = source.numbers(f"{name}_low", self.low), source.numbers(f"{name}_high", self.high)
        return f'{low} + ({high} - {low}) * pm.Uniform("{name}_unit", 0, 1, shape={size})'

    def __str__(self) -> str:
        return f"Uniform({self.low:.4g}, {self.high:.4g})"


@dataclass(frozen=True, eq=False)
class NearPooled:
    """For each group's own sigma: worth `weights` extra rows whose residual SD is `scales`.

    That is sigma² ~ InverseGamma(weight / 2, weight scale² / 2). Its long right tail lets a small group be
    far more variable than the rest, and its short left tail stops a group of tied values from collapsing.
    """

    scales: Floats
    weights: Floats

    def log_density(self, sigma: Floats) -> Floats:
        return -(self.weights + 1) * np.log(sigma) - self.weights * (self.scales / sigma) ** 2 / 2

    def pymc(self, source: Source, name: str, size: int) -> str:
        shape = source.numbers(f"{name}_shape", self.weights / 2)
        scale = source.numbers(f"{name}_scale", self.weights * self.scales**2 / 2)
        return f'pm.math.sqrt({scale} / pm.Gamma("{name}_unit", {shape}, 1, shape={size}))'


class AboveOne:
    """For a Student t's degrees of freedom, of which what exceeds 1 is exponential."""

    def log_density(self, nu: Floats) -> Floats:
        return -nu / MEAN_NU_MINUS_ONE

    def pymc(self, source: Source, name: str, size: int) -> str:
        return f'1 + pm.Exponential("{name}_minus_one", 1 / {MEAN_NU_MINUS_ONE}, shape={size})'

    def __str__(self) -> str:
        return f"Exponential(mean {MEAN_NU_MINUS_ONE})"


@dataclass(frozen=True, eq=False)
class Normals:
    """Independent ones, for the coefficients of a further linear predictor."""

    means: Floats
    sds: Floats

    def log_density(self, values: Floats) -> Floats:
        return -(((values - self.means) / self.sds) ** 2) / 2

    def pymc(self, source: Source, name: str, size: int) -> str:
        means, sds = source.numbers(f"{name}_means", self.means), source.numbers(f"{name}_sds", self.sds)
        return f'{means} + {sds} * pm.Normal("{name}_standard", shape={size})'


type PositivePrior = Exponential | Uniform | NearPooled | AboveOne
