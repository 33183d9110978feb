"""Rows that the user has chosen to leave out of a correlation."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.arrays import Mask
from bfa_core.errors import InputError
from bfa_core.models.columns import Rows, are_copies, places_of
from bfa_core.wording import mention, phrase

type Labels = Iterable[Hashable]


@dataclass(frozen=True)
class RowsAfterExclusion(Rows):
    excluded: pd.DataFrame  # the x and y of complete rows that were left out by choice

    def __str__(self) -> str:
        count = len(self.excluded)
        text = f"{len(self.used):,} of {self.total:,} rows were used; {count:,} "
        text += f"{'was' if count == 1 else 'were'} excluded by choice"
        rest = f", and the rest have missing values ({mention(self.gaps)})" if self.missing else ""
        return phrase(f"{text}{rest}.")


def rows_labelled(frame: pd.DataFrame, exclude: Labels) -> Mask:
    """Which rows the index labels name. Each label must name exactly one, or the cases of one."""
    if isinstance(exclude, str) or not np.iterable(exclude):
        raise InputError(f"exclude must be a list of the data's index labels, not {exclude!r}.")
    labels = list(exclude)
    if any(isinstance(label, bool | np.bool_) for label in labels):
        raise InputError("exclude takes index labels, not True and False. Use frame.index[mask].")
    named, index = np.zeros(len(frame), dtype=bool), frame.index.to_flat_index()
    for label in labels:
        places = places_of(index, label)
        if not len(places):
            raise InputError(f"There is no row labelled {label!r} to exclude. Use the data's index labels.")
        if not are_copies(frame.iloc[places]):
            raise InputError(
                "Several rows share a label that is to be excluded. Give each row its own label."
            )
        named[places] = True
    return named
