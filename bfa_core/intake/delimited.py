"""Delimited text: bytes to text, and text to a grid."""

import codecs
import re
from collections import Counter

import chardet

from bfa_core.errors import InputError
from bfa_core.intake.grid import Grid
from bfa_core.intake.numerals import is_number
from bfa_core.intake.source import SAVE_AS
from bfa_core.intake.splitting import split
from bfa_core.intake.wording import quoted

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Spaces"}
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
_SAMPLE_SIZE = 20_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE | re.IGNORECASE)


def read_delimited(data: bytes, separator: str | None, encoding: str | None) -> tuple[Grid, str]:
    """The grid, and the encoding that was used."""
    text, encoding = _decode(data, encoding)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError("The file is empty. Check that it was saved with its data.")
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    if separator is None:
        separator = _find_separator(text)
    elif len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"{quoted(separator)} cannot be the separator. Give one character, such as ; or |.")
    data = text.encode()
    del text  # A large file should not be in memory three times.
    return split(data, separator), encoding


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    encoding = (
        encoding or chardet.detect(data, include_encodings=_DETECTED, max_bytes=len(data) + 1)["encoding"]
    )
    if encoding is None:
        raise InputError(f"This file is not text, or is damaged. {SAVE_AS}")
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f"{quoted(encoding)} is not a known encoding. Try utf-8 or cp1252.") from error
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"Line {line} is not text in the encoding {encoding}. Choose another encoding."
        ) from error
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise InputError(
            f"Line {line} holds bytes that are not text: the file or its encoding is wrong. {SAVE_AS}"
        )
    name = codecs.lookup(encoding).name
    return text.lstrip("\ufeff").rstrip("\x1a"), "utf-8" if name in ("ascii", "utf-8-sig") else name


def _find_separator(text: str) -> str:
    end = text.rfind("\n", 0, _SAMPLE_SIZE) if len(text) > _SAMPLE_SIZE else -1
    sample = text[: end if end > _SAMPLE_SIZE // 2 else _SAMPLE_SIZE]
    lines = [line for line in re.sub(r'"[^"]*"', '""', sample).split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    candidates = [mark for mark in ",;\t|" if sum(mark in line for line in lines) >= max(1, 0.4 * len(lines))]
    if _splits_at_spaces(lines):
        candidates.append(" ")
    if lines[1:] and all(is_number(line.strip()) for line in lines[1:]):
        # Under a single name, the commas and spaces in 1 234,5 separate nothing.
        candidates = [mark for mark in candidates if mark in lines[0]]
    if not candidates:
        return next((mark for mark in ",;\t|" if mark not in sample), "\t")
    if len(candidates) == 1:
        return candidates[0]
    import clevercsv  # Slow to import, and most files leave nothing to choose.

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
    if dialect and dialect.delimiter in candidates:
        return dialect.delimiter
    return max(candidates, key=lambda mark: (sum(mark in line for line in lines), mark != ","))


def _splits_at_spaces(lines: list[str]) -> bool:
    """Whether spaces give rows of one width, with more than plain words in them."""
    rows = [line.split() for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    values = sum(any(field == '""' or is_number(field) for field in row) for row in rows)
    marked = any(all(mark in line for line in lines) for mark in ",;\t|")
    return not marked and width > 1 and count >= 0.6 * len(rows) and values >= len(rows) / 2
