"""The defaults that belong to single families. Each passes over a model of any other family."""

from bfa_core.models.count_choice import with_stated_additions
from bfa_core.models.crowding import with_narrower_priors
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.model import RegressionModel
from bfa_core.models.scatter import with_scatter


def with_family_defaults(model: RegressionModel, choice: OutcomeChoice, spread: str) -> RegressionModel:
    """Once the terms and their priors are final."""
    model = with_stated_additions(with_scatter(model, spread), choice, spread)
    return with_narrower_priors(model) if choice.narrows_priors else model
