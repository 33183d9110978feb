"""A fitted regression, and what can be read from it in the columns' own units."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.equation import Equation
from bfa_core.fits.estimands import Answer, Estimand, average
from bfa_core.fits.fit import Fit, summarise
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.fits.over_units import in_new_units
from bfa_core.fits.regression import chances, questions
from bfa_core.fits.regression.curves import turning_points
from bfa_core.fits.regression.effects import effects, reference_options
from bfa_core.fits.regression.evidence import Evidence
from bfa_core.fits.regression.questions import Settings
from bfa_core.fits.regression.r_squared import r_squared_draws
from bfa_core.fits.regression.results_table import Wording, as_frame, result_rows
from bfa_core.fits.regression.units import Units, between_slope, units_of
from bfa_core.fits.script.writer import regression_script
from bfa_core.models.cells import Nesting
from bfa_core.models.derived import Derived
from bfa_core.models.distributions import Normal
from bfa_core.models.families.base import ClassicalTest, Family
from bfa_core.models.model import Choice, Formula, data_of
from bfa_core.models.outcome import Outcome
from bfa_core.models.parameters import Parameter
from bfa_core.models.priors import Priors, own_units
from bfa_core.models.serial import SerialErrors
from bfa_core.models.terms.base import Term
from bfa_core.models.terms.varying import UnitMean, Varying
from bfa_core.models.variables import Category, Column, Numeric

STANDARD_ROWS = 500


class Asked(Protocol):
    def answers(self) -> list[Answer]: ...


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFit(Fit, Equation):
    """`draws` are on the fitted scale. Methods answer in own units, with one row per draw.

    Where a method takes `settings`, unset numbers stay at their mean and unset categories are averaged
    with equal weight on each level, before the link if there is one. Where rows are grouped, a mean
    is over new units, unless the settings of a prediction name a known one.
    """

    prior_driven: tuple[str, ...]
    possible_clusters: tuple[str, ...]  # columns that might be units, and by which the residuals cluster
    _level_means: dict[str, dict[str, Floats]] = field(default_factory=dict, init=False)

    # What was fitted

    @property
    def outcome(self) -> Outcome:
        return self.spec.outcome

    @property
    def family(self) -> Family:
        return self.spec.family

    @property
    def formula(self) -> Formula:
        return self.spec.formula

    @property
    def predictors(self) -> Mapping[str, Column]:
        return self.spec.predictors

    @property
    def numerics(self) -> dict[str, Numeric]:
        return self.spec.numerics

    @property
    def categories(self) -> dict[str, Category]:
        return self.spec.categories

    def category(self, name: str) -> Category:
        return questions.category_of(self.spec, name)

    @property
    def nested(self) -> Sequence[Nesting]:
        return self.spec.design.nested

    @property
    def terms(self) -> Sequence[Term]:
        return self.spec.design.terms

    @property
    def groups(self) -> Mapping[str, Category]:
        """The categories, and the numbers with two values as if they were."""
        return self.spec.groups

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self.spec.parameters

    @property
    def spread_by(self) -> tuple[Category, ...]:
        """The categories whose levels each have their own spread."""
        return self.spec.spread_groups.categories if self.spec.spread_groups else ()

    @property
    def spread_follows(self) -> tuple[str, ...]:
        """The numeric predictors that the spread changes with."""
        return (
            tuple(one.column.name for one in self.spec.spread_shape.profiles)
            if self.spec.spread_shape
            else ()
        )

    @property
    def curves(self) -> tuple[str, ...]:
        """The predictors whose effect is not a straight line, on the link's scale if there is one."""
        return tuple(name for name in self.numerics if self.spec.bends_in(name))

    @property
    def clear_curves(self) -> tuple[str, ...]:
        """Without those that are only allowed for, in case. These are told as curves, and those as slopes."""
        return self.spec.clear_curves

    @property
    def derived(self) -> Sequence[Derived]:
        return self.spec.design.derived

    def partners(self, name: str) -> list[str]:
        return self.spec.partners(name)

    @property
    def clusters(self) -> tuple[str, ...]:
        """The columns that the rows are grouped by."""
        return tuple(one.name for one in self.spec.units)

    @property
    def groupings(self) -> Sequence[Category]:
        return self.spec.units

    @property
    def varying(self) -> Sequence[Varying]:
        return self.spec.varying

    @property
    def unit_means(self) -> Sequence[UnitMean]:
        return self.spec.unit_means

    @property
    def measured_once_in(self) -> Category | None:
        return self.spec.measured_once_in

    @property
    def varies_by(self) -> list[str]:
        """The groupings whose units have levels of their own. One that is only counted once has none."""
        return [term.name for term in self.spec.varying]

    @property
    def serial(self) -> SerialErrors | None:
        return self.spec.serial

    @property
    def time(self) -> str | None:
        """The column in whose order the errors may depend on each other."""
        return self.spec.serial.time if self.spec.serial else None

    def error_autocorrelation(self) -> Floats:
        """Draws of the correlation between errors that are one step of time apart."""
        if not (errors := self.spec.serial):
            raise InputError("This model's errors are independent. Choose a time column.")
        some = self.sample.about(1000)
        return errors.autocorrelations[errors.patterns_of(some.coefficients, some.parameters["sigma"][:, 0])]

    @property
    def rows_are_independent(self) -> bool:
        """And all observed, as classical tests assume."""
        return not (self.clusters or self.spec.serial or self.diagnostics.imputations)

    def units(self, name: str) -> Units:
        return units_of(self, name)

    def cluster_sd(self, name: str) -> Floats:
        """Draws of the SD of the units' intercepts, in own units or on the link's scale."""
        return self.units(name).sds().iloc[:, 0].to_numpy()

    @property
    def choices(self) -> tuple[Choice, ...]:
        return self.spec.choices

    @property
    def priors(self) -> Priors:
        return self.spec.priors

    def term_priors(self, term: Term, in_own_units: bool = False) -> dict[str, Normal]:
        """By the name of the coefficient."""
        model, span = self.spec, self.spec.design.spans[term]
        shift, factor = own_units(model.design, term, model.outcome) if in_own_units else (0, 1)
        priors = map(Normal, shift + factor * model.prior_means[span], factor * model.prior_sds[span])
        return dict(zip(term.names(), priors, strict=True))

    @property
    def data(self) -> pd.DataFrame:
        return data_of(dict.fromkeys(self.spec.columns), self.rows)

    def script(
        self,
        data_file: str | None = None,
        *,
        question: Iterable[Asked] | None = None,
        interval: Interval = DEFAULT_INTERVAL,
    ) -> str:
        """It prints each contrast in `question` or, by default, what each predictor goes with."""
        asked = [answer for one in question or () for answer in one.answers()]
        chain, columns = {self.outcome.column.name: self}, list(dict.fromkeys(self.spec.columns))
        answers = asked or questions.usual_answers(
            self.spec, {one: self.turning_points(one) for one in self.clear_curves}
        )
        return regression_script(
            chain, columns, answers, route=chain, seed=self.seed, data_file=data_file, interval=interval
        )

    # The parameters

    @cached_property
    def own_draws(self) -> pd.DataFrame:
        """The draws in own units. Standardising puts alpha at the predictors' means."""
        design, outcome = self.spec.design, self.outcome
        units = {name: own_units(design, term, outcome) for term in self.terms for name in term.names()}
        for one in self.parameters.values():
            units |= dict.fromkeys([one.name, *one.names], (0, outcome.scale if one.in_outcome_units else 1))
        for one in self.spec.further:
            units |= {f"{one.title}: {name}": units[name] for name in design.names}
        for term in self.spec.varying:
            factors = outcome.scale * term.scales(in_own_units=False) / term.scales(in_own_units=True)
            units |= {name: (0, factor) for name, factor in zip(term.sd_names, factors, strict=True)}
            units |= dict.fromkeys(term.cor_names, (0, 1))
        shift, factor = np.array([units[name] for name in self.draws.columns]).T
        return self.draws * factor + shift

    def summary(self, prob: float = 0.95, kind: str = "hdi", scale: str = "fitted") -> pd.DataFrame:
        require_one_of("scale", scale, ("fitted", "own"))
        return summarise(self.draws if scale == "fitted" else self.own_draws, Interval(prob, kind))

    @property
    def reference_options(self) -> dict[str, list[str]]:
        return reference_options(self.spec)

    def results_table(
        self, prob: float = 0.95, kind: str = "hdi", *, reference: Mapping[str, object] | None = None
    ) -> pd.DataFrame:
        """A paper's table: a row for each predictor, level and interaction, in own units.

        `reference` gives a category's reference level, which is otherwise its first.
        """
        return as_frame(result_rows(self, effects(self, reference), Interval(prob, kind), Wording()))

    def r_squared(self) -> Floats:
        """Draws of the share of the outcome's variance that the model explains."""
        return self._r_squared.copy()

    @cached_property
    def _r_squared(self) -> Floats:
        return r_squared_draws(self)

    @property
    def r_squared_by_chance(self) -> float:
        return (len(self.spec.least_squares.root) - 1) / max(self.n - 1, 1)

    # Predictions, with one column for each point

    def mean_at(self, settings: Settings, draws: int | None = None) -> Floats:
        """The expected outcome, which is a mean, a probability or a rate."""
        values = self.spec.at(settings)
        return self.own_mean(self.predict(values, self.sample_for(values)[:draws]))

    def typical_mean_at(self, settings: Settings) -> Floats:
        """The same at the centre of the posterior."""
        values = self.spec.at(settings)
        return self.own_mean(self.predict(values, self.sample_for(values).centre()))[0]

    def prior_mean_at(self, settings: Settings, draws: int) -> Floats:
        """The same with coefficients drawn from their priors."""
        noise = np.random.default_rng(0).standard_normal((draws, self.spec.design.size))
        prior = replace(self.sample[:draws], coefficients=self.spec.prior_means + self.spec.prior_sds * noise)
        return self.own_mean(self.predict(self.spec.design.at(settings), prior))

    def spread_at(self, settings: Settings) -> Floats:
        """The SD of individuals around the mean. One column serves for points that share it."""
        at = self.predict(self.spec.at(settings))
        if at.unit_variance and self.family.spread:
            return np.sqrt(self.family.sd(at) ** 2 + at.unit_variance()) * self.outcome.scale
        return self.family.sd(at) * self.outcome.scale

    def individuals_at(
        self, settings: Settings, draws: int | None = None, seed: int = 1, size: float = 1
    ) -> Floats:
        """New observations, each of `size` trials or units of exposure, and given per one of those."""
        values, rng = self.spec.at(settings), np.random.default_rng([self.seed, seed])
        at = replace(self.predict(values, self.sample_for(values)[:draws]), size=size)
        # Points share their luck, so that a band over them comes out smooth.
        luck = len(at.eta), 1
        return self.outcome.to_own(self.family.simulate(in_new_units(at, rng, luck), rng, luck))

    def probabilities(self, settings: Settings | None = None, draws: int = 4000) -> pd.DataFrame:
        """Of each level of an ordinal or unordered outcome. What is not set is averaged over the rows."""
        return chances.probabilities(self, settings or {}, draws)

    def chances_at(self, settings: Settings, draws: int = 4000) -> Floats:
        """The same over (levels, draws, points), with what is not set at its average."""
        return chances.chances_at(self, settings, draws)

    def log_odds(self, level: object, against: object, settings: Settings | None = None) -> Floats:
        """Of one level of an unordered outcome against another."""
        return chances.log_odds(self, level, against, settings or {})

    def row_means(self, rows: Integers, draws: int) -> Floats:
        """These rows' expected outcomes, from about `draws` draws."""
        return self.own_mean(self.predict_rows(self.row_sample.about(draws), rows))

    def replicates(self, rows: Integers, draws: int) -> Floats:
        """These rows' outcomes, simulated again."""
        at = self.predict_rows(self.row_sample.about(draws), rows)
        return self.outcome.to_own(self.family.simulate(at, np.random.default_rng(0)))

    def worst_rows(self, count: int = 5) -> Integers:
        """Positions of the rows furthest from their prediction, in their own sigmas. The worst is first."""
        misses = -np.abs(self.errors())
        worst = np.argpartition(misses, min(count, self.n - 1))[:count]
        return worst[misses[worst].argsort()]

    def least_squares_errors(self) -> Floats:
        """Like `errors`, but free of any pull from the priors."""
        if self.spec.varying:
            return self.errors()
        return self.spec.least_squares.residuals * self.outcome.scale / self.row_sigmas()

    def knows_point(self, settings: Settings) -> bool:
        """False where part of a prediction comes from the prior alone."""
        return questions.is_known(self.spec, Estimand(self.spec.at(settings)))

    def is_further_out_than_any_row(self, settings: Settings) -> bool:
        return bool(self.spec.distance(settings) > self.spec.distance(None).max() * (1 + 1e-9))

    # Slopes and contrasts

    def estimate(self, estimand: Estimand) -> Floats:
        """Draws of an estimand that sets every predictor."""
        if len(estimand.weights) > 2 and estimand.on_link_scale:
            row = np.array(estimand.weights) @ self.spec.design.matrix(estimand.settings)
            return estimand.shift(self.outcome) + self.outcome.scale * self.sample.coefficients @ row
        return estimand.combined(
            average({self.outcome.column.name: self}, estimand, len(self.sample)), self.outcome
        )

    def slope(self, name: str, settings: Settings | None = None) -> Floats:
        """The change in the mean, log odds or log rate for one more unit of a numeric predictor.

        For a curve it is the average over the rows, or the slope at the value that `settings` gives it.
        For a category of two levels, it is the second less the first.
        """
        return self.estimate(questions.slope(self.spec, name, settings))

    def trend(self, name: str, settings: Settings | None = None) -> Floats:
        """A curve's overall rise, as a straight line would have it. Otherwise the slope."""
        return self.estimate(questions.trend(self.spec, name, settings))

    def change(self, name: str, low: float, high: float, settings: Settings | None = None) -> Floats:
        """The same for a rise from one value to another."""
        return self.estimate(questions.change(self.spec, name, low, high, settings))

    def turning_points(self, name: str) -> list[float]:
        return turning_points(self, name)

    def between_slope(self, name: str, cluster: str | None = None) -> Floats:
        """The same for one more in a unit's mean of the predictor, where that differs from `slope`."""
        return between_slope(self, name, cluster)

    def knows_slope(self, name: str, settings: Settings | None = None) -> bool:
        """False where the data cannot separate this predictor from the others."""
        return questions.is_known(self.spec, questions.slope(self.spec, name, settings))

    def is_linear_in(self, name: str) -> bool:
        return not self.family.link.scale and not self.spec.bends_in(name)

    def slope_split(self, name: str) -> Category | None:
        return questions.slope_split(self.spec, name)

    def averaged_over(self, *names: str) -> dict[str, dict[str, int]]:
        return questions.averaged_over(self.spec, *names)

    def known_levels(self, name: str, settings: Settings | None = None) -> list[str]:
        return questions.known_levels(self.spec, name, settings)

    def level_means(self, name: str, settings: Settings | None = None) -> pd.DataFrame:
        """Each level's marginal mean. A level that the data say nothing about is left out."""
        levels = questions.known_levels(self.spec, name, settings)
        means = self._marginal(name, levels, settings) if levels else np.empty((len(self.sample), 0))
        return pd.DataFrame(self.outcome.to_own(means), columns=levels)

    def mean_of(self, name: str, levels: Sequence[str], settings: Settings | None = None) -> Floats | None:
        """The average of these levels' marginal means. None if the data do not speak to it."""
        etas = questions.level_etas(self.spec, name, levels, settings)
        if not questions.is_known(self.spec, replace(etas, weights=[1.0] * len(levels))):
            return None
        return self.outcome.to_own(self._marginal(name, list(levels), settings).mean(axis=1))

    def contrast(self, name: str, first: object, second: object, settings: Settings | None = None) -> Floats:
        """The first level's mean minus the second's. A list of levels stands for their average."""
        levels, etas = questions.contrast(self.spec, name, first, second, settings)
        if not questions.is_known(self.spec, etas):
            raise InputError(
                f"The data cannot separate these levels of “{name}” from the other predictors, because some "
                "combinations never occur. Leave out an interaction or a predictor."
            )
        return etas.combined(self._marginal(name, levels, settings), self.outcome)

    def evidence(self, *, width: float = 1, against: float = 0) -> pd.DataFrame:
        """A row for each term, with `log_bf`: the natural log of the Bayes factor with it against without.

        The priors are the defaults of R's BayesFactor times `width`, whatever the fit's own are. With no
        predictors, the one row tests the mean `against` a value.
        """
        return Evidence(self, against).table(width)

    def classical(self, value: float) -> ClassicalTest | None:
        """Of one sample against a value. None unless rows are independent, which it assumes."""
        return self.family.one_sample_test(self.outcome, value) if self.rows_are_independent else None

    def _marginal(self, name: str, levels: list[str], settings: Settings | None) -> Floats:
        if self.family.link.scale and any(one.outer.name == name for one in self.spec.design.nested):
            parts = (questions.inner_levels(self.spec, name, level) for level in levels)
            return np.array(
                [self._marginal(inner, [*shares], settings) @ [*shares.values()] for inner, shares in parts]
            ).T
        estimand = questions.level_means(self.spec, name, levels, settings)
        if len(estimand.settings) == len(self.spec.design.predictors):
            return average({self.outcome.column.name: self}, estimand, len(self.sample))
        known = self._level_means.setdefault(repr((name, settings or {})), {})
        missing = [level for level in dict.fromkeys(levels) if level not in known]
        # Without an interaction, the levels' rates are in proportion, so the same stand-ins suit all.
        together = self.family.link.is_log and not self.partners(name)
        # The posterior mean goes first, so that it chooses the stand-ins.
        guided = Equation(self.spec, self.sample.map(lambda draws: np.vstack([draws.mean(axis=0), draws])))
        for some in [missing] if together and missing else [[level] for level in missing]:
            estimand = questions.level_means(self.spec, name, some, settings)
            means = average({self.outcome.column.name: guided}, estimand, len(guided.sample), STANDARD_ROWS)
            known.update(zip(some, means[1:].T, strict=True))
        return np.array([known[level] for level in levels]).T
