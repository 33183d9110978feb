"""The same variables, on the rows that overlap."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bfa_core.arrays import Mask
from bfa_core.models.columns import Rows
from bfa_core.models.variables import Category, Column, Numeric, Variables, numeric_column


@dataclass(frozen=True, eq=False)
class OverlappingRows(Rows):
    complete: Rows = field(kw_only=True)

    @property
    def account(self) -> str:
        of = self.complete
        lost = "" if len(of.used) == of.total else f" {of.total - len(of.used):,} more have missing values."
        return f"The {len(self.used):,} of {len(of.used):,} rows that overlap were used.{lost}"


def only_rows(variables: Variables, keep: Mask) -> Variables:
    """A column may be constant on them."""
    rows, time = variables.rows, variables.time
    return replace(
        variables,
        columns={name: _cut(one, keep) for name, one in variables.columns.items()},
        rows=OverlappingRows(rows.used[keep], rows.total, rows.missing, origin=rows.origin, complete=rows),
        units=tuple(_cut_category(unit, keep) for unit in variables.units),
        possible_units={name: codes[keep] for name, codes in variables.possible_units.items()},
        time=time and time._replace(values=time.values[keep]),
    )


def is_constant(column: Column) -> bool:
    return column.range[0] == column.range[1] if isinstance(column, Numeric) else len(column.levels) == 1


def _cut(column: Column, keep: Mask) -> Column:
    if isinstance(column, Numeric):
        return numeric_column(column.name, column.values[keep], column.standardised, may_be_constant=True)
    return _cut_category(column, keep)


def _cut_category(category: Category, keep: Mask) -> Category:
    codes, present = pd.factorize(category.codes[keep])
    levels = tuple(category.levels[code] for code in np.asarray(present))
    shown = tuple(filter(set(levels).__contains__, category.shown))
    return replace(category, codes=codes, levels=levels, shown=shown)
