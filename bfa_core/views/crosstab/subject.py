"""The answer for one category against another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.fits.correlation.evidence import BayesFactor
from bfa_core.fits.crosstab.fit import Crosstab, crosstab
from bfa_core.fits.interval import Interval
from bfa_core.models.outcome import event_last
from bfa_core.plots.theme import DATA, GROUPS, Plot, axis, figure, label, translucent
from bfa_core.views.changes import Change
from bfa_core.views.correlation.bayes_factor import factor_text
from bfa_core.views.factors import grade_of
from bfa_core.views.numbers import Estimate, as_table, fixed, p_value
from bfa_core.views.parts import Columns, Figure, Part, Parts, Table, words
from bfa_core.views.regression.contrasts import sides_in_words
from bfa_core.views.view import Allowed, Analysis, Context
from bfa_core.wording import listed, mention, phrase, without_possible_units
from bfa_core.work.declared import EVENT
from bfa_core.work.names import Names, Unit
from bfa_core.work.rows import chosen_rows
from bfa_core.work.setting import declare_choice

MAX_CELLS_TOLD = 3
_MARKS = "▲ more, and ▼ fewer, than expected with no association."
_UNLIKE_THE_TEST = (
    "It can differ from the answer, because it asks only how odd these counts would be with no association, "
    "where the Bayes factor also asks how well an association predicts them."
)
_PATTERNS = ("", "/", ".", "x", "\\", "-", "|", "+")

PERCENT_OF = declare_choice(
    "table.percent", {"rows": "Each row", "columns": "Each column", "total": "All"}, label="Percentages of"
)
FIXED = declare_choice(
    "table.fixed",
    {"total": "Only the total", "rows": "Each row's total", "columns": "Each column's total"},
    label="The design fixed",
    help="In a survey only the number of cases is chosen beforehand. In an experiment the size of each group "
    "is too. The Bayes factor depends a little on which it was.",
)


def tabulated(context: Context, a: str, b: str) -> "Tabulated":
    data = context.data
    clusters = chosen_rows(data, context.settings, [a, b]).clusters
    fit = data.remembered(
        "crosstab", (a, b, clusters), lambda: crosstab(data.frame, a, b, data.counts, clusters=clusters)
    )
    return Tabulated(fit)


@dataclass(frozen=True, eq=False)
class Tabulated(Analysis):
    fit: Crosstab

    @property
    def about(self) -> Sequence[str]:
        return self.fit.names

    @property
    def title(self) -> str:
        return phrase(" by ".join(map(mention, self.fit.names[::-1])))

    @property
    def allowed(self) -> Allowed:
        units = self.fit.clusters
        repeats = [phrase(f"repeated rows per {mention(name)}") for name in units]
        return Allowed(words=repeats, units=units, possible_units=self.fit.tally.possible_units)

    def answer(self, context: Context) -> Parts:
        fit, interval, (a, b) = self.fit, context.interval, self.fit.names
        names = context.names
        strength = Estimate.of(fit.cramers_v(), interval, min_decimals=2)
        factor = bayes_factor(fit, context.settings[FIXED])
        size = f"{fit.n:,} cases" + (
            f" from {fit.tally.units:,} units of {names(fit.tally.unit)}" if fit.clusters else ""
        )
        is_two_by_two, event = fit.counts.shape == (2, 2), context.settings[EVENT.of(b)]
        overall = (
            f"There is {reading(factor)} between {names(a)} and {names(b)}, in {size}. Its strength "
            f"(Cramér's V, from 0 to 1) is {strength.with_interval(interval)}."
        )
        if is_two_by_two:
            yield words("answer", f"{_two_by_two(fit, event, interval, names)} {overall}")
        else:
            yield words("answer", overall)
            yield words("plain", _standing_out(fit))
        yield words(
            "note",
            f"Bayes factor: BF₁₀ {'≈' if fit.clusters else '='} {factor_text(factor)}. Classical test: "
            f"{test_text(fit)}. {_UNLIKE_THE_TEST}",
        )
        notices = fit.notices if context.for_report else without_possible_units(fit.notices)
        yield words("notice", *map(names, notices))

    def picture(self, context: Context) -> Parts:
        of = context.switch(PERCENT_OF)
        caption = f"Counts, with percentages of {PERCENT_OF.captions[of.value].lower()}."
        counts = counts_table(self.fit, of.value, context.names)
        is_marked = any(str(cell).endswith(("▲", "▼")) for cell in counts.to_numpy().flat)
        table: list[Part] = [
            of,
            Table(counts, caption, note=_MARKS * is_marked),
            words("note", context.names(self.fit.rows)),
        ]
        yield Columns(
            [[Figure("percentages", shares_figure(self.fit, of.value == "columns", context.names))], table],
            (2, 3),
        )

    def methods(self, context: Context) -> str:
        fit, (a, b) = self.fit, self.fit.names
        grouped = (
            f" Rows were grouped by {context.names(fit.tally.unit)}: the draws reweight whole units, the "
            "test has Rao and Scott's second-order correction, and the Bayes factor is that of an "
            "equivalent number of independent cases, and so approximate."
        )
        return (
            f"We cross-tabulated {context.names(a)} and {context.names(b)}. {context.names(fit.rows)} The "
            "cells' shares had a Dirichlet prior worth two cases. Cramér's V was corrected for chance, "
            "through a normal approximation to the root of Pearson's noncentral chi-squared statistic. The "
            "Bayes factor is Gunel and Dickey's with uniform priors, where the design fixed "
            f"{FIXED.captions[context.settings[FIXED]].lower()}.{grouped if fit.clusters else ''}"
        )


def bayes_factor(fit: Crosstab, fixed_totals: str) -> BayesFactor:
    return BayesFactor("two-sided", fit.log_bayes_factor(fixed_totals), 0)


def reading(factor: BayesFactor) -> str:
    grade = grade_of(factor.log)
    return f"{grade} evidence {'for' if factor.log > 0 else 'against'} an association"


def test_text(fit: Crosstab) -> str:
    test = fit.classical()
    kind = "" if test.exact_p is None else "exact " if test.df == 1 else "simulated "
    p = p_value(test.p if test.exact_p is None else test.exact_p)
    return f"χ²({test.df}) = {fixed(test.statistic, 2)}, {'corrected ' if fit.clusters else kind}{p}"


def _two_by_two(fit: Crosstab, event: str | None, interval: Interval, names: Names) -> str:
    rows, columns = fit.tally.levels
    event = event if event in columns else event_last(*columns)[1]
    place = list(columns).index(event)
    seen, shares = fit.percentages()[event].to_numpy(), fit.share_draws()[:, :, place]
    high, low = np.argsort(-seen, kind="stable")
    gap = Change.of(100 * (shares[:, high] - shares[:, low]), interval, Unit("percentage points"))
    logs = np.log(fit.odds_ratio()) * (1 if high == place else -1)
    lower, upper = np.exp(interval.of(logs))
    # The digits follow the near end, as a ratio's far end can be huge.
    median = float(np.exp(np.median(logs)))
    ratio = Estimate(median, lower, upper, 1, 1 if lower >= 3 else 2)
    first, second = sides_in_words(str(rows.name), [rows[high]], [rows[low]], names)
    return (
        f"The share of {names(str(columns.name))} = {event} for {first} was {gap.hedged} than for {second} "
        f"{gap.bracket}: {seen[high]:.1f}% against {seen[low]:.1f}% as observed, and an odds ratio of "
        f"{ratio.with_span}."
    )


def _standing_out(fit: Crosstab) -> str:
    cells = fit.cells().query("stands_out").sort_values("residual", ascending=False)
    if cells.empty:
        return "No single cell stands out."
    told = []
    for more, some in (("More", cells[cells["residual"] > 0]), ("Fewer", cells[cells["residual"] < 0][::-1])):
        names = [
            f"{row} with {column} ({count:,} against {expected:,.{0 if expected >= 10 else 1}f})"
            for (row, column), count, expected in zip(
                some.index, some["count"], some["expected"], strict=True
            )
        ]
        told += [f"{more} than expected: {listed(names, most=MAX_CELLS_TOLD)}."] if names else []
    return " ".join(told)


def counts_table(fit: Crosstab, of: str, names: Names) -> pd.DataFrame:
    """With totals. Arrows mark the cells that stand out."""
    counts, cells = fit.counts.to_numpy(), fit.cells()
    signs = (np.sign(cells["residual"]) * cells["stands_out"]).to_numpy(int).reshape(counts.shape)
    marks = np.array(["", " ▲", " ▼"])[np.pad(signs, (0, 1))]
    counts = np.column_stack([counts, counts.sum(axis=1)])
    counts = np.vstack([counts, counts.sum(axis=0)])
    shares = counts / {"rows": counts[:, -1:], "columns": counts[-1:], "total": fit.n}[of]
    rows, columns = fit.tally.levels
    body = [
        [level, *(f"{count:,} ({share:.1%}){mark}" for count, share, mark in zip(*parts, strict=True))]
        for level, *parts in zip([*rows, "Total"], counts, shares, marks, strict=True)
    ]
    # Spaces keep these headings apart from any level of the same name.
    return as_table(body, [f"{names(rows.name)} ", *columns, " Total"])


def shares_figure(fit: Crosstab, by_column: bool, names: Names) -> Plot:
    counts = fit.counts.T if by_column else fit.counts
    shares, places = 100 * counts.div(counts.sum(axis=1), axis=0), list(range(len(counts)))
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": shares[level].to_numpy(),
            "y": places,
            "name": label(level),
            "customdata": [
                f"{label(row)}, {label(level)}: {count:,}" for row, count in counts[level].items()
            ],
            "hovertemplate": "%{customdata} (%{x:.1f}%)<extra></extra>",
            "marker": {
                "color": translucent(GROUPS[place % len(GROUPS)], 0.85),
                "line": {"color": DATA, "width": 0.5},
                "pattern": {"shape": _PATTERNS[place // len(GROUPS) % len(_PATTERNS)]},
            },
        }
        for place, level in enumerate(counts.columns)
    ]
    ticks = {"tickvals": places, "ticktext": [label(one) for one in counts.index], "showgrid": False}
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
    return figure(
        bars,
        height=max(260, 130 + 34 * len(places)),
        barmode="stack",
        legend=legend | {"title": {"text": label(names(counts.columns.name))}},
        xaxis=axis("Percentage of cases", range=[0, 100]),
        yaxis=axis(names(counts.index.name), autorange="reversed", **ticks),
    )
