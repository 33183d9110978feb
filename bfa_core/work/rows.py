"""What ties a data set's rows together: their units, or their order in time. It holds on every page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bfa_core.models.units import MAX_GROUPINGS, Clusters
from bfa_core.work.dataset import Dataset
from bfa_core.work.setting import Choice, Column, Flag, Settings, declare

# While either of the first two is absent, the analysis finds it by itself.
UNITS = declare(
    "data.units",
    list[Column],
    label="Rows are grouped by",
    help="The columns that name a person, place or other unit with several rows. Such rows are alike, and "
    "taking them as independent gives false certainty.",
)
TIME = declare(
    "data.time",
    Column | None,
    label="Rows follow one another in",
    help="A date or a year with one row each. Neighbouring rows of a series are usually alike.",
)
NOT_UNITS = declare("data.not_units", list[Column], default=())  # the visitor was asked, and said no
SLOPES = declare("data.slopes", Flag, default=True, label="Effects may differ from unit to unit")
BETWEEN = declare("data.between", Flag, default=True, label="A slope may differ within and between units")


@dataclass(frozen=True)
class Rows:
    """As the fitting functions take them."""

    clusters: Clusters
    time: str | None


def unit_choice(
    data: Dataset, settings: Settings, modelled: Collection[str], found: Sequence[str] = ()
) -> Choice:
    offered = [name for name in data.usable if name not in modelled and name not in data.dates]
    # The likely ones first.
    return settings.some_of(UNITS, sorted(offered, key=lambda name: name not in data.units), found)


def time_choice(data: Dataset, settings: Settings, found: str | None = None) -> Choice:
    return settings.one_of(TIME, [None, *data.dates, *data.measures], found)


def chosen_rows(data: Dataset, settings: Settings, modelled: Collection[str]) -> Rows:
    names: str | list[str] = "auto"
    if UNITS in settings or data.stacked_by:
        chosen = unit_choice(data, settings, modelled, data.units).value
        names = list(dict.fromkeys([*data.stacked_by, *chosen]))[:MAX_GROUPINGS]
    slopes, between = ("auto" if settings[one] else () for one in (SLOPES, BETWEEN))
    time = time_choice(data, settings).value if TIME in settings else "auto"
    return Rows(Clusters(names, slopes=slopes, between=between), time)
