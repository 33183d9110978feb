"""Where a regression's answer comes from the prior rather than the data."""

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.posterior import Sample
from bfa_core.models.model import RegressionModel
from bfa_core.models.outcome import Levels
from bfa_core.models.terms.base import Term
from bfa_core.models.variables import cell_codes
from bfa_core.wording import mention, phrase

MAX_PULL = 0.7  # in posterior SDs
MAX_PRIOR_SHARE = 0.4  # of the posterior's precision
MAX_ERRORS_AWAY = 2  # standard errors, from the least-squares estimate
DRAWS_USED = 2000


def _comparisons(model: RegressionModel, term: Term) -> Floats:
    """Weights for the term's coefficients or, if only those can be known, their differences."""
    weights = np.eye(term.size, model.design.size, model.design.spans[term].start)
    if term.size == 1 or model.least_squares.identifies(weights).all():
        return weights
    filled = ~_empty(model, term)
    shared = _shared_groups(model, term)[filled]
    differences = weights[filled] - shared @ np.linalg.pinv(shared) @ weights[filled]
    return differences[np.abs(differences).max(axis=1) > 1e-9]


def _shared_groups(model: RegressionModel, term: Term) -> Floats:
    """Marks the sets of its coefficients that another term can shift together, one set in each column."""
    shape = [len(one.levels) for one in term.categories]
    groups = [np.ones((term.size, 1))]
    if not shape or np.prod(shape) != term.size:
        return groups[0]
    codes = dict(zip(term.categories, np.unravel_index(np.arange(term.size), shape), strict=True))
    codes |= {outer: parents[codes[inner]] for inner, outer, parents in model.design.nested if inner in codes}
    for other in model.design.terms:
        common = [one for one in other.categories if one in codes]
        if other is not term and other.numerics == term.numerics and common:
            cells = cell_codes(common, [codes[one] for one in common])
            groups.append(1.0 * (cells[:, None] == np.unique(cells)))
    return np.hstack(groups)


def _empty(model: RegressionModel, term: Term) -> np.ndarray:
    if not term.holds_levels:
        return np.zeros(term.size, dtype=bool)
    return model.least_squares.column_sums[model.design.spans[term]] == 0


def identification_notices(model: RegressionModel) -> tuple[list[str], list[Term]]:
    """What to tell the user, and the terms that the data do identify."""
    data, terms = model.least_squares, [term for term in model.design.terms if not term.is_learnt]
    notices = []
    if not data.degrees_of_freedom and (model.family.spread or data.blind.size):
        notices.append(
            f"There are {model.design.size:,} coefficients and only {data.n:,} rows, so the data cannot "
            "tell the predictors apart. The result leans on the priors."
        )
    if not data.blind.size:
        return notices, terms
    # The terms of an inner category already hold all that those of its outer one do.
    outer = {one.outer for one in model.design.nested}
    terms = [term for term in terms if outer.isdisjoint(term.categories)]
    unclear = [term for term in terms if not data.identifies(_comparisons(model, term)).all()]
    if (names := [f"“{mention(term.title)}”" for term in unclear if term.title]) and not notices:
        subject = " and ".join(names[:6]) + (" and more" if len(names) > 6 else "")
        notices.append(
            phrase(
                f"The data cannot tell apart the effects of {subject}: in these rows they carry the same "
                "information. Their separate estimates come from the prior. Leave one out."
            )
            if len(names) > 1
            else phrase(
                f"The data cannot tell apart all the coefficients of {subject}. Some come from the prior."
            )
        )
    notices += [
        phrase(
            f"Each {mention(inner.name)} occurs with one {mention(outer.name)} only, so a level of "
            f"{mention(outer.name)} stands for the average of its own levels of {mention(inner.name)}. If "
            f"those are a sample of many, group the rows by {mention(inner.name)} instead."
        )
        for inner, outer, _ in model.design.nested
    ]
    for term in terms:
        if empty := int(_empty(model, term).sum()):
            notices.append(
                phrase(
                    f"{empty:,} of the {term.size:,} combinations of {mention(term.title)} have no rows, so "
                    "nothing is known about them."
                )
            )
    return notices, [term for term in terms if term not in unclear]


def extreme_outcome_notices(model: RegressionModel, coefficients: Floats) -> list[str]:
    """Where the data give a direction but no size, so that only the prior keeps an estimate finite."""
    if not model.family.is_discrete:
        return []
    if levels := model.outcome.levels:
        return _unseen_level_notices(model, levels)
    y, binary = model.outcome.values, model.family.is_probability
    leans = "How extreme the estimate is depends on the prior."
    if not y.any() or (binary and y.min() == 1):
        return [f"{'Every' if y.any() else 'No'} case has the event. {leans}"]
    for name, category in model.categories.items():
        shares = np.bincount(category.codes, y) / np.bincount(category.codes)
        if len(ends := np.flatnonzero((shares == 0) | (binary & (shares == 1)))):
            return [
                phrase(
                    f"Where {mention(name)} is {category.levels[ends[0]]}, "
                    f"{'every' if shares[ends[0]] else 'no'} case has the event. {leans}"
                )
            ]
    if binary and model.numerics and model.outcome.two_valued and model.outcome.range == (0, 1):
        scores = [
            model.design.fitted(coefficients),
            *(sign * one.values for one in model.numerics.values() for sign in (1, -1)),
        ]
        if any(score[y == 0].max() < score[y == 1].min() for score in scores):
            return [f"The predictors separate the two outcomes perfectly. {leans}"]
    return []


def _unseen_level_notices(model: RegressionModel, levels: Levels) -> list[str]:
    y, last = model.outcome.column.name, len(levels.names) - 1
    for name, category in model.categories.items():
        seen = np.zeros((len(category.levels), last + 1), dtype=bool)
        seen[category.codes, levels.positions] = True
        for level, row in zip(category.levels, seen, strict=True):
            if model.further and not row.all():
                cases = f"no case has {mention(y)} = {levels.names[row.argmin()]}"
            elif row.sum() == 1 and row.argmax() in (0, last):
                cases = f"every case has {mention(y)} = {levels.names[row.argmax()]}"
            else:
                continue
            return [
                phrase(
                    f"Where {mention(name)} is {level}, {cases}. How extreme its odds are depends on the "
                    "prior."
                )
            ]
    return []


def prior_driven(model: RegressionModel, terms: list[Term], sample: Sample) -> list[str]:
    """The terms, by title, that would clearly change under a flat prior."""
    draws = sample.coefficients[:DRAWS_USED]
    mean = draws.mean(axis=0)
    centred = draws - mean
    # Taking the prior away would move each quantity by its covariance with the log prior, to first order.
    log_prior = centred @ ((mean - model.prior_means) / model.prior_sds**2)
    driven, data = [], model.evened
    plain = model.is_conjugate and not (model.spread_groups or model.serial) and data.degrees_of_freedom > 0
    residual_sd = np.sqrt(data.rss / max(data.degrees_of_freedom, 1))
    for term in terms:
        weights = _comparisons(model, term)
        values = weights @ centred.T
        variance = np.vecdot(values, values) / len(draws)
        pulled = (values @ log_prior / len(draws)) ** 2 > MAX_PULL**2 * variance
        uninformed = variance > MAX_PRIOR_SHARE * (weights**2 @ model.prior_sds**2)
        if plain:
            # Where the prior overrules the data, the posterior is too narrow for a first order to show it.
            errors = residual_sd * np.linalg.norm(weights @ data.inverse_root, axis=1)
            far = np.abs(weights @ (mean - data.best)) > MAX_ERRORS_AWAY * errors
            pulled |= far & data.identifies(weights)
        if pulled.any() or (term.title and uninformed.any()):
            driven.append(term.title or "the intercept")
    if plain:
        scaled_errors = data.squared_errors(draws[:300]) / sample.parameters["sigma"][:300, 0] ** 2
        if abs(scaled_errors.mean() - data.n) > 1.5 * np.sqrt(2 * data.n):
            driven.append("sigma")
    return driven
