"""A table as a Word document, set as journals set theirs: three rules, and the note below."""

import io
import re
from itertools import repeat
from typing import Any

import numpy as np

from bfa_core.views.typesetting import SetColumn, SetTable

FONT, POINTS = "Times New Roman", 10
LETTER, PADDING = POINTS / 2, 14  # widths, in points
PORTRAIT, LANDSCAPE = 468, 648  # the room between a page's margins
LONGEST_LINE = 34  # letters
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def table_docx(table: SetTable) -> bytes:
    import docx.enum.section
    import docx.enum.table
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt

    document, columns = docx.Document(), table["columns"]
    document.core_properties.author = document.core_properties.comments = ""
    style, page = document.styles["Normal"], document.sections[0]
    style.font.name, style.font.size = FONT, Pt(POINTS)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(2)
    style.paragraph_format.line_spacing = 1
    page.left_margin = page.right_margin = Pt(72)
    least, wanted = np.array([_widths(one) for one in columns]).T
    room = PORTRAIT if least.sum() <= PORTRAIT else LANDSCAPE
    # Text wraps as far as it must.
    share = np.clip((room - least.sum()) / max((wanted - least).sum(), 1), 0, 1)
    widths = ((least + share * (wanted - least)) * min(1, room / least.sum())).tolist()
    if room == LANDSCAPE:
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
                paragraph.paragraph_format.right_indent = Pt(LETTER * indents[place - 1] if place else 0)
            if place in (0, len(rows) - 1):
                _rule(cell, ["bottom"] if place else ["top", "bottom"])
            if not place:
                cell.vertical_alignment = docx.enum.table.WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
    if table["note"]:
        note = document.add_paragraph()
        note.add_run("Note. ").italic = True
        note.add_run(_valid(table["note"]))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _widths(column: SetColumn) -> tuple[float, float]:
    """The least that it needs, and what it would like. Text and titles may wrap, and numbers may not."""
    cells, indents = column["cells"], column["indents"] or repeat(0)
    # Points and spaces are half as wide as the rest.
    lengths = (len(one) - (one.count(".") + one.count(" ")) / 2 for one in cells)
    whole = max(map(sum, zip(lengths, indents, strict=False)), default=0)
    word = max(map(len, " ".join([column["title"], *cells]).split()), default=1)
    least = max(word, whole) if column["indents"] else min(max(word, whole / 3), LONGEST_LINE)
    wanted = max(least, min(max(whole, len(column["title"])), LONGEST_LINE))
    return PADDING + LETTER * least, PADDING + LETTER * wanted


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
