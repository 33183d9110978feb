"""The answer of the Categorical page with no category: one sample, or paired differences, against a value."""

from collections.abc import Mapping
from dataclasses import dataclass

import plotly.graph_objects as go

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.plots.posterior import DENSITY_AXIS, density_traces
from bfa_core.plots.theme import (
    axis,
    figure,
    zero_line,
)
from bfa_core.views.numbers import Estimate, plain, probability
from bfa_core.views.parts import Columns, Figure, Part, Parts, Slot, words
from bfa_core.views.regression.checks import replicates_figure
from bfa_core.views.regression.evidence import single_factor_sentence
from bfa_core.views.regression.quantities import capitalised, classical_sentence, family_suggestion, quantity
from bfa_core.views.regression.sentences import method_sentence
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.regression.units import no_classical_test, size_of
from bfa_core.views.view import Context


@dataclass(frozen=True, eq=False)
class OneSample(Regressed):
    value: float

    @property
    def title(self) -> str:
        return capitalised(quantity(self.fit))

    @property
    def tested_value(self) -> float:
        return self.value

    def results(self, refit: RegressionFit) -> Mapping[str, Floats]:
        return {self.title: refit.mean_at({})[:, 0]}

    def answer(self, context: Context) -> Parts:
        yield words("answer", one_sample_sentence(self.fit, self.value, context.interval))
        test = self.fit.classical(self.value)
        classical = classical_sentence(test) if test else no_classical_test(self.fit)
        yield words("note", f"{single_factor_sentence(self, context)} {classical}".strip())
        yield words("hint", family_suggestion(self.fit))

    def picture(self, context: Context) -> Parts:
        posterior = one_sample_figure(self.fit, self.value, context.interval)
        caption = "The posterior. The dotted line is the value that it is compared with."
        left: list[Part] = [Figure("the posterior against the value", posterior, caption), Slot("prior")]
        data = Figure("the data against the model", replicates_figure(self.fit))
        yield Columns([left, [data, words("note", method_sentence(self.fit))]])
        yield Slot("notices")


def one_sample_sentence(fit: RegressionFit, value: float, interval: Interval) -> str:
    draws = fit.mean_at({})[:, 0]
    text = (
        f"{capitalised(quantity(fit))} is {Estimate.of(draws, interval).with_interval(interval)}. The "
        "probability that it is above "
        f"{plain(value, 6)} is {probability((draws > value).mean())}; {size_of(fit)}."
    )
    if not fit.family.spread:
        return text
    size = Estimate.of((draws - value) / fit.spread_at({})[:, 0], interval, 2)
    return f"{text} In {fit.family.spread}s of individuals, the difference is {size.with_interval(interval)}."


def one_sample_figure(fit: RegressionFit, value: float, interval: Interval) -> go.Figure:
    traces = density_traces({"Posterior": fit.mean_at({})[:, 0]}, interval)
    x_axis, reference = axis(capitalised(quantity(fit))), zero_line() | {"x0": value, "x1": value}
    return figure(traces, height=250, xaxis=x_axis, yaxis=DENSITY_AXIS, shapes=[reference])
