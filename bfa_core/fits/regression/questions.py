"""What can be asked of a regression, as estimands."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, pairwise, repeat

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.estimands import Answer, Estimand
from bfa_core.models.cells import complete_levels
from bfa_core.models.columns import level_name
from bfa_core.models.model import RegressionModel
from bfa_core.models.terms.departures import Bend
from bfa_core.models.variables import Category, Setting, width_of

type Settings = Mapping[str, Setting]

MAX_SLOPES_LISTED = 4
MAX_SLOPE_POINTS, SMALL_STEP = 1000, 1e-5  # the step is in SDs


def category_of(model: RegressionModel, name: str) -> Category:
    if name not in model.groups:
        raise InputError(f"“{name}” is not a category in this model. For coded numbers, use categorical=.")
    return model.groups[name]


def averaged_over(model: RegressionModel, *names: str) -> dict[str, dict[str, int]]:
    """For a category that interacts with these, the levels in which all of theirs occur."""
    categories, kept = [category_of(model, name) for name in names], dict[str, dict[str, int]]()
    for term, span in model.design.spans.items():
        if term.holds_levels and set(categories) < set(term.categories):
            counts = model.least_squares.column_sums[span].reshape([len(c.levels) for c in term.categories])
            complete = complete_levels(counts > 0, *map(term.categories.index, categories))
            for other, codes in zip(term.categories, complete or (), strict=False):
                if len(codes) < len(other.levels):
                    kept[other.name] = {other.levels[code]: 1 for code in codes}
    return kept


def inner_levels(model: RegressionModel, name: str, level: str) -> tuple[str, dict[str, float]]:
    """The finest category that is nested in this one, and the shares of its levels that make up `level`."""
    inner = [one for one in model.design.nested if one.outer.name == name]
    if not inner:
        return name, {level: 1}
    finest = max(inner, key=lambda one: len(one.inner.levels)).inner
    shares = model.design.at({name: level})[finest.name].ravel()
    return finest.name, {finest.levels[code]: float(shares[code]) for code in np.flatnonzero(shares)}


def held(model: RegressionModel, name: str, settings: Settings | None) -> dict[str, Setting]:
    """The settings of the other predictors, which must not change along with this one."""
    others = {other: one for other, one in (settings or {}).items() if other != name}
    if others and width_of(model.design.at(others)) > 1:
        raise InputError(f"To see the effect of “{name}”, hold each other predictor at a single value.")
    return (averaged_over(model, name) if name in model.categories else {}) | others


def slope(model: RegressionModel, name: str, settings: Settings | None, rise: float = 1) -> Estimand:
    """Of a curve, the average over the rows, unless the settings give this predictor one value."""
    others = held(model, name, settings)
    if name in model.categories and len(levels := model.categories[name].shown) == 2:
        return Estimand(model.design.at(others | {name: list(levels)}), (-rise, rise), on_link_scale=True)
    column = (model.numerics | {one.column.name: one.column for one in model.design.derived}).get(name)
    if column is None:
        raise InputError(f"“{name}” is not a numeric predictor in this model.")
    if name not in (settings or {}) and any(
        isinstance(one, Bend) and one.jumps and one.key == (name,) for one in model.design.terms
    ):
        along = trend(model, name, settings)  # a jump has no slope to average
        return replace(along, weights=[rise * one for one in along.weights])
    starts, shares, step = np.array([column.mean]), np.ones(1), column.sd
    if model.bends_in(name):
        own, step = (settings or {}).get(name), max(SMALL_STEP * column.sd, 1e-15 * abs(column.mean))
        starts, shares = _spread_over(column.values) if own is None else (column.set_to(own)[0, :1], shares)
    values = model.design.at(others | {name: np.r_[starts, starts + step]})
    weights = shares * rise / (starts + step - starts)
    return Estimand(values, np.r_[-weights, weights].tolist(), on_link_scale=True)


def trend(model: RegressionModel, name: str, settings: Settings | None = None) -> Estimand:
    """The slope of the straight line that is nearest to a curve, over the rows."""
    if not model.bends_in(name):
        return slope(model, name, settings)
    places, shares = _spread_over(model.numerics[name].values)
    centred = places - shares @ places
    weights = shares * centred / (shares @ centred**2)
    return Estimand(
        model.design.at(held(model, name, settings) | {name: places}), weights.tolist(), on_link_scale=True
    )


def _spread_over(values: Floats) -> tuple[Floats, Floats]:
    """Values that stand for all the rows, with their shares. Each is the mean of some neighbours."""
    starts = np.unique(np.linspace(0, len(values), MAX_SLOPE_POINTS, endpoint=False).astype(np.intp))
    counts = np.diff(np.r_[starts, len(values)])
    return np.add.reduceat(np.sort(values), starts) / counts, counts / len(values)


def change(model: RegressionModel, name: str, low: float, high: float, settings: Settings | None) -> Estimand:
    values = model.design.at(held(model, name, settings) | {name: [low, high]})
    return Estimand(values, (-1, 1), on_link_scale=True)


def level_etas(
    model: RegressionModel, name: str, levels: Sequence[str], settings: Settings | None
) -> Estimand:
    """The linear predictor at each level, for cases that are alike in the other predictors."""
    category_of(model, name)
    return Estimand(model.design.at(held(model, name, settings) | {name: list(levels)}), on_link_scale=True)


def level_means(
    model: RegressionModel, name: str, levels: Sequence[str], settings: Settings | None
) -> Estimand:
    """Under a link, the outcome of an average case is not the average outcome.

    So there the predictors that are not held at one value keep their observed ones.
    """
    etas = level_etas(model, name, levels, settings)
    if not model.family.link.scale:
        return etas
    at = held(model, name, settings)
    mixed = {model.categories[other]: one for other, one in at.items() if isinstance(one, Mapping)}
    fixed = {other: etas.settings[other] for other in (name, *at) if model.predictors[other] not in mixed}
    among = {one: [*map(one.position, shares)] for one, shares in mixed.items()}
    for inner, outer, _ in model.design.nested:
        if inner.name in fixed or outer.name == name:
            fixed |= {one.name: etas.settings[one.name] for one in (inner, outer)}
        elif outer.name in fixed:
            among[outer] = fixed[outer.name][0].tolist()
    return Estimand(fixed, among=among)


def weighted_means(
    model: RegressionModel, name: str, parts: Iterable[tuple[str, Settings, float]]
) -> Estimand:
    """A sum of this category's level means. Each part is a level, what is held, and a weight."""
    points, weights = [], []
    for level, settings, weight in parts:
        inner, shares = inner_levels(model, name, level)
        points += [level_means(model, inner, [one], settings) for one in shares]
        weights += [weight * share for share in shares.values()]
    values = {
        key: np.concatenate([one.settings[key] for one in points], axis=-1) for key in points[0].settings
    }
    return replace(points[0], settings=values, weights=weights)


def contrast(
    model: RegressionModel, name: str, first: object, second: object, settings: Settings | None
) -> tuple[list[str], Estimand]:
    """Its levels, and its difference in the linear predictor. Each side is a level or a list of them."""
    levels: list[str] = []
    weights: list[float] = []
    for side, sign in ((first, 1), (second, -1)):
        own = dict.fromkeys(
            map(level_name, side if isinstance(side, list | tuple | set | frozenset) else [side])
        )
        if not own:
            raise InputError("Each side of a contrast needs at least one level.")
        levels += own
        weights += [sign / len(own)] * len(own)
    return levels, replace(level_etas(model, name, levels, settings), weights=weights)


def known_levels(model: RegressionModel, name: str, settings: Settings | None) -> list[str]:
    """Those whose mean the data speak to."""
    levels = category_of(model, name).shown
    known = model.least_squares.identifies(
        model.design.matrix(level_etas(model, name, levels, settings).settings)
    )
    return list(compress(levels, known))


def is_known(model: RegressionModel, estimand: Estimand) -> bool:
    """Whether the data, not only the prior, speak to it. Every predictor must be set."""
    signs = np.divide(estimand.weights, max(estimand.weights))
    return bool(
        model.least_squares.identifies((signs[:, None] * model.design.matrix(estimand.settings)).sum(axis=0))
    )


def slope_split(model: RegressionModel, name: str) -> Category | None:
    """The category for whose every level this predictor's slope is told, if any."""
    split = [model.categories[other] for other in model.partners(name) if other in model.categories]
    return split[0] if len(split) == 1 and len(split[0].levels) <= MAX_SLOPES_LISTED else None


def contrast_answers(
    model: RegressionModel, name: str, first: Sequence[str], second: Sequence[str], settings: Settings
) -> list[Answer]:
    (levels, etas), ratio = contrast(model, name, first, second, settings), model.family.link.ratio
    where = f"{model.outcome.name} where {name} is {' or '.join(first)}"
    means = weighted_means(model, name, zip(levels, repeat(settings), etas.weights))
    at = (f", with {other} at {one}" for other, one in settings.items() if not isinstance(one, Mapping))
    other_side = f"where it is {' or '.join(second)}{''.join(at)}"
    answers = [Answer(f"The {model.family.quantity} of {where}, minus {other_side}", means)]
    if ratio:
        answers.append(Answer(f"The {ratio} of {where}, over {other_side}", etas, True))
    return answers


def usual_answers(model: RegressionModel, turns: Mapping[str, Sequence[float]]) -> list[Answer]:
    """What the page says of each predictor or, with none, of the outcome. `turns` are each curve's."""
    ratio, y, mean = model.family.link.ratio, model.outcome.name, f"The {model.family.quantity} of"
    answers = [] if model.predictors else [Answer(f"{mean} {y}", Estimand({}))]
    for name, column in model.numerics.items():
        effect = f"multiplies the {ratio} of {y}" if ratio else f"changes {y}"
        by = None if name in turns else slope_split(model, name)
        places = {f", where {by.name} is {one},": {by.name: one} for one in by.shown} if by else {"": {}}
        for where, settings in places.items():
            rises = {
                f"from {low:g} to {high:g}": change(model, name, low, high, settings)
                for low, high in pairwise(turns.get(name, ()))
            } or {f"of {column.step:g}": slope(model, name, settings, column.step)}
            answers += [
                Answer(f"A rise {rise} in {name} {effect}{where} by", estimand, bool(ratio))
                for rise, estimand in rises.items()
                if is_known(model, estimand)
            ]
    for name in model.categories:
        levels = known_levels(model, name, None)
        if len(levels) == 2:
            answers += contrast_answers(model, name, levels[1:], levels[:1], {})
        else:
            answers += [
                Answer(f"{mean} {y} where {name} is {one}", weighted_means(model, name, [(one, {}, 1)]))
                for one in levels
            ]
    return answers
