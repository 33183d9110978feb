"""A fitted DAG, and interventions on it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.causal import Dag
from bfa_core.errors import InputError, is_number
from bfa_core.fits.causal.among import Among, chosen_rows
from bfa_core.fits.estimands import Answer, Estimand, average, is_exact, other_causes
from bfa_core.fits.fit import as_data_tree, summarise
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.fits.over_units import in_new_units
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import with_prior_width
from bfa_core.fits.script.writer import regression_script
from bfa_core.inference.posterior import DRAWS
from bfa_core.models.columns import Rows, are_copies, places_of
from bfa_core.models.families.ordinal import Ordinal
from bfa_core.models.families.unordered import Unordered
from bfa_core.models.forms import Focus
from bfa_core.models.model import data_of
from bfa_core.models.pooling import usable_units
from bfa_core.models.terms.departures import Shrunk
from bfa_core.models.variables import Category, Column, Numeric, Setting, Values, Variables

# Curved equations are averaged over people for each draw, so they use this many draws and people.
FOR_AN_EFFECT, FOR_A_CURVE = (1000, 600), (400, 200)

type Held = Mapping[str, Setting] | None


class NotIdentified(InputError):
    """Under this DAG, no regression on observed variables gives the effect."""


@dataclass(frozen=True)
class Question:
    """What happens to y if x goes from a to b, with others held?"""

    x: str
    a: Setting
    b: Setting
    y: str
    hold: Mapping[str, Setting] = field(default_factory=dict)
    among: Among = None


@dataclass(frozen=True, eq=False)
class Route:
    """The equations that lead from an intervention to one outcome, causes first."""

    equations: Mapping[str, RegressionFit]
    # Set where the DAG's own equations cannot be used, and one adjusted regression stands in for them.
    adjusted_for: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """Draws of an outcome, one column for each value that the cause is set to."""

    mean: Floats
    individual: Floats


@dataclass(frozen=True, eq=False, repr=False)
class DagFit:
    """`equations` holds only nodes whose regression on their parents is free of unobserved confounding.

    Everything is in the columns' own units. `hold` sets further variables to fixed values.
    """

    dag: Dag
    variables: Variables
    equations: Mapping[str, RegressionFit]
    seed: int
    _regress: Callable[[str, tuple[str, ...], Focus, bool], RegressionFit]  # True for a node's own equation
    unfitted: Mapping[str, str] = field(default_factory=dict)  # why a node's equation was refused
    _stand_ins: frozenset[str] = frozenset()  # nodes whose entry in `equations` is not their own
    _refits: dict[tuple[str, tuple[str, ...], Focus, bool], RegressionFit] = field(default_factory=dict)

    @property
    def rows(self) -> Rows:
        return self.variables.rows

    @property
    def n(self) -> int:
        return len(self.rows.used)

    @cached_property
    def units(self) -> list[Category]:
        return usable_units(self.variables, [])

    @property
    def clusters(self) -> tuple[str, ...]:
        """The columns that the rows are grouped by. Each equation has its own `cluster_sd`."""
        return tuple(one.name for one in self.units)

    @property
    def possible_clusters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for fit in self.equations.values() for name in fit.possible_clusters))

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(f"For {name}: {one}" for name, fit in self.equations.items() for one in fit.notices)

    @cached_property
    def draws(self) -> pd.DataFrame:
        """Every equation's parameters on the fitted scale, named as in "Divorce: beta[Marriage]"."""
        count = _fewest_draws(self.equations)
        return pd.DataFrame(
            {
                f"{name}: {parameter}": values.to_numpy()[np.arange(count) * len(values) // count]
                for name, fit in self.equations.items()
                for parameter, values in fit.draws.items()
            }
        )

    @property
    def data(self) -> pd.DataFrame:
        self._require_equations()
        return data_of(self._columns, self.rows)

    @property
    def _columns(self) -> list[Column]:
        used = [one for fit in self.equations.values() for one in fit.spec.columns]
        return list(
            {one.name: one for one in (*used, *self.variables.columns.values(), *self.units)}.values()
        )

    def _require_equations(self) -> None:
        if not self.equations:
            raise InputError("No variable of this DAG has an equation that can be fitted without bias.")

    def summary(self, prob: float = 0.95, kind: str = "hdi") -> pd.DataFrame:
        self._require_equations()
        return summarise(self.draws, Interval(prob, kind))

    def to_arviz(self) -> Any:
        self._require_equations()
        return as_data_tree({str(name): draws.to_numpy()[None] for name, draws in self.draws.items()})

    def with_prior_width(self, factor: float) -> "DagFit":
        """Refitted with every coefficient's prior SD multiplied by `factor`."""
        return replace(
            self,
            equations={name: with_prior_width(fit, factor) for name, fit in self.equations.items()},
            _regress=lambda *request: with_prior_width(self._refit(*request), factor),
            _refits={},
        )

    def script(
        self,
        data_file: str | None = None,
        *,
        question: Question | None = None,
        interval: Interval = DEFAULT_INTERVAL,
    ) -> str:
        """With a question, it also prints the total effect and, if the equations give it, the direct one."""
        route = self.route(question.x, question.y, question.hold) if question else Route({})
        (fit := self.along(route))._require_equations()
        answers = self._answers(question, route) if question else []
        return regression_script(
            fit.equations,
            self._columns,
            answers,
            route=route.equations,
            seed=self.seed,
            data_file=data_file,
            interval=interval,
        )

    def _answers(self, q: Question, route: Route) -> list[Answer]:
        held = "".join(f", holding {name} at {value}" for name, value in q.hold.items())
        label = (
            f"effect on {route.equations[q.y].outcome.name} of setting {q.x} to {q.b} instead of {q.a}{held}"
        )
        cut = self.dag.cut([q.x, *q.hold])
        answers = [Answer(f"The total {label}", self._total(q) if q.y in cut.descendants(q.x) else None)]
        if route.adjusted_for is None and cut.mediators(q.x, q.y):
            answers.append(Answer(f"The direct {label}", self._direct(q)))
        return answers

    def column(self, name: str) -> Column:
        if name not in self.dag.observed:
            why = "is unobserved" if name in self.dag.latent else "is not in the DAG"
            raise InputError(f"“{name}” {why}. Choose one of its observed variables.")
        return self.variables.columns[name]

    def route(self, x: str, on: str, hold: Held = None) -> Route:
        fixed = [x, *(hold or {})]
        for name in fixed:
            self.column(name)
        if not can_be_modelled(self.column(on)):
            raise InputError(
                f"“{on}” has too many labels to be an outcome, though it can be a cause. Merge some "
                "on the Data page."
            )
        if len({*fixed, on}) <= len(fixed):
            raise InputError("The variable that is set, those held fixed and the outcome must all differ.")
        if several := [name for name, one in self._set(hold or {}).items() if one.shape[-1] > 1]:
            raise InputError(f"“{several[0]}” must be held at a single value.")
        cut = self.dag.cut(fixed)
        changed = frozenset().union(*map(cut.descendants, fixed))
        moved = changed & {on, *cut.ancestors(on)}
        if not moved:
            return Route({on: self._refit(on, (), Focus(), False)})
        if on in self.unfitted:
            raise InputError(self.unfitted[on])
        if moved <= set(self.equations) - self._stand_ins:
            for name in moved - {on}:
                if (size := self.equations[name].outcome.size) and size.name in {*fixed, *changed}:
                    raise NotIdentified(
                        f"This what-if changes “{size.name}”, which is also the trials or exposure of "
                        f"“{name}”, a step on the way. Model “{name}” without it, or set another variable."
                    )
            steps = [name for name in self.dag.order if name in moved]
            return self._checked(
                Route({name: self._focused(name, {*fixed, *moved}) for name in steps}), fixed
            )
        if hold:
            raise NotIdentified(
                "Holding other variables fixed needs an equation for every step to the outcome, and one of "
                "them is confounded, unobserved or a category. Hold nothing to get the total effect."
            )
        return self._adjusted_route(x, on, "total")

    def _adjusted_route(self, x: str, on: str, effect: str) -> Route:
        sets = self.dag.adjustment_sets(x, on, effect, limit=1)
        if not sets:
            raise NotIdentified(
                f"This method cannot identify the {effect} effect of “{x}” on “{on}”: under this DAG, no set "
                "of observed variables removes the unobserved confounding. Any number would be biased."
            )
        focus = self._focus((x, *sets[0]), {x} if effect == "total" else set())
        return self._checked(Route({on: self._refit(on, (x, *sets[0]), focus, False)}, sets[0]), [x])

    def _checked(self, route: Route, fixed: list[str]) -> Route:
        for derived in (one for fit in route.equations.values() for one in fit.derived):
            if derived.column.name in fixed:
                source = derived.sources[0].name
                raise InputError(
                    f"“{derived.column.name}” is calculated from “{source}”. Set “{source}” instead."
                )
        return route

    def _focus(self, predictors: Sequence[str], changed: Collection[str]) -> Focus:
        moved = tuple(name for name in predictors if name in changed)
        carried = (
            (term.key, term.strength)
            for name in moved
            if self.is_own(name)
            for term in self.equations[name].terms
            if isinstance(term, Shrunk) and term.is_clear and set(term.key) <= set(predictors)
        )
        forms = self.variables.forms
        return Focus(moved, tuple(carried)) if forms.finds_curves or forms.finds_interactions else Focus()

    def _focused(self, name: str, changed: Collection[str]) -> RegressionFit:
        """The node's own equation, with whatever else could bias a what-if that changes these."""
        predictors = self.equations[name].formula.predictors
        focus = self._focus(predictors, changed)
        return (
            self._refit(name, predictors, focus, True)
            if len(predictors) > 1 and focus.moved
            else self.equations[name]
        )

    def _refit(self, y: str, predictors: tuple[str, ...], focus: Focus, is_own: bool) -> RegressionFit:
        if (key := (y, predictors, focus, is_own)) not in self._refits:
            self._refits[key] = self._regress(*key)
        return self._refits[key]

    def is_own(self, name: str) -> bool:
        """Whether the node's entry in `equations` regresses it on its parents."""
        return name in self.equations and name not in self._stand_ins

    def along(self, route: Route) -> "DagFit":
        """This fit, with the regression that the route uses in place of its outcome's own equation."""
        if route.adjusted_for is None:
            steps = {
                name: fit
                for name, fit in route.equations.items()
                if fit.predictors or name not in self.equations
            }
            others = steps.keys() - self.equations.keys()
        else:
            steps, others = dict(route.equations), set(route.equations)
        return replace(self, equations={**self.equations, **steps}, _stand_ins=self._stand_ins | others)

    def effect(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> Floats:
        """Draws of E[on | do(x = b)] - E[on | do(x = a)], averaged over the rows.

        `among` keeps the rows that had some values: a level or a number, a list of them, or a (low, high)
        range. With x itself, that is the effect on the treated. It can also be one Boolean for each row used.
        """
        return self._estimate(self.route(x, on, hold), self._total(Question(x, a, b, on, hold or {}, among)))

    def direct_effect(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> Floats:
        """The natural direct effect: `on` sees x go from a to b, while every mediator stays as under a."""
        route, estimand = self.route(x, on, hold), self._direct(Question(x, a, b, on, hold or {}, among))
        if route.adjusted_for is not None and self.dag.mediators(x, on):
            if (x, on) not in self.dag.arrows:
                return np.zeros_like(self.effect(x, a, b, on))
            has_link = bool(route.equations[on].family.link.scale)
            if not has_link:
                route = self._adjusted_route(x, on, "direct")
            if has_link or not self.dag.descendants(x).isdisjoint(route.equations[on].partners(x)):
                raise NotIdentified(
                    "For a yes/no or count outcome, or where the cause interacts with a mediator, a direct "
                    "effect needs every mediator's equation."
                )
        return self._estimate(route, estimand)

    def indirect_effect(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> Floats:
        """The rest of the total: `on` sees x at b, while the mediators go from as under a to as under b."""
        if self.route(x, on, hold).adjusted_for is not None:
            raise NotIdentified("An indirect effect needs every mediator's equation, and one is confounded.")
        return self.effect(x, a, b, on, hold, among=among) - self.direct_effect(
            x, a, b, on, hold, among=among
        )

    def rows_among(self, x: str, among: Among) -> Integers | None:
        """Their positions among the rows used, or None for all."""
        if isinstance(among, Mapping):
            if later := [name for name in among if name != x and name in self.dag.descendants(x)]:
                raise InputError(
                    f"“{x}” changes “{later[0]}”, so it cannot choose the rows. Use an earlier variable."
                )
            among = {self.column(name): wanted for name, wanted in among.items()}
        return chosen_rows(among, self.n)

    def _total(self, q: Question) -> Estimand:
        return Estimand(
            self._set({q.x: [q.a, q.b], **q.hold}), weights=(-1, 1), rows=self.rows_among(q.x, q.among)
        )

    def _direct(self, q: Question) -> Estimand:
        last_step = self._set({q.x: [q.a, q.b]})
        return replace(self._total(q), settings=self._set({q.x: q.a, **q.hold}), last_step=last_step)

    def _estimate(self, route: Route, estimand: Estimand) -> Floats:
        equations, (draws, people) = route.equations, FOR_AN_EFFECT
        draws = _fewest_draws(equations) if is_exact(equations) else draws
        averages = average(equations, estimand, draws, people, self.seed)
        return estimand.combined(averages, [*equations.values()][-1].outcome)

    def curve(
        self, x: str, values: Iterable[Setting], on: str, hold: Held = None, *, among: Among = None
    ) -> Curve:
        equations, settings = self.route(x, on, hold).equations, self._set({x: list(values), **(hold or {})})
        draws, people = FOR_A_CURVE
        estimand = Estimand(settings, rows=self.rows_among(x, among))
        mean = average(equations, estimand, DRAWS if is_exact(equations) else draws, people, self.seed)
        individual = np.broadcast_to(self._individuals(equations, estimand), (DRAWS, mean.shape[1]))
        return Curve(equations[on].outcome.to_own(mean), equations[on].outcome.to_own(individual))

    def _individuals(self, equations: Mapping[str, RegressionFit], estimand: Estimand) -> Floats:
        rng, settings = np.random.default_rng([self.seed, 1]), estimand.settings
        # Each draw follows one observed row, so the band includes how the other causes vary.
        rows, luck = rng.choice(self.n if estimand.rows is None else estimand.rows, DRAWS), (DRAWS, 1)
        values = {
            name: one.observed(rows).T for name, one in other_causes(equations, settings).items()
        } | settings
        for name, fit in equations.items():
            at = in_new_units(fit.predict(values, fit.sample.spaced(DRAWS), rows[:, None]), rng, luck)
            if fit.family.is_discrete:
                result = fit.family.simulate_mediator(at, rng, luck, fit.residuals)
            elif self.dag.latent or self.dag.confounded:
                # Hidden causes tie the equations' residuals together, so all come from the same row.
                result = fit.family.mean(at) + fit.residuals[rows, None]
            else:
                result = fit.family.simulate(at, rng, luck)
            values[name] = fit.outcome.as_column(result, at.size)
        return fit.outcome.levels.numbers[result] if fit.outcome.levels else result

    def counterfactual(self, row: object, x: str, value: Setting, on: str, hold: Held = None) -> Floats:
        """Draws of what `on` would have been for the row with this index label, keeping its residuals."""
        route, place = self.route(x, on, hold), places_of(self.rows.used, row)
        equations = route.equations
        if len(place) > 1 and are_copies(self.data.iloc[place]):
            place = place[:1]
        if len(place) != 1:
            raise InputError(f"No single row among the {self.n:,} that were used has the label {row!r}.")
        if not len(self.rows.whole_among(place)):
            raise NotIdentified(
                "This row has missing values, so its own residuals are unknown. Choose a complete row."
            )
        if any(fit.family.is_discrete for fit in equations.values()):
            raise NotIdentified(
                "A single row's counterfactual is not determined here: a label, rating or count does not "
                "reveal how close the row came to another one. The average effect still holds."
            )
        # Two points: the row as it was, and as it would have been. A residual that is kept cancels.
        values: Values = {one.name: one.observed(place) for one in self.variables.columns.values()}
        for fit in equations.values():
            values |= {one.name: one.observed(place) for one in fit.spec.columns}
        wanted = {x: value, **(hold or {})}
        values |= self._set(
            {name: [self.column(name).at_rows(place)[0], new] for name, new in wanted.items()}
        )
        draws = min(len(fit.row_sample) for fit in equations.values())
        for name, fit in equations.items():
            eta = fit.predict(values, fit.row_sample.spaced(draws)).eta
            change = fit.outcome.scale * (eta - eta[:, :1])
            values[name] = values[name] * np.exp(change) if fit.family.link.is_log else values[name] + change
        return values[on][:, -1]

    def _set(self, settings: Mapping[str, Setting]) -> Values:
        for name, setting in settings.items():
            given = setting if isinstance(setting, list) else [setting]
            if isinstance(self.column(name), Numeric) and not all(map(is_number, given)):
                raise InputError(f"“{name}” must be set to finite numbers, not {setting!r}.")
        return {name: self.column(name).set_to(setting) for name, setting in settings.items()}


def _fewest_draws(equations: Mapping[str, RegressionFit]) -> int:
    return min((len(fit.draws) for fit in equations.values()), default=DRAWS)


def can_be_modelled(node: Column) -> bool:
    return (
        isinstance(node, Numeric)
        or len(node.levels) <= (Ordinal if node.scale_numbers else Unordered).most_levels
    )
