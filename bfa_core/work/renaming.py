"""Carries a new name to everything that used the old one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake import NumberItems, NumberLevels, RenameColumn, RenameLevels, Score, Step
from bfa_core.intake.steps import levels_of

_BEFORE, _AFTER = r"(?:(?<=\[)|(?<= × )|(?<= \| )|(?<=, ))", r"(?=\]$| × | \| |, |=)"


@dataclass(frozen=True)
class Swap:
    """Two names trade places: those of columns, or of levels of the column `within`.

    A trade, unlike a replacement, is undone exactly by doing it again.
    """

    old: str
    new: str
    within: str | None = None
    columns: tuple[str, ...] = ()  # all the table's, to find them in a parameter's name

    def _traded(self, name: Any) -> Any:
        return self.new if name == self.old else self.old if name == self.new else name

    def column(self, name: str) -> str:
        return self._traded(name) if self.within is None else name

    def level(self, column: str, level: Any) -> Any:
        return self._traded(level) if self.within == column else level

    def parameter(self, name: str) -> str:
        """For a name such as "beta[dose | arm=drug]"."""
        if self.within is None:
            known = column_pattern([*self.columns, self.old, self.new])
            return known.sub(lambda found: self._traded(found[0]), name)
        cells = {f"{self.within}={one}": f"{self.within}={self._traded(one)}" for one in (self.old, self.new)}
        return column_pattern(list(cells)).sub(lambda found: cells[found[0]], name)

    def step(self, step: Step) -> Step:
        changed: dict[str, Any] = {}
        for field in fields(step):
            value = getattr(step, field.name)
            if field.name in ("column", "columns", "reversed", "name", "unit", "factors", "value"):
                changed[field.name] = value if self.within else self._deep(value)
            elif isinstance(value, tuple) and self.within == getattr(step, "column", ""):
                changed[field.name] = self._deep(value)
        return replace(step, **changed)

    def is_used_by(self, step: Step) -> bool:
        """Whether the step mentions the old name. Trading it with one that nothing can have shows that."""
        return replace(self, new="").step(step) != step

    def _deep(self, value: Any) -> Any:
        return tuple(map(self._deep, value)) if isinstance(value, tuple) else self._traded(value)


def column_pattern(columns: Sequence[str]) -> re.Pattern[str]:
    """Finds whole column names in a parameter's name. The longest wins, as names can hold commas."""
    names = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
    return re.compile(f"{_BEFORE}(?:{names}){_AFTER}")


def swap_of(step: Step, before: pd.DataFrame) -> Swap | None:
    """The trade of names that this step makes in this frame. A merge of levels is none."""
    if isinstance(step, RenameColumn):
        return Swap(step.column, step.name, columns=tuple(before.columns))
    if isinstance(step, RenameLevels) and len(step.names) == 1:
        old, new = step.names[0]
        if new.strip() not in levels_of(before, step.column).cat.categories:
            return Swap(old, new.strip(), step.column, tuple(before.columns))
    return None


def without_rename(swap: Swap, later: Sequence[Step]) -> tuple[tuple[Step, ...], Swap | None]:
    """The later steps once a rename is undone, and the swap that the settings still need."""
    rewritten: list[Step] = []
    for position, step in enumerate(later):
        if swap.is_used_by(step):
            raise InputError(f"A later step ({step.describe()}) uses the old name. Undo that one first.")
        if isinstance(step, NumberItems | Score) and swap.within in step.columns:
            # The items share their labels, so those of one cannot be traded.
            raise InputError(f"A later step ({step.describe()}) numbers these answers. Undo that one first.")
        rewritten.append(swap.step(step))
        if _ends_name(step, swap):
            return (*rewritten, *later[position + 1 :]), None
        if isinstance(step, RenameColumn) and step.column == swap.within:
            swap = replace(swap, within=step.name)
    return tuple(rewritten), swap


def require_merge_unused(merge: RenameLevels, later: Sequence[Step]) -> None:
    """Without the merge, a step that names the merged level would mean other rows by it."""
    column = merge.column
    for step in later:
        if any(Swap(new.strip(), "", column).is_used_by(step) for _, new in merge.names):
            raise InputError(f"A later step ({step.describe()}) uses the merged level. Undo that one first.")
        if isinstance(step, RenameColumn) and step.column == column:
            column = step.name


def _ends_name(step: Step, swap: Swap) -> bool:
    """Whether the new name is gone after this step."""
    if swap.within is None:
        return isinstance(step, RenameColumn) and step.column == swap.new
    if isinstance(step, RenameLevels):
        return step.column == swap.within and swap.new in dict(step.names)
    return isinstance(step, NumberLevels) and step.column == swap.within
