"""Sentences and pictures that once misled, on the files that showed it."""

import re

import numpy as np
import pandas as pd
import pytest

from bfa_core.work.declared import MARGIN
from tests.pages.app_driver import App
from tests.pages.reading import intervals
from tests.pages.test_second_thoughts import FILES

RNG = np.random.default_rng


def on(page, data, settings):
    return App("data").upload(data).set(settings).open(page)


def test_a_count_is_predicted_for_an_exposure_that_can_be_typed():
    trial = pd.read_csv(FILES / "trial.csv")
    asked = {"regression.y": "falls", "regression.predictors": ["arm"], "column.family.falls": "count"}
    app = on("regression", trial, asked | {"regression.tab": "Predict"}).pick("Per (exposure)", "days")
    text = app.pick("days, as exposure", 1000.0).text.split("With days = 1,000")[1]
    falls, days = trial.query("arm == 'drug'")[["falls", "days"]].sum()
    (low, high), *_ = intervals(text)
    least, most = map(int, re.search(r"would have from (\d+) to (\d+),", text).groups())
    assert least < low < 1000 * falls / days < high < most < 15


def test_a_probability_has_its_observed_shares_and_no_range_beyond_its_own():
    asked = {"categorical.y": "relapse", "categorical.categories": ["arm"], MARGIN.of("relapse").name: 5}
    app = on("categorical", pd.read_csv(FILES / "trial.csv"), asked)
    assert "within ±" not in app.headline and "Kept, but not used" in app.text
    seen = pd.read_csv(FILES / "trial.csv").groupby("arm")["relapse"].agg(lambda one: (one == "yes").mean())
    assert app.figures()["group probabilities over the data"]["data"][0]["x"] == pytest.approx(seen.tolist())
    assert "within ±0.05 is 0.0" in app.pick("Negligible if within ±", 0.05).headline


def test_at_a_sharp_threshold_no_rows_are_said_to_overlap():
    score, noise = RNG(0).normal(size=(2, 600))
    frame = pd.DataFrame({"score": score, "t": 1 * (score > 0), "y": score + 2 * (score > 0) + noise})
    dag = "dag { t [exposure]; y [outcome]; score -> t -> y; score -> y }"
    app = on("counterfactuals", frame, {"counterfactuals.dag": dag, "counterfactuals.tab": "Trust"})
    assert (
        app.headline.startswith("A threshold in score decides t") and "nearest the threshold" in app.headline
    )
    assert not re.search("that overlap|do overlap|For t:", app.text + str(app.table("For")))
    ((low, high),) = intervals(app.headline)
    assert low < 2 < high


def test_a_what_if_starts_from_doses_that_occur_and_gives_true_reasons():
    rng = RNG(0)
    frame = pd.DataFrame({"dose": rng.choice([0, 2.5, 5, 10], 120), "U": rng.normal(size=120)})
    frame["m"] = rng.gamma(2, 1 + frame["dose"])
    frame["y"] = frame["m"] + frame["U"] + rng.normal(size=120)
    dag = "dag { dose [exposure]; y [outcome]; dose -> m -> y; U -> y }"
    app = on("counterfactuals", frame, {"counterfactuals.dag": dag, "column.family.m": "count"})
    assert {app.widget(end).value for end in ("From", "To")} < {0, 2.5, 5, 10}
    assert "Are they codes?" in app.text and "counts are whole numbers" in app.text
    assert not any(node["latent"] for node in app.canvas["graph"]["nodes"])


def test_two_ratings_hide_no_rows():
    frame = pd.DataFrame(RNG(0).integers(1, 6, (300, 2)), columns=["x", "y"])
    app = on("regression", frame, {"regression.y": "y", "regression.predictors": ["x"]})
    dots = app.figures()["the fitted line"]["data"][-1]
    assert len(dots["x"]) == 25 and sum(int(one.split()[0]) for one in dots["text"]) == 300


@pytest.mark.thorough
@pytest.mark.slow
def test_a_thousand_levels_are_not_all_drawn():
    frame = pd.DataFrame({"y": RNG(0).normal(size=3000), "g": [f"g{i % 990}" for i in range(3000)]})
    asked = {"categorical.y": "y", "categorical.categories": ["g"], "categorical.kind": "reference"}
    app = on("categorical", frame, asked)
    del (figures := app.figures())["prior widths"]
    assert figures
    for figure in figures.values():
        assert (
            len(figure["layout"]["yaxis"]["ticktext"]) == 60 and " of 9" in figure["layout"]["title"]["text"]
        )
    assert len(app.table("Contrast")) == 989


def test_the_result_has_the_centre_and_terms_of_art_stay_in_the_tabs():
    app = App("regression").set({"regression.preset": "weak"})
    assert list(app.figures()) == ["the fitted line", "prior widths"]
    assert "what the prior expects" in app.set({"regression.tab": "Model and priors"}).figures()
    assert "lines from the prior" in app.set({"regression.preset": "textbook"}).figures()
    app.pick("Predictors", ["Marriage", "MedianAgeMarriage", "South", "WaffleHouses"])
    assert "each predictor's effect" in app.figures() and "\n" not in app.headline
    assert "increase of 1 in Marriage" in app.pick("Plot against", "Marriage").headline
    assert "each predictor's effect" in app.pick("Plot against", "(all predictors)").figures()
    for page in ("correlation", "regression", "categorical", "counterfactuals"):
        main = app.open(page).at.main
        in_tabs = {id(one) for tab in main.tabs for one in (*tab.markdown, *tab.caption)}
        said = " ".join(one.value for one in (*main.markdown, *main.caption) if id(one) not in in_tabs)
        assert not re.search(r"HDI|Engine|sampling|alpha|mu\\_", said), page
