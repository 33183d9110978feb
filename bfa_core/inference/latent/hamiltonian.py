"""Start the chains, let them adapt, and run them until they pass their check."""

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.importance import EXPLORING
from bfa_core.inference.latent.chains import Approximation, Chains, Frame
from bfa_core.inference.latent.likelihood import Likelihood
from bfa_core.inference.latent.problem import Draws, Problem
from bfa_core.inference.latent.walker import MIN_MAIN_SIZE, MIN_OTHER_SIZE, Walker, mixing_of
from bfa_core.inference.posterior import DRAWS, CheckFailed, Diagnostics, Progress

FIRST_ROUNDS = 12
WARM_UP = (10, 12, 20)
SETTLING = 6
MAX_THINNING = 24
STEP_LENGTHS = np.array([1.0, 0.5, 0.2, 0.05, 0.01, 0.0])
NUDGES = np.array([-1, -0.3, -0.1, 0, 0.1, 0.3, 1])
# Fewer chains cost less to warm up, and more share NumPy's overhead.
CHAINS_UP_TO_CELLS = ((40, 3000), (20, 200_000), (8, np.inf))


@np.errstate(all="ignore")
def hamiltonian_draws(
    problem: Problem, rng: np.random.Generator, progress: Progress
) -> tuple[Draws, Diagnostics]:
    """Draws, chain after chain. Raises CheckFailed if they do not mix."""
    chains, thinning = _first_chains(problem, rng, progress), 1
    while thinning <= MAX_THINNING:
        _warm_up(chains, thinning, rng, progress)
        points, coefficients, latent = _run(chains, thinning, rng, progress)
        main = mixing_of(coefficients)
        others = mixing_of(points) if len(points) else main
        shortfall = max(main.shortfall(MIN_MAIN_SIZE), others.shortfall(MIN_OTHER_SIZE))
        if shortfall <= 1:
            r_hat = max(main.r_hat, others.r_hat)
            diagnostics = Diagnostics("chains", main.effective_size, points.shape[1], r_hat=r_hat)
            return _draws(chains, points.reshape(-1, DRAWS), coefficients, latent), diagnostics
        thinning = int(np.ceil(thinning * min(1.3 * shortfall, 4)))
    raise CheckFailed("its chains did not mix")


def _first_chains(problem: Problem, rng: np.random.Generator, progress: Progress) -> Chains:
    """Near the peak: Newton steps for the latent values take turns with rough steps for the parameters."""
    likelihood, latent = Likelihood(problem), np.zeros((problem.size, 1))
    latent[: len(problem.start), 0], own = problem.start, likelihood.start()[:, None]
    parts = [one.covariance.point(np.full(one.effects, problem.start_sd)) for one in problem.groupings]
    for done in range(FIRST_ROUNDS):
        progress(done / FIRST_ROUNDS, "Finding the posterior's peak")
        eta = problem.eta(latent)
        scores = likelihood.scores(eta, own)
        curvatures = np.abs(likelihood.curvatures(eta, own, scores))
        approximation = Approximation.of(problem, eta[:, 0], scores[:, 0], curvatures[:, 0])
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
    is_shared = [not one.groups for one in problem.parameters for _ in range(one.size)]
    walked = np.array([True] * (len(start) - len(own)) + is_shared, dtype=bool)
    cells = len(problem.y) + (approximation.sums.cells if problem.groupings else 0)
    count = next(count for count, most in CHAINS_UP_TO_CELLS if cells <= most)
    points, walker = np.repeat(start[:, None], count, axis=1), Walker(start[walked], 1.5 * rough_sd[walked])
    chains = Chains(problem, approximation, points, walker, walked)
    chains.scatter(rng)
    return chains


def _nudged(likelihood: Likelihood, eta: Floats, point: Floats) -> Floats:
    """Each of the family's parameters, moved to the best of a few nearby values."""
    point, eta = point.copy(), np.repeat(eta, len(NUDGES), axis=1)
    for parameter, span in likelihood.spans.items():
        tried = np.repeat(point, len(NUDGES), axis=1)
        tried[span] += NUDGES
        heights = likelihood.totals(eta, tried, parameter) + likelihood.log_priors(tried)[span]
        point[span, 0] += NUDGES[np.nan_to_num(heights, nan=-np.inf).argmax(axis=1)]
    return point


def _warm_up(chains: Chains, thinning: int, rng: np.random.Generator, progress: Progress) -> None:
    """After each stage, each row's approximation takes the mean score and curvature where the chains were."""
    problem, likelihood, chains.is_tuning = chains.problem, chains.likelihood, True
    for stage, length in enumerate(WARM_UP):
        visited, means, steps = [], [], length * (1 + thinning // 2)
        for step in range(steps):
            progress((stage + step / steps) / len(WARM_UP), EXPLORING)
            chains.step(rng)
            visited.append(chains.points[chains.walked])
            if step in range(steps - 1, steps // 3, -steps // 5):
                eta, own = chains.place.eta, chains.points[chains.own]
                scores = likelihood.scores(eta, own)
                means.append(
                    [one.mean(axis=1) for one in (eta, scores, likelihood.curvatures(eta, own, scores))]
                )
        if not np.isfinite(means).all():
            raise CheckFailed("it lost numerical precision")
        chains.reframe(Approximation.of(problem, *np.mean(means, axis=0)))
        if problem.groupings:
            chains.walker.refit(np.stack(visited[steps // 3 :], axis=-1))
    for _ in range(SETTLING):
        chains.step(rng)
    chains.is_tuning = False


def _run(
    chains: Chains, thinning: int, rng: np.random.Generator, progress: Progress
) -> tuple[Floats, Floats, Floats]:
    """The points and the coefficients over (values, chains, draws), and all latent values for some draws."""
    problem, count = chains.problem, chains.points.shape[1]
    length, gap = DRAWS // count, DRAWS // problem.unit_draws
    points, coefficients = (
        np.empty((size, count, length)) for size in (len(chains.points), len(problem.start))
    )
    latent = np.empty((problem.size, problem.unit_draws))
    for draw in range(length):
        for _ in range(thinning):
            progress(draw / length, "Drawing from the posterior")
            chains.step(rng)
        points[..., draw], coefficients[..., draw] = chains.points, chains.place.latent[: len(coefficients)]
        places, offsets = np.divmod(np.arange(count) * length + draw, gap)
        latent[:, places[offsets == 0]] = chains.place.latent[:, offsets == 0]
    return points, coefficients, latent


def _draws(chains: Chains, points: Floats, coefficients: Floats, latent: Floats) -> Draws:
    problem = chains.problem
    return Draws(
        coefficients=coefficients.reshape(-1, DRAWS).T,
        parameters=chains.likelihood.values(points[chains.own]),
        covariances=[one.sds_and_correlations(own) for one, own in problem.covariances(points)],
        with_units=np.arange(0, DRAWS, DRAWS // problem.unit_draws),
        units=[np.moveaxis(one, -1, 0) for one in problem.effects(latent)],
    )
