"""Where a fitted curve rises and falls."""

from itertools import pairwise

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.fits.equation import Equation
from bfa_core.models.variables import Numeric

POINTS, DRAWS = 41, 400
# A turn counts if the curve comes back by this many SDs of that change, and by this share of its whole range.
SURE, SIZEABLE = 3, 0.1
MAX_TURNS = 3


def usual_range(column: Numeric) -> tuple[float, float]:
    """About the middle nine tenths of the rows, in round numbers."""
    low, high = np.clip(
        [column.rounded(one) for one in np.quantile(column.values, [0.05, 0.95]).tolist()], *column.range
    )
    return (float(low), float(high)) if low < high else column.range


def turning_points(fit: Equation, name: str) -> list[float]:
    """The ends of the usual range, and between them each place where the curve clearly turns."""
    column = fit.spec.numerics[name]
    low, high = usual_range(column)
    grid = np.linspace(low, high, POINTS)
    etas = fit.predict(fit.spec.design.at({name: grid}), fit.sample.about(DRAWS)).eta
    places = _turns(etas)
    turns = {column.rounded(float(grid[one])) for one in places} if len(places) <= MAX_TURNS else set()
    return [low, *sorted(one for one in turns if low < one < high), high]


def _turns(etas: Floats) -> list[int]:
    """Starts from every peak and trough, and smooths the least sure swing away until all are sure."""
    curve = etas.mean(axis=0)
    places = [0, *(np.flatnonzero(np.diff(np.sign(np.diff(curve)))) + 1).tolist(), len(curve) - 1]
    while len(places) > 2:
        swings = [etas[:, b] - etas[:, a] for a, b in pairwise(places)]
        clarity = [
            abs(one.mean()) / max(SURE * one.std(), SIZEABLE * np.ptp(curve), 1e-300) for one in swings
        ]
        if clarity[least := int(np.argmin(clarity))] > 1:
            break
        places = [
            one for i, one in enumerate(places) if i not in (least, least + 1) or i in (0, len(places) - 1)
        ]
    return places[1:-1]
