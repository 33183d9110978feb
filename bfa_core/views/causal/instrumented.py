"""A what-if that only an instrument can answer."""

from collections.abc import Sequence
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
from bfa_core.wording import listed, mention, phrase
from bfa_core.work.names import Names

VERY_STRONG = 10_000  # an F statistic


@dataclass(frozen=True, eq=False)
class Instrumented(Graph, Analysis):
    fit: InstrumentFit
    question: Question

    @property
    def about(self) -> Sequence[str]:
        return [self.question.x, self.question.y]

    @property
    def effect(self) -> Floats:
        return self.fit.effect(self.question.a, self.question.b)

    @property
    def relies_on(self) -> reliance.Reliance:
        return reliance.on_instruments(self.question.x, self.question.y, self.fit.instruments)

    @property
    def title(self) -> str:
        return phrase(f"The effect of {mention(self.question.x)} on {mention(self.question.y)}")

    @property
    def allowed(self) -> Allowed:
        return allowed_by([self.fit.baseline])

    @property
    def instruments(self) -> str:
        return phrase(listed([mention(one.name) for one in self.fit.instruments], most=4))

    def measured(self, names: Names) -> str:
        baseline = self.fit.baseline
        return (
            quantity(baseline, names)
            if baseline.family.link.scale
            else f"mean {names.outcome(baseline.outcome)}"
        )

    def drawn(self) -> InstrumentFit:
        return replace(self.fit, draws=self.fit.draws.assign(**{effect_name(self.question): self.effect}))

    def script(self, context: Context, data_file: str) -> str:
        return self.fit.script(data_file, interval=context.interval, ends=(self.question.a, self.question.b))

    def answer(self, context: Context) -> Parts:
        q, fit, names = self.question, self.fit, context.names
        if q.a == q.b:
            yield words("answer", f"Choose two different values of {names(q.x)}.")
            return
        change = Change.of(self.effect, context.interval, names.change(fit.baseline.outcome))
        kind = "an instrument" if len(fit.instruments) == 1 else "instruments"
        weak = (
            f" But {names(q.x)} hardly follows {names(self.instruments)}, so the data say little."
            if fit.is_weak
            else ""
        )
        yield words(
            "answer",
            f"No adjustment removes the hidden confounding, so this uses {names(self.instruments)} as "
            f"{kind}.{weak} {setting_clause(q, names)} would {change.made_in(self.measured(names))} "
            f"{change.bracket}. {change.certainty}; {size_clause(fit.n, fit.baseline.groupings, names)}.",
        )

    def picture(self, context: Context) -> Parts:
        names = context.names
        if self.question.a != self.question.b:
            title = names.change(self.fit.baseline.outcome).titled(f"Change in {self.measured(names)}")
            figure = coefficient_figure({"Effect": self.effect}, context.interval, title)
            yield Figure("the effect, from the instrument", figure)
        yield words("plain", names(self.assumptions), names(self.strength))
        yield words("note", names(self.fit.rows))
        if context.for_report:
            yield from diagram_for_report(self, names)

    @property
    def assumptions(self) -> str:
        q, cause, given = self.question, self.fit.cause, self.fit.instruments[0].given
        within = f", given {listed(map(mention, given))}," if given else ""
        straight = ", and is a straight line" if isinstance(cause, Numeric) and not cause.two_valued else ""
        return phrase(
            f"This assumes that {mention(self.instruments)}{within} can reach {mention(q.y)} only through "
            f"{mention(q.x)}, and has no cause in common with {mention(q.y)}. The data cannot check that. "
            f"The effect is for the rows whose {mention(q.x)} it moves, if it moves none the opposite "
            f"way{straight}."
        )

    @property
    def strength(self) -> str:
        size = f"> {VERY_STRONG:,}" if self.fit.strength > VERY_STRONG else f"= {plain(self.fit.strength, 2)}"
        verdict = "weak, so the prior shapes the interval" if self.fit.is_weak else "strong enough"
        return phrase(
            f"Its link to {mention(self.question.x)} is {verdict} (F {size}; under {WEAK_BELOW} is weak)."
        )

    def methods(self, context: Context) -> str:
        names = context.names
        return (
            f"We assumed the causal graph shown in this report, and used {names(self.instruments)} to "
            f"instrument {names(self.question.x)}. {names(self.fit.rows)} {names(self.assumptions)} The "
            "slope's likelihood came from the Anderson-Rubin statistic, with a covariance robust to "
            "unequal spread and to any grouping of the rows, tempered by 1 - 1/F. The standardised slope "
            f"had a Normal(0, 2.5) prior. {names(self.strength)} The seed was {self.fit.seed}."
        )
