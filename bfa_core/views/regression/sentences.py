"""A regression in words, in the columns' own units."""

from collections.abc import Mapping, Sequence

import numpy as np

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.views.changes import Change
from bfa_core.views.numbers import Estimate, decimals_for, fixed
from bfa_core.views.regression.contrasts import contrast_sentence, ratio_clause, with_condition
from bfa_core.views.regression.quantities import changed, effect_of, increase, quantity, was
from bfa_core.views.regression.shapes import curve_sentence
from bfa_core.views.regression.units import between_sentences, independence_sentence, size_of
from bfa_core.wording import listed
from bfa_core.work.names import PLAIN_NAMES, Names


def answer_sentences(fit: RegressionFit, interval: Interval, names: Names = PLAIN_NAMES) -> list[str]:
    sentences = [predictor_sentence(fit, name, interval, names) for name in fit.predictors]
    return sentences + interaction_sentences(fit, interval, names)


def predictor_sentence(fit: RegressionFit, name: str, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    own = _own_sentence(fit, name, interval, names)
    return " ".join([own, *between_sentences(fit, name, interval, names)])


def _own_sentence(fit: RegressionFit, name: str, interval: Interval, names: Names) -> str:
    if name in fit.clear_curves:
        return with_condition(fit, name, None, curve_sentence(fit, name, interval, names), names)
    if name in fit.numerics:
        return _slope_sentence(fit, name, interval, names)
    means = fit.level_means(name).median()
    if len(means) < 2:
        return _not_separable(name, names)
    if len(means) == 2:
        pair = contrast(fit, name, [means.index[1]], [means.index[0]])
        text = contrast_sentence(pair, interval, names)
        return f"{text} {ratio_clause(pair, interval)}." if fit.family.link.ratio else text
    # No probability here: the extremes are picked after the fact, and would differ even in pure noise.
    (lowest, low), *_, (highest, high) = means.sort_values().items()
    low, high = (names.unit(fit.outcome)(fixed(one, decimals_for(high - low))) for one in (low, high))
    text = (
        f"{quantity(fit, names)} ran from {low} ({lowest}) to {high} ({highest}) over the {len(means)} "
        f"levels of {names(name)}. The Categorical page shows which differences are more than chance."
    )
    return with_condition(fit, name, {}, text, names)


def _not_separable(name: str, names: Names) -> str:
    return f"The data cannot separate {names(name)} from the other predictors."


def _slope_sentence(fit: RegressionFit, name: str, interval: Interval, names: Names) -> str:
    column, partners = fit.numerics[name], fit.partners(name)
    step = column.step
    subject = changed(fit, names)

    def size(settings: Mapping[str, Setting]) -> str:
        if not fit.knows_slope(name, settings):
            return "different by an amount that the data cannot tell"
        effect = effect_of(fit, step * fit.slope(name, settings), interval, names)
        return f"{effect.hedged} {effect.bracket}"

    if by := fit.slope_split(name):
        sizes = listed(f"{size({by.name: level})} where {names(by.name)} is {level}" for level in by.shown)
        text = f"{increase(column, names)}, {subject} {was(fit)} {sizes}"
        partners.remove(by.name)
    elif not fit.knows_slope(name):
        return _not_separable(name, names)
    else:
        effect = effect_of(fit, step * fit.slope(name), interval, names)
        per = increase(column, names, effect.than)
        if effect.is_clear:
            text = f"{subject} {was(fit)} {effect.amount} {per} {effect.bracket}"
        else:
            doubt = f"{subject} showed no clear link with {names(name)}"
            text = f"{doubt}: {effect.hedged} {per} {effect.bracket}"
        if column.two_valued and isinstance(effect, Change):
            low, high = fit.mean_at({name: np.array(column.range)}).T
            text += f": {effect.pair(high, low, names.unit(fit.outcome))}"
    text += f", averaged over {names.listed(partners)}." if partners else "."
    if fit.family.link.ratio and not fit.partners(name):
        ends = column.range if column.two_valued else column.mean + np.array([-step, step]) / 2
        low, high = fit.mean_at({name: np.array(ends)}).T
        change = Change.of(high - low, interval, names.change(fit.outcome))
        text += f" For an average case, that makes the {fit.family.quantity} {change.amount}."
    return with_condition(fit, name, None, text, names)


def interaction_sentences(
    fit: RegressionFit, interval: Interval, names: Names, of: str | None = None
) -> list[str]:
    """For pairs of numbers. A slope that differs by level is told in its predictor's sentence."""
    sentences, numerics = [], fit.numerics
    scale = f", in the {fit.family.link.scale}," if fit.family.link.scale else ""
    for first, second in (term for term in fit.formula.interactions if len(term) == 2):
        if first in numerics and second in numerics and of in (None, first, second):
            other = numerics[second]
            steeper = fit.slope(first, {second: other.mean + other.sd}) - fit.slope(first)
            change = Change.of(steeper / other.sd * other.step * numerics[first].step, interval)
            sentences.append(
                f"The slope of {names(first)}{scale} was {change.hedged} {increase(other, names)} "
                f"{change.bracket}."
            )
    return sentences


def fit_sentence(fit: RegressionFit, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    r_squared = Estimate.of(fit.r_squared(), interval, min_decimals=2)
    alone = ", for the predictors alone," if fit.varying else ""
    text = (
        f"The share of variation explained (R²){alone} was {r_squared.with_interval(interval)}; "
        f"{size_of(fit, names)}."
    )
    if fit.r_squared_by_chance > max(0.05, r_squared.lower / 3):
        text += f" With this many coefficients, pure noise would give about {fit.r_squared_by_chance:.2f}."
    return text


def held_sentence(fit: RegressionFit, free: Sequence[str | None], names: Names, raw: bool = False) -> str:
    others = [name for name in fit.predictors if name not in free]
    points = "as observed" if raw or fit.family.link.scale else "adjusted to match"
    return f"The plot holds {names.listed(others)} at the average, and its points are {points}." * bool(
        others
    )


def method_sentence(fit: RegressionFit, names: Names = PLAIN_NAMES) -> str:
    """What the model takes for granted."""
    sentences = []
    if not fit.family.is_gaussian:
        sentences.append(f"Likelihood: {fit.family.likelihood}.")
    if fit.spread_by:
        sentences.append(f"Each level of {names.term(c.name for c in fit.spread_by)} has its own spread.")
    elif fit.categories and fit.family.spread and not fit.spread_follows:
        sentences.append("All groups share one spread.")
    return " ".join([*sentences, independence_sentence(fit, names)])
