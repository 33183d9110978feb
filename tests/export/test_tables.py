"""A table's alignment, and its Word document."""

import io

import docx
import numpy as np
import pandas as pd

import bfa_core as bfa
from bfa_core.export.files import table_csv
from bfa_core.export.word import table_docx
from bfa_core.views.parts import Table
from bfa_core.views.typesetting import typeset
from tests.support import HARD_NAMES


def test_numbers_line_up_and_words_do_not():
    cells = {
        "Year": [2007, 2008, 2009],
        "Levels": ["1 (reference)", "2", "3"],
        "Mean": ["−1.25", "1,200", "not estimable"],
        "Span": ["1 to 10", "−2.0 to −1.5", ""],
        "Raw": [0.1 + 0.2, np.nan, -3.0],
    }
    columns = typeset(Table(pd.DataFrame(cells)))["columns"]
    assert [one["indents"] for one in columns] == [None, None, [0, 2.5, 0], [1.5, 0, 0], [0, 0, 1.5]]
    assert [columns[0]["cells"][0], *columns[-1]["cells"]] == ["2007", "0.3", "", "−3"]


def test_a_cell_that_only_starts_like_a_number_is_soon_taken_for_words():
    frame = pd.DataFrame({"Row": ["a", "b"], "Odd": "1" + "²" * 5000 + "x", "Small": "2 × 10⁻¹²"})
    assert [bool(one["indents"]) for one in typeset(Table(frame))["columns"]] == [False, False, True]


def test_a_cell_with_no_text_is_empty_in_a_download():
    download = table_csv(bfa.describe(pd.DataFrame({"arm": ["a", "b", "b"]})))
    assert pd.read_csv(io.BytesIO(download), keep_default_na=False)["level"].tolist() == ["", "a", "b"]


def test_word_gets_a_real_table_with_three_rules_and_its_note():
    names = [one for one in HARD_NAMES if one.isprintable()]
    frame = pd.DataFrame({"<w:p>": [*names, "a\x00b"], "Mean": "1.5"})
    document = docx.Document(io.BytesIO(table_docx(typeset(Table(frame, "Means.", note="n = 3 & more.")))))
    [table] = document.tables
    assert [cell.text for cell in table.columns[0].cells] == ["<w:p>", *names, "a b"]
    assert [one.text for one in document.paragraphs] == ["Means.", "Note. n = 3 & more."]
    rules = [len(row._tr.xpath("w:tc[1]//w:tcBorders/*")) for row in table.rows]
    assert rules == [2, *[0] * len(names), 1]
