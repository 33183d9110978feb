"""A fitted DAG, and interventions on it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.causal import Dag
from bfa_core.errors import InputError, is_number
from bfa_core.fits.causal import structural
from bfa_core.fits.causal.curved import Point, curved_means
from bfa_core.fits.fit import as_data_tree, summarise
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import with_prior_width
from bfa_core.inference.posterior import DRAWS
from bfa_core.models.columns import Rows, places_of
from bfa_core.models.design import Numeric, Setting
from bfa_core.models.model import Column, RegressionModel, Variables, data_of
from bfa_core.models.regression_script import regression_script

# Curved equations are averaged over people for each draw, so they use this many draws and people.
FOR_AN_EFFECT, FOR_A_CURVE = (1000, 600), (400, 200)

type Held = Mapping[str, Setting] | None


class NotIdentified(InputError):
    """Under this DAG, no regression on observed variables gives the effect."""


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
    _regress: Callable[[str, tuple[str, ...]], RegressionFit]
    unfitted: Mapping[str, str] = field(default_factory=dict)  # why a node's equation was refused
    _adjusted: dict[tuple[str, tuple[str, ...]], RegressionFit] = field(default_factory=dict)

    @property
    def rows(self) -> Rows:
        return self.variables.rows

    @property
    def n(self) -> int:
        return len(self.rows.used)

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(f"For {name}: {one}" for name, fit in self.equations.items() for one in fit.notices)

    @cached_property
    def draws(self) -> pd.DataFrame:
        """Every equation's parameters on the fitted scale, named as in "Divorce: beta[Marriage]"."""
        count = self._count(self.equations)
        return pd.DataFrame(
            {
                f"{name}: {parameter}": structural.spaced(values.to_numpy(), count)
                for name, fit in self.equations.items()
                for parameter, values in fit.draws.items()
            }
        )

    @property
    def data(self) -> pd.DataFrame:
        return data_of(self._require_equations())

    def _require_equations(self) -> list[RegressionModel]:
        if not self.equations:
            raise InputError("No variable of this DAG has an equation that can be fitted without bias.")
        return [fit.spec for fit in self.equations.values()]

    def summary(self, prob: float = 0.95, kind: str = "hdi") -> pd.DataFrame:
        self._require_equations()
        return summarise(self.draws, Interval(prob, kind))

    def to_arviz(self) -> Any:
        self._require_equations()
        return as_data_tree({str(name): draws.to_numpy()[None] for name, draws in self.draws.items()})

    def with_prior_width(self, factor: float) -> "DagFit":
        """Refitted with every coefficient's prior SD multiplied by `factor`."""
        return DagFit(
            self.dag,
            self.variables,
            {name: with_prior_width(fit, factor) for name, fit in self.equations.items()},
            self.seed,
            lambda y, predictors: with_prior_width(self._adjusted_fit(y, predictors), factor),
            self.unfitted,
        )

    def script(self, data_file: str | None = None) -> str:
        return regression_script(self._require_equations(), self.seed, data_file)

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
                f"“{on}” has several labels. It can be a cause, but an outcome must be a number or "
                "have two values."
            )
        if len({*fixed, on}) <= len(fixed):
            raise InputError("The variable that is set, those held fixed and the outcome must all differ.")
        if several := [name for name, one in self._set(hold or {}).items() if one.shape[1] > 1]:
            raise InputError(f"“{several[0]}” must be held at a single value.")
        cut = self.dag.cut(fixed)
        changed = frozenset().union(*map(cut.descendants, fixed))
        moved = changed & {on, *cut.ancestors(on)}
        if not moved:
            return Route({on: self._adjusted_fit(on, ())})
        if on in self.unfitted:
            raise InputError(self.unfitted[on])
        if moved <= set(self.equations):
            for name in moved - {on}:
                if (size := self.equations[name].spec.size) and size.name in {*fixed, *changed}:
                    raise NotIdentified(
                        f"This what-if changes “{size.name}”, which is also the trials or exposure of "
                        f"“{name}”, a step on the way. Model “{name}” without it, or set another variable."
                    )
            return Route({name: self.equations[name] for name in self.dag.order if name in moved})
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
        return Route({on: self._adjusted_fit(on, (x, *sets[0]))}, sets[0])

    def _adjusted_fit(self, y: str, predictors: tuple[str, ...]) -> RegressionFit:
        if (y, predictors) not in self._adjusted:
            self._adjusted[y, predictors] = self._regress(y, predictors)
        return self._adjusted[y, predictors]

    def along(self, route: Route) -> "DagFit":
        """This fit, with the regression that the route uses in place of its outcome's own equation."""
        own = self.equations if route.adjusted_for is None else {}
        return replace(self, equations={**self.equations, **route.equations, **own})

    def effect(self, x: str, a: Setting, b: Setting, on: str, hold: Held = None) -> Floats:
        """Draws of E[on | do(x = b)] - E[on | do(x = a)]."""
        return self._change(self.route(x, on, hold), {x: [a, b], **(hold or {})})

    def direct_effect(self, x: str, a: Setting, b: Setting, on: str, hold: Held = None) -> Floats:
        """The natural direct effect: `on` sees x go from a to b, while every mediator stays as under a."""
        route = self.route(x, on, hold)
        self._set({x: [a, b]})
        if route.adjusted_for is not None and self.dag.mediators(x, on):
            if (x, on) not in self.dag.arrows:
                return np.zeros_like(self.effect(x, a, b, on))
            if not structural.is_linear(route.equations):
                raise NotIdentified(
                    "For a yes/no or count outcome, a direct effect needs every mediator's equation."
                )
            route = self._adjusted_route(x, on, "direct")
        if not structural.is_linear(route.equations):
            settings = self._set({x: a, **(hold or {})})
            points = [Point(settings, self._set({x: one})) for one in (a, b)]
            before, after = curved_means(route.equations, self.n, points, *FOR_AN_EFFECT, self.seed).T
            return after - before
        last_step = Route({on: route.equations[on]})
        return self._change(last_step, {x: [a, b]}, self._count(route.equations))

    def curve(self, x: str, values: Iterable[Setting], on: str, hold: Held = None) -> Curve:
        route, settings = self.route(x, on, hold), {x: list(values), **(hold or {})}
        rng = np.random.default_rng([self.seed, 1])
        # Each draw follows one observed row, so the band includes how the other causes vary.
        rows = rng.integers(self.n, size=DRAWS)
        observed = structural.observed(structural.other_causes(route.equations, settings), rows)
        people = {name: one.swapaxes(0, 1) for name, one in observed.items()}

        def sizes(equation: RegressionFit) -> Floats | float:
            return equation.spec.sizes(rows[:, None])

        def realise(equation: RegressionFit, eta: Floats, values: structural.Values) -> Floats:
            if not equation.spec.family.linear:
                return structural.simulate(equation, eta, values, rng, sizes(equation))
            if self.dag.latent or self.dag.confounded:
                # Hidden causes tie the equations' residuals together, so all come from the same row.
                return eta + (equation.spec.outcome.values - equation.fitted)[rows, None]
            # Points share their noise, so that the band comes out smooth.
            return eta + structural.simulate(equation, np.zeros((DRAWS, 1)), values, rng)

        individual = structural.run(route.equations, people | self._set(settings), DRAWS, realise, sizes)
        mean = self._means(route, settings, DRAWS, FOR_A_CURVE)
        return Curve(*(np.broadcast_to(one, (len(one), len(settings[x]))) for one in (mean, individual)))

    def counterfactual(self, row: object, x: str, value: Setting, on: str, hold: Held = None) -> Floats:
        """Draws of what `on` would have been for the row with this index label, keeping its residuals."""
        route, place = self.route(x, on, hold), places_of(self.rows.used, row)
        if len(place) != 1:
            raise InputError(f"No single row among the {self.n:,} that were used has the label {row!r}.")
        if not structural.is_linear(route.equations):
            raise NotIdentified(
                "A single row's counterfactual is not determined here: a yes/no or count value does not "
                "reveal how close the row came to another one. The average effect still holds."
            )
        # In linear equations a residual that is kept cancels: the outcome moves as its expectation does.
        wanted = {x: value, **(hold or {})}
        settings = {name: [self.column(name).at_rows(place)[0], new] for name, new in wanted.items()}
        return float(self.column(on).at_rows(place)[0]) + self._change(route, settings)

    def _change(self, route: Route, settings: Mapping[str, Setting], count: int = 0) -> Floats:
        means = self._means(route, settings, count or self._count(route.equations), FOR_AN_EFFECT)
        return means[:, -1] - means[:, 0]

    def _means(
        self, route: Route, settings: Mapping[str, Setting], count: int, if_curved: tuple[int, int]
    ) -> Floats:
        fixed = self._set(settings)
        if structural.is_linear(route.equations):
            averages = {name: structural.average_value(one) for name, one in self.variables.columns.items()}
            return structural.run(
                route.equations, averages | fixed, count, structural.expectation, lambda _: 1.0
            )
        points = [
            Point({name: one[:, [min(point, one.shape[1] - 1)]] for name, one in fixed.items()}, {})
            for point in range(max(one.shape[1] for one in fixed.values()))
        ]
        return curved_means(route.equations, self.n, points, *if_curved, self.seed)

    def _set(self, settings: Mapping[str, Setting]) -> structural.Values:
        for name, setting in settings.items():
            given = setting if isinstance(setting, list) else [setting]
            if isinstance(self.column(name), Numeric) and not all(map(is_number, given)):
                raise InputError(f"“{name}” must be set to finite numbers, not {setting!r}.")
        return {name: structural.as_value(self.column(name), setting) for name, setting in settings.items()}

    @staticmethod
    def _count(equations: Mapping[str, RegressionFit]) -> int:
        return min((len(fit.draws) for fit in equations.values()), default=DRAWS)


def can_be_modelled(node: Column) -> bool:
    return isinstance(node, Numeric) or len(node.levels) == 2
