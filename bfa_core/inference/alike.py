"""Rows that are alike in all that a model reads have one density, so it is worked out once for each kind."""

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.models.model import RegressionModel

MAX_SHARE = 0.5  # of the rows. With more kinds than that, little is gained


def distinct_rows(model: RegressionModel, groups: Integers) -> tuple[Integers, Floats | None]:
    """One row of each kind, and what each row's kernel is then multiplied by. None stands for 1."""
    n, weights, kinds = model.design.n, model.family.row_weights, groups
    read = [
        model.outcome.modelled,
        model.outcome.sizes,
        *(one[0] for one in model.design.observed().values()),
    ]
    for values in read:
        codes, distinct = pd.factorize(values)
        kinds, seen = pd.factorize(kinds * len(distinct) + codes)
        if len(seen) > MAX_SHARE * n:
            return np.arange(n), weights
    return np.unique(kinds, return_index=True)[1], np.bincount(kinds, weights)[kinds].astype(float)
