"""The columns that pages start on. The tables are simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfa_core.work import question
from bfa_core.work.cases import ONE_CASE_EACH
from bfa_core.work.dataset import Dataset
from bfa_core.work.first_question import FirstQuestion
from bfa_core.work.setting import Settings
from tests.support import ROOT, quick

N = 300
rng = np.random.default_rng(0)
SENSIBLE = {
    "height": rng.normal(170, 9, N).round(1),
    "weight": rng.normal(70, 9, N).round(1),
    "diet": rng.choice(["mixed", "vegan"], N),
}
NO_MEASUREMENTS = {
    "X": np.sort(rng.choice(9000, N, replace=False)),
    "Unnamed: 0": rng.permutation(N),
    "rownames": rng.choice(9000, N, replace=False),
    "lfd": np.arange(101, 101 + N),
    "shuffled": rng.permutation(N) + 1,
    "pupilNR": rng.integers(1000, 9000, N),
    "contact": rng.integers(7_000_000_000, 8_000_000_000, N),
    "mare": np.repeat(np.arange(1, 31), 10),
    "postcode": rng.integers(10000, 99999, N),
    "ZIP Code": rng.choice([10115, 20095, 80331], N),
    "version": np.full(N, 3),
    "form": np.full(N, "long"),
    "sampling_weight": rng.uniform(100, 900, N),
    "wt": rng.gamma(20, 1 / 20, N),
    "latitude": rng.uniform(40, 50, N),
    "comment": [f"I would say that {one} is enough" for one in rng.integers(0, 2000, N)],
    "town": [f"{a}{b}ville" for a, b in rng.choice(list("bcdfghklm"), (N, 2))],
    "rarely": np.where(np.arange(N) % 50, np.nan, rng.normal(size=N)),
}
TIMES = {
    "Year": rng.integers(1990, 2020, N),
    "built": rng.integers(1900, 2020, N),
    "month": rng.integers(1, 13, N),
    "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, N), "D"),
}


def first_of(columns, stored=None):
    data, known = Dataset.read("t.csv", pd.DataFrame(columns).to_csv(index=False).encode()), Settings()
    assert not known.restore(stored or {})
    return FirstQuestion.of(data, known)


def chosen(first):
    groupings = [name for name in first.data.groupings if name != first.outcome]
    return (
        first.pair,
        first.outcome,
        first.predictors(first.outcome),
        first.categories(first.outcome, groupings),
    )


@pytest.mark.parametrize("name", NO_MEASUREMENTS)
def test_what_measures_nothing_is_passed_over(name):
    first = first_of({name: NO_MEASUREMENTS[name]} | SENSIBLE)
    assert chosen(first) == (("height", "weight"), "height", ["weight", "diet"], ["diet"])


@pytest.mark.parametrize("name", TIMES)
def test_a_time_may_predict_but_is_no_outcome(name):
    first = first_of({name: TIMES[name], "height": SENSIBLE["height"]})
    assert chosen(first)[:3] == ((name, "height"), "height", [name])


@settings(quick, max_examples=10)
@given(st.lists(st.sampled_from([*NO_MEASUREMENTS, *TIMES][1:]), min_size=2, max_size=6, unique=True))
def test_with_nothing_to_analyse_nothing_is_chosen(names):
    first = first_of({name: (NO_MEASUREMENTS | TIMES)[name] for name in names})
    assert (first.outcome, first.pair) == (None, (None, None))


def test_what_the_design_sets_is_x_and_no_outcome():
    first = first_of(
        {"conc": np.tile([1.5, 3, 6, 12, 24, 48], 50), "age": SENSIBLE["weight"], "uptake": rng.random(N)}
    )
    assert first.outcome == "uptake"
    assert first_of({"gain": rng.random(N), "dose": rng.random(N)}).pair == ("dose", "gain")


def test_a_short_list_of_doses_is_not_taken_for_row_numbers():
    assert first_of({"level": range(1, 9), "gain": [2, 1, 4, 3, 6, 5, 8, 7]}).pair == ("level", "gain")


def test_a_copy_in_other_units_is_no_predictor():
    assert chosen(first_of({"inches": SENSIBLE["height"] / 2.54} | SENSIBLE))[2] == ["weight", "diet"]


def test_a_frequency_table_waits_for_its_question():
    assert first_of(pd.read_csv(ROOT / "data" / "Titanic.csv")).outcome is None
    sprays = {"count": rng.poisson(9, N), "spray": SENSIBLE["diet"]}
    assert first_of(sprays).outcome is None
    assert first_of(sprays, {ONE_CASE_EACH.key: True}).outcome == "count"


def test_what_was_asked_on_start_comes_first():
    columns = SENSIBLE | {"pulse": rng.normal(70, 9, N), "smokes": rng.choice(["no", "yes"], N)}
    first = first_of(columns, {question.OUTCOME.key: "pulse", question.CAUSES.key: ["smokes", "weight"]})
    assert chosen(first) == (("weight", "pulse"), "pulse", ["smokes", "weight"], ["smokes"])
