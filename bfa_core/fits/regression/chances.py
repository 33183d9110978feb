"""Each level's probability and log odds, for an ordinal or unordered outcome."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.equation import Equation
from bfa_core.fits.estimands import Estimand, average
from bfa_core.models.columns import level_name
from bfa_core.models.families.unordered import Unordered
from bfa_core.models.outcome import Levels
from bfa_core.models.variables import Setting, width_of

STAND_IN_ROWS = 200


def levels_of(fit: Equation) -> Levels:
    if not (levels := fit.spec.outcome.levels):
        raise InputError("Only the ordinal and unordered families give a probability for each level.")
    return levels


def _some_draws(draws: int, most: int) -> int:
    if not isinstance(draws, int | np.integer) or draws < 1:
        raise InputError(f"draws must be a whole number from 1 up, not {draws!r}.")
    return min(int(draws), most)


def chances_at(fit: Equation, settings: Mapping[str, Setting], draws: int) -> Floats:
    levels_of(fit)
    sample = fit.sample_for(values := fit.spec.at(settings))
    return fit.expected(fit.predict(values, sample.spaced(_some_draws(draws, len(sample)))))


def probabilities(fit: Equation, settings: Mapping[str, Setting], draws: int) -> pd.DataFrame:
    model, levels = fit.spec, levels_of(fit)
    if width_of(values := model.design.at(settings)) > 1:
        raise InputError("Hold each predictor at a single value.")
    # As for a level's mean, a mix of levels picks out their rows.
    mixed = {model.categories[name]: one for name, one in settings.items() if isinstance(one, Mapping)}
    estimand = Estimand(
        {name: values[name] for name in settings if model.design.predictors[name] not in mixed},
        among={one: [*map(one.position, shares)] for one, shares in mixed.items()},
    )
    columns = {}
    for name in levels.names:
        family = copy(model.family)
        family.numbers = levels.counting(name).numbers  # type: ignore[attr-defined]
        chain = {model.outcome.column.name: Equation(replace(model, family=family), fit.sample)}
        columns[name] = average(chain, estimand, _some_draws(draws, len(fit.sample)), STAND_IN_ROWS)[:, 0]
    table = pd.DataFrame(columns).clip(lower=0)
    return table.div(table.sum(axis=1), axis=0)


def log_odds(fit: Equation, level: object, against: object, settings: Mapping[str, Setting]) -> Floats:
    if not isinstance(family := fit.spec.family, Unordered):
        raise InputError("Only the unordered family gives the log odds of one level against another.")
    names, at = family.levels.names, fit.predict(fit.spec.at(settings))
    etas, sides = family.etas(at), []
    for one in map(level_name, (level, against)):
        require_one_of("level", one, names)
        sides.append(etas.get(names.index(one), np.zeros_like(at.eta)))
    return sides[0] - sides[1]
