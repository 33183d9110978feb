"""A visitor's data sets. Nothing leaves the list unless they remove it."""

import secrets
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from bfa_core.intake import Step
from bfa_core.site_files import SITE
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS, LESSON
from bfa_core.work.examples import EXAMPLES, Analysis
from bfa_core.work.setting import Setting
from bfa_core.work.workspace import Workspace

MAX_DATA_SETS, MAX_BYTES = 20, 500 * 2**20


@dataclass(eq=False)
class Arrival:
    """A file on its way into the list. It waits here if it is refused, or if there is no room."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)
    refusal: str | None = None
    needs: int = 0  # the bytes that it takes, once that is known


def example_workspace(file_name: str, steps: tuple[Step, ...] = ()) -> Workspace:
    example = EXAMPLES[file_name]
    steps = steps or example.steps
    data = Dataset.read(file_name, (SITE / "data" / file_name).read_bytes(), steps)
    workspace = Workspace(example.title, data, example=file_name, touched=False)
    workspace.settings.restore(example.settings)
    return workspace


@dataclass
class Desk:
    # By id: random, or the file's name for an example's first copy.
    workspaces: dict[str, Workspace] = field(default_factory=dict)
    in_use: str = next(iter(EXAMPLES))
    last_own: str | None = None
    arrival: Arrival | None = None
    removed: list[str] = field(default_factory=list)  # for the browser, which drops its copies
    next_page: str | None = None
    # The interval that the visitor chose last. A data set starts with it, and then keeps its own.
    usual: dict[Setting, Any] = field(default_factory=dict)

    @property
    def current(self) -> Workspace:
        if self.in_use not in self.workspaces:
            self.workspaces[self.in_use] = self.with_usual(example_workspace(self.in_use))
        return self.workspaces[self.in_use]

    @property
    def kept(self) -> dict[str, Workspace]:
        """All but the examples that the visitor has only looked at."""
        return {key: one for key, one in self.workspaces.items() if one.touched or one.set_up}

    @property
    def own(self) -> dict[str, Workspace]:
        return {key: one for key, one in self.workspaces.items() if not one.example}

    @property
    def titles(self) -> dict[str, str]:
        """All that can be chosen: the visitor's own data first."""
        own = {key: one.title for key, one in self.own.items()}
        copies = {key: one.title for key, one in self.workspaces.items() if one.example}
        return own | {key: one.title for key, one in EXAMPLES.items()} | copies

    def with_usual(self, workspace: Workspace) -> Workspace:
        for setting, value in self.usual.items():
            workspace.settings[setting] = value
        return workspace

    def chose(self, setting: Setting, value: Any) -> None:
        if setting in (INTERVAL_MASS, INTERVAL_KIND):
            self.usual[setting] = value

    def switch_to(self, key: str) -> None:
        if key not in self.titles:
            return
        # Results can be worked out again, so only the last two data sets hold any.
        for other, workspace in list(self.workspaces.items()):
            if other not in (key, self.in_use):
                workspace.data.forget_results()
        self.in_use = key
        if not self.current.example:
            self.last_own = key

    def has_room(self, size: int) -> bool:
        """A single file is bounded by the reader's limits alone."""
        held = sum(one.data.size for one in self.own.values())
        return len(self.own) < MAX_DATA_SETS and (not held or held + size <= MAX_BYTES)

    def add(self, workspace: Workspace) -> None:
        """An example takes the place of its untouched copy. Anything else joins the list."""
        key = workspace.example
        for other, one in list(self.workspaces.items()):
            if key and one.example == key and not one.touched:
                self.remove(other)
        if key is None or key in self.workspaces:
            key = secrets.token_hex(8)
        self.put(key, workspace)
        self.switch_to(key)

    def put(self, key: str, workspace: Workspace) -> None:
        """Under a title that no other has."""
        taken = {title for other, title in self.titles.items() if other != key}
        titles = (workspace.title if n == 1 else f"{workspace.title} ({n})" for n in count(1))
        workspace.title = next(title for title in titles if title not in taken)
        self.workspaces[key] = workspace

    def fork(self, key: str) -> None:
        """Another tab has its own version under this id, so this one takes a new id."""
        if workspace := self.workspaces.get(key):
            self.put(new := secrets.token_hex(8), workspace)  # while the old id still holds the title
            del self.workspaces[key]
            self.removed.append(key)
            self.in_use = new if self.in_use == key else self.in_use
            self.last_own = new if self.last_own == key else self.last_own

    def remove(self, key: str) -> None:
        if self.workspaces.pop(key, None):
            self.removed.append(key)
        if self.last_own not in self.workspaces:
            self.last_own = next(reversed(self.own), None)
        if key == self.in_use:
            self.in_use = self.last_own or next(iter(EXAMPLES))

    def open_analysis(self, file_name: str, analysis: Analysis) -> None:
        workspace = self.with_usual(example_workspace(file_name, analysis.steps))
        workspace.settings.restore(analysis.settings)
        workspace.set_up = True
        # What is tried at one stop of a lesson ends with that stop.
        if LESSON in self.current.settings:
            self.remove(self.in_use)
        self.add(workspace)
        self.next_page = analysis.page

    def leave_lesson(self) -> None:
        if self.last_own:
            self.remove(self.in_use)
        else:
            self.current.settings.reset(LESSON)
