"""The outcome's family, with its trials, exposure or event."""

from bfa_core.models.columns import categories
from bfa_core.models.outcome import OutcomeChoice, event_last
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.settings import choose, choose_optional, select, setting, settings

FAMILIES = {"normal": "Normal", "robust": "Robust", "binary": "Yes/no", "count": "Count"}
PAGES = ("regression", "categorical", "counterfactuals")
_HELP = (
    "Normal suits most measurements, and Robust those with wild values. Yes/no is for two-valued columns, "
    "which start on it, or successes out of trials. Count is for numbers of events."
)


def two_values(data: Dataset, name: str) -> tuple[str, ...]:
    """The column's values with the likely event last, if it has exactly two."""

    def find() -> tuple[str, ...]:
        # Any column of a two-row table of totals has two values.
        if len(data.frame) <= 2 or data.frame[name].iloc[:1000].nunique() > 2:
            return ()
        levels = categories(data.frame, name)[1]
        return event_last(*levels) if len(levels) == 2 else ()

    return data.remembered(f"two values:{name}", None, find)


def choose_family(page: str, data: Dataset, y: str, label: str = "Family") -> str:
    start = "binary" if two_values(data, y) else "normal"
    key, chosen = f"{page}.family.{y}", settings()

    def picked(family: str) -> None:
        # What kind of outcome a column is holds on every page, but a DAG's nodes have no trials.
        pages = PAGES if family != "binary" or start == "binary" else (page, *PAGES[:2])
        chosen.update({f"{one}.family.{y}": family for one in pages})

    value = setting(key, start, tuple(FAMILIES).__contains__)
    return select(label, list(FAMILIES), key, value, picked, format_func=FAMILIES.get, help=_HELP)


def choose_details(page: str, data: Dataset, y: str, family: str) -> OutcomeChoice:
    others = [name for name in data.numbers if name != y]
    pair = two_values(data, y)
    if family == "binary" and y in data.numbers and set(pair) != {"0", "1"}:
        trials = choose_optional("Out of (trials)", others, f"{page}.trials.{y}", width=220)
        if trials or not pair:
            return OutcomeChoice(family, trials)
    if family == "binary" and pair:
        return OutcomeChoice(
            family, event=choose("Probability of", pair, f"{page}.event.{y}", pair[1], width=220)
        )

    if family == "count":
        hint = "The time, area or population that each count arose from. Results are then per unit of it."
        return OutcomeChoice(
            family, choose_optional("Per (exposure)", others, f"{page}.exposure.{y}", help=hint, width=220)
        )
    return OutcomeChoice(family)
