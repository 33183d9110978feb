"""What a page asks of the shared regression model, and the controls for the less usual choices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import streamlit as st

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import fit_formula, regression_variables
from bfa_core.intake import Derive, prepare
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.model import Formula
from bfa_core.models.priors import Priors
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.results import Place
from bfa_core.ui.session import current, settings, store
from bfa_core.ui.widgets import (
    choose,
    choose_several,
    show_choices,
    toggle,
)
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.priors import Equation

MAX_INTERACTING = 12


@dataclass(frozen=True)
class Options:
    standardize: bool
    spread: str
    engine: str


@dataclass(frozen=True)
class Request:
    y: str
    formula: Formula
    categorical: tuple[str, ...]
    options: Options
    outcome: OutcomeChoice
    difference: Derive | None = None  # how to make y, for paired columns

    def of_difference(self, step: Derive) -> "Request":
        return replace(self, y=step.name, difference=step)

    def equation(self, data: Dataset, formula: Formula | None = None) -> Equation:
        amounts = set(data.numbers) - set(self.categorical)
        return Equation(self.y, self.outcome, formula or self.formula, amounts, self.options.standardize)

    def fit(self, data: Dataset, priors: Priors) -> RegressionFit:
        steps = [self.difference] if self.difference else []
        columns = (self.y, self.formula.predictors, self.categorical, self.options.standardize, self.outcome)
        variables = data.remembered(
            "variables", columns, lambda: regression_variables(prepare(data.frame, steps).frame, *columns)
        )
        run = (self.options.spread, self.options.engine)
        with progress_bar() as progress:
            return data.remembered(
                "regression",
                (self, priors),
                lambda: fit_formula(
                    variables,
                    self.y,
                    self.formula,
                    priors,
                    *run,
                    progress=progress,
                    strict=False,
                    choice=self.outcome,
                ),
            )


def choose_interactions(page: str, predictors: Sequence[str]) -> list[tuple[str, str]]:
    setting = declared.INTERACTIONS[page]
    # A pair that is chosen stays as it was written, in whatever order its predictors now come.
    stored = settings()[setting]
    pairs = [(b, a) if (b, a) in stored else (a, b) for a, b in combinations(predictors[:MAX_INTERACTING], 2)]
    return choose_several(setting, pairs, format_func=" × ".join, placeholder="None")


def choose_codes(page: str) -> list[str]:
    here = current()

    def picked(names: list[str]) -> None:
        for setting in declared.CODES.values():
            store(setting, names, here)

    return show_choices(here.settings.some_of(declared.CODES[page], here.data.coded), picked=picked)


def choose_options(page: str) -> Options:
    engine, spread = choose(declared.ENGINE[page]), choose(declared.SPREAD[page])
    return Options(toggle(declared.STANDARDIZE[page]), spread, engine)


def options_button() -> Place:
    return st.popover("Options", icon=":material/tune:", width="stretch")
