"""A table as a Word document, set as journals set theirs: three rules, and the note below."""

import io
import re
from typing import Any

from bfa_core.views.typesetting import SetTable

FONT, POINTS = "Times New Roman", 10
DIGIT, LETTER, PADDING = POINTS / 2, 0.53 * POINTS, 11  # widths, in points
PORTRAIT = 468  # the room between a page's margins
LONGEST_LINE = 34  # letters
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def table_docx(table: SetTable) -> bytes:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt

    document, columns = docx.Document(), table["columns"]
    document.core_properties.author = document.core_properties.comments = ""
    style, page = document.styles["Normal"], document.sections[0]
    style.font.name, style.font.size = FONT, Pt(POINTS)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(2)
    style.paragraph_format.line_spacing = 1
    page.left_margin = page.right_margin = Pt(72)
    widths = [_width(one["title"], one["cells"], one["indents"]) for one in columns]
    if sum(widths) > 1.1 * PORTRAIT:
        page.page_width, page.page_height = page.page_height, page.page_width
        page.orientation = docx.enum.section.WD_ORIENT.LANDSCAPE

    if table["caption"]:
        document.add_paragraph().add_run(_valid(table["caption"])).italic = True
    grid = document.add_table(1 + len(columns[0]["cells"]), len(columns))
    for own, width in zip(grid.columns, widths, strict=True):
        own.width = Pt(width)
    rows = list(grid.rows)
    rows[0]._tr.get_or_add_trPr().append(_element("tblHeader"))  # repeated on every page
    for place, row in enumerate(rows):
        for cell, column, width in zip(row.cells, columns, widths, strict=True):
            cell.width, paragraph = Pt(width), cell.paragraphs[0]
            paragraph.add_run(_valid(column["cells"][place - 1] if place else column["title"]))
            if indents := column["indents"]:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                paragraph.paragraph_format.right_indent = Pt(DIGIT * indents[place - 1] if place else 0)
            if place in (0, len(rows) - 1):
                _rule(cell, ["bottom"] if place else ["top", "bottom"])
    if table["note"]:
        note = document.add_paragraph()
        note.add_run("Note. ").italic = True
        note.add_run(_valid(table["note"]))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _width(title: str, cells: list[str], indents: list[float] | None) -> float:
    """Text and titles may wrap, and numbers may not."""
    longest = max(map(len, cells), default=0)
    letters = longest + max(indents) if indents else min(longest, LONGEST_LINE)
    return PADDING + LETTER * max([letters, *(min(len(word), LONGEST_LINE) for word in title.split())])


def _valid(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _element(name: str, **attributes: str) -> Any:
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})


def _rule(cell: Any, sides: list[str]) -> None:
    borders = _element("tcBorders")
    borders.extend(_element(side, val="single", sz="6", color="000000") for side in sides)
    cell._tc.get_or_add_tcPr().append(borders)
