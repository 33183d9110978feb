"""What every engine returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bfa_core.arrays import Floats

type Engine = Literal["exact", "gibbs", "importance", "nuts", "quadratic"]
# Called during long work with the share done and what is happening. Raising from it stops the work.
type Progress = Callable[[float, str], None]
# Takes one column per point and returns one log density per point, up to a constant.
type LogDensity = Callable[[Floats], Floats]

DRAWS = 4000
MIN_EFFECTIVE_SIZE = 2000
MAX_R_HAT = 1.01
MAX_PARETO_K = 0.7
# This stage reports no share, however long it takes.
COMPILING = "Compiling the model in PyMC, which takes some seconds the first time"


def no_progress(share: float, doing: str) -> None:
    """The default for callers that show no progress."""


def part_of(progress: Progress, done: int, parts: int) -> Progress:
    """A reporter for one of several equal parts of a job."""
    return lambda share, doing: progress((done + share) / parts, doing)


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


class CheckFailed(Exception):
    """A fast method does not trust its own result."""
