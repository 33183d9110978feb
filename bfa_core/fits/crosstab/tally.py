"""From rows to counts: one table, or one for each unit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from bfa_core.arrays import Floats, Integers
from bfa_core.cases import checked_counts
from bfa_core.errors import InputError, as_sentence
from bfa_core.fits.crosstab.association import Dependence, dependence_of, independent_rows
from bfa_core.models.columns import Rows, categories, complete_rows
from bfa_core.models.counts import counts_column
from bfa_core.models.units import MIN_UNITS, Clusters
from bfa_core.wording import mention, phrase, quoted

MAX_LEVELS = 60
MAX_CELLS = 1500
# More units than this are dealt into this many groups, which are as independent as the units are.
MAX_TABLES = 500
CLEAR_INFLATION, CLEAR_P = 1.5, 0.001


@dataclass(frozen=True, eq=False)
class Tally:
    levels: tuple[pd.Index, pd.Index]  # each named after its column
    tables: Floats
    dependence: Dependence
    rows: Rows
    unit: str | None = None
    units: int = 0
    passed_over: tuple[str, ...] = ()  # groupings that matter less than `unit`
    possible_units: tuple[str, ...] = ()

    @property
    def table(self) -> Floats:
        return self.tables.sum(axis=0)


def tally(frame: pd.DataFrame, a: str, b: str, counts: str | None, clusters: Clusters) -> Tally:
    coded = {name: categories(frame, name) for name in (a, b)}
    if len(coded) < 2:
        raise InputError(f"A table needs two different columns, not {quoted(a)} twice.")
    named, possible = clusters.columns(frame, [a, b, counts])
    units = {name: categories(frame, name)[0] for name in named}
    gaps = {name: codes < 0 for name, (codes, _) in coded.items()} | {n: c < 0 for n, c in units.items()}
    weights = np.ones(len(frame))
    if counts is not None:
        values = counts_column(frame, counts, [a, b])
        with as_sentence():
            weights = checked_counts(values)
        gaps[counts] = np.isnan(weights)
    keep, rows = complete_rows(frame, gaps, 2)
    if counts is not None:
        origin = phrase(f"By {quoted(mention(counts))}, they stand for {weights[keep].sum():,.0f} cases.")
        rows, keep = replace(rows, origin=origin), keep & (weights > 0)
    (first, first_levels), (second, second_levels) = (
        _present(name, codes[keep], levels) for name, (codes, levels) in coded.items()
    )
    shape, weights = (len(first_levels), len(second_levels)), weights[keep]
    if (size := shape[0] * shape[1]) > MAX_CELLS:
        raise InputError(
            f"The table would have {size:,} cells, and the limit is {MAX_CELLS:,}. Merge levels."
        )

    def tables_by(codes: Integers) -> Floats:
        codes = pd.factorize(codes)[0] % MAX_TABLES
        cells = codes * size + first * shape[1] + second
        return np.bincount(cells, weights, size * (codes.max() + 1)).reshape(-1, *shape)

    whole = tables_by(np.zeros_like(first))
    result = Tally((first_levels, second_levels), whole, independent_rows(whole[0]), rows)
    grouped = []
    for name, codes in units.items():
        if (count := len(np.unique(codes[keep]))) < MIN_UNITS:
            raise InputError(f"{quoted(name)} has too few units to group the rows by: it needs {MIN_UNITS}.")
        if count < weights.sum():
            tables = tables_by(codes[keep])
            grouped.append(
                replace(result, tables=tables, dependence=dependence_of(tables), unit=name, units=count)
            )
    if not grouped:
        alike = [name for name, codes in possible.items() if _are_alike(tables_by(codes[keep]))]
        return replace(result, possible_units=tuple(alike))
    strongest = max(grouped, key=lambda one: one.dependence.inflation)
    return replace(strongest, passed_over=tuple(str(one.unit) for one in grouped if one is not strongest))


def _present(name: str, codes: Integers, levels: tuple[str, ...]) -> tuple[Integers, pd.Index]:
    codes, present = pd.factorize(codes, sort=True)
    if len(present) < 2:
        raise InputError(
            f"{quoted(name)} has fewer than two levels in the usable rows, so there is nothing to compare. "
            "Choose another column, or undo a filter."
        )
    if len(present) > MAX_LEVELS:
        raise InputError(
            f"{quoted(name)} has {len(present):,} different values, and a table takes at most {MAX_LEVELS}. "
            "Choose a category, or merge levels on the Data page."
        )
    return codes, pd.Index([levels[one] for one in present], name=name)


def _are_alike(tables: Floats) -> bool:
    """Whether taking these for units would clearly widen the result."""
    if len(tables) < MIN_UNITS:
        return False
    dependence = dependence_of(tables)
    df = dependence.df * dependence.unit_df
    return bool(dependence.inflation > max(CLEAR_INFLATION, stats.chi2.isf(CLEAR_P, df) / df))
