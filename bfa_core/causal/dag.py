"""A causal graph as an immutable value."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from bfa_core.causal.adjustment import Criterion
from bfa_core.causal.graph import Graph, Names
from bfa_core.causal.identification import FrontDoor, Instrument, front_door, instruments
from bfa_core.causal.limits import MAX_ADJUSTMENT_SETS, MAX_INDEPENDENCIES, Listing
from bfa_core.causal.parser import read_fields
from bfa_core.causal.roles import Edge, Role, edge_roles
from bfa_core.causal.separation import Independency, Separation, list_independencies
from bfa_core.causal.verdict import Verdict, judge
from bfa_core.causal.writer import write_text
from bfa_core.errors import InputError
from bfa_core.recent import recent
from bfa_core.wording import quoted


class Dag(Graph):
    """Variables, what causes what, and which pairs share a hidden cause. Every edit returns a new Dag."""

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

    def renamed(self, new: Mapping[str, str]) -> "Dag":
        """`new` has a name for every node."""
        if all(name == new[name] for name in self.nodes):
            return self
        return replace(
            self,
            nodes=tuple(new[name] for name in self.nodes),
            arrows=tuple((new[a], new[b]) for a, b in self.arrows),
            confounded=tuple((new[a], new[b]) for a, b in self.confounded),
            latent=frozenset(new[name] for name in self.latent),
            exposure=self.exposure and new[self.exposure],
            outcome=self.outcome and new[self.outcome],
            positions=tuple((new[name], place) for name, place in self.positions),
            adjusted=frozenset(new[name] for name in self.adjusted),
        )

    def with_roles(self, exposure: str | None, outcome: str | None) -> "Dag":
        return replace(self, exposure=exposure, outcome=outcome)

    @property
    def structure(self) -> "Dag":
        """Without its question and its looks, on which no fit depends."""
        return replace(self, exposure=None, outcome=None, positions=(), adjusted=frozenset())

    def cut(self, nodes: str | Iterable[str]) -> "Dag":
        """The graph under an intervention: nothing points at these nodes any more."""
        fixed = frozenset(self._checked(nodes))
        return recent(self._cuts, fixed, lambda: self._cut(fixed), most=8)

    @cached_property
    def _cuts(self) -> dict[frozenset[str], "Dag"]:
        return {}

    def _cut(self, fixed: frozenset[str]) -> "Dag":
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

    def instruments(self, x: str, y: str) -> list[Instrument]:
        """(name, given) for each observed variable that is an instrument for the total effect."""
        self._checked_question(x, y)
        return instruments(self, x, y)

    def front_door(self, x: str, y: str) -> FrontDoor | None:
        """(mediators, given) that identify the total effect by the front door, if any are found."""
        self._checked_question(x, y)
        return front_door(self, x, y)

    def path_roles(self, x: str, y: str, given: str | Iterable[str] = ()) -> Mapping[Edge, Role]:
        """The edges on open paths: "causal" if on an open directed path from x to y, else "biasing"."""
        return edge_roles(self, x, y, self._checked_question(x, y, given))
