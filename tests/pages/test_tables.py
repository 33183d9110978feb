"""Frequency tables, from the question about their counts to the report."""

import pandas as pd
import pytest

from bfa_core.export import saved
from tests.pages.app_driver import App
from tests.support import ROOT

pytestmark = pytest.mark.slow
TITANIC = pd.read_csv(ROOT / "data" / "Titanic.csv")
BY_SEX = {"categorical.y": "Survived", "categorical.categories": ["Sex"]}


def test_counts_are_asked_about_used_and_can_be_changed():
    app = App("categorical").upload(TITANIC).set(BY_SEX)
    assert "Does “Freq” say how many" in app.text
    assert "odds" not in app.text
    app.click("Yes, Freq counts the cases")
    assert "2,201 cases" in app.text
    assert "odds ratio of 10.1" in app.pick("Show as", "table").text
    assert "Gunel and Dickey" in str(app.set({"categorical.tab": "Report and code"}).download("Report"))
    steps = app.workspace.data.steps
    assert saved.steps_from_json(saved.steps_to_json(steps)) == steps

    app.open("data").pick("Each row stands for", "")
    assert len(app.workspace.data.frame) == 32
    assert "Does “Freq”" not in app.text
    app.pick("Each row stands for", "Freq").set({"data.tab": "Prepare"}).click("Undo")
    assert "Does “Freq”" in app.text


def test_too_many_cases_for_a_model_still_make_a_table():
    app = App("categorical").upload(TITANIC.assign(Freq=TITANIC["Freq"] * 10**6)).set(BY_SEX)
    assert "in 2,201,000,000 cases" in app.click("Yes, Freq").headline
    assert "too many for this model" in app.pick("Show as", "model").errors


def test_failures_beside_successes():
    table = pd.read_csv(ROOT / "data" / "UCBadmit.csv").drop(columns="applications")
    chosen = {"categorical.y": "admit", "categorical.categories": ["applicant.gender"], "data.units": []}
    app = (
        App("categorical")
        .upload(table)
        .set(chosen | {"column.family.admit": "binary", "data.not_units": ["dept"]})
    )
    assert "admit + reject" in app.pick("Or beside (failures)", "reject").headline
