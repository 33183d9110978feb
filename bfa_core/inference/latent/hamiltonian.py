"""Start the chains, let them adapt, and run them until they pass their check."""

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.importance import DRAWING, EXPLORING
from bfa_core.inference.latent.chains import Approximation, Chains
from bfa_core.inference.latent.peak import Peak, rough_peak
from bfa_core.inference.latent.problem import Draws, Problem
from bfa_core.inference.latent.walker import MIN_MAIN_SIZE, MIN_OTHER_SIZE, Walker, mixing_of
from bfa_core.inference.posterior import DRAWS, CheckFailed, Diagnostics, Progress, stages, trying_again

WARM_UP, SETTLING = (10, 16), 30
MAX_NOISE_SHARE = 0.4
MAX_THINNING = 24
# Fewer chains cost less to warm up, and more share NumPy's overhead.
CHAINS_UP_TO_CELLS = ((40, 3000), (20, 200_000), (8, np.inf))


@np.errstate(all="ignore")
def hamiltonian_draws(
    problem: Problem, rng: np.random.Generator, progress: Progress
) -> tuple[Draws, Diagnostics]:
    """Draws, chain after chain. Raises CheckFailed if they do not mix."""
    chains, thinning = _first_chains(problem, rough_peak(problem, rng, stages(progress, 1, 30)[0]), rng), 1
    while thinning <= MAX_THINNING:
        first_steps = (sum(WARM_UP) + SETTLING) * (1 + thinning // 2)
        warming, running = stages(progress, first_steps, thinning * DRAWS / chains.points.shape[1])
        _warm_up(chains, thinning, rng, warming)
        points, coefficients, latent = _run(chains, thinning, rng, running)
        main = mixing_of(coefficients)
        others = mixing_of(points) if len(points) else main
        shortfall = max(main.shortfall(MIN_MAIN_SIZE), others.shortfall(MIN_OTHER_SIZE))
        if shortfall <= 1:
            r_hat = max(main.r_hat, others.r_hat)
            diagnostics = Diagnostics(
                "chains", main.effective_size, points.shape[1], r_hat=r_hat, other_size=others.effective_size
            )
            return _draws(chains, points.reshape(-1, DRAWS), coefficients, latent), diagnostics
        thinning = int(np.ceil(thinning * min(1.3 * shortfall, 3)))
        progress = trying_again(progress)
    raise CheckFailed("its chains did not mix")


def _first_chains(problem: Problem, peak: Peak, rng: np.random.Generator) -> Chains:
    is_shared = [not one.groups for one in problem.parameters for _ in range(one.size)]
    walked = np.array([True] * (len(peak.point) - len(is_shared)) + is_shared, dtype=bool)
    cells = len(problem.y) + (peak.approximation.sums.cells if problem.groupings else 10 * problem.size)
    count = next(count for count, most in CHAINS_UP_TO_CELLS if cells <= most)
    points = np.repeat(peak.point[:, None], count, axis=1)
    walker = Walker(peak.point[walked], 1.5 * peak.rough_sd[walked])
    chains = Chains(problem, peak.approximation, points, walker, walked)
    chains.scatter(rng)
    return chains


def _warm_up(chains: Chains, thinning: int, rng: np.random.Generator, progress: Progress) -> None:
    chains.is_tuning = True
    *fitting, settling = stages(progress, *WARM_UP, SETTLING)
    for length, report in zip(WARM_UP, fitting, strict=True):
        _fit_approximation(chains, length * (1 + thinning // 2), rng, report)
    _fit_drift(chains, SETTLING * (1 + thinning // 2), rng, settling)
    chains.is_tuning = False


def _fit_approximation(chains: Chains, steps: int, rng: np.random.Generator, progress: Progress) -> None:
    """Each row's normal curve takes the mean score and curvature of the places that the chains visit."""
    visited, means, likelihood = [], [], chains.likelihood
    for step in range(steps):
        progress(step / steps, EXPLORING)
        chains.step(rng)
        visited.append(chains.points[chains.walked])
        if step in range(steps - 1, steps // 3, -steps // 5):
            eta, own = chains.place.eta, chains.points[chains.own]
            means.append([one.mean(axis=1) for one in (eta, *likelihood.scores_and_curvatures(eta, own))])
    if not np.isfinite(means).all():
        raise CheckFailed("it lost numerical precision")
    chains.reframe(Approximation.of(chains.problem, *np.mean(means, axis=0)))
    if chains.problem.groupings:
        chains.walker.refit(np.stack(visited[steps // 3 :], axis=-1))


def _fit_drift(chains: Chains, steps: int, rng: np.random.Generator, progress: Progress) -> None:
    """Regress the white values on the hyperparameters, and keep as much as stands out from the noise."""
    visited, products, totals = [], np.zeros_like(chains.drift), np.zeros(len(chains.drift))
    for step in range(steps):
        progress(step / steps, EXPLORING)
        chains.step(rng)
        visited.append(chains.points[chains.walked])
        products += chains.place.white @ visited[-1].T
        totals += chains.place.white.sum(axis=1)
    if not chains.problem.groupings:
        return
    chains.walker.refit(np.stack(visited, axis=-1))
    count, whiten = steps * chains.points.shape[1], chains.walker.whiten
    slopes = (products - totals[:, None] * chains.walker.centre.T) @ whiten.T / count
    noise_shares = len(slopes) / count / (slopes**2).sum(axis=0)
    chains.drift = slopes * np.where(noise_shares < MAX_NOISE_SHARE, 1 - noise_shares, 0) @ whiten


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
            progress(draw / length, DRAWING)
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
