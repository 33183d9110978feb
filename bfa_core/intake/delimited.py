"""Delimited text: bytes to text, and text to a grid."""

import codecs
import re
from collections import Counter

import chardet

from bfa_core.errors import InputError
from bfa_core.intake.grid import Grid
from bfa_core.intake.numerals import is_number
from bfa_core.intake.review import Review
from bfa_core.intake.splitting import split, with_plain_line_ends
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
_DOS_END = b"\x1a"  # Old programs end a text file with this.
_SAMPLE_SIZE = 20_000
_MARKS = "\t;|,"  # The less a mark is used inside cells, the earlier it comes.
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


def read_delimited(
    data: bytes, separator: str | None, encoding: str | None, review: Review
) -> tuple[Grid, str]:
    """The grid, and the encoding that was used."""
    data, encoding = _as_utf8(data, encoding)
    if not data or data.isspace():
        raise InputError("The file is empty. Check that it was saved with its data.")
    if hint := _EXCEL_HINT.match(data):
        data, separator = data[hint.end() :], separator or hint[1].decode(errors="replace")
    if separator is None:
        separator = _find_separator(data, review)
    elif len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"{quoted(separator)} cannot be the separator. Give one character, such as ; or |.")
    return split(data, separator), encoding


def _as_utf8(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    encoding = (
        chosen
        or chardet.detect(data.rstrip(_DOS_END), include_encodings=_DETECTED, max_bytes=len(data) + 1)[
            "encoding"
        ]
    )
    if encoding is None:
        raise _not_text(data)
    try:
        if chosen or encoding != "ascii":  # ASCII is UTF-8 already.
            data = data.decode(encoding).lstrip("\ufeff").encode()
    except LookupError as error:
        raise InputError(f"{quoted(encoding)} is not a known encoding. Try utf-8 or cp1252.") from error
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"Line {line} is not text in the encoding {encoding}. Choose another encoding."
        ) from error
    if b"\0" in data:
        raise _not_text(data)
    name = codecs.lookup(encoding).name
    return data.rstrip(_DOS_END), "utf-8" if name in ("ascii", "utf-8-sig") else name


def _not_text(data: bytes) -> InputError:
    line = re.split(rb"[\0-\x08\x0b\x0c\x0e-\x1f]", data, maxsplit=1)[0].count(b"\n") + 1
    return InputError(
        f"Line {line} holds bytes that are not text. Choose the encoding, or save the file again."
    )


def _find_separator(data: bytes, review: Review) -> str:
    # A very wide table needs a larger sample to show a few lines.
    size = _SAMPLE_SIZE if data.count(b"\n", 0, _SAMPLE_SIZE) > 5 else 50 * _SAMPLE_SIZE
    sample = with_plain_line_ends(data[:size]).decode(errors="ignore")
    if len(data) > size and (end := sample.rfind("\n")) > 0:
        sample = sample[:end]
    lines = [line for line in re.sub(r'"[^"]*"', '""', sample).split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines or [""]
    candidates = [mark for mark in _MARKS if sum(mark in line for line in lines) >= max(1, 0.4 * len(lines))]
    if _splits_at_spaces(lines):
        candidates.append(" ")
    if lines[1:] and all(is_number(line.strip()) for line in lines[1:]):
        # Under a single name, the commas and spaces in 1 234,5 separate nothing.
        candidates = [mark for mark in candidates if mark in lines[0]]
        if candidates == [","] and not sample.startswith("#") and _is_one_column(lines, review):
            candidates = []
    if not candidates:
        return next((mark for mark in _MARKS[::-1] if mark not in sample), "\t")
    even = [mark for mark in candidates if len({line.count(mark) for line in lines}) == 1]
    body = "\n".join(line for line in lines[len(lines) // 3 :] if candidates[0] in line)
    only_decimal_commas = candidates[1:] == [","] and not re.search(r"(?<!\d),|,(?!\d)", body)
    if even or len(candidates) == 1 or only_decimal_commas:
        return (even or candidates)[0]
    import clevercsv  # Slow to import, and most files leave nothing to choose.

    dialect = clevercsv.Sniffer().sniff(sample[:_SAMPLE_SIZE], delimiters=candidates)
    if dialect and dialect.delimiter in candidates:
        return dialect.delimiter
    return max(candidates, key=lambda mark: (sum(mark in line for line in lines), mark != ","))


def _is_one_column(lines: list[str], review: Review) -> bool:
    """Lines such as 1,5 are two columns under "x,y", but may be one under "Mass, kg" or with no names."""
    if ", " not in lines[0] and not is_number(lines[0].strip()):
        return False
    answer = review.ask(
        "one column",
        f"Is a line such as {quoted(next((line for line in lines[1:] if ',' in line), lines[0]))} "
        "one number, or does its comma separate columns?",
        {"one": "It is one number", "several": "The comma separates columns"},
    )
    return answer != "several"


def _splits_at_spaces(lines: list[str]) -> bool:
    """Whether spaces give rows of one width, with more than plain words in them."""
    rows = [line.split() for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    values = sum(any(field == '""' or is_number(field) for field in row) for row in rows)
    marked = any(all(mark in line for line in lines) for mark in _MARKS)
    return not marked and width > 1 and count >= 0.6 * len(rows) and values >= len(rows) / 2
