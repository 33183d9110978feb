"""A button for a file that is built on the click, so that an export never slows the page."""

import hashlib

from bfa_core.ui.components.handover import Build, handover
from bfa_core.ui.components.mounting import mount

_HTML = (
    '<div class="download"><button type="button"><i aria-hidden="true">download</i><span></span></button>'
    '<small role="alert"></small></div>'
)


def download(
    label: str, build: Build, file_name: str, key: str = "", kind: str = "secondary", wide: bool = False
) -> None:
    """`build` runs outside the visitor's session. `kind` is primary, secondary or tertiary."""
    name = hashlib.sha256((key or label).encode()).hexdigest()[:16]
    handover().offered[name] = build
    data = {"label": label, "name": name, "file": file_name, "kind": kind, "visit": handover().token}
    mount("download", name, _HTML, data=data, width="stretch" if wide else "content")
