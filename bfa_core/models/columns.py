"""Take checked columns from a user's data frame, and account for every row."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api import types

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.cases import ORIGIN
from bfa_core.errors import InputError
from bfa_core.wording import mention, phrase


@dataclass(frozen=True)
class Rows:
    """Which rows an analysis used, and why it left out the others."""

    used: pd.Index
    total: int
    missing: Mapping[str, int]  # for each column that has gaps, how many
    origin: str = field(default="", kw_only=True)  # if they are the cases that a table's rows stand for
    apart: int = field(default=0, kw_only=True)  # complete, but left out of a what-if for lack of overlap

    def __str__(self) -> str:
        return phrase(" ".join(mention(one) for one in (self.account, self.origin) if one))

    def whole_among(self, places: Integers) -> Integers:
        """Of these positions among the rows used, those with no imputed value."""
        return places

    @property
    def account(self) -> str:
        if (complete := len(self.used) + self.apart) == self.total:
            told = "" if self.apart else f"All {self.total:,} rows were used."
        else:
            rest = f"the rest have missing values ({mention(self.gaps)})"
            told = f"{complete:,} of {self.total:,} rows were used; {rest}."
        kept = f"Of the {complete:,} rows, only the {len(self.used):,} most comparable were fitted."
        return phrase(f"{told} {kept}".strip() if self.apart else told)

    @property
    def gaps(self) -> str:
        return phrase(", ".join(f"{count:,} in “{mention(name)}”" for name, count in self.missing.items()))


def complete_rows(frame: pd.DataFrame, gaps: Mapping[str, Mask], at_least: int) -> tuple[Mask, Rows]:
    keep = ~np.logical_or.reduce(list(gaps.values()))
    missing = {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}
    used = frame.index[keep] if missing else frame.index
    rows = Rows(used, len(frame), missing, origin=frame.attrs.get(ORIGIN, ""))
    if len(rows.used) < at_least:
        names = " and ".join(f"“{name}”" for name in (gaps if len(gaps) <= 2 else missing or gaps))
        count = len(rows.used)
        raise InputError(
            f"At least {at_least} complete rows of {names} are needed, and there "
            f"{'is' if count == 1 else 'are'} {count}. Choose columns with more values, or add rows."
        )
    return keep, rows


def column(frame: pd.DataFrame, name: str) -> pd.Series:
    if not isinstance(frame, pd.DataFrame):
        raise InputError("The data must be a pandas DataFrame, such as read_table(path).frame.")
    if not types.is_hashable(name) or name not in frame.columns:
        known = ", ".join(f"“{other}”" for other in frame.columns[:12])
        raise InputError(f"There is no column “{name}”. The columns include {known}.")
    values = frame[name]
    if isinstance(values, pd.DataFrame):
        raise InputError(f"Several columns are named “{name}”. Give each its own name.")
    if isinstance(values.dtype, pd.ArrowDtype) and types.is_float_dtype(values):
        return values.astype(float)  # Arrow does not count NaN as missing
    if values.dtype != object:
        return values
    kind = types.infer_dtype(values)
    if kind == "integer":
        # As floats, long codes that differ in their last digits would become one level.
        with suppress(OverflowError, TypeError):
            return values.where(values.notna(), None).astype("Int64")
    if kind in ("floating", "integer", "mixed-integer-float", "decimal"):
        try:
            return values.where(values.notna(), np.nan).astype(float)
        except OverflowError:
            raise _too_extreme(name) from None
    if kind.startswith("mixed") and not all(map(types.is_hashable, values)):
        raise InputError(f"“{name}” holds lists or other collections. Give each cell a single value.")
    return values.infer_objects()


def holds_numbers(values: pd.Series) -> bool:
    return types.is_numeric_dtype(values) and not types.is_complex_dtype(values)


def numbers(frame: pd.DataFrame, name: str) -> Floats:
    """The column as floats, with NaN where a value is missing. A date is its days since 1970."""
    values = column(frame, name)
    if types.is_datetime64_any_dtype(values):
        since = pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy() - np.datetime64("1970-01-01")
        return since / np.timedelta64(1, "D")
    if not holds_numbers(values):
        raise InputError(_not_numbers(name, values))
    floats = values.to_numpy(dtype=float, na_value=np.nan)
    infinite = np.isinf(floats)
    if infinite.any():
        raise InputError(
            f"“{name}” holds infinite values ({infinite.sum():,}, the first in "
            f"{row_name(frame.index[int(infinite.argmax())])}). Correct them, or filter those rows out."
        )
    return floats


def _not_numbers(name: str, values: pd.Series) -> str:
    present = values.dropna()
    if present.empty:
        return f"“{name}” is empty. Choose a column with values."
    texts = present.head(1000).astype(str)
    words = texts[pd.to_numeric(texts, errors="coerce").isna()]
    example = (texts if words.empty else words).iloc[0]
    return (
        f"“{name}” holds text, such as “{example[:40]}”, not numbers. Choose a column of numbers, "
        "or treat this one as a number on the Data page."
    )


def categories(frame: pd.DataFrame, name: str) -> tuple[Integers, tuple[str, ...]]:
    """Each row's level as a position in the tuple of levels, or -1 where it is missing."""
    values = column(frame, name)
    if values.dtype == object:
        values = values.map(level_name, na_action="ignore")
    codes, levels = pd.factorize(values, sort=True)
    names = tuple(level_name(level) for level in levels)
    if len(set(names)) < len(names):
        # Levels are known by name, so the categories 1 and "1" are one.
        places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        return np.array([*map(places.get, names), -1])[codes], tuple(places)
    return codes, names


def level_name(level: object) -> str:
    """A code reads the same whether it was stored as 1 or as 1.0."""
    return str(int(level)) if isinstance(level, float | np.floating) and level.is_integer() else str(level)


def places_of(index: pd.Index, label: object) -> Integers:
    """The positions of the rows with this label. Part of a MultiIndex's label, or of a date, names none."""
    labels = index.to_flat_index()
    if not types.is_hashable(label) or label not in labels:
        return np.empty(0, dtype=np.intp)
    if isinstance(place := labels.get_loc(label), int):
        return np.array([place])
    places = labels.get_indexer_for(pd.Index([label], tupleize_cols=False))
    return places[places >= 0]


def are_copies(rows: pd.DataFrame) -> bool:
    """Whether there is just one row, however often it is repeated."""
    return len(rows.astype(str).drop_duplicates()) == 1


def row_name(label: object) -> str:
    """Rows are counted from 1, as people count them."""
    return f"row {label + 1}" if isinstance(label, int | np.integer) else f"row {label}"


def require_variation(name: str, values: Floats) -> None:
    low, high = float(values.min()), float(values.max())
    # Values that differ only in their last bits, such as 0.3 and 0.1 + 0.2, are one value.
    if high - low <= 4 * np.spacing(max(abs(low), abs(high))):
        raise InputError(
            f"“{name}” is constant ({low:g}) in the {len(values):,} usable rows, so it cannot be related "
            "to anything. Choose a column that varies."
        )
    if not 1e-100 < high - low < 1e100:
        raise _too_extreme(name)


def _too_extreme(name: str) -> InputError:
    return InputError(f"The values of “{name}” are too extreme to compute with. Rescale the column.")
