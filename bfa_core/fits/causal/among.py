"""The rows that an effect is averaged over."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bfa_core.arrays import Integers, Mask
from bfa_core.errors import InputError, is_number
from bfa_core.models.variables import Category, Column, Setting

type Among = Mapping[Any, Setting] | Mask | None


def rows_wanted(among: Among, n: int) -> Integers | None:
    """A mapping's keys are columns here. None stands for all rows."""
    if among is None:
        return None
    if isinstance(among, Mapping):
        kept = np.ones(n, dtype=bool)
        for column, wanted in among.items():
            kept &= _matching(column, wanted)
    elif (kept := np.asarray(among)).dtype != bool or kept.shape != (n,):
        raise InputError(
            f"`among` must map columns to values, or be one Boolean for each of the {n:,} rows used."
        )
    if not kept.any():
        raise InputError(
            "No row has those values, so there is nothing to average. Give a range, or allow more."
        )
    return None if kept.all() else np.flatnonzero(kept)


def _matching(column: Column, wanted: Setting) -> Mask:
    values = list(wanted) if isinstance(wanted, list | tuple | set) else [wanted]
    if isinstance(column, Category):
        return np.isin(column.codes, [column.position(level) for level in values])
    if (
        isinstance(wanted, tuple)
        and len(wanted) == 2
        and all(is_number(one) or one in (-np.inf, np.inf) for one in wanted)
    ):
        return (wanted[0] <= column.values) & (column.values <= wanted[1])
    return np.isin(column.values, column.set_to(values))
