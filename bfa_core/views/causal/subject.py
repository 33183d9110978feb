"""A DAG, and a what-if that it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from bfa_core.causal import Dag, reliance
from bfa_core.causal.layout import placed
from bfa_core.errors import InputError
from bfa_core.fits.causal.fit import DagFit, Question, has_ratio
from bfa_core.fits.causal.fit_dag import fit_dag
from bfa_core.fits.causal.implications import Implications, check_implications
from bfa_core.fits.causal.kept import KeptEquations
from bfa_core.fits.causal.overlap import MAX_DOSES, doses_of
from bfa_core.fits.fit import Fit
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.priors import Priors
from bfa_core.models.variables import Column, Numeric
from bfa_core.plots.dag import LEGEND, dag_dot
from bfa_core.views.causal.figures import intervention_figure
from bfa_core.views.causal.population import Population
from bfa_core.views.causal.sentences import (
    CAVEAT,
    arrow_labels,
    arrows_caption,
    cautions,
    effect_name,
    effect_sentence,
    intervention_sentence,
    ratio_name,
)
from bfa_core.views.parts import Button, Control, Diagram, Figure, Line, Parts, Slot, Unused, words
from bfa_core.views.regression.description import likelihood_sentence, priors_sentence
from bfa_core.views.regression.quantities import family_hint
from bfa_core.views.regression.subject import Options, allowed_by
from bfa_core.views.view import Allowed, Analysis, Context
from bfa_core.wording import mention, phrase
from bfa_core.work.declared import AMOUNT, ANSWER_FOR, CODES, FAMILY, LEVEL
from bfa_core.work.forms import chosen_forms
from bfa_core.work.names import Names
from bfa_core.work.outcome import outcome_choices
from bfa_core.work.priors import Equation, chosen_priors
from bfa_core.work.rows import chosen_rows


@dataclass(frozen=True, eq=False)
class Sketch:
    """Any DAG, even an empty one."""

    dag: Dag


@dataclass(frozen=True, eq=False)
class Graph(Sketch):
    """A DAG with its exposure and outcome, whether or not the effect can be estimated."""

    coded: Sequence[str]

    @property
    def relies_on(self) -> reliance.Reliance | None:
        """What the answer needs of the graph, if there is an answer."""
        return None

    def tested(self, context: Context, dag: Dag, also: Sequence[str] = ()) -> Implications:
        """On the rows that have the `also` columns too."""
        frame, coded = context.data.frame, self.coded
        rows = chosen_rows(context.data, context.settings, [*dag.observed, *also])
        forms = chosen_forms(
            context.data, context.settings, (name for name in dag.observed if name not in coded)
        )
        families = {
            name: outcome_choices(context.data, context.settings, name)[0]
            for name in dag.observed
            if FAMILY.of(name) in context.settings and name in context.data.usable
        }
        return context.worked_out(
            "implications",
            (dag.structure, tuple(coded), tuple(also), rows, forms, tuple(families.items())),
            lambda progress: check_implications(
                frame,
                dag,
                categorical=coded,
                families=families,
                curves=forms,
                also_complete=also,
                clusters=rows.clusters,
                time=rows.time,
                progress=progress,
            ),
        )


def fitted(graph: Graph, options: Options, equations: Mapping[str, Equation], context: Context) -> DagFit:
    dag, data = graph.dag.structure, context.data
    if gone := [name for name in dag.observed if name not in data.usable]:
        raise InputError(
            f"The DAG uses “{gone[0]}”, which is not a usable column now. Remove it from the DAG."
        )
    chosen = partial(chosen_priors, context.settings, "counterfactuals")
    own = {name: one.priors(chosen(one)) for name, one in equations.items()}
    common = Priors(chosen()["preset"], alpha_sd=chosen()["alpha_sd"], beta_sd=chosen()["beta_sd"])
    families = {name: one.outcome for name, one in equations.items()}
    rows = chosen_rows(data, context.settings, dag.observed)
    forms = chosen_forms(data, context.settings, (name for name in dag.observed if name not in graph.coded))
    kept = data.remembered("kept equations", None, KeptEquations)
    return context.worked_out(
        "dag",
        (dag, common, tuple(own.items()), tuple(graph.coded), options, tuple(families.items()), rows, forms),
        lambda progress: fit_dag(
            data.frame if options.missing == "drop" else data.frame[data.usable],
            dag,
            common,
            **vars(options),
            node_priors=own,
            families=families,
            curves=forms,
            categorical=graph.coded,
            clusters=rows.clusters,
            time=rows.time,
            progress=progress,
            _kept=kept,
        ),
    )


def value_control(context: Context, role: str, column: Column, sds_from_mean: int, **looks: Any) -> Control:
    """A number or a level. By default it lies below, at or above the middle of the data."""
    if not isinstance(column, Numeric):
        return context.one(
            LEVEL[role].of(column.name), column.shown, column.shown[sds_from_mean > 0], **looks
        )
    low, high = column.range
    below, middle, above = (
        min(max(column.rounded(column.mean + sds * column.sd), low), high) for sds in (-1, 0, 1)
    )
    if doses := doses_of(column):  # a dose between those given is one that nobody had
        below, middle, above = (
            min(doses, key=lambda dose: abs(dose - one)) for one in (below, middle, above)
        )
        if below == above:  # nearly every row has the same one
            place = min(doses.index(below), len(doses) - 2)
            below, above = doses[place : place + 2]
    elif below == above:  # nearly every row has the same whole number
        below, above = (above, min(above + 1, high)) if above < high else (max(below - 1, low), below)
    usual = (below, middle, above)[sds_from_mean + 1]
    return context.number(AMOUNT[role].of(column.name), usual, step=column.round_step, **looks)


@dataclass(frozen=True, eq=False)
class WhatIf(Graph, Analysis):
    population: Population
    whole: DagFit  # on the population's rows
    fit: DagFit  # only the equations that the answer rests on
    question: Question
    requested: Mapping[str, Equation]

    @classmethod
    def of(cls, graph: Graph, population: Population, requested: Mapping[str, Equation]) -> Self:
        """Raises InputError if the DAG gives the question no answer."""
        whole, q = population.fit, population.question
        used = whole.along(whole.route(q.x, q.y, q.hold))
        return cls(graph.dag, graph.coded, population, whole, used, q, requested)

    @property
    def about(self) -> Sequence[str]:
        return [self.question.x, self.question.y]

    @property
    def can_have_effect(self) -> bool:
        q = self.question
        return q.a != q.b and q.y in self.dag.cut([q.x, *q.hold]).descendants(q.x)

    @property
    def relies_on(self) -> reliance.Reliance:
        q = self.question
        # On all rows, since a confounder that is constant on the others drops out of their equations.
        route = self.population.everyone.route(q.x, q.y, q.hold)
        if q.y not in self.dag.descendants(q.x):
            return reliance.on_no_path(q.x, q.y)
        if route.front_door:
            return reliance.on_front_door(q.x, q.y, route.front_door)
        steps = {name: one.formula.predictors for name, one in route.equations.items()}
        if len(steps) == 1 and not q.hold:
            return reliance.on_adjustment(q.x, q.y, tuple(name for name in steps[q.y] if name != q.x))
        return reliance.on_equations([q.x, *q.hold], steps)

    @property
    def slopes(self) -> Mapping[tuple[str, str], str]:
        key = "slopes", *self.about, *self.question.hold
        return self.whole.remembered(key, partial(arrow_labels, self.whole, self.fit.equations))

    def drawn(self) -> DagFit:
        q = self.question
        asked = q.x, q.a, q.b, q.y, q.hold
        answers = {effect_name(q): self.whole.effect(*asked, among=q.among)}
        if has_ratio(self.watched):
            answers[ratio_name(self.watched)] = self.whole.ratio(*asked, among=q.among)
        return self.fit.with_draws(answers)

    @property
    def own(self) -> dict[str, Equation]:
        """The DAG's own equations among those. Any other stands in for one that cannot be used."""
        return {name: self.requested[name] for name in self.fit.equations if self.fit.is_own(name)}

    @property
    def carrying(self) -> DagFit:
        """The equations that carry the effect. Setting the cause makes its own beside the point."""
        q = self.question
        return replace(self.fit, equations=self.whole.route(q.x, q.y, q.hold).equations)

    @property
    def watched(self) -> RegressionFit:
        return self.fit.equations[self.question.y]

    @property
    def allowed(self) -> Allowed:
        return allowed_by(list(self.fit.equations.values()))

    @property
    def title(self) -> str:
        return phrase(f"The effect of {mention(self.question.x)} on {mention(self.question.y)}")

    @property
    def can_impute(self) -> bool:
        return True

    def fits(self, context: Context) -> Mapping[str, Fit]:
        return {f"For {context.names(name)}: ": one for name, one in list(self.fit.equations.items())[::-1]}

    def script(self, context: Context, data_file: str) -> str:
        return self.whole.script(data_file, question=self.question, interval=context.interval)

    def curve(self, name: str, context: Context, title: str) -> Figure:
        q = self.question
        figure = intervention_figure(
            self.whole, q.x, (q.a, q.b), name, q.hold, context.interval, q.among, context.names
        )
        return Figure(title, figure, f"{context.names(name)} when {context.names(q.x)} is set.")

    def answer(self, context: Context) -> Parts:
        condition = self.population.condition(context.names) if self.can_have_effect else ""
        sentence = effect_sentence(self.whole, self.question, context.interval, context.names)
        yield words("answer", f"{condition} {sentence}".strip())
        if self.population.choice == "treated" and not self.population.is_treated:
            yield Unused("the answer for the treated", {ANSWER_FOR: ANSWER_FOR.default})
        yield from self._offer_codes(context)
        yield words("notice", *cautions(self.whole, self.question, context.names))
        hints = (family_hint(one, context.names) for one in reversed(list(self.fit.equations.values())))
        yield words("hint", next(filter(None, hints), ""))

    def _offer_codes(self, context: Context) -> Parts:
        x = self.question.x
        if (
            x in context.data.coded
            and isinstance(cause := self.population.overlap.cause, Numeric)
            and self.can_have_effect
        ):
            if cause.two_valued or len(set(cause.values[:1000])) > MAX_DOSES:
                return
            codes = [*context.settings[CODES["counterfactuals"]], x]
            button = Button(
                f"Treat {context.names(x)} as a category",
                dict.fromkeys(CODES.values(), codes),
                looks={"type": "tertiary"},
            )
            yield Line(
                [
                    words(
                        "hint",
                        f"{context.names(x)} has few values, and is taken as an amount. Are they codes?",
                    ),
                    button,
                ]
            )

    def picture(self, context: Context) -> Parts:
        yield self.curve(self.question.y, context, "the outcome under the intervention")
        yield Slot("prior")
        yield words("note", f"{CAVEAT} {context.names(self.whole.rows)}")
        yield Slot("notices")
        if context.for_report:
            yield from diagram_for_report(self, context.names)

    @property
    def _overlap_method(self) -> str:
        if not self.population.is_trimmed:
            return ""
        return (
            "A row was kept if its chance of each of the two values, from a penalised logistic "
            "regression on the confounders, was at least a tenth of the average among the rows kept. "
        )

    def methods(self, context: Context) -> str:
        models = " ".join(
            f"{likelihood_sentence(one, context.names)} {priors_sentence(one, context.names)}"
            for one in self.fit.equations.values()
        )
        return (
            f"We assumed the causal graph shown in this report. {context.names(self.whole.rows)} "
            f"{self._overlap_method}{models} "
            f"{intervention_sentence(self.whole, self.question, context.names)} Each equation's seed was "
            f"derived from the analysis's, which was {self.whole.seed}."
        )


def diagram_for_report(subject: Sketch, names: Names) -> Parts:
    yield diagram(subject, names)
    lines = "; ".join(line.strip() for line in names.dag(subject.dag).to_text().splitlines())
    yield words("plain", f"In dagitty's syntax: {lines.replace('{;', '{')}")


def diagram(subject: Sketch, names: Names) -> Diagram:
    labels: Mapping[tuple[str, str], str] = {}
    caption, intervened = "", []
    if isinstance(subject, WhatIf):
        labels = {(names(cause), names(effect)): one for (cause, effect), one in subject.slopes.items()}
        intervened = [names(one) for one in (subject.question.x, *subject.question.hold)]
        caption = arrows_caption(subject.whole) if labels else caption
    return Diagram(
        "your DAG",
        dag_dot(names.dag(placed(subject.dag)), labels=labels, intervened=intervened),
        caption,
        LEGEND,
    )
