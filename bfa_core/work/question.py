"""What the visitor wants to know, as they put it on Start."""

from dataclasses import dataclass
from typing import Self

from bfa_core.work.dataset import Dataset
from bfa_core.work.setting import Choice, Column, Flag, Settings, declare

OUTCOME = declare(
    "start.outcome",
    Column | None,
    label="The outcome that you want to understand",
    help="The column that you want to explain, predict or compare, such as a score or a yes or no.",
)
CAUSES = declare("start.causes", list[Column], default=(), label="What it may depend on")
AGAIN = declare(
    "start.again",
    list[Column],
    default=(),
    label="Was it measured again, in other columns?",
    help="Such as before and after, with one row for each person.",
)
CHANGED = declare(
    "start.changed",
    Column | None,
    label="Do you want to know what would happen if you changed one of them?",
    help="That is a question about cause and effect. Its answer also rests on your assumptions.",
    quiet=True,
)
ASSUMED = declare("counterfactuals.assumed", Flag, default=False, quiet=True)  # Start drew the DAG


@dataclass(frozen=True)
class Question:
    outcome: str
    causes: tuple[str, ...] = ()  # what it may depend on
    again: tuple[str, ...] = ()  # further columns with the same measurement
    changed: str | None = None  # the one of the causes that a what-if sets

    @classmethod
    def of(cls, data: Dataset, settings: Settings) -> Self | None:
        if settings[OUTCOME] is None:
            return None
        outcome, causes, again, changed = (choice.value for choice in choices(data, settings))
        return None if outcome is None else cls(outcome, tuple(causes), tuple(again), changed)


def choices(data: Dataset, settings: Settings) -> tuple[Choice, Choice, Choice, Choice]:
    """For each part of the question. One with no options does not apply."""
    variables = set(data.variables)
    names = [name for name in data.frame.columns if name in variables]
    outcome = settings.one_of(OUTCOME, [None, *(name for name in names if name not in data.dates)])
    causes = settings.some_of(CAUSES, [name for name in names if name != outcome.value])
    alike = data.measures if outcome.value in data.measures else data.categories
    taken = (outcome.value, *causes.value)
    again = settings.some_of(AGAIN, [name for name in alike if name not in taken])
    changed = settings.one_of(CHANGED, [None, *causes.value] if causes.value and not again.value else [])
    return outcome, causes, again, changed
