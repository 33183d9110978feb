"""What a page asks of the shared regression model, and the fit that answers it."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, wraps
from typing import Any, Self

import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.imputing import imputed_for
from bfa_core.fits.regression.effects import Effect, effects
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import fit_formula, regression_variables
from bfa_core.inference.posterior import Progress
from bfa_core.intake import Step
from bfa_core.models.crossing import usual_interactions
from bfa_core.models.defaults import clusters_for, forms_for
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.forms import Forms
from bfa_core.models.model import Formula
from bfa_core.models.priors import Priors
from bfa_core.models.terms.departures import can_bend
from bfa_core.models.variables import Variables
from bfa_core.views.parts import Columns, Part, Parts, Slot, words
from bfa_core.views.regression.description import likelihood_sentence, priors_sentence
from bfa_core.views.regression.references import chosen_references
from bfa_core.views.regression.shapes import shape_allowances
from bfa_core.views.regression.units import allowances
from bfa_core.views.view import Allowed, Analysis, Context
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import IMPUTING_PAGES
from bfa_core.work.forms import chosen_forms
from bfa_core.work.names import Names
from bfa_core.work.priors import Equation, chosen_priors
from bfa_core.work.rows import Rows, chosen_rows


@dataclass(frozen=True)
class Options:
    standardize: bool
    spread: str
    engine: str
    missing: str = "drop"


@dataclass(frozen=True)
class Request:
    page: str
    y: str
    formula: Formula
    categorical: tuple[str, ...]
    options: Options
    outcome: OutcomeChoice
    steps: tuple[Step, ...] = ()  # how to make y from several columns

    @property
    def modelled(self) -> list[str]:
        return [self.y, *self.formula.predictors, *filter(None, [self.outcome.size])]

    def rows(self, context: Context) -> Rows:
        return chosen_rows(context.data.extended(self.steps), context.settings, self.modelled)

    def equation(self, data: Dataset) -> Equation:
        amounts = set(data.numbers) - set(self.categorical)
        return Equation(self.y, self.outcome, self.formula, amounts, self.options.standardize)

    def usual_interactions(self, context: Context) -> tuple[tuple[str, ...], ...]:
        try:
            variables, priors = self._variables(context), self._priors(context)
            is_design = self.page == "categorical"
            asked = self.y, self.formula.predictors, self.outcome, priors, self.options.engine, is_design
            return context.data.remembered(
                "interactions", (variables, *asked), lambda: usual_interactions(variables, *asked)
            )
        except InputError:  # the fit will say why
            return ()

    def _priors(self, context: Context) -> Priors:
        equation = self.equation(context.data)
        return equation.priors(chosen_priors(context.settings, self.page, equation))

    def _forms(self, context: Context) -> Forms:
        amounts = (name for name in self.formula.predictors if name not in self.categorical)
        return chosen_forms(context.data.extended(self.steps), context.settings, amounts)

    def _variables(self, context: Context, missing: str = "drop") -> Variables:
        data, rows, options = context.data.extended(self.steps), self.rows(context), self.options
        taken: dict[str, Any] = {
            "predictors": self.formula.predictors,
            "categorical": self.categorical,
            "standardize": options.standardize,
            "choice": self.outcome,
            "clusters": clusters_for(rows.clusters, self._priors(context), options.engine),
            "time": rows.time,
            "forms": forms_for(self._forms(context), self._priors(context), options.engine),
        }
        key = self.y, *taken.values()

        def take(frame: pd.DataFrame) -> Variables:
            return regression_variables(frame, self.y, **taken)

        if missing == "drop":
            return data.remembered("variables", key, lambda: take(data.frame))
        asked = {self.y: self.formula}, {self.y: self.outcome}
        return context.worked_out(
            "imputed",
            (key, self.formula),
            lambda progress: imputed_for(data.frame[data.usable], take, *asked, 0, progress),
        )

    def run(self, context: Context) -> RegressionFit:
        priors, rows, options = self._priors(context), self.rows(context), self.options
        variables = self._variables(context, options.missing)
        key = self, rows, self._forms(context)

        def work_out(progress: Progress) -> RegressionFit:
            fit = partial(
                fit_formula,
                variables,
                self.y,
                self.formula,
                spread=options.spread,
                engine=options.engine,
                progress=progress,
                strict=False,
                choice=self.outcome,
            )

            def under(other: Priors) -> RegressionFit:
                kind = "regression to reweight" if other.alpha_sd or other.beta_sd else "usual regression"
                return context.data.remembered(kind, (key, other), lambda: fit(other))

            return under(priors) if priors == Priors(priors.preset) else fit(priors, fit_under=under)

        return context.worked_out("regression", (key, priors), work_out)


def allowed_by(fits: Sequence[RegressionFit]) -> Allowed:
    def of_all(each: Callable[[RegressionFit], Iterable[str]]) -> list[str]:
        return list(dict.fromkeys(one for fit in fits for one in each(fit)))

    return Allowed(
        words=[*of_all(allowances), *of_all(shape_allowances)],
        bendable=of_all(lambda fit: (name for name, one in fit.numerics.items() if can_bend(one))),
        is_textbook=any(fit.priors.preset == "textbook" or fit.engine == "quadratic" for fit in fits),
        units=of_all(lambda fit: fit.clusters),
        time=next((fit.time for fit in fits if fit.time), None),
        possible_units=of_all(lambda fit: fit.possible_clusters),
    )


@dataclass(frozen=True, eq=False)
class Regressed(Analysis):
    request: Request
    fit: RegressionFit

    @property
    def about(self) -> Sequence[str]:
        return self.request.modelled

    @property
    def allowed(self) -> Allowed:
        return allowed_by([self.fit])

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.request.steps

    @property
    def notices(self) -> Sequence[str]:
        return self.fit.notices

    @property
    def tested_value(self) -> float:
        """What the mean is compared with, where there are no predictors."""
        return 0

    @property
    def can_impute(self) -> bool:
        return self.request.page in IMPUTING_PAGES

    def effects(self, context: Context) -> Sequence[Effect]:
        """The rows of the results table, which the summary and the forest plot share."""
        references = chosen_references(self.fit, context)
        if (key := tuple(references.items())) not in self._effects:
            self._effects[key] = effects(self.fit, references)
        return self._effects[key]

    @cached_property
    def _effects(self) -> dict[Hashable, Sequence[Effect]]:
        return {}

    def prior_predictor(self, context: Context) -> str | None:
        """What the prior's lines are drawn against."""
        return next(iter(self.fit.predictors), None)

    def on_complete_rows(self, context: Context) -> Self:
        request = replace(self.request, options=replace(self.request.options, missing="drop"))
        return replace(self, request=request, fit=request.run(context))

    def methods(self, context: Context) -> str:
        fit, names = self.fit, context.names
        return f"{likelihood_sentence(fit, names)} {names(fit.rows)} {priors_sentence(fit, names)}"

    @abstractmethod
    def results(self, refit: RegressionFit, names: Names) -> Mapping[str, Floats]:
        """The quantities that the answer is about, as another fit gives them."""

    @property
    def results_note(self) -> str:
        return ""


def beside_prior(result: Sequence[Part], controls: Sequence[Part] = (), is_drawn: bool = False) -> Parts:
    """The result takes the centre. Notices come last, so that the sliders stay put as they come and go.

    Unless the prior `is_drawn` beside the result, the sliders get a sketch of it.
    """
    yield Columns([result, [*controls, Slot("prior", (not is_drawn,))]], (10, 3))
    yield Slot("notices")


def from_complete_rows[S: Regressed](parts: Callable[[S, Context], Parts]) -> Callable[[S, Context], Parts]:
    """For a view that sets rows against their predictions. Imputed values would flatter the model."""

    @wraps(parts)
    def shown(subject: S, context: Context) -> Parts:
        if subject.fit.diagnostics.imputations:
            yield words(
                "notice", "This uses the complete rows only, since imputed values cannot test a model."
            )
            subject = subject.on_complete_rows(context)
        yield from parts(subject, context)

    return shown
