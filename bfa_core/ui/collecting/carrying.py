"""Carries the report and lessons into a saved file and the browser's copy, and out again."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from bfa_core.errors import InputError
from bfa_core.export import reopening
from bfa_core.export.saved import Collected
from bfa_core.ui.components.handover import Build
from bfa_core.wording import counted, listed, quoted
from bfa_core.work.desk import Desk
from bfa_core.work.shelf import Shelf
from bfa_core.work.workspace import Workspace

UNDER_WAY = ("building", "revising", "borrowed", "before")  # what a Desk is in the middle of


def saved_with(shelf: Shelf, workspace: Workspace, whole: bool) -> Collected:
    """Unless `whole`, only what is about this data file, so that it can be shared without the others."""
    kept = shelf.kept
    if not whole:
        digest = workspace.data.table.digest
        kept = [one.having(entry for entry in one.entries if entry.screen.digest == digest) for one in kept]
        kept = [one for one in kept if one.entries]
    return Collected(kept, shelf.files)


def also_saved(shelf: Shelf, workspace: Workspace) -> str:
    """What else the saved file holds. Other data must not be passed on unawares."""
    held = ["the report"] if shelf.report.entries else []
    held += [counted(len(shelf.lessons), "lesson")] if shelf.lessons else []
    others = {
        quoted(screen.document["name"]): None
        for one in shelf.kept
        for digest, screen in one.sources.items()
        if digest != workspace.data.table.digest and not screen.example
    }
    held += [f"the data of {listed(list(others))}"] if others else []
    return f"It includes {listed(held)}." if held else ""


def copies(shelf: Shelf) -> dict[str, Any]:
    return {one.id: reopening.collection_to_copy(one) for one in shelf.kept}


def offered(desk: Desk) -> dict[str, Build]:
    """Every file that the browser's copies name."""
    contents = {
        one.data.table.digest: one.data.content for one in desk.workspaces.values() if not one.example
    }
    contents |= desk.shelf.files | {one.digest: one.stored for one in desk.shelf.kept}
    return {digest: partial(bytes, content) for digest, content in contents.items()}


def restore(shelf: Shelf, key: str, copy: Mapping[str, Any], contents: Mapping[str, bytes]) -> None:
    """Two tabs can each have left a report. They are joined, and keep the id of the first."""
    collection = reopening.collection_from_copy(copy, contents)
    if collection.kind == "report" and shelf.report.is_blank:
        shelf.rekey(shelf.report.id, key)
    if shelf.take(collection, contents) != key:
        shelf.dropped.append(key)


def resume(desk: Desk, was: Mapping[str, Any]) -> None:
    for name in UNDER_WAY:
        match name, was.get(name):
            case "revising", [str(key), str(entry_id)]:
                desk.revising = key, entry_id
            case "building" | "borrowed" | "before", str(key):
                setattr(desk, name, key)


def take(desk: Desk, collected: Collected) -> tuple[list[str], list[str]]:
    """The ids of what joined the shelf, and what the visitor should know about the rest."""
    taken, notes = [], []
    for one in collected.collections:
        try:
            taken.append(desk.shelf.take(one, collected.files))
        except InputError as error:
            notes.append(f"{quoted(one.name)} was left in the file. {error}")
    return taken, notes
