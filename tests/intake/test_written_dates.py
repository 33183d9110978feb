"""Dates, however they are written."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfa_core.intake import date_numbers, read_table

DAY_FORMS = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d. %m. %Y", "%d-%m-%y", "%Y/%m/%d", "%Y-%m-%d"]
DAY_FORMS += ["%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%A, %B %d, %Y", "%d. %B %Y"]
CLOCK_FORMS = ["", " %H:%M", " %H:%M:%S", ", %I:%M %p", " %I:%M:%S %p"]


def read(separator="\t", answers=None, **columns):
    frame = pd.DataFrame(columns)
    frame["score"] = np.arange(len(frame)) ** 2 + 0.5
    return read_table(frame.to_csv(sep=separator, index=False).encode(), answers=answers)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(st.datetimes(datetime.datetime(1940, 1, 1), datetime.datetime(2039, 12, 31)), max_size=5),
    st.sampled_from(DAY_FORMS),
    st.sampled_from(CLOCK_FORMS),
    st.sampled_from(",;\t"),
)
def test_any_dates_in_any_form(moments, day, clock, separator):
    dates = pd.Series([*moments, datetime.datetime(2024, 1, 31)]).dt.floor("min" if clock else "D")
    table = read(separator, when=dates.dt.strftime(day + clock), answers={"short date order": "day"})
    assert (table.questions, table.roles) == ((), {"when": "date"})
    assert table.frame["when"].tolist() == dates.tolist()


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2024-03-05", ""], ["2024-03-05", None]),
        ([20240305, 20231231], ["2024-03-05", "2023-12-31"]),
        (["1/1/2024", "2/2/2024"], ["2024-01-01", "2024-02-02"]),
        (["5. März 2024", "1 Sept. 2024"], ["2024-03-05", "2024-09-01"]),
        (["2024-03", "Jan 2025"], ["2024-03-01", "2025-01-01"]),
        (["2024-03-05T10:00:00Z", "2024-03-05T10:00:00-01:30"], ["2024-03-05 10:00", "2024-03-05 11:30"]),
        (["2024/03/05 12:10:00 AM GMT+1"], ["2024-03-04 23:10"]),
    ],
)
def test_dates_that_leave_no_doubt(cells, dates):
    table = read(when=cells)
    assert table.questions == ()
    assert table.frame["when"].tolist() == pd.to_datetime(dates).tolist()


@pytest.mark.parametrize(("answer", "date"), [("day", "2024-02-01"), ("month", "2024-01-02")])
def test_day_and_month_in_doubt_are_asked_about(answer, date):
    cells = ["01/02/2024", "03/04/2024"]
    table = read(when=cells)
    assert (table.blocked, table.frame["when"].tolist()) == ({"when"}, cells)
    assert read(when=cells, answers={"date order": answer}).frame["when"][0] == pd.Timestamp(date)


def test_another_column_settles_the_order():
    table = read(start=["01/02/2024", "03/04/2024"], end=["01/13/2024", "03/05/2024"])
    assert table.frame["start"][0] == pd.Timestamp("2024-01-02")
    assert "month first" in table.notices[0]


def test_dates_in_both_orders_are_not_read_unasked():
    cells = ["13/01/2024", "01/13/2024", "02/03/2024"]
    assert read(when=cells).blocked == {"when"}
    assert "01/13/2024" in str(read(when=cells, answers={"date order": "day"}).questions[0])


@pytest.mark.parametrize(
    ("good", "bad"), [("13/03/2024", "31/02/2024"), ("2024-03-13", "unknown"), ("2024-03-13", "45231")]
)
def test_a_cell_that_is_no_date_is_asked_about(good, bad):
    cells = [good] * 5 + [bad]
    (question,) = read(when=cells).questions
    assert bad in str(question)
    assert read(when=cells, answers={question.key: "missing"}).frame["when"].count() == 5


def test_short_dates_that_may_start_with_the_year_are_asked_about():
    cells = ["24-01-31", "24-02-05"]
    assert read(when=cells).blocked == {"when"}
    assert read(when=cells, answers={"short date order": "year"}).frame["when"][0] == pd.Timestamp(
        "2024-01-31"
    )
    assert read(when=["31-01-24", "05-02-24"]).questions == ()


def test_the_century_is_told_and_can_be_changed():
    assert "1940 to 2039" in read(born=["13/03/35"]).notices[0]
    assert read(born=["13/03/35"], answers={"century": "1900"}).frame["born"][0].year == 1935


@pytest.mark.parametrize("cells", [["2009-10", "2010-11"], ["Mar-24", "Apr-24"], ["9:30 AM", "2:00 PM"]])
def test_what_names_no_single_day_stays_text(cells):
    assert read(when=cells).frame["when"].tolist() == cells


def test_dates_become_days_since_the_first():
    dates = pd.Series(pd.to_datetime(["2024-03-01 12:00", None, "2024-02-28 06:00"]))
    days, unit = date_numbers(dates)
    np.testing.assert_array_equal(days, [2.5, np.nan, 0.25])
    assert unit == "days since 2024-02-28"
    assert date_numbers(dates, since=pd.Timestamp("2024-03-01"))[0][0] == 0.5
