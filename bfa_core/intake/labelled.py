"""SPSS and Stata files, with their labels and declared missing values."""

import re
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
from bfa_core.intake.isolation import unpack
from bfa_core.intake.limits import MEGABYTE, check_shape
from bfa_core.intake.names import unique_names
from bfa_core.intake.review import Review
from bfa_core.intake.roles import role_of
from bfa_core.intake.splitting import tidy
from bfa_core.intake.table import Role
from bfa_core.intake.wording import NO_DATA, number_text
from bfa_core.wording import listed, quoted

type Column = tuple[pd.Series, Role | None]

_NO_ANSWER = re.compile(
    r"(?i)missing|refus|don.?t know|do not know|unknown|no (?:answer|response)"
    r"|not (?:asked|answered|applicable)|fehlend|keine angabe|wei(?:ß|ss) nicht|verweigert"
    r"|ne sait pas|no sabe|no contesta"
)
_PROBLEMS = {
    "damaged": "is damaged, incomplete or in another encoding. Save it again, or choose its encoding",
    "size": "unpacks to more than the limit allows. Save only the part that you need",
}


def read_labelled(
    data: bytes, kind: str, encoding: str | None, review: Review
) -> tuple[dict[str, Column], dict[str, str]]:
    """The columns with their roles, and the variable labels."""
    # Importing pandas takes address space, and compression hides how large the data is.
    found = unpack(data, kind, 3_000 * MEGABYTE + 100 * len(data), encoding=encoding)
    if "problem" in found:
        raise InputError(f"This {'SPSS' if kind == 'spss' else 'Stata'} file {_PROBLEMS[found['problem']]}.")
    check_shape(*found["shape"])
    frame = found["frame"]
    if frame.empty:
        raise InputError(NO_DATA)
    columns, labels = {}, {}
    for name, variable in zip(unique_names([key or "" for key in frame], review), frame, strict=True):
        columns[name] = _read_column(frame[variable], name, found["value_labels"].get(variable, {}), review)
        if label := found["labels"].get(variable):
            labels[name] = label
    return columns, labels


def _read_column(values: pd.Series, name: str, value_labels: Mapping[Any, str], review: Review) -> Column:
    if pd.api.types.is_datetime64_any_dtype(values):
        return values, "date"
    values = values.infer_objects()
    present = sorted(code for code in values.dropna().unique() if code != "") if value_labels else []
    labelled = {code: value_labels[code].strip() for code in present if value_labels.get(code)}
    # A scale with words at its ends only is still a number.
    if labelled and len(labelled) == len(present):
        return _categories(values, labelled), None
    if not pd.api.types.is_numeric_dtype(values):
        text = tidy(pa.chunked_array([pa.array(values.astype("str").fillna(""), pa.string())]))
        return ColumnReader({name: Cells(text)}, review, separator=None, decimal=None).read(
            name, row_names=False
        )
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    if labelled:
        meanings = [f"{number_text(code)} is {quoted(label)}" for code, label in labelled.items()]
        review.tell(f"only some values have labels, so the numbers were read: {listed(meanings)}.", name)
    no_answers = [code for code, label in labelled.items() if _NO_ANSWER.search(label)]
    settled = settle_codes(np.where(np.isinf(numbers), np.nan, numbers), name, review, also=no_answers)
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
