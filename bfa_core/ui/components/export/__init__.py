"""Exports a figure at a journal's width. The browser lays it out, so it costs nothing until it is opened."""

import json
from importlib.resources import files

from bfa_core.export.dag_image import TYPE_SIZE, ever_tighter
from bfa_core.ui.components.download import EXPORT_BUTTON, offer
from bfa_core.ui.components.mounting import mount

_DIALOG = files(__package__).joinpath("dialog.html").read_text(encoding="utf-8")
_SCRIPTS = (f"export/{name}.js" for name in ("wrapping", "fitting", "printing", "images", "dialog"))
_DIALOG_SCRIPTS = ("../../plots/labels.js", "fetching.js", *_SCRIPTS)


def export_dialog() -> None:
    """Once on every page, for all its figures."""
    mount("export", "", _DIALOG, scripts=_DIALOG_SCRIPTS)


def diagram_export(dot: str, key: str) -> None:
    data = offer(
        f"{key}:export", lambda: json.dumps({"drawings": ever_tighter(dot), "type": TYPE_SIZE}), "dag"
    )
    mount(
        "diagram",
        key,
        EXPORT_BUTTON,
        scripts=("fetching.js", "export/diagram.js"),
        data=data,
        width="content",
    )
