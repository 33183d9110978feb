"""Turns the bytes of a text file into UTF-8."""

import codecs
from functools import partial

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
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp852": "Central European (DOS)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp866": "Cyrillic (DOS)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
# Given more code pages to choose from, chardet misreads Western European files.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def as_utf8(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The text, and the encoding that it was read in."""
    encoding = encoding_of(data, chosen)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"Line {line} is not text in the encoding {ENCODINGS.get(encoding, encoding)}. "
            "Choose another encoding."
        ) from error
    return text.lstrip("\ufeff").encode(), encoding


def encoding_of(data: bytes, chosen: str | None) -> str:
    """Python's name for the chosen encoding, or else for the detected one."""
    detect = partial(chardet.detect, include_encodings=_DETECTED, max_bytes=len(data) + 1)
    encoding = chosen or detect(data)["encoding"]
    if encoding is None:
        raise InputError("The file holds bytes that are not text. Choose the encoding, or save it again.")
    try:
        b"\xff".decode(encoding, "replace")  # Fails for codecs that are not for files, such as hex.
    except (LookupError, ValueError) as error:
        raise InputError(f"{quoted(encoding)} is not a known encoding. Try utf-8 or cp1252.") from error
    name = codecs.lookup(encoding).name
    return "utf-8" if not chosen and name in ("ascii", "utf-8-sig") else name
