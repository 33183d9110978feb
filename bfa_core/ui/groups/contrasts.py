"""Which levels to compare."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import combinations

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Numeric, Setting
from bfa_core.ui import unused
from bfa_core.ui.results import Place
from bfa_core.ui.session import names, settings
from bfa_core.ui.widgets import choose, choose_optional, choose_several, choose_two, show_number
from bfa_core.views.groups.subject import Groups, Sides
from bfa_core.views.regression.subject import Request
from bfa_core.work import declared

MAX_LEVELS_FOR_ALL_PAIRS = 15
MAX_LEVELS_TO_OPEN_ON_ALL_PAIRS = 6
MAX_MARGIN_OF_PROBABILITY = 0.5


def choose_comparison[T: Groups](kind: type[T], request: Request, fit: RegressionFit, row: Place) -> T:
    with row:
        name, *others = request.categorical
        if others:
            name = choose(declared.FOCUS, request.categorical)
        sides = choose_sides(name, fit.category(name).shown, is_alone=not others)
        conditions = choose_conditions(fit, name)
        setting = declared.MARGIN.of(request.y)
        if fit.family.is_probability:
            setting = replace(setting, limits=(0, MAX_MARGIN_OF_PROBABILITY), step=0.01)
        example = "Such as 0.05" if fit.family.is_probability else "Optional"
        margin = show_number(settings().number(setting), optional=True, placeholder=example)
    unused.say_unused()
    return kind(request, fit, name=name, sides=sides, conditions=conditions, margin=margin or None)


def choose_sides(name: str, levels: Sequence[str], is_alone: bool) -> list[Sides]:
    """A category alone opens on all its pairs, unless a link or an earlier visit has named one."""
    has_pair = any(one.of(name) in settings() for one in (declared.FIRST, declared.SECOND))
    usual = "all" if is_alone and not has_pair and len(levels) <= MAX_LEVELS_TO_OPEN_ON_ALL_PAIRS else "pair"
    few = len(levels) <= MAX_LEVELS_FOR_ALL_PAIRS
    kinds = [kind for kind in declared.CONTRAST.captions if kind != "all" or few]
    hint = None if few else f"All pairs are offered for up to {MAX_LEVELS_FOR_ALL_PAIRS} levels."
    kind = choose(declared.CONTRAST, kinds, usual, help=hint) if len(levels) > 2 else "pair"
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
    for other in fit.partners(name):
        column = fit.predictors[other]
        if isinstance(column, Numeric):
            at = settings().number(declared.AT.of(other), column.rounded(column.mean))
            conditions[other] = show_number(at, f"At {names().axis(other)}", step=column.round_step)
        elif level := choose_optional(
            declared.WITHIN.of(other), column.shown, label=f"Within {names()(other)}", nothing="average"
        ):
            conditions[other] = level
    nested = {one.name for pair in fit.nested for one in pair[:2]}
    averaged = [
        other
        for other in fit.categories
        if other not in (name, *conditions, *nested, *fit.averaged_over(name))
    ]
    if averaged and not fit.family.link.scale and choose(declared.WEIGHTS) == "size":
        conditions |= {other: fit.category(other).counts for other in averaged}
    return conditions
