"""SPSS and Stata store dates and times as numbers. A variable's display format says what they count."""

import re

import numpy as np
import pandas as pd

from bfa_core.intake.dates import wants_dates
from bfa_core.intake.review import Review
from bfa_core.wording import counted

_SPSS_START, _STATA_START = np.datetime64("1582-10-14", "us"), np.datetime64("1960-01-01", "us")
# For each pattern of formats: where counting starts, and the seconds in one step.
_CALENDARS = {
    r"(?:[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*": (_SPSS_START, 1),
    r"%-?t?d.*": (_STATA_START, 86_400),
    r"%-?t[cC].*": (_STATA_START, 0.001),
}
_CLOCKS = {r"D?TIME[\d.]*": 1, r"%tcHH:MM(?::SS)?": 0.001}
# Other formats may be wanted as numbers, as earlier releases read them.
_PLAIN_FORMATS = re.compile(r"(?:[AEJS]?DATE|DATETIME|YMDHMS)[\d.]*|%(?:t[cCd]|d|tdD_m_Y|tdCCYY-NN-DD)")
_EARLIEST, _LATEST = np.datetime64("1583-01-01", "us"), np.datetime64("9999-12-31T23:59:59", "us")


def seconds_per_tick(shown_as: str) -> float | None:
    """For a variable that holds durations or times of day."""
    return next((tick for pattern, tick in _CLOCKS.items() if re.fullmatch(pattern, shown_as)), None)


def read_stored_dates(values: pd.Series, shown_as: str, column: str, review: Review) -> pd.Series | None:
    """None if the variable holds no dates."""
    calendar = next((one for pattern, one in _CALENDARS.items() if re.fullmatch(pattern, shown_as)), None)
    if calendar is None or not (_PLAIN_FORMATS.fullmatch(shown_as) or wants_dates(column, review)):
        return None
    start, tick = calendar
    seconds = values.to_numpy(dtype=float, na_value=np.nan) * tick
    low, high = ((limit - start) / np.timedelta64(1, "s") for limit in (_EARLIEST, _LATEST))
    possible = (low <= seconds) & (seconds <= high)
    if lost := int(np.count_nonzero(~possible & ~np.isnan(seconds))):
        review.tell(f"{counted(lost, 'date')} outside the years 1583 to 9999 became missing.", column)
    whole, fraction = np.divmod(np.where(possible, seconds, 0), 1)
    dates = start + whole.astype("timedelta64[s]") + np.rint(fraction * 1e6).astype("timedelta64[us]")
    return pd.Series(dates).where(possible)
