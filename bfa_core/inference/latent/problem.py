"""A model as plain arrays: eta = offset + fixed @ coefficients + each basis times its unit's effects.

All latent values have prior mean 0, and stand in one column: the coefficients, and then for each grouping
its first effect in every unit, its second, and so on. Throughout this package, the last axis of an array
runs over chains or points.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.latent.batched import lower_inverse
from bfa_core.inference.posterior import DRAWS
from bfa_core.models.covariance import Covariance
from bfa_core.models.families.base import Family
from bfa_core.models.parameters import Parameter

# Units' effects are kept for fewer draws than the other parameters, so that their memory is bounded.
MAX_UNIT_VALUES = 10_000_000
MAX_UNIT_DRAWS, MIN_UNIT_DRAWS = 1000, 40


@dataclass(frozen=True, eq=False)
class Grouping:
    codes: Integers  # each row's unit
    basis: Floats  # (effects, rows)
    covariance: Covariance

    @cached_property
    def units(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def effects(self) -> int:
        return len(self.basis)

    @property
    def size(self) -> int:
        return self.effects * self.units

    @cached_property
    def matrix(self) -> sparse.csr_array:
        positions = self.codes[:, None] + self.units * np.arange(self.effects)
        starts = np.arange(0, positions.size + 1, self.effects)
        shape = len(self.codes), self.size
        return sparse.csr_array((self.basis.T.ravel(), positions.ravel(), starts), shape=shape)


class Prior(NamedTuple):
    """The latent values' precision."""

    fixed: Floats  # (coefficients, points)
    groupings: list[Floats]  # each over (effects, effects, points)
    log_root: Floats  # half of its log determinant


class Draws(NamedTuple):
    """Here, as in a `Sample`, the first axis runs over draws."""

    coefficients: Floats  # measured from their prior means
    parameters: Mapping[str, Floats]
    covariances: list[tuple[Floats, Floats]]  # SDs and correlations
    with_units: Integers  # the draws for which `units` were kept
    units: list[Floats]  # each over (draws, effects, units)


@dataclass(frozen=True, eq=False)
class Problem:
    y: Floats
    sizes: Floats | None  # trials or exposure
    family: Family
    parameters: Sequence[Parameter]  # the family's
    offset: Floats
    fixed: Floats | sparse.csr_array
    prior_sds: Floats
    groupings: Sequence[Grouping]
    start: Floats  # rough coefficients
    start_sd: float  # a rough size for what they leave unexplained
    # The family's further linear predictors. Each adds as many rows to eta, and as many coefficients.
    further: Sequence[str] = ()

    @cached_property
    def spans(self) -> list[slice]:
        """Of each grouping, among the latent values."""
        return spans_of([one.size for one in self.groupings], len(self.prior_sds))

    @cached_property
    def point_spans(self) -> list[slice]:
        """Of each grouping's covariance, among the coordinates of a point."""
        return spans_of([one.covariance.dimension for one in self.groupings])

    @property
    def size(self) -> int:
        return len(self.prior_sds) + sum(one.size for one in self.groupings)

    @property
    def unit_draws(self) -> int:
        """For how many draws the units' effects are kept."""
        wanted = np.clip(MAX_UNIT_VALUES // self.size, MIN_UNIT_DRAWS, MAX_UNIT_DRAWS)
        return next(count for count in range(wanted, 0, -1) if DRAWS % count == 0)

    @cached_property
    def _varying(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        matrix = sparse.hstack([one.matrix for one in self.groupings], format="csr")
        return matrix, matrix.T.tocsr()

    def eta(self, latent: Floats) -> Floats:
        eta = self.fixed @ latent[: len(self.prior_sds)]
        if self.groupings:
            eta += self._varying[0] @ latent[len(self.prior_sds) :]
        eta += self.offset[:, None]
        return eta

    def gradient(self, scores: Floats) -> Floats:
        """By the latent values, from one by each row's eta."""
        fixed = self.fixed.T @ scores
        return np.concatenate([fixed, self._varying[1] @ scores]) if self.groupings else fixed

    def covariances(self, points: Floats) -> list[tuple[Covariance, Floats]]:
        """Each with its own coordinates of these points."""
        return [(one.covariance, points[s]) for one, s in zip(self.groupings, self.point_spans, strict=True)]

    def log_hyperprior(self, points: Floats) -> Floats:
        return sum((one.log_prior(own) for one, own in self.covariances(points)), np.zeros(points.shape[1]))

    def prior(self, points: Floats) -> Prior:
        precisions, log_root = [], np.full(points.shape[1], -np.log(self.prior_sds).sum())
        for grouping, span in zip(self.groupings, self.point_spans, strict=True):
            inverse = lower_inverse(grouping.covariance.root(points[span]))
            precisions.append(np.einsum("can,cbn->abn", inverse, inverse))
            log_root += grouping.units * np.log(np.diagonal(inverse)).sum(axis=-1)
        return Prior(self.prior_sds[:, None] ** -2.0, precisions, log_root)

    def pull(self, prior: Prior, latent: Floats) -> Floats:
        """The prior's precision times the latent values."""
        parts = [prior.fixed * latent[: len(self.prior_sds)]]
        for precision, effects in zip(prior.groupings, self.effects(latent), strict=True):
            parts.append(np.einsum("abn,bjn->ajn", precision, effects).reshape(-1, latent.shape[1]))
        return np.concatenate(parts)

    def effects(self, latent: Floats) -> list[Floats]:
        """Each grouping's, over (effects, units, chains)."""
        return [
            latent[span].reshape(one.effects, one.units, -1)
            for one, span in zip(self.groupings, self.spans, strict=True)
        ]


def spans_of(sizes: Sequence[int], start: int = 0) -> list[slice]:
    ends = (start + np.cumsum(sizes, dtype=int)).tolist()
    return [slice(end - size, end) for size, end in zip(sizes, ends, strict=True)]
