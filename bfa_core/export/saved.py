"""A whole analysis as one `.bfa` file. docs/sharing.md describes the format."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter

from bfa_core import intake
from bfa_core.errors import InputError
from bfa_core.export.earlier_reading import fingerprint
from bfa_core.export.files import zipped
from bfa_core.intake import Step
from bfa_core.work.workspace import Workspace

FORMAT, VERSION = "bfa-analysis", 3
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


_DOCUMENT = TypeAdapter(Document)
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


def document(workspace: Workspace, page: str) -> dict[str, Any]:
    data, table = workspace.data, workspace.data.table
    # A browser's copy is brought up to date after every action, and a large table is slow to hash.
    if table not in _fingerprints:
        _fingerprints[table] = fingerprint(table.frame)
    return asdict(
        Document(
            format=FORMAT,
            version=VERSION,
            name=table.name,
            digest=table.digest,
            table_fingerprint=_fingerprints[table],
            reading=ReadOptions(**data.options),
            steps=steps_to_json(data.steps),
            settings=workspace.settings.to_json(),
            page=page,
        )
    )


def save(document: Mapping[str, Any], content: bytes) -> bytes:
    return zipped({"analysis.json": json.dumps(document, indent=1), "data": content})


def checked_document(stored: Any) -> Document:
    if stored["format"] != FORMAT or type(stored["version"]) is not int or stored["version"] < 1:
        raise InputError(f"{_DAMAGED}.")
    if stored["version"] > VERSION:
        raise InputError("It was saved by a newer version of the dashboard. Update the dashboard to open it.")
    require_plain(stored)
    return _DOCUMENT.validate_python(stored)


def is_saved(name: str, content: bytes) -> bool:
    return name.lower().endswith(SUFFIX) or (content[:2] == b"PK" and content[30:43] == b"analysis.json")


def load(file: bytes) -> tuple[Document, bytes]:
    """The document and the original data. Nothing in the file is run."""
    # Opening an archive builds an object for each entry of its directory.
    if file.count(b"PK\x01\x02") > MAX_ZIP_ENTRIES:
        raise InputError(f"{_DAMAGED}.")
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            stored = checked_document(json.loads(_member(archive, "analysis.json", MAX_DOCUMENT_BYTES)))
            content = _member(archive, "data", intake.MAX_BYTES)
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
    if hashlib.sha256(content).hexdigest() != stored.digest:
        raise InputError(f"{_DAMAGED}: its data have changed since it was saved.")
    return stored, content


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    member = archive.getinfo(name)
    # Other methods of compression unpack without a bound.
    if member.file_size > limit or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            f"Its part “{name}” is over the limit of {limit // 2**20} MB, or is packed unusually."
        )
    with archive.open(member) as file:
        return file.read(limit + 1)
