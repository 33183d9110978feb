"""The order of the columns in the joint model, and what each is regressed on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, dropwhile
from typing import Self

import numpy as np
from scipy.stats import skew

from bfa_core.arrays import Floats, Integers
from bfa_core.models.derived import Derived
from bfa_core.models.families.base import Family
from bfa_core.models.imputation.conditional import Conditional, Variable
from bfa_core.models.imputation.kinds import Amount, Count, Kind, Levels, Share
from bfa_core.models.model import RegressionModel
from bfa_core.models.terms.departures import Bend, Square
from bfa_core.models.units import parents_of
from bfa_core.models.variables import Category, Column

FEW_VALUES = 5
MAX_SPLINE, MAX_INTERACTING, ROWS_PER_PRODUCT = 8, 5, 20


@dataclass(frozen=True)
class Shape:
    """What an outcome's model has beyond straight lines, and its imputations must therefore have too."""

    family: Family | None = None
    sizes: Floats | None = None
    products: tuple[tuple[str, ...], ...] = ()
    bends: tuple[tuple[str, int], ...] = ()
    squares: tuple[str, ...] = ()
    spread: tuple[str, ...] = ()
    slopes: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a grouping, and the product whose effect varies

    @classmethod
    def of(cls, whole: RegressionModel, model: RegressionModel, any_pair: bool) -> Self:
        """`whole` has all the rows, and `model` the shape. With `any_pair`, numbers may interact too."""
        terms, room = model.design.terms, model.design.n / ROWS_PER_PRODUCT
        products = [tuple(one.name for one in term.columns) for term in terms]
        # The analysis may yet add these, and could not find what the imputations lack.
        able = list((whole.predictors if any_pair else whole.categories).values())[:MAX_INTERACTING]
        for some in (*combinations(able, 2), *combinations(whole.categories.values(), 3)):
            room -= np.prod([len(one.levels) - 1 for one in some if isinstance(one, Category)])
            products += [tuple(one.name for one in some)] if room >= 0 else []
        spread: list[Column] = [*(model.spread_groups.categories if model.spread_groups else ())]
        spread += [one.column for one in (model.spread_shape.profiles if model.spread_shape else ())]
        slopes = (
            (term.name, tuple(one.column.name for one in effect))
            for term in model.varying
            for effect in term.effects[1:]
        )
        return cls(
            whole.family,
            whole.outcome.size.values if whole.outcome.size else None,
            products=tuple(products),
            bends=tuple((term.columns[0].name, term.size + 2) for term in terms if isinstance(term, Bend)),
            squares=tuple(term.columns[0].name for term in terms if isinstance(term, Square)),
            spread=tuple(one.name for one in spread),
            slopes=tuple(dict.fromkeys(slopes)),
        )


def within_units(variable: Variable, units: Sequence[Category]) -> Variable:
    """If it only ever has one value in a unit, then a gap has that value too."""
    seen = ~np.isnan(variable.values)
    for unit in sorted(units, key=lambda one: len(one.levels)):
        codes = unit.codes[seen]
        if 2 * len(codes) > 3 * len(np.unique(codes)) and parents_of(codes, variable.seen) is not None:
            known = np.full(len(unit.levels), np.nan)
            known[codes] = variable.seen
            return replace(variable, values=known[unit.codes], unit=unit.codes)
    return variable


def conditionals_for(
    variables: Sequence[Variable],
    shapes: Mapping[str, Shape],
    units: Sequence[Category],
    derived: Sequence[Derived],
) -> list[Conditional]:
    """`shapes` has the outcomes, causes first. Columns before the first gap need no model."""
    by_name, places = {one.name: one for one in variables}, {name: i for i, name in enumerate(shapes)}
    calculated = {one.column.name: {source.name for source in one.sources} for one in derived}

    def place(one: Variable) -> tuple[float, int, bool]:
        return (
            np.inf if one.unit is None else int(one.unit.max()),
            places.get(one.name, -1),
            len(one.gaps) > 0,
        )

    ordered = sorted((one for one in variables if one.name not in calculated), key=place)
    conditionals = []
    for target in dropwhile(lambda one: not len(one.gaps), ordered):
        earlier = {
            one.name: one for one in ordered[: ordered.index(target)] if _is_within(target.unit, one.unit)
        }
        earlier |= {name: by_name[name] for name, sources in calculated.items() if sources <= set(earlier)}
        is_source = any(target.name in sources for sources in calculated.values())
        coarser = [
            one
            for one in units
            if target.unit is None
            or (one.codes.max() < target.unit.max() and _is_within(target.unit, one.codes))
        ]
        usable = [one for one in derived if one.column.name in earlier]
        conditionals.append(
            _conditional(target, shapes.get(target.name), earlier, coarser, usable, is_source)
        )
    return conditionals


def _is_within(finer: Integers | None, coarser: Integers | None) -> bool:
    """None stands for the rows themselves."""
    return finer is None or (coarser is not None and parents_of(finer, coarser) is not None)


def _conditional(
    target: Variable,
    shape: Shape | None,
    earlier: Mapping[str, Variable],
    units: Sequence[Category],
    derived: Sequence[Derived],
    is_source: bool,
) -> Conditional:
    sizes = shape.sizes if shape and shape.sizes is not None else np.ones(len(target.values))
    kind = _kind(target, shape, sizes, is_source)
    shape = shape or Shape()
    # With every lower product, since the columns are centred.
    parts = (part for one in shape.products for size in (2, 3) for part in combinations(one, size))
    products = {frozenset(one): one for one in parts if set(one) <= set(earlier)}
    codes = {one.name: one.codes for one in units}
    slopes = [
        (codes[unit], [earlier[name] for name in term])
        for unit, term in shape.slopes
        if unit in codes and set(term) <= set(earlier)
    ]
    return Conditional(
        target,
        kind,
        sizes,
        terms=[[earlier[name] for name in term] for term in (*zip(earlier), *products.values())],
        bends={
            earlier[name]: earlier[name].spline(min(size, MAX_SPLINE))
            for name, size in shape.bends
            if name in earlier
        },
        squares=[earlier[name] for name in shape.squares if name in earlier],
        spread=[earlier[name] for name in shape.spread if name in earlier and not kind.probits],
        effects=[*((one, []) for one in codes.values()), *slopes],
        derived=derived,
    )


def _kind(target: Variable, shape: Shape | None, sizes: Floats, is_source: bool) -> Kind:
    seen, values = target.seen, len(np.unique(target.seen))
    if shape is None or (family := shape.family) is None:
        if target.levels or values <= FEW_VALUES:
            return Levels(seen)
        is_skewed = seen.min() >= 0 and skew(target.coded(seen)[:, 0]) > 1
        # What is calculated from it, such as a log, may have no value outside its range.
        return Amount.of(seen, logged=bool(is_skewed), bounded=is_source)
    if family.size == "exposure":
        return Count.of(seen, np.delete(sizes, target.gaps))
    if shape.sizes is not None:
        return Share.of(seen)
    if target.levels or values == 2 or family.is_discrete:
        return Levels(seen)
    return Amount.of(seen, logged=family.link.is_log, bounded=is_source)
