"""`preview`: a look at a file that `read_table` refuses, to help in choosing its options."""

import re
from contextlib import suppress
from dataclasses import dataclass

from bfa_core.errors import InputError
from bfa_core.intake.encoding import encoding_of
from bfa_core.intake.limits import MEGABYTE, check_bytes
from bfa_core.intake.review import Review
from bfa_core.intake.separators import find_separator
from bfa_core.intake.source import kind_of
from bfa_core.intake.table import Format
from bfa_core.intake.workbook import sheet_names

_LINES = 15
_LONGEST_LINE = 500
_SAMPLE_SIZE = MEGABYTE // 4


@dataclass(frozen=True)
class Preview:
    format: Format  # Its kind is "" where no option could help.
    lines: tuple[str, ...] = ()  # The start of a text file.


def preview(
    content: bytes,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    **_other_options: object,
) -> Preview:
    """Takes the options of `read_table`, and never raises. Bytes that cannot be decoded show as �."""
    with suppress(InputError):
        check_bytes(len(content))
        kind = kind_of(content)
        if kind == "workbook":
            return Preview(Format(kind, sheet=sheet, sheets=sheet_names(content)))
        if kind != "text":
            return Preview(Format(kind, encoding=encoding))
        if content and not content.isspace():
            return _preview_text(content[:_SAMPLE_SIZE], separator, encoding)
    return Preview(Format(""))


def _preview_text(start: bytes, separator: str | None, chosen: str | None) -> Preview:
    try:
        encoding = encoding_of(start, chosen)
    except InputError:
        encoding = "utf-8"
    text = start.decode(encoding, errors="replace").lstrip("\ufeff")
    lines = re.split(r"\r*\n|\r", text.rstrip(), maxsplit=_LINES)[:_LINES]
    separator = separator or find_separator(text.encode(errors="replace"), Review({}))
    return Preview(
        Format("text", separator=separator, encoding=encoding),
        tuple(line[:_LONGEST_LINE] for line in lines),
    )
