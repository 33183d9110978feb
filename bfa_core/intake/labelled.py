"""SPSS and Stata files, with their labels and declared missing values."""

import io
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bfa_core.errors import InputError
from bfa_core.intake.categories import as_written
from bfa_core.intake.codes import settle_codes
from bfa_core.intake.columns import ColumnReader, narrowest
from bfa_core.intake.grid import Cells
from bfa_core.intake.header import unique_names
from bfa_core.intake.layout import NO_DATA
from bfa_core.intake.limits import MAX_CELLS, MAX_ROWS, check_shape
from bfa_core.intake.review import Review
from bfa_core.intake.roles import role_of
from bfa_core.intake.splitting import tidy
from bfa_core.intake.table import Role
from bfa_core.intake.wording import number_text

type Column = tuple[pd.Series, Role | None]


def read_labelled(
    data: bytes, kind: str, encoding: str | None, review: Review
) -> tuple[dict[str, Column], dict[str, str]]:
    """The columns with their roles, and the variable labels."""
    frame, meta = _open(data, kind, encoding)
    if frame.empty:
        raise InputError(NO_DATA)
    columns, labels = {}, {}
    for name, variable in zip(unique_names(list(frame.columns), review), frame.columns, strict=True):
        columns[name] = _read_column(
            frame[variable], name, meta.variable_value_labels.get(variable, {}), review
        )
        if label := meta.column_names_to_labels.get(variable):
            labels[name] = label
    return columns, labels


def _open(data: bytes, kind: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    try:
        _, meta = read(io.BytesIO(data), metadataonly=True, encoding=encoding)
        check_shape(meta.number_rows or 0, meta.number_columns)
        # A header need not state the number of rows.
        most_rows = min(MAX_ROWS, MAX_CELLS // max(meta.number_columns, 1)) + 1
        frame, meta = read(
            io.BytesIO(data), encoding=encoding, row_limit=most_rows, dates_as_pandas_datetime=True
        )
    except InputError:
        raise
    except Exception as error:  # A damaged file raises errors of many kinds from inside pyreadstat.
        raise InputError(
            f"This {'SPSS' if kind == 'spss' else 'Stata'} file is damaged or incomplete, or is in another "
            f"encoding ({error}). Save it again, or choose its encoding."
        ) from error
    check_shape(*frame.shape)
    return frame, meta


def _read_column(values: pd.Series, name: str, value_labels: Mapping[Any, str], review: Review) -> Column:
    if pd.api.types.is_datetime64_any_dtype(values):
        return values, "date"
    values = values.infer_objects()
    if value_labels:
        present = sorted(code for code in values.dropna().unique() if code != "")
        # A scale with words at its ends only is still a number.
        if present and all(value_labels.get(code) for code in present):
            column = _categories(values, {code: value_labels[code].strip() for code in present})
            return column, None
    if not pd.api.types.is_numeric_dtype(values):
        text = tidy(pa.chunked_array([pa.array(values.astype("str").fillna(""), pa.string())]))
        return ColumnReader({name: Cells(text)}, review, separator=None, decimal=None).read(
            name, row_names=False
        )
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    settled = settle_codes(np.where(np.isinf(numbers), np.nan, numbers), name, review)
    if settled is None:
        return as_written(pa.array(["" if np.isnan(x) else number_text(x) for x in numbers])), None
    column = narrowest(settled)
    return column, role_of(column, name, row_names=False)


def _categories(values: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    """Levels in the order of their codes. Codes that share a label stay apart."""
    uses = Counter(labels.values())
    levels = [
        label if uses[label] == 1 else f"{label} ({code if isinstance(code, str) else number_text(code)})"
        for code, label in labels.items()
    ]
    codes = pd.Index(list(labels)).get_indexer(pd.Index(values))
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str")))
