"""Which columns name the units that rows belong to: people, schools, sites or items."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from pandas.api import types

MIN_UNITS = 3
# Fewer labels than these may as well be a measured category, unless the name leaves no doubt.
MIN_UNNAMED_UNITS = 5
MIN_MEAN_ROWS = 1.2
MAX_MISSING_SHARE = 0.1
ROWS_LOOKED_AT = 2000


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


_UNITS = _words("""
    animal baby batch brood cage chick classroom clinic cluster couple customer doctor dyad employee farm firm
    herd hospital household individual infant interviewer item judge listener litter mouse nest participant
    patient person pid plate player plot ppt pupil rat rater respondent school site speaker stimulus student
    subj subject teacher team therapist twin user village volunteer ward worker centre center
""")
_PERHAPS_UNITS = _words("""
    area block child city class cohort company country county department district family group lab location
    machine mother operator pair plant region sample state store study tank town tree unit
""")
_MEASURED = _words("""
    age answer arm category colour color condition date day diagnosis diet dose drug education ethnicity
    gender grade hour income level method month occasion period phase quarter race rating religion response
    round score season session sex size species stage status t time timepoint treatment trial type variety
    visit wave week weekday year
""")
_LABELS = _words("code id identifier label name no nr num number")
_JOINED_ID = re.compile(r"(.+?)(id|no|nr|num)")
_CODE = re.compile(r"([^\W\d_]{1,12})[ _.-]?\d+")


def plain_units(frame: pd.DataFrame, exclude: Collection[object] = ()) -> list[str]:
    """The columns that repeat, and are plainly units by their name or by values such as S01."""
    return [
        name
        for name, values in _labelling_columns(frame, exclude)
        if (fewest := _fewest_plain_units(name, values))
        and values.isna().mean() <= MAX_MISSING_SHARE
        and _repeats(values, fewest)
    ]


def possible_units(frame: pd.DataFrame, exclude: Collection[object] = ()) -> list[str]:
    """The columns that might be units. Only the user can say so."""
    return [
        name
        for name, values in _labelling_columns(frame, exclude)
        if (fewest := _fewest_possible_units(name, values)) and _repeats(values, fewest)
    ]


def _labelling_columns(frame: pd.DataFrame, exclude: Collection[object]) -> Iterator[tuple[str, pd.Series]]:
    """Those that hold text or whole numbers."""
    for name in frame.columns.drop_duplicates(keep=False):
        if name in exclude or _subject_of(name)[0] in _MEASURED:
            continue
        values = frame[name]
        first = values.head(ROWS_LOOKED_AT).dropna()
        kind = types.infer_dtype(first)
        is_whole = kind == "integer" or (kind == "floating" and bool((first.round() == first).all()))
        if len(first) and (is_whole or kind in ("string", "categorical")):
            yield name, values


def _subject_of(name: object) -> tuple[str, str]:
    """What a name is about, and the word that makes it a label: ("school", "id") for "SchoolID"."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold()) or [""]
    if (joined := _JOINED_ID.fullmatch(words[-1])) and joined[1] in _UNITS | _PERHAPS_UNITS:
        return joined[1], joined[2]
    if words[-1] in _LABELS:
        return ["", *words][-2], words[-1]
    if words[0] == "id":
        return words[-1], "id"
    # In "cost per patient" or "years at school", the last word is not what the column holds.
    return (words[-1] if len(words) == 1 or words[-1] in _MEASURED else ""), ""


def _fewest_plain_units(name: str, values: pd.Series) -> int | None:
    subject, label = _subject_of(name)
    labels = [str(one) for one in values.head(ROWS_LOOKED_AT).dropna().unique()[:200]]
    # "item1" is the answer to a question.
    if subject in _UNITS and not str(name)[-1].isdigit():
        are_words = any(len(one) > 1 and not re.search(r"\d", one) for one in labels)
        return MIN_UNNAMED_UNITS if are_words else MIN_UNITS
    if label in ("id", "identifier"):
        return MIN_UNNAMED_UNITS if subject else MIN_UNITS
    prefixes = {code[1].casefold() if (code := _CODE.fullmatch(one)) else "" for one in labels}
    are_codes = "" not in prefixes and len(prefixes) <= 3 and not prefixes & _MEASURED
    return MIN_UNNAMED_UNITS if are_codes else None


def _fewest_possible_units(name: str, values: pd.Series) -> int | None:
    if fewest := _fewest_plain_units(name, values):
        return fewest
    if not types.is_numeric_dtype(values) or _subject_of(name)[0] in _PERHAPS_UNITS:
        return MIN_UNNAMED_UNITS
    # Numbers are measurements, unless they come in runs or equally often, as a design's codes do.
    numbers = values.dropna().to_numpy(float)
    counts, runs = pd.Series(numbers).value_counts(sort=False), 1 + np.count_nonzero(np.diff(numbers))
    return MIN_UNNAMED_UNITS if runs == len(counts) or counts.min() == counts.max() else None


def _repeats(values: pd.Series, fewest: int) -> bool:
    try:
        return bool(fewest <= values.nunique() <= values.count() / MIN_MEAN_ROWS)
    except TypeError:  # a cell further down holds a list
        return False
