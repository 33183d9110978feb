"""Find the arrow that closes a cycle."""

from collections.abc import Collection

import networkx as nx


def first_cycle(arrows: Collection[tuple[str, str]]) -> list[str]:
    """The first cycle that the arrows make, as [A, B, C, A] where C → A closes it. Empty if there is none."""
    if nx.is_directed_acyclic_graph(nx.DiGraph(list(arrows))):
        return []
    graph = nx.DiGraph()
    for cause, effect in arrows:
        graph.add_edge(cause, effect)
        if nx.has_path(graph, effect, cause):
            break
    return [*nx.shortest_path(graph, effect, cause), effect]
