"""The normal family with one sigma. Its latent values integrate out, which leaves a few hyperparameters.

A point holds the covariances' coordinates, and then log sigma.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.importance import DRAWING, EXPLORING, importance_sample
from bfa_core.inference.interpolation import interpolated
from bfa_core.inference.latent.factor import Factor
from bfa_core.inference.latent.problem import Draws, Prior, Problem
from bfa_core.inference.latent.sums import Sums
from bfa_core.inference.latent.walker import MIN_MAIN_SIZE, Walker, accept, mixing_of
from bfa_core.inference.mode import find_mode, search_share, stencil
from bfa_core.inference.posterior import (
    DRAWS,
    FINDING_PEAK,
    CheckFailed,
    Diagnostics,
    LogDensity,
    Progress,
    stages,
    trying_again,
)
from bfa_core.models.distributions import Uniform

BATCH_CELLS = 150_000
# With factors of more cells than this, a polynomial stands in for most of the exact values.
COSTLY_CELLS = 20_000
# Latent values can be drawn at the nearest of a few points, where the hyperparameters are known to within
# a small share, or of rather more points, where each factor is huge.
FEW_ANCHORS, NARROW = 16, 0.05
MORE_ANCHORS, HUGE_CELLS = 100, 2_000_000
MAX_WEIGHTED = 7  # coordinates. Beyond that, importance weights are rarely even enough.
CHAINS, WARM_UP, MAX_THINNING = 100, (10, 15, 25), 60


class Marginal:
    def __init__(self, problem: Problem) -> None:
        self.problem, (self.sigma,) = problem, problem.parameters
        residuals = problem.y - problem.offset
        self.squares = residuals @ residuals
        self.sums, self.target = (
            Sums.of(problem, np.ones(len(residuals))),
            problem.gradient(residuals[:, None]),
        )
        self.few_sums, self.few_target = self.sums.condensed(self.target)

    def __call__(self, points: Floats, log_likelihood: LogDensity | None = None) -> Floats:
        density = self.log_prior(points) + (log_likelihood or self.log_likelihood)(points)
        return np.where(np.isfinite(density), density, -np.inf)

    def log_prior(self, points: Floats) -> Floats:
        of_sigma = self.sigma.prior.log_density(np.exp(points[-1])) + points[-1]
        return self.problem.log_hyperprior(points) + of_sigma

    def smooth(self, points: Floats) -> Floats:
        return points

    def log_likelihood(self, points: Floats) -> Floats:
        return np.concatenate(
            [self._log_likelihood(points[:, one]) for one in _batches(points, self.few_sums)]
        )

    def _log_likelihood(self, points: Floats) -> Floats:
        prior = self._prior(points)
        factor = Factor(self.few_sums, prior)
        white = factor.whiten(self.few_target)
        misfit = (self.squares - np.einsum("in,in->n", white, white)) * np.exp(-2 * points[-1])
        return prior.log_root + factor.log_determinant - len(self.problem.y) * points[-1] - misfit / 2

    def _prior(self, points: Floats) -> Prior:
        """In units of sigma, so that the sums suit every point."""
        prior, variance = self.problem.prior(points), np.exp(2 * points[-1])
        log_root = prior.log_root + self.problem.size * points[-1]
        return Prior(prior.fixed * variance, [one * variance for one in prior.groupings], log_root)

    def coefficients(self, points: Floats, noise: Floats) -> Floats:
        """Given standard normal noise for the corner. One point may serve for all of its columns."""
        factor = Factor(self.few_sums, self._prior(points))
        white = factor.whiten(self.few_target)[self.few_sums.in_corner] + np.exp(points[-1]) * noise
        return factor.colour_corner(white)[: len(self.problem.prior_sds)]

    def latent(self, points: Floats, noise: Floats) -> Floats:
        """The same with the units' effects, given noise for all latent values."""
        factor = Factor(self.sums, self._prior(points))
        return factor.colour(factor.whiten(self.target) + np.exp(points[-1]) * noise)

    def start(self) -> tuple[Floats, Floats]:
        """A point near the mode, from each unit's own rough fit, and a guess at the posterior SDs."""
        problem, parts = self.problem, {}
        left = problem.y - problem.offset - problem.fixed @ problem.start
        for grouping in sorted(problem.groupings, key=lambda one: one.units):
            sds = []
            for column in grouping.basis:
                weights = np.bincount(grouping.codes, column**2) + 0.5
                effects = np.bincount(grouping.codes, column * left) / weights
                left = left - column * effects[grouping.codes]
                sds.append(0.8 * np.sqrt(np.mean(effects**2)) + 0.01 * problem.start_sd)
            parts[grouping] = grouping.covariance.point(np.array(sds))
        sigma, prior = float(left.std()) + 0.01 * problem.start_sd, self.sigma.prior
        if isinstance(prior, Uniform) and not prior.low < sigma < prior.high:
            sigma = (prior.low + prior.high) / 2
        rough_sds = [one.covariance.rough_sd(parts[one], one.units) for one in problem.groupings]
        point = np.concatenate([*(parts[one] for one in problem.groupings), [np.log(sigma)]])
        return point, np.concatenate([*rough_sds, [1 / np.sqrt(2 * len(left))]])


@np.errstate(all="ignore")
def collapsed_draws(
    problem: Problem, rng: np.random.Generator, progress: Progress
) -> tuple[Draws, Diagnostics]:
    """Raises CheckFailed if the method does not suit."""
    progress(0, FINDING_PEAK)
    marginal = Marginal(problem)
    start, rough_sd = marginal.start()
    if len(start) <= MAX_WEIGHTED:
        with suppress(CheckFailed):
            return _by_weights(marginal, start, rough_sd, rng, progress)
    walking, drawing = stages(progress, 6, 1)
    points, diagnostics = _by_chains(marginal, Walker(start, rough_sd), rng, walking)
    return _with_latent_values(marginal, points, rng, drawing), diagnostics


def _by_weights(
    marginal: Marginal, start: Floats, rough_sd: Floats, rng: np.random.Generator, progress: Progress
) -> tuple[Draws, Diagnostics]:
    cells, scored = marginal.few_sums.cells, 0
    batch = max(1, 20 * BATCH_CELLS // cells)
    costs = (1, 0, 20, 20) if cells <= COSTLY_CELLS else (3, 3, 1, 20 if cells <= HUGE_CELLS else 2)
    searching, exploring, weighting, drawing = stages(progress, *costs)

    def reporting(points: Floats) -> Floats:
        nonlocal scored
        heights = []
        for first in range(0, points.shape[1], batch):
            searching(search_share(scored / stencil(len(start)).shape[1]), FINDING_PEAK)
            scored += min(batch, points.shape[1] - first)
            heights.append(marginal(points[:, first : first + batch]))
        return np.concatenate(heights)

    mode, quick = find_mode(reporting, start, rough_sd), None
    if cells > COSTLY_CELLS:
        rows = len(marginal.problem.y)
        quick = interpolated(marginal, mode, rows, lambda share: exploring(share, EXPLORING), batch)
    points, diagnostics = importance_sample(
        partial(marginal, log_likelihood=quick),
        [mode],
        draws=DRAWS,
        main_quantity=lambda points: points[0],
        rng=rng,
        progress=weighting if quick or cells <= COSTLY_CELLS else progress,
        batch=DRAWS if quick else batch,
        nearly_normal=quick is not None,
    )
    anchors = None
    if quick and (points.std(axis=1) < NARROW * np.r_[start[:-1].clip(1 / 3), 1]).all():
        anchors = _nearest_anchors(points, FEW_ANCHORS)
    elif cells > HUGE_CELLS:
        anchors = _nearest_anchors(points, MORE_ANCHORS)
    return _with_latent_values(marginal, points, rng, drawing, anchors), diagnostics


def _by_chains(
    marginal: Marginal, walker: Walker, rng: np.random.Generator, progress: Progress
) -> tuple[Floats, Diagnostics]:
    points = walker.scattered(CHAINS, rng)
    heights = marginal(points)

    def run(draws: int, thinning: int, doing: str, progress: Progress) -> Floats:
        visited = np.empty((*points.shape, draws))
        for step in range(draws * thinning):
            progress(step / (draws * thinning), doing)
            proposed, correction = walker.propose(points, rng)
            new_heights = marginal(proposed)
            moved = accept(new_heights - heights + correction, rng)
            points[:, moved], heights[moved] = proposed[:, moved], new_heights[moved]
            visited[..., step // thinning] = points
            if doing == EXPLORING:
                walker.tune(moved)
        return visited

    thinning = 1 + len(points) // 3
    while thinning <= MAX_THINNING:
        *warming, running = stages(
            progress, *(draws * (1 + thinning // 3) for draws in WARM_UP), DRAWS // CHAINS * thinning
        )
        for draws, report in zip(WARM_UP, warming, strict=True):
            walker.refit(run(draws, 1 + thinning // 3, EXPLORING, report)[..., draws // 3 :])
        visited = run(DRAWS // CHAINS, thinning, DRAWING, running)
        mixing = mixing_of(visited)
        if (shortfall := mixing.shortfall(MIN_MAIN_SIZE)) <= 1:
            diagnostics = Diagnostics("chains", mixing.effective_size, CHAINS, r_hat=mixing.r_hat)
            return visited.reshape(len(points), -1), diagnostics
        thinning = int(np.ceil(thinning * min(1.3 * shortfall, 4)))
        progress = trying_again(progress)
    raise CheckFailed("its chains did not mix")


def _with_latent_values(
    marginal: Marginal,
    points: Floats,
    rng: np.random.Generator,
    progress: Progress,
    anchors: Integers | None = None,
) -> Draws:
    """`anchors` gives, for each point, another one near it that serves in its place."""
    problem = marginal.problem

    def drawn(
        given: Callable[..., Floats], sums: Sums, size: int, chosen: Integers, progress: Progress
    ) -> Floats:
        if anchors is None:
            jobs = [(places, chosen[places]) for places in _batches(points[:, chosen], sums)]
        else:
            jobs = [(np.flatnonzero(anchors[chosen] == one), one[None]) for one in np.unique(anchors[chosen])]
        result = np.empty((0, 0))
        for done, (places, at) in enumerate(jobs):
            progress(done / len(jobs), DRAWING)
            values = given(points[:, at], rng.standard_normal((size, len(places))))
            result = result if done else np.empty((len(values), len(chosen)))
            result[:, places] = values
        return result

    every, (of_units, of_others) = np.arange(DRAWS), stages(progress, 1, 1)
    with_units = every[:: DRAWS // problem.unit_draws]
    latent = drawn(marginal.latent, marginal.sums, problem.size, with_units, of_units)
    others, coefficients = np.delete(every, with_units), np.empty((DRAWS, len(problem.prior_sds)))
    coefficients[with_units] = latent[: len(problem.prior_sds)].T
    coefficients[others] = drawn(
        marginal.coefficients, marginal.few_sums, len(marginal.sums.corner), others, of_others
    ).T
    if not np.isfinite(coefficients).all():
        raise CheckFailed("it lost numerical precision")
    return Draws(
        coefficients=coefficients,
        parameters={marginal.sigma.name: np.exp(points[-1:]).T},
        covariances=[one.sds_and_correlations(own) for one, own in problem.covariances(points)],
        with_units=with_units,
        units=[np.moveaxis(one, -1, 0) for one in problem.effects(latent)],
    )


def _nearest_anchors(points: Floats, count: int) -> Integers:
    """For each point, the nearest of the first few."""
    standard = points / points.std(axis=1, keepdims=True)
    return ((standard[:, :, None] - standard[:, None, :count]) ** 2).sum(axis=0).argmin(axis=1)


def _batches(points: Floats, sums: Sums) -> list[Integers]:
    """Positions of as many points at a time as the processor's cache holds the factors of."""
    size = BATCH_CELLS // sums.cells
    # NumPy is slow along a very short last axis.
    size = size if size >= 8 else 1
    return np.split(np.arange(points.shape[1]), np.arange(size, points.shape[1], size))
