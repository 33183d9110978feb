"""The columns of a regression or a DAG, with their gaps imputed in a way that suits its equations."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.inference.posterior import Progress
from bfa_core.models.defaults import default_outcome, regression_model
from bfa_core.models.families import FAMILIES, OutcomeChoice
from bfa_core.models.imputation.impute import imputed_variables
from bfa_core.models.model import Formula, RegressionModel
from bfa_core.models.priors import Priors
from bfa_core.models.variables import Variables


def imputed_for(
    frame: pd.DataFrame,
    take: Callable[[pd.DataFrame], Variables],
    formulas: Mapping[str, Formula],
    choices: Mapping[str, OutcomeChoice],
    seed: int,
    progress: Progress,
) -> Variables:
    """`formulas` has each outcome's, causes first. Trials, successes and exposures are never imputed."""

    def settle(variables: Variables) -> dict[str, RegressionModel]:
        models = {}
        for y, formula in formulas.items():
            # An equation that cannot be fitted is refused when it is needed.
            with suppress(InputError):
                choice = choices.get(y) or default_outcome(variables.columns[y])
                if formula.predictors or y in choices:
                    models[y] = regression_model(
                        variables, y, formula, choice=choice, priors=Priors(), spread="auto", engine="auto"
                    )
        return models

    sized = {y: one for y, one in choices.items() if one.size is not None}
    fixed = {one.size for one in sized.values()} | {
        y for y, one in sized.items() if FAMILIES[one.family].size == "trials"
    }
    names = dict.fromkeys(name for y, formula in formulas.items() for name in (*formula.predictors, y))
    return imputed_variables(
        frame, [name for name in names if name not in fixed], take, settle, seed, progress
    )
