"""The columns that a regression uses, and the values that they can be set to."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import floor, log10, sqrt
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.errors import InputError
from bfa_core.models import columns
from bfa_core.models.columns import Rows, level_name
from bfa_core.models.forms import PLAIN, Forms
from bfa_core.models.times import Timeline, find_time, time_values
from bfa_core.models.units import INDEPENDENT_ROWS, Clusters
from bfa_core.recent import recent

MIN_ROWS = 3
FURTHEST = 1e30  # how many SDs from its mean a column can be set before products overflow

# A number or one per point; for a category a level, one per point, or a mapping of levels to shares.
type Setting = Any
# For each column, an array over (draws, points), either of which may be 1. A category holds its codes or,
# for a mix of levels, their shares along a further, first axis.
type Values = dict[str, np.ndarray]

MAX_REMEMBERED = 100  # two searches for each equation of the largest DAG


@dataclass(frozen=True, eq=False)
class Numeric:
    name: str
    values: Floats
    mean: float
    sd: float
    standardised: bool

    @property
    def centre(self) -> float:
        return self.mean if self.standardised else 0.0

    @property
    def scale(self) -> float:
        return self.sd if self.standardised else 1.0

    @cached_property
    def range(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @cached_property
    def two_valued(self) -> bool:
        return bool(((self.values == self.range[0]) | (self.values == self.range[1])).all())

    @cached_property
    def as_category(self) -> "TwoNumbers":
        """Of a column with two values."""
        codes, numbers = pd.factorize(self.values)
        return TwoNumbers(
            self.name, codes, tuple(map(level_name, numbers)), tuple(map(level_name, self.range)), numbers
        )

    @property
    def round_step(self) -> float:
        """The power of ten just below the SD."""
        return 10.0 ** floor(log10(self.sd))

    @property
    def step(self) -> float:
        """The rise that a slope is told for: one unit, unless that is out of all proportion."""
        if self.two_valued:
            return self.range[1] - self.range[0]
        return 1 if 0.1 <= self.sd < 100 else self.round_step

    def rounded(self, value: float) -> float:
        """To as many digits as a person would type."""
        decimals = 1 - floor(log10(self.sd))
        return round(value, min(decimals, 0) if not (self.values[:1000] % 1).any() else decimals)

    def at_rows(self, rows: Integers) -> Floats:
        return self.values[rows]

    def observed(self, rows: Integers | slice) -> Floats:
        return self.values[None, rows]

    @property
    def average(self) -> Floats:
        return np.array([[self.mean]])

    def set_to(self, setting: Setting) -> Floats:
        try:
            values = np.array(setting, dtype=float, ndmin=1)
        except (TypeError, ValueError, OverflowError):
            values = np.empty(0)
        if values.ndim > 1 or not values.size or not np.isfinite(values).all():
            raise InputError(f"“{self.name}” must be set to finite numbers, not {setting!r}.")
        if np.abs(values - self.mean).max() > FURTHEST * self.sd:
            raise InputError(f"“{self.name}” is set too far from its values to compute with. Set it nearer.")
        return values[None]

    def to_fitted(self, values: Any) -> Floats:
        return (values - self.centre) / self.scale

    def to_own(self, values: Any) -> Floats:
        return self.centre + self.scale * values

    def to_fitted_code(self, own: str) -> str:
        return f"({own} - {self.centre!r}) / {self.scale!r}" if (self.centre, self.scale) != (0, 1) else own


@dataclass(frozen=True, eq=False)
class Category:
    """Levels are numbered as they first appear, so renaming or reordering them changes no draw."""

    name: str
    codes: Integers
    levels: tuple[str, ...]
    shown: tuple[str, ...]  # the same levels in the user's order
    # By level, if they are known to be an ordered scale.
    scale_numbers: Mapping[str, float] = field(default_factory=dict, kw_only=True)

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.levels, np.bincount(self.codes).tolist(), strict=True))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {level: position for position, level in enumerate(self.levels)}

    def at_rows(self, rows: Integers) -> list[str]:
        return [self.levels[code] for code in self.codes[rows]]

    def observed(self, rows: Integers | slice) -> Integers:
        return self.codes[None, rows]

    @property
    def average(self) -> np.ndarray:
        return self.set_to(self.counts)

    def position(self, level: object) -> int:
        if (name := level_name(level)) not in self._positions:
            known = ", ".join(f"“{one}”" for one in self.shown[:10])
            raise InputError(f"“{self.name}” has no level “{name}” in the rows used. It has {known}.")
        return self._positions[name]

    def set_to(self, setting: Setting) -> np.ndarray:
        """None weights all levels equally."""
        if setting is None:
            setting = dict.fromkeys(self.levels, 1)
        if isinstance(setting, Mapping):
            shares = np.zeros(len(self.levels))
            shares[[self.position(level) for level in setting]] = list(setting.values())
            if not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
                raise InputError(
                    f"The shares of the levels of “{self.name}” must be 0 or more, and not all 0."
                )
            return shares[:, None, None] / shares.sum()
        positions = [self.position(level) for level in np.array(setting, object, ndmin=1)]
        if not positions:
            raise InputError(f"“{self.name}” must be set to at least one level.")
        return np.array([positions])

    def read(self, values: Values) -> np.ndarray:
        """Its codes, or its levels' shares."""
        return values[self.name]

    def source(self, ids: Mapping[str, str]) -> str:
        return ids[self.name]


@dataclass(frozen=True, eq=False)
class TwoNumbers(Category):
    """A numeric column's two values, as groups."""

    numbers: Floats

    def read(self, values: Values) -> np.ndarray:
        second = ((values[self.name] - self.numbers[0]) / (self.numbers[1] - self.numbers[0])).clip(0, 1)
        return np.stack([1 - second, second]) if (second % 1).any() else second.astype(np.intp)

    def source(self, ids: Mapping[str, str]) -> str:
        return f"(1 * ({ids[self.name]} == {float(self.numbers[1])!r}))"


type Column = Numeric | Category
type Ids = Mapping[str, str]  # what generated code calls each column


@dataclass(frozen=True, eq=False)
class Variables:
    """Checked columns, cut to the rows that are complete in all of them."""

    columns: Mapping[str, Column]
    rows: Rows
    units: tuple[Category, ...] = ()  # what the rows are grouped by
    clusters: Clusters = INDEPENDENT_ROWS
    possible_units: Mapping[str, Integers] = field(default_factory=dict)  # each row's code, or -1
    time: Timeline | None = None
    forms: Forms = PLAIN
    arrows: frozenset[tuple[str, str]] = frozenset()  # from a cause to its effect, where a DAG says so
    _known: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def remembered[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Copies with other columns share these results, so `key` must hold the columns that were read."""
        return recent(self._known, key, compute, MAX_REMEMBERED)


def is_category(values: pd.Series) -> bool:
    dates = types.is_datetime64_any_dtype(values) or types.is_timedelta64_dtype(values)
    return types.is_bool_dtype(values) or not (types.is_numeric_dtype(values) or dates)


def take_variables(
    frame: pd.DataFrame,
    numeric: Sequence[str],
    categorical: Sequence[str],
    standardize: bool,
    counted: Sequence[str] = (),
    clusters: Clusters = INDEPENDENT_ROWS,
    time: str | None = None,
) -> Variables:
    """`counted` names binary or count outcomes, with their trials or exposures. These need not vary."""
    # With trials or an exposure, one row can stand for a whole group.
    summed = len(counted) > 1
    numbers = {name: columns.numbers(frame, name) for name in numeric}
    labels = {name: columns.categories(frame, name) for name in categorical}
    grouped_by, possible = clusters.columns(frame, [*numeric, *categorical])
    units = {name: columns.categories(frame, name) for name in grouped_by}
    gaps = {name: np.isnan(values) for name, values in numbers.items()}
    gaps |= {name: codes < 0 for name, (codes, _) in (labels | units).items()}
    found = find_time(frame, time)
    line = None if found is None else Timeline(found, time_values(frame, found), time != "auto")
    # A column that nobody chose must not cost any rows.
    gaps |= {line.name: np.isnan(line.values)} if line and line.is_stated else {}
    complete, rows = columns.complete_rows(frame, gaps, 1 if summed else MIN_ROWS)
    keep: Mask | slice = complete if rows.missing else slice(None)
    taken: dict[str, Column] = {
        name: numeric_column(name, v[keep], standardize, name in counted) for name, v in numbers.items()
    }
    taken |= {name: _category(name, codes[keep], levels, summed) for name, (codes, levels) in labels.items()}
    return Variables(
        taken,
        rows,
        units=tuple(_present(name, codes[keep], levels) for name, (codes, levels) in units.items()),
        clusters=clusters,
        possible_units={name: codes[keep] for name, codes in possible.items()},
        time=line and line._replace(values=line.values[keep]),
    )


def numeric_column(name: str, values: Floats, standardize: bool, may_be_constant: bool = False) -> Numeric:
    # A copy, so that editing the frame afterwards cannot change a result.
    values = values.copy()
    if may_be_constant and values.min() == values.max():
        return Numeric(name, values, float(values[0]), 1.0, standardize)
    columns.require_variation(name, values)
    mean = float(values.mean())
    centred = values - mean
    sd = sqrt(centred @ centred / (len(values) - 1))
    if not standardize and abs(mean) > 1e5 * sd:
        raise InputError(f"“{name}” varies too little for its size to be fitted as it is. Standardise it.")
    if not standardize and not 1e-30 < sd < 1e30:
        raise InputError(f"The values of “{name}” are too extreme to be fitted as they are. Standardise it.")
    return Numeric(name, values, mean, sd, standardize)


def _category(name: str, codes: Integers, levels: tuple[str, ...], summed: bool) -> Category:
    category = _present(name, codes, levels)
    if len(present := category.levels) == 1:
        raise InputError(
            f"“{name}” has only one level, “{present[0]}”, in the {len(codes):,} usable rows, so "
            "there is nothing to compare. Choose another column, or undo a filter."
        )
    if len(present) > 0.9 * len(codes) and not summed:
        raise InputError(
            f"“{name}” has {len(present):,} different values in {len(codes):,} rows, so it looks like an id, "
            "not a category. Leave it out, or treat it as a number if it is one."
        )
    return category


def _present(name: str, codes: Integers, levels: tuple[str, ...]) -> Category:
    """With only the levels that occur."""
    codes, present = pd.factorize(codes)
    return Category(
        name, codes, tuple(levels[i] for i in present), tuple(levels[i] for i in np.sort(present))
    )


def width_of(values: Values) -> int:
    return max((one.shape[-1] for one in values.values()), default=1)


def at_points(values: Values, points: slice) -> Values:
    return {name: one if one.shape[-1] == 1 else one[..., points] for name, one in values.items()}


def cell_name(categories: Sequence[Category], levels: Sequence[str]) -> str:
    return ", ".join(f"{category.name}={level}" for category, level in zip(categories, levels, strict=True))


def cell_codes(categories: Sequence[Category], codes: Sequence[Integers] = ()) -> Integers:
    """One number for each combination of levels, from each category's codes: by default, its rows'."""
    sizes = [len(category.levels) for category in categories]
    return np.asarray(np.ravel_multi_index(codes or [category.codes for category in categories], sizes))


def cell_code_source(categories: Sequence[Category], ids: Ids) -> str:
    code = categories[0].source(ids)
    for category in categories[1:]:
        code = f"({code} * {len(category.levels)} + {category.source(ids)})"
    return code
