"""A whole analysis as one `.bfa` file. docs/sharing.md describes the format."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter

from bfa_core import intake
from bfa_core.errors import InputError
from bfa_core.export.earlier_reading import fingerprint
from bfa_core.export.files import zipped
from bfa_core.intake import Step
from bfa_core.work.collection import COLLECTION, Collection
from bfa_core.work.declared import PAGES
from bfa_core.work.shelf import MAX_DATA_BYTES, MAX_STORED_BYTES, require_within_limits
from bfa_core.work.workspace import Workspace

FORMAT, VERSION = "bfa-analysis", 4
SUFFIX = ".bfa"
MAX_DOCUMENT_BYTES = 5 * 2**20
# Each is far beyond what the pages can save. The data may be a workbook, whose own entries count too.
MAX_STEPS, MAX_DEPTH, MAX_ZIP_ENTRIES = 1000, 20, 50_000
# These names are stored in users' files, so they stay as they are even if a class is renamed.
STEP_KINDS: dict[str, type[Step]] = {
    "as_number": intake.AsNumber,
    "number_levels": intake.NumberLevels,
    "as_category": intake.AsCategory,
    "declare_missing": intake.DeclareMissing,
    "order_levels": intake.OrderLevels,
    "rename_levels": intake.RenameLevels,
    "rename_column": intake.RenameColumn,
    "keep_range": intake.KeepRange,
    "keep_levels": intake.KeepLevels,
    "keep_complete": intake.KeepComplete,
    "derive": intake.Derive,
    "bands": intake.Bands,
    "number_items": intake.NumberItems,
    "score": intake.Score,
    "count_cases": intake.CountCases,
    "to_long": intake.ToLong,
    "to_wide": intake.ToWide,
}


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | int | None = None
    answers: dict[str, str] | None = None


@dataclass(frozen=True)
class Document:
    format: str
    version: int
    name: str
    digest: str
    table_fingerprint: str
    reading: ReadOptions
    steps: list[dict[str, Any]]
    settings: dict[str, Any]
    page: str


@dataclass(frozen=True)
class Collected:
    """The report and lessons that travel with an analysis."""

    collections: Sequence[Collection] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)  # by digest
    play: bool = False  # the file is a lesson for students, and opens at its first step


@dataclass(frozen=True)
class _Index:
    collections: list[Collection]
    play: bool


_DOCUMENT, _INDEX = TypeAdapter(Document), TypeAdapter(_Index)
_COLLECTIONS, _ROOM_FOR_INDEX = "collections.json", 1000
_DAMAGED = "It is damaged, or is not an analysis saved by this dashboard"
_fingerprints: WeakKeyDictionary[intake.Table, str] = WeakKeyDictionary()


def steps_to_json(steps: Sequence[Step]) -> list[dict[str, Any]]:
    kinds = {kind: name for name, kind in STEP_KINDS.items()}
    return [{"kind": kinds[type(step)], **asdict(step)} for step in steps]


def steps_from_json(stored: Any) -> tuple[Step, ...]:
    if isinstance(stored, list) and len(stored) > MAX_STEPS:
        raise InputError(f"There are more than {MAX_STEPS:,} preparation steps.")
    try:
        require_plain(stored)
        return tuple(TypeAdapter(STEP_KINDS[step["kind"]]).validate_python(step) for step in stored)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("The preparation steps are not valid.") from error


def reading_from_json(stored: Any) -> dict[str, Any]:
    try:
        require_plain(stored)
        return asdict(TypeAdapter(ReadOptions).validate_python(stored))
    except ValueError as error:
        raise InputError("The reading options are not valid.") from error


def require_plain(value: object, depth: int = 0) -> None:
    """Raise ValueError for what JSON allows but cannot be shown or saved again."""
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if isinstance(value, str):
        value.encode()  # fails for half of a surrogate pair
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            require_plain(part, depth + 1)


def fingerprint_of(table: intake.Table) -> str:
    # A browser's copy is brought up to date after every action, and a large table is slow to hash.
    if table not in _fingerprints:
        _fingerprints[table] = fingerprint(table.frame)
    return _fingerprints[table]


def document(workspace: Workspace, page: str) -> dict[str, Any]:
    data, table = workspace.data, workspace.data.table
    return asdict(
        Document(
            format=FORMAT,
            version=VERSION,
            name=table.name,
            digest=table.digest,
            table_fingerprint=fingerprint_of(table),
            reading=ReadOptions(**data.options),
            steps=steps_to_json(data.steps),
            settings=workspace.settings.to_json(),
            page=page,
        )
    )


def save(document: Mapping[str, Any], content: bytes, collected: Collected | None = None) -> bytes:
    members: dict[str, str | bytes] = {"analysis.json": json.dumps(document, indent=1), "data": content}
    if collected and collected.collections:
        members[_COLLECTIONS] = _INDEX.dump_json(_Index(list(collected.collections), collected.play))
        others = _sources(collected.collections) - {document["digest"]}
        members |= {f"data/{digest}": collected.files[digest] for digest in sorted(others)}
    return zipped(members)


def _sources(collections: Sequence[Collection]) -> set[str]:
    return {digest for one in collections for digest in one.sources}


def checked_document(stored: Any) -> Document:
    if stored["format"] != FORMAT or type(stored["version"]) is not int or stored["version"] < 1:
        raise InputError(f"{_DAMAGED}.")
    if stored["version"] > VERSION:
        raise InputError("It was saved by a newer version of the dashboard. Update the dashboard to open it.")
    require_plain(stored)
    return _DOCUMENT.validate_python(stored)


def is_saved(name: str, content: bytes) -> bool:
    return name.lower().endswith(SUFFIX) or (content[:2] == b"PK" and content[30:43] == b"analysis.json")


def checked_collection(stored: bytes) -> Collection:
    return _with_valid_screens(COLLECTION.validate_json(stored))


def _with_valid_screens(collection: Collection) -> Collection:
    for entry in collection.entries:
        if checked_document(entry.screen.document).page not in PAGES:
            raise ValueError("no such page")
    return collection


@contextmanager
def _archive(file: bytes) -> Iterator[zipfile.ZipFile]:
    """Whatever is wrong with it, or with what is read from it, becomes an InputError."""
    # Opening an archive builds an object for each entry of its directory.
    if file.count(b"PK\x01\x02") > MAX_ZIP_ENTRIES:
        raise InputError(f"{_DAMAGED}.")
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            yield archive
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        TypeError,
        ValueError,
        EOFError,
        OSError,
        RuntimeError,
    ) as error:
        raise InputError(f"{_DAMAGED}.") from error


def load(file: bytes) -> tuple[Document, bytes]:
    """The document and the original data. Nothing in the file is run."""
    with _archive(file) as archive:
        stored = checked_document(json.loads(_member(archive, "analysis.json", MAX_DOCUMENT_BYTES)))
        return stored, _data(archive, "data", stored.digest)


def load_collected(file: bytes, known: Mapping[str, bytes]) -> Collected:
    """`known` has the analysis's own data, by its digest, which the file does not hold twice."""
    with _archive(file) as archive:
        if _COLLECTIONS not in archive.namelist():
            return Collected()
        index = _INDEX.validate_json(_member(archive, _COLLECTIONS, MAX_STORED_BYTES + _ROOM_FOR_INDEX))
        collections = [_with_valid_screens(one) for one in index.collections]
        others = {f"data/{digest}": digest for digest in _sources(collections) - set(known)}
        is_playable = [(one.kind, bool(one.entries)) for one in collections] == [("lesson", True)]
        if sum(archive.getinfo(name).file_size for name in others) > MAX_DATA_BYTES:
            raise InputError(f"Its further data files are over the limit of {MAX_DATA_BYTES // 2**20} MB.")
        files = {**known, **{digest: _data(archive, name, digest) for name, digest in others.items()}}
        require_within_limits(collections, files)
        return Collected(collections, files, index.play and is_playable)


def _data(archive: zipfile.ZipFile, name: str, digest: str) -> bytes:
    content = _member(archive, name, intake.MAX_BYTES)
    if hashlib.sha256(content).hexdigest() != digest:
        raise InputError(f"{_DAMAGED}: its data have changed since it was saved.")
    return content


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    member = archive.getinfo(name)
    # Other methods of compression unpack without a bound.
    if member.file_size > limit or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            f"Its part “{name}” is over the limit of {limit // 2**20} MB, or is packed unusually."
        )
    with archive.open(member) as file:
        return file.read(limit + 1)
