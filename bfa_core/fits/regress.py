"""`regress`: choose the engine that suits a regression, and run it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.fit import check_run_options
from bfa_core.fits.regression import RegressionFit
from bfa_core.fits.regression_notices import identification_notices, prior_driven
from bfa_core.inference.exact import exact_draws, quadratic_draws
from bfa_core.inference.gibbs import gibbs_draws
from bfa_core.inference.nuts import compiled_with, nuts_sample
from bfa_core.inference.posterior import COMPILING, DRAWS, CheckFailed, Diagnostics, Progress, no_progress
from bfa_core.models.columns import column
from bfa_core.models.distributions import sigma_parameters
from bfa_core.models.priors import PriorChoice, Priors
from bfa_core.models.regression import (
    Formula,
    RegressionModel,
    Variables,
    is_category,
    regression_model,
    take_variables,
)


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
    progress: Progress = no_progress,
) -> RegressionFit:
    """Regress y on numbers and categories, using the rows that have all of them.

    priors: "weak", "textbook", a mapping such as {"beta[age]": Normal(0, 1)} that changes some of the
        weak ones, or a `Priors`.
    interactions: pairs of predictors.
    categorical: number columns to treat as categories. Text, bool and categorical columns always are.
    spread: "shared" for one sigma, "groups" for one in each group, or "auto": each group's own, unless the
        groups are tiny, the engine is quadratic, or the priors are the textbook's or state a sigma.
    engine: "auto", "nuts" or "quadratic".
    """
    require_one_of("family", family, ("normal",))
    formula = Formula.of(predictors, interactions)
    variables = regression_variables(frame, y, formula.predictors, categorical, standardize)
    return fit_formula(variables, y, formula, Priors.of(priors), spread, engine, seed, progress)


def regression_variables(
    frame: pd.DataFrame, y: str, predictors: Sequence[str], categorical: Iterable[str], standardize: bool
) -> Variables:
    if y in predictors:
        raise InputError(f"“{y}” is the outcome, so it cannot also be a predictor.")
    coded = [categorical] if isinstance(categorical, str) else list(categorical)
    for name in coded:
        column(frame, name)
    labels = [name for name in predictors if name in coded or is_category(column(frame, name))]
    return take_variables(
        frame, [y, *(name for name in predictors if name not in labels)], labels, standardize
    )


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
) -> RegressionFit:
    """One of possibly several models on the same rows."""
    check_run_options(engine, seed)
    if engine == "quadratic" and spread == "auto":
        spread = "shared"
    return _fit_model(regression_model(variables, y, formula, priors, spread, strict), engine, seed, progress)


def with_prior_width(fit: RegressionFit, factor: float) -> RegressionFit:
    """Refitted with every coefficient's prior SD multiplied by `factor`."""
    if factor == 1:
        return fit
    engine = "quadratic" if fit.engine == "quadratic" else "auto"
    return _fit_model(replace(fit.spec, prior_sds=factor * fit.spec.prior_sds), engine, fit.seed, no_progress)


def _fit_model(model: RegressionModel, engine: str, seed: int, progress: Progress) -> RegressionFit:
    coefficients, sigmas, diagnostics = _sample(model, engine, seed, progress)
    notices, identified = identification_notices(model)
    notices += model.notices
    driven = prior_driven(model, identified, coefficients.T, sigmas.T)
    if driven:
        notices.append(
            f"The prior is driving the result for {', '.join(driven[:8])}: a wider one would change it."
        )
    draws = _named(model, coefficients, sigmas)
    return RegressionFit(
        draws,
        diagnostics,
        model.rows,
        tuple(notices),
        int(seed),
        model,
        coefficients.T,
        sigmas.T,
        tuple(driven),
    )


def _sample(
    model: RegressionModel, engine: str, seed: int, progress: Progress
) -> tuple[Floats, Floats, Diagnostics]:
    rng = np.random.default_rng(seed)
    if engine == "nuts":
        return _sample_in_pymc(model, seed, progress)
    if model.spread_groups is None:
        count = 10_000 if model.design.size <= 50 else DRAWS
        coefficients, sigma = (exact_draws if engine == "auto" else quadratic_draws)(model, count, rng)
        return coefficients, sigma[None], Diagnostics("exact" if engine == "auto" else "quadratic", count)
    if engine == "quadratic":
        raise InputError("The quadratic approximation needs one shared spread.")
    try:
        return gibbs_draws(model, rng, progress)
    except CheckFailed as failure:
        coefficients, sigmas, diagnostics = _sample_in_pymc(model, seed, progress)
        return coefficients, sigmas, replace(diagnostics, fallback_reason=str(failure))


def _sample_in_pymc(
    model: RegressionModel, seed: int, progress: Progress
) -> tuple[Floats, Floats, Diagnostics]:
    progress(0, COMPILING)
    from bfa_core.models.regression_pymc import build_model

    design, groups, everything = model.design, model.spread_groups, slice(None)
    rows = {
        "y": model.outcome.to_fitted(model.outcome.values),
        "values": design.values(design.terms, everything).T,
        "columns": design.columns(design.terms, everything).T,
        "group": groups.codes if groups else np.zeros(design.n, dtype=np.intp),
    }
    kind, parameters = sigma_parameters(model.sigma_prior)
    fixed = {"means": model.prior_means, "sds": model.prior_sds}
    for name, value in zip(("first", "second"), parameters, strict=False):
        fixed[name] = np.full(len(groups.counts) if groups else 1, value, dtype=float)
    compiled = compiled_with(build_model, rows, fixed, sigma_prior=kind)
    # Index coding leaves long ridges in the posterior, which a diagonal mass matrix cannot follow.
    draws, diagnostics = nuts_sample(compiled, ["coefficients", "sigmas"], seed, progress, "low_rank")
    return draws["coefficients"].T, draws["sigmas"].T, diagnostics


def _named(model: RegressionModel, coefficients: Floats, sigmas: Floats) -> pd.DataFrame:
    """With separate spreads, "sigma" is their root mean square over the rows."""
    groups = model.spread_groups
    columns = dict(zip(model.design.names, coefficients, strict=True))
    shown = [name for term in model.design.terms for name in term.names(shown=True)] + ["sigma"]
    if groups is None:
        columns["sigma"] = sigmas[0]
    else:
        columns["sigma"] = np.sqrt(groups.counts @ sigmas**2 / groups.counts.sum())
        columns |= zip(groups.names, sigmas, strict=True)
        shown += groups.shown_names
    return pd.DataFrame(np.array([columns[name] for name in shown]).T, columns=shown, copy=False)
