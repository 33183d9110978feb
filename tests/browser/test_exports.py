"""Reports, figures, saved files and links, as a visitor gets them."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.driver import BFA, download, go_to, pick, served, settle, type_dag, upload
from tests.support import AWKWARD_NAMES

LONG = "A very long question, as surveys have them, that no axis could hold on one line of its own"
NAMES = ["<b>y</script>", "![](a.png) $x$", LONG]


def with_awkward_data(visit):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((45, 3)).round(3), columns=NAMES)
    page = visit()
    upload(page, "awkward.csv", frame.assign(**{"=g": AWKWARD_NAMES * 5}).to_csv(index=False).encode())
    return page


@pytest.mark.parametrize("title", ["Correlation", "Multiple Regression", "Categorical", "Counterfactuals"])
def test_a_report_opens_offline_prints_and_keeps_text_as_text(visit, browser, title, tmp_path):
    page = with_awkward_data(visit)
    go_to(page, title)
    if title == "Counterfactuals":
        type_dag(page, '"=g" -> "{1}" -> "{0}"'.format(*NAMES))
    page.get_by_role("tab", name="Report and code").click()
    download(page, page.get_by_role("button", name="Report")).save_as(tmp_path / "report.html")

    report, problems = browser.new_page(offline=True), []
    report.on("pageerror", lambda error: problems.append(error))
    report.on("console", lambda message: problems.append(message.text))
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator("h1")).to_contain_text(NAMES[0])
    expect(report.locator(".plot:has(.trace)")).to_have_count(report.locator(".plot").count())
    expect(report.locator("body b, body a, img:not([src^='data:'])")).to_have_count(0)
    text = report.inner_text("body")
    for needed in ("Methods", "awkward.csv", "SHA-256", "Every prior", "Wider", "Narrower", "seed", "pymc 6"):
        assert needed in text
    assert len(report.pdf()) > 20_000
    assert not problems
    report.close()


def test_a_figure_downloads_with_its_labels_whole(visit):
    page = with_awkward_data(visit)
    pick(page, "First column (x)", LONG)
    scatter = page.locator(".js-plotly-plot").nth(1)
    expect(scatter.locator(".xtitle")).to_contain_text("…")
    scatter.hover()
    svg = download(page, scatter.locator("[data-title='Download as SVG']")).path().read_text(encoding="utf-8")
    assert all(word in svg for word in LONG.split())
    png = download(page, scatter.locator("[data-title='Download as PNG']")).path().read_bytes()
    assert int.from_bytes(png[16:20]) >= 2400
    assert (
        b'"rho"'
        in download(page, page.get_by_test_id("stMain").get_by_role("button", name="CSV")).path().read_bytes()
    )


def test_a_saved_analysis_reopens_on_its_page_and_work_goes_on(visit):
    page = with_awkward_data(visit)
    go_to(page, "Multiple Regression")
    page.get_by_role("slider", name="SD of slopes").press("Home")
    expect(page.get_by_text("The prior is driving")).to_be_visible()
    assert "?" not in page.url
    answer = page.locator("[class*=st-key-headline]").first.inner_text()
    file = download(page, page.get_by_role("button", name="Save analysis")).path().read_bytes()

    later = visit()
    later.locator("input[type=file]").set_input_files(
        {"name": "a.bfa", "mimeType": "application/zip", "buffer": file}
    )
    expect(later.locator("[class*=st-key-headline]").first).to_have_text(answer, use_inner_text=True)
    go_to(later, "Categorical")
    expect(later.locator("h1")).to_have_text("Categorical")


def test_the_address_opens_the_same_page_on_a_cold_server(visit, browser, address):
    page = visit("counterfactuals")
    type_dag(page, "South -> Marriage -> Divorce")
    page.get_by_role("slider", name="SD of slopes").press("ArrowRight")
    page.wait_for_url("**beta_sd=0.55*")
    settle(page)
    answer = page.locator("[class*=st-key-headline]").first.inner_text()
    assert "Setting South" in answer
    with served(BFA) as cold:
        other = browser.new_page()
        other.goto(page.url.replace(address, cold))
        expect(other.locator("[class*=st-key-headline]").first).to_have_text(answer, use_inner_text=True)
        other.close()
