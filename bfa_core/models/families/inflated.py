"""Counts with extra zeros. Eta stays the log of the overall rate (Preisser et al. 2016), zeros included."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from bfa_core.arrays import Floats
from bfa_core.models.families import counted
from bfa_core.models.families.base import Luck, Prediction
from bfa_core.models.families.count import Count

ZEROS = "zeros"  # the further linear predictor: the log odds that a row can only be 0
_PLAIN = Count()


class ZeroInflated(Count):
    likelihood = "zero-inflated negative binomial"
    latex = (
        r"\pi[i]\,\delta_0 + (1 - \pi[i])\,"
        r"\text{{NegativeBinomial}}({times_size}\lambda[i] / (1 - \pi[i]),\ 1/{sigma}^2)"
    )
    method = (
        "The log odds of an extra zero had the same terms, with coefficients of their own. Rates include "
        "those zeros."
    )
    legend = {r"\pi": "the chance that a row can only be 0"}  # noqa: RUF012
    further_latex = r"\text{logit}\ \pi[i]"
    sigma_meaning = (
        f"{counted.EXTRA_VARIATION} Those of “extra zeros” are log odds of a row that can only be 0."
    )
    pymc = (
        "ZeroInflatedNegativeBinomial",
        "psi=pm.math.sigmoid(-zeros), mu=size * pm.math.exp(eta) * (1 + pm.math.exp(zeros)), "
        f"alpha={counted.CONCENTRATION_CODE}",
    )
    simulation_code = (
        "rng.poisson(size * np.exp(eta) * (1 + np.exp(zeros)) * rng.gamma(sigma**-2, sigma**2, len(eta)))"
        " * (rng.logistic(size=len(eta)) > zeros)"
    )

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        log_odds, others = at.parameter(ZEROS), _others(at)
        density = _PLAIN.kernel(y, others)
        zeros = np.flatnonzero(y == 0)
        of_zeros = np.broadcast_to(log_odds, density.shape).take(zeros, axis=-1)
        density[..., zeros] = _log_sum(density.take(zeros, axis=-1), of_zeros)
        return density - (others.eta - at.eta)

    def score(self, y: Floats, at: Prediction) -> Floats:
        return self.scores(y, at)[0]

    def scores(self, y: Floats, at: Prediction) -> Floats:
        log_odds, others = at.parameter(ZEROS), _others(at)
        is_extra = (y == 0) * expit(log_odds - _PLAIN.kernel(y, others))
        by_eta = (1 - is_extra) * _PLAIN.score(y, others)
        return np.array([by_eta, is_extra + expit(log_odds) * (by_eta - 1)])

    def sd(self, at: Prediction) -> Floats:
        log_odds = at.parameter(ZEROS)
        return np.sqrt(expit(-log_odds) * _PLAIN.sd(_others(at)) ** 2 + np.exp(log_odds) * self.mean(at) ** 2)

    def simulate(self, at: Prediction, rng: Generator, luck: Luck | None = None) -> Floats:
        counts = _PLAIN.simulate(_others(at), rng)
        return counts * (rng.logistic(size=counts.shape) > at.parameter(ZEROS))


def _others(at: Prediction) -> Prediction:
    """The rows that are not extra zeros make up for those that are."""
    return replace(at, eta=at.eta + _log_sum(at.parameter(ZEROS), 0))


def _log_sum(a: Floats, b: Floats | float) -> Floats:
    """Several times as fast as np.logaddexp."""
    return np.maximum(a, b) + np.log(1 + np.exp(-np.abs(a - b)))
