"""One line for each term of a design: does it matter, and by how much?"""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import log
from typing import Any, Literal

import numpy as np
import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.fits.regression.factorial import MAX_DIFFERENCES, Difference, Factorial
from bfa_core.models.g_priors import Names as Term
from bfa_core.views.changes import Change
from bfa_core.views.factors import MODERATE
from bfa_core.views.numbers import Estimate, fixed, plain
from bfa_core.views.regression.contrasts import averaged_clause, comparison_clause
from bfa_core.views.regression.evidence import factor_clause
from bfa_core.views.regression.quantities import capitalised, changed, effect_of, increase, quantity, was
from bfa_core.work.names import NO_UNIT, PLAIN_NAMES, Names, Unit

type Verdict = Literal["yes", "no", "unclear", "unknown"]

_VERDICTS: dict[Verdict, str] = {
    "yes": "matters",
    "no": "probably does not matter",
    "unclear": "may or may not matter",
}


def verdict(design: Factorial, term: Term, log_bf: float | None, interval: Interval) -> Verdict:
    """Where there is a Bayes factor, it and the interval must agree. They rest on different assumptions."""
    if (level := design.level_at_zero(term)) is None:
        return "unknown"
    is_clear = level > interval.prob
    if log_bf is None:
        return "yes" if is_clear else "unclear"
    if abs(log_bf) < log(MODERATE) or is_clear != (log_bf > 0):
        return "unclear"
    return "yes" if is_clear else "no"


def term_lines(
    design: Factorial, factors: Mapping[str, float], interval: Interval, names: Names = PLAIN_NAMES
) -> list[str]:
    # Beside its own square, the factor of a number is only that of its straight part.
    sources = {str(source.name) for one in design.fit.derived for source in one.sources}
    factors = {title: one for title, one in factors.items() if title not in sources}
    titles = {term: " × ".join(map(str, term)) for term in design.terms}
    verdicts = {term: verdict(design, term, factors.get(title), interval) for term, title in titles.items()}
    lines = []
    for term, key in titles.items():
        title = names.term(term)
        if verdicts[term] == "unknown":
            lines.append(f"{title} cannot be judged: the data do not separate it from the other terms.")
            continue
        higher = (other for other in design.terms if set(other) > set(term) and verdicts[other] == "yes")
        moderators = list(dict.fromkeys(name for other in higher for name in other if name not in term))
        factor = f" ({factor_clause(factors[key])})" if key in factors else ""
        conditions, size = _conditions(design, term, names), _size(design, term, interval, names)
        if moderators:
            # Its average may be nothing, as in a crossover, and still it matters.
            lead = f"{title} matters, in a way that depends on {names.listed(moderators)}."
            lines.append(f"{lead} {capitalised(', '.join(conditions))}{factor}, {size}." if size else lead)
        else:
            lead = ", ".join([f"{title} {_VERDICTS[verdicts[term]]}", *conditions])
            lines.append(f"{lead}{factor}{size and f': {size}'}.")
    return lines


def _conditions(design: Factorial, term: Term, names: Names) -> list[str]:
    fit = design.fit
    outer = [one.outer.name for one in fit.nested if one.inner.name in term]
    moderators = [name for name in design.moderators(term) if name not in outer]
    conditions = [
        f"within {names.listed(outer)}" if outer else "",
        averaged_clause(fit, term, moderators, {}, names),
    ]
    # Effects that add up in log odds do not in probabilities.
    if fit.outcome.levels and fit.outcome.event:
        conditions.append(f"judged by all the levels of {names(fit.outcome.column.name)}")
    elif len(term) > 1 and fit.family.link.scale:
        conditions.append(f"judged by the {fit.family.link.scale}")
    return [one for one in conditions if one]


def _size(design: Factorial, term: Term, interval: Interval, names: Names) -> str:
    fit = design.fit
    if numbers := [name for name in term if name in fit.numerics]:
        return _slopes(design, numbers[0], [name for name in term if name != numbers[0]], interval, names)
    is_nested = any(one.inner.name in term for one in fit.nested)
    if len(term) == 1 and not is_nested and len((means := fit.level_means(term[0])).columns) > 2:
        return (
            f"{quantity(fit, names)} ran {_range(names(term[0]), means, interval, names.unit(fit.outcome))}"
        )
    differences = list(islice(design.differences(term, averaged=True), MAX_DIFFERENCES))
    if not differences:
        return ""
    clearest = max(differences, key=lambda one: abs(one.draws.mean()) / one.draws.std())
    text = _difference(clearest, interval, names)
    return text if len(differences) == 1 else f"at its clearest, {text}"


def _difference(difference: Difference, interval: Interval, names: Names) -> str:
    """Told from the higher side."""
    (name, pair), *others = difference.pairs.items()
    fit, is_lower = difference.fit, bool(np.median(difference.draws) < 0)
    draws = -difference.draws if is_lower else difference.draws
    if not others:
        high, low = pair[::-1] if is_lower else pair
        where = {one: at for one, at in difference.where.items() if isinstance(at, Mapping)}
        return comparison_clause(Contrast(fit, name, (high,), (low,), where, draws), interval, names)
    size = Estimate.of(draws, interval).with_interval(interval, unit=names.change(fit.outcome))
    if len(others) == 2:
        (moved, (end, start)), verb = others[1], "fell" if is_lower else "rose"
        return f"the difference of differences {verb} by {size} from {names(moved)} = {start} to {end}"
    other, levels = others[0]
    means = fit.level_means(name).median()
    if means.get(pair[0], 0) < means.get(pair[1], 0):
        pair, is_lower = (pair[1], pair[0]), not is_lower
    high, low = levels[::-1] if is_lower else levels
    gap = Change.of(draws, interval, names.change(fit.outcome))
    scale = f" in {fit.family.quantity}" if fit.family.link.scale else ""
    return (
        f"the lead{scale} of {pair[0]} over {pair[1]} was {gap.hedged} for {names(other)} = {high} than for "
        f"{low} {gap.bracket}"
    )


def _slopes(design: Factorial, name: str, others: Sequence[str], interval: Interval, names: Names) -> str:
    fit, column = design.fit, design.fit.numerics[name]
    step, ratio = column.step, fit.family.link.ratio
    if name in fit.clear_curves and not others:
        return "it follows a curve, which Multiple Regression draws"
    if not others:
        effect = effect_of(fit, step * fit.slope(name), interval, names)
        per = increase(column, names, effect.than)
        return f"{changed(fit, names)} {was(fit)} {effect.hedged} {per} {effect.bracket}"
    if len(others) > 1 or others[0] not in fit.categories:
        return ""
    places = {level: {others[0]: level} for level in fit.category(others[0]).shown}
    slopes = pd.DataFrame(
        {key: fit.slope(name, at) for key, at in places.items() if fit.knows_slope(name, at)}
    )
    if slopes.empty:
        return ""
    sizes = np.exp((step * slopes).clip(-200, 200)) if ratio else step * slopes
    told = _range(names(others[0]), sizes, interval, NO_UNIT if ratio else names.change(fit.outcome))
    per = f"{names.change(name)(plain(step))} of {names(name)}"
    return f"the {fit.family.link.ratio_name if ratio else 'slope'} per {per} ran {told}"


def _range(name: str, draws: Any, interval: Interval, unit: Unit) -> str:
    ends = draws.median().sort_values().index[[0, -1]]
    estimates = {one: Estimate.of(draws[one], interval) for one in ends}
    decimals = max(one.decimals for one in estimates.values())
    return "from " + " to ".join(
        f"{unit(fixed(estimates[one].median, decimals))} for {name} = {one}" for one in ends
    )
