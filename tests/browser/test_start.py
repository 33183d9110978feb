"""The first screen, and the addresses that lead past it."""

import pytest
from playwright.sync_api import expect

from tests.driver import arrive, go_to, headline, pick, upload

TRIAL = b"dose,gain\n1,2\n2,1\n3,4\n4,3\n5,6\n6,5\n7,8\n"


@pytest.mark.thorough
@pytest.mark.slow
def test_a_question_survives_a_reload_and_opens_its_answer(visit):
    page = visit("")
    assert "Divorce" not in page.locator("body").inner_text()
    expect(page.locator(".card").last).to_be_in_viewport(ratio=1)
    upload(page, "mine.csv", TRIAL)
    pick(page, "The outcome that you want", "gain")
    expect(page.get_by_text("nothing splits the rows")).to_be_visible()
    pick(page, "What it may depend on", "dose")
    page.wait_for_function("JSON.stringify({ ...sessionStorage }).includes('start.causes')")
    page.reload()
    arrive(page).get_by_role("button", name="Show me the answer").click()
    expect(headline(page)).to_contain_text("between dose and gain")


@pytest.mark.thorough
@pytest.mark.slow
def test_a_link_to_the_root_opens_correlation_and_start_stays_in_reach(visit):
    page = visit("?example=milk.csv&correlation.x=perc.fat&interval.prob=0.89")
    expect(headline(page)).to_contain_text("between perc.fat and kcal.per.g")
    expect(headline(page)).to_contain_text("89%")
    page.wait_for_url("**/correlation?example=milk.csv*")
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Start").click()
    expect(page.get_by_role("heading", name="Bayesian dashboard")).to_be_visible()
    page.wait_for_url(lambda url: "?" not in url)
    page.reload()
    expect(arrive(page).locator("h1")).to_have_text("Bayesian dashboard")


@pytest.mark.thorough
@pytest.mark.slow
def test_a_tab_that_had_correlation_at_the_root_gets_it_back_on_a_reload(visit):
    page = visit("")
    upload(page, "mine.csv", TRIAL)
    go_to(page, "Correlation")
    page.evaluate("history.replaceState(null, '', '/')")
    page.reload()
    expect(headline(page)).to_contain_text("dose and gain")
