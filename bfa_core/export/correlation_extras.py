"""The report's sections on evidence, equivalence, sequence, influential rows and the matrix."""

from collections.abc import Callable
from dataclasses import dataclass

from bfa_core.arrays import RowNamer
from bfa_core.errors import InputError
from bfa_core.export.document import Captioned, Part, Section
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.influence import both_models
from bfa_core.fits.correlation.matrix import CorrelationMatrix
from bfa_core.fits.correlation.sweeps import prior_sensitivity, sequential
from bfa_core.fits.interval import Interval
from bfa_core.plots.correlation_evidence import sweep_figure
from bfa_core.plots.correlation_influence import both_models_figure, weights_figure
from bfa_core.plots.correlation_matrix import matrix_figure
from bfa_core.report import correlation_evidence as evidence
from bfa_core.report import correlation_influence as influence
from bfa_core.report import correlation_matrix as matrix_words


@dataclass(frozen=True)
class Extras:
    """What the further views were set to."""

    alternative: str = "two-sided"
    within: tuple[float, float] = (-0.1, 0.1)
    with_all_rows: Callable[[], CorrelationFit | None] = lambda: None
    matrix: Callable[[], CorrelationMatrix] | None = None


def extra_sections(
    fit: CorrelationFit, extras: Extras, interval: Interval, name_rows: RowNamer
) -> list[Section]:
    models = both_models(fit)

    def factors() -> list[Part]:
        table = Captioned(
            f"Bayes factors against ρ = 0. {models.reason}", evidence.bayes_factor_table(models)
        )
        return [evidence.bayes_factor_sentence(fit, extras.alternative), table]

    def sweeps() -> list[Part]:
        both = (run(fit, alternative=extras.alternative) for run in (prior_sensitivity, sequential))
        return [
            Captioned(evidence.sweep_sentence(one, interval), sweep_figure(one, interval)) for one in both
        ]

    def weights() -> list[Part]:
        with_all = extras.with_all_rows() if len(fit.excluded) else None
        return [
            influence.influence_sentence(models, interval, name_rows),
            influence.exclusion_effect_sentence(fit, with_all, interval) if with_all else "",
            Captioned("The posterior under each model.", both_models_figure(models, interval)),
            Captioned(
                "Each row, shaded by its weight in the robust model.", weights_figure(models, name_rows)
            ),
        ]

    builders: dict[str, Callable[[], list[Part]]] = {
        "Bayes factor": factors,
        "Practical equivalence": lambda: [evidence.equivalence_sentence(fit, *extras.within, interval)],
        "Other priors, and rows as they accumulate": sweeps,
        "Influential rows": weights,
    }
    return [Section(title, _or_reason(build)) for title, build in builders.items()]


def matrix_sections(extras: Extras, interval: Interval) -> list[Section]:
    def pairs(matrix: CorrelationMatrix) -> list[Part]:
        rows = f"{matrix_words.matrix_rows_sentence(matrix)} {matrix_words.WHOLE_TABLE}"
        return [
            matrix_words.matrix_sentence(matrix, interval),
            Captioned(rows, matrix_figure(matrix, interval)),
            Captioned("Every pair.", matrix_words.matrix_table(matrix, interval)),
        ]

    compute = extras.matrix
    return [Section("Matrix, of all rows", _or_reason(lambda: pairs(compute())))] if compute else []


def _or_reason(build: Callable[[], list[Part]]) -> list[Part]:
    try:
        return build()
    except InputError as error:
        return [f"Not available. {error}"]
