"""Where to start: near the peak of the latent values, under rough values of all other parameters."""

from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.latent.chains import Approximation, Frame
from bfa_core.inference.latent.likelihood import Likelihood
from bfa_core.inference.latent.problem import Problem
from bfa_core.inference.posterior import FINDING_PEAK, CheckFailed, Progress

FIRST_ROUNDS = 12
STEP_LENGTHS = np.array([1.0, 0.5, 0.2, 0.05, 0.01, 0.0])
NUDGES = np.array([-1, -0.3, -0.1, 0, 0.1, 0.3, 1])


class Peak(NamedTuple):
    approximation: Approximation
    coefficients: Floats
    point: Floats  # the covariances' coordinates, and then those of the family's parameters
    rough_sd: Floats  # of the point


def rough_peak(problem: Problem, rng: np.random.Generator, progress: Progress) -> Peak:
    """Newton steps for the latent values take turns with rough steps for the parameters."""
    likelihood, latent = Likelihood(problem), np.zeros((problem.size, 1))
    latent[: len(problem.start), 0], own = problem.start, likelihood.start()[:, None]
    parts = [one.covariance.point(np.full(one.effects, problem.start_sd)) for one in problem.groupings]
    for done in range(FIRST_ROUNDS):
        progress(done / FIRST_ROUNDS, FINDING_PEAK)
        eta = problem.eta(latent)
        scores, curvatures = likelihood.scores_and_curvatures(eta, own)
        approximation = Approximation.of(problem, eta[:, 0], scores[:, 0], np.abs(curvatures[:, 0]))
        frame = Frame.of(problem, approximation, np.concatenate([*parts, own[:, 0]])[:, None])
        tried = latent + (frame.latent(np.zeros_like(latent)) - latent) * STEP_LENGTHS
        heights = likelihood.total(problem.eta(tried), own)
        heights -= (tried * problem.pull(frame.prior, tried)).sum(axis=0) / 2
        if not np.isfinite(heights).any():
            raise CheckFailed("it lost numerical precision")
        latent = tried[:, [np.nanargmax(heights)]]
        # Effects at the peak are shrunken, so their spread is read from draws around it.
        around = latent + frame.factor.colour(rng.standard_normal((problem.size, 4)))
        parts = [
            one.covariance.point(np.sqrt((effects**2).mean(axis=(1, 2))))
            for one, effects in zip(problem.groupings, problem.effects(around), strict=True)
        ]
        own = _nudged(likelihood, problem.eta(around[:, :1]), own)

    rough_sds = [
        one.covariance.rough_sd(p, one.units) for one, p in zip(problem.groupings, parts, strict=True)
    ]
    start = np.concatenate([*parts, own[:, 0]])
    rough_sd = np.concatenate([*rough_sds, np.full(len(own), 1 / np.sqrt(len(problem.y)))])
    return Peak(approximation, latent[: len(problem.start), 0], start, rough_sd)


def _nudged(likelihood: Likelihood, eta: Floats, point: Floats) -> Floats:
    """Each of the family's parameters, moved to the best of a few nearby values."""
    point, eta = point.copy(), np.repeat(eta, len(NUDGES), axis=1)
    for parameter, span in likelihood.spans.items():
        tried = np.repeat(point, len(NUDGES), axis=1)
        tried[span] += NUDGES
        heights = likelihood.heights(eta, tried, parameter)
        point[span, 0] += NUDGES[np.nan_to_num(heights, nan=-np.inf).argmax(axis=1)]
    return point
