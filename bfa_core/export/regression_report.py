"""The reports of the Multiple Regression and Categorical pages, and the parts that a DAG's report reuses."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from bfa_core.arrays import Floats, RowNamer
from bfa_core.errors import InputError
from bfa_core.export.document import Captioned, Part, Report, Section
from bfa_core.export.shared_sections import PRIOR_WIDTHS, computation_section, computation_sentence
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.comparison import Comparison, comparable_effects
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import with_prior_width
from bfa_core.models.variables import Setting
from bfa_core.plots import checks
from bfa_core.plots.categorical import contrasts_figure, individuals_figure, means_figure, one_sample_figure
from bfa_core.plots.intervals import models_figure
from bfa_core.plots.regression import line_figure
from bfa_core.report import comparison as comparing
from bfa_core.report import contrasts as contrasting
from bfa_core.report import families
from bfa_core.report import regression as words
from bfa_core.report.model_description import likelihood_sentence, priors_sentence, priors_table
from bfa_core.report.numbers import Estimate
from bfa_core.report.tables import summary_table

MAX_FIGURES = 8
MAX_ROWS_FOR_SENSITIVITY = 30


def regression_report(
    fit: RegressionFit, interval: Interval, name_rows: RowNamer, comparison: Comparison | None = None
) -> Report:
    figures: list[Part] = []
    for name in list(fit.predictors)[:MAX_FIGURES]:
        if name in fit.numerics:
            by = next(iter(fit.formula.partners(name)), None)
            caption = f"{fit.outcome.name} against {name}. {words.held_sentence(fit, [name, by])}"
            figures.append(Captioned(caption, line_figure(fit, name, by, interval, name_rows)))
        else:
            figures.append(_means(fit, name, {}, interval, name_rows))

    def effects(one: RegressionFit) -> dict[str, Floats]:
        return comparable_effects(one, own_units=True)

    sections = [Section("Result", [*figures, *coefficient_tables(fit, interval)])]
    if comparison:
        sections.append(_comparison_section(comparison, fit, interval))
    note = "Slopes, and levels less the average" + (
        f", in {scale}." if (scale := fit.family.link.scale) else "."
    )
    return Report(
        f"Regression of {fit.outcome.name} on {fit.formula}",
        [*words.answer_sentences(fit, interval), words.fit_sentence(fit, interval), *fit.notices],
        _methods(fit, interval),
        sections + _model_sections(fit, interval, name_rows, effects, note),
    )


def categorical_report(
    contrasts: Sequence[Contrast], asked: int, margin: float | None, interval: Interval, name_rows: RowNamer
) -> Report:
    fit, name, conditions = contrasts[0].fit, contrasts[0].category, contrasts[0].settings
    means = fit.level_means(name, conditions)
    result: list[Part] = [
        _means(fit, name, conditions, interval, name_rows),
        Captioned("Each level's mean.", contrasting.means_table(fit, name, means, conditions, interval)),
        Captioned(
            "The posterior of each difference in means.", contrasts_figure(contrasts, interval, margin)
        ),
        Captioned("Contrasts.", contrasting.contrasts_table(contrasts, interval, margin)),
    ]
    if len(contrasts) == 1 and "individuals" in fit.family.tabs:
        sentence = contrasting.individuals_sentence(contrasts[0], interval)
        result.append(Captioned(sentence, individuals_figure(contrasts[0], interval)))

    def differences(refit: RegressionFit) -> dict[str, Floats]:
        return {one.name: refit.contrast(name, one.first, one.second, conditions) for one in contrasts}

    averaging = contrasting.averaging_sentence(fit, name, conditions)
    notices = [*fit.notices, *contrasting.level_notices(fit, name, list(means.columns))]
    return Report(
        f"{fit.outcome.name} by {name}",
        [
            contrasting.headline(contrasts, asked, interval, margin),
            contrasting.side_notes(contrasts, interval),
            averaging,
            *notices,
        ],
        _methods(fit, interval),
        [
            Section("Result", [*result, *coefficient_tables(fit, interval)]),
            *_model_sections(fit, interval, name_rows, differences, "Differences in means."),
        ],
    )


def one_sample_report(fit: RegressionFit, value: float, interval: Interval, name_rows: RowNamer) -> Report:
    figure = Captioned(
        "The posterior. The dotted line is the value that it is compared with.",
        one_sample_figure(fit, value, interval),
    )
    title = families.capitalised(families.quantity(fit))
    return Report(
        title,
        [
            families.one_sample_sentence(fit, value, interval),
            families.classical_sentence(fit.classical(value)),
            *fit.notices,
        ],
        _methods(fit, interval),
        [
            Section("Result", [figure, *coefficient_tables(fit, interval)]),
            *_model_sections(fit, interval, name_rows, lambda refit: {title: refit.mean_at({})[:, 0]}, ""),
        ],
    )


def _means(
    fit: RegressionFit, name: str, conditions: Mapping[str, Setting], interval: Interval, name_rows: RowNamer
) -> Captioned:
    caption = f"{fit.outcome.name} by {name}. {contrasting.averaging_sentence(fit, name, conditions)}"
    return Captioned(caption, means_figure(fit, name, fit.level_means(name, conditions), interval, name_rows))


def _methods(fit: RegressionFit, interval: Interval) -> str:
    return (
        f"{likelihood_sentence(fit)} {fit.rows} {priors_sentence(fit)} "
        f"{computation_sentence([fit], interval)}"
    )


def coefficient_tables(fit: RegressionFit, interval: Interval) -> list[Part]:
    scales = {True: fit.own_draws} | ({False: fit.draws} if fit.outcome.standardised else {})
    return [
        Captioned(
            f"{'In own units' if own else 'Standardised'}. {words.scale_sentence(fit, own)}",
            summary_table(draws, interval, {}).drop(columns=["2.5%", "25%", "75%", "97.5%"]),
        )
        for own, draws in scales.items()
    ]


def predictive_check(fit: RegressionFit) -> Captioned:
    caption = f"The observed {fit.outcome.name}, among data sets simulated from the fitted model."
    return Captioned(caption, checks.replicates_figure(fit))


def sensitivity_table(
    results: Callable[[float], Mapping[str, Floats]], interval: Interval, note: str
) -> Part:
    """`results` gives the quantities of interest with every coefficient's prior SD multiplied by a factor."""
    columns = {}
    for name, width in PRIOR_WIDTHS.items():
        try:
            found = list(results(width).items())[:MAX_ROWS_FOR_SENSITIVITY]
        except InputError as error:
            return f"The model could not be refitted under a {name.lower()} prior. {error}"
        estimates = {quantity: Estimate.of(draws, interval) for quantity, draws in found}
        columns[name] = {quantity: one.with_span for quantity, one in estimates.items()}
    caption = f"The result with every coefficient's prior SD doubled, and halved: median ({interval}). {note}"
    return Captioned(caption, pd.DataFrame(columns).reset_index(names="Quantity"))


def _model_sections(
    fit: RegressionFit,
    interval: Interval,
    name_rows: RowNamer,
    results: Callable[[RegressionFit], Mapping[str, Floats]],
    note: str,
) -> list[Section]:
    predicted = (
        checks.residuals_figure(fit, name_rows)
        if fit.outcome.two_valued
        else checks.predicted_figure(fit, interval, fit.worst_rows(), name_rows)
    )
    model: list[Part] = [
        f"{likelihood_sentence(fit)} {fit.rows}",
        Captioned("Every prior.", priors_table(fit)),
        sensitivity_table(lambda width: results(with_prior_width(fit, width)), interval, note),
    ]
    return [
        Section(
            "Predictive check", [predictive_check(fit), Captioned("Predicted against observed.", predicted)]
        ),
        Section("Model and priors", model),
        computation_section({"": fit}),
    ]


def _comparison_section(comparison: Comparison, fit: RegressionFit, interval: Interval) -> Section:
    parts: list[Part] = [
        *comparing.change_sentences(comparison, fit.formula, interval),
        Captioned(comparing.rows_sentence(comparison), models_figure(comparison, interval)),
        Captioned(comparing.loo_sentence(comparison), comparing.loo_table(comparison)),
    ]
    return Section("Models side by side", parts)
