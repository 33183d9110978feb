"""Factorial designs and Bayes factors on the pages."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.export import reopening, saved
from bfa_core.fits.interval import Interval
from bfa_core.views.groups.terms import term_lines
from bfa_core.views.regression.comparison import loo_sentence
from tests.fits.test_factorial import crossed
from tests.pages.app_driver import App
from tests.support import ROOT, example

FILES = ROOT / "tests" / "pages" / "files"


def opened(name, page):
    return App().upload((FILES / name).read_bytes(), name).open(page)


def test_two_factors_from_a_raw_file():
    app = App().upload(example("ToothGrowth")).open("categorical").pick("Categories", ["supp", "dose"])
    assert next(iter(app.figures())) == "cell means"
    first, _, third = app.headline.split("\n\n")[:3]
    assert first.startswith("supp matters, averaged equally over dose (BF₁₀ = 58): mean len for supp = OJ")
    assert "was 3.7 higher than for VC" in first and first.endswith("20.7 against 16.9.")
    assert third.startswith("supp × dose may or may not matter (BF₁₀ = 2.7)")
    simple = app.table("Where")
    assert len(simple) == 9 and simple["Where"].tolist()[:3] == ["dose = 0.5", "dose = 1", "dose = 2"]
    report = app.set({"categorical.tab": "Report and code"}).download("Report")
    assert all(title in report for title in ("Simple effects", "Differences of differences", "Ultrawide"))

    app.pick("Interactions", [])
    assert "equally" not in app.text and "quieter groups count for more" in app.text
    assert "supp × dose" in app.click("Add the usual ones").headline
    app.step("Rename a column", Column="supp", New_name="form")
    assert "form × dose" in app.open("categorical").headline
    assert "supp × dose" in app.open("data").click("Undo").open("categorical").headline


def test_a_contrast_within_a_level_says_so_and_shows_only_its_rows():
    frame = pd.read_csv(FILES / "bp.csv").dropna(subset=["after", "before"])
    app = opened("bp.csv", "categorical").pick("Outcome", "after").pick("Categories", ["group", "sex"])
    app.pick("Covariates", ["before"]).pick("Within sex", "M")
    men = frame.query("sex == 'M'")["group"].value_counts()
    first, second = (men[app.widget(label).value] for label in ("First level", "Compared with"))
    assert "For sex = M, with before held fixed, mean after" in app.text
    assert f"with {first} and {second} on the two" in app.text
    assert len(app.figures()["group means over the data"]["data"][0]["text"]) == men.sum()
    app.pick("Interactions", [("group", "before")])
    assert "extrapolation" not in app.text
    assert "With before at 400" in app.pick("At before", 400.0).text and "an extrapolation" in app.text


def test_no_predictor_looks_spurious_beside_its_interaction():
    app = opened("cross.csv", "regression").pick("Outcome", "y").pick("Predictors", ["x", "g", "z"])
    app.pick("Interactions", [("x", "g")]).set({"regression.tab": "Compare models"})
    assert "spurious" not in app.text and "The slope of x can depend on g" in app.text
    assert "x is shown averaged equally over g" in app.text
    assert "an interaction of x with g" in app.headline and re.search(
        r"higher.*where g.*lower|lower.*where g.*higher", app.headline
    )
    assert "With x at its mean of" in app.pick("Plot against", "g").headline


def test_a_crossover_is_not_told_as_no_effect():
    frame = crossed(2, 2, rows=100)
    frame["y"] += (frame["a"].str[1] == frame["b"].str[1]) - frame.groupby(["a", "b"])["y"].transform("mean")
    fit = bfa.regress(frame, "y", ["a", "b"])
    first, _, both = term_lines(bfa.factorial(fit), fit.evidence()["log_bf"].to_dict(), Interval())
    assert first.startswith("a matters, in a way that depends on b. Averaged equally over b (BF₁₀ = 0.")
    assert both.startswith("a × b matters (")


def test_the_quadratic_engine_does_not_decide_a_comparison():
    frame = example("milk").dropna().assign(mass=lambda rows: np.log(rows["mass"]))
    models = [["neocortex.perc"], ["mass"], ["neocortex.perc", "mass"]]
    full, rough = (
        bfa.compare(frame, "kcal.per.g", models, "textbook", engine=one).table()
        for one in ("auto", "quadratic")
    )
    assert rough.index[0] == "neocortex.perc + mass" and not rough["unreliable_rows"].any()
    assert rough["elpd"].to_dict() == pytest.approx(full["elpd"].to_dict(), abs=0.3)


def test_a_lead_that_may_come_from_the_spread_says_so():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=200), "g": ["a", "b"] * 100, "y": rng.normal(0, [1, 4] * 100)})
    assert "each level of g its own spread" in loo_sentence(bfa.compare(frame, "y", [["x"], ["g"]]))


def test_a_file_of_version_2_keeps_its_interactions():
    app = opened("bp.csv", "categorical").pick("Outcome", "after").pick("Categories", ["group", "sex"])
    document, content = saved.load(reopening.to_file(app.workspace, "categorical"))

    def reopened(**settings):
        old = json.loads(json.dumps(saved.document(app.workspace, document.page))) | {"version": 2}
        old["settings"] |= settings
        return App().upload(saved.save(old, content), "old.bfa").open("categorical")

    plain = reopened()
    assert plain.widget("Interactions").value == [] and "Add the usual ones" in [
        one.label for one in plain.at.button
    ]
    stacked = reopened(**{"categorical.repeated": ["before"]})
    assert stacked.widget("Interactions").value == [("Time", "group"), ("Time", "sex")]


def test_paired_columns_have_the_paired_bayes_factor():
    # Student's sleep data, for which BayesFactor's ttestBF(paired = TRUE) gives 17.26.
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    app = App().upload(pd.DataFrame({"second": second, "first": first})).open("categorical")
    assert "BF₁₀ = 17, strong evidence for" in app.pick("Minus a paired column", "first").text
    assert "17 times as likely with a mean other than 0" in app.set({"categorical.tab": "Bayes factors"}).text
