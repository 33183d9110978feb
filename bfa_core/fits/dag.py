"""`fit_dag`: one regression per node, and interventions on the result."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.fits import structural
from bfa_core.fits.fit import as_data_tree, check_run_options, summarise
from bfa_core.fits.interval import Interval
from bfa_core.fits.regress import fit_formula, with_prior_width
from bfa_core.fits.regression import RegressionFit
from bfa_core.inference.posterior import DRAWS, Progress, no_progress, part_of
from bfa_core.models.columns import Rows, column
from bfa_core.models.design import Numeric, Setting
from bfa_core.models.priors import PriorChoice, Priors
from bfa_core.models.regression import Column, Formula, Variables, data_of, is_category, take_variables
from bfa_core.models.regression_script import regression_script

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
        return data_of([fit.spec for fit in self.equations.values()])

    def summary(self, prob: float = 0.95, kind: str = "hdi") -> pd.DataFrame:
        return summarise(self.draws, Interval(prob, kind))

    def to_arviz(self) -> Any:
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
        if not self.equations:
            raise InputError("No variable of this DAG has an equation that can be fitted without bias.")
        return regression_script([fit.spec for fit in self.equations.values()], self.seed, data_file)

    def column(self, name: str) -> Column:
        if name not in self.variables.columns:
            why = "is unobserved" if name in self.dag.latent else "is not in the DAG"
            raise InputError(f"“{name}” {why}. Choose one of its observed variables.")
        return self.variables.columns[name]

    def route(self, x: str, on: str, hold: Held = None) -> Route:
        fixed = [x, *(hold or {})]
        for name in fixed:
            self.column(name)
        if not isinstance(self.column(on), Numeric):
            raise InputError(f"“{on}” is a category. It can be a cause, but an outcome must be a number.")
        if len({*fixed, on}) <= len(fixed):
            raise InputError("The variable that is set, those held fixed and the outcome must all differ.")
        cut = self.dag.cut(fixed)
        moved = frozenset().union(*map(cut.descendants, fixed)) & {on, *cut.ancestors(on)}
        if not moved:
            return Route({on: self._adjusted_fit(on, ())})
        if on in self.unfitted:
            raise InputError(self.unfitted[on])
        if moved <= set(self.equations):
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
        return self._change(self.route(x, on, hold), {x: [a, b], **(hold or {})}, on)

    def direct_effect(self, x: str, a: Setting, b: Setting, on: str, hold: Held = None) -> Floats:
        """The part of the effect that passes through no other variable of the DAG."""
        route = self.route(x, on, hold)
        if route.adjusted_for is not None and self.dag.mediators(x, on):
            if (x, on) not in self.dag.arrows:
                return np.zeros(self._count(route.equations))
            route = self._adjusted_route(x, on, "direct")
        last_step = Route({on: route.equations[on]})
        return self._change(last_step, {x: [a, b]}, on, self._count(route.equations))

    def curve(self, x: str, values: Iterable[Setting], on: str, hold: Held = None) -> Curve:
        route, settings = self.route(x, on, hold), {x: list(values), **(hold or {})}
        rng = np.random.default_rng([self.seed, 1])
        # Each draw follows one observed row, so the band includes how the other causes vary.
        rows = rng.integers(self.n, size=DRAWS)
        people = {
            name: structural.as_value(one, one.at_rows(rows)).swapaxes(0, 1)
            for equation in route.equations.values()
            for name, one in equation.spec.predictors.items()
            if name not in settings and name not in route.equations
        }

        def noise(equation: RegressionFit, values: structural.Values) -> Floats:
            if self.dag.latent or self.dag.confounded:
                # Hidden causes tie the equations' residuals together, so all come from the same row.
                return (equation.spec.outcome.values - equation.fitted)[rows, None]
            return structural.spread(equation, values, DRAWS) * rng.standard_normal((DRAWS, 1))

        individual = structural.run(route.equations, people | self._set(settings), DRAWS, noise)[on]
        mean, shape = self._means(route, settings, DRAWS)[on], (DRAWS, len(settings[x]))
        return Curve(np.broadcast_to(mean, shape), np.broadcast_to(individual, shape))

    def counterfactual(self, row: object, x: str, value: Setting, on: str, hold: Held = None) -> Floats:
        """Draws of what `on` would have been for the row with this index label, keeping its residuals."""
        route, place = self.route(x, on, hold), np.flatnonzero(self.rows.used == row)
        if len(place) != 1:
            raise InputError(f"No single row among the {self.n:,} that were used has the label {row!r}.")
        # In linear equations a residual that is kept cancels: the outcome moves as its expectation does.
        wanted = {x: value, **(hold or {})}
        settings = {name: [self.column(name).at_rows(place)[0], new] for name, new in wanted.items()}
        return float(self.column(on).at_rows(place)[0]) + self._change(route, settings, on)

    def _change(self, route: Route, settings: Mapping[str, Setting], on: str, count: int = 0) -> Floats:
        means = self._means(route, settings, count or self._count(route.equations))[on]
        return means[:, -1] - means[:, 0]

    def _means(self, route: Route, settings: Mapping[str, Setting], count: int) -> structural.Values:
        averages = {name: structural.average_value(one) for name, one in self.variables.columns.items()}
        return structural.run(route.equations, averages | self._set(settings), count)

    def _set(self, settings: Mapping[str, Setting]) -> structural.Values:
        for name, setting in settings.items():
            given = setting if isinstance(setting, list) else [setting]
            finite = all(isinstance(one, Real) and abs(float(one)) < 1e150 for one in given)
            if not given or (isinstance(self.column(name), Numeric) and not finite):
                raise InputError(f"“{name}” must be set to finite numbers, not {setting!r}.")
        return {name: structural.as_value(self.column(name), setting) for name, setting in settings.items()}

    @staticmethod
    def _count(equations: Mapping[str, RegressionFit]) -> int:
        return min((len(fit.draws) for fit in equations.values()), default=DRAWS)


def dag_variables(
    frame: pd.DataFrame, names: Iterable[str], categorical: Iterable[str], standardize: bool
) -> Variables:
    coded, nodes = set(categorical), list(names)
    if isinstance(frame, pd.DataFrame) and frame.columns.inferred_type != "string":
        frame = frame.rename(columns=str)  # a DAG's names are text
    if not nodes:
        raise InputError("The DAG has no observed variable yet. Add an arrow between two columns.")
    labels = [name for name in nodes if is_category(column(frame, name)) or name in coded]
    return take_variables(frame, [name for name in nodes if name not in labels], labels, standardize)


def fit_dag(
    frame: pd.DataFrame,
    dag: Dag | str,
    priors: PriorChoice = "weak",
    standardize: bool = True,
    engine: str = "auto",
    seed: int = 0,
    *,
    node_priors: Mapping[str, PriorChoice] | None = None,
    categorical: Iterable[str] = (),
    spread: str = "auto",
    progress: Progress = no_progress,
) -> DagFit:
    """Regress each numeric node on its parents, all on the rows that have every observed node.

    `node_priors` replaces `priors` for single nodes. The other arguments are those of `regress`.
    """
    check_run_options(engine, seed)
    graph = dag if isinstance(dag, Dag) else Dag.parse(dag)
    variables = dag_variables(frame, graph.observed, categorical, standardize)
    common, own = Priors.of(priors), {name: Priors.of(one) for name, one in (node_priors or {}).items()}
    if unknown := [name for name in own if name not in graph.observed]:
        raise InputError(f"There are priors for “{unknown[0]}”, which is not an observed node of the DAG.")

    def regress(
        y: str, predictors: tuple[str, ...], chosen: Priors, report: Progress = no_progress
    ) -> RegressionFit:
        # A shared seed would correlate the equations' draws, and products of their slopes would be wrong.
        own_seed = zlib.crc32(repr((seed, y, predictors)).encode())
        return fit_formula(
            variables, y, Formula(predictors), chosen, spread, engine, own_seed, report, strict=False
        )

    equations, unfitted = {}, {}
    for done, name in enumerate(graph.order):
        parents = tuple(parent for parent in graph.parents(name) if parent not in graph.latent)
        if (
            parents
            and isinstance(variables.columns.get(name), Numeric)
            and _unconfounded(graph, name, parents)
        ):
            report = part_of(progress, done, len(graph.order))
            try:
                equations[name] = regress(name, parents, own.get(name, common), report)
            except InputError as error:
                # Most questions do not need every equation.
                unfitted[name] = str(error)
    common.require_used([fit.spec.design for fit in equations.values()])
    # Priors that were set for an arrow's coefficient say nothing about a total effect.
    return DagFit(
        graph,
        variables,
        equations,
        int(seed),
        lambda y, xs: regress(y, xs, replace(common, changed=())),
        unfitted,
    )


def _unconfounded(dag: Dag, node: str, parents: tuple[str, ...]) -> bool:
    """Whether the node is tied to its observed parents by nothing but their arrows."""
    if not dag.latent and not dag.confounded:
        return True
    rest = replace(
        dag, arrows=tuple(arrow for arrow in dag.arrows if arrow[1] != node or arrow[0] not in parents)
    )
    return all(rest.separated(parent, node) for parent in parents)
