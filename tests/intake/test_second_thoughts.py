"""A refused file can be looked at, and a settled question can be changed. The samples are simulated."""

import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfa_core.errors import InputError
from bfa_core.intake import ENCODINGS, Format, preview, read_table

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "files" / "expected.json").read_text(encoding="utf-8"))
ASKED = [name for name, expected in EXPECTED.items() if expected["outcome"] == "ask"]


def test_a_refused_file_shows_its_lines_in_the_chosen_encoding():
    content = (HERE / "samples" / "dotaznik.csv").read_bytes()
    with pytest.raises(InputError, match="encoding"):
        read_table(content)
    assert preview(content).format == Format("text", separator=";", encoding="cp1252")
    shown = preview(content, encoding="cp1250", header=None, answers=None)
    assert shown.lines[:2] == ("Dotazník 2026;;;", "id;věk;chuť;spánek")
    assert len(shown.lines) == 15
    assert list(read_table(content, encoding="cp1250").frame) == ["id", "věk", "chuť", "spánek"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_on_offer_can_be_chosen(encoding):
    name = "éěжαאبก表한".encode(encoding, "ignore").decode(encoding)
    content = f"{name};y\n1;2\n3;5\n".encode(encoding)
    table = read_table(content, encoding=encoding)
    assert name and list(table.frame) == [name, "y"]
    assert table.format.encoding == encoding
    assert preview(content, encoding=encoding).lines[0] == f"{name};y"


@pytest.mark.parametrize("shift", range(3))
def test_the_preview_of_a_long_file_is_not_misled_by_a_cut_letter(shift):
    content = ("x" * shift + "身長,y\n" + "身長身長身長,1\n" * 50_000).encode()
    assert preview(content).format.encoding == "utf-8"


def test_a_ragged_file_shows_its_separator():
    shown = preview(b"x,y\r\n1,2\r\n3,4,5\r\n6,7\r\n")
    assert (shown.format.separator, shown.lines) == (",", ("x,y", "1,2", "3,4,5", "6,7"))


def test_a_refused_workbook_lists_its_sheets():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.create_sheet("Data")
    book.save(file)
    assert preview(file.getvalue()).format == Format("workbook", sheets=("Sheet", "Data"))


@pytest.mark.parametrize("content", [b"%PDF-1.7", b"", b" \n", b"PK\x03\x04 cut off"])
def test_no_option_is_offered_where_none_could_help(content):
    assert preview(content).format.kind == ""


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.binary(max_size=60), st.sampled_from([None, "no", "hex", "idna", *ENCODINGS]))
def test_any_bytes_can_be_previewed(content, encoding):
    assert len(preview(content, encoding=encoding).lines) <= 15


@pytest.mark.parametrize("path", [HERE / "files" / name for name in ASKED], ids=ASKED)
def test_every_answer_is_listed_and_can_be_changed(path):
    questions = read_table(path).questions
    assert questions
    for question in questions:
        for choice in question.choices:
            again = read_table(path, answers={question.key: choice.value})
            (listed,) = [one for one in again.settled if one.key == question.key]
            assert (listed.answer, listed.assumed) == (choice.value, False)
            assert set(listed.choices) >= set(question.choices)
            assert (listed.message, choice.label) in again.answered


def test_the_readers_own_choices_are_listed():
    table = read_table(b"sex,x,y\nmale,2,-4\nMALE,-9,3\nMale,7,-6\nfemale,4,1\n")
    assert {one.key: (one.answer, one.columns) for one in table.settled} == {
        "case": ("merge", ("sex",)),
        "code:-9": ("value", ("x",)),
    }
    assert all(one.assumed for one in table.settled) and table.answered == ()
