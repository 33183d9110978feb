import pytest
from playwright.sync_api import expect

from tests.driver import headline, settle


def test_a_popover_can_be_used_by_keyboard_alone(visit):
    page = visit("counterfactuals")
    opener = page.get_by_role("button", name="As text")
    opener.press("Enter")
    text = page.get_by_label("The DAG, in dagitty's syntax", exact=True)
    expect(text).to_be_visible()
    for _ in ("its help", "the text"):
        page.keyboard.press("Tab")
    expect(text).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.type("South -> Divorce")
    page.keyboard.press("Tab")
    expect(headline(page)).to_contain_text("Setting South to")
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


@pytest.mark.parametrize("path", ["correlation", "regression", "counterfactuals", "categorical"])
def test_on_a_phone_the_answer_is_on_the_first_screen_and_a_swipe_scrolls(browser, address, path):
    with browser.new_context(viewport={"width": 390, "height": 740}, is_mobile=True, has_touch=True) as phone:
        page = phone.new_page()
        page.goto(f"{address}/{path}")
        expect(page.locator("[class*=st-key-headline]").first).to_be_in_viewport(ratio=1)
        settle(page)
        main, chart = page.get_by_test_id("stMain"), page.locator(".js-plotly-plot").first
        assert main.evaluate("one => one.scrollWidth <= one.clientWidth")
        chart.scroll_into_view_if_needed()
        box, before = chart.bounding_box(), main.evaluate("one => one.scrollTop")
        touch, middle = phone.new_cdp_session(page), box["y"] + box["height"] / 2
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
            point = {"x": 200, "y": middle - 20 * step}
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        page.wait_for_function(
            "([one, top]) => one.scrollTop > top + 30", arg=[main.element_handle(), before]
        )
