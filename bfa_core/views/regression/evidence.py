"""Bayes factors for a model's terms, and how they move with the width of the priors."""

from collections.abc import Mapping
from math import expm1, isnan, log, sqrt

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.fits.regression.evidence import Evidence, why_no_evidence
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.inference.posterior import Progress
from bfa_core.models.g_priors import CATEGORY_SCALE, MEAN_SCALE, NUMBER_SCALE, UNIT_SCALE
from bfa_core.models.parameters import Groups
from bfa_core.plots.theme import DATA, Plot, axis, figure, group_style, line, translucent, zero_line
from bfa_core.views.factors import MODERATE, factor_of, grade_of, power_of_ten
from bfa_core.views.numbers import as_table, fixed, plain
from bfa_core.views.parts import Figure, Parts, Table, words
from bfa_core.views.regression.quantities import names_in
from bfa_core.views.regression.subject import Regressed, from_complete_rows
from bfa_core.views.view import Context, view
from bfa_core.wording import listed
from bfa_core.work.names import Names

# As multiples of the default. BayesFactor and JASP call the last two wide and ultrawide.
WIDTHS = {0.25: "A quarter", 0.5: "Half", 1.0: "Default", sqrt(2): "Wide", 2.0: "Ultrawide"}
UNEQUAL_SPREADS, UNEQUAL_SIZES = 2, 1.5
_ONE_SPREAD = (
    ", but the Bayes factors take one spread for all. Trust the intervals more, which allow for that."
)
_MEANING = (
    "A Bayes factor says how much better one model predicted the data than another. BF₁₀ above 1 favours the "
    "term, and below 1 its absence. It says nothing of how large an effect is."
)


def evidence_of(subject: Regressed, context: Context, width: float = 1.0) -> pd.DataFrame:
    """It outlasts a change of the fit's own priors, which play no part in it."""
    fit, against = subject.fit, subject.tested_value
    units = [(one.name, one.allowed) for one in fit.varying], [one.name for one in fit.unit_means]
    key = subject.request, fit.outcome.column, fit.clear_curves, repr(units), against, width

    def compute(progress: Progress) -> pd.DataFrame:
        return Evidence(fit, against).table(width, progress)

    return context.worked_out(f"evidence at {width}", key, compute)


def log_factors(subject: Regressed, context: Context) -> Mapping[str, float]:
    """By term, where there are any. The tab says why there are none."""
    try:
        return {str(term): one for term, one in evidence_of(subject, context)["log_bf"].dropna().items()}
    except InputError:
        return {}


def factor_clause(log_bf: float) -> str:
    return f"BF₁₀ = {factor_of(log_bf)}"


def _reading(log_bf: float) -> str:
    return f"{grade_of(log_bf)} evidence {'for' if log_bf > 0 else 'against'}"


def single_factor_sentence(subject: Regressed, context: Context) -> str:
    """For one sample, one pair of columns or two groups."""
    fit = subject.fit
    is_single = sum(term.size for term in fit.terms) <= 2 and not fit.numerics
    factors = log_factors(subject, context) if is_single else {}
    return "".join(
        f"Bayes factor: {factor_clause(one)}, {_reading(one)} a difference." for one in factors.values()
    )


@view(
    "Bayes factors",
    Regressed,
    place=15,
    tab="Evidence",
    applies=lambda subject, _: not why_no_evidence(subject.fit),
)
@from_complete_rows
def bayes_factors(subject: Regressed, context: Context) -> Parts:
    table = evidence_of(subject, context)
    by_width = pd.DataFrame({width: evidence_of(subject, context, width)["log_bf"] for width in WIDTHS})
    names = names_in(subject.fit, context.names)
    if subject.fit.predictors:  # otherwise the one term is the mean
        table = table.rename(index=names.terms).assign(given=[*map(names.terms, table["given"])])
        by_width = by_width.rename(index=names.terms)
    yield words("answer", *_answer(subject, by_width.dropna()))
    yield words("notice", _spreads_notice(subject.fit, names))
    yield Table(
        _table(table, by_width), "Bayes factors: each term in against out, at five widths of its prior."
    )
    if len(by_width.dropna()):
        caption = "Within the grey band, the evidence is too weak to choose."
        yield Figure("Bayes factors by the prior's width", _figure(by_width.dropna()), caption)
    yield words("note", _MEANING, _method(subject.fit, table, names))


def _answer(subject: Regressed, by_width: pd.DataFrame) -> list[str]:
    default, sides = by_width[1.0], by_width.map(np.sign) * (by_width.abs() >= log(MODERATE))
    if len(default) == 1:
        term, log_bf = default.index[0], default.iloc[0]
        claim = f"an effect of {term}"
        if not subject.fit.predictors:
            claim = f"a mean other than {plain(subject.tested_value, 6)}"
        likelier = f"with {claim} as without" if log_bf > 0 else f"without {claim} as with one"
        ends = (factor_of(one) for one in (by_width.iloc[0].min(), by_width.iloc[0].max()))
        return [
            f"The data are {factor_of(abs(log_bf))} times as likely {likelier}: {_reading(log_bf)} it "
            f"({factor_clause(log_bf)}). With a prior from a quarter as wide to twice as wide, BF₁₀ "
            f"runs from {' to '.join(ends)}."
        ]
    leads = {1: "The data favour", -1: "They speak against", 0: "They say too little about"}
    told = [(lead, default.index[sides[1.0] == side]) for side, lead in leads.items()]
    text = " ".join(f"{lead} {listed(terms)}." for lead, terms in told if len(terms))
    moving = default.index[sides.nunique(axis=1) > 1]
    steady = (
        f"For {listed(moving)}, that depends on the width of the prior."
        if len(moving)
        else "That holds for priors from a quarter as wide to twice as wide."
    )
    average = ""
    if subject.fit.formula.interactions:
        average = (
            " A term that is part of an interaction is judged on its average, which can hide a crossover."
        )
    return [f"{text.replace('They', 'The data', text.startswith('They'))} {steady}{average}"] if text else []


def _spreads_notice(fit: RegressionFit, names: Names) -> str:
    if fit.spread_follows:
        return f"The spread changes with {names.listed(fit.spread_follows)}{_ONE_SPREAD}"
    if not fit.spread_by:
        return ""
    sigma = fit.parameters["sigma"]
    sigmas, counts = fit.draws[list(sigma.names)].median(), Groups.of(fit.spread_by).counts
    if sigmas.max() < UNEQUAL_SPREADS * sigmas.min() or counts.max() < UNEQUAL_SIZES * counts.min():
        return ""
    return f"These groups differ in both spread and size{_ONE_SPREAD}"


def _table(table: pd.DataFrame, by_width: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for term, one in table.iterrows():
        row = {"Term": term, "BF₁₀": "", "ln BF₁₀": "", "Reading": "the data cannot tell it from the others"}
        if not isnan(log_bf := one["log_bf"]):
            row |= {"BF₁₀": factor_of(log_bf), "ln BF₁₀": fixed(log_bf, 2), "Reading": _reading(log_bf)}
            others = {name: by_width[width][str(term)] for width, name in WIDTHS.items() if width != 1}
            row |= {name: factor_of(value) for name, value in others.items()}
        rows.append(row | {"Both models have": one["given"] or "no other term"})
    return as_table(rows).fillna("")


def _figure(by_width: pd.DataFrame) -> Plot:
    """The scale is logarithmic near 1 and tighter beyond, so huge factors leave room for the rest."""
    heights = (by_width / log(10)).map(np.arcsinh)
    traces = [
        line(list(WIDTHS), row.to_numpy(), name=str(term), mode="lines+markers", **group_style(place))
        for place, (term, row) in enumerate(heights.iterrows())
    ]
    powers = [2, 5, 15, 50, 200, 1000, 10_000, 100_000]
    ticks = {0.0: "1", np.log10(3): "3", -np.log10(3): "1/3", 1: "10", -1: "1/10"}
    ticks |= {sign * one: power_of_ten(sign * one) for one in powers for sign in (1, -1)}
    weak = float(np.arcsinh(np.log10(MODERATE)))
    band = {"type": "rect", "xref": "x domain", "x0": 0, "x1": 1, "y0": -weak, "y1": weak, "layer": "below"}
    band |= {"fillcolor": translucent(DATA, 0.18), "line": {"width": 0}}
    return figure(
        traces,
        xaxis=axis("Width of the prior", type="log", tickvals=list(WIDTHS), ticktext=list(WIDTHS.values())),
        yaxis=axis("BF₁₀", tickvals=np.arcsinh(list(ticks)), ticktext=list(ticks.values())),
        shapes=[band, zero_line("y")],
        showlegend=True,
    )


def _method(fit: RegressionFit, table: pd.DataFrame, names: Names) -> str:
    scales = [f"{MEAN_SCALE:.3f} for the standardised difference"] if not fit.predictors else []
    if fit.categories:
        scales.append(
            f"{CATEGORY_SCALE} for categories (which is {MEAN_SCALE:.3f} for the difference of two groups)"
        )
    scales += [f"{NUMBER_SCALE:.3f} for numbers"] if fit.numerics else []
    scales += [f"{UNIT_SCALE:g} for the units"] if fit.varying else []
    text = (
        "The priors are the defaults of R's BayesFactor and of JASP, whatever those of the estimates are: "
        f"Cauchy, with a scale of {listed(scales)}. All rows share one spread."
    )
    if fit.clear_curves:
        text += f" The term of {names.listed(fit.clear_curves)} includes its curve."
    for unit, (_, *slopes) in Evidence(fit).varying.items():
        own = f" and its own effect of {names.listed(one.title for one in slopes)}" if slopes else ""
        text += f" In every model, each {names(unit.name)} has its own level{own}."
    return (
        f"{text} The numerical error is about {max(100 * expm1(table['error'].fillna(0).max()), 0.1):.1f}%."
    )
