"""A visitor's data sets. Nothing leaves the list unless they remove it."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from bfa_core.intake import Step
from bfa_core.site_files import SITE
from bfa_core.work.collection import Collection, new_id
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS, LESSON
from bfa_core.work.examples import EXAMPLES, Analysis
from bfa_core.work.setting import Setting
from bfa_core.work.shelf import Shelf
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
    shelf: Shelf = field(default_factory=Shelf)
    building: str | None = None  # the lesson that the visitor is making
    revising: tuple[str, str] | None = None  # a collection, and its entry that the screen can replace
    borrowed: str | None = None  # the copy on which a lesson's step or an entry is shown
    before: str | None = None  # what was in use until then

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
    def is_blank(self) -> bool:
        """Whether the visitor has yet to choose any data."""
        return not (self.kept or self.shelf.kept) and self.in_use == next(iter(EXAMPLES))

    @property
    def own(self) -> dict[str, Workspace]:
        return {key: one for key, one in self.workspaces.items() if one.is_own}

    @property
    def titles(self) -> dict[str, str]:
        """All that can be chosen: the visitor's own data first."""
        own = {key: one.title for key, one in self.own.items()}
        copies = {key: one.title for key, one in self.workspaces.items() if not one.is_own}
        return own | {key: one.title for key, one in EXAMPLES.items()} | copies

    @property
    def lesson_built(self) -> Collection | None:
        return self.shelf.collections.get(self.building or "")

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
        # A copy becomes the visitor's own when they change it, which can be long after it was opened.
        self.last_own = self.in_use if self.in_use in self.own else self.last_own
        self.in_use = key
        if self.current.is_own:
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
            key = new_id()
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
            self.put(new := new_id(), workspace)  # while the old id still holds the title
            del self.workspaces[key]
            self.removed.append(key)
            for name in ("in_use", "last_own", "borrowed", "before"):
                if getattr(self, name) == key:
                    setattr(self, name, new)
        elif key in self.shelf.collections:
            self.shelf.rekey(key, new := new_id())
            self.building, self.revising = new if self.building == key else self.building, None

    def remove(self, key: str) -> None:
        if self.workspaces.pop(key, None):
            self.removed.append(key)
        if self.last_own not in self.workspaces:
            self.last_own = next(reversed(self.own), None)
        if key == self.in_use:
            self.in_use = self.last_own or next(iter(EXAMPLES))

    def set_up(self, file_name: str, analysis: Analysis) -> Workspace:
        workspace = self.with_usual(example_workspace(file_name, analysis.steps))
        workspace.settings.restore(analysis.settings)
        workspace.set_up = True
        return workspace

    def open_analysis(self, file_name: str, analysis: Analysis) -> None:
        workspace = self.set_up(file_name, analysis)
        # What is tried at one stop of a lesson ends with that stop.
        if LESSON in self.current.settings:
            self.remove(self.in_use)
        self.add(workspace)
        self.next_page = analysis.page

    def borrow(self, workspace: Workspace, page: str, purpose: str) -> None:
        """Show a copy beside the visitor's own work, in place of any earlier one."""
        self.give_back()
        workspace.title = f"{workspace.title}, {purpose}"
        self.before, self.borrowed, self.next_page = self.in_use, new_id(), page
        self.put(self.borrowed, workspace)
        self.switch_to(self.borrowed)

    def give_back(self) -> None:
        """What is tried at a lesson's stop ends with that stop. Any other copy stays if it was changed."""
        returns_to = self.before if self.in_use == self.borrowed else None
        for key, one in list(self.workspaces.items()):
            if LESSON in one.settings or (key == self.borrowed and not one.touched):
                self.remove(key)
        self.switch_to(returns_to or self.in_use)
        self.borrowed = self.before = self.revising = None

    def is_playing(self, name: str) -> bool:
        return any(
            LESSON in one.settings and one.settings[LESSON][0] == name for one in self.workspaces.values()
        )

    def leave_lesson(self) -> None:
        """Someone with no work of their own keeps the last screen, to go on exploring."""
        here = self.current
        if LESSON not in here.settings:
            return
        if here.settings[LESSON][0] in self.shelf.collections:
            self.next_page = "lessons"
        if set(self.kept) - {self.in_use} or self.building:
            self.give_back()
            if not (self.current.touched or self.building):
                self.switch_to(self.last_own or self.in_use)
            return
        here.settings.reset(LESSON)
        here.title, self.borrowed = here.title.removesuffix(", lesson"), None
        here.touched |= not here.example
        self.put(self.in_use, here)
        self.switch_to(self.in_use)

    def stop_building(self) -> None:
        if (lesson := self.lesson_built) and lesson.is_blank:
            self.shelf.drop(lesson.id)
        self.building = None
