"""The step to suggest for making a wide table long."""

from collections.abc import Sequence
from itertools import count

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake import ToLong
from bfa_core.intake.column_factors import read_factors
from bfa_core.models.columns import column
from bfa_core.models.units import plain_units

# Analyses recognise each of these as a unit.
UNIT_NAMES = ("ID", "Individual ID", "Subject ID", "Row ID")


def long_step_for(frame: pd.DataFrame, columns: Sequence[str]) -> ToLong:
    """Stacks these measurement columns, with the factors that their names show and in their order."""
    names = list(dict.fromkeys([columns] if isinstance(columns, str) else columns))
    if len(names) < 2:
        raise InputError("Choose two or more measurement columns to stack.")
    for name in names:
        column(frame, name)
    factors, taken = read_factors([str(name) for name in names]), set(frame.columns)
    own_id = _own_id(frame.drop(columns=names))

    def new(name: str) -> str:
        options = (name if number == 1 else f"{name} {number}" for number in count(1))
        taken.add(free := next(one for one in options if one not in taken))
        return free

    return ToLong(
        unit=own_id or new(next((one for one in UNIT_NAMES if one not in taken), UNIT_NAMES[-1])),
        factors=tuple(map(new, factors.names)),
        value=new(factors.value),
        columns=tuple(names),
        levels=factors.levels,
        makes_unit=own_id is None,
    )


def _own_id(others: pd.DataFrame) -> str | None:
    """A column that tells every row apart, and that analyses will take for a unit once it repeats."""
    units = plain_units(pd.concat([others] * 2))
    return next((name for name in units if others[name].notna().all() and others[name].is_unique), None)
