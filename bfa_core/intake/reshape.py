"""The steps that change what a row is: from a column for each measurement to a row for each, and back."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from bfa_core.errors import InputError
from bfa_core.intake.column_factors import are_numbers
from bfa_core.intake.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from bfa_core.intake.steps import Step, Tell, column_of, levels_of
from bfa_core.wording import counted, listed, quoted, quoted_list


@dataclass(frozen=True)
class Reshape(Step):
    """A row's new index label comes from its old one, so an earlier filter does not change what it names."""

    unit: str
    factors: tuple[str, ...]
    value: str

    @property
    @abstractmethod
    def measured(self) -> tuple[str, ...]:
        """The columns whose values it moves."""

    @property
    @abstractmethod
    def numbering(self) -> tuple:
        """Steps that agree in this give the same rows the same labels."""


@dataclass(frozen=True)
class ToLong(Reshape):
    """`levels` holds, for each of `columns`, its level of each factor. Other columns are repeated.

    With `makes_unit`, the unit is a new column that numbers the wide rows.
    """

    columns: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    makes_unit: bool = False

    @property
    def measured(self) -> tuple[str, ...]:
        return self.columns

    @property
    def numbering(self) -> tuple:
        return self.levels

    @property
    def numeric_factors(self) -> tuple[str, ...]:
        """Those whose labels are all numbers, so that `AsNumber` can make them amounts."""
        by_factor = zip(self.factors, zip(*self.levels, strict=False), strict=False)
        return tuple(name for name, labels in by_factor if are_numbers(labels))

    def describe(self) -> str:
        return (
            f"Stack {quoted_list(self.columns)} as {quoted(self.value)}, with a row for each "
            f"{quoted_list([self.unit, *self.factors])}"
        )

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        self._check(frame)
        count, stacked = len(self.columns), _stacked(frame, self.columns)
        row, column = np.divmod(np.arange(len(frame) * count), count)
        is_numbered = (
            types.is_integer_dtype(frame.index) and frame.index.is_unique and not frame.index.hasnans
        )
        labels = frame.index.to_numpy(np.int64)[row] if is_numbered else row
        long = frame.drop(columns=list(self.columns)).iloc[row].set_axis(pd.Index(labels * count + column))
        if self.makes_unit:
            long.insert(0, self.unit, labels + 1)
        for name, own in zip(self.factors, zip(*self.levels, strict=True), strict=True):
            codes, levels = pd.Index(own, dtype="str").factorize()
            long[name] = pd.Categorical.from_codes(codes[column], pd.Index(levels))
        long[self.value] = stacked.array.take(column * len(frame) + row)
        return long

    def _check(self, frame: pd.DataFrame) -> None:
        if len(set(self.columns)) < max(len(self.columns), 2):
            raise InputError("it needs two or more different columns")
        if len(self.levels) != len(self.columns) or not all(
            len(own) == len(self.factors) and all(map(str.strip, own)) for own in self.levels
        ):
            raise InputError("each column needs one level of every factor")
        if len(set(self.levels)) < len(self.levels):
            raise InputError("two columns have the same levels, so their rows could not be told apart")
        if self.unit in self.columns:
            raise InputError(f"{quoted(self.unit)} cannot be both the unit and a measurement")
        if not self.makes_unit:
            column_of(frame, self.unit)
        made = [*([self.unit] if self.makes_unit else []), *self.factors, self.value]
        _require_new(made, frame)
        _require_room(len(frame) * len(self.columns), frame.shape[1] - len(self.columns) + len(made))


def _stacked(frame: pd.DataFrame, names: tuple[str, ...]) -> pd.Series:
    """One column after another."""
    columns = [column_of(frame, name) for name in names]
    kinds = {_kind(one): one.name for one in columns}
    if len(kinds) > 1:
        mixed = listed(f"{quoted(name)} holds {kind}" for kind, name in kinds.items())
        raise InputError(f"{mixed}, so they cannot share a column")
    if "labels" in kinds:
        columns = [levels_of(frame, name) for name in names]
        # A column that lacks some answers should not decide their order.
        fullest_first = sorted(columns, key=lambda one: -len(one.cat.categories))
        levels = list(dict.fromkeys(level for one in fullest_first for level in one.cat.categories))
        columns = [one.cat.set_categories(levels) for one in columns]
    return pd.concat(columns, ignore_index=True)


def _kind(column: pd.Series) -> str:
    if types.is_datetime64_any_dtype(column):
        return "dates"
    return "numbers" if types.is_numeric_dtype(column) and not types.is_bool_dtype(column) else "labels"


@dataclass(frozen=True)
class ToWide(Reshape):
    """A new column is named by `prefix`, which is by default the value's name, and then by its levels."""

    prefix: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        # Fixed now, so that undoing an earlier rename leaves the new columns' names alone.
        if self.prefix is None:
            object.__setattr__(self, "prefix", self.value)

    @property
    def measured(self) -> tuple[str, ...]:
        return (self.value,)

    @property
    def numbering(self) -> tuple:
        return (self.unit,)

    def describe(self) -> str:
        return (
            f"Spread {quoted(self.value)} into a column for each {quoted_list(self.factors)}, with one row "
            f"for each {quoted(self.unit)}"
        )

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        frame = self._placed_rows(frame, tell)
        unit = pd.factorize(frame[self.unit])[0]
        factors = [levels_of(frame, name) for name in self.factors]
        codes = np.array([one.cat.codes for one in factors]).T
        _, examples, cell = np.unique(codes, axis=0, return_index=True, return_inverse=True)
        wide = self._of_units(frame, unit, tell)
        _require_room(len(wide), wide.shape[1] + len(examples))
        names = [
            "_".join(filter(None, [self.prefix, *(one.iloc[row] for one in factors)])) for row in examples
        ]
        _require_new(names, frame)
        rows = np.full((len(names), len(wide)), -1)
        rows[cell, unit] = np.arange(len(frame))
        if len(repeated := np.flatnonzero(rows[cell, unit] != np.arange(len(frame)))):
            raise self._repeated(frame.iloc[repeated[:1]])
        values = frame[self.value].array
        spread = {name: values.take(own, allow_fill=True) for name, own in zip(names, rows, strict=True)}
        return pd.concat([wide, pd.DataFrame(spread, index=wide.index)], axis=1)

    def _placed_rows(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        keys = [self.unit, *self.factors]
        if not self.factors or len({*keys, self.value}) <= len(keys):
            raise InputError("it needs different columns for the unit, one or more factors and the value")
        column_of(frame, self.value)
        placed = np.all([column_of(frame, name).notna() for name in keys], axis=0)
        if not placed.any():
            raise InputError("it leaves no rows")
        if lost := int((~placed).sum()):
            tell(f"Left out of the wide table: {counted(lost, 'row')} with no {quoted_list(keys, 'or')}.")
        return frame[placed]

    def _of_units(self, frame: pd.DataFrame, unit: np.ndarray, tell: Tell) -> pd.DataFrame:
        """The other columns that have one value for each unit, under the label of its first row."""
        others = frame.drop(columns=[*self.factors, self.value])
        varies = others.groupby(unit).nunique().max() > 1
        if varies.any():
            tell(
                f"Left out of the wide table, for varying within a {quoted(self.unit)}: "
                f"{quoted_list(others.columns[varies])}."
            )
        first_rows = np.unique(unit, return_index=True)[1]
        return others.loc[:, ~varies].groupby(unit).first().set_axis(frame.index[first_rows])

    def _repeated(self, row: pd.DataFrame) -> InputError:
        keys = [self.unit, *self.factors]
        where = listed(f"{quoted(name)} is {quoted(levels_of(row, name).iloc[0])}" for name in keys)
        return InputError(
            f"there are several rows where {where}, and a cell holds one value. Add the factor that "
            "tells them apart, or filter the repeats out"
        )


def _require_new(names: list[str], frame: pd.DataFrame) -> None:
    taken = set(frame.columns)
    for name in names:
        if not name.strip():
            raise InputError("a new column cannot have a blank name")
        if name in taken:
            raise InputError(f"two columns would be named {quoted(name)}, so choose another name")
        taken.add(name)


def _require_room(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table would have {rows:,} rows and {columns:,} columns, and the limits are {MAX_ROWS:,} "
            f"rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        )
