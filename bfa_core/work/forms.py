"""Which curves, spreads and interactions a data set's models may have. It holds on every page."""

from collections.abc import Iterable

from bfa_core.models.families import FAMILIES
from bfa_core.models.forms import AUTO, QUADRATIC, SMOOTH, STRAIGHT, Forms
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import EXPOSURE, FAMILY, TRIALS
from bfa_core.work.outcome import two_values
from bfa_core.work.setting import Column, Flag, Settings, declare, declare_choice

CURVE = declare_choice(
    "column.curve",
    {AUTO: "Automatic", STRAIGHT: "Straight", QUADRATIC: "Quadratic", SMOOTH: "Smooth curve"},
    per=Column,
)
FINDS_CURVES = declare("data.curves", Flag, default=True, label="Automatic follows a clear bend")
FINDS_SPREAD = declare("data.spread", Flag, default=True, label="The spread may change with a number")
FINDS_INTERACTIONS = declare(
    "data.interactions", Flag, default=True, label="In a what-if, an effect may depend on other causes"
)
TWO_VALUES = declare(
    "data.two_values", Flag, default=True, label="A number with two values, such as 0 and 1, is a category"
)
SWITCHES = (FINDS_CURVES, FINDS_SPREAD, FINDS_INTERACTIONS, TWO_VALUES)


def chosen_forms(data: Dataset, settings: Settings, amounts: Iterable[str]) -> Forms:
    """`amounts` are the predictors that are taken as numbers."""
    bendable = (name for name in amounts if name in data.numbers and not two_values(data, name))
    return Forms(
        tuple((name, form) for name in bendable if (form := settings[CURVE.of(name)]) != AUTO),
        finds_curves=settings[FINDS_CURVES],
        finds_spread=settings[FINDS_SPREAD],
        finds_interactions=settings[FINDS_INTERACTIONS],
    )


def two_valued_numbers(data: Dataset, settings: Settings) -> list[str]:
    """Those to take as categories. One that the visitor has put to use as an amount stays one."""
    if not settings[TWO_VALUES]:
        return []
    amounts = {*settings.each(TRIALS), *settings.each(TRIALS).values(), *settings.each(EXPOSURE).values()}
    amounts |= {name for name, family in settings.each(FAMILY).items() if not FAMILIES[family].takes_event}
    return [name for name in data.measures if name not in amounts and two_values(data, name)]
