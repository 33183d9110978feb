"""What reading a file gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

type Role = Literal["id", "date"]


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Series
    role: Role | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Choice:
    value: str
    label: str


@dataclass(frozen=True)
class Question:
    """A doubt that the user settles, or overrules, by reading again with `answers={key: choice.value}`."""

    key: str
    message: str
    columns: tuple[str, ...]
    choices: tuple[Choice, ...]
    answer: str | None = None  # The value in force, once it is settled.
    assumed: bool = False  # Whether the reader chose that answer by itself.

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class SetAside:
    """A line of the file, or a row of the sheet, that is not part of the table."""

    line: int
    text: str


@dataclass(frozen=True)
class Format:
    """How the file was read. A field that does not apply to its kind is None."""

    kind: str  # "text", "workbook", "spss" or "stata"
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None  # The line that holds the names, or False where none does.


@dataclass(frozen=True, eq=False)
class Table:
    """The data of one file, and everything that the user should know about how it was read."""

    name: str
    digest: str
    frame: pd.DataFrame
    notices: tuple[str, ...]
    set_aside: tuple[SetAside, ...]
    questions: tuple[Question, ...]
    settled: tuple[Question, ...]  # What was answered, and what was assumed and can be overruled.
    roles: Mapping[str, Role]
    labels: Mapping[str, str]
    units: Mapping[str, str]  # For numbers that were written as 12 kg or 0:45:10.
    format: Format

    @property
    def blocked(self) -> frozenset[str]:
        """The columns that must not be used until a question is answered."""
        return frozenset(column for question in self.questions for column in question.columns)

    @property
    def answered(self) -> tuple[tuple[str, str], ...]:
        """Each question that the user settled, with the label of the answer."""
        return tuple(
            (question.message, choice.label)
            for question in self.settled
            for choice in question.choices
            if choice.value == question.answer and not question.assumed
        )
