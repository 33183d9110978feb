"""Delimited text: finds the separator, and gives a grid."""

import re
from collections import Counter

from bfa_core.errors import InputError
from bfa_core.intake.encoding import as_utf8
from bfa_core.intake.grid import Grid
from bfa_core.intake.numerals import is_number
from bfa_core.intake.review import Review
from bfa_core.intake.splitting import split, with_plain_line_ends
from bfa_core.intake.wording import EMPTY_FILE
from bfa_core.wording import quoted

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Spaces"}
_SAMPLE_SIZE = 20_000
_MARKS = "\t;|,"  # The less a mark is used inside cells, the earlier it comes.
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


def read_delimited(
    data: bytes, separator: str | None, encoding: str | None, review: Review
) -> tuple[Grid, str]:
    """The grid, and the encoding that was used."""
    data, encoding = as_utf8(data, encoding)
    data = data.rstrip(b"\x1a")  # Old programs end a text file with this.
    if not data or data.isspace():
        raise InputError(EMPTY_FILE)
    if (null := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, null) + 1
        raise InputError(f"Line {line} holds bytes that are not text. Choose the encoding, or save it again.")
    if separator is None:
        separator = find_separator(data, review)
    if hint := _EXCEL_HINT.match(data):
        data = data[hint.end() :]
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"{quoted(separator)} cannot be the separator. Give one character, such as ; or |.")
    return split(data, separator), encoding


def find_separator(data: bytes, review: Review) -> str:
    if hint := _EXCEL_HINT.match(data):
        return hint[1].decode(errors="replace")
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
