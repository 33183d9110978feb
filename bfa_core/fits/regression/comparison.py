"""Several regressions of one outcome, side by side on the same rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.equation import Equation
from bfa_core.fits.ordered_scales import usual_family
from bfa_core.fits.regression import questions
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.loo import Loo, loo, standard_error
from bfa_core.fits.regression.regress import fit_formula, regression_variables
from bfa_core.inference.choose import sample_regression
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.models.counts import as_cases
from bfa_core.models.defaults import clusters_for, forms_for
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.forms import CurveChoice
from bfa_core.models.model import Formula
from bfa_core.models.priors import PriorChoice, Priors
from bfa_core.models.units import ClusterChoice

MAX_LEVELS_COMPARED = 12


@dataclass(frozen=True, eq=False)
class Comparison:
    fits: Mapping[Formula, RegressionFit]
    loos: Mapping[Formula, Loo]

    def table(self) -> pd.DataFrame:
        """Best first. `difference` is the elpd less the best model's, and `se` a standard error."""
        best = max(self.loos.values(), key=lambda one: one.elpd)
        groupings = [term.unit for fit in self.fits.values() for term in fit.spec.as_fitted.varying]
        units = max(groupings, key=lambda one: len(one.levels)).codes if groupings else None
        rows = {
            str(formula): {
                "elpd": one.elpd,
                "se": standard_error(one.pointwise, units),
                "difference": one.elpd - best.elpd,
                "difference_se": standard_error(one.pointwise - best.pointwise, units),
                "max_pareto_k": one.pareto_k.max(),
                "unreliable_rows": one.unreliable_rows,
            }
            for formula, one in self.loos.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").sort_values("elpd", ascending=False)


def compare(
    frame: pd.DataFrame,
    y: str,
    models: Iterable[Sequence[str] | Formula],
    priors: PriorChoice = "weak",
    standardize: bool = True,
    engine: str = "auto",
    seed: int = 0,
    *,
    categorical: Iterable[str] = (),
    spread: str = "auto",
    curves: CurveChoice = "auto",
    family: str | OutcomeChoice = "auto",
    model_priors: Mapping[Formula, PriorChoice] | None = None,
    clusters: ClusterChoice = "auto",
    time: str | None = "auto",
    counts: str | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    """Fit each model, given as its predictors or a Formula, to the rows that all of them can use.

    All share one family, since a density and a probability cannot be compared. `model_priors` replaces
    `priors` for single models, and may name parameters that no model has. With `clusters`, the score is for
    a new row of a known unit. With `time`, it is for each row but the first, given the earlier ones.
    """
    family = usual_family(frame, y) if family == "auto" else family
    choice = family if isinstance(family, OutcomeChoice) else OutcomeChoice(family)
    formulas = list(dict.fromkeys(one if isinstance(one, Formula) else Formula.of(one) for one in models))
    if not formulas:
        raise InputError("There are no models to compare.")
    if len(set(map(str, formulas))) < len(formulas):
        raise InputError("Two models would have the same name. Rename one of the columns.")
    predictors = list(dict.fromkeys(name for formula in formulas for name in formula.predictors))
    frame = as_cases(frame, counts, [y, *predictors, choice.size], clusters)
    chosen, fits, loos = Priors.of(priors), {}, {}
    grouping = clusters_for(clusters, chosen, engine)
    (forms := forms_for(curves, chosen, engine)).require_among(predictors)
    variables = regression_variables(
        frame, y, predictors, categorical, standardize, choice, clusters=grouping, time=time, forms=forms
    )
    for done, formula in enumerate(formulas):
        report = part_of(progress, done, len(formulas))
        report(0, "Comparing models")
        own = Priors.of((model_priors or {}).get(formula, chosen))
        fits[formula] = fit_formula(
            variables,
            y,
            formula,
            own,
            spread=spread,
            engine=engine,
            seed=seed,
            progress=report,
            strict=False,
            choice=choice,
        )
        loos[formula] = loo(_in_full(fits[formula], report))
    chosen.require_used([fit.spec.design for fit in fits.values()])
    loos = {key: one.with_weight(max(other.weight for other in loos.values())) for key, one in loos.items()}
    if serial := next((fit.spec.serial for fit in fits.values() if fit.spec.serial), None):
        for one in loos.values():
            one.pointwise[serial.order[0]] = 0  # also in a model of independent errors
    return Comparison(fits, loos)


def _in_full(fit: RegressionFit, progress: Progress) -> Equation:
    """Leaving a row out leans on the posterior's tails, which the quadratic approximation lacks."""
    if fit.engine != "quadratic":
        return fit
    return Equation(fit.spec, sample_regression(fit.spec, "auto", fit.seed, progress)[0])


def comparable_effects(fit: RegressionFit, own_units: bool = False) -> dict[str, Floats]:
    """What means the same in every model: slopes, and levels less the average over the rows."""
    effects, outcome = {}, fit.outcome
    for name, column in fit.numerics.items():
        effects[str(name)] = fit.trend(name) * (1 if own_units else column.scale / outcome.scale)
    for name, category in fit.categories.items():
        if levels := questions.known_levels(fit.spec, name, None):
            etas = fit.predict(questions.level_etas(fit.spec, name, levels, None).settings).eta
            overall = np.average(etas, axis=1, weights=[category.counts[level] for level in levels])
            for level, eta in zip(levels[:MAX_LEVELS_COMPARED], etas.T, strict=False):
                effects[f"{name}={level}"] = (eta - overall) * (outcome.scale if own_units else 1)
    return effects
