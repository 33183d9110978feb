"""One data set with everything that a visitor has chosen for it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bfa_core.errors import InputError
from bfa_core.intake import RenameColumn, RenameLevels, Step, prepare
from bfa_core.intake.steps import Unmatched
from bfa_core.work.dags import stored_dag
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import DAG, LESSON, RIVAL
from bfa_core.work.drawing import History
from bfa_core.work.renaming import Swap, require_merge_unused, swap_of, without_rename
from bfa_core.work.setting import Settings


@dataclass(frozen=True)
class Undone:
    """The steps as they were before the one at `position` was undone."""

    steps: tuple[Step, ...]
    position: int

    @property
    def step(self) -> Step:
        return self.steps[self.position]


@dataclass(eq=False)
class Workspace:
    """A change that is refused raises InputError, and leaves everything as it was."""

    title: str
    data: Dataset
    settings: Settings = field(default_factory=Settings)
    example: str | None = None  # its file in data/
    touched: bool = True  # only an example or a captured screen that is still as it was opened is not
    set_up: bool = False  # by a link, a lesson or an example's button
    undone: list[Undone] = field(default_factory=list)
    drawings: History = field(default_factory=History)
    # Ties a widget to the workspace that it was drawn for.
    token: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def is_own(self) -> bool:
        """Not an example, a lesson's step, or a captured screen that has only been looked at."""
        return self.touched and not self.example and LESSON not in self.settings

    def reread(self, **changed: Any) -> None:
        self._become(self.data.reread(**changed))

    def add_step(self, step: Step) -> None:
        data = self.data.with_steps((*self.data.steps, step))
        unobserved = {name for one in (DAG, RIVAL) for name in stored_dag(data, self.settings[one]).latent}
        if isinstance(step, RenameColumn) and step.name in unobserved:
            raise InputError(
                f"Your DAG has an unobserved variable called “{step.name}”. Choose another name."
            )
        self._become(data, swap_of(step, self.data.frame))
        self.undone.clear()

    def undo(self, position: int) -> None:
        undone = Undone(self.data.steps, position)
        steps, swap = self._without(undone)
        data = self.data.with_steps(steps)
        if len(broken := _unmatched(data)) > len(_unmatched(self.data)):
            raise InputError(f"A later step needs this one, so undo that first. Otherwise: {broken[-1]}")
        self._become(data, swap)
        self.undone.append(undone)

    def redo(self) -> None:
        if self.undone:
            self._become(self.data.with_steps(self.undone[-1].steps), self._without(self.undone[-1])[1])
            self.undone.pop()

    def _without(self, undone: Undone) -> tuple[tuple[Step, ...], Swap | None]:
        earlier, later = undone.steps[: undone.position], undone.steps[undone.position + 1 :]
        swap = swap_of(undone.step, prepare(self.data.table.frame, earlier).frame)
        if swap:
            later, swap = without_rename(swap, later)
        elif isinstance(undone.step, RenameLevels):
            require_merge_unused(undone.step, later)
        return (*earlier, *later), swap

    def _become(self, data: Dataset, swap: Swap | None = None) -> None:
        if swap:
            self.settings.rename(swap)
            self.drawings.rename(swap)
        self.data, self.touched = data, True


def _unmatched(data: Dataset) -> Sequence[str]:
    return [notice for notice in data.prepared.notices if isinstance(notice, Unmatched)]
