"""Preparation steps and column profiles."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

from bfa_core.errors import InputError
from bfa_core.intake import (
    AsCategory,
    AsNumber,
    DeclareMissing,
    Derive,
    KeepComplete,
    KeepLevels,
    KeepRange,
    OrderLevels,
    RenameLevels,
    derived_name,
    prepare,
    profile,
)

NAN = np.nan
FRAME = pd.DataFrame(
    {
        "x": [4.0, 0.0, -1.0, NAN, 1.0],
        "site": [1, 10, 2, 2, 1],
        "g": pd.Categorical(["a", "b", "c", None, "a"]),
        "text": ["1,5", "2", "low", None, "3"],
    }
)
STEPS = [
    AsNumber("text"),
    AsCategory("site"),
    DeclareMissing("x", (-1,)),
    OrderLevels("g", ("c", "a")),
    RenameLevels("g", (("a", "b"),)),
    Derive("r", "sqrt", ("x",)),
    KeepRange("x", 0, None),
    KeepLevels("site", ("1",)),
    KeepComplete(("x", "g")),
]


def column_after(name, *steps):
    return prepare(FRAME, steps).frame[name]


def test_steps_apply_in_order_and_leave_the_original_alone():
    original = FRAME.copy()
    prepared = prepare(FRAME, STEPS)
    assert prepared.rows_after == (5, 5, 5, 5, 5, 5, 3, 2, 2)
    assert prepared.frame["r"].to_dict() == {0: 2, 4: 1}
    assert prepared.frame["g"].cat.categories.tolist() == ["b"]
    assert [step.is_filter for step in STEPS] == [False] * 6 + [True] * 3
    pd.testing.assert_frame_equal(FRAME, original)


@pytest.mark.parametrize("step", STEPS, ids=lambda step: type(step).__name__)
def test_a_step_survives_json(step):
    again = type(step)(**json.loads(json.dumps(dataclasses.asdict(step))))
    assert {again} == {step}
    assert "“" in again.describe()


def test_numbers_become_levels_in_numeric_order_and_back():
    assert column_after("site", AsCategory("site")).cat.categories.tolist() == ["1", "2", "10"]
    assert column_after("x", AsCategory("x")).cat.categories.tolist() == ["-1", "0", "1", "4"]
    np.testing.assert_array_equal(column_after("x", AsCategory("x"), AsNumber("x")), FRAME["x"])


def test_labels_that_are_no_numbers_are_reported():
    prepared = prepare(FRAME, [AsNumber("text")])
    np.testing.assert_array_equal(prepared.frame["text"], [1.5, 2, NAN, NAN, 3])
    assert "1 value" in prepared.notices[0]
    assert "low" in prepared.notices[0]


def test_a_rating_scale_is_numbered_by_the_order_of_its_levels():
    scores = column_after("g", OrderLevels("g", ("c", "a")), AsNumber("g", by_order=True))
    np.testing.assert_array_equal(scores, [2, 3, 1, NAN, 2])


def test_missing_codes_may_be_numbers_or_text():
    np.testing.assert_array_equal(column_after("x", DeclareMissing("x", ("-1", 4))), [NAN, 0, NAN, NAN, 1])
    assert column_after("g", DeclareMissing("g", ("a",))).cat.categories.tolist() == ["b", "c"]
    assert "77" in prepare(FRAME, [DeclareMissing("x", (77,))]).notices[0]


def test_renaming_swaps_and_merges():
    swapped = column_after("g", RenameLevels("g", (("a", "b"), ("b", "a"))))
    assert swapped.dropna().tolist() == ["b", "a", "c", "b"]
    assert column_after("g", RenameLevels("g", (("c", "a"),))).value_counts().to_dict() == {"a": 3, "b": 1}


@pytest.mark.parametrize(
    ("operation", "columns", "values", "notice"),
    [
        ("log", ["x"], [np.log(4), NAN, NAN, NAN, 0], "2 values at or below 0"),
        ("sqrt", ["x"], [2, 0, NAN, NAN, 1], "1 value below 0"),
        ("square", ["x"], [16, 0, 1, NAN, 1], None),
        ("zscore", ["x"], np.array([3, -1, -2, NAN, 0]) / np.sqrt(14 / 3), None),
        ("difference", ["x", "site"], [3, -10, -3, NAN, 0], None),
        ("ratio", ["site", "x"], [0.25, NAN, -2, NAN, 1], "1 value with a divisor of 0"),
    ],
)
def test_derived_columns(operation, columns, values, notice):
    name = derived_name(operation, columns)
    prepared = prepare(FRAME, [Derive(name, operation, columns)])
    np.testing.assert_allclose(prepared.frame[name], values, rtol=1e-14)
    assert [notice in message for message in prepared.notices] == ([True] if notice else [])


def test_a_zscore_uses_the_rows_at_its_step():
    assert column_after("z", KeepRange("x", -1, 1), Derive("z", "zscore", ("x",))).tolist() == [0, -1, 1]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (KeepRange("log(x)", 0, 1), "no column “log"),
        (KeepRange("x", 50, 60), "no rows"),
        (KeepRange("g", 0, 1), "not a number"),
        (AsNumber("g"), "none of its labels"),
        (OrderLevels("x", ("1",)), "category first"),
        (RenameLevels("g", (("a", " "),)), "blank"),
        (Derive("x", "log", ("x",)), "name"),
        (Derive("z", "zscore", ("site",)), "does not vary"),
    ],
)
def test_a_step_that_cannot_apply_is_named(step, cause):
    with pytest.raises(InputError, match=f"Step 2 .*{cause}"):
        prepare(FRAME, [KeepLevels("site", ("1",)), step])


def test_profile():
    frame = FRAME.assign(none=NAN, same=2.5, day=pd.Timestamp(2024, 3, 5), real=[0, 0.01, 0.55, 1.19, 1.2])
    assert profile(frame, {"site": "id"}).to_numpy().tolist() == [
        ["x", "number", 1, "-1 to 4", [1, 1, 1, 0, 0, 1]],
        ["site", "id", 0, "1 to 10", [2, 2, 0, 0, 0, 0, 0, 0, 0, 1]],
        ["g", "category", 1, "a, b and c", [2, 1, 1]],
        ["text", "text", 1, "1,5, 2, low, …", []],
        ["none", "number", 5, "", []],
        ["same", "number", 0, "2.5", [5]],
        ["day", "date", 0, "2024-03-05 to 2024-03-05", []],
        ["real", "number", 0, "0 to 1.2", [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 2]],
    ]
