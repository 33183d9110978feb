"""The answer of the Categorical page: levels of one category, compared."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast, contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.plots.posterior import density_figure
from bfa_core.plots.theme import (
    shaded,
)
from bfa_core.views.numbers import Estimate
from bfa_core.views.parts import Columns, Figure, Part, Parts, Slot, words
from bfa_core.views.regression.contrasts import (
    averaging_sentence,
    extrapolation_notice,
    headline,
    level_notices,
    side_notes,
)
from bfa_core.views.regression.evidence import single_factor_sentence
from bfa_core.views.regression.figures import means_figure
from bfa_core.views.regression.quantities import family_suggestion, quantity
from bfa_core.views.regression.sentences import method_sentence
from bfa_core.views.regression.stacked import stacked_picture
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.view import Context
from bfa_core.wording import listed

MAX_LEVELS_TOLD = 6

type Sides = tuple[Sequence[str], Sequence[str]]


@dataclass(frozen=True, eq=False)
class Groups(Regressed):
    name: str
    sides: Sequence[Sides]
    conditions: Mapping[str, Setting]
    margin: float | None

    @property
    def title(self) -> str:
        return f"{self.fit.outcome.name} by {self.name}"

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.fit.level_means(self.name, self.conditions)

    @cached_property
    def _attempts(self) -> list[Contrast | InputError]:
        attempts: list[Contrast | InputError] = []
        for first, second in self.sides:
            try:
                attempts.append(contrast(self.fit, self.name, first, second, self.conditions))
            except InputError as error:
                attempts.append(error)
        return attempts

    @property
    def contrasts(self) -> list[Contrast]:
        """Those that the data can speak to."""
        return [one for one in self._attempts if isinstance(one, Contrast)]

    def results(self, refit: RegressionFit) -> Mapping[str, Floats]:
        return {
            one.name: refit.contrast(self.name, one.first, one.second, self.conditions)
            for one in self.contrasts
        }

    @property
    def results_note(self) -> str:
        return f"Differences in {self.fit.family.quantities}."

    def script(self, context: Context, data_file: str) -> str:
        return self.fit.script(data_file, question=self.contrasts, interval=context.interval)

    def answer(self, context: Context) -> Parts:
        if contrasts := self.contrasts:
            yield words("answer", headline(contrasts, len(self.sides), context.interval, self.margin))
            yield words("plain", *self._by_partner(contrasts, context.interval))
            suggestion = "" if context.for_report else family_suggestion(self.fit) or ""
            factor, notes = single_factor_sentence(self, context), side_notes(contrasts, context.interval)
            yield words("note", " ".join(filter(None, [factor, notes, suggestion])))
            yield words("notice", extrapolation_notice(contrasts))
        else:
            yield words("problem", self._attempts[0])
        yield words("note", context.data.units_sentence([self.request.y, *self.fit.numerics]))
        yield words("notice", *level_notices(self.fit, self.name, list(self.means.columns)))

    def _by_partner(self, contrasts: Sequence[Contrast], interval: Interval) -> Iterator[str]:
        """A single contrast at each level of a category that it interacts with and is averaged over."""
        one, partners = contrasts[0], self.fit.partners(self.name) if len(self.sides) == 1 else []
        for other in partners:
            if other not in self.fit.categories or isinstance(self.conditions.get(other), str):
                continue
            within = {}
            for level in self.fit.category(other).shown[:MAX_LEVELS_TOLD]:
                with suppress(InputError):
                    within[level] = self.fit.contrast(
                        self.name, one.first, one.second, {**self.conditions, other: level}
                    )
            told = [
                f"{Estimate.of(draws, interval).with_span} for {level}" for level, draws in within.items()
            ]
            sentence = f"By {other}, the difference is {listed(told)}."
            if len(within) == 2:
                gap = Estimate.of(np.subtract(*within.values()), interval).with_interval(interval)
                sentence += f" The first of these minus the second is {gap}."
            if told:
                yield sentence

    def picture(self, context: Context) -> Parts:
        fit, interval = self.fit, context.interval
        if fit.outcome.levels:
            title, (means, how) = "stacked probabilities", stacked_picture(fit, self.name, self.conditions)
        else:
            title, how = (
                f"group {fit.family.quantities} over the data",
                averaging_sentence(fit, self.name, self.conditions),
            )
            means = means_figure(
                fit, self.name, self.means, interval, context.data.name_rows, conditions=self.conditions
            )
        how = f"{how} {method_sentence(fit)}"
        differences: list[Part] = []
        if self.contrasts:
            figure = contrasts_figure(self.contrasts, interval, self.margin)
            caption = f"The posterior of each difference in {fit.family.quantities}."
            differences.append(Figure("contrasts", figure, caption))
        left: list[Part] = [Figure(title, means), words("note", how)]
        # In a column of its own, so that the sliders keep their place if it goes.
        yield Columns([left, [Columns([differences]), Slot("prior"), Slot("notices")]])


def contrasts_figure(contrasts: Sequence[Contrast], interval: Interval, margin: float | None) -> go.Figure:
    title = f"Difference in {quantity(contrasts[0].fit).removeprefix('the ')}"
    draws = {contrast.name: contrast.difference for contrast in contrasts}
    shapes = [shaded(-margin, margin)] if margin else []
    if len(draws) == 1:
        return density_figure(draws, interval, title, 220, shapes)
    return coefficient_figure(draws, interval, title, shapes)
