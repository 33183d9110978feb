"""Means, medians, counts and missing values of a table's columns: the numbers of a paper's Table 1."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from bfa_core.arrays import Floats, Integers
from bfa_core.cases import checked_counts
from bfa_core.errors import InputError, as_sentence
from bfa_core.intake.roles import role_of
from bfa_core.intake.scales import scale_numbers
from bfa_core.models.columns import categories, column, holds_numbers, level_name, numbers
from bfa_core.models.counts import counts_column
from bfa_core.models.units import plain_units
from bfa_core.wording import quoted

type Kind = Literal["number", "code", "date", "category", "id"]
type Record = dict[str, Any]

MAX_GROUPS, MAX_LEVELS = 200, 1000
MAX_CODES, MIN_ROWS_PER_CODE = 4, 3  # a number column like this is taken for codes, whose values are counted
MAX_SITES = 12  # so few units are worth counting one by one
MIN_NAMES = 8  # so many labels that all differ name the rows
STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")
FIELDS = ("column", "kind", "group", "level", "n", "missing", *STATISTICS, "count", "percent")
FIELDS_OF_COLUMN = ("distinct", "infinite")


def describe(
    frame: pd.DataFrame,
    by: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    counts: str | None = None,
    categorical: Sequence[str] | None = None,
) -> pd.DataFrame:
    """One row for each column, followed by one for each of its levels. With `by`, that for each group.

    A column's own row has no `level`. Rows with no value of `by` are the group "(missing)".
    `counts` names a column that says how many cases each row stands for. `categorical` lists the number
    columns whose values are counted too: by default, those with at most four values that repeat.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError("The data must be a pandas DataFrame, such as read_table(path).frame.")
    cases = Cases.of(frame, by, counts)
    names = [name for name in frame.columns if name not in (by, counts)] if columns is None else columns
    names = _known(frame, "columns", names)
    codes = None if categorical is None else _known(frame, "categorical", categorical)
    ids = [name for name in names if _is_numbered_id(column(frame, name), name)]
    units = plain_units(frame.loc[:, frame.columns.isin(names)])
    return tidy(frame, {name: kind_of(frame, name, [*ids, *units], codes, cases) for name in names}, cases)


def _known(frame: pd.DataFrame, argument: str, names: Any) -> list[str]:
    if not isinstance(names, Iterable):
        raise InputError(f"{argument} must be a list of column names, not {names!r}.")
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        column(frame, name)
    return wanted


def _is_numbered_id(values: pd.Series, name: object) -> bool:
    if not holds_numbers(values) or types.is_bool_dtype(values):
        return False
    known = values.dropna().to_numpy(dtype=np.int64 if values.dtype.kind == "i" else float)
    known = known[np.isfinite(known)]
    return len(known) > 0 and role_of(pd.Series(known), str(name), row_names=False) == "id"


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows of each group, and how many cases each row stands for."""

    groups: dict[str | None, Integers | slice]  # without groups, all rows under None
    weights: Floats | None

    @classmethod
    def of(cls, frame: pd.DataFrame, by: str | None, counts: str | None) -> "Cases":
        weights = None
        if counts is not None:
            values = counts_column(frame, counts, [by])
            with as_sentence():
                weights = np.nan_to_num(checked_counts(values))
        standing = slice(None) if weights is None else np.flatnonzero(weights)
        if by is None:
            return cls({None: standing}, weights)
        codes, levels = _in_order(frame, by)
        if len(levels) > MAX_GROUPS:
            raise InputError(
                f"{quoted(by)} has {len(levels):,} different values, and the limit for groups is "
                f"{MAX_GROUPS}. Choose a category, or cut this column into bands."
            )
        unknown = "(missing)"
        while unknown in levels:
            unknown = f"({unknown})"
        rows = np.arange(len(frame))[standing]
        places = np.where(codes < 0, len(levels), codes)[rows].astype(np.uint8)
        ends = np.cumsum(np.bincount(places, minlength=len(levels) + 1))
        split = np.split(rows[np.argsort(places, kind="stable")], ends[:-1])
        return cls(
            {name: own for name, own in zip([*levels, unknown], split, strict=True) if len(own)}, weights
        )

    def each(self, values: np.ndarray) -> Iterator[tuple[str | None, np.ndarray, Floats | None]]:
        for group, rows in self.groups.items():
            yield group, values[rows], None if self.weights is None else self.weights[rows]


def kind_of(
    frame: pd.DataFrame, name: str, ids: Collection[str], codes: Collection[str] | None, cases: Cases
) -> Kind:
    """`ids` name rows or units. `codes` are the number columns to count, or None to find them."""
    values = column(frame, name)
    if types.is_datetime64_any_dtype(values):
        return "date"
    is_number = holds_numbers(values) or types.is_timedelta64_dtype(values)
    if is_number and codes is not None and name in codes:
        return "code"
    size = values.count() if cases.weights is None else cases.weights[values.notna().to_numpy()].sum()
    if name in ids:
        return "category" if _has_few_values(values, min(MAX_SITES, size // 2)) else "id"
    if is_number:
        most = min(MAX_CODES, size // MIN_ROWS_PER_CODE)
        is_code = types.is_bool_dtype(values) or (_has_few_values(values, most) and values.nunique() > 1)
        return "code" if is_code and codes is None else "number"
    distinct = values.nunique()
    return "id" if distinct > MAX_LEVELS or MIN_NAMES <= distinct == size else "category"


def _has_few_values(values: pd.Series, most: float) -> bool:
    return values.iloc[:500].nunique() <= most and values.nunique() <= most


def tidy(frame: pd.DataFrame, kinds: dict[str, Kind], cases: Cases) -> pd.DataFrame:
    records = [
        {"column": name, "kind": kind, **record}
        for name, kind in kinds.items()
        for record in _records(frame, name, kind, cases)
    ]
    table = pd.DataFrame(records, columns=[*FIELDS, *FIELDS_OF_COLUMN])
    table = table.astype(dict.fromkeys([*STATISTICS, "count", "percent", *FIELDS_OF_COLUMN], float))
    return table.drop(columns="group") if None in cases.groups else table


def _records(frame: pd.DataFrame, name: str, kind: Kind, cases: Cases) -> Iterator[Record]:
    if kind in ("category", "id"):
        yield from _of_labels(frame, name, kind, cases)
        return
    values = _amounts(frame, name)
    levels = np.unique(values[np.isfinite(values)]) if kind == "code" else np.empty(0)
    if len(levels) > MAX_LEVELS:
        raise InputError(f"{quoted(name)} has more than {MAX_LEVELS:,} values to count. Keep it as a number.")
    is_flag = types.is_bool_dtype(column(frame, name))
    labels = [str(bool(level)) if is_flag else level_name(level) for level in levels]
    for group, own, weights in cases.each(values):
        finite = np.isfinite(own)
        size = {"group": group, "n": _total(finite, weights), "missing": _total(np.isnan(own), weights)}
        infinite, own = _total(np.isinf(own), weights), own[finite]
        weights = None if weights is None else weights[finite]
        yield size | _statistics(own, weights) | {"infinite": infinite}
        if labels:
            yield from _of_levels(size, labels, np.bincount(levels.searchsorted(own), weights, len(levels)))


def _amounts(frame: pd.DataFrame, name: str) -> Floats:
    """Unlike a model, a description can live with infinite values. Dates and durations count in days."""
    values = column(frame, name)
    if types.is_datetime64_any_dtype(values):
        return numbers(frame, name)
    if types.is_timedelta64_dtype(values):
        values = values.dt.total_seconds() / 86_400
    return values.to_numpy(dtype=float, na_value=np.nan)


def _in_order(frame: pd.DataFrame, name: str) -> tuple[Integers, Sequence[str]]:
    """A worded scale runs from its lowest answer to its highest, and not by the alphabet."""
    codes, levels = categories(frame, name)
    ranks = {level_name(level): rank for level, rank in scale_numbers(column(frame, name)).items()}
    if not ranks or not ranks.keys() >= set(levels):
        return codes, levels
    order = sorted(ranks, key=ranks.__getitem__)
    return np.array([*map(order.index, levels), -1])[codes], order


def _of_labels(frame: pd.DataFrame, name: str, kind: Kind, cases: Cases) -> Iterator[Record]:
    # An id's million labels need neither names nor an order.
    codes, labels = (
        _in_order(frame, name) if kind == "category" else (pd.factorize(column(frame, name))[0], ())
    )
    for group, own, weights in cases.each(codes):
        missing, *_ = tally = np.bincount(own + 1, weights, len(labels) + 1)[: len(labels) + 1]
        size = {"group": group, "n": _total(own >= 0, weights), "missing": int(missing)}
        yield size | {"distinct": np.count_nonzero(np.bincount(own + 1)[1:])}
        yield from _of_levels(size, labels, tally[1:])


def _of_levels(size: Record, labels: Sequence[str], tally: np.ndarray) -> Iterator[Record]:
    for label, count in zip(labels, tally, strict=True):
        yield size | {
            "level": label,
            "count": count,
            "percent": 100 * count / size["n"] if size["n"] else None,
        }


def _total(which: np.ndarray, weights: Floats | None) -> int:
    return int(np.count_nonzero(which) if weights is None else weights[which].sum())


def _statistics(values: Floats, weights: Floats | None) -> Record:
    """As if each value were written out as often as its weight. Quartiles are R's default, type 7."""
    if not len(values):
        return {"distinct": 0}
    if weights is None:
        values, n = np.sort(values), float(len(values))
    else:
        order = np.argsort(values)
        values, weights, n = values[order], weights[order], weights.sum()
    distinct = 1 + np.count_nonzero(values[1:] != values[:-1])
    ranks = (n - 1) * np.linspace(0, 1, 5)
    around = np.array([np.floor(ranks), np.ceil(ranks)])
    places = around.astype(int) if weights is None else np.cumsum(weights).searchsorted(around, side="right")
    below, above = values[np.minimum(places, len(values) - 1)]
    quantiles = np.where(below == above, below, below * (1 - ranks % 1) + above * (ranks % 1))
    # Scaling by a power of two loses nothing, and keeps squares from overflowing or vanishing.
    power = np.frexp(max(-values[0], values[-1]))[1]
    scaled = np.ldexp(values, -power)
    mean = scaled[0] if distinct == 1 else np.average(scaled, weights=weights)
    variance = np.average((scaled - mean) ** 2, weights=weights) * n / (n - 1) if n > 1 else np.nan
    with np.errstate(over="ignore"):
        moments = np.ldexp([mean, np.sqrt(variance)], power)
    return dict(zip(STATISTICS, [*moments, *quantiles], strict=True)) | {"distinct": distinct}
