"""The Markov chain that fills the gaps again and again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
from numpy.random import Generator

from bfa_core.arrays import Floats, Integers
from bfa_core.models.imputation.conditional import Conditional, State, Variable

# The chains, and each one's sweeps before its first table and between two. Where a curve turns, a gap can
# lie on either side, and a chain is slow to try both.
USUAL, WITH_CURVES = (1, 30, 3), (10, 40, 8)
FEW_ROWS = 10_000  # more pin a curve down by themselves
CANDIDATES = 8  # for each gap and sweep, the value that it has included
BLOCK_GAPS = 10_000


def completions(
    variables: Sequence[Variable],
    conditionals: Sequence[Conditional],
    count: int,
    rng: Generator,
    progress: Callable[[float, str], None],
) -> Iterator[State]:
    """Each is only good until the next is asked for."""
    is_curved = any(len(column.gaps) for one in conditionals for column in (*one.bends, *one.squares))
    chains, warm_up, between = WITH_CURVES if is_curved and len(variables[0].values) <= FEW_ROWS else USUAL
    sweeps = warm_up + between * count // chains
    for chain in range(chains):
        for sweep, state in enumerate(islice(_sweeps(variables, conditionals, rng), sweeps), 1):
            progress((chain + sweep / sweeps) / chains, "Filling in the missing values")
            if sweep > warm_up and (sweep - warm_up) % between == 0:
                yield state


def _sweeps(
    variables: Sequence[Variable], conditionals: Sequence[Conditional], rng: Generator
) -> Iterator[State]:
    state = {one.name: _first_guess(one, rng) for one in variables}
    conditionals = [replace(one, parts=[]) for one in conditionals]
    # The last column's gaps tell the others nothing, so leaving them out only speeds the chain.
    counted = {one: one.counted.copy() for one in conditionals}
    for last in conditionals[-1:]:
        counted[last][last.target.gaps] = False
    while True:
        for one in conditionals:
            rows = np.flatnonzero(counted[one])
            one.update(_at(state, rows), rows, rng)
        for one in conditionals:
            later = {other: counted[other] for other in conditionals if other.reads(one.target)}
            gaps = one.target.gaps
            blocks = 1 + len(gaps) // BLOCK_GAPS if one.target.unit is None else 1
            for some in np.array_split(gaps, blocks) if len(gaps) else ():
                state[one.target.name][some] = _redrawn(one, later, state, some, rng)
        yield state


def _at(state: State, rows: Integers) -> dict[str, Floats]:
    return {name: values[rows] for name, values in state.items()}


def _first_guess(variable: Variable, rng: Generator) -> Floats:
    guesses = rng.choice(variable.seen, len(variable.values))
    return np.where(
        np.isnan(variable.values),
        guesses if variable.unit is None else guesses[variable.unit],
        variable.values,
    )


def _redrawn(
    own: Conditional, later: dict[Conditional, np.ndarray], state: State, gaps: Integers, rng: Generator
) -> Floats:
    """Candidates come from the column's own regression, and are chosen by how well they suit later ones."""
    name, unit = own.target.name, own.target.unit
    owner = np.arange(len(gaps)) if unit is None else pd.factorize(unit[gaps])[0]
    firsts = gaps[np.unique(owner, return_index=True)[1]]
    if not later:
        return own.draw(_at(state, firsts), firsts, rng)[owner]
    rows = np.tile(firsts, CANDIDATES)
    candidates = own.draw(_at(state, rows), rows, rng).reshape(CANDIDATES, -1)
    candidates[0] = state[name][firsts]
    rows = np.tile(gaps, CANDIDATES)
    tried = _at(state, rows) | {name: candidates[:, owner].ravel()}
    fits = np.sum([one.log_density(tried, rows) * counted[rows] for one, counted in later.items()], axis=0)
    totals = np.array([np.bincount(owner, one) for one in fits.reshape(CANDIDATES, -1)])
    chosen = (totals + rng.gumbel(size=totals.shape)).argmax(axis=0)
    return candidates[chosen, np.arange(len(firsts))][owner]
