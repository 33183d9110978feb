"""A row that stands for several cases. Each case gets a row of its own, so no model needs to know."""

import numpy as np
import pandas as pd
from pandas.api import types

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.wording import counted, quoted

MAX_CASES, MAX_CELLS = 2_000_000, 100_000_000
LARGEST_COUNT = 1e15  # beyond it, a float cannot hold every whole number
ORIGIN = "cases"  # the key in a frame's `attrs` of the sentence that says where its rows came from


class TooManyCases(InputError):
    """The counts are sound, but add up to more rows than fit in memory."""


def checked_counts(values: pd.Series) -> Floats:
    """Whole numbers from 0 up, with NaN where the count is missing."""
    name = quoted(values.name)
    if not types.is_numeric_dtype(values) or types.is_complex_dtype(values):
        raise InputError(f"{name} does not hold numbers, so it cannot count cases. Choose another column")
    counts = values.to_numpy(dtype=float, na_value=np.nan)
    if (wrong := (counts < 0) | (counts > LARGEST_COUNT)).any():
        raise InputError(
            f"{name} holds {counts[wrong][0]:g}, which is no count of cases. Correct it, or call it missing"
        )
    if (wrong := np.abs(counts - counts.round()) > 1e-6).any():
        raise InputError(
            f"{name} holds fractions, such as {float(counts[wrong][0])!r}, and a count of cases is a whole "
            "number. Percentages and survey weights do not say how many cases were seen, so use raw counts"
        )
    if not np.nansum(counts.round()):
        raise InputError(f"{name} counts no case at all. Choose another column")
    return counts.round()


def origin_sentence(name: object, counts: Floats) -> str:
    unknown = int(np.isnan(counts).sum())
    lost = f" Left out for want of a count: {counted(unknown, 'row')}." if unknown else ""
    rows = counted(len(counts) - unknown, "row")
    return f"Each is one case: {quoted(name)} says how many each of the table's {rows} stands for.{lost}"


def one_row_per_case(frame: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """Each row as often as `values` says, under its own label and without the column of counts."""
    counts = checked_counts(values)
    most = min(MAX_CASES, MAX_CELLS // frame.shape[1])
    if (total := np.nansum(counts)) > most:
        raise TooManyCases(
            f"{quoted(values.name)} adds up to {total:,.0f} cases, and the limit for a model is {most:,}. "
            "A table of one category against another has no such limit, nor have successes out of trials"
        )
    places = np.repeat(np.arange(len(frame)), np.nan_to_num(counts).astype(np.intp))
    cases = frame.drop(columns=[values.name]).iloc[places]
    cases.attrs = {ORIGIN: origin_sentence(values.name, counts)}
    return cases
