"""The report of a correlation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bfa_core.arrays import RowNamer
from bfa_core.errors import InputError
from bfa_core.export.correlation_extras import Extras, extra_sections, matrix_sections
from bfa_core.export.document import Captioned, Part, Report, Section
from bfa_core.export.shared_sections import PRIOR_WIDTHS, computation_section, computation_sentence
from bfa_core.fits.correlation.fit import CorrelationFit, correlate
from bfa_core.fits.correlation.groups import GroupedCorrelation
from bfa_core.fits.interval import Interval
from bfa_core.models.correlation.density import PRIOR_WIDTH
from bfa_core.models.correlation.model import PRIOR_RANGE, RhoPrior
from bfa_core.models.distributions import AboveOne
from bfa_core.plots.correlation import rho_figure, scatter_figure
from bfa_core.report import correlation as words
from bfa_core.report.correlation_influence import excluded_sentence
from bfa_core.report.numbers import as_table, plain, probability
from bfa_core.report.tables import summary_table


def correlation_report(
    fit: CorrelationFit, extras: Extras, interval: Interval, name_rows: RowNamer
) -> Report:
    return Report(
        f"Correlation of {fit.x.name} and {fit.y.name}",
        _answer(fit, interval, name_rows),
        _methods([fit], interval, str(fit.rows)),
        [
            *_sections(fit, interval, name_rows),
            *extra_sections(fit, extras, interval, name_rows),
            *matrix_sections(extras, interval),
        ],
    )


def groups_report(
    groups: GroupedCorrelation, pair: Sequence[str], extras: Extras, interval: Interval, name_rows: RowNamer
) -> Report:
    """The further views are those of the pair's first group."""
    fits = list(groups.fits.values())
    overview: list[Part] = [
        Captioned(
            "The prior, and each group's posterior with its interval shaded.",
            rho_figure(groups.fits, interval),
        ),
        Captioned("Each group's correlation.", words.groups_table(groups, interval)),
    ]
    answer = list(groups.notices)
    if len(pair) == 2:
        overview.append(Captioned("Differences between groups.", words.differences_table(groups, interval)))
        answer.insert(0, words.difference_sentence(groups, pair[0], pair[1], interval))
    sections = [Section("Groups", overview)]
    for level, fit in groups.fits.items():
        first, *rest = _sections(fit, interval, name_rows)
        first = replace(first, parts=[*_answer(fit, interval, name_rows), *first.parts])
        rest += extra_sections(fit, extras, interval, name_rows) if level == pair[0] else []
        sections += [replace(one, title=f"{groups.by} = {level}: {one.title}") for one in (first, *rest)]
    rows = (
        f"Each level of {groups.by} was fitted separately, to {sum(fit.n for fit in fits):,} "
        "complete rows in all."
    )
    title = f"Correlation of {fits[0].x.name} and {fits[0].y.name}, by {groups.by}"
    return Report(title, answer, _methods(fits, interval, rows), sections + matrix_sections(extras, interval))


def _answer(fit: CorrelationFit, interval: Interval, name_rows: RowNamer) -> list[str]:
    excluded = fit.excluded.index
    named = excluded_sentence(excluded, name_rows, most=len(excluded)) if len(excluded) else ""
    return [words.correlation_sentence(fit, interval), named, *fit.notices]


def _likelihood(fit: CorrelationFit) -> str:
    return "bivariate Student t distribution" if fit.robust else "bivariate normal distribution"


def _methods(fits: Sequence[CorrelationFit], interval: Interval, rows: str) -> str:
    first = fits[0]
    tails = (
        f", and ν − 1 ~ {AboveOne()} for the degrees of freedom" if any(fit.robust for fit in fits) else ""
    )
    likelihood = " or, where ties required it, a ".join(
        sorted({_likelihood(fit) for fit in fits}, reverse=True)
    )
    return (
        f"We estimated the correlation ρ of {first.x.name} and {first.y.name} by modelling the pairs with a "
        f"{likelihood}, following Bååth's Bayesian First Aid. {rows} The prior was (ρ + 1) / 2 ~ "
        f"{words.prior_name(first.prior)}, with vague priors on the centres and scales{tails}. "
        f"{computation_sentence(fits, interval)}"
    )


def _sections(fit: CorrelationFit, interval: Interval, name_rows: RowNamer) -> list[Section]:
    result: list[Part] = [
        Captioned(
            f"Prior and posterior of the correlation, with the {interval}.",
            rho_figure({"Posterior": fit}, interval),
        ),
        Captioned("The posterior.", summary_table(fit.draws, interval, words.parameter_meanings(fit))),
        f"Pearson's classical test: {'; '.join(words.classical_lines(fit, interval))}.",
    ]
    check = (
        "The data, with the regions where the model expects 50% and 95% of new observations. The margins "
        "show the data's histograms under densities drawn from the posterior."
    )
    model: list[Part] = [
        f"Likelihood: {_likelihood(fit)}. {fit.rows}",
        Captioned("Every prior, in the columns' own units.", _priors(fit)),
        Captioned("The result under a wider and a narrower prior.", _sensitivity(fit, interval)),
    ]
    return [
        Section("Result", result),
        Section("Predictive check", [Captioned(check, scatter_figure(fit, name_rows))]),
        Section("Model and priors", model),
        computation_section({"": fit}),
    ]


def _priors(fit: CorrelationFit) -> pd.DataFrame:
    priors = {"(rho + 1) / 2": words.prior_name(fit.prior)}
    for which, one in (("x", fit.x), ("y", fit.y)):
        least, most = plain(one.scale / PRIOR_WIDTH, 4), plain(one.scale * PRIOR_WIDTH, 4)
        priors[f"mu_{which}"] = f"Normal({plain(one.centre, 5)}; SD {most})"
        priors[f"sigma_{which}"] = f"Uniform({least} to {most})"
    if fit.robust:
        priors["nu − 1"] = str(AboveOne())
    return as_table(priors.items(), columns=["Parameter", "Prior"])


def _sensitivity(fit: CorrelationFit, interval: Interval) -> pd.DataFrame:
    rows, x, y = [], fit.x.name, fit.y.name
    for name, width in PRIOR_WIDTHS.items():
        # A Beta's a + b is the number of observations that it is worth.
        prior = RhoPrior(*np.clip(np.divide(fit.prior, width), *PRIOR_RANGE))
        try:
            refit = fit if width == 1 else correlate(fit.data, x, y, prior, fit.model, seed=fit.seed)
        except InputError:
            rows.append([name, words.prior_name(prior), "Could not be fitted", "", ""])
            continue
        rho = words.rho_estimate(refit, interval)
        rows.append([name, words.prior_name(prior), rho.value, rho.span, probability(rho.above_zero)])
    return as_table(rows, columns=["Prior", "For (ρ + 1) / 2", "Median ρ", str(interval), "P(ρ > 0)"])
