"""Sets a page up as a route says, and tells beforehand what that would replace."""

import secrets
from dataclasses import replace
from typing import Any

from bfa_core.work import declared
from bfa_core.work.dags import stored_dag
from bfa_core.work.desk import Desk
from bfa_core.work.drawing import History
from bfa_core.work.first_question import FirstQuestion
from bfa_core.work.outcome import outcome_choices
from bfa_core.work.routing import Route
from bfa_core.work.setting import Setting, Settings
from bfa_core.work.workspace import Workspace


def at_stake(workspace: Workspace, route: Route) -> list[str]:
    """The pages with an analysis that the route would change. One that was only looked at has none."""
    data, settings = workspace.data, workspace.settings
    own = _own_choices(workspace)
    changed = [*_changes(workspace, route), *_outdated(workspace, route)]
    pages = [route.page] if any(one in own for one in changed) else []
    if _changes_family(workspace, route):
        # A column has the same family on every page.
        pages += [
            page
            for page, outcome in declared.OUTCOME.items()
            if settings[outcome] == route.outcome and any(one.key.startswith(f"{page}.") for one in own)
        ]
        if stored_dag(data, settings[declared.DAG]).arrows and route.outcome in _effects(workspace):
            pages.append("counterfactuals")
    return list(dict.fromkeys(pages))


def follow(desk: Desk, workspace: Workspace, route: Route) -> None:
    settings, changes = workspace.settings, _changes(workspace, route)
    if declared.DAG in changes:
        workspace.drawings.record(settings[declared.DAG])
        settings.reset(declared.DRAFT[declared.DAG])
    if _changes_family(workspace, route):
        settings[declared.FAMILY.of(route.outcome)] = route.family
    for setting in _outdated(workspace, route):
        settings.reset(setting)
    for setting, value in changes.items():
        settings[setting] = value
    workspace.touched, desk.next_page = True, route.page


def follow_in_a_copy(desk: Desk, workspace: Workspace, route: Route) -> None:
    settings = Settings()
    settings.restore(workspace.settings.to_json())
    copy = replace(
        workspace,
        settings=settings,
        undone=list(workspace.undone),
        drawings=History(),
        token=secrets.token_hex(4),
    )
    copy.settings.reset(declared.LESSON)  # or it would go when the lesson moves on
    workspace.touched = copy.touched = True
    desk.add(copy)
    follow(desk, copy, route)


def _changes(workspace: Workspace, route: Route) -> dict[Setting, Any]:
    def holds(setting: Setting, value: Any) -> bool:
        stored = workspace.settings[setting]
        if setting == declared.DAG:
            a, b = (stored_dag(workspace.data, text) for text in (stored, value))
            return replace(a, positions=()) == replace(b, positions=())
        if value == [] and not setting.sticky:
            return not stored
        # What a column's setting gives while it is not stored depends on the column.
        return stored == value and (setting in workspace.settings or not setting.per)

    return {setting: value for setting, value in route.settings.items() if not holds(setting, value)}


def _outdated(workspace: Workspace, route: Route) -> list[Setting]:
    """What went with the page's last question, if this is another."""
    if not _changes(workspace, route):
        return []
    return [one[route.page] for one in (declared.TAB, declared.INTERACTIONS) if route.page in one]


def _changes_family(workspace: Workspace, route: Route) -> bool:
    now = outcome_choices(workspace.data, workspace.settings, route.outcome)[0].family
    return route.family not in (None, now)


def _effects(workspace: Workspace) -> set[str]:
    return {effect for _, effect in stored_dag(workspace.data, workspace.settings[declared.DAG]).arrows}


def _own_choices(workspace: Workspace) -> set[Setting]:
    """The settings that hold something other than what their page starts with."""
    data, settings = workspace.data, workspace.settings
    first = replace(FirstQuestion.of(data, settings), asked=None)
    usual: dict[Setting, Any] = dict(zip((declared.X, declared.Y), first.pair, strict=True))
    if y := first.outcome:
        usual |= dict.fromkeys(declared.OUTCOME.values(), y)
        usual[declared.PREDICTORS] = first.predictors(y)
        usual[declared.CATEGORIES] = first.categories(y, [name for name in data.groupings if name != y])
    return {
        setting
        for setting in settings
        if not setting.quiet
        and (settings[setting] != usual[setting] if setting in usual else _is_chosen(settings, setting))
    }


def _is_chosen(settings: Settings, setting: Setting) -> bool:
    """The other sticky settings belong to a column, and are stored as soon as they are shown."""
    if setting.sticky and setting.per:
        return False
    return settings[setting] not in (setting.default, [])
