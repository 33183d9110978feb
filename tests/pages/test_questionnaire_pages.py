"""From worded items to a score, and a correlation that an earlier release saved."""

from dataclasses import replace

from bfa_core.export import reopening, saved
from bfa_core.work.dataset import Dataset
from bfa_core.work.workspace import Workspace
from tests.pages.app_driver import App
from tests.support import ROOT, example

WORDS = ["Strongly disagree", "Disagree", "Somewhat disagree", "Somewhat agree", "Agree", "Strongly agree"]


def test_worded_items_become_a_score_whose_reliability_is_reported():
    answers = example("bfi").iloc[:300, :5].dropna().map(lambda number: WORDS[int(number) - 1])
    app = App().upload(answers).open("correlation")
    assert "The polychoric correlation between A1 and A2 is −" in app.headline
    app.open("data").set({"data.tab": "Prepare"})
    app.pick("What would you like to do?", "Make a score from questionnaire items")
    assert "“A1” goes against the other items" in app.pick("Items", list(answers)).text
    assert "goes against" not in app.pick("Reversed items", ["A1"]).text
    assert "The reliability of “score” is Cronbach's α = 0." in app.click("Apply").text
    numbers = answers.map(WORDS.index).add(1).assign(A1=lambda one: 7 - one["A1"])
    assert app.workspace.data.frame["score"].tolist() == numbers.mean(axis=1).tolist()
    assert "Cronbach" in str(
        app.open("correlation").set({"correlation.tab": "Report and code"}).download("Report")
    )


def test_an_earlier_file_keeps_its_model_and_says_what_automatic_would_do():
    content = (ROOT / "tests/pages/files/typos.csv").read_bytes()
    document = saved.document(Workspace("typos", Dataset.read("typos.csv", content)), "correlation")
    for settings in ({}, {"correlation.model": "auto"}):
        earlier = replace(saved.checked_document(document), version=2, settings=settings)
        assert (
            reopening.from_document(earlier, content).workspace.settings.to_json()["correlation.model"]
            == "unranked"
        )
    app = App().upload(content).set({"correlation.model": "unranked"})
    assert "The correlation between sleep_hours and score is 0.0" in app.headline
    assert "Automatic would use the rank model" in app.text
    assert "The rank correlation between sleep_hours and score is 0.6" in app.pick("Model", "auto").headline
