"""Any regression with few parameters, by importance sampling."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.alike import distinct_rows
from bfa_core.inference.importance import EXPLORING, importance_sample
from bfa_core.inference.interpolation import interpolated
from bfa_core.inference.mode import find_mode
from bfa_core.inference.posterior import DRAWS, CheckFailed, Diagnostics, LogDensity, Progress, Sample
from bfa_core.models.distributions import NearPooled, Uniform
from bfa_core.models.families.base import Prediction
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.model import RegressionModel

MAX_PARAMETERS = 40
BLOCK_ROWS, BLOCK_CELLS = 1024, 32_768  # a block of predictions stays in the processor's cache


class RegressionDensity:
    """A point holds the coefficients, and then each further parameter in its own coordinate."""

    def __init__(self, model: RegressionModel) -> None:
        self.model, self.size = model, model.design.size
        ends = self.size + np.cumsum([one.size for one in model.parameters.values()], dtype=int)
        self.spans = {
            one: slice(end - one.size, end) for one, end in zip(model.parameters.values(), ends, strict=True)
        }
        self.y = model.outcome.modelled
        # Rows that share their parameters are scored together, which saves a logarithm for each.
        codes = model.spread_groups.codes if model.spread_groups else np.zeros(model.design.n, dtype=np.intp)
        self.rows, self.weights = distinct_rows(model, codes)
        self.rows_by_group = [self.rows[codes[self.rows] == group] for group in range(codes.max() + 1)]

    def unpack(self, points: Floats) -> Sample:
        parameters = {one.name: one.coordinate.value(points[span]).T for one, span in self.spans.items()}
        return Sample(points[: self.size].T, parameters)

    def smooth(self, points: Floats) -> Floats:
        others = (one.coordinate.smooth(points[span]) for one, span in self.spans.items())
        return np.vstack([points[: self.size], *others])

    def __call__(self, points: Floats, log_likelihood: LogDensity | None = None) -> Floats:
        with np.errstate(all="ignore"):
            density = self.log_prior(points) + (log_likelihood or self.log_likelihood)(points)
        density[np.isnan(density)] = -np.inf
        return density

    @np.errstate(all="ignore")
    def log_prior(self, points: Floats) -> Floats:
        model, sample = self.model, self.unpack(points)
        standard = (sample.coefficients - model.prior_means) / model.prior_sds
        parts = np.empty_like(standard)
        for term, span in model.design.spans.items():
            parts[:, span] = term.log_prior(standard[:, span], sample.parameters)
        density = parts.sum(axis=1)
        for one, span in self.spans.items():
            log_jacobian = one.coordinate.log_jacobian(points[span]).T
            density += (one.prior.log_density(sample.parameters[one.name]) + log_jacobian).sum(axis=1)
        return density

    @np.errstate(all="ignore")
    def log_likelihood(self, points: Floats) -> Floats:
        model, sample, total = self.model, self.unpack(points), np.zeros(points.shape[1])
        width = max(BLOCK_ROWS, BLOCK_CELLS // max(len(total), self.size))
        for group, members in enumerate(self.rows_by_group):
            own = {
                one.name: sample.parameters[one.name][:, [group] if one.groups else slice(None)]
                for one in self.spans
                if one not in model.further
            }
            for first_row in range(0, len(members), width):
                rows = members[first_row : first_row + width]
                x = np.ascontiguousarray(model.design.matrix(model.design.observed(rows)).T)
                y, sizes, step = self.y[rows], model.sizes(rows), BLOCK_CELLS // len(rows)
                if model.row_spread is not None:
                    x, y = x / model.row_spread[rows], y / model.row_spread[rows]
                for first in range(0, len(total), step):
                    some = slice(first, first + step)
                    parameters = {name: draws[some] for name, draws in own.items()}
                    parameters |= {one.name: sample.parameters[one.name][some] @ x for one in model.further}
                    at = Prediction(sample.coefficients[some] @ x, parameters.__getitem__, sizes)
                    kernels, weights = model.family.kernel(y, at), self.weights
                    total[some] += kernels.sum(axis=1) if weights is None else kernels @ weights[rows]
        return total

    def start(self, data: LeastSquares, given: Mapping[str, float]) -> tuple[Floats, Floats]:
        """A point near a mode, and a guess at the posterior SDs."""
        sigma, point = float(np.sqrt(data.rss / data.n)) if self.model.family.spread else 0.5, data.best
        for one in self.spans:
            prior, values = one.prior, one.first_values(sigma)
            if one.name in given:
                values[:] = given[one.name]
            elif isinstance(prior, NearPooled):
                values = prior.scales
            elif isinstance(prior, Uniform) and not prior.low < values[0] < prior.high:
                values[:] = prior.high - (prior.high - prior.low) / 10
            point = np.r_[point, one.coordinate.point(values)]
        rough_sd = np.full(len(point), min(0.2, 1 / np.sqrt(data.n)))
        rough_sd[: self.size] = np.minimum(sigma / data.column_norms, self.model.prior_sds)
        return point, rough_sd


def weighted_draws(
    model: RegressionModel, rng: np.random.Generator, progress: Progress
) -> tuple[Sample, Diagnostics]:
    """Raises CheckFailed if the method does not suit."""
    density = RegressionDensity(model)
    start, rough_sd = density.start(model.evened, {})
    if len(start) > MAX_PARAMETERS:
        raise CheckFailed(f"the model has over {MAX_PARAMETERS} parameters")
    progress(0, "Finding the posterior's peak")
    modes = [find_mode(density, start, rough_sd)]
    if elsewhere := model.family.second_peak():
        other = find_mode(density, *density.start(LeastSquares.of(model.design, density.y), elsewhere))
        if np.linalg.norm(np.linalg.solve(modes[0].root, other.point - modes[0].point)) > 1:
            modes.append(other)
    best, batch = max(modes, key=lambda mode: mode.log_mass), int(np.clip(1e8 / model.design.n, 256, 5000))
    if not abs(best.log_mass) < 1e14:  # beyond this, rounding hides the differences between log densities
        raise CheckFailed("it lost numerical precision")
    quick = interpolated(density, best, len(density.rows), lambda share: progress(share, EXPLORING), batch)
    points, diagnostics = importance_sample(
        partial(density, log_likelihood=quick),
        [mode for mode in modes if mode.log_mass > best.log_mass - 20],
        draws=2 * DRAWS if model.design.n <= 200 else DRAWS,
        main_quantity=lambda points: points[density.size - 1],
        rng=rng,
        progress=progress,
        batch=DRAWS if quick else batch,
    )
    return density.unpack(points), diagnostics
