"""How a unit's effects vary together, and the prior on that: exponential SDs and LKJ correlations.

An engine moves a point that holds the cube root of each SD, which is nearly normal even where 0 would do,
and then the inverse tanh of each partial correlation (Lewandowski et al. 2009). Points are columns.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.models.source import Source

LKJ_SHAPE = 2  # leans slightly away from correlations of ±1


def level_mixing(size: int) -> Floats:
    """From independent standard normals to what a unit adds to each log odds against one reference.

    Every level has its own luck, the reference too, so the log odds between any two levels vary alike.
    """
    return np.linalg.cholesky((np.eye(size) + 1) / 2)


@dataclass(frozen=True)
class Covariance:
    size: int
    correlated: int  # how many of the first effects; the others are independent
    mean_sd: float

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(self.correlated), 2))

    @property
    def dimension(self) -> int:
        return self.size + len(self.pairs)

    @property
    def _beta_shapes(self) -> Floats:
        """Under the LKJ prior, each partial correlation is an independent beta, stretched over (−1, 1)."""
        return np.array([LKJ_SHAPE + (self.correlated - 2 - first) / 2 for first, _ in self.pairs])

    def point(self, sds: Floats) -> Floats:
        """With no correlation."""
        return np.r_[np.cbrt(sds / self.mean_sd), np.zeros(len(self.pairs))]

    def rough_sd(self, point: Floats, units: int) -> Floats:
        """A guess at the posterior SD of each coordinate."""
        return np.r_[point[: self.size] / 3, np.ones(len(self.pairs))] / np.sqrt(units)

    def log_prior(self, points: Floats) -> Floats:
        roots = points[: self.size]
        of_sds = (2 * np.log(np.maximum(roots, 0)) - roots * roots * roots).sum(axis=0)
        return of_sds - 2 * self._beta_shapes @ np.log(np.cosh(points[self.size :]))

    def root(self, points: Floats) -> Floats:
        """The covariance's Cholesky factor, over (effects, effects, points)."""
        root = np.zeros((self.size, self.size, points.shape[1]))
        root[np.diag_indices(self.size)] = self.mean_sd * np.abs(points[: self.size]) ** 3
        for (first, second), angle in zip(self.pairs, points[self.size :], strict=True):
            root[second, first] = root[second, second] * np.tanh(angle)
            root[second, second] /= np.cosh(angle)
        return root

    def sds_and_correlations(self, points: Floats) -> tuple[Floats, Floats]:
        """Over (points, effects) and (points, pairs)."""
        root = self.root(points)
        sds = np.sqrt((root**2).sum(axis=1))
        correlations = [(root[a] * root[b]).sum(axis=0) / (sds[a] * sds[b]) for a, b in self.pairs]
        return sds.T, np.reshape(correlations, (-1, points.shape[1])).T

    def pymc(self, source: Source, name: str) -> None:
        """Defines `<name>_sd`, `<name>_cor` if there are pairs, and the Cholesky factor `root`."""
        prior = f'pm.Exponential("{name}_sd_unit", 1, shape={self.size})'
        mean_sd = source.numbers(f"{name}_mean_sd", self.mean_sd)
        source.add(f'sds = pm.Deterministic("{name}_sd", {prior} * {mean_sd})')
        source.add(f"root = np.eye({self.size}) * sds")
        if not self.pairs:
            return
        shapes = self._beta_shapes.tolist()
        source.add(f'partial = 2 * pm.Beta("{name}_partial", {shapes}, {shapes}) - 1', "the LKJ prior")
        for place, (first, second) in enumerate(self.pairs):
            corner = f"root[{second}, {second}]"
            source.add(f"root = root[{second}, {first}].set({corner} * partial[{place}])")
            source.add(f"root = {corner}.set({corner} * pm.math.sqrt(1 - partial[{place}] ** 2))")
        firsts, seconds = map(list, zip(*self.pairs, strict=True))
        source.add(
            f'pm.Deterministic("{name}_cor", (root @ root.T / sds / sds[:, None])[{firsts}, {seconds}])'
        )


@dataclass(frozen=True)
class ForLevels(Covariance):
    """The same effects in each of several linear predictors: all of the first's, and then the next's."""

    parts: int

    def point(self, sds: Floats) -> Floats:
        return super().point(sds.reshape(self.parts, -1).mean(axis=0))

    def root(self, points: Floats) -> Floats:
        return np.asarray(np.kron(level_mixing(self.parts)[..., None], super().root(points)), dtype=float)

    def sds_and_correlations(self, points: Floats) -> tuple[Floats, Floats]:
        return Covariance(self.size, self.correlated, self.mean_sd).sds_and_correlations(points)
