"""A regression's log likelihood as a polynomial, from a few dozen exact values for each row.

Each row's kernel is interpolated in its own linear predictor and its group's parameters. The linear
predictor is linear in the coefficients, so the rows' polynomials add up to one in those, and a draw then
costs the same however many rows there are. Exact values at other points test it.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations_with_replacement
from math import comb, factorial, prod

import numpy as np
from scipy.linalg import lapack
from scipy.special import chdtri

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.interpolation import Region, SplitDensity, is_close
from bfa_core.inference.posterior import LogDensity
from bfa_core.inference.row_blocks import Group, RowBlock, RowBlocks, directions

MAX_DEGREE = 6
# The lowest degree that is likely to do, from this many rows for each coordinate.
FIRST_DEGREES = ((20_000, 2), (400, 3), (0, 4))
MAX_NODES, MAX_MONOMIALS = 250, 6000
MONOMIALS_PER_ROW = 8  # with more, exact values are about as quick
GAIN_PER_DEGREE = 6  # at best, a further degree divides the error by about this
RANDOM_TESTS = 32
# A row whose linear predictor is this many times as uncertain as is usual in its block is scored exactly.
FAR_OUT = 3
NODE_SPREAD, CANDIDATES_PER_NODE = 1.4, 3
CACHED_MONOMIALS = 100_000


def expanded(
    density: SplitDensity, blocks: RowBlocks, region: Region, progress: Callable[[float], None]
) -> LogDensity | None:
    """The log likelihood: a polynomial within the region, and exact outside. None if that will not do."""
    if not (degrees := _degrees(blocks, len(region.mode.point))):
        return None
    tests = np.hstack([region.scattered(RANDOM_TESTS, np.random.default_rng(0)), region.extremes()])
    tests = tests[:, np.isfinite(priors := density.log_prior(tests))]
    values = density.log_likelihood(tests)
    if len(values) < RANDOM_TESTS or not np.isfinite(values).all():
        return None
    slack, error = region.slack(values + priors[np.isfinite(priors)], region.mode.height), 0.0
    for degree in degrees:
        if not is_close(np.array([error := error / GAIN_PER_DEGREE])):
            continue
        try:
            polynomial = Expansion(density, blocks, region, degree, progress)
        except np.linalg.LinAlgError:
            return None
        misses = polynomial(tests) - values
        offset = float(np.average(misses, weights=slack**-2))
        errors = np.abs(misses - offset) / slack
        if is_close(errors):
            polynomial.level = -offset
            return region.exact_outside(polynomial, density)
        error = float(np.sqrt(np.mean(errors**2)))
    return None


def _degrees(blocks: RowBlocks, size: int) -> list[int]:
    """Those that are worth trying."""
    group, coefficients = blocks.groups[0], blocks.model.design.size
    first = next(degree for rows, degree in FIRST_DEGREES if blocks.model.design.n >= rows * size)
    most = min(MAX_MONOMIALS, MONOMIALS_PER_ROW * blocks.count / np.sqrt(len(blocks.groups)))
    return [
        degree
        for degree in range(first, MAX_DEGREE + 1)
        if comb(coefficients + degree, degree) <= most
        and sum(_feature_counts(len(group.places), degree)) <= MAX_NODES
    ]


class Expansion:
    def __init__(
        self,
        density: SplitDensity,
        blocks: RowBlocks,
        region: Region,
        degree: int,
        progress: Callable[[float], None],
    ) -> None:
        self.density, self.degree, size = density, degree, blocks.model.design.size
        self.centre = region.mode.point[:size, None]
        root = np.linalg.cholesky(region.covariance[:size, :size])
        self.whiten = np.linalg.inv(root)
        self.nodes = {group: Nodes(density, group, region, degree) for group in blocks.groups}
        # For each power of the linear predictor: over (monomials of the parameters, of the coefficients).
        self.sums = {group: [np.zeros(1)] * (degree + 1) for group in blocks.groups}
        self.exact: list[RowBlock] = []
        self.level, done = 0.0, 0
        for block in blocks:
            progress(done / blocks.count)
            done += len(block.y)
            strides, slants = directions(root.T @ block.x)
            if (far := strides > FAR_OUT * np.sqrt(np.mean(strides**2))).any():
                self.exact.append(block.only(far))
            nodes = self.nodes[block.group]
            kernels = block.around(region.mode.point, strides[None], nodes.steps, nodes.points)
            # Measured from one node, so that single precision is enough for what follows.
            kernels -= kernels[0]
            by_row: Floats = (nodes.solver @ kernels * (block.weights * ~far)).astype(np.float32)
            self.sums[block.group] = [
                known + by_row[span] @ power.T * ways
                for known, span, power, ways in zip(
                    self.sums[block.group],
                    nodes.spans,
                    monomials(slants.astype(np.float32), degree),
                    multinomials(size, degree),
                    strict=True,
                )
            ]

    def __call__(self, points: Floats) -> Floats:
        total = sum((block.total(points) for block in self.exact), np.full(points.shape[1], self.level))
        white: Floats = (self.whiten @ (points[: len(self.centre)] - self.centre)).astype(np.float32)
        smooth = self.density.smooth(points)
        others = {group: nodes.features(smooth) for group, nodes in self.nodes.items()}
        sums = {group: [one.astype(np.float32) for one in own] for group, own in self.sums.items()}
        step = max(CACHED_MONOMIALS // comb(len(white) + self.degree, self.degree), 128)
        for some in (slice(first, first + step) for first in range(0, len(total), step)):
            for power, products in enumerate(monomials(white[:, some], self.degree)):
                for group, features in others.items():
                    own = sums[group][power]
                    total[some] += np.einsum("in,in->n", own @ products, features[: len(own), some])
        return total


class Nodes:
    """Where a group's rows are scored, and how their polynomials follow from those values.

    The nodes are those among some scattered points that pivoting picks (Sommariva and Vianello 2009).
    """

    def __init__(self, density: SplitDensity, group: Group, region: Region, degree: int) -> None:
        places = group.places
        self.places, self.degree = places, degree
        noise = _candidates(1 + len(places), degree)
        points = np.repeat(region.mode.point[:, None], noise.shape[1], axis=1)
        points[places] += np.linalg.cholesky(region.covariance[np.ix_(places, places)]) @ noise[1:]
        allowed = np.isfinite(density.log_prior(points))
        noise, points = noise[:, allowed], points[:, allowed]
        smooth = density.smooth(points)
        self.centre = smooth[places].mean(axis=1, keepdims=True)
        apart = smooth[places] - self.centre
        self.whiten = np.linalg.inv(np.linalg.cholesky(apart @ apart.T / max(apart.shape[1], 1)))

        features = self.features(smooth)
        counts = _feature_counts(len(places), degree)
        design = np.vstack([features[:count] * noise[0] ** power for power, count in enumerate(counts)])
        self.spans = [slice(end - count, end) for count, end in zip(counts, np.cumsum(counts), strict=True)]
        if design.shape[1] < len(design):
            raise np.linalg.LinAlgError("Too few points lie within the prior's bounds.")
        nearness = np.exp(-(noise**2).sum(axis=0) / (2 * NODE_SPREAD) ** 2)
        chosen = lapack.dgeqp3(design * nearness)[1][: len(design)] - 1
        self.steps, self.points = noise[:1, chosen], points[:, chosen]
        self.solver = np.linalg.inv(design[:, chosen].T)

    def features(self, smooth: Floats) -> Floats:
        """The monomials of the group's parameters, from the lowest degree up."""
        return np.vstack(list(monomials(self.whiten @ (smooth[self.places] - self.centre), self.degree + 1)))


def _feature_counts(size: int, degree: int) -> list[int]:
    """For each power of the linear predictor. The parameters, which are more skewed, get a degree more."""
    return [comb(size + degree + 1 - power, size) for power in range(degree + 1)]


@cache
def _candidates(size: int, degree: int) -> Floats:
    count = max(CANDIDATES_PER_NODE * sum(_feature_counts(size - 1, degree)), 60)
    noise = 1.3 * NODE_SPREAD * np.random.default_rng(0).standard_normal((size, count))
    return noise * np.minimum(1, np.sqrt(chdtri(size, 1e-5)) / np.linalg.norm(noise, axis=0))


def monomials(values: Floats, degree: int) -> Iterator[Floats]:
    """For each degree from 0 up, all products of so many of the rows of `values`."""
    products = np.ones((1, values.shape[1]), values.dtype)
    yield products
    for power in range(1, degree + 1):
        lower, products = (
            products,
            np.empty((comb(len(values) + power - 1, power), values.shape[1]), values.dtype),
        )
        for row, (source, target) in zip(values, _recipe(len(values), power), strict=True):
            np.multiply(lower[source], row, out=products[target])
        yield products


@cache
def _recipe(size: int, power: int) -> list[tuple[slice, slice]]:
    """Each factor multiplies those lower products that hold no earlier factor, which come last."""
    counts = [comb(size - first + power - 2, power - 1) for first in range(size)]
    ends = np.cumsum(counts, dtype=int).tolist()
    return [(slice(-count, None), slice(end - count, end)) for count, end in zip(counts, ends, strict=True)]


@cache
def multinomials(size: int, degree: int) -> list[Integers]:
    """How often each of the monomials occurs in that power of a sum."""
    return [
        np.array(
            [
                factorial(power) // prod(map(factorial, Counter(factors).values()))
                for factors in combinations_with_replacement(range(size), power)
            ]
        )
        for power in range(degree + 1)
    ]
