"""Bayes factors against rho = 0, from marginal likelihoods.

Each sign of rho is integrated by itself, so a side that the data oppose is as precise as the other.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from bfa_core.errors import InputError, require_one_of
from bfa_core.inference.half_line import log_integral_from_zero
from bfa_core.inference.importance import log_integral
from bfa_core.inference.mode import Mode, find_modes
from bfa_core.inference.posterior import CheckFailed, LogDensity, Progress, no_progress, part_of
from bfa_core.models.correlation.density import CorrelationDensity
from bfa_core.models.correlation.hypotheses import RobustHypothesis, log_prior, normal_log_likelihood_ratio
from bfa_core.models.correlation.model import CorrelationModel, RhoPrior
from bfa_core.models.correlation.ridge import weighted_lines

SIGNS = {"two-sided": (1, -1), "positive": (1,), "negative": (-1,)}
MAX_Z = 400  # the widest prior, Beta(0.1, 0.1), has fallen by a factor of e^80 here
# An integral this far below another, in logs, cannot change their sum.
NEGLIGIBLE = 15
DOING = "Weighing the hypotheses"
DRAWS, QUICK_DRAWS, FEWEST_DRAWS = 20_000, 2500, 1000
# Each draw costs a pass over the rows. Large data need fewer, as their posterior is nearly normal.
ROWS_FOR_ALL_DRAWS = 500


@dataclass(frozen=True)
class BayesFactor:
    alternative: str
    log: float  # the natural log of BF10
    error: float  # the Monte Carlo standard error of `log`: 0 where nothing is simulated

    @property
    def log10(self) -> float:
        return self.log / float(np.log(10))


class Part(NamedTuple):
    log_density: LogDensity
    modes: list[Mode]


def _log_mass(parts: list[Part]) -> float:
    return max(mode.log_mass for part in parts for mode in part.modes)


def _summed(integrals: list[tuple[float, float]]) -> tuple[float, float]:
    """The log of a sum and its error, from the logs of independent terms and theirs."""
    logs, errors = np.array(integrals).T
    total = np.logaddexp.reduce(logs)
    return float(total), float(np.linalg.norm(np.exp(logs - total) * errors))


class Evidence:
    """The Bayes factors of one model. Each integral is worked out once, when it is first needed."""

    def __init__(self, spec: CorrelationModel, seed: int, draws: int = DRAWS) -> None:
        self.spec, self.seed = spec, seed
        self.draws = int(np.clip(draws * ROWS_FOR_ALL_DRAWS / len(spec.x.values), FEWEST_DRAWS, draws))
        self._integrals: dict[int, tuple[float, float]] = {}
        self._found: dict[int, list[Part]] = {}

    def with_prior(self, prior: RhoPrior, draws: int) -> Self:
        other = type(self)(replace(self.spec, prior=prior), self.seed, draws)
        if 0 in self._integrals:
            other._integrals[0] = self._integrals[0]
        return other

    def bayes_factor(self, alternative: str, progress: Progress = no_progress) -> BayesFactor:
        require_one_of("alternative", alternative, tuple(SIGNS))
        self.spec.require_independent_pairs("The Bayes factor")
        try:
            signs = (0, *self._weighty(SIGNS[alternative], progress))
            parts = [self._integral(sign, part_of(progress, i, len(signs))) for i, sign in enumerate(signs)]
        except CheckFailed as failure:
            raise InputError(
                f"The robust Bayes factor is not given, because its simulation failed a check: {failure}. "
                "The estimate is not affected, and the normal model's Bayes factor needs no simulation."
            ) from None
        (null, null_error), (total, error) = parts[0], _summed(parts[1:])
        if alternative != "two-sided":
            total -= log_integral_from_zero(lambda z: log_prior(signs[1] * z, self.spec.prior), MAX_Z)
        return BayesFactor(alternative, float(total - null), float(np.hypot(error, null_error)))

    def _weighty(self, signs: tuple[int, ...], progress: Progress) -> list[int]:
        if not self.spec.robust:
            return list(signs)
        masses = {sign: _log_mass(self._parts(sign, progress)) for sign in signs}
        return [sign for sign in signs if masses[sign] > max(masses.values()) - NEGLIGIBLE]

    def _integral(self, sign: int, progress: Progress) -> tuple[float, float]:
        if sign not in self._integrals:
            self._integrals[sign] = self._simulated(sign, progress) if self.spec.robust else self._exact(sign)
        return self._integrals[sign]

    def _exact(self, sign: int) -> tuple[float, float]:
        if sign == 0:
            return 0.0, 0.0
        ratio, prior = self._log_likelihood_ratio(), self.spec.prior
        value = log_integral_from_zero(lambda z: ratio(sign * z) + log_prior(sign * z, prior), MAX_Z)
        return value, 0.0

    def _log_likelihood_ratio(self) -> LogDensity:
        if self.spec.kind == "polychoric":
            return self.spec.ratings.log_likelihood_ratio
        x, y = self.spec.counted
        atanh_r = float(weighted_lines(x, y, np.ones((1, len(x))))[0].atanh_rho[0])
        n = (len(x) - self.spec.slopes_removed) * self.spec.worth
        return partial(normal_log_likelihood_ratio, n=n, atanh_r=atanh_r)

    def _simulated(self, sign: int, progress: Progress) -> tuple[float, float]:
        parts, rng = self._parts(sign, progress), np.random.default_rng([self.seed, sign + 2])
        options: dict[str, Any] = {"draws": self.draws, "rng": rng, "batch": self._likelihood.batch}
        return _summed(
            [log_integral(*part, progress=lambda share: progress(share, DOING), **options) for part in parts]
        )

    def _parts(self, sign: int, progress: Progress) -> list[Part]:
        if sign not in self._found:
            progress(0, DOING)
            hypothesis, parts = RobustHypothesis(self.spec, self._likelihood, sign), []
            for index in range(len(hypothesis.ridges)):
                density = partial(hypothesis.log_density, index)
                parts.append(Part(density, find_modes(density, hypothesis.starts(index), longest_step=0.4)))
            self._found[sign] = [part for part in parts if _log_mass([part]) > _log_mass(parts) - NEGLIGIBLE]
        return self._found[sign]

    @cached_property
    def _likelihood(self) -> CorrelationDensity:
        return CorrelationDensity(self.spec)
