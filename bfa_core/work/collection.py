"""Captured screens with notes, in order. The report is one such collection, and each lesson another."""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter

from bfa_core.work.blocks import Blocks

MAX_TITLE, MAX_NOTE = 200, 10_000
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
Title = Annotated[str, Field(max_length=MAX_TITLE)]
Note = Annotated[str, Field(max_length=MAX_NOTE)]


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Screen:
    """All that it takes to open a page again as it was."""

    document: dict[str, Any]  # as in a saved analysis
    example: str | None = None

    @property
    def digest(self) -> str:
        return self.document["digest"]

    @property
    def page(self) -> str:
        return self.document["page"]

    @property
    def preparation(self) -> list[Any]:
        return [self.document[key] for key in ("digest", "reading", "steps")]


@dataclass(frozen=True)
class Detail:
    """One of the page's tabs."""

    label: str
    blocks: Blocks
    included: bool = False


@dataclass(frozen=True)
class Result:
    """What a screen showed. It is never worked out again, so its numbers cannot change."""

    title: str
    answer: Blocks
    body: Blocks
    methods: str
    data: str  # which rows of which file, and how they were prepared
    credit: str = ""
    details: tuple[Detail, ...] = field(default=(), compare=False)
    added: date = field(default_factory=date.today, compare=False)

    @property
    def blocks(self) -> Blocks:
        return (*self.answer, *self.body, *(block for one in self.details for block in one.blocks))


@dataclass(frozen=True)
class Entry:
    screen: Screen
    title: Title = ""
    note: Note = ""
    result: Result | None = None  # a lesson's step has none: it is played on the real page
    id: Id = field(default_factory=new_id, compare=False)

    @property
    def name(self) -> str:
        return self.title.strip() or (self.result.title if self.result else self.screen.page.capitalize())

    def holds(self, other: Self) -> bool:
        """Whether it is the same entry, with every further tab that the other has."""
        mine, theirs = (one.result.details if one.result else () for one in (self, other))
        return self == other and {one.label for one in theirs} <= {one.label for one in mine}


@dataclass(frozen=True)
class Collection:
    kind: Literal["report", "lesson"]
    title: Title = ""
    note: Note = ""
    entries: tuple[Entry, ...] = ()
    id: Id = field(default_factory=new_id, compare=False)

    def __post_init__(self) -> None:
        if len({one.id for one in self.entries}) < len(self.entries):
            raise ValueError("two entries have one id")
        if any((one.result is None) == (self.kind == "report") for one in self.entries):
            raise ValueError("only a report's entries have results, and all of them do")

    @property
    def name(self) -> str:
        return self.title.strip() or {"report": "Report", "lesson": "My lesson"}[self.kind]

    @property
    def unit(self) -> str:
        return {"report": "entry", "lesson": "step"}[self.kind]

    @property
    def is_blank(self) -> bool:
        return not (self.entries or self.title or self.note)

    @cached_property
    def stored(self) -> bytes:
        return COLLECTION.dump_json(self)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    @cached_property
    def sources(self) -> dict[str, Screen]:
        """A screen for each data file, by the file's digest."""
        return {one.screen.digest: one.screen for one in self.entries}

    def position(self, entry_id: str) -> int | None:
        return next((n for n, one in enumerate(self.entries) if one.id == entry_id), None)

    def number(self, entry: Entry) -> int:
        return [one.id for one in self.entries].index(entry.id) + 1

    def having(self, entries: Iterable[Entry]) -> Self:
        return replace(self, entries=tuple(entries))

    def joined(self, other: Self) -> Self:
        """With whatever the other has besides. Of an entry that differs between them, both versions stay."""
        new = [
            one if self.position(one.id) is None else replace(one, id=new_id())
            for one in other.entries
            if not any(mine.holds(one) for mine in self.entries)
        ]
        notes = [self.note] if other.note in self.note else filter(None, [self.note, other.note])
        note = "\n\n".join(notes)[:MAX_NOTE]
        return replace(self, title=self.title or other.title, note=note, entries=(*self.entries, *new))


COLLECTION = TypeAdapter(Collection)
