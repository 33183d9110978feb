"""The classical test beside each comparison of groups. None of them adjusts for other predictors."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from bfa_core.arrays import Floats, Mask
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.fits.regression.fit import RegressionFit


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


def _sides(contrast: Contrast) -> list[Mask]:
    category = contrast.fit.category(contrast.category)
    return [
        np.isin(category.codes, [category.position(one) for one in side])
        for side in (contrast.first, contrast.second)
    ]


def share_of_pairs_higher(contrast: Contrast) -> float:
    """Of all pairs of one row from each side, the share in which the first is higher. A tie counts half."""
    first, second = (contrast.fit.spec.outcome.values[rows] for rows in _sides(contrast))
    second = np.sort(second)
    below = np.searchsorted(second, first, "left") + np.searchsorted(second, first, "right")
    return float(below.mean() / (2 * len(second)))


def _named(name: str, fit: RegressionFit) -> str:
    """These tests allow for chance alone, so they overstate the evidence where rows differ by more."""
    return f"{name} (which assumes no extra variation between rows)" if fit.spec.sigma_prior else name


def two_sample_test(contrast: Contrast) -> ClassicalTest | None:
    """The rows of each side are pooled. None where a side has too few values for a t test."""
    fit, sides = contrast.fit, _sides(contrast)
    if fit.spec.family.linear:
        first, second = (fit.spec.outcome.values[rows] - fit.spec.outcome.mean for rows in sides)
        if not _varies(first, second):
            return None
        result = stats.ttest_ind(first, second, equal_var=False)
        return ClassicalTest("Welch's t test", result.pvalue, result.statistic, result.df)
    (events, size), (other_events, other_size) = (_totals(fit, rows) for rows in sides)
    if fit.spec.family.name == "binary":
        table = [[events, round(size) - events], [other_events, round(other_size) - other_events]]
        return ClassicalTest(_named("Fisher's exact test", fit), stats.fisher_exact(table).pvalue)
    total = events + other_events
    return ClassicalTest(
        _named("Exact Poisson test", fit),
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
        return ClassicalTest(
            _named("Exact binomial test", fit), stats.binomtest(events, round(size), value).pvalue
        )
    expected = stats.poisson(value * size)
    return ClassicalTest(
        _named("Exact Poisson test", fit), min(1, 2 * min(expected.cdf(events), expected.sf(events - 1)))
    )
