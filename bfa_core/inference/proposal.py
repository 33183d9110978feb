"""A mixture of multivariate Student t distributions that can be fitted to weighted draws."""

from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.mode import Mode

# Tails heavier than the posterior's keep the importance weights bounded.
DEGREES = 7.0
LIGHT_DEGREES = 40.0  # for a posterior that is known to be nearly normal
# No component may fade away: it could be all that covers a minor mode.
MIN_SHARE = 0.02


@dataclass(frozen=True)
class Proposal:
    shares: Floats  # (components,)
    centres: Floats  # (components, parameters, 1)
    roots: Floats  # (components, parameters, parameters): square roots of the scale matrices
    degrees: float = DEGREES

    @classmethod
    def around(cls, modes: list[Mode], degrees: float = DEGREES) -> Self:
        masses = np.array([mode.log_mass for mode in modes])
        centres = np.array([mode.point[:, None] for mode in modes])
        return cls(
            _shares(np.exp(masses - masses.max())), centres, np.array([mode.root for mode in modes]), degrees
        )

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Points, one per column, and the log density of the proposal at each."""
        noise = rng.standard_normal((self.centres.shape[1], count))
        noise *= np.sqrt(self.degrees / rng.chisquare(self.degrees, count))
        if len(self.shares) == 1:
            distances = np.einsum("dn,dn->n", noise, noise)[None]
            return self.centres[0] + self.roots[0] @ noise, self._log_densities_at(distances)[0]
        parts = np.split(noise, np.cumsum(rng.multinomial(count, self.shares))[:-1], axis=1)
        points = np.hstack([c + r @ z for c, r, z in zip(self.centres, self.roots, parts, strict=True)])
        by_component, _ = self._log_densities(points)
        top = by_component.max(axis=0)
        return points, top + np.log(np.exp(by_component - top).sum(axis=0))

    def refitted(self, points: Floats, weights: Floats, steps: int) -> Self:
        """Move towards the weighted points by expectation-maximisation (Cappé et al. 2008)."""
        proposal, size = self, len(points)
        effective_size = 1 / (weights @ weights)
        for _ in range(steps):
            by_component, distances = proposal._log_densities(points)
            owned = np.exp(by_component - by_component.max(axis=0))
            owned *= weights / owned.sum(axis=0)
            shares = owned.sum(axis=1) + 1e-12
            pull = owned * (self.degrees + size) / (self.degrees + distances)
            # A few imagined points from the old component steady one that owns little.
            steady = (size / effective_size / 2) * np.ones((len(shares), 1, 1))
            total = pull.sum(axis=1)[:, None, None] + steady
            centres = ((pull @ points.T)[:, :, None] + steady * proposal.centres) / total
            apart = points - centres
            spread = (apart * pull[:, None]) @ apart.mT + steady * (proposal.roots @ proposal.roots.mT)
            roots = np.linalg.cholesky(1.1 * spread / (shares[:, None, None] + steady))
            proposal = type(self)(_shares(shares), centres, roots, self.degrees)
        return proposal

    def with_component_at(self, point: Floats) -> Self:
        """Add a copy of the nearest component at a place that the mixture covers too thinly.

        Light tails may be the cause, so they become heavy.
        """
        nearest = self._log_densities(point[:, None])[0].argmax()
        return type(self)(
            _shares(np.append(self.shares, 0.3)),
            np.concatenate([self.centres, point[None, :, None]]),
            np.concatenate([self.roots, self.roots[[nearest]]]),
        )

    def _log_densities(self, points: Floats) -> tuple[Floats, Floats]:
        """Each component's share times its density, in logs, and the squared distance from its centre."""
        white = np.linalg.inv(self.roots) @ (points - self.centres)
        distances = np.einsum("kdn,kdn->kn", white, white)
        return self._log_densities_at(distances), distances

    def _log_densities_at(self, distances: Floats) -> Floats:
        size, degrees = self.roots.shape[1], self.degrees
        constant = lgamma((degrees + size) / 2) - lgamma(degrees / 2) - size / 2 * np.log(degrees * np.pi)
        height = constant + np.log(self.shares) - np.linalg.slogdet(self.roots)[1]
        return height[:, None] - (degrees + size) / 2 * np.log(1 + distances / degrees)


def _shares(masses: Floats) -> Floats:
    floored = np.maximum(masses / masses.sum(), MIN_SHARE)
    return floored / floored.sum()
