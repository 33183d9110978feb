"""How the rows with missing values differ from the complete ones, in what is known of both."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError
from bfa_core.models.columns import categories, column, numbers
from bfa_core.models.variables import is_category

MIN_ROWS, MAX_LEVELS = 3, 30
BY_CHANCE, NEGLIGIBLE_SDS = 0.05, 0.1


class Gap(NamedTuple):
    """Of a column's mean or, for a category, of the share of the level that differs most."""

    name: str
    level: str | None
    complete: float
    incomplete: float
    known: int  # how many incomplete rows have a value
    in_sds: float
    p: float  # allowing for the choice among levels

    def is_clear(self, among: int) -> bool:
        return self.p * among < BY_CHANCE and abs(self.in_sds) >= NEGLIGIBLE_SDS


def gaps_between(frame: pd.DataFrame, incomplete: Mask, names: Iterable[str]) -> list[Gap]:
    """The clearest first. A column that either side hardly has is left out."""
    gaps = []
    for name in names:
        with suppress(InputError):
            if not is_category(column(frame, name)):
                each = [_gap(name, None, numbers(frame, name), incomplete)]
            elif len((coded := categories(frame, name))[1]) <= MAX_LEVELS:
                codes, levels = coded
                shares = (np.where(codes < 0, np.nan, codes == code) for code in range(len(levels)))
                each = [_gap(name, *pair, incomplete) for pair in zip(levels, shares, strict=True)]
            else:
                continue
            if found := [one for one in each if one]:
                clearest = min(found, key=lambda one: one.p)
                gaps.append(clearest._replace(p=clearest.p * (len(found) if len(found) > 2 else 1)))
    return sorted(gaps, key=lambda one: one.p)


def _gap(name: str, level: str | None, values: Floats, incomplete: Mask) -> Gap | None:
    known = ~np.isnan(values)
    kept, lost = values[known & ~incomplete], values[known & incomplete]
    if min(len(kept), len(lost)) < MIN_ROWS or np.abs(values[known]).max() > 1e100:
        return None
    if not (sd := values[known].std(ddof=1)):
        return None
    in_sds = float((lost.mean() - kept.mean()) / sd)
    p = 2 * stats.norm.sf(abs(in_sds) / np.sqrt(1 / len(kept) + 1 / len(lost)))
    return Gap(name, level, float(kept.mean()), float(lost.mean()), len(lost), in_sds, float(p))
