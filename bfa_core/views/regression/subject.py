"""What a page asks of the shared regression model, and the fit that answers it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from bfa_core.arrays import Floats
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import fit_formula, regression_variables
from bfa_core.intake import Derive, prepare
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.model import Formula
from bfa_core.views.regression.description import likelihood_sentence, priors_sentence
from bfa_core.views.view import Analysis, Context
from bfa_core.work.dataset import Dataset
from bfa_core.work.priors import Equation, chosen_priors


@dataclass(frozen=True)
class Options:
    standardize: bool
    spread: str
    engine: str


@dataclass(frozen=True)
class Request:
    page: str
    y: str
    formula: Formula
    categorical: tuple[str, ...]
    options: Options
    outcome: OutcomeChoice
    difference: Derive | None = None  # how to make y, for paired columns

    def of_difference(self, step: Derive) -> Self:
        return replace(self, y=step.name, difference=step)

    def equation(self, data: Dataset) -> Equation:
        amounts = set(data.numbers) - set(self.categorical)
        return Equation(self.y, self.outcome, self.formula, amounts, self.options.standardize)

    def run(self, context: Context) -> RegressionFit:
        data, equation = context.data, self.equation(context.data)
        priors = equation.priors(chosen_priors(context.settings, self.page, equation))
        steps = [self.difference] if self.difference else []
        columns = (self.y, self.formula.predictors, self.categorical, self.options.standardize, self.outcome)
        variables = data.remembered(
            "variables", columns, lambda: regression_variables(prepare(data.frame, steps).frame, *columns)
        )
        return context.worked_out(
            "regression",
            (self, priors),
            lambda progress: fit_formula(
                variables,
                self.y,
                self.formula,
                priors,
                spread=self.options.spread,
                engine=self.options.engine,
                progress=progress,
                strict=False,
                choice=self.outcome,
            ),
        )


@dataclass(frozen=True, eq=False)
class Regressed(Analysis):
    request: Request
    fit: RegressionFit

    @property
    def notices(self) -> Sequence[str]:
        return self.fit.notices

    def methods(self, context: Context) -> str:
        return f"{likelihood_sentence(self.fit)} {self.fit.rows} {priors_sentence(self.fit)}"

    @abstractmethod
    def results(self, refit: RegressionFit) -> Mapping[str, Floats]:
        """The quantities that the answer is about, as another fit gives them."""

    @property
    def results_note(self) -> str:
        return ""
