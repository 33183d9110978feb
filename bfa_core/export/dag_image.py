"""A DAG as an image file. On the page, the browser draws it instead."""

from typing import Literal

from bfa_core.causal.layout import GRAPHVIZ


def dag_image(dot: str, kind: Literal["svg", "png"]) -> bytes:
    import pygraphviz

    with GRAPHVIZ:
        graph = pygraphviz.AGraph(string=dot)
        if kind == "png":
            graph.graph_attr.update(dpi="300", bgcolor="white", size="16,16")
        return bytes(graph.draw(format=kind, prog=dict(graph.graph_attr).get("layout") or "dot"))
