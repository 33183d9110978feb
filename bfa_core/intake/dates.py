"""Dates as people write them: 2024-03-13  13/03/2024  31.01.24  31 Jan 2024  March 6, 2024 2:30 PM."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bfa_core.intake.categories import as_written
from bfa_core.intake.numerals import Numerals
from bfa_core.intake.review import Review
from bfa_core.intake.roles import DATE

_ISO_SHAPE = re.compile(r"9999-99-99(?:[ T]99:99(?::99(?:\.9+)?)?)?")
_DAY_AND_CLOCK = r"^(?P<day>.*?)(?:,?[ T](?P<clock>\d\d?:\d\d.*))?$"
_CLOCK = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?(?: ?(?P<half>[ap])\.?m\.?)?"
    r" ?[a-z]{0,4}(?:(?P<sign>[+-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?",
    re.IGNORECASE,
)
_MONTH_NAMES = (
    "jan",
    "feb",
    "mar mär",
    "apr",
    "may mai",
    "jun",
    "jul",
    "aug",
    "sep",
    "oct okt",
    "nov",
    "dec dez",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ORDERS = {"day": "Day first (31/01/2024)", "month": "Month first (01/31/2024)"}
_FIRST_YEARS = {"1940": "1940 to 2039", "1900": "1900 to 1999", "2000": "2000 to 2099"}


def date_numbers(dates: pd.Series, since: pd.Timestamp | None = None) -> tuple[np.ndarray, str]:
    """Days since a date, by default the earliest, and that unit in words. A missing date is NaN."""
    dates = pd.to_datetime(dates, utc=True).dt.tz_localize(None)
    if since is None:
        since = dates.min().normalize() if dates.count() else pd.Timestamp(1970, 1, 1)
    return ((dates - since) / pd.Timedelta(days=1)).to_numpy(float), f"days since {since.date()}"


def wants_dates(column: str, review: Review) -> bool:
    choices = {"dates": "Read them as dates", "as written": "Leave them as they are written"}
    return review.assume("dates", "the values look like dates. Are they?", choices, column) == "dates"


def compact_dates(numbers: pd.Series, column: str, review: Review) -> pd.Series:
    """Numbers such as 20240313 as dates, unless one of them is no day."""
    dates = pd.to_datetime(numbers.astype("Int64").astype("str"), format="%Y%m%d", errors="coerce")
    return dates if dates.count() == numbers.count() and wants_dates(column, review) else numbers


def are_iso_shaped(numerals: Numerals) -> bool:
    return bool((numerals.blank() | numerals.shaped_like(_ISO_SHAPE)).all())


def iso_dates(numerals: Numerals) -> pd.Series | None:
    """The dates, if all are written as 2024-03-13, which leaves nothing to ask."""
    if not are_iso_shaped(numerals):
        return None
    text = as_written(numerals.cells.text).mask(numerals.blank())
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce")
    return dates if dates.count() == text.count() else None


class WrittenDates:
    """The cells of one column, seen as dates. Each distinct day and time of day is parsed once."""

    def __init__(self, text: pa.StringArray) -> None:
        parts = pc.extract_regex(text, f"(?s){_DAY_AND_CLOCK}")
        self._days, self._clocks = (parts.field(name).dictionary_encode() for name in ("day", "clock"))
        self._fields = {day: _fields_of(day) for day in self._days.dictionary.to_pylist()}
        self._in_digits = [fields for fields in self._fields.values() if _order_is_unmarked(fields)]
        # Only a day can be over 12.
        self.proven_orders = {
            order
            for place, order in enumerate(_ORDERS)
            if any(
                12 < int(fields[place]) <= 31 and int(fields[1 - place]) <= 12 for fields in self._in_digits
            )
        }

    def are_dates(self) -> bool:
        """Not school years such as 2010-11, nor Mar-24, which may be a day or a month."""
        if all(_is_school_year(fields) for fields in self._fields.values() if fields):
            return False
        valid = [
            any(_day(fields, order, 1940) for order in (*_ORDERS, "year"))
            for fields in self._fields.values()
            if fields
        ]
        return sum(valid) >= len(valid) / 2

    def read(self, column: str, review: Review, orders_elsewhere: set[str]) -> pd.Series | None:
        """The dates, and NaT for other cells. None while a question is open."""
        order = self._order(column, review, orders_elsewhere)
        if order is None:
            return None
        first_year = self._first_year(column, review)
        days = _spread(self._days, lambda day: _day(self._fields[day], order, first_year), "datetime64[us]")
        if any(re.search("[+-]", clock) for clock in self._clocks.dictionary.to_pylist()):
            review.tell("times with a time zone were converted to UTC.", column)
        if self._in_digits and any(len(fields[0]) == 4 for fields in self._fields.values() if fields):
            review.tell(
                "only some dates start with the year. Check those: a spreadsheet may have swapped "
                "their day and month.",
                column,
            )
        return pd.Series(days + _spread(self._clocks, _time_of_day, "timedelta64[us]"))

    def _order(self, column: str, review: Review, orders_elsewhere: set[str]) -> str | None:
        if self._may_start_with_year():
            question = f"a date such as {'/'.join(self._in_digits[0])} has several readings. Which is it?"
            return review.ask(
                "short date order", question, {"year": "Year first (24/01/31)"} | _ORDERS, column
            )
        if len(self.proven_orders) == 1:
            return min(self.proven_orders)
        doubtful = [fields for fields in self._in_digits if int(fields[0]) != int(fields[1])]
        if not doubtful:
            return "day"
        question = f"a date such as {'/'.join(doubtful[0])} may start with the day or the month. Which is it?"
        if self.proven_orders or len(orders_elsewhere) != 1:
            return review.ask("date order", question, _ORDERS, column)
        (likely,) = orders_elsewhere
        order = review.assume("date order", question, {likely: _ORDERS[likely]} | _ORDERS, column)
        if order == likely:
            review.tell(f"dates were read with the {order} first, as in the other columns.", column)
        return order

    def _may_start_with_year(self) -> bool:
        """In 24-01-31, 24-02-05 the first number varies less than the last, as a year does."""
        first, last = ({int(fields[place]) for fields in self._in_digits} for place in (0, 2))
        return len(first) < len(last) and max(last) <= 31

    def _first_year(self, column: str, review: Review) -> int:
        if not any(map(_has_short_year, self._fields.values())):
            return 1940
        first = review.assume("century", "years have two digits. When are they?", _FIRST_YEARS, column)
        review.tell(f"years with two digits were read as {_FIRST_YEARS[first]}.", column)
        return int(first)


def _spread(encoded: pa.DictionaryArray, parse: Callable[[str], object], dtype: str) -> np.ndarray:
    return np.array(list(map(parse, encoded.dictionary.to_pylist())), dtype=dtype)[encoded.indices.to_numpy()]


def _fields_of(day: str) -> tuple[str, ...]:
    """The numbers and the month's name, without a weekday. Empty for other text."""
    fields = re.findall(r"[0-9]+|[^\W\d_]+", re.sub(r"^[^\W\d]+, ", "", day.lower()))
    is_date = len(fields) in (2, 3) and all(field.isdecimal() or field[:3] in _MONTHS for field in fields)
    return tuple(fields) if is_date and DATE.fullmatch(day) else ()


def _order_is_unmarked(fields: tuple[str, ...]) -> bool:
    return len(fields) == 3 and all(map(str.isdecimal, fields)) and len(fields[0]) < 3


def _has_short_year(fields: tuple[str, ...]) -> bool:
    return len(fields) == 3 and not any(field.isdecimal() and len(field) == 4 for field in fields)


def _is_school_year(fields: tuple[str, ...]) -> bool:
    return (
        len(fields) == 2 and all(map(str.isdecimal, fields)) and (int(fields[0]) + 1) % 100 == int(fields[1])
    )


def _day(fields: tuple[str, ...], order: str, first_year: int) -> datetime | None:
    match fields:
        case (year, month, *rest) if year.isdecimal() and len(year) == 4:
            day = rest[0] if rest else "1"
        case (year, month, day) if order == "year" and _order_is_unmarked(fields):
            pass
        case (month, year) if len(year) == 4:
            day = "1"
        case (month, day, year) if month.isalpha() or (order == "month" and day.isdecimal()):
            pass
        case (day, month, year):
            pass
        case _:
            return None
    with suppress(ValueError):
        full_year = int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100
        return datetime(full_year, _MONTHS.get(month[:3]) or int(month), int(day))
    return None


def _time_of_day(clock: str) -> timedelta | None:
    if not clock:
        return timedelta()
    found = _CLOCK.fullmatch(clock)
    if not found or int(found["hour"]) > 24:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    seconds = float((found["second"] or "0").replace(",", "."))
    zone = timedelta(hours=int(found["zone_hours"] or 0), minutes=int(found["zone_minutes"] or 0))
    local = timedelta(hours=hour, minutes=int(found["minute"]), seconds=seconds)
    return local + zone if found["sign"] == "-" else local - zone
