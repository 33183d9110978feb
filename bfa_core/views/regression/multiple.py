"""The answer of the Multiple Regression page."""

from collections.abc import Mapping
from dataclasses import dataclass

from bfa_core.arrays import Floats
from bfa_core.fits.regression.comparison import comparable_effects
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.views.parts import Columns, Control, Figure, Part, Parts, words
from bfa_core.views.regression.contrasts import averaging_sentence
from bfa_core.views.regression.figures import adjusted_for, line_figure, means_figure, prior_figure
from bfa_core.views.regression.forest import forest, summary_sentence
from bfa_core.views.regression.quantities import family_hint
from bfa_core.views.regression.sentences import (
    answer_sentences,
    fit_sentence,
    held_sentence,
    interaction_sentences,
    predictor_sentence,
)
from bfa_core.views.regression.stacked import stacked_picture
from bfa_core.views.regression.subject import Regressed, beside_prior
from bfa_core.views.view import Context
from bfa_core.wording import mention, phrase
from bfa_core.work.declared import LESSON, PLOTTED, SPLIT
from bfa_core.work.names import Names
from bfa_core.work.setting import declare_choice

MAX_IN_TITLE = 4
MAX_TOLD_ONE_BY_ONE = 2
POINTS = declare_choice(
    "regression.points",
    {"adjusted": "Adjusted", "raw": "Raw"},
    label="Points",
    help="Adjusted points are moved to where the other predictors, and any units, are average.",
)


@dataclass(frozen=True, eq=False)
class MultipleRegression(Regressed):
    @property
    def title(self) -> str:
        count = len(self.fit.predictors)
        on = f"{count} predictors" if count > MAX_IN_TITLE else mention(self.fit.formula)
        return phrase(f"Regression of {mention(self.fit.outcome.name)} on {on}")

    @property
    def has_many(self) -> bool:
        return len(self.fit.predictors) > MAX_TOLD_ONE_BY_ONE

    def results(self, refit: RegressionFit, names: Names) -> Mapping[str, Floats]:
        return {names.terms(name): one for name, one in comparable_effects(refit, own_units=True).items()}

    @property
    def results_note(self) -> str:
        scale = self.fit.family.link.scale
        curves = " A curve's slope is its overall trend, which can be 0 for a U." * bool(
            self.fit.clear_curves
        )
        return f"Slopes, and levels less the average{f', in {scale}' if scale else ''}.{curves}"

    def plotted(self, context: Context) -> Control:
        """Its value is None for all the predictors at once."""
        options = [*[None] * self.has_many, *self.fit.predictors]
        return context.one(PLOTTED, options, nothing="all predictors")

    def prior_predictor(self, context: Context) -> str | None:
        return self.plotted(context).value or super().prior_predictor(context)

    def is_teaching(self, context: Context) -> bool:
        return self.allowed.is_textbook or context.settings[LESSON] is not None

    def answer(self, context: Context) -> Parts:
        fit, interval, names = self.fit, context.interval, context.names
        if not self.has_many:
            yield words("answer", *answer_sentences(fit, interval, names), fit_sentence(fit, interval, names))
        else:
            # A report gives each predictor's sentence with its plot.
            summary, interacting = summary_sentence(fit, self.effects(context), interval, names)
            name = None if context.for_report else self.plotted(context).value or interacting
            summary += f" {fit_sentence(fit, interval, names)}"
            yield words("answer", summary, name and self._sentences_of(name, context))
        # With only two values, a slope and a category say the same.
        if coded := [
            name for name, one in fit.numerics.items() if name in context.data.coded and not one.two_valued
        ]:
            advice = "If such numbers are codes for groups, say so under Options."
            yield words("hint", f"Taken as amounts: {names.listed(coded)}. {advice}")
        yield words("hint", family_hint(fit, names))

    def _sentences_of(self, name: str, context: Context) -> str:
        told = self.fit, context.interval, context.names
        own = predictor_sentence(self.fit, name, context.interval, context.names)
        return " ".join([own, *interaction_sentences(*told, of=name)])

    def picture(self, context: Context) -> Parts:
        plotted, fit = self.plotted(context), self.fit
        if context.for_report:
            for name in context.each(plotted):
                yield words("plain", name and self.has_many and self._sentences_of(name, context))
                yield from filter(None, [self._against(name, context)[0] if name else self._forest(context)])
            return
        overview = None if plotted.value else self._forest(context)
        name = plotted.value or next(iter(fit.predictors))
        result, controls = (overview, []) if overview else self._against(name, context)
        main: Part = result
        if self.is_teaching(context):
            before = Figure("lines from the prior", prior_figure(fit, name, context.names))
            main = Columns([[result], [before]], (8, 5))
        menu = [plotted] if len(fit.predictors) > 1 else []
        note = words("hint", f"{result.caption} {context.names(fit.rows)}".strip())
        yield from beside_prior([main, note], [*menu, *controls], is_drawn=self.is_teaching(context))

    def _forest(self, context: Context) -> Figure | None:
        drawn = forest(self.fit, self.effects(context), context.interval, context.names)
        return drawn and Figure("each predictor's effect", *drawn)

    def _against(self, name: str, context: Context) -> tuple[Figure, list[Part]]:
        """The outcome against one predictor, and the controls that apply to that plot."""
        fit, interval, names, name_rows = self.fit, context.interval, context.names, context.data.name_rows
        split = context.one(SPLIT, fit.partners(name) if name in fit.numerics else [])
        controls: list[Part] = [split] if len(split.choice.options) > 1 else []
        if fit.outcome.levels and not split.value:
            title, (figure, held) = "the fitted probabilities", stacked_picture(fit, name, {}, names)
        elif name in fit.numerics:
            points = context.switch(POINTS)
            controls += [points] if adjusted_for(fit, [name, split.value]) else []
            held = held_sentence(fit, [name, split.value], names, raw := points.value == "raw")
            title = "the fitted line"
            figure = line_figure(fit, name, split.value, interval, name_rows, raw=raw, names=names)
        else:
            title, held = f"the fitted {fit.family.quantities}", averaging_sentence(fit, name, {}, names)
            figure = means_figure(fit, name, fit.level_means(name), interval, name_rows, names=names)
        what = f"{names.outcome(fit.outcome)} against {names(name)}. " * context.for_report
        return Figure(title, figure, f"{what}{held}"), controls
