"""Two figures as the panels of one, which a browser redraws faster and a paper prints as one."""

from typing import Any

from bfa_core.plots.theme import Plot, figure

MARGINS, BETWEEN = 78, 58  # pixels. Between the panels stand the upper one's ticks and title


def one_above_another(upper: Plot, lower: Plot) -> Plot:
    """Each keeps its own axes, and about its own height."""
    first, second = upper["layout"], lower["layout"]
    above, below = first["height"] - MARGINS, second["height"] - MARGINS
    total = above + BETWEEN + below
    layout: dict[str, Any] = first | {
        "height": total + MARGINS,
        "title": first.get("title") or second.get("title") or {},
        "margin": max(first["margin"], second["margin"], key=lambda one: one["b"]),
        "yaxis": first["yaxis"] | {"domain": [1 - above / total, 1]},
        "xaxis2": second["xaxis"] | {"anchor": "y2"},
        "yaxis2": second["yaxis"] | {"domain": [0, below / total], "anchor": "x2"},
        "shapes": [
            *first.get("shapes", ()),
            *(one | {"xref": "x2", "yref": "y2 domain"} for one in second.get("shapes", ())),
        ],
    }
    return figure(
        [*upper["data"], *(one | {"xaxis": "x2", "yaxis": "y2"} for one in lower["data"])], **layout
    )
