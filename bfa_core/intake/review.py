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
    columns: list[str] = field(default_factory=list)  # Empty for a doubt about the whole table.


class Review:
    """The same remark or doubt about several columns becomes one notice or question."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        self.answers = answers
        self.set_aside: list[SetAside] = []
        self.answered: dict[str, str] = {}
        self._remarks: dict[str, list[str]] = {}
        self._doubts: dict[str, _Doubt] = {}

    def tell(self, text: str, column: str | None = None) -> None:
        """With a column, `text` continues the sentence 'In “column”, ...'."""
        columns = self._remarks.setdefault(text, [])
        if column is not None:
            columns.append(column)

    def ask(self, key: str, text: str, choices: Mapping[str, str], column: str | None = None) -> str | None:
        """The user's answer, or None while the question is open. `choices` maps values to labels."""
        answer = self.answers.get(key)
        if answer is None:
            doubt = self._doubts.setdefault(key, _Doubt(text, choices))
            if column is not None:
                doubt.columns.append(column)
        elif answer not in choices:
            raise InputError(
                f"{quoted(answer)} does not answer the question {quoted(key)}. "
                f"The choices are {quoted_list(list(choices), most=20)}."
            )
        else:
            self.answered[_sentence(text, [column] if column else [])] = choices[answer]
        return answer

    def notices(self) -> tuple[str, ...]:
        return tuple(_sentence(text, columns) for text, columns in self._remarks.items())

    def questions(self, all_columns: Sequence[str]) -> tuple[Question, ...]:
        # Until the sheet is chosen, any other question may be about the wrong table.
        doubts = {"sheet": self._doubts["sheet"]} if "sheet" in self._doubts else self._doubts
        return tuple(
            Question(
                key,
                _sentence(doubt.text, doubt.columns),
                tuple(doubt.columns or all_columns),
                tuple(Choice(value, label) for value, label in doubt.choices.items()),
            )
            for key, doubt in doubts.items()
        )


def _sentence(text: str, columns: Sequence[str]) -> str:
    return f"In {quoted_list(columns)}, {text}" if columns else text
