"""What kind of outcome a column is. The answer is the same on every page."""

from dataclasses import replace

from bfa_core.fits.ordered_scales import usual_family
from bfa_core.models.columns import categories
from bfa_core.models.families import FAMILIES, FOR_TWO_VALUES, USUAL, OutcomeChoice
from bfa_core.models.families.ordinal import Ordinal
from bfa_core.models.outcome import event_last
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import (
    EARLIER_FAMILIES,
    EVENT,
    EXPOSURE,
    FAILURES,
    FAMILY,
    FAMILY_DEFAULTS,
    TRIALS,
    ZEROS,
)
from bfa_core.work.setting import Choice, Settings


def two_values(data: Dataset, name: str) -> tuple[str, ...]:
    """The column's values with the likely event last, if it has exactly two."""

    def find() -> tuple[str, ...]:
        # Any column of a two-row table of totals has two values.
        if len(data.frame) <= 2 or data.frame[name].iloc[:1000].nunique() > 2:
            return ()
        levels = categories(data.frame, name)[1]
        return event_last(*levels) if len(levels) == 2 else ()

    return data.remembered(f"two values:{name}", None, find)


def levels(data: Dataset, name: str) -> tuple[str, ...]:
    """The column's values in order, if it has from three to as many as an outcome's levels can be."""

    def find() -> tuple[str, ...]:
        most = Ordinal.most_levels
        found = categories(data.frame, name)[1] if data.frame[name].iloc[:1000].nunique() <= most else ()
        return found if 2 < len(found) <= most else ()

    return data.remembered(f"levels:{name}", None, find)


def scale_of(family: str) -> str:
    """A number that suits a mean does not suit log odds or a log rate."""
    return family if FAMILIES[family].link.scale else "mean"


def outcome_choices(
    data: Dataset, settings: Settings, y: str, is_coded: bool = False
) -> tuple[OutcomeChoice, list[Choice]]:
    """The outcome, and the choices behind it: the family first. One with no options does not apply.

    `is_coded` says that its numbers stand for labels.
    """
    pair, others = two_values(data, y), [None, *(name for name in data.measures if name != y)]
    has_labels = not pair and (is_coded or y in data.categories)
    usual = FOR_TWO_VALUES if pair else "unordered" if is_coded else USUAL
    if has_labels and not is_coded:
        usual = data.remembered(f"family:{y}", None, lambda: usual_family(data.frame, y))
    family = settings.one_of(FAMILY.of(y), list(FAMILIES), usual)
    has_events, size = FAMILIES[family.value].takes_event, FAMILIES[family.value].size
    may_count_events = size == "trials" and y in data.numbers and set(pair) != {"0", "1"}
    trials = settings.one_of(TRIALS.of(y), others if may_count_events else [])
    exposure = settings.one_of(EXPOSURE.of(y), others if size == "exposure" else [])
    failures = settings.one_of(FAILURES.of(y), others if may_count_events and not trials.value else [])
    choices, event = [family, trials, failures, exposure], None
    if has_events and pair and not (trials.value or failures.value):
        choices.append(settings.one_of(EVENT.of(y), pair, pair[1]))
        event = choices[-1].value
    elif has_events and FAMILIES[family.value].has_levels and (names := levels(data, y)):
        choices.append(settings.one_of(EVENT.of(y), names, names[-1]))
        event = choices[-1].value
    is_current, zeros = True, "auto"
    if settings[EARLIER_FAMILIES] and (FAMILIES[family.value].is_discrete or has_labels):
        choices.append(settings.one_of(FAMILY_DEFAULTS.of(y), list(FAMILY_DEFAULTS.captions), "earlier"))
        is_current = choices[-1].value == "current"
    if size == "exposure":
        choices.append(settings.one_of(ZEROS.of(y), list(ZEROS.captions), "auto" if is_current else "plain"))
        zeros = choices[-1].value
    chosen = OutcomeChoice(
        family.value,
        trials.value or failures.value or exposure.value,
        event,
        size_is_failures=bool(failures.value),
    )
    return replace(
        chosen,
        zeros=zeros,
        splits_dispersion=is_current,
        narrows_priors=is_current,
        has_equation=is_current or not has_labels,
    ), choices
