"""Average over many rows by way of a few.

A random sample will not do: the more rows there are, the further its own error would exceed the posterior's.
"""

import numpy as np

from bfa_core.arrays import Floats, Integers


def stand_in_rows(values: Floats, weights: Floats | float, count: int) -> tuple[Integers, Floats]:
    """At most `count` positions, with shares that sum to 1.

    They give exactly the weighted mean of `values`, and very nearly that of any smooth function of them.
    """
    shares = np.broadcast_to(weights, len(values)) / np.broadcast_to(weights, len(values)).sum()
    if len(values) <= count:
        return np.arange(len(values)), shares
    order = values.argsort()
    values, shares = values[order], shares[order]
    # Strata are narrow both where rows are many and where values are large.
    mass = np.cumsum(shares * (1 + np.abs(values) / (shares @ np.abs(values) or 1)))
    starts = np.unique(np.searchsorted(mass, mass[-1] * np.arange(count // 2) / (count // 2)))
    totals = np.add.reduceat(shares, starts)
    means = np.add.reduceat(shares * values, starts) / totals
    # Each stratum is shared between the two rows on either side of its mean.
    above = np.searchsorted(values, means).clip(starts, np.r_[starts[1:], len(values)] - 1)
    below = np.maximum(above - 1, starts)
    gap = values[above] - values[below]
    upper = np.divide(means - values[below], gap, out=np.zeros(len(gap)), where=gap > 0).clip(0, 1)
    return order[np.r_[below, above]], np.r_[totals * (1 - upper), totals * upper]
