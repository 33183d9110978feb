"""The first screen, and the questions that the other pages start on."""

import subprocess
import sys
from unittest.mock import patch

import pandas as pd
import pytest

from bfa_core.export import reopening, saved
from bfa_core.intake import RenameColumn
from bfa_core.ui.start.cards import CARDS
from bfa_core.work import question
from tests.pages.app_driver import App
from tests.support import ROOT

BP = (ROOT / "tests" / "pages" / "files" / "bp.csv").read_bytes()
OUTCOME, CAUSES, AGAIN, CHANGED = (
    one.label for one in (question.OUTCOME, question.CAUSES, question.AGAIN, question.CHANGED)
)


def test_a_newcomer_meets_no_data_set():
    app = App("start")
    assert app.at.title[0].value == "Bayesian dashboard"
    assert "Divorce" not in app.text and not app.at.selectbox


def test_the_welcome_needs_none_of_the_statistics():
    code = "import sys, app; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.mark.parametrize("card", CARDS, ids=lambda card: card.picture)
def test_each_card_opens_an_answer(card):
    app = App("start").click(card.example)
    assert (app.at.session_state["page"], app.workspace.example) == (card.page, card.file)
    assert card.settings.keys() <= app.workspace.settings.to_json().keys()
    assert app.headline and not app.errors and "Kept, but not used" not in app.text


def test_an_earlier_link_to_the_root_opens_correlation():
    app = App(None, query={"example": "milk.csv", "correlation.x": "perc.fat"})
    assert app.at.title[0].value == "Correlation" and "perc.fat" in app.headline


def test_a_question_follows_a_rename_and_a_saved_file_and_opens_its_page():
    app = App("start").upload(BP).pick(OUTCOME, "after").pick(CAUSES, ["group"]).pick(AGAIN, ["before"])
    app.workspace.add_step(RenameColumn("group", "arm"))
    app = App("start").upload(app.run().download("Save analysis"), "mine.bfa")
    assert app.widget(CAUSES).value == ["arm"]
    app.click("Show me the answer")
    assert app.widget("Also measured as").value == ["before"] and "arm" in app.text and not app.errors


def test_a_what_if_is_marked_as_an_assumption_and_is_not_replaced_unasked():
    app = App("start").upload(BP).pick(OUTCOME, "after").pick(CAUSES, ["group", "before"])
    app.pick(CHANGED, "group").click("Show me the answer")
    assert "your assumption" in app.text and "group" in app.headline
    assert (
        "already have another analysis on Counterfactuals" in app.open("start").pick(CHANGED, "before").text
    )
    assert len(app.click("keep both").desk.own) == 2


def test_two_columns_of_codes_open_as_a_table():
    app = App("start").upload(pd.DataFrame({"region": [1, 2, 3] * 20, "smokes": [0, 1, 1, 0] * 15}))
    app.pick(OUTCOME, "region").pick(CAUSES, ["smokes"]).click("Show me the answer")
    assert app.widget("Show as").value == "table" and "association" in app.headline


def test_nothing_is_answered_until_the_counts_are_settled():
    app = App("start").upload((ROOT / "data" / "Titanic.csv").read_bytes()).pick(OUTCOME, "Survived")
    assert "answer that first" in app.pick(CAUSES, ["Class"]).text
    assert "answer that first" in app.open("categorical").text and not app.figures()
    assert "Survived" in app.click("Yes, Freq counts").headline


def test_a_refused_file_is_explained_on_start():
    assert "was not loaded" in App("start").upload(b"%PDF-1.4\0\0", "paper.pdf").errors


def test_with_no_measurement_the_outcome_is_left_to_the_visitor():
    app = App("regression").upload(
        pd.DataFrame({"year": range(1990, 2020), "zip": [10115, 20095, 80331] * 10})
    )
    assert app.widget("Outcome").value is None and not app.figures()
    assert app.pick("Outcome", "zip").figures()


def test_the_only_predictor_trades_places_with_the_outcome():
    app = App("regression").upload(BP).pick("Predictors", ["before"]).pick("Outcome", "before")
    assert app.widget("Predictors").value == ["after"] and not app.errors


def test_a_file_of_version_3_keeps_the_columns_that_its_pages_started_on():
    with patch.object(saved, "VERSION", 3):
        file = App("start").upload(BP).download("Save analysis")
    stored = reopening.from_file(file)[0].workspace.settings.to_json()
    assert [stored[f"{page}.y"] for page in ("correlation", "regression", "categorical")] == [
        "after",
        "before",
        "before",
    ]
    assert stored["regression.predictors"] == ["after", "group"]


def test_ozone_is_not_called_a_count():
    app = App("regression", query={"example": "airquality.csv"})
    assert "positive" in app.text and "are counts" not in app.text
