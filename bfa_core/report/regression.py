"""A regression in words, in the columns' own units."""

from collections.abc import Mapping, Sequence

import numpy as np

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.design import Numeric, Setting
from bfa_core.report.contrasts import contrast_sentence, ratio_sentence
from bfa_core.report.families import capitalised, quantity, ratio_text
from bfa_core.report.model_description import likelihood_name
from bfa_core.report.numbers import Estimate, decimals_for, fixed, plain
from bfa_core.report.tables import ENGINE_NAMES
from bfa_core.wording import listed

MAX_SLOPES_LISTED = 4


def answer_sentences(fit: RegressionFit, interval: Interval) -> list[str]:
    sentences = [predictor_sentence(fit, name, interval) for name in fit.spec.predictors]
    return sentences + _interaction_sentences(fit, interval)


def predictor_sentence(fit: RegressionFit, name: str, interval: Interval) -> str:
    if name in fit.spec.numerics:
        return _slope_sentence(fit, name, interval)
    means = fit.level_means(name).median()
    if len(means) < 2:
        return f"The data cannot separate {name} from the other predictors."
    if len(means) == 2:
        pair = contrast(fit, name, [means.index[1]], [means.index[0]])
        return contrast_sentence(pair, interval) + (
            "" if fit.spec.family.linear else f" {ratio_sentence(pair, interval)}"
        )
    # No probability here: the extremes are picked after the fact, and would differ even in pure noise.
    (lowest, low), *_, (highest, high) = means.sort_values().items()
    decimals = decimals_for(high - low)
    return (
        f"Over the {len(means)} levels of {name}, {quantity(fit)} runs from {fixed(low, decimals)} "
        f"({lowest}) to {fixed(high, decimals)} ({highest}). The Categorical page shows which "
        "differences are more than chance."
    )


def _step(column: Numeric) -> float:
    """One unit, unless that is out of all proportion to the column."""
    return 1 if 0.1 <= column.sd < 100 else column.round_step


def _slope_sentence(fit: RegressionFit, name: str, interval: Interval) -> str:
    model, step = fit.spec, _step(fit.spec.numerics[name])
    partners = model.formula.partners(name)
    y = model.outcome.name
    verb = (
        f"goes with a change in {y} of"
        if model.family.linear
        else f"multiplies the {model.family.ratio} of {y} by"
    )

    def change(settings: Mapping[str, Setting]) -> str:
        if not fit.knows_slope(name, settings):
            return "a size that the data cannot tell"
        if model.family.linear:
            return Estimate.of(step * fit.slope(name, settings), interval).with_interval(interval)
        return ratio_text(step * fit.slope(name, settings), interval)

    split = [model.categories[other] for other in partners if other in model.categories]
    if len(split) == 1 and len(split[0].levels) <= MAX_SLOPES_LISTED:
        by = split[0]
        text = listed([f"{change({by.name: level})} where {by.name} is {level}" for level in by.shown])
        partners.remove(by.name)
    elif fit.knows_slope(name):
        text = change({})
    else:
        return f"The data cannot separate {name} from the other predictors."
    text = f"A rise of {plain(step)} in {name} {verb} {text}" + (
        f", averaged over {listed(partners)}." if partners else "."
    )
    if model.family.linear or model.formula.partners(name):
        return text
    low, high = fit.mean_at({name: model.numerics[name].mean + np.array([-step, step]) / 2}).T
    return (
        f"{text} For an average case, the {model.family.quantity} changes by "
        f"{Estimate.of(high - low, interval).value}."
    )


def _interaction_sentences(fit: RegressionFit, interval: Interval) -> list[str]:
    """For pairs of numbers. A slope that differs by level is told in its predictor's sentence."""
    sentences, numerics = [], fit.spec.numerics
    for first, second in fit.spec.formula.interactions:
        if first in numerics and second in numerics:
            other = numerics[second]
            steeper = fit.slope(first, {second: other.mean + other.sd}) - fit.slope(first)
            change = Estimate.of(steeper / other.sd * _step(other) * _step(numerics[first]), interval)
            sentences.append(
                f"The change{f' in the {fit.spec.family.scale}' * (not fit.spec.family.linear)} that "
                f"goes with {first} itself changes by {change.with_interval(interval)} for "
                f"each rise of {plain(_step(other))} in {second}."
            )
    return sentences


def fit_sentence(fit: RegressionFit, interval: Interval) -> str:
    r_squared = Estimate.of(fit.r_squared(), interval, min_decimals=2)
    held = "Each holds the other predictors fixed. " if len(fit.spec.predictors) > 1 else ""
    by_chance = (len(fit.spec.least_squares.root) - 1) / max(fit.n - 1, 1)
    caution = f" With this many coefficients, pure noise would give about {by_chance:.2f}." * (
        by_chance > max(0.05, r_squared.lower / 3)
    )
    return f"{held}Bayesian R² is {r_squared.with_interval(interval)}; n = {fit.n:,}.{caution}"


def held_sentence(fit: RegressionFit, free: Sequence[str | None]) -> str:
    others = [name for name in fit.spec.predictors if name not in free]
    points = "adjusted to match" if fit.spec.family.linear else "as observed"
    return f"It holds {listed(others)} at the average, and the points are {points}." if others else ""


def method_sentence(fit: RegressionFit) -> str:
    groups = fit.spec.spread_groups
    sentences = [str(fit.rows)]
    if fit.spec.family.name != "normal":
        sentences.append(f"Likelihood: {likelihood_name(fit.spec)}.")
    if groups:
        sentences.append(f"Each level of {' × '.join(c.name for c in groups.categories)} has its own spread.")
    elif fit.spec.categories and fit.spec.family.linear:
        sentences.append("All groups share one spread.")
    return " ".join([*sentences, f"Engine: {ENGINE_NAMES[fit.engine]}."])


def scale_sentence(fit: RegressionFit, own_units: bool) -> str:
    """What the numbers in a summary table are measured in, and where alpha is taken."""
    model, y, standardised = fit.spec, fit.spec.outcome.name, fit.spec.outcome.standardised
    per = "SD" if standardised and not own_units else "unit"
    means = listed([f"{name} is {plain(one.mean, 4)}" for name, one in model.numerics.items()], most=6)
    where = f"at their means ({means})" if standardised else "0"
    where = f" where the numeric predictors are {where}" * bool(model.numerics)
    changed = y if model.family.linear else f"the {model.family.scale}"
    text = f"A beta is the change in {changed} per {per} of its predictor. " * bool(model.numerics)
    if not model.family.linear:
        text += f"The alphas add up to {changed}{where}."
        return text + " Sigma measures how much the rows differ beyond chance." * bool(model.sigma_prior)
    text += f"An alpha is the expected {y}{where}."
    if per == "SD":
        text += f" All values are in SDs of {y}."
    if sum(not term.numerics for term in model.design.terms) > 1:
        text += " A row adds one alpha per category, so single alphas mean little: read differences."
    if model.family.name == "robust":
        return text + " Sigma is the scale of the scatter, and a low nu means that it has heavy tails."
    return text + " Sigma is the SD of individuals around their expected value."


def prediction_sentence(fit: RegressionFit, settings: Mapping[str, Setting], interval: Interval) -> str:
    mean = Estimate.of(fit.mean_at(settings)[:, 0], interval)
    if fit.spec.family.name == "binary":
        return f"{capitalised(quantity(fit))} is {mean.with_interval(interval)}."
    size = getattr(fit.spec.outcome, "size", None)
    case = f"case with 1 unit of {size.name}" if size else "case"
    one = Estimate.of(fit.individuals_at(settings)[:, 0], interval)
    return (
        f"The expected {fit.spec.outcome.name} is {mean.with_interval(interval)}. A single new {case} would "
        f"lie from {one.span}, with probability {interval.percent}."
    )


def extrapolation_warning(fit: RegressionFit, settings: Mapping[str, Setting]) -> str | None:
    model = fit.spec
    outside = [
        f"{name} ({plain(one.range[0], 4)} to {plain(one.range[1], 4)})"
        for name, one in model.numerics.items()
        if not one.range[0] <= settings[name] <= one.range[1]
    ]
    if outside:
        cause = f"it lies outside the observed range of {listed(outside)}"
    elif not np.all(model.least_squares.identifies(model.design.at(settings))):
        cause = "no row has such a combination of values, so part of it comes from the prior"
    elif model.numerics and model.distance(settings) > model.distance(None).max() * (1 + 1e-9):
        cause = "each value occurs, but their combination is further out than any row's"
    else:
        return None
    return f"This is extrapolation: {cause}. The model may not hold there."
