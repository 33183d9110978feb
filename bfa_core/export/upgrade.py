"""Brings the steps and settings of an earlier file, or of a link from its release, up to date."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import combinations
from typing import Any

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.intake import AsNumber, NumberLevels, Step, prepare
from bfa_core.intake.steps import levels_of
from bfa_core.models.units import possible_units
from bfa_core.wording import quoted
from bfa_core.work import declared
from bfa_core.work.cases import ONE_CASE_EACH
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import MODEL_PAGES
from bfa_core.work.forms import SWITCHES
from bfa_core.work.outcome import outcome_choices, scale_of
from bfa_core.work.priors import EDITED, PINNED
from bfa_core.work.reshaping import long_step_for
from bfa_core.work.rows import NOT_UNITS, TIME, UNITS
from bfa_core.work.setting import Settings

# What keeps the model that a file of version 1 or 2 had, where today's default is another.
AS_IN_VERSION_2: dict[str, Any] = {
    **{switch.name: False for switch in SWITCHES},
    declared.EARLIER_FAMILIES.key: True,
    ONE_CASE_EACH.key: True,
    declared.ANSWER_FOR.key: "all",
    **{one.key: [] for one in declared.INTERACTIONS.values()},
}
_OF_A_COLUMN = ("family", "trials", "exposure", "event")
# These named a level without saying of which column.
_LEVELS = {
    "correlation.level": declared.GROUP_SHOWN,
    "correlation.other": declared.GROUP_AGAINST,
    "categorical.first": declared.FIRST,
    "categorical.second": declared.SECOND,
    "categorical.reference": declared.REFERENCE,
    "categorical.firsts": declared.FIRSTS,
    "categorical.seconds": declared.SECONDS,
}


def as_in_version_2(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Automatic had no rank model then, whether or not the visitor had chosen it by hand."""
    had, model = AS_IN_VERSION_2 | dict(settings), declared.RHO_MODEL.name
    return had | {model: "unranked"} if had.get(model, "auto") == "auto" else had


def upgraded_steps(data: Dataset) -> tuple[Step, ...]:
    """Numbering by order depended on the steps before it. It now records the numbers that it gave."""
    steps = list(data.steps)
    for position, step in enumerate(steps):
        if isinstance(step, AsNumber) and step.by_order:
            levels = levels_of(prepare(data.table.frame, steps[:position]).frame, step.column).cat.categories
            steps[position] = NumberLevels(step.column, tuple((one, n) for n, one in enumerate(levels, 1)))
    return tuple(steps)


def upgraded_settings(
    stored: Mapping[str, Any], data: Dataset, page: str
) -> tuple[dict[str, Any], list[str]]:
    """Today's settings, and what the visitor should know. Anything that is not understood passes through."""
    settings = dict(stored)
    notes = _share_between_pages(settings, page)
    for change in (_name_the_columns, _exclusions, _test_values, _priors, _pins):
        with suppress(AttributeError, InputError, KeyError, TypeError, ValueError):
            change(settings, data)
    if "counterfactuals.row" in settings:
        settings["counterfactuals.case"] = settings.pop("counterfactuals.row")
    return settings, notes


def with_independent_rows(settings: dict[str, Any], data: Dataset) -> dict[str, Any]:
    """A saved analysis keeps the model that it had, and the columns that its pages started on."""
    had: dict[str, Any] = {TIME.name: None, NOT_UNITS.name: possible_units(data.frame)}
    if data.units and len(data.variables) > 1:
        y = settings.get("regression.y", data.variables[0])
        measured = [name for name in data.measures if name not in data.coded]
        compared = settings.get("categorical.y", (measured or data.measures[::-1] or data.variables[::-1])[0])
        had |= {UNITS.name: [], "regression.y": y, "categorical.y": compared}
        had |= dict(zip(("correlation.x", "correlation.y"), data.numbers, strict=False))
        had["regression.predictors"] = [name for name in data.variables if name != y][:2]
        had["categorical.categories"] = [name for name in data.groupings if name != compared][:1]
    # With a category, the pairing was not used.
    if settings.get("categorical.categories", data.groupings[:1]):
        settings = {key: value for key, value in settings.items() if key != declared.PAIRED.name}
    return had | settings


def with_earlier_first_columns(settings: dict[str, Any], data: Dataset) -> dict[str, Any]:
    """Up to version 3, a page on which nothing was stored started on the first columns of their kind."""
    if not data.variables:
        return settings
    had: dict[str, Any] = {}
    if len(data.correlatable) > 1:
        had |= dict(zip((declared.X.key, declared.Y.key), data.but_units(data.correlatable), strict=False))

    def first(names: list[str], but: Collection[object], most: int) -> list[str]:
        return [name for name in names if name not in but and name not in data.units][:most]

    if len(data.variables) > 1:
        y = had["regression.y"] = settings.get("regression.y", data.but_units(data.variables)[0])
        had[declared.PREDICTORS.key] = first(data.variables, [y], 2)
    known, y = _current(settings), _outcome(settings, data, "categorical")
    size = outcome_choices(data, known, y)[0].size
    ids = [name for name, role in data.roles.items() if size and role == "id" and name in data.usable]
    categories = first(data.groupings + ids, [y, size, *(known[declared.REPEATED] or ())], 1)
    return had | {"categorical.y": y, declared.CATEGORIES.key: categories} | settings


def with_one_pair(settings: dict[str, Any]) -> dict[str, Any]:
    """Up to version 3, Categorical opened on the first two levels, however many there were."""
    return {declared.CONTRAST.key: "pair"} | settings


def with_stacked_interactions(settings: dict[str, Any], data: Dataset) -> dict[str, Any]:
    """Up to version 2, the categories that Also measured as made interacted with all others, unasked."""
    known = _current(settings)
    y = known.one_of(declared.OUTCOME["categorical"], data.variables).value
    if not (repeated := known[declared.REPEATED]):
        return settings
    try:
        factors = long_step_for(data.frame, [name for name in data.usable if name in (y, *repeated)]).factors
    except InputError:
        return settings
    categories = [name for name in known[declared.CATEGORIES] or () if name not in (y, *repeated)]
    crossed = [pair for pair in combinations([*factors, *categories], 2) if pair[0] in factors]
    setting = declared.INTERACTIONS["categorical"]
    return settings | {setting.key: [*crossed, *known[setting]]}


def _popped(settings: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {key.removeprefix(prefix): settings.pop(key) for key in list(settings) if key.startswith(prefix)}


def _current(settings: dict[str, Any]) -> Settings:
    known = Settings()
    known.restore(settings)
    return known


def _share_between_pages(settings: dict[str, Any], page: str) -> list[str]:
    """Each page had its own family, trials, exposure and event. The page that was open wins."""
    differing: dict[str, None] = {}
    for detail in _OF_A_COLUMN:
        pages = sorted(MODEL_PAGES, key=lambda one: (one == page, one == "regression"))
        by_page = {one: _popped(settings, f"{one}.{detail}.") for one in pages}
        for column, value in {k: v for chosen in by_page.values() for k, v in chosen.items()}.items():
            settings[f"column.{detail}.{column}"] = value
            users = [one for one in pages if column in by_page[one] or _models(settings, one, column)]
            if any(by_page[one].get(column) != value for one in users):
                differing[column] = None
    return [
        f"The pages of this analysis differed in the family, trials, exposure or event of {quoted(column)}. "
        "These now hold on every page, so check its results."
        for column in differing
    ]


def _models(settings: dict[str, Any], page: str, column: str) -> bool:
    """Whether the page has the column as an outcome. In a DAG, that is any variable with a cause."""
    if page != "counterfactuals":
        return settings.get(f"{page}.y") == column
    try:
        dag = Dag.parse(str(settings.get(declared.DAG.name) or "dag {}"))
    except InputError:
        return False
    return column in dag.observed and bool(dag.parents(column))


def _earlier_compared(data: Dataset) -> str:
    measured = [name for name in data.measures if name not in data.coded and name not in data.units]
    return (measured or data.measures[::-1] or data.categories[::-1] or data.dates)[0]


def _outcome(settings: dict[str, Any], data: Dataset, page: str) -> str:
    chosen = settings.get(f"{page}.y")
    if chosen in data.variables:
        return str(chosen)
    return data.variables[0] if page == "regression" else _earlier_compared(data)


def _name_the_columns(settings: dict[str, Any], data: Dataset) -> None:
    for key, setting in _LEVELS.items():
        if key in settings:
            value = settings.pop(key)
            named = set(value) if isinstance(value, list) else {value}
            for column in [*data.groupings, *(one for one in data.roles if one in data.usable)]:
                if named <= set(levels_of(data.frame, column).cat.categories):
                    settings[setting.of(column).name] = value


def _exclusions(settings: dict[str, Any], data: Dataset) -> None:
    pair = settings.pop("correlation.excluded_for", None)
    if rows := settings.pop("correlation.excluded", None):
        usual = [settings.get(f"correlation.{axis}", data.numbers[n]) for n, axis in enumerate("xy")]
        settings[declared.EXCLUDED.of(*sorted(pair or usual), data.rows_id).name] = rows


def _test_values(settings: dict[str, Any], data: Dataset) -> None:
    if values := _popped(settings, "categorical.value."):
        y = _outcome(settings, data, "categorical")
        family = outcome_choices(data, _current(settings), y)[0].family
        for other in sorted(values, key=lambda one: one == family):
            paired = settings.get("categorical.paired") if scale_of(other) == "mean" else None
            settings[declared.TEST_VALUE.of(y, paired, scale_of(other)).name] = values[other]


def _priors(settings: dict[str, Any], data: Dataset) -> None:
    for page in MODEL_PAGES:
        for key in [key for key in settings if key.startswith(f"{page}.edited.")]:
            owner = key.removeprefix(f"{page}.edited.")
            y, _, scale = owner.rpartition(".")
            if owner in data.frame or scale not in ("binary", "count"):
                y, scale = owner, "mean"
            meaning: dict[str, Any] = {"standardised": settings.get(f"{page}.standardize", True)}
            if scale != "mean" and y in data.variables:
                under = _current(settings | {declared.FAMILY.of(y).name: scale})
                outcome = outcome_choices(data, under, y)[0]
                meaning |= {"event": outcome.event, "size": outcome.size}
            edited = {
                name: {"typed": one, "in_own_units": one if one.get("own_units") else None, **meaning}
                for name, one in settings[key].items()
            }
            settings[EDITED[page].of(y, scale).name] = EDITED[page].checked(edited)
            del settings[key]


def _pins(settings: dict[str, Any], data: Dataset) -> None:
    """A pinned model followed the page's priors, so it keeps those."""
    if "regression.pinned" not in settings:
        return
    y = _outcome(settings, data, "regression")
    owner = y, scale_of(outcome_choices(data, _current(settings), y)[0].family)
    priors = {name: settings.get(f"regression.{name}") for name in ("alpha_sd", "beta_sd")}
    priors["preset"] = settings.get("regression.preset", "weak")
    priors["edited"] = settings.get(EDITED["regression"].of(*owner).name, {})
    settings[PINNED.of(*owner).name] = [
        {"predictors": predictors, "interactions": interactions, "priors": priors}
        for predictors, interactions in settings["regression.pinned"]
    ]
    del settings["regression.pinned"]
