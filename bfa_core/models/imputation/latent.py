"""A normal regression with units' effects, moved one Gibbs sweep at a time. Its response may be censored."""

from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr, ndtri_exp

from bfa_core.arrays import Floats, Integers, Mask

SMALLEST_SD = 1e-6


class Inputs(NamedTuple):
    """What some rows give a regression."""

    matrix: Floats
    spread: Floats  # what the log of the SD is straight in
    effects: list[tuple[Integers, Floats]]  # for each effect of a unit: the rows' units, and its multiplier

    def among(self, rows: Mask) -> "Inputs":
        return Inputs(self.matrix[rows], self.spread[rows], [(a[rows], b[rows]) for a, b in self.effects])


@dataclass
class Latent:
    """The response and the matrix's columns are about standardised. A probit's SD stays 1."""

    coefficients: Floats
    spread_slopes: Floats
    effects: list[Floats]
    is_probit: bool
    sd: float = 1.0
    effect_sds: dict[int, float] = field(default_factory=dict)

    def mean(self, inputs: Inputs) -> Floats:
        own = (
            one[codes] * weights for one, (codes, weights) in zip(self.effects, inputs.effects, strict=True)
        )
        return inputs.matrix @ self.coefficients + sum(own)

    def sds(self, inputs: Inputs) -> Floats:
        return self.sd * np.exp(inputs.spread @ self.spread_slopes)

    def draw(self, inputs: Inputs, rng: Generator) -> Floats:
        return rng.normal(self.mean(inputs), self.sds(inputs))

    def log_density(self, inputs: Inputs, low: Floats, high: Floats | None = None) -> Floats:
        """At `low`, or of lying between it and `high`."""
        mean, sds = self.mean(inputs), self.sds(inputs)
        if high is None:
            return -(((low - mean) / sds) ** 2) / 2 - np.log(sds)
        _, below, above = _tails((low - mean) / sds, (high - mean) / sds)
        return above + np.log1p(-np.exp(np.minimum(below - above, -1e-15)))

    def update_between(self, inputs: Inputs, low: Floats, high: Floats, rng: Generator) -> None:
        # Each sweep moves less than it would with the response in sight.
        for _ in range(3):
            mean, sds = self.mean(inputs), self.sds(inputs)
            sign, below, above = _tails((low - mean) / sds, (high - mean) / sds)
            luck = rng.uniform(1e-12, 1 - 1e-12, len(mean))
            standard = ndtri_exp(np.logaddexp(below + np.log(luck), above + np.log1p(-luck)))
            self.update(inputs, mean + sds * sign * standard, rng)

    def update(self, inputs: Inputs, response: Floats, rng: Generator, known: Floats | None = None) -> None:
        """`known` gives the rows' precisions, if they are not to be learnt."""
        matrix, precisions = inputs.matrix, self.sds(inputs) ** -2 if known is None else known
        left = response - self.mean(inputs) + matrix @ self.coefficients
        prior = np.full(matrix.shape[1], 0.3 if self.is_probit else 0.04)
        prior[0] = 0.01
        weighted = matrix.T * precisions
        self.coefficients = _normal(weighted @ matrix, prior, weighted @ left, rng)
        left -= matrix @ self.coefficients
        for place, (codes, weights) in enumerate(inputs.effects):
            size = len(self.effects[place])
            left += self.effects[place][codes] * weights
            information = (
                np.bincount(codes, precisions * weights**2, size) + self.effect_sds.get(place, 1) ** -2
            )
            effects = rng.normal(
                np.bincount(codes, precisions * weights * left, size) / information, information**-0.5
            )
            # An SD near 0 would stay there, unless all the effects can also be stretched at once.
            own = effects[codes] * weights
            seen = precisions @ own**2 + 1
            effects *= rng.normal((precisions @ (own * left) + 1) / seen, seen**-0.5)
            left -= effects[codes] * weights
            self.effects[place] = effects
            self.effect_sds[place] = sqrt((effects @ effects + 0.01 * self.sd**2) / rng.chisquare(size))
        if known is None and not self.is_probit:
            self._update_spread(inputs, left, rng)

    def _update_spread(self, inputs: Inputs, residuals: Floats, rng: Generator) -> None:
        if (spread := inputs.spread).size:
            # Scoring steps to the peak, and a draw from the normal curve there.
            centred = spread - spread.mean(axis=0)
            gram, prior = 2 * centred.T @ centred, np.full(spread.shape[1], 2.0)
            for _ in range(4):
                squares = (residuals * np.exp(-centred @ self.spread_slopes)) ** 2 + 1e-30
                score = centred.T @ (squares / squares.mean()) - prior * self.spread_slopes
                self.spread_slopes += np.clip(np.linalg.solve(gram + np.diag(prior), score), -0.5, 0.5)
            self.spread_slopes += _normal(gram, prior, np.zeros(len(prior)), rng)
            residuals = residuals * np.exp(-spread @ self.spread_slopes)
        self.sd = max(sqrt(residuals @ residuals / rng.chisquare(len(residuals))), SMALLEST_SD)


def _normal(gram: Floats, prior: Floats, products: Floats, rng: Generator) -> Floats:
    values, axes = np.linalg.eigh(gram + np.diag(prior))
    values = np.maximum(values, max(prior.min(), 1e-13 * values[-1]))
    return axes @ rng.normal(products @ axes / values, values**-0.5)


def _tails(low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """Mirrored where the interval lies above 0, to keep their digits: the sign, and each end's log CDF."""
    mirrored = low > -high
    ends = np.where(mirrored, -high, low), np.where(mirrored, -low, high)
    return 1 - 2.0 * mirrored, log_ndtr(ends[0]), log_ndtr(ends[1])
