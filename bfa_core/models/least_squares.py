"""All that a normal regression needs to know about its rows, from one decomposition of the design."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bfa_core.arrays import Floats, Mask
from bfa_core.models.design import Design

# Columns that agree to about six digits count as the same column.
RANK_TOLERANCE = 1e-13


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """For any coefficients b, the sum of squared residuals is rss + |root @ (b - best)|²."""

    n: int
    root: Floats  # (rank, coefficients)
    inverse_root: Floats  # (coefficients, rank)
    best: Floats
    residuals: Floats
    rss: float
    column_sums: Floats
    column_norms: Floats
    blind: Floats  # directions, for columns of norm 1, in which coefficients can move and change no fit

    @classmethod
    def of(cls, design: Design, y: Floats, spread: Floats | None = None) -> Self:
        """With each row's `spread`, the rows are divided by it, and so are the residuals."""
        gram, products, sums = design.gram(y, weights=None if spread is None else spread**-2)
        norms = np.sqrt(np.diag(gram))
        norms[norms == 0] = 1
        values, axes = np.linalg.eigh(gram / norms / norms[:, None])
        seen = values > RANK_TOLERANCE * values[-1]
        basis = axes[:, seen] / norms[:, None]
        best = basis @ (products @ basis / values[seen])
        # From the rows themselves: the Gram matrix would lose a small sum to cancellation.
        residuals = (y - design.fitted(best)) / (1 if spread is None else spread)
        return cls(
            n=len(y),
            root=np.sqrt(values[seen])[:, None] * axes[:, seen].T * norms,
            inverse_root=basis / np.sqrt(values[seen]),
            best=best,
            residuals=residuals,
            rss=float(residuals @ residuals),
            column_sums=sums,
            column_norms=norms,
            blind=axes[:, ~seen],
        )

    @property
    def degrees_of_freedom(self) -> int:
        return self.n - len(self.root)

    @property
    def standard_errors(self) -> Floats:
        variance = self.rss / self.degrees_of_freedom if self.degrees_of_freedom else np.inf
        return np.sqrt(variance * (1e-300 + (self.inverse_root**2).sum(axis=1)))

    def squared_errors(self, coefficients: Floats) -> Floats:
        """The sum of squared residuals for each row of coefficients."""
        return self.rss + (((coefficients - self.best) @ self.root.T) ** 2).sum(axis=-1)

    def identifies(self, weights: Floats) -> Mask:
        """Whether the data, not only the prior, speak to each weighted sum of coefficients."""
        scaled = weights / self.column_norms
        return np.linalg.norm(scaled @ self.blind, axis=-1) <= 1e-5 * np.linalg.norm(scaled, axis=-1)
