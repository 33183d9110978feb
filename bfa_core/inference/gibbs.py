"""A normal regression whose groups each have a sigma: many short Gibbs chains, run side by side.

Given the sigmas the coefficients are normal, and given the coefficients each variance is inverse gamma.
Both steps use sums over each group, so their cost does not depend on the number of rows.
"""

import numpy as np
from arviz_stats.base import array_stats

from bfa_core.arrays import Floats
from bfa_core.inference.importance import DRAWING
from bfa_core.inference.posterior import (
    DRAWS,
    MAX_R_HAT,
    MIN_EFFECTIVE_SIZE,
    CheckFailed,
    Diagnostics,
    Progress,
    Sample,
)
from bfa_core.models.distributions import NearPooled, Uniform
from bfa_core.models.model import RegressionModel

CHAINS = 50
WARM_UP = 15
THINNING = (1, 3, 10)


class GroupSums:
    """Each group's cross-products, for coefficients measured from their least-squares values.

    The largest term's block is diagonal, since a row uses one of its coefficients. Keeping it apart
    leaves only the `rest` to factorise for each draw.
    """

    def __init__(self, model: RegressionModel) -> None:
        design, groups, self.origin = model.design, model.spread_groups, model.evened.best
        assert groups is not None
        self.large = large = design.spans[design.largest_indexed]
        self.rest = rest = np.delete(np.arange(design.size), large)
        self.precision = model.prior_sds**-2.0
        self.pull = self.precision * (model.prior_means - self.origin)

        residuals = model.evened.residuals
        self.squares = np.bincount(groups.codes, residuals**2)
        sums, spread = [], model.row_spread
        residuals, weights = (residuals, None) if spread is None else (residuals * spread, spread**-2)
        for rows in np.split(np.argsort(groups.codes, kind="stable"), np.cumsum(groups.counts)[:-1]):
            gram, products, _ = design.gram(residuals, rows, weights)
            sums.append(
                (gram.diagonal()[large].copy(), gram[large, rest], gram[rest[:, None], rest], products)
            )
        self.diagonal, self.cross, self.corner, self.products = map(np.array, zip(*sums, strict=True))

    def draw_coefficients(self, weights: Floats, rng: np.random.Generator) -> Floats:
        """One draw for each row of weights, which are the groups' 1 / sigma²."""
        large, rest = self.large, self.rest
        target = weights @ self.products + self.pull
        diagonal = weights @ self.diagonal + self.precision[large]
        draws = rng.standard_normal(target.shape)
        remaining = target[:, large]
        if len(rest):
            cross = np.tensordot(weights, self.cross, 1)
            scaled = (cross / diagonal[:, :, None]).mT
            precision = np.tensordot(weights, self.corner, 1) + np.diag(self.precision[rest]) - scaled @ cross
            noise = np.matvec(np.linalg.cholesky(precision), draws[:, rest])
            shifted = target[:, rest] - np.matvec(scaled, remaining) + noise
            draws[:, rest] = np.linalg.solve(precision, shifted[:, :, None])[:, :, 0]
            remaining = remaining - np.matvec(cross, draws[:, rest])
        draws[:, large] = remaining / diagonal + draws[:, large] / np.sqrt(diagonal)
        return draws

    def squared_errors(self, draws: Floats) -> Floats:
        large, rest = draws[:, self.large], draws[:, self.rest]
        errors = self.squares - 2 * draws @ self.products.T + large**2 @ self.diagonal.T
        for left, blocks in ((2 * large, self.cross), (rest, self.corner)):
            products = (left[:, :, None] * rest[:, None]).reshape(CHAINS, -1)
            errors += products @ blocks.reshape(len(blocks), -1).T
        return np.maximum(errors, 1e-300)


def gibbs_draws(
    model: RegressionModel, rng: np.random.Generator, progress: Progress
) -> tuple[Sample, Diagnostics]:
    """Draws, chain after chain. Raises CheckFailed if unmixed."""
    assert model.spread_groups is not None
    sums, prior, counts = GroupSums(model), model.parameters["sigma"].prior, model.spread_groups.counts
    pooled = np.sqrt(model.evened.rss / model.evened.degrees_of_freedom)

    def draw_sigmas(errors: Floats, current: Floats) -> Floats:
        if isinstance(prior, NearPooled):
            extra = prior.weights * prior.scales**2
            return np.sqrt((errors + extra) / rng.chisquare(counts + prior.weights, errors.shape))
        # Propose as if log sigma had a flat prior, and let Metropolis correct for the real one.
        proposed = np.sqrt(errors / rng.chisquare(counts, errors.shape))
        gain = prior.log_density(proposed) - prior.log_density(current) + np.log(proposed / current)
        return np.where(-rng.standard_exponential(gain.shape) < gain, proposed, current)

    # Scattered starts give R-hat something to detect.
    sigmas = pooled * np.exp(rng.standard_normal((CHAINS, len(counts))) / 2)
    if isinstance(prior, Uniform):
        sigmas = np.clip(sigmas, prior.low, prior.high)
    for thinning in THINNING:
        kept = []
        steps = (WARM_UP + DRAWS // CHAINS) * thinning
        for step in range(steps):
            progress(step / steps, DRAWING)
            try:
                coefficients = sums.draw_coefficients(sigmas**-2.0, rng)
            except np.linalg.LinAlgError as error:
                raise CheckFailed("it lost numerical precision") from error
            sigmas = draw_sigmas(sums.squared_errors(coefficients), sigmas)
            if step % thinning == 0:
                kept.append(np.hstack([sums.origin + coefficients, sigmas]))
        chains = np.array(kept[WARM_UP:]).T
        # The coefficients are drawn afresh at each step, so only the sigmas carry any memory.
        log_sigmas = np.log(chains[-len(counts) :])
        if not np.ptp(log_sigmas, axis=-1).all():
            raise CheckFailed("its chains did not move")
        r_hat = float(array_stats.rhat(log_sigmas, method="identity").max())
        size = min(_effective_size(log_sigmas), DRAWS)
        if r_hat <= MAX_R_HAT and size >= MIN_EFFECTIVE_SIZE:
            flat = chains.reshape(len(chains), -1)
            diagnostics = Diagnostics("gibbs", size, CHAINS, r_hat=r_hat)
            return Sample(flat[: -len(counts)].T, {"sigma": flat[-len(counts) :].T}), diagnostics
    raise CheckFailed("its chains did not mix")


def _effective_size(chains: Floats) -> float:
    """Of the parameter whose successive draws are most alike."""
    centred = chains - chains.mean(axis=(1, 2), keepdims=True)
    memory = (centred[..., 1:] * centred[..., :-1]).mean(axis=(1, 2)) / centred.var(axis=(1, 2))
    return float(array_stats.ess(chains[memory.argmax()], method="mean"))
