"""A causal graph as an immutable value."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import networkx as nx

from bfa_core.causal import wording
from bfa_core.causal.adjustment import Criterion
from bfa_core.causal.cycles import first_cycle
from bfa_core.causal.limits import MAX_ADJUSTMENT_SETS, MAX_INDEPENDENCIES, MAX_NODES, Listing
from bfa_core.causal.parser import read_fields
from bfa_core.causal.roles import Edge, Role, edge_roles
from bfa_core.causal.separation import Independency, Names, Separation, list_independencies
from bfa_core.causal.verdict import Verdict, judge
from bfa_core.causal.writer import write_text
from bfa_core.errors import InputError
from bfa_core.wording import quoted


@dataclass(frozen=True)
class Dag:
    """Variables, what causes what, and which pairs share a hidden cause. Every edit returns a new Dag."""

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

    def _checked_question(self, a: str, b: str, given: str | Iterable[str] = ()) -> Names:
        if len(self._checked((a, b))) == 1:
            raise InputError(f"{quoted(a)} was chosen twice. Choose two different variables.")
        adjusted = self._checked(given)
        for name in (a, b):
            if name in adjusted:
                raise InputError(f"{quoted(name)} is being asked about, so it cannot also be adjusted for.")
        return adjusted

    # Text

    @classmethod
    def parse(cls, text: str, known: Iterable[str] | None = None) -> "Dag":
        """Read dagitty text. With `known`, every observed variable must be one of those column names."""
        return cls(**read_fields(text, known))

    def to_text(self) -> str:
        return write_text(self)

    # Editing

    def with_arrow(self, cause: str, effect: str) -> "Dag":
        return replace(self, arrows=(*self.arrows, (cause, effect)))

    def without_arrow(self, cause: str, effect: str) -> "Dag":
        if (cause, effect) not in self.arrows:
            raise InputError(f"There is no arrow from {quoted(cause)} to {quoted(effect)}.")
        return replace(self, arrows=tuple(arrow for arrow in self.arrows if arrow != (cause, effect)))

    def with_confounding(self, a: str, b: str) -> "Dag":
        return replace(self, confounded=(*self.confounded, (a, b)))

    def without_confounding(self, a: str, b: str) -> "Dag":
        kept = tuple(pair for pair in self.confounded if set(pair) != {a, b})
        if kept == self.confounded:
            raise InputError(f"No hidden common cause joins {quoted(a)} and {quoted(b)}.")
        return replace(self, confounded=kept)

    def with_node(self, name: str, latent: bool = False) -> "Dag":
        """Add a variable, or change whether an existing one is observed."""
        hidden = self.latent | {name} if latent else self.latent - {name}
        return replace(self, nodes=(*self.nodes, name), latent=hidden)

    def without_node(self, name: str) -> "Dag":
        self._checked([name])
        return replace(
            self,
            nodes=tuple(node for node in self.nodes if node != name),
            arrows=tuple(arrow for arrow in self.arrows if name not in arrow),
            confounded=tuple(pair for pair in self.confounded if name not in pair),
            latent=self.latent - {name},
            exposure=None if self.exposure == name else self.exposure,
            outcome=None if self.outcome == name else self.outcome,
            positions=tuple(entry for entry in self.positions if entry[0] != name),
            adjusted=self.adjusted - {name},
        )

    def with_roles(self, exposure: str | None, outcome: str | None) -> "Dag":
        return replace(self, exposure=exposure, outcome=outcome)

    def cut(self, nodes: str | Iterable[str]) -> "Dag":
        """The graph under an intervention: nothing points at these nodes any more."""
        fixed = set(self._checked(nodes))
        return replace(
            self,
            arrows=tuple(arrow for arrow in self.arrows if arrow[1] not in fixed),
            confounded=tuple(pair for pair in self.confounded if fixed.isdisjoint(pair)),
        )

    def with_explicit_confounders(self) -> "Dag":
        """Each <-> as a new latent parent of its two ends. These do not count towards the node limit."""
        numbered = (f"U{number}" for number in range(1, len(self.nodes) + len(self.confounded) + 1))
        parents = dict(
            zip((name for name in numbered if name not in self.nodes), self.confounded, strict=False)
        )
        return replace(
            self,
            arrows=(*self.arrows, *((parent, child) for parent, pair in parents.items() for child in pair)),
            confounded=(),
            latent=self.latent | set(parents),
            node_limit=self.node_limit + len(parents),
        )

    # Structure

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

    # What the graph implies

    @cached_property
    def separation(self) -> Separation:
        return Separation(self)

    def separated(self, a: str, b: str, given: str | Iterable[str] = ()) -> bool:
        """Whether the graph makes a and b independent once `given` is held fixed (d-separation)."""
        return self.separation.separated(a, b, self._checked_question(a, b, given))

    def independencies(self, limit: int = MAX_INDEPENDENCIES) -> Listing[Independency]:
        """(a, b, given) for every minimal set of observed variables that separates two observed ones."""
        return list_independencies(self, limit)

    def adjustment_sets(
        self, x: str, y: str, effect: str = "total", limit: int = MAX_ADJUSTMENT_SETS
    ) -> Listing[Names]:
        """The minimal sets, smallest first. `[()]` means adjust for nothing, and `[]` that no set works."""
        self._checked_question(x, y)
        return Criterion(self, x, y, effect).minimal_sets(limit)

    def check_adjustment(self, x: str, y: str, given: str | Iterable[str], effect: str = "total") -> Verdict:
        adjusted = self._checked_question(x, y, given)
        return judge(Criterion(self, x, y, effect), adjusted)

    def path_roles(self, x: str, y: str, given: str | Iterable[str] = ()) -> Mapping[Edge, Role]:
        """The edges on open paths: "causal" if on an open directed path from x to y, else "biasing"."""
        return edge_roles(self, x, y, self._checked_question(x, y, given))
