"""A widget in a popover first appears long after the page has set its value."""

import pytest
from playwright.sync_api import expect

from tests.driver import pick, settle

WHAT_IF = "counterfactuals?example=WaffleDivorce.csv&counterfactuals."


@pytest.mark.parametrize(
    ("path", "button"),
    [
        ("regression?example=WaffleDivorce.csv&regression.engine=quadratic", "Options"),
        (f"{WHAT_IF}engine=auto&column.family.Divorce=robust", "Options"),
        (f'{WHAT_IF}held=["Marriage"]&counterfactuals.hold.Marriage=28', "Hold"),
        ("counterfactuals", "As text"),
    ],
)
def test_looking_into_a_popover_changes_nothing(visit, path, button):
    page = visit(path)
    answer = page.locator("[class*=st-key-headline]").first
    pick(page, "Credible interval", "80%")
    before = answer.inner_text(), page.url
    page.get_by_role("button", name=button).first.click()
    expect(page.get_by_test_id("stPopoverBody")).to_be_visible()
    settle(page)
    page.keyboard.press("Escape")
    pick(page, "Credible interval", "50%")
    pick(page, "Credible interval", "80%")
    assert (answer.inner_text(), page.url) == before


def test_each_stop_of_a_lesson_opens_at_its_instructions(visit):
    page = visit("lessons")
    page.get_by_role("button", name="Start").last.click()
    for stop in (2, 3):
        page.get_by_role("button", name="Next").click()
        expect(strip := page.get_by_text(f"{stop} of 3")).to_be_visible()
        settle(page)
        expect(strip).to_be_in_viewport()
