"""Reads a design from the names of measurement columns, such as rt_easy_left and rt_hard_right."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

type Labels = tuple[str, ...]  # one for each column

UNNAMED_VALUE = "Value"
_NUMBER = r"-?\d+(?:\.\d+)?"
_WORD = re.compile(rf"{_NUMBER}|[^\W\d_]+")
_JOINING_HYPHEN = re.compile(r"(?<=[^\W_])-(?=\d)")
# Words that say what the number beside them counts.
_COUNTED = re.compile(
    r"(?i)(?:age|block|cond|condition|day|dose|hour|item|min|minute|month|occasion|period|phase|question|rater"
    r"|rep|round|run|session|time|timepoint|trial|visit|wave|week|wk|year|yr)s?"
)
_SHORT_FOR = {"t": "Time", "q": "Question", "w": "Wave", "v": "Visit"}
_KNOWN_LABELS = {
    "Time": re.compile(r"(?i)(?:pre|post|before|after|base|follow|start|end|mid).*|(?:19|20)\d\d"),
    "Side": re.compile(r"(?i)left|right|l|r"),
    "Occasion": re.compile(_NUMBER),
}


class Factors(NamedTuple):
    names: tuple[str, ...]  # two may be the same
    levels: tuple[tuple[str, ...], ...]  # for each column, its level of each factor
    value: str


def are_numbers(labels: Sequence[str]) -> bool:
    if not all(re.fullmatch(_NUMBER, label) for label in labels):
        return False
    return len(set(map(float, labels))) == len(set(labels))  # unlike questions 1.1 and 1.10


def read_factors(columns: Sequence[str]) -> Factors:
    """What the names share is the value's name. Where nothing tells them apart, each name is a level."""
    places = _aligned(_words(columns))
    shared = {place: labels[0] for place, labels in enumerate(places) if len(set(labels)) == 1}
    factors = _crossed({place: labels for place, labels in enumerate(places) if place not in shared})
    levels = tuple(zip(*factors.values(), strict=True))
    if len(set(levels)) < len(columns) or not all(map(all, levels)):
        return Factors((_usual_name(columns),), tuple((name,) for name in columns), UNNAMED_VALUE)
    names = []
    for place, labels in factors.items():
        beside = [one for one in (place - 1, place + 1) if _counted_name(shared.get(one, ""))]
        is_counted = beside and are_numbers(labels)
        names.append(_counted_name(shared.pop(beside[0])) if is_counted else _usual_name(labels))
    return Factors(tuple(names), levels, " ".join(shared.values()) or UNNAMED_VALUE)


def _words(columns: Sequence[str]) -> list[list[str]]:
    # The hyphen of "week-1" joins, but beside "t0" that of "t-1" is a minus.
    if all(map(_JOINING_HYPHEN.search, columns)):
        columns = [_JOINING_HYPHEN.sub(" ", name) for name in columns]
    return [_WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)) for name in columns]


def _aligned(words: list[list[str]]) -> list[Labels]:
    """The words at each place. In names of unlike lengths, all between their shared ends is one place."""
    if len(set(map(len, words))) == 1:
        return list(zip(*words, strict=True))
    start = _shared_start(words)
    rests = [own[len(start) :] for own in words]
    end = _shared_start([own[::-1] for own in rests])[::-1]
    return [*start, tuple(" ".join(own[: len(own) - len(end)]) for own in rests), *end]


def _shared_start(words: list[list[str]]) -> list[Labels]:
    places = list(zip(*words, strict=False))
    return places[: next((place for place, own in enumerate(places) if len(set(own)) > 1), len(places))]


def _crossed(varying: dict[int, Labels]) -> dict[int, Labels]:
    """Joins places of which one follows from the other, as in very_easy and quite_hard."""
    for first, second in permutations(varying, 2):
        pairs = list(zip(varying[first], varying[second], strict=True))
        if len(set(pairs)) == len(set(varying[first])):
            early, late = sorted((first, second))
            joined = tuple(map(" ".join, zip(varying[early], varying[late], strict=True)))
            rest = {place: labels for place, labels in varying.items() if place != late}
            return _crossed(rest | {early: joined})
    return varying


def _counted_name(word: str) -> str:
    return word if _COUNTED.fullmatch(word) else _SHORT_FOR.get(word.casefold(), "")


def _usual_name(labels: Sequence[str]) -> str:
    known = (name for name, pattern in _KNOWN_LABELS.items() if all(map(pattern.fullmatch, labels)))
    return next(known, "Condition")
