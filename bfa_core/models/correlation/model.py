"""The correlation model: which rows, which likelihood and which priors."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError, is_number, require_one_of
from bfa_core.models.columns import Rows, complete_rows, numbers, require_variation
from bfa_core.models.correlation.basis import Basis
from bfa_core.models.correlation.exclusion import Labels, RowsAfterExclusion, rows_labelled
from bfa_core.models.correlation.units import Units
from bfa_core.models.defaults import correlation_is_robust
from bfa_core.models.ties import find_ties, most_on_one_line
from bfa_core.wording import quoted

MIN_ROWS = 3
PRIOR_RANGE = (0.1, 10_000)


class RhoPrior(NamedTuple):
    """(rho + 1) / 2 ~ Beta(a, b). A larger a favours positive correlations, a larger b negative ones."""

    a: float
    b: float

    @classmethod
    def checked(cls, prior: Any) -> Self:
        low, high = PRIOR_RANGE
        pair = tuple(prior) if np.iterable(prior) else ()
        if len(pair) != 2 or not all(is_number(v) and low <= float(v) <= high for v in pair):
            raise InputError(f"The prior must be two numbers (a, b) from {low} to {high:,}, not {prior!r}.")
        return cls(float(pair[0]), float(pair[1]))


@dataclass(frozen=True)
class Variable:
    """A column, with the centre and scale that its vague priors are set by."""

    name: str
    values: Floats
    centre: float
    scale: float

    @classmethod
    def robust(cls, name: str, values: Floats) -> Self:
        ordered = np.sort(values)
        trim = len(values) // 5
        mad = 1.4826 * _median(np.sort(np.abs(ordered - _median(ordered))))
        centre = float(ordered[trim : len(values) - trim].mean())
        return cls(name, values, centre, mad or float(values.std(ddof=1)))

    @classmethod
    def classical(cls, name: str, values: Floats) -> Self:
        return cls(name, values, float(values.mean()), float(values.std(ddof=1)))

    @property
    def standardised(self) -> Floats:
        return (self.values - self.centre) / self.scale


@dataclass(frozen=True)
class CorrelationModel:
    x: Variable
    y: Variable
    prior: RhoPrior
    robust: bool
    rows: Rows
    notices: tuple[str, ...]
    kept: Mask  # which rows of the table it was made from
    # For a partial correlation: how many slopes were fitted to each column to leave these residuals.
    slopes_removed: int = 0
    basis: Basis = field(default_factory=Basis)
    units: Units | None = None  # if rows vary within units

    @property
    def has_tails(self) -> bool:
        """With units, the robust model is a normal one that sets wild rows aside."""
        return self.robust and not self.units

    @property
    def pairs_are_independent(self) -> bool:
        return not self.units and self.basis.weight == 1

    @property
    def standardised(self) -> Floats:
        return np.array([self.x.standardised, self.y.standardised])

    @property
    def excluded(self) -> pd.DataFrame:
        return self.rows.excluded if isinstance(self.rows, RowsAfterExclusion) else self.pairs[:0]

    def require_independent_pairs(self, what: str) -> None:
        if not self.pairs_are_independent:
            tie = f"repeat within {quoted(self.units.name)}" if self.units else "resemble their neighbours"
            raise InputError(
                f"{what} is not given, because it takes rows as independent, and these {tie}. The estimate "
                "and its interval allow for that."
            )

    def with_likelihood(self, model: str) -> "CorrelationModel":
        """The same pairs and dependence, under "auto", "robust" or "normal"."""
        other = correlation_model(self.pairs, self.x.name, self.y.name, self.prior, model)
        if units := self.units:
            units = Units.of(units.name, units.labels, units.codes, other.standardised, robust=other.robust)
        return replace(self, x=other.x, y=other.y, robust=other.robust, notices=other.notices, units=units)

    @property
    def pairs(self) -> pd.DataFrame:
        return pd.DataFrame({self.x.name: self.x.values, self.y.name: self.y.values}, index=self.rows.used)


def correlation_model(
    frame: pd.DataFrame, x: str, y: str, prior: Any, model: str, exclude: Labels = ()
) -> CorrelationModel:
    require_one_of("model", model, ("auto", "robust", "normal"))
    rho_prior = RhoPrior.checked(prior)
    xs, ys = numbers(frame, x), numbers(frame, y)
    if x == y:
        raise InputError(
            f"“{x}” is chosen twice, and a column determines itself perfectly. Choose two different columns."
        )
    keep, rows = complete_rows(frame, {x: np.isnan(xs), y: np.isnan(ys)}, MIN_ROWS)
    if (dropped := keep & rows_labelled(frame, exclude)).any():
        keep = keep & ~dropped
        excluded = pd.DataFrame({x: xs[dropped], y: ys[dropped]}, index=frame.index[dropped])
        rows = RowsAfterExclusion(frame.index[keep], rows.total, rows.missing, excluded)
        if keep.sum() < MIN_ROWS:
            raise InputError(f"At least {MIN_ROWS} rows are needed. {rows} Put some back.")
    xs, ys = xs[keep], ys[keep]
    require_variation(x, xs)
    require_variation(y, ys)

    first, second = Variable.robust(x, xs), Variable.robust(y, ys)
    on_line = most_on_one_line(first.standardised, second.standardised)
    if on_line == len(xs):
        raise _perfect_correlation(x, y)
    robust, notices = correlation_is_robust(
        model, None if model == "normal" else find_ties(xs, ys, (x, y), on_line)
    )
    if not robust:
        # A normal's SD can exceed 1000 MADs, where bounds set by the MAD would cut the posterior off.
        first, second = Variable.classical(x, xs), Variable.classical(y, ys)
        if 1 - abs(first.standardised @ second.standardised / (len(xs) - 1)) < 1e-15:
            raise _perfect_correlation(x, y)
    return CorrelationModel(first, second, rho_prior, robust, rows, notices, keep)


def _perfect_correlation(x: str, y: str) -> InputError:
    return InputError(
        f"“{x}” and “{y}” are perfectly correlated: one column determines the other, so there is "
        "nothing to estimate. Choose another pair."
    )


def _median(ordered: Floats) -> float:
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
