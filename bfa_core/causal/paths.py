"""Open paths, written out so that a reader can follow them in the drawing."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from bfa_core.causal.graph import Graph, Names

type Steps = dict[str, list[tuple[str, str]]]  # a node -> each (arrow, node at its other end)

_REVERSED = {"→": "←", "←": "→", "↔": "↔"}


@dataclass(frozen=True)
class Path:
    nodes: Names
    arrows: tuple[str, ...]  # "→", "←" or "↔", between each node and the next

    def __str__(self) -> str:
        steps = (f"{arrow} {node}" for arrow, node in zip(self.arrows, self.nodes[1:], strict=True))
        return " ".join([self.nodes[0], *steps])

    @property
    def colliders(self) -> Names:
        inner = zip(self.nodes[1:-1], pairwise(self.arrows), strict=True)
        return tuple(node for node, arrows in inner if _collide(*arrows))


def _collide(before: str, after: str) -> bool:
    return before != "←" and after != "→"


def open_paths(dag: Graph, x: str, y: str, given: Names) -> Iterator[Path]:
    """Different open paths, shortest first: at least one if there is any, but not all of them."""
    steps: Steps = {node: [] for node in dag.nodes}
    for arrow, pairs in (("→", dag.arrows), ("↔", dag.confounded)):
        for a, b in pairs:
            steps[a].append((arrow, b))
            steps[b].append((_REVERSED[arrow], a))
    opened = set(given).union(*map(dag.ancestors, given))
    while path := _shortest_open_path(steps, x, y, given, opened):
        yield path
        middle = len(path.arrows) // 2
        a, arrow, b = path.nodes[middle], path.arrows[middle], path.nodes[middle + 1]
        steps[a].remove((arrow, b))
        steps[b].remove((_REVERSED[arrow], a))


def _shortest_open_path(steps: Steps, x: str, y: str, given: Names, opened: set[str]) -> Path | None:
    # A loop can always be cut out of an open walk, so the shortest walk repeats no node.
    waiting = deque(Path((x, node), (arrow,)) for arrow, node in steps[x])
    seen = set(steps[x])
    while waiting:
        path = waiting.popleft()
        here = path.nodes[-1]
        if here == y:
            return path
        for arrow, node in steps[here]:
            passes = here in opened if _collide(path.arrows[-1], arrow) else here not in given
            if passes and node != x and (arrow, node) not in seen:
                seen.add((arrow, node))
                waiting.append(Path((*path.nodes, node), (*path.arrows, arrow)))
    return None
