"""Gets a file's bytes, and tells from them what kind of file it is."""

import re
from pathlib import Path
from typing import BinaryIO

from bfa_core.errors import InputError
from bfa_core.intake.limits import MAX_BYTES, check_bytes

type Source = str | Path | bytes | BinaryIO

SAVE_AS = "Save the table as CSV, Excel, ODS, SPSS (.sav) or Stata (.dta) and load that."

_READABLE = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "spss": rb"\$FL[23]",
    # Before Stata 13 a file began with its version, byte order and type.
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
}
_UNREADABLE = {
    "a PDF": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*",
    "a compressed archive or an R data file": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|RD[XA]\d\n",
    "a Parquet or Arrow file": rb"PAR1\x15|ARROW1\x00",
    "a database": rb"SQLite format 3",
    "a SAS file": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*",
    "a formatted text document (RTF)": rb"\{\\rtf",
    "a web page (HTML) or XML": rb"(?i)\s*<(?:!doctype|\?xml|html|table[\s>]|meta\s)",
    "JSON": rb'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[',
}


def load(source: Source) -> tuple[bytes, str]:
    """The bytes, and the name that the source gives itself."""
    if isinstance(source, bytes | bytearray | memoryview):
        data, name = bytes(source), "data"
    elif isinstance(source, str | Path):
        data, name = _read_path(Path(source)), Path(source).name
    else:
        if source.seekable():
            source.seek(0)  # Answering a question reads the same object again.
        data, name = source.read(MAX_BYTES + 1), Path(str(getattr(source, "name", "data"))).name
        if not isinstance(data, bytes):
            raise InputError('The file was opened as text. Open it with mode "rb", or give its path.')
    check_bytes(len(data))
    return data, name


def _read_path(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_bytes(size)
        with path.open("rb") as file:
            return file.read() if size else file.read(MAX_BYTES + 1)  # A pipe states no size.
    except OSError as error:
        raise InputError(f"The file {path} cannot be opened: {error.strerror}.") from error


def kind_of(data: bytes) -> str:
    start = data[:1000].removeprefix(b"\xef\xbb\xbf")
    for what, signature in _UNREADABLE.items():
        if re.match(signature, start):
            raise InputError(f"This file is {what}, not a table that can be read here. {SAVE_AS}")
    return next((kind for kind, signature in _READABLE.items() if re.match(signature, start)), "text")
