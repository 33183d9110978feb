"""The report and a lecturer's lesson, through reloads, a restart and other people's files."""

import io
import json
import zipfile

import pytest
from playwright.sync_api import expect

from bfa_core.export.files import zipped
from tests.driver import (
    BFA,
    arrive,
    download,
    go_to,
    headline,
    keep_on_this_computer,
    pick,
    saved_file,
    served,
    settle,
    upload,
)
from tests.support import ROOT

pytestmark = pytest.mark.thorough
BP = (ROOT / "tests" / "pages" / "files" / "bp.csv").read_bytes()
COPIED = """() => new Promise((done) => {
  const box = document.body.appendChild(document.createElement("div"));
  box.contentEditable = true;
  box.onpaste = (event) => done(event.clipboardData.getData("text/html"));
  box.focus();
})"""


def click(page, label, position=0):
    page.get_by_role("button", name=label).nth(position).click()
    settle(page)


def kept(page):
    settle(page)
    page.wait_for_function("Object.values(sessionStorage).some((one) => one.includes('\"files\"'))")
    page.wait_for_timeout(1000)


def expect_entries(page, count):
    expect(page.get_by_role("button", name="Open again")).to_have_count(count)


def test_a_report_survives_a_restart_and_its_document_opens_offline(visit, browser, tmp_path):
    with served(BFA) as address:
        page = visit(at=address)
        page.get_by_role("button", name="Add to report").dblclick()
        settle(page)
        upload(page, "bp.csv", BP)
        go_to(page, "Multiple Regression")
        answer = headline(page).inner_text()
        click(page, "Add to report")
        go_to(page, "Report")
        page.get_by_label("Your notes on entry 2").fill("<b>Mine</b>")
        page.keyboard.press("Tab")
        kept(page)
        assert page.evaluate("JSON.stringify({ ...sessionStorage }).length") < 10_000
    with served(BFA, port=int(address.rpartition(":")[2])):
        page.reload()
        expect_entries(arrive(page), 2)
        download(page, page.get_by_role("button", name="Download the report")).save_as(tmp_path / "r.html")
        click(page, "Open again", 1)
        expect(headline(page)).to_have_text(answer, use_inner_text=True)

    report, problems = browser.new_page(offline=True), []
    report.on("pageerror", lambda error: problems.append(error))
    report.on("console", lambda message: problems.append(message.text))
    report.goto((tmp_path / "r.html").as_uri())
    expect(report.locator(".plot > img")).to_have_count(figures := report.locator(".plot").count())
    assert "<b>Mine</b>" in report.inner_text("body") and answer.split("\n")[0] in report.inner_text("body")
    assert len(report.pdf()) > 20_000 and not problems
    tables = report.locator("table").count()
    report.keyboard.press("Control+a")
    report.keyboard.press("Control+c")
    report.evaluate(f"void (window.copied = ({COPIED})())")
    report.keyboard.press("Control+v")
    copied = report.evaluate("window.copied")
    assert (copied.count("<table"), copied.count("data:image/png")) == (tables, figures) and tables >= 2
    assert "hovertemplate" not in copied
    report.close()


def test_what_two_tabs_add_is_all_kept(visit):
    first = visit()
    keep_on_this_computer(first)
    click(first, "Add to report")
    kept(first)
    second, idle = visit("regression", beside=first.context), visit("report", beside=first.context)
    click(second, "Add to report")
    kept(second)
    idle.reload()
    expect_entries(arrive(idle), 2)
    go_to(first, "Categorical")
    click(first, "Add to report")
    kept(first)
    later = visit("report", beside=first.context)
    expect_entries(later, 3)
    click(later, "Remove all")
    later.wait_for_timeout(1000)
    later.reload()
    expect(arrive(later).get_by_text("Nothing is here yet")).to_be_visible()


def test_a_figure_from_a_saved_file_makes_no_link_and_no_request(visit):
    page = visit()
    click(page, "Add to report")
    archive = zipfile.ZipFile(io.BytesIO(saved_file(page)))
    members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["collections.json"])
    entry, link = (
        index["collections"][0]["entries"][0],
        '<a href="/marker">x</a> ![](/marker) <img src=/marker>',
    )
    figure = next(one["figure"] for one in entry["result"]["body"] if one["kind"] == "chart")
    figure["layout"] |= {"images": [{"source": "/marker", "sizex": 1, "sizey": 1}], "title": {"text": link}}
    entry["title"] = entry["result"]["methods"] = entry["result"]["data"] = link
    other, requests = visit(), []
    other.on("request", lambda request: requests.append(request.url))
    upload(other, "given.bfa", zipped(members | {"collections.json": json.dumps(index)}), "Your data")
    go_to(other, "Report")
    other.get_by_text("Figures, tables and methods").click()
    expect(other.locator(".gtitle")).to_contain_text("<a href")
    expect(other.get_by_test_id("stMain").locator("a:not(.modebar-btn), img[src], image")).to_have_count(0)
    assert not [url for url in requests if "marker" in url]


def test_a_lesson_opens_on_upload_and_a_reload_stays_at_its_step(visit):
    page = visit()
    upload(page, "bp.csv", BP)
    go_to(page, "Lessons")
    click(page, "Make a lesson")
    for title in ("Correlation", "Categorical"):
        go_to(page, title)
        click(page, "Add this screen as a step")
        page.get_by_label("Note for students").fill(f"About {title}")
        click(page, "Add step")
    answer = headline(page).inner_text()
    go_to(page, "Lessons")
    file = download(page, page.get_by_role("button", name="Download for students")).path().read_bytes()

    student = visit()
    pick(student, "First column (x)", "South")
    own = headline(student).inner_text()
    upload(student, "lesson.bfa", file, "About Correlation")
    click(student, "Next")
    expect(student.get_by_text("About Categorical")).to_be_visible()
    kept(student)
    student.reload()
    expect(headline(arrive(student))).to_have_text(answer, use_inner_text=True)
    student.get_by_role("button", name="Back", exact=True).click()
    expect(student.get_by_text("About Correlation")).to_be_visible()
    click(student, "Leave")
    go_to(student, "Correlation")
    expect(headline(student)).to_have_text(own, use_inner_text=True)
