"""Reports, figures, saved files and links, as a visitor gets them."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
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
    download(page, page.locator(".download").get_by_role("button", name="Report")).save_as(
        tmp_path / "report.html"
    )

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


def exported(page, kind):
    dialog = page.get_by_role("dialog", name="Export this figure")
    expect(dialog).to_have_attribute("aria-busy", "false")
    return download(page, dialog.get_by_role("button", name=kind)).path()


def test_a_figure_exports_at_its_width_with_whole_labels_and_keeps_a_typed_title(visit):
    page, typed = with_awkward_data(visit), "<i>Mine</i>, 50% $x$"
    pick(page, "First column (x)", LONG)
    scatter = page.locator("[class*=st-key-chart-the-data]")
    expect(scatter.locator(".xtitle")).to_contain_text("…")
    scatter.get_by_role("button", name="Export").click()
    page.get_by_label("Vertical axis title").fill(typed)
    with Image.open(exported(page, "PNG")) as png:
        assert 25.4 * png.width / png.info["dpi"][0] == pytest.approx(85, abs=0.1)
        pixels = np.array(png.convert("L"))
    assert all(edge.min() == 255 for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))
    page.get_by_label("Two columns").check()
    svg = ElementTree.parse(exported(page, "SVG")).getroot()
    assert svg.get("width") == "175mm"
    assert all(word in " ".join(svg.itertext()) for word in [*LONG.split(), typed])
    page.keyboard.press("Escape")
    expect(scatter.locator(".ytitle")).to_have_text(typed)
    scatter.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Reset the titles").click()
    expect(scatter.locator(".ytitle")).not_to_have_text(typed)


@pytest.mark.thorough
@pytest.mark.slow
def test_a_dag_exports_at_its_width(visit):
    page = visit("counterfactuals")
    page.locator("[class*=st-key-diagram-]").get_by_role("button", name="Export").first.click()
    svg = ElementTree.parse(exported(page, "SVG")).getroot()
    points = 12 * (85 * 72 / 25.4) / float(svg.get("viewBox").split()[2])
    assert svg.get("width") == "85mm" and 7 <= points <= 9 and "Divorce" in "".join(svg.itertext())


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.firefox_too
def test_a_table_pastes_as_a_table_and_its_text_stays_text(visit):
    page = with_awkward_data(visit)
    go_to(page, "Multiple Regression")
    pick(page, "Predictors", "=g")
    page.locator("h1").click()
    expect(page.get_by_role("rowheader", name="=g")).to_be_visible()
    page.get_by_role("button", name="Copy table").click()
    page.evaluate("""() => {
        const paper = Object.assign(document.createElement("div"), { contentEditable: true, id: "paper" });
        paper.onpaste = (event) => (window.pasted = event.clipboardData.getData("text/plain"));
        document.body.appendChild(paper).focus();
    }""")
    page.keyboard.press("Control+v")
    expect(page.locator("#paper table td").get_by_text("<b>y", exact=True)).to_have_count(1)
    expect(page.locator("#paper")).to_contain_text("Note. n = 45.")
    cells = re.split(r"[\t\n]", page.evaluate("window.pasted"))
    assert {"'=g", "'=1+1", "<b>y"} <= set(cells)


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
