"""The evidence for a correlation against none."""

from math import expm1, log

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.fits.correlation.evidence import SIGNS, BayesFactor
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.influence import BothModels
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.views.correlation.sentences import prior_name, rho_estimate
from bfa_core.views.correlation.subject import Correlated
from bfa_core.views.factors import MODERATE, factor_of, grade_of
from bfa_core.views.numbers import as_table, fixed, probability
from bfa_core.views.parts import Columns, Parts, Table, words
from bfa_core.views.view import Context, view
from bfa_core.work.setting import declare_choice

HYPOTHESES = {"two-sided": "ρ ≠ 0", "positive": "ρ > 0", "negative": "ρ < 0"}
CLAIMS = {
    "two-sided": "a correlation",
    "positive": "a positive correlation",
    "negative": "a negative correlation",
}
ALTERNATIVE = declare_choice(
    "correlation.alternative",
    {"two-sided": "Any correlation", "positive": "Positive", "negative": "Negative"},
    label="Compare ρ = 0 with",
    help="What is compared with no correlation at all. Positive and Negative keep only that side of your "
    "prior. Choose a side only if you expected it before you saw the data.",
)
_MEANING = (
    "A Bayes factor says how much better one hypothesis predicted the data than the other. BF₁₀ above 1 "
    "favours a correlation, and BF₀₁ is its inverse. It is not the probability of a hypothesis, says nothing "
    "of how large ρ is, and depends on the prior more than the estimate does."
)


@view("Bayes factor", Correlated, place=30, is_slow=True, tab="Evidence")
def bayes_factor(subject: Correlated, context: Context) -> Parts:
    subject.fit.require_independent_pairs("The Bayes factor")
    yield (alternative := context.switch(ALTERNATIVE))
    models = subject.both_models(context)
    factors = context.worked_out(
        "factors", subject.fit, lambda progress: bayes_factor_table(models, progress)
    )

    def sentence() -> Parts:
        yield words(
            "answer", context.names(subject.lead) + bayes_factor_sentence(subject.fit, alternative.value)
        )

    yield Columns([sentence()])
    yield Table(factors, "Bayes factors against ρ = 0.")
    yield words("note", f"{_MEANING} {context.names(models.reason)}")


def factor_text(factor: BayesFactor, inverse: bool = False) -> str:
    """A simulated one gets fewer digits."""
    return factor_of(-factor.log if inverse else factor.log, 3 if factor.error < 0.01 else 2)


def reading(factor: BayesFactor) -> str:
    grade = grade_of(factor.log)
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
    if abs(factor.log) < log(MODERATE):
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
