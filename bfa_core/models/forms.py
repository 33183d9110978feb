"""How far a model may depart from straight lines, separate effects and one spread."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from bfa_core.errors import InputError, require_one_of

AUTO, STRAIGHT, QUADRATIC, SMOOTH = CURVES = ("auto", "straight", "quadratic", "smooth")

type CurveChoice = str | Sequence[str] | Mapping[str, str] | Forms | None


@dataclass(frozen=True)
class Focus:
    """What a what-if asks of one of its equations, beyond what the equation's own data clearly show."""

    # Even a weak sign of an interaction with one of these counts, as it would bias the answer.
    moved: tuple[str, ...] = ()
    # What shapes the cause confounds the answer, however faint it is in this outcome. Each has its strength.
    carried: tuple[tuple[tuple[str, ...], float], ...] = ()
    # The effect is asked for by these, so their interactions with what is moved must not shrink away.
    by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Forms:
    """What is stated always holds. The rest is added where the data call for it, if that is allowed."""

    curves: tuple[tuple[str, str], ...] = ()  # a predictor with its form
    spread_by: tuple[str, ...] = ()  # the numbers that the spread depends on
    finds_curves: bool = True
    finds_spread: bool = True
    finds_interactions: bool = True  # only a DAG's equations look for them
    focus: Focus = Focus()

    @classmethod
    def of(cls, curves: CurveChoice) -> "Forms":
        if isinstance(curves, Forms):
            return curves
        if isinstance(curves, str):
            return cls() if curves == AUTO else cls.of([curves])
        if isinstance(curves, Mapping):
            for form in curves.values():
                require_one_of("A curve", form, CURVES)
            return cls(tuple((name, form) for name, form in curves.items() if form != AUTO))
        if curves is not None and not isinstance(curves, Iterable):
            raise InputError(f'The curves must be "auto" or a list of predictors, not {curves!r}.')
        return cls(tuple((name, SMOOTH) for name in (() if curves is None else curves)), finds_curves=False)

    @property
    def share_of_chance(self) -> float:
        """A what-if rests on several equations, so each may be wrong by chance less often."""
        return 0.5 if self.finds_interactions else 1.0

    def form_of(self, name: str) -> str:
        return dict(self.curves).get(name, AUTO if self.finds_curves else STRAIGHT)

    def as_stated(self) -> Self:
        return replace(self, finds_curves=False, finds_spread=False, finds_interactions=False)

    def require_among(self, predictors: Sequence[str]) -> None:
        for name in (*(name for name, _ in self.curves), *self.spread_by):
            if name not in predictors:
                raise InputError(f"“{name}” is given a curve or a spread, but is not a numeric predictor.")


PLAIN = Forms().as_stated()
