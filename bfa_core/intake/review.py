"""Collects what the user is told and asked while one file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bfa_core.errors import InputError
from bfa_core.intake.table import Choice, Question, SetAside
from bfa_core.wording import quoted, quoted_list

MAX_SET_ASIDE = 100


@dataclass
class _Doubt:
    text: str
    choices: Mapping[str, str]
    answer: str | None
    columns: list[str] = field(default_factory=list)  # Empty for a doubt about the whole table.


class Review:
    """The same remark or doubt about several columns becomes one notice or question."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        self.answers = answers
        self.set_aside: list[SetAside] = []
        self._remarks: dict[str, list[str]] = {}
        self._open: dict[str, _Doubt] = {}
        self._settled: dict[str, _Doubt] = {}

    def tell(self, text: str, column: str | None = None) -> None:
        """With a column, `text` continues the sentence 'In “column”, ...'."""
        columns = self._remarks.setdefault(text, [])
        if column is not None:
            columns.append(column)

    def ask(self, key: str, text: str, choices: Mapping[str, str], column: str | None = None) -> str | None:
        """The user's answer, or None while the question is open. `choices` maps values to labels."""
        answer = self.answers.get(key)
        self._record(key, _Doubt(text, choices, answer), column)
        return answer

    def assume(self, key: str, text: str, choices: Mapping[str, str], column: str | None = None) -> str:
        """Like `ask`, but the first choice is so likely that it holds until the user gives another."""
        answer = self.answers.get(key, next(iter(choices)))
        self._record(key, _Doubt(text, choices, answer), column)
        return answer

    def _record(self, key: str, doubt: _Doubt, column: str | None) -> None:
        if doubt.answer is not None and doubt.answer not in doubt.choices:
            raise InputError(
                f"{quoted(doubt.answer)} does not answer the question {quoted(key)}. "
                f"The choices are {quoted_list(list(doubt.choices), most=20)}."
            )
        shared = (self._open if doubt.answer is None else self._settled).setdefault(key, doubt)
        if column is not None:
            shared.columns.append(column)

    def notices(self) -> tuple[str, ...]:
        return tuple(_sentence(text, columns) for text, columns in self._remarks.items())

    def questions(self, all_columns: Sequence[str]) -> tuple[Question, ...]:
        # Until the sheet is chosen, any other question may be about the wrong table.
        keys = ["sheet"] if "sheet" in self._open else self._open
        return tuple(self._question(key, self._open[key], all_columns) for key in keys)

    def settled(self, all_columns: Sequence[str]) -> tuple[Question, ...]:
        """A key that is assumed for one column and open for another is listed only as open."""
        keys = [key for key in self._settled if key not in self._open]
        return tuple(self._question(key, self._settled[key], all_columns) for key in keys)

    def _question(self, key: str, doubt: _Doubt, all_columns: Sequence[str]) -> Question:
        return Question(
            key,
            message=_sentence(doubt.text, doubt.columns),
            columns=tuple(doubt.columns or all_columns),
            choices=tuple(Choice(value, label) for value, label in doubt.choices.items()),
            answer=doubt.answer,
            assumed=doubt.answer is not None and key not in self.answers,
        )


def _sentence(text: str, columns: Sequence[str]) -> str:
    return f"In {quoted_list(columns)}, {text}" if columns else text
