"""Which equations answer a what-if: the DAG's own, one adjusted regression, or the front door's."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from bfa_core.causal import Dag
from bfa_core.causal.identification import FrontDoor, is_unconfounded
from bfa_core.errors import InputError, is_number
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.columns import Rows
from bfa_core.models.families.ordinal import Ordinal
from bfa_core.models.families.unordered import Unordered
from bfa_core.models.forms import Focus
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.models.pooling import usable_units
from bfa_core.models.terms.departures import Shrunk
from bfa_core.models.variables import Category, Column, Numeric, Setting, Values, Variables
from bfa_core.wording import mention, phrase, quoted

type Held = Mapping[str, Setting] | None


class NotIdentified(InputError):
    """Under this DAG, no regression on observed variables gives the effect."""


@dataclass(frozen=True, eq=False)
class Route:
    """The equations that lead from an intervention to one outcome, causes first."""

    equations: Mapping[str, RegressionFit]
    # Set where the DAG's own equations cannot be used, and one adjusted regression stands in for them.
    adjusted_for: tuple[str, ...] | None = None
    front_door: FrontDoor | None = None  # set too if the stand-ins go through its mediators
    reason: str = ""  # why the DAG's own equations cannot be used


@dataclass(frozen=True, eq=False, repr=False)
class DagEquations:
    """`equations` holds only nodes whose regression on their parents is free of unobserved confounding."""

    dag: Dag
    variables: Variables
    equations: Mapping[str, RegressionFit]
    seed: int
    _regress: Callable[[str, tuple[str, ...], Focus, bool], RegressionFit]  # True for a node's own equation
    unfitted: Mapping[str, str] = field(default_factory=dict)  # why a node's equation was refused
    _stand_ins: frozenset[str] = frozenset()  # nodes whose entry in `equations` is not their own
    _moderators: tuple[str, ...] = ()  # what the effect is asked for by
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
        if several := [name for name, one in self.set_to(hold or {}).items() if one.shape[-1] > 1]:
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
        reason = self._why_no_equation(
            next(one for one in self.dag.order if one in moved and not self.is_own(one))
        )
        if hold:
            needs = "Holding other variables fixed needs an equation for every step to the outcome."
            raise NotIdentified(phrase(f"{needs} {mention(reason)} Hold nothing to get the total effect."))
        if not self.dag.adjustment_sets(x, on, limit=1) and (door := self.dag.front_door(x, on)):
            return self._front_door_route(x, on, door)
        return replace(self._adjusted_route(x, on, "total"), reason=reason)

    def _why_no_equation(self, name: str) -> str:
        if name in self.unfitted:
            return phrase(f"{quoted(mention(name))} has no equation. {self.unfitted[name]}")
        if name in self.dag.latent:
            return phrase(f"{quoted(mention(name))} is unobserved.")
        if can_be_modelled(self.column(name)) and not is_unconfounded(self.dag, name):
            return phrase(f"A hidden cause would bias the equation of {quoted(mention(name))}.")
        return phrase(f"{quoted(mention(name))} has several labels, and no equation.")

    def _front_door_route(self, x: str, on: str, door: FrontDoor) -> Route:
        if isinstance(self.rows, ImputedRows) and x in self.rows.filled:
            raise InputError(
                f"The front door needs {quoted(x)} as it was observed. Filter out the rows that lack it."
            )
        equations: dict[str, RegressionFit] = {}
        for name in (*door.mediators, on):
            if not can_be_modelled(self.column(name)):
                why = mention(self._why_no_equation(name))
                raise NotIdentified(phrase(f"The front door could identify this effect. But {why}"))
            predictors = (*equations, as_observed(x) if name == on else x, *door.given)
            equations[name] = self._refit(name, predictors, self._focus(predictors, {x, *equations}), False)
        return self._checked(Route(equations, door.given, door), [x])

    def _adjusted_route(self, x: str, on: str, effect: str) -> Route:
        sets = self.dag.adjustment_sets(x, on, effect, limit=1)
        of = f"effect of “{mention(x)}” on “{mention(on)}”"
        if not sets and effect == "total" and (found := self.dag.instruments(x, on)):
            raise NotIdentified(
                phrase(
                    f"Only the instrument {quoted(mention(found[0].name))} identifies the {of}. It gives one "
                    "total effect, with nothing held and no choice of rows."
                )
            )
        if not sets:
            raise NotIdentified(
                phrase(
                    f"The data cannot identify the {effect} {of} here: under this DAG, no set of observed "
                    "variables removes the unobserved confounding"
                    + (", and there is no instrument or front door." if effect == "total" else ".")
                )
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
        by = tuple(name for name in self._moderators if name in predictors and name not in moved)
        return Focus(moved, tuple(carried), by) if forms.finds_curves or forms.finds_interactions else Focus()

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

    def along(self, route: Route) -> Self:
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

    def set_to(self, settings: Mapping[str, Setting]) -> Values:
        for name, setting in settings.items():
            given = setting if isinstance(setting, list) else [setting]
            if isinstance(self.column(name), Numeric) and not all(map(is_number, given)):
                raise InputError(f"“{name}” must be set to finite numbers, not {setting!r}.")
        return {name: self.column(name).set_to(setting) for name, setting in settings.items()}


def as_observed(name: str) -> str:
    return phrase(f"{mention(name)} (as observed)")


def can_be_modelled(node: Column) -> bool:
    return (
        isinstance(node, Numeric)
        or len(node.levels) <= (Ordinal if node.scale_numbers else Unordered).most_levels
    )
