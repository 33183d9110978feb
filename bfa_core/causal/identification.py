"""Ways to an effect besides adjustment: each variable's own equation, an instrument, and the front door."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from bfa_core.causal.adjustment import Criterion
from bfa_core.causal.graph import Graph, Names
from bfa_core.causal.separation import Separation

MAX_FRONT_DOORS_TRIED = 300


class Instrument(NamedTuple):
    name: str
    given: Names


class FrontDoor(NamedTuple):
    mediators: Names
    given: Names


def is_unconfounded(dag: Graph, node: str) -> bool:
    """Whether the node is tied to its observed parents by nothing but their arrows."""
    if not dag.latent and not dag.confounded:
        return True
    parents = set(dag.parents(node)) - dag.latent
    rest = replace(dag, arrows=tuple((a, b) for a, b in dag.arrows if b != node or a not in parents))
    return all(Separation(rest).separated(parent, node, ()) for parent in parents)


def instruments(dag: Graph, x: str, y: str) -> list[Instrument]:
    """If any set of ancestors makes a variable an instrument, the separator nearest to y does."""
    criterion, found = Criterion(dag, x, y, "total"), []
    unusable = {x, y, *criterion.forbidden, *dag.descendants(y)}
    for name in set(dag.observed) - unusable:
        given = next(criterion.separation.separators(y, name, unusable), None)
        if given is not None and is_instrument(criterion, Instrument(name, given)):
            found.append(Instrument(name, given))
    return sorted(found, key=lambda one: (len(one.given), one))


def is_instrument(criterion: Criterion, instrument: Instrument) -> bool:
    """It is related to the cause, and to the outcome through the effect alone."""
    (name, given), separated = instrument, criterion.separation.separated
    return (
        criterion.forbidden.isdisjoint([name, *given])
        and separated(name, criterion.y, given)
        and not separated(name, criterion.x, given)
    )


def front_door(dag: Graph, x: str, y: str) -> FrontDoor | None:
    """The fewest mediators that will do, with no needless variable given."""
    earlier = dag.ancestors(y) - dag.descendants(x) - dag.latent - {x}
    for _, mediators in zip(range(MAX_FRONT_DOORS_TRIED), _cuts(dag, x, y), strict=False):
        for given in ((), tuple(name for name in dag.order if name in earlier)):
            if is_front_door(dag, x, y, FrontDoor(mediators, given)):
                for spare in given:
                    fewer = tuple(name for name in given if name != spare)
                    given = fewer if is_front_door(dag, x, y, FrontDoor(mediators, fewer)) else given
                return FrontDoor(mediators, given)
    return None


def _cuts(dag: Graph, x: str, y: str) -> Iterator[Names]:
    observed = [name for name in dag.mediators(x, y) if name not in dag.latent]
    if not dag.graph.has_edge(x, y):
        for count in range(1, len(observed) + 1):
            yield from combinations(observed, count)


def is_front_door(dag: Graph, x: str, y: str, door: FrontDoor) -> bool:
    """Pearl's criterion, within levels of variables that the cause does not affect."""
    mediators, given = door
    if nx.has_path(nx.restricted_view(dag.graph, mediators, ()), x, y) or dag.descendants(x) & set(given):
        return False
    into, out_of = (
        Separation(replace(dag, arrows=tuple(arrow for arrow in dag.arrows if arrow[0] not in causes)))
        for causes in ((x,), mediators)
    )
    return all(into.separated(x, one, given) and out_of.separated(one, y, (x, *given)) for one in mediators)
