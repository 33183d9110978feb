"""Which columns name the units that rows belong to: people, schools, sites or items."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from bfa_core.arrays import Integers
from bfa_core.errors import InputError
from bfa_core.models.columns import column
from bfa_core.rating_words import are_ratings

type Names = str | Sequence[str]

MAX_GROUPINGS = 3
MIN_UNITS = 3
# Fewer labels than these may as well be a measured category, unless the name leaves no doubt.
MIN_UNNAMED_UNITS = 5
MIN_ITEMS, MAX_ANSWERS = 3, 11  # so many columns that share so few labels are a questionnaire's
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
    block child city class cohort company country county department district family group lab location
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


@dataclass(frozen=True)
class Clusters:
    """How rows are grouped. Each field is "auto" or a list of column names.

    names: the columns that name the units.
    slopes: the predictors whose effect differs from unit to unit.
    between: the predictors that have one slope within units and another between them.
    """

    names: Names = "auto"
    slopes: Names = "auto"
    between: Names = "auto"
    # Units that are found are only pointed out, and not used.
    only_suggests: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        for key in ("names", "slopes", "between"):
            if (names := getattr(self, key)) is None or not isinstance(names, Iterable):
                raise InputError(f'clusters must be "auto" or a list of column names, not {names!r}.')
            if not isinstance(names, str):
                object.__setattr__(self, key, tuple(names))
            elif names != "auto":
                object.__setattr__(self, key, (names,))
        if not self.is_found and len(self.names) > MAX_GROUPINGS:
            raise InputError(f"Rows can be grouped by at most {MAX_GROUPINGS} columns. Choose fewer.")

    @classmethod
    def of(cls, clusters: "ClusterChoice") -> "Clusters":
        return clusters if isinstance(clusters, Clusters) else cls(clusters)

    @property
    def is_found(self) -> bool:
        return self.names == "auto"

    def columns(
        self, frame: pd.DataFrame, modelled: Collection[object]
    ) -> tuple[list[str], dict[str, Integers]]:
        """Those to group by, and the rows' codes in those that only might be units."""
        for name in (name for some in (self.slopes, self.between) if some != "auto" for name in some):
            column(frame, name)
        if not self.is_found:
            if both := [name for name in self.names if name in modelled]:
                raise InputError(
                    f"“{both[0]}” is in the model, so it cannot also group the rows. Use it in only "
                    "one of these ways."
                )
            return list(self.names), {}
        found = list(_candidates(frame, modelled))
        used = [one.name for one in found if one.is_plain and not self.only_suggests][:MAX_GROUPINGS]
        return used, {one.name: one.codes for one in found if one.name not in used}


type ClusterChoice = Names | Clusters

INDEPENDENT_ROWS = Clusters(())


def plain_units(frame: pd.DataFrame, exclude: Collection[object] = ()) -> list[str]:
    """The columns that repeat, and are plainly units by their name or by values such as S01."""
    return [one.name for one in _candidates(frame, exclude) if one.is_plain]


def possible_units(frame: pd.DataFrame, exclude: Collection[object] = ()) -> list[str]:
    """Those and the columns that only might be units, which the user alone can settle."""
    return [one.name for one in _candidates(frame, exclude)]


def parents_of(codes: Integers, values: np.ndarray) -> np.ndarray | None:
    """The one value that each unit's rows have, or None if some unit has several."""
    parents = np.zeros(codes.max() + 1, values.dtype)
    parents[codes] = values
    return parents if (parents[codes] == values).all() else None


class _Candidate(NamedTuple):
    name: str
    codes: Integers
    is_plain: bool


def _candidates(frame: pd.DataFrame, exclude: Collection[object]) -> Iterator[_Candidate]:
    for name, values in frame.items():
        if name in exclude or _subject_of(name)[0] in _MEASURED or not _holds_labels(values):
            continue
        try:
            codes, labels = pd.factorize(values.array)
        except TypeError:  # a cell holds a list
            continue
        present = codes[codes >= 0]
        if not MIN_UNITS <= len(labels) <= len(present) / MIN_MEAN_ROWS or (frame.columns == name).sum() > 1:
            continue
        if len(labels) >= _fewest_plain_units(name, [*map(str, labels[:200])]):
            yield _Candidate(cast(str, name), codes, len(present) >= (1 - MAX_MISSING_SHARE) * len(codes))
        elif len(labels) >= MIN_UNNAMED_UNITS and (
            not _is_an_item(frame, values, labels)
            if values.dtype.kind not in "iuf"
            else _subject_of(name)[0] in _PERHAPS_UNITS or _is_designed(present)
        ):
            yield _Candidate(cast(str, name), codes, is_plain=False)


def _is_an_item(frame: pd.DataFrame, values: pd.Series, labels: Collection[object]) -> bool:
    """Those who give one answer in a questionnaire are alike in their others, but it is no unit."""
    if len(labels) > MAX_ANSWERS:
        return False
    if getattr(values.dtype, "ordered", False) or are_ratings(map(str, labels)):
        return True
    texts = frame.head(ROWS_LOOKED_AT).select_dtypes(["category", "string", "object"])
    return sum(2 * one.isin(list(labels)).sum() > len(one) for _, one in texts.items()) >= MIN_ITEMS


def _holds_labels(values: pd.Series) -> bool:
    """Text or whole numbers."""
    if values.dtype.kind != "f":
        return values.dtype.kind in "iuOU"
    first = np.asarray(values.array[:ROWS_LOOKED_AT], dtype=float)
    return not (np.floor(first) < first).any()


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


def _fewest_plain_units(name: object, labels: list[str]) -> float:
    subject, label = _subject_of(name)
    # "item1" is the answer to a question.
    if subject in _UNITS and not str(name)[-1].isdigit():
        are_words = any(len(one) > 1 and not re.search(r"\d", one) for one in labels)
        return MIN_UNNAMED_UNITS if are_words else MIN_UNITS
    if label in ("id", "identifier"):
        return MIN_UNNAMED_UNITS if subject else MIN_UNITS
    prefixes = {code[1].casefold() if (code := _CODE.fullmatch(one)) else "" for one in labels}
    are_codes = "" not in prefixes and len(prefixes) <= 3 and not prefixes & _MEASURED
    return MIN_UNNAMED_UNITS if are_codes else np.inf


def _is_designed(codes: Integers) -> bool:
    """Numbers are measurements, unless they come in runs or equally often, as a design's codes do."""
    counts = np.bincount(codes)
    return bool(1 + np.count_nonzero(np.diff(codes)) == len(counts) or counts.min() == counts.max())
