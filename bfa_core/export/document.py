"""A report as plain parts, and as one HTML file that needs no network."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from importlib.resources import files
from platform import python_version
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
import plotly.io
from plotly.offline import get_plotlyjs

from bfa_core.intake import DECIMALS, ENCODINGS, SEPARATORS, Prepared, Step, Table

LIBRARIES = ("bfa-dashboard", "numpy", "scipy", "pandas", "pymc", "nutpie", "arviz-stats")


@dataclass(frozen=True)
class Captioned:
    """A table, a Plotly figure, or the bytes of an SVG."""

    caption: str
    content: pd.DataFrame | go.Figure | bytes


type Part = str | Captioned


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Report:
    title: str
    answer: Sequence[str]
    methods: str
    sections: Sequence[Section]


@dataclass(frozen=True)
class Provenance:
    """Where the analysed rows came from."""

    table: Table
    steps: Sequence[Step]
    prepared: Prepared
    credit: str = ""


def software_sentence() -> str:
    return f"The analysis was run in bfa-dashboard {version('bfa-dashboard')}."


def _provenance_section(source: Provenance) -> Section:
    table, used = source.table, source.table.format
    facts = {
        "File": table.name,
        "SHA-256": table.digest,
        "Source": source.credit,
        "Size as read": f"{len(table.frame):,} rows, {table.frame.shape[1]:,} columns",
        "Kind": used.kind,
        "Sheet": used.sheet,
        "Separator": SEPARATORS.get(used.separator or "", used.separator),
        "Decimal mark": DECIMALS.get(used.decimal or ""),
        "Encoding": ENCODINGS.get(used.encoding or "", used.encoding),
        "Column names": "None" if used.header is False else used.header and f"Line {used.header}",
    }
    shown = pd.DataFrame([pair for pair in facts.items() if pair[1]], columns=["Item", "Value"])
    parts: list[Part] = [Captioned("The file, and how it was read.", shown), *table.notices]
    parts += [f"Asked: {question} Answered: {answer}." for question, answer in table.answered]
    parts += [f"Not answered, so these columns were not used: {question}" for question in table.questions]
    steps = [
        (step.describe(), f"{rows:,}")
        for step, rows in zip(source.steps, source.prepared.rows_after, strict=True)
    ]
    parts.append(
        Captioned("Preparation, in order.", pd.DataFrame(steps, columns=["Step", "Rows after it"]))
        if steps
        else "No preparation step was applied."
    )
    return Section("Data", [*parts, *source.prepared.notices])


def _for_template(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"text": part}
    content, common = part.content, {"caption": part.caption}
    if isinstance(content, pd.DataFrame):
        return common | {"columns": list(content.columns), "rows": content.to_numpy(dtype=object).tolist()}
    if isinstance(content, bytes):
        return common | {"svg": b64encode(content).decode()}
    return common | {"figure": json.loads(plotly.io.to_json(content, validate=False))}


def report_html(report: Report, source: Provenance) -> str:
    versions = ", ".join([f"Python {python_version()}", *(f"{name} {version(name)}" for name in LIBRARIES)])
    sections = [*report.sections, _provenance_section(source), Section("Software", [f"{versions}."])]
    template = files("bfa_core.export").joinpath("report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        report=report,
        file_name=source.table.name,
        today=date.today().isoformat(),
        sections=[(one.title, [_for_template(part) for part in one.parts if part]) for one in sections],
        plotly=get_plotlyjs(),
        labels=files("bfa_core.plots").joinpath("labels.js").read_text(encoding="utf-8"),
    )
