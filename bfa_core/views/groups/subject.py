"""The answer of the Categorical page: levels of one category, compared."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast, contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.plots import theme
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.plots.panels import one_above_another
from bfa_core.plots.posterior import DENSITY_AXIS, density_traces
from bfa_core.plots.theme import Plot, axis, shaded, zero_line
from bfa_core.views.changes import Change
from bfa_core.views.numbers import Estimate
from bfa_core.views.parts import Figure, Part, Parts, words
from bfa_core.views.regression.classical import contrast_note
from bfa_core.views.regression.contrasts import (
    averaging_sentence,
    extrapolation_notice,
    headline,
    level_notices,
    sides_in_words,
)
from bfa_core.views.regression.evidence import single_factor_sentence
from bfa_core.views.regression.figures import means_figure
from bfa_core.views.regression.quantities import capitalised, family_hint, quantity
from bfa_core.views.regression.stacked import stacked_picture
from bfa_core.views.regression.subject import Regressed, beside_prior
from bfa_core.views.view import Context
from bfa_core.wording import listed, mention, phrase
from bfa_core.work.names import Names

MAX_LEVELS_TOLD = 6
MAX_LEVELS_ABOVE_DIFFERENCE = 6  # in one figure. More would push the difference out of sight

type Sides = tuple[Sequence[str], Sequence[str]]


@dataclass(frozen=True, eq=False)
class Groups(Regressed):
    name: str
    sides: Sequence[Sides]
    conditions: Mapping[str, Setting]
    margin: float | None

    @property
    def about(self) -> Sequence[str]:
        return [self.name, *self.request.modelled]

    @property
    def title(self) -> str:
        return phrase(f"{mention(self.fit.outcome.name)} by {mention(self.name)}")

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

    def results(self, refit: RegressionFit, names: Names) -> Mapping[str, Floats]:
        return {
            one.name: refit.contrast(self.name, one.first, one.second, self.conditions)
            for one in self.contrasts
        }

    @property
    def results_note(self) -> str:
        return f"Differences in {self.fit.family.quantities}."

    def script(self, context: Context, data_file: str) -> str:
        return self.fit.script(data_file, question=self.contrasts, interval=context.interval)

    def prior_predictor(self, context: Context) -> str:
        return self.name

    def answer(self, context: Context) -> Parts:
        interval, names = context.interval, context.names
        if contrasts := self.contrasts:
            yield words("answer", headline(contrasts, len(self.sides), interval, self.margin, names))
            yield words("plain", *self._by_partner(contrasts, interval, names))
            suggestion = "" if context.for_report else family_hint(self.fit, context.names)
            classical = contrast_note(contrasts[0], names) if len(contrasts) == 1 else ""
            yield words(
                "note", " ".join(filter(None, [single_factor_sentence(self, context), classical, suggestion]))
            )
            yield words("notice", extrapolation_notice(contrasts, names))
        else:
            yield words("problem", self._attempts[0])
        yield words("notice", *level_notices(self.fit, self.name, list(self.means.columns), names))

    def _by_partner(self, contrasts: Sequence[Contrast], interval: Interval, names: Names) -> Iterator[str]:
        """A single contrast at each level of a category that it interacts with and is averaged over."""
        one, partners = contrasts[0], self.fit.partners(self.name) if len(self.sides) == 1 else []
        unit = names.change(self.fit.outcome)
        for other in partners:
            if other not in self.fit.categories or isinstance(self.conditions.get(other), str):
                continue
            within = {}
            for level in self.fit.category(other).shown[:MAX_LEVELS_TOLD]:
                with suppress(InputError):
                    within[level] = self.fit.contrast(
                        self.name, one.first, one.second, {**self.conditions, other: level}
                    )
            places = {f"{names(other)} = {level}": draws for level, draws in within.items()}
            told = [f"{Change.of(draws, interval, unit).with_span} for {at}" for at, draws in places.items()]
            sentence = f"It was {listed(told)}."
            if len(within) == 2:
                gap = Estimate.of(np.subtract(*within.values()), interval).with_interval(interval, unit=unit)
                sentence += f" As {one.name}, the first of these minus the second is {gap}."
            if told:
                yield sentence

    def picture(self, context: Context) -> Parts:
        fit, contrasts, names = self.fit, self.contrasts, context.names
        is_joint = bool(contrasts) and len(fit.category(self.name).levels) <= MAX_LEVELS_ABOVE_DIFFERENCE
        title, figure, how = self._groups_figure(
            context, 150 + 25 * len(self.means.columns) if is_joint else 320
        )
        apart: list[Part] = []
        if contrasts:
            differences = contrasts_figure(contrasts, context.interval, self.margin, names)
            if is_joint:
                unnamed = [one | {"showlegend": False} for one in differences["data"]]
                figure = one_above_another(figure, differences | {"data": unnamed})
                how = f"{how} A curve shows which differences are plausible.".strip()
            else:
                apart = [Figure("contrasts", differences, f"Each difference in {fit.family.quantities}.")]
        drawn = Figure(title, figure, f"{capitalised(title)}. {how}")
        yield from self._placed([drawn, *apart, words("hint", f"{how} {names(fit.rows)}".strip())])

    def _placed(self, picture: Sequence[Part]) -> Parts:
        return beside_prior(picture)

    def _groups_figure(self, context: Context, height: int) -> tuple[str, Plot, str]:
        """With its name, and a sentence on how to read it."""
        fit, names = self.fit, context.names
        if fit.outcome.levels:
            return "stacked probabilities", *stacked_picture(fit, self.name, self.conditions, names, height)
        wanted = [level for side in self.sides[0] for level in side] if self.sides else []
        figure = means_figure(
            fit,
            self.name,
            self.means,
            context.interval,
            context.data.name_rows,
            height,
            self.conditions,
            names,
            wanted,
        )
        how = averaging_sentence(fit, self.name, self.conditions, names)
        return f"group {fit.family.quantities} over the data", figure, how


def contrasts_figure(
    contrasts: Sequence[Contrast], interval: Interval, margin: float | None, names: Names
) -> Plot:
    fit, shapes = contrasts[0].fit, [shaded(-margin, margin)] if margin else []
    title = names.change(fit.outcome).titled(f"Difference in {quantity(fit, names).removeprefix('the ')}")
    draws = {contrast.name: contrast.difference for contrast in contrasts}
    if len(draws) > 1:
        return coefficient_figure(draws, interval, title, shapes)
    traces = density_traces(draws, interval)
    sides = sides_in_words(contrasts[0].category, contrasts[0].first, contrasts[0].second, names)
    x_axis = axis(f"{title}: {' minus '.join(sides)}")
    return theme.figure(traces, height=160, xaxis=x_axis, yaxis=DENSITY_AXIS, shapes=[zero_line(), *shapes])
