"""What every family provides. Everything is on the fitted scale, and broadcasts over draws and rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bfa_core.arrays import Floats, Mask
from bfa_core.models.design import Design
from bfa_core.models.distributions import PositivePrior
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome
from bfa_core.models.parameters import Groups, Parameter
from bfa_core.models.settled import Settled
from bfa_core.models.source import Source
from bfa_core.models.variables import Column, Ids, Numeric

type Luck = tuple[int, int]  # the shape of the noise. Draws or points share it along an axis of length 1


class Link(NamedTuple):
    """From the linear predictor, `eta`, to the expected outcome."""

    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # of the inverse, given the expected outcome
    code: str  # the inverse again, in NumPy
    latex: str  # what the terms add up to
    scale: str = ""  # what eta is called, unless it is the outcome's own scale
    ratio: str = ""  # what an effect multiplies, if it is told as a ratio
    is_log: bool = False
    ratio_name: str = ""  # such as "odds ratio"


IDENTITY = Link(np.asarray, np.ones_like, "eta", r"\mu[i]")


@dataclass(frozen=True, eq=False)
class Prediction:
    """The distribution of some outcomes, each of which is per unit of its trials or exposure, `size`."""

    eta: Floats
    parameter: Callable[[str], Floats]  # worked out only when asked for
    size: Floats | float = 1.0
    # Of what any units that were not named add to eta. The families leave it to `fits/over_units.py`.
    unit_variance: Callable[[], Floats] | None = None
    also_varying: tuple[str, ...] = ()  # the further linear predictors that those units add to


@dataclass(frozen=True)
class ClassicalTest:
    name: str
    p: float
    t: float | None = None
    df: float | None = None


class ComparedValue(NamedTuple):
    """What one sample is compared with by default, and what it can be compared with."""

    default: float
    low: float | None = None
    high: float | None = None
    step: float | None = None


class Family(ABC):
    # What the pages ask for and show.
    label: str
    help: str
    size = ""  # "trials" or "exposure", if it takes such a column
    takes_event = False
    compared_value = ComparedValue(0.0, step=1.0)
    tabs: tuple[str, ...] = ()  # of "individuals", "coding", "paired" and "residuals"

    # Words. LaTeX may use {sigma}, {size} and {times_size}.
    likelihood: str
    latex: str
    legend: Mapping[str, str] = {}  # for the symbols of its own
    further_latex = ""  # what the terms add up to in a further linear predictor
    quantity = "mean"
    spread = ""  # what sigma is called, if it is how far individuals lie from their mean
    sigma_meaning = ""
    numbering = ""  # follows the outcome's name, where a mean is of labels
    caution = ""  # a notice that goes with this outcome
    method = ""  # what a methods section adds about it
    reason = ""  # why this variant of a family is used in place of the one that was asked for

    # What kind of outcome it is.
    link = IDENTITY
    is_gaussian = False  # least squares says all that the rows do
    is_discrete = False
    is_probability = False
    has_heavy_tails = False
    has_log_odds = False
    has_levels = False  # three or more, each with its own chance
    has_units = False  # under a link, so that 0 is no natural centre for eta

    # What the data settle before any engine runs. A prediction gives these as it does parameters.
    settled: Mapping[str, Settled] = {}
    row_weights: Floats | None = None  # what each fitted row's kernel and score are multiplied by

    # The model again, as code in `eta`, `size` and the parameters' names.
    pymc: tuple[str, str]  # the distribution and its arguments
    simulation_code: str  # NumPy, with `rng` and `residuals`
    mean_code = ""  # unless the link alone gives the mean

    @property
    def quantities(self) -> str:
        return self.quantity.replace("ity", "itie") + "s"

    @abstractmethod
    def outcome(self, column: Column, size: Numeric | None, event: str | None, standardize: bool) -> Outcome:
        """Raises InputError if the column does not suit."""

    def for_outcome(self, outcome: Outcome) -> "Family":
        """A family that depends on the outcome's levels makes a copy of itself that knows them."""
        return self

    @abstractmethod
    def parameters(self, sigma_prior: PositivePrior, groups: Groups | None) -> list[Parameter]:
        """Those beside the linear predictor."""

    @abstractmethod
    def first_fit(self, design: Design, outcome: Outcome) -> LeastSquares:
        """A rough fit of eta, from which the defaults and the engines start."""

    @abstractmethod
    def prior_centre(self, outcome: Outcome, width: float) -> float:
        """The mean of a weak prior for the intercept, whose SD is `width`."""

    @abstractmethod
    def kernel(self, y: Floats, at: Prediction) -> Floats:
        """The log density, less `constant`."""

    def constant(self, y: Floats, size: Floats | float) -> Floats | float:
        return 0

    @abstractmethod
    def score(self, y: Floats, at: Prediction) -> Floats:
        """The log density's derivative by eta."""

    def scores(self, y: Floats, at: Prediction) -> Floats:
        """By eta and then by each further linear predictor, along a new first axis."""
        return self.score(y, at)[None]

    def add_likelihood(self, source: Source, name: str, ids: Ids) -> None:
        distribution, arguments = self.pymc
        source.add(f'pm.{distribution}("{name}", {arguments}, observed=observed)')

    def rarer_cases(self, outcome: Outcome) -> float:
        """How many cases have the rarer answer, which is what log odds are learnt from."""
        return np.inf

    def chances(self, at: Prediction) -> Floats:
        """If it has levels: of each, along a new first axis."""
        raise NotImplementedError

    def mean(self, at: Prediction) -> Floats:
        return self.link.inverse(at.eta)

    @abstractmethod
    def sd(self, at: Prediction) -> Floats: ...

    @abstractmethod
    def simulate(self, at: Prediction, rng: Generator, luck: Luck | None = None) -> Floats:
        """New outcomes, which share their luck if the family allows it."""

    def simulate_mediator(self, at: Prediction, rng: Generator, luck: Luck, residuals: Floats) -> np.ndarray:
        """New outcomes for later equations to read."""
        return self.simulate(at, rng, luck)

    @abstractmethod
    def one_sample_test(self, outcome: Outcome, value: float) -> ClassicalTest: ...

    @abstractmethod
    def two_sample_test(self, outcome: Outcome, first: Mask, second: Mask) -> ClassicalTest | None:
        """None where a side has too few values."""

    def simpler(self) -> "Family | None":
        """The variant for data that leave no degree of freedom."""
        return None

    def wider(self) -> "Family | None":
        """The variant for rows that differ by more than this one allows."""
        return None

    def second_peak(self) -> dict[str, float]:
        """Parameters at which the posterior can have another peak, near the plain least-squares fit."""
        return {}
