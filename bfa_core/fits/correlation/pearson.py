"""The classical test of Pearson's r, for comparison."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from bfa_core.arrays import Floats


@dataclass(frozen=True)
class PearsonTest:
    r: float
    t: float
    df: int
    p: float
    interval: tuple[float, float] | None  # Fisher's, which needs at least 4 rows


def pearson_test(x: Floats, y: Floats, prob: float) -> PearsonTest:
    result = stats.pearsonr(x, y)
    r, df = float(result.statistic), len(x) - 2
    t = r * np.sqrt(df / (1 - r**2)) if abs(r) < 1 else r * np.inf
    low, high = result.confidence_interval(prob)
    return PearsonTest(r, float(t), df, float(result.pvalue), (float(low), float(high)) if df > 1 else None)
