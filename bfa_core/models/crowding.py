"""Weak priors for log odds, where the predictors are many and the rows few.

Fifteen slopes of SD 2.5 add up to log odds of ±20. Together they say that nearly every case is certain, and
the posterior exaggerates every effect. There the slopes share a scale that the data choose, with tails so
long that one large effect keeps its size. It is settled by expectation-maximisation around the peak.
"""

from dataclasses import replace

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.models.families.base import Prediction
from bfa_core.models.model import Choice, RegressionModel

MIN_EFFECTS = 4
# Cases of the rarer outcome for each effect: with fewer the narrowing is whole, and with more there is none.
CROWDED, AMPLE = 6, 12
SMALLEST_SCALE = 0.2  # as a share of the weak prior's SD
TAIL_DEGREES = 1
ROUNDS = 25


def with_narrower_priors(model: RegressionModel) -> RegressionModel:
    if not (model.family.has_log_odds and model.priors.preset == "weak"):
        return model
    design, free = model.design, np.zeros(model.design.size, dtype=bool)
    stated = dict(model.priors.changed)
    for term in design.terms[1:]:
        if term.symbol in ("alpha", "beta") and not model.priors.width_for(term):
            is_own = not {term.name, term.symbol} & {*stated}
            free[design.spans[term]] = [is_own and name not in stated for name in term.names()]
    effects = len(model.least_squares.root) - 1
    if effects < MIN_EFFECTS or not free.any():
        return model
    share = np.clip((AMPLE - model.family.rarer_cases(model.outcome) / effects) / (AMPLE - CROWDED), 0, 1)
    if not share:
        return model
    sds = model.prior_sds * _factors(model, free) ** share
    reason = (
        f"With {effects} effects to learn from few cases, their priors were narrowed to a scale that the "
        "data chose. Wide priors would exaggerate them."
    )
    return replace(model, prior_sds=sds, choices=(*model.choices, Choice("priors", reason)))


def _factors(model: RegressionModel, free: np.ndarray) -> Floats:
    """What each prior SD is multiplied by."""
    design, factors, scale = model.design, np.where(free, 0.4, 1.0), 0.4
    coefficients = model.prior_means.copy()
    for _ in range(ROUNDS):
        precisions = (factors * model.prior_sds) ** -2.0
        scores, curvatures = _derivatives(model, design.fitted(coefficients))
        gram, products, _ = design.gram(scores / curvatures, weights=curvatures)
        covariance = np.linalg.inv(gram + np.diag(precisions))
        step = covariance @ (products - precisions * (coefficients - model.prior_means))
        coefficients = coefficients + step * min(1, 3 / (np.abs(design.fitted(step)).max() + 1e-300))
        squares = (((coefficients - model.prior_means) ** 2 + covariance.diagonal()) / model.prior_sds**2)[
            free
        ]
        variances = (TAIL_DEGREES * scale**2 + squares) / (TAIL_DEGREES + 1)
        scale = np.clip(np.mean(1 / variances) ** -0.5, SMALLEST_SCALE, 1)
        factors[free] = np.sqrt(np.minimum(variances, 1))
    # What the data gave a coefficient must lie well within its prior, not one SD out.
    factors[free] = np.sqrt(np.minimum(np.maximum(variances, squares), 1))
    return factors


def _derivatives(model: RegressionModel, eta: Floats) -> tuple[Floats, Floats]:
    """The score, and minus its derivative, with the family's other parameters at their first values."""
    observed, rows = model.design.observed(), np.arange(model.design.n)
    others = {one.name: one.at(one.first_values(0.5)[None], observed) for one in model.family_parameters}
    here, ahead = (
        model.family.score(
            model.outcome.values, Prediction(one[None], others.__getitem__, model.sizes(rows))
        )[0]
        for one in (eta, eta + 1e-4)
    )
    return here, np.maximum((here - ahead) / 1e-4, 1e-8)
