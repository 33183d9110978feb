"""A result as it was shown, in a form that can be stored: plain text, cells, and pictures that do nothing.

Blocks also come from saved files, so their types admit nothing that could become markup or a request.
"""

import re
from base64 import b64decode
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

Tone = Literal["plain", "heading", "note", "notice"]

MAX_FIGURE_DEPTH, MAX_FIGURE_HEIGHT = 12, 50_000
# Maps, images, menus and templates can all fetch an address, so only these are let through.
_TRACES = ("scatter", "bar", "box", "violin", "histogram", "heatmap", "contour")
_LAYOUT = re.compile(
    r"([xy]axis|legend|coloraxis)\d*|(bar|box|violin|hover|drag|click)[a-z]+|(paper|plot)_bgcolor"
    r"|height|margin|font|title|shapes|annotations|showlegend|grid|uniformtext|meta"
)
_OTHER_TAG = re.compile(r"<(?!/?(br|b|i|sub|sup|extra)>)")


def _without_tags(value: Any, depth: int = 0) -> Any:
    if depth > MAX_FIGURE_DEPTH:
        raise ValueError("nested too deeply")
    if isinstance(value, dict):
        return {key: _without_tags(one, depth + 1) for key, one in value.items()}
    if isinstance(value, list):
        return [_without_tags(one, depth + 1) for one in value]
    return _OTHER_TAG.sub("&lt;", value) if isinstance(value, str) else value


def inert(figure: dict[str, Any]) -> dict[str, Any]:
    """A Plotly figure with no link and nothing to fetch. Raises ValueError for what is no figure of ours."""
    match figure:
        case {"data": [*traces], "layout": {"height": int() | float() as height, "margin": {}} as layout} if (
            10 <= height <= MAX_FIGURE_HEIGHT
            and all(isinstance(one, dict) and one.get("type", "scatter") in _TRACES for one in traces)
        ):
            kept = {key: one for key, one in layout.items() if _LAYOUT.fullmatch(key)}
            return _without_tags({"data": traces, "layout": kept | {"height": int(height), "template": {}}})
    raise ValueError("not a figure")


def _png(encoded: str) -> str:
    if not b64decode(encoded, validate=True).startswith(b"\x89PNG\r\n\x1a\n"):
        raise ValueError("not a PNG")
    return encoded


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"
    kind: Literal["text"] = "text"


@dataclass(frozen=True)
class Cells:
    caption: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str = ""
    kind: Literal["table"] = "table"

    def __post_init__(self) -> None:
        if not self.columns or any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("not a table")


@dataclass(frozen=True)
class Chart:
    caption: str
    figure: Annotated[dict[str, Any], AfterValidator(inert)]
    kind: Literal["chart"] = "chart"


@dataclass(frozen=True)
class Picture:
    caption: str
    png: Annotated[str, AfterValidator(_png)]  # in base 64
    kind: Literal["picture"] = "picture"


Block = Annotated[Text | Cells | Chart | Picture, Field(discriminator="kind")]
Blocks = tuple[Block, ...]
