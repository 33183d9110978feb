"""What each unit of a grouping adds to the linear predictor: its own intercept, and its own slopes.

These effects are not among the design's coefficients, since there can be 50,000 units and most questions
average over them. Slopes are centred, so the intercept is the unit's level at the predictors' means.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.models.covariance import LKJ_SHAPE, Covariance, level_mixing
from bfa_core.models.source import Source
from bfa_core.models.variables import Category, Column, Ids, Numeric, Values
from bfa_core.wording import crossed, mention, phrase


@dataclass(frozen=True, eq=False)
class Coding:
    """A column as one number: standardised, ±½ for two levels, or 1 for one of several levels."""

    column: Column
    level: int = 1

    @classmethod
    def all_of(cls, column: Column) -> list["Coding"]:
        if isinstance(column, Numeric) or len(column.levels) == 2:
            return [cls(column)]
        return [cls(column, code) for code in range(len(column.levels))]

    @property
    def shift(self) -> float:
        column = self.column
        return column.mean if isinstance(column, Numeric) else 0.5 if len(column.levels) == 2 else 0.0

    @property
    def scale(self) -> float:
        return self.column.sd if isinstance(self.column, Numeric) else 1.0

    @property
    def label(self) -> str:
        column = self.column
        return (
            str(column.name)
            if isinstance(column, Numeric)
            else phrase(f"{mention(column.name)}={column.levels[self.level]}")
        )

    def at(self, values: Values) -> Floats:
        value = values[self.column.name]
        if isinstance(self.column, Category):
            value = value[self.level] if value.ndim == 3 else value == self.level
        return (value - self.shift) / self.scale

    def source(self, ids: Ids) -> str:
        if isinstance(self.column, Numeric):
            return f"({ids[self.column.name]} - {self.shift!r}) / {self.scale!r}"
        return f"(({ids[self.column.name]} == {self.level}) - {self.shift!r})"


type Effect = tuple[Coding, ...]  # their product. With none, the intercept


def effects_of(columns: Sequence[Column]) -> list[Effect]:
    """What it takes for one predictor, or one interaction, to vary."""
    return list(product(*map(Coding.all_of, columns)))


def weights_of(effects: Sequence[Effect], values: Values) -> list[Floats]:
    """What each effect is multiplied by, over (draws, points)."""
    return [prod((one.at(values) for one in effect), start=np.ones((1, 1))) for effect in effects]


def observed_weights(effects: Sequence[Effect], rows: int) -> Floats:
    """The same for the data, over (effects, rows)."""
    values: Values = {one.column.name: one.column.observed(slice(None)) for each in effects for one in each}
    return np.array([np.broadcast_to(one[0], rows) for one in weights_of(effects, values)])


@dataclass(frozen=True, eq=False)
class UnitMean(Numeric):
    """A predictor's mean in each row's unit. Beside it, the predictor's slope is the one within units."""

    of: Coding
    unit: Category
    by_unit: Floats


@dataclass(frozen=True, eq=False)
class Varying:
    unit: Category
    effects: tuple[Effect, ...]  # the intercept first
    covariance: Covariance
    allowed: tuple[str, ...] = ()  # the predictors whose slopes were free to vary
    further: tuple[str, ...] = ()  # the further linear predictors that the units also add to

    @property
    def name(self) -> str:
        return self.unit.name

    @property
    def size(self) -> int:
        return len(self.effects) * len(self.unit.levels) * (1 + len(self.further))

    @property
    def slopes(self) -> list[str]:
        """The predictors and interactions whose effect varies."""
        titles = (crossed(one.column.name for one in effect) for effect in self.effects[1:])
        return list(dict.fromkeys(titles))

    # What a sample calls the draws of its parts. Only a sample with units has their effects.

    @property
    def sd_key(self) -> str:
        return f"sd[{self.name}]"

    @property
    def cor_key(self) -> str:
        return f"cor[{self.name}]"

    @property
    def effects_key(self) -> str:
        return f"effects[{self.name}]"

    @cached_property
    def labels(self) -> list[str]:
        return [crossed(one.label for one in effect) or "intercept" for effect in self.effects]

    @property
    def sd_names(self) -> list[str]:
        return [self.sd_key, *(f"sd[{label} | {self.name}]" for label in self.labels[1:])]

    @property
    def cor_names(self) -> list[str]:
        return [f"cor[{self.labels[a]}, {self.labels[b]} | {self.name}]" for a, b in self.covariance.pairs]

    def scales(self, in_own_units: bool) -> Floats:
        """What each effect is divided by to be per own unit of its columns, or per fitted unit."""

        def scale(one: Coding) -> float:
            is_fitted = isinstance(one.column, Numeric) and one.column.standardised and not in_own_units
            return 1.0 if is_fitted else one.scale

        return np.array([prod(map(scale, effect)) for effect in self.effects])

    def named(self, draws: Mapping[str, Floats]) -> dict[str, Floats]:
        columns = np.hstack([draws[self.sd_key] / self.scales(in_own_units=False), draws[self.cor_key]])
        return dict(zip([*self.sd_names, *self.cor_names], columns.T, strict=True))

    def in_units(self, draws: Mapping[str, Floats], values: Values, part: int = 0) -> Floats:
        """What the units that `values` names add, over (draws, points): to eta, or to a further part."""
        codes: Integers = values[self.name][0]
        effects, weights = (
            draws[self.effects_key][:, part * len(self.effects) :],
            weights_of(self.effects, values),
        )
        return np.asarray(sum(effects[:, place, codes] * weight for place, weight in enumerate(weights)))

    def variance(self, draws: Mapping[str, Floats], values: Values) -> Floats:
        """Of what a new unit adds, over (draws, points)."""
        weights = weights_of(self.effects, values)
        parts = [sds[:, None] * weight for sds, weight in zip(draws[self.sd_key].T, weights, strict=True)]
        pairs = zip(draws[self.cor_key].T, self.covariance.pairs, strict=True)
        shared = sum(2 * correlations[:, None] * parts[a] * parts[b] for correlations, (a, b) in pairs)
        return np.maximum(sum(part**2 for part in parts) + shared, 0)

    def mean_variance(self, draws: Mapping[str, Floats]) -> Floats:
        """The same, averaged over the data's rows."""
        weights, sds = observed_weights(self.effects, len(self.unit.codes)), draws[self.sd_key]
        products = weights @ weights.T / weights.shape[1]
        pairs = zip(draws[self.cor_key].T, self.covariance.pairs, strict=True)
        shared = sum(2 * one * sds[:, a] * sds[:, b] * products[a, b] for one, (a, b) in pairs)
        return sds**2 @ products.diagonal() + shared

    def weights_source(self, ids: Ids) -> list[str]:
        return [" * ".join(one.source(ids) for one in effect) or "1.0" for effect in self.effects]

    def pymc(self, source: Source, ids: Ids, name: str) -> None:
        """Adds the units' effects to `eta`, and keeps them as `<name>_effects`."""
        unit = ids[self.name]
        source.prepare("", f"what each {self.name!r} adds: {self.labels!r}")
        weights = f"np.array(np.broadcast_arrays({unit}, {', '.join(self.weights_source(ids))})[1:]).T"
        source.data(f"{name}_weights", weights, per_row=True)
        source.data(f"{name}_of_row", unit, per_row=True)
        self.covariance.pymc(source, name)
        size, parts = len(self.effects), ["eta", *self.further]
        standard = f'pm.Normal("{name}_standard", shape=({size * len(parts)}, {len(self.unit.levels)}))'
        if self.further:
            mixing = f"np.array({level_mixing(len(parts)).tolist()})"
            source.add(
                f"root = ({mixing}[:, None, :, None] * root[:, None]).reshape(({size * len(parts)}, -1))"
            )
        source.add(f'effects = pm.Deterministic("{name}_effects", root @ {standard})')
        for place, part in enumerate(parts):
            own = f"effects[{place * size}:{(place + 1) * size}]" if self.further else "effects"
            source.add(f"{part} += ({own}.T[{name}_of_row] * {name}_weights).sum(axis=1)")

    def variance_source(self, ids: Ids, name: str) -> str:
        """`variance` again, as NumPy code for one `draw`."""
        parts = [f'draw["{name}_sd"][{i}] * {one}' for i, one in enumerate(self.weights_source(ids))]
        shared = (
            f'2 * draw["{name}_cor"][{i}] * {parts[a]} * {parts[b]}'
            for i, (a, b) in enumerate(self.covariance.pairs)
        )
        return " + ".join([*(f"({part}) ** 2" for part in parts), *shared])

    def in_units_source(self, ids: Ids, name: str) -> str:
        weights = enumerate(self.weights_source(ids))
        return " + ".join(f'draw["{name}_effects"][{i}, {ids[self.name]}] * {one}' for i, one in weights)

    def prior_latex(self, letter: str) -> list[str]:
        sds, covariance = rf"\tau_{{{letter},k}}", self.covariance
        of_sds = rf"{sds} &\sim \text{{Exponential}}({1 / covariance.mean_sd:.4g})"
        if not covariance.pairs:
            return [rf"{letter}_{{k,j}} &\sim \text{{Normal}}(0,\ {sds})", of_sds]
        return [
            rf"{letter}_{{\cdot,j}} &\sim \text{{MVNormal}}(0,\ \text{{SDs }} {sds},\ R_{letter})",
            of_sds,
            rf"R_{letter} &\sim \text{{LKJ}}({LKJ_SHAPE})\text{{ among the first {covariance.correlated}}}",
        ]

    def latex(self, letter: str, symbols: Ids) -> list[str]:
        """Its parts of the linear predictor."""

        def factor(one: Coding) -> str:
            symbol, column = f"{symbols[one.column.name]}[i]", one.column
            if isinstance(column, Numeric):
                return symbol if column.standardised else rf"\text{{standardised}}({symbol})"
            is_level = rf"[{symbol} = {column.shown.index(column.levels[one.level]) + 1}]"
            return rf"({is_level} - \tfrac12)" if one.shift else is_level

        return [
            r"\,".join([f"{letter}_{{{place},{symbols[self.name]}[i]}}", *map(factor, effect)])
            for place, effect in enumerate(self.effects)
        ]
