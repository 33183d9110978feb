"""The same variables, on the rows that overlap."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bfa_core.arrays import Mask
from bfa_core.models.columns import Rows
from bfa_core.models.imputed_rows import Filled, ImputedRows
from bfa_core.models.variables import Category, Column, Numeric, Variables, numeric_column


def only_rows(variables: Variables, keep: Mask) -> Variables:
    """A column may be constant on them."""
    columns, time = {name: _cut(one, keep) for name, one in variables.columns.items()}, variables.time
    return replace(
        variables,
        columns=columns,
        rows=_cut_rows(variables, columns, keep),
        units=tuple(_cut_category(unit, keep) for unit in variables.units),
        possible_units={name: codes[keep] for name, codes in variables.possible_units.items()},
        time=time and time._replace(values=time.values[keep]),
    )


def is_constant(column: Column) -> bool:
    return column.range[0] == column.range[1] if isinstance(column, Numeric) else len(column.levels) == 1


def _cut_rows(variables: Variables, columns: Mapping[str, Column], keep: Mask) -> Rows:
    rows, filled, apart = variables.rows, {}, int((~keep).sum())
    for name, (places, values) in rows.filled.items() if isinstance(rows, ImputedRows) else ():
        places, values = (np.cumsum(keep) - 1)[places[keep[places]]], values[:, keep[places]]
        if isinstance(was := variables.columns[name], Category) and isinstance(
            now := columns[name], Category
        ):
            codes = pd.Index(now.levels).get_indexer(pd.Index(was.levels))[values]
            values = np.where(codes < 0, now.codes[places], codes)  # a level that these rows lack
        if len(places):
            filled[name] = Filled(places, values)
    if isinstance(rows, ImputedRows) and filled:
        return replace(rows, used=rows.used[keep], apart=apart, filled=filled)
    return Rows(rows.used[keep], rows.total, rows.missing, origin=rows.origin, apart=apart)


def _cut(column: Column, keep: Mask) -> Column:
    if isinstance(column, Numeric):
        return numeric_column(column.name, column.values[keep], column.standardised, may_be_constant=True)
    return _cut_category(column, keep)


def _cut_category(category: Category, keep: Mask) -> Category:
    codes, present = pd.factorize(category.codes[keep])
    levels = tuple(category.levels[code] for code in np.asarray(present))
    shown = tuple(filter(set(levels).__contains__, category.shown))
    return replace(category, codes=codes, levels=levels, shown=shown)
