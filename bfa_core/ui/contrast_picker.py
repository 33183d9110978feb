"""Which levels to compare."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from bfa_core.errors import InputError
from bfa_core.fits.regression.contrasts import Contrast, contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.design import Numeric, Setting
from bfa_core.ui.settings import choose, choose_optional, choose_several, number, optional_number

KINDS = {
    "pair": "One pair",
    "all": "All pairs",
    "reference": "Each against one",
    "sets": "Two sets of levels",
}
MAX_LEVELS_FOR_ALL_PAIRS = 15

type Sides = tuple[Sequence[str], Sequence[str]]


def choose_sides(levels: Sequence[str]) -> list[Sides]:
    kinds = [kind for kind in KINDS if kind != "all" or len(levels) <= MAX_LEVELS_FOR_ALL_PAIRS]
    kind = "pair"
    if len(levels) > 2:
        hint = (
            f"All pairs are offered for up to {MAX_LEVELS_FOR_ALL_PAIRS} levels."
            if "all" not in kinds
            else None
        )
        kind = choose("Contrast", kinds, "categorical.kind", format_func=KINDS.get, help=hint)
    if kind == "all":
        return [([first], [second]) for first, second in combinations(levels, 2)]
    if kind == "reference":
        reference = choose("Reference level", levels, "categorical.reference")
        return [([level], [reference]) for level in levels if level != reference]
    if kind == "sets":
        firsts = choose_several("First levels", levels, "categorical.firsts", levels[:1])
        rest = [level for level in levels if level not in firsts]
        return [(firsts, choose_several("Minus levels", rest, "categorical.seconds", rest[:8]))]
    first = choose("First level", levels, "categorical.first")
    return [([first], [choose("Minus level", [one for one in levels if one != first], "categorical.second")])]


def choose_conditions(fit: RegressionFit, name: str) -> dict[str, Setting]:
    """Under an interaction a contrast depends on the other predictor, so its value can be set."""
    conditions: dict[str, Setting] = {}
    for other in fit.spec.formula.partners(name):
        column = fit.spec.predictors[other]
        if isinstance(column, Numeric):
            conditions[other] = number(
                f"At {other}", f"categorical.at.{other}", column.rounded(column.mean), step=column.round_step
            )
        elif level := choose_optional(
            f"Within {other}", column.shown, f"categorical.in.{other}", placeholder="Average"
        ):
            conditions[other] = level
    averaged = [
        other for other in fit.spec.categories if other not in (name, *conditions, *fit.averaged_over(name))
    ]
    averaged *= fit.spec.family.linear
    weights = {"equal": "Equally", "size": "By their size"}
    hint = "Equal weights are usual for experiments. They give a tiny level as much say as a large one."
    if (
        averaged
        and choose(
            "Average other levels", list(weights), "categorical.weights", format_func=weights.get, help=hint
        )
        == "size"
    ):
        conditions |= {other: fit.category(other).counts for other in averaged}
    return conditions


def choose_margin(outcome: str) -> float | None:
    margin = optional_number(
        "Negligible if within ±",
        f"categorical.margin.{outcome}",
        min_value=0.0,
        placeholder="Optional",
        help="A region of practical equivalence: differences this small, in the outcome's units, do "
        "not matter to you.",
    )
    return margin or None


def contrasts_for(
    fit: RegressionFit, name: str, sides: list[Sides], conditions: Mapping[str, Setting]
) -> list[Contrast]:
    """Those that the data can speak to. If there is none, the reason is raised."""
    found, refusals = [], []
    for first, second in sides:
        try:
            found.append(contrast(fit, name, first, second, conditions))
        except InputError as error:
            refusals.append(error)
    if not found:
        raise refusals[0]
    return found
