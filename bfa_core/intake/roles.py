"""Recognises columns that are not measurements: dates and identifiers."""

import re

import numpy as np
import pandas as pd

from bfa_core.intake.table import Role
from bfa_core.intake.wording import number_text

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?(?: ?[a-z]{0,4}(?:[+-][\d:]+)?)"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d{4}|\d\d)|\d{4}-\d\d"
    rf"|\d\d?\.?[-/ ]?{_MONTH}[-/ ,]*\d{{2,4}}|(?:[a-z]+, )?{_MONTH}[- ](?:\d\d?,? )?\d{{2,4}}"
)
DATE = re.compile(rf"(?:{_DAY})(?:,?[ T]{_CLOCK})?|{_CLOCK}", re.IGNORECASE)
_COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"

_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|uuid)|id[\W_].*|(?:subject|subj|participant|respondent|patient)[\W_]?(?:id|n[or]\.?|number)"
    r"|(?:case|user|record|response|p)id)|.*[a-z](?:Id|ID)"
)
# These may also be measurements, so they count only where every row has its own ascending number.
_COUNTER_NAME = re.compile(
    r"(?i)#|n[or]\.?|n[°º]|num(?:ber|mer|éro)?|obs|index|rownames?|unnamed: 0|\.\.\.1"
    r"|(?:row|case|record|subject|subj|participant|respondent|patient)(?:[\W_]?(?:n[or]\.?|num|number))?"
)
_FEWEST_NAMES = 8  # Fewer distinct labels than this may just be groups with one row each.


def role_of(column: pd.Series, name: str, *, row_names: bool) -> Role | None:
    """`row_names` says that the column comes first and had no name, as R and pandas write their index."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return "date"
    if pd.api.types.is_numeric_dtype(column):
        if _numbers_identify(column.to_numpy(), name, row_names):
            return "id"
        return "date" if _are_compact_dates(column) else None
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return "id"
    all_differ = len(column.cat.categories) == len(column)
    if _ID_NAME.fullmatch(name) or (all_differ and (row_names or len(column) >= _FEWEST_NAMES)):
        return "id"
    return None


def _are_compact_dates(column: pd.Series) -> bool:
    """Whether every number is a day written as 20240305."""
    if not (19000101 <= column.iloc[:100].min() <= 20991231):
        return False
    days = pd.Series(column.dropna().unique())
    return bool(days.map(number_text).str.fullmatch(_COMPACT_DATE).all())


def _numbers_identify(values: np.ndarray, name: str, row_names: bool) -> bool:
    if _ID_NAME.fullmatch(name):
        return not (values % 1 > 0).any()
    if values.dtype.kind != "i":
        return False
    if row_names:
        return len(np.unique(values)) == len(values)
    return bool(_COUNTER_NAME.fullmatch(name) and (np.diff(values) > 0).all())
