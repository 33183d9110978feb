"""Files as people save them, against the results in files/expected.json."""

import json
from pathlib import Path

import pandas as pd
import pytest

from bfa_core.errors import InputError
from bfa_core.intake import read_table

FILES = Path(__file__).parent / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
ANSWERS = {
    "10": {"sheet": "Data"},
    "13": {"decimal": "."},
    "16": {"label:NA": "label"},
    "18": {"text:<5": "missing"},
    "19": {"text:n.d.": "missing"},
    "20": {"code:-999": "missing"},
    "26": {"header": "data"},
    "27": {"total row": "drop"},
    "30": {"units row": "drop"},
}
NOTICES = {
    "03": ["2 lines", "Qualtrics"],
    "04": ["2 lines", "Qualtrics"],
    "11": ["Table 2", "Note: scores"],
    "12": ["share", "percent"],
    "14": ["score (2)", "Column 4", "renamed"],
    "17": ["merged", "MALE"],
    "25": ["lines 5 and 10", "padded"],
}


def files_that(outcome):
    return [name for name, expected in EXPECTED.items() if expected["outcome"] == outcome]


def assert_result(table, expected):
    assert table.questions == ()
    assert table.frame.shape == (expected["rows"], expected["columns"])
    for name, check in expected["checks"].items():
        column = table.frame.iloc[:, int(name[1:])] if name.startswith("#") else table.frame[name]
        assert column.isna().sum() == check["missing"]
        if check["kind"] == "numeric":
            assert column.dtype in ("float64", "int64")
            assert column.sum() == pytest.approx(check["sum"], rel=1e-12)
        else:
            assert isinstance(column.dtype, pd.CategoricalDtype)
            assert column.value_counts().to_dict() == check["levels"]


def assert_names(message, words):
    assert [word for word in words if word.lower() not in message.lower()] == []


@pytest.mark.parametrize("name", files_that("read"))
def test_file_is_read(name):
    table = read_table(FILES / name)
    assert_result(table, EXPECTED[name])
    if "notice" in EXPECTED[name]:
        assert_names(" ".join(table.notices), NOTICES[name[:2]])


@pytest.mark.parametrize("name", files_that("ask"))
def test_one_answer_settles_the_question(name):
    table = read_table(FILES / name)
    (question,) = table.questions
    assert_names(str(question), EXPECTED[name]["must_name"])
    assert table.blocked == set(question.columns) <= set(table.frame.columns)
    assert_result(read_table(FILES / name, answers=ANSWERS[name[:2]]), EXPECTED[name]["after_answer"])
    for choice in question.choices:
        again = read_table(FILES / name, answers={question.key: choice.value})
        assert question.key not in [other.key for other in again.questions]


@pytest.mark.parametrize("name", files_that("refuse"))
def test_file_is_refused(name):
    with pytest.raises(InputError) as refusal:
        read_table(FILES / name)
    assert_names(str(refusal.value), EXPECTED[name]["must_name"])


def test_row_names_ids_and_dates_have_roles():
    assert read_table(FILES / "06_r_write_csv.csv").roles == {"Column 1": "id"}
    assert read_table(FILES / "07_r_write_table.txt").roles == {"Column 1": "id"}
    assert read_table(FILES / "03_qualtrics.csv").roles == {"StartDate": "date", "ResponseId": "id"}
    assert read_table(FILES / "05_google_forms.csv").roles == {"Timestamp": "date"}


def test_variable_labels_are_kept():
    assert read_table(FILES / "03_qualtrics.csv").labels["Q1"] == "How old are you?"
    assert read_table(FILES / "08_spss_labels_missing.sav").labels["age"] == "Age in years"


def test_lines_set_aside_are_shown_with_their_numbers():
    table = read_table(FILES / "11_title_and_footnotes.csv")
    assert [(aside.line, aside.text) for aside in table.set_aside] == [
        (1, "Table 2. Scores by group"),
        (17, "Note: scores are out of 100."),
        (18, "Source: made-up survey, 2026"),
    ]
    assert table.format.header == 3
