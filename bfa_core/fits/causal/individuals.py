"""What an intervention does to single cases: a new one, or a row of the data."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.causal.routes import DagEquations, Held, NotIdentified
from bfa_core.fits.estimands import Estimand, other_causes
from bfa_core.fits.over_units import in_new_units
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.inference.posterior import DRAWS
from bfa_core.models.columns import are_copies, places_of
from bfa_core.models.variables import Setting, Values


def new_individuals(
    model: DagEquations, equations: Mapping[str, RegressionFit], estimand: Estimand
) -> Floats:
    rng, settings = np.random.default_rng([model.seed, 1]), estimand.settings
    # Each draw follows one observed row, so the band includes how the other causes vary.
    rows, luck = rng.choice(model.n if estimand.rows is None else estimand.rows, DRAWS), (DRAWS, 1)
    values = {
        name: one.observed(rows).T for name, one in other_causes(equations, settings).items()
    } | settings
    for name, fit in equations.items():
        at = in_new_units(fit.predict(values, fit.sample.spaced(DRAWS), rows[:, None]), rng, luck)
        if fit.family.is_discrete:
            result = fit.family.simulate_mediator(at, rng, luck, fit.residuals)
        elif model.dag.latent or model.dag.confounded:
            # Hidden causes tie the equations' residuals together, so all come from the same row.
            result = fit.family.mean(at) + fit.residuals[rows, None]
        else:
            result = fit.family.simulate(at, rng, luck)
        values[name] = fit.outcome.as_column(result, at.size)
    return fit.outcome.levels.numbers[result] if fit.outcome.levels else result


def row_counterfactual(
    model: DagEquations,
    data: Callable[[], pd.DataFrame],
    row: object,
    x: str,
    value: Setting,
    *,
    on: str,
    hold: Held,
) -> Floats:
    route, place = model.route(x, on, hold), places_of(model.rows.used, row)
    equations = route.equations
    if len(place) > 1 and are_copies(data().iloc[place]):
        place = place[:1]
    if len(place) != 1:
        raise InputError(f"No single row among the {model.n:,} that were used has the label {row!r}.")
    if not len(model.rows.whole_among(place)):
        raise NotIdentified(
            "This row has missing values, so its own residuals are unknown. Choose a complete row."
        )
    if any(fit.family.is_discrete for fit in equations.values()):
        raise NotIdentified(
            "A single row's counterfactual is not determined here: a label, rating or count does not "
            "reveal how close the row came to another one. The average effect still holds."
        )
    # Two points: the row as it was, and as it would have been. A residual that is kept cancels.
    values: Values = {one.name: one.observed(place) for one in model.variables.columns.values()}
    for fit in equations.values():
        values |= {one.name: one.observed(place) for one in fit.spec.columns}
    wanted = {x: value, **(hold or {})}
    values |= model.set_to(
        {name: [model.column(name).at_rows(place)[0], new] for name, new in wanted.items()}
    )
    draws = min(len(fit.row_sample) for fit in equations.values())
    for name, fit in equations.items():
        eta = fit.predict(values, fit.row_sample.spaced(draws)).eta
        change = fit.outcome.scale * (eta - eta[:, :1])
        values[name] = values[name] * np.exp(change) if fit.family.link.is_log else values[name] + change
    return values[on][:, -1]
