"""A whole analysis as one `.bfa` file. docs/sharing.md describes the format."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter

from bfa_core import intake
from bfa_core.errors import InputError
from bfa_core.export.earlier_reading import fingerprint
from bfa_core.export.files import zipped
from bfa_core.intake import Step

FORMAT, VERSION = "bfa-analysis", 1
SUFFIX = ".bfa"
MAX_DOCUMENT_BYTES = 5 * 2**20
# Each is far beyond what the pages can save. The data may be a workbook, whose own entries count too.
MAX_STEPS, MAX_DEPTH, MAX_ZIP_ENTRIES = 1000, 20, 50_000
# These names are stored in users' files, so they stay as they are even if a class is renamed.
STEP_KINDS: dict[str, type[Step]] = {
    "as_number": intake.AsNumber,
    "as_category": intake.AsCategory,
    "declare_missing": intake.DeclareMissing,
    "order_levels": intake.OrderLevels,
    "rename_levels": intake.RenameLevels,
    "rename_column": intake.RenameColumn,
    "keep_range": intake.KeepRange,
    "keep_levels": intake.KeepLevels,
    "keep_complete": intake.KeepComplete,
    "derive": intake.Derive,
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
    name: str
    digest: str
    table_fingerprint: str
    reading: ReadOptions
    steps: list[dict[str, Any]]
    settings: dict[str, Any]
    page: str


def steps_to_json(steps: Sequence[Step]) -> list[dict[str, Any]]:
    kinds = {kind: name for name, kind in STEP_KINDS.items()}
    return [{"kind": kinds[type(step)], **asdict(step)} for step in steps]


def steps_from_json(stored: Any) -> tuple[Step, ...]:
    if isinstance(stored, list) and len(stored) > MAX_STEPS:
        raise InputError(f"There are more than {MAX_STEPS:,} preparation steps.")
    try:
        _require_plain(stored)
        return tuple(TypeAdapter(STEP_KINDS[step["kind"]]).validate_python(step) for step in stored)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("The preparation steps are not valid.") from error


def reading_from_json(stored: Any) -> dict[str, Any]:
    try:
        _require_plain(stored)
        return asdict(TypeAdapter(ReadOptions).validate_python(stored))
    except ValueError as error:
        raise InputError("The reading options are not valid.") from error


def _require_plain(value: object, depth: int = 0) -> None:
    """Raise ValueError for what JSON allows but cannot be shown or saved again."""
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if isinstance(value, str):
        value.encode()  # fails for half of a surrogate pair
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _require_plain(part, depth + 1)


def save(
    content: bytes,
    table: intake.Table,
    options: Mapping[str, Any],
    steps: Sequence[Step],
    settings: Mapping[str, Any],
    page: str,
) -> bytes:
    parts = (fingerprint(table.frame), ReadOptions(**options), steps_to_json(steps), dict(settings), page)
    document = {"format": FORMAT, "version": VERSION, **asdict(Document(table.name, table.digest, *parts))}
    return zipped({"analysis.json": json.dumps(document, indent=1), "data": content})


def is_saved(name: str, content: bytes) -> bool:
    return name.lower().endswith(SUFFIX) or (content[:2] == b"PK" and content[30:43] == b"analysis.json")


def load(file: bytes) -> tuple[Document, bytes]:
    """The document and the original data. Nothing in the file is run."""
    damaged = "It is damaged, or is not an analysis saved by this dashboard"
    # Opening an archive builds an object for each entry of its directory.
    if file.count(b"PK\x01\x02") > MAX_ZIP_ENTRIES:
        raise InputError(f"{damaged}.")
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            stored = json.loads(_member(archive, "analysis.json", MAX_DOCUMENT_BYTES))
            if stored["format"] != FORMAT or type(stored["version"]) is not int or stored["version"] < 1:
                raise InputError(f"{damaged}.")
            if stored["version"] > VERSION:
                raise InputError(
                    "It was saved by a newer version of the dashboard. Update the dashboard to open it."
                )
            _require_plain(stored)
            document = TypeAdapter(Document).validate_python(stored)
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
        raise InputError(f"{damaged}.") from error
    if hashlib.sha256(content).hexdigest() != document.digest:
        raise InputError(f"{damaged}: its data have changed since it was saved.")
    return document, content


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    member = archive.getinfo(name)
    # Other methods of compression unpack without a bound.
    if member.file_size > limit or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            f"Its part “{name}” is over the limit of {limit // 2**20} MB, or is packed unusually."
        )
    with archive.open(member) as file:
        return file.read(limit + 1)
