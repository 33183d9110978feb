"""What the families of several levels share. Their kernels read each row's level, as its position."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.models.columns import level_name
from bfa_core.models.families.base import Family, Luck, Prediction
from bfa_core.models.outcome import Levels, Outcome
from bfa_core.models.variables import Category, Column

MAX_LOG_ODDS = 40  # their products stay finite in single precision
NO_LEVELS = Levels((), np.empty(0, dtype=np.intp), np.empty(0), np.empty(0))


@dataclass(eq=False)
class Leveled(Family):
    """The expected outcome is that of the levels' numbers."""

    levels: Levels = NO_LEVELS

    is_discrete = has_log_odds = has_levels = True
    most_levels = 0

    def __post_init__(self) -> None:
        self.numbers = self.levels.numbers  # what `mean` counts each level as

    def levels_of(self, column: Column) -> Levels:
        """Numbered by their own values, if they have any."""
        if isinstance(column, Category):
            names, stored = column.shown, np.array([column.position(one) for one in column.shown])
            positions = stored.argsort()[column.codes]
            numbers = np.array([column.scale_numbers.get(name, place) for place, name in enumerate(names, 1)])
        else:
            stored, positions = np.unique(column.values, return_inverse=True)
            names, numbers = tuple(map(level_name, stored[: self.most_levels + 1].tolist())), stored
        if len(stored) < 3:
            raise InputError(
                f"The {self.label.lower()} family needs at least three levels, and “{column.name}” has "
                f"{len(stored)} in the rows used. For two, use the yes/no (binary) family."
            )
        if len(stored) > self.most_levels:
            raise InputError(
                f"“{column.name}” has {len(stored):,} different values, and the {self.label.lower()} family "
                f"takes up to {self.most_levels}. Merge some on the Data page, or choose another family."
            )
        return Levels(names, positions, stored, numbers.astype(float))

    def prior_centre(self, outcome: Outcome, width: float) -> float:
        return 0.0

    def mean(self, at: Prediction) -> Floats:
        return np.tensordot(self.numbers, self.chances(at), 1)

    def sd(self, at: Prediction) -> Floats:
        numbers, chances = self.levels.numbers - self.levels.numbers.mean(), self.chances(at)
        mean, square = (np.tensordot(one, chances, 1) for one in (numbers, numbers**2))
        return np.sqrt(np.maximum(square - mean**2, 1e-200))

    def simulate(self, at: Prediction, rng: Generator, luck: Luck | None = None) -> Floats:
        return self.levels.numbers[self._drawn(at, rng, luck)]

    def simulate_mediator(self, at: Prediction, rng: Generator, luck: Luck, residuals: Floats) -> np.ndarray:
        return self._drawn(at, rng, luck)

    def _drawn(self, at: Prediction, rng: Generator, luck: Luck | None) -> np.ndarray:
        """One uniform number each, so that a person keeps their luck under another intervention."""
        edges = self.chances(at)[:-1].cumsum(axis=0)
        return (edges < rng.random(luck or edges.shape[1:])).sum(axis=0)


def odds_of(eta: Floats) -> Floats:
    return np.exp(np.clip(eta, -MAX_LOG_ODDS, MAX_LOG_ODDS))
