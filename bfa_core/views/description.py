"""A paper's Table 1: every column in a few numbers, for all rows and for each group."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.cases import ORIGIN
from bfa_core.days import date_text
from bfa_core.fits.description import Cases, Kind, kind_of, tidy
from bfa_core.views.numbers import as_table, decimals_for, fixed, plain
from bfa_core.views.parts import Control, Parts, Table, words
from bfa_core.views.view import Context
from bfa_core.wording import counted
from bfa_core.work.dataset import Dataset
from bfa_core.work.rows import unit_choice
from bfa_core.work.setting import Column, declare

MOST_GROUPS, MOST_COLUMNS = 20, 100
MOST_LEVELS, COMMONEST = 15, 10  # of an unordered category with more levels, only the commonest are listed
NOTHING = "–"

BY = declare("describe.by", Column | None, label="Split by")
COLUMNS = declare("describe.columns", list[Column], label="Columns to describe")
COUNTED = declare(
    "describe.counted",
    list[Column],
    label="Numbers to count, as categories",
    help="For codes, such as 0 and 1. Other numbers get a mean and a median.",
)

type Summary = Any  # a row of the tidy table


@dataclass(frozen=True, eq=False)
class Description:
    by: str | None
    kinds: dict[str, Kind]
    overall: pd.DataFrame
    grouped: pd.DataFrame | None

    @property
    def numbers(self) -> pd.DataFrame:
        """For a download. The rows for everyone have no group."""
        if self.grouped is None:
            return self.overall
        return pd.concat([self.overall, self.grouped], ignore_index=True)[self.grouped.columns]


def _groupings(data: Dataset) -> list[str]:
    def find() -> list[str]:
        return [name for name in data.groupings if data.frame[name].nunique() <= MOST_GROUPS]

    return data.remembered("describe by", None, find)


def _usual_kinds(data: Dataset) -> dict[str, Kind]:
    def find() -> dict[str, Kind]:
        cases, ids = Cases.of(data.frame, None, data.counts), {*data.roles, *data.units}
        names = (name for name in data.usable if name != data.counts)
        return {name: kind_of(data.frame, name, ids, None, cases) for name in names}

    return data.remembered("describe kinds", None, find)


def _controls(context: Context) -> list[Control]:
    data, kinds = context.data, _usual_kinds(context.data)
    codes = [name for name, kind in kinds.items() if kind == "code"]
    return [
        context.one(BY, [None, *_groupings(data)], nothing="no groups", width=220),
        context.several(COLUMNS, list(kinds), placeholder="All columns"),
        context.several(COUNTED, list(dict.fromkeys([*codes, *data.coded])), codes, placeholder="None"),
    ]


def _all_columns(data: Dataset) -> list[str]:
    """Ids say nothing, unless they name units with several rows."""
    return [name for name, kind in _usual_kinds(data).items() if kind != "id" or name in data.units]


def described(context: Context) -> Description:
    data, (by, chosen, codes) = context.data, (one.value for one in _controls(context))
    kinds: dict[str, Kind] = {}
    for name in chosen or _all_columns(data)[:MOST_COLUMNS]:
        usual = _usual_kinds(data)[name]
        kinds[name] = "code" if name in codes else "number" if usual == "code" else usual
    kinds.pop(by, None)

    def table(by: str | None) -> pd.DataFrame:
        key = by, tuple(kinds.items())
        return data.remembered(
            "describe", key, lambda: tidy(data.frame, kinds, Cases.of(data.frame, by, data.counts))
        )

    return Description(by, kinds, table(None), None if by is None else table(by))


def table_controls(context: Context) -> list[Control]:
    return [one for one in _controls(context) if one.choice.options or one.choice.unused]


def table_one(context: Context) -> Parts:
    if not (description := described(context)).kinds:
        yield words("prompt", "Choose a column to describe.")
        return
    yield Table(
        _table(description, context),
        f"{title_of(description, context)}.",
        note=" ".join(_notes(description, context)),
        numbers=lambda: description.numbers,
    )
    if not context.settings[COLUMNS] and (count := len(_all_columns(context.data))) > MOST_COLUMNS:
        yield words(
            "notice", f"These are the first {MOST_COLUMNS} of {count:,} columns. Choose others above."
        )


def title_of(description: Description, context: Context) -> str:
    return "Descriptive statistics" + (f", by {context.names(description.by)}" if description.by else "")


def _table(description: Description, context: Context) -> pd.DataFrame:
    tables: dict[str | None, pd.DataFrame] = {None: description.overall}
    if description.grouped is not None:
        tables |= {str(group): own for group, own in description.grouped.groupby("group", sort=False)}
    by_column: dict[str, list[list[Summary]]] = {name: [[] for _ in tables] for name in description.kinds}
    for place, table in enumerate(tables.values()):
        for summary in table.rename(columns={"count": "cases"}).itertuples():
            by_column[str(summary.column)][place].append(summary)
    rows = []
    for name, summaries in by_column.items():
        title = context.names.axis(name)
        for place, cells in enumerate(_rows(name, summaries, context)):
            rows.append(["" if place else title, *cells])
    sizes = [f"{_size(own[0]):,}" for own in next(iter(by_column.values()))]
    groups = _group_titles(description.by, list(map(str, tables))[1:], context) if description.by else []
    headings = [f"{group} (n = {size})" for group, size in zip(groups, sizes[1:], strict=True)]
    return as_table(rows, ["Variable", "Statistic", f"All (N = {sizes[0]})", *headings])


def _group_titles(by: str, groups: list[str], context: Context) -> list[str]:
    """A bare 0 or "yes" would not say what the group is."""
    name = context.names(by)
    is_bare = by in context.data.numbers or {"yes", "true"} & {group.casefold() for group in groups}
    titles = [f"{name} = {group}" if is_bare else group for group in groups]
    if groups[-1].startswith("(") and groups[-1].strip("()") == "missing":
        titles[-1] = f"{name}: no value"
    return titles


def _size(summary: Summary) -> int:
    return int(summary.n + summary.missing + np.nan_to_num(summary.infinite))


def _rows(name: str, groups: Sequence[Sequence[Summary]], context: Context) -> Iterator[list[str]]:
    """`groups` holds, for all rows and then for each group, the column's summary and then its levels'."""
    summaries = [own[0] for own in groups]
    overall = summaries[0]

    def row(label: str, cell: Callable[[Summary], str]) -> list[str]:
        return [label, *(cell(one) if one.n else NOTHING for one in summaries)]

    if overall.n and overall.kind == "id":
        yield row("Different values", lambda one: fixed(one.distinct, 0))
    elif overall.n and overall.kind in ("category", "code"):
        yield from _level_rows([own[1:] for own in groups], is_ordered=name in context.data.scales)
    elif overall.n and overall.kind == "date":
        # A row each, as three dates in a cell would make every column wide.
        in_days = overall.max - overall.min >= 7 or name not in context.data.timed
        for label, statistic in {"Earliest": "min", "Median": "median", "Latest": "max"}.items():
            yield row(label, partial(_date, statistic, in_days))
    elif overall.n:
        mean, mid, end = (
            _number_text(summaries, one) for one in ((), ("q1", "median", "q3"), ("min", "max"))
        )
        yield row("Mean (SD)", lambda one: f"{mean(one.mean)} ({mean(one.sd) if one.n > 1 else NOTHING})")
        yield row("Median [Q1, Q3]", lambda one: f"{mid(one.median)} [{mid(one.q1)}, {mid(one.q3)}]")
        yield row("Range", lambda one: f"{end(one.min)} to {end(one.max)}")
    if overall.missing:
        yield ["n (missing)", *(f"{one.n:,} ({one.missing:,})" for one in summaries)]
    if overall.infinite > 0:
        yield ["Infinite, left out", *(fixed(one.infinite, 0) for one in summaries)]


def _level_rows(groups: Sequence[Sequence[Summary]], is_ordered: bool) -> Iterator[list[str]]:
    def row(label: str, places: Sequence[int]) -> list[str]:
        return [label, *(_share(sum(own[place].cases for place in places), own[0].n) for own in groups)]

    levels = groups[0]
    listed, others = list(range(len(levels))), list[int]()
    if len(levels) > MOST_LEVELS and not is_ordered:
        listed.sort(key=lambda place: -levels[place].cases)
        listed, others = listed[:COMMONEST], listed[COMMONEST:]
    yield from (row(f"{levels[place].level}, n (%)", [place]) for place in listed)
    if others:
        yield row(f"{len(others):,} others, n (%)", others)


def _share(count: float, of: int) -> str:
    if not of:
        return NOTHING
    percent = fixed(100 * count / of, 1)
    # Rounding must not make a few look like none, or nearly all like all.
    bounds = {"0.0": "< 0.1", "100.0": "> 99.9"} if 0 < count < of else {}
    return f"{count:,.0f} ({bounds.get(percent, percent)}%)"


def _number_text(summaries: Sequence[Summary], exact: Sequence[str]) -> Callable[[float], str]:
    """The `exact` statistics are values of the data, so whole numbers are not padded with zeros."""
    overall = summaries[0]
    if overall.min == overall.max:
        return partial(plain, digits=8)
    # A few wild values inflate the SD, and would leave the median with no digits.
    most = decimals_for(min(overall.sd, overall.q3 - overall.q1 or np.inf)) + 1
    shown = [getattr(one, name) for one in summaries if one.n for name in exact]
    enough = (few for few in range(min(most, 8)) if all(round(one, few) == round(one, most) for one in shown))
    return partial(fixed, decimals=next(enough, most) if exact else most)


def _date(statistic: str, in_days: bool, summary: Summary) -> str:
    days = getattr(summary, statistic)
    return date_text(np.floor(days) if in_days else days)


def _notes(description: Description, context: Context) -> Iterator[str]:
    data, names, kinds = context.data, context.names, set(description.kinds.values())
    for unit in unit_choice(data, context.settings, (), data.units).value[:1]:
        count = data.remembered("unit count", unit, data.frame[unit].nunique)
        yield (
            f"These numbers count rows, and rows repeat: {counted(len(data.frame), 'row')} come from "
            f"{count:,} different values of {names(unit)}."
        )
    if data.counts or ORIGIN in data.frame.attrs:
        yield "Each row of the file counts as many times as it has cases."
    if "number" in kinds:
        yield "Q1 and Q3 are the quartiles."
    if kinds & {"category", "code"} and description.overall["missing"].any():
        yield "Percentages are of the values that are not missing."
