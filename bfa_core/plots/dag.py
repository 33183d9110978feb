"""A DAG as Graphviz DOT text, which the browser lays out."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping

import graphviz
import networkx as nx

from bfa_core.causal import Dag, Edge, Role
from bfa_core.causal.layout import board_size, placed
from bfa_core.plots import theme

LEGEND = (
    "Thick blue arrows carry the effect, dashed orange ones carry bias, and faint ones marked “cut” are "
    "removed by the intervention; a box is adjusted for, a dashed oval is unobserved, and a two-headed "
    "arrow is a hidden common cause."
)

# A layered drawing takes time for every layer that an edge crosses. Past this many, nodes go on a ring.
MAX_LAYERS_CROSSED = 300
MAX_ARROWS_ROUTED = 60  # around the variables in their way
MAX_ARROWS_LABELLED = 14  # with more, only those on a path are
LINE_LENGTH = 20

type Style = dict[str, str]

_FONT = "Helvetica,Arial,sans-serif"
_INK = "#1b1f24"
_FAINT = f"{theme.DATA}a6"
_EDGE_STYLES: dict[Role | None, Style] = {
    "causal": {"color": theme.POSTERIOR, "penwidth": "2.4"},
    "biasing": {"color": theme.HIGHLIGHT, "penwidth": "1.8", "style": "dashed"},
    None: {},
}
_CUT: Style = {
    "color": _FAINT,
    "style": "dashed",
    "penwidth": "1",
    "arrowhead": "empty",
    "arrowtail": "empty",
}
# In this order, so that a later mark wins where two set the same attribute.
_NODE_STYLES: dict[str, Style] = {
    "adjusted": {"shape": "box", "fillcolor": "#d5d9de", "penwidth": "1.8"},
    "exposure": {"fillcolor": "#c9ebdf", "color": theme.GROUPS[2], "penwidth": "3"},
    "outcome": {"fillcolor": "#cde4f5", "color": theme.POSTERIOR, "peripheries": "2", "penwidth": "1.4"},
    "set": {"shape": "hexagon"},
    "unobserved": {"style": "filled,dashed", "fillcolor": "#ffffff", "penwidth": "3"},
}


def dag_dot(
    dag: Dag,
    *,
    exposure: str | None = None,
    outcome: str | None = None,
    given: Iterable[str] = (),
    labels: Mapping[tuple[str, str], str] | None = None,
    intervened: Iterable[str] = (),
) -> str:
    """Draw the graph. Without an exposure or an outcome, the DAG's own are used."""
    if exposure is None and outcome is None:
        exposure, outcome = dag.exposure, dag.outcome
    given, intervened = _names(given), _names(intervened)
    remaining = dag.cut(intervened)
    roles: Mapping[Edge, Role] = {}
    if exposure is not None and outcome is not None and exposure != outcome:
        # A variable that is set by intervention is held fixed, and so blocks paths too.
        fixed = [name for name in (*given, *intervened) if name not in (exposure, outcome)]
        roles = remaining.path_roles(exposure, outcome, fixed)

    places = _places(dag)
    dot = _canvas(
        pinned=bool(places), roomy=bool(dag.confounded), routed=len(dag.arrows) <= MAX_ARROWS_ROUTED
    )
    # The browser loses a node's outline when its shape changes, so another shape gets another id.
    ids = {
        name: f"n{position}{'s' if name in intervened else ''}{'a' if name in given else ''}"
        for position, name in enumerate(dag.order)
    }
    marked = {
        "adjusted": given,
        "exposure": (exposure,),
        "outcome": (outcome,),
        "set": intervened,
        "unobserved": dag.latent,
    }
    for name, node in ids.items():
        marks = [mark for mark in _NODE_STYLES if name in marked[mark]]
        dot.node(node, pos=places.get(name), **_node_style(name, marks))

    crowded = len(dag.arrows) > MAX_ARROWS_LABELLED
    cut = _CUT if crowded else _CUT | {"label": "cut"}
    for cause, effect in dag.arrows:
        if effect in intervened:
            style = cut
        else:
            style = _EDGE_STYLES[roles.get((cause, effect))]
            if labels and (cause, effect) in labels and (style or not crowded):
                style = style | {"label": _literal(f" {labels[cause, effect]} ")}
        dot.edge(ids[cause], ids[effect], tooltip=" ", **style)
    for a, b in dag.confounded:
        is_cut = a in intervened or b in intervened
        style = cut if is_cut else _EDGE_STYLES[roles.get(frozenset((a, b)))]
        dot.edge(ids[a], ids[b], tooltip=" ", dir="both", constraint="false", **style)
    return str(dot.source)


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _places(dag: Dag) -> dict[str, str]:
    """In inches. With none, Graphviz chooses."""
    if dag.positions:
        width, height = (pixels / 72 for pixels in board_size(dag))
        return {name: f"{x * width:.2f},{-y * height:.2f}!" for name, (x, y) in placed(dag).positions}
    return _ring(dag.order) if _layers_crossed(dag) > MAX_LAYERS_CROSSED else {}


def _layers_crossed(dag: Dag) -> int:
    layer = {name: i for i, names in enumerate(nx.topological_generations(dag.graph)) for name in names}
    # An edge within one layer is the hardest to route.
    return sum(abs(layer[a] - layer[b]) or 4 for a, b in (*dag.arrows, *dag.confounded))


def _ring(order: tuple[str, ...]) -> dict[str, str]:
    """Places above and below in turn, so that arrows still run from left to right."""
    radius = len(order) / 10
    places = {}
    for position, name in enumerate(order):
        angle = math.pi * (position + 0.5) / len(order) * (-1) ** position
        places[name] = f"{-1.6 * radius * math.cos(angle):.2f},{radius * math.sin(angle):.2f}!"
    return places


def _canvas(pinned: bool, roomy: bool, routed: bool) -> graphviz.Digraph:
    # An arrow with two heads needs more length.
    layout = {"ranksep": "0.55" if roomy else "0.3", "nodesep": "0.6" if roomy else "0.45"}
    if pinned:
        splines = "true" if routed else "line"
        layout = {"layout": "neato", "overlap": "scale", "splines": splines, "outputorder": "edgesfirst"}
    return graphviz.Digraph(
        graph_attr={"bgcolor": "transparent", "pad": "0.1", "tooltip": " ", **layout},
        node_attr={
            "shape": "ellipse",
            "style": "filled",
            "fillcolor": "#eef0f3",
            "color": theme.DATA,
            "fontcolor": _INK,
            "fontname": _FONT,
            "fontsize": "12",
            "margin": "0.02,0.02",
            "width": "0.6",
            "height": "0.42",
        },
        edge_attr={
            "color": theme.DATA,
            "fontcolor": theme.DATA,
            "fontname": _FONT,
            "fontsize": "12",
            "arrowsize": "0.75",
            "penwidth": "1.2",
        },
    )


def _node_style(name: str, marks: list[str]) -> Style:
    lines = [part for line in name.splitlines() for part in _wrap(line)]
    if marks:
        lines.append(f"({', '.join(marks)})")
    style = {"label": _literal("\n".join(lines)), "tooltip": " "}
    for mark in marks:
        style |= _NODE_STYLES[mark]
    return style


def _wrap(line: str) -> list[str]:
    # Very long names get longer lines, which keeps their node about as wide as it is tall.
    return textwrap.wrap(line, max(LINE_LENGTH, int(2.2 * len(line) ** 0.5)))


def _literal(text: str) -> str:
    """Text that Graphviz shows as it is: it would read backslashes, `&...;` and an enclosing `<...>`."""
    drawable = re.sub(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text)
    return graphviz.nohtml(drawable.replace("\\", "\\\\").replace("&", "&amp;").replace("\n", "\\n"))
