"""What a predictor adds to the others, in two steps (Statistical Rethinking, 5.1.5.1)."""

from dataclasses import dataclass, replace

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import fit_formula
from bfa_core.models.model import Formula
from bfa_core.models.times import Timeline
from bfa_core.models.units import Clusters
from bfa_core.models.variables import Variables, numeric_column
from bfa_core.wording import mention, phrase


@dataclass(frozen=True, eq=False)
class PredictorResiduals:
    predictor_on_others: RegressionFit
    outcome_on_residuals: RegressionFit


def predictor_residuals(fit: RegressionFit, name: str) -> PredictorResiduals:
    model = fit.spec
    # Priors that were set for the outcome's parameters say nothing about these other regressions.
    priors = replace(model.priors, changed=())
    others = Formula.of(
        [other for other in model.predictors if other != name],
        [pair for pair in model.formula.interactions if {*pair} <= model.predictors.keys() - {name}],
    )
    first = fit_formula(
        Variables(model.predictors, model.rows), name, others, priors, spread="shared", seed=fit.seed
    )

    label = phrase(f"{mention(name)} residual")
    left_over = first.outcome.values - first.fitted
    columns = {"y": model.outcome.column, label: numeric_column(label, left_over, model.outcome.standardised)}
    grouped = Variables(columns, model.rows, units=tuple(model.units), clusters=Clusters(between=()))
    time = Timeline(model.serial.time, model.serial.when, is_stated=True) if model.serial else None
    second = fit_formula(replace(grouped, time=time), "y", Formula((label,)), priors, seed=fit.seed)
    return PredictorResiduals(first, second)
