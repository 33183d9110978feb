"""Turns the bytes of a text file into UTF-8."""

import codecs
import re

import chardet

from bfa_core.errors import InputError
from bfa_core.wording import quoted

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16, little-endian)",
    "utf-16-be": "Unicode (UTF-16, big-endian)",
    "utf-32": "Unicode (UTF-32)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
# Given more code pages to choose from, chardet misreads Western European files.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_DOS_END = b"\x1a"  # Old programs end a text file with this.
_BLOCK_SIZE = 2**16  # A multiple of 4, so that no unit of UTF-16 or UTF-32 is cut.


def as_utf8(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The text, and the encoding that it was read in."""
    encoding = chosen or _detect(data.rstrip(_DOS_END))
    if encoding is None:
        raise _not_text(data)
    try:
        if codecs.lookup(encoding).name in ("idna", "punycode"):  # These are for host names, not files.
            raise LookupError(encoding)
        if chosen or encoding != "ascii":  # ASCII is UTF-8 already.
            data = data.decode(encoding).lstrip("\ufeff").encode()
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"Line {line} is not text in the encoding {encoding}. Choose another encoding."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{quoted(encoding)} is not a known encoding. Try utf-8 or cp1252.") from error
    if b"\0" in data:
        raise _not_text(data)
    name = codecs.lookup(encoding).name
    return data.rstrip(_DOS_END), "utf-8" if name in ("ascii", "utf-8-sig") else name


def _detect(data: bytes) -> str | None:
    # After the start of a file, a block of plain ASCII says nothing new, and chardet is slow to scan it.
    blocks = (data[start : start + _BLOCK_SIZE] for start in range(_BLOCK_SIZE, len(data), _BLOCK_SIZE))
    telling = b"".join([data[:_BLOCK_SIZE], *(block for block in blocks if not block.isascii())])
    return chardet.detect(telling, include_encodings=_DETECTED, max_bytes=len(telling) + 1)["encoding"]


def _not_text(data: bytes) -> InputError:
    line = re.split(rb"[\0-\x08\x0b\x0c\x0e-\x1f]", data, maxsplit=1)[0].count(b"\n") + 1
    return InputError(
        f"Line {line} holds bytes that are not text. Choose the encoding, or save the file again."
    )
