"""Hold a DAG's implied independencies against the data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import skew

from bfa_core.arrays import Floats
from bfa_core.causal import Dag, Independency
from bfa_core.errors import InputError
from bfa_core.fits.causal.fit_dag import dag_variables, outcome_choices
from bfa_core.inference.posterior import Progress, no_progress
from bfa_core.models.counts import as_cases, with_any_trial
from bfa_core.models.defaults import default_outcome, plain_model
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.forms import CurveChoice, Forms
from bfa_core.models.model import Formula
from bfa_core.models.pooling import usable_units, varies_within
from bfa_core.models.priors import Priors
from bfa_core.models.shapes.departures import departures_for, signs_of_bend
from bfa_core.models.shapes.pilot import Pilot
from bfa_core.models.shapes.screen import Additions
from bfa_core.models.terms.departures import Departure, can_bend
from bfa_core.models.units import ClusterChoice, Clusters
from bfa_core.models.variables import Category, Column, Numeric, Variables, numeric_column

MAX_TESTS = 150
# Below the 5% that is promised, since no equation has exactly the right form.
FALSE_ALARM_RATE, DOUBT = 0.02, 0.05
FAINT_SHAPE = 0.3  # a bend too many costs a test little, and one too few makes it accuse
SHARE_FOR_A_U = 0.1  # of that rate, for each of two numbers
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
    families: Mapping[str, str | OutcomeChoice] | None = None,
    curves: CurveChoice = "auto",
    also_complete: Iterable[str] = (),
    clusters: ClusterChoice = "auto",
    time: str | None = "auto",
    counts: str | None = None,
    progress: Progress = no_progress,
) -> Implications:
    """Look for the dependence that each implied independency rules out: a trend or a U.

    Each variable is first predicted from those held fixed, with its own family, curves and interactions.
    "contradicted" allows for the number of tests, so a true DAG is accused at most 1 time in 20.
    "negligible" needs positive evidence that any dependence is small; a lack of evidence is "undecided".
    """
    dag = dag if isinstance(dag, Dag) else Dag.parse(dag)
    names = dict.fromkeys([*dag.observed, *also_complete])
    choices, sizes = outcome_choices(families)
    frame = with_any_trial(as_cases(frame, counts, [*names, *sizes.values()], clusters), choices)
    variables = dag_variables(
        frame, names, categorical, True, sizes, clusters=Clusters.of(clusters), time=time
    )
    (forms := Forms.of(curves)).require_among(dag.observed)
    claims, tests = dag.independencies(MAX_TESTS), []
    predicted = cache(partial(_predicted, replace(variables, forms=forms), choices))
    for done, claim in enumerate(claims):
        progress(done / len(claims), "Testing the DAG")
        try:
            y, x = sorted(claim[:2], key=partial(_unsuited_as_outcome, variables))
            sides = (predicted(name, tuple(claim.given)) for name in (y, x))
            tail, strength = min(_dependences(variables, x, *sides), key=lambda attempt: attempt[0])
        except InputError as error:
            tests.append(Implication(claim, "untestable", reason=str(error)))
            continue
        tests.append(Implication(claim, _finding(tail, strength, len(claims)), strength))
    return Implications(tuple(tests), claims.shortened, variables)


def _finding(tail: float, strength: Floats, tests: int) -> Finding:
    if tail < FALSE_ALARM_RATE / tests:
        return "contradicted"
    if (np.abs(strength) < NEGLIGIBLE).mean() > 0.95:
        return "negligible"
    return "doubtful" if tail < DOUBT else "undecided"


class Predicted(NamedTuple):
    """A variable, or one of its levels, from those held fixed."""

    pilot: Pilot
    terms: list[Departure]


def _unsuited_as_outcome(variables: Variables, name: str) -> tuple[int, int]:
    column = variables.columns[name]
    levels = len(column.levels) if isinstance(column, Category) else 2 * column.two_valued
    return sum(not varies_within(column, unit) for unit in variables.units), levels


def _predicted(
    variables: Variables, choices: Mapping[str, OutcomeChoice], name: str, given: tuple[str, ...]
) -> list[Predicted]:
    """A category of several levels is taken one common level at a time."""
    column, versions = variables.columns[name], [variables]
    if isinstance(column, Category) and len(column.levels) > 2:
        common = sorted(column.levels, key=column.counts.__getitem__, reverse=True)[:MAX_LEVELS_TESTED]
        indicators = (
            numeric_column(name, (column.codes == column.position(one)) * 1.0, True) for one in common
        )
        versions, choices = (
            [replace(variables, columns={**variables.columns, name: one}) for one in indicators],
            {},
        )
    predictions = []
    for version in versions:
        choice = choices.get(name) or _likely_outcome(version.columns[name])
        model = plain_model(version, name, Formula(given), choice, Priors())
        units = usable_units(variables, list(model.predictors.values()))
        pilot = Pilot.of(model, units, variables.time.values if variables.time else None)
        predictions.append(Predicted(pilot, departures_for(pilot, variables.forms, FAINT_SHAPE)))
    return predictions


def _likely_outcome(column: Column) -> OutcomeChoice:
    """A test gains from knowing that large counts vary more, and loses nothing if they are no counts."""
    if isinstance(column, Numeric) and not column.two_valued and 0 <= column.range[0] <= 1:
        is_count = not (column.values % 1).any() and column.range[1] < 1e6 and skew(column.values) > 1
        return OutcomeChoice("count") if is_count else OutcomeChoice()
    return default_outcome(column)


def _dependences(
    variables: Variables, x: str, outcomes: Sequence[Predicted], causes: Sequence[Predicted]
) -> Iterator[tuple[float, Floats]]:
    """For each way of looking, the chance of so much dependence by luck in any of them, and its strength.

    It takes a wrong form for both variables to accuse a true DAG (Shah and Peters 2020).
    """
    column = variables.columns[x]
    for pilot, own in outcomes:
        terms = _joined(own, *(one.terms for one in causes))
        screen, outcome = pilot.screen(terms), pilot.model.outcome.column
        if isinstance(column, Category) and len(column.levels) > 2:
            surprises = 1.0 * (column.codes[pilot.rows, None] == np.bincount(column.codes).argsort()[:-1])
        else:
            surprises = causes[0].pilot.surprises(causes[0].terms)[:, None]
        if screen.freedom < 4 or not (trend := screen.additions_in_turn(surprises, True)).correlations.any():
            raise InputError(f"The data cannot separate “{x}” from the variables held fixed.")
        yield _evidence(trend, (1 - 2 * SHARE_FOR_A_U) / len(outcomes))
        for curved, others in ((column, [screen]), (outcome, (one.pilot.screen(terms) for one in causes))):
            if isinstance(curved, Numeric) and can_bend(curved):
                u = signs_of_bend(curved, curved.values[pilot.rows]).signs[:, 2:3]
                yield from (
                    _evidence(one.additions(u, True), SHARE_FOR_A_U / len(outcomes) / len(causes))
                    for one in others
                )


def _joined(*lists: Sequence[Departure]) -> list[Departure]:
    """Of two terms for the same columns, the more flexible."""
    terms = sorted((term for one in lists for term in one), key=lambda term: term.size)
    return list({term.key: term for term in terms}.values())


def _evidence(found: Additions, share: float) -> tuple[float, Floats]:
    count = len(found.chances)
    noise = np.random.default_rng(0).standard_normal((DRAWS_KEPT, count))
    correlations = found.correlations.clip(-0.9999, 0.9999)
    draws = np.tanh(
        np.arctanh(correlations) + noise * np.nan_to_num(found.errors, nan=1) / (1 - correlations**2)
    )
    return float(found.joint_chances[-1]) / share, draws[:, 0] if count == 1 else np.linalg.norm(
        draws, axis=1
    ).clip(0, 1)
