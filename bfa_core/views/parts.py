"""What a view is made of. All text is plain, and is shown as it is."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import pandas as pd

from bfa_core.plots.theme import Plot
from bfa_core.work.setting import Choice, Setting

type Part = (
    Words | Figure | Table | Diagram | Notation | Control | Button | Unused | Slot | Line | Columns | Folded
)
type Parts = Iterator[Part]
type Changes = Mapping[Setting, Any]
type Tone = Literal[
    "answer", "plain", "heading", "note", "notice", "warning", "problem", "success", "hint", "prompt"
]


@dataclass(frozen=True)
class Words:
    """A heading can have lines below it. A hint or a prompt is about using the page, so reports omit it."""

    tone: Tone
    paragraphs: Sequence[object]
    help: str | None = None


def words(tone: Tone, *paragraphs: object, help: str | None = None) -> Words:
    return Words(tone, [one for one in paragraphs if one], help)


@dataclass(frozen=True)
class Figure:
    name: str  # also for a screen reader
    figure: Plot
    caption: str = ""  # for the report, where the page's controls are not there to explain it
    _: KW_ONLY
    on_click: Callable[[Any], Changes] | None = None  # gets the point's `customdata`
    leads_to_top: bool = False  # a click changes the answer at the top of the page
    wide: bool = False  # on a narrow screen it scrolls sideways
    about: Sequence[str] = ()  # columns that it shows, which neither its analysis nor its axis titles name
    titles: Callable[[], Setting] | None = (
        None  # where typed axis titles are kept. views/titles.py fills it in
    )


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    caption: str = ""  # for the report
    _: KW_ONLY
    note: str = ""  # stands below it, wherever it goes
    numbers: Callable[[], pd.DataFrame] | None = None  # for the CSV, if that should differ from what is shown


@dataclass(frozen=True)
class Diagram:
    name: str
    dot: str
    caption: str = ""
    legend: str | None = None


@dataclass(frozen=True)
class Notation:
    """The report gives the same in words."""

    latex: str
    legend: Mapping[str, str]  # what each symbol, in LaTeX, stands for


@dataclass(frozen=True)
class Control:
    """A setting's widget. Make one with `Context`."""

    kind: Literal["one", "several", "switch", "number", "slider"]
    choice: Choice
    looks: Mapping[str, Any] = field(default_factory=dict)

    @property
    def value(self) -> Any:
        return self.choice.value


@dataclass(frozen=True)
class Button:
    label: str
    changes: Changes
    _: KW_ONLY
    then_open: str | None = None  # a page
    leads_to_top: bool = False  # it changes the controls at the top of the page
    looks: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Unused:
    """A choice that is kept but cannot apply, and the changes that would clear it."""

    what: str
    changes: Changes


@dataclass(frozen=True)
class Slot:
    """A place for one of the page's own editors, which gets the `arguments`."""

    name: str
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Line:
    """Small parts side by side, wrapping as needed."""

    parts: Iterable[Part]


@dataclass(frozen=True)
class Columns:
    """A problem in one column is shown there, and leaves the others alone."""

    columns: Sequence[Iterable[Part]]
    widths: Sequence[float] | None = None
    centred: bool = False


@dataclass(frozen=True)
class Folded:
    """On the page, these are one click away."""

    label: str
    parts: Iterable[Part]
    icon: str = ""  # makes it a small menu, which is filled only while it is open
