"""The report of an intervention."""

from bfa_core.arrays import Floats
from bfa_core.export.dag_image import dag_image
from bfa_core.export.document import Captioned, Part, Report, Section
from bfa_core.export.regression_report import coefficient_tables, predictive_check, sensitivity_table
from bfa_core.export.shared_sections import computation_section, computation_sentence
from bfa_core.fits.causal.fit import DagFit, Question
from bfa_core.fits.causal.implications import Implications
from bfa_core.fits.interval import Interval
from bfa_core.plots.causal import intervention_figure
from bfa_core.plots.dag import LEGEND, dag_dot
from bfa_core.report import causal as words
from bfa_core.report.families import quantity
from bfa_core.report.model_description import likelihood_sentence, priors_sentence, priors_table


def causal_report(fit: DagFit, q: Question, checked: Implications, interval: Interval) -> Report:
    dag, equations = fit.dag.with_roles(q.x, q.y), fit.route(q.x, q.y, q.hold).equations
    drawing = dag_image(dag_dot(dag, labels=words.arrow_labels(fit), intervened=[q.x, *q.hold]), "svg")

    def parts_under(width: float) -> dict[str, Floats]:
        parts = words.effect_parts(fit.with_prior_width(width), q)
        return {
            name: draws
            for name, draws in parts.items()
            if not isinstance(draws, str) and (draws.any() or name == "Total")
        }

    result: list[Part] = [
        *(
            Captioned(
                f"{name} when {q.x} is set.",
                intervention_figure(fit, q.x, (q.a, q.b), name, q.hold, interval),
            )
            for name in list(equations)[::-1]
        ),
        Captioned(
            "The effect and its parts.", words.effects_table(fit, q, words.effect_parts(fit, q), interval)
        ),
        sensitivity_table(parts_under, interval, f"Changes in {quantity(equations[q.y])}."),
    ]
    graph: list[Part] = [
        Captioned(f"{words.arrows_caption(fit)} {LEGEND}", drawing),
        "In dagitty's syntax: "
        f"{'; '.join(line.strip() for line in dag.to_text().splitlines()).replace('{;', '{')}",
        *(words.adjustment_sentence(dag, q.x, q.y, effect) for effect in ("total", "direct")),
        words.implications_sentence(checked),
    ]
    if checked.tests:
        graph.append(Captioned("Implied independencies.", words.implications_table(checked.tests, interval)))
    sections = [Section("Result", result), Section("The DAG", graph)]
    for name, one in equations.items():
        parts: list[Part] = [likelihood_sentence(one), *one.notices, *coefficient_tables(one, interval)]
        parts += [Captioned("Every prior.", priors_table(one)), predictive_check(one)]
        sections.append(Section(f"The equation for {name}", parts))
    computation = computation_section({f"For {name}: ": one for name, one in equations.items()})
    seeds = f"Each equation's seed is derived from the analysis's, which was {fit.seed}."
    sections.append(Section(computation.title, [*computation.parts, seeds]))

    models = " ".join(f"{likelihood_sentence(one)} {priors_sentence(one)}" for one in equations.values())
    methods = (
        f"We assumed the causal graph shown in this report. {fit.rows} {models} "
        f"{words.intervention_sentence(fit, q)} {computation_sentence(list(equations.values()), interval)}"
    )
    answer = [words.effect_sentence(fit, q, interval), *words.cautions(fit, q), words.CAVEAT]
    return Report(f"The effect of {q.x} on {q.y}", answer, methods, sections)
