"""Weak priors for log odds, where the predictors are many and the rows few.

Fifteen slopes of SD 2.5 add up to log odds of ±20. Together they say that nearly every case is certain, and
the posterior exaggerates every effect. So there the terms share a fixed total variance, and get more only
where the posterior's peak shows that they need it.
"""

from dataclasses import replace

import numpy as np

from bfa_core.arrays import Floats, Mask
from bfa_core.models.distributions import Normals
from bfa_core.models.families.base import Prediction
from bfa_core.models.model import Choice, RegressionModel
from bfa_core.models.parameters import Parameter
from bfa_core.models.priors import PRESETS

MIN_TERMS = 3
# Cases of the rarer outcome for each effect: with fewer the narrowing is whole, and with more there is none.
CROWDED, AMPLE = 8, 15
TOTAL_VARIANCE = 9  # of the log odds
FURTHEST = 2.7  # how many prior SDs out a large effect may lie
ROUNDS = 12


def with_narrower_priors(model: RegressionModel) -> RegressionModel:
    if not (model.family.has_log_odds and model.priors.preset == "weak"):
        return model
    design, stated = model.design, dict(model.priors.changed)
    terms = [term for term in design.terms if term.columns and term.symbol in ("alpha", "beta")]
    if len(terms) < MIN_TERMS:
        return model
    # The first term carries the intercept. Two levels that are one slope apart each have twice its variance.
    shares = np.full(design.size, np.inf)
    for term in terms:
        if not (
            term is design.terms[0] or model.priors.width_for(term) or {term.name, term.symbol} & {*stated}
        ):
            own = np.sqrt(2) if term.holds_levels else 1
            shares[design.spans[term]] = [np.inf if name in stated else own for name in term.names()]
    cases = model.family.rarer_cases(model.outcome) / max(len(model.least_squares.root) - 1, 1)
    if cases >= AMPLE or np.isinf(shares).all():
        return model
    least, strength = np.sqrt(TOTAL_VARIANCE / len(terms)), min((AMPLE - cases) / (AMPLE - CROWDED), 1)
    sds = _narrowed(model, shares / PRESETS["weak"].slope, least, strength)
    further: dict[Parameter, Parameter] = {
        one: replace(one, prior=Normals(one.prior.means, own))
        for one, own in zip(model.further, sds[1:], strict=True)
    }
    reason = f"The priors were narrowed, as wide ones would exaggerate {len(terms)} effects in so few cases."
    return replace(
        model,
        prior_sds=sds[0],
        family_parameters=[further.get(one, one) for one in model.family_parameters],
        choices=(*model.choices, Choice("crowding", reason)),
    )


def _narrowed(model: RegressionModel, shares: Floats, least: float, strength: float) -> Floats:
    """Prior SDs, over (linear predictors, coefficients). They are a scale times `shares` of the weak."""
    design, free = model.design, np.isfinite(shares)
    means = np.array([model.prior_means, *(one.prior.means for one in model.further)])
    weak = np.array([model.prior_sds, *(one.prior.sds for one in model.further)])
    peak, sds = means.copy(), weak * np.minimum(shares * least, 1) ** strength
    for _ in range(ROUNDS):
        for part in range(len(peak)):
            scores, curvatures = _derivatives(model, peak, part)
            gram, products, _ = design.gram(scores / curvatures, weights=curvatures)
            covariance = np.linalg.inv(gram + np.diag(sds[part] ** -2))
            step = covariance @ (products - (peak - means)[part] / sds[part] ** 2)
            peak[part] += step * min(1, 3 / (np.abs(design.fitted(step)).max() + 1e-300))
            sizes, learnt = np.abs(peak - means)[part], 1 - covariance.diagonal() / sds[part] ** 2
            scale = max(least, _common_scale(sizes / (shares * weak[part]), learnt, free))
            usual = weak[part] * np.minimum(shares * scale, 1) ** strength
            sds[part] = np.clip(sizes / FURTHEST, usual, weak[part])
    return sds


def _common_scale(sizes: Floats, learnt: Floats, free: Mask) -> float:
    """What all effects but the largest call for (MacKay 1992). `learnt` is the data's share in each."""
    rest = np.flatnonzero(free)[sizes[free].argsort()[:-1]]
    return float(np.sqrt(sizes[rest] @ sizes[rest] / max(learnt[rest].sum(), 1)))


def _derivatives(model: RegressionModel, coefficients: Floats, part: int) -> tuple[Floats, Floats]:
    """The score, and minus its derivative, with the family's other parameters at their first values."""
    etas, rows = (
        np.array([model.design.fitted(one) for one in coefficients])[:, None],
        np.arange(model.design.n),
    )
    first = {one.name: one.first_values(0.5)[None] for one in model.family_parameters}

    def score(etas: Floats) -> Floats:
        others = first | {one.name: eta for one, eta in zip(model.further, etas[1:], strict=True)}
        at = Prediction(etas[0], others.__getitem__, model.sizes(rows))
        return model.family.scores(model.outcome.modelled, at)[part, 0]

    here = score(etas)
    etas[part] += 1e-4
    return here, np.maximum((here - score(etas)) / 1e-4, 1e-8)
