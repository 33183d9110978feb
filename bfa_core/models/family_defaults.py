"""The defaults that belong to single families. Each passes over a model of any other family."""

from dataclasses import replace

import numpy as np

from bfa_core.errors import InputError
from bfa_core.models.count_choice import with_stated_additions
from bfa_core.models.crowding import with_narrower_priors
from bfa_core.models.distributions import Normals
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.families.unordered import Unordered
from bfa_core.models.further import Further
from bfa_core.models.model import MAX_COEFFICIENTS, RegressionModel
from bfa_core.models.priors import preset_priors
from bfa_core.models.scatter import with_scatter


def with_family_defaults(model: RegressionModel, choice: OutcomeChoice, spread: str) -> RegressionModel:
    """Once the terms and their priors are final."""
    model = with_stated_additions(with_scatter(model, spread), choice, spread)
    model = _with_other_levels(model)
    return with_narrower_priors(model) if choice.narrows_priors else model


def _with_other_levels(model: RegressionModel) -> RegressionModel:
    if not isinstance(family := model.family, Unordered):
        return model
    design, names = model.design, family.levels.names
    if (size := design.size * (len(names) - 1)) > MAX_COEFFICIENTS:
        raise InputError(
            f"With {len(names)} levels in the outcome this model has {size:,} coefficients, and the limit is "
            f"{MAX_COEFFICIENTS:,}. Use fewer predictors, or merge levels on the Data page."
        )
    # A prior that leans one way is about the event, and says nothing of the other levels.
    usual = preset_priors(model.priors, design, model.outcome, family)[1]
    prior = Normals(np.zeros(design.size), np.where(model.prior_means == 0, model.prior_sds, usual))
    further = [
        Further.of(name, names[level], design, prior, family.first_fit_of(level, design).best)
        for name, level in family.further.items()
    ]
    varying = tuple(replace(one, further=tuple(family.further)) for one in model.varying)
    return replace(model, family_parameters=further, varying=varying)
