"""Decides what each column of text holds: numbers, durations, dates or labels."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from bfa_core.intake.categories import as_written, read_labels
from bfa_core.intake.codes import is_tiny_and_signed, settle_codes
from bfa_core.intake.dates import WrittenDates, are_iso_shaped, compact_dates, iso_dates, wants_dates
from bfa_core.intake.durations import DURATION, duration_unit, read_durations
from bfa_core.intake.grid import Cells, map_columns, matches
from bfa_core.intake.numerals import (
    BLANKS,
    DECIMALS,
    MISSING_WORDS,
    NO_RESULT,
    SPREADSHEET_ERRORS,
    Numerals,
    is_number,
)
from bfa_core.intake.review import Review
from bfa_core.intake.roles import DATE, role_of
from bfa_core.intake.scales import written_code
from bfa_core.intake.table import Column, Role
from bfa_core.intake.units import ask_about_unit, shared_unit, with_plain_digits, without_unit
from bfa_core.wording import quoted, quoted_list

_BRACKETED = re.compile(r".*9.*\)")
_DIGIT_LIST = re.compile(r"9+(?:[.,]9+){2,}")
_TELEPHONE = re.compile(r"\+9[9 ]{9,}")
_EXACT_DIGITS = 15  # A float holds no more.
_AS_LABELS = {"labels": "Treat the column as labels"}


def narrowest(values: np.ndarray) -> pd.Series:
    """Whole numbers become integers, however the file wrote them."""
    whole = all(
        (np.rint(part) == part).all() and np.abs(part).max() < 2**53 for part in (values[:100], values)
    )
    return pd.Series(values.astype(np.int64) if whole else values, copy=False)


class ColumnReader:
    """Reads the columns of one table, which are evidence for each other's decimal mark and missing values."""

    def __init__(
        self, cells: Mapping[str, Cells], review: Review, separator: str | None, decimal: str | None
    ):
        self._review, self._separator, self._given_mark = review, separator, decimal
        rows = len(next(iter(cells.values())).text)
        self._written = {name: column.text for name, column in cells.items()}
        self._units: dict[str, str] = {}
        self._unit_in_doubt: set[str] = set()
        self._numerals = {
            name: self._bare(numerals, name)
            for name, numerals in zip(cells, map_columns(Numerals, cells.values(), rows), strict=True)
        }
        self._numeric = {name for name, column in self._numerals.items() if _holds_numbers(column, decimal)}
        numeric = [self._numerals[name] for name in self._numeric]
        self._proven_marks = {
            mark for column in numeric if not _holds_lists(column) for mark in column.proven_marks
        }
        self._missing_words = {
            word for column in numeric for word in column.patterns if word.lower() in MISSING_WORDS
        }
        self._dates = {
            name: WrittenDates(column.cells.text)
            for name, column in self._numerals.items()
            if name not in self._numeric and _mostly(column, DATE) and not are_iso_shaped(column)
        }
        self._date_orders = {order for dates in self._dates.values() for order in dates.proven_orders}

        # Convert ahead, with the mark that is nearly always the right one.
        values = map_columns(lambda column: column.values(decimal or column.likely_mark), numeric, rows)
        self._signed = is_tiny_and_signed(values)

    @property
    def decimal(self) -> str:
        return self._given_mark or (
            "," if self._proven_marks == {","} else self._review.answers.get("decimal", ".")
        )

    def _bare(self, numerals: Numerals, name: str) -> Numerals:
        numerals = with_plain_digits(numerals, name, self._review)
        if unit := shared_unit(numerals):
            answer = ask_about_unit(numerals, unit, name, self._review)
            if answer is None:
                self._unit_in_doubt.add(name)
            elif answer == "numbers":
                self._units[name] = unit
                return without_unit(numerals, unit)
        return numerals

    def read(self, name: str, *, row_names: bool) -> Column:
        """A column with an open question stays text, so that nothing can use it as numbers."""
        numerals, written = self._numerals.pop(name), self._written[name]
        values, role = self._convert(numerals, name)
        del self._written[name]
        if values is None:
            return Column(as_written(written))
        role = role or role_of(values, name, row_names=row_names)
        if not pd.api.types.is_numeric_dtype(values):
            return Column(values, role)
        if role == "date":
            return Column(compact_dates(values, name, self._review), role)
        if unit := self._units.get(name):
            self._review.tell(f"the values were read as numbers in {quoted(unit)}.", name)
        return Column(values, role, unit)

    def _convert(self, numerals: Numerals, name: str) -> tuple[pd.Series | None, Role | None]:
        if name in self._unit_in_doubt:
            return None, None
        if name in self._numeric:
            return self._read_numbers(numerals, name), None
        if _mostly(numerals, DURATION, share=0.5) and (unit := duration_unit(name, self._review)):
            return self._read_durations(numerals, name, unit), None
        if _mostly(numerals, DATE):
            return self._read_dates(numerals, name), "date"
        if numerals.blank().all():
            return pd.Series(np.full(len(numerals.cells.text), np.nan)), None
        return self._read_labels(name), None

    def _read_labels(self, name: str) -> pd.Series | None:
        return read_labels(self._written[name], name, self._review, self._missing_words)

    def _read_durations(self, numerals: Numerals, name: str, unit: str) -> pd.Series | None:
        values = read_durations(numerals.cells.text, unit, name, self._review)
        if values is None:
            return self._read_labels(name) if self._review.answers.get("clock") == "labels" else None
        answer = self._settle_strays(numerals, np.isnan(values), name, among="times")
        if answer == "labels":
            return self._read_labels(name)
        self._units[name] = unit
        return narrowest(values) if answer else None

    def _read_dates(self, numerals: Numerals, name: str) -> pd.Series | None:
        if (plain := iso_dates(numerals)) is not None:
            return plain
        written = self._dates.get(name) or WrittenDates(numerals.cells.text)
        if not (written.are_dates() and wants_dates(name, self._review)):
            return as_written(self._written[name]).mask(numerals.blank())
        dates = written.read(name, self._review, self._date_orders)
        if dates is None:
            return None
        answer = self._settle_strays(numerals, dates.isna().to_numpy(), name, among="dates")
        if answer == "labels":
            return self._read_labels(name)
        return dates if answer else None

    def _read_numbers(self, numerals: Numerals, name: str) -> pd.Series | None:
        mark = self._decimal_mark(numerals, name)
        if mark is None:
            return None
        if mark == "labels":
            return self._read_labels(name)
        values = numerals.values(None if mark == "both" else mark)
        answers = [
            self._settle_strays(numerals, np.isnan(values), name, among="numbers"),
            self._settle_units(numerals, name),
        ]
        if "labels" in answers:
            return self._read_labels(name)
        if "codes" in answers:
            stray = np.isnan(values) & ~numerals.blank()
            values[stray] = [
                float(str(written_code(one))) for one in numerals.cells.text.filter(stray).to_pylist()
            ]
        if numerals.among(SPREADSHEET_ERRORS).any():
            self._review.tell("spreadsheet errors such as #N/A were read as missing.", name)
        if numerals.shaped_like(_BRACKETED).any():
            self._review.tell("numbers in brackets were read as negative, as in accounts.", name)
        settled = settle_codes(values, name, self._review, signed=self._signed)
        return None if settled is None or None in answers else narrowest(settled)

    def _decimal_mark(self, numerals: Numerals, name: str) -> str | None:
        if self._given_mark:
            return self._given_mark
        if len(numerals.proven_marks) == 2:
            return self._review.ask(
                "mixed marks",
                "some numbers have a decimal point and some a decimal comma. How should they be read?",
                {"both": "Points and commas both mark decimals", **_AS_LABELS},
                name,
            )
        if numerals.proven_marks:
            return numerals.likely_mark
        doubtful = {mark: cells for mark in DECIMALS if (cells := numerals.ambiguous(mark)).any()}
        if not doubtful:
            return "."
        evidence = self._proven_marks
        if "," not in doubtful and self._separator in (",", " ", "|") and evidence != {","}:
            return "."  # Programs that write a decimal comma separate by semicolons or tabs.
        if len(evidence) == 1:
            (mark,) = evidence
            if mark not in doubtful:
                self._review.tell(f"{quoted(min(doubtful))} was read as separating thousands.", name)
            return mark
        example = numerals.cells.text[int(next(iter(doubtful.values())).argmax())].as_py()
        return self._review.ask(
            "decimal",
            f"the mark in numbers like {example} may be for decimals or for thousands. Which is it?",
            {
                ".": "The point is for decimals (1,234.5)",
                ",": "The comma is for decimals (1.234,5)",
            },
            name,
        )

    def _settle_strays(self, numerals: Numerals, unread: np.ndarray, name: str, among: str) -> str | None:
        stray = unread & ~numerals.blank()
        if not stray.any():
            return "missing"
        found = sorted(pc.unique(numerals.cells.text.filter(stray)).to_pylist())
        # As at the ends of a scale: "1 - Not at all".
        coded = among == "numbers" and all(map(written_code, found))
        codes = {"codes": "Use the numbers written in them"} if coded else {}
        return self._review.ask(
            "text:" + "|".join(word[:40] for word in found[:20]),
            f"there is text among the {among}: {quoted_list(found)}. How should it be read?"
            + (
                " Leaving out values beyond a limit can bias a result."
                if re.search("[<>≤≥]", "".join(found))
                else ""
            ),
            {**codes, "missing": "Treat these cells as missing", **_AS_LABELS},
            name,
        )

    def _settle_units(self, numerals: Numerals, name: str) -> str | None:
        units = {shape.unit for shape in numerals.shapes if shape.marks}
        signs = sorted(units - {""})
        # A bare amount among dollars is in dollars, but 0.5 among percentages may be 50%.
        if len(signs) > 1 or units == {"", "%"}:
            return self._review.ask(
                "units:" + "|".join(signs),
                f"only some of the numbers carry {quoted(signs[0])}. Are they all in the same unit?",
                {"numbers": "Yes, use the numbers as written", **_AS_LABELS},
                name,
            )
        if signs == ["%"]:
            self._review.tell("the values are in percent: 12.5% was read as 12.5.", name)
        return "numbers"


def _holds_numbers(numerals: Numerals, decimal: str | None) -> bool:
    numbers = np.count_nonzero(numerals.readable(decimal))
    if not numbers or _is_digit_code(numerals):
        return False
    no_result = numerals.shaped_like(NO_RESULT)
    return bool(numbers >= np.count_nonzero(~numerals.blank() & ~no_result) / 2)


def _holds_lists(numerals: Numerals) -> bool:
    """Beside ticked boxes such as 1,2,4, a cell such as 1,3 proves no decimal comma."""
    return any(_DIGIT_LIST.fullmatch(pattern) and not is_number(pattern) for pattern in numerals.patterns)


def _is_digit_code(numerals: Numerals) -> bool:
    """Whether the digits name things: postcodes with leading zeros, telephones, ids too long for a number."""
    patterns = [pattern for pattern in numerals.patterns if pattern.lower() not in BLANKS]
    if all(map(_TELEPHONE.fullmatch, patterns)):
        return True
    if not all(map(str.isdigit, patterns)):
        return False
    if min(map(len, patterns)) > _EXACT_DIGITS:
        return True
    text = numerals.cells.text
    return max(map(len, patterns)) > 2 and bool(
        matches(text.filter(pc.starts_with(text, "0")), r"^0\d\d").any()
    )


def _mostly(numerals: Numerals, shape: re.Pattern[str], share: float = 0.8) -> bool:
    return bool(numerals.shaped_like(shape).sum() > share * (~numerals.blank()).sum())
