"""An analysis and its views as one HTML file that needs no network."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from importlib.resources import files
from platform import python_version
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from bfa_core.errors import InputError
from bfa_core.export.dag_image import dag_image
from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import Interval
from bfa_core.intake import DECIMALS, ENCODINGS, SEPARATORS
from bfa_core.plots.theme import as_json
from bfa_core.views import parts
from bfa_core.views.missing import missing_notice
from bfa_core.views.questionnaire import scores_made
from bfa_core.views.tables import ENGINE_NAMES
from bfa_core.views.view import Analysis, Context, views_of
from bfa_core.wording import listed
from bfa_core.work.dataset import Dataset

LIBRARIES = ("bfa-dashboard", "numpy", "scipy", "pandas", "pymc", "nutpie", "arviz-stats")


def _computation_sentence(fits: Sequence[Fit], interval: Interval) -> str:
    engines = listed(list(dict.fromkeys(ENGINE_NAMES[fit.engine] for fit in fits)))
    draws = min(len(fit.draws) for fit in fits)
    size = round(min(fit.diagnostics.effective_size for fit in fits), -2)
    kind = "highest-density intervals (HDI)" if interval.kind == "hdi" else "equal-tailed intervals (ETI)"
    return (
        f"Results rest on {draws:,} posterior draws ({engines}; effective size about {size:,.0f}), and are "
        f"given as medians with {interval.percent} {kind}. The analysis was run in bfa-dashboard "
        f"{version('bfa-dashboard')}."
    )


def _provenance(data: Dataset, credit: str, interval: Interval) -> parts.Parts:
    table, used = data.table, data.table.format
    facts = {
        "File": table.name,
        "SHA-256": table.digest,
        "Source": credit,
        "Size as read": f"{len(table.frame):,} rows, {table.frame.shape[1]:,} columns",
        "Kind": used.kind,
        "Sheet": used.sheet,
        "Separator": SEPARATORS.get(used.separator or "", used.separator),
        "Decimal mark": DECIMALS.get(used.decimal or ""),
        "Encoding": ENCODINGS.get(used.encoding or "", used.encoding),
        "Column names": "None" if used.header is False else used.header and f"Line {used.header}",
    }
    shown = pd.DataFrame([pair for pair in facts.items() if pair[1]], columns=["Item", "Value"])
    yield parts.Table(shown, "The file, and how it was read.")
    answered = [f"Asked: {question} Answered: {answer}." for question, answer in table.answered]
    unanswered = [f"Not answered, so these columns were not used: {one}" for one in table.questions]
    yield parts.words("plain", *table.notices, *answered, *unanswered)
    steps = [
        (step.describe(), f"{rows:,}")
        for step, rows in zip(data.steps, data.prepared.rows_after, strict=True)
    ]
    if steps:
        yield parts.Table(pd.DataFrame(steps, columns=["Step", "Rows after it"]), "Preparation, in order.")
    yield parts.words("plain", *data.prepared.notices, "" if steps else "No preparation step was applied.")
    yield from scores_made(data, interval)


def _for_template(shown: Iterable[parts.Part]) -> Iterator[dict[str, Any]]:
    """Controls, hints and the page's editors have no place on paper, and the rest goes in one column."""
    try:
        for part in shown:
            match part:
                case parts.Words(tone="heading"):
                    yield {"heading": part.paragraphs[0]}
                    yield from ({"text": one} for one in part.paragraphs[1:])
                case parts.Words() if part.tone not in ("hint", "prompt"):
                    yield from ({"text": one, "tone": part.tone} for one in part.paragraphs)
                case parts.Table(frame=frame):
                    rows = frame.to_numpy(dtype=object).tolist()
                    yield {"caption": part.caption, "columns": list(frame.columns), "rows": rows}
                case parts.Figure():
                    figure = json.loads(as_json(part.figure))
                    yield {
                        "caption": part.caption or f"{part.name[0].upper()}{part.name[1:]}.",
                        "figure": figure,
                    }
                case parts.Diagram():
                    svg = b64encode(dag_image(part.dot, "svg")).decode()
                    yield {"caption": f"{part.caption} {part.legend or ''}", "svg": svg}
                case parts.Line() | parts.Folded():
                    yield from _for_template(part.parts)
                case parts.Columns():
                    for column in part.columns:
                        yield from _for_template(column)
    except InputError as error:
        yield {"text": f"Not available. {error}"}


def report_html(subject: Analysis, context: Context, credit: str = "") -> str:
    context = replace(context, for_report=True)
    versions = ", ".join([f"Python {python_version()}", *(f"{name} {version(name)}" for name in LIBRARIES)])
    sections: dict[str, Iterable[parts.Part]] = {"Result": subject.picture(context)}
    for view in views_of(subject, context):
        if view.in_report(subject, context):
            sections[view.label] = view.parts(subject, context)
    sections |= {
        "Data": _provenance(context.data, credit, context.interval),
        "Software": [parts.words("plain", f"{versions}.")],
    }
    computation = _computation_sentence(list(subject.fits(context).values()), context.interval)
    template = files("bfa_core.export").joinpath("report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        title=subject.title,
        file_name=context.data.table.name,
        today=date.today().isoformat(),
        answer=list(
            _for_template(
                [
                    *subject.answer(context),
                    *missing_notice(subject, context),
                    parts.words("notice", *subject.notices),
                ]
            )
        ),
        methods=f"{subject.methods(context)} {computation}",
        sections={title: list(_for_template(shown)) for title, shown in sections.items()},
        plotly=get_plotlyjs(),
        labels=files("bfa_core.plots").joinpath("labels.js").read_text(encoding="utf-8"),
    )
