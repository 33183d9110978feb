"""What further columns would add to a weighted least-squares fit, whose rows may depend on each other."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, ndtri, stdtr

from bfa_core.arrays import Floats, Integers

# With fewer, units are the only replicates of a column just where it hardly varies within them.
ENOUGH_UNITS = 8
STRENGTHS = np.geomspace(0.1, 1e7, 121)


class Dependence(NamedTuple):
    units: Sequence[Integers] = ()  # each row's code, for each grouping
    is_series: bool = False  # whether the rows are in order of time


class Additions(NamedTuple):
    """For each column, if it alone were added."""

    correlations: Floats  # partial, with the target
    errors: Floats  # their standard errors
    chances: Floats  # of so large a correlation, if there is none

    @property
    def joint_chances(self) -> Floats:
        """Of the first column, the first two and so on, if they are uncorrelated."""
        counts = np.maximum(np.cumsum(self.correlations != 0), 1)
        return chdtrc(counts, np.cumsum(ndtri(self.chances.clip(1e-300) / 2) ** 2))


class Smoothing(NamedTuple):
    strength: float  # the SD of some columns' coefficients, in standard errors
    error: float  # that standard error
    deviance: float


class Screen:
    def __init__(self, target: Floats, matrix: Floats, weights: Floats, dependence: Dependence) -> None:
        """`weights` are the inverse of each row's SD."""
        self.units = [_summing(codes) for codes in dependence.units]
        self._steps: list[Callable[[Floats], Floats]] = [
            lambda columns: np.multiply(columns, weights[:, None], order="F")
        ]
        self._fit(target, matrix)
        # Each step takes out what the residuals still share, as generalised least squares would.
        for sums in self.units:
            self._steps.append(_less_unit_levels(self.residuals, weights, sums))
            self._fit(target, matrix)
        if dependence.is_series:
            self._steps.append(_less_memory(self.residuals))
            self._fit(target, matrix)

    def _whitened(self, columns: Floats) -> Floats:
        for step in self._steps:
            columns = step(columns)
        return columns

    def _fit(self, target: Floats, matrix: Floats) -> None:
        self._span, self._inverse_root = orthonormal(self._whitened(matrix))
        self.freedom = len(target) - self._span.shape[1]
        self.leverage = np.einsum("ij,ij->i", self._span, self._span)
        self.residuals = self.left(target[:, None])[:, 0]

    def left(self, columns: Floats) -> Floats:
        """What the fit's own columns do not already say. Where that is only rounding, nothing."""
        white = self._whitened(columns)
        whole = _squares(white)
        white -= (white.T @ self._span @ self._span.T).T
        white[:, ~(_squares(white) > 1e-12 * whole)] = 0
        return white

    def additions(self, columns: Floats, is_test: bool = False) -> Additions:
        """Each goes by the most cautious of the usual error and the jackknife over rows or over units.

        A search for shapes must not follow one odd row. A test takes the rows' error without bias instead
        (HC2), and always doubts a handful of units.
        """
        return self._additions(self.left(columns), is_test)

    def additions_in_turn(self, columns: Floats, is_test: bool = False) -> Additions:
        """For what each column says beyond those before it."""
        left = self.left(columns)
        directions, sizes = np.linalg.qr(left)
        return self._additions(directions * _beyond_rounding(sizes), is_test)

    @np.errstate(all="ignore")
    def usual_joint_chances(self, blocks: Floats) -> Floats:
        """As `additions_in_turn` has them for each of (blocks, columns, rows), by the usual error alone.

        They are never larger, and cost far less, so they rule most blocks out.
        """
        _, size, rows = blocks.shape
        white = self._whitened(blocks.reshape(-1, rows).T).T.reshape(blocks.shape)
        known, whole = white @ self._span, white @ white.mT
        # The ridge stands in for leaving out a column that says nothing new.
        ridge = 1e-9 * np.eye(size) * whole + 1e-300 * np.eye(size)
        roots = np.linalg.cholesky(whole - known @ known.mT + ridge)
        products = white @ (self.residuals / (np.linalg.norm(self.residuals) + 1e-300))
        correlations = np.linalg.solve(roots, products[:, :, None])[:, :, 0]
        squares = np.cumsum(correlations**2 / np.maximum(1 - correlations**2, 1e-30), axis=1) * self.freedom
        is_new = np.diagonal(roots, axis1=1, axis2=2) ** 2 > 100 * np.diagonal(ridge, axis1=1, axis2=2)
        return chdtrc(np.maximum(is_new.cumsum(axis=1), 1), squares)

    @np.errstate(all="ignore")
    def _additions(self, left: Floats, is_test: bool) -> Additions:
        left /= np.sqrt(_squares(left))
        residuals, freedom = self.residuals / np.linalg.norm(self.residuals), self.freedom - 1
        correlations, shares = residuals @ left, left**2
        pulls = left * (residuals[:, None] - left * correlations)
        by_row = pulls / np.maximum(1 - self.leverage[:, None] - shares, 1e-3) ** (0.5 if is_test else 1)
        variances = np.maximum(np.maximum(1 - correlations**2, 1e-30) / freedom, _squares(by_row))
        # A column that rests on a few rows has an error as uncertain as those few.
        carrying = np.minimum(freedom, 1 + 2 / _squares(shares))
        tails = stdtr(carrying, -np.abs(correlations) / np.sqrt(variances))
        for sums in self.units:
            count = sums.shape[0]
            by_unit = ((sums @ pulls / np.maximum(1 - sums @ shares, 1e-3)) ** 2).sum(axis=0)
            if count < ENOUGH_UNITS and not is_test:
                between = ((sums @ left) ** 2 / sums.sum(axis=1)[:, None]).sum(axis=0)
                by_unit *= between > 0.5
            tails = np.fmax(tails, stdtr(count - 1, -np.abs(correlations) / np.sqrt(by_unit)))
            variances = np.maximum(variances, by_unit)
        is_known = np.isfinite(correlations)
        return Additions(np.nan_to_num(correlations), np.sqrt(variances), np.where(is_known, 2 * tails, 1))

    def entanglement(self, column: Floats) -> Floats:
        """How clearly each of the fit's own columns predicts this one, in standard errors."""
        centred = (column - column.mean())[:, None]
        noise = np.linalg.norm(self.left(centred)) / np.sqrt(self.freedom)
        coefficients = self._inverse_root @ (self._span.T @ self._whitened(centred))[:, 0]
        return np.abs(coefficients) / (noise * np.linalg.norm(self._inverse_root, axis=1) + 1e-300)

    def smoothing(self, columns: Floats) -> Smoothing:
        """How large these columns' coefficients are, by REML."""
        left = self.left(columns)
        sizes, axes = np.linalg.eigh(left.T @ left)
        total, seen = self.residuals @ self.residuals, sizes > 1e-14 * sizes[-1]
        if not (seen.any() and total):
            return Smoothing(0.0, 1.0, np.inf)
        explained = (self.residuals @ left @ axes[:, seen]) ** 2 / sizes[seen]
        signals = STRENGTHS[:, None] ** 2 * sizes[seen] / sizes[-1]
        unexplained = np.maximum(total - signals / (1 + signals) @ explained, 1e-14 * total)
        deviances = np.log1p(signals).sum(axis=1) + self.freedom * np.log(unexplained)
        best = deviances.argmin()
        error = np.sqrt(unexplained[best] / self.freedom / sizes[-1])
        return Smoothing(float(STRENGTHS[best]), float(error), float(deviances[best]))


def orthonormal(columns: Floats) -> tuple[Floats, Floats]:
    """A basis of what the columns span, and what leads to it from the columns scaled to length 1."""
    gram = columns.T @ columns
    lengths = np.sqrt(gram.diagonal())[:, None] + 1e-150
    sizes, axes = np.linalg.eigh(gram / lengths / lengths.T)
    seen = sizes > 1e-11 * sizes[-1]
    inverse_root = axes[:, seen] / np.sqrt(sizes[seen])
    return ((inverse_root / lengths).T @ columns.T).T, inverse_root


def _squares(columns: Floats) -> Floats:
    return np.vecdot(columns.T, columns.T)


def _beyond_rounding(triangle: Floats) -> Floats:
    own = triangle.diagonal()
    return np.sign(own) * (np.abs(own) > 1e-6 * np.linalg.norm(triangle, axis=0)[: len(own)])


def _summing(codes: Integers) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))


def _less_unit_levels(
    residuals: Floats, weights: Floats, sums: sparse.csr_array
) -> Callable[[Floats], Floats]:
    masses = sums @ weights**2
    between = (sums @ (weights * residuals)) ** 2 / masses
    within = max(residuals @ residuals - between.sum(), 0) / max(len(residuals) - len(masses), 1)
    variance = max(between.sum() - len(masses) * within, 0) / masses.sum()
    shares = 1 - np.sqrt((within + 1e-9 * variance + 1e-300) / (within + masses * variance + 1e-300))
    levels = sparse.csr_array(sums * weights)
    return lambda columns: columns - levels.T @ (levels @ columns * (shares / masses)[:, None])


def _less_memory(residuals: Floats) -> Callable[[Floats], Floats]:
    # Residuals understate their own memory by about this much (Kendall 1954).
    seen = residuals[1:] @ residuals[:-1] / (residuals @ residuals + 1e-300)
    memory = float(np.clip(seen + (2 + 6 * seen) / len(residuals), 0, 0.999))
    return lambda columns: np.vstack(
        [np.sqrt(1 - memory**2) * columns[:1], columns[1:] - memory * columns[:-1]]
    )
