"""Whether counts need extra zeros, or a dispersion for each group, judged around a first fit's rates."""

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy.special import chdtri, logit

from bfa_core.arrays import Floats, Integers, median
from bfa_core.models import spread as spreads
from bfa_core.models.distributions import Normals
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.families.base import Prediction
from bfa_core.models.families.count import Count
from bfa_core.models.families.inflated import ZEROS, ZeroInflated
from bfa_core.models.further import Further
from bfa_core.models.model import Choice, RegressionModel
from bfa_core.models.parameters import Groups
from bfa_core.wording import mention, phrase

MAX_ROWS = 3000
SIGMAS = np.array([0, 0.1, 0.2, 0.3, 0.45, 0.65, 0.9, 1.3, 2, 3])
CHANCES_OF_ZERO = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9])
BY_CHANCE_GROUPS, BY_CHANCE_ZEROS = 0.1, 0.02
# Extra zeros double the coefficients. The negative binomial estimates the same rates, only less sharply.
MAX_COEFFICIENTS = 12
# Of the log odds of an extra zero: from almost none to most of the rows.
ZERO_LEVEL, ZERO_LEVEL_SD, ZERO_EFFECT_SD = -1.5, 2.0, 1.0


class Additions(NamedTuple):
    groups: Groups | None = None
    zeros: bool = False


class Fitted(Protocol):
    @property
    def fitted(self) -> Floats: ...

    @property
    def draws(self) -> pd.DataFrame: ...


def with_stated_additions(model: RegressionModel, choice: OutcomeChoice, spread: str) -> RegressionModel:
    if not isinstance(model.family, Count):
        return model
    groups = _groupings(model) if spread == "groups" and choice.splits_dispersion else []
    return _with(model, Additions(next(iter(groups), None), choice.zeros == "inflated"))


def with_found_additions(
    model: RegressionModel, choice: OutcomeChoice, spread: str, fit: Fitted
) -> RegressionModel | None:
    """None if the model is wide enough."""
    if not isinstance(model.family, Count) or model.priors.preset == "textbook":
        return None
    rates, sigma = fit.fitted, median(fit.draws["sigma"].to_numpy())
    if unit := model.measured_once_in:
        rates = rates[np.unique(unit.codes, return_index=True)[1]]
    if not any(more := _found(model.as_fitted, choice, spread, rates, sigma)):
        return None
    return replace(_with(model, more), one_row_each=model.one_row_each and _with(model.one_row_each, more))


def _found(
    model: RegressionModel, choice: OutcomeChoice, spread: str, rates: Floats, sigma: float
) -> Additions:
    had = Additions(model.spread_groups, choice.zeros == "inflated")
    is_small = not model.varying and model.design.size <= MAX_COEFFICIENTS
    may_inflate = had.zeros or (choice.zeros == "auto" and is_small)
    may_inflate &= not model.outcome.values.all()
    may_split = spread == "auto" and choice.splits_dispersion and "sigma" not in dict(model.priors.changed)
    groupings = _groupings(model)
    if not (may_inflate or (may_split and groupings)):
        return Additions()
    rows = _some_rows(groupings[0].codes if groupings else np.zeros(model.design.n, dtype=np.intp))
    heights = _log_likelihoods(model, rows, rates, sigma, may_inflate)

    # Twice the best log likelihood, less what chance could add to it.
    pooled, cost = heights.sum(axis=-1), chdtri(1, 2 * BY_CHANCE_ZEROS)
    scores = [(2 * pooled[0].max(), Additions()), (2 * pooled.max() - cost, Additions(zeros=True))]
    for groups in groupings:
        size, tries = len(groups.cells), len(groupings)
        sums = np.array([[np.bincount(groups.codes[rows], one) for one in some] for some in heights])
        for_groups, for_zeros = (
            chdtri(size - 1, BY_CHANCE_GROUPS / tries),
            chdtri(size, BY_CHANCE_ZEROS / tries),
        )
        scores.append((2 * sums.max(axis=0).sum(axis=-1).max() - for_zeros, Additions(zeros=True)))
        if may_split:
            scores.append((2 * sums[0].max(axis=0).sum() - for_groups, Additions(groups)))
            scores.append((2 * sums.max(axis=(0, 1)).sum() - for_groups - for_zeros, Additions(groups, True)))
    best = max(
        (one for one in scores if one[1].zeros or not (had.zeros and may_inflate)), key=lambda one: one[0]
    )[1]
    return Additions(None if had.groups else best.groups, best.zeros and not had.zeros)


def _groupings(model: RegressionModel) -> list[Groups]:
    """The finest first, and then each of its categories alone."""
    finest = spreads.finest_groups(list(model.groups.values()), model.design, model.least_squares)
    if not finest or len(finest.categories) == 1:
        return [finest] if finest else []
    return [finest, *(Groups.of([one]) for one in finest.categories)]


def _some_rows(codes: Integers) -> Integers:
    """A small group keeps all its rows."""
    if len(codes) <= MAX_ROWS:
        return np.arange(len(codes))
    counts = np.bincount(codes)
    wanted = max(MAX_ROWS / len(counts), 30)
    return np.flatnonzero(np.random.default_rng(0).random(len(codes)) < wanted / counts[codes])


def _log_likelihoods(
    model: RegressionModel, rows: Integers, rates: Floats, sigma: float, inflate: bool
) -> Floats:
    """Over (chances of an extra zero, sigmas, rows). The first chance is 0."""
    sigmas, y = np.r_[SIGMAS, sigma * np.array([0.8, 0.9, 1, 1.1, 1.25])][:, None], model.outcome.values[rows]
    eta = np.log(rates[rows] + 1e-300)[None]

    def at(log_odds: float) -> Prediction:
        return Prediction(
            eta, {"sigma": sigmas, ZEROS: np.array([[log_odds]])}.__getitem__, model.sizes(rows)
        )

    inflated = (ZeroInflated().kernel(y, at(one)) for one in (logit(CHANCES_OF_ZERO) if inflate else ()))
    return np.array([Count().kernel(y, at(0)), *inflated])


def _with(model: RegressionModel, more: Additions) -> RegressionModel:
    family, (sigma, *further), choices = model.family, model.family_parameters, list(model.choices)
    if more.groups:
        sigma, names = replace(sigma, groups=more.groups), (str(one.name) for one in more.groups.categories)
        choices.append(
            Choice(
                "spread", phrase(f"Each level of {' × '.join(map(mention, names))} has its own dispersion.")
            )
        )
    if more.zeros:
        family, further = ZeroInflated(), [_zeros(model)]
        reason = (
            f"Some rows may be able to give only 0, so {model.outcome.column.name} was allowed extra zeros. "
            "The rates include them."
        )
        choices.append(Choice("zeros", reason))
    return replace(model, family=family, family_parameters=[sigma, *further], choices=tuple(choices))


def _zeros(model: RegressionModel) -> Further:
    design = model.design
    level = design.spans[design.terms[0]]
    # A prior that the user chose for a rate says nothing about the zeros.
    means, sds = np.zeros(design.size), model.prior_sds.copy()
    for term, span in design.spans.items():
        usual = ZERO_LEVEL_SD if span == level else ZERO_EFFECT_SD
        usual *= 1 if model.outcome.standardised else term.prior_stretch(design.terms)
        sds[span] = np.minimum(sds[span], usual) if term.symbol not in ("alpha", "beta") else usual
    means[level] = ZERO_LEVEL
    return Further.of(ZEROS, "extra zeros", design, Normals(means, sds), start=means)
