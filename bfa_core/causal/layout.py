"""Where a DAG's variables stand. A place runs from 0 to 1 across and down, as on dagitty.net."""

import math
import threading
from dataclasses import replace
from itertools import groupby, product

import networkx as nx

from bfa_core.causal.dag import Dag

type Places = dict[str, tuple[float, float]]

# Graphviz keeps global state, and each visitor has a thread.
GRAPHVIZ = threading.Lock()
MOST_BESIDE_THE_CHART = 7
_FREE_SPOTS = list(product((0.1, 0.9, 0.5, 0.3, 0.7), (0.5, 0.1, 0.9, 0.3, 0.7, 0.2, 0.4, 0.6, 0.8)))


def is_wide(dag: Dag) -> bool:
    return len(dag.nodes) > MOST_BESIDE_THE_CHART


def board_size(dag: Dag) -> tuple[int, int]:
    """In pixels, on a screen of 1280 x 720. The board grows so that labels need not shrink."""
    return (930, max(340, 17 * len(dag.nodes))) if is_wide(dag) else (500, 290)


def placed(dag: Dag) -> Dag:
    """With a place for every variable. Those that have one keep it, unless most of the diagram is new."""
    places = _on_the_board(dict(dag.positions))
    if 2 * len(places) < len(dag.nodes):
        return tidied(dag)
    return _with_the_rest(dag, places)


def tidied(dag: Dag) -> Dag:
    joined = {name for edge in (*dag.arrows, *dag.confounded) for name in edge}
    if not joined:
        return _with_the_rest(dag, {})
    layers = [[name for name in layer if name in joined] for layer in _layers(dag)]
    layers.append([name for name in dag.nodes if name not in joined])
    rows = [row for layer in layers if layer for row in _wrapped(layer, board_size(dag)[0])]
    places: Places = {}
    for down, row in enumerate(rows):
        shares = [_width(name) / sum(map(_width, row)) for name in row]
        for across, name in enumerate(row):
            x = sum(shares[:across]) + shares[across] / 2
            if len(row) == 2 and {dag.exposure, dag.outcome} == set(row):
                x = (0.15, 0.85)[across]
            places[name] = x, 0.5 if len(rows) == 1 else 0.1 + 0.8 * down / (len(rows) - 1)
    return _with_the_rest(dag, places)


def _on_the_board(places: Places) -> Places:
    """dagitty's text may use any scale."""
    if all(0 <= value <= 1 for place in places.values() for value in place):
        return places

    def fitted(values: tuple[float, ...]) -> list[float]:
        low, span = min(values) / 2, max(values) / 2 - min(values) / 2  # halved, so that it cannot overflow
        return [0.08 + 0.84 * ((value / 2 - low) / span) if span else 0.5 for value in values]

    across, down = map(fitted, zip(*places.values(), strict=True))
    return dict(zip(places, zip(across, down, strict=True), strict=True))


def _with_the_rest(dag: Dag, places: Places) -> Dag:
    def room(spot: tuple[float, float]) -> float:
        return min(
            (round(math.hypot(spot[0] - x, 0.8 * (spot[1] - y)), 6) for x, y in places.values()), default=1
        )

    for name in dag.nodes:
        if name not in places:
            spots = _FREE_SPOTS if len(places) > 1 else [(0.15, 0.5), (0.85, 0.5)]
            places[name] = max(spots, key=room)
    return replace(
        dag, positions=tuple((name, (round(x, 3), round(y, 3))) for name, (x, y) in places.items())
    )


def _width(name: str) -> int:
    """Of its label on the canvas, with a gap. Long names wrap."""
    return 7 * min(max(len(name), 5), 18) + 36


def _wrapped(layer: list[str], width: int) -> list[list[str]]:
    count = math.ceil(sum(map(_width, layer)) / width)
    while any(sum(map(_width, layer[start::count])) > width for start in range(count)):
        count += 1
    return [layer[start::count] for start in range(count)]


def _layers(dag: Dag) -> list[list[str]]:
    """From top to bottom, each from left to right.

    The cause and the outcome share a layer, with confounders above and mediators below, as in textbooks.
    """
    x, y, graph = dag.exposure, dag.outcome, nx.DiGraph(dag.graph)
    level = x is not None and y is not None and x not in dag.descendants(y)
    if level:
        for name in {x, *dag.descendants(str(x))} & set(dag.parents(str(y))):
            graph.remove_edge(name, y)
            graph.add_edges_from([(y, name)] if name != x else [])
    # Arrows that others imply change no layer, and would make a dense graph slow.
    graph = nx.transitive_reduction(graph)
    try:
        import pygraphviz
    except ImportError:  # a minimal server, without the system's libraries
        return [list(layer) for layer in nx.topological_generations(graph)]
    number = dag.nodes.index
    lines = [
        *map(str, range(len(dag.nodes))),
        *(f"{number(a)} -> {number(b)}" for a, b in dag.arrows if graph.has_edge(a, b)),
    ]
    if level:
        lines += [f"{number(y)} -> {number(name)}" for name in dag.parents(str(y)) if graph.has_edge(y, name)]
        lines.append(f"{{rank=same; {number(x)} -> {number(y)}}}")
    with GRAPHVIZ:
        drawing = pygraphviz.AGraph(string=f"digraph {{ {'; '.join(lines)} }}")
        drawing.layout("dot")
        at = {dag.nodes[int(node)]: [*map(float, node.attr["pos"].split(","))] for node in drawing.nodes()}
    ordered = sorted(at, key=lambda name: (-at[name][1], at[name][0]))
    return [list(layer) for _, layer in groupby(ordered, key=lambda name: at[name][1])]
