from playwright.sync_api import expect

from tests.driver import pick


def test_pymc_shows_progress_serves_others_meanwhile_and_can_be_cancelled(visit):
    page, other = visit(), visit()
    page.get_by_role("combobox", name="Engine").click()
    page.get_by_role("option", name="PyMC").click()
    expect(page.get_by_text("Compiling the model")).to_be_visible()
    expect(other.get_by_role("button", name="Cancel")).to_be_hidden()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    other.get_by_text("Sceptical").click()
    expect(other.get_by_text("Divorce is −0.49")).to_be_visible()
    pick(page, "Engine", "Fast")
    expect(page.get_by_text("Divorce is −0.64")).to_be_visible()
