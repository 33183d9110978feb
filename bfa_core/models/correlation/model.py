"""The correlation model: which rows, which likelihood and which priors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.errors import InputError, is_number, require_one_of
from bfa_core.models.columns import Rows, complete_rows, numbers, require_variation
from bfa_core.models.correlation.basis import Basis
from bfa_core.models.correlation.choice import MODELS, Chosen, choose_model
from bfa_core.models.correlation.exclusion import Labels, RowsAfterExclusion, rows_labelled
from bfa_core.models.correlation.polychoric import Ratings
from bfa_core.models.correlation.scores import Ranks, row_worth, stray_rows
from bfa_core.models.correlation.units import Units
from bfa_core.models.ties import find_ties, most_on_one_line
from bfa_core.wording import mention, phrase, quoted

type Scales = Mapping[str, Mapping[float, str]]  # for each worded column, the label of each number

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
    ranks: Ranks | None = None  # if only the order counts. The centre and scale are then the scores'
    labels: Mapping[float, str] = field(default_factory=dict)  # if the values stand for words

    @classmethod
    def robust(cls, name: str, values: Floats, ranks: Ranks | None = None) -> Self:
        ranks, trim = ranks or Ranks.of(values), len(values) // 5
        centre = float(ranks.ordered[trim : len(values) - trim].mean())
        return cls(name, values, centre, ranks.middle[1] or float(values.std(ddof=1)))

    @classmethod
    def classical(cls, name: str, values: Floats) -> Self:
        return cls(name, values, float(values.mean()), float(values.std(ddof=1)))

    @classmethod
    def ranked(cls, name: str, values: Floats, ranks: Ranks) -> Self:
        return cls(name, values, 0.0, 1.0, ranks)

    @property
    def standardised(self) -> Floats:
        return self.ranks.scores if self.ranks else (self.values - self.centre) / self.scale

    def in_own_units(self, modelled: Floats) -> Floats:
        return self.ranks.values_at(modelled) if self.ranks else modelled


@dataclass(frozen=True)
class CorrelationModel:
    x: Variable
    y: Variable
    prior: RhoPrior
    kind: str  # "robust", "normal", "rank" or "polychoric"
    rows: Rows
    notices: tuple[str, ...]
    kept: Mask  # which rows of the table it was made from
    # For a partial correlation: how many slopes were fitted to each column to leave these residuals.
    slopes_removed: int = 0
    basis: Basis = field(default_factory=Basis)
    units: Units | None = None  # if rows vary within units

    @property
    def robust(self) -> bool:
        return self.kind == "robust"

    @property
    def scales(self) -> Scales:
        return {one.name: one.labels for one in (self.x, self.y) if one.labels}

    @cached_property
    def strays(self) -> Mask:
        """The rows that the fit sets aside."""
        if self.units:
            return self.units.wild
        if self.kind == "rank" and self.x.ranks and self.y.ranks:
            return stray_rows(self.x.ranks, self.y.ranks)
        return np.zeros(len(self.x.values), dtype=bool)

    @property
    def counted(self) -> Floats:
        """The standardised pairs, less the strays."""
        return self.standardised.compress(~self.strays, axis=1) if self.strays.any() else self.standardised

    @cached_property
    def worth(self) -> float:
        """Under the rank model, how much of a bivariate normal row each one is worth."""
        return row_worth(*self.counted) if self.kind == "rank" and not self.units else 1.0

    @property
    def weight(self) -> float:
        """The power of each row's likelihood."""
        return self.basis.weight * self.worth

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings.of(*(one.ranks or Ranks.of(one.values) for one in (self.x, self.y)))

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
            units = self.basis.clusters
            tie = f"repeat within {quoted(mention(units[0]))}" if units else "resemble their neighbours"
            why = f"{what} is not given, because it takes rows as independent, and these {tie}."
            raise InputError(phrase(f"{why} The estimate and its interval allow for that."))

    def with_likelihood(self, model: str, worth: float = 1.0) -> "CorrelationModel":
        """The same pairs and dependence, under another of MODELS."""
        x, y = self.x.name, self.y.name
        other = correlation_model(self.pairs, x, y, self.prior, model, scales=self.scales, worth=worth)
        units = self.units and other.in_units(self.units.name, self.units.labels, self.units.codes)
        return replace(self, x=other.x, y=other.y, kind=other.kind, notices=other.notices, units=units)

    def in_units(self, name: str, labels: np.ndarray, codes: Integers) -> Units:
        return Units.of(name, labels, codes, self.standardised, self.strays, robust=self.kind != "normal")

    @property
    def pairs(self) -> pd.DataFrame:
        return pd.DataFrame({self.x.name: self.x.values, self.y.name: self.y.values}, index=self.rows.used)


def correlation_model(
    frame: pd.DataFrame,
    x: str,
    y: str,
    prior: Any,
    model: str,
    exclude: Labels = (),
    *,
    scales: Scales | None = None,
    worth: float = 1.0,
    ranks: Mapping[str, Ranks] | None = None,
) -> CorrelationModel:
    """`scales` names the columns whose numbers stand for words. `worth` is as for `choose_model`.

    `ranks` are those of the two columns in the rows that will be used, if they are known already.
    """
    require_one_of("model", model, MODELS)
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
    if not keep.all():
        xs, ys = xs[keep], ys[keep]
    require_variation(x, xs)
    require_variation(y, ys)

    scales = {name: labels for name, labels in (scales or {}).items() if name in (x, y)}
    if scales and model in ("auto", "unranked"):
        model = "polychoric" if len(scales) == 2 else "rank"
    (kind, notices), pair = _modelled(
        {x: xs, y: ys}, ranks or {x: Ranks.of(xs), y: Ranks.of(ys)}, model, worth
    )
    first, second = (replace(one, labels=scales.get(one.name, {})) for one in pair)
    return CorrelationModel(first, second, rho_prior, kind, rows, notices, keep)


def _modelled(
    columns: dict[str, Floats], ranks: Mapping[str, Ranks], model: str, worth: float
) -> tuple[Chosen, list[Variable]]:
    (x, xs), (y, _) = columns.items()
    pair = [Variable.robust(name, one, ranks[name]) for name, one in columns.items()]
    on_line = most_on_one_line(pair[0].standardised, pair[1].standardised)
    if on_line == len(xs):
        raise _perfect_correlation(x, y)
    chosen = Chosen(model)
    if model in ("auto", "unranked", "robust"):
        chosen = choose_model(model, dict(ranks), find_ties(ranks[x], ranks[y], (x, y), on_line), worth)
    if chosen.kind == "normal":
        # A normal's SD can exceed 1000 MADs, where bounds set by the MAD would cut the posterior off.
        pair = [Variable.classical(*one) for one in columns.items()]
        if 1 - abs(pair[0].standardised @ pair[1].standardised / (len(xs) - 1)) < 1e-15:
            raise _perfect_correlation(x, y)
    elif chosen.kind != "robust":
        pair = [Variable.ranked(name, one, ranks[name]) for name, one in columns.items()]
        if 1 - abs(ranks[x].agreement(ranks[y])) < 1e-12:
            raise InputError(
                f"The order of “{x}” determines the order of “{y}”, so their ranks are perfectly correlated "
                "and there is nothing to estimate. Use the normal model, or choose another pair."
            )
    return chosen, pair


def _perfect_correlation(x: str, y: str) -> InputError:
    return InputError(
        f"“{x}” and “{y}” are perfectly correlated: one column determines the other, so there is "
        "nothing to estimate. Choose another pair."
    )
