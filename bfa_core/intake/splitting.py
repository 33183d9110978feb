"""Splits UTF-8 text into cells, keeping every row and its line number."""

import contextlib
import csv
import itertools
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bfa_core.errors import InputError
from bfa_core.intake.grid import Cells, Grid, map_columns
from bfa_core.intake.limits import MAX_CELLS, MAX_ROWS, MEGABYTE, SPARE_ROWS, check_shape

_SAMPLE_SIZE = MEGABYTE // 4
_QUOTED = rb'"(?:[^"]++|"")*+"'
_PADDING = " \t\n\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"


def split(data: bytes, separator: str) -> Grid:
    # Arrow takes any line end. The patterns for quotes and spaces do not, but rewriting a file takes time.
    if b'"' in data or separator == " " or b"\r\r\n" in data[:_SAMPLE_SIZE]:
        data = _mend_quotes(_drop_padding(with_plain_line_ends(data), separator), separator)
    if not data.endswith((b"\n", b"\r")):
        data += b"\n"
    columns, widths = read_fields(data, separator, _usual_width(data, separator))
    lines = np.arange(1, len(widths) + 1)
    if b'"' in data and _count_lines(data) > len(widths):
        breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        lines += np.cumsum(breaks) - breaks
    may_be_padded = (
        b'"' in data or not data.isascii() or any(mark in data for mark in b" \t'" if mark != ord(separator))
    )
    quotes_first_column = data.startswith(b'"', data.rfind(b"\n", 0, -1) + 1)
    pieces = dict(enumerate(columns))
    del data, columns
    join = tidy if may_be_padded else pa.ChunkedArray.combine_chunks
    # Each column's pieces are freed as soon as they are joined.
    cells = map_columns(lambda i: Cells(join(pieces.pop(i))), list(pieces), len(widths))
    return Grid(cells, lines, widths, separator, quotes_first_column)


def with_plain_line_ends(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def tidy(column: pa.ChunkedArray) -> pa.StringArray:
    """Trim cells, and drop the apostrophe that keeps a spreadsheet from running text as a formula."""
    text = pc.utf8_trim(column, _PADDING).combine_chunks()
    if pc.any(pc.starts_with(text, "'")).as_py():
        text = pc.replace_substring_regex(text, r"^'('*[=+\-@])", r"\1")
    return text


def read_fields(data: bytes, separator: str, width: int) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """The columns, padded with '', and how many fields each row had. `width` is the usual number."""
    _check_size(data, width)
    names = [str(position) for position in range(width)]
    uneven: dict[int, str] = {}

    def keep_for_later(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    def read(*, even: bool) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            # With threads, Arrow does not know the numbers of the uneven rows.
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=even, block_size=(1 if even else 8) * MEGABYTE
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=None if even else keep_for_later,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    for even in (True, False):
        with contextlib.suppress(pa.ArrowInvalid):
            table = read(even=even)
            break
    else:
        raise InputError("One row is many megabytes long. Check that the file is a table.")
    widths = np.full(table.num_rows + len(uneven), width, dtype=np.int32)
    return _put_back(table.columns, uneven, widths, separator) if uneven else table.columns, widths


def _count_lines(data: bytes) -> int:
    octets = np.frombuffer(data, np.uint8)
    blocks = [octets[start : start + _SAMPLE_SIZE] for start in range(0, len(octets), _SAMPLE_SIZE)]
    return max(sum(int(np.count_nonzero(block == end)) for block in blocks) for end in b"\r\n")


def _check_size(data: bytes, width: int) -> None:
    """Refuse a huge table before splitting it."""
    lines = _count_lines(data)
    if (lines > MAX_ROWS or lines * width > MAX_CELLS) and b'"' in data:
        # A line break inside quotes starts no row. Matching stops as soon as the limit is certain.
        rows = re.finditer(rb'(?:[^"\n]++|%b|")*+\n' % _QUOTED, data)
        lines = sum(1 for _ in itertools.islice(rows, MAX_ROWS + SPARE_ROWS + 1))
    check_shape(lines, width, spare_rows=SPARE_ROWS)


def _put_back(
    columns: list[pa.ChunkedArray], uneven: dict[int, str], widths: np.ndarray, separator: str
) -> list[pa.ChunkedArray]:
    """Return the rows with more or fewer fields than usual to their places, and note their widths."""
    positions = np.fromiter(uneven, dtype=np.int64)
    try:
        rows = pa.array(csv.reader(uneven.values(), delimiter=separator), pa.list_(pa.string()))
    except csv.Error as error:
        raise InputError(
            "One cell is over 100,000 characters long. Check that the file is a table."
        ) from error
    widths[positions] = pc.list_value_length(rows).to_numpy()
    check_shape(len(widths), int(widths.max()), spare_rows=SPARE_ROWS)
    order = np.argsort(np.concatenate([np.delete(np.arange(len(widths)), positions), positions]))
    blank = pa.chunked_array([pa.repeat("", len(widths) - len(uneven))])
    merged = []
    for position in range(max(len(columns), widths.max())):
        usual = columns[position] if position < len(columns) else blank
        others = pc.list_slice(rows, position, position + 1, return_fixed_size_list=True).values
        merged.append(pa.chunked_array([*usual.chunks, others.fill_null("")]).take(order))
    return merged


def _usual_width(data: bytes, separator: str) -> int:
    lines = re.sub(_QUOTED, b"x", data[:_SAMPLE_SIZE]).splitlines()[:200]
    widths = Counter(line.count(separator.encode()) + 1 for line in lines if line)
    return max(widths, key=lambda width: width * widths[width], default=1)


def _drop_padding(data: bytes, separator: str) -> bytes:
    """Remove the spaces that align columns or stand before an opening quote."""
    mark = separator.encode()
    if separator == " ":
        if b"\t" in data:
            data = re.sub(rb"(?<!\S)(%b)|\t" % _QUOTED, lambda found: found[1] or b" ", data)
        if not any(padding in data for padding in (b"  ", b" \n", b"\n ")) and data[:1] != b" ":
            return data
        padding = rb"(?<![^ \n]) +| +(?=\n|\Z)"
    elif b' "' in data:
        padding = rb'(?<![^%b\n]) +(?=")' % re.escape(mark)
    else:
        return data
    return re.sub(rb"(?<![^%b\n ])(%b)|%b" % (re.escape(mark), _QUOTED, padding), rb"\1", data)


def _mend_quotes(data: bytes, separator: str) -> bytes:
    """Refuse a quote that never closes, because it would swallow the rows below it."""
    if b'"' not in data:
        return data
    ends = re.escape(separator.encode()) + rb"\n"
    sound = re.compile(rb'(?:[^"]++|(?<=[^%b])"|%b(?= *(?:[%b]|\Z)))*+' % (ends, _QUOTED, ends))
    escaped = re.compile(rb'"((?:[^"\\\n]|\\.)*+)"(?=[%b]|\Z)' % ends)  # "a \"b\"", as R writes it
    literal = re.compile(rb'("[^"%b]*+"[^%b]+)' % (ends, ends))  # "Big" Joe
    pieces, start = [], 0
    while (stretch := sound.match(data, start)) and stretch.end() < len(data):
        cell = escaped.match(data, stretch.end()) or literal.match(data, stretch.end())
        if cell is None:
            line = data.count(b"\n", 0, stretch.end()) + 1
            raise InputError(
                f'A quotation mark (") on line {line} opens a cell and does not close it. '
                "Remove or close it, or check that the file is complete."
            )
        pieces += [stretch[0], b'"', cell[1].replace(b'\\"', b'"').replace(b'"', b'""'), b'"']
        start = cell.end()
    return b"".join([*pieces, data[start:]])
