"""Interventions, adjustment and a DAG's implications in words."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.causal import Dag, Independency
from bfa_core.fits.causal.fit import DagFit, NotIdentified, Question
from bfa_core.fits.causal.implications import MAX_TESTS, NEGLIGIBLE, Implication, Implications
from bfa_core.fits.causal.teaching import Experiment
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Numeric, Setting
from bfa_core.report.families import quantity
from bfa_core.report.numbers import Estimate, as_table, fixed, plain, probability
from bfa_core.wording import listed

CAVEAT = "These answers are only as good as the DAG, and assume that each equation has the right form."
FINDINGS = {
    "contradicted": "Contradicted",
    "doubtful": "Doubtful, but could be chance among these tests",
    "undecided": "Undecided: the data cannot tell",
    "negligible": f"Holds: any linear link is under {NEGLIGIBLE}",
    "untestable": "Cannot be tested",
}


def shown(value: Setting) -> str:
    return value if isinstance(value, str) else plain(value, 6)


def _holding(hold: Mapping[str, Setting]) -> str:
    return (
        f", holding {listed([f'{name} at {shown(value)}' for name, value in hold.items()])}," if hold else ""
    )


def watched(fit: DagFit, q: Question) -> RegressionFit:
    return fit.route(q.x, q.y, q.hold).equations[q.y]


def effect_sentence(fit: DagFit, q: Question, interval: Interval) -> str:
    if q.y not in fit.dag.cut([q.x, *q.hold]).descendants(q.x):
        return (
            f"Setting {q.x}{_holding(q.hold)} leaves {q.y} alone: in this DAG no open causal path "
            "leads there."
        )
    if q.a == q.b:
        return f"Choose two different values of {q.x}."
    draws = fit.effect(q.x, q.a, q.b, q.y, q.hold)
    own, equation = Estimate.of(draws, interval), watched(fit, q)
    standard = (
        f", or {Estimate.of(draws / equation.outcome.sd, interval, 2).value} SD"
        if equation.family.spread
        else ""
    )
    return (
        f"Setting {q.x} to {shown(q.b)} instead of {shown(q.a)}{_holding(q.hold)} changes "
        f"{quantity(equation)} by {own.with_interval(interval)}{standard}. The probability that the "
        f"change is {own.sign} is {probability(own.direction)}; n = {fit.n:,}."
    )


def intervention_sentence(fit: DagFit, q: Question) -> str:
    """How the effect was obtained from the equations, for a methods section."""
    return (
        f"To set {q.x}{_holding(q.hold) or ','} we removed the arrows into {'them' if q.hold else 'it'} and "
        "carried each posterior draw through these equations in causal order, averaging over the observed "
        f"rows for all other variables. {route_sentence(fit, q)}"
    )


def route_sentence(fit: DagFit, q: Question) -> str:
    adjusted = fit.route(q.x, q.y, q.hold).adjusted_for
    if adjusted is None:
        return ""
    return (
        "A step on the way is confounded, unobserved, a category or an exact sum, so this effect "
        f"comes from one regression of {q.y} on {q.x}, adjusted for {listed(adjusted) or 'nothing'}."
    )


def extrapolation_warning(fit: DagFit, settings: Mapping[str, Sequence[Setting]]) -> str | None:
    outside = [
        f"{name} was only observed from {plain(column.range[0], 4)} to {plain(column.range[1], 4)}"
        for name, values in settings.items()
        if isinstance(column := fit.column(name), Numeric)
        and not all(column.range[0] <= value <= column.range[1] for value in values)
    ]
    return f"This is extrapolation: {listed(outside)}. The effect may not stay linear." if outside else None


def cautions(fit: DagFit, q: Question) -> list[str]:
    settings = {q.x: [q.a, q.b]} | {name: [value] for name, value in q.hold.items()}
    return [one for one in (extrapolation_warning(fit, settings), route_sentence(fit, q)) if one]


def effect_parts(fit: DagFit, q: Question) -> dict[str, Floats | str]:
    """Draws of the total, direct and indirect effect or, for each that is unknown, why."""
    total = fit.effect(q.x, q.a, q.b, q.y, q.hold)
    if not fit.dag.cut([q.x, *q.hold]).mediators(q.x, q.y):
        return {"Total": total, "Direct": total, "Indirect": np.zeros_like(total)}
    try:
        direct = fit.direct_effect(q.x, q.a, q.b, q.y, q.hold)
    except NotIdentified:
        return {"Total": total, "Direct": "Not identified", "Indirect": "Not identified"}
    # Separate regressions have unrelated draws, so their difference would have the wrong uncertainty.
    separate = fit.route(q.x, q.y, q.hold).adjusted_for is not None and direct.any()
    return {"Total": total, "Direct": direct, "Indirect": "Not estimated" if separate else total - direct}


def effects_table(
    fit: DagFit, q: Question, parts: Mapping[str, Floats | str], interval: Interval
) -> pd.DataFrame:
    rows, equation = [], watched(fit, q)
    nothing = "None: the two values are the same" if q.a == q.b else "None, by the DAG"
    for name, draws in parts.items():
        if isinstance(draws, str) or not draws.any():
            cells = [draws if isinstance(draws, str) else nothing, "", ""]
        else:
            own, standard = (
                Estimate.of(draws, interval),
                Estimate.of(draws / equation.outcome.sd, interval, 2),
            )
            cells = [own.with_span, standard.with_span, own.direction_with_sign]
        rows.append([name, *cells])
    table = as_table(
        rows, columns=["Effect", f"Own units ({interval})", "In SDs", "Probability of direction"]
    )
    return table if equation.family.spread else table.drop(columns="In SDs")


def row_sentence(fit: DagFit, q: Question, place: int, row: str, value: Setting, interval: Interval) -> str:
    had, got = (fit.column(name).at_rows(np.array([place]))[0] for name in (q.x, q.y))
    draws = fit.counterfactual(fit.rows.used[place], q.x, value, q.y, q.hold)
    result = (
        Estimate.of(draws, interval).with_interval(interval) if np.ptp(draws) else f"the same, {shown(got)}"
    )
    return (
        f"For {row}, {q.x} was {shown(had)} and {q.y} was {shown(got)}. Had {q.x} been {shown(value)}"
        f"{_holding(q.hold) or ','} its {q.y} would have been {result}."
    )


def arrows_caption(fit: DagFit) -> str:
    curved = [one.family.link.scale for one in fit.equations.values() if one.family.link.scale]
    return (
        f"Numbers are slopes per SD, in SDs or {listed(sorted(set(curved)), 'or')}."
        if curved
        else "Numbers are standardised slopes."
    )


def arrow_labels(fit: DagFit) -> dict[tuple[str, str], str]:
    """Slopes per SD of the cause. A category has several coefficients, so its arrows get none."""
    return {
        (cause, effect): fixed(equation.slope(cause).mean() * column.sd / equation.outcome.unit, 2)
        for effect, equation in fit.equations.items()
        for cause, column in equation.numerics.items()
        if equation.knows_slope(cause)
    }


def adjustment_sentence(dag: Dag, x: str, y: str, effect: str) -> str:
    sets, lead = dag.adjustment_sets(x, y, effect, limit=8), f"For the {effect} effect of {x} on {y},"
    if not sets:
        return f"{lead} no adjustment works: no set of observed variables closes every biasing path."
    if sets == [()]:
        return f"{lead} adjust for nothing."
    more = " There are more such sets; this list is shortened." if sets.shortened else ""
    return f"{lead} adjust for {'; or for '.join(listed(one, most=40) for one in sets)}.{more}"


def claim_in_words(claim: Independency) -> str:
    given = f", given {listed(claim.given, most=40)}" if claim.given else ""
    return f"{claim.a} is independent of {claim.b}{given}"


def implications_sentence(checked: Implications) -> str:
    tests = checked.tests
    if not tests:
        return "This DAG implies no independence, so no data could contradict it. That is no support for it."
    failed = [claim_in_words(one.claim) for one in tests if one.finding == "contradicted"]
    count = f"{len(tests)} implied {'independence' if len(tests) == 1 else 'independencies'}"
    more = f" The DAG implies more; only {MAX_TESTS} are listed and tested." if checked.shortened else ""
    if failed:
        named = "; that ".join(failed[:4]) + ("; and more" if len(failed) > 4 else "")
        return f"The data contradict {len(failed)} of {count}: that {named}.{more}"
    still_open = sum(one.finding != "negligible" for one in tests)
    rest = (
        f" For {still_open} the data cannot rule out a link that matters either, so this is no "
        "support for the DAG."
    )
    return (
        f"The data contradict none of {count}.{rest if still_open else ' Other DAGs may fit as well.'}{more}"
    )


def implications_table(tests: Sequence[Implication], interval: Interval) -> pd.DataFrame:
    rows = []
    for one in sorted(tests, key=lambda one: list(FINDINGS).index(one.finding)):
        size = None if one.strength is None else Estimate.of(one.strength, interval, 2)
        finding = f"{FINDINGS[one.finding]}. {one.reason}" if one.reason else FINDINGS[one.finding]
        rows.append([claim_in_words(one.claim), size.with_span if size else "", finding])
    return as_table(rows, columns=["Implied", f"Partial correlation ({interval})", "Finding"])


def distinctive(checked: Implications, other: Dag) -> list[Implication]:
    """The claims of one DAG that the other does not make."""
    return [
        one
        for one in checked.tests
        if not {one.claim.a, one.claim.b, *one.claim.given} <= set(other.observed)
        or not other.separated(*one.claim)
    ]


def rivalry_sentence(yours: Sequence[Implication], rivals: Sequence[Implication], shortened: bool) -> str:
    if not yours and not rivals:
        if shortened:
            return "The two DAGs agree on the independencies that were tested, but the list is shortened."
        return "The two DAGs imply the same independencies, so no such test can choose between them."
    failed = [any(one.finding == "contradicted" for one in tests) for tests in (yours, rivals)]
    if all(failed):
        return "Where the two DAGs differ, the data contradict both."
    if any(failed):
        loser, other = ("your DAG", "the rival") if failed[0] else ("the rival", "your DAG")
        return f"Where the two DAGs differ, the data contradict {loser}, and not {other}."
    return (
        "Where the two DAGs differ, the data contradict neither. Each claim's interval shows how "
        "large a link may remain."
    )


def experiment_sentence(world: str, result: Experiment, interval: Interval) -> list[str]:
    unadjusted, adjusted = (Estimate.of(one, interval, 2) for one in (result.unadjusted, result.adjusted))
    moral = {
        "fork": "Z is a common cause. Ignoring it leaves a back door open, so here you must adjust.",
        "pipe": "Z is a mediator. Adjusting blocks part of the effect, and leaves only the direct part.",
        "collider": "Z is a common effect. Adjusting for it opens a path that was closed, and creates bias.",
    }
    return [
        f"The true total effect of X on Y is {fixed(result.total_effect, 2)}. Ignoring Z gives "
        f"{unadjusted.with_interval(interval)}, and adjusting for Z gives "
        f"{adjusted.with_interval(interval)}.",
        moral[world],
    ]
