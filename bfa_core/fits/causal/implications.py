"""Hold a DAG's implied independencies against the data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from bfa_core.arrays import Floats
from bfa_core.causal import Dag, Independency
from bfa_core.errors import InputError
from bfa_core.fits.causal.fit_dag import dag_variables
from bfa_core.fits.regression.regress import fit_formula
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.models.counts import as_cases
from bfa_core.models.model import Formula
from bfa_core.models.pooling import varies_within
from bfa_core.models.priors import Priors
from bfa_core.models.units import ClusterChoice, Clusters
from bfa_core.models.variables import Category, Numeric, Variables, numeric_column

MAX_TESTS = 150
FALSE_ALARM_RATE = 0.05
NEGLIGIBLE = 0.1  # a partial correlation
MAX_LEVELS_TESTED = 6
DRAWS_KEPT = 2000

type Finding = Literal["contradicted", "doubtful", "undecided", "negligible", "untestable"]


@dataclass(frozen=True, eq=False)
class Implication:
    claim: Independency
    finding: Finding
    # Draws of the partial correlation. With a category it has no sign, and leans a little high.
    strength: Floats | None = None
    reason: str = ""  # why it is untestable


@dataclass(frozen=True, eq=False)
class Implications:
    tests: tuple[Implication, ...]
    shortened: bool
    variables: Variables


def check_implications(
    frame: pd.DataFrame,
    dag: Dag | str,
    *,
    categorical: Iterable[str] = (),
    also_complete: Iterable[str] = (),
    clusters: ClusterChoice = "auto",
    time: str | None = "auto",
    counts: str | None = None,
    progress: Progress = no_progress,
) -> Implications:
    """Look for the linear dependence that each implied independency rules out.

    "contradicted" allows for the number of tests, so a true DAG is accused at most about 1 time in 20.
    "negligible" needs positive evidence that any dependence is small; a lack of evidence is "undecided".
    """
    dag = dag if isinstance(dag, Dag) else Dag.parse(dag)
    names = dict.fromkeys([*dag.observed, *also_complete])
    frame = as_cases(frame, counts, names, clusters)
    variables = dag_variables(frame, names, categorical, True, {}, clusters=Clusters.of(clusters), time=time)
    claims, tests = dag.independencies(MAX_TESTS), []
    for done, claim in enumerate(claims):
        progress(done / len(claims), "Testing the DAG")
        try:
            attempts = list(_dependences(variables, claim, part_of(progress, done, len(claims))))
        except InputError as error:
            tests.append(Implication(claim, "untestable", reason=str(error)))
            continue
        tail, strength = min(attempts, key=lambda attempt: attempt[0])
        tests.append(Implication(claim, _finding(tail * len(attempts), strength, len(claims)), strength))
    return Implications(tuple(tests), claims.shortened, variables)


def _finding(tail: float, strength: Floats, tests: int) -> Finding:
    if tail < FALSE_ALARM_RATE / tests:
        return "contradicted"
    if (np.abs(strength) < NEGLIGIBLE).mean() > 0.95:
        return "negligible"
    return "doubtful" if tail < FALSE_ALARM_RATE else "undecided"


def _dependences(
    variables: Variables, claim: Independency, progress: Progress
) -> Iterator[tuple[float, Floats]]:
    def unsuited_as_outcome(name: str) -> tuple[int, bool]:
        column = variables.columns[name]
        return sum(not varies_within(column, unit) for unit in variables.units), isinstance(column, Category)

    y, x = sorted(claim[:2], key=unsuited_as_outcome)
    outcome = variables.columns[y]
    if isinstance(outcome, Numeric):
        yield _dependence(variables, y, x, claim.given, progress)
        return
    # Between two categories, ask of each common level whether being in it depends on the other.
    common = sorted(outcome.levels, key=outcome.counts.__getitem__, reverse=True)
    for level in common[: 1 if len(common) == 2 else MAX_LEVELS_TESTED]:
        indicator = numeric_column(y, (outcome.codes == outcome.position(level)) * 1.0, True)
        with_indicator = replace(variables, columns={**variables.columns, y: indicator})
        yield _dependence(with_indicator, y, x, claim.given, progress)


def _dependence(
    variables: Variables, y: str, x: str, given: Sequence[str], progress: Progress
) -> tuple[float, Floats]:
    """The posterior probability beyond the contour that passes through "no dependence", and its strength."""
    fit = fit_formula(variables, y, Formula((x, *given)), Priors(), progress=progress)
    freedom, numeric = fit.spec.least_squares.degrees_of_freedom, x in fit.spec.numerics
    # Only the units are sure to be independent.
    freedom = min([freedom, *(max(len(unit.levels) - 1, 3) for unit in fit.spec.units)])
    if numeric:
        effects = fit.slope(x)[:, None]
    else:
        levels = fit.category(x).shown
        effects = np.array([fit.contrast(x, level, levels[0]) for level in levels[1:]]).T
    if freedom < 3 or (numeric and not fit.knows_slope(x)):
        raise InputError(f"The data cannot separate “{x}” from the variables held fixed.")
    white = np.linalg.solve(np.linalg.cholesky(np.atleast_2d(np.cov(effects.T))), effects.T)
    centre = white.mean(axis=1)
    # With separate spreads, a comparison is only as sure as its smallest group's spread.
    fewest = (
        freedom if numeric or not fit.spec.spread_groups else max(4, min(fit.category(x).counts.values()))
    )
    tail = fdtrc(len(centre), fewest, centre @ centre / len(centre) * fewest / (fewest - 2))
    sigma = fit.draws["sigma"].to_numpy()
    ratio = (
        (white[0] if len(white) == 1 else np.linalg.norm(white, axis=0))
        * sigma.mean()
        / sigma
        / np.sqrt(freedom)
    )
    return float(tail), (ratio / np.sqrt(1 + ratio**2))[:DRAWS_KEPT].copy()
