"""Any regression with few parameters, by importance sampling."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import count

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.expansion import expanded
from bfa_core.inference.importance import EXPLORING, importance_sample
from bfa_core.inference.interpolation import Region, interpolated
from bfa_core.inference.mode import Derivatives, Mode, derivatives_of, find_mode, search_share
from bfa_core.inference.posterior import (
    DRAWS,
    FINDING_PEAK,
    MOST_DRAWS,
    CheckFailed,
    Diagnostics,
    LogDensity,
    Progress,
    Sample,
    no_progress,
    stages,
)
from bfa_core.inference.row_blocks import RowBlocks
from bfa_core.models.distributions import NearPooled, Uniform
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.model import RegressionModel

MAX_PARAMETERS = 40
CHEAP_COEFFICIENTS = 8


class RegressionDensity:
    """A point holds the coefficients, and then each further parameter in its own coordinate."""

    def __init__(self, model: RegressionModel) -> None:
        self.model, self.size = model, model.design.size
        ends = self.size + np.cumsum([one.size for one in model.parameters.values()], dtype=int)
        self.spans = {
            one: slice(end - one.size, end) for one, end in zip(model.parameters.values(), ends, strict=True)
        }
        self.blocks = RowBlocks(model, self.spans)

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
        return sum((block.total(points) for block in self.blocks), np.zeros(points.shape[1]))

    @np.errstate(all="ignore")
    def derivatives(self, point: Floats, root: Floats) -> Derivatives:
        of_rows = [block.derivatives(point, root) for block in self.blocks]
        parts = zip(derivatives_of(self.log_prior, point, root), *of_rows, strict=True)
        return Derivatives(*(np.sum(one, axis=0) for one in parts))

    def mode(self, data: LeastSquares, given: Mapping[str, float], progress: Progress = no_progress) -> Mode:
        rounds = count()

        def derivatives(point: Floats, root: Floats) -> Derivatives:
            progress(search_share(next(rounds)), FINDING_PEAK)
            return self.derivatives(point, root)

        return find_mode(self, *self.start(data, given), derivatives=derivatives)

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


@np.errstate(all="ignore")
def quick_likelihood(
    density: RegressionDensity, mode: Mode, progress: Callable[[float], None], batch: int
) -> LogDensity | None:
    """A checked polynomial in place of the rows, if there is one."""
    by_row = expanded(density, density.blocks, Region(mode), progress)
    return by_row or interpolated(density, mode, density.blocks.count, progress, batch)


def _draws_for(model: RegressionModel, is_quick: bool) -> int:
    # Under a link, each draw of a level's mean costs a pass over the rows.
    has_cheap_answers = not (model.family.link.scale and model.groups)
    if is_quick and has_cheap_answers and model.design.size <= CHEAP_COEFFICIENTS and not model.further:
        return MOST_DRAWS
    return 2 * DRAWS if model.design.n <= 200 else DRAWS


def weighted_draws(
    model: RegressionModel, rng: np.random.Generator, progress: Progress, spare: bool = True
) -> tuple[Sample, Diagnostics]:
    """Raises CheckFailed if the method does not suit. `spare` allows more draws where they are cheap."""
    density = RegressionDensity(model)
    if density.size + sum(one.size for one in density.spans) > MAX_PARAMETERS:
        raise CheckFailed(f"the model has over {MAX_PARAMETERS} parameters")
    elsewhere = model.family.second_peak()
    searching, searching_again, expanding, drawing = stages(progress, 2, 2 * bool(elsewhere), 3, 1)
    modes = [density.mode(model.evened, {}, searching)]
    if elsewhere:
        other = density.mode(
            LeastSquares.of(model.design, model.outcome.modelled), elsewhere, searching_again
        )
        if np.linalg.norm(np.linalg.solve(modes[0].root, other.point - modes[0].point)) > 1:
            modes.append(other)
    best, batch = max(modes, key=lambda mode: mode.log_mass), int(np.clip(1e8 / model.design.n, 256, 5000))
    if not abs(best.log_mass) < 1e14:  # beyond this, rounding hides the differences between log densities
        raise CheckFailed("it lost numerical precision")
    quick = quick_likelihood(density, best, lambda share: expanding(share, EXPLORING), batch)
    points, diagnostics = importance_sample(
        partial(density, log_likelihood=quick),
        [mode for mode in modes if mode.log_mass > best.log_mass - 20],
        draws=_draws_for(model, quick is not None) if spare else DRAWS,
        main_quantity=lambda points: points[density.size - 1],
        rng=rng,
        progress=drawing if quick else progress,  # without it, nearly all the work is still to come
        batch=DRAWS if quick else batch,
        nearly_normal=quick is not None,
    )
    return density.unpack(points), diagnostics
