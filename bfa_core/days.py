"""Models take a date as its days since 1970. People get it back as a date."""

from datetime import datetime, timedelta

FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # of the years 1 to 9999
_EPOCH = datetime(1970, 1, 1)


def days_of(moment: datetime) -> float:
    return (moment - _EPOCH) / timedelta(days=1)


def moment_of(days: float) -> datetime:
    """To the minute."""
    return _EPOCH + timedelta(minutes=round(min(max(days, FIRST_DAY), LAST_DAY) * 1440))


def date_text(days: float) -> str:
    """With the time of day, if there is one."""
    return moment_of(days).isoformat(" ", "minutes").removesuffix(" 00:00")
