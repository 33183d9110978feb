"""Which levels to compare."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from itertools import combinations

from bfa_core.errors import InputError
from bfa_core.fits.regression.contrasts import Contrast, contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Numeric, Setting
from bfa_core.ui.widgets import (
    choose,
    choose_optional,
    choose_several,
    choose_two,
    number,
)
from bfa_core.work import declared

MAX_LEVELS_FOR_ALL_PAIRS = 15

type Sides = tuple[Sequence[str], Sequence[str]]


def choose_sides(name: str, levels: Sequence[str]) -> list[Sides]:
    few = len(levels) <= MAX_LEVELS_FOR_ALL_PAIRS
    kinds = [kind for kind in declared.CONTRAST.captions if kind != "all" or few]
    hint = None if few else f"All pairs are offered for up to {MAX_LEVELS_FOR_ALL_PAIRS} levels."
    kind = choose(declared.CONTRAST, kinds, help=hint) if len(levels) > 2 else "pair"
    if kind == "all":
        return [([first], [second]) for first, second in combinations(levels, 2)]
    if kind == "reference":
        reference = choose(declared.REFERENCE.of(name), levels)
        return [([level], [reference]) for level in levels if level != reference]
    if kind == "sets":
        firsts = choose_several(declared.FIRSTS.of(name), levels, levels[:1])
        rest = [level for level in levels if level not in firsts]
        return [(firsts, choose_several(declared.SECONDS.of(name), rest, rest[:8]))]
    pair = choose_two(declared.FIRST.of(name), declared.SECOND.of(name), levels, [nullcontext()] * 2)
    return [(pair[:1], pair[1:])]


def choose_conditions(fit: RegressionFit, name: str) -> dict[str, Setting]:
    """Under an interaction a contrast depends on the other predictor, so its value can be set."""
    conditions: dict[str, Setting] = {}
    for other in fit.spec.formula.partners(name):
        column = fit.spec.predictors[other]
        if isinstance(column, Numeric):
            usual = column.rounded(column.mean)
            conditions[other] = number(declared.AT.of(other), usual, f"At {other}", step=column.round_step)
        elif level := choose_optional(
            declared.WITHIN.of(other), column.shown, label=f"Within {other}", nothing="average"
        ):
            conditions[other] = level
    averaged = [
        other for other in fit.spec.categories if other not in (name, *conditions, *fit.averaged_over(name))
    ]
    if averaged and not fit.family.link.scale and choose(declared.WEIGHTS) == "size":
        conditions |= {other: fit.category(other).counts for other in averaged}
    return conditions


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
