"""The outcome's family, with its trials, exposure or event."""

from bfa_core.models.families import OutcomeChoice
from bfa_core.ui.results import Place
from bfa_core.ui.session import current_data, names, settings
from bfa_core.ui.widgets import show_choice
from bfa_core.work.outcome import outcome_choices


def choose_outcome(
    y: str, family_place: Place, details_place: Place, named: bool = False, is_coded: bool = False
) -> OutcomeChoice:
    """With `named`, the labels say which column they are about."""
    outcome, (family, *details) = outcome_choices(current_data(), settings(), y, is_coded)
    with family_place:
        show_choice(family, f"Family of {names()(y)}" if named else "")
    with details_place:
        for choice in details:
            show_choice(
                choice,
                f"{names()(y)}: {choice.setting.label}" if named else "",
                width="stretch" if named else 186,
            )
    return outcome
