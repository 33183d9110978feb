"""A view is a label and a function from a subject to parts, which the page and the report both show."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import Progress, no_progress
from bfa_core.intake import Step
from bfa_core.views.parts import Control, Part, Parts
from bfa_core.views.titles import Titles
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS
from bfa_core.work.names import Names
from bfa_core.work.setting import Choice, Setting, Settings

MAX_REPORTED = 8


@dataclass(frozen=True)
class Context:
    """What a view may read. It writes nothing: its controls and buttons do."""

    data: Dataset
    settings: Settings
    for_report: bool = False
    in_brief: bool = False  # for a report of several analyses
    long_work: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(no_progress)

    @property
    def interval(self) -> Interval:
        return Interval(self.settings[INTERVAL_MASS], self.settings[INTERVAL_KIND])

    @cached_property
    def names(self) -> Names:
        return Names.of(self.data, self.settings)

    def titled(self, shown: Iterable[Part], subject: object) -> Parts:
        """With the axis titles that the visitor has typed."""
        about = subject.about if isinstance(subject, Analysis) else ()
        return Titles(self.settings, self.names, self.data.frame.columns, about).put_on(shown)

    def after(self, steps: tuple[Step, ...]) -> Self:
        return replace(self, data=self.data.extended(steps))

    def worked_out[T](self, kind: str, key: Hashable, compute: Callable[[Progress], T]) -> T:
        """A recent result, or a new one with its progress shown. `key` names every input but the data."""
        self.data.require_row_per_case()
        with self.long_work() as progress:
            return self.data.remembered(kind, key, lambda: compute(progress))

    def one(self, setting: Setting, options: Sequence[Any], default: Any = None, **looks: Any) -> Control:
        return Control("one", self.settings.one_of(setting, options, default), looks)

    def several(
        self, setting: Setting, options: Sequence[Any], default: Sequence[Any] = (), **looks: Any
    ) -> Control:
        return Control("several", self.settings.some_of(setting, options, default), looks)

    def switch(self, setting: Setting, **looks: Any) -> Control:
        return Control("switch", self.settings.one_of(setting, list(setting.captions)), looks)

    def number(self, setting: Setting, default: float | None = None, **looks: Any) -> Control:
        return Control("number", self.settings.number(setting, default), looks)

    def slider(self, setting: Setting, **looks: Any) -> Control:
        return Control("slider", Choice(setting, (), self.settings[setting]), looks)

    def each(self, control: Control) -> Sequence[Any]:
        """The chosen option. A full report has no controls, so it takes them all."""
        is_full = self.for_report and not self.in_brief
        return control.choice.options[:MAX_REPORTED] if is_full else [control.value]


@dataclass(frozen=True)
class Allowed:
    """What a model allows for."""

    words: Sequence[str] = ()
    units: Sequence[str] = ()
    time: str | None = None
    possible_units: Sequence[str] = ()  # they were not used, but their rows are alike
    bendable: Sequence[str] | None = None  # the predictors that can have a curve. None if it is no regression
    is_textbook: bool = False


class Analysis(ABC):
    """A subject that has an answer, and so a report and a script."""

    fit: Any  # a Fit or a DagFit: what the draws and the script are taken from

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def about(self) -> Sequence[str]:
        """The columns of its question, each in the place of its role."""

    @abstractmethod
    def answer(self, context: Context) -> Parts:
        """The result in words."""

    @abstractmethod
    def picture(self, context: Context) -> Parts:
        """What stands between the answer and the tabs."""

    def titled_picture(self, context: Context) -> Parts:
        return context.titled(self.picture(context), self)

    @abstractmethod
    def methods(self, context: Context) -> str:
        """The data and the model, as a paper would describe them."""

    @property
    @abstractmethod
    def allowed(self) -> Allowed: ...

    @property
    def steps(self) -> tuple[Step, ...]:
        """Those that it took for itself, after the visitor's own."""
        return ()

    @property
    def notices(self) -> Sequence[str]:
        """For the report. The page has them beside the priors, which they are often about."""
        return ()

    @property
    def incomplete(self) -> list[str]:
        """The columns whose missing values cost it rows."""
        return list(self.fit.rows.missing)

    @property
    def can_impute(self) -> bool:
        return False

    def fits(self, context: Context) -> Mapping[str, Fit]:
        """Each with the words that introduce it."""
        return {"": self.fit}

    def drawn(self) -> Any:
        """The fit whose draws are downloaded."""
        return self.fit

    def script(self, context: Context, data_file: str) -> str:
        return self.fit.script(data_file, interval=context.interval)


type Test = Callable[[Any, Context], object]


@dataclass(frozen=True)
class View:
    label: str
    of: type  # the kind of subject
    place: int  # in the order of views
    tab: str  # which it can share with others, since a page has at most six
    parts: Callable[[Any, Context], Parts]
    applies: Test
    in_report: Test
    has_results: bool  # its tables go with the answer into a report of several analyses
    alone: bool  # it does not depend on its subject, so the page can redraw it by itself
    is_slow: bool  # it waits until a slider is let go


_VIEWS: list[View] = []


def always(subject: Any, context: Context) -> bool:
    return True


def never(subject: Any, context: Context) -> bool:
    return False


def view[F: Callable[..., Parts]](
    label: str,
    of: type,
    place: int,
    *,
    tab: str = "",
    applies: Test = always,
    in_report: Test = always,
    has_results: bool = False,
    alone: bool = False,
    is_slow: bool = False,
) -> Callable[[F], F]:
    def register(parts: F) -> F:
        def titled(subject: Any, context: Context) -> Parts:
            return context.titled(parts(subject, context), subject)

        _VIEWS.append(
            View(
                label,
                of,
                place,
                tab or label,
                titled,
                applies,
                in_report,
                has_results=has_results,
                alone=alone,
                is_slow=is_slow,
            )
        )
        return parts

    return register


@cache
def load_views() -> None:
    """Import every file of this package, which registers its views and declares their settings."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        importlib.import_module(module.name)


def views_of(subject: object, context: Context) -> list[View]:
    load_views()
    found = [one for one in _VIEWS if isinstance(subject, one.of) and one.applies(subject, context)]
    return sorted(found, key=lambda one: one.place)
