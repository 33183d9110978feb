"""The numbers of a Table 1."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from tests.support import ROOT

STATISTICS = ["mean", "sd", "min", "q1", "median", "q3", "max"]


def summaries(table):
    return table[table["level"].isna()].set_index("column")


def test_numbers_by_group_are_those_of_r():
    expected = pd.read_csv(ROOT / "tests/reference/descriptives.csv", index_col=["column", "group"])
    found = bfa.describe(pd.read_csv(ROOT / "data/penguins.csv"), by="sex").set_index(["column", "group"])
    found = found[found["kind"] == "number"].loc[expected.index, expected.columns]
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_a_frequency_table_gives_the_published_counts():
    found = bfa.describe(pd.read_csv(ROOT / "data/Titanic.csv"), "Survived", counts="Freq")
    crew = found[found["level"] == "Crew"].set_index("group")
    assert crew["count"].to_dict() == {"No": 673, "Yes": 212}
    assert crew.loc["Yes", "percent"] == pytest.approx(100 * 212 / 711)
    assert "Freq" not in set(found["column"])


@pytest.mark.parametrize("seed", range(8))
def test_counts_are_as_if_each_case_had_a_row_and_groups_add_up(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(6, 60)
    frame = pd.DataFrame(
        {
            "x": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n).round(1)),
            "flag": rng.integers(2, size=n),
            "word": rng.choice(["a", "b", None], n),
            "g": rng.choice(["p", "(missing)", None], n),
            "w": rng.integers(5, size=n),
        }
    )
    cases = frame.loc[frame.index.repeat(frame["w"])].drop(columns="w")
    found = bfa.describe(frame, "g", counts="w")
    pd.testing.assert_frame_equal(found, bfa.describe(cases, "g"))
    assert (summaries(found)[["n", "missing"]].sum(axis=1).groupby("column").sum() == len(cases)).all()
    whole = summaries(bfa.describe(frame, counts="w")).loc["x", STATISTICS]
    np.testing.assert_allclose(whole.astype(float), cases["x"].describe().iloc[1:], atol=1e-12)


def test_each_kind_of_column():
    frame = pd.DataFrame(
        {
            "id": range(101, 113),
            "name": list("abcdefghijkl"),
            "smoker": [0, 1, 1] * 4,
            "liking": ["Agree", "Strongly disagree", "Disagree"] * 4,
            "when": pd.date_range("1970-01-02", periods=12),
            "empty": np.nan,
            "ratio": [np.inf, np.nan, *range(10)],
            "huge": np.arange(12) * 1e307,
        }
    )
    found = bfa.describe(frame)
    own, levels = summaries(found), found.dropna(subset="level").groupby("column")
    assert list(own["kind"]) == ["id", "id", "code", "category", "date", "number", "number", "number"]
    assert own.loc[["id", "name", "empty"], STATISTICS].isna().all(axis=None)
    assert own.loc["smoker", "mean"] == pytest.approx(2 / 3)
    assert list(levels.get_group("smoker")["count"]) == [4, 8]
    assert list(levels.get_group("liking")["level"]) == ["Strongly disagree", "Disagree", "Agree"]
    assert own.loc["when", "median"] == 6.5
    assert list(own.loc["empty", ["n", "missing"]]) == [0, 12]
    assert list(own.loc["ratio", ["n", "missing", "infinite", "mean"]]) == [10, 1, 1, 4.5]
    assert own.loc["huge", "sd"] == pytest.approx(np.sqrt(13) * 1e307)
    assert bfa.describe(frame, columns=["smoker"], categorical=[])["level"].isna().all()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"by": "z"}, "no column"),
        ({"by": "x"}, "limit"),
        ({"columns": 3}, "list"),
        ({"counts": "x"}, "whole"),
    ],
)
def test_what_cannot_be_described_is_refused(arguments, named):
    with pytest.raises(bfa.InputError, match=named):
        bfa.describe(pd.DataFrame({"x": np.arange(300) / 2, "y": 1}), **arguments)
