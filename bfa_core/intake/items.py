"""The steps for a questionnaire: numbering many items at once, and making a score of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake.derive import require_room_for
from bfa_core.intake.scales import MAX_SCALE_LEVELS, scale_codes
from bfa_core.intake.steps import (
    NumberLevels,
    Step,
    Tell,
    Unmatched,
    column_of,
    levels_of,
    numbers_in_words,
    numbers_of,
    with_column,
)
from bfa_core.intake.wording import number_text
from bfa_core.wording import counted, quoted, quoted_list

type LabelNumbers = tuple[tuple[str, float], ...]

WAYS = ("mean", "sum")
LONGEST_RATING = 11
ANSWERS_TO_MISS_A_MIDDLE = 60


def item_labels(frame: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    """Every label of those items that are not numbers already."""
    labels: dict[str, None] = {}
    for name in columns:
        if not pd.api.types.is_numeric_dtype(column_of(frame, name)):
            labels |= dict.fromkeys(levels_of(frame, name).cat.categories)
        if len(labels) > MAX_SCALE_LEVELS:
            raise InputError(
                f"with {quoted(name)} the items have over {MAX_SCALE_LEVELS} different answers, so they are "
                "not on one scale"
            )
    return list(labels)


def item_numbers(frame: pd.DataFrame, columns: Sequence[str]) -> dict[str, float]:
    """The labels' numbers, from all the items, so that an answer which one of them lacks keeps its place."""
    labels = item_labels(frame, columns)
    for name in columns:
        values = frame[name]
        if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
            order = list(levels_of(frame, name).cat.categories)
            if len(order) == len(labels) and len(scale_codes(labels)) < len(labels):
                return {label: float(place) for place, label in enumerate(order, 1)}
    return without_absent_middle(scale_codes(labels), frame, columns) if labels else {}


def without_absent_middle(
    codes: dict[str, float], frame: pd.DataFrame, columns: Sequence[str]
) -> dict[str, float]:
    """If many answers use every point but the neutral one, and no other item has it, it was not offered."""
    used = set(codes.values())
    middle = len(used) / 2 + 1
    if used != set(range(1, len(used) + 2)) - {middle} or any(map(str.isdigit, "".join(codes))):
        return codes
    for _, values in frame.select_dtypes("category").items():
        labels = [str(label) for label in values.cat.categories[: MAX_SCALE_LEVELS + 1]]
        if codes.keys() & set(labels) and middle in scale_codes([*dict.fromkeys([*codes, *labels])]).values():
            return codes
    if frame[list(columns)].count().sum() < ANSWERS_TO_MISS_A_MIDDLE:
        return codes
    return {label: code - (code > middle) for label, code in codes.items()}


def usual_ends(answers: pd.DataFrame) -> tuple[float, float]:
    """The lowest and highest answer. A short scale of whole numbers is taken to start at 1 or below."""
    values = answers.to_numpy()[answers.notna().to_numpy()]
    if not len(values):
        raise InputError("nobody answered these items")
    low, high = float(values.min()), float(values.max())
    return min(low, 1.0) if high <= LONGEST_RATING and (values % 1 == 0).all() else low, high


@dataclass(frozen=True)
class NumberItems(Step):
    """`numbers` holds (label, number) pairs. Items that are numbers already stay as they are."""

    columns: tuple[str, ...]
    numbers: LabelNumbers

    def describe(self) -> str:
        return f"Number {quoted_list(self.columns, most=30)}: {numbers_in_words(self.numbers)}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        numbered, lost = dict(self.numbers), defaultdict(list)
        for name in self.columns:
            if pd.api.types.is_numeric_dtype(column_of(frame, name)):
                continue
            labels = item_labels(frame, [name])
            if not numbered.keys() & set(labels):
                raise InputError(f"no answer to {quoted(name)} is given a number")
            for label in set(labels) - numbered.keys():
                lost[label].append(name)
            frame = NumberLevels(name, self.numbers).apply(frame, lambda _: None)
        for label, names in sorted(lost.items()):
            tell(Unmatched(f"{quoted(label)} has no number, so it is missing in {quoted_list(names)}."))
        return frame


@dataclass(frozen=True)
class Score(Step):
    """The mean or sum of items, which themselves stay as they are.

    A row needs `least` answers, or else all. A sum with gaps is the mean times the number of items.
    A reversed answer is the sum of the scale's two `ends`, less the answer. `numbers` is for worded items.
    """

    name: str
    columns: tuple[str, ...]
    reversed: tuple[str, ...] = ()
    how: str = "mean"
    least: int | None = None
    ends: tuple[float, float] | None = None
    numbers: LabelNumbers = ()

    def describe(self) -> str:
        text = f"Add {quoted(self.name)}, the {self.how} of {quoted_list(self.columns, most=30)}"
        if self.reversed:
            scale = f" on a scale from {' to '.join(map(number_text, self.ends))}" if self.ends else ""
            text += f", with {quoted_list(self.reversed, most=30)} reversed{scale}"
        if self.least and self.least < len(self.columns):
            text += f", for rows with at least {counted(self.least, 'answer')}"
        return f"{text}: {numbers_in_words(self.numbers)}" if self.numbers else text

    def answers(self, frame: pd.DataFrame, tell: Tell = lambda _: None) -> pd.DataFrame:
        """The items as numbers, with the reversed ones turned round."""
        if len(set(self.columns)) < max(len(self.columns), 2):
            raise InputError("a score needs at least two items, each chosen once")
        if strangers := [name for name in self.reversed if name not in self.columns]:
            raise InputError(f"{quoted(strangers[0])} is to be reversed, but is not one of the items")
        numbered = NumberItems(self.columns, self.numbers).apply(frame, tell)
        answers = pd.concat([numbers_of(numbered, name) for name in self.columns], axis=1)
        if (answers.abs() > 1e100).any(axis=None):
            raise InputError("the items hold values that are too large to add up")
        low, high = self.ends or usual_ends(answers)
        outside = ((answers < low) | (answers > high)).sum()
        if outside.any():
            raise InputError(
                f"{quoted(outside.idxmax())} has {counted(outside.max(), 'answer')} outside the scale from "
                f"{number_text(low)} to {number_text(high)}, so change its ends or declare them missing"
            )
        for name in dict.fromkeys(self.reversed):
            answers[name] = low + high - answers[name]
        return answers

    def of(self, answers: pd.DataFrame) -> pd.Series:
        count = len(self.columns)
        least = count if self.least is None else self.least
        if self.how not in WAYS or not isinstance(least, int) or not 1 <= least <= count:
            raise InputError(f"it must be a mean or a sum, with from 1 to {count} as the least answered")
        answered, total = answers.count(axis=1), answers.sum(axis=1)
        answered = answered.where(answered >= least)
        return (total / answered if self.how == "mean" else total * (count / answered)).rename(self.name)

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        require_room_for(frame, self.name)
        scores = self.of(self.answers(frame, tell))
        if lost := int(scores.isna().sum()):
            tell(f"{quoted(self.name)} is missing in {counted(lost, 'row')} with too few answers.")
        return with_column(frame, self.name, np.asarray(scores))
