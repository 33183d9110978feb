"""Finds a code such as -99 where it does not stand out, as among real negative values."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bfa_core.intake.codes import USUAL_CODES, code_choices
from bfa_core.intake.review import Review
from bfa_core.intake.table import Column
from bfa_core.intake.wording import number_text, numbers_as_text

_COMMONEST_CODES = (-99, -999, -9999)


def settle_hidden_codes(columns: Mapping[str, Column], review: Review) -> dict[str, Column]:
    """Each column gets a question of its own, because the number may well be real in one of them."""
    questions = {question.key: question for question in (*review.questions([]), *review.settled([]))}
    asked_in = {
        code: question.columns
        for code in sorted(USUAL_CODES)
        if (question := questions.get(f"code:{number_text(code)}"))
    }
    in_use = {code for code in asked_in if questions[f"code:{number_text(code)}"].answer != "value"}
    settled = dict(columns)
    for name, column in columns.items():
        if column.role is None and pd.api.types.is_numeric_dtype(column.values):
            values = column.values.to_numpy()
            codes = [
                code
                for code in sorted({*in_use, *_COMMONEST_CODES})
                if name not in asked_in.get(code, ()) and _is_suspect(code, values, in_use=code in in_use)
            ]
            settled[name] = _settle(column, name, codes, review)
    return settled


def _is_suspect(code: float, values: np.ndarray, *, in_use: bool) -> bool:
    """`in_use` says that the file has this code in another column."""
    count = np.count_nonzero(values == code)
    if not count:
        return False
    others, counts = np.unique(values[(values != code) & ~np.isnan(values)], return_counts=True)
    is_heaped = count > 2 * counts.max(initial=1)
    # Numbers such as 9, -1 and 99 are too ordinary to doubt wherever they occur.
    is_odd = not -77 < code < 777 or not len(others) or not others[0] - 1 <= code <= others[-1] + 1
    return bool(is_heaped or (in_use and is_odd))


def _settle(column: Column, name: str, codes: list[float], review: Review) -> Column:
    answers = {
        code: review.ask(
            f"code:{number_text(code)} in {name}",
            f"{number_text(code)} could be a real value, but also a code for a missing one. Which is it?",
            code_choices(number_text(code)),
            name,
        )
        for code in codes
    }
    if None in answers.values():
        return Column(numbers_as_text(column.values.to_numpy()))
    missing = [code for code, answer in answers.items() if answer == "missing"]
    return replace(column, values=column.values.mask(column.values.isin(missing))) if missing else column
