"""Delimited text becomes a grid."""

import re

from bfa_core.errors import InputError
from bfa_core.intake.encoding import as_utf8
from bfa_core.intake.grid import Grid
from bfa_core.intake.review import Review
from bfa_core.intake.separators import EXCEL_HINT, find_separator
from bfa_core.intake.splitting import split, with_plain_line_ends
from bfa_core.intake.wording import EMPTY_FILE
from bfa_core.wording import quoted

_DOS_END = b"\x1a"  # Old programs end a text file with this.
_ALL_QUOTED = re.compile(rb'(?:[\r\n]*+"(?:[^"\r\n]++|"")*+"(?![^\r\n]))++\s*')


def read_delimited(
    data: bytes, separator: str | None, encoding: str | None, review: Review
) -> tuple[Grid, str]:
    """The grid, and the encoding that was used."""
    data, encoding = as_utf8(data[:-1] if data.endswith(b"\n" + _DOS_END) else data, encoding)
    data = data.rstrip(_DOS_END)
    if not data or data.isspace():
        raise InputError(EMPTY_FILE)
    if (null := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, null) + 1
        raise InputError(f"Line {line} holds bytes that are not text. Choose the encoding, or save it again.")
    if separator is not None and not _can_separate(separator):
        raise InputError(f"{quoted(separator)} cannot be the separator. Give one character, such as ; or |.")
    data = _without_quotes_around_lines(data, separator, review)
    separator = separator or find_separator(data, review)
    if hint := EXCEL_HINT.match(data):
        data = data[hint.end() :]
    return split(data, separator), encoding


def _can_separate(mark: str) -> bool:
    return len(mark) == 1 and mark.isascii() and mark not in '"\r\n\0'


def _without_quotes_around_lines(data: bytes, separator: str | None, review: Review) -> bytes:
    """A spreadsheet that opened a file as one column saves each line in quotes."""
    if not _ALL_QUOTED.fullmatch(data):
        return data
    lines = [line[1:-1].replace(b'""', b'"') for line in with_plain_line_ends(data).rstrip().split(b"\n")]
    bare = b"\n".join(lines)
    mark = separator or find_separator(bare, Review({})).strip(" ")
    # A single column of quoted text may have commas too, but not in its name and most of its cells.
    if not mark or mark.encode() not in bare.lstrip().partition(b"\n")[0]:
        return data
    answer = review.assume(
        "quoted lines",
        "Each line is inside one pair of quotation marks. How many columns are there?",
        {"several": "Several", "one": "One"},
    )
    if answer == "one":
        return data
    review.tell("The quotation marks around each line were removed, to read its columns.")
    return bare
