"""The regression model that the Regression, Categorical and Counterfactuals pages share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import Self

import numpy as np
import pandas as pd
from pandas.api import types

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.errors import InputError, require_one_of
from bfa_core.models import columns
from bfa_core.models.columns import Rows
from bfa_core.models.design import BLOCK_ROWS, Category, Design, Numeric, Setting, Term
from bfa_core.models.distributions import SigmaPrior
from bfa_core.models.families import FAMILIES, Family
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import OutcomeChoice, Response, outcome_for, resistant_fit, working_values
from bfa_core.models.priors import Priors, coefficient_priors, own_units, shared_sigma_prior
from bfa_core.models.spread import SpreadGroups

MIN_ROWS = 3
MAX_COEFFICIENTS = 1000
# Beyond the largest category, each draw with separate spreads costs the cube of this many coefficients.
MAX_COEFFICIENTS_WITH_SPREADS = 80

NORMAL = OutcomeChoice()

type Column = Numeric | Category


@dataclass(frozen=True)
class Formula:
    predictors: tuple[str, ...]
    interactions: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, predictors: Iterable[str], interactions: Iterable[Sequence[str]] = ()) -> Self:
        if not isinstance(predictors, Iterable):
            raise InputError(f"The predictors must be a list of column names, not {predictors!r}.")
        names = [predictors] if isinstance(predictors, str) else predictors
        return cls(tuple(dict.fromkeys(names)), tuple(map(tuple, interactions)))

    def partners(self, name: str) -> list[str]:
        """The predictors that this one interacts with."""
        return [other for pair in self.interactions if name in pair for other in pair if other != name]

    def __str__(self) -> str:
        terms = [*map(str, self.predictors), *(f"{a} × {b}" for a, b in self.interactions)]
        return " + ".join(terms) if terms else "no predictors"


@dataclass(frozen=True, eq=False)
class Variables:
    """Checked columns, cut to the rows that are complete in all of them."""

    columns: Mapping[str, Column]
    rows: Rows


@dataclass(frozen=True, eq=False)
class RegressionModel:
    outcome: Numeric
    predictors: Mapping[str, Column]
    formula: Formula
    rows: Rows
    design: Design
    least_squares: LeastSquares
    priors: Priors
    prior_means: Floats
    prior_sds: Floats
    sigma_prior: SigmaPrior | None  # None for a binomial or Poisson outcome
    spread_groups: SpreadGroups | None  # None where all rows share one sigma
    notices: tuple[str, ...]
    family: Family

    @property
    def sigma_count(self) -> int:
        return len(self.spread_groups.counts) if self.spread_groups else int(self.sigma_prior is not None)

    @property
    def size(self) -> Numeric | None:
        """The column of trials or exposure."""
        return self.outcome.size if isinstance(self.outcome, Response) else None

    def sizes(self, rows: Integers) -> Floats | float:
        return self.size.values[rows] if self.size else 1.0

    @property
    def columns(self) -> list[Column]:
        """The data's own columns, the outcome's first."""
        outcome = self.outcome
        own = [outcome.column, outcome.size] if isinstance(outcome, Response) else [outcome]
        return [one for one in (*own, *self.predictors.values()) if one]

    @property
    def numerics(self) -> dict[str, Numeric]:
        return {name: one for name, one in self.predictors.items() if isinstance(one, Numeric)}

    @property
    def categories(self) -> dict[str, Category]:
        return {name: one for name, one in self.predictors.items() if isinstance(one, Category)}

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


def columns_of(models: Iterable[RegressionModel]) -> list[Column]:
    return list({one: None for model in models for one in model.columns})


def data_of(models: Sequence[RegressionModel]) -> pd.DataFrame:
    """The rows and columns that the models were fitted to."""
    values = {
        one.name: one.values
        if isinstance(one, Numeric)
        else pd.Categorical.from_codes(one.codes, pd.Index(one.levels))
        for one in columns_of(models)
    }
    return pd.DataFrame(values, index=models[0].rows.used)


def is_category(values: pd.Series) -> bool:
    dates = types.is_datetime64_any_dtype(values) or types.is_timedelta64_dtype(values)
    return types.is_bool_dtype(values) or not (types.is_numeric_dtype(values) or dates)


def take_variables(
    frame: pd.DataFrame,
    numeric: Sequence[str],
    categorical: Sequence[str],
    standardize: bool,
    counted: Sequence[str] = (),
) -> Variables:
    """`counted` names binary or count outcomes, with their trials or exposures. These need not vary."""
    # With trials or an exposure, one row can stand for a whole group.
    summed = len(counted) > 1
    numbers = {name: columns.numbers(frame, name) for name in numeric}
    labels = {name: columns.categories(frame, name) for name in categorical}
    gaps = {name: np.isnan(values) for name, values in numbers.items()}
    gaps |= {name: codes < 0 for name, (codes, _) in labels.items()}
    complete, rows = columns.complete_rows(frame, gaps, 1 if summed else MIN_ROWS)
    keep: Mask | slice = complete if rows.missing else slice(None)
    taken: dict[str, Column] = {
        name: numeric_column(name, v[keep], standardize, name in counted) for name, v in numbers.items()
    }
    taken |= {name: _category(name, codes[keep], levels, summed) for name, (codes, levels) in labels.items()}
    return Variables(taken, rows)


def numeric_column(name: str, values: Floats, standardize: bool, may_be_constant: bool = False) -> Numeric:
    # A copy, so that editing the frame afterwards cannot change a result.
    values = values.copy()
    if may_be_constant and values.min() == values.max():
        return Numeric(name, values, float(values[0]), 1.0, standardize)
    columns.require_variation(name, values)
    mean = float(values.mean())
    centred = values - mean
    sd = sqrt(centred @ centred / (len(values) - 1))
    if not standardize and abs(mean) > 1e5 * sd:
        raise InputError(f"“{name}” varies too little for its size to be fitted as it is. Standardise it.")
    if not standardize and not 1e-30 < sd < 1e30:
        raise InputError(f"The values of “{name}” are too extreme to be fitted as they are. Standardise it.")
    return Numeric(name, values, mean, sd, standardize)


def _category(name: str, codes: Integers, levels: tuple[str, ...], summed: bool) -> Category:
    codes, present = pd.factorize(codes)
    if len(present) == 1:
        raise InputError(
            f"“{name}” has only one level, “{levels[present[0]]}”, in the {len(codes):,} usable rows, so "
            "there is nothing to compare. Choose another column, or undo a filter."
        )
    if len(present) > 0.9 * len(codes) and not summed:
        raise InputError(
            f"“{name}” has {len(present):,} different values in {len(codes):,} rows, so it looks like an id, "
            "not a category. Leave it out, or treat it as a number if it is one."
        )
    return Category(
        name, codes, tuple(levels[i] for i in present), tuple(levels[i] for i in np.sort(present))
    )


def design_for(variables: Variables, formula: Formula) -> Design:
    for pair in formula.interactions:
        if len(pair) != 2 or pair[0] == pair[1] or not set(pair) <= set(formula.predictors):
            raise InputError(f"An interaction joins two different predictors of the model, unlike {pair!r}.")
    pairs = {tuple(sorted(pair, key=formula.predictors.index)): None for pair in formula.interactions}
    terms = []
    for names in [(), *((name,) for name in formula.predictors), *pairs]:
        used = [variables.columns[name] for name in names]
        numerics = tuple(one for one in used if isinstance(one, Numeric))
        terms.append(Term(numerics, tuple(one for one in used if isinstance(one, Category))))
    # A coefficient for each level takes the place of the one that all levels would share.
    split = [term for term in terms if term.categories]
    terms = [
        term
        for term in terms
        if not any(
            term.numerics == one.numerics and set(term.categories) < set(one.categories) for one in split
        )
    ]
    if (size := sum(term.size for term in terms)) > MAX_COEFFICIENTS:
        raise InputError(
            f"This model has {size:,} coefficients, and the limit is {MAX_COEFFICIENTS:,}. Use fewer "
            "predictors or interactions, or merge levels on the Data page."
        )
    design = Design(sorted(terms, key=lambda term: len(term.numerics)), len(variables.rows.used))
    if len(set(design.names)) < design.size:
        raise InputError("Two coefficients would have the same name. Rename one of the columns or levels.")
    return design


def regression_model(
    variables: Variables,
    y: str,
    formula: Formula,
    priors: Priors,
    spread: str,
    strict: bool = True,
    choice: OutcomeChoice = NORMAL,
) -> RegressionModel:
    """Unless `strict`, priors for parameters that this model lacks are passed over."""
    require_one_of("spread", spread, ("auto", "shared", "groups"))
    family, size = FAMILIES[choice.family], None if choice.size is None else variables.columns[choice.size]
    assert not isinstance(size, Category)
    standardised = all(one.standardised for one in variables.columns.values() if isinstance(one, Numeric))
    outcome = outcome_for(variables.columns[y], size, choice, standardised)
    design = design_for(variables, formula)
    for term in design.terms:
        # Summaries square the draws in own units.
        if not 1e-120 < own_units(design, term, outcome)[1] < 1e120:
            raise InputError(f"The scales of “{y}” and “{term.title}” are too far apart. Rescale a column.")
    least_squares = LeastSquares.of(design, working_values(outcome, family))
    freedom = least_squares.degrees_of_freedom
    rounding = max(1e-10 * outcome.sd, 1e-15 * abs(outcome.mean)) / outcome.scale
    if family.linear and freedom and least_squares.rss < design.n * rounding**2:
        raise InputError(
            f"The predictors determine “{y}” exactly, so no uncertainty is left to estimate. "
            "Leave out the predictor that it was calculated from."
        )

    if family.name == "robust":
        best, residuals = resistant_fit(design, outcome, least_squares)
        least_squares = replace(
            least_squares, best=best, residuals=residuals, rss=float(residuals @ residuals)
        )
    priors = priors if strict else priors.only_for(design)
    means, sds = coefficient_priors(priors, design, outcome, least_squares, family)

    predictors = {name: variables.columns[name] for name in formula.predictors}
    sigma_is_stated = priors.preset == "textbook" or "sigma" in dict(priors.changed)
    groups = None
    if family.linear and (spread == "groups" or (spread == "auto" and not sigma_is_stated)):
        groups = _spread_groups(design, freedom, predictors, required=spread == "groups")
    notices = []
    if groups and spread == "auto" and outcome.two_valued:
        groups = None  # with two values, a group's spread says nothing that its mean does not
    if groups and spread == "auto" and groups.would_mislead(design, least_squares):
        notices.append(
            "An effect seems to differ between the levels of "
            f"{' × '.join(str(one.name) for one in groups.categories)}. "
            "All groups were given one spread, so that the result is its average over the rows. An "
            "interaction would show the difference."
        )
        groups = None
    sigma_prior: SigmaPrior | None = shared_sigma_prior(priors, outcome)
    if family.name == "count" and not freedom:
        notices.append(
            "With one row for each rate, extra variation cannot be estimated, so the counts are "
            "taken as Poisson."
        )
    if family.name == "binary" or (family.name == "count" and not freedom):
        sigma_prior = None
    if groups and "sigma" not in dict(priors.changed):
        sigma_prior = groups.prior(least_squares)
    return RegressionModel(
        outcome,
        predictors,
        formula,
        variables.rows,
        design,
        least_squares,
        priors,
        means,
        sds,
        sigma_prior,
        groups,
        tuple(notices),
        family,
    )


def _spread_groups(
    design: Design, freedom: int, predictors: Mapping[str, Column], required: bool
) -> SpreadGroups | None:
    categories = [one for one in predictors.values() if isinstance(one, Category)]
    if not categories:
        return None
    groups = SpreadGroups.finest(categories)
    others = design.size - max(term.size for term in design.terms)
    if groups and freedom >= 2 * len(groups.counts) and others <= MAX_COEFFICIENTS_WITH_SPREADS:
        return groups
    if required:
        raise InputError(
            "The groups are too small, or the model too large, for each group to have its own spread. "
            "Choose one shared spread."
        )
    return None
