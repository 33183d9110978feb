"""What a column is good for, judged from its name and values.

It only decides what a page starts on and what Start suggests. Every column can still be chosen.
"""

import re
from enum import Enum, auto

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.models.columns import holds_numbers

ROWS_LOOKED_AT = 5000
MAX_LEVELS = 20
MAX_LABEL_LENGTH = 60  # on average. Anything longer was typed, not chosen
MIN_PRESENT_SHARE = 0.1
FEWEST_NUMBERED = 20  # in a shorter table, 1, 2, 3 and so on may well be doses or ranks
FEWEST_UNITS = 8  # fewer may be the sorted answers on a scale


class Use(Enum):
    OUTCOME = auto()  # something that was measured or answered
    GIVEN = auto()  # set by the design, or known beforehand: a dose, an age, a group
    TIME = auto()  # never an outcome
    NONE = auto()  # an id, a postcode, a weight, a constant, free text


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CODE_ENDINGS = _words("id no nr code key ref serial identifier stratum")
_CODE_WORDS = _words("""
    zip zipcode postcode postal plz fips phone telephone tel ssn isbn iban barcode sku mrn seqno seqn idnum
    rownames rowname rownum unnamed
""")
_COORDINATES = _words("lat latitude lon long lng longitude easting northing")
_BLOCKS = _words("""
    batch block case class col column cow dog expt index inst item lot obs pair participant patient person pig
    plot rabbit record rep replicate respondent row run sample school seed seq series subject tree unit
""")
_SURVEY_WEIGHT = re.compile(
    r"(?:sampl\w*|survey|design|case|person|household|final|analysis|post ?strat\w*|freq\w*|prob\w*) ?"
    r"(?:weights?|wt|wgt)|[afip]weights?|weights|(?:psp|fin|final|samp|[dp])wgh?t|wtss\w*|(?:per|hh)wt|ipt?w"
)
_CALENDAR = _words("year yr jahr année año anno month quarter weekday date datum timestamp dob yob")
_OCCASIONS = _words("t time day week hour wave period visit session occasion trial round timepoint")
_GROUPS = _words("""
    arm category cohort cond condition country department dept diet district ethnicity gender group grp method
    race region religion sex site species state treat treatment trt type variety
""")
_BACKGROUND = _words("age education dose dosage baseline pre pretest before x se sd")
_OUTCOMES = _words("y outcome response target dv yield survived")
_EVENTS = _words("""
    count counts number num n accidents admissions arrests breaks cases children claims complaints deaths
    errors events falls goals incidents kids seizures visits
""")


def name_words(name: object) -> list[str]:
    """("school", "id") for "SchoolID" or "school_id2"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold()) or [""]


def is_named_as_outcome(name: str) -> bool:
    return name.casefold() in _OUTCOMES or name_words(name)[0] in ("outcome", "after", "post", "posttest")


def is_named_as_groups(name: str) -> bool:
    return name_words(name)[-1] in _GROUPS


def is_named_as_count(name: str) -> bool:
    return not _EVENTS.isdisjoint(name_words(name))


def counts_events(name: str, values: Floats) -> bool:
    """Whole numbers that are large and never 0, such as ozone in parts per billion, are rounded amounts."""
    if values.min() < 0 or (values % 1).any() or not values.any():
        return False
    if is_named_as_count(name):
        return True
    typical = np.median(values[values > 0])
    return bool(typical <= 30 if values.min() == 0 else values.min() == 1 and typical <= 10)


def uses_of(frame: pd.DataFrame, names: list[str]) -> dict[str, Use]:
    rows = len(frame)
    some = np.sort(np.random.default_rng(0).choice(rows, min(rows, ROWS_LOOKED_AT), replace=False))
    uses = {name: _use(name, frame[name], frame[name].iloc[some].dropna()) for name in names}
    if (first := frame.columns[0]) in uses and _names_the_rows(frame):
        uses[first] = Use.NONE
    return uses


def _names_the_rows(frame: pd.DataFrame) -> bool:
    """Whether the first column is what R or pandas wrote with no heading, perhaps read and written again."""
    first = frame.iloc[:, 0]
    if first.name == "Column 1":
        return "Column 2" not in frame
    if not re.fullmatch(r"X(?:\.\d+)?|V1", str(first.name)) or list(frame.columns) == ["X", "Y"]:
        return False
    return holds_numbers(first) and first.is_unique and not (first % 1).any() and "V2" not in frame


def _use(name: str, whole: pd.Series, seen: pd.Series) -> Use:
    if len(seen) < max(2, MIN_PRESENT_SHARE * min(len(whole), ROWS_LOOKED_AT)) or seen.nunique() < 2:
        return Use.NONE
    if pd.api.types.is_datetime64_any_dtype(seen):
        return Use.TIME
    words = name_words(name)
    if not _CODE_WORDS.isdisjoint(words):
        return Use.NONE
    if holds_numbers(seen):
        return _use_of_numbers(words, seen.to_numpy(dtype=float), len(whole))
    labels = seen.unique()
    if len(labels) > min(MAX_LEVELS, max(2, len(seen) / 1.5)):
        return Use.NONE
    if len(labels) > 7 and np.mean([len(str(label)) for label in labels]) > MAX_LABEL_LENGTH:
        return Use.NONE
    if words[-1] in _CALENDAR | _OCCASIONS - {"t"}:
        return Use.TIME
    return Use.GIVEN if words[-1] in _GROUPS | _BACKGROUND | _BLOCKS else Use.OUTCOME


def _use_of_numbers(words: list[str], values: Floats, rows: int) -> Use:
    levels, counts = np.unique(values, return_counts=True)
    are_whole, name = not (levels % 1).any(), " ".join(words)
    if _is_weight(name, values) or name in _COORDINATES:
        return Use.NONE
    is_designed = counts.min() == counts.max() > 1 or (np.diff(values) > 0).all()
    if _is_calendar(words, levels, are_whole):
        return Use.TIME
    # A "time" may be a reaction time, and "days" an absence. Those do not rise from row to row.
    mostly_rises = (np.diff(values) >= 0).mean() > 0.8
    if name.removesuffix("s") in _OCCASIONS and (is_designed or mostly_rises):
        return Use.TIME
    if name in _OCCASIONS and 3 * len(levels) <= len(values):
        return Use.TIME
    if are_whole and len(levels) > 2 and _is_code(words, levels, len(levels) == len(values)):
        return Use.NONE
    if words[0] in _BACKGROUND or words[-1] in _BACKGROUND or (words[-1] in _GROUPS and are_whole):
        return Use.GIVEN
    if are_whole and _numbers_the_rows(values, levels, rows) and "rank" not in words:
        return Use.NONE
    # Answers of yes and no can be equally many by chance, and a short list can rise by chance.
    return Use.GIVEN if is_designed and len(levels) > 2 and len(values) > 5 else Use.OUTCOME


def _is_weight(name: str, values: Floats) -> bool:
    """A survey's, that is. A plain "weight" is a body's, unless it was scaled to average 1."""
    is_scaled = name in ("weight", "wgt", "wt", "w") and values.min() >= 0 and abs(values.mean() - 1) < 0.1
    return bool(is_scaled or _SURVEY_WEIGHT.fullmatch(name))


def _is_calendar(words: list[str], levels: Floats, are_whole: bool) -> bool:
    """In "cost per year" or "oneyear", the year is not what the column holds."""
    if len(words) == 1 and words[0] in _CALENDAR:
        return True
    if words[-1] in ("date", "timestamp") or words[0] == "date":
        return True
    is_named = not _CALENDAR.isdisjoint(words)
    first, last = (1500, 2200) if is_named else (1850, 2050)
    return bool(are_whole and first <= levels[0] and levels[-1] <= last)


def _is_code(words: list[str], levels: Floats, all_differ: bool) -> bool:
    if len(words) == 1 and words[0] in _BLOCKS:
        return True
    if words[-1] in _CODE_ENDINGS or (len(words) > 1 and words[-1] in ("number", "num") and all_differ):
        return True
    # As long as a telephone number, and all as long as each other.
    return all_differ and levels[0] >= 1e7 and len(f"{levels[0]:.0f}") == len(f"{levels[-1]:.0f}")


def _numbers_the_rows(values: Floats, levels: Floats, rows: int) -> bool:
    """Perhaps after sorting, or with some rows removed. Or numbers units, whose rows come together."""
    span = levels[-1] - levels[0] + 1
    if len(levels) == len(values):
        most = (3 if (np.diff(values) > 0).all() else 1.25) * rows
        return bool(len(levels) >= FEWEST_NUMBERED and span <= most)
    come_together = 1 + np.count_nonzero(np.diff(values)) == len(levels)
    return bool(come_together and levels[0] == 1 and span == len(levels) >= FEWEST_UNITS)
