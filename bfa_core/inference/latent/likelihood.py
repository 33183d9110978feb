"""A family's log density and score over (rows, chains), and the coordinates of its own parameters."""

from collections.abc import Callable, Iterator

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.inference.latent.problem import Problem, spans_of
from bfa_core.models.distributions import NearPooled, Uniform
from bfa_core.models.families.base import Prediction
from bfa_core.models.parameters import Parameter

BLOCK_CELLS = 32_768  # stays in the processor's cache
MIN_BLOCK_ROWS = 256
# Up to this many events or trials a row, single precision errs by under 0.0001 in its log density.
MAX_EVENTS_IN_SINGLE = 200


class Likelihood:
    """Its points hold the coordinates of the family's parameters."""

    def __init__(self, problem: Problem, exact: bool = False) -> None:
        self.problem, sizes = problem, [one.size for one in problem.parameters]
        self.spans = dict(zip(problem.parameters, spans_of(sizes), strict=True))
        # Logarithms and exponentials are where the time goes, and in single precision they are far quicker.
        events = np.maximum(problem.y, 1) * (1 if problem.sizes is None else problem.sizes)
        is_small = problem.family.is_discrete and events.max() <= MAX_EVENTS_IN_SINGLE
        self.precision: type = np.float32 if is_small and not exact else np.float64
        self.y: Floats = problem.y.astype(self.precision)
        self.sizes: Floats | None = None if problem.sizes is None else problem.sizes.astype(self.precision)

    def start(self) -> Floats:
        parts = [np.empty(0)]
        for one in self.spans:
            prior, values = one.prior, one.first_values(self.problem.start_sd)
            if isinstance(prior, NearPooled):
                values = prior.scales
            elif isinstance(prior, Uniform) and not prior.low < values[0] < prior.high:
                values[:] = (prior.low + prior.high) / 2
            parts.append(one.coordinate.point(values))
        return np.concatenate(parts)

    def values(self, points: Floats) -> dict[str, Floats]:
        """Each over (points, size)."""
        return {one.name: one.coordinate.value(points[span]).T for one, span in self.spans.items()}

    def log_priors(self, points: Floats) -> Floats:
        """Of each coordinate."""
        values, density = self.values(points), np.empty(points.shape)
        for one, span in self.spans.items():
            density[span] = one.prior.log_density(values[one.name]).T + one.coordinate.log_jacobian(
                points[span]
            )
        return density

    def total(self, eta: Floats, points: Floats) -> Floats:
        kernel = self.problem.family.kernel
        return sum(
            (one.sum(axis=1, dtype=float) for _, one in self._blocks(kernel, eta, points)),
            np.zeros(eta.shape[1]),
        )

    def heights(self, eta: Floats, points: Floats, by: Parameter) -> Floats:
        """The part of the log density that depends on this parameter: one for each group, if it has any."""
        priors = self.log_priors(points)[self.spans[by]]
        if not by.groups:
            return (self.total(eta, points) + priors.sum(axis=0))[None]
        rows = self.kernels(eta, points)
        return np.array([np.bincount(by.groups.codes, chain) for chain in rows.T]).T + priors

    def kernels(self, eta: Floats, points: Floats) -> Floats:
        return self._by_row(self.problem.family.kernel, eta, points)

    def scores(self, eta: Floats, points: Floats) -> Floats:
        return self._by_row(self.problem.family.scores, eta, points, 1 + len(self.problem.further))

    def scores_and_curvatures(self, eta: Floats, points: Floats) -> tuple[Floats, Floats]:
        """The first derivative by eta, and minus the second."""
        exact, step = Likelihood(self.problem, exact=True), 1e-6 * self.problem.start_sd
        scores, cases = exact.scores(eta, points), len(self.y)
        curvatures = np.empty_like(scores)
        for first in range(0, len(eta), cases):
            part, moved = slice(first, first + cases), eta.copy()
            moved[part] += step
            curvatures[part] = (scores - exact.scores(moved, points))[part] / step
        return scores, curvatures

    def _by_row(
        self, function: Callable[[Floats, Prediction], Floats], eta: Floats, points: Floats, parts: int = 1
    ) -> Floats:
        result = np.empty((parts, len(self.y), eta.shape[1]))
        for rows, block in self._blocks(function, eta, points):
            result[:, rows] = block.mT
        return result.reshape(-1, eta.shape[1])

    def _blocks(
        self, function: Callable[[Floats, Prediction], Floats], eta: Floats, points: Floats
    ) -> Iterator[tuple[slice, Floats]]:
        """Over (chains, rows), as the families have it."""
        values, width = self.values(points), max(BLOCK_CELLS // eta.shape[1], MIN_BLOCK_ROWS)
        parts, weights = eta.reshape(-1, len(self.y), eta.shape[1]), self.problem.family.row_weights
        for first in range(0, len(self.y), width):
            rows = slice(first, first + width)
            own = values | {
                one.name: values[one.name][:, one.groups.codes[rows]] for one in self.spans if one.groups
            }
            block, *further = np.ascontiguousarray(parts[:, rows].mT, dtype=self.precision)
            own |= dict(zip(self.problem.further, further, strict=True))
            at = Prediction(block, own.__getitem__, 1.0 if self.sizes is None else self.sizes[rows])
            result = function(self.y[rows], at)
            yield rows, result if weights is None else result * weights[rows]
