"""The table's other columns that say something about the missing values."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from bfa_core.errors import InputError
from bfa_core.models.columns import categories, column, numbers
from bfa_core.models.imputation.conditional import Variable
from bfa_core.models.variables import is_category

MAX_HELPERS, MAX_LEVELS, ROWS_PER_COEFFICIENT = 10, 12, 10
ROWS_LOOKED_AT = 20_000
MIN_EXPLAINED, BY_CHANCE = 0.01, 0.02
MIN_PRESENT = 0.5  # of the rows in which it is to help


def helping_columns(
    frame: pd.DataFrame, incomplete: Sequence[Variable], used: Collection[object]
) -> list[Variable]:
    """The most telling first, and no more than the rows can bear."""
    scored = []
    for name in frame.columns.drop_duplicates(keep=False):
        with suppress(InputError):
            if name not in used and (one := _variable(frame, name)):
                scored.append((max(_explained(target, one) for target in incomplete), one))
    room = min(len(one.seen) for one in incomplete) // ROWS_PER_COEFFICIENT
    chosen: list[Variable] = []
    for score, one in sorted(scored, key=lambda pair: -pair[0]):
        if score >= MIN_EXPLAINED and (size := max(one.levels - 1, 1)) <= room and len(chosen) < MAX_HELPERS:
            chosen.append(one)
            room -= size
    return chosen


def _variable(frame: pd.DataFrame, name: str) -> Variable | None:
    if is_category(column(frame, name)):
        codes, levels = categories(frame, name)
        one = Variable(name, np.where(codes < 0, np.nan, codes), len(levels))
    else:
        one = Variable(name, numbers(frame, name))
    is_usable = one.levels <= MAX_LEVELS and len(one.seen) and np.abs(one.seen).max() < 1e100
    return one if is_usable and np.ptp(one.seen) > 1e-100 else None


def _explained(target: Variable, helper: Variable) -> float:
    """The share of the target's variance, or 0 where chance could give as much."""
    if np.isnan(helper.values[target.gaps]).mean() > 1 - MIN_PRESENT:
        return 0
    rows = np.flatnonzero(~np.isnan(target.values + helper.values))
    rows = rows[:: 1 + len(rows) // ROWS_LOOKED_AT]
    if len(rows) < ROWS_PER_COEFFICIENT:
        return 0
    y, x = (coded - coded.mean(axis=0) for coded in (one.coded(one.values[rows]) for one in (target, helper)))
    share = float(((x @ np.linalg.lstsq(x, y)[0]) ** 2).sum() / ((y**2).sum() + 1e-9))
    return share if chdtrc(x.shape[1] * y.shape[1], share * y.size) < BY_CHANCE else 0
