"""Finds the separator of delimited text.

clevercsv chooses between marks. It is offered only those that can be the separator, because on its own it
splits single columns, dates such as 31 Jan 2024, and decimal commas.
"""

import re
from collections import Counter
from itertools import pairwise

from bfa_core.intake.numerals import is_number
from bfa_core.intake.review import Review
from bfa_core.intake.splitting import with_plain_line_ends
from bfa_core.wording import quoted

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Spaces"}
EXCEL_HINT = re.compile(rb'"?sep=([\t -!#-~])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_SIZE = 20_000
_MARKS = "\t;|,"  # The less a mark is used inside cells, the earlier it comes.


def find_separator(data: bytes, review: Review) -> str:
    if hint := EXCEL_HINT.match(data):
        return hint[1].decode()
    lines = _first_lines(data)
    if lines[1:] and all(is_number(line.strip()) for line in lines[1:]):
        marks = _marks_above_one_number(lines, review)
    else:
        marks = [mark for mark in _MARKS if sum(mark in line for line in lines) >= 0.4 * len(lines)]
        # A mark that every line has equally often needs no sniffing.
        even = [mark for mark in marks if len({line.count(mark) for line in lines}) == 1]
        marks = even[:1] or ([" "] if _splits_at_spaces(lines, marks) else marks)
    if len(marks) > 1 and marks[0] != "\t" and not _has_only_decimal_commas(lines, marks):
        import clevercsv  # Slow to import, and most files leave nothing to choose.

        dialect = clevercsv.Sniffer().sniff("\n".join(lines)[:_SAMPLE_SIZE], delimiters=marks)
        return dialect.delimiter if dialect and dialect.delimiter else marks[0]
    unused = (mark for mark in reversed(_MARKS) if mark.encode() not in data[:_SAMPLE_SIZE])
    return marks[0] if marks else next(unused, "\t")


def _first_lines(data: bytes) -> list[str]:
    """Without comments, or titles and notes that blank lines set apart, and with quoted cells emptied."""
    # A very wide table needs a larger sample to show a few lines.
    size = _SAMPLE_SIZE if data.count(b"\n", 0, _SAMPLE_SIZE) > 5 else 50 * _SAMPLE_SIZE
    sample = with_plain_line_ends(data[:size]).decode(errors="ignore")
    if len(data) > size and (end := sample.rfind("\n")) > 0:
        sample = sample[:end]
    blocks = re.split(r"\n\s*\n", re.sub(r'(?:"[^"]*")+', '""', sample))
    longest = max(blocks, key=lambda block: block.count("\n"))
    table = longest if longest.count("\n") > 1 else "\n".join(blocks)
    lines = [line for line in table.split("\n") if line.strip()]
    # The last of them may be the names, as in "# of visits,y".
    return [line for line, below in pairwise([*lines, ""]) if not (line[0] == "#" == below[:1])] or [""]


def _marks_above_one_number(lines: list[str], review: Review) -> list[str]:
    """Lines such as 1,5 are two columns under "x,y", but may be one under "Mass, kg" or with no names."""
    example = next((line for line in lines[1:] if "," in line), None)
    if "," in lines[0] and example and (", " in lines[0] or is_number(lines[0].strip())):
        answer = review.ask(
            "one column",
            f"Is a line such as {quoted(example)} one number, or does its comma separate columns?",
            {"one": "It is one number", "several": "The comma separates columns"},
        )
        return [","] if answer == "several" else []
    return [mark for mark in ", " if mark in lines[0] and any(mark in line.strip() for line in lines[1:])]


def _has_only_decimal_commas(lines: list[str], marks: list[str]) -> bool:
    """Below the first lines, where a name such as "Mass, kg" may stand."""
    body = "\n".join(line for line in lines[max(2, len(lines) // 3) :] if marks[0] in line)
    return marks[1:] == [","] and not re.search(r"(?<!\d),|,(?!\d)", body)


def _splits_at_spaces(lines: list[str], marks: list[str]) -> bool:
    """Whether spaces and tabs give rows of one width, with more than plain words in them."""
    rows = [line.split() for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    values = sum(any(field == '""' or is_number(field) for field in row) for row in rows)
    if width == 1 or count < 0.6 * len(rows) or values < len(rows) / 2:
        return False
    if "\t" in marks:
        return count == len(rows)
    if not marks:  # One name above cells such as 12 kg is one column. R leaves row names without a name.
        return len(rows[0]) > 1 or rows[0] == ['""'] or not any(map(is_number, rows[1]))
    # The marks may be inside cells, as in 1,5. Then the names have none, and rows differ in how many.
    names = next(line for line, row in zip(lines, rows, strict=True) if len(row) == width)
    usual = [Counter(line.count(mark) for line in lines).most_common(1)[0][1] for mark in marks]
    in_numbers = all(is_number(field) for row in rows[1:] for field in row if set(field) & set(marks))
    return not set(names) & set(marks) and (in_numbers or max(usual) < 0.8 * len(lines) - 1)
