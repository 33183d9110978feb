"""Tables whose rows hold counts: of cases, or of successes and failures."""

from collections.abc import Iterable, Mapping

import pandas as pd

from bfa_core.cases import one_row_per_case
from bfa_core.errors import InputError, as_sentence
from bfa_core.models.columns import column, numbers
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.families.counted import whole_numbers
from bfa_core.models.outcome import require_numbers
from bfa_core.models.units import ClusterChoice, Clusters, plain_units
from bfa_core.models.variables import Column, Numeric, numeric_column
from bfa_core.wording import mention, phrase, quoted


def as_cases(
    frame: pd.DataFrame, counts: str | None, modelled: Iterable[object], clusters: ClusterChoice = ()
) -> pd.DataFrame:
    """The table with one row for each case. `modelled` and `clusters` name the columns that are used."""
    if counts is None:
        return frame
    names = Clusters.of(clusters).names
    used = [*modelled, *(() if isinstance(names, str) else names)]
    values = counts_column(frame, counts, used)
    labels = [name for name in row_labels(frame) if name != counts and name not in used]
    with as_sentence():
        return one_row_per_case(frame.drop(columns=labels), values)


def counts_column(frame: pd.DataFrame, counts: str, used: Iterable[object]) -> pd.Series:
    values = column(frame, counts)
    if counts in list(used):
        raise InputError(f"{quoted(counts)} counts the cases, so it cannot also be in the model.")
    return values


def row_labels(frame: pd.DataFrame) -> list[str]:
    """Ids that only name the rows. Once rows are repeated, they would pass for repeatedly measured units."""
    twice = frame.iloc[[*range(min(len(frame), 5000))] * 2]
    return [name for name in plain_units(twice) if frame[name].dropna().is_unique]


def with_any_trial(frame: pd.DataFrame, outcomes: Mapping[str, OutcomeChoice]) -> pd.DataFrame:
    """A row with no success and no failure stands for nobody."""
    for name, choice in outcomes.items():
        if choice.size_is_failures and choice.size is not None:
            frame = frame[(numbers(frame, name) != 0) | (numbers(frame, choice.size) != 0)]
    return frame


def trials_of(successes: Column, failures: Numeric) -> Numeric:
    total = whole_numbers(require_numbers(successes)) + whole_numbers(failures)
    name = phrase(f"{mention(successes.name)} + {mention(failures.name)}")
    return numeric_column(name, total, failures.standardised, may_be_constant=True)
