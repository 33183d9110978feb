"""The columns that a page starts on, until the visitor chooses. Where none makes sense, there are none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from bfa_core.models.families.unordered import Unordered
from bfa_core.work.cases import possible_counts
from bfa_core.work.column_uses import Use, is_named_as_groups, is_named_as_outcome
from bfa_core.work.dataset import Dataset
from bfa_core.work.outcome import two_values
from bfa_core.work.question import Question
from bfa_core.work.setting import Settings

MOST_PREDICTORS = 2
FEW_LEVELS = 8
COLUMNS_LOOKED_AT, ROWS_LOOKED_AT = 60, 3000


@dataclass(frozen=True)
class FirstQuestion:
    data: Dataset
    uses: Mapping[str, Use]  # of the columns that have one, in the table's order
    asked: Question | None  # on Start
    counts: list[str]  # those that may count the cases, while that question is open
    waits: bool  # for an answer about the file, on which any result depends

    @classmethod
    def of(cls, data: Dataset, settings: Settings) -> Self:
        counts = possible_counts(data, settings)
        useful = [
            (name, use) for name, use in data.uses.items() if use is not Use.NONE and name not in counts
        ]
        uses = dict(useful[:COLUMNS_LOOKED_AT])
        return cls(data, uses, Question.of(data, settings), counts, waits_for_counts(data, settings))

    @property
    def outcome(self) -> str | None:
        """The first measurement. Failing that the last answer, where tables usually put their outcome."""
        if self.waits:
            return None
        if self.asked:
            return self.asked.outcome
        own = [name for name in self._with(Use.OUTCOME) if self._levels(name) <= Unordered.most_levels]
        ranked = [
            *filter(is_named_as_outcome, own),
            *self._amounts(own),
            *(name for name in own if name in self.data.scales),
            *(name for name in own[::-1] if name in self.data.measures),
            *own[::-1],
            *self._amounts(self._with(Use.GIVEN))[::-1],
            *(name for name in self._with(Use.GIVEN)[::-1] if self._levels(name) <= Unordered.most_levels),
        ]
        return next(iter(ranked), None)

    @property
    def pair(self) -> tuple[str | None, str | None]:
        """Two columns to correlate. The one that the other may depend on is x."""
        if self.waits:
            return None, None
        numbers = set(self.data.correlatable)
        usable = [name for name in self.uses if name in numbers and not self._codes_groups(name)]
        usable.sort(key=lambda name: (self._is_group_or_time(name), self.uses[name] is Use.TIME))
        if self.asked and (y := self.asked.outcome) in numbers:
            asked = sorted(
                (*self.asked.again, *self.asked.causes), key=lambda name: name not in self.data.measures
            )
            others = (*(name for name in asked if not self._codes_groups(name)), *usable)
            return next((name for name in others if name in numbers and name != y), None), y
        chosen = self._distinct(usable, 2)
        if len(chosen) < 2 or all(self.uses[name] is Use.TIME for name in chosen):
            return None, None
        x, y = sorted(chosen, key=lambda name: -self.uses[name].value)
        return x, y

    def predictors(self, y: str) -> list[str]:
        if self.asked and self.asked.outcome == y and self.asked.causes:
            return list(self.asked.causes)
        others = [name for name in self.data.variables if name in self.uses and name != y]
        others = [name for name in others if not self._codes_groups(name)]
        others.sort(key=lambda name: self._levels(name) > FEW_LEVELS or name in self.data.dates)
        return self._distinct([y, *others], 1 + MOST_PREDICTORS)[1:]

    def categories(self, y: str, groupings: list[str]) -> list[str]:
        causes = self.asked.causes if self.asked and self.asked.outcome == y else ()
        if asked := [name for name in causes if name in groupings]:
            return asked[:2]
        others = [name for name in groupings if self.data.uses.get(name, Use.NONE) is not Use.NONE]
        others = [name for name in others if name not in self.counts]
        others.sort(key=lambda name: (self._levels(name) > FEW_LEVELS, not self._names_groups(name)))
        return others[:1]

    def _with(self, use: Use) -> list[str]:
        return [name for name, own in self.uses.items() if own is use]

    def _amounts(self, names: list[str]) -> list[str]:
        amounts = set(self.data.measures) - set(self.data.coded)
        return [name for name in names if name in amounts]

    def _levels(self, name: str) -> int:
        """Of a category. A number has none."""
        values = self.data.frame[name]
        return len(values.cat.categories) if values.dtype == "category" else 0

    def _names_groups(self, name: str) -> bool:
        return name in self.data.categories or self.data.uses[name] is Use.GIVEN

    def _codes_groups(self, name: str) -> bool:
        """Diets 1 to 4 are no amounts."""
        return name in self.data.coded and is_named_as_groups(name) and not two_values(self.data, name)

    def _is_group_or_time(self, name: str) -> bool:
        if name in self.data.coded or name in self.data.scales:
            return self.uses[name] is not Use.OUTCOME or bool(two_values(self.data, name))
        return self.uses[name] is Use.TIME

    def _distinct(self, names: list[str], most: int) -> list[str]:
        """The first few. One that repeats an earlier one in other units comes last."""
        chosen: list[str] = []
        for name in names:
            if len(chosen) < most and not any(self._are_copies(name, other) for other in chosen):
                chosen.append(name)
        return chosen if len(chosen) > 1 else names[:2]

    def _are_copies(self, a: str, b: str) -> bool:
        if a not in self.data.measures or b not in self.data.measures:
            return False
        both = self.data.frame[[a, b]].head(ROWS_LOOKED_AT).dropna().to_numpy(dtype=float)
        with np.errstate(all="ignore"):
            return len(both) > 10 and abs(np.corrcoef(both.T)[0, 1]) > 0.9999


def waits_for_counts(data: Dataset, settings: Settings) -> bool:
    """Whether this looks like a frequency table, about which any answer depends on the open question."""
    if not (counts := possible_counts(data, settings)):
        return False
    others = set(data.measures) - {*data.coded, *counts}
    is_named_so = any(name.casefold().startswith("freq") for name in counts)
    return is_named_so or all(data.uses[name] is Use.NONE for name in others)
