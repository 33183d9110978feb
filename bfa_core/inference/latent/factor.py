"""A block Cholesky factorisation of the latent values' precision, for many hyperparameter points at once.

With F the inverse of the factor, the normal distribution whose log density is x'h − x'(sums + prior)x / 2
has the draws F'(F h + z), for standard normal z.
"""

import numpy as np

from bfa_core.arrays import Floats, Mask
from bfa_core.inference.latent.batched import gram, inverse_root, sparse_gram, times
from bfa_core.inference.latent.problem import Prior
from bfa_core.inference.latent.sums import Sums


class Factor:
    def __init__(self, sums: Sums, prior: Prior) -> None:
        self.sums, self.log_determinant = sums, np.zeros(len(prior.log_root))
        self.roots: list[Floats] = []  # for each level, over (effects, effects, units, points)
        # What ties its units to the coarser levels and to the corner. All points share the finest level's.
        self.links: list[Floats] = []
        rows, corner = [level.rows[..., None] for level in sums.levels], _corner(sums, prior)
        for depth, level in enumerate(sums.levels):
            own, links = np.split(rows[depth], [len(level.rows)], axis=1)
            root, log_determinant = inverse_root(own + prior.groupings[level.grouping][:, :, None])
            self.roots.append(root)
            self.links.append(links)
            self.log_determinant += level.counts @ log_determinant
            for coarser, parents in enumerate(level.parents, depth + 1):
                width, white = len(rows[coarser]), np.einsum("abjn,brjn->arjn", root, links)
                explained = np.einsum("asjn,arjn->srjn", white[:, :width], white)
                rows[coarser], links = rows[coarser] - parents.totals(explained), links[:, width:]
            corner -= (
                gram(root, links) if level.sparse_links is None else sparse_gram(root, level.sparse_links)
            )
        self.corner_root, log_determinant = inverse_root(corner)
        self.log_determinant += log_determinant

    def whiten(self, gradient: Floats) -> Floats:
        """F times a gradient by the latent values."""
        white = np.empty((len(gradient), max(gradient.shape[1], len(self.log_determinant))))
        white[:] = gradient
        levels, corner = self._levels(white), white[self.sums.in_corner]
        for depth, level in enumerate(self.sums.levels):
            own, root, links = levels[depth], self.roots[depth], self.links[depth]
            own[:] = np.einsum("abjn,bjn->ajn", root, own)
            solved = np.einsum("bajn,bjn->ajn", root, own)
            for coarser, parents in zip(levels[depth + 1 :], level.parents, strict=True):
                coarser -= parents.totals(np.einsum("arjn,ajn->rjn", links[:, : len(coarser)], solved))
                links = links[:, len(coarser) :]
            corner -= times(links, solved).sum(axis=0)
        white[self.sums.in_corner] = times(self.corner_root, corner)
        return white

    def colour_corner(self, white: Floats) -> Floats:
        """The corner's part of `colour`, which needs only the corner's part of the white values."""
        return times(self.corner_root.swapaxes(0, 1), white)

    def colour(self, white: Floats) -> Floats:
        """F' times white values, which makes them latent values."""
        latent = white.copy()
        latent[self.sums.in_corner] = corner = self.colour_corner(white[self.sums.in_corner])
        levels = self._levels(latent)
        for depth, level in reversed(list(enumerate(self.sums.levels))):
            own, root, links = levels[depth], self.roots[depth], self.links[depth]
            pulled = times(links[:, -len(corner) :].swapaxes(1, 2), corner)
            for coarser, parents in zip(levels[depth + 1 :], level.parents, strict=True):
                pulled += np.einsum("arjn,rjn->ajn", links[:, : len(coarser)], coarser[:, parents.codes])
                links = links[:, len(coarser) :]
            own[:] = np.einsum("bajn,bjn->ajn", root, own - np.einsum("abjn,bjn->ajn", root, pulled))
        return latent

    def adopt(self, other: "Factor", points: Mask) -> None:
        """Take the other's factors at these points."""
        for own, others in zip(self._arrays(), other._arrays(), strict=True):
            np.copyto(own, others, where=points)

    def _arrays(self) -> list[Floats]:
        return [*self.roots, *self.links[1:], self.corner_root, self.log_determinant]

    def _levels(self, latent: Floats) -> list[Floats]:
        """Views over (effects, units, points)."""
        return [latent[one.span].reshape(len(one.rows), -1, latent.shape[1]) for one in self.sums.levels]


def _corner(sums: Sums, prior: Prior) -> Floats:
    corner = np.repeat(sums.corner[..., None], len(prior.log_root), axis=2)
    corner[np.diag_indices(len(prior.fixed))] += prior.fixed
    for grouping, places in sums.crossed:
        corner[places[:, None], places] += prior.groupings[grouping][:, :, None]
    return corner
