"""A fitted DAG, and interventions on it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.errors import InputError
from bfa_core.fits.causal.among import Among, rows_wanted
from bfa_core.fits.causal.hidden import HiddenConfounder, hidden_confounder
from bfa_core.fits.causal.individuals import new_individuals, row_counterfactual
from bfa_core.fits.causal.instrument import InstrumentFit, fit_instruments, usable_instruments
from bfa_core.fits.causal.overlap import Overlap, check_overlap, groups_of
from bfa_core.fits.causal.path_effects import Path, path_effects
from bfa_core.fits.causal.routes import DagEquations, Held, NotIdentified, Route, as_observed
from bfa_core.fits.causal.subset import is_constant
from bfa_core.fits.equation import Equations
from bfa_core.fits.estimands import Answer, Estimand, average, is_exact
from bfa_core.fits.fit import as_data_tree, summarise
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import with_prior_width
from bfa_core.fits.script.writer import regression_script
from bfa_core.inference.posterior import DRAWS
from bfa_core.models.forms import Focus
from bfa_core.models.model import data_of
from bfa_core.models.variables import Column, Setting
from bfa_core.recent import recent
from bfa_core.wording import Phrase, mention, phrase

# Curved equations are averaged over people for each draw, so they use this many draws and people.
FOR_AN_EFFECT, FOR_A_CURVE = (1000, 600), (400, 200)
MAX_REMEMBERED = 12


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
class Curve:
    """Draws of an outcome, one column for each value that the cause is set to."""

    mean: Floats
    individual: Floats


@dataclass(frozen=True, eq=False, repr=False)
class DagFit(DagEquations):
    """Everything is in the columns' own units. `hold` sets further variables to fixed values."""

    _on_rows: Callable[[Mask], "DagFit"] | None = None  # refits; without it, answers are for every row
    _known: dict[tuple[Any, ...], Any] = field(default_factory=dict)  # see `remembered`
    _answers_drawn: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def clusters(self) -> tuple[str, ...]:
        """The columns that the rows are grouped by. Each equation has its own `cluster_sd`."""
        return tuple(one.name for one in self.units)

    @property
    def possible_clusters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for fit in self.equations.values() for name in fit.possible_clusters))

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(
            phrase(f"For {mention(name)}: {mention(one)}", type(one) if isinstance(one, Phrase) else Phrase)
            for name, fit in self.equations.items()
            for one in fit.notices
        )

    @cached_property
    def draws(self) -> pd.DataFrame:
        """Every equation's parameters on the fitted scale, named as in "Divorce: beta[Marriage]"."""
        columns = dict(self._answers_drawn) | {
            f"{name}: {parameter}": values.to_numpy()
            for name, fit in self.equations.items()
            for parameter, values in fit.draws.items()
        }
        count = min(map(len, columns.values()), default=0)
        return pd.DataFrame(
            {name: one[np.arange(count) * len(one) // count] for name, one in columns.items()}
        )

    def with_draws(self, answers: Mapping[str, Floats]) -> "DagFit":
        """With these first among its `draws`, each beside the parameters that gave it."""
        return replace(self, _answers_drawn=answers)

    @property
    def data(self) -> pd.DataFrame:
        self._require_equations()
        return data_of(self._columns, self.rows)

    @property
    def _columns(self) -> list[Column]:
        """In an order that no stand-in changes, since a script finds them in `data` by position."""
        used = [one for fit in self.equations.values() for one in fit.spec.columns]
        columns: dict[str, Column] = {}
        for one in (*self.variables.columns.values(), *self.units, *used):
            if one.name not in self._twins:
                columns.setdefault(one.name, one)
        return list(columns.values())

    @property
    def _twins(self) -> dict[str, str]:
        names = self.variables.columns
        return {as_observed(name): name for name in names if as_observed(name) not in names}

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
        on_rows = self._on_rows
        return replace(
            self,
            equations={name: with_prior_width(fit, factor) for name, fit in self.equations.items()},
            _regress=lambda *request: with_prior_width(self._refit(*request), factor),
            _refits={},
            _on_rows=on_rows and (lambda keep: on_rows(keep).with_prior_width(factor)),
            _known={},
        )

    def script(
        self,
        data_file: str | None = None,
        *,
        question: Question | None = None,
        interval: Interval = DEFAULT_INTERVAL,
    ) -> str:
        """With a question, it also prints the total effect and, if the equations give it, the direct one."""
        if q := question:
            instrumented = self._instrumented(q)
            fit, there = (self, q) if instrumented else self._supported(q)
            if data_file and (instrumented or fit.n < self.n):
                raise InputError(
                    "This answer does not come from `data`. Leave out `data_file`, or take the script and "
                    "the data from `overlapping(...)` or `instrumented(...)`."
                )
            if instrumented:
                return instrumented.script(interval=interval, ends=(q.a, q.b))
            if fit is not self:
                return fit.script(question=there, interval=interval)
        route = self.route(question.x, question.y, question.hold) if question else Route({})
        (fit := self.along(route))._require_equations()
        answers = self._answers(question, route) if question else []
        return regression_script(
            fit.equations,
            self._columns,
            answers,
            route=route.equations,
            copies={
                one: self._twins[one]
                for fit in route.equations.values()
                for one in fit.predictors
                if one in self._twins
            },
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
        if answers[0].estimand and has_ratio(route.equations[q.y]):
            low, high = (replace(one, weights=(1,)) for one in self._total(q).points())
            answers.append(Answer(f"As a ratio, the total {label}", high, True, low))
        if route.adjusted_for is None and cut.mediators(q.x, q.y):
            answers.append(Answer(f"The direct {label}", self._direct(q)))
        return answers

    def effect(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> Floats:
        """Draws of E[on | do(x = b)] - E[on | do(x = a)], averaged over the rows.

        `among` keeps the rows that had some values: a level or a number, a list of them, or a (low, high)
        range. With x itself, that is the effect on the treated. It can also be one Boolean for each row used.
        """
        question = Question(x, a, b, on, hold or {}, among)
        if instrumented := self._instrumented(question):
            return instrumented.effect(a, b)
        fit, q = self._supported(question)
        return fit._total(q).combined(fit._both_averages(q), fit.route(x, on, hold).equations[on].outcome)

    def means(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> tuple[Floats, Floats]:
        """Draws of E[on | do(x = a)] and of E[on | do(x = b)], whose difference is the effect."""
        fit, q = self._supported(Question(x, a, b, on, hold or {}, among))
        low, high = fit.route(x, on, hold).equations[on].outcome.to_own(fit._both_averages(q)).T.copy()
        return low, high

    def _both_averages(self, q: Question) -> Floats:
        route, total = self.route(q.x, q.y, q.hold), self._total(q)
        key = (
            "effect",
            repr((q.x, q.a, q.b, q.y, q.hold)),
            None if total.rows is None else total.rows.tobytes(),
        )
        return self.remembered(key, lambda: self._averages(route.equations, total))

    def ratio(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> Floats:
        """Draws of E[on | do(x = b)] / E[on | do(x = a)]: a ratio of risks, rates or positive means."""
        fit, q = self._supported(Question(x, a, b, on, hold or {}, among))
        equations = fit.route(x, on, hold).equations
        if not has_ratio(equations[on]):
            raise InputError(f"A ratio needs a yes/no, count or positive family for “{on}”.")
        low, high = fit._both_averages(q).T
        return high / low

    def path_effects(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> dict[Path, Floats]:
        """Draws of what each causal path carries. They sum to the total."""
        fit, q = self._supported(Question(x, a, b, on, hold or {}, among))
        route, total = fit.route(x, on, hold), fit._total(q)
        if route.adjusted_for is not None:
            why = f" {mention(route.reason)}" if route.reason else ""
            raise NotIdentified(phrase(f"The paths' shares need every mediator's own equation.{why}"))
        draws = _draws_for(route.equations)
        return path_effects(
            route.equations,
            x,
            total,
            lambda chain: total.combined(fit._averages(chain, total), route.equations[on].outcome),
            draws,
        )

    def confounders(self, x: str, on: str, hold: Held = None) -> list[Column]:
        """The fewest measured variables that make rows with different values of x comparable."""
        dag, route = self.dag.cut(list(hold or {})), self.route(x, on, hold)
        sets = dag.adjustment_sets(x, on, limit=1) if on in dag.descendants(x) else [()]
        names = sets[0] if sets else route.adjusted_for or ()
        return [self.column(name) for name in self.dag.nodes if name in names]

    def overlap(self, x: str, a: Setting, b: Setting, on: str, hold: Held = None) -> Overlap:
        """Whether rows with x = a resemble rows with x = b in the confounders."""
        self.set_to({x: [a, b]})
        return self.remembered(
            ("overlap", x, repr((a, b)), on, *(hold or ())),
            lambda: check_overlap(self.column(x), a, b, self.confounders(x, on, hold), self.units),
        )

    def overlapping(self, x: str, a: Setting, b: Setting, on: str, hold: Held = None) -> "DagFit":
        """The fit that answers this what-if: where overlap is poor, one refitted on the rows that overlap.

        Averaging over those rows would not do, since the others would still shape the equations.
        """
        self.set_to({x: [a, b]})
        if not (on_rows := self._on_rows) or not groups_of(self.column(x), a, b):
            return self
        if not (overlap := self.overlap(x, a, b, on, hold)).can_be_trimmed:
            return self
        fit = self.remembered(("fit", overlap.supported.tobytes()), lambda: on_rows(overlap.supported))
        try:
            fit.route(x, on, hold)
        except InputError:  # such as an outcome that does not vary there
            return self
        return fit

    def extrapolating(self) -> "DagFit":
        """This fit, answering for all rows however little they overlap."""
        return replace(self, _on_rows=None)

    def moderated_by(self, *names: str) -> "DagFit":
        """This fit, with every effect free to differ with these, however little the data show that."""
        if set(names) <= set(self._moderators):
            return self
        on_rows, by = self._on_rows, (*self._moderators, *names)
        return self.remembered(
            ("by", on_rows is None, *by),
            lambda: replace(
                self,
                _moderators=by,
                _on_rows=on_rows and (lambda keep: on_rows(keep).moderated_by(*by)),
                _known={},
            ),
        )

    def _for_groups(self, x: str, among: Among) -> "DagFit":
        return self.moderated_by(*(one for one in among if one != x)) if isinstance(among, Mapping) else self

    def _supported(self, q: Question) -> tuple["DagFit", Question]:
        overlapping = self.overlapping(q.x, q.a, q.b, q.y, q.hold)
        fit = overlapping._for_groups(q.x, q.among)
        if overlapping is self:
            return fit, q
        if (rows := self.rows_among(q.x, q.among)) is None:
            return fit, replace(q, among=None)
        chosen = np.isin(np.flatnonzero(self.overlap(q.x, q.a, q.b, q.y, q.hold).supported), rows)
        if not chosen.any():
            raise NotIdentified(
                f"None of those rows resembles rows with both values of “{q.x}”. To trust the model "
                "there, use `extrapolating()`."
            )
        return fit, replace(q, among=chosen)

    def hidden_confounder(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> HiddenConfounder:
        """How far a confounder that the DAG lacks could move the effect."""
        fit, q = self._supported(Question(x, a, b, on, hold or {}, among))
        route, effect, column = (
            fit.route(x, on, hold),
            self.effect(x, a, b, on, hold, among=among),
            fit.column(x),
        )
        if route.front_door or not effect.any():
            raise InputError("A hidden confounder is judged only for an effect that rests on adjustment.")
        groups = groups_of(column, a, b)
        return hidden_confounder(
            effect,
            groups[1].astype(float) if groups else np.asarray(column.observed(slice(None))[0] / (b - a)),
            route.equations[on].outcome.values,
            [one for one in fit.confounders(x, on, hold) if not is_constant(one)],
            [one for one in map(fit.column, q.hold) if not is_constant(one)],
            np.flatnonzero(groups[0] | groups[1]) if groups else np.arange(fit.n),
        )

    def instrumented(self, x: str, on: str) -> InstrumentFit | None:
        """The estimate from instruments, where nothing else identifies the total effect."""

        def fit() -> InstrumentFit | None:
            try:
                self.route(x, on)
            except NotIdentified:
                if not self.dag.adjustment_sets(x, on, limit=1) and (
                    found := usable_instruments(self.dag, x, on)
                ):
                    return fit_instruments(
                        self.variables, x, self._refit(on, (), Focus(), False), found, self.seed
                    )
            return None

        return self.remembered(("instruments", x, on), fit)

    def _instrumented(self, q: Question) -> InstrumentFit | None:
        self.set_to({q.x: [q.a, q.b]})
        return None if q.hold or q.among is not None else self.instrumented(q.x, q.y)

    def remembered[T](self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """Only the latest few, since every change of From or To brings new ones."""
        return recent(self._known, key, compute, MAX_REMEMBERED)

    def direct_effect(
        self, x: str, a: Setting, b: Setting, on: str, hold: Held = None, *, among: Among = None
    ) -> Floats:
        """The natural direct effect: `on` sees x go from a to b, while every mediator stays as under a."""
        fit, q = self._supported(Question(x, a, b, on, hold or {}, among))
        if fit is not self:
            return fit.direct_effect(x, a, b, on, hold, among=q.among)
        route, estimand = self.route(x, on, hold), self._direct(q)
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
        return rows_wanted(among, self.n)

    def _total(self, q: Question) -> Estimand:
        return Estimand(
            self.set_to({q.x: [q.a, q.b], **q.hold}), weights=(-1, 1), rows=self.rows_among(q.x, q.among)
        )

    def _direct(self, q: Question) -> Estimand:
        last_step = self.set_to({q.x: [q.a, q.b]})
        return replace(self._total(q), settings=self.set_to({q.x: q.a, **q.hold}), last_step=last_step)

    def _estimate(self, route: Route, estimand: Estimand) -> Floats:
        return estimand.combined(
            self._averages(route.equations, estimand), [*route.equations.values()][-1].outcome
        )

    def _averages(self, equations: Equations, estimand: Estimand) -> Floats:
        return average(equations, estimand, _draws_for(equations), FOR_AN_EFFECT[1], self.seed)

    def curve(
        self, x: str, values: Iterable[Setting], on: str, hold: Held = None, *, among: Among = None
    ) -> Curve:
        equations = self._for_groups(x, among).route(x, on, hold).equations
        settings = self.set_to({x: list(values), **(hold or {})})
        draws, people = FOR_A_CURVE
        estimand = Estimand(settings, rows=self.rows_among(x, among))
        mean = average(equations, estimand, DRAWS if is_exact(equations) else draws, people, self.seed)
        individual = np.broadcast_to(new_individuals(self, equations, estimand), (DRAWS, mean.shape[1]))
        return Curve(equations[on].outcome.to_own(mean), equations[on].outcome.to_own(individual))

    def counterfactual(self, row: object, x: str, value: Setting, on: str, hold: Held = None) -> Floats:
        """Draws of what `on` would have been for the row with this index label, keeping its residuals."""
        return row_counterfactual(self, lambda: self.data, row, x, value, on=on, hold=hold)


def _fewest_draws(equations: Equations) -> int:
    return min((len(fit.sample) for fit in equations.values()), default=DRAWS)


def _draws_for(equations: Equations) -> int:
    return _fewest_draws(equations) if is_exact(equations) else FOR_AN_EFFECT[0]


def has_ratio(fit: RegressionFit) -> bool:
    return fit.family.is_probability or fit.family.link.is_log
