"""From wide to long and back. All tables are made up."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bfa_core import InputError, long_step_for
from bfa_core.intake import AsNumber, KeepRange, RenameColumn, ToLong, ToWide, prepare
from bfa_core.models.units import plain_units
from bfa_core.work.dataset import Dataset
from bfa_core.work.workspace import Workspace
from tests.support import quick

WIDE = pd.DataFrame({"arm": list("aabb"), "pre": [1, 2, 3, 4], "post": [5, np.nan, 7, 8]})
CSV = b"Subject,age,pre,post\n" + b"".join(b"S%d,%d,%d,%d\n" % (n, 20 + n, n, 2 * n) for n in range(9))


def after(frame, *steps):
    return prepare(frame, steps).frame


@pytest.mark.parametrize(
    ("columns", "value", "factors"),
    [
        ("pre,post", "Value", {"Time": "pre,post"}),
        ("bpBefore,bpAfter", "bp", {"Time": "Before,After"}),
        ("rt_easy_left,rt_easy_right,rt_hard_left", "rt", {"Condition": "easy,hard", "Side": "left,right"}),
        ("Week 1,Week 2,Week 10", "Value", {"Week": "1,2,10"}),
        ("mood_T2,mood_T1", "mood", {"Time": "2,1"}),
        ("score.1,score.3", "score", {"Occasion": "1,3"}),
        ("dose 0.5,dose 1", "Value", {"dose": "0.5,1"}),
        ("week-1,week-2", "Value", {"week": "1,2"}),
        ("t-1,t0,t1", "Value", {"Time": "-1,0,1"}),
        ("very_easy,quite_hard", "Value", {"Condition": "very easy,quite hard"}),
        ("bp base,bp follow up", "bp", {"Time": "base,follow up"}),
        ("a_x,a_y,b_x,b_y", "Value", {"Condition": "a,b", "Condition 2": "x,y"}),
        ("score,score.1", "Value", {"Condition": "score,score.1"}),
        ("+,−", "Value", {"Condition": "+,−"}),
    ],
)
def test_factors_are_read_from_the_names(columns, value, factors):
    frame = pd.DataFrame(1.0, index=range(3), columns=columns.split(","))
    step = long_step_for(frame, frame.columns)
    long = after(frame, step)
    assert step.value == value
    assert {name: ",".join(long[name].cat.categories) for name in step.factors} == factors


def test_each_value_keeps_its_unit_and_level():
    long = after(WIDE, long_step_for(WIDE, ["pre", "post"]))
    assert long.iloc[4:6].to_numpy().tolist() == [[3, "b", "pre", 3], [3, "b", "post", 7]]
    assert long["Value"].isna().tolist().index(True) == 3


def test_numbered_levels_can_become_amounts():
    frame = pd.DataFrame(1.0, index=range(3), columns=["a_week0", "a_week12", "b_week0", "b_week12"])
    step = long_step_for(frame, frame.columns)
    assert step.numeric_factors == ("week",)
    assert after(frame, step, AsNumber("week"))["week"].tolist()[:4] == [0, 12, 0, 12]


@pytest.mark.parametrize(
    ("others", "unit"),
    [
        ({}, "ID"),
        ({"participant": [7, 8, 9, 10]}, "participant"),
        ({"age": [7, 8, 9, 10]}, "ID"),
        ({"ID": [1, 1, 2, 2]}, "Individual ID"),
    ],
)
def test_analyses_find_the_unit(others, unit):
    frame = WIDE.assign(**others)
    step = long_step_for(frame, ["pre", "post"])
    assert [step.unit] == plain_units(after(frame, step)) == [unit]


@quick
@given(st.data(), st.lists(st.integers(2, 3), min_size=1, max_size=3), st.integers(3, 6), st.booleans())
def test_long_then_wide_returns_the_table(data, sizes, rows, are_labels):
    names = ["_".join(["rt", *cell]) for cell in product(*("zam"[:size] for size in sizes))]
    cell = st.sampled_from(["low", "high", None]) if are_labels else st.floats(allow_infinity=False)
    kind = pd.CategoricalDtype(["low", "high"]) if are_labels else float
    frame = pd.DataFrame({"subject": data.draw(st.permutations(range(rows))), "age": np.nan})
    for name in names:
        frame[name] = pd.Series(data.draw(st.lists(cell, min_size=rows, max_size=rows)), dtype=kind)
    step = long_step_for(frame, names)
    back = after(frame, step, ToWide(step.unit, step.factors, step.value))
    pd.testing.assert_frame_equal(back.reset_index(drop=True), frame)


def test_wide_tells_what_it_leaves_out():
    long = pd.DataFrame(
        {"id": [2, 1, 2, None], "t": [10, 2, 2, 2], "y": [1, 2, 3, 4], "rt": range(4), "age": [None, 5, 6, 7]}
    )
    wide = prepare(long, [ToWide("id", ("t",), "y")])
    expected = pd.DataFrame({"id": [2.0, 1], "age": [6.0, 5], "y_2": [3, 2], "y_10": [1, np.nan]})
    pd.testing.assert_frame_equal(wide.frame, expected)
    assert "1 row" in wide.notices[0]
    assert "“rt”" in wide.notices[1]


STACK = ToLong("ID", ("Time",), "y", ("pre", "post"), (("1",), ("2",)), makes_unit=True)


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([replace(STACK, columns=("pre", "arm"))], "“pre” holds numbers and “arm” holds labels"),
        ([replace(STACK, columns=("pre", "pre"))], "two or more different"),
        ([replace(STACK, levels=(("1",), ("1",)))], "same levels"),
        ([replace(STACK, levels=(("1",), ()))], "one level of every factor"),
        ([replace(STACK, value="arm")], "two columns would be named “arm”"),
        ([replace(STACK, makes_unit=False)], "no column “ID”"),
        ([STACK, ToWide("arm", ("Time",), "y")], "several rows where “arm” is “a” and “Time” is “1”"),
        ([STACK, ToWide("ID", ("ID",), "y")], "different columns"),
    ],
)
def test_what_cannot_be_reshaped_is_refused(steps, words):
    with pytest.raises(InputError, match=words):
        prepare(WIDE, steps)


def test_the_size_is_bounded():
    tall = pd.DataFrame({"pre": np.arange(1_000_001), "post": 0})
    with pytest.raises(InputError, match="2,000,002 rows"):
        prepare(tall, [STACK])
    with pytest.raises(InputError, match="6,001 columns"):
        prepare(tall[:6000].assign(y=1), [ToWide("post", ("pre",), "y")])


def test_a_label_names_the_same_row_whatever_was_filtered_before():
    data = Dataset.read("", CSV)
    long = data.with_steps((step := long_step_for(data.frame, ["pre", "post"]),))
    fewer = data.with_steps((KeepRange("age", 24, None), step))
    assert data.rows_id != long.rows_id == fewer.rows_id
    assert long.frame["Value"][fewer.frame.index].equals(fewer.frame["Value"])
    assert (long.roles, long.numbers, long.categories) == ({"Subject": "id"}, ["age", "Value"], ["Time"])


def test_an_open_question_follows_its_values():
    data = Dataset.read("", CSV.replace(b",8,16", b",-999,-999"))
    step = long_step_for(data.frame, ["pre", "post"])
    assert "post" not in data.usable
    assert "Value" not in data.with_steps((step,)).usable
    assert data.with_steps((step, ToWide("Subject", ("Time",), "Value"))).usable == ["Subject", "age"]


def test_undoing_a_rename_rewrites_a_later_reshaping():
    here = Workspace("", Dataset.read("", CSV))
    here.add_step(RenameColumn("Subject", "Person"))
    here.add_step(RenameColumn("pre", "before"))
    here.add_step(long_step_for(here.data.frame, ["before", "post"]))
    here.add_step(RenameColumn("Value", "y"))
    here.add_step(ToWide("Person", ("Time",), "y"))
    for position in (3, 1, 0):
        here.undo(position)
    assert list(here.data.frame.columns) == ["Subject", "age", "y_before", "y_post"]
