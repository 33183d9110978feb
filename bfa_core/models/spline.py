"""The ways in which a natural cubic spline can bend, from the smoothest to the finest.

Over the rows they are uncorrelated with each other and with a straight line (Demmler and Reinsch 1975), so
the usual penalty on curvature becomes independent priors whose widths decay.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from bfa_core.arrays import Floats

MIN_KNOTS, MAX_KNOTS, ROWS_PER_KNOT = 5, 20, 6
CLOSEST_KNOTS = 1e-3  # as a share of their range
END_SHARE = 0.05  # of the range, within which a warp at one end is nearly straight
WORTH_WARPING = 0.02  # the gain in correlation with a normal shape


class Warp(NamedTuple):
    """Spreads a skewed column out, so that the curve can turn faster where the rows crowd."""

    centre: float
    scale: float
    is_plain: bool

    @classmethod
    def suiting(cls, distinct: Floats) -> "Warp":
        places = np.unique(np.linspace(0, len(distinct) - 1, 41).round().astype(np.intp))
        values, scores = distinct[places], ndtri((places + 0.5) / len(distinct))
        low, lower, middle, upper, high = values[np.linspace(0, len(values) - 1, 5).round().astype(np.intp)]
        centres, scales = np.meshgrid([low, middle, high], (upper - lower) * np.array([3, 1, 0.3, 0.1, 0.02]))
        warped = np.arcsinh((values - centres.reshape(-1, 1)) / scales.reshape(-1, 1))
        _, plain, *likeness = np.corrcoef([scores, (values - low) / (high - low), *warped])[0]
        if max(likeness) < plain + WORTH_WARPING:
            return cls(float(low), float(high - low), True)
        best = np.argmax(likeness)
        return cls(float(centres.flat[best]), float(scales.flat[best]), False)

    def of(self, x: Floats) -> Floats:
        scaled = (x - self.centre) / self.scale
        return scaled if self.is_plain else np.arcsinh(scaled)

    def undone(self, warped: Floats) -> Floats:
        return self.centre + self.scale * (warped if self.is_plain else np.sinh(warped))

    def source(self, x: str) -> str:
        return f"{'' if self.is_plain else 'np.arcsinh'}(({x} - {self.centre!r}) / {self.scale!r})"


@dataclass(frozen=True, eq=False)
class Spline:
    warp: Warp
    knots: Floats  # on the warped scale
    mix: Floats  # from `_features` to the bends: one row for each
    decay: Floats
    jump: float = np.inf  # where the curve may also step up or down

    @classmethod
    def choices_for(cls, x: Floats) -> list[Self]:
        """The usual one, then those that turn faster at one end, as a saturating curve does.

        `x` needs three different values.
        """
        distinct = np.unique(x)
        usual, ends = Warp.suiting(distinct), distinct[[0, -1]].tolist()
        others = [Warp(end, END_SHARE * (ends[1] - ends[0]), False) for end in ends] if usual.is_plain else []
        return [cls._through(x, distinct, warp) for warp in (usual, *others)]

    def with_jump(self, x: Floats, jump: float) -> Self:
        return self._through(x, np.unique(x), self.warp, jump)

    @classmethod
    def _through(cls, x: Floats, distinct: Floats, warp: Warp, jump: float = np.inf) -> Self:
        count = min(len(distinct), int(np.clip(len(x) // ROWS_PER_KNOT, MIN_KNOTS, MAX_KNOTS)))
        knots = warp.of(distinct[np.linspace(0, len(distinct) - 1, count).round().astype(np.intp)])
        apart = knots[np.r_[True, np.diff(knots) > CLOSEST_KNOTS * np.ptp(knots)]]
        knots = apart if len(apart) > 2 else np.linspace(knots[0], knots[-1], 3)

        # Weights on the knots that cancel beyond the last, in units of the curvature that they cost.
        natural = np.linalg.svd(np.array([np.ones_like(knots), knots]))[2][2:]
        costs, axes = np.linalg.eigh(natural @ np.abs(knots - knots[:, None]) ** 3 @ natural.T)
        wiggles = (axes / np.sqrt(np.abs(costs))).T @ natural
        mix = np.hstack([np.zeros((len(wiggles), 4)), wiggles])
        features = _features(x, warp, knots, jump)
        size = np.linalg.norm(_less_line(mix, features, 2) @ features) / np.sqrt(len(x))
        # A line on the warped scale, such as a logarithm, is a cheap bend. So is a jump that was seen.
        for place, cheapness in ((2, 3 * (not warp.is_plain)), (3, 30 * np.isfinite(jump))):
            if cheapness:
                mix = np.vstack(
                    [np.eye(1, len(features), place) * cheapness * size / features[place].std(), mix]
                )
        mix = _less_line(mix, features, 1)
        triangle = np.linalg.qr((mix @ features).T, mode="r")  # all that the rows say about the axes
        axes, sizes, _ = np.linalg.svd(triangle.T / np.sqrt(len(x)), full_matrices=False)
        kept = sizes > 1e-6 * sizes[0]
        return cls(warp, knots, (axes[:, kept] / sizes[kept]).T @ mix, sizes[kept] / sizes[0], jump)

    def first(self, count: int) -> Self:
        return replace(self, mix=self.mix[:count], decay=self.decay[:count])

    def at(self, x: Floats) -> Floats:
        """The bends, along a new first axis."""
        return np.tensordot(self.mix, _features(x, self.warp, self.knots, self.jump), 1)

    def source(self, x: str) -> list[str]:
        warped, scaled = self.warp.source(x), self.warp._replace(is_plain=True).source(x)
        cubes = f"np.abs(np.subtract.outer({warped}, {self.knots.tolist()})) ** 3"
        return [
            f"{level!r} + {slope!r} * {scaled} + {turn!r} * {warped} + {cubes} @ {weights}"
            + (f" + {step!r} * ({x} > {self.jump!r})" if np.isfinite(self.jump) else "")
            for level, slope, turn, step, *weights in self.mix.tolist()
        ]


def _features(x: Floats, warp: Warp, knots: Floats, jump: float) -> Floats:
    features = np.empty((4 + len(knots), *x.shape))
    features[0], features[1], features[2] = 1, (x - warp.centre) / warp.scale, warp.of(x)
    features[3] = x > jump
    distances = np.subtract.outer(knots, features[2], out=features[4:])
    np.abs(distances, out=distances)
    distances *= distances * distances
    return features


def _less_line(mix: Floats, features: Floats, along: int) -> Floats:
    """The same functions, less their straight lines in one of the features."""
    means = features.mean(axis=1)
    centred = features[along] - means[along]
    slopes, levels, mix = mix @ (features @ centred) / (centred @ centred), mix @ means, mix.copy()
    mix[:, along] -= slopes
    mix[:, 0] -= levels - slopes * means[along]
    return mix
