import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.driver import arrive, centre, headline, hold_over, node, settle, upload
from tests.support import AWKWARD_NAMES

AGE = "MedianAgeMarriage"


def drawn(visit):
    """The example, once everything above the canvas has taken its room."""
    page = visit("counterfactuals")
    expect(page.locator(".canvas .edge text").first).not_to_be_empty()
    page.wait_for_selector(".js-plotly-plot .trace", state="attached")
    return page


def press(page, name):
    page.locator(".canvas").get_by_role("button", name=name, exact=True).click()


def arrow(page, cause, effect):
    return page.locator(".canvas").get_by_role("button", name=re.compile(f"^{cause} → {effect}"))


def test_drawing_by_pointer_and_by_keyboard(visit):
    page = drawn(visit)
    hold_over(page, "Divorce", centre(node(page, AGE)))
    expect(page.locator(".canvas [role=alert]")).to_contain_text(f"cycle: Divorce → {AGE} → Divorce")
    page.mouse.up()
    expect(arrow(page, "Divorce", AGE)).to_have_count(0)

    arrow(page, AGE, "Marriage").press("r")
    expect(arrow(page, "Marriage", AGE)).to_have_class("edge biasing ")
    page.keyboard.press("Control+z")
    arrow(page, "Marriage", "Divorce").press("Delete")
    node(page, "Marriage").press("c")
    expect(headline(page)).to_contain_text("Setting Marriage leaves Divorce alone")
    node(page, "Marriage").press("a")
    node(page, "Divorce").press("Enter")
    expect(headline(page)).to_contain_text("mean Divorce by")


@pytest.mark.thorough
def test_a_drag_needs_no_server_and_its_place_survives_a_reload(visit):
    page = drawn(visit)
    x, y = centre(node(page, "Marriage"))
    sent, messages = [], page.context.new_cdp_session(page)
    messages.send("Network.enable")
    messages.on("Network.webSocketFrameSent", lambda frame: sent.append(frame))
    hold_over(page, "Marriage", (x - 150, y - 40))
    assert centre(node(page, "Marriage")) == pytest.approx((x - 150, y - 40), abs=2)
    assert not sent
    page.mouse.up()
    settle(page)
    assert sent
    page.reload()
    assert centre(node(arrive(page), "Marriage")) == pytest.approx((x - 150, y - 40), abs=2)


@pytest.mark.thorough
def test_twenty_variables_stay_readable_and_names_stay_text(visit):
    names = [*AWKWARD_NAMES, "constructor", "__proto__"]
    names += [f"measured_before_{i}" for i in range(18 - len(names))]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 20)), columns=["dose", "score", *names])
    page = visit("counterfactuals")
    upload(page, "wide.csv", frame.to_csv(index=False).encode())
    press(page, "Add columns")
    for name in ("dose", "score"):
        page.get_by_role("checkbox", name=name, exact=True).check()
    press(page, "Add")
    settle(page)
    hold_over(page, "dose", centre(node(page, "score")))
    page.mouse.up()
    for label in ("Add confounders", "All", "Add"):
        press(page, label)
    expect(page.locator(".canvas .edge.biasing")).to_have_count(36)
    nodes = page.locator(".canvas .node")
    assert set(nodes.locator("span").all_text_contents()) == set(frame.columns)
    assert nodes.first.evaluate("one => parseFloat(getComputedStyle(one).fontSize)") >= 12
    for a, b in combinations([one.bounding_box() for one in nodes.all()], 2):
        assert any(
            a[start] + a[size] <= b[start] or b[start] + b[size] <= a[start]
            for start, size in (("x", "width"), ("y", "height"))
        )


@pytest.mark.thorough
def test_drawing_by_touch(browser, address):
    with browser.new_context(viewport={"width": 390, "height": 740}, is_mobile=True, has_touch=True) as phone:
        page = phone.new_page()
        page.goto(f"{address}/counterfactuals")
        node(arrive(page), "Marriage").scroll_into_view_if_needed()
        page.touchscreen.tap(*centre(arrow(page, "Marriage", "Divorce")))
        page.locator(".canvas").get_by_role("button", name="Delete").tap()
        expect(arrow(page, "Marriage", "Divorce")).to_have_count(0)
        settle(page)
        touch = phone.new_cdp_session(page)
        way = np.linspace(centre(node(page, "Divorce")), centre(node(page, "Marriage")), 5)
        for kind, (x, y) in zip(["touchStart", *["touchMove"] * 4], way, strict=True):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        settle(page)
        expect(arrow(page, "Divorce", "Marriage")).to_have_count(1)
