"""Bayes factors, their sensitivity, and practical equivalence, in words and tables."""

from math import expm1, floor, log

import numpy as np
import pandas as pd
from scipy.special import betainc

from bfa_core.errors import InputError
from bfa_core.fits.correlation.evidence import SIGNS, BayesFactor
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.influence import BothModels
from bfa_core.fits.correlation.sweeps import Step, Sweep
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.report.correlation import prior_name, rho_estimate
from bfa_core.report.numbers import Estimate, as_table, decimals_for, fixed, plain, probability

HYPOTHESES = {"two-sided": "ρ ≠ 0", "positive": "ρ > 0", "negative": "ρ < 0"}
CLAIMS = {
    "two-sided": "a correlation",
    "positive": "a positive correlation",
    "negative": "a negative correlation",
}
_MODERATE = 3
# The conventional grades, each from this factor up.
GRADES = {100: "extreme", 30: "very strong", 10: "strong", _MODERATE: "moderate", 1: "weak"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISED)


def factor_text(factor: BayesFactor, inverse: bool = False) -> str:
    """A factor of any size, from its log. A simulated one gets fewer digits."""
    digits, log10 = 3 if factor.error < 0.01 else 2, -factor.log10 if inverse else factor.log10
    if -3 <= log10 < 5:
        rounded = float(f"{10**log10:.{digits}g}")
        return fixed(rounded, decimals_for(rounded) + digits - 2)
    mantissa, carry = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{mantissa} × {power_of_ten(floor(log10) + int(carry))}"


def reading(factor: BayesFactor) -> str:
    grade = next(name for least, name in GRADES.items() if abs(factor.log) >= log(least))
    alternative = HYPOTHESES[factor.alternative]
    if factor.log > 0:
        return f"{grade} evidence for {alternative}"
    # Beating one side does not make zero likely: the other side may beat both.
    return f"{grade} evidence for ρ = 0" + (
        "" if factor.alternative == "two-sided" else f" over {alternative}"
    )


def _error_text(factor: BayesFactor) -> str:
    return f"±{100 * expm1(factor.error):.1f}%" if factor.error else "none"


def bayes_factor_sentence(fit: CorrelationFit, alternative: str = "two-sided") -> str:
    """Raises InputError if the simulation fails its check."""
    factor = fit.bayes_factor(alternative)
    sides = (CLAIMS[alternative], "no correlation")
    likelier, other = sides if factor.log > 0 else sides[::-1]
    error = f", simulation error {_error_text(factor)}" if factor.error else ""
    return (
        f"The data are {factor_text(factor, inverse=factor.log < 0)} times as likely with {likelier} as with "
        f"{other}: {reading(factor)} (BF₁₀ = {factor_text(factor)}{error}; {fit.model} "
        f"model, {prior_name(fit.prior)} prior).{_direction(fit, factor)}"
    )


def _direction(fit: CorrelationFit, factor: BayesFactor) -> str:
    rho = rho_estimate(fit, Interval())
    if abs(factor.log) < log(_MODERATE):
        return " That is too little to choose between them."
    if factor.alternative == "two-sided" and factor.log > 0:
        return f" If there is a correlation, it is {rho.sign} with probability {probability(rho.direction)}."
    if factor.alternative not in ("two-sided", rho.sign) and rho.excludes_zero:
        return f" The estimate is {rho.sign}, a possibility that this comparison leaves out."
    return ""


def bayes_factor_table(models: BothModels, progress: Progress = no_progress) -> pd.DataFrame:
    rows: list[dict[str, str]] = []
    for model, fit in models.fits.items():
        for alternative in SIGNS:
            row = {"Model": model, "Against ρ = 0": HYPOTHESES[alternative]}
            try:
                factor = fit.bayes_factor(
                    alternative, part_of(progress, len(rows), len(SIGNS) * len(models.fits))
                )
            except InputError as error:
                rows.append(row | {"Reading": str(error)})
                continue
            row["BF₁₀"] = factor_text(factor)
            row["BF₀₁"] = factor_text(factor, inverse=True)
            row["ln BF₁₀"] = fixed(factor.log, 2 if factor.error else 3)
            rows.append(row | {"Simulation error": _error_text(factor), "Reading": reading(factor)})
    return as_table(rows).fillna("")


def equivalence_sentence(fit: CorrelationFit, low: float, high: float, interval: Interval) -> str:
    inside, rho = fit.probability_within(low, high), rho_estimate(fit, interval)
    below = float((fit.draws["rho"] < low).mean())
    before = np.diff(betainc(*fit.prior, [(low + 1) / 2, (high + 1) / 2]))[0]
    if low <= rho.lower and rho.upper <= high:
        verdict = "wholly inside the range"
    elif rho.upper < low or high < rho.lower:
        verdict = "wholly outside the range"
    else:
        verdict = "partly inside the range, so the data do not settle it"
    return (
        f"The probability that ρ lies from {plain(low, 6)} to {plain(high, 6)} is {probability(inside)} "
        f"(before the data: {probability(before)}). That it lies below is {probability(below)}, and above "
        f"{probability(1 - inside - below)}. The {interval}, {rho.span}, is {verdict}."
    )


def step_name(sweep: Sweep, step: Step) -> str:
    if sweep.varies == "n":
        return f"{step.n:,}"
    return prior_name(step.prior) + (", yours" if step is sweep.own else "")


def sweep_sentence(sweep: Sweep, interval: Interval) -> str:
    return _sensitivity_sentence(sweep, interval) if sweep.varies == "prior" else _sequence_sentence(sweep)


def _sensitivity_sentence(sweep: Sweep, interval: Interval) -> str:
    estimates = [Estimate.of(step.rho, interval, 2) for step in sweep.steps if step.rho is not None]
    medians, decimals = [one.median for one in estimates], min(one.decimals for one in estimates)
    span = f"{fixed(min(medians), decimals)} to {fixed(max(medians), decimals)}"
    text = f"Across {len(estimates)} priors, the estimate runs from {span}."
    factors = sorted((step.bayes_factor for step in sweep.steps if step.bayes_factor), key=lambda f: f.log)
    if not factors:
        return text
    low, high = factors[0], factors[-1]
    verdict = (
        f"always {reading(low)}"
        if reading(low) == reading(high)
        else f"from {reading(low)} to {reading(high)}"
    )
    return f"{text} BF₁₀ runs from {factor_text(low)} to {factor_text(high)}: {verdict}."


def _sequence_sentence(sweep: Sweep) -> str:
    last = sweep.own.bayes_factor
    if last is None:
        return sweep.own.note
    text = f"With all {sweep.own.n:,} rows there is {reading(last)} (BF₁₀ = {factor_text(last)})."
    since = sweep.own.n
    for step in reversed(sweep.steps):
        if step.bayes_factor is None or np.sign(last.log) * step.bayes_factor.log < log(_MODERATE):
            break
        since = step.n
    if since == sweep.own.n:
        return text
    return f"{text} At every step shown from {since:,} rows on, the evidence is at least moderate that way."


def sweep_table(sweep: Sweep, interval: Interval) -> pd.DataFrame:
    rows = []
    for step in sweep.steps:
        rho = None if step.rho is None else Estimate.of(step.rho, interval, 2)
        factor = step.bayes_factor
        rows.append(
            {
                "Prior" if sweep.varies == "prior" else "First rows": step_name(sweep, step),
                "Median ρ": rho.value if rho else "",
                str(interval): rho.span if rho else "",
                "BF₁₀": factor_text(factor) if factor else "",
                "Simulation error": _error_text(factor) if factor else "",
                "Reading": reading(factor) if factor else step.note,
            }
        )
    return as_table(rows)
