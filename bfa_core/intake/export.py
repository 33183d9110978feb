"""Writes a table as CSV that is safe to open in a spreadsheet."""

import codecs
import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs, numbers in full precision, and all text quoted."""
    columns = [
        pa.array(column, from_pandas=True)
        if pd.api.types.is_any_real_numeric_dtype(column.dtype)
        else _inert(pa.array(column.astype("str"), pa.string(), from_pandas=True))
        for _, column in frame.items()
    ]
    names = _inert(pa.array(map(str, frame.columns), pa.string())).to_pylist()
    empty = frame.isna().all(axis=1).to_numpy()
    if columns and empty.any():
        # Readers skip a row with nothing in it. Spreadsheets and read_table take #N/A as missing.
        columns[0] = pc.if_else(empty, "#N/A", pc.cast(columns[0], pa.string()))
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns, names=names), file)
    return file.getvalue()


def _inert(text: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Reading removes it."""
    return pc.replace_substring_regex(text, r"^(\s*'*[=+\-@])", r"'\1")
