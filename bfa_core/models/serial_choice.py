"""Whether a regression allows for the order of its rows in time, and what the user is told."""

from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from bfa_core.errors import InputError
from bfa_core.models.model import Choice, RegressionModel
from bfa_core.models.priors import shared_sigma_prior
from bfa_core.models.serial import SerialErrors
from bfa_core.models.times import MIN_TIMES, Timeline, autocorrelations
from bfa_core.wording import counted, mention, phrase, quoted

MAX_COEFFICIENTS, MAX_CELLS = 100, 10_000_000
MANY_ROWS = 5000  # from here on, the patterns take seconds
MIN_FREEDOM = 3
SLIGHT = 0.1  # a correlation


def with_serial_errors(model: RegressionModel, time: Timeline, spread: str, engine: str) -> RegressionModel:
    """`model` has the spreads that it would have for independent rows."""
    name, likeness = quoted(time.name), _likeness_of_neighbours(model, time)
    if obstacle := _obstacle(model, time, spread, engine):
        if time.is_stated:
            raise InputError(f"The model cannot allow for the order of {name}, because {obstacle}.")
        reason = phrase(
            f"Rows that are close in {quoted(mention(time.name))} miss their predictions alike, so the "
            "intervals may be far too narrow. The model does not allow for that, because "
            f"{mention(obstacle)}."
        )
        is_notable = likeness > SLIGHT and not model.units
        return _told(model, Choice("time", reason, is_notice=True)) if is_notable else model
    undated = int(np.isnan(time.values).sum())
    has_a_price = undated or model.spread_groups or model.spread_shape or model.design.n > MANY_ROWS
    if has_a_price and not time.is_stated and likeness <= (SLIGHT if undated else 0):
        return _told(
            model,
            Choice(
                "time", phrase(f"Rows that are close in {mention(time.name)} were not found to be alike.")
            ),
        )
    if undated:
        raise InputError(
            f"Rows that are close in {name} are alike, but it is missing in {counted(undated, 'row')}. "
            "Choose it as the time column, which leaves those out, or choose no time column."
        )
    if model.spread_groups or model.spread_shape:
        shared = Choice("spread", "All rows share one spread, because their errors depend on each other.")
        model = replace(
            model,
            spread_shape=None,
            family_parameters=model.family.parameters(shared_sigma_prior(model.priors, model.outcome), None),
            choices=(*(one for one in model.choices if one.subject != "spread"), shared),
        )
    errors = SerialErrors.of(time.name, time.values, model.design, model.least_squares)
    reason = phrase(
        f"Each row has its own {mention(time.name)}, so errors that are close in time may be alike."
    )
    return _told(replace(model, serial=errors), Choice("time", reason))


def _told(model: RegressionModel, choice: Choice) -> RegressionModel:
    return replace(model, choices=(*model.choices, choice))


def _obstacle(model: RegressionModel, time: Timeline, spread: str, engine: str) -> str:
    if model.units:
        return phrase(
            f"the rows are grouped by {quoted(mention(model.units[0].name))}. Choose one of the two"
        )
    if not model.is_conjugate:
        return "only the normal family can. Use that family, perhaps for a log or a rate"
    if engine == "quadratic":
        return "the quadratic approximation cannot. Use the default engine"
    if model.priors.preset == "textbook" and not time.is_stated:
        return "textbook priors mean the textbook's model. Use the weak priors, or choose the time column"
    if spread == "groups" and model.spread_groups:
        return "each group has its own spread. Choose one shared spread"
    if model.design.size > MAX_COEFFICIENTS:
        return f"there are over {MAX_COEFFICIENTS} coefficients. Use fewer predictors"
    if model.design.size * model.design.n > MAX_CELLS:
        return "there are too many rows for its predictors. Use fewer of either"
    if model.least_squares.degrees_of_freedom < MIN_FREEDOM:
        return "there are too few rows for its predictors. Use fewer predictors"
    return ""


def _likeness_of_neighbours(model: RegressionModel, time: Timeline) -> float:
    """The residuals' correlation with the previous one or with time, or 0 if chance explains both."""
    n = int(np.isfinite(time.values).sum())
    ranks = rankdata(model.least_squares.residuals[time.values.argsort()[:n]])
    if n < MIN_TIMES or not np.ptp(ranks):
        return 0.0
    wandering, trend = autocorrelations(ranks)[0] + 1 / n, abs(np.corrcoef(np.arange(n), ranks)[0, 1])
    return float(max(wandering, trend)) if max(wandering / 2, trend / 2.5) > 1 / np.sqrt(n) else 0.0
