"""A DAG as an image file. On the page, the browser draws it instead."""

from typing import Any, Literal

from bfa_core.causal.layout import GRAPHVIZ

TYPE_SIZE = 12  # in points, as plots/dag.py sets it
SQUEEZES = (1, 0.8, 0.65, 0.5, 0.4, 0.3)


def dag_image(dot: str, kind: Literal["svg", "png"], squeeze: float = 1) -> bytes:
    import pygraphviz

    with GRAPHVIZ:
        graph = pygraphviz.AGraph(string=dot)
        if kind == "png":
            graph.graph_attr.update(dpi="300", bgcolor="white", size="16,16")
        if squeeze < 1:
            _squeeze(graph, squeeze)
        return bytes(graph.draw(format=kind, prog=dict(graph.graph_attr).get("layout") or "dot"))


def ever_tighter(dot: str) -> list[str]:
    """SVGs with the variables ever closer together, since a narrow column must not shrink the type."""
    return [dag_image(dot, "svg", squeeze).decode() for squeeze in SQUEEZES]


def _squeeze(graph: Any, across: float) -> None:
    # The least gap between two variables leaves room for an arrow and its label.
    is_labelled = any(edge.attr.get("label") for edge in graph.edges())
    graph.graph_attr.update(nodesep=f"{0.45 * across:.2f}", sep=f"+{20 if is_labelled else 10},8", esep="+3")
    for node in graph.nodes():
        if place := node.attr.get("pos"):
            x, y = map(float, place.rstrip("!").split(","))
            node.attr["pos"] = f"{across * x:.2f},{max(across, 0.8) * y:.2f}!"
