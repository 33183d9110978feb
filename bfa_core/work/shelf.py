"""A visitor's report and lessons, with the data files that their screens need."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bfa_core import intake
from bfa_core.errors import InputError
from bfa_core.work.blocks import Cells
from bfa_core.work.collection import Collection, Entry, Result, Screen, new_id

# A saved file has the same limits, so whatever can be collected can be opened again.
MAX_ENTRIES, MAX_LESSONS, MAX_STORED_BYTES, MAX_DATA_BYTES = 100, 20, 20 * 2**20, intake.MAX_BYTES
# The time to show a report follows these, and not its bytes.
MAX_BLOCKS, MAX_CELLS = 5000, 500_000
MAX_UNDO = 20


@dataclass(frozen=True)
class Loss:
    """What Undo would bring back: a whole collection, or one entry that was removed or updated."""

    what: str
    before: Collection
    entry_id: str | None = None


def require_within_limits(collections: Iterable[Collection], files: Mapping[str, bytes]) -> None:
    held = list(collections)
    if any(len(one.entries) > MAX_ENTRIES for one in held):
        raise InputError(f"A report or a lesson holds up to {MAX_ENTRIES} entries. Remove some first.")
    if len(held) > MAX_LESSONS + 1:  # with the report
        raise InputError(f"There is room for {MAX_LESSONS} lessons. Remove one first.")
    blocks = [block for one in held for entry in one.entries if entry.result for block in entry.result.blocks]
    cells = sum(len(one.rows) * len(one.columns) for one in blocks if isinstance(one, Cells))
    if len(blocks) > MAX_BLOCKS or cells > MAX_CELLS:
        raise InputError(
            f"A report holds up to {MAX_BLOCKS:,} paragraphs, figures and tables, with {MAX_CELLS:,} cells "
            "in all. Remove some entries first."
        )
    data = sum(len(files[digest]) for digest in {digest for one in held for digest in one.sources})
    if data > MAX_DATA_BYTES or sum(len(one.stored) for one in held) > MAX_STORED_BYTES:
        raise InputError(
            f"The report and lessons hold up to {MAX_STORED_BYTES // 2**20} MB of results and "
            f"{MAX_DATA_BYTES // 2**20} MB of data files. Remove some entries first."
        )


@dataclass
class Shelf:
    """A change that is refused raises InputError. One to something that has since gone does nothing."""

    collections: dict[str, Collection] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # by digest
    losses: list[Loss] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # for the browser, which drops its copies

    def __post_init__(self) -> None:
        self._put(Collection("report"))

    @property
    def report(self) -> Collection:
        return next(one for one in self.collections.values() if one.kind == "report")

    @property
    def lessons(self) -> list[Collection]:
        return [one for one in self.collections.values() if one.kind == "lesson"]

    @property
    def kept(self) -> list[Collection]:
        return [one for one in self.collections.values() if one.kind == "lesson" or not one.is_blank]

    def entry(self, key: str, entry_id: str) -> Entry | None:
        entries = self.collections[key].entries if key in self.collections else ()
        return next((one for one in entries if one.id == entry_id), None)

    def take(self, arrived: Collection, files: Mapping[str, bytes]) -> str:
        """Add a lesson, or join another report to this one. Returns the id that it has here."""
        if arrived.kind == "report":
            arrived = self.report.joined(arrived)
        elif arrived.entries and arrived in self.lessons:
            return next(one.id for one in self.lessons if one == arrived)
        elif arrived.id in self.collections:
            arrived = replace(arrived, id=new_id())
        self._put(arrived, files)
        return arrived.id

    def rekey(self, key: str, new: str) -> None:
        if key in self.collections and new != key:
            held = [replace(one, id=new) if one.id == key else one for one in self.collections.values()]
            self.collections = {one.id: one for one in held}
            self.losses = [
                replace(one, before=replace(one.before, id=new)) if one.before.id == key else one
                for one in self.losses
            ]
            self.dropped.append(key)

    def describe(self, key: str, **words: Any) -> None:
        if key in self.collections:
            self._put(replace(self.collections[key], **words))

    def add(self, key: str, entry: Entry, content: bytes) -> None:
        if collection := self.collections.get(key):
            self._put(collection.having([*collection.entries, entry]), {entry.screen.digest: content})

    def edit(self, key: str, entry_id: str, files: Mapping[str, bytes] = {}, **changes: Any) -> None:
        if collection := self.collections.get(key):
            entries = [replace(one, **changes) if one.id == entry_id else one for one in collection.entries]
            self._put(collection.having(entries), files)

    def update(self, key: str, entry_id: str, screen: Screen, result: Result | None, content: bytes) -> None:
        """Give an entry another screen. The visitor's own words stay."""
        if old := self.entry(key, entry_id):
            loss = Loss(f"Updated “{old.name}”.", self.collections[key], entry_id)
            title = _title_under(old, result)
            self.edit(
                key, entry_id, title=title, screen=screen, result=result, files={screen.digest: content}
            )
            self._remember(loss)

    def move(self, key: str, entry_id: str, to: int) -> None:
        if moved := self.entry(key, entry_id):
            others = [one for one in self.collections[key].entries if one is not moved]
            others.insert(max(to, 0), moved)
            self._put(self.collections[key].having(others))

    def remove(self, key: str, entry_id: str) -> None:
        if removed := self.entry(key, entry_id):
            before = self.collections[key]
            self._remember(Loss(f"Removed “{removed.name}”.", before, entry_id))
            self._put(before.having(one for one in before.entries if one is not removed))

    def discard(self, key: str) -> None:
        """A lesson goes, and the report is emptied."""
        if before := self.collections.get(key):
            self._remember(Loss(f"Removed the whole of “{before.name}”.", before))
            if before.kind == "report":
                self._put(Collection("report", id=key))
            else:
                self.drop(key)

    def drop(self, key: str) -> None:
        del self.collections[key]
        self.dropped.append(key)

    def last_loss(self, kind: str) -> Loss | None:
        return next((one for one in reversed(self.losses) if one.before.kind == kind), None)

    def undo(self, loss: Loss) -> None:
        """Bring back only what was lost, and leave every later change."""
        if not any(one is loss for one in self.losses):
            return
        before, now = loss.before, self.collections.get(loss.before.id)
        position = before.position(loss.entry_id or "")
        if now is None or position is None:
            self._put(before.joined(now) if now else before)
        elif present := self.entry(now.id, (old := before.entries[position]).id):
            self.edit(
                now.id, old.id, title=_title_under(present, old.result), screen=old.screen, result=old.result
            )
        else:
            self._put(now.having([*now.entries[:position], old, *now.entries[position:]]))
        self.losses = [one for one in self.losses if one is not loss]

    def _remember(self, loss: Loss) -> None:
        self.losses = [*self.losses, loss][-MAX_UNDO:]

    def _put(self, collection: Collection, files: Mapping[str, bytes] = {}) -> None:
        collections, held = self.collections | {collection.id: collection}, {**files, **self.files}
        require_within_limits(collections.values(), held)
        # The state before this one counts too, since it may be about to be remembered for Undo.
        users = [*collections.values(), *self.collections.values(), *(one.before for one in self.losses)]
        self.files = {digest: held[digest] for one in users for digest in one.sources}
        self.collections = collections


def _title_under(entry: Entry, result: Result | None) -> str:
    """A title that the visitor has not changed follows the result."""
    is_usual = entry.result and entry.title == entry.result.title
    return result.title if result and is_usual else entry.title
