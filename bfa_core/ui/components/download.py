"""A button for a file that is built on the click, so that an export never slows the page."""

import hashlib

from bfa_core.ui.components.handover import Build, handover
from bfa_core.ui.components.mounting import mount

_HTML = (
    '<div class="download"><button type="button"><i aria-hidden="true">download</i><span></span></button>'
    '<small role="alert"></small></div>'
)


def small_button(label: str, icon: str, hint: str) -> str:
    """HTML for a component's own line of buttons."""
    icon = f'<i aria-hidden="true">{icon}</i>'
    return f'<button type="button" class="tertiary" title="{hint}">{icon}<span>{label}</span></button>'


EXPORT_BUTTON = f'<div class="download">{small_button("Export", "download", "For a paper: PNG or SVG")}</div>'


def download(
    label: str, build: Build, file_name: str, key: str = "", kind: str = "secondary", wide: bool = False
) -> None:
    """`build` runs outside the visitor's session. `kind` is primary, secondary or tertiary."""
    data = offer(key or label, build, file_name) | {"label": label, "kind": kind}
    width = "stretch" if wide else "content"
    mount("download", data["name"], _HTML, scripts=("fetching.js", "download.js"), data=data, width=width)


def offer(key: str, build: Build, file_name: str) -> dict[str, str]:
    """What fetching.js needs to ask for the file."""
    name, visitor = hashlib.sha256(key.encode()).hexdigest()[:16], handover()
    visitor.offered[name] = build
    return {"name": name, "file": file_name, "visit": visitor.token}
