"""One line for each term of a design: does it matter, and by how much?"""

from collections.abc import Mapping, Sequence
from math import log
from typing import Literal

import numpy as np

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.factorial import MAX_DIFFERENCES, Difference, Factorial
from bfa_core.models.g_priors import Names
from bfa_core.views.factors import MODERATE
from bfa_core.views.numbers import Estimate, decimals_for, fixed, plain
from bfa_core.views.regression.contrasts import averaged_clause
from bfa_core.views.regression.evidence import factor_clause
from bfa_core.views.regression.quantities import quantity, ratio_text
from bfa_core.wording import listed

type Verdict = Literal["yes", "no", "unclear", "unknown"]

_VERDICTS: dict[Verdict, str] = {
    "yes": "matters",
    "no": "probably does not matter",
    "unclear": "may or may not matter",
    "unknown": "cannot be judged",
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
        text = f"{title} {_VERDICTS[verdicts[term]]}{_condition(design, term)}"
        text += f" ({factor_clause(factors[title])})" if title in factors else ""
        text += f": {size}." if (size := _size(design, term, interval)) else "."
        higher = (other for other in design.terms if set(other) > set(term) and verdicts[other] == "yes")
        if moderators := list(dict.fromkeys(name for other in higher for name in other if name not in term)):
            text += f" But it depends on {listed(moderators)}."
        lines.append(text)
    return lines


def _condition(design: Factorial, term: Names) -> str:
    fit = design.fit
    outer = [one.outer.name for one in fit.nested if one.inner.name in term]
    text = f" within {listed(outer)}" if outer else ""
    moderators = [name for name in design.moderators(term) if name not in outer]
    if averaged := averaged_clause(fit, term[0], moderators, {}):
        text += f", {averaged}"
    # A product of log odds is no product of probabilities.
    return text + (f", in {fit.family.link.scale}" if len(term) > 1 and fit.family.link.scale else "")


def _size(design: Factorial, term: Names, interval: Interval) -> str:
    fit = design.fit
    if numbers := [name for name in term if name in fit.numerics]:
        return _slopes(design, numbers[0], [name for name in term if name != numbers[0]], interval)
    is_nested = any(one.inner.name in term for one in fit.nested)
    if len(term) == 1 and not is_nested and len(means := fit.level_means(term[0]).median()) > 2:
        ends = {str(level): means[level] for level in (means.idxmin(), means.idxmax())}
        return f"{quantity(fit)} runs {_range(term[0], ends)}"
    differences = [
        one for _, one in zip(range(MAX_DIFFERENCES), design.differences(term, True), strict=False)
    ]
    if not differences:
        return ""
    clearest = max(differences, key=lambda one: abs(one.draws.mean()) / one.draws.std())
    text = _difference(clearest, interval)
    return text if len(differences) == 1 else f"at its clearest, {text}"


def _difference(difference: Difference, interval: Interval) -> str:
    """Told from the higher side, so that it needs no minus sign."""
    (name, pair), *others = difference.pairs.items()
    fit, is_lower = difference.fit, np.median(difference.draws) < 0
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
    scale = f" in {fit.family.quantity}" if fit.family.link.scale else ""
    return f"{pair[0]} minus {pair[1]}{scale} is larger by {size} for {other} = {high} than for {low}"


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
    slopes = {
        key: step * np.median(fit.slope(name, at)) for key, at in places.items() if fit.knows_slope(name, at)
    }
    ends = {level: slopes[level] for level in (pick(slopes, key=slopes.__getitem__) for pick in (min, max))}
    shown = {level: np.exp(one) if ratio else one for level, one in ends.items()}
    slope_name = fit.family.link.ratio_name if ratio else "slope"
    return f"the {slope_name} for a rise of {plain(step)} in {name} runs {_range(others[0], shown)}"


def _range(name: str, ends: Mapping[str, float]) -> str:
    decimals = decimals_for(float(np.ptp(list(ends.values())))) + 1
    return "from " + " to ".join(
        f"{fixed(value, decimals)} for {name} = {level}" for level, value in ends.items()
    )
