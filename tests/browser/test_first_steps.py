import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.driver import go_to, headline, pick, settle, upload
from tests.support import AWKWARD_NAMES

WILD = b"dose;gain\n1;2\n2;1\n3;4\n4;3\n5;6\n6;5\n7;8\n8;7\n9;10\n10;9\n30;-20\n"


def posterior_curve(page):
    return page.locator(".js-plotly-plot").first.locator("path.js-line").nth(1)


@pytest.mark.firefox_too
def test_upload_then_drag_the_prior_then_use_the_keyboard(visit):
    page = visit()
    upload(page, "trial.csv", WILD)
    expect(headline(page)).to_contain_text("dose and gain is 0.7")
    flat_answer, flat_curve = headline(page).inner_text(), posterior_curve(page).get_attribute("d")

    slider = page.get_by_role("slider", name="Expect negative")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=25)
    # The button is still held down.
    expect(page.get_by_text("expect ρ near −0.96")).to_be_visible()
    expect(headline(page)).to_contain_text("dose and gain is −0.9")
    expect(posterior_curve(page)).not_to_have_attribute("d", flat_curve)
    page.mouse.up()

    page.get_by_text("Sceptical").click()
    expect(slider).to_have_value("10")
    page.get_by_text("Flat", exact=True).click()
    expect(headline(page)).to_have_text(flat_answer)
    expect(posterior_curve(page)).to_have_attribute("d", flat_curve)
    slider.focus()
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(page.get_by_text("expect ρ near −0.50")).to_be_visible()


def test_hovering_names_the_row_and_the_draws_download(visit):
    page = visit()
    page.locator(".js-plotly-plot .point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("Alabama (row 1)")
    page.get_by_role("tab", name="Report and code").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Draws as CSV").click()
    draws = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert round(draws["rho"].median(), 2) == -0.64


def test_an_upload_survives_page_switches_and_is_private(visit):
    page = visit()
    upload(page, "secret.csv", WILD)
    go_to(page, "Data")
    expect(page.get_by_text("11 rows and 2 columns")).to_be_visible()
    go_to(page, "Correlation")
    expect(headline(page)).to_contain_text("dose and gain")
    other = visit()
    expect(headline(other)).to_contain_text("Divorce")
    assert "secret" not in other.content()


@pytest.mark.firefox_too
def test_column_names_stay_text(visit):
    names = [*AWKWARD_NAMES, "www.example.com :smile: -> **a**", ":red[a] %{x} &amp; `b`"]
    frame = pd.DataFrame(
        np.random.default_rng(0).standard_normal((20, 12)).round(3), columns=["first", *names]
    )
    page = visit()
    upload(page, "names.csv", frame.to_csv(index=False).encode())
    for name in names:
        pick(page, "Second column (y)", name)
        expect(headline(page)).to_contain_text(f"between first and {name} is")
        expect(page.locator(".ytitle").first).to_have_text(name)
        expect(headline(page).locator("a, img, strong, b, .katex")).to_have_count(0)
    settle(page)
