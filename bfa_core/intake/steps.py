"""The steps that prepare a table. Each is a small value that can be listed, saved and undone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa

from bfa_core.errors import InputError
from bfa_core.intake.categories import natural_order
from bfa_core.intake.dates import date_numbers
from bfa_core.intake.grid import Cells
from bfa_core.intake.numerals import Numerals
from bfa_core.intake.wording import number_text
from bfa_core.wording import counted, listed, quoted, quoted_list

type Tell = Callable[[str], None]


class Unmatched(str):
    """A notice that a step names a level or value which its column does not have."""


@dataclass(frozen=True)
class Step(ABC):
    is_filter: ClassVar[bool] = False

    def __post_init__(self) -> None:
        # Widgets and JSON give lists, which cannot be hashed.
        for field in fields(self):
            object.__setattr__(self, field.name, _frozen(getattr(self, field.name)))

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        """A new frame with the same index labels. `tell` takes what the user should know."""


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return value.item() if isinstance(value, np.generic) else value


def column_of(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        raise InputError(f"there is no column {quoted(name)}")
    return frame[name]


def numbers_of(frame: pd.DataFrame, name: str) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column_of(frame, name)):
        raise InputError(f"{quoted(name)} is not a number column")
    return frame[name].astype(float)


def require_new_name(frame: pd.DataFrame, name: str) -> None:
    if not name.strip() or name in frame.columns:
        raise InputError("the column needs a name that no other column has")


def levels_of(frame: pd.DataFrame, name: str) -> pd.Series:
    """The column as a category with text levels."""
    column = column_of(frame, name).astype("category")
    levels = column.cat.categories
    if pd.api.types.is_float_dtype(levels):
        return column.cat.rename_categories(number_text)
    column = column.cat.rename_categories(levels.astype("str").tolist())
    if pd.api.types.is_string_dtype(frame[name].dtype):
        return column.cat.reorder_categories(sorted(column.cat.categories, key=natural_order))
    return column


def with_column(
    frame: pd.DataFrame, name: str, values: pd.Series | np.ndarray | pd.Categorical
) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    frame[name] = values
    return frame


def _by_level(column: pd.Series, values: np.ndarray, missing: float) -> np.ndarray:
    """Spread one value per level over the rows. A missing row has the code -1, the last place."""
    return np.append(values, missing)[column.cat.codes.to_numpy()]


@dataclass(frozen=True)
class AsNumber(Step):
    """Read the labels as numbers or, `by_order`, number the levels 1, 2, 3 as for a rating scale."""

    column: str
    by_order: bool = False
    since: str | None = None  # the date from which a column of dates is counted, in days

    def describe(self) -> str:
        if self.since:
            return f"Count {quoted(self.column)} in days since {self.since}"
        return f"Treat {quoted(self.column)} as a number" + (", 1, 2, 3… by level" if self.by_order else "")

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        if self.since:
            return with_column(frame, self.column, _days_since(column_of(frame, self.column), self.since))
        if pd.api.types.is_numeric_dtype(column_of(frame, self.column)) and not self.by_order:
            return frame
        column = levels_of(frame, self.column)
        levels = column.cat.categories
        if self.by_order:
            values = np.arange(1.0, len(levels) + 1)
            scores = [f"{quoted(level)} is {score}" for score, level in enumerate(levels, 1)]
            tell(f"In {quoted(self.column)}, {listed(scores, most=11)}.")
        else:
            values = level_values(levels)
        return with_column(frame, self.column, _numbered(column, values, tell))


def _days_since(dates: pd.Series, since: str) -> np.ndarray:
    start = pd.to_datetime(since, format="%Y-%m-%d", errors="coerce")
    if not pd.api.types.is_datetime64_any_dtype(dates) or pd.isna(start):
        raise InputError("it needs a column of dates, and a date such as 2024-01-31 to count from")
    return date_numbers(dates, start)[0]


@dataclass(frozen=True)
class NumberLevels(Step):
    """`numbers` holds (label, number) pairs, so that no other step can change what a label is worth."""

    column: str
    numbers: tuple[tuple[str, float], ...]

    def describe(self) -> str:
        return f"Number {quoted(self.column)}: {numbers_in_words(self.numbers)}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        column, numbers = levels_of(frame, self.column), dict(self.numbers)
        values = np.array([numbers.get(level, np.nan) for level in column.cat.categories], dtype=float)
        if not np.isfinite(values).any():
            raise InputError("none of its labels is given a number")
        return with_column(frame, self.column, _numbered(column, values, tell))


def numbers_in_words(numbers: Sequence[tuple[str, float]]) -> str:
    ranked = sorted(numbers, key=lambda pair: pair[1])
    return listed([f"{quoted(label)} is {number_text(number)}" for label, number in ranked], most=11)


def _numbered(column: pd.Series, values: np.ndarray, tell: Tell) -> np.ndarray:
    numbers = _by_level(column, values, np.nan)
    if lost := int(np.isnan(numbers).sum() - column.isna().sum()):
        words = quoted_list(list(column.cat.categories[np.isnan(values)]))
        tell(f"In {quoted(column.name)}, {counted(lost, 'value')} with no number became missing: {words}.")
    return numbers


def level_values(levels: pd.Index) -> np.ndarray:
    numerals = Numerals(Cells(pa.array([level.strip() for level in levels] or [""], pa.string())))
    marks = numerals.proven_marks
    if len(marks) == 2 or (not marks and numerals.ambiguous(",").any()):
        raise InputError("its commas may mark decimals or thousands, so choose the file's decimal mark first")
    values = numerals.values(numerals.likely_mark)
    if np.isnan(values).all():
        raise InputError("none of its labels is a number, so number its levels in order instead")
    return values


@dataclass(frozen=True)
class AsCategory(Step):
    column: str

    def describe(self) -> str:
        return f"Treat {quoted(self.column)} as a category"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        return with_column(frame, self.column, levels_of(frame, self.column))


@dataclass(frozen=True)
class DeclareMissing(Step):
    column: str
    codes: tuple[str | float, ...]

    def _texts(self) -> list[str]:
        return [code if isinstance(code, str) else number_text(code) for code in self.codes]

    def describe(self) -> str:
        return f"Treat {quoted_list(self._texts())} in {quoted(self.column)} as missing"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        column = column_of(frame, self.column)
        if pd.api.types.is_numeric_dtype(column):
            codes = Numerals(Cells(pa.array([text.strip() for text in self._texts()] or [""]))).values(None)
            found = column.isin(codes[~np.isnan(codes)])
        else:
            found = levels_of(frame, self.column).isin(self._texts())
        if not found.any():
            tell(Unmatched(f"No value of {quoted(self.column)} is {quoted_list(self._texts())}."))
        column = column.mask(found)
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.remove_unused_categories()
        return with_column(frame, self.column, column)


def _known_levels(frame: pd.DataFrame, name: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column_of(frame, name)):
        raise InputError(f"{quoted(name)} is a number column, so treat it as a category first")
    return levels_of(frame, name)


def _report_absent(column: pd.Series, levels: Sequence[str], tell: Tell) -> None:
    if absent := [level for level in levels if level not in column.cat.categories]:
        tell(Unmatched(f"{quoted(column.name)} has no level {quoted_list(absent)} at that step."))


@dataclass(frozen=True)
class OrderLevels(Step):
    """Levels that are not listed follow in their present order. With all listed, it is an ordered scale."""

    column: str
    levels: tuple[str, ...]

    def describe(self) -> str:
        return f"Order {quoted(self.column)} as {quoted_list(self.levels, most=8)}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        column = _known_levels(frame, self.column)
        _report_absent(column, self.levels, tell)
        present = column.cat.categories
        order = [level for level in dict.fromkeys([*self.levels, *present]) if level in present]
        is_whole = set(self.levels) >= set(present)
        return with_column(frame, self.column, column.cat.reorder_categories(order, ordered=is_whole))


@dataclass(frozen=True)
class RenameLevels(Step):
    """`names` holds (old, new) pairs. Levels that end up with one name are merged."""

    column: str
    names: tuple[tuple[str, str], ...]

    def describe(self) -> str:
        changes = [f"{quoted(old)} to {quoted(new)}" for old, new in self.names]
        return f"Rename {listed(changes)} in {quoted(self.column)}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        column = _known_levels(frame, self.column)
        names = {old: new.strip() for old, new in self.names}
        if not all(names.values()):
            raise InputError("a level cannot have a blank name")
        _report_absent(column, list(names), tell)
        codes, levels = pd.Index(
            [names.get(old, old) for old in column.cat.categories], dtype="str"
        ).factorize()
        renamed = pd.Categorical.from_codes(
            _by_level(column, codes, -1), pd.Index(levels), column.cat.ordered
        )
        return with_column(frame, self.column, renamed)


@dataclass(frozen=True)
class RenameColumn(Step):
    column: str
    name: str

    def describe(self) -> str:
        # In full, since a report says here what a short name stands for.
        return f"Rename “{self.column}” to {quoted(self.name)}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        column_of(frame, self.column)
        require_new_name(frame, self.name)
        return frame.rename(columns={self.column: self.name})


@dataclass(frozen=True)
class Filter(Step):
    """Keeps some rows. Levels that no row has any longer are dropped."""

    is_filter: ClassVar[bool] = True

    @abstractmethod
    def keeps(self, frame: pd.DataFrame, tell: Tell) -> pd.Series: ...

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        frame = frame[self.keeps(frame, tell)]
        if not len(frame):
            raise InputError("it leaves no rows")
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.remove_unused_categories()
        return frame


@dataclass(frozen=True)
class KeepRange(Filter):
    """Both ends are included, and None leaves an end open. Rows with no value go."""

    column: str
    low: float | None
    high: float | None

    def describe(self) -> str:
        if self.low is not None and self.low == self.high:
            return f"Keep rows where {quoted(self.column)} is {number_text(self.low)}"
        ends = {"at least": self.low, "at most": self.high}
        limits = [f"{words} {number_text(end)}" for words, end in ends.items() if end is not None]
        return f"Keep rows where {quoted(self.column)} is {listed(limits) or 'not missing'}"

    def keeps(self, frame: pd.DataFrame, tell: Tell) -> pd.Series:
        low = -np.inf if self.low is None else self.low
        return numbers_of(frame, self.column).between(low, np.inf if self.high is None else self.high)


@dataclass(frozen=True)
class KeepLevels(Filter):
    column: str
    levels: tuple[str, ...]

    def describe(self) -> str:
        among = "one of " if len(self.levels) > 1 else ""
        return f"Keep rows where {quoted(self.column)} is {among}{quoted_list(self.levels) or 'nothing'}"

    def keeps(self, frame: pd.DataFrame, tell: Tell) -> pd.Series:
        column = levels_of(frame, self.column)
        _report_absent(column, self.levels, tell)
        return column.isin(self.levels)


@dataclass(frozen=True)
class KeepComplete(Filter):
    columns: tuple[str, ...]

    def describe(self) -> str:
        return f"Keep rows with no missing value in {quoted_list(self.columns)}"

    def keeps(self, frame: pd.DataFrame, tell: Tell) -> pd.Series:
        complete = pd.Series(True, index=frame.index)
        for name in self.columns:
            complete &= column_of(frame, name).notna()
        return complete
