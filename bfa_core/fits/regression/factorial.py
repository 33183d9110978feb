"""A model with several categories, read as a design: its cells, its terms and the differences in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, product

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.estimands import Answer
from bfa_core.fits.regression import questions
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.g_priors import Names, model_terms
from bfa_core.models.variables import Numeric, Setting
from bfa_core.wording import crossed, mention, phrase

MAX_LEVELS_PAIRED = 6  # with more, each level is set against the first
MAX_DIFFERENCES = 300  # in one table
MAX_CELLS = 1000
CURVE_QUANTILES = (0.02, 0.25, 0.5, 0.75, 0.98)

type Cell = Mapping[str, Setting]  # a level of each of some categories, or the levels to average over


@dataclass(frozen=True, eq=False)
class Difference:
    """Of one pair of levels, a simple effect. Each further pair takes the difference of that again."""

    fit: RegressionFit
    pairs: Mapping[str, tuple[str, str]]  # the first level minus the second
    where: Cell
    draws: Floats

    @property
    def term(self) -> str:
        return crossed(self.pairs)

    @property
    def name(self) -> str:
        sides = [f"{first} − {second}" for first, second in self.pairs.values()]
        return sides[0] if len(sides) == 1 else " × ".join(f"({one})" for one in sides)

    @property
    def condition(self) -> str:
        return phrase(", ".join(f"{mention(name)} = {level}" for name, level in self.where.items()))

    def answers(self) -> list[Answer]:
        name, model = next(iter(self.pairs)), self.fit.spec
        parts = [(cell[name], cell, sign) for cell, sign in _corners(self.pairs, self.where)]
        label = f"{self.term}: {self.name}" + (f", where {self.condition}" if self.where else "")
        return [Answer(label, questions.weighted_means(model, name, parts))]


def _corners(pairs: Mapping[str, tuple[str, str]], where: Cell) -> Iterator[tuple[Cell, int]]:
    for sides in product((0, 1), repeat=len(pairs)):
        levels = {name: pair[side] for (name, pair), side in zip(pairs.items(), sides, strict=True)}
        yield {**where, **levels}, (-1) ** sum(sides)


class Factorial:
    """Everything is in the outcome's own units, and leaves out what the data cannot speak to."""

    def __init__(self, fit: RegressionFit) -> None:
        self.fit = fit
        self.terms = [term for term in model_terms(fit.spec) if set(term) <= set(fit.predictors)]
        self._means: dict[tuple[str, frozenset[tuple[str, str]]], pd.DataFrame] = {}

    @cached_property
    def counts(self) -> pd.Series:
        """The rows in each cell that has any, in the order of the levels."""
        columns = {
            name: pd.Categorical.from_codes(one.codes, pd.Index(one.levels)).reorder_categories(one.shown)
            for name, one in self.fit.categories.items()
        }
        return pd.DataFrame(columns).groupby(list(columns), observed=True).size()

    def cell_means(self) -> pd.DataFrame:
        """Draws, with a column for each cell that has rows."""
        if len(self.counts) > MAX_CELLS:
            raise InputError(f"The design has over {MAX_CELLS:,} cells. Use `level_means` for some of them.")
        names = list(self.fit.categories)
        widest = max(names, key=lambda name: len(self.fit.category(name).levels))
        means = {cell: self._mean(widest, dict(zip(names, cell, strict=True))) for cell in self.counts.index}
        known = {cell: draws for cell, draws in means.items() if draws is not None}
        return pd.DataFrame(known, columns=pd.MultiIndex.from_tuples(known, names=names))

    @cached_property
    def simple_effects(self) -> list[Difference]:
        """Each category's pairs of levels, at every level of the categories that it interacts with."""
        each = (self.differences((name,)) for name in self.fit.categories)
        return [one for some in each for one in islice(some, MAX_DIFFERENCES // len(self.fit.categories))]

    @cached_property
    def differences_of_differences(self) -> list[Difference]:
        terms = [term for term in self.terms if len(term) > 1 and set(term) <= set(self.fit.categories)]
        return [
            one for term in terms for one in islice(self.differences(term), MAX_DIFFERENCES // len(terms))
        ]

    def differences(self, term: Names, averaged: bool = False) -> Iterator[Difference]:
        """Those of one term: at each level of what it depends on or, if `averaged`, over those."""
        others = [] if averaged else [name for name in self.moderators(term) if name in self.fit.categories]
        # A nested category is compared within its outer one.
        outer = [one.outer.name for one in self.fit.nested if one.inner.name in term]
        places = self.counts.index.to_frame(index=False)[list(dict.fromkeys([*outer, *others]))]
        for place in [{}] if places.empty else places.drop_duplicates().to_dict("records"):
            where = {name: place[name] for name in places.columns} | (
                self.complete_for(term) if averaged else {}
            )
            for levels in product(*(self._pairs(name, where) for name in term)):
                pairs = dict(zip(term, levels, strict=True))
                means = [(self._mean(term[0], cell), sign) for cell, sign in _corners(pairs, where)]
                if len(known := [sign * one for one, sign in means if one is not None]) == len(means):
                    yield Difference(self.fit, pairs, where, np.sum(known, axis=0))

    def complete_for(self, term: Names) -> dict[str, Setting]:
        """Where cells are empty, the levels of other categories that a term is averaged over."""
        return dict(self.fit.averaged_over(*term)) if set(term) <= set(self.fit.categories) else {}

    def moderators(self, term: Names) -> list[str]:
        """The predictors that this term's size depends on."""
        higher = (name for other in self.terms if set(other) > set(term) for name in other)
        inner = {one.inner.name for one in self.fit.nested if one.outer.name in term}
        return [name for name in dict.fromkeys(higher) if name not in term and name not in inner]

    def level_at_zero(self, term: Names) -> float | None:
        """How much of the posterior is nearer its centre than "no effect" is.

        For a single difference, it is the mass of the widest interval that leaves zero out. None where the
        data cannot speak to the term.
        """
        if (weights := self._contrasts(term)) is None:
            return None
        fit, is_inner = self.fit, any(one.inner.name in term for one in self.fit.nested)
        if fit.outcome.levels:
            # An unordered outcome has a set of coefficients for each level.
            sets = [fit.sample.coefficients, *(fit.sample.parameters[one.name] for one in fit.spec.further)]
            draws = np.hstack([one @ weights.T for one in sets])
        elif fit.family.link.scale and len(term) == 1 and term[0] in fit.categories and not is_inner:
            # A main effect is told as an average over the rows, so it is judged as one.
            draws = np.diff(fit.level_means(term[0]).to_numpy())
        else:
            draws = fit.sample.coefficients @ weights.T
        if not draws.size:
            return None
        centre = draws.mean(axis=0)
        precision = np.linalg.pinv(np.atleast_2d(np.cov(draws.T)), hermitian=True, rtol=1e-10)
        return float(
            (np.vecdot((draws - centre) @ precision, draws - centre) < centre @ precision @ centre).mean()
        )

    def _contrasts(self, term: Names) -> Floats | None:
        """Weights of the coefficients, for all that the term adds to those within it."""
        model, columns = self.fit.spec, [self.fit.predictors[name] for name in term]
        values: list[Sequence[Setting]] = [
            self._places(one, len(term) == 1) if isinstance(one, Numeric) else one.levels for one in columns
        ]
        codes = np.indices([len(one) for one in values]).reshape(len(term), -1)
        held = self.complete_for(term)
        points = {name: [own[i] for i in some] for name, own, some in zip(term, values, codes, strict=True)}
        matrix = model.design.matrix(model.design.at(held | points))
        lower = [np.delete(codes, axis, axis=0) for axis in range(len(term))]
        for inner, _, parents in model.design.nested:
            if inner.name in term:
                lower.append(codes.copy())
                lower[-1][term.index(inner.name)] = parents[codes[term.index(inner.name)]]
        marks = [(one[:, :, None] == one[:, None]).all(axis=0) for one in lower]
        weights = null_space(1.0 * np.vstack(marks)).T @ matrix
        data = model.least_squares
        if data.blind.size and len(weights):
            scaled = weights / data.column_norms
            axes, sizes, _ = np.linalg.svd(scaled @ data.blind)
            weights = axes[:, (sizes > 1e-6 * np.linalg.norm(scaled)).sum() :].T @ weights
        return weights if len(weights) else None

    def _places(self, number: Numeric, alone: bool) -> list[float]:
        if alone and number.name in self.fit.clear_curves:
            return np.unique(np.quantile(number.values, CURVE_QUANTILES)).tolist()
        return [number.mean - number.sd, number.mean + number.sd]

    def _pairs(self, name: str, where: Cell) -> list[tuple[str, str]]:
        levels = list(self.fit.category(name).shown)
        for one in self.fit.nested:
            if one.inner.name == name:
                levels = [level for level in levels if level in one.inside(where[one.outer.name])]
        if len(levels) > MAX_LEVELS_PAIRED:
            return [(levels[0], other) for other in levels[1:]]
        return list(combinations(levels, 2))

    def _mean(self, name: str, cell: Cell) -> Floats | None:
        held = {other: level for other, level in cell.items() if other != name}
        if (key := (name, frozenset((other, repr(one)) for other, one in held.items()))) not in self._means:
            self._means[key] = self.fit.level_means(name, held)
        means = self._means[key]
        return means[cell[name]].to_numpy() if cell[name] in means else None


def factorial(fit: RegressionFit) -> Factorial:
    """Read a regression on two or more categories as a factorial design."""
    if not isinstance(fit, RegressionFit) or len(fit.categories) < 2:
        raise InputError("A factorial design needs a regression on two or more categories.")
    return Factorial(fit)
