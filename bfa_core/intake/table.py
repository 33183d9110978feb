"""What reading a file gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

type Role = Literal["id", "date"]


@dataclass(frozen=True)
class Choice:
    value: str
    label: str


@dataclass(frozen=True)
class Question:
    """A doubt that only the user can settle, by reading again with `answers={key: choice.value}`."""

    key: str
    message: str
    columns: tuple[str, ...]
    choices: tuple[Choice, ...]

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
    answered: tuple[tuple[str, str], ...]  # each settled question, with the label of its answer
    roles: Mapping[str, Role]
    labels: Mapping[str, str]
    format: Format

    @property
    def blocked(self) -> frozenset[str]:
        """The columns that must not be used until a question is answered."""
        return frozenset(column for question in self.questions for column in question.columns)
