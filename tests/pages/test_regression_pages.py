"""The Multiple Regression and Categorical pages."""

import json

import numpy as np
import pandas as pd
import pytest

from bfa_core.work.examples import EXAMPLES
from tests.fits.test_families import simulated
from tests.pages.app_driver import App
from tests.support import reference

CASES = {case["model"]: case["parameters"] for case in reference("regression")}


# What shows that a tab has drawn: one of these charts or phrases, and this many tables of its own.
TABS = {
    "Results table": ({None}, {1, 2}),
    "Coefficients": ({"coefficients"}, {1}),
    "Bayes factors": ({"Bayes factors by the prior's width"}, {1}),
    "Compare models": ({"coefficients across models"}, {2}),
    "Predictor residuals": ({"predictor residuals, step 1", "These plots need"}, {0}),
    "Model checks": ({"predicted against observed", "predictive density check"}, {1}),
    "Units": ({"each unit's mean, raw and pooled"}, {2}),
    "Predict": ({"% "}, {0}),
    "Model and priors": ({"$y"}, {0}),
    "Means and contrasts": ({None}, {2}),
    "Centres and contrasts": ({None}, {2}),
    "Probabilities": ({None}, {1, 2}),
    "Individuals": ({"s against individuals"}, {0}),
    "Index or indicator": ({"indicator coding"}, {0}),
    "Direct and indirect": ({"total, direct and indirect effect"}, {1}),
    "For whom": ({"the effect by group", "one effect for every"}, {0, 1}),
    "Mediators": ({"mediator 1"}, {0}),
    "Trust": ({"hidden confounder"}, {0, 1, 2}),
    "One row": ({" been", "A single row"}, {0}),
    "Test the DAG": ({"independenc"}, {0, 1}),
    "Rival DAG": ({"rival"}, {0, 1}),
    "What to adjust for": ({"total effect"}, {0}),
    "Fork, pipe, collider": ({"estimates with and without Z"}, {0}),
    "Equations": ({"predictive density check"}, {1}),
    "Missing values": ({"have missing values"}, {0, 1, 2}),
    "Cells": ({None}, {1}),
    "Bayes factor": ({"chi-squared"}, {1}),
    "Diagnostics": ({"The seed was"}, {0}),
    "Report and code": ({"It needs only PyMC"}, {0}),
}


def assert_draws(app, page, label):
    if app.workspace.settings.to_json().get(f"{page}.tab") != label:
        app.set({f"{page}.tab": label})
    tab = next(one for one in app.at.tabs if one.children)
    assert label in (tab.label, *(one.value for one in tab.get("button_group")))
    charts = [json.loads(one.proto.json or "{}").get("description", "") for one in tab.get("bidi_component")]
    shown = " ".join([*charts, *(one.value for kind in ("markdown", "info") for one in tab.get(kind))])
    signs, tables = TABS[label]
    assert any(sign is None or sign in shown for sign in signs), (label, shown)
    assert len(app.tables(tab)) in tables, label
    assert not app.errors


def opened(title, page):
    return App("data").set({"data.tab": "Examples"}).click(title).open(page)


@pytest.mark.parametrize("page", ["regression", "categorical", "counterfactuals"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_every_tab_draws_for_every_example(name, page):
    app = App(page).pick("Data in use", name)
    for tab in app.each_view():
        assert_draws(app, page, tab)


@pytest.mark.parametrize(
    ("model", "title", "page", "predictors"),
    [
        ("m5.3", "m5.3)", "regression", ["Marriage", "MedianAgeMarriage"]),
        ("m5.5", "m5.7", "regression", ["z(neocortex)"]),
        ("m5.6", "m5.7", "regression", ["z(log mass)"]),
        ("m5.7", "m5.7", "regression", ["z(neocortex)", "z(log mass)"]),
        ("m5.8", "m5.8", "categorical", None),
        ("m5.10", "m5.10", "categorical", None),
    ],
)
def test_the_chapters_tables_can_be_reached(model, title, page, predictors):
    app = opened(title, page).pick("Engine", "quadratic").set({f"{page}.tab": "Coefficients"})
    table = (app.pick("Predictors", predictors) if predictors else app).table("Parameter")
    found = table[["Mean", "SD"]].replace("−", "-", regex=True).to_numpy(dtype=float)
    expected = np.array([one["quadratic"] for one in CASES[model].values()])
    assert (np.abs(found - expected) < 0.01 * expected[:, 1:]).all()


def test_a_driving_prior_is_named_and_weak_ones_are_offered():
    app = opened("m5.7", "regression")
    assert "prior is driving" in app.text
    assert ["Use weak priors"] in [one["options"] for one in app.sent("chosen")]
    assert "prior is driving" not in app.set({"regression.preset": "weak"}).text


def test_a_prior_can_be_set_in_own_units_and_reset():
    app = App("regression").set({"regression.tab": "Model and priors"})
    before = app.text
    app.pick("Change the prior of", "beta[Marriage]").pick("In the columns' own units", True)
    app.widget("Mean").set_value(5.0)
    app.widget("SD").set_value(0.01)
    assert "Divorce was 4.99" in app.click("Set this prior").text
    assert app.click("Reset").text == before


def test_a_pinned_model_stays_in_the_comparison():
    app = App("regression").set({"regression.tab": "Compare models"}).click("Pin this model")
    assert "Marriage with Divorce looks spurious" in app.text
    models = app.pick("Predictors", ["South", "WaffleHouses"]).table("ELPD ± SE")["Model"]
    assert (len(models), models[0]) == (4, "4: MedianAgeMarriage + Marriage")


def test_the_worst_row_is_named_and_a_typed_prediction_is_marked():
    app = App("regression").set({"regression.tab": "Model checks"})
    assert app.table("Worst predicted")["Worst predicted"][0] == "Idaho (row 13)"
    assert "extrapolation" not in app.set({"regression.tab": "Predict"}).text
    assert "extrapolation" in app.pick("Marriage", 50.0).text


def test_the_kinds_of_contrast():
    app = opened("m5.9", "categorical")
    assert len(app.table("Contrast")) == 6
    assert len(app.pick("Contrast", "reference").table("Contrast")) == 3
    app.pick("Contrast", "sets").pick("First levels", ["New World Monkey", "Old World Monkey"])
    row = app.pick("Negligible if within ±", 0.01).table("Contrast").iloc[0]
    assert row["Contrast"] == "(New World Monkey, Old World Monkey) − (Ape, Strepsirrhine)"
    assert row["Within ±0.01"] in ("< 0.001", "0.001", "0.002")
    assert "at least one level" in app.pick("First levels", []).errors


def test_the_height_example_shows_the_cost_of_an_indicator():
    app = opened("m5.8", "categorical").set({"categorical.tab": "Index or indicator"})
    assert "was 7.7 lower than for male = 1 (89% credible" in app.text
    assert "SD 22.4 against 20" in app.text


def test_marginal_means_say_what_was_averaged_over():
    app = opened("Body mass by species", "categorical").pick("Covariates", ["flipper_length_mm"])
    assert "averaged equally over the levels of sex, with flipper_length_mm at 201" in app.text


def test_200_levels_stay_readable():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"y": rng.normal(size=2001), "g": [f"g{i % 200}" for i in range(2000)] + ["alone"]})
    app = App("categorical").upload(frame).pick("Categories", ["g"]).pick("Contrast", "reference")
    assert "Only one row has g = alone" in app.text
    assert len(app.table("Contrast")) == 200
    assert app.figures()["group means over the data"]["layout"]["height"] > 201 * 18


@pytest.mark.parametrize("family", ["robust", "binary", "count"])
@pytest.mark.parametrize("page", ["regression", "categorical", "counterfactuals"])
def test_every_tab_and_the_report_work_in_every_family(page, family):

    app = App(page).upload(simulated(family, 80, 0))
    chosen = {"regression.y": "y", "regression.predictors": ["x", "g"], "categorical.y": "y"}
    chosen |= {"categorical.categories": ["g"], "counterfactuals.dag": "g -> x -> y; g -> y"}
    # A two-valued outcome starts on the binary family by itself.
    app.set(chosen if family == "binary" else chosen | {"column.family.y": family})
    for tab in app.each_view():
        assert_draws(app, page, tab)
    assert {"robust": "Student t", "binary": "binomial", "count": "negative binomial"}[
        family
    ] in app.download("Report")


def test_one_sample_and_paired_columns():
    app = App("categorical").upload(
        pd.DataFrame(
            {
                "after": [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
                "before": [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2],
            }
        )
    )
    assert "t test: t = 3.680, df = 9" in app.text
    assert "t = 4.062, df = 9, p = 0.0028" in app.pick("Minus a paired column", "before").text
    assert "Typically, after was 1.4 higher than before" in app.pick("Family", "robust").text
    assert "t = 4.062" in app.set({"categorical.tab": "Report and code"}).download("Report")


def test_a_table_of_totals_gives_proportions_with_their_test():
    app = App("categorical").upload("arm,cured,treated\ndrug,30,50\nplacebo,18,50\n").pick("Outcome", "cured")
    app.pick("Family", "binary")
    assert "Probability of" not in [one.label for one in app.at.selectbox]
    app.pick("Out of (trials)", "treated")
    assert "The odds ratio is 2.6" in app.text
    assert "Fisher's exact test: p = 0.0272" in app.text


def test_three_labels_are_an_unordered_outcome():
    app = App("regression").pick("Data in use", "penguins.csv").pick("Outcome", "island")
    assert "island = Torgersen" in app.headline
    assert "island = Dream" in app.pick("Probability of", "Dream").headline
    assert "needs the ordinal or unordered family" in app.pick("Family", "normal").errors


def test_a_columns_family_holds_on_every_page():
    app = App("regression").pick("Family", "robust")
    assert app.open("categorical").widget("Family").value == "robust"
    assert app.open("counterfactuals").widget("Family of Divorce").value == "robust"


def test_the_textbooks_priors_on_unstandardised_columns_are_said_to_drive_the_result():
    assert "prior is driving" in App("regression").set({"regression.standardize": False}).text
