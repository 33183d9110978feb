"""SPSS and Stata files, with their labels and declared missing values."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bfa_core.errors import InputError
from bfa_core.intake.codes import settle_codes
from bfa_core.intake.columns import ColumnReader, narrowest
from bfa_core.intake.dates import compact_dates
from bfa_core.intake.durations import clock_text
from bfa_core.intake.grid import Cells
from bfa_core.intake.isolation import unpack
from bfa_core.intake.limits import MEGABYTE, check_shape
from bfa_core.intake.names import unique_names
from bfa_core.intake.review import Review
from bfa_core.intake.roles import role_of
from bfa_core.intake.splitting import tidy
from bfa_core.intake.stored_dates import read_stored_dates, seconds_per_tick
from bfa_core.intake.table import Column
from bfa_core.intake.wording import NO_DATA, number_text, numbers_as_text
from bfa_core.wording import listed, quoted

_NO_ANSWER = re.compile(
    r"(?i)missing|refus|don.?t know|do not know|unknown|no (?:answer|response)"
    r"|not (?:asked|answered|applicable)|fehlend|keine angabe|wei(?:ß|ss) nicht|verweigert"
    r"|ne sait pas|no sabe|no contesta"
)
# ReadStat takes the names of iconv, which for these are not Python's.
_ICONV_NAMES = {"mac-roman": "MACINTOSH", "euc_jp": "EUC-JP"}
# SPSS's record of the machine, ending in code page 10000, which ReadStat knows by a name that iconv lacks.
_MAC_RECORD = re.compile(rb"\x07\0{3}\x03\0{3}\x04\0{3}\x08.{28,31}(?:\x10\x27\0\0|\0\0\x27\x10)", re.DOTALL)
_PROBLEMS = {
    "damaged": "is damaged, incomplete or in another encoding. Save it again, or choose its encoding",
    "size": "unpacks to more than the limit allows. Save only the part that you need",
}


def read_labelled(
    data: bytes, kind: str, encoding: str | None, review: Review
) -> tuple[dict[str, Column], dict[str, str]]:
    """The columns with their roles, and the variable labels."""
    # Importing pandas takes address space, and compression hides how large the data is.
    found = unpack(data, kind, 3_000 * MEGABYTE + 100 * len(data), encoding=_iconv_name(data, encoding))
    if "problem" in found:
        raise InputError(f"This {'SPSS' if kind == 'spss' else 'Stata'} file {_PROBLEMS[found['problem']]}.")
    check_shape(*found["shape"])
    frame = found["frame"]
    if frame.empty:
        raise InputError(NO_DATA)
    columns, labels = {}, {}
    for name, variable in zip(unique_names([key or "" for key in frame], review), frame, strict=True):
        values, shown_as = frame[variable].infer_objects(), found["formats"].get(variable) or ""
        if found["types"].get(variable) == "float":
            values = _as_typed(values, name, review)
        if tick := seconds_per_tick(shown_as):
            columns[name] = _read_text(
                (values.astype(float) * tick).map(clock_text, na_action="ignore"), name, review
            )
        elif (dates := read_stored_dates(values, shown_as, name, review)) is not None:
            columns[name] = Column(dates, "date")
        else:
            columns[name] = _read_column(values, name, found["value_labels"].get(variable, {}), review)
        if label := found["labels"].get(variable):
            labels[name] = label
    return columns, labels


def _iconv_name(data: bytes, encoding: str | None) -> str | None:
    if encoding is None and _MAC_RECORD.search(data, 0, 10 * MEGABYTE):
        encoding = "mac-roman"
    return encoding and _ICONV_NAMES.get(encoding, encoding)


def _as_typed(values: pd.Series, name: str, review: Review) -> pd.Series:
    """Stata's `float` stores 0.7 as 0.699999988. The shortest decimal that it stores so is what was typed."""
    stored = values.to_numpy(dtype=float, na_value=np.nan)
    shortest = pa.array(stored.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()
    typed = np.where(np.rint(stored) == stored, stored, shortest)
    if np.array_equal(typed, stored, equal_nan=True):
        return values
    answer = review.assume(
        "precision",
        "numbers are stored to about 7 digits. How should they be read?",
        {"typed": "As typed, such as 0.7", "stored": "As stored, such as 0.699999988"},
        name,
    )
    return pd.Series(typed) if answer == "typed" else values


def _read_text(values: pd.Series, name: str, review: Review) -> Column:
    text = tidy(pa.chunked_array([pa.array(values.astype("str").fillna(""), pa.string())]))
    return ColumnReader({name: Cells(text)}, review, separator=None, decimal=None).read(name, row_names=False)


def _read_column(values: pd.Series, name: str, value_labels: Mapping[Any, str], review: Review) -> Column:
    present = sorted(code for code in values.dropna().unique() if code != "") if value_labels else []
    labelled = {code: value_labels[code].strip() for code in present if value_labels.get(code)}
    # A scale with words at its ends only is still a number.
    if labelled and len(labelled) == len(present):
        return Column(_categories(values, labelled))
    if not pd.api.types.is_numeric_dtype(values):
        question = "only some of the codes have labels. Which should be read?"
        choices = {"labels": "The labels, and the code where there is none", "codes": "The codes"}
        if labelled and review.assume("value labels", question, choices, name) == "labels":
            return Column(_categories(values, {code: labelled.get(code, code) for code in present}))
        return _read_text(values, name, review)
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    if labelled:
        meanings = [f"{number_text(code)} is {quoted(label)}" for code, label in labelled.items()]
        review.tell(f"only some values have labels, so the numbers were read: {listed(meanings)}.", name)
    no_answers = [code for code, label in labelled.items() if _NO_ANSWER.search(label)]
    settled = settle_codes(np.where(np.isinf(numbers), np.nan, numbers), name, review, also=no_answers)
    if settled is None:
        return Column(numbers_as_text(numbers))
    column = narrowest(settled)
    role = role_of(column, name, row_names=False)
    return Column(compact_dates(column, name, review) if role == "date" else column, role)


def _categories(values: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    """Levels in the order of their codes. Codes that share a label stay apart."""
    uses = Counter(labels.values())
    levels = [
        label if uses[label] == 1 else f"{label} ({code if isinstance(code, str) else number_text(code)})"
        for code, label in labels.items()
    ]
    codes = pd.Index(list(labels)).get_indexer(pd.Index(values))
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str")))
