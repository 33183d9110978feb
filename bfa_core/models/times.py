"""Which column, if any, puts the rows in the order of time."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.models.columns import column, holds_numbers, numbers
from bfa_core.wording import quoted

MIN_TIMES = 6
MAX_MISSING_SHARE = 0.1
# A "time" may be a reaction time, and a "day" a duration. Such values leave most steps of their range empty.
MIN_FILLED_SHARE = 0.2
EVEN_STEP = 0.15  # months and years differ in length by less than this

_CALENDAR = re.compile(r"(?:calendar |fiscal )?(?:year|yr|date|datum|jahr|année|año|anno|year ?month)")
_COUNTER = re.compile(
    r"(?:t|time|timestep|day|week|month|quarter|hour|period)(?: (?:no|nr|number|index|step))?"
)
# Such a date is a fact about a person, and not when the row was observed.
_PERSONAL = re.compile(r"birth|born|\bdob\b|geburt|naissance|nacimiento|death|died|\bdod\b|\bhire")


class Timeline(NamedTuple):
    name: str
    values: Floats  # NaN where unknown
    is_stated: bool  # rather than found


def find_time(frame: pd.DataFrame, asked: str | None) -> str | None:
    """`asked` is a column, None, or "auto" for the first that plainly gives each row its own date."""
    if asked is None:
        return None
    if not isinstance(asked, str) or asked != "auto":
        if problem := _problem(time_values(frame, asked)):
            raise InputError(f"{quoted(asked)} cannot put the rows in the order of time, because {problem}.")
        return asked
    kinds: dict[Any, Any] = frame.dtypes.to_dict()
    names = frame.columns.drop_duplicates(keep=False)
    return next((name for name in names if _is_plainly_time(frame, name, kinds[name])), None)


def _is_plainly_time(frame: pd.DataFrame, name: str, kind: Any) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold()))
    is_dated = types.is_datetime64_any_dtype(kind) and not _PERSONAL.search(words)
    is_named = _CALENDAR.fullmatch(words) or _COUNTER.fullmatch(words)
    if not (is_dated or (is_named and holds_numbers(column(frame, name)))):
        return False
    try:
        times = time_values(frame, name)
    except InputError:
        return False
    known = times[~np.isnan(times)]
    if _problem(times) or len(known) < (1 - MAX_MISSING_SHARE) * len(times):
        return False
    if is_dated or (known % 1).any():
        return bool(is_dated)
    is_filled = len(known) * np.diff(np.sort(known)).min() >= MIN_FILLED_SHARE * np.ptp(known)
    return bool(_CALENDAR.fullmatch(words) or is_filled)


def _problem(times: Floats) -> str:
    known = times[~np.isnan(times)]
    if len(pd.unique(known)) < len(known):
        return "several rows share a time. Filter to one series, or group the rows by their units instead"
    return f"it has fewer than {MIN_TIMES} values. Choose no time column" if len(known) < MIN_TIMES else ""


def time_values(frame: pd.DataFrame, name: str) -> Floats:
    """Numbers that are as far apart as the times are, which 202412 and 202501 are not."""
    values = numbers(frame, name)
    known = values[~np.isnan(values)]
    if not len(known) or (known % 1).any():
        return values
    if known.min() >= 150_001 and known.max() <= 220_012 and np.isin(known % 100, range(1, 13)).all():
        return 12 * (values // 100) + values % 100
    if known.min() >= 15_000_101 and known.max() <= 22_001_231:
        parts = pd.DataFrame({"year": values // 10_000, "month": values // 100 % 100, "day": values % 100})
        dates = pd.to_datetime(parts, errors="coerce")
        if dates.count() == len(known):
            return numbers(dates.to_frame("date"), "date")
    return values


def steps_between(ordered: Floats) -> Floats:
    """From each time to the next, counted in the usual step."""
    gaps = np.diff(ordered)
    steps = gaps / np.quantile(gaps, 0.5, method="lower")
    whole = np.maximum(np.rint(steps), 1)
    return np.where(np.abs(steps - whole) < EVEN_STEP, whole, steps)


def autocorrelations(ordered: Floats) -> Floats:
    """At the lags 1, 2, 3 and so on."""
    power = np.abs(np.fft.rfft(ordered - ordered.mean(), 2 * len(ordered))) ** 2
    sums = np.fft.irfft(power)[: len(ordered)]
    return sums[1:] / max(sums[0], 1e-300)
