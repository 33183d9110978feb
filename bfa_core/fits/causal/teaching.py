"""Three small simulated worlds with a known effect of X on Y, and what adjusting for Z does in each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.causal import Dag
from bfa_core.fits.regression.regress import regress

# Each has X -> Y besides these two arrows.
WORLDS = {
    "fork": (("Z", "X"), ("Z", "Y")),
    "pipe": (("X", "Z"), ("Z", "Y")),
    "collider": (("X", "Z"), ("Y", "Z")),
}


@dataclass(frozen=True, eq=False)
class Experiment:
    dag: Dag
    strengths: dict[tuple[str, str], float]
    total_effect: float
    unadjusted: Floats
    adjusted: Floats


def experiment(
    world: str, direct: float, first: float, second: float, rows: int, seed: int = 0
) -> Experiment:
    strengths = {("X", "Y"): direct, **dict(zip(WORLDS[world], (first, second), strict=True))}
    dag = Dag(arrows=tuple(strengths), exposure="X", outcome="Y")
    values = dict(zip("XYZ", np.random.default_rng(seed).standard_normal((rows, 3)).T, strict=True))
    for node in dag.order:
        values[node] = values[node] + sum(
            strengths[cause, node] * values[cause] for cause in dag.parents(node)
        )
    frame = pd.DataFrame(values)
    unadjusted, adjusted = (regress(frame, "Y", names).slope("X") for names in (["X"], ["X", "Z"]))
    return Experiment(
        dag, strengths, direct + (first * second if world == "pipe" else 0), unadjusted, adjusted
    )
