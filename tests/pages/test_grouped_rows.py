"""Repeated rows are allowed for on every page, without being asked for."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bfa_core as bfa
from bfa_core.export import saved
from bfa_core.views.changes import Change
from tests.pages.app_driver import App
from tests.pages.test_second_thoughts import FILES, opened
from tests.support import example

GROUPED = "Rows are grouped by"


def trial(unit):
    """Simulated: twenty units in two arms, which differ by nothing."""
    rng = np.random.default_rng(2)
    names, own = [f"{one} hill" for one in "abcdefghijklmnopqrst"], rng.normal(size=20)
    rows = np.repeat(np.arange(20), 10)
    y = own[rows] + rng.normal(size=200)
    return pd.DataFrame({unit: np.array(names)[rows], "arm": np.array(["a", "b"])[rows % 2], "y": y.round(3)})


@pytest.mark.parametrize("page", ["regression", "categorical", "counterfactuals"])
def test_a_plain_unit_is_used_on_every_page_as_in_the_api(page):
    frame = trial("participant")
    app = App(page).upload(frame).set({"counterfactuals.dag": "arm -> y"})
    assert "200 rows from 20 units (participant)" in app.headline
    assert "Allows for: repeated rows per participant" in app.text
    assert "t test" not in app.text
    assert "20 units of participant" in app.set({f"{page}.tab": "Report and code"}).download("Report")
    if page == "categorical":
        expected = Change.of(bfa.regress(frame, "y", ["arm"]).contrast("arm", "a", "b"), bfa.Interval())
        assert expected.span in app.headline
    assert "n = 200" in app.pick(GROUPED, []).headline and "units" not in app.headline
    assert "By default they would be grouped by participant" in app.text
    assert "20 units" in app.click("Find these automatically").headline


@pytest.mark.parametrize(
    ("reply", "size"), [("Yes, rows", "200 rows from 20 units"), ("No, take", "n = 200")]
)
def test_a_possible_unit_is_asked_about_once_before_the_answer(reply, size):
    app = App("categorical").upload(trial("origin")).pick("Categories", ["arm"])
    assert "Does it name a person" in app.text
    assert "credible interval" not in app.text and not app.figures()
    assert size in app.click(reply).headline
    assert size in app.open("regression").pick("Predictors", ["arm"]).headline


def test_a_correlation_allows_for_units_or_asks_about_them():
    def frame(unit):
        return trial(unit).assign(
            x=lambda rows: rows["y"].sample(frac=1, random_state=0).to_numpy() + rows.index // 10
        )

    app = App().upload(frame("subject"))
    assert "200 rows from 20 units (subject)" in app.headline and "within units" in app.text
    for tab in app.each_view():
        assert "Something went wrong" not in app.errors, tab
    assert "20 units (origin)" in App().upload(frame("origin")).click("Yes, rows").headline


def test_two_series_are_correlated_by_their_changes_until_the_visitor_says_otherwise():
    walks = np.random.default_rng(0).normal(size=(80, 2)).cumsum(axis=0).round(2)
    app = App().upload(pd.DataFrame(walks, columns=["a", "b"]).assign(year=range(1940, 2020)))
    assert "change in a and change in b" in app.headline and "Allows for: the order of year" in app.text
    assert "between a and b" in app.pick("Rows follow one another in", "(none)").headline


@pytest.mark.parametrize("page", ["regression", "counterfactuals"])
def test_a_regression_on_series_allows_for_their_order_on_every_tab(page):
    walks = np.random.default_rng(0).normal(size=(80, 2)).cumsum(axis=0).round(2)
    frame = pd.DataFrame(walks, columns=["a", "b"]).assign(year=range(1940, 2020))
    app = App(page).upload(frame).set({"regression.predictors": ["b"], "counterfactuals.dag": "b -> a"})
    assert "Allows for: errors that are alike in neighbouring rows of year" in app.text
    if page == "regression":
        assert Change.of(bfa.regress(frame, "a", ["b"]).slope("b"), bfa.Interval()).span in app.headline
    for tab in app.each_view():
        assert not app.errors, tab
    assert "close in year" in app.download("Report")


def test_a_grouping_that_cannot_be_fitted_can_be_taken_back():
    app = App("regression").pick(GROUPED, ["Location"])
    assert "has only one row" in app.errors
    assert "n = 50" in app.pick(GROUPED, []).headline


def test_a_prediction_is_for_a_new_unit_or_a_known_one():
    app = App("regression").pick("Data in use", "sleepstudy.csv").set({"regression.tab": "Predict"})
    assert "from a new Subject" in app.text
    assert "The expected Reaction for Subject 309 is 21" in app.pick("Subject", "309").text


def test_before_and_after_by_group_is_compared_within_each_patient():
    frame = pd.read_csv(FILES / "bp.csv").dropna()
    app = opened("bp.csv", "categorical").pick("Outcome", "after").pick("Categories", ["sex"])
    app.pick("Also measured as", ["before"])
    assert "units (patient)" in app.headline and "between units" not in app.text
    changes = [(part["before"] - part["after"]).to_numpy() for _, part in frame.groupby("sex")]
    expected = stats.ttest_ind(*changes).confidence_interval()
    told = app.text.split("the first of these minus the second is ")[1].split("interval: ")[1].split(")")[0]
    assert [float(end.replace("−", "-")) for end in told.split(" to ")] == pytest.approx(expected, abs=0.4)
    for tab in app.each_view():
        assert not app.errors, tab
    assert "Stack “before” and “after”" in app.download("Report")


def test_adding_a_group_keeps_the_pairing():
    app = opened("bp.csv", "categorical").pick("Outcome", "after").pick("Categories", [])
    app.pick("Minus a paired column", "before").pick("Categories", ["sex"])
    assert "Mean after minus before for sex = F" in app.headline


def test_a_file_from_before_multilevel_models_keeps_its_model_and_says_so():
    content = example("sleepstudy")[["Subject", "Days", "Reaction"]].to_csv(index=False).encode()
    document = vars(saved.load(App().upload(content).download("Save analysis"))[0])
    old = document | {
        "version": 1,
        "reading": {},
        "settings": {"regression.y": "Reaction"},
        "page": "regression",
    }
    app = App().upload(saved.save(old, content), "old.bfa").open("regression")
    assert app.widget("Predictors").value == ["Subject", "Days"]
    assert "By default they would be grouped by Subject" in app.pick("Predictors", ["Days"]).text
    assert "n = 180." in app.headline


def test_the_prior_slider_reweights_a_grouped_fit_and_says_so():
    frame = trial("participant").assign(dose=np.tile(np.arange(10), 20))
    app = App("regression").upload(frame).pick("Outcome", "y").pick("Predictors", ["dose"])
    app.set({"regression.tab": "Diagnostics"})
    assert "reweighted" not in app.text
    assert "reweighted" in app.set({"regression.beta_sd": 0.5}).text
