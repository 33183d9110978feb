"""Whether like is compared with like."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from bfa_core.errors import InputError
from bfa_core.fits.causal.fit import Question, has_ratio
from bfa_core.fits.causal.overlap import Overlap
from bfa_core.fits.interval import Interval
from bfa_core.plots import theme
from bfa_core.plots.theme import Plot
from bfa_core.views.axes import column_axis
from bfa_core.views.causal.population import Population, percent
from bfa_core.views.causal.sentences import change_heading, ratio_name
from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.numbers import Estimate, as_table, fixed
from bfa_core.views.parts import Columns, Figure, Parts, Table, words
from bfa_core.views.regression.quantities import capitalised, ratio_text
from bfa_core.views.values import equals, set_to
from bfa_core.views.view import Context
from bfa_core.wording import listed
from bfa_core.work.declared import ANSWER_FOR
from bfa_core.work.names import Names

BINS = 36
CHANCES = (0.0001, 0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999, 0.9999)


def overlap_parts(subject: WhatIf, context: Context) -> Parts:
    population, q = subject.population, subject.population.asked
    overlap, names = population.overlap, context.names
    yield words("heading", "Is like compared with like?")
    if not overlap.confounders:
        yield words(
            "plain",
            f"The DAG has no confounder of {names.listed((q.x, q.y))} to allow for, so overlap is not at "
            "issue.",
        )
    else:
        yield words("answer", overlap_sentence(population, names))
        figure = (
            _amount_figure(overlap, q, names)
            if overlap.groups is None
            else _chances_figure(overlap, q, names)
        )
        yield Columns(
            [[Figure("overlap", figure, "Overlap in the confounders.")], _balance(population, names)]
        )
    if overlap.groups:
        yield context.switch(ANSWER_FOR)
        yield Table(_populations_table(population, context.interval, names), "The effect in each population.")


def overlap_sentence(population: Population, names: Names) -> str:
    overlap, q = population.overlap, population.asked
    given = listed([names(one.name) for one in overlap.confounders], most=4)
    if not overlap.is_poor:
        return (
            f"Overlap is adequate: given their {given}, {percent(overlap.supported.mean())} of rows could "
            f"well have had {names(q.x)} at {set_to(q.x, q.a, names)} or at {set_to(q.x, q.b, names)}."
        )
    if overlap.can_be_trimmed:
        which = "lie near the threshold" if overlap.threshold_in else "do overlap"
        remedy = f"{overlap.supported.sum():,} rows {which}, and can be fitted by themselves."
    elif overlap.groups:
        remedy = "Too few rows are alike to answer for them. Does each confounder come before the cause?"
    else:
        remedy = "Values of From and To that are closer together rest less on the model's form."
    return f"Overlap is poor. {population.lack_of_overlap(names)}. {remedy}"


def _balance(population: Population, names: Names) -> Parts:
    overlap = population.overlap
    balance = overlap.balance.sort_values("all", key=abs, ascending=False)
    titles = ["All rows", population.kept_rows] if overlap.can_be_trimmed else ["All rows"]
    rows = [
        [names(name), *("" if np.isnan(gap) else fixed(gap, 2) for gap in gaps[: len(titles)])]
        for name, *gaps in balance.itertuples()
    ]
    measure = (
        "Each confounder's correlation with the cause."
        if overlap.groups is None
        else "How far the two groups' means lie apart, in SDs."
    )
    yield Table(as_table(rows, columns=["Confounder", *titles]), "Balance before adjustment.")
    yield words("note", f"{measure} Under 0.1 is balanced; the equations have to make up for the rest.")


def _populations_table(chosen: Population, interval: Interval, names: Names) -> pd.DataFrame:
    rows, watched = (
        [],
        chosen.fit.route(chosen.asked.x, chosen.asked.y, chosen.asked.hold).equations[chosen.asked.y],
    )
    for choice, caption in ANSWER_FOR.captions.items():
        one = replace(chosen, choice=choice)
        if choice == "overlapping" and not one.is_trimmed:
            continue
        q = one.question
        asked = q.x, q.a, q.b, q.y, q.hold
        try:
            change = Estimate.of(one.fit.effect(*asked, among=q.among), interval).with_span
            ratios = [one.fit.ratio(*asked, among=q.among)] if has_ratio(watched) else []
        except InputError:
            continue
        caption = chosen.kept_rows if choice == "overlapping" else caption
        label = f"{caption} ({equals(q.x, q.b, names)})" if one.is_treated else caption
        rows.append([label, one.count, change, *(ratio_text(np.log(ratio), interval) for ratio in ratios)])
    titles = [capitalised(ratio_name(watched))] if has_ratio(watched) else []
    return as_table(rows, columns=["For", "Rows", change_heading(watched, interval, names), *titles])


def _chances_figure(overlap: Overlap, q: Question, names: Names) -> Plot:
    odds = logit(overlap.scores.clip(CHANCES[0], CHANCES[-1]))
    edges = np.linspace(odds.min() - 0.05, odds.max() + 0.05, BINS + 1)
    traces = []
    for group, value, side in zip(overlap.groups or (), (q.a, q.b), (-1, 1), strict=True):
        for rows, opacity in ((group, 0.25), (group & overlap.supported, 0.7)):
            heights = side * np.histogram(odds[rows], edges)[0] / group.sum()
            name = (
                equals(q.x, value, names)
                if opacity > 0.5
                else "Pale: unlike the other group"
                if side < 0
                else ""
            )
            colour = theme.POSTERIOR if side > 0 else theme.PRIOR
            traces.append(theme.area(edges.repeat(2), np.r_[0, heights.repeat(2), 0], colour, opacity, name))
    ticks = logit(CHANCES) if np.ptp(odds) > 2.5 else np.linspace(edges[0], edges[-1], 4)
    ticks = ticks[(np.abs(np.abs(ticks) - logit(0.75)) > 1e-9) | (np.ptp(odds) < 8)]
    labels = [f"{100 * one:.{4 if one > 0.995 else 2}g}%" for one in expit(ticks)]
    return theme.figure(
        traces,
        height=290,
        xaxis=theme.axis(
            f"Chance of {equals(q.x, q.b, names)}, from the confounders", tickvals=ticks, ticktext=labels
        ),
        yaxis=theme.axis("Share of its group", showticklabels=False),
    )


def _amount_figure(overlap: Overlap, q: Question, names: Names) -> Plot:
    values = overlap.cause.observed(slice(None))[0].astype(float)
    drawn = theme.rows_to_draw(overlap.scores, values)
    traces = [
        theme.points(overlap.scores[rows], values[rows], [""] * len(rows), colour, name)
        for rows, colour, name in (
            (drawn[overlap.supported[drawn]], theme.POSTERIOR, "Could have had both"),
            (drawn[~overlap.supported[drawn]], theme.PRIOR, "Hardly"),
        )
    ]
    span = [overlap.scores.min(), overlap.scores.max()]
    traces += [
        theme.line(span, [value] * 2, theme.DATA, name, 1, "dash")
        for value, name in ((q.a, "From and To"), (q.b, ""))
    ]
    return theme.figure(
        traces,
        height=290,
        xaxis=column_axis(q.x, names, " expected from the confounders"),
        yaxis=column_axis(q.x, names),
        title=theme.thinning_note(len(drawn), len(values)),
    )
