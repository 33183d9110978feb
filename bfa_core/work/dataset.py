"""One data set as the pages see it: the file, how it was read and prepared, and its results so far."""

import secrets
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from bfa_core.cases import ORIGIN
from bfa_core.errors import InputError
from bfa_core.intake import (
    AsCategory,
    AsNumber,
    CountCases,
    NumberLevels,
    Prepared,
    RenameColumn,
    Reshape,
    Step,
    Table,
    ToLong,
    prepare,
    read_table,
)
from bfa_core.intake.scales import scale_numbers
from bfa_core.intake.units import unit_in
from bfa_core.models.columns import holds_numbers, level_name, row_name
from bfa_core.models.units import plain_units
from bfa_core.work.column_uses import Use, uses_of
from bfa_core.work.memo import Memo

LARGE_FILE = 5 * 2**20
LONGEST_LABEL = 40
MAX_CODES = 12  # a number column with at most this many values may be a coded category

# Reading needs several times the file's size, so large files take turns. They never wait for a fit.
_large_reading = threading.BoundedSemaphore(2)


def turn_to_read(content: bytes) -> AbstractContextManager:
    return _large_reading if len(content) > LARGE_FILE else nullcontext()


@dataclass(frozen=True, eq=False)
class Dataset:
    """Any change makes a new Dataset with no results, so a result cannot outlive its data."""

    content: bytes
    options: Mapping[str, Any]
    table: Table
    steps: tuple[Step, ...]
    prepared: Prepared
    stacked_by: tuple[str, ...] = ()  # units that one analysis made, and so must allow for
    _memo: Memo = field(default_factory=Memo, init=False)
    token: str = field(
        default_factory=lambda: secrets.token_hex(4), init=False
    )  # for the forms drawn from it

    @classmethod
    def read(cls, name: str, content: bytes, steps: tuple[Step, ...] = (), **options: Any) -> Self:
        with turn_to_read(content):
            table = read_table(content, name=name, **options)
        return cls(content, options, table, steps, prepare(table.frame, steps))

    def reread(self, **changed: Any) -> Self:
        return self.read(self.table.name, self.content, self.steps, **{**self.options, **changed})

    def with_steps(self, steps: tuple[Step, ...]) -> Self:
        return replace(self, steps=steps, prepared=prepare(self.table.frame, steps))

    def extended(self, steps: tuple[Step, ...]) -> Self:
        """With steps that one analysis takes for itself."""
        units = tuple(step.unit for step in steps if isinstance(step, ToLong))

        if not steps:
            return self
        return self.remembered(
            "extended", steps, lambda: replace(self.with_steps(self.steps + steps), stacked_by=units)
        )

    @property
    def frame(self) -> pd.DataFrame:
        return self.prepared.frame

    @cached_property
    def size(self) -> int:
        """Roughly the bytes that it holds: the file, and the table before and after preparation."""
        return len(self.content) + sum(
            int(frame.memory_usage().sum()) for frame in (self.table.frame, self.frame)
        )

    @cached_property
    def rows_id(self) -> str:
        """Stays the same for as long as a row's number means the same row of the file."""
        used, aside = self.table.format, [one.line for one in self.table.set_aside]
        shapes = [step.numbering for step in self.steps if isinstance(step, Reshape)]
        shapes += [
            (rows,)
            for step, rows in zip(self.steps, self.prepared.rows_after, strict=True)
            if isinstance(step, CountCases)
        ]
        facts = (used.sheet, used.header, len(self.table.frame), aside, *shapes)
        return f"{zlib.crc32(repr(facts).encode()):x}"

    @cached_property
    def counts(self) -> str | None:
        """The column that counts cases, if they are too many to have a row each."""
        name = None
        for step in self.steps:
            if isinstance(step, CountCases):
                name = step.column
            elif isinstance(step, RenameColumn) and step.column == name:
                name = step.name
        return name if name in self.frame and ORIGIN not in self.frame.attrs else None

    def require_row_per_case(self) -> None:
        if self.counts:
            raise InputError(
                f"The rows stand for {self.frame[self.counts].sum():,.0f} cases, which is too many for this "
                "model. On Categorical, a table of one category against another can use them all. For a "
                "model, undo the counting on the Data page, and give successes and failures as two columns."
            )

    def forget_results(self) -> None:
        self._memo.clear()

    def remembered[T](self, kind: str, key: Hashable, compute: Callable[[], T]) -> T:
        """A recent result of this kind, or a new one. `key` must name every input but the data."""
        return self._memo.get(kind, key, compute)

    @cached_property
    def usable(self) -> list[str]:
        """The columns with no open question."""
        blocked = set(self.table.blocked)
        for step, made in zip(self.steps, self.prepared.made, strict=True):
            if isinstance(step, RenameColumn) and step.column in blocked:
                blocked.add(step.name)
            elif isinstance(step, Reshape) and blocked & {step.unit, *step.factors, *step.measured}:
                blocked.update(made)
        return [name for name in self.frame.columns if name not in blocked]

    @cached_property
    def roles(self) -> dict[str, str]:
        """Ids and dates, unless the visitor has said what kind of column they are."""
        roles: dict[str, str] = dict(self.table.roles)
        for step, made in zip(self.steps, self.prepared.made, strict=True):
            if isinstance(step, AsNumber | AsCategory | NumberLevels):
                roles.pop(step.column, None)
            elif isinstance(step, RenameColumn) and step.column in roles:
                roles[step.name] = roles.pop(step.column)
            elif isinstance(step, Reshape):
                roles = _reshaped_roles(roles, step, made)
            elif isinstance(step, CountCases):
                # A category has each level once in a frequency table, and so looked like an id.
                roles = {name: role for name, role in roles.items() if role != "id" or name in self.units}
        return {name: role for name, role in roles.items() if name in self.frame.columns}

    @cached_property
    def measures(self) -> list[str]:
        return [
            name
            for name in self.usable
            if name not in (*self.roles, self.counts) and holds_numbers(self.frame[name])
        ]

    @cached_property
    def dates(self) -> list[str]:
        return [name for name in self.usable if pd.api.types.is_datetime64_any_dtype(self.frame[name])]

    @cached_property
    def timed(self) -> list[str]:
        """The dates that have a time of day."""
        return [name for name in self.dates if not self.frame[name].dt.normalize().equals(self.frame[name])]

    @property
    def numbers(self) -> list[str]:
        """Dates count too, in days."""
        return self.measures + self.dates

    @cached_property
    def categories(self) -> list[str]:
        excluded = {*self.roles, *self.numbers, self.counts}
        return [name for name in self.usable if name not in excluded]

    @cached_property
    def scales(self) -> list[str]:
        """The categories that have an order."""
        return [name for name in self.categories if scale_numbers(self.frame[name])]

    @property
    def correlatable(self) -> list[str]:
        return self.numbers + self.scales

    @cached_property
    def coded(self) -> list[str]:
        """Number columns that may be codes for categories."""
        return [name for name in self.measures if _looks_coded(self.frame[name])]

    @property
    def variables(self) -> list[str]:
        return self.measures + self.categories + self.dates

    @cached_property
    def units(self) -> list[str]:
        """The columns that plainly name repeated units."""
        return plain_units(self.frame[self.usable])

    def but_units(self, names: list[str]) -> list[str]:
        """With the units last, since they are seldom analysed."""
        return sorted(names, key=self.units.__contains__)

    @cached_property
    def uses(self) -> dict[str, Use]:
        """What each of the variables is good for, in the table's order."""
        variables = set(self.variables)
        uses = uses_of(self.frame, [name for name in self.frame.columns if name in variables])
        return uses | {name: Use.NONE for name in self.units if name in uses}

    @property
    def groupings(self) -> list[str]:
        return self.categories + self.coded

    @cached_property
    def label_column(self) -> str | None:
        """The column that best names a row: an id, in words if there is one."""
        ids = [name for name, role in self.roles.items() if role == "id"]
        in_words = [name for name in ids if not holds_numbers(self.frame[name])]
        return next(iter(in_words + ids), None)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The labels of an SPSS or Stata file that can serve as names. A column that is renamed has none."""
        if self.table.format.kind not in ("spss", "stata"):
            return {}
        renamed = {step.column for step in self.steps if isinstance(step, RenameColumn)}
        labels = {name: " ".join(label.split()) for name, label in self.table.labels.items()}
        uses = Counter([*labels.values(), *self.frame.columns])
        return {
            name: label
            for name, label in labels.items()
            if name not in renamed and uses[label] == 1 and _reads_as_name(label)
        }

    @cached_property
    def number_units(self) -> dict[str, str]:
        """What the numbers count, where the file or a step says so."""
        below = {name: unit for name, label in self.table.labels.items() if (unit := unit_in(label))}
        units = below | dict(self.table.units)
        for step in self.steps:
            if isinstance(step, RenameColumn) and step.column in units:
                units[step.name] = units.pop(step.column)
            elif isinstance(step, AsNumber) and step.since:
                units[step.column] = f"days since {step.since}"
        return units

    def name_rows(self, rows: pd.Index, by: str | None = None) -> list[str]:
        by = by or self.label_column
        if by is None:
            return [row_name(row) for row in rows]
        labels = self.frame[by].loc[rows]
        return [
            row_name(row) if gap else f"{level_name(label)} ({row_name(row)})"
            for row, label, gap in zip(rows, labels, labels.isna(), strict=True)
        ]


def _reshaped_roles(roles: dict[str, str], step: Reshape, made: tuple[str, ...]) -> dict[str, str]:
    kept = {name: role for name, role in roles.items() if name not in (*step.measured, *made)}
    if all(roles.get(name) == "date" for name in step.measured):
        kept |= {name: "date" for name in made if name not in step.factors}
    return kept | {step.unit: roles.get(step.unit, "id")}


def _reads_as_name(label: str) -> bool:
    """A survey's question, or a note on the coding, would not fit into a sentence."""
    return 0 < len(label) <= LONGEST_LABEL and not ({"?", "="} & set(label) or unit_in(label))


def _looks_coded(values: pd.Series) -> bool:
    if values.iloc[:500].nunique() > MAX_CODES:
        return False
    levels = values.dropna().unique()
    # Fractions may be the doses of a design, but only if each comes up again and again.
    repeats = 2 if (levels % 1 == 0).all() else 4
    return bool(len(levels) <= MAX_CODES and repeats * len(levels) <= len(values))
