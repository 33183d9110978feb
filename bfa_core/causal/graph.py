"""A checked causal graph and who descends from whom: what the algorithms in this folder work on."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx

from bfa_core.causal import wording
from bfa_core.causal.cycles import first_cycle
from bfa_core.causal.limits import MAX_NODES
from bfa_core.errors import InputError
from bfa_core.wording import quoted

type Names = tuple[str, ...]


@dataclass(frozen=True)
class Graph:
    nodes: Names = ()  # in order of first mention; the ends of edges are added if missing
    arrows: tuple[tuple[str, str], ...] = ()
    confounded: tuple[tuple[str, str], ...] = ()  # each pair in the order of `nodes`
    latent: frozenset[str] = frozenset()
    exposure: str | None = None
    outcome: str | None = None
    positions: tuple[tuple[str, tuple[float, float]], ...] = ()
    adjusted: frozenset[str] = frozenset()  # dagitty's mark, kept for export; no analysis reads it
    notices: tuple[str, ...] = field(default=(), compare=False, repr=False)  # what `parse` passed over
    node_limit: int = field(default=MAX_NODES, compare=False, repr=False)

    def __post_init__(self) -> None:
        arrows = tuple(dict.fromkeys((cause, effect) for cause, effect in self.arrows))
        confounded, positions = tuple(self.confounded), dict(self.positions)
        nodes = tuple(dict.fromkeys([*self.nodes, *(name for edge in arrows + confounded for name in edge)]))
        if len(nodes) > self.node_limit:
            raise InputError(wording.TOO_MANY_NODES)
        if not all(isinstance(name, str) and name for name in nodes):
            raise InputError(wording.EMPTY_NAME)
        tidied = {
            "nodes": nodes,
            "arrows": arrows,
            "confounded": tuple(dict.fromkeys(tuple(sorted(pair, key=nodes.index)) for pair in confounded)),
            "latent": frozenset(self.latent),
            "adjusted": frozenset(self.adjusted),
            "positions": tuple((one, tuple(map(float, positions[one]))) for one in nodes if one in positions),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        roles = [name for name in (self.exposure, self.outcome) if name is not None]
        self._checked([*self.latent, *self.adjusted, *positions, *roles])
        if self.exposure is not None and self.exposure == self.outcome:
            raise InputError(wording.both_roles_message(self.exposure))
        if not all(len(place) == 2 and all(map(math.isfinite, place)) for _, place in self.positions):
            raise InputError("A position is two finite numbers.")
        for a, b in confounded:
            if a == b:
                raise InputError(wording.self_confounding_message(a))
        if cycle := first_cycle(arrows):
            raise InputError(wording.cycle_message(cycle))

    def _checked(self, names: str | Iterable[str]) -> Names:
        chosen = (names,) if isinstance(names, str) else tuple(names)
        for name in chosen:
            if name not in self.nodes:
                hint = wording.did_you_mean(name, self.nodes)
                raise InputError(f"The DAG has no variable {quoted(name)}.{hint}")
        return tuple(dict.fromkeys(chosen))

    @cached_property
    def graph(self) -> nx.DiGraph:
        """The arrows, as a frozen networkx graph."""
        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from(self.arrows)
        return nx.freeze(graph)

    @cached_property
    def order(self) -> Names:
        """Causes before their effects, and otherwise the order of `nodes`."""
        return tuple(nx.lexicographical_topological_sort(self.graph, key=self.nodes.index))

    @property
    def observed(self) -> Names:
        return tuple(name for name in self.nodes if name not in self.latent)

    def parents(self, node: str) -> Names:
        self._checked([node])
        return tuple(name for name in self.nodes if self.graph.has_edge(name, node))

    def children(self, node: str) -> Names:
        self._checked([node])
        return tuple(name for name in self.nodes if self.graph.has_edge(node, name))

    def ancestors(self, node: str) -> frozenset[str]:
        self._checked([node])
        return frozenset(nx.ancestors(self.graph, node))

    def descendants(self, node: str) -> frozenset[str]:
        self._checked([node])
        return frozenset(nx.descendants(self.graph, node))

    def mediators(self, x: str, y: str) -> Names:
        between = self.descendants(x) & self.ancestors(y)
        return tuple(name for name in self.order if name in between)
