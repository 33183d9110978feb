"""A correlation, its prior and its groups in words."""

import pandas as pd
from scipy.special import betainc, betaincinv

from bfa_core.arrays import RowNamer
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.groups import GroupedCorrelation
from bfa_core.fits.interval import Interval
from bfa_core.models.columns import row_name
from bfa_core.models.correlation.model import RhoPrior
from bfa_core.views.numbers import Estimate, decimals_for, equals_probability, fixed, p_value, probability
from bfa_core.wording import listed

PRIOR_PRESETS = {
    "Flat": RhoPrior(1, 1),
    "Sceptical": RhoPrior(10, 10),
    "Slightly positive": RhoPrior(3, 2),
    "Optimistic": RhoPrior(10, 2),
}


def rho_estimate(fit: CorrelationFit, interval: Interval) -> Estimate:
    return Estimate.of(fit.draws["rho"], interval, min_decimals=2)


def correlation_sentence(fit: CorrelationFit, interval: Interval) -> str:
    rho = rho_estimate(fit, interval)
    return (
        f"The correlation between {fit.x.name} and {fit.y.name} is "
        f"{rho.with_interval(interval, f'n = {fit.n:,}')}. The probability that it is positive is "
        f"{probability(rho.above_zero)}, and that it is negative {probability(1 - rho.above_zero)}."
    )


def classical_lines(fit: CorrelationFit, interval: Interval) -> tuple[str, str]:
    test = fit.classical(interval.prob)
    decimals = min(max(4, decimals_for(1 - abs(test.r))), 7)
    text = f"r = {fixed(test.r, decimals)}, t = {fixed(test.t, 3)}, df = {test.df:,}, {p_value(test.p)}"
    if test.interval is None:
        return text, "A confidence interval needs 4 rows"
    low, high = (fixed(end, decimals) for end in test.interval)
    return text, f"{interval.percent} confidence interval {low} to {high}"


def prior_name(prior: RhoPrior) -> str:
    return f"Beta({prior.a:g}, {prior.b:g})"


def prior_sentence(prior: RhoPrior, interval: Interval) -> str:
    a, b = prior
    if a == b == 1:
        return "Before the data, every correlation from −1 to 1 is equally plausible."
    tail = (1 - interval.prob) / 2
    low, high = (fixed(2 * betaincinv(a, b, q) - 1, 2) for q in (tail, 1 - tail))
    return (
        f"Before the data, you expect ρ near {fixed((a - b) / (a + b), 2)} on average, and are "
        f"{interval.percent} sure that it lies from {low} to {high}. "
        f"P(ρ > 0) {equals_probability(betainc(b, a, 0.5))}."
    )


def difference_sentence(groups: GroupedCorrelation, first: str, second: str, interval: Interval) -> str:
    difference = Estimate.of(groups.difference(first, second), interval, min_decimals=2)
    one, other = (rho_estimate(groups.fits[level], interval) for level in (first, second))
    return (
        f"The correlation is {one.value} where {groups.by} is {first} (n = {groups.fits[first].n:,}) and "
        f"{other.value} where it is {second} (n = {groups.fits[second].n:,}). The difference is "
        f"{difference.with_interval(interval)}, and the probability that the first is lower "
        f"is {probability(1 - difference.above_zero)}."
    )


def numbered(rows: pd.Index) -> list[str]:
    return [row_name(row) for row in rows]


def excluded_sentence(rows: pd.Index, name_rows: RowNamer = numbered, most: int = 8) -> str:
    count = "1 row is" if len(rows) == 1 else f"{len(rows):,} rows are"
    return f"{count} excluded by choice: {listed(name_rows(rows), most=most)}."
