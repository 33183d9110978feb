"""Several analyses, collected into one document."""

import html
import re
from pathlib import Path

import pytest

from bfa_core.export import saved
from tests.pages.app_driver import App

FILES = Path(__file__).with_name("files")
BP, HOUSES = ((FILES / name).read_bytes() for name in ("bp.csv", "houses.csv"))


def titles(app):
    return [one.title for one in app.desk.shelf.report.entries]


def document(app):
    """Its text, without the scripts."""
    whole = app.open("report").download("Download the report")
    return html.unescape(re.sub(r"<script.*?</script>", "", whole, flags=re.DOTALL))


def first_sentence(app):
    return app.headline.split("\n")[0]


def test_every_page_adds_its_answer_and_the_document_numbers_them():
    app, answers = App(), []
    for page in ("correlation", "regression", "counterfactuals", "categorical"):
        answers.append(first_sentence(app.open(page)))
        app.click("Add to report")
    app.click("Add to report")
    assert len(titles(app)) == 4
    text = document(app)
    places = [text.index(one) for one in answers]
    assert places == sorted(places) and "Not available" not in text and "McElreath" in text
    assert re.findall(r'href="#(.*?)"', text) == re.findall(r'<section id="(.*?)"', text)
    figures = re.findall(r"<strong>Figure (\d+)", text)
    assert len(figures) >= 4 and figures == [str(n + 1) for n in range(len(figures))]
    sections = text.split("<section")[1:]
    assert all("<table>" in one and "<figure>" in one for one in sections)
    assert "P(direction)" in sections[1] and "<em>Note.</em> n = 50" in sections[1]
    assert text.count("<h3>Methods") == 4 and "Diagnostics" not in text


def test_an_entry_keeps_its_numbers_and_opens_beside_the_present_set_up():
    app = App().upload(BP, "bp.csv").open("correlation").click("Add to report")
    then = first_sentence(app)
    app.step("Rename a column", Column="before", New_name="baseline")
    app.open("correlation").set({"correlation.a": 40, "interval.prob": 0.5})
    now = app.headline
    assert then in app.open("report").text and "prepared differently" in app.text and then in document(app)
    assert first_sentence(app.click("Open").open("correlation")) == then
    app.click("Back to the report")
    assert app.open("correlation").headline == now and len(app.desk.own) == 1
    assert not [title for title in app.desk.titles.values() if "copy" in title]

    app.open("report").pick("Your notes on entry 1", "Mine").click("Update")
    app.open("correlation").click("Update entry 1")
    assert now.split("\n")[0] in document(app) and "<p>Mine</p>" in document(app)
    assert "prepared differently" not in app.text and "baseline" in titles(app)[0]
    assert then in app.click("Undo").text and "baseline" not in titles(app)[0]


@pytest.mark.thorough
def test_a_report_on_two_files_and_an_example_is_saved_whole():
    app = App().click("Add to report")
    for name, content in (("bp.csv", BP), ("houses.csv", HOUSES)):
        app.upload(content, name).open("correlation").click("Add to report")
    app.open("report").pick("Title of the report", "<i>Thesis").pick("Title of entry 2", "![](http://x.test)")
    app.click("Down").click("Remove", 1).click("Undo")
    assert titles(app)[0] == "![](http://x.test)" and "the data of “bp.csv”." in app.text
    file = app.download("Save analysis")
    assert "<i>" not in app.download("Download the report").split("<script")[0]

    other = App().upload(file, "mine.bfa")
    assert document(other) == document(app)
    assert len(titles(other.upload(file, "again.bfa"))) == 3
    answer = other.desk.shelf.report.entries[0].result.answer[0].text
    assert answer in other.open("report").click("Open").open("correlation").headline

    # A data set's own Save button leaves the other data out.
    alone = app.open("data").set({"data.tab": "My data sets"}).download("Save")
    kept = saved.load_collected(alone, {saved.load(alone)[0].digest: BP})
    assert list(kept.files.values()) == [BP] and len(kept.collections[0].entries) == 1


@pytest.mark.thorough
def test_a_tab_joins_an_entry_only_on_request():
    app = App().set({"correlation.tab": "Bayes factor"}).click("Add to report").click("Add to report")
    assert "<h3>Bayes factor" not in document(app)
    app.at.checkbox[0].check()
    app.run().open("correlation").set({"correlation.tab": "Equivalence"}).click("Add to report")
    assert len(titles(app)) == 1
    assert "<h3>Bayes factor" in (text := document(app)) and "<h3>Equivalence" in text


def test_the_copy_for_the_browser_does_not_grow_with_the_report():
    app, sizes = App(), []
    for a in (2, 3):
        app.set({"correlation.a": a}).click("Add to report")
        sizes.append(len(str(app.sent("copies")[-1]["copies"])))
    assert len(titles(app)) == 2 and len(set(sizes)) == 1 and sizes[0] < 2000


@pytest.mark.thorough
def test_table_one_and_a_table_of_counts_are_added_too():
    app = App().upload(HOUSES, "houses.csv").open("data").set({"data.tab": "Describe"}).click("Add to report")
    counts = {"categorical.y": "district", "categorical.categories": ["garden"]}
    app.open("categorical").set(counts).click("Add to report")
    described, counted = document(app).split("<section")[1:]
    assert "Mean (SD)" in described and "North" in counted and "<table>" in counted
    app.set({"data.tab": "Prepare"}).click("Update").open("data").click("Update entry 1")
    assert len(titles(app)) == 2 and "Undo" in [one.label for one in app.open("report").at.button]
