"""From a table with gaps to a model's columns, with several ways of filling each gap."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.models.columns import column
from bfa_core.models.imputation.chain import completions
from bfa_core.models.imputation.conditional import Variable, with_derived
from bfa_core.models.imputation.helpers import helping_columns
from bfa_core.models.imputation.plan import Shape, conditionals_for, within_units
from bfa_core.models.imputed_rows import CannotImpute, Filled, ImputedRows
from bfa_core.models.model import RegressionModel
from bfa_core.models.pooling import usable_units
from bfa_core.models.variables import Category, Column, Numeric, Variables
from bfa_core.wording import quoted

TABLES, TABLES_IF_SLOW, SLOW_ROWS = 40, 20, 5000
MAX_ROWS, MAX_LEVELS, MAX_COEFFICIENTS, MIN_SEEN = 300_000, 20, 200, 10

type Settle = Callable[[Variables], Mapping[str, RegressionModel]]


def imputed_variables(
    frame: pd.DataFrame,
    names: Sequence[str],
    take: Callable[[pd.DataFrame], Variables],
    settle: Settle,
    seed: int,
    progress: Callable[[float, str], None],
) -> Variables:
    """`names` may be filled in. `take` takes complete rows, and `settle` gives each outcome's model."""
    gaps = {name: gap for name in names if (gap := column(frame, name).isna().to_numpy()).any()}
    if not gaps:
        return take(frame)
    if len(frame) > MAX_ROWS:
        raise CannotImpute(
            f"Missing values can be imputed in up to {MAX_ROWS:,} rows. Drop the incomplete ones."
        )
    rng, numbered = np.random.default_rng([seed, 2]), frame.reset_index(drop=True)
    rough = take(_roughly_filled(numbered, gaps, rng))
    kept = rough.rows.used.to_numpy()
    units = usable_units(rough, [])
    own = [_with_gaps(one, gaps[name][kept] if name in gaps else None) for name, one in rough.columns.items()]
    if not (incomplete := [one for one in own if len(one.gaps)]):
        return take(frame)
    for one in incomplete:
        _require_enough(one)
    # Only the complete rows show the outcomes' true shapes. If they are too few, the stated ones must do.
    models, pilots = settle(rough), {}
    with suppress(InputError):
        pilots = dict(settle(take(frame)))
    _require_suitable([*models.values(), *pilots.values()], own)
    shapes = {
        name: Shape.of(one, pilots.get(name, one), rough.forms.finds_interactions)
        for name, one in models.items()
    }
    found = {one.column.name: one for pilot in pilots.values() for one in pilot.design.derived}
    derived = [
        one for one in found.values() if all(isinstance(rough.columns[s.name], Numeric) for s in one.sources)
    ]
    used = [*rough.columns, *(one.name for one in rough.units)]
    helpers = helping_columns(numbered.iloc[kept], incomplete, used)
    variables = [within_units(one, units) for one in (*helpers, *own)]
    count = TABLES_IF_SLOW if units or len(kept) > SLOW_ROWS else TABLES
    chain = completions(variables, conditionals_for(variables, shapes, units, derived), count, rng, progress)
    drawn = [[with_derived(state, derived)[one.name][one.gaps] for one in incomplete] for state in chain]
    tables = _most_typical_first(dict(zip(incomplete, map(np.array, zip(*drawn, strict=True)), strict=True)))
    columns, filled = dict(rough.columns), {}
    for one, values in tables.items():
        columns[one.name], filled[one.name] = _completed(columns[one.name], Filled(one.gaps, values))
    rows = ImputedRows(
        frame.index[kept],
        rough.rows.total,
        rough.rows.missing,
        filled,
        tuple(one.name for one in helpers),
        origin=rough.rows.origin,
    )
    return replace(rough, columns=columns, rows=rows)


def _roughly_filled(frame: pd.DataFrame, gaps: Mapping[str, np.ndarray], rng: Generator) -> pd.DataFrame:
    """With other rows' values, only so that no row is dropped for these gaps."""
    frame = frame.copy(deep=False)
    for name, gap in gaps.items():
        if not gap.all():
            places = np.arange(len(frame))
            places[gap] = rng.choice(places[~gap], gap.sum())
            frame[name] = frame[name].iloc[places].set_axis(frame.index)
    return frame


def _with_gaps(taken: Column, gap: np.ndarray | None) -> Variable:
    values = taken.observed(slice(None))[0].astype(float)
    if gap is not None:
        values[gap] = np.nan
    return Variable(taken.name, values, len(taken.levels) if isinstance(taken, Category) else 0)


def _require_enough(one: Variable) -> None:
    if len(one.seen) < MIN_SEEN or not np.ptp(one.seen) or len(np.unique(one.seen)) < one.levels:
        raise CannotImpute(
            f"{quoted(one.name)} has too few values to impute the rest from: it needs {MIN_SEEN} "
            "that vary. Leave it out, or drop the incomplete rows."
        )
    if one.levels > MAX_LEVELS:
        raise CannotImpute(
            f"{quoted(one.name)} has {one.levels:,} levels, and at most {MAX_LEVELS} can be imputed. Merge "
            "some, or keep only the rows that have it."
        )


def _require_suitable(models: Sequence[RegressionModel], variables: Sequence[Variable]) -> None:
    if serial := next((one.serial for one in models if one.serial), None):
        raise CannotImpute(
            f"Imputation cannot allow for the order of {quoted(serial.time)}. Drop the incomplete "
            "rows, which the model of a series can bridge, or choose no time column."
        )
    if (
        max([sum(max(one.levels, 1) for one in variables), *(one.design.size for one in models)])
        > MAX_COEFFICIENTS
    ):
        raise CannotImpute(
            f"Missing values can be imputed for up to {MAX_COEFFICIENTS} coefficients. Use a smaller "
            "model, or drop the incomplete rows."
        )


def _most_typical_first(tables: Mapping[Variable, Floats]) -> dict[Variable, Floats]:
    """The first table settles the model, and lends its rows to averages."""
    sums = np.hstack([[one.coded(table).sum(axis=0) for table in values] for one, values in tables.items()])
    first = ((sums - sums.mean(axis=0)) ** 2).sum(axis=1).argmin()
    return {one: np.roll(values, -first, axis=0) for one, values in tables.items()}


def _completed(rough: Column, filled: Filled) -> tuple[Column, Filled]:
    values = rough.observed(slice(None))[0].copy()
    values[filled.places] = filled.values[0]
    if isinstance(rough, Numeric):
        return replace(rough, values=values, mean=float(values.mean()), sd=float(values.std(ddof=1))), filled
    # Levels are numbered as they first appear.
    codes, order = pd.factorize(values)
    category = replace(rough, codes=codes, levels=tuple(rough.levels[one] for one in order))
    return category, filled._replace(values=order.argsort()[filled.values.astype(np.intp)])
