"""Interventions, adjustment and a DAG's implications in words."""

from collections.abc import Mapping, Sequence

import numpy as np

from bfa_core.fits.causal.fit import DagFit, Question, has_ratio
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Numeric, Setting
from bfa_core.views.changes import Change, Factor
from bfa_core.views.numbers import fixed, plain
from bfa_core.views.regression.quantities import quantity
from bfa_core.views.regression.units import size_clause
from bfa_core.views.values import set_to, span_of
from bfa_core.wording import listed
from bfa_core.work.names import PLAIN_NAMES, Names, Unit

CAVEAT = "These answers are only as good as the DAG, and assume that each equation has the right form."


def shown(value: Setting) -> str:
    return value if isinstance(value, str) else plain(value, 6)


def _holding(hold: Mapping[str, Setting], names: Names) -> str:
    held = listed(f"{names(name)} at {set_to(name, value, names)}" for name, value in hold.items())
    return held and f", holding {held},"


def setting_clause(q: Question, names: Names) -> str:
    return (
        f"Setting {names(q.x)} to {set_to(q.x, q.b, names)} instead of {set_to(q.x, q.a, names)}"
        f"{_holding(q.hold, names)}"
    )


def watched(fit: DagFit, q: Question) -> RegressionFit:
    return fit.route(q.x, q.y, q.hold).equations[q.y]


def effect_name(q: Question) -> str:
    return f"effect on {q.y} of {q.x} from {q.a} to {q.b}"


def change_heading(equation: RegressionFit, interval: Interval, names: Names) -> str:
    unit = names.change(equation.outcome).symbol
    return f"Change{f', in {unit}' if unit else ''} ({interval})"


def ratio_name(equation: RegressionFit) -> str:
    if equation.family.is_probability:
        return "risk ratio"
    return "ratio of means" if equation.family.quantity == "mean" else f"{equation.family.quantity} ratio"


def effect_sentence(fit: DagFit, q: Question, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    if q.y not in fit.dag.cut([q.x, *q.hold]).descendants(q.x):
        return (
            f"Setting {names(q.x)}{_holding(q.hold, names)} leaves {names(q.y)} alone: in this DAG no open "
            "causal path leads there."
        )
    if q.a == q.b:
        return f"Choose two different values of {names(q.x)}."
    asked, equation = (q.x, q.a, q.b, q.y, q.hold), watched(fit, q)
    draws, (before, after) = fit.effect(*asked, among=q.among), fit.means(*asked, among=q.among)
    change, size = Change.of(draws, interval, names.change(equation.outcome)), ""
    if has_ratio(equation):
        ratio = Factor.of(np.log(fit.ratio(*asked, among=q.among)), interval)
        size = f", a {ratio_name(equation)} of {ratio.value} ({ratio.span})"
    elif equation.family.spread:
        size = f", or {Change.of(draws / equation.outcome.sd, interval, Unit('SD'), 2).amount}"
    return (
        f"{setting_clause(q, names)} would {change.made_in(quantity(equation, names))} "
        f"{change.bracket}: {change.pair(after, before, names.unit(equation.outcome))}{size}. "
        f"{change.certainty}; {size_clause(fit.n, fit.units, names)}."
    )


def intervention_sentence(fit: DagFit, q: Question, names: Names = PLAIN_NAMES) -> str:
    """How the effect was obtained from the equations, for a methods section."""
    units = ""
    if fit.clusters:
        units = (
            f" and over new units of {names.listed(fit.clusters)}, with independent effects in each equation"
        )
    return (
        f"To set {names(q.x)}{_holding(q.hold, names) or ','} we removed the arrows into "
        f"{'them' if q.hold else 'it'} and carried each posterior draw through these equations in causal "
        f"order, averaging over the observed rows for all other variables{units}. "
        f"{route_sentence(fit, q, names)}"
    )


def route_sentence(fit: DagFit, q: Question, names: Names) -> str:
    route, x, y = fit.route(q.x, q.y, q.hold), names(q.x), names(q.y)
    if route.front_door:
        through, given = map(names.listed, route.front_door)
        within = f", each given {given}" if given else ""
        return (
            "No adjustment removes the hidden confounding, so this effect goes by the front door: from "
            f"{x} to {through}, and on to {y} with {x} allowed for{within}. It assumes that the whole "
            f"effect passes through {through}, and that no hidden cause acts on that."
        )
    if route.adjusted_for is None:
        return ""
    return (
        f"{names(route.reason)} So this effect comes from one regression of {y} on {x}, adjusted for "
        f"{names.listed(route.adjusted_for) or 'nothing'}."
    )


def extrapolation_warning(fit: DagFit, settings: Mapping[str, Sequence[Setting]], names: Names) -> str | None:
    outside = [
        f"{names(name)} was only observed from {span_of(name, *column.range, names)}"
        for name, values in settings.items()
        if isinstance(column := fit.column(name), Numeric)
        and not all(column.range[0] <= value <= column.range[1] for value in values)
    ]
    return f"This is extrapolation: {listed(outside)}. The model may not hold there." if outside else None


def cautions(fit: DagFit, q: Question, names: Names) -> list[str]:
    settings = {q.x: [q.a, q.b]} | {name: [value] for name, value in q.hold.items()}
    return [
        one for one in (extrapolation_warning(fit, settings, names), route_sentence(fit, q, names)) if one
    ]


def arrows_caption(fit: DagFit) -> str:
    curved = [one.family.link.scale for one in fit.equations.values() if one.family.link.scale]
    return (
        f"Numbers are slopes per SD, in SDs or {listed(sorted(set(curved)), 'or')}."
        if curved
        else "Numbers are standardised slopes."
    )


def arrow_labels(fit: DagFit, used: Mapping[str, RegressionFit]) -> Mapping[tuple[str, str], str]:
    """Slopes per SD of the cause, or the difference of two levels. More levels have no one number.

    They agree with the what-if's answer: an equation that it `used` in a wider form is taken in that form,
    and the levels of other categories count by their size.
    """
    labels = {}
    for effect, own in fit.equations.items():
        wider = used.get(effect, own)
        equation = wider if set(wider.predictors) == set(own.predictors) else own
        for cause, column in equation.predictors.items():
            if (isinstance(column, Numeric) or len(column.levels) == 2) and equation.knows_slope(cause):
                rise = column.sd if isinstance(column, Numeric) else 1
                sizes = {name: one.counts for name, one in equation.categories.items() if name != cause}
                slope = equation.trend(cause, sizes if equation.knows_slope(cause, sizes) else None)
                labels[cause, effect] = fixed(slope.mean() * rise / equation.outcome.unit, 2)
    return labels
