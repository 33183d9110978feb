"""The classical test beside each comparison of groups. None of them adjusts for other predictors."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from bfa_core.arrays import Floats, Mask
from bfa_core.fits.contrasts import Contrast
from bfa_core.fits.regression import RegressionFit


@dataclass(frozen=True)
class ClassicalTest:
    name: str
    p: float
    t: float | None = None
    df: float | None = None


def _totals(fit: RegressionFit, rows: Mask) -> tuple[int, float]:
    sizes = fit.spec.sizes(np.flatnonzero(rows))
    return round(float((fit.spec.outcome.values[rows] * sizes).sum())), float(
        np.broadcast_to(sizes, int(rows.sum())).sum()
    )


def _varies(*samples: Floats) -> bool:
    return all(len(one) > 1 and np.ptp(one) > 0 for one in samples)


def two_sample_test(contrast: Contrast) -> ClassicalTest | None:
    """The rows of each side are pooled. None where a side has too few values for a t test."""
    fit, category = contrast.fit, contrast.fit.category(contrast.category)
    sides = [
        np.isin(category.codes, [category.position(one) for one in side])
        for side in (contrast.first, contrast.second)
    ]
    if fit.spec.family.linear:
        first, second = (fit.spec.outcome.values[rows] - fit.spec.outcome.mean for rows in sides)
        if not _varies(first, second):
            return None
        result = stats.ttest_ind(first, second, equal_var=False)
        return ClassicalTest("Welch's t test", result.pvalue, result.statistic, result.df)
    (events, size), (other_events, other_size) = (_totals(fit, rows) for rows in sides)
    if fit.spec.family.name == "binary":
        table = [[events, round(size) - events], [other_events, round(other_size) - other_events]]
        return ClassicalTest("Fisher's exact test", stats.fisher_exact(table).pvalue)
    total = events + other_events
    return ClassicalTest(
        "Exact Poisson test",
        stats.binomtest(events, total, size / (size + other_size)).pvalue if total else 1.0,
    )


def one_sample_test(fit: RegressionFit, value: float) -> ClassicalTest:
    if fit.spec.family.linear:
        # Subtracting a distant value instead of the mean would round the spread away.
        outcome = fit.spec.outcome
        result = stats.ttest_1samp(outcome.values - outcome.mean, value - outcome.mean)
        return ClassicalTest("t test", result.pvalue, result.statistic, result.df)
    events, size = _totals(fit, np.ones(fit.n, dtype=bool))
    if fit.spec.family.name == "binary":
        return ClassicalTest("Exact binomial test", stats.binomtest(events, round(size), value).pvalue)
    expected = stats.poisson(value * size)
    return ClassicalTest("Exact Poisson test", min(1, 2 * min(expected.cdf(events), expected.sf(events - 1))))
