"""The axis titles that a visitor has typed. They belong to one figure of certain columns, and to no other."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from pydantic import Field

from bfa_core.plots.theme import Plot, axis, label
from bfa_core.views.parts import Columns, Figure, Folded, Line, Part, Parts
from bfa_core.work.names import Names
from bfa_core.work.setting import Column, Setting, Settings, declare

LONGEST_TITLE = 200
_AXIS = r"^[xy]axis\d{0,2}$"
# Its owner is a digest of the figure's own wording, and the columns that it shows.
TITLES = declare(
    "figure.titles",
    dict[Annotated[str, Field(pattern=_AXIS)], Annotated[str, Field(max_length=LONGEST_TITLE)]],
    per=tuple[str, tuple[Column, ...]],
)


@dataclass(frozen=True)
class Titles:
    settings: Settings
    names: Names
    columns: Iterable[str]  # all the table's
    about: Sequence[str]  # those of the analysis

    def put_on(self, shown: Iterable[Part]) -> Parts:
        for part in shown:
            match part:
                case Figure():
                    yield self._titled(part)
                case Line() | Folded():
                    yield replace(part, parts=self.put_on(part.parts))
                case Columns():
                    yield replace(part, columns=[self.put_on(one) for one in part.columns])
                case _:
                    yield part

    def _titled(self, figure: Figure) -> Figure:
        setting = partial(self._setting, figure)
        typed = self.settings.each(TITLES) and self.settings[setting()]
        return replace(figure, figure=_with(figure.figure, typed) if typed else figure.figure, titles=setting)

    def _setting(self, figure: Figure) -> Setting:
        """The same after a rename, and another once the figure's own titles say something else."""
        titles = _own_titles(figure.figure)
        wording, named = self._without_names("\n".join(titles.values()))
        # Two axes that each name a column say all there is to say. Otherwise the analysis does.
        if len(named) < 2 or figure.about:
            named += [*self.about, *figure.about]
        digest = hashlib.sha256(f"{figure.name}\n{list(titles)}\n{wording}".encode(errors="replace"))
        return TITLES.of(digest.hexdigest()[:8], tuple(named))

    def _without_names(self, text: str) -> tuple[str, list[str]]:
        """And the columns that it names, in order."""
        forms = {
            form: column
            for column in self.columns
            if label(self.names(column)) in text or label(column) in text
            for form in map(label, (column, self.names(column), self.names.axis(column)))
        }
        if not forms:
            return text, []
        longest_first = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\w)(?:{longest_first})(?!\w)")
        return pattern.sub("\0", text), list(dict.fromkeys(forms[one] for one in pattern.findall(text)))


def _own_titles(plot: Plot) -> dict[str, str]:
    axes = (name for name in sorted(plot["layout"]) if re.match(_AXIS, name))
    return {name: plot["layout"][name].get("title", {}).get("text", "") for name in axes}


def _with(plot: Plot, typed: dict[str, str]) -> Plot:
    layout, usual = plot["layout"], {name: text for name, text in _own_titles(plot).items() if name in typed}
    axes = {name: layout[name] | {"title": axis(typed[name])["title"], "automargin": True} for name in usual}
    return plot | {"layout": layout | axes | {"meta": {"usualTitles": usual}}}
