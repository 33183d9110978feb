"""What every engine returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from bfa_core.arrays import Floats, Integers

type Engine = Literal["chains", "direct", "exact", "gibbs", "importance", "nuts", "quadratic"]
# Called during long work with the share done and what is happening. Raising from it stops the work.
type Progress = Callable[[float, str], None]
# Takes one column per point and returns one log density per point, up to a constant.
type LogDensity = Callable[[Floats], Floats]

DRAWS = 4000
MOST_DRAWS = 10_000  # where they are cheap
MIN_EFFECTIVE_SIZE = 2000
MAX_R_HAT = 1.01
MAX_PARETO_K = 0.7
FINDING_PEAK = "Finding the posterior's peak"
# This stage reports no share, however long it takes.
COMPILING = "Compiling the model in PyMC, which takes some seconds the first time"


def no_progress(share: float, doing: str) -> None:
    """The default for callers that show no progress."""


def part_of(progress: Progress, done: int, parts: int) -> Progress:
    """A reporter for one of several equal parts of a job."""
    return lambda share, doing: progress((done + share) / parts, doing)


def trying_again(progress: Progress) -> Progress:
    """Says why the share has gone back to 0."""
    return lambda share, _: progress(share, "Sampling again, for longer")


def stages(progress: Progress, *costs: float) -> list[Progress]:
    """A reporter for each of a job's stages in turn. Shares in proportion to time give a fair estimate."""

    def stage(before: float, cost: float) -> Progress:
        return lambda share, doing: progress((before + share * cost) / sum(costs), doing)

    return [stage(sum(costs[:place]), cost) for place, cost in enumerate(costs)]


@dataclass(frozen=True)
class Diagnostics:
    """Which engine ran, and the checks that suit it."""

    engine: Engine
    effective_size: float
    chains: int = 1
    pareto_k: float | None = None
    r_hat: float | None = None
    divergences: int | None = None
    # Why NUTS ran although the fast method was asked for.
    fallback_reason: str | None = None
    imputations: int = 0  # how many completed tables the draws are pooled from
    other_size: float | None = None  # for chains, the effective size of what is not a coefficient
    is_reweighted: bool = False  # whether the draws were made under nearby priors


@dataclass(frozen=True, eq=False)
class Sample:
    """A regression's draws on the fitted scale, with one row for each draw in every array."""

    coefficients: Floats
    parameters: Mapping[str, Floats]
    # Some of the draws again, with each unit's own effects among their parameters.
    with_units: "Sample | None" = None

    def __len__(self) -> int:
        return len(self.coefficients)

    def map(self, change: Callable[[Floats], Floats]) -> Self:
        return type(self)(
            change(self.coefficients), {name: change(one) for name, one in self.parameters.items()}
        )

    def __getitem__(self, some: slice | Integers) -> Self:
        return self.map(lambda draws: draws[some])

    def spaced(self, count: int) -> Self:
        """`count` of the draws, evenly from all chains."""
        return self if count == len(self) else self[np.arange(count) * len(self) // count]

    def about(self, count: int) -> Self:
        """The same without copying, so with up to twice as many."""
        return self[:: max(1, len(self) // count)]

    def centre(self, of_parameters: Callable[..., Floats] = np.mean) -> Self:
        """As a single draw."""
        parameters = {name: of_parameters(one, axis=0)[None] for name, one in self.parameters.items()}
        return type(self)(self.coefficients.mean(axis=0)[None], parameters)


class CheckFailed(Exception):
    """A fast method does not trust its own result."""
