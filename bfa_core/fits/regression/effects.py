"""A regression as a paper reports it: one effect for each predictor, level and interaction, in own units.

Each effect is a difference of predictions on the link's scale, so none depends on how the model is coded.
They are those of treatment coding, with the numbers centred.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise, product
from math import prod
from typing import Literal, NamedTuple

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.equation import Equation
from bfa_core.fits.regression import questions
from bfa_core.fits.regression.curves import turning_points, usual_range
from bfa_core.models.columns import level_name
from bfa_core.models.derived import PRODUCT
from bfa_core.models.families.ordinal import Ordinal
from bfa_core.models.families.unordered import Unordered
from bfa_core.models.model import RegressionModel
from bfa_core.models.terms.departures import Square
from bfa_core.models.variables import Numeric, Setting

type Kind = Literal[
    "intercept",  # at every reference level, and the numbers' means
    "threshold",  # between two levels of an ordinal outcome, at the same place
    "reference",
    "level",  # against the reference
    "slope",
    "average slope",  # over the rows, of a curve that is too faint to tell
    "change",  # along one stretch of a curve
    "square",
    "calculated",  # the slope of a column that is calculated from others
    "between",  # the slope between units, where the predictor's own is that within them
    "interaction",
]


class Step(NamedTuple):
    """How one predictor moves: from a level or a value to another or, with no ends, by `rise`."""

    name: str
    start: str | float | None = None
    end: str | float | None = None
    rise: float | None = None


@dataclass(frozen=True, eq=False)
class Effect:
    kind: Kind
    steps: tuple[Step, ...] = ()  # several for an interaction
    held: tuple[tuple[str, str | float], ...] = ()  # what it interacts with, and where that is held
    unit: str = ""  # the grouping that it holds within, or between
    part: str = ""  # a level of an unordered outcome, or a further linear predictor such as "extra zeros"
    draws: Floats | None = None  # None for a reference, and where the data cannot tell the effect

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.steps)


type Weighted = tuple[Effect, Floats]  # with what each coefficient is multiplied by


def reference_options(model: RegressionModel) -> dict[str, list[str]]:
    """The levels that each column's reference can be, the usual one first."""
    options = {name: list(one.shown) for name, one in model.groups.items()}
    if isinstance(family := model.family, Unordered):
        levels = family.levels.names
        options[model.outcome.column.name] = list(dict.fromkeys([levels[family.reference], *levels]))
    return options


def references(model: RegressionModel, chosen: Mapping[str, object] | None) -> dict[str, str]:
    options = reference_options(model)
    if not isinstance(chosen := {} if chosen is None else chosen, Mapping):
        raise InputError(
            f"reference must give a level for each category, as {{name: level}}, not {chosen!r}."
        )
    for name, level in chosen.items():
        if name not in options:
            raise InputError(f"“{name}” is not a category in this model, so it has no reference level.")
        require_one_of(f"The reference of “{name}”", level_name(level), tuple(options[name]))
    return {name: level_name(chosen.get(name, levels[0])) for name, levels in options.items()}


def effects(fit: Equation, reference: Mapping[str, object] | None = None) -> list[Effect]:
    """In the order of a table. Under a link they are log odds, log rates or log means."""
    model, bases = fit.spec, references(fit.spec, reference)
    asked, rows = zip(*_Coding(fit, bases).all(), strict=True)
    weights = np.array(rows)
    is_known = model.least_squares.identifies(weights) & weights.any(axis=1)
    found: list[Effect] = []
    for part, coefficients in _parts(fit, bases).items():
        for one, draws, known in zip(
            asked, model.outcome.scale * weights @ coefficients.T, is_known, strict=True
        ):
            if one.kind != "intercept":
                found.append(replace(one, part=part, draws=draws if known else None))
            elif known:
                found += _intercepts(fit, replace(one, part=part), model.outcome.centre + draws)
    return found


def _parts(fit: Equation, bases: Mapping[str, str]) -> dict[str, Floats]:
    """The coefficients of each linear predictor."""
    family, sample = fit.spec.family, fit.sample
    further = {one.title: sample.parameters[one.name] for one in fit.spec.further}
    if not isinstance(family, Unordered):
        return {"": sample.coefficients} | further
    levels, base = family.levels.names, bases[fit.spec.outcome.column.name]
    own = further | {levels[family.event]: sample.coefficients}
    own[levels[family.reference]] = np.zeros_like(sample.coefficients)
    return {level: own[level] - own[base] for level in levels if level != base}


def _intercepts(fit: Equation, intercept: Effect, draws: Floats) -> list[Effect]:
    if not isinstance(family := fit.spec.family, Ordinal):
        return [replace(intercept, draws=draws)]
    cuts, name = family.cutpoints(fit.sample.parameters["gap"]), fit.spec.outcome.column.name
    return [
        Effect("threshold", (Step(name, below, above),), draws=cut - draws)
        for (below, above), cut in zip(pairwise(family.levels.names), cuts.T, strict=True)
    ]


class _Coding:
    """Each effect, as weights of the coefficients."""

    def __init__(self, fit: Equation, bases: Mapping[str, str]) -> None:
        self.fit, self.model, self.design = fit, fit.spec, fit.spec.design
        self.bases: dict[str, str | float] = {
            name: bases[name] if name in self.model.groups else self.model.numerics[name].mean
            for name in self.model.predictors
        }
        self.reads = [read for read in map(self.design.read_by, self.design.terms) if len(read) > 1]
        self.bent = set(filter(self.model.bends_in, self.model.numerics))
        # Nothing but a product leaves its sources' effects straight.
        sources = (
            source.name for one in self.design.derived if one.recipe is not PRODUCT for source in one.sources
        )
        self.curves = {*(self.model.clear_curves if self.bent else ()), *sources}

    def all(self) -> Iterator[Weighted]:
        outer = {one.outer.name for one in self.design.nested}  # these follow their inner category
        start = {name: base for name, base in self.bases.items() if name not in outer}
        yield Effect("intercept"), self.design.matrix(self.design.at(start))[0]
        for name in self.model.predictors:
            yield from self._own(name)
            yield from self._squares(name)
            yield from self._between(name)
        for column in (one.column for one in self.design.derived):
            step = Step(column.name, rise=column.step)
            yield Effect("calculated", (step,)), self._slope(step, {})
        for names in self._interactions():
            each = [
                Effect("interaction", steps, self._held(names)) for steps in product(*map(self._steps, names))
            ]
            yield from ((one, row) for one, row in self._differences(each) if row.any())

    def _own(self, name: str) -> list[Weighted]:
        model, steps = self.model, self._steps(name)
        within = next((one.unit.name for one in model.unit_means if one.of.column.name == name), "")
        own = Effect("slope", tuple(steps), self._held([name]), within)
        if name in model.groups:
            levels = self._differences([replace(own, kind="level", steps=(one,)) for one in steps])
            base = replace(own, kind="reference", steps=(Step(name, self.bases[name], self.bases[name]),))
            return [(base, np.zeros(self.design.size)), *levels]
        if name in self.curves:
            places = (
                turning_points(self.fit, name) if name in self.bent else usual_range(model.numerics[name])
            )
            stretches = [Step(name, *ends) for ends in pairwise(places)]
            return self._differences([replace(own, kind="change", steps=(one,)) for one in stretches])
        if name in self.bent:
            return [(replace(own, kind="average slope"), self._slope(steps[0], dict(own.held)))]
        return [(own, self._straight_slopes[name])]

    @cached_property
    def _straight_slopes(self) -> dict[str, Floats]:
        """All from one matrix, since a matrix for each would take time in the square of their number."""
        names = [
            name for name in self.model.numerics if name not in self.model.groups and name not in self.curves
        ]
        settings: dict[str, Setting] = dict(self.bases)
        factors = []
        for place, name in enumerate(names, 1):
            (start, end), factor = self._ends(self._steps(name)[0])
            settings[name] = np.where(np.arange(len(names) + 1) == place, end, start)
            factors.append(factor)
        first, *moved = self.design.matrix(self.design.at(settings))
        return dict(zip(names, np.array(factors)[:, None] * (moved - first), strict=True))

    def _squares(self, name: str) -> Iterator[Weighted]:
        for term, span in self.design.spans.items():
            if isinstance(term, Square) and term.key == (name,):
                row, rise = np.zeros(self.design.size), term.numerics[0].step
                row[span] = rise**2 / term.scale
                yield Effect("square", (Step(name, rise=rise),)), row

    def _between(self, name: str) -> Iterator[Weighted]:
        """A unit's mean moves along with the predictor."""
        for mean in (one for one in self.model.unit_means if one.of.column.name == name):
            column, held = mean.of.column, self._held([name])
            for step in self._steps(name):
                ends, factor = self._ends(step)
                is_number = isinstance(column, Numeric)
                means = ends if is_number else [float(column.position(one) == mean.of.level) for one in ends]  # type: ignore[union-attr]
                low, high = self.design.matrix(self.design.at(dict(held) | {name: ends, mean.name: means}))
                yield Effect("between", (step,), held, mean.unit.name), factor * (high - low)

    def _interactions(self) -> list[tuple[str, ...]]:
        """With those inside a higher one, since a coefficient for each cell holds them too."""
        joined = [{one.name for one in term.columns} for term in self.design.terms]
        ordered = [[name for name in self.bases if name in one] for one in joined if len(one) > 1]
        return list(
            dict.fromkeys(some for size in (2, 3) for one in ordered for some in combinations(one, size))
        )

    def _steps(self, name: str) -> list[Step]:
        if name not in self.model.groups:
            return [Step(name, rise=self.model.numerics[name].step)]
        base = self.bases[name]
        return [Step(name, base, level) for level in self.model.groups[name].shown if level != base]

    def _held(self, names: Sequence[str]) -> tuple[tuple[str, str | float], ...]:
        joined = [read for read in self.reads if read.issuperset(names)]
        others = set().union(*joined) - set(names)
        return tuple((name, base) for name, base in self.bases.items() if name in others)

    def _ends(self, step: Step) -> tuple[list[Setting], float]:
        """Where to predict, and what to multiply the difference by. One SD loses no digits."""
        if step.rise is None:
            return [step.start, step.end], 1.0
        column = self.model.numerics[step.name]
        end = column.mean + column.sd
        return [column.mean, end], step.rise / (end - column.mean)

    def _slope(self, step: Step, held: Mapping[str, Setting]) -> Floats:
        slope = questions.slope(self.model, step.name, held, step.rise or 1)
        return _combined(np.array(slope.weights), self.design.matrix(slope.settings))

    def _differences(self, each: Sequence[Effect]) -> list[Weighted]:
        """For effects of the same predictors. With two steps it is a difference of differences."""
        names, points, weights = each[0].names, list[tuple[Setting, ...]](), []
        signs = np.array([prod(corner) for corner in product((-1, 1), repeat=len(names))])
        for one in each:
            ends, factors = zip(*map(self._ends, one.steps), strict=True)
            points += product(*ends)
            weights.append(signs * prod(factors))
        settings = dict(each[0].held) | dict(zip(names, map(list, zip(*points, strict=True)), strict=True))
        matrix = self.design.matrix(self.design.at(settings)).reshape(len(each), len(signs), -1)
        return list(zip(each, _combined(np.array(weights), matrix), strict=True))


def _combined(weights: Floats, matrix: Floats) -> Floats:
    """What cancels is exactly 0, so that rounding does not bring other terms in."""
    total = np.vecmat(weights, matrix)
    return np.where(np.abs(total) > 1e-13 * np.vecmat(np.abs(weights), np.abs(matrix)), total, 0)
