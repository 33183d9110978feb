"""Reports, each one HTML file that needs no network: one analysis in full, or several in brief."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from importlib.resources import files
from itertools import count
from platform import python_version
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from bfa_core.export.capture import answer_of, as_table, blocks_of, methods_of
from bfa_core.fits.interval import Interval
from bfa_core.intake import DECIMALS, ENCODINGS, SEPARATORS
from bfa_core.views import parts
from bfa_core.views.questionnaire import scores_made
from bfa_core.views.typesetting import typeset
from bfa_core.views.view import Analysis, Context, views_of
from bfa_core.work.collection import Collection
from bfa_core.work.dataset import Dataset
from bfa_core.work.names import Names

LIBRARIES = ("bfa-dashboard", "numpy", "scipy", "pandas", "pymc", "nutpie", "arviz-stats")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("bfa_core.export"), autoescape=True, trim_blocks=True
)


def _provenance(data: Dataset, credit: str, interval: Interval, names: Names) -> parts.Parts:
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
    if named := [(names.axis(one), one) for one in data.frame.columns if names(one) != one]:
        yield parts.Table(pd.DataFrame(named, columns=["Called", "Column"]), "The columns' display names.")
    yield from scores_made(data, interval)


def _html(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(
        today=date.today().isoformat(),
        next_table=count(1).__next__,
        next_figure=count(1).__next__,
        typeset=lambda cells: typeset(as_table(cells)),
        plotly=get_plotlyjs,
        labels=files("bfa_core.plots").joinpath("labels.js").read_text(encoding="utf-8"),
        **values,
    )


def report_html(subject: Analysis, context: Context, credit: str = "") -> str:
    context = replace(context, for_report=True)
    versions = ", ".join([f"Python {python_version()}", *(f"{name} {version(name)}" for name in LIBRARIES)])
    sections: dict[str, Iterable[parts.Part]] = {"Result": subject.titled_picture(context)}
    for view in views_of(subject, context):
        if view.in_report(subject, context):
            sections[view.label] = view.parts(subject, context)
    sections |= {
        "Data": _provenance(context.data, credit, context.interval, context.names),
        "Software": [parts.words("plain", f"{versions}.")],
    }
    return _html(
        "analysis.html",
        title=context.names(subject.title),
        file_name=context.data.table.name,
        answer=blocks_of(answer_of(subject, context)),
        methods=methods_of(subject, context),
        sections={title: blocks_of(shown) for title, shown in sections.items()},
        has_plots=True,
    )


def collection_html(report: Collection) -> str:
    results = [one.result for one in report.entries if one.result]
    included = [detail.blocks for result in results for detail in result.details if detail.included]
    shown = [*included, *(result.answer + result.body for result in results)]
    return _html(
        "collection.html",
        title=report.name,
        report=report,
        credits={one.screen.digest: one.result.credit for one in reversed(report.entries) if one.result},
        has_plots=any(block.kind == "chart" for blocks in shown for block in blocks),
        as_images=True,
    )
