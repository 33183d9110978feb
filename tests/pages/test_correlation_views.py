import json

import numpy as np
import pandas as pd
import pytest

from bfa_core.ui import long_work
from tests.pages.app_driver import App
from tests.support import ROOT

VIEWS = {
    "Bayes factor": "times as likely",
    "Equivalence": "The probability that ρ lies from −0.1 to 0.1",
    "Sensitivity": "priors, the estimate runs from",
    "Sequence": "rows there is",
    "Influential rows": "Click a point",
    "Matrix": "Click a cell",
}


def open_tab(app, name):
    return app.set({"correlation.tab": name})


@pytest.mark.parametrize(
    "content",
    [
        "digit_ratio_simulated.csv",
        pd.DataFrame({"<b>x": [0] * 8 + [1, 7], "$y$": [0] * 8 + [2, 5]}),
        pd.DataFrame({"x": [1, 2, 4], "y": [3, 1, 8]}),
        pd.read_csv(ROOT / "tests/pages/files/mixed.csv"),
        pd.DataFrame({"x": ["Low", "High", "Medium", "Low"] * 9, "y": ["Never", "Often", "Often"] * 12}),
    ],
    ids=["groups", "ties", "three rows", "ranks", "words"],
)
def test_every_view_draws(content):
    app = App().pick("Data in use", content) if isinstance(content, str) else App().upload(content)
    for tab, expected in VIEWS.items():
        assert expected in open_tab(app, tab).text
        assert not app.errors
        assert "<b>x" not in str(app.figures())


def test_views_follow_the_alternative_the_prior_and_the_range():
    app = open_tab(App(), "Bayes factor")
    assert "extreme evidence for ρ ≠ 0" in app.text
    assert "evidence for ρ = 0 over ρ > 0" in app.pick("Compare ρ = 0 with", "positive").text
    factor = app.set({"correlation.a": 8, "correlation.b": 2}).table("BF₀₁")["BF₁₀"][1]
    assert (
        open_tab(app, "Sensitivity").table("Prior").set_index("Prior")["BF₁₀"]["Beta(8, 2), yours"] == factor
    )
    assert open_tab(app, "Sequence").table("First rows")["BF₁₀"].iloc[-1] == factor
    assert "lower end" in open_tab(app, "Equivalence").pick("Range from", 0.5).errors


def test_exclusions_are_visible_reversible_and_belong_to_their_pair():
    app = open_tab(App(), "Influential rows")
    before = app.text
    app.pick("Excluded rows", [0, 12])
    assert "2 rows are excluded by choice: Alabama (row 1) and Idaho (row 13)." in app.text
    assert "48 of 50 rows were used; 2 were excluded by choice." in app.text
    assert "With nothing excluded it is −0.64" in app.text
    assert app.click("Put back").text == before
    app.pick("Excluded rows", [12]).pick("First column (x)", "Marriage")
    assert "All 50 rows were used" in app.text
    assert "not used just now:** 1 excluded row for “MedianAgeMarriage” and “Divorce”" in app.text
    assert "49 of 50 rows" in app.pick("First column (x)", "MedianAgeMarriage").text


def test_excluding_too_much_can_be_undone():
    app = open_tab(App(), "Influential rows").pick("Excluded rows", list(range(48)))
    assert "Put some back" in app.errors
    assert "n = 50" in app.click("Put back").text


@pytest.mark.parametrize("stale", [None, "gone", 7.5, [999, "gone", [1], True]])
def test_stale_settings_give_way(stale):
    keys = ["excluded", "excluded_for", "alternative", "range_low", "range_high", "given", "deletion"]
    app = App(
        query={"example": "WaffleDivorce.csv"} | {f"correlation.{key}": json.dumps(stale) for key in keys}
    )
    for tab in ("Bayes factor", "Equivalence", "Influential rows", "Matrix"):
        assert VIEWS[tab] in open_tab(app, tab).text
    assert "All 50 rows were used" in app.text


def test_the_matrix_is_there_when_the_pair_cannot_be_fitted():
    a, b, c = np.random.default_rng(0).standard_normal((3, 40)).round(2)
    app = App().upload(pd.DataFrame({"a": a, "twice": 2 * a, "b": a + b, "c": np.where(c > 1, np.nan, c)}))
    assert "determines the other" in app.pick("Second column (y)", "twice").errors
    assert app.table("First")["Model"].tolist() == ["not fitted"] + 5 * ["robust"]
    assert app.table("First")["n"].nunique() == 2
    assert app.pick("Missing values", "listwise").table("First")["n"].nunique() == 1
    assert "Adjusted for c," in app.pick("Adjust for", ["c"]).text
    assert len(app.table("Median partial ρ")) == 3
    assert "at least two columns" in app.pick("Columns", ["a"]).text


@pytest.mark.parametrize("tab", ["Bayes factor", "Sensitivity", "Sequence", "Influential rows", "Matrix"])
def test_cancelling_a_tab_keeps_the_answer_and_offers_to_start_again(tab, monkeypatch):
    app = App()
    # As if all work were slow, and Cancel were pressed during it.
    monkeypatch.setattr(long_work, "QUIET_SECONDS", 0)
    app.workspace.settings.restore({"correlation.tab": tab})
    app.click("Cancel")
    assert "Cancelled" in app.text and "Divorce is −0.64" in app.text
    app.click("Start again")
    assert "Cancelled" not in app.text
