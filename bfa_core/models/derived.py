"""Predictors that were calculated from others, such as a square. They cannot be held while those move."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.models.variables import Category, Column, Ids, Numeric, Values

FIRST_ROWS, CHECKED_ROWS = 30, 2000
MAX_NUMERICS, MAX_PAIRED = 60, 12
# What a calculation may leave unexplained, as rounding does: of the variance, and of what a line leaves.
OF_VARIANCE, OF_BEND = 1e-4, 2e-3
OF_USUAL_GAP = 0.02  # and in a usual row, as a share of its distance from the median


class Recipe(NamedTuple):
    """A column is a weighted sum of these parts and a constant. `a` and `b` are sources over their SDs."""

    parts: Callable[..., list[Floats]]
    code: tuple[str, ...]
    is_centred: bool = False


# Where two columns each follow from the other, the earlier recipe decides which is the source.
OF_ONE = (
    Recipe(lambda a, sd: [a**2], ("{a} ** 2",)),
    Recipe(lambda a, sd: [np.log(a)], ("np.log({a})",)),
    Recipe(lambda a, sd: [np.log1p(a * sd)], ("np.log1p({a} * {sd})",)),
    Recipe(lambda a, sd: [a, a**2], ("{a}", "{a} ** 2"), True),
    Recipe(lambda a, sd: [a, a**2, a**3], ("{a}", "{a} ** 2", "{a} ** 3"), True),
    Recipe(lambda a, sd: [np.sqrt(a)], ("np.sqrt({a})",)),
    Recipe(lambda a, sd: [1 / a], ("1 / {a}",)),
)
PRODUCT = Recipe(lambda a, b, sd: [a, b, a * b], ("{a}", "{b}", "{a} * {b}"), True)
RATIO = Recipe(lambda a, b, sd: [a / b], ("{a} / {b}",))
_NAME_OF_A_RATIO = re.compile(r"[/%]|(?<![a-z])(ratio|rate|per|percent|pct|share|density)(?![a-z])", re.I)


@dataclass(frozen=True, eq=False)
class Derived:
    column: Numeric
    sources: tuple[Numeric, ...]
    recipe: Recipe
    weights: Floats  # the constant's first

    @property
    def stated_key(self) -> str:
        """Where `Values` holds a value that the caller insists on."""
        return f"{self.column.name}, as stated"

    def at(self, values: Values) -> Floats:
        if self.stated_key in values:
            return values[self.stated_key]
        # For a mix of two levels, the second one's share.
        numbers = [x[1] if (x := values[one.name]).ndim == 3 else x for one in self.sources]
        parts = _parts(self.recipe, self.sources, numbers)
        if not all(np.isfinite(part).all() for part in parts):
            raise InputError(
                f"“{self.column.name}” is calculated from “{self.sources[0].name}”, and has no value where "
                "that is set. Set it nearer to its observed values."
            )
        return self.weights[0] + sum(
            weight * part for weight, part in zip(self.weights[1:], parts, strict=True)
        )

    def source(self, ids: Ids) -> str:
        scaled = [
            f"(({ids[one.name]} - {one.mean * self.recipe.is_centred!r}) / {one.sd!r})"
            for one in self.sources
        ]
        names = dict(zip("ab", scaled, strict=False)) | {"sd": repr(self.sources[0].sd)}
        constant, *weights = self.weights.tolist()
        parts = (
            f"{w!r} * ({code.format(**names)})" for w, code in zip(weights, self.recipe.code, strict=True)
        )
        return f"({constant!r} + {' + '.join(parts)})"


@np.errstate(all="ignore")
def _parts(recipe: Recipe, sources: Sequence[Numeric], values: Sequence[Floats]) -> list[Floats]:
    scaled = [(x - one.mean * recipe.is_centred) / one.sd for one, x in zip(sources, values, strict=True)]
    return recipe.parts(*scaled, sources[0].sd)


def derived_among(columns: Sequence[Column], arrows: Collection[tuple[str, str]] = ()) -> list[Derived]:
    """No source is itself derived. A category of two levels can be a factor of a product.

    `arrows` are a DAG's, in which no cause is calculated from its effect.
    """
    numerics = [one for one in columns if isinstance(one, Numeric)]
    if len(numerics) >= 2:
        pairs = (one for one in columns if isinstance(one, Category) and len(one.levels) == 2)
        numerics += [Numeric(one.name, one.codes.astype(float), 0.5, 0.5, True) for one in pairs]
    if not 2 <= len(numerics) <= MAX_NUMERICS:
        return []
    checked = (_checked(*one) for one in _suspects(numerics))
    found: list[Derived] = []
    for one in sorted(filter(None, checked), key=_doubt):
        if any((one.column.name, source.name) in arrows for source in one.sources):
            continue
        taken, sources = {d.column for d in found}, {source for d in found for source in d.sources}
        if one.column not in taken | sources and taken.isdisjoint(one.sources):
            found.append(one)
    return found


def _doubt(one: Derived) -> tuple[bool, bool, int]:
    """A name such as "age²" or "log age" says which came first. The values cannot: a = b × (a / b)."""
    name = str(one.column.name)
    is_named = str(one.sources[0].name) in name
    is_called_a_ratio = one.recipe is RATIO and bool(_NAME_OF_A_RATIO.search(name))
    return not is_named, not is_called_a_ratio, (*OF_ONE, PRODUCT, RATIO).index(one.recipe)


def _spaced(column: Numeric, count: int) -> Floats:
    return column.values[:: max(len(column.values) // count, 1)]


def _suspects(numerics: Sequence[Numeric]) -> Iterator[tuple[Numeric, tuple[Numeric, ...], Recipe]]:
    """A quick look at a few rows, since nearly always there are none."""
    few = np.array([(_spaced(one, FIRST_ROWS) - one.mean) / one.sd for one in numerics])
    # Each recipe of one column turns at most twice, so the other's path is short when that one is sorted.
    steps = np.diff(few[:, few.argsort(axis=1)], axis=2)
    is_smooth = np.abs(steps).sum(axis=2) <= 3.01 * np.ptp(few, axis=1)[:, None]
    for derived, source in permutations(range(len(numerics)), 2):
        if is_smooth[derived, source] and not (numerics[derived].two_valued or numerics[source].two_valued):
            yield from ((numerics[derived], (numerics[source],), recipe) for recipe in OF_ONE)
    if 3 <= len(numerics) <= MAX_PAIRED:
        pairs = np.array(list(combinations(range(len(numerics)), 2)))
        a, b = few[pairs.T]
        spans = np.linalg.qr(np.stack([np.ones_like(a), a, b, a * b], axis=2))[0]
        left = ((few - few @ spans @ spans.mT) ** 2).mean(axis=2)
        for pair, derived in zip(*np.nonzero(left < 10 * OF_VARIANCE), strict=True):
            if derived not in pairs[pair] and not numerics[derived].two_valued:
                product, factors = numerics[derived], tuple(numerics[one] for one in pairs[pair])
                yield product, factors, PRODUCT
                for ratio, divisor in permutations(factors):
                    if divisor.range[0] > 0 and not ratio.two_valued:
                        yield ratio, (product, divisor), RATIO


def _checked(column: Numeric, sources: tuple[Numeric, ...], recipe: Recipe) -> Derived | None:
    """On a few rows first, since that already rules most recipes out."""
    for count in (FIRST_ROWS, len(column.values)):
        y, values = (
            (_spaced(column, count) - column.mean) / column.sd,
            [_spaced(one, count) for one in sources],
        )
        parts = _parts(recipe, sources, values)
        if not np.isfinite(parts).all():
            return None
        weights, left = _regressed(y, parts)
        if (left**2).mean() > OF_VARIANCE:
            return None
    bend = (
        _regressed(y, [(x - one.mean) / one.sd for one, x in zip(sources, values, strict=True)])[1] ** 2
    ).mean()
    # A few values, or a few that dwarf the rest, would follow any recipe.
    points, first = np.unique(np.array(values)[:, :CHECKED_ROWS], axis=1, return_index=True)
    usual_miss, usual_gap = np.median(np.abs(left[first])), np.median(np.abs(y[first] - np.median(y[first])))
    is_telling = len(points.T) > len(weights) - (recipe is PRODUCT) and usual_miss < OF_USUAL_GAP * usual_gap
    if not (is_telling and bend > 1e-14 and (left**2).mean() < OF_BEND * bend):
        return None
    weights *= column.sd
    weights[0] += column.mean
    return Derived(column, sources, recipe, weights)


def _regressed(y: Floats, parts: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The weights, and what is left."""
    matrix = np.column_stack([np.ones(len(y)), *parts])
    weights = np.linalg.lstsq(matrix, y)[0]
    return weights, y - matrix @ weights
