"""The answer of the Multiple Regression page."""

from collections.abc import Mapping
from dataclasses import dataclass

from bfa_core.arrays import Floats
from bfa_core.fits.regression.comparison import comparable_effects
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.views.parts import Columns, Figure, Folded, Part, Parts, Slot, words
from bfa_core.views.regression.contrasts import averaging_sentence
from bfa_core.views.regression.figures import adjusted_for, line_figure, means_figure, prior_figure
from bfa_core.views.regression.quantities import family_suggestion
from bfa_core.views.regression.sentences import answer_sentences, fit_sentence, held_sentence, method_sentence
from bfa_core.views.regression.stacked import stacked_picture
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.view import Context
from bfa_core.wording import listed
from bfa_core.work.declared import PLOTTED, SPLIT
from bfa_core.work.setting import declare_choice

SENTENCES_SHOWN = 5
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
        return f"Regression of {self.fit.outcome.name} on {self.fit.formula}"

    def results(self, refit: RegressionFit) -> Mapping[str, Floats]:
        return comparable_effects(refit, own_units=True)

    @property
    def results_note(self) -> str:
        scale = self.fit.family.link.scale
        curves = " A curve's slope is its overall trend, which can be 0 for a U." * bool(
            self.fit.clear_curves
        )
        return f"Slopes, and levels less the average{f', in {scale}' if scale else ''}.{curves}"

    def answer(self, context: Context) -> Parts:
        fit, sentences = self.fit, answer_sentences(self.fit, context.interval)
        shown = len(sentences) if context.for_report else SENTENCES_SHOWN
        yield words("answer", *sentences[:shown], fit_sentence(fit, context.interval))
        if rest := sentences[shown:]:
            yield Folded(f"{len(rest)} more", [words("answer", *rest)])
        # With only two values, a slope and a category say the same.
        if coded := [
            name for name, one in fit.numerics.items() if name in context.data.coded and not one.two_valued
        ]:
            advice = "If such numbers are codes for groups, say so under Options."
            yield words("hint", f"Taken as amounts: {listed(coded)}. {advice}")
        yield words("note", context.data.units_sentence([self.request.y, *fit.numerics]))
        yield words("hint", family_suggestion(fit))

    def picture(self, context: Context) -> Parts:
        fit, interval, name_rows = self.fit, context.interval, context.data.name_rows
        plotted = context.one(PLOTTED, list(fit.predictors))
        for name in context.each(plotted):
            split = context.one(SPLIT, fit.partners(name) if name in fit.numerics else [])
            controls: list[Part] = [plotted, split] if len(split.choice.options) > 1 else [plotted]
            if fit.outcome.levels and not split.value:
                title, (figure, held) = "the fitted probabilities", stacked_picture(fit, name)
            elif name in fit.numerics:
                points = context.switch(POINTS)
                controls += [points] if adjusted_for(fit, [name, split.value]) else []
                held = held_sentence(fit, [name, split.value], raw := points.value == "raw")
                title, figure = (
                    "the fitted line",
                    line_figure(fit, name, split.value, interval, name_rows, raw=raw),
                )
            else:
                held = averaging_sentence(fit, name, {})
                title, figure = (
                    f"the fitted {fit.family.quantities}",
                    means_figure(fit, name, fit.level_means(name), interval, name_rows),
                )
            after = Figure(title, figure, f"{fit.outcome.name} against {name}. {held}")
            if context.for_report:
                yield after
                continue
            before = Figure("lines from the prior", prior_figure(fit, name))
            yield Columns([[*controls, Slot("prior")], [before], [after]], (5, 7, 11))
            both = "The first plot has lines that the prior finds plausible, and the second the posterior."
            yield words("note", f"{both} {held} {method_sentence(fit)}")
        yield Slot("notices")
