"""Turns what a page shows into blocks, which a report holds."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.export.dag_image import dag_image
from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import Interval
from bfa_core.plots.theme import as_json
from bfa_core.views import parts
from bfa_core.views.missing import missing_notice
from bfa_core.views.tables import ENGINE_NAMES
from bfa_core.views.typesetting import typeset
from bfa_core.views.view import Analysis, Context, views_of
from bfa_core.wording import counted, listed, quoted
from bfa_core.work.blocks import Block, Blocks, Cells, Chart, Picture, Text, Tone, inert
from bfa_core.work.collection import MAX_TITLE, Detail, Result
from bfa_core.work.declared import TAB
from bfa_core.work.examples import EXAMPLES
from bfa_core.work.workspace import Workspace

# A hint or a prompt is about using the page, and has no place on paper.
_TONES: dict[str, Tone] = {
    **dict.fromkeys(("answer", "plain", "success"), "plain"),
    **dict.fromkeys(("notice", "warning", "problem"), "notice"),
    "note": "note",
}


def blocks_of(shown: Iterable[parts.Part]) -> Blocks:
    """Without controls and editors, and in one column."""
    return tuple(_blocks(shown))


def _blocks(shown: Iterable[parts.Part]) -> Iterator[Block]:
    try:
        for part in shown:
            match part:
                case parts.Words(tone="heading"):
                    yield Text(str(part.paragraphs[0]), "heading")
                    yield from (Text(str(one)) for one in part.paragraphs[1:])
                case parts.Words() if part.tone in _TONES:
                    yield from (Text(str(one), _TONES[part.tone]) for one in part.paragraphs)
                case parts.Table() if part.frame.shape[1]:
                    columns = typeset(part)["columns"]
                    rows = tuple(zip(*(one["cells"] for one in columns), strict=True))
                    yield Cells(part.caption, tuple(one["title"] for one in columns), rows, part.note)
                case parts.Figure():
                    figure = inert(json.loads(as_json(part.figure)))
                    yield Chart(part.caption or f"{part.name[0].upper()}{part.name[1:]}.", figure)
                case parts.Diagram():
                    png = b64encode(dag_image(part.dot, "png")).decode()
                    yield Picture(f"{part.caption} {part.legend or ''}".strip(), png)
                case parts.Line() | parts.Folded():
                    yield from _blocks(part.parts)
                case parts.Columns():
                    for column in part.columns:
                        yield from _blocks(column)
    except InputError as error:
        yield Text(f"Not available. {error}")


def as_table(cells: Cells) -> parts.Table:
    return parts.Table(
        pd.DataFrame(list(cells.rows), columns=list(cells.columns)), cells.caption, note=cells.note
    )


def answer_of(subject: Analysis, context: Context) -> parts.Parts:
    yield from subject.answer(context)
    yield from missing_notice(subject, context)
    yield parts.words("notice", *map(context.names, subject.notices))


def methods_of(subject: Analysis, context: Context) -> str:
    computation = _computation_sentence(list(subject.fits(context).values()), context.interval)
    return f"{subject.methods(context)} {computation}"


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


def _data_sentence(workspace: Workspace) -> str:
    data, table = workspace.data, workspace.data.table
    sheet = f", sheet {quoted(table.format.sheet)}" if len(table.format.sheets) > 1 else ""
    rows = counted(len(table.frame), "row")
    if len(data.frame) != len(table.frame):
        rows = f"{rows} as read and {len(data.frame):,} as prepared"
    said = [f"{'The example ' if workspace.example else ''}{quoted(table.name)}{sheet}, {rows}."]
    said += [f"Asked: {question} Answered: {answer}." for question, answer in table.answered]
    return " ".join(said + ([f"{step.describe()}." for step in data.steps] or ["No preparation step."]))


def result_of(
    workspace: Workspace, title: str, answer: Iterable[parts.Part], body: Iterable[parts.Part], methods: str
) -> Result:
    example = EXAMPLES.get(workspace.example or "")
    return Result(
        title=title[:MAX_TITLE],
        answer=blocks_of(answer),
        body=blocks_of(body),
        methods=methods,
        data=_data_sentence(workspace),
        credit=example.source if example else "",
    )


def in_brief(workspace: Workspace, subject: Analysis, context: Context) -> Result:
    """The answer, the picture, the results table and the methods."""
    # The tables are taken as the page has them: for a full report, views also fit further models.
    context = replace(context, in_brief=True)
    tables = [
        block
        for view in views_of(subject, context)
        if view.has_results
        for block in blocks_of(view.parts(subject, context))
        if isinstance(block, Cells)
    ]
    context = replace(context, for_report=True)
    answer, methods = answer_of(subject, context), methods_of(subject, context)
    result = result_of(
        workspace, context.names(subject.title), answer, subject.titled_picture(context), methods
    )
    return replace(result, body=(*result.body, *(one for one in tables if one not in result.body)))


def open_tab(subject: Analysis, context: Context, page: str) -> Detail | None:
    """The view that the visitor has opened, as the page shows it, unless every entry has its tables."""
    for view in views_of(subject, context):
        if view.label == context.settings[TAB[page]] and not (view.alone or view.has_results):
            # Listed first, so that a refusal or Cancel is raised and not kept as the view's text.
            return Detail(view.label, blocks_of(list(view.parts(subject, context))))
    return None
