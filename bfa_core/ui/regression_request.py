"""What a page asks of the shared regression model, and the controls for the less usual choices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import streamlit as st

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import fit_formula, regression_variables
from bfa_core.intake import Derive, prepare
from bfa_core.models.model import Formula
from bfa_core.models.outcome import OutcomeChoice
from bfa_core.models.priors import Priors
from bfa_core.ui.dataset import Dataset
from bfa_core.ui.long_work import progress_bar
from bfa_core.ui.results import Place
from bfa_core.ui.settings import choose, choose_several, toggle

ENGINES = {"auto": "Fast", "nuts": "PyMC (NUTS)", "quadratic": "Quadratic approximation"}
SPREADS = {"auto": "Automatic", "groups": "Each group has its own", "shared": "One for all groups"}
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
    return choose_several(
        "Interactions",
        list(combinations(predictors[:MAX_INTERACTING], 2)),
        f"{page}.interactions",
        format_func=" × ".join,
        placeholder="None",
        help="An interaction lets the effect of one predictor depend on another.",
    )


def choose_options(page: str) -> Options:
    engine = choose(
        "Engine",
        list(ENGINES),
        f"{page}.engine",
        format_func=ENGINES.get,
        help="Fast and PyMC give the same full posterior. The approximation reproduces the "
        "textbook's tables.",
    )
    spread = choose(
        "Spread of groups",
        list(SPREADS),
        f"{page}.spread",
        format_func=SPREADS.get,
        help="Automatic gives each group its own sigma, unless the groups are tiny, the engine is quadratic, "
        "or you use the textbook's priors or set one for sigma.",
    )
    standardize = toggle(
        "Standardise the columns",
        f"{page}.standardize",
        True,
        help="Fit z-scores of the rows used. Results are given in the columns' own units either way.",
    )
    return Options(standardize, spread, engine)


def options_button() -> Place:
    return st.popover("Options", icon=":material/tune:", width="stretch")
