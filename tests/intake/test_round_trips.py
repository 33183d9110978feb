"""A table saved in any form reads back as the same table."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bfa_core.errors import InputError
from bfa_core.intake import read_table, to_csv

EXAMPLES = sorted((Path(__file__).parents[2] / "data").glob("*.csv"))
TEXT_FORMS = {
    "german": {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"},
    "unicode text": {"sep": "\t", "encoding": "utf-16"},
    "utf-16 without a mark": {"sep": "\t", "decimal": ",", "encoding": "utf-16-le"},
    "old mac": {"lineterminator": "\r", "encoding": "utf-8-sig"},
    "quoted decimal commas": {"decimal": ",", "quoting": csv.QUOTE_ALL},
    "r": {"sep": " ", "na_rep": "NA", "quoting": csv.QUOTE_NONNUMERIC},
    "bars": {"sep": "|"},
}
quick = settings(derandomize=True, database=None, deadline=None, max_examples=120)


def saved(frame, **form):
    file = io.BytesIO()
    frame.to_csv(file, index=False, **form)
    return file.getvalue()


def assert_same(table, frame):
    assert table.questions == ()
    pd.testing.assert_frame_equal(table.frame, frame, check_exact=True)


@pytest.fixture(scope="module", params=EXAMPLES, ids=lambda path: path.stem)
def example(request):
    table = read_table(request.param)
    assert table.questions == table.notices == ()
    peer = pd.read_csv(request.param)
    pd.testing.assert_frame_equal(table.frame.astype(object), peer.astype(object), check_exact=True)
    return table.frame


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize(
    ("above", "below"), [("", ""), ("Table 1. Results, by group\n\n", "\nNote: n is small.\n")]
)
def test_examples_as_text(example, form, above, below):
    options = dict(TEXT_FORMS[form])
    encoding = options.pop("encoding", "utf-8")
    assert_same(read_table((above + saved(example, **options).decode() + below).encode(encoding)), example)


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_examples_as_workbooks(example, engine):
    file = io.BytesIO()
    example.to_excel(file, engine=engine, index=False, startrow=2, startcol=1)
    table = read_table(file)
    assert_same(table, example)
    assert table.format.header == 3


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_examples_as_spss_and_stata(example, write, tmp_path):
    frame = example.rename(columns=lambda name: name.replace(" ", "_").replace(".", "_"))
    write(frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str")), tmp_path / "data")
    assert_same(read_table(tmp_path / "data"), frame)


def test_examples_exported(example):
    assert_same(read_table(to_csv(example)), example)


@st.composite
def tables(draw):
    rows = draw(st.integers(3, 12))
    numbers = st.floats(-1e9, 1e9) | st.integers(-50, 5000).map(float) | st.just(np.nan)
    labels = st.sampled_from(
        ["None", "a, b", "x;y", 'say "hi"', "two\nlines", "größe", "=1+1", "@a", "-b", "a|b"]
    )
    columns = {"dose": np.arange(rows) + 0.5}
    for name in draw(
        st.lists(st.sampled_from(["y", "Größe, cm", "a;b", "=z", "n 2"]), min_size=1, unique=True)
    ):
        columns[name] = draw(st.lists(draw(st.sampled_from([numbers, labels])), min_size=rows, max_size=rows))
    return pd.DataFrame(columns)


def read_keeping_all(data):
    """Random numbers may happen to be codes or totals."""
    questions = read_table(data).questions
    answers = {q.key: "value" if q.key.startswith("code:") else "keep" for q in questions}
    return read_table(data, answers=answers).frame


@quick
@given(tables(), st.sampled_from(list(TEXT_FORMS)))
def test_any_table_in_any_text_form(frame, form):
    # Where lines end in a carriage return alone, Python's writer leaves a line break unquoted.
    assume(form != "old mac" or not frame.isin(["two\nlines"]).any(axis=None))
    again = read_keeping_all(saved(frame, **TEXT_FORMS[form]))
    pd.testing.assert_frame_equal(again.astype(object), frame.astype(object), check_exact=True)


@quick
@given(tables())
def test_any_table_exported(frame):
    again = read_keeping_all(to_csv(frame))
    pd.testing.assert_frame_equal(again.astype(object), frame.astype(object), check_exact=True)


@settings(quick, max_examples=400)
@given(st.lists(st.sampled_from([*",,;\t\n\n\r\"' .-#%éa019", "NA", "Total", "sep=", "1,234"]), max_size=40))
def test_any_text_is_read_or_refused(pieces):
    try:
        table = read_table("".join(pieces).encode())
    except InputError as refusal:
        assert str(refusal).endswith(".")
    else:
        assert table.frame.columns.is_unique
        assert len(table.frame) > 0


def test_export_keeps_text_inert_and_numbers_numbers():
    frame = pd.DataFrame({"=a": ["=1+1", "+x", "-y", "@z", "\t=1", "'=q"], "n": [-1.5, 2, 3, 4, 5, 6]})
    rows = list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=a", "'=1+1", "'+x", "'-y", "'@z", "'\t=1", "''=q"]
    assert rows[1][1] == "-1.5"


def test_export_keeps_empty_rows_and_dates():
    frame = pd.DataFrame({"x": [1.5, np.nan, 2], "day": pd.to_datetime(["2024-03-05", None, "2024-03-06"])})
    assert_same(read_table(to_csv(frame)), frame)
