"""How well a regression would predict rows that it has not seen: PSIS-LOO (Vehtari et al. 2017)."""

from dataclasses import dataclass

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.fits.equation import Equation
from bfa_core.inference.importance import EVEN_WEIGHTS
from bfa_core.inference.posterior import MAX_PARETO_K, Sample
from bfa_core.models.serial import SerialErrors

MAX_ROWS = 600
DRAWS = 4000
MAX_SERIAL_CELLS = 5_000_000  # draws times rows. A long series needs few draws, as they barely differ
ALWAYS_SMOOTHED = 20  # rows


@dataclass(frozen=True, eq=False)
class Loo:
    pointwise: Floats  # each row's log predictive density, in the outcome's own units
    pareto_k: Floats  # for the rows that were checked; −∞ where the weights are nearly equal
    weight: float = 1.0  # what a quasi-likelihood's scores are multiplied by

    def with_weight(self, weight: float) -> "Loo":
        """Quasi-likelihoods can only be compared under one dispersion."""
        return Loo(self.pointwise * (weight / self.weight), self.pareto_k, weight)

    @property
    def elpd(self) -> float:
        return float(self.pointwise.sum())

    @property
    def unreliable_rows(self) -> int:
        return int((self.pareto_k > MAX_PARETO_K).sum())


def standard_error(pointwise: Floats, units: Integers | None = None) -> float:
    """Of the sum. Given each row's unit, it takes the units as independent, and not the rows."""
    if units is not None:
        return float(np.sqrt((np.bincount(units, pointwise - pointwise.mean()) ** 2).sum()))
    return float(np.sqrt(len(pointwise) * pointwise.var()))


def loo(fit: Equation) -> Loo:
    """In large data, PSIS runs on the most unusual rows and on a random sample.

    The other rows get their density at the posterior mean plus the sample's average correction, which
    is the difference estimator of Magnusson et al. (2020). A row that is left out keeps its units.
    """
    fit = Equation(fit.spec.one_row_each, fit.sample) if fit.spec.one_row_each else fit
    scored, weights = _scored(fit), fit.spec.family.row_weights
    if weights is None:
        return scored
    return Loo(scored.pointwise / weights, scored.pareto_k).with_weight(float(1 / np.mean(1 / weights)))


def _scored(fit: Equation) -> Loo:
    n = fit.spec.design.n
    if fit.spec.serial:
        return _one_step_ahead(fit, fit.spec.serial)
    if n <= MAX_ROWS:
        return Loo(*_psis(fit, np.arange(n)))
    # At any other point, the gap to these very draws' mean would swamp the corrections.
    pointwise = _log_likelihood(fit, fit.row_sample.about(DRAWS).centre(), np.arange(n))[0]
    # A row's correction grows with its error and with its leverage.
    weight = (1 + fit.errors() ** 2) * fit.spec.unusualness()
    unusual = np.argpartition(-weight, MAX_ROWS // 3)[: MAX_ROWS // 3]
    others = np.delete(np.arange(n), unusual)
    # Nearly the same rows for every model, so that the sample's error drops out of their differences.
    shuffled = np.random.default_rng(0).choice(n, MAX_ROWS, replace=False)
    sample = shuffled[~np.isin(shuffled, unusual)][: MAX_ROWS - len(unusual)]
    checked = np.concatenate([unusual, sample])
    exact, pareto_k = _psis(fit, checked)
    pointwise[others] += (exact[len(unusual) :] - pointwise[sample]).mean()
    pointwise[checked] = exact
    return Loo(pointwise, pareto_k)


def _one_step_ahead(fit: Equation, errors: SerialErrors) -> Loo:
    """Each row given the earlier ones, which is the factor of the likelihood that is left out in turn.

    The first row has none before it, and scores 0.
    """
    draws = fit.sample.about(int(np.clip(MAX_SERIAL_CELLS / len(errors.when), 100, DRAWS)))
    parts = errors.log_likelihoods(draws.coefficients, draws.parameters["sigma"][:, 0])
    scores, pareto_k = _smoothed(np.vstack(list(parts))[:, 1:] - np.log(fit.spec.outcome.scale))
    return Loo(np.append(0, scores)[errors.order.argsort()], pareto_k)


def _psis(fit: Equation, rows: Integers) -> tuple[Floats, Floats]:
    return _smoothed(_log_likelihood(fit, fit.row_sample.about(DRAWS), rows))


def _smoothed(by_draw: Floats) -> tuple[Floats, Floats]:
    log_likelihood = np.ascontiguousarray(by_draw.T)
    lowest = log_likelihood.min(axis=1)
    mean_weight = np.exp(lowest[:, None] - log_likelihood).mean(axis=1)  # as a share of the largest
    pointwise = lowest - np.log(mean_weight)
    # Smoothing is the slow part, and it leaves nearly equal weights as they are.
    uneven = mean_weight.argsort()[: max(ALWAYS_SMOOTHED, (mean_weight < 1 / EVEN_WEIGHTS).sum())]
    pareto_k = np.full(len(pointwise), -np.inf)
    try:
        # A tail too heavy to fit gives a k of NaN, which is counted as unreliable.
        with np.errstate(all="ignore"):
            log_weights, pareto_k[uneven] = array_stats.psislw(log_likelihood[uneven])
    except ValueError as error:
        raise InputError(
            "The models cannot be scored, because one is certain of some rows. Use weaker priors."
        ) from error
    pointwise[uneven] = logsumexp(log_weights + log_likelihood[uneven], axis=1)
    return pointwise, np.where(np.isnan(pareto_k), np.inf, pareto_k)


def _log_likelihood(fit: Equation, sample: Sample, rows: Integers) -> Floats:
    y, at = fit.spec.outcome.modelled[rows], fit.predict_rows(sample, rows)
    family = fit.spec.family
    density = family.kernel(y, at) + (family.constant(y, at.size) - np.log(fit.spec.outcome.scale))
    return density if family.row_weights is None else density * family.row_weights[rows]
