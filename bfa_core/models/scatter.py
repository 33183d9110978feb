"""How widely a positive outcome scatters around its mean, from the residuals of a first fit."""

from dataclasses import replace

import numpy as np
from scipy import stats
from scipy.special import ndtri, stdtrit

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.models import spread as spreads
from bfa_core.models.families.positive import Positive
from bfa_core.models.model import Choice, RegressionModel
from bfa_core.models.settled import Settled
from bfa_core.models.spread_shape import Profile
from bfa_core.models.variables import Numeric
from bfa_core.wording import listed, mention, phrase

MAX_ROUNDS, LONGEST_STEP = 40, 2
POOLED_ROWS = 3  # what the other groups count for, in a group's own scatter
MIN_CV = 1e-6
BY_CHANCE = 0.05  # for any trend at all


def with_scatter(model: RegressionModel, spread: str) -> RegressionModel:
    if not isinstance(model.family, Positive):
        return model
    y, data = model.outcome.values, model.least_squares
    free = data.degrees_of_freedom - max((len(one.unit.levels) - 1 for one in model.varying), default=0)
    if data.degrees_of_freedom < 2 or (y > 0).sum() < 2:
        raise InputError(
            f"Too few rows are left to show how “{model.outcome.name}” scatters. Use fewer predictors, or "
            "the normal family."
        )
    is_shared = spread == "shared" or (spread == "auto" and model.priors.preset == "textbook")
    categories = [] if is_shared else list(model.groups.values())
    groups = spreads.finest_groups(categories, model.design, data)
    codes = groups.codes if groups else np.zeros(len(y), dtype=np.intp)

    means, shown = _first_means(model)
    family, errors = Positive(has_zeros=not y.all()), (y / means - 1)[shown] ** 2
    if errors.mean() < MIN_CV**2:
        raise InputError(
            f"The predictors determine “{model.outcome.name}” exactly, so no uncertainty is left to "
            "estimate. Leave out the predictor that it was calculated from."
        )
    # What turns a relative variance into a dispersion, in each row and on average in each group.
    factors = means ** (2 - family.power)
    usual = np.bincount(codes, factors) / np.bincount(codes)
    errors *= (factors / usual[codes])[shown]
    share = max(free, 2) / len(y)
    variances, _ = _variances(errors, codes[shown], len(usual), share)
    numerics = (
        [] if is_shared else [one for one in model.numerics.values() if not (groups and one.two_valued)]
    )
    trends = _trends(errors / variances[codes[shown]], numerics, shown)
    observed = model.design.observed()
    errors /= np.broadcast_to(Settled(np.ones(1), None, trends).at(observed)[0], len(y))[shown]
    variances, doubts = _variances(errors, codes[shown], len(usual), share)
    dispersion = Settled(variances * doubts * usual, groups, trends)

    cv, zeros, is_lognormal = _individuals((y / means)[shown], codes[shown], len(usual), share)
    family = replace(
        family,
        is_lognormal=is_lognormal,
        settled={"dispersion": dispersion, "cv": Settled(cv, groups), "zeros": Settled(zeros, groups)},
        row_weights=1 / np.broadcast_to(dispersion.at(observed)[0], len(y)),
    )
    others = (one for one in model.choices if one.subject != "spread")
    return replace(model, family=family, choices=(*others, _choice(dispersion.columns)))


def _choice(along: list[str]) -> Choice:
    differs = f", and may also differ with {listed(map(mention, along))}" if along else ""
    return Choice(
        "spread", phrase(f"The scatter grows with the mean{differs}. Its size is that of the residuals.")
    )


def _first_means(model: RegressionModel) -> tuple[Floats, Integers]:
    """Each row's mean, in its own units if it has any, and the rows whose residuals can show a scatter."""
    y, design, data = model.outcome.values, model.design, model.least_squares
    basis, eta = data.inverse_root, design.fitted(data.best)
    lowest = np.log(y[y > 0].min() / len(y))  # where a group of zeros comes to rest
    for _ in range(MAX_ROUNDS):
        before, ratios = eta, y * np.exp(-eta)
        # Between Newton's step, which overshoots from above, and Fisher's, which does from below.
        weights = (ratios + 1) / 2
        gram, products, _ = design.gram((ratios - 1) / weights * (eta > lowest), weights=weights)
        step = design.fitted(basis @ np.linalg.solve(basis.T @ gram @ basis, products @ basis))
        eta = eta + step * min(1, LONGEST_STEP / (np.abs(step).max() + 1e-300))
        for term in model.varying:
            codes = term.unit.codes
            ratios = np.bincount(codes, y * np.exp(-eta)) / np.bincount(codes)
            eta = eta + np.log(np.maximum(ratios, 1e-300))[codes]
        eta = np.maximum(eta, lowest)
        if np.abs(eta - before).max() < 1e-3 * (y * np.exp(-eta)).std():
            break
    shown = eta > lowest
    return np.exp(np.where(shown, eta, np.median(eta[shown]))), np.flatnonzero(shown)


def _variances(errors: Floats, codes: Integers, size: int, share: float) -> tuple[Floats, Floats]:
    """Each group's relative variance, and the factor that allows for how uncertain that is.

    `errors` are squared, and `share` of the rows are left as degrees of freedom.
    """
    rows, sums = np.bincount(codes, minlength=size), np.bincount(codes, errors, size)
    free = np.maximum(np.minimum(share * rows, rows - 1), 0)
    pooled = errors.mean() / share
    borrowed = POOLED_ROWS if size > 1 else 0
    variances = (sums + borrowed * pooled) / np.maximum(free + borrowed, 1)
    # A large value also raises its own fitted mean, which hides some of it.
    hidden = variances * np.maximum(1 - share, 1 / np.maximum(rows, 1))
    # Satterthwaite's degrees of freedom: under a long tail, a few rows carry the whole variance.
    excess = np.bincount(codes, errors**2, size) * rows / np.maximum(sums, 1e-150) ** 2 - 1
    freedom = np.maximum(2 * free / np.maximum(excess, 2) + borrowed, 2)
    return variances / np.maximum(1 - hidden, 0.4), (stdtrit(freedom, 0.975) / ndtri(0.975)) ** 2


def _trends(errors: Floats, numerics: list[Numeric], rows: Integers) -> tuple[Profile, ...]:
    """Along the columns with which the squared errors clearly rise or fall."""
    trends = []
    for column in numerics:
        x = column.values[rows]
        low, high = column.range if column.two_valued else np.quantile(x, [0.02, 0.98])
        if not (high > low and np.ptp(x) and np.ptp(errors)):
            continue
        place = (np.clip(x, low, high) - low) / (high - low)
        # The root keeps a few large errors from hiding a trend.
        sizes = np.sqrt(errors)
        if not stats.pearsonr(place, sizes).pvalue < BY_CHANCE / len(numerics):
            continue
        slopes = np.linspace(-6, 6, 61)
        centred = place - place.mean()
        slope = slopes[np.argmin([errors @ np.exp(-one * centred) for one in slopes])]
        log_factors = slope * (np.arange(2) - place.mean())
        trends.append(Profile(column, np.array([low, high]), log_factors))
        errors = errors * np.exp(-slope * centred)
    return tuple(trends)


def _individuals(ratios: Floats, codes: Integers, size: int, share: float) -> tuple[Floats, Floats, bool]:
    """Each group's relative SD above 0 and its chance of 0, and whether a lognormal beats a gamma."""
    above = ratios > 0
    zeros = (np.bincount(codes, ~above, size) + (~above).mean()) / (np.bincount(codes, minlength=size) + 1)
    ratios, codes = ratios[above], codes[above]
    ratios = ratios / (np.bincount(codes, ratios, size)[codes] / np.bincount(codes)[codes])
    cv = np.sqrt(np.maximum(_variances((ratios - 1) ** 2, codes, size, share)[0], MIN_CV**2))
    some = slice(None, None, 1 + len(ratios) // 5000)
    ratios, squares = ratios[some], cv[codes[some]] ** 2
    lognormal = stats.lognorm.logpdf(ratios, np.sqrt(np.log1p(squares)), scale=(1 + squares) ** -0.5)
    return cv, zeros, bool(lognormal.sum() > stats.gamma.logpdf(ratios, 1 / squares, scale=squares).sum())
