"""Captures a page with its data and settings, and opens it again."""

import hashlib
import json
from collections.abc import Iterable

from bfa_core.export import saved
from bfa_core.export.reopening import Reopened, from_document
from bfa_core.site_files import SITE
from bfa_core.work.collection import Screen
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import LESSON
from bfa_core.work.examples import EXAMPLES
from bfa_core.work.workspace import Workspace


def screen_of(workspace: Workspace, page: str) -> Screen:
    # Through JSON, so that it equals itself after saving.
    document = json.loads(json.dumps(saved.document(workspace, page)))
    document["settings"].pop(LESSON.name, None)
    return Screen(document, workspace.example)


def opened(screen: Screen, content: bytes, already_read: Iterable[Dataset] = ()) -> Reopened:
    """A new workspace, which shares nothing that can change with any other."""
    reopened = from_document(saved.checked_document(screen.document), content, already_read)
    workspace = reopened.workspace
    workspace.settings.reset(LESSON)
    workspace.touched, workspace.set_up = False, True
    if (name := screen.example or "") in EXAMPLES and _digest_of_example(name) == screen.digest:
        workspace.example, workspace.title = name, EXAMPLES[name].title
    return reopened


def _digest_of_example(name: str) -> str:
    return hashlib.sha256((SITE / "data" / name).read_bytes()).hexdigest()


def has_changed(screen: Screen, in_use: Workspace, others: Iterable[Workspace]) -> bool:
    """Whether the visitor still has a file of this name, but no longer as the screen had it."""
    name = screen.document["name"]
    held = (
        [in_use] if in_use.data.table.name == name else [one for one in others if one.data.table.name == name]
    )
    return bool(held) and all(screen_of(one, "").preparation != screen.preparation for one in held)
