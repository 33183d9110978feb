"""What sentences, axes and menus call a column, and the unit of its numbers.

Only what is shown changes. Fits, settings, scripts and data downloads keep the columns' own names.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Annotated, Self

from pydantic import Field

from bfa_core.causal import Dag
from bfa_core.days import date_text
from bfa_core.intake import Derive, Step, ToLong
from bfa_core.intake.column_factors import UNNAMED_VALUE
from bfa_core.intake.derive import derived_name
from bfa_core.models.outcome import Outcome
from bfa_core.wording import Phrase, listed
from bfa_core.work.dataset import Dataset
from bfa_core.work.setting import Column, Settings, declare

LONGEST_NAME, LONGEST_UNIT = 80, 30
_CURRENCIES = frozenset("$€£¥₹₩")
_LEAD_TO_A_TIME = frozenset(
    ("at", "in", "on", "after", "before", "day", "week", "month", "year", "time", "visit")
)
_UNSPACED = ("%", "°", "‰")

# An empty text overrules what the file suggests.
DISPLAY_NAME = declare(
    "column.name", Annotated[str, Field(max_length=LONGEST_NAME)], per=Column, label="Display name"
)
UNIT = declare("column.unit", Annotated[str, Field(max_length=LONGEST_UNIT)], per=Column, label="Unit")


@dataclass(frozen=True)
class Unit:
    """Sets a unit beside a number that is already formatted. With no symbol, it leaves the number alone."""

    symbol: str = ""

    def __call__(self, number: str) -> str:
        """Such as "1.4 kg", "12%" or "−$5"."""
        if self.symbol in _CURRENCIES:
            digits = number.lstrip("−+±")
            return f"{number.removesuffix(digits)}{self.symbol}{digits}"
        if not self.symbol:
            return number
        gap = "" if self.symbol.startswith(_UNSPACED) and self.symbol[1:2] in ("", " ") else " "
        return f"{number}{gap}{_singular(self.symbol) if number in ('1', '−1') else self.symbol}"

    @property
    def of_change(self) -> "Unit":
        """For a difference or an SD. From 10% to 12% is 2 percentage points, where "2%" would mislead."""
        is_percentage = self.symbol.startswith("%") or self.symbol.casefold() in ("percent", "per cent")
        return Unit("percentage points") if is_percentage else Unit(self.symbol.partition(" since ")[0])

    def titled(self, title: str) -> str:
        """For an axis or a table's heading: "Body mass (g)"."""
        bracketed = f"({self.symbol})"
        return f"{title} {bracketed}" if self.symbol and not title.endswith(bracketed) else title


NO_UNIT = Unit()
DAYS = Unit("days since 1970-01-01")  # for where a date has to stay a number, as an outcome does


def _singular(unit: str) -> str:
    """Only for words that are known, since "ms" and "Celsius" are no plurals."""
    known = (
        "second",
        "minute",
        "hour",
        "day",
        "week",
        "month",
        "year",
        "point",
        "percentage point",
        "dollar",
    )
    return unit[:-1] if unit[:-1] in known and unit.endswith("s") else unit


@dataclass(frozen=True, eq=False)
class Names:
    """`names(column)` is its display name. A name that is no column's comes back as it is."""

    shown: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    dates: frozenset[str] = frozenset()
    timed: Sequence[str] = ()  # the dates that have a time of day
    columns: Sequence[str] = ()

    @classmethod
    def of(cls, data: Dataset, settings: Settings) -> Self:
        wanted = data.labels | _tidied(settings.each(DISPLAY_NAME))
        units = data.number_units | _tidied(settings.each(UNIT))
        for step in data.steps if wanted or units else ():
            _inherit(step, wanted, units)
        columns = data.frame.columns.tolist() if wanted else []
        return cls(
            _told_apart(wanted, columns),
            {name: units[name] for name in data.measures if units.get(name)} if units else {},
            frozenset(data.dates),
            data.timed,
            columns,
        )

    def __call__(self, column: object) -> str:
        """It also takes what a fit says about columns, such as a notice or its `rows`."""
        text = column if isinstance(column, str) else str(column)
        return text.calling(self) if isinstance(text, Phrase) else self.shown.get(text, text)

    def parameter(self, name: str) -> str:
        """Such as "beta[Dose | Arm=drug]"."""
        start, bracket, rest = name.partition("[")
        return start + bracket + self.terms(rest)

    def terms(self, formula: str) -> str:
        """For a key that is made of whole column names, such as "a + a × b" or "arm=drug"."""
        return self._whole_name.sub(lambda found: self(found[0]), formula) if self.shown else formula

    @cached_property
    def _whole_name(self) -> re.Pattern[str]:
        known = "|".join(map(re.escape, sorted({*self.columns, *self.shown}, key=len, reverse=True)))
        return re.compile(rf"(?:^|(?<= [×|+] )|(?<=, ))(?:{known})(?=$|[]²=]| [×|+] |, )")

    def knowing(self, made: Iterable[str]) -> Self:
        """Also the columns that a fit has made for itself, where they are no longer a Phrase."""
        more: dict[str, str] = (
            {name: self(name) for name in made if isinstance(name, Phrase)} if self.shown else {}
        )
        return replace(self, shown={**more, **self.shown}) if more else self

    def dag(self, dag: Dag) -> Dag:
        """For drawing it and for telling its paths."""
        taken = set(self.shown.values()) - set(self.columns)
        return dag.renamed({one: f"{one} [no column]" if one in taken else self(one) for one in dag.nodes})

    def in_menu(self, column: str) -> str:
        """With its own name too, so that either one finds it."""
        shown, own = self(column), f" [{column}]"
        return shown if shown.casefold() == column.casefold() or shown.endswith(own) else shown + own

    def listed(self, columns: Iterable[str], joint: str = "and") -> str:
        return listed(map(self, columns), joint)

    def term(self, columns: Iterable[str]) -> str:
        """An interaction, such as "Dose × Supplement"."""
        return " × ".join(map(self, columns))

    def outcome(self, outcome: Outcome) -> str:
        """With what its family adds, as in "Passed = yes" or "Deaths per Person-years"."""
        return self(outcome.name)

    def unit(self, of: str | Outcome) -> Unit:
        """Of a column's values, or of an outcome's means. Probabilities, rates and mean ratings have none."""
        if isinstance(of, Outcome):
            if of.event or of.size or of.levels:
                return NO_UNIT
            return DAYS if of.name in self.dates else self.unit(of.name)
        return Unit(self.units.get(of, ""))

    def change(self, of: str | Outcome) -> Unit:
        """The unit of a difference, a step or an SD."""
        column = of.name if isinstance(of, Outcome) else of
        return Unit("days") if column in self.dates else self.unit(of).of_change

    def value(self, column: str, number: float, text: str) -> str:
        """One value of a column, given also as formatted: "3,750 g", or "2024-03-01" for a date."""
        if column not in self.dates:
            return self.unit(column)(text)
        return date_text(number if column in self.timed else round(number))

    def in_numbers(self, column: str) -> str:
        """Like `axis`, for where a date has to stay a number."""
        return DAYS.titled(self(column)) if column in self.dates else self.axis(column)

    def axis(self, of: str | Outcome) -> str:
        """Such as "Body mass (g)"."""
        return self.unit(of).titled(self.outcome(of) if isinstance(of, Outcome) else self(of))


PLAIN_NAMES = Names()


def _tidied(texts: Mapping[str, str]) -> dict[str, str]:
    """They are stored as typed, or the box would be redrawn under the visitor's hands."""
    return {column: " ".join(text.split()) for column, text in texts.items()}


def _inherit(step: Step, shown: dict[str, str], units: dict[str, str]) -> None:
    """A column that is made from others takes after them, unless it has been given a name or unit."""
    if not isinstance(step, Derive | ToLong):
        return
    shared = {units.get(column, "") for column in step.columns}
    unit = Unit(shared.pop() if len(shared) == 1 else "")
    if isinstance(step, ToLong):
        units.setdefault(step.value, unit.symbol)
        if step.value == UNNAMED_VALUE:
            shown.setdefault(step.value, _shared_words([shown.get(column, "") for column in step.columns]))
        return
    if step.operation == "difference":
        units.setdefault(step.name, unit.of_change.symbol)
    called = [shown.get(column) or column for column in step.columns]
    if step.name == derived_name(step.operation, step.columns):
        shown.setdefault(step.name, derived_name(step.operation, called))
    elif step.name == " minus ".join(step.columns):
        shown.setdefault(step.name, " minus ".join(called))


def _shared_words(texts: Sequence[str]) -> str:
    """Their common start, such as “Weight” in “Weight at entry” and “Weight at follow-up”."""
    first, *others = (text.split() for text in texts)
    shared = list(takewhile(lambda word: all(word in other for other in others), first))
    while shared and shared[-1].casefold() in _LEAD_TO_A_TIME:
        shared.pop()
    return " ".join(shared)


def _told_apart(wanted: Mapping[str, str], columns: Iterable[str]) -> dict[str, str]:
    """A display name that two columns would share gets the column's own name after it."""
    shown = {column: wanted.get(column) or column for column in columns}
    while True:
        uses = Counter(shown.values())
        shared = [column for column, name in shown.items() if uses[name] > 1 and name != column]
        if not shared:
            return {column: name for column, name in shown.items() if name != column}
        shown |= {column: f"{shown[column]} [{column}]" for column in shared}
