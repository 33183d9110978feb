"""What an outcome's family means for the words: probabilities, odds and rates, and which family suits."""

import numpy as np
from scipy.special import ndtri

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.columns import row_name
from bfa_core.models.variables import Numeric
from bfa_core.views.changes import Change, Factor
from bfa_core.views.numbers import plain
from bfa_core.work.column_uses import counts_events
from bfa_core.work.names import PLAIN_NAMES, Names


def quantity(fit: RegressionFit, names: Names = PLAIN_NAMES) -> str:
    """Such as "mean height", or "the probability of passed = yes"."""
    family, name = fit.family, names.outcome(fit.outcome)
    return (
        f"mean {name}{family.numbering}" if family.quantity == "mean" else f"the {family.quantity} of {name}"
    )


def changed(fit: RegressionFit, names: Names) -> str:
    """What a slope is a change in: the quantity or, under a link, what it multiplies."""
    ratio = fit.family.link.ratio
    return f"the {ratio} of {names.outcome(fit.outcome)}" if ratio else quantity(fit, names)


def change_title(fit: RegressionFit, names: Names) -> str:
    """For an axis of differences in the quantity."""
    return names.change(fit.outcome).titled(f"Change in {quantity(fit, names)}")


def names_in(fit: RegressionFit, names: Names) -> Names:
    """For the names of its parameters."""
    return names.knowing([*fit.predictors, *(one.name for one in fit.unit_means)])


def was(fit: RegressionFit) -> str:
    """The verb for `changed`."""
    return "were" if fit.family.has_log_odds else "was"


def effect_of(fit: RegressionFit, draws: Floats, interval: Interval, names: Names) -> Change | Factor:
    """From draws on the link's scale."""
    if fit.family.link.ratio:
        return Factor.of(draws, interval, fit.family.link.ratio_name.removesuffix(" of a higher level"))
    return Change.of(draws, interval, names.change(fit.outcome))


def increase(column: Numeric, names: Names, than: str = "than") -> str:
    """The step that a slope is told for, in words."""
    name = names(column.name)
    if column.two_valued:
        low, high = (names.value(column.name, one, plain(one, 6)) for one in column.range)
        return f"for {name} = {high} {than} for {name} = {low}"
    return f"for each increase of {names.change(column.name)(plain(column.step))} in {name}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def ratio_text(log_ratio: Floats, interval: Interval) -> str:
    ratio = Factor.of(log_ratio, interval)
    return f"{ratio.value} ({interval.in_words}: {ratio.span})"


def _skewness(values: Floats) -> float:
    """SciPy's spends a millisecond on its arguments, at every step of a slider."""
    centred = values - values.mean()
    squares = centred * centred
    return float((squares * centred).mean() / squares.mean() ** 1.5) if squares.any() else 0.0


def _skew_suggestion(fit: RegressionFit, name: str) -> str | None:
    """For a long right tail that is no accident of one or two wild rows."""
    if fit.outcome.range[0] < 0:
        return None
    errors = np.sort(fit.least_squares_errors())
    trimmed = errors[(cut := max(1, fit.n // 50)) : -cut]
    if not np.ptp(trimmed) or _skewness(trimmed) < max(0.6, 4.5 / np.sqrt(fit.n)):
        return None
    if fit.outcome.range[0] > 2 * fit.outcome.sd:
        return None
    return (
        f"{name} is never negative, and has a long tail of high values. The positive family "
        "suits that, and gives its true means and their ratios."
    )


def family_hint(fit: RegressionFit, names: Names) -> str:
    suggestion = family_suggestion(fit, names)
    return f"{suggestion} Families are under Options." if suggestion else ""


def family_suggestion(fit: RegressionFit, names: Names = PLAIN_NAMES) -> str | None:
    """Why another family may suit the data better than the normal one."""
    outcome, name = fit.outcome, names.outcome(fit.outcome)
    if fit.n < 10 or fit.family.link.scale:
        return None
    if not fit.family.is_gaussian:
        return _skew_suggestion(fit, name)
    if outcome.two_valued:
        return f"{name} has only two values, which the yes/no family suits better."
    counts = 0 <= outcome.range[0] <= 1 and not (outcome.values % 1).any()
    is_rating = outcome.range[0] in (0, 1) and 3 <= outcome.range[1] <= 10 and counts
    if is_rating and (outcome.range[0] == 1 or _skewness(outcome.values) <= 0.8):
        return (
            f"{name} holds whole numbers from {outcome.range[0]:g} to {outcome.range[1]:g}. If they "
            "are ratings, the ordinal family gives the probability of each."
        )
    if counts and counts_events(outcome.column.name, outcome.values) and _skewness(outcome.values) > 0.8:
        return f"{name} holds skewed whole numbers from near 0. If they are counts, try the count family."
    if skewed := _skew_suggestion(fit, name):
        return skewed
    errors = np.abs(fit.least_squares_errors())
    usual = 1.4826 * np.median(errors)
    if usual > 1e-9 and (wild := int((errors > (1.5 + ndtri(1 - 0.01 / fit.n)) * usual).sum())):
        worst = row_name(fit.rows.used[int(errors.argmax())])
        rows = f"{wild:,} rows, most of all {worst}" if wild > 1 else worst
        return f"{name} is far from the fit in {rows}. The robust family gives such rows little weight."
    return None
