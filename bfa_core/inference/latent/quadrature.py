"""Discrete outcomes with one intercept for each small unit, which is summed out on a grid of its own.

Such units' posteriors are far from normal, so chains mix slowly over them. What is left has few enough
parameters for importance sampling. A point holds the coefficients, the SD's coordinate and the family's.
"""

from functools import partial

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.importance import EXPLORING, importance_sample
from bfa_core.inference.interpolation import interpolated
from bfa_core.inference.latent.likelihood import Likelihood
from bfa_core.inference.latent.peak import Peak, rough_peak
from bfa_core.inference.latent.problem import Draws, Problem
from bfa_core.inference.mode import find_mode
from bfa_core.inference.posterior import DRAWS, CheckFailed, Diagnostics, LogDensity, Progress, stages

MAX_MEAN_ROWS, MAX_COEFFICIENTS = 12, 14
NODES = (9, 15, 25)  # each is tried if the one before is too coarse or too short
REACH_PER_NODE, STRETCH = 0.7, 3  # in rough SDs: how far the grid goes, and from where its gaps grow
MAX_ERROR = 0.02  # in the log density, from one point to another
UNIT_DRAWS = 400
BATCH_CELLS = 300_000


def suits_quadrature(problem: Problem) -> bool:
    if [one.effects for one in problem.groupings] != [1] or not problem.family.is_discrete:
        return False
    if problem.further:
        return False
    are_small = len(problem.y) <= MAX_MEAN_ROWS * problem.groupings[0].units
    return are_small and len(problem.prior_sds) <= MAX_COEFFICIENTS


class Summed:
    def __init__(self, problem: Problem, peak: Peak, nodes: int) -> None:
        self.problem, self.likelihood, self.size = problem, Likelihood(problem), len(problem.prior_sds)
        (self.grouping,), (level,) = problem.groupings, peak.approximation.sums.levels
        self.by_unit = self.grouping.matrix.T.tocsr()
        # The normal approximation only places each unit's grid.
        self.weights, self.links = level.rows[0, 0, :, None], level.rows[0, 1:].T
        self.target = peak.approximation.target[level.span]
        even = np.linspace(-1, 1, nodes) * np.arcsinh(nodes * REACH_PER_NODE / STRETCH)
        self.nodes, self.log_gaps = STRETCH * np.sinh(even)[:, None], np.log(np.cosh(even))[:, None]
        self.batch = max(1, BATCH_CELLS // (nodes * len(problem.y)))

    def __call__(self, points: Floats, log_likelihood: LogDensity | None = None) -> Floats:
        density = self.log_prior(points) + (log_likelihood or self.log_likelihood)(points)
        return np.where(np.isfinite(density), density, -np.inf)

    def log_prior(self, points: Floats) -> Floats:
        coefficients, of_sd, own = np.split(points, [self.size, self.size + 1])
        density = -((coefficients / self.problem.prior_sds[:, None]) ** 2).sum(axis=0) / 2
        return density + self.problem.log_hyperprior(of_sd) + self.likelihood.log_priors(own).sum(axis=0)

    def smooth(self, points: Floats) -> Floats:
        return points

    def log_likelihood(self, points: Floats) -> Floats:
        totals = []
        for first in range(0, points.shape[1], self.batch):
            _, shares, peaks = self._grids(points[:, first : first + self.batch])
            totals.append((peaks + np.log(shares.sum(axis=1))).sum(axis=0))
        return np.concatenate(totals)

    def intercepts(self, points: Floats, rng: np.random.Generator) -> Floats:
        """One node of each unit's grid for each point. Those have its posterior's moments."""
        values, shares, _ = self._grids(points)
        edges = shares.cumsum(axis=1)
        chosen = (edges < edges[:, -1:] * rng.random(edges[:, -1:].shape)).sum(axis=1, keepdims=True)
        return np.take_along_axis(values, chosen, axis=1)[:, 0]

    def _grids(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Intercepts and their weights over (units, nodes, points), and the log of the weights' scale."""
        problem, (coefficients, of_sd, own) = self.problem, np.split(points, [self.size, self.size + 1])
        sd = self.grouping.covariance.root(of_sd)[0, 0]
        variances = 1 / (self.weights + sd**-2.0)
        centres = variances * (self.target - self.links @ coefficients)
        values = centres[:, None] + np.sqrt(variances)[:, None] * self.nodes
        eta = values[self.grouping.codes]
        eta += (problem.fixed @ coefficients + problem.offset[:, None])[:, None]
        kernels = self.likelihood.kernels(eta.reshape(len(eta), -1), np.tile(own, len(self.nodes)))
        heights = (self.by_unit @ kernels).reshape(values.shape) - (values / sd) ** 2 / 2 + self.log_gaps
        peaks = heights.max(axis=1)
        return values, np.exp(heights - peaks[:, None]), peaks + np.log(variances / sd**2) / 2


@np.errstate(all="ignore")
def quadrature_draws(
    problem: Problem, rng: np.random.Generator, progress: Progress
) -> tuple[Draws, Diagnostics]:
    """Raises CheckFailed if a finer grid would change the result, or the weights are uneven."""
    starting, _, exploring, drawing, levelling = stages(progress, 1, 3, 4, 3, 1)
    peak, size = rough_peak(problem, rng, starting), len(problem.prior_sds)
    of_coefficients = 1 / np.sqrt(peak.approximation.sums.corner.diagonal() + problem.prior_sds**-2.0)
    start, rough_sd = np.r_[peak.coefficients, peak.point], np.r_[of_coefficients, peak.rough_sd]
    mode = find_mode(Summed(problem, peak, NODES[1]), start, rough_sd)
    tried = mode.point[:, None] + 1.5 * mode.root @ rng.standard_normal((len(start), 12))
    finest = Summed(problem, peak, 2 * NODES[-1]).log_likelihood(tried)
    for nodes in NODES:
        summed = Summed(problem, peak, nodes)
        if np.std(summed.log_likelihood(tried) - finest) < MAX_ERROR:
            break
    else:
        raise CheckFailed("its grids are too coarse")

    batch, rows = 50 * summed.batch, nodes * len(problem.y)
    quick = interpolated(summed, mode, rows, lambda share: exploring(share, EXPLORING), batch)
    points, diagnostics = importance_sample(
        partial(summed, log_likelihood=quick),
        [mode],
        draws=DRAWS,
        main_quantity=lambda points: points[size - 1],
        rng=rng,
        progress=drawing if quick else stages(progress, 11, 1)[0],
        batch=DRAWS if quick else batch,
        nearly_normal=quick is not None,
    )
    summed = Summed(problem, peak, max(nodes, NODES[1]))  # a unit's draws can only be its grid's points
    with_units, intercepts = np.arange(0, DRAWS, DRAWS // min(problem.unit_draws, UNIT_DRAWS)), []
    for first in range(0, len(with_units), summed.batch):
        levelling(first / len(with_units), "Drawing each unit's level")
        intercepts.append(summed.intercepts(points[:, with_units[first : first + summed.batch]], rng).T)
    draws = Draws(
        coefficients=points[:size].T,
        parameters=summed.likelihood.values(points[size + 1 :]),
        covariances=[summed.grouping.covariance.sds_and_correlations(points[size : size + 1])],
        with_units=with_units,
        units=[np.concatenate(intercepts)[:, None]],
    )
    return draws, diagnostics
