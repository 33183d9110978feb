"""Turns a saved file, a browser's copy or a link into a workspace, and back."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from bfa_core.errors import InputError
from bfa_core.export import saved
from bfa_core.export.earlier_reading import options_as_saved
from bfa_core.export.upgrade import (
    as_in_version_2,
    upgraded_settings,
    upgraded_steps,
    with_earlier_first_columns,
    with_independent_rows,
    with_one_pair,
    with_stacked_interactions,
)
from bfa_core.intake import Table, prepare
from bfa_core.site_files import SITE
from bfa_core.views.view import load_views
from bfa_core.wording import listed
from bfa_core.work.collection import Collection
from bfa_core.work.dataset import Dataset, turn_to_read
from bfa_core.work.declared import LESSON
from bfa_core.work.desk import example_workspace
from bfa_core.work.examples import EXAMPLES
from bfa_core.work.lessons import LESSONS
from bfa_core.work.workspace import Undone, Workspace

load_views()  # for the settings that they declare

_INCOMPLETE = "This browser no longer holds all of it."


@dataclass(frozen=True)
class Reopened:
    workspace: Workspace
    notes: list[str]  # on whatever is not as it was
    collected: saved.Collected = field(default_factory=saved.Collected)


def _not_restored(lost: list[str]) -> list[str]:
    return [f"Could not restore {listed(lost)}."] if lost else []


def _read_as_saved(
    document: saved.Document, content: bytes, already_read: Iterable[Dataset]
) -> tuple[Mapping[str, Any], Table, bool]:
    wanted = document.name, document.digest, document.reading
    for one in already_read:
        is_alike = (one.table.name, one.table.digest, saved.ReadOptions(**one.options)) == wanted
        if is_alike and saved.fingerprint_of(one.table) == document.table_fingerprint:
            return one.options, one.table, True
    with turn_to_read(content):
        return options_as_saved(content, document.name, vars(document.reading), document.table_fingerprint)


def from_document(document: saved.Document, content: bytes, already_read: Iterable[Dataset] = ()) -> Reopened:
    steps = saved.steps_from_json(document.steps)
    options, table, unchanged = _read_as_saved(document, content, already_read)
    data = Dataset(content, options, table, steps, prepare(table.frame, steps))
    settings = document.settings
    notes: list[str] = []
    if document.version == 1:
        data = data.with_steps(upgraded_steps(data))
        settings, notes = upgraded_settings(with_independent_rows(settings, data), data, document.page)
    if document.version <= 2:
        settings = with_stacked_interactions(as_in_version_2(settings), data)
    if document.version <= 3:
        settings = with_one_pair(with_earlier_first_columns(settings, data))
    if not unchanged:
        notes.append(
            "This version reads the file differently from the one that saved it. Check the Data page."
        )
    workspace = Workspace(document.name, data)
    return Reopened(workspace, notes + _not_restored(workspace.settings.restore(settings)))


def from_file(file: bytes) -> tuple[Reopened, str]:
    """With the page to open."""
    document, content = saved.load(file)
    collected = saved.load_collected(file, {document.digest: content})
    reopened = replace(from_document(document, content), collected=collected)
    # A lesson discards its data set as it moves on, and this one is now the visitor's own.
    reopened.workspace.settings.reset(LESSON)
    return reopened, document.page


def to_file(workspace: Workspace, page: str, collected: saved.Collected | None = None) -> bytes:
    return saved.save(saved.document(workspace, page), workspace.data.content, collected)


def lesson_file(lesson: Collection, files: Mapping[str, bytes]) -> bytes:
    """For students: the steps and their data, and nothing else of the lecturer's."""
    if not lesson.entries:
        raise InputError("The lesson has no steps yet.")
    first = lesson.entries[0].screen
    return saved.save(first.document, files[first.digest], saved.Collected([lesson], files, play=True))


def to_copy(workspace: Workspace) -> dict[str, Any]:
    """What a browser keeps beside the data: the saved file's document, and how the list shows it."""
    undone = [[saved.steps_to_json(one.steps), one.position] for one in workspace.undone]
    listing = {name: getattr(workspace, name) for name in ("title", "example", "touched", "set_up")}
    return {"document": saved.document(workspace, ""), "undone": undone, **listing}


def from_copy(copy: Mapping[str, Any], contents: Mapping[str, bytes]) -> Reopened:
    """`contents` holds the visitor's files by their digests."""
    try:
        document, example = saved.checked_document(copy["document"]), copy["example"]
        content = (SITE / "data" / example).read_bytes() if example in EXAMPLES else contents[document.digest]
        reopened = from_document(document, content)
        workspace = reopened.workspace
        workspace.title, workspace.example = str(copy["title"]), example if example in EXAMPLES else None
        workspace.touched, workspace.set_up = bool(copy["touched"]), bool(copy["set_up"])
        workspace.undone = [Undone(saved.steps_from_json(steps), int(at)) for steps, at in copy["undone"]]
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(_INCOMPLETE) from error
    return reopened


def collection_to_copy(collection: Collection) -> dict[str, Any]:
    """Only digests, since this goes with every action. The browser fetches a file when its digest is new."""
    return {"title": collection.name, "files": [collection.digest, *collection.sources]}


def collection_from_copy(copy: Mapping[str, Any], contents: Mapping[str, bytes]) -> Collection:
    try:
        collection = saved.checked_collection(contents[copy["files"][0]])
        if set(collection.sources) <= set(contents):
            return collection
    except InputError:
        raise
    except (LookupError, TypeError, ValueError):
        pass
    raise InputError(_INCOMPLETE)


def _encoded(value: Any) -> str:
    bare = isinstance(value, str) and _decoded(value) == value
    return value if bare else json.dumps(value, separators=(",", ":"))


def _decoded(text: str) -> Any:
    try:
        value = json.loads(text)
        saved.require_plain(value)
    except (ValueError, RecursionError):
        return text
    return value


def to_link(workspace: Workspace) -> str:
    """The address's query. Only an example has one: uploaded data never enter an address."""
    if not workspace.example:
        return ""
    data, usual = workspace.data, json.loads(json.dumps(EXAMPLES[workspace.example].settings))
    options = {key: value for key, value in data.options.items() if value is not None}
    values = {"example": workspace.example, "steps": saved.steps_to_json(data.steps), "reading": options}
    values = {key: value for key, value in values.items() if value}
    values |= {key: one for key, one in workspace.settings.to_json().items() if usual.get(key, ...) != one}
    return "?" + urlencode({key: _encoded(value) for key, value in values.items()})


def from_link(query: Mapping[str, str], page: str) -> Reopened | None:
    """None for an address that is no link to an analysis. Parameters that others add are ignored."""
    values = {key: _decoded(text) for key, text in query.items()}
    settings = {key: value for key, value in values.items() if "." in key or key == "lesson"}
    example = values.get("example")
    if example is None and not settings:
        return None
    if not isinstance(example, str) or example not in EXAMPLES:
        raise InputError(f"Could not restore anything, because there is no example “{example or ''}”.")
    workspace, lost = example_workspace(example), []
    try:
        workspace.data = workspace.data.reread(**saved.reading_from_json(values.get("reading", {})))
        workspace.data = workspace.data.with_steps(saved.steps_from_json(values.get("steps", [])))
    except InputError as error:
        lost.append(f"the steps or the reading ({error})")
    workspace.data = workspace.data.with_steps(upgraded_steps(workspace.data))
    settings, _ = upgraded_settings({**EXAMPLES[example].settings, **settings}, workspace.data, page)
    workspace.set_up = True
    lost += workspace.settings.restore(settings)
    # A visitor's own lesson travels as a file, so a link gives only the step's screen.
    if LESSON in workspace.settings and workspace.settings[LESSON][0] not in LESSONS:
        workspace.settings.reset(LESSON)
    return Reopened(workspace, _not_restored(lost))
