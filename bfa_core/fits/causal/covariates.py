"""Columns as a small matrix, for the quick regressions that check a what-if."""

from collections.abc import Sequence

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.models.variables import Category, Column

MAX_LEVELS = 40  # rarer ones count as one
MAX_ROWS = 20_000
FURTHEST_SQUARED = 4  # in SDs, so that one wild row cannot decide a bend


def basis(column: Column, rows: Integers, bent: bool = True) -> Floats:
    """Over (rows, terms). A number has its square too, and a category leaves out its commonest level."""
    if isinstance(column, Category):
        common = np.argsort([-count for count in column.counts.values()], kind="stable")
        return 1.0 * (column.codes[rows, None] == common[1:MAX_LEVELS])
    standard = (column.values[rows] - column.mean) / column.sd
    if column.two_valued or not bent:
        return standard[:, None]
    return np.column_stack([standard, (np.minimum(standard**2, FURTHEST_SQUARED**2) - 1) / 2])


def matrix(columns: Sequence[Column], rows: Integers, bent: bool = True) -> Floats:
    """With an intercept first."""
    return np.column_stack([np.ones(len(rows)), *(basis(one, rows, bent) for one in columns)])


def can_afford_bends(columns: Sequence[Column], rows: int) -> bool:
    return rows >= 30 * len(columns)


def at_most(rows: Integers, count: int = MAX_ROWS) -> Integers:
    return (
        rows if len(rows) <= count else np.sort(np.random.default_rng(0).choice(rows, count, replace=False))
    )
