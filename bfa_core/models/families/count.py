"""The count family: events, optionally per unit of an exposure."""

import numpy as np
from numpy.random import Generator
from scipy import stats
from scipy.special import gammaln

from bfa_core.arrays import Floats, Mask
from bfa_core.models.families import counted
from bfa_core.models.families.base import ClassicalTest, ComparedValue, Family, Link, Luck, Prediction
from bfa_core.models.outcome import Outcome

MAX_LOG_RATE = 40
LOG_RATE = Link(
    inverse=lambda eta: np.exp(np.minimum(eta, MAX_LOG_RATE)),
    slope=np.asarray,
    code="np.exp(eta)",
    latex=r"\log \lambda[i]",
    scale="log rate",
    ratio="rate",
    is_log=True,
    ratio_name="rate ratio",
)


class Poisson(counted.Counted):
    label, help = "Count", "Count is for numbers of events."
    size, per = "exposure", "per"
    compared_value = ComparedValue(1.0, low=0.0)
    likelihood, latex = "Poisson", r"\text{{Poisson}}({times_size}\lambda[i])"
    link, quantity = LOG_RATE, "rate"
    reason = (
        "With one row for each rate, extra variation cannot be estimated, so the counts are taken as Poisson."
    )
    pymc = "Poisson", "mu=size * pm.math.exp(eta)"
    simulation_code = "rng.poisson(size * np.exp(eta))"

    def rough_eta(self, events: Floats, size: Floats) -> Floats:
        return np.log((events + 0.5) / size)

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        return np.rint(y * at.size) * np.minimum(at.eta, MAX_LOG_RATE) - self.mean(at) * at.size

    def constant(self, y: Floats, size: Floats | float) -> Floats | float:
        return y * size * np.log(size) - gammaln(y * size + 1)

    def score(self, y: Floats, at: Prediction) -> Floats:
        rate = self.mean(at)
        return (y - rate) * rate / self.sd(at) ** 2

    def sd(self, at: Prediction) -> Floats:
        rate = self.mean(at)
        return np.sqrt(rate / at.size + (self._extra_sd(at) * rate) ** 2) + 1e-100

    def _extra_sd(self, at: Prediction) -> Floats | float:
        return 0

    def simulate(self, at: Prediction, rng: Generator, luck: Luck | None = None) -> Floats:
        variance = self._extra_sd(at) ** 2 + counted.MIN_DISPERSION
        rate = rng.gamma(1 / variance, variance, at.eta.shape) * self.mean(at)
        return rng.poisson(np.minimum(rate * at.size, 1e18)) / at.size

    def one_sample_test(self, outcome: Outcome, value: float) -> ClassicalTest:
        events, exposure = counted.totals(outcome)
        expected = stats.poisson(value * exposure)
        p = min(1, 2 * min(expected.cdf(events), expected.sf(events - 1)))
        return ClassicalTest("Exact Poisson test", p)

    def two_sample_test(self, outcome: Outcome, first: Mask, second: Mask) -> ClassicalTest:
        (events, size), (others, other_size) = (counted.totals(outcome, rows) for rows in (first, second))
        total = events + others
        p = stats.binomtest(events, total, size / (size + other_size)).pvalue if total else 1.0
        return ClassicalTest("Exact Poisson test", p)


class Count(Poisson):
    """A negative binomial. Sigma is the SD of the rate's unexplained variation, as a share of the rate."""

    likelihood = "negative binomial"
    latex = r"\text{{NegativeBinomial}}({times_size}\lambda[i],\ 1/{sigma}^2)"
    sigma_meaning, reason = counted.EXTRA_VARIATION, ""
    pymc = "NegativeBinomial", f"mu=size * pm.math.exp(eta), alpha={counted.CONCENTRATION_CODE}"
    simulation_code = "rng.poisson(size * np.exp(eta) * rng.gamma(sigma**-2, sigma**2, len(eta)))"

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        counts, shape = np.rint(y * at.size), counted.concentration(at)
        # Counts repeat, and the gamma function is the costly part.
        is_shared = np.shape(shape)[-1] == 1
        values, positions = np.unique(counts, return_inverse=True) if is_shared else (counts, slice(None))
        by_value = gammaln(values + shape) - gammaln(shape) - values * np.log(shape)
        # In place, since this is where a count fit spends its time.
        eta = at.eta if at.eta.max(initial=0) < MAX_LOG_RATE else np.minimum(at.eta, MAX_LOG_RATE)
        work = np.exp(eta) * (at.size / shape)
        work += 1
        np.log(work, out=work)
        work *= -shape - counts
        work += counts * eta
        work += by_value[..., positions]
        return work

    def _extra_sd(self, at: Prediction) -> Floats:
        return at.parameter("sigma")

    def simpler(self) -> Family:
        return Poisson()
