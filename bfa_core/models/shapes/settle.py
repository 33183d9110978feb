"""Settles the shape of the mean and of the spread in turn, since each is judged against the other."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bfa_core.errors import InputError
from bfa_core.models.forms import Forms
from bfa_core.models.model import Choice, RegressionModel
from bfa_core.models.shapes.departures import BY_CHANCE, departures_for
from bfa_core.models.shapes.pilot import Pilot
from bfa_core.models.shapes.spread import Misses, shape_of, spread_depends_on
from bfa_core.models.spread import would_mislead
from bfa_core.models.spread_shape import SpreadShape
from bfa_core.models.terms.departures import Bend, Departure, Product, Shrunk, can_bend
from bfa_core.models.variables import Category
from bfa_core.wording import listed, mention, phrase

ROUNDS = 2

type Builder = Callable[[tuple[Departure, ...], SpreadShape | None], RegressionModel]


class Findings(NamedTuple):
    terms: Sequence[Departure]
    spread: SpreadShape | None = None
    choices: tuple[Choice, ...] = ()


def shaped(found: Findings, forms: Forms, with_terms: Builder) -> RegressionModel:
    return _told(with_terms(tuple(found.terms), found.spread), found.terms, forms, *found.choices)


def find_shapes(pilot: Pilot, forms: Forms, with_terms: Builder, units: Sequence[Category]) -> Findings:
    terms = _in_any_level(pilot.by_level(units), forms)
    even = with_terms(tuple(terms), None)
    numerics = [one for one in even.numerics.values() if can_bend(one)]
    can_vary = even.family.spread and not (even.family.link.scale or even.outcome.two_valued)
    if forms.spread_by and not can_vary:
        raise InputError("Only the normal and robust families have a spread that can follow a number.")
    if not (can_vary and numerics and (forms.finds_spread or forms.spread_by)):
        return Findings(terms)

    groups = even.spread_groups.codes if even.spread_groups else None
    misses = Misses(pilot, terms, even.varying, groups)
    if not (columns := spread_depends_on(misses, numerics, forms)):
        return Findings(terms)
    weighted_terms = terms
    for done in range(1, ROUNDS + 1):
        shape = shape_of(misses, columns)
        pilot = replace(pilot, spread=shape.at(pilot.values)[0])
        weighted_terms = departures_for(pilot, forms)
        if done < ROUNDS:
            misses = Misses(pilot, weighted_terms, even.varying, groups)
    model, names = with_terms(tuple(weighted_terms), shape), [one.name for one in columns]
    if {one.name for one in columns} & {*forms.spread_by} or not _speaks_for_the_quiet(model):
        reason = phrase(f"The spread changes with {listed(map(mention, names))}.")
        return Findings(weighted_terms, shape, (Choice("spread", reason),))
    reason = phrase(
        f"Both the spread and an effect seem to change with {listed(map(mention, names))}. The spread was "
        "kept even, so that the result is that effect's average over the rows. An interaction would show "
        "the difference."
    )
    return Findings(terms, None, (Choice("spread", reason, is_notice=True),))


def _in_any_level(pilots: Sequence[Pilot], forms: Forms) -> list[Departure]:
    """All levels of an outcome share their terms, so each term is as free as any level needs it to be."""
    if len(pilots) == 1:
        return departures_for(pilots[0], forms)
    found = [term for one in pilots for term in departures_for(one, forms, BY_CHANCE / len(pilots))]
    found.sort(key=lambda term: term.strength if isinstance(term, Shrunk) else 0)
    return list({term.key: term for term in found}.values())


def _speaks_for_the_quiet(model: RegressionModel) -> bool:
    if model.varying or model.row_spread is None:
        return False
    variances = model.row_spread**2 * model.evened.rss / model.evened.degrees_of_freedom
    return would_mislead(variances, model.design, model.least_squares)


def _told(model: RegressionModel, terms: Sequence[Departure], forms: Forms, *more: Choice) -> RegressionModel:
    choices = [
        Choice(
            "derived",
            f"{one.column.name} is calculated from {listed(s.name for s in one.sources)}, and moves along.",
        )
        for one in model.design.derived
    ]
    choices += [
        Choice("interactions" if isinstance(term, Product) else "curves", _reason(term, forms))
        for term in terms
    ]
    return replace(model, choices=(*model.choices, *choices, *more)) if choices or more else model


def _reason(term: Departure, forms: Forms) -> str:
    name, *others = term.key
    carried = ", as it does for the cause" if term.key in dict(forms.focus.carried) else ""
    if isinstance(term, Product):
        return phrase(
            f"The effect of {mention(name)} {'differs' if term.is_clear else 'may differ'} with "
            f"{mention(others[0])}{carried}."
        )
    if not isinstance(term, Bend):
        return phrase(f"{mention(name)} has a quadratic curve.")
    if not term.is_clear:
        return phrase(
            f"{mention(name)} may bend slightly. If it did, another predictor would take the credit, so it "
            "is free to."
        )
    why = "" if name in dict(forms.curves) else carried or ", because the data bend"
    return phrase(f"{mention(name)} has a smooth curve{why}.")
