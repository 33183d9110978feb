"""Splits UTF-8 text into cells, keeping every row and its line number."""

import csv
import io
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bfa_core.errors import InputError
from bfa_core.intake.grid import Cells, Grid
from bfa_core.intake.limits import MEGABYTE, SPARE_ROWS, check_shape

_QUOTED = rb'"(?:[^"]++|"")*+"'
_PADDING = " \t\n\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"


def split(data: bytes, separator: str) -> Grid:
    data = _mend_quotes(_drop_padding(data, separator), separator)
    if not data.endswith(b"\n"):
        data += b"\n"
    columns, widths = read_fields(data, separator, _usual_width(data, separator))
    lines = np.arange(1, len(widths) + 1)
    if b'"' in data and data.count(b"\n") > len(widths):
        breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        lines += np.cumsum(breaks) - breaks
    del data
    return Grid([Cells(tidy(columns.pop(0))) for _ in range(len(columns))], lines, widths, separator)


def tidy(column: pa.ChunkedArray) -> pa.StringArray:
    """Trim cells, and drop the apostrophe that keeps a spreadsheet from running text as a formula."""
    text = pc.utf8_trim(column, _PADDING).combine_chunks()
    if pc.any(pc.starts_with(text, "'")).as_py():
        text = pc.replace_substring_regex(text, r"^'('*[=+\-@])", r"\1")
    return text


def read_fields(data: bytes, separator: str, width: int) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """The columns, padded with '', and how many fields each row had. `width` is the usual number."""
    check_shape(0, width)
    uneven: dict[int, str] = {}

    def keep_for_later(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    if b'"' not in data:
        check_shape(data.count(b"\n"), 1, spare_rows=SPARE_ROWS)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            # With threads, Arrow does not know the numbers of the uneven rows.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * MEGABYTE),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep_for_later,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise InputError("One row is several megabytes long. Check that the file is a table.") from error
    widths = np.full(table.num_rows + len(uneven), width, dtype=np.int32)
    return _put_back(table.columns, uneven, widths, separator) if uneven else table.columns, widths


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
    lines = io.BytesIO(re.sub(_QUOTED, b"x", data[: MEGABYTE // 4])).readlines(MEGABYTE // 4)[:200]
    widths = Counter(line.count(separator.encode()) + 1 for line in lines if line != b"\n")
    width = max(widths, key=lambda width: width * widths[width], default=1)
    # An upper bound on the rows that is cheap enough to refuse a huge table before splitting it.
    if width > 1 and b'"' not in data:
        check_shape(data.count(b"\n") - data.count(b"\n\n"), width, spare_rows=SPARE_ROWS)
    return width


def _drop_padding(data: bytes, separator: str) -> bytes:
    """Remove the spaces that align columns or stand before an opening quote."""
    mark = separator.encode()
    if separator == " ":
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
