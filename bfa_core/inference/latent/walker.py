"""Metropolis proposals for many chains, and the check on what the chains then draw."""

from typing import NamedTuple

import numpy as np
from arviz_stats.base import array_stats

from bfa_core.arrays import Floats, Mask
from bfa_core.inference.posterior import MAX_R_HAT
from bfa_core.inference.proposal import DEGREES

WANTED_ACCEPTANCE = 0.3
MIN_MAIN_SIZE, MIN_OTHER_SIZE = 1000, 400  # effective draws of the coefficients, and of the other parameters
SUSPECTS = 4
BUNDLES = 4


class Walker:
    """Steps that leave a Student t unchanged: preconditioned Crank-Nicolson (Grumitt et al. 2024).

    Where that t is close to the posterior, each step is an independent draw. Elsewhere steps get shorter.
    """

    def __init__(self, centre: Floats, rough_sd: Floats) -> None:
        self.centre, self.root, self.stride = centre[:, None], np.diag(rough_sd), 1.0
        self.whiten = np.diag(1 / rough_sd)

    def scattered(self, count: int, rng: np.random.Generator) -> Floats:
        return self.centre + self.root @ rng.uniform(-1, 1, (len(self.root), count))

    def propose(self, points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """New points, and what to add to the log of the Metropolis ratio."""
        white, degrees = self.whiten @ (points - self.centre), DEGREES + len(points)
        before = DEGREES + (white**2).sum(axis=0)
        noise = rng.standard_normal(white.shape) * np.sqrt(before / rng.chisquare(degrees, len(before)))
        white = np.sqrt(1 - self.stride**2) * white + self.stride * noise
        after = DEGREES + (white**2).sum(axis=0)
        return self.centre + self.root @ white, degrees / 2 * np.log(after / before)

    def tune(self, accepted: Mask) -> None:
        self.stride = min(1.0, self.stride * np.exp(accepted.mean() - WANTED_ACCEPTANCE))

    def refit(self, visited: Floats) -> None:
        """To points over (coordinates, chains, steps)."""
        points = visited.reshape(len(visited), -1)
        spread = np.atleast_2d(np.cov(points))
        # Correlations from few distinct points are mostly noise.
        doubt = len(points) / (len(points) + visited.shape[1] + points.shape[1] / 10)
        floor = 0.01 * (self.root**2).sum(axis=1)
        spread = (1 - doubt) * spread + np.diag(doubt * np.diag(spread) + floor)
        self.centre, self.root = points.mean(axis=1, keepdims=True), np.linalg.cholesky(spread)
        self.whiten = np.linalg.inv(self.root)


def accept(log_ratio: Floats, rng: np.random.Generator) -> Mask:
    """A ratio that could not be computed is refused."""
    return (-rng.standard_exponential(log_ratio.shape) < log_ratio) & (log_ratio < np.inf)


class Mixing(NamedTuple):
    effective_size: float
    r_hat: float

    def shortfall(self, wanted: float) -> float:
        """How many times longer the chains would have to be."""
        return max(wanted / self.effective_size, (self.r_hat - 1) / (MAX_R_HAT - 1))


def mixing_of(chains: Floats) -> Mixing:
    """Of the worst of the quantities in (quantities, chains, draws)."""
    centred = chains - chains.mean(axis=(1, 2), keepdims=True)
    variances = (centred**2).mean(axis=(1, 2))
    if not (np.isfinite(variances).all() and np.ptp(chains, axis=2).all()):
        return Mixing(1.0, 2.0)
    # The costly estimate is only made for those whose neighbouring draws, or whole chains, are most alike.
    memories = (centred[..., 1:] * centred[..., :-1]).mean(axis=(1, 2)), centred.mean(axis=2).var(axis=1)
    suspects = np.unique([(one / variances).argsort()[-SUSPECTS:] for one in memories])
    size = array_stats.ess(chains[suspects], method="mean").min()
    # R-hat's threshold is meant for a few long chains, so the short ones are laid end to end.
    r_hat = array_stats.rhat(chains[suspects].reshape(len(suspects), BUNDLES, -1), method="identity").max()
    return Mixing(min(float(size), chains[0].size), float(r_hat))
