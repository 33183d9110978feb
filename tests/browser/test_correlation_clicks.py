from playwright.sync_api import expect

from tests.driver import open_view, settle

expect.set_options(timeout=30_000)


def open_chart(page, tab, name):
    open_view(page, tab)
    return page.get_by_role("figure", name=name)


def test_clicking_a_cell_opens_its_pair(visit):
    page = visit()
    chart = open_chart(page, "Matrix", "every pair")
    names = chart.locator(".xtick text")
    # The third cell is the first column's pair with the fourth, and carries its estimate as text.
    cell = chart.locator(".textpoint").nth(2)
    estimate = cell.locator("tspan.line").first.text_content().strip("\u200b†")
    first, second = names.first.text_content(), names.nth(3).text_content()
    cell.click(force=True)
    headline = page.locator("[class*=st-key-headline]").first
    expect(headline).to_contain_text(f"between {first} and {second} is {estimate}")
    expect(headline).to_be_in_viewport()
    expect(page.get_by_role("combobox", name="Second column (y)")).to_have_value(second)


def test_clicking_a_point_excludes_it_and_clicking_its_cross_puts_it_back(visit):
    page = visit()
    chart = open_chart(page, "Checks", "weight of each row")
    headline = page.locator("[class*=st-key-headline]").first
    before = headline.inner_text()
    chart.locator(".point").first.click(force=True)
    expect(page.get_by_text("1 row is excluded by choice: Alabama (row 1).")).to_be_visible()
    expect(headline).to_contain_text("n = 49")
    settle(page)
    chart.locator(".trace").nth(1).locator(".point").click(force=True)
    expect(headline).to_have_text(before)
    expect(page.get_by_text("excluded by choice")).to_have_count(0)
