"""The marginal likelihood of a normal linear model under g-priors.

Given each g, the coefficients and sigma integrate out exactly, from sums of products alone. Units whose rows
have the same design share one small inverse, so a balanced study costs the same for any number of people.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.latent.batched import inverse_root

CELLS_AT_ONCE, FEW_SQUARES = 150_000, 3_000_000
FURTHEST = 28.0  # in log g. Beyond it the rounding in the sums would decide
ROUNDING = 1e-14


class UnitSums(NamedTuple):
    """For the largest grouping. Z holds a unit's own effects, and W the other columns and the outcome."""

    g_of: Integers  # each effect's g
    counts: Integers  # the units that have each pattern
    grams: Floats  # Z'Z, over (effects, effects, patterns)
    pattern_of: Integers
    links: Floats  # Z'W, over (units, effects, W)
    squares: Floats | None  # the links times themselves, summed: (effects, effects, patterns, W, W)

    @classmethod
    def of(cls, g_of: Integers, grams: Floats, links: Floats, pattern_of: Integers) -> Self:
        """From each unit's Z'Z and Z'W."""
        counts, order = np.bincount(pattern_of), pattern_of.argsort()
        ends, (effects, columns) = np.cumsum(counts), links.shape[1:]
        squares = None
        # With many columns and few units alike, the squares would be more work than the links.
        if len(counts) * effects <= len(links) or len(counts) * (effects * columns) ** 2 <= FEW_SQUARES:
            alike = np.split(links.reshape(len(links), -1)[order], ends[:-1])
            squares = np.array([one.T @ one for one in alike]).reshape(-1, effects, columns, effects, columns)
            squares = squares.transpose(1, 3, 0, 2, 4)
        return cls(g_of, counts, np.moveaxis(grams[order[ends - 1]], 0, -1), pattern_of, links, squares)

    def among(self, columns: Integers) -> Self:
        if self.squares is None:
            return self._replace(links=self.links[..., columns])
        return self._replace(squares=np.ascontiguousarray(self.squares[..., columns[:, None], columns]))

    def explained(self, roots: Floats) -> Floats:
        """The sum over units of |root @ link|², over (W, W, points), from each pattern's inverse root."""
        if self.squares is None:
            by_point = (one[self.pattern_of] @ self.links for one in roots.transpose(3, 2, 0, 1))
            return np.stack([one.T @ one for one in map(np.concatenate, by_point)], axis=-1)
        inverses, size = np.einsum("cakn,cbkn->abkn", roots, roots), self.squares.shape[-1]
        return (self.squares.reshape(-1, size**2).T @ inverses.reshape(-1, roots.shape[-1])).reshape(
            size, size, -1
        )


@dataclass(frozen=True, eq=False)
class Sums:
    rows: int
    gram: Floats  # W'W. The outcome is the last column
    g_of: Integers  # each other column's g, or -1 for a flat prior
    precision: Floats  # of their coefficients, where each g is 1
    scales: Floats  # each g's r
    units: UnitSums | None


class Marginal:
    """The log density of the data and of the log g's, for the model with these columns."""

    def __init__(self, sums: Sums, columns: Sequence[int], scales: Floats) -> None:
        kept, units = np.array([*columns, len(sums.g_of)]), sums.units
        g_of = sums.g_of[kept[:-1]]
        self.used = np.union1d(g_of[g_of >= 0], units.g_of if units else g_of[:0])
        self.scales, self.units = scales[self.used, None], units and units.among(kept)
        self.freedom = sums.rows - (g_of < 0).sum()
        self.gram = sums.gram[np.ix_(kept, kept)] * (1 + ROUNDING * np.eye(len(kept)))
        precision = sums.precision[np.ix_(kept[:-1], kept[:-1])]
        self.entries = np.nonzero(precision)
        self.precisions = precision[self.entries][:, None]
        self.entry_g = np.searchsorted(self.used, g_of[self.entries[0]])
        self.constant = np.linalg.slogdet(precision[np.ix_(g_of >= 0, g_of >= 0)])[1] / 2
        self.sizes = (g_of == self.used[:, None]).sum(axis=1)  # the coefficients under each g
        cells = self.gram.size
        if units:
            self.effect_g = np.searchsorted(self.used, units.g_of)
            self.sizes += units.counts.sum() * np.bincount(self.effect_g, minlength=len(self.used))
            cells = max(cells, units.grams.size)
        self.step = max(CELLS_AT_ONCE // cells, 8)

    def __call__(self, log_g: Floats) -> Floats:
        """For points in columns."""
        starts = range(0, log_g.shape[1], self.step)
        near = log_g.clip(-FURTHEST, FURTHEST)
        with np.errstate(all="ignore"):
            likelihood = np.concatenate([self._likelihood(near[:, i : i + self.step]) for i in starts])
        prior = np.log(self.scales / np.sqrt(2 * np.pi)) - log_g / 2 - self.scales**2 / 2 * np.exp(-near)
        return np.where(np.isfinite(likelihood), likelihood + prior.sum(axis=0), -np.inf)

    def _likelihood(self, log_g: Floats) -> Floats:
        inverse_g, count = np.exp(-log_g), log_g.shape[1]
        total = self.constant - self.sizes @ log_g / 2
        left = np.repeat(self.gram[..., None], count, axis=-1)
        left[self.entries] += self.precisions * inverse_g[self.entry_g]
        if units := self.units:
            own, diagonal = np.repeat(units.grams[..., None], count, axis=-1), np.arange(len(units.g_of))
            own[diagonal, diagonal] += inverse_g[self.effect_g, None]
            roots, log_determinants = inverse_root(own)
            left -= units.explained(roots)
            total += units.counts @ log_determinants
        # The last entry of the Cholesky factor is the root of the sum of squares that is left.
        pivots = np.log(np.diagonal(inverse_root(left)[0]))
        return total + pivots[:, :-1].sum(axis=1) + self.freedom * pivots[:, -1]
