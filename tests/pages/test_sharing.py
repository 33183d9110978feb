"""Saved analyses, links and lessons."""

import html
from pathlib import Path

import pytest

import bfa_core as bfa
from bfa_core.export import reopening, saved  # noqa: F401 (it declares every setting)
from bfa_core.views.correlation.matrix import WHOLE_TABLE
from bfa_core.work.examples import EXAMPLES
from bfa_core.work.lessons import LESSONS
from bfa_core.work.setting import Settings
from tests.pages.app_driver import App, unescaped
from tests.pages.reading import said_on

PAGES = ["correlation", "regression", "counterfactuals", "categorical"]
VERSION_1 = Path(__file__).with_name("files") / "saved_version_1.bfa"


def answers(app):
    return [[one.value for one in app.open(page).at.markdown] for page in PAGES]


def test_a_file_saved_before_its_questions_existed_opens_unchanged():
    """Its simulated ages hold -2 and -8, which a step filters out, and its prices look like $3.459."""
    file = VERSION_1.with_name("saved_before_questions.bfa")
    app = App().upload(file.read_bytes(), file.name)
    assert "age and price" in app.text and "25 of 27 rows" in app.text
    assert not app.at.warning and not app.errors and "A question" not in app.text
    asked = {question.key for question in bfa.read_table(saved.load(file.read_bytes())[1]).questions}
    assert asked == {"code:-2", "code:-8", "decimal"}


def test_a_file_saved_in_format_1_opens_whole():
    app = App().upload(VERSION_1.read_bytes(), VERSION_1.name)
    assert "Keep rows where “dose” is at most 9" in app.text
    expected = {
        "correlation": "log(dose) and score is 0.76",
        "regression": "mean score was 1.7",
        "counterfactuals": "dose to 8 instead of 2 would raise mean score by 9.8 (89% credible",
        "categorical": "drug was 4.6 higher than for control",
    }
    for page, sentence in expected.items():
        assert sentence in said_on(app, page)
        assert "Could not restore" not in app.text
        assert "A question about" not in app.text


def test_saving_and_reopening_gives_the_same_pages():
    app = App().upload(VERSION_1.read_bytes(), "mine.bfa").open("regression").pick("Kind of interval", "hdi")
    app.set({"regression.tab": "Compare models", "correlation.b": 7.5}).click("Pin this model")
    before = answers(app)
    file = app.open("regression").download("Save analysis")
    reopened = App().upload(file, "renamed.zip")
    assert reopened.at.title[0].value == "Multiple Regression"
    assert answers(reopened) == before


def test_a_damaged_file_replaces_nothing():
    app = App().upload("a,b\n1,2\n2,1\n3,5\n4,4\n").upload(VERSION_1.read_bytes()[:200], "cut.bfa")
    assert "damaged" in app.errors
    assert "between a and b" in app.text


@pytest.mark.parametrize(
    "analysis", [one for example in EXAMPLES.values() for one in example.analyses], ids=lambda one: one.title
)
def test_a_link_opens_the_same_result_for_a_new_visitor(analysis):
    app = App("data").set({"data.tab": "Examples"}).click(analysis.title).open(analysis.page)
    visitor = App(analysis.page, app.query)
    assert (visitor.text, visitor.figures()) == (app.text, app.figures())


def test_the_settings_of_every_example_and_lesson_are_valid():
    analyses = [one for example in EXAMPLES.values() for one in (example, *example.analyses)]
    analyses += [stop.analysis for lesson in LESSONS.values() for stop in lesson.stops]
    assert not [lost for one in analyses for lost in Settings().restore(one.settings)]


def test_uploaded_data_never_enter_the_address():
    app = (
        App()
        .upload("secret,b\n1,2\n2,1\n3,5\n4,4\n")
        .pick("First column (x)", "b")
        .pick("Second column (y)", "secret")
    )
    assert app.query == {}
    assert "secret" not in str(app.pick("Data in use", "milk.csv").query)


@pytest.mark.parametrize(
    ("page", "query", "named"),
    [
        ("correlation", {"example": "../app.py"}, "no example “../app.py”"),
        ("correlation", {"correlation.x": "Height"}, "“Height” under First column"),
        ("correlation", {"correlation.a": "-3"}, "correlation.a = -3"),
        ("correlation", {"interval.prob": "[]"}, "interval.prob"),
        ("correlation", {"steps": '[{"kind": "eval"}]'}, "the steps"),
        ("correlation", {"colour.x": "1"}, "colour.x = 1"),
        ("regression", {"regression.predictors": '["South", "Nope"]'}, "Nope"),
        ("regression", {"regression.edited.Divorce": '{"sigma": {"kind": "Normal"}}'}, "regression.edited"),
        ("counterfactuals", {"counterfactuals.dag": "A -> B -> A"}, "counterfactuals.dag"),
    ],
)
def test_a_bad_link_says_what_it_could_not_restore(page, query, named):
    app = App(query={"example": "WaffleDivorce.csv"} | query)
    shown = app.text + app.open(page).text
    assert "Could not restore" in shown or "Kept, but not used" in shown
    assert named in shown


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_walks_through_finished_pages(name):
    app = App("lessons").click("Start", list(LESSONS).index(name))
    for position, stop in enumerate(LESSONS[name].stops):
        assert stop.to_notice in app.open(stop.analysis.page).text
        assert app.figures()
        assert not app.errors
        app.click("Finish" if position == 2 else "Next")
    assert "Notice:" not in app.text


def test_the_correlation_report_holds_exclusions_and_the_further_views():
    app = App().set({"correlation.tab": "Influential rows"}).pick("Excluded rows", [12])
    app.set({"correlation.alternative": "negative", "correlation.range_low": -0.3})
    report = app.set({"correlation.tab": "Report and code"}).download("Report")
    for needed in (
        "Idaho (row 13)",
        "n = 49",
        "<h2>Bayes factor",
        "−0.3",
        "<h2>Influential rows",
        "accumulate",
    ):
        assert needed in report
    assert "Not available" not in report
    assert "<h2>Matrix" not in report
    app.set({"correlation.tab": "Matrix"}).set({"correlation.tab": "Report and code"})
    assert "<h2>Matrix" in app.download("Report")
    assert WHOLE_TABLE in app.set({"correlation.group": "South"}).download("Report")


@pytest.mark.parametrize(
    "analysis", [one for example in EXAMPLES.values() for one in example.analyses], ids=lambda one: one.title
)
def test_every_example_has_a_report_with_its_answer(analysis):
    app = App("data").set({"data.tab": "Examples"}).click(analysis.title).open(analysis.page)
    report = app.set({f"{analysis.page}.tab": "Report and code"}).download("Report")
    assert unescaped(app.at.main.markdown[0].value).split("\n")[0] in html.unescape(report)
