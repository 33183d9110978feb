"""The regression model that the Regression, Categorical and Counterfactuals pages share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError, require_one_of
from bfa_core.models.columns import Rows
from bfa_core.models.derived import derived_among
from bfa_core.models.design import BLOCK_ROWS, Design
from bfa_core.models.families.base import Family
from bfa_core.models.further import Further
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome
from bfa_core.models.parameters import Groups, Parameter
from bfa_core.models.priors import Priors
from bfa_core.models.serial import SerialErrors
from bfa_core.models.spread_shape import SpreadShape
from bfa_core.models.terms import TERMS
from bfa_core.models.terms.base import Term
from bfa_core.models.terms.departures import Bend
from bfa_core.models.terms.varying import UnitMean, Varying
from bfa_core.models.variables import Category, Column, Numeric, Setting, Values, Variables
from bfa_core.wording import crossed, mention, phrase

MAX_COEFFICIENTS = 1000


class Choice(NamedTuple):
    """Something that was decided for the user."""

    subject: str  # "family", "spread", "curves", "priors", "clusters" or the like
    reason: str  # a sentence that says what was chosen, and why
    is_notice: bool = False  # whether to tell it beside the answer


@dataclass(frozen=True)
class Formula:
    predictors: tuple[str, ...]
    interactions: tuple[tuple[str, ...], ...] = ()
    kinds: tuple[tuple[str, str], ...] = ()  # a predictor with its kind of term, where that is not "fixed"

    @classmethod
    def of(cls, predictors: Iterable[str], interactions: Iterable[Sequence[str]] = ()) -> Self:
        if not isinstance(predictors, Iterable):
            raise InputError(f"The predictors must be a list of column names, not {predictors!r}.")
        terms = list(interactions) if isinstance(interactions, Iterable) else [None]
        if any(isinstance(term, str) or not isinstance(term, Iterable) for term in terms):
            raise InputError(
                f"interactions must be a list of pairs or triples of names, not {interactions!r}."
            )
        names = [predictors] if isinstance(predictors, str) else predictors
        return cls(tuple(dict.fromkeys(names)), tuple(map(tuple, terms)))

    def partners(self, name: str) -> list[str]:
        """The predictors that this one interacts with."""
        joined = (other for term in self.interactions if name in term for other in term)
        return [other for other in dict.fromkeys(joined) if other != name]

    def __str__(self) -> str:
        kinds = dict(self.kinds)
        terms = [
            f"{kinds[name]}({mention(name)})" if name in kinds else mention(name) for name in self.predictors
        ]
        terms += [mention(crossed(term)) for term in self.interactions]
        return phrase(" + ".join(terms)) if terms else "no predictors"


@dataclass(frozen=True, eq=False)
class RegressionModel:
    outcome: Outcome
    family: Family
    predictors: Mapping[str, Column]
    formula: Formula
    rows: Rows
    design: Design
    least_squares: LeastSquares
    priors: Priors
    prior_means: Floats
    prior_sds: Floats
    family_parameters: Sequence[Parameter]
    choices: tuple[Choice, ...]
    varying: tuple[Varying, ...] = ()
    possible_units: Mapping[str, Integers] = field(default_factory=dict)
    # Where a unit's rows only repeat one value of the outcome: that unit, and the model of one row each.
    measured_once_in: Category | None = None
    one_row_each: "RegressionModel | None" = None
    serial: SerialErrors | None = None  # if the errors may depend on each other through time
    spread_shape: SpreadShape | None = None  # how sigma changes along numeric predictors

    @property
    def as_fitted(self) -> "RegressionModel":
        """On the rows that the likelihood counts."""
        return self.one_row_each or self

    @property
    def units(self) -> list[Category]:
        once = [self.measured_once_in] if self.measured_once_in else []
        return [*once, *(one.unit for one in self.varying)]

    @property
    def unit_means(self) -> list[UnitMean]:
        return [one for one in self.design.predictors.values() if isinstance(one, UnitMean)]

    def at(self, settings: Mapping[str, Setting]) -> Values:
        """New points, as the design has them. They may also name known units."""
        units = {one.name: one.unit for one in self.varying if one.name in settings}
        values = self.design.at({name: one for name, one in settings.items() if name not in units})
        for name, unit in units.items():
            values[name] = codes = unit.set_to(settings[name])
            if codes.ndim == 3 or len({one.shape[-1] for one in values.values()} - {1}) > 1:
                raise InputError(f"Name one “{name}”, or one for each point. Leave it out for a new one.")
            values |= {one.name: one.by_unit[codes] for one in self.unit_means if one.unit is unit}
        return values

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """All but the coefficients and those of the varying terms."""
        hyperparameters = [one for term in self.design.terms for one in term.hyperparameters]
        return {one.name: one for one in (*self.family_parameters, *hyperparameters)}

    @property
    def further(self) -> list[Further]:
        return [one for one in self.family_parameters if isinstance(one, Further)]

    @property
    def spread_groups(self) -> Groups | None:
        return next((one.groups for one in self.family_parameters if one.groups), None)

    def parameter_at(self, name: str, draws: Floats, values: Values) -> Floats:
        value = self.parameters[name].at(draws, values)
        return value * self.spread_shape.at(values) if self.spread_shape and name == "sigma" else value

    @cached_property
    def row_spread(self) -> Floats | None:
        """What each row's sigma is multiplied by. Dividing the row by it evens the spread out."""
        return self.spread_shape.at(self.design.observed())[0] if self.spread_shape else None

    @cached_property
    def evened(self) -> LeastSquares:
        """Least squares on the rows so divided."""
        if self.row_spread is None:
            return self.least_squares
        if self.family.has_heavy_tails:
            residuals = self.least_squares.residuals / self.row_spread
            return replace(self.least_squares, residuals=residuals, rss=float(residuals @ residuals))
        return LeastSquares.of(self.design, self.outcome.to_fitted(self.outcome.values), self.row_spread)

    def partners(self, name: str) -> list[str]:
        """The predictors that change this one's effect."""
        joined = [read for term in self.design.terms if name in (read := self.design.read_by(term))]
        return [other for other in self.predictors if other != name and any(other in one for one in joined)]

    def bends_in(self, name: str) -> bool:
        """Whether the linear predictor is curved in this predictor."""
        own = [term for term in self.design.terms if self.design.read_by(term) == {name}]
        derived = {one.column for one in self.design.derived}
        return any(not term.is_straight or not derived.isdisjoint(term.columns) for term in own)

    @property
    def clear_curves(self) -> tuple[str, ...]:
        """The predictors that it is curved in, without those whose curve is only allowed for, in case."""
        faint = [term.key for term in self.design.terms if isinstance(term, Bend) and not term.is_clear]
        return tuple(name for name in self.numerics if self.bends_in(name) and (name,) not in faint)

    @property
    def is_conjugate(self) -> bool:
        """Whether the coefficients' posterior is normal once the sigmas are known."""
        return self.family.is_gaussian and len(self.parameters) == 1 and not self.varying

    @property
    def is_straight(self) -> bool:
        """Whether the average row has the average outcome."""
        is_plain = not (self.family.link.scale or self.design.derived)
        return is_plain and all(term.is_straight for term in self.design.terms)

    def sizes(self, rows: Integers) -> Floats | float:
        """These rows' trials or exposure."""
        return self.outcome.size.values[rows] if self.outcome.size else 1.0

    @property
    def columns(self) -> list[Column]:
        """All that the model reads, the outcome's first."""
        own = [one for one in (self.outcome.column, self.outcome.size, *self.predictors.values()) if one]
        return [*own, *(one.column for one in self.design.derived), *self.unit_means, *self.units]

    @cached_property
    def numerics(self) -> dict[str, Numeric]:
        return {name: one for name, one in self.predictors.items() if isinstance(one, Numeric)}

    @cached_property
    def categories(self) -> dict[str, Category]:
        return {name: one for name, one in self.predictors.items() if isinstance(one, Category)}

    @cached_property
    def groups(self) -> dict[str, Category]:
        """The categories, and the numbers that have only two values."""
        return {
            name: one if isinstance(one, Category) else one.as_category
            for name, one in self.predictors.items()
            if isinstance(one, Category) or one.two_valued
        }

    def distance(self, settings: Mapping[str, Setting] | None) -> Floats:
        """Squared Mahalanobis distance in the numeric predictors: of one point or, for None, of every row."""
        columns = list(self.numerics.values())
        if not columns:
            return np.zeros(self.design.n if settings is None else 1)

        def standard(values: Iterable[Floats]) -> Floats:
            return np.array([(v - one.mean) / one.sd for v, one in zip(values, columns, strict=True)])

        spaced = standard(one.values[:: 1 + self.design.n // 20_000] for one in columns)
        precision = np.linalg.pinv(spaced @ spaced.T / spaced.shape[1], hermitian=True)
        if settings is None:
            starts = range(0, self.design.n, BLOCK_ROWS)
            blocks: Iterable[Floats] = (
                standard(one.values[i : i + BLOCK_ROWS] for one in columns) for i in starts
            )
        else:
            blocks = [standard(np.atleast_1d(settings[one.name]) for one in columns)]
        return np.concatenate([(precision @ block * block).sum(axis=0) for block in blocks])

    def unusualness(self) -> Floats:
        """Roughly each row's leverage: high far from the centre, and in a rare level."""
        rarity = sum(1 / np.bincount(one.codes)[one.codes] for one in self.categories.values())
        return rarity + (1 + self.distance(None)) / self.design.n


def data_of(columns: Iterable[Column], rows: Rows) -> pd.DataFrame:
    values = {
        one.name: one.values
        if isinstance(one, Numeric)
        else pd.Categorical.from_codes(one.codes, pd.Index(one.levels))
        for one in columns
    }
    if isinstance(rows, ImputedRows):
        for name, table in product([name for name in rows.filled if name in values], range(rows.tables)):
            one = values[name]
            own = one.codes if isinstance(one, pd.Categorical) else one
            values[f"{name}, imputation {table + 1}"] = rows.completed(name, own, table)
    return pd.DataFrame(values, index=rows.used)


def design_for(variables: Variables, formula: Formula, further: Sequence[Term] = ()) -> Design:
    for term in formula.interactions:
        if not 2 <= len(set(term)) == len(term) <= 3 or not set(term) <= set(formula.predictors):
            raise InputError(
                f"An interaction joins two or three different predictors of the model, unlike {term!r}."
            )
    joined = {tuple(sorted(term, key=formula.predictors.index)): None for term in formula.interactions}
    interactions = [[variables.columns[name] for name in term] for term in joined]
    of_kind: dict[str, list[Column]] = {kind: [] for kind in TERMS}
    for name in formula.predictors:
        require_one_of("A kind of term", kind := dict(formula.kinds).get(name, "fixed"), tuple(TERMS))
        of_kind[kind].append(variables.columns[name])
    terms = [term for kind, columns in of_kind.items() for term in TERMS[kind].build(columns, interactions)]
    terms += further
    if (size := sum(term.size for term in terms)) > MAX_COEFFICIENTS:
        raise InputError(
            f"This model has {size:,} coefficients, and the limit is {MAX_COEFFICIENTS:,}. Use fewer "
            "predictors or interactions, or merge levels on the Data page."
        )
    derived = derived_among([variables.columns[name] for name in formula.predictors], variables.arrows)
    design = Design(terms, len(variables.rows.used), derived)
    if len(set(design.names)) < design.size:
        raise InputError("Two coefficients would have the same name. Rename one of the columns or levels.")
    return design
