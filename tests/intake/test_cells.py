"""What the cells of a column are taken to mean."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bfa_core.errors import InputError
from bfa_core.intake import read_table

NAN = np.nan


def read_column(cells, name="x", separator="\t", **options):
    lines = [f"{name}{separator}g", *(f"{cell}{separator}{'ab'[i % 2]}" for i, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode(), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,125", "1,750", "0,9"], [0.125, 1.75, 0.9]),
        (["0,125", "1,750"], [0.125, 1.75]),
        (["1,234", "12.5"], [1234, 12.5]),
        (["1.234", "12,5"], [1234, 12.5]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1.234.567", "12"], [1234567, 12]),
        (["1 234,5", "1\u00a0234,5", "1\u202f234"], [1234.5, 1234.5, 1234]),
        (["1'234.50", "12’000"], [1234.5, 12000]),
        (["12,34,567", "5"], [1234567, 5]),
        (["−3.5", "+2", "(4.5)", "–1.5", " 7 "], [-3.5, 2, -4.5, -1.5, 7]),
        (["-$5.50", "$-3", "($1,200)", "$(2)", "4"], [-5.5, -3, -1200, -2, 4]),
        (["12,5 €", "-1.200,00 €"], [12.5, -1200]),
        (["EUR 5", "6.5 EUR"], [5, 6.5]),
        (["12,5 %", "3%"], [12.5, 3]),
        (["1e3", "1.5E-03", ".5", "5.", "-.25"], [1000, 0.0015, 0.5, 5, -0.25]),
        (["1,234E+05", "2"], [123400, 2]),
        (["1.5", "NA", "", "#DIV/0!", "NaN", ".", "n/a", "2"], [1.5, *[NAN] * 6, 2]),
        (["0.1234567890123456789", "1e308"], [0.1234567890123456789, 1e308]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    table = read_column(cells)
    assert table.questions == ()
    np.testing.assert_array_equal(table.frame["x"], values)


@pytest.mark.parametrize(
    ("cells", "answer", "values"),
    [
        (["1,234", "5"], ".", [1234, 5]),
        (["1,234", "5"], ",", [1.234, 5]),
        (["1.234", "5"], ",", [1234, 5]),
        (["$12.500", "$990"], ",", [12500, 990]),
        (["1.5", "2,5", "1,234"], "both", [1.5, 2.5, 1.234]),
        (["3", "<5", "4"], "missing", [3, NAN, 4]),
        (["3", "<5", "<5", "<5"], "missing", [3, NAN, NAN, NAN]),
        (["3", "None", "4"], "missing", [3, NAN, 4]),
        (["3", "1e999", "4"], "missing", [3, NAN, 4]),
        (["3", "Inf", "4"], "missing", [3, NAN, 4]),
        (["3.5", "1,2,3", "4"], "missing", [3.5, NAN, 4]),
        (["50%", "0.5"], "numbers", [50, 0.5]),
        (["$5", "€6"], "numbers", [5, 6]),
        (["3", "-999.0", "4"], "value", [3, -999, 4]),
    ],
)
def test_a_doubtful_column_stays_text_until_answered(cells, answer, values):
    table = read_column(cells)
    (question,) = table.questions
    assert table.blocked == {"x"}
    assert table.frame["x"].tolist() == cells
    settled = read_column(cells, answers={question.key: answer})
    assert settled.questions == ()
    np.testing.assert_array_equal(settled.frame["x"], values)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 4, 5, 98, 99], ["98", "99"]),
        ([1, 2, 3, 4, 5, 9, 9, 9], ["9"]),
        ([1, 2, 3, 4, 5] * 3 + [9], ["9"]),
        ([1, 2, 3, 4, 5] * 3 + [8, 9], ["8", "9"]),
        ([0, 1, 2, 3, 4] * 3 + [9], []),
        ([*range(1, 10)] * 3, []),
        ([1, 2, 3, 4, 5, -1, -8, -9], ["-9", "-8", "-1"]),
        ([0, 800, 5000, -1, -99, -99, -99], ["-99"]),
        ([23.1, 45.2, -999.25], ["-999.25"]),
        ([20, 31, 45, -9], ["-9"]),
        ([20, 31, 45, -1, -1], ["-1"]),
        ([-12.5, 3, 20, -99.9], ["-99.9"]),
        ([-999, 60, 75, 999], ["-999", "999"]),
        ([18, 45, 60, 99, 99], []),
        ([88, 92, 97, 98, 99], []),
        ([200, 999, 1500], []),
        ([320, 540, 710, 999], []),
        ([-1, 0, 1, -1], []),
        ([-9, -3, 4, 12], []),
        ([-150, -99, 20], []),
        ([0, 3, 9, 9, 9], []),
        (list(range(1, 100)), []),
    ],
)
def test_only_values_that_stand_out_are_suspected_codes(values, codes):
    assert [question.key for question in read_column(values).questions] == [f"code:{code}" for code in codes]


SIGNED = b"x,y\n2,-4\n-9,3\n7,-6\n4,1\n"


def test_a_tiny_table_of_signed_integers_gets_a_notice_and_no_question():
    table = read_table(SIGNED)
    assert table.questions == ()
    assert table.frame["x"].tolist() == [2, -9, 7, 4]
    assert "“x”" in table.notices[0] and "-9" in table.notices[0]


def test_a_saved_answer_holds_where_the_question_is_not_raised():
    table = read_table(SIGNED, answers={"code:-9": "missing"})
    np.testing.assert_array_equal(table.frame["x"], [2, NAN, 7, 4])
    assert table.notices == ()


@pytest.mark.parametrize(
    "data",
    [b"x,change\n23,-4\n-9,3\n45,-6\n31,1\n", b"x,y,change\n2,1,-4\n-9,3,3\n5,2,-6\n4,2,1\n"],
    ids=["ages", "ratings"],
)
def test_one_signed_column_does_not_excuse_a_code_in_another(data):
    assert read_table(data).blocked == {"x"}


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(18, 60), -1, -2, -8], [-8, -2, -1]),
        ([1, 2, 3, 4, 5] * 5 + [-2, -9], [-9, -2]),
        ([-3, -2, -1, 1, 2, 3] * 5, []),
        ([*range(-8, 20)], []),
    ],
)
def test_the_codes_of_panel_surveys_are_asked_about(values, codes):
    assert [question.key for question in read_column(values).questions] == [f"code:{code}" for code in codes]


def test_an_accepted_code_leaves_the_right_correlation():
    data = b"x,y\n1,2\n2,1\n3,4\n4,3\n5,6\n6,9999\n"
    assert "9999" in str(read_table(data).questions[0])
    frame = read_table(data, answers={"code:9999": "missing"}).frame.dropna()
    assert len(frame) == 5
    assert frame["x"].corr(frame["y"]) == pytest.approx(0.822, abs=5e-4)


def test_one_question_covers_all_columns_with_the_same_doubt():
    table = read_table(b"a\tb\tc\td\te\n1,234\t2,345\t-999\t3\t1\n5\t6\t4\t-999\t2\n")
    assert {q.key: q.columns for q in table.questions} == {"decimal": ("a", "b"), "code:-999": ("c", "d")}
    assert table.frame["e"].tolist() == [1, 2]


def test_other_columns_settle_the_decimal_mark():
    table = read_table(b"a;b;c\n1.234;2,5;1,234\n5;3;2\n")
    assert table.frame.iloc[0].tolist() == [1234, 2.5, 1.234]
    assert "thousands" in table.notices[0]
    assert table.format.decimal == ","


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("price;kg\n$12.500;2,5\n$990;3", [12500, 990]),
        ("price;kg\n$12.500;2\n$1.250.000;3", [12500, 1250000]),
        ("price,kg\n$3.459,2\n$3.299,3", [3.459, 3.299]),
        ("price;kg\n$1,200;2\n$990;3", [1200, 990]),
    ],
)
def test_a_dollar_sign_does_not_prove_a_decimal_point(text, prices):
    assert read_table(text.encode()).frame["price"].tolist() == prices


def test_lists_of_ticked_boxes_do_not_turn_decimals_into_thousands():
    table = read_table(b'seconds,ticked\n1.234,"2,3"\n2.345,1\n3.141,"1,2,4"\n')
    assert table.frame["seconds"].tolist() == [1.234, 2.345, 3.141]
    assert table.blocked == {"ticked"}


@pytest.mark.parametrize(("late", "key"), [("2,5", "mixed marks"), ("<5", "text:<5"), ("-999", "code:-999")])
def test_a_cell_far_down_a_long_file_is_checked(late, key):
    table = read_column(["1.5", "2.5"] * 40_000 + [late, "1.5"])
    assert [question.key for question in table.questions] == [key]


def test_a_cell_far_down_a_long_file_settles_the_mark():
    assert read_column(["1,234"] * 60_000 + ["2,5"]).frame["x"].iloc[[0, -1]].tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "some"],
        ["FALSE", "TRUE"],
        ["1-2", "3-5"],
        ["4B", "5B"],
        ["4th", "5th"],
        ["12 kg", "500 g"],
        ["1 Never", "2 Often"],
        ["５点満点", "７段階"],
        ["01067", "80331"],
        ["0301234", "01711234567"],
        ["+441701234567", "+4915112345678"],
        ["12345678901234567890", "12345678901234567891"],
        ["site 2", "site 10"],
        ["'t Veld", "=1+1"],
    ],
)
def test_labels_stay_as_written_and_sort_naturally(labels):
    table = read_column(labels[::-1] * 2)
    assert table.questions == ()
    assert table.frame["x"].cat.categories.tolist() == labels


def test_brackets_read_as_a_minus_sign_are_reported():
    assert "negative" in read_column(["(1)", "(2)"]).notices[0]


def test_a_missing_code_among_labels_is_asked_about_with_the_numbers():
    data = b"sex,x\nm,1\nf,-99\n-99,3\n"
    assert [question.columns for question in read_table(data).questions] == [("sex", "x")]
    assert read_table(data, answers={"code:-99": "missing"}).frame.count().tolist() == [2, 2]


def test_na_among_true_and_false_is_missing():
    table = read_column(["TRUE", "NA", "FALSE"])
    assert table.questions == ()
    assert table.frame["x"].isna().tolist() == [False, True, False]


def test_genotypes_are_not_merged_unasked():
    assert read_column(["AA", "Aa", "aa"]).blocked == {"x"}
    assert read_column(["AA", "Aa", "aa"], answers={"case": "keep"}).frame["x"].nunique() == 3


def test_na_among_words_follows_the_number_columns():
    table = read_table(b"sex,mass\nmale,3.5\nNA,NA\nfemale,4\n")
    assert table.frame["sex"].isna().tolist() == [False, True, False]
    assert "NA" in table.notices[0]
    assert read_table(b"region,mass\nEU,3.5\nNA,NA\nAPAC,4\n").blocked == {"region"}


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("id", [1, 2, 3], "id"),
        ("participant_id", [7, 7, 9], "id"),
        ("Nr", [1, 2, 3], "id"),
        ("x", [1, 2, 3], None),
        ("dose", [1, 2, 3], None),
        ("lipid", [1, 2, 3], None),
        ("index", [3, 1, 2], None),
        ("when", [20240305, 20231231], "date"),
        ("people", [20240305, 20239931], None),
        ("when", ["01/02/2024", "13/02/2024"], "date"),
        ("when", ["1.2.2024", "13.02.24"], "date"),
        ("when", ["5 Mar 2024", "March 6, 2024"], "date"),
        ("when", ["2024-03-05T10:00:00Z", "2024-03-05T10:00:00+01:00"], "date"),
    ],
)
def test_roles(name, cells, role):
    assert read_column(cells, name).roles.get(name) == role


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["12 kg", "14.5 kg", "", "NA"], [12, 14.5, NAN, NAN], "kg"),
        (["1,5\u00a0mmol/L", "-2mmol/L"], [1.5, -2], "mmol/L"),
        (["36.5°C", "37 °C"], [36.5, 37], "°C"),
        (["1 year", "12 years"], [1, 12], "years"),
        (["80 m2", "1 200 m2"], [80, 1200], "m2"),
        (["21.5 kg/m²", "30 kg/m²"], [21.5, 30], "kg/m²"),
        (["１２歳", "30歳"], [12, 30], "歳"),
        (["１２", "－３．５", "7"], [12, -3.5, 7], None),
        (["0:45:10", "25:00:00", "-0:00:01,5", ""], [2710, 90000, -1.5, NAN], "seconds"),
        (["1:02.35", "0:59.9"], [62.35, 59.9], "seconds"),
        (["0 days 00:45:10", "1 days 01:00:00"], [2710, 90000], "seconds"),
    ],
)
def test_numbers_with_a_unit_or_in_other_digits(cells, values, unit):
    table = read_column(cells)
    assert (table.questions, table.roles) == ((), {})
    np.testing.assert_array_equal(table.frame["x"], values)
    assert table.units.get("x") == unit
    assert unit is None or unit in table.notices[-1]


@pytest.mark.parametrize(
    ("cells", "answer", "values"),
    [
        (["12 kg", "14 kg", "15"], "numbers", [12, 14, 15]),
        (["12 kg", "14 kg", "unknown"], "missing", [12, 14, NAN]),
        (["45:10", "1:02:03"], "minutes", [2710, 3723]),
        (["7:30", "8:00"], "hours", [27000, 28800]),
        (["0:45:10", "DNF", "0:50:00"], "missing", [2710, NAN, 3000]),
    ],
)
def test_a_doubtful_unit_or_time_is_asked_about(cells, answer, values):
    table = read_column(cells)
    assert table.frame["x"].tolist() == cells
    (question,) = table.questions
    np.testing.assert_array_equal(read_column(cells, answers={question.key: answer}).frame["x"], values)


def test_ratios_that_look_like_times_can_stay_labels():
    column = read_column(["1:20", "1:10"], answers={"clock": "labels"}).frame["x"]
    assert column.cat.categories.tolist() == ["1:10", "1:20"]


def test_times_can_be_read_in_another_unit():
    table = read_column(["0:45:00", "1:30:00"], answers={"durations": "hours"})
    assert (table.frame["x"].tolist(), table.units) == ([0.75, 1.5], {"x": "hours"})


def test_a_column_with_a_unit_keeps_it_as_labels():
    cells = ["1 year", "2 years", "3 years or more"]
    (question,) = read_column(cells).questions
    assert read_column(cells, answers={question.key: "labels"}).frame["x"].tolist() == cells


def test_a_code_among_real_negative_values_gets_its_own_question():
    path = Path(__file__).parent / "samples" / "saldo.csv"
    assert read_table(path).blocked == {"Zufriedenheit", "Saldo"}
    (question,) = read_table(path, answers={"code:-99": "missing"}).questions
    assert question.columns == ("Saldo",)
    for answer, gaps in [("missing", 6), ("value", 0)]:
        frame = read_table(path, answers={"code:-99": "missing", question.key: answer}).frame
        assert frame.isna().sum().tolist() == [0, 4, gaps]
        assert (frame["Saldo"] == -99).sum() == 6 - gaps


@pytest.mark.parametrize(
    ("code", "other", "is_asked"),
    [
        (-99, [-150, -99, 20, 300], True),
        (999, [320, 1540, 710, 999], True),
        (99, [18, 45, 60, 99], True),
        (99, [95, 99, 104, 120], False),
        (99, [96, 97, 98, 99], False),
    ],
)
def test_a_code_in_one_column_casts_doubt_on_another(code, other, is_asked):
    data = pd.DataFrame({"q": [1, code, 3, 2], "x": other}).to_csv(index=False).encode()
    assert ("x" in read_table(data).blocked) == is_asked
    assert read_table(data, answers={f"code:{code}": "value"}).questions == ()


def test_a_heap_at_a_code_is_asked_about_with_no_other_sign():
    assert read_column([-300.5, -99, 20, -99, 900, -99]).blocked == {"x"}


@pytest.mark.parametrize("labels", [("MALE", "FEMALE"), ("YES", "NO"), ("DRUG", "SHAM")])
def test_na_among_words_in_capitals_follows_the_number_columns(labels):
    table = read_table("g,mass\n{},3.5\nNA,NA\n{},4\n".format(*labels).encode())
    assert table.questions == ()
    assert table.frame["g"].isna().tolist() == [False, True, False]


def test_an_unknown_answer_is_refused():
    with pytest.raises(InputError, match="choices"):
        read_column(["1,234"], answers={"decimal": "yes"})
