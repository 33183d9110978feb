"""Which categories interact unless the user says otherwise: all that the rows can support, up to three."""

from collections.abc import Sequence
from itertools import combinations
from math import prod

import numpy as np
from scipy.special import fdtrc

from bfa_core.models.cells import cell_counts, complete_levels
from bfa_core.models.counts import trials_of
from bfa_core.models.design import Design
from bfa_core.models.families import FAMILIES, OutcomeChoice
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome
from bfa_core.models.priors import Priors
from bfa_core.models.terms.fixed import Fixed
from bfa_core.models.variables import Category, Column, Variables, cell_codes

type Crossed = tuple[Category, ...]

MAX_CATEGORIES = 5  # more are hardly a design, and their interactions too many to read
MAX_CELLS, MAX_COEFFICIENTS = 100, 300  # in one interaction, and in all
MAX_SHARE_OF_ROWS = 0.75  # that the coefficients may use up
EVENTS_PER_COEFFICIENT = 2
MAX_UNEVENNESS = 3  # the fullest cell over the thinnest, for an ordinal or unordered outcome
MAX_FACTORS = 3  # this many categories, with nothing else, are taken for a design
MAX_WIDENING, SHOWN_BELOW = 1.15, 0.05  # of a main effect's interval by uneven cells; a p value


def usual_interactions(
    variables: Variables,
    y: str,
    predictors: Sequence[str],
    choice: OutcomeChoice,
    priors: Priors,
    engine: str,
    is_design: bool = False,
) -> tuple[tuple[str, ...], ...]:
    """Outside a design, uneven cells are crossed only if the data show the need."""
    columns = [variables.columns[name] for name in predictors]
    categories = [one for one in columns if isinstance(one, Category)]
    # The textbook's priors mean its model, and a prior for one category's levels needs that term to stay.
    if priors.preset == "textbook" or engine == "quadratic" or _names_levels(priors, categories):
        return ()
    if not 2 <= len(categories) <= MAX_CATEGORIES:
        return ()
    outcome = _outcome(variables, y, choice)
    room = _room(outcome, choice, categories) - (len(predictors) - len(categories))
    is_design = is_design or bool(variables.units) or len(columns) == len(categories) <= MAX_FACTORS
    chosen: list[Crossed] = []
    for order in (2, 3):
        more = [
            term
            for term in combinations(categories, order)
            if (order == 2 or set(combinations(term, 2)) <= set(chosen)) and _can_cross(term)
        ]
        terms = Fixed.build(categories, [*chosen, *more])
        if not more or sum(one.size for one in terms) > MAX_COEFFICIENTS:
            break
        if _rank(categories, [*chosen, *more]) > room:
            break
        if not (is_design or all(map(_is_even, more)) or _is_shown(outcome, columns, chosen, more)):
            break
        chosen += more
    return tuple(tuple(one.name for one in term) for term in chosen)


def _names_levels(priors: Priors, categories: Sequence[Category]) -> bool:
    terms = [Fixed.of([one]) for one in categories] if priors.changed else []
    return any(name in dict(priors.changed) for term in terms for name in (term.name, *term.names()))


def _outcome(variables: Variables, y: str, choice: OutcomeChoice) -> Outcome:
    family, size = FAMILIES[choice.family], None if choice.size is None else variables.columns[choice.size]
    assert not isinstance(size, Category)
    if size and choice.size_is_failures:
        size = trials_of(variables.columns[y], size)
    return family.outcome(variables.columns[y], size, choice.event, True)


def _is_even(term: Crossed) -> bool:
    """A main effect is an equal average over the cells, so a thin one makes it imprecise."""
    counts = np.unique(cell_codes(term), return_counts=True)[1]
    return bool(counts.mean() * (1 / counts).mean() <= MAX_WIDENING**2)


def _is_shown(
    outcome: Outcome, columns: Sequence[Column], chosen: Sequence[Crossed], more: Sequence[Crossed]
) -> bool:
    """By an F test."""
    y = (outcome.values - outcome.mean) / outcome.sd
    without, with_more = (
        LeastSquares.of(Design(Fixed.build(columns, terms), len(y)), y)
        for terms in (chosen, [*chosen, *more])
    )
    freedom = with_more.degrees_of_freedom
    added, gain = without.degrees_of_freedom - freedom, without.rss - with_more.rss
    if not (added and freedom and with_more.rss):
        return True
    return bool(fdtrc(added, freedom, gain / added / (with_more.rss / freedom)) < SHOWN_BELOW)


def _room(outcome: Outcome, choice: OutcomeChoice, categories: Sequence[Category]) -> float:
    """How many coefficients the outcome can bear."""
    if outcome.levels:
        # Log odds from a survey's thin cells would count as much as those from its full ones.
        counts = np.unique(cell_codes(categories), return_counts=True)[1]
        is_even = counts.max() <= MAX_UNEVENNESS * counts.min()
        return is_even * len(outcome.values) / len(outcome.levels.names) / EVENTS_PER_COEFFICIENT
    if not FAMILIES[choice.family].is_probability:
        return MAX_SHARE_OF_ROWS * len(outcome.values)
    trials = np.broadcast_to(outcome.sizes, outcome.values.shape)
    return float(min(outcome.values @ trials, (1 - outcome.values) @ trials)) / EVENTS_PER_COEFFICIENT


def _can_cross(term: Crossed) -> bool:
    """It must add something to the terms within it, and leave each category's levels comparable."""
    if prod(len(one.levels) for one in term) > MAX_CELLS:
        return False
    filled = cell_counts(term) > 0
    if filled.all():
        return True
    if any(complete_levels(filled, axis) is None for axis in range(len(term))):
        return False
    return bool(filled.sum() > _rank(term, list(combinations(term, 2)) if len(term) == 3 else []))


def _rank(categories: Sequence[Category], interactions: Sequence[Crossed]) -> int:
    rows = len(categories[0].codes)
    return len(LeastSquares.of(Design(Fixed.build(categories, interactions), rows), np.zeros(rows)).root)
