"""d-separation, as ordinary separation in the moral graph of the ancestors (Lauritzen et al. 1990).

networkx finds one minimal separator but cannot list them all. Listing takes tens of thousands of graph
searches, so here a set of nodes is the bits of an integer.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from typing import NamedTuple

import networkx as nx

from bfa_core.causal.graph import Graph, Names
from bfa_core.causal.limits import Listing, require_limit

type Neighbours = dict[int, int]  # a node's bit -> the set of its neighbours


class Independency(NamedTuple):
    a: str
    b: str
    given: Names


def _members(nodes: int) -> Iterator[int]:
    while nodes:
        node = nodes & -nodes
        yield node
        nodes ^= node


def _component(neighbours: Neighbours, start: int, within: int) -> tuple[int, int]:
    """The nodes reached from `start` without leaving `within`, and the nodes that border on them."""
    inside, touched, waiting = 0, 0, start
    while waiting:
        node = waiting & -waiting
        inside |= node
        touched |= neighbours[node]
        waiting = touched & within & ~inside
    return inside, touched & ~inside


def _components(neighbours: Neighbours, within: int) -> Iterator[tuple[int, int]]:
    while within:
        inside, border = _component(neighbours, within & -within, within)
        yield inside, border
        within &= ~inside


def _join(neighbours: Neighbours, clique: int) -> None:
    for node in _members(clique):
        neighbours[node] |= clique


def _minimal_separators(neighbours: Neighbours, a: int, b: int) -> Iterator[int]:
    """Every minimal set between a and b, once each, with polynomial delay (after Takata 2010).

    Start with the separator closest to a. Any other arises by moving one member to a's side, while
    the members before that one are pinned, so that no two branches meet.
    """
    if neighbours[a] & b:
        return
    stack = [(*_component(neighbours, b, ~(neighbours[a] | a)), 0)]
    while stack:
        far_side, separator, pinned = stack.pop()
        yield separator
        for node in _members(separator & ~pinned & ~neighbours[b]):
            smaller_side, moved = _component(neighbours, b, far_side & ~neighbours[node])
            if not pinned & ~moved:
                stack.append((smaller_side, moved, pinned))
            pinned |= node


class Separation:
    """Answers questions of separation about one DAG."""

    def __init__(self, dag: Graph) -> None:
        self._bit = {name: 1 << position for position, name in enumerate(sorted(dag.nodes))}
        self._name = {bit: name for name, bit in self._bit.items()}
        self._latent = self._set(dag.latent)
        self._parents = {bit: self._set(dag.parents(name)) for name, bit in self._bit.items()}
        self._lineage = {name: bit | self._set(dag.ancestors(name)) for name, bit in self._bit.items()}
        self._confounded = dict.fromkeys(self._name, 0)
        for pair in dag.confounded:
            _join(self._confounded, self._set(pair))

    def _set(self, names: Iterable[str]) -> int:
        return sum({self._bit[name] for name in names})

    def _names(self, nodes: int) -> Names:
        return tuple(self._name[node] for node in _members(nodes))

    def _moral_graph(self, names: Iterable[str]) -> Neighbours:
        ancestors = 0
        for name in names:
            ancestors |= self._lineage[name]
        neighbours = dict.fromkeys(_members(ancestors), 0)
        # Nodes linked by <-> act as one child: they and all their parents are joined (Richardson 2003).
        for district, _ in _components(self._confounded, ancestors):
            family = district
            for node in _members(district):
                family |= self._parents[node]
            _join(neighbours, family)
        return neighbours

    def _usable_graph(self, a: str, b: str, forbidden: Iterable[str]) -> Neighbours:
        """The moral graph, with the nodes that no separator may hold replaced by links across them."""
        neighbours = self._moral_graph((a, b))
        unusable = (self._latent | self._set(forbidden)) & sum(neighbours) & ~self._set((a, b))
        for _, border in _components(neighbours, unusable):
            _join(neighbours, border)
        return {node: others & ~unusable for node, others in neighbours.items() if not node & unusable}

    def separated(self, a: str, b: str, given: Names) -> bool:
        reached, _ = _component(self._moral_graph((a, b, *given)), self._bit[a], ~self._set(given))
        return not reached & self._bit[b]

    def separators(self, a: str, b: str, forbidden: Iterable[str] = ()) -> Iterator[Names]:
        neighbours = self._usable_graph(a, b, forbidden)
        return map(self._names, _minimal_separators(neighbours, self._bit[a], self._bit[b]))

    def smallest_separator(self, a: str, b: str, forbidden: Iterable[str]) -> Names:
        """For a pair that can be separated."""
        neighbours = self._usable_graph(a, b, forbidden)
        graph = nx.Graph({node: list(_members(others & ~node)) for node, others in neighbours.items()})
        return self._names(sum(nx.minimum_node_cut(graph, self._bit[a], self._bit[b])))


def list_independencies(dag: Graph, limit: int) -> Listing[Independency]:
    require_limit(limit)
    found = list(islice(_independencies_in_turn(dag), limit + 1))
    ordered = sorted(found[:limit], key=lambda one: (one.a, one.b, len(one.given), one.given))
    return Listing(ordered, shortened=len(found) > limit)


def _independencies_in_turn(dag: Graph) -> Iterator[Independency]:
    """One for each pair, then a second for each, so that a shortened list still covers the pairs."""
    separation = Separation(dag)
    turns = deque((a, b, separation.separators(a, b)) for a, b in combinations(sorted(dag.observed), 2))
    while turns:
        a, b, separators = turn = turns.popleft()
        given = next(separators, None)
        if given is not None:
            yield Independency(a, b, given)
            turns.append(turn)
