"""A regression in words, in the columns' own units."""

from collections.abc import Mapping, Sequence

import numpy as np

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.views.numbers import Estimate, decimals_for, fixed, plain
from bfa_core.views.regression.contrasts import contrast_sentence, ratio_clause, with_condition
from bfa_core.views.regression.quantities import quantity, ratio_text
from bfa_core.views.regression.shapes import curve_sentence
from bfa_core.views.regression.units import between_sentences, independence_sentence, size_of
from bfa_core.views.tables import ENGINE_NAMES
from bfa_core.wording import listed


def answer_sentences(fit: RegressionFit, interval: Interval) -> list[str]:
    sentences = [predictor_sentence(fit, name, interval) for name in fit.predictors]
    return sentences + _interaction_sentences(fit, interval)


def predictor_sentence(fit: RegressionFit, name: str, interval: Interval) -> str:
    return " ".join([_own_sentence(fit, name, interval), *between_sentences(fit, name, interval)])


def _own_sentence(fit: RegressionFit, name: str, interval: Interval) -> str:
    if name in fit.clear_curves:
        return curve_sentence(fit, name, interval)
    if name in fit.numerics:
        return _slope_sentence(fit, name, interval)
    means = fit.level_means(name).median()
    if len(means) < 2:
        return f"The data cannot separate {name} from the other predictors."
    if len(means) == 2:
        pair = contrast(fit, name, [means.index[1]], [means.index[0]])
        text = contrast_sentence(pair, interval)
        return f"{text} {ratio_clause(pair, interval)}." if fit.family.link.ratio else text
    # No probability here: the extremes are picked after the fact, and would differ even in pure noise.
    (lowest, low), *_, (highest, high) = means.sort_values().items()
    decimals = decimals_for(high - low)
    text = (
        f"over the {len(means)} levels of {name}, {quantity(fit)} runs from {fixed(low, decimals)} "
        f"({lowest}) to {fixed(high, decimals)} ({highest}). The Categorical page shows which "
        "differences are more than chance."
    )
    return with_condition(fit, name, {}, text)


def _slope_sentence(fit: RegressionFit, name: str, interval: Interval) -> str:
    step, partners = fit.numerics[name].step, fit.partners(name)
    y, ratio = fit.outcome.name, fit.family.link.ratio
    verb = f"multiplies the {ratio} of {y} by" if ratio else f"goes with a change in {y} of"

    def change(settings: Mapping[str, Setting]) -> str:
        if not fit.knows_slope(name, settings):
            return "a size that the data cannot tell"
        if not ratio:
            return Estimate.of(step * fit.slope(name, settings), interval).with_interval(interval)
        return ratio_text(step * fit.slope(name, settings), interval)

    if by := fit.slope_split(name):
        text = listed([f"{change({by.name: level})} where {by.name} is {level}" for level in by.shown])
        partners.remove(by.name)
    elif fit.knows_slope(name):
        text = change({})
    else:
        return f"The data cannot separate {name} from the other predictors."
    text = f"A rise of {plain(step)} in {name} {verb} {text}" + (
        f", averaged over {listed(partners)}." if partners else "."
    )
    if not ratio or fit.partners(name):
        return text
    low, high = fit.mean_at({name: fit.numerics[name].mean + np.array([-step, step]) / 2}).T
    return (
        f"{text} For an average case, the {fit.family.quantity} changes by "
        f"{Estimate.of(high - low, interval).value}."
    )


def _interaction_sentences(fit: RegressionFit, interval: Interval) -> list[str]:
    """For pairs of numbers. A slope that differs by level is told in its predictor's sentence."""
    sentences, numerics = [], fit.numerics
    scale = f" in the {fit.family.link.scale}" if fit.family.link.scale else ""
    for first, second in (term for term in fit.formula.interactions if len(term) == 2):
        if first in numerics and second in numerics:
            other = numerics[second]
            steeper = fit.slope(first, {second: other.mean + other.sd}) - fit.slope(first)
            change = Estimate.of(steeper / other.sd * other.step * numerics[first].step, interval)
            sentences.append(
                f"The change{scale} that "
                f"goes with {first} itself changes by {change.with_interval(interval)} for "
                f"each rise of {plain(other.step)} in {second}."
            )
    return sentences


def fit_sentence(fit: RegressionFit, interval: Interval) -> str:
    r_squared = Estimate.of(fit.r_squared(), interval, min_decimals=2)
    held = "Each holds the other predictors fixed. " if len(fit.predictors) > 1 else ""
    alone = ", for the predictors alone," if fit.varying else ""
    text = f"{held}Bayesian R²{alone} is {r_squared.with_interval(interval)}; {size_of(fit)}."
    if fit.r_squared_by_chance > max(0.05, r_squared.lower / 3):
        text += f" With this many coefficients, pure noise would give about {fit.r_squared_by_chance:.2f}."
    return text


def held_sentence(fit: RegressionFit, free: Sequence[str | None], raw: bool = False) -> str:
    others = [name for name in fit.predictors if name not in free]
    points = "as observed" if raw or fit.family.link.scale else "adjusted to match"
    return f"It holds {listed(others)} at the average, and the points are {points}." if others else ""


def method_sentence(fit: RegressionFit) -> str:
    sentences = [str(fit.rows)]
    if not fit.family.is_gaussian:
        sentences.append(f"Likelihood: {fit.family.likelihood}.")
    if fit.spread_by:
        sentences.append(
            f"Each level of {' × '.join(str(c.name) for c in fit.spread_by)} has its own spread."
        )
    elif fit.categories and fit.family.spread and not fit.spread_follows:
        sentences.append("All groups share one spread.")
    return " ".join([*sentences, independence_sentence(fit), f"Engine: {ENGINE_NAMES[fit.engine]}."])
