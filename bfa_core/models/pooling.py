"""Where rows are grouped: which units count, which slopes vary, and which differ between units."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from bfa_core.errors import InputError
from bfa_core.models.covariance import Covariance
from bfa_core.models.model import Choice, RegressionModel
from bfa_core.models.priors import mean_unit_sd
from bfa_core.models.terms.varying import Coding, Effect, UnitMean, Varying, effects_of, observed_weights
from bfa_core.models.units import MIN_UNITS, Clusters, Names, parents_of
from bfa_core.models.variables import Category, Column, Numeric, Variables
from bfa_core.wording import crossed, listed, mention, phrase

MAX_EFFECTS, MAX_CORRELATED = 10, 4
MAX_INTEGRATED_EFFECTS = 40
# A single yes or no says so little that a unit needs this many rows for each effect of its own.
YES_NO_ROWS_PER_EFFECT = 4
MIN_SHARE_WITH_SLOPE = 1 / 3  # of the units
MIN_UNITS_BETWEEN, MIN_CARRYING = 5, 2.5
BY_CHANCE = 0.02


def usable_units(variables: Variables, predictors: Sequence[Column]) -> list[Category]:
    """A grouping that cannot be fitted is an error if it was named, and is passed over if it was found."""
    usable: list[Category] = []
    for unit in variables.units:
        if not (problem := _problem_with(unit, predictors, usable)):
            usable.append(unit)
        elif not variables.clusters.is_found:
            raise InputError(problem)
    return usable


def _problem_with(unit: Category, predictors: Sequence[Column], others: Sequence[Category]) -> str:
    if len(unit.levels) == 1:
        return (
            f"“{unit.name}” has only one level, “{unit.levels[0]}”, in the usable rows, so it does not group "
            "them. Group by another column, or by none."
        )
    if len(unit.levels) == len(unit.codes):
        return (
            f"Each “{unit.name}” has only one row, so no rows are grouped by it. Group by a column whose "
            "values repeat, or by none."
        )
    for other in others:
        if len(other.levels) == len(unit.levels) and parents_of(unit.codes, other.codes) is not None:
            return f"“{other.name}” and “{unit.name}” group the rows in the same way. Keep one of them."
    for one in predictors:
        codes = one.codes if isinstance(one, Category) else one.values == one.range[0]
        if (isinstance(one, Category) or one.two_valued) and parents_of(1 * codes, unit.codes) is not None:
            return (
                f"The predictor “{one.name}” already tells every “{unit.name}” apart, so its effect cannot "
                "be separated from the variation between them. Leave out the predictor or the grouping."
            )
    return ""


def unit_of_outcome(model: RegressionModel, units: Sequence[Category]) -> Category | None:
    """The coarsest unit whose rows only repeat one measurement of the outcome."""
    for unit in sorted(units, key=lambda one: len(one.levels)):
        if not np.ptp(model.outcome.values) or model.outcome.size or varies_within(model.outcome, unit):
            continue
        if varying := [one.name for one in model.predictors.values() if varies_within(one, unit)]:
            raise InputError(
                f"“{model.outcome.column.name}” has one value for each “{unit.name}”, but “{varying[0]}” "
                f"changes within them. Give each “{unit.name}” one row, or leave “{varying[0]}” out."
            )
        return unit
    return None


def one_row_each(variables: Variables, unit: Category) -> Variables:
    """The first row of each unit, still grouped by any coarser ones. Columns keep their scales."""
    first = np.unique(unit.codes, return_index=True)[1]

    def cut(one: Column) -> Column:
        if isinstance(one, Numeric):
            return replace(one, values=one.values[first])
        return replace(one, codes=one.codes[first])

    coarser = [
        one for one in variables.units if len(one.levels) < len(first) and not varies_within(one, unit)
    ]
    return Variables(
        {name: cut(one) for name, one in variables.columns.items()},
        replace(variables.rows, used=variables.rows.used[first]),
        units=tuple(replace(one, codes=one.codes[first]) for one in coarser),
        clusters=replace(variables.clusters, slopes=(), between=()),
        forms=variables.forms,
        arrows=variables.arrows,
    )


def varies_within(column: Column, unit: Category) -> bool:
    return parents_of(unit.codes, column.observed(slice(None))[0]) is None


def with_varying_terms(model: RegressionModel, units: Sequence[Category], asked: Clusters) -> RegressionModel:
    terms, choices = [], []
    for unit in units:
        term, unsupported = _varying_term(model, unit, units, _allowed(model, asked.slopes))
        terms.append(term)
        slopes = f", and its own effect of {listed(map(mention, term.slopes))}" if term.slopes else ""
        reason = phrase(
            f"Rows are grouped by {mention(unit.name)}: each of the {len(unit.levels):,} has its own "
            f"level{slopes}."
        )
        choices.append(Choice("clusters", reason))
        if unsupported:
            reason = phrase(
                f"Every {mention(unit.name)} shares one effect of {listed(map(mention, unsupported))}, "
                "because the rows of each are too few, or its effects too many, to show more."
            )
            choices.append(Choice("slopes", reason, is_notice=asked.slopes != "auto"))
        if missed := _repeated_interactions(model, term, unsupported):
            reason = phrase(
                f"The model cannot let {listed(map(mention, missed))} differ from one {mention(unit.name)} "
                "to another. If it does, the intervals of its differences are too narrow. One row for each "
                f"{mention(unit.name)} and combination, holding their average, avoids that."
            )
            choices.append(Choice("slopes", reason, is_notice=True))
    for mean in model.unit_means:
        name = mean.of.column.name
        reason = phrase(
            f"{mention(name)} has one slope within each {mention(mean.unit.name)}, and another between them."
        )
        choices.append(Choice("between", reason))
    return replace(model, varying=tuple(terms), choices=(*model.choices, *choices))


def _repeated_interactions(model: RegressionModel, term: Varying, unsupported: Sequence[str]) -> list[str]:
    """Those that the units' repeated rows could show, were their effects not too many."""
    categories = [one for one in model.categories.values() if varies_within(one, term.unit)]
    if len(categories) < 2 or not unsupported or model.family.link.scale:
        return []
    cells = (~pd.DataFrame({one.name: one.codes for one in (term.unit, *categories)}).duplicated()).sum()
    titles = (crossed(names) for names in model.formula.interactions)
    return [title for title in titles if title in unsupported] if model.design.n >= 1.5 * cells else []


def _allowed(model: RegressionModel, names: Names) -> list[str]:
    """Textbook priors mean the textbook's model, with nothing added."""
    if names == "auto":
        return [] if model.priors.preset == "textbook" else list(model.predictors)
    return [name for name in model.predictors if name in names]


def _varying_term(
    model: RegressionModel,
    unit: Category,
    units: Sequence[Category],
    allowed: Sequence[str],
    most: int = MAX_EFFECTS,
) -> tuple[Varying, list[str]]:
    """With the predictors that vary within the units, but can have no varying slope."""
    finer = [one for one in units if one is not unit and not varies_within(unit, one)]
    within = {name: one for name in allowed if varies_within(one := model.predictors[name], unit)}
    joint = [[within[name] for name in term] for term in model.formula.interactions if set(term) <= {*within}]
    single: list[Effect] = [()]
    by_level: list[Effect] = []
    unsupported = []
    for columns in [*([one] for one in within.values()), *joint]:
        cells = np.prod([len(one.levels) for one in columns if isinstance(one, Category)])
        more = effects_of(columns) if cells < most else []
        if 0 < len(more) <= most - len(single + by_level) and _supports(
            model, unit, finer, single + by_level, more
        ):
            (single if len(more) == 1 else by_level).extend(more)
        else:
            unsupported.append(crossed(one.name for one in columns))
    effects = (*single, *by_level)
    correlated = len(single) if len(single) <= MAX_CORRELATED else 1
    covariance = Covariance(len(effects), correlated, mean_unit_sd(model.priors, model.outcome))
    return Varying(unit, effects, covariance, tuple(allowed)), unsupported


def every_slope(model: RegressionModel, term: Varying) -> list[tuple[Column, ...]]:
    """The columns of each slope that the design supports, for a method that can afford more effects."""
    wider, _ = _varying_term(model, term.unit, model.units, term.allowed, MAX_INTEGRATED_EFFECTS)
    return list(dict.fromkeys(tuple(one.column for one in effect) for effect in wider.effects[1:]))


def _supports(
    model: RegressionModel, unit: Category, finer: Sequence[Category], had: list[Effect], more: list[Effect]
) -> bool:
    """Whether enough units show these effects, with rows to spare that tell them from noise."""
    rows, units, effects = len(unit.codes), len(unit.levels), had + more
    if units < MIN_UNITS:
        return False
    if model.outcome.event is not None and rows < YES_NO_ROWS_PER_EFFECT * units * len(effects):
        return False
    weights = observed_weights(effects, rows)
    grams = np.array([[np.bincount(unit.codes, a * b) for a in weights] for b in weights]).T
    before, after = (
        np.linalg.matrix_rank(grams[:, :size, :size], hermitian=True, rtol=1e-10)
        for size in (len(had), len(effects))
    )
    spare = rows - after.sum()
    for one in finer:
        # Where the predictor only changes from one finer unit to the next, those are the replicates.
        if not any(varies_within(coding.column, one) for coding in more[0]):
            spare = min(spare, len(one.levels) - units - (after - before).sum())
    return bool((after > before).sum() >= max(MIN_UNITS, MIN_SHARE_WITH_SLOPE * units) and spare >= units / 2)


def unit_means(model: RegressionModel, units: Sequence[Category], asked: Clusters) -> list[UnitMean]:
    """For the predictors whose slopes within and between units differ (Mundlak 1978)."""
    means = []
    for name in _allowed(model, asked.between):
        coding, *others = Coding.all_of(column := model.predictors[name])
        for unit in () if others else units:
            mean = _unit_mean(coding, unit, model.outcome.standardised)
            chance = _chance_of_gap(model, mean) if varies_within(column, unit) else None
            if chance is not None and (chance < BY_CHANCE or asked.between != "auto"):
                means.append(mean)
    # Of nested units, the finer one's mean already leaves only what varies within.
    coarser = {a for a, b in permutations(means, 2) if a.of is b.of and not varies_within(a.unit, b.unit)}
    return [one for one in means if one not in coarser]


def _unit_mean(coding: Coding, unit: Category, standardised: bool) -> UnitMean:
    column = coding.column
    values = column.values if isinstance(column, Numeric) else 1.0 * (column.codes == coding.level)
    by_unit = np.bincount(unit.codes, values) / np.bincount(unit.codes)
    name = phrase(
        f"{'mean' if isinstance(column, Numeric) else 'share of'} {mention(coding.label)} in each "
        f"{mention(unit.name)}"
    )
    moments = float(values.mean()), coding.scale
    return UnitMean(name, by_unit[unit.codes], *moments, standardised, of=coding, unit=unit, by_unit=by_unit)


def _chance_of_gap(model: RegressionModel, mean: UnitMean) -> float | None:
    """The p value of this column beside the others, with a jackknife over units. None if it adds nothing."""
    data, codes, units = model.least_squares, mean.unit.codes, len(mean.by_unit)
    standard = mean.to_fitted(mean.values)
    products = model.design.gram(standard)[1]
    own = standard - model.design.fitted(data.inverse_root @ (products @ data.inverse_root))
    squares = np.bincount(codes, own**2)
    if units < MIN_UNITS_BETWEEN or squares.sum() < 1e-8 * len(own):
        return None
    # Where a few units hold nearly all of it, as when two have a row missing, the jackknife means nothing.
    if squares.sum() ** 2 < MIN_CARRYING * (squares**2).sum():
        return None
    totals = np.bincount(codes, own * data.residuals)
    without_each = (totals.sum() - totals) / np.maximum(squares.sum() - squares, 1e-12 * squares.sum())
    error = np.sqrt((units - 1) * without_each.var()) + 1e-300
    return float(2 * stdtr(units - 2, -abs(totals.sum() / squares.sum()) / error))
