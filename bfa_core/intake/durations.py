"""Durations and times of day, such as 0:45:10 or 12:30, as numbers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bfa_core.intake.review import Review

# From 24 hours on, a workbook's cell comes as "1 day, 1:00:00" or as a date in January 1900.
_PARTS = (
    r"(?:(?P<days>-?[0-9]{1,6}) days?,? |1900-01-(?P<date>[0-9]{2}) )?(?P<minus>-)?"
    r"(?P<first>[0-9]{1,6}):(?P<second>[0-5][0-9])(?::(?P<third>[0-5][0-9]))?(?:[.,](?P<fraction>[0-9]+))?"
)
DURATION = re.compile(r"(?:-?\d+ days?,? )?-?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?")
_SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3600}


def duration_unit(column: str, review: Review) -> str | None:
    """The unit to read durations in, or None to leave them as text."""
    choices = {unit: f"As numbers of {unit}" for unit in _SECONDS_IN} | {"as written": "As they are written"}
    unit = review.assume("durations", "the values are times. How should they be read?", choices, column)
    return unit if unit in _SECONDS_IN else None


def read_durations(text: pa.StringArray, unit: str, column: str, review: Review) -> np.ndarray | None:
    """The durations, and NaN for other cells. None unless the user has said what 7:30 means."""
    found = pc.extract_regex(
        pc.replace_substring_regex(text, r"^(1900-01-\d\d)$", r"\1 0:00:00"), f"^{_PARTS}$"
    )
    parts = dict(zip((field.name for field in found.type), found.flatten(), strict=True))

    def has(part: str) -> np.ndarray:
        return pc.not_equal(parts[part], "").fill_null(False).to_numpy(zero_copy_only=False)

    def number(part: str, before: str = "") -> np.ndarray:
        digits = pc.binary_join_element_wise(before, pc.if_else(has(part), parts[part], "0"), "")
        return pc.cast(digits, pa.float64()).to_numpy()

    starts_with_hours = has("third")
    short = has("first") & ~starts_with_hours
    if short.any() and not (short & has("fraction")).any():  # Only seconds have decimals.
        answer = review.ask(
            "clock",
            f"a time such as {text[int(short.argmax())]} may be in hours or in minutes. Which is it?",
            {"hours": "Hours and minutes", "minutes": "Minutes and seconds", "labels": "These are not times"},
            column,
        )
        if answer in (None, "labels"):
            return None
        starts_with_hours = starts_with_hours | (answer == "hours")
    clock = (60 * number("first") + number("second")) * np.where(starts_with_hours, 60, 1) + number("third")
    clock = np.round(clock + number("fraction", before="0."), 9)
    seconds = 86_400 * (number("days") + number("date")) + np.where(has("minus"), -clock, clock)
    return np.where(has("first"), seconds / _SECONDS_IN[unit], np.nan)


def clock_text(seconds: float) -> str:
    """90000 is '25:00:00'."""
    minutes, microseconds = divmod(round(abs(seconds) * 1e6), 60_000_000)
    text = f"{'-' if seconds < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{microseconds / 1e6:09.6f}"
    return text.removesuffix(".000000")
