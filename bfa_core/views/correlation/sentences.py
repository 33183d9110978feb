"""A correlation, its prior and its groups in words."""

import pandas as pd
from scipy.special import betainc, betaincinv

from bfa_core.arrays import RowNamer
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.groups import GroupedCorrelation
from bfa_core.fits.interval import Interval
from bfa_core.models.columns import row_name
from bfa_core.models.correlation.basis import Basis
from bfa_core.models.correlation.model import RhoPrior
from bfa_core.models.correlation.units import WILD_DISTANCE
from bfa_core.views.changes import Change
from bfa_core.views.numbers import Estimate, decimals_for, equals_probability, fixed, p_value, probability
from bfa_core.wording import counted, listed
from bfa_core.work.names import PLAIN_NAMES, Names

PRIOR_PRESETS = {
    "Flat": RhoPrior(1, 1),
    "Sceptical": RhoPrior(10, 10),
    "Slightly positive": RhoPrior(3, 2),
    "Optimistic": RhoPrior(10, 2),
}
FEW_ROWS = 15
_UNLIKE_PEARSON = {
    "robust": "gives outlying rows full weight, where this robust model gives them less",
    "rank": "uses the values themselves, where this model uses their ranks",
    "polychoric": "takes the answers as amounts, where this model takes them as slices of a finer scale",
}


def rho_estimate(fit: CorrelationFit, interval: Interval) -> Estimate:
    return Estimate.of(fit.draws["rho"], interval, min_decimals=2)


def correlation_sentence(fit: CorrelationFit, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    rho = rho_estimate(fit, interval)
    return (
        f"{_direction_sentence(fit, rho, names)} The {kind_of_correlation(fit.model)} between "
        f"{names(fit.x.name)} and {names(fit.y.name)} is "
        f"{rho.with_interval(interval, size_text(fit.n, fit.basis, names))}. The probability that it is "
        f"positive is {probability(rho.above_zero)}, and that it is negative "
        f"{probability(1 - rho.above_zero)}.{_within_and_between(fit, interval)}"
    )


def _direction_sentence(fit: CorrelationFit, rho: Estimate, names: Names) -> str:
    x, y = names(fit.x.name), names(fit.y.name)
    (more_x, _), (more_y, less_y) = (
        ("later", "earlier") if one.name in names.dates else ("higher", "lower") for one in (fit.x, fit.y)
    )
    if not rho.excludes_zero:
        return f"It is not clear whether {more_x} {x} goes with {more_y} or {less_y} {y}."
    lead = f"Over all rows, {more_x}" if fit.units else more_x.capitalize()
    return f"{lead} {x} goes with {more_y if rho.median > 0 else less_y} {y}."


def kind_of_correlation(model: str) -> str:
    return f"{model} correlation" if model in ("rank", "polychoric") else "correlation"


def size_text(n: int, basis: Basis, names: Names) -> str:
    return f"n = {n:,} {names(basis.counted)}".strip()


def _within_and_between(fit: CorrelationFit, interval: Interval) -> str:
    places = {"rho_within": "within units", "rho_between": "between units"} if fit.units else {}
    parts = [
        f"{Estimate.of(fit.draws[name], interval, min_decimals=2).with_span} {place}"
        for name, place in places.items()
        if fit.draws[name].notna().all()
    ]
    return f" The correlation is {listed(parts)}." if parts else ""


def units_sentence(fit: CorrelationFit) -> str:
    """The model for units, as a methods section would state it."""
    if not (units := fit.units):
        return ""
    text = (
        "Each row was its unit's level plus its own deviation, and ρ is the correlation of their sum. The "
        "deviations' covariance had Jeffreys' prior."
    )
    if fit.robust:
        text += f" Rows over {WILD_DISTANCE} robust SDs from the rest were set aside: {units.wild.sum():,}."
    if (weight := units.sums.within_weight) < 0.995:
        text += f" As the units' own correlations differ, each deviation had a weight of {fixed(weight, 2)}."
    return text


def classical_note(fit: CorrelationFit, interval: Interval) -> str:
    if not fit.pairs_are_independent:
        return "No classical test (Pearson) is shown: it takes rows as independent, and these are not."
    test = fit.classical(interval.prob)
    decimals = min(max(4, decimals_for(1 - abs(test.r))), 7)
    text = f"r = {fixed(test.r, decimals)}, t = {fixed(test.t, 3)}, df = {test.df:,}, {p_value(test.p)}"
    if test.interval is None:
        span = "a confidence interval needs 4 rows"
    else:
        low, high = (fixed(end, decimals) for end in test.interval)
        span = f"{interval.percent} confidence interval {low} to {high}"
    return f"Classical test (Pearson): {text}; {span}. {unlike_pearson(fit)}".strip()


def unlike_pearson(fit: CorrelationFit) -> str:
    """Empty where both rest on the same model, and the prior is flat."""
    reasons = [_UNLIKE_PEARSON[fit.model]] if fit.model in _UNLIKE_PEARSON else []
    if len(fit.set_aside):
        reasons.append(f"includes {counted(len(fit.set_aside), 'extreme row')} that the model set aside")
    if fit.prior != (1, 1):
        reasons.append("does not use your prior")
    elif fit.n < FEW_ROWS:
        reasons.append("has no prior, and with so few rows even a flat one draws the answer towards 0")
    return f"Pearson's r can differ from the answer, because it {'; it '.join(reasons)}." if reasons else ""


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


def difference_sentence(
    groups: GroupedCorrelation, first: str, second: str, interval: Interval, names: Names = PLAIN_NAMES
) -> str:
    fits, by = (groups.fits[first], groups.fits[second]), names(groups.by)
    one, other = (
        f"{rho_estimate(fit, interval).value} ({size_text(fit.n, fit.basis, names)})" for fit in fits
    )
    what = (
        f"The {kind_of_correlation(fits[0].model)}{' of the changes' * all(fit.of_changes for fit in fits)}"
    )
    if reason := groups.why_not_compared(first, second):
        return f"{what} is {one} for {by} = {first}, and {other} for {by} = {second}. {names(reason)}"
    change = Change.of(groups.difference(first, second), interval, min_decimals=2)
    return (
        f"{what} for {by} = {first} is {change.hedged} than for {by} = {second} {change.bracket}: {one} "
        f"against {other}. {change.certainty}."
    )


def numbered(rows: pd.Index) -> list[str]:
    return [row_name(row) for row in rows]


def excluded_sentence(rows: pd.Index, name_rows: RowNamer = numbered, most: int = 8) -> str:
    count = "1 row is" if len(rows) == 1 else f"{len(rows):,} rows are"
    return f"{count} excluded by choice: {listed(name_rows(rows), most=most)}."
