"""A regression's log likelihood as a polynomial, from a few dozen exact values for each row.

Each row's kernel is interpolated in its own linear predictors and its group's parameters. Those
predictors are linear in the coefficients, so the rows' polynomials add up to one in those, and a draw then
costs the same however many rows there are. Exact values at other points test it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from math import comb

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
MAX_NODES, MAX_MONOMIALS = 250, 15_000
MONOMIALS_PER_ROW = 8  # with more, exact values are about as quick
GAIN_PER_DEGREE = 6  # at best, a further degree divides the error by about this
RANDOM_TESTS = 32
# A row whose linear predictor is this many times as uncertain as is usual in its block is scored exactly.
FAR_OUT = 3
NODE_SPREAD, CANDIDATES_PER_NODE = 1.4, 3
CACHED_MONOMIALS = 1_000_000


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
    group, parts = blocks.groups[0], len(blocks.groups[0].predictors)
    first = next(degree for rows, degree in FIRST_DEGREES if blocks.model.design.n >= rows * size)
    most = min(MAX_MONOMIALS, MONOMIALS_PER_ROW * blocks.count / np.sqrt(len(blocks.groups)))
    affordable = [
        degree
        for degree in range(2, MAX_DEGREE + 1)
        if comb(parts * blocks.model.design.size + degree, degree) <= most
        and sum(_feature_counts(parts, len(group.places), degree)) <= MAX_NODES
    ]
    # One degree less than is likely to do is still worth a try.
    return [one for one in affordable if one >= first] or [one for one in affordable if one == first - 1]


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
        self.spans = spans = list(blocks.groups[0].predictors.values())
        self.centre, self.size = region.mode.point[:, None], len(spans) * size
        roots = [np.linalg.cholesky(region.covariance[span, span]) for span in spans]
        self.whiten = [np.linalg.inv(root) for root in roots]
        self.nodes = {group: Nodes(density, group, region, degree) for group in blocks.groups}
        # For each product of the linear predictors: over (monomials of the parameters, of the coefficients).
        self.sums = {group: [np.zeros(1)] * len(_powers(len(spans), degree)) for group in blocks.groups}
        self.exact: list[RowBlock] = []
        self.level, done = 0.0, 0
        for block in blocks:
            progress(done / blocks.count)
            done += len(block.y)
            lengths, slants = zip(*(directions(root.T @ block.x) for root in roots), strict=True)
            strides = np.array(lengths)
            usual = np.sqrt(np.mean(strides**2, axis=1, keepdims=True))
            if (far := (strides > FAR_OUT * usual).any(axis=0)).any():
                self.exact.append(block.only(far))
            nodes = self.nodes[block.group]
            kernels = block.around(region.mode.point, strides, nodes.steps, nodes.points)
            # Measured from one node, so that single precision is enough for what follows.
            kernels -= kernels[0]
            by_row: Floats = (nodes.solver @ kernels * (block.weights * ~far)).astype(np.float32)
            for some in self._runs(len(block.y)):
                products = joint_monomials([one[:, some] for one in slants], degree)
                self.sums[block.group] = [
                    known + by_row[span, some] @ own.T
                    for known, span, own in zip(self.sums[block.group], nodes.spans, products, strict=True)
                ]
        ways = _joint_multinomials(len(spans), size, degree)
        for group, sums in self.sums.items():
            self.sums[group] = [(one * own).astype(np.float32) for one, own in zip(sums, ways, strict=True)]

    def _runs(self, count: int) -> list[slice]:
        step = max(CACHED_MONOMIALS // comb(self.size + self.degree, self.degree), 256)
        return [slice(first, first + step) for first in range(0, count, step)]

    def __call__(self, points: Floats) -> Floats:
        total = sum((block.total(points) for block in self.exact), np.full(points.shape[1], self.level))
        white = [
            one @ (points[span] - self.centre[span])
            for one, span in zip(self.whiten, self.spans, strict=True)
        ]
        smooth = self.density.smooth(points)
        others = {group: nodes.features(smooth, np.float32) for group, nodes in self.nodes.items()}
        for some in self._runs(len(total)):
            for place, products in enumerate(joint_monomials([one[:, some] for one in white], self.degree)):
                for group, features in others.items():
                    own = self.sums[group][place]
                    total[some] += np.einsum("in,in->n", own @ products, features[: len(own), some])
        return total


class Nodes:
    """Where a group's rows are scored, and how their polynomials follow from those values.

    Pivoting picks the nodes from some scattered points, so they determine a polynomial well.
    """

    def __init__(self, density: SplitDensity, group: Group, region: Region, degree: int) -> None:
        places, parts = group.places, len(group.predictors)
        self.places, self.degree = places, degree
        noise = _candidates(parts, len(places), degree)
        points = np.repeat(region.mode.point[:, None], noise.shape[1], axis=1)
        points[places] += np.linalg.cholesky(region.covariance[np.ix_(places, places)]) @ noise[parts:]
        allowed = np.isfinite(density.log_prior(points))
        noise, points = noise[:, allowed], points[:, allowed]
        smooth = density.smooth(points)
        self.centre = smooth[places].mean(axis=1, keepdims=True)
        apart = smooth[places] - self.centre
        self.whiten = np.linalg.inv(np.linalg.cholesky(apart @ apart.T / max(apart.shape[1], 1)))

        features = self.features(smooth)
        counts, powers = _feature_counts(parts, len(places), degree), np.array(_powers(parts, degree))
        of_steps = (noise[:parts] ** powers[:, :, None]).prod(axis=1)
        design = np.vstack([features[:count] * one for count, one in zip(counts, of_steps, strict=True)])
        self.spans = [slice(end - count, end) for count, end in zip(counts, np.cumsum(counts), strict=True)]
        if design.shape[1] < len(design):
            raise np.linalg.LinAlgError("Too few points lie within the prior's bounds.")
        nearness = np.exp(-(noise**2).sum(axis=0) / (2 * NODE_SPREAD) ** 2)
        chosen = lapack.dgeqp3(design * nearness)[1][: len(design)] - 1
        self.steps, self.points = noise[:parts, chosen], points[:, chosen]
        self.solver = np.linalg.inv(design[:, chosen].T)

    def features(self, smooth: Floats, precision: type = np.float64) -> Floats:
        """The monomials of the group's parameters, from the lowest degree up."""
        white: Floats = (self.whiten @ (smooth[self.places] - self.centre)).astype(precision)
        return np.vstack(list(monomials(white, self.degree + 1)))


@cache
def _powers(parts: int, degree: int) -> list[tuple[int, ...]]:
    """Of the linear predictors, in each of their products up to this degree."""
    if not parts:
        return [()]
    return [(first, *rest) for first in range(degree + 1) for rest in _powers(parts - 1, degree - first)]


def _feature_counts(parts: int, others: int, degree: int) -> list[int]:
    """For each of those products. The other parameters, which are more skewed, get a degree more."""
    return [comb(others + degree + 1 - sum(powers), others) for powers in _powers(parts, degree)]


@cache
def _candidates(parts: int, others: int, degree: int) -> Floats:
    size, count = parts + others, max(CANDIDATES_PER_NODE * sum(_feature_counts(parts, others, degree)), 60)
    noise = 1.3 * NODE_SPREAD * np.random.default_rng(0).standard_normal((size, count))
    return noise * np.minimum(1, np.sqrt(chdtri(size, 1e-5)) / np.linalg.norm(noise, axis=0))


def joint_monomials(parts: Sequence[Floats], degree: int) -> Iterator[Floats]:
    """For each of `_powers`, every product of one such monomial from each part. In single precision."""
    each = [list(monomials(one.astype(np.float32), degree)) for one in parts]
    for powers in _powers(len(parts), degree):
        factors = [own[power] for own, power in zip(each, powers, strict=True) if power] or each[0][:1]
        yield reduce(lambda a, b: (a[:, None] * b).reshape(len(a) * len(b), -1), factors)


@cache
def _joint_multinomials(parts: int, size: int, degree: int) -> list[Integers]:
    ways = multinomials(size, degree)
    return [reduce(np.kron, [ways[power] for power in powers]) for powers in _powers(parts, degree)]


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


def multinomials(size: int, degree: int) -> list[Integers]:
    """How often each of the monomials occurs in that power of a sum."""
    # With each monomial's first factor, and how many times it has that.
    ways, firsts, repeats = [np.ones(1, np.intp)], np.array([-1]), np.zeros(1, np.intp)
    for power in range(1, degree + 1):
        lower = [np.arange(len(firsts))[source] for source, _ in _recipe(size, power)]
        factors, sources = np.repeat(np.arange(size), [*map(len, lower)]), np.concatenate(lower)
        firsts, repeats = factors, 1 + repeats[sources] * (firsts[sources] == factors)
        ways.append(ways[-1][sources] * power // repeats)
    return ways
