"""The answer of the Categorical page for several categories: the cells, the terms, then the differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.factorial import MAX_LEVELS_PAIRED, Difference, Factorial
from bfa_core.fits.regression.fit import Asked, RegressionFit
from bfa_core.views.groups.cells import cells_figure, roles
from bfa_core.views.groups.subject import Groups
from bfa_core.views.groups.terms import term_lines
from bfa_core.views.numbers import Estimate, as_table, plain, probability
from bfa_core.views.parts import Figure, Folded, Part, Parts, Table, words
from bfa_core.views.regression.evidence import log_factors
from bfa_core.views.regression.subject import beside_prior
from bfa_core.views.regression.units import size_of
from bfa_core.views.view import Context
from bfa_core.wording import listed, mention, phrase
from bfa_core.work.names import PLAIN_NAMES, Names

MAX_CELLS, MAX_PANELS = 150, 12
MAX_IN_SCRIPT, LINES_SHOWN = 60, 8


def is_design(fit: RegressionFit) -> bool:
    """Whether there are several categories, and few enough cells to draw."""
    if len(fit.categories) < 2 or len((design := Factorial(fit)).counts) > MAX_CELLS:
        return False
    return prod(len(fit.category(name).levels) for name in roles(design)[2:]) <= MAX_PANELS


@dataclass(frozen=True, eq=False)
class Design(Groups):
    @property
    def title(self) -> str:
        return phrase(f"{mention(self.fit.outcome.name)} by {listed(map(mention, self.fit.categories))}")

    @cached_property
    def design(self) -> Factorial:
        return Factorial(self.fit)

    def script(self, context: Context, data_file: str) -> str:
        differences = [*self.design.simple_effects, *self.design.differences_of_differences]
        asked: list[Asked] = [*self.contrasts, *differences[:MAX_IN_SCRIPT]]
        return self.fit.script(data_file, question=asked, interval=context.interval)

    def methods(self, context: Context) -> str:
        return f"{super().methods(context)} {_VERDICTS}"

    def answer(self, context: Context) -> Parts:
        lines = term_lines(self.design, log_factors(self, context), context.interval, context.names)
        shown = len(lines) if context.for_report else LINES_SHOWN
        *first, last = lines[:shown]
        yield words("answer", *first, f"{last} In all, {size_of(self.fit, context.names)}.")
        if rest := lines[shown:]:
            yield Folded(f"{len(rest)} more", [words("answer", *rest)])

    def overview(self, context: Context) -> Parts:
        """The whole design, which stands above the controls of one comparison."""
        yield from beside_prior(
            [*self._cells(context), words("hint", "How a term is judged", help=_VERDICTS)]
        )
        yield from self._differences(context)

    def _placed(self, picture: Sequence[Part]) -> Parts:
        """The prior is already beside the overview."""
        yield from picture

    def _cells(self, context: Context) -> Parts:
        fit, names = self.fit, context.names
        held = listed(
            f"{names(name)} at {names.value(name, one.mean, plain(one.mean, 4))}"
            for name, one in fit.numerics.items()
        )
        if fit.family.link.scale and held:
            held = f"the observed values of {names.listed(fit.numerics)}"
        caption = f"Each cell's {fit.family.quantity} and {context.interval.in_words}"
        caption += f", with {held}." if held else "."
        if fit.varying:
            caption += " The bars include how units differ, so they can overlap where a difference is clear."
        yield Figure(
            f"cell {fit.family.quantities}",
            cells_figure(self.design, context.interval, context.data.name_rows, context.names),
            caption,
        )
        yield words("hint", caption)

    def picture(self, context: Context) -> Parts:
        if context.for_report:
            yield from self.overview(context)
            yield words("heading", "One comparison in detail")
        yield from super().answer(context)
        yield from super().picture(context)

    def _differences(self, context: Context) -> Parts:
        interval = context.interval
        simple, further = self.design.simple_effects, self.design.differences_of_differences
        title = "Simple effects" if further else "Differences"
        if simple:
            yield words("heading", title)
            yield Table(
                differences_table(simple, interval, self.margin, context.names),
                f"{title}: first level minus second.",
            )
        if further:
            yield words("heading", "Differences of differences")
            caption = "(a − b) × (c − d) is a − b where the other category is c, minus a − b where it is d."
            table = differences_table(further, interval, self.margin, context.names)
            # Its names are long, and would push the numbers out of sight.
            yield Table(table[[*table.columns[1:], table.columns[0]]], caption)
            yield words("hint", caption)
        if many := [name for name, one in self.fit.categories.items() if len(one.levels) > MAX_LEVELS_PAIRED]:
            yield words(
                "note",
                f"Not every pair of levels of {context.names.listed(many)} is listed. Any can be "
                "chosen below.",
            )


_VERDICTS = (
    "A term matters if “no effect” lies outside its interval or, with several levels, outside their joint "
    "region. In the normal family its Bayes factor (BF₁₀) must also be above 3. It probably does not matter "
    "if BF₁₀ is below 1/3 and the interval agrees."
)


def differences_table(
    differences: Sequence[Difference], interval: Interval, margin: float | None, names: Names = PLAIN_NAMES
) -> pd.DataFrame:
    rows = []
    for one in differences:
        estimate = Estimate.of(one.draws, interval)
        row = {"Effect of": names(one.term), "Contrast": one.name, "Where": names(one.condition)}
        row |= {
            names.change(one.fit.outcome).titled("Difference"): estimate.value,
            str(interval): estimate.span,
        }
        row["Probability of direction"] = estimate.direction_with_sign
        if margin:
            row[f"Within ±{plain(margin)}"] = probability((abs(one.draws) <= margin).mean())
        rows.append(row)
    table = as_table(rows)
    return table if table["Where"].any() else table.drop(columns="Where")
