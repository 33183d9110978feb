"""A spread that changes along numeric predictors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.models.variables import Ids, Numeric, Values


class Profile(NamedTuple):
    """Straight between its points, and level beyond them."""

    column: Numeric
    places: Floats
    log_factors: Floats


@dataclass(frozen=True, eq=False)
class SpreadShape:
    """What a spread is multiplied by. For sigma its mean square is 1, so that sigma stays the overall SD."""

    profiles: tuple[Profile, ...]

    def at(self, values: Values) -> Floats:
        return np.exp(sum(np.interp(values[one.name], places, logs) for one, places, logs in self.profiles))

    def source(self, ids: Ids) -> str:
        parts = (f"np.interp({ids[one.name]}, {x.tolist()}, {y.tolist()})" for one, x, y in self.profiles)
        return f"np.exp({' + '.join(parts)})"
