"""The browser's copy of the work, and who can find it."""

import threading
import time

import pytest
from playwright.sync_api import expect

from benchmarks.visitor import Visitor
from bfa_core.export import saved
from tests.driver import (
    BFA,
    arrive,
    forget_everything,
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

TRIAL = (ROOT / "tests" / "pages" / "files" / "trial.csv").read_bytes()
STORED = """async () => {
  const request = indexedDB.open("bfa");
  await new Promise((done) => (request.onsuccess = done));
  const reading = request.result.transaction("files").objectStore("files").getAll();
  await new Promise((done) => (reading.onsuccess = done));
  const files = reading.result.map((file) => new TextDecoder().decode(file));
  return { files, lasting: JSON.stringify({ ...localStorage }), tab: JSON.stringify({ ...sessionStorage }) };
}"""


def at_work(page):
    upload(page, "private.csv", TRIAL)
    go_to(page, "Multiple Regression")
    pick(page, "Outcome", "falls")
    pick(page, "Family", "Count")
    page.get_by_role("slider", name="SD of slopes").press("Home")
    settle(page)
    return headline(page).inner_text()


def shows(page, answer):
    expect(headline(page)).to_have_text(answer, use_inner_text=True, timeout=60_000)


@pytest.mark.firefox_too
def test_a_reload_brings_everything_back_but_the_next_person_finds_nothing(visit):
    page = visit()
    answer = at_work(page)
    upload(page, "second.csv", b"a,b\n1,2\n2,1\n3,5\n4,4\n")
    pick(page, "Data in use", "private.csv")
    page.reload()
    shows(arrive(page), answer)
    pick(page, "Data in use", "second.csv")
    expect(headline(page)).to_contain_text("n = 4")

    following = visit(beside=page.context)
    page.close()
    expect(headline(following)).to_contain_text("Divorce")
    stored = following.evaluate(STORED)
    assert len(stored["files"]) == 2
    assert not [secret for secret in ("private", "sprouted", "bfa.file") if secret in str(stored)]


@pytest.mark.firefox_too
def test_work_kept_on_this_computer_is_there_until_it_is_forgotten(visit):
    page = visit()
    keep_on_this_computer(page)
    answer = at_work(page)
    later = visit("", beside=page.context)
    page.close()
    shows(later, answer)
    forget_everything(later)
    expect(headline(later)).to_contain_text("Divorce")
    settle(later)
    stored = later.evaluate(STORED)
    assert not stored["files"] and "bfa." not in stored["lasting"] and "private" not in stored["tab"]
    later.reload()
    assert "private" not in arrive(later).content()


def test_a_tab_that_is_reopened_long_after_it_was_left_is_empty(visit, address):
    page = visit()
    answer = at_work(page)
    for minutes, expected in ((1, answer.split()[0]), (30, "Divorce")):
        page.goto(f"{address}/_stcore/health")
        page.evaluate("ago => sessionStorage['bfa.left'] -= ago * 60_000", minutes)
        page.go_back()
        expect(headline(arrive(page))).to_contain_text(expected)
    assert "private" not in page.content()
    expect(page.get_by_text("its work was removed")).to_be_visible()


def test_two_tabs_keep_each_others_work_and_forget_together(visit):
    first, second = (page := visit()), visit(beside=page.context)
    upload(first, "private.csv", TRIAL)
    keep_on_this_computer(second)
    second.reload()
    pick(arrive(second), "Data in use", "private.csv")
    pick(first, "First column (x)", "days")
    pick(second, "First column (x)", "falls")
    first.close()
    later = visit(beside=second.context)
    for title, column in (("private.csv (2)", "falls"), ("private.csv", "days")):
        later.get_by_role("combobox", name="Data in use").click()
        later.get_by_role("option", name=title, exact=True).click()
        expect(headline(later)).to_contain_text(f"between {column}")
    forget_everything(later)
    expect(headline(second)).to_contain_text("Divorce")
    assert "private" not in str(second.evaluate(STORED))


def test_a_link_opens_beside_the_work_in_its_tab(visit, address):
    page = visit()
    answer = at_work(page)
    page.goto(f"{address}/regression?example=milk.csv&regression.y=perc.fat")
    expect(headline(arrive(page))).to_contain_text("perc.fat")
    pick(page, "Data in use", "private.csv")
    shows(page, answer)


@pytest.mark.firefox_too
def test_a_page_says_that_its_server_is_gone_and_carries_on_with_another(visit):
    with served(BFA) as first:
        page = visit(at=first)
        answer = at_work(page)
    expect(lost := page.get_by_text("The connection is lost")).to_be_visible()
    with served(BFA, port=int(first.rsplit(":", 1)[1])):
        expect(lost).to_be_hidden(timeout=120_000)
        shows(arrive(page), answer)
        page.get_by_role("button", name="Weak", exact=True).click()
        expect(headline(page)).not_to_have_text(answer, use_inner_text=True)
        file = saved_file(page)
        assert saved.load(file)[1] == TRIAL


def test_a_page_says_when_the_network_is_gone(visit):
    page = visit()
    page.context.set_offline(True)
    expect(lost := page.get_by_text("The connection is lost")).to_be_visible()
    expect(page.locator("#offline").get_by_role("button", name="Forget my data")).to_be_visible()
    page.context.set_offline(False)
    expect(lost).to_be_hidden()
    page.get_by_role("button", name="Sceptical").click()
    expect(headline(page)).to_contain_text("is −0.49")


def test_a_browser_that_can_keep_nothing_says_so(visit):
    page = visit(
        script="IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') }"
    )
    upload(page, "private.csv", TRIAL)
    expect(page.get_by_text("cannot keep your work")).to_be_visible()


def test_a_download_works_over_a_slow_line_while_others_are_busy(visit, address):
    page, other, stop = visit(), Visitor(address), threading.Event()

    def keep_busy():
        while not stop.wait(0.05):
            other.run()

    busy = threading.Thread(target=keep_busy)
    busy.start()
    page.route("**/handover/*", lambda route: (time.sleep(1), route.continue_()))
    try:
        file = saved_file(page)
    finally:
        stop.set()
        busy.join()
        other.close()
    assert saved.load(file)[0].name == "WaffleDivorce.csv"


@pytest.mark.firefox_too
def test_a_double_click_undoes_one_step(visit):
    steps = ",".join(f'{{"kind":"keep_range","column":"age","low":{low},"high":null}}' for low in (1, 2, 3))
    page = visit(f"data?example=Howell1.csv&data.tab=Prepare&steps=[{steps}]")
    undo = page.get_by_role("button", name="Undo")
    undo.first.click()
    expect(undo).to_have_count(2)
    # The second click of a slow double click, which finds the next step under the pointer.
    undo.first.dispatch_event("click", {"detail": 2})
    settle(page)
    expect(undo).to_have_count(2)
    page.reload()
    arrive(page).get_by_role("button", name="Redo").dblclick()
    expect(undo).to_have_count(3)
