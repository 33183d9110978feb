"""What an outcome's family means for the words: probabilities, odds and rates, and which family suits."""

from functools import partial

import numpy as np
from scipy import stats

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.columns import row_name
from bfa_core.models.families.base import ClassicalTest
from bfa_core.views.numbers import decimals_for, fixed, p_value, plain


def quantity(fit: RegressionFit) -> str:
    """Such as "mean height", or "the probability of passed = yes"."""
    family, name = fit.family, fit.outcome.name
    return (
        f"mean {name}{family.numbering}" if family.quantity == "mean" else f"the {family.quantity} of {name}"
    )


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def ratio_text(log_ratio: Floats, interval: Interval) -> str:
    """The interval is found on the log scale, so that swapping the sides just inverts it."""
    middle, lower, upper = np.exp(np.clip([np.median(log_ratio), *interval.of(log_ratio)], -200, 200))
    shown = plain if upper > 2 * lower else partial(fixed, decimals=decimals_for(upper - lower))
    return f"{shown(middle)} ({interval.in_words}: {shown(lower)} to {shown(upper)})"


def classical_sentence(test: ClassicalTest | None, adjusted: bool = False) -> str:
    if test is None:
        return "The classical t test needs some spread in both groups."
    statistic = (
        f"t = {fixed(test.t, 3)}, df = {plain(test.df, 4)}, " if test.t is not None and test.df else ""
    )
    return (
        f"{test.name}{', ignoring the other predictors' if adjusted else ''}: {statistic}{p_value(test.p)}."
    )


def _skew_suggestion(fit: RegressionFit) -> str | None:
    """For a long right tail that is no accident of one or two wild rows."""
    if fit.outcome.range[0] < 0:
        return None
    errors = np.sort(fit.least_squares_errors())
    trimmed = errors[(cut := max(1, fit.n // 50)) : -cut]
    if not np.ptp(trimmed) or stats.skew(trimmed) < max(0.6, 4.5 / np.sqrt(fit.n)):
        return None
    if fit.outcome.range[0] > 2 * fit.outcome.sd:
        return None
    return (
        f"{fit.outcome.name} is never negative, and has a long tail of high values. The positive family "
        "suits that, and gives its true means and their ratios."
    )


def family_suggestion(fit: RegressionFit) -> str | None:
    """Why another family may suit the data better than the normal one."""
    outcome = fit.outcome
    if fit.n < 10 or fit.family.link.scale:
        return None
    if not fit.family.is_gaussian:
        return _skew_suggestion(fit)
    if outcome.two_valued:
        return f"{outcome.name} has only two values, which the yes/no family suits better."
    counts = 0 <= outcome.range[0] <= 1 and not (outcome.values % 1).any()
    is_rating = outcome.range[0] in (0, 1) and 3 <= outcome.range[1] <= 10 and counts
    if is_rating and (outcome.range[0] == 1 or stats.skew(outcome.values) <= 0.8):
        return (
            f"{outcome.name} holds whole numbers from {outcome.range[0]:g} to {outcome.range[1]:g}. If they "
            "are ratings, the ordinal family gives the probability of each."
        )
    if counts and stats.skew(outcome.values) > 0.8:
        return (
            f"{outcome.name} holds skewed whole numbers from near 0. If they are counts, try the "
            "count family."
        )
    if skewed := _skew_suggestion(fit):
        return skewed
    errors = np.abs(fit.least_squares_errors())
    usual = 1.4826 * np.median(errors)
    if usual > 1e-9 and (wild := int((errors > (1.5 + stats.norm.isf(0.01 / fit.n)) * usual).sum())):
        worst = row_name(fit.rows.used[int(errors.argmax())])
        rows = f"{wild:,} rows, most of all {worst}" if wild > 1 else worst
        return (
            f"{outcome.name} is far from the fit in {rows}. The robust family gives such rows little weight."
        )
    return None
