"""`regress`: choose the engine that suits a regression, and run it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.fit import check_run_options
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.notices import extreme_outcome_notices, identification_notices, prior_driven
from bfa_core.inference.exact import exact_draws, quadratic_draws
from bfa_core.inference.gibbs import gibbs_draws
from bfa_core.inference.nuts.client import NutsJob, nuts_sample
from bfa_core.inference.posterior import DRAWS, CheckFailed, Diagnostics, Progress, no_progress
from bfa_core.inference.weighted import weighted_draws
from bfa_core.models.columns import column, holds_numbers
from bfa_core.models.distributions import sigma_parameters
from bfa_core.models.families import FAMILIES
from bfa_core.models.model import (
    NORMAL,
    Formula,
    RegressionModel,
    Variables,
    is_category,
    regression_model,
    take_variables,
)
from bfa_core.models.outcome import OutcomeChoice, no_family_fits
from bfa_core.models.priors import PriorChoice, Priors, shared_sigma_prior


def regress(
    frame: pd.DataFrame,
    y: str,
    predictors: Sequence[str],
    family: str = "normal",
    priors: PriorChoice = "weak",
    standardize: bool = True,
    engine: str = "auto",
    seed: int = 0,
    *,
    interactions: Iterable[tuple[str, str]] = (),
    categorical: Iterable[str] = (),
    spread: str = "auto",
    trials: str | None = None,
    exposure: str | None = None,
    event: str | None = None,
    progress: Progress = no_progress,
) -> RegressionFit:
    """Regress y on numbers and categories, using the rows that have all of them.

    family: "normal", "robust" (Student t), "binary" (logistic) or "count" (negative binomial, log link).
    trials, exposure: the column that a binary y is out of, or that a count is per.
    event: for a two-valued y, the value whose probability is modelled. By default it is the later one.
    priors: "weak", "textbook", a mapping such as {"beta[age]": Normal(0, 1)} that changes some of the
        weak ones, or a `Priors`.
    interactions: pairs of predictors.
    categorical: number columns to treat as categories. Text, bool and categorical columns always are.
    spread: "shared" for one sigma, "groups" for one in each group, or "auto": each group's own, unless the
        groups are tiny, the engine is quadratic, or the priors are the textbook's or state a sigma.
    engine: "auto", "nuts" or "quadratic".
    """
    choice = OutcomeChoice.of(family, trials, exposure, event)
    formula = Formula.of(predictors, interactions)
    variables = regression_variables(frame, y, formula.predictors, categorical, standardize, choice)
    return fit_formula(
        variables, y, formula, Priors.of(priors), spread, engine, seed, progress, choice=choice
    )


def regression_variables(
    frame: pd.DataFrame,
    y: str,
    predictors: Sequence[str],
    categorical: Iterable[str],
    standardize: bool,
    choice: OutcomeChoice = NORMAL,
) -> Variables:
    if y in predictors:
        raise InputError(f"“{y}” is the outcome, so it cannot also be a predictor.")
    coded = [categorical] if isinstance(categorical, str) else list(categorical)
    for name in coded:
        column(frame, name)
    labels = [name for name in predictors if name in coded or is_category(column(frame, name))]
    if choice.size in (y, *labels):
        raise InputError(
            f"“{choice.size}” cannot be the trials or exposure, and also the outcome or a category."
        )
    outcome = column(frame, y)
    if is_category(outcome) and not holds_numbers(outcome):
        if outcome.nunique() > 2:
            raise InputError(no_family_fits(y, outcome.nunique()))
        labels.append(y)
    own = [y] if choice.size is None else [y, choice.size]
    numeric = [name for name in dict.fromkeys([*own, *predictors]) if name not in labels]
    try:
        return take_variables(
            frame, numeric, labels, standardize, () if FAMILIES[choice.family].linear else own
        )
    except InputError as error:
        if choice.size is None and len(frame) <= 50 and any(frame[name].is_unique for name in labels):
            hint = (
                "If each row sums up a group, use the yes/no (binary) family with its trials, or "
                "the count family with its exposure."
            )
            raise InputError(f"{error} {hint}") from None
        raise


def fit_formula(
    variables: Variables,
    y: str,
    formula: Formula,
    priors: Priors,
    spread: str = "auto",
    engine: str = "auto",
    seed: int = 0,
    progress: Progress = no_progress,
    strict: bool = True,
    choice: OutcomeChoice = NORMAL,
) -> RegressionFit:
    """One of possibly several models on the same rows."""
    check_run_options(engine, seed)
    if engine == "quadratic" and spread == "auto":
        spread = "shared"
    model = regression_model(variables, y, formula, priors, spread, strict, choice)
    fit = _fit_model(model, engine, seed, progress)
    if choice.family == "binary" and choice.size is not None and _varies_too_much(fit):
        notice = (
            "The rows differ more than their trials alone explain, so each was allowed its own "
            "chance (a beta-binomial), which widens the intervals."
        )
        wider = replace(
            model, sigma_prior=shared_sigma_prior(priors, model.outcome), notices=(*model.notices, notice)
        )
        return _fit_model(wider, engine, seed, progress)
    return fit


def _varies_too_much(fit: RegressionFit) -> bool:
    """Pearson's test of the binomial's variance. Single trials cannot show any excess."""
    several = np.broadcast_to(fit.spec.sizes(np.arange(fit.n)), fit.n) > 1
    freedom = several.sum() - len(fit.spec.least_squares.root)
    errors = ((fit.spec.outcome.values - fit.fitted) / fit.row_sigmas())[several]
    return bool(freedom > 0 and chdtrc(freedom, errors @ errors) < 0.01)


def with_prior_width(fit: RegressionFit, factor: float) -> RegressionFit:
    """Refitted with every coefficient's prior SD multiplied by `factor`."""
    if factor == 1:
        return fit
    engine = "quadratic" if fit.engine == "quadratic" else "auto"
    return _fit_model(replace(fit.spec, prior_sds=factor * fit.spec.prior_sds), engine, fit.seed, no_progress)


def _fit_model(model: RegressionModel, engine: str, seed: int, progress: Progress) -> RegressionFit:
    coefficients, sigmas, nu, diagnostics = _sample(model, engine, seed, progress)
    notices, identified = identification_notices(model)
    notices += [*model.notices, *extreme_outcome_notices(model, coefficients.mean(axis=1))]
    driven = prior_driven(model, identified, coefficients.T, sigmas.T)
    if driven:
        notices.append(
            f"The prior is driving the result for {', '.join(driven[:8])}: a wider one would change it."
        )
    draws = _named(model, coefficients, sigmas, nu)
    return RegressionFit(
        draws,
        diagnostics,
        model.rows,
        tuple(notices),
        int(seed),
        model,
        coefficients.T,
        sigmas.T if len(sigmas) else np.zeros((len(draws), 1)),
        nu,
        tuple(driven),
    )


type Sample = tuple[Floats, Floats, Floats | None, Diagnostics]  # coefficients, sigmas, nu


def _sample(model: RegressionModel, engine: str, seed: int, progress: Progress) -> Sample:
    rng, normal = np.random.default_rng(seed), model.family.name == "normal"
    if engine == "nuts":
        return _sample_in_pymc(model, seed, progress)
    if normal and model.spread_groups is None:
        count = 10_000 if model.design.size <= 50 else DRAWS
        coefficients, sigma = (exact_draws if engine == "auto" else quadratic_draws)(model, count, rng)
        return (
            coefficients,
            sigma[None],
            None,
            Diagnostics("exact" if engine == "auto" else "quadratic", count),
        )
    if engine == "quadratic":
        raise InputError("The quadratic approximation needs the normal family, with one shared spread.")
    try:
        if not normal:
            return weighted_draws(model, rng, progress)
        coefficients, sigmas, diagnostics = gibbs_draws(model, rng, progress)
        return coefficients, sigmas, None, diagnostics
    except CheckFailed as failure:
        coefficients, sigmas, nu, diagnostics = _sample_in_pymc(model, seed, progress)
        return coefficients, sigmas, nu, replace(diagnostics, fallback_reason=str(failure))


def _sample_in_pymc(model: RegressionModel, seed: int, progress: Progress) -> Sample:
    design, groups, family = model.design, model.spread_groups, model.family
    everything = np.arange(design.n)
    rows: dict[str, np.ndarray] = {
        "y": model.outcome.to_fitted(model.outcome.values),
        "values": design.values(design.terms, everything).T,
        "columns": design.columns(design.terms, everything).T,
    }
    if family.linear:
        rows["group"] = groups.codes if groups else np.zeros(design.n, dtype=np.intp)
    else:
        size = np.full(design.n, model.sizes(everything))
        rows |= {
            "y": np.rint(rows["y"] * size).astype(np.int64),
            "size": size.astype(np.int64) if family.name == "binary" else size,
        }
    kind, parameters = sigma_parameters(model.sigma_prior) if model.sigma_prior else (None, ())
    fixed = {"means": model.prior_means, "sds": model.prior_sds}
    for name, value in zip(("first", "second"), parameters, strict=False):
        fixed[name] = np.full(model.sigma_count, value, dtype=float)
    structure = {"family": family.name, "sigma_prior": kind}
    names = ["coefficients"] + ["sigmas"] * bool(kind) + ["nu"] * (family.name == "robust")
    # Index coding leaves long ridges in the posterior, which a diagonal mass matrix cannot follow.
    job = NutsJob("regression", rows, fixed, structure, names, seed, adaptation="low_rank")
    draws, diagnostics = nuts_sample(job, progress)
    return draws["coefficients"].T, draws.get("sigmas", np.empty((0, 0))).T, draws.get("nu"), diagnostics


def _named(model: RegressionModel, coefficients: Floats, sigmas: Floats, nu: Floats | None) -> pd.DataFrame:
    """With separate spreads, "sigma" is their root mean square over the rows."""
    groups, by_name = model.spread_groups, dict(zip(model.design.names, coefficients, strict=True))
    columns = {name: by_name[name] for term in model.design.terms for name in term.names(shown=True)}
    if groups:
        columns["sigma"] = np.sqrt(groups.counts @ sigmas**2 / groups.counts.sum())
        by_name = dict(zip(groups.names, sigmas, strict=True))
        columns |= {name: by_name[name] for name in groups.shown_names}
    elif len(sigmas):
        columns["sigma"] = sigmas[0]
    if nu is not None:
        columns["nu"] = nu
    return pd.DataFrame(np.array(list(columns.values())).T, columns=list(columns), copy=False)
