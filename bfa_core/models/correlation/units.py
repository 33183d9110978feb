"""All that a correlation needs to know about rows that repeat within units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import chdtri, ndtri, stdtrit

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.models.units import MIN_UNITS

MIN_REPEATS = 3  # rows beyond each unit's first
ROUNDING = 1e-12  # a share of the variance
WILD_DISTANCE, MAX_WILD_SHARE = 5, 0.1
MIN_UNITS_TO_JUDGE_UNITS = 15


@dataclass(frozen=True, eq=False)
class UnitSums:
    """Pairs are arrays over (2, rows), and every unit has a row."""

    codes: Integers
    sizes: Integers
    means: Floats
    deviations: Floats  # from the unit's mean

    @classmethod
    def of(cls, codes: Integers, pairs: Floats) -> Self:
        sizes = np.bincount(codes)
        codes, sizes = (np.cumsum(sizes > 0) - 1)[codes], sizes[sizes > 0]
        means = np.array([np.bincount(codes, one) for one in pairs]) / sizes
        return cls(codes, sizes, means, pairs - means[:, codes])

    @property
    def repeats(self) -> int:
        return len(self.codes) - len(self.sizes)

    @cached_property
    def within(self) -> Floats:
        """Sums of squares and products."""
        return self.deviations @ self.deviations.T

    @cached_property
    def between(self) -> Floats:
        apart = self.means - (self.means @ self.sizes)[:, None] / len(self.codes)
        return apart * self.sizes @ apart.T

    @property
    def varies_within(self) -> Mask:
        return np.diag(self.within) > ROUNDING * np.diag(self.within + self.between)

    @property
    def varies_between(self) -> Mask:
        return np.diag(self.between) > ROUNDING * np.diag(self.within + self.between)

    @property
    def can_be_fitted(self) -> bool:
        return len(self.sizes) >= MIN_UNITS and self.repeats >= MIN_REPEATS and bool(self.varies_within.any())

    @property
    def likeness(self) -> Floats:
        """For each column, the correlation of two rows of one unit."""
        if len(self.sizes) < 2 or not self.repeats:
            return np.zeros(2)
        within, between = np.diag(self.within) / self.repeats, np.diag(self.between) / (len(self.sizes) - 1)
        shared = np.maximum(between - within, 0) / self.sizes.mean()
        return shared / (shared + within)

    def inflation(self, likeness: float) -> float:
        """Of the variance of a mean, if two rows of one unit have this correlation."""
        return float(1 + (self.sizes @ self.sizes / len(self.codes) - 1) * likeness)

    @property
    def design_effect(self) -> float:
        """About how many times too small the variance of a correlation is if it ignores the units."""
        return self.inflation(self.likeness.prod())

    @cached_property
    def within_weight(self) -> float:
        """How much a repeat is worth: less than 1 where units disagree on the correlation within them.

        It compares the model's variance of that correlation with the one that the units show.
        """
        repeated = int((self.sizes > 1).sum())
        if not self.varies_within.all() or repeated < 2:
            return 1.0
        x, y = self.deviations / np.sqrt(np.diag(self.within) / self.repeats)[:, None]
        if 1 - abs(r := x @ y / self.repeats) < 1e-9:
            return 1.0
        scores = np.bincount(self.codes, x * y - r * (x**2 + y**2) / 2)
        ratio = scores @ scores * repeated / (repeated - 1) / (self.repeats * (1 - r**2) ** 2)
        # Few units give only a rough idea of how much they differ.
        excess = max(ratio - 1, 0) * (stdtrit(repeated - 1, 0.975) / ndtri(0.975)) ** 2
        return float(min(max(1 / (1 + excess), max(repeated, MIN_REPEATS + 1) / self.repeats), 1))


@dataclass(frozen=True, eq=False)
class Units:
    name: str
    labels: np.ndarray  # of each row's unit
    codes: Integers
    wild: Mask  # rows that the fit sets aside
    sums: UnitSums  # of the others, standardised

    @classmethod
    def of(
        cls, name: str, labels: np.ndarray, codes: Integers, pairs: Floats, strays: Mask, *, robust: bool
    ) -> Self:
        """`strays` are set aside too, if enough rows remain."""
        wild = _wild_rows(codes, pairs) if robust else np.zeros(len(codes), dtype=bool)
        if strays.any() and UnitSums.of(codes[~(wild | strays)], pairs[:, ~(wild | strays)]).can_be_fitted:
            wild = wild | strays
        return cls(name, labels, codes, wild, UnitSums.of(codes[~wild], pairs[:, ~wild]))

    @cached_property
    def axes(self) -> Floats:
        """Columns along which the rows are uncorrelated, within units and overall. The first varies less
        within them."""
        root = np.linalg.cholesky((self.sums.within + self.sums.between) / len(self.sums.codes))
        inverse = np.linalg.inv(root)
        return root @ np.linalg.eigh(inverse @ self.sums.within @ inverse.T)[1]

    @cached_property
    def within_on_axes(self) -> Floats:
        """The sum of squares along each."""
        return (np.linalg.solve(self.axes, self.sums.deviations) ** 2).sum(axis=1)

    @property
    def is_flat(self) -> bool:
        """Whether a unit's rows differ along the second axis alone, as when x is a fact about the unit."""
        return bool(self.within_on_axes[0] < ROUNDING * len(self.sums.codes))


def _wild_rows(codes: Integers, pairs: Floats) -> Mask:
    """Those far from all rows, or from the rest of their unit."""
    wild, whole = np.zeros(len(codes), dtype=bool), UnitSums.of(codes, pairs)
    if len(whole.sizes) >= MIN_UNITS_TO_JUDGE_UNITS:
        wild = _wildness(pairs, len(whole.sizes)) > 1
    while wild.mean() <= MAX_WILD_SHARE:
        sums = UnitSums.of(codes[~wild], pairs[:, ~wild])
        total = sums.within + sums.between
        if not sums.can_be_fitted:
            break
        if np.linalg.det(total) <= ROUNDING * np.diag(total).prod():
            break
        sizes, varies = sums.sizes[sums.codes], (np.abs(sums.deviations) > 1e-9).any(axis=0)
        wildness, worst = np.zeros(len(sizes)), np.ones(len(sums.sizes))
        stretch = np.sqrt(sizes[varies] / (sizes[varies] - 1))
        wildness[varies] = _wildness(sums.deviations[:, varies] * stretch, sums.repeats)
        # A wild row drags its unit's mean away from the others, so only the worst of a unit goes at once.
        np.maximum.at(worst, sums.codes, 0.7 * wildness)
        if not (found := wildness > worst[sums.codes]).any():
            return wild
        wild[np.flatnonzero(~wild)[found]] = True
    return np.zeros(len(codes), dtype=bool)


def _wildness(points: Floats, freedom: int) -> Floats:
    """Each point's squared distance from the bulk, as a share of the most that is not wild."""
    some = points[:, :: 1 + points.shape[1] // 5000]
    weights = np.ones(some.shape[1])
    for _ in range(8):
        centre = (some @ weights / weights.sum())[:, None]
        variances, axes = np.linalg.eigh((some - centre) * weights @ (some - centre).T)
        seen = variances > ROUNDING * variances[-1]
        whiten = (axes[:, seen] / np.sqrt(variances[seen])).T
        distances = ((whiten @ (some - centre)) ** 2).sum(axis=0)
        if not (typical := np.median(distances) / chdtri(max(seen.sum(), 1), 0.5)):
            return np.zeros(points.shape[1])
        weights = 1 / (4 + distances / typical)
    # Among many points some are far out by chance, and few leave the bulk's shape in doubt.
    limit = max(WILD_DISTANCE**2, chdtri(2, 0.01 / points.shape[1])) * (1 + 30 / freedom)
    return ((whiten @ (points - centre)) ** 2).sum(axis=0) / typical / limit
