"""Credible intervals, chosen after the fit."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from arviz_stats.base import array_stats
from numpy.typing import ArrayLike

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of


@dataclass(frozen=True)
class Interval:
    """How much probability an interval holds, and whether it is the narrowest or has equal tails."""

    prob: float = 0.95
    kind: str = "hdi"

    def __post_init__(self) -> None:
        require_one_of("kind", self.kind, ("hdi", "eti"))
        if not isinstance(self.prob, Real) or not 0 < self.prob < 1:
            raise InputError(f"prob must lie between 0 and 1, such as 0.95, not {self.prob!r}.")

    def of(self, draws: ArrayLike) -> Floats:
        """The lower and upper ends. Draws run along the first axis."""
        values = np.asarray(draws, dtype=float)
        if self.kind == "eti":
            return np.quantile(values, [(1 - self.prob) / 2, (1 + self.prob) / 2], axis=0)
        return np.moveaxis(array_stats.hdi(np.moveaxis(values, 0, -1), self.prob), -1, 0)

    @property
    def percent(self) -> str:
        return f"{100 * self.prob:g}%"

    @property
    def in_words(self) -> str:
        """For sentences. Tables and the methods name its kind."""
        return f"{self.percent} credible interval"

    @property
    def in_legend(self) -> str:
        return f"{self.percent} interval"

    def __str__(self) -> str:
        return f"{self.percent} {self.kind.upper()}"


DEFAULT_INTERVAL = Interval()
