"""The answer of the Categorical page with no category: one sample, or paired differences, against a value."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.intake import Derive
from bfa_core.plots.panels import one_above_another
from bfa_core.plots.posterior import DENSITY_AXIS, density_traces
from bfa_core.plots.theme import Plot, axis, figure, points, rows_to_draw, thinning_note, zero_line
from bfa_core.views.changes import Change
from bfa_core.views.numbers import Estimate, plain
from bfa_core.views.parts import Figure, Parts, words
from bfa_core.views.regression.classical import one_sample_note
from bfa_core.views.regression.evidence import single_factor_sentence
from bfa_core.views.regression.quantities import capitalised, family_hint, quantity
from bfa_core.views.regression.subject import Regressed, beside_prior
from bfa_core.views.regression.units import size_of
from bfa_core.views.view import Context
from bfa_core.wording import mention, phrase
from bfa_core.work.names import Names, Unit


@dataclass(frozen=True, eq=False)
class OneSample(Regressed):
    value: float

    @property
    def title(self) -> str:
        return phrase(f"The {self.fit.family.quantity} of {mention(self.fit.outcome.name)}")

    @property
    def tested_value(self) -> float:
        return self.value

    @property
    def pair(self) -> tuple[str, ...]:
        """The two columns, where the outcome is their difference."""
        return next((one.columns for one in self.steps if isinstance(one, Derive)), ())

    def results(self, refit: RegressionFit, names: Names) -> Mapping[str, Floats]:
        return {names(self.title): refit.mean_at({})[:, 0]}

    def answer(self, context: Context) -> Parts:
        yield words("answer", self._sentence(context))
        classical = one_sample_note(self.fit, self.value, context.names)
        yield words("note", f"{single_factor_sentence(self, context)} {classical}".strip())
        yield words("hint", family_hint(self.fit, context.names))

    def _units(self, context: Context) -> tuple[Unit, Unit]:
        """Of the mean, and of its distance from the value."""
        names = context.names
        if not self.pair:
            return names.unit(self.fit.outcome), names.change(self.fit.outcome)
        first, second = map(names.change, self.pair)
        return (first, first) if first == second else (Unit(), Unit())

    def _sentence(self, context: Context) -> str:
        fit, interval, names = self.fit, context.interval, context.names
        draws, (unit, gap_unit) = fit.mean_at({})[:, 0], self._units(context)
        gap, value = Change.of(draws - self.value, interval, gap_unit), unit(plain(self.value, 6))
        if self.pair:
            text = self._paired_sentence(Change.of(draws, interval, unit), context)
            against = f" The difference was {gap.hedged} than {value} ({gap.span})." if self.value else ""
        else:
            mean = Estimate.of(draws, interval).with_interval(interval, unit=unit)
            text = f"{capitalised(quantity(fit, names))} was {mean}."
            against = f" That is {gap.hedged} than {value} ({gap.span})." if self.value else ""
        than = "" if self.pair and not self.value else f" than {value}"
        size = size_of(fit, names) + (" pairs" if self.pair and not fit.clusters else "")
        text += f"{against} {gap.certainty_of(than)}; {size}."
        if not fit.family.spread:
            return text
        standard = Change.of((draws - self.value) / fit.spread_at({})[:, 0], interval, min_decimals=2)
        of = "the differences" if self.pair else "individuals"
        return f"{text} In {fit.family.spread}s of {of}, it was {standard.with_span}."

    def _paired_sentence(self, change: Change, context: Context) -> str:
        """Only the difference is modelled, so each column's own level is as observed."""
        (first, second), names = self.pair, context.names
        rows = context.data.frame.loc[self.fit.rows.used, [first, second]].astype(float)
        is_robust = self.fit.family.has_heavy_tails
        seen = rows.median() if is_robust else rows.mean()
        unit = names.unit(first) if names.unit(first) == names.unit(second) else Unit()
        return (
            f"{'Typically' if is_robust else 'On average'}, {names(first)} was {change.hedged} than "
            f"{names(second)} {change.bracket}, with observed {'medians' if is_robust else 'means'} of "
            f"{change.pair(seen[first], seen[second], unit)}."
        )

    def picture(self, context: Context) -> Parts:
        caption = "The dotted line is the value that it is compared with."
        drawn = Figure("the posterior against the value", self._figure(context), caption)
        note = words("hint", f"{caption} {context.names(self.fit.rows)}")
        yield from beside_prior([drawn, note])

    def _figure(self, context: Context) -> Plot:
        fit, names, unit = self.fit, context.names, self._units(context)[0]
        outcome = " minus ".join(map(names, self.pair)) or names.outcome(fit.outcome)
        title = capitalised(quantity(fit, names).replace(names.outcome(fit.outcome), outcome))
        reference = [zero_line() | {"x0": self.value, "x1": self.value}]
        traces = density_traces({"Plausible values": fit.mean_at({})[:, 0]}, context.interval)
        x_axis = axis(unit.titled(title))
        posterior = figure(traces, height=230, xaxis=x_axis, yaxis=DENSITY_AXIS, shapes=reference)
        if fit.family.is_probability:  # its rows are noughts and ones
            return posterior
        shown = fit.rows.whole_among(rows_to_draw(fit.outcome.values))
        heights = np.random.default_rng(0).uniform(0.15, 0.85, len(shown))
        dots = points(fit.outcome.values[shown], heights, context.data.name_rows(fit.rows.used[shown]))
        data = figure(
            [
                dots
                | {"name": "Data", "showlegend": True, "hovertemplate": "%{text}<br>%{x:.5~g}<extra></extra>"}
            ],
            height=140,
            xaxis=axis(unit.titled(outcome)),
            yaxis={"visible": False, "range": [0, 1], "fixedrange": True},
            shapes=reference,
            title=thinning_note(len(shown), fit.n),
        )
        return one_above_another(posterior, data)
