"""The parts of a report that every model shares: the summary table and what the engine did."""

from collections.abc import Callable, Mapping

import pandas as pd

from bfa_core.fits.fit import Fit, summarise
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import MAX_PARETO_K, MAX_R_HAT, MIN_EFFECTIVE_SIZE, Diagnostics
from bfa_core.views.numbers import as_table, decimals_for, fixed

ENGINE_NAMES = {
    "chains": "Markov chains",
    "direct": "direct simulation",
    "exact": "exact posterior",
    "gibbs": "Gibbs sampling",
    "importance": "importance sampling",
    "nuts": "PyMC's NUTS",
    "quadratic": "quadratic approximation",
}
PRIOR_WIDTHS = {"Wider": 2.0, "As reported": 1.0, "Narrower": 0.5}
DIRECTION_NOTE = "P(direction) is the probability that an effect has the sign shown."


def interval_note(interval: Interval) -> str:
    kind = "highest-density" if interval.kind == "hdi" else "equal-tailed"
    return f"Posterior medians, with {interval.percent} {kind} credible intervals ({interval.kind.upper()})."


def summary_table(draws: pd.DataFrame, interval: Interval, meanings: Mapping[str, str]) -> pd.DataFrame:
    rows = []
    for name, row in summarise(draws, interval).iterrows():
        decimals = decimals_for(row["upper"] - row["lower"]) + 1
        shown = {key: fixed(value, decimals) for key, value in row.items()}
        rows.append(
            {
                "Parameter": name,
                **({"Meaning": meanings[str(name)]} if meanings else {}),
                "Mean": shown["mean"],
                "SD": shown["sd"],
                str(interval): f"{shown['lower']} to {shown['upper']}",
                **{key: shown[key] for key in ("2.5%", "25%")},
                "Median": shown["median"],
                **{key: shown[key] for key in ("75%", "97.5%")},
            }
        )
    return as_table(rows)


def convergence_table(fit: Fit, named: Callable[[str], str] = str) -> pd.DataFrame:
    checks = fit.convergence().round({"r_hat": 3, "ess_bulk": 0, "ess_tail": 0})
    checks.columns = ["R-hat", "Effective size, bulk", "Effective size, tails"]
    return checks.rename(index=named).reset_index(names="Parameter")


def engine_sentence(diagnostics: Diagnostics, draws: int) -> str:
    reweighted = " They were drawn under nearby priors, and reweighted for these."
    return _engine_sentence(diagnostics, draws) + (reweighted if diagnostics.is_reweighted else "")


def _engine_sentence(diagnostics: Diagnostics, draws: int) -> str:
    worth = f"are worth about {round(diagnostics.effective_size, -2):,.0f} independent ones"
    if count := diagnostics.imputations:
        return (
            f"The model was fitted to each of {count} completed tables ({ENGINE_NAMES[diagnostics.engine]}), "
            f"and each fit passed its engine's checks. The {draws:,} draws come equally from them all."
        )
    match diagnostics.engine:
        case "exact" | "direct":
            exact = worth if diagnostics.is_reweighted else "are independent and exact"
            return f"The {draws:,} draws {exact}, so nothing has to converge."
        case "quadratic":
            return (
                f"The {draws:,} draws come from a normal curve fitted at the posterior's peak, as in the "
                "textbook. This is an approximation: with few rows it understates the uncertainty."
            )
        case "chains":
            return (
                f"Markov chain sampling passed its checks with {diagnostics.chains} short chains. The "
                f"largest R-hat is {diagnostics.r_hat:.3f} (up to {MAX_R_HAT} is good), and the {draws:,} "
                f"draws {worth}."
            )
        case "gibbs":
            return (
                f"Gibbs sampling passed its checks with {diagnostics.chains} short chains. The largest R-hat "
                f"of a sigma is {diagnostics.r_hat:.3f} (up to {MAX_R_HAT} is good), and the "
                f"{draws:,} draws {worth}."
            )
        case "importance":
            return (
                f"Importance sampling passed its checks. Pareto k is {fixed(diagnostics.pareto_k or 0, 2)} "
                f"(below {MAX_PARETO_K} is reliable), and the {draws:,} draws {worth} (at least "
                f"{MIN_EFFECTIVE_SIZE:,} are required). There are no chains, so there is no trace plot "
                "or R-hat."
            )
        case "nuts":
            reason = diagnostics.fallback_reason
            return (
                (f"The fast method was set aside because {reason}. " if reason else "")
                + f"PyMC's NUTS passed its checks with {diagnostics.chains} chains. The largest R-hat is "
                f"{diagnostics.r_hat:.3f} (up to {MAX_R_HAT} is good), the {draws:,} draws {worth}, "
                f"and {diagnostics.divergences} of them diverged."
            )
