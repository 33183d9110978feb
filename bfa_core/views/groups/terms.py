"""One line for each term of a design: does it matter, and by how much?"""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import log
from typing import Any, Literal

import numpy as np
import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.factorial import MAX_DIFFERENCES, Difference, Factorial
from bfa_core.models.g_priors import Names
from bfa_core.views.factors import MODERATE
from bfa_core.views.numbers import Estimate, plain
from bfa_core.views.regression.contrasts import averaged_clause
from bfa_core.views.regression.evidence import factor_clause
from bfa_core.views.regression.quantities import capitalised, quantity, ratio_text
from bfa_core.wording import listed

type Verdict = Literal["yes", "no", "unclear", "unknown"]

_VERDICTS: dict[Verdict, str] = {
    "yes": "matters",
    "no": "probably does not matter",
    "unclear": "may or may not matter",
}


def verdict(design: Factorial, term: Names, log_bf: float | None, interval: Interval) -> Verdict:
    """Where there is a Bayes factor, it and the interval must agree. They rest on different assumptions."""
    if (level := design.level_at_zero(term)) is None:
        return "unknown"
    is_clear = level > interval.prob
    if log_bf is None:
        return "yes" if is_clear else "unclear"
    if abs(log_bf) < log(MODERATE) or is_clear != (log_bf > 0):
        return "unclear"
    return "yes" if is_clear else "no"


def term_lines(design: Factorial, factors: Mapping[str, float], interval: Interval) -> list[str]:
    # Beside its own square, the factor of a number is only that of its straight part.
    sources = {str(source.name) for one in design.fit.derived for source in one.sources}
    factors = {title: one for title, one in factors.items() if title not in sources}
    titles = {term: " × ".join(map(str, term)) for term in design.terms}
    verdicts = {term: verdict(design, term, factors.get(title), interval) for term, title in titles.items()}
    lines = []
    for term, title in titles.items():
        if verdicts[term] == "unknown":
            lines.append(f"{title} cannot be judged: the data do not separate it from the other terms.")
            continue
        higher = (other for other in design.terms if set(other) > set(term) and verdicts[other] == "yes")
        moderators = list(dict.fromkeys(name for other in higher for name in other if name not in term))
        factor = f" ({factor_clause(factors[title])})" if title in factors else ""
        conditions, size = _conditions(design, term), _size(design, term, interval)
        if moderators:
            # Its average may be nothing, as in a crossover, and still it matters.
            lead = f"{title} matters, in a way that depends on {listed(moderators)}."
            lines.append(f"{lead} {capitalised(', '.join(conditions))}{factor}, {size}." if size else lead)
        else:
            lead = ", ".join([f"{title} {_VERDICTS[verdicts[term]]}", *conditions])
            lines.append(f"{lead}{factor}{size and f': {size}'}.")
    return lines


def _conditions(design: Factorial, term: Names) -> list[str]:
    fit = design.fit
    outer = [one.outer.name for one in fit.nested if one.inner.name in term]
    moderators = [name for name in design.moderators(term) if name not in outer]
    conditions = [f"within {listed(outer)}" if outer else "", averaged_clause(fit, term, moderators, {})]
    # Effects that add up in log odds do not in probabilities.
    if fit.outcome.levels and fit.outcome.event:
        conditions.append(f"judged by all the levels of {fit.outcome.column.name}")
    elif len(term) > 1 and fit.family.link.scale:
        conditions.append(f"judged by the {fit.family.link.scale}")
    return [one for one in conditions if one]


def _size(design: Factorial, term: Names, interval: Interval) -> str:
    fit = design.fit
    if numbers := [name for name in term if name in fit.numerics]:
        return _slopes(design, numbers[0], [name for name in term if name != numbers[0]], interval)
    is_nested = any(one.inner.name in term for one in fit.nested)
    if len(term) == 1 and not is_nested and len((means := fit.level_means(term[0])).columns) > 2:
        return f"{quantity(fit)} runs {_range(term[0], means, interval)}"
    differences = list(islice(design.differences(term, averaged=True), MAX_DIFFERENCES))
    if not differences:
        return ""
    clearest = max(differences, key=lambda one: abs(one.draws.mean()) / one.draws.std())
    text = _difference(clearest, interval)
    return text if len(differences) == 1 else f"at its clearest, {text}"


def _difference(difference: Difference, interval: Interval) -> str:
    """Told from the higher side, so that it needs no minus sign."""
    (name, pair), *others = difference.pairs.items()
    fit, is_lower = difference.fit, bool(np.median(difference.draws) < 0)
    size = Estimate.of(-difference.draws if is_lower else difference.draws, interval).with_interval(interval)
    if not others:
        high, low = pair[::-1] if is_lower else pair
        return f"{quantity(fit)} is higher by {size} for {high} than for {low}"
    if len(others) == 2:
        return (
            f"the difference of differences {'falls' if is_lower else 'rises'} by {size} {_move(*others[1])}"
        )
    other, levels = others[0]
    means = fit.level_means(name).median()
    if means.get(pair[0], 0) < means.get(pair[1], 0):
        pair, is_lower = (pair[1], pair[0]), not is_lower
    high, low = levels[::-1] if is_lower else levels
    scale = f"the {fit.family.quantity} for " if fit.family.link.scale else ""
    return f"{scale}{pair[0]} minus {pair[1]} is larger by {size} for {other} = {high} than for {low}"


def _move(name: str, levels: tuple[str, str]) -> str:
    return f"from {name} = {levels[1]} to {levels[0]}"


def _slopes(design: Factorial, name: str, others: Sequence[str], interval: Interval) -> str:
    fit, step = design.fit, design.fit.numerics[name].step
    y, ratio = fit.outcome.name, fit.family.link.ratio
    lead = f"a rise of {plain(step)} " + (
        f"multiplies the {ratio} by" if ratio else f"goes with a change in {y} of"
    )
    if name in fit.clear_curves and not others:
        return "it follows a curve, which Multiple Regression draws"
    if not others:
        slope = step * fit.slope(name)
        size = ratio_text(slope, interval) if ratio else Estimate.of(slope, interval).with_interval(interval)
        return f"{lead} {size}"
    if len(others) > 1 or others[0] not in fit.categories:
        return ""
    places = {level: {others[0]: level} for level in fit.category(others[0]).shown}
    slopes = pd.DataFrame(
        {key: fit.slope(name, at) for key, at in places.items() if fit.knows_slope(name, at)}
    )
    if slopes.empty:
        return ""
    told = _range(others[0], np.exp((step * slopes).clip(-200, 200)) if ratio else step * slopes, interval)
    return f"the {fit.family.link.ratio_name if ratio else 'slope'} per {plain(step)} of {name} runs {told}"


def _range(name: str, draws: Any, interval: Interval) -> str:
    ends = draws.median().sort_values().index[[0, -1]]
    return "from " + " to ".join(
        f"{Estimate.of(draws[one], interval).value} for {name} = {one}" for one in ends
    )
