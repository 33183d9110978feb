"""Which edges lie on open causal paths, and which on other open paths, without listing the paths.

An open path is two disjoint routes from some top node, one to x and one to y. A route may cross an arrow
that points at an adjusted node or one of its ancestors in either direction, since colliders there are
open. It can only run down any other arrow, and can use no arrow out of an adjusted node. By Menger's
theorem the tops are the nodes that no single other node cuts off from {x, y}, which dominators tell.
"""

from collections.abc import Hashable
from typing import Literal

import networkx as nx

from bfa_core.causal.graph import Graph, Names

type Edge = tuple[str, str] | frozenset[str]  # (cause, effect), or the two ends of a <->
type Role = Literal["causal", "biasing"]


def edge_roles(dag: Graph, x: str, y: str, given: Names) -> dict[Edge, Role]:
    roles: dict[Edge, Role] = dict.fromkeys(_on_open_paths(dag, x, y, given), "biasing")
    unblocked = nx.restricted_view(dag.graph, given, ())
    after_x, before_y = nx.descendants(unblocked, x) | {x}, nx.ancestors(unblocked, y) | {y}
    for cause, effect in dag.arrows:
        if cause in after_x and effect in before_y:
            roles[cause, effect] = "causal"
    return roles


def _on_open_paths(dag: Graph, x: str, y: str, given: Names) -> list[Edge]:
    opened = set(given).union(*map(dag.ancestors, given))
    arrows = [(cause, effect) for cause, effect in dag.arrows if cause not in given]
    links = [frozenset(pair) for pair in dag.confounded]
    end = object()
    routes = nx.DiGraph([(x, (end, x)), (y, (end, y)), ((end, x), end), ((end, y), end)])
    # Each edge becomes a node, so that it can be a top itself.
    for arrow in arrows:
        cause, effect = arrow
        nx.add_path(routes, (cause, arrow, effect))
        if effect in opened:
            nx.add_path(routes, (effect, arrow, cause))
    for link in links:
        routes.add_edges_from((link, name) for name in link)
        routes.add_edges_from((name, link) for name in link if name in opened)

    bottleneck = nx.immediate_dominators(routes.reverse(copy=False), end)
    tops = {node for node, narrow in bottleneck.items() if narrow is end} - {(end, x), (end, y), end}
    below_tops: set[Hashable] = set().union(*nx.bfs_layers(routes, list(tops)))

    def is_used(edge: Edge) -> bool:
        if isinstance(edge, tuple) and edge[1] not in opened:
            return edge in below_tops and edge in bottleneck
        return edge in tops

    edges: list[Edge] = [*arrows, *links]
    return [edge for edge in edges if is_used(edge)]
