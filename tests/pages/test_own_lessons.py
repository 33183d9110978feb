"""A lecturer makes a lesson, and a student plays it."""

from pathlib import Path

import pytest

from bfa_core.export import saved
from tests.pages.app_driver import App

FILES = Path(__file__).with_name("files")
BP, HOUSES = ((FILES / name).read_bytes() for name in ("bp.csv", "houses.csv"))


def add_step(app, note):
    app.widget("Note for students").set_value(note)
    return app.click("Add step").headline


def test_a_lesson_reaches_a_student_whole_and_leaves_both_their_work_alone():
    app = App().upload(HOUSES, "private.csv").open("correlation").click("Add to report")
    app.upload(BP, "bp.csv").open("lessons").click("Make a lesson").pick("Title of the lesson", "Priors")
    firm = add_step(app.open("correlation").set({"correlation.b": 40}), "A firm prior.")
    flat = add_step(app.set({"correlation.b": 1}), "Look at **this**\n![](http://x.test)")
    app.set({"correlation.b": 7})
    work = app.workspace.settings.to_json()
    app.open("lessons").click("Down").pick("Note for students on step 2", "Now a firm prior.")
    file = app.download("Download for students")
    assert app.click("Preview").open("correlation").headline == flat != firm
    app.set({"correlation.a": 9}).click("Leave")
    assert app.workspace.settings.to_json() == work and len(app.desk.own) == 2

    document, content = saved.load(file)
    held = saved.load_collected(file, {document.digest: content})
    assert list(held.files.values()) == [BP] and [one.kind for one in held.collections] == ["lesson"]

    student = App().upload(HOUSES, "mine.csv").open("correlation").pick("Credible interval", 0.5)
    own = student.headline
    student.upload(file, "Priors.bfa").open("correlation")
    assert student.headline == flat and "Priors, 1 of 2" in student.text
    assert "Look at **this**  \n` ![](http://x.test) `" in student.text
    assert student.click("Next").headline == firm and "Now a firm prior." in student.text
    assert saved.load(student.download("Save analysis"))[1] == HOUSES
    assert student.set({"correlation.a": 9}).click("Back").headline == flat
    student.click("Next").click("Finish")
    assert student.open("correlation").headline == own
    assert [one.title for one in student.desk.workspaces.values() if not one.example] == ["mine.csv"]


@pytest.mark.thorough
def test_steps_come_from_the_report_and_can_be_updated_and_saved():
    app = (
        App()
        .click("Add to report")
        .open("lessons")
        .click("Make a lesson")
        .click("Add 1 step from the report")
    )
    changed = app.click("Open").open("correlation").pick("First column (x)", "South").headline
    app.click("Update step 1")
    assert "South" not in app.open("correlation").headline
    later = App().upload(app.download("Save analysis"), "draft.bfa").open("lessons").click("Start")
    assert later.open("correlation").headline == changed
