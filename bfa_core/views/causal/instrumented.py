"""A what-if that only an instrument can answer."""

from dataclasses import dataclass, replace

from bfa_core.arrays import Floats
from bfa_core.causal import reliance
from bfa_core.fits.causal.fit import Question
from bfa_core.fits.causal.instrument import WEAK_BELOW, InstrumentFit
from bfa_core.models.variables import Numeric
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.views.causal.sentences import effect_name, setting_clause
from bfa_core.views.causal.subject import Graph, diagram_for_report
from bfa_core.views.changes import Change
from bfa_core.views.numbers import plain
from bfa_core.views.parts import Figure, Parts, words
from bfa_core.views.regression.quantities import quantity
from bfa_core.views.regression.subject import allowed_by
from bfa_core.views.regression.units import size_clause
from bfa_core.views.view import Allowed, Analysis, Context
from bfa_core.wording import listed

VERY_STRONG = 10_000  # an F statistic


@dataclass(frozen=True, eq=False)
class Instrumented(Graph, Analysis):
    fit: InstrumentFit
    question: Question

    @property
    def effect(self) -> Floats:
        return self.fit.effect(self.question.a, self.question.b)

    @property
    def relies_on(self) -> reliance.Reliance:
        return reliance.on_instruments(self.question.x, self.question.y, self.fit.instruments)

    @property
    def title(self) -> str:
        return f"The effect of {self.question.x} on {self.question.y}"

    @property
    def allowed(self) -> Allowed:
        return allowed_by([self.fit.baseline])

    @property
    def names(self) -> str:
        return listed([one.name for one in self.fit.instruments], most=4)

    @property
    def measured(self) -> str:
        baseline = self.fit.baseline
        return quantity(baseline) if baseline.family.link.scale else f"mean {baseline.outcome.name}"

    def drawn(self) -> InstrumentFit:
        return replace(self.fit, draws=self.fit.draws.assign(**{effect_name(self.question): self.effect}))

    def script(self, context: Context, data_file: str) -> str:
        return self.fit.script(data_file, interval=context.interval, ends=(self.question.a, self.question.b))

    def answer(self, context: Context) -> Parts:
        q, fit = self.question, self.fit
        if q.a == q.b:
            yield words("answer", f"Choose two different values of {q.x}.")
            return
        change = Change.of(self.effect, context.interval, context.names.change(fit.baseline.outcome))
        kind = "an instrument" if len(fit.instruments) == 1 else "instruments"
        weak = f" But {q.x} hardly follows {self.names}, so the data say little." if fit.is_weak else ""
        yield words(
            "answer",
            f"No adjustment removes the hidden confounding, so this uses {self.names} as {kind}.{weak} "
            f"{setting_clause(q, context.names)} would {change.made_in(self.measured)} "
            f"{change.bracket}. {change.certainty}; "
            f"{size_clause(fit.n, fit.baseline.groupings, context.names)}.",
        )
        yield words("note", context.data.units_sentence([q.x, q.y]))

    def picture(self, context: Context) -> Parts:
        if self.question.a != self.question.b:
            figure = coefficient_figure(
                {"Effect": self.effect}, context.interval, f"Change in {self.measured}"
            )
            yield Figure("the effect, from the instrument", figure)
        yield words("plain", self.assumptions, self.strength)
        yield words("note", self.fit.rows)
        if context.for_report:
            yield from diagram_for_report(self)

    @property
    def assumptions(self) -> str:
        q, cause, given = self.question, self.fit.cause, self.fit.instruments[0].given
        within = f", given {listed(given)}," if given else ""
        straight = ", and is a straight line" if isinstance(cause, Numeric) and not cause.two_valued else ""
        return (
            f"This assumes that {self.names}{within} can reach {q.y} only through {q.x}, and has no cause in "
            f"common with {q.y}. The data cannot check that. The effect is for the rows whose {q.x} it "
            f"moves, if it moves none the opposite way{straight}."
        )

    @property
    def strength(self) -> str:
        size = f"> {VERY_STRONG:,}" if self.fit.strength > VERY_STRONG else f"= {plain(self.fit.strength, 2)}"
        verdict = "weak, so the prior shapes the interval" if self.fit.is_weak else "strong enough"
        return f"Its link to {self.question.x} is {verdict} (F {size}; under {WEAK_BELOW} is weak)."

    def methods(self, context: Context) -> str:
        return (
            f"We assumed the causal graph shown in this report, and used {self.names} to instrument "
            f"{self.question.x}. {self.fit.rows} {self.assumptions} The slope's likelihood came from the "
            "Anderson-Rubin statistic, with a covariance robust to unequal spread and to any grouping of "
            "the rows, tempered by 1 - 1/F. The standardised slope had a Normal(0, 2.5) prior. "
            f"{self.strength} The seed was {self.fit.seed}."
        )
