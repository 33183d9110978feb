"""`regress`: from a table to a model, and from that to a fit."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Literal

import numpy as np
import pandas as pd

from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.equation import Equation
from bfa_core.fits.fit import check_run_options
from bfa_core.fits.imputing import imputed_for
from bfa_core.fits.ordered_scales import usual_family, with_scales
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.nearby import FitUnder, from_nearby, nearby_fits
from bfa_core.fits.regression.notices import extreme_outcome_notices, identification_notices, prior_driven
from bfa_core.fits.regression.units import clustering_columns, clustering_notice
from bfa_core.inference.pooled import sample_pooled
from bfa_core.inference.posterior import Progress, Sample, no_progress
from bfa_core.models import defaults
from bfa_core.models.columns import column, holds_numbers
from bfa_core.models.count_choice import with_found_additions
from bfa_core.models.counts import as_cases, with_any_trial
from bfa_core.models.crossing import usual_interactions
from bfa_core.models.families import FAMILIES, OutcomeChoice
from bfa_core.models.forms import PLAIN, CurveChoice, Forms
from bfa_core.models.further import Further
from bfa_core.models.imputed_rows import MISSING
from bfa_core.models.model import Formula, RegressionModel
from bfa_core.models.outcome import no_family_fits
from bfa_core.models.priors import PriorChoice, Priors
from bfa_core.models.units import INDEPENDENT_ROWS, ClusterChoice, Clusters
from bfa_core.models.variables import Variables, is_category, take_variables
from bfa_core.wording import mention, phrase

NORMAL = OutcomeChoice()


def regress(
    frame: pd.DataFrame,
    y: str,
    predictors: Sequence[str],
    family: str = "auto",
    priors: PriorChoice = "weak",
    standardize: bool = True,
    engine: str = "auto",
    seed: int = 0,
    *,
    interactions: Iterable[Sequence[str]] | Literal["auto"] = "auto",
    categorical: Iterable[str] = (),
    spread: str | Sequence[str] = "auto",
    curves: CurveChoice = "auto",
    trials: str | None = None,
    exposure: str | None = None,
    failures: str | None = None,
    event: str | None = None,
    zeros: str = "auto",
    clusters: ClusterChoice = "auto",
    time: str | None = "auto",
    counts: str | None = None,
    missing: str = "drop",
    progress: Progress = no_progress,
) -> RegressionFit:
    """Regress y on numbers and categories, using the rows that have all of them.

    family: "normal", "robust" (Student t), "positive" (skewed amounts, log link), "binary" (logistic),
        "count" (negative binomial, log link), "ordinal" (cumulative logit) or "unordered" (multinomial
        logit). "auto" is normal for numbers, and for labels whichever of the others suits them.
    zeros: for counts, "inflated" for extra zeros, "plain" for none, or "auto": where the data call for them.
    trials, exposure: the column that a binary y is out of, or that a count is per.
    failures: in place of trials, the column of failures beside the successes in y.
    event: for a binary or unordered y, the value whose probability is modelled. By default the last one.
    priors: "weak", "textbook", a mapping such as {"beta[age]": Normal(0, 1)} that changes some of the
        weak ones, or a `Priors`.
    interactions: pairs or triples of predictors, [] for none, or "auto" for those among the categories that
        the rows can support.
    categorical: number columns to treat as categories. Text, bool and categorical columns always are.
    spread: "shared" for one sigma, "groups" for one in each group, a list of the numbers that it also changes
        with, or "auto": each group's own, and changing with a number where the data show that. The textbook's
        priors, a stated sigma and the quadratic engine keep one sigma.
    curves: "auto" to follow any clear bend, a list of the predictors that get a smooth curve, or a mapping of
        some to "straight", "quadratic" or "smooth".
    clusters: the columns that name the units that rows are grouped by, [] for independent rows, "auto" for
        those that are plainly units, or a `Clusters`, which can also choose the slopes.
    time: the column that gives each row its own time, so that the normal family's errors may depend on each
        other. None for independent errors, or "auto" for a column that is plainly one.
    counts: the column that says how many cases each row stands for.
    missing: "drop" for the complete rows, or "impute" to pool the draws from several completed tables.
    engine: "auto", "nuts" or "quadratic".
    """
    family = usual_family(frame, y) if family == "auto" else family
    choice = replace(OutcomeChoice.of(family, trials, exposure, event, failures), zeros=zeros)
    crosses = isinstance(interactions, str) and interactions == "auto"
    formula = Formula.of(predictors, () if crosses else interactions)
    frame = as_cases(frame, counts, [y, *formula.predictors, choice.size], clusters)
    chosen = Priors.of(priors)
    grouping = defaults.clusters_for(clusters, chosen, engine)
    forms = defaults.forms_for(curves, chosen, engine)
    if isinstance(spread, list | tuple):
        forms, spread = replace(forms, spread_by=tuple(spread), finds_spread=False), "auto"
    forms.require_among(formula.predictors)
    require_one_of("missing", missing, MISSING)
    check_run_options(engine, seed)
    take = partial(
        regression_variables,
        y=y,
        predictors=formula.predictors,
        categorical=categorical if isinstance(categorical, str) else list(categorical),
        standardize=standardize,
        choice=choice,
        clusters=grouping,
        time=time,
        forms=forms,
    )
    complete = cache(partial(take, frame))
    if crosses:
        # From the complete rows, so that any imputations keep the interactions.
        with suppress(InputError):
            usual = usual_interactions(complete(), y, formula.predictors, choice, chosen, engine)
            formula = replace(formula, interactions=usual)
    variables = (
        complete()
        if missing == "drop"
        else imputed_for(frame, take, {y: formula}, {y: choice}, seed, progress)
    )
    return fit_formula(
        variables,
        y,
        formula,
        chosen,
        spread=str(spread),
        engine=engine,
        seed=seed,
        progress=progress,
        choice=choice,
    )


def regression_variables(
    frame: pd.DataFrame,
    y: str,
    predictors: Sequence[str],
    categorical: Iterable[str],
    standardize: bool,
    choice: OutcomeChoice = NORMAL,
    clusters: Clusters = INDEPENDENT_ROWS,
    time: str | None = None,
    forms: Forms = PLAIN,
) -> Variables:
    if y in predictors:
        raise InputError(f"“{y}” is the outcome, so it cannot also be a predictor.")
    if time == y != "auto":
        raise InputError(f"“{y}” is the outcome, so it cannot also be the time column.")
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
        if outcome.nunique() > 2 and not FAMILIES[choice.family].has_levels:
            raise InputError(no_family_fits(y, outcome.nunique()))
        labels.append(y)
    frame = with_any_trial(frame, {y: choice})
    own = [y] if choice.size is None else [y, choice.size]
    numeric = [name for name in dict.fromkeys([*own, *predictors]) if name not in labels]
    try:
        counted = own if FAMILIES[choice.family].is_discrete else ()
        variables = take_variables(
            frame, numeric, labels, standardize, counted=counted, clusters=clusters, time=time
        )
        return replace(with_scales(variables, frame, [y]), forms=replace(forms, finds_interactions=False))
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
    known: RegressionFit | None = None,
    fit_under: FitUnder | None = None,
) -> RegressionFit:
    """One of possibly several models on the same rows. Unless `strict`, it may lack what a prior names.

    `known` is a fit of the same request under another focus, which serves if the model comes out the same.
    `fit_under` gives remembered fits under other priors, whose draws are reweighted if that passes its check.
    """
    check_run_options(engine, seed)
    model = defaults.regression_model(
        variables, y, formula, choice=choice, priors=priors, spread=spread, engine=engine
    )
    if known and np.array_equal(known.spec.prior_sds, model.prior_sds):
        return known
    if strict:
        priors.require_used([model.design])

    def fitted(model: RegressionModel) -> RegressionFit:
        return _fit_model(model, engine, seed, progress, nearby_fits(priors, fit_under))

    fit = fitted(model)
    if wider := with_found_additions(model, choice, spread, fit):
        return fitted(wider)
    if model.outcome.size and (wider := defaults.widened(model, fit.errors())):
        return fitted(wider)
    return fit


def with_prior_width(fit: RegressionFit, factor: float) -> RegressionFit:
    """Refitted with every coefficient's prior SD multiplied by `factor`."""
    if factor == 1:
        return fit
    engine = "quadratic" if fit.engine == "quadratic" else "auto"

    def widened(model: RegressionModel) -> RegressionModel:
        others = [one.widened(factor) if isinstance(one, Further) else one for one in model.family_parameters]
        inner = model.one_row_each and widened(model.one_row_each)
        return replace(
            model, prior_sds=factor * model.prior_sds, family_parameters=others, one_row_each=inner
        )

    model = widened(fit.spec)
    return _fit_model(model, engine, fit.seed, no_progress, [fit])


def _fit_model(
    model: RegressionModel, engine: str, seed: int, progress: Progress, nearby: Iterable[RegressionFit]
) -> RegressionFit:
    sample, diagnostics = from_nearby(model, engine, seed, nearby) or sample_pooled(
        model, engine, seed, progress
    )
    notices, identified = identification_notices(model.as_fitted)
    notices += [one.reason for one in model.choices if one.is_notice]
    notices += extreme_outcome_notices(model, sample.coefficients.mean(axis=0))
    if driven := prior_driven(model.as_fitted, identified, sample):
        notices.append(
            phrase(
                f"The prior is driving the result for {', '.join(map(mention, driven[:8]))}: a wider one "
                "would change it."
            )
        )
    if possible := clustering_columns(Equation(model, sample)):
        notices.append(clustering_notice(possible))
    return RegressionFit(
        spec=model,
        sample=sample,
        draws=_named(model, sample),
        diagnostics=diagnostics,
        rows=model.rows,
        notices=tuple(notices),
        seed=int(seed),
        prior_driven=tuple(driven),
        possible_clusters=possible,
    )


def _named(model: RegressionModel, sample: Sample) -> pd.DataFrame:
    by_name = dict(zip(model.design.names, sample.coefficients.T, strict=True))
    columns = {name: by_name[name] for term in model.design.terms for name in term.names(shown=True)}
    for name, parameter in model.parameters.items():
        columns |= parameter.named(sample.parameters[name])
    for varying in model.varying:
        columns |= varying.named(sample.parameters)
    return pd.DataFrame(np.array(list(columns.values())).T, columns=list(columns), copy=False)
