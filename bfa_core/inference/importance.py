"""Adaptive importance sampling: propose from a fitted mixture, weight, check and resample."""

from collections.abc import Callable

import numpy as np
from arviz_stats.base import array_stats

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.mode import Mode
from bfa_core.inference.posterior import (
    MAX_PARETO_K,
    MIN_EFFECTIVE_SIZE,
    CheckFailed,
    Diagnostics,
    LogDensity,
    Progress,
    stages,
)
from bfa_core.inference.proposal import DEGREES, LIGHT_DEGREES, Proposal

EXPLORING = "Exploring the posterior"
DRAWING = "Drawing from the posterior"
PILOT_DRAWS = 1000
MAX_ROUNDS = 10
# Weights that stay below this many times their mean have no tail for Pareto k to describe.
EVEN_WEIGHTS = 5
# Effective draws per draw above which refitting the proposal would cost more than it saves.
GOOD_EFFICIENCY = 0.7


def importance_sample(
    log_density: LogDensity,
    modes: list[Mode],
    *,
    draws: int,
    main_quantity: Callable[[Floats], Floats],
    rng: np.random.Generator,
    progress: Progress,
    batch: int,
    nearly_normal: bool = False,
) -> tuple[Floats, Diagnostics]:
    """Equally weighted draws, one per column. Raises CheckFailed if no round passes the checks.

    Resampling adds no noise to the quantiles of `main_quantity`. Progress is reported every `batch` points.
    For a `nearly_normal` density, the first round has light tails, which waste fewer draws, and
    some spare points, which leave fewer repeats.
    """

    def propose(count: int, doing: str, progress: Progress) -> tuple[Floats, Floats]:
        return _weighted_points(
            log_density, proposal, count, rng, lambda share: progress(share, doing), batch
        )

    at_first, then = stages(progress, PILOT_DRAWS, draws - PILOT_DRAWS)
    proposal = Proposal.around(modes, LIGHT_DEGREES if nearly_normal else DEGREES)
    points, log_weights = propose(PILOT_DRAWS, EXPLORING, at_first)
    # With many parameters, a proposal refitted to the pilot loses this much to its own noise.
    good_enough = GOOD_EFFICIENCY * np.exp(-(len(points) ** 2) / (2 * PILOT_DRAWS))
    for attempt in range(MAX_ROUNDS):
        if _efficiency(log_weights) > good_enough and attempt == 0:
            more = propose(draws if nearly_normal else draws - PILOT_DRAWS, DRAWING, then)
            points, log_weights = np.hstack([points, more[0]]), np.concatenate([log_weights, more[1]])
        else:
            proposal = _adapted(proposal, points, log_weights, grow=attempt > 0)
            points, log_weights = propose(draws + attempt * draws // 3, DRAWING, then)
        if _efficiency(log_weights) * len(log_weights) < MIN_EFFECTIVE_SIZE / 2:
            continue

        # ArviZ negates its input, because it expects log likelihoods.
        smoothed, pareto_k = array_stats.psislw(-log_weights)
        with np.errstate(all="ignore"):
            order = main_quantity(points).argsort()
        repeats = repeats_of(np.exp(smoothed[order]), draws, rng)
        # Counting repeats charges for the resampling as well as for the uneven weights.
        effective_size = draws**2 / float(repeats @ repeats)
        wanted = draws / 2 if attempt < MAX_ROUNDS / 2 else 0
        if pareto_k < MAX_PARETO_K and effective_size >= max(wanted, MIN_EFFECTIVE_SIZE):
            chosen = rng.permutation(np.repeat(order, repeats))
            return points.take(chosen, axis=1), Diagnostics("importance", effective_size, 1, float(pareto_k))
    raise CheckFailed("its weights stayed too uneven")


def log_integral(
    log_density: LogDensity,
    modes: list[Mode],
    *,
    draws: int,
    rng: np.random.Generator,
    progress: Callable[[float], None],
    batch: int,
) -> tuple[float, float]:
    """The log of the density's integral, and its Monte Carlo standard error. May raise CheckFailed."""
    proposal = Proposal.around(modes)
    pilot = min(PILOT_DRAWS, draws // 2)
    points, log_weights = _weighted_points(log_density, proposal, pilot, rng, lambda _: progress(0), batch)
    for attempt in range(MAX_ROUNDS):
        if _efficiency(log_weights) < GOOD_EFFICIENCY or attempt > 0:
            proposal = _adapted(proposal, points, log_weights, grow=attempt > 0)
        # Points that shaped the proposal would bias the mean, so each round starts afresh.
        count = draws + attempt * draws // 3
        points, log_weights = _weighted_points(log_density, proposal, count, rng, progress, batch)
        effective_size = _efficiency(log_weights) * count
        if effective_size < draws / (3 if attempt < MAX_ROUNDS / 2 else 10):
            continue
        weights = np.exp(log_weights - log_weights.max())
        if (
            weights.max() < EVEN_WEIGHTS * weights.mean()
            or array_stats.psislw(-log_weights)[1] < MAX_PARETO_K
        ):
            error = weights.std() / weights.mean() / np.sqrt(count)
            return float(log_weights.max() + np.log(weights.mean())), float(error)
    raise CheckFailed("its weights stayed too uneven")


def _weighted_points(
    log_density: LogDensity,
    proposal: Proposal,
    count: int,
    rng: np.random.Generator,
    progress: Callable[[float], None],
    batch: int,
) -> tuple[Floats, Floats]:
    points, log_proposal = proposal.draw(count, rng)
    scores = []
    for done in range(0, count, batch):
        progress(done / count)
        scores.append(log_density(points[:, done : done + batch]))
    return points, np.concatenate(scores) - log_proposal


def _efficiency(log_weights: Floats) -> float:
    if not np.isfinite(log_weights.max()):
        raise CheckFailed("it found no plausible values")
    weights = np.exp(log_weights - log_weights.max())
    return float(weights.sum() ** 2 / (weights @ weights) / len(weights))


def _adapted(proposal: Proposal, points: Floats, log_weights: Floats, grow: bool) -> Proposal:
    # Capping the largest weights stops a handful of points from collapsing the proposal.
    capped = np.minimum(log_weights, np.sort(log_weights[np.isfinite(log_weights)])[-15:][0])
    weights = np.exp(capped - capped.max())
    if grow:
        proposal = proposal.with_component_at(points[:, log_weights.argmax()])
    try:
        return proposal.refitted(points, weights / weights.sum(), steps=4 if grow else 2)
    except np.linalg.LinAlgError as error:
        raise CheckFailed("its proposal collapsed") from error


def repeats_of(weights: Floats, draws: int, rng: np.random.Generator) -> Integers:
    """How often each point is kept by systematic resampling, which repeats points least."""
    edges = np.cumsum(weights)
    return np.diff((edges * (draws / edges[-1]) + rng.uniform(0.001, 0.999)).astype(np.intp), prepend=0)
