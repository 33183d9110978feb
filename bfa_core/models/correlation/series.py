"""Two series in time: whether their levels would mislead, and how much their rows are worth."""

import numpy as np
from scipy.stats import rankdata

from bfa_core.arrays import Floats
from bfa_core.models.correlation.scores import MIN_EFFECTIVE_ROWS, MIN_INFLATION
from bfa_core.models.times import autocorrelations, steps_between

# Of the product of the two series' autocorrelations. At this, a plain 95% interval covers about 85%.
MAX_PERSISTENCE = 0.3


def why_levels_mislead(pairs: Floats) -> str:
    """The reason, or "" if they do not. `pairs` is an array over (2, rows), in the order of time."""
    n, ranked = pairs.shape[1], ranks(pairs)
    # A trend in each series alone gives them this much correlation.
    from_trends = abs(np.prod([np.corrcoef(np.arange(n), one)[0, 1] for one in ranked]))
    if from_trends > max(0.5 / np.sqrt(n), 3 / n):
        return "both rise or fall over time"
    if np.prod([_persistence(one) for one in ranked]) > MAX_PERSISTENCE:
        return "each stays near its previous value"
    return ""


def wanders(times: Floats, values: Floats) -> bool:
    """Whether a series stays near its previous value even without its straight trend."""
    centred = times - times.mean()
    left = values - centred * (centred @ values) / (centred @ centred)
    return _persistence(left) > max(MAX_PERSISTENCE, 2.5 / np.sqrt(len(times)))


def changes(times: Floats, pairs: Floats) -> Floats:
    """From each time to the next. One that spans a gap is scaled to a usual step, as in a random walk."""
    steps, differences = steps_between(times), np.diff(pairs)
    drift = differences.sum(axis=1, keepdims=True) / steps.sum()
    return np.where(steps == 1, differences, drift + (differences - drift * steps) / np.sqrt(steps))


def row_weight(pairs: Floats) -> float:
    """How much of an independent row each one is worth to a correlation, by Bartlett's formula."""
    n, (first, second) = pairs.shape[1], ranks(pairs)
    products = autocorrelations(first) * autocorrelations(second)
    # From the first lag that chance could explain, the rest would only add noise.
    inflation = 1 + 2 * products[: np.argmax(np.append(products, 0) < 2 / n)].sum()
    return 1.0 if inflation < MIN_INFLATION else min(max(1 / inflation, MIN_EFFECTIVE_ROWS / n), 1.0)


def worth_to_shape(pairs: Floats) -> float:
    """How much of an independent row each one is worth in judging a series' skew."""
    square = max(_persistence(one) for one in ranks(pairs)) ** 2
    return max((1 - square) / (1 + square), 1 / pairs.shape[1])


def _persistence(values: Floats) -> float:
    """The autocorrelation at lag 1, less its bias in a short series (Kendall 1954). At least 0."""
    r = autocorrelations(values)[0]
    return float(np.clip(r + (1 + 3 * r) / len(values), 0, 1))


def ranks(pairs: Floats) -> Floats:
    """So that a typing error cannot hide the pattern."""
    return rankdata(pairs, axis=1)
