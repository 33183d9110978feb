"""Whatever interrupts the work, a page ends on the result of its own data and settings, or on none."""

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests.driver import headline, open_view, pick, samplers, server_at, settle, upload

# Lets a test cut the page's connection, and keep it cut.
CUTTABLE = """
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    window.socket = this;
    if (window.cut) this.close();
  }
};"""


DRAG_AND_CANCEL = """async (slider) => {
  for (slider.value of [20, 30, 40]) slider.dispatchEvent(new Event("input"));
  slider.dispatchEvent(new Event("change"));
  await new Promise((done) => setTimeout(done, 50));
  document.querySelector(".st-key-cancel button").click();
}"""


def opposed(rows):
    """A correlation of −0.8, where the example's is −0.64."""
    x, noise = np.random.default_rng(0).standard_t(30, (2, rows))
    return pd.DataFrame({"load": x, "speed": 0.6 * noise - 0.8 * x}).round(4).to_csv(index=False).encode()


def start_pymc(page, stage="Sampling in PyMC"):
    page.get_by_role("button", name="Options").click()
    page.get_by_role("combobox", name="Engine").click()
    page.get_by_role("option", name="PyMC").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text(stage)).to_be_visible(timeout=120_000)


def results(page):
    return page.locator(".js-plotly-plot, [class*=st-key-headline]")


@pytest.fixture
def sampling(visit):
    """A page in the middle of a long run of PyMC."""
    page = visit(script=CUTTABLE)
    upload(page, "long.csv", opposed(100_000))
    start_pymc(page)
    return page


def test_pymc_serves_others_while_it_compiles_and_can_be_cancelled(visit, address):
    page, other = visit(), visit()
    start_pymc(page, "Compiling the model")
    expect(other.get_by_role("button", name="Cancel")).to_be_hidden()
    compiling = samplers(server_at(address))
    assert compiling
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()
    expect(results(page)).to_have_count(0)
    assert not psutil.wait_procs(compiling, timeout=30)[1]
    other.get_by_text("Sceptical").click()
    expect(other.get_by_text("Divorce is −0.49")).to_be_visible()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_text("Divorce is −0.6")).to_be_visible(timeout=120_000)
    open_view(page, "Checks", "Diagnostics")
    expect(page.get_by_text("PyMC's NUTS passed")).to_be_visible()


def test_switching_data_in_the_middle_of_a_fit(sampling):
    upload(sampling, "short.csv", opposed(60))
    expect(sampling.get_by_text("n = 60)")).to_be_visible()
    expect(sampling.locator(".js-plotly-plot .point")).to_have_count(60)
    expect(sampling.get_by_text("100,000")).to_have_count(0)
    expect(sampling.get_by_test_id("stProgress")).to_have_count(0)


def test_a_connection_that_drops_in_the_middle_of_a_fit(sampling):
    sampling.evaluate("window.cut = true; socket.close()")
    expect(sampling.get_by_role("combobox", name="Group by")).to_be_disabled()
    sampling.evaluate("window.cut = false")
    expect(sampling.get_by_role("combobox", name="Group by")).to_be_enabled()
    # The fast engine's result must not pass for PyMC's.
    sampling.get_by_role("button", name="Cancel").click()
    expect(sampling.get_by_text("Cancelled")).to_be_visible()
    expect(results(sampling)).to_have_count(0)
    pick(sampling, "Engine", "Fast")
    expect(sampling.get_by_text("speed is −0.8")).to_contain_text("n = 100,000")


def test_a_killed_sampler_leaves_no_result_and_loses_no_data(sampling, address):
    for process in samplers(server_at(address)):
        process.kill()
    expect(sampling.get_by_text("stopped before it had finished")).to_be_visible()
    expect(results(sampling)).to_have_count(0)
    pick(sampling, "Engine", "Fast")
    expect(sampling.get_by_text("speed is −0.8")).to_contain_text("n = 100,000")


def test_a_slider_moved_while_the_connection_is_down(visit):
    page = visit(script=CUTTABLE)
    slider = page.get_by_role("slider", name="Expect positive")
    page.evaluate("window.cut = true; socket.close()")
    expect(page.get_by_role("combobox", name="Group by")).to_be_disabled()
    slider.fill("5")
    slider.fill("9")
    page.evaluate("window.cut = false")
    expect(page.get_by_text("expect ρ near 0.80")).to_be_visible()
    expect(slider).to_have_value("9")


@pytest.mark.parametrize("last", ["preset", "slider"])
def test_the_last_action_wins_while_the_page_is_busy(visit, last):
    page = visit()
    upload(page, "slow.csv", opposed(20_000))
    open_view(page, "Sensitivity", "Sequence")
    slider, preset = (
        page.get_by_role("slider", name="Expect positive"),
        page.get_by_role("button", name="Sceptical"),
    )
    for value in ("20", "30", "40"):
        slider.fill(value)
    preset.click()
    if last == "slider":
        slider.fill("5")
    expected = "expect ρ near −0.33" if last == "slider" else "expect ρ near 0"
    expect(page.get_by_text(expected)).to_be_visible(timeout=120_000)
    page.wait_for_timeout(2000)
    settle(page)
    assert slider.input_value() == ("5" if last == "slider" else "10")
    expect(page.get_by_role("slider", name="Expect negative")).to_have_value("10")


def test_a_run_that_is_cancelled_straight_after_a_drag_stays_cancelled(visit):
    page = visit()
    start_pymc(page, "Cancel")
    expect(headline(page)).to_be_visible(timeout=120_000)
    settle(page)
    page.get_by_role("slider", name="Expect positive").evaluate(DRAG_AND_CANCEL)
    expect(page.get_by_text("Cancelled")).to_be_visible()
    page.wait_for_timeout(3000)
    expect(page.get_by_text("Cancelled")).to_be_visible()


def test_rapid_changes_to_two_sliders_end_on_their_last_values(visit):
    page = visit()
    upload(page, "slow.csv", opposed(15_000))
    a, b = (page.get_by_role("slider", name=f"Expect {sign}") for sign in ("positive", "negative"))
    for step in range(3, 31, 3):
        a.fill(str(step))
        b.fill(str(40 - step))
    expect(page.get_by_text("expect ρ near 0.50")).to_be_visible()
    settle(page)
    expect(page.get_by_text("expect ρ near 0.50")).to_be_visible()
    assert (a.input_value(), b.input_value()) == ("30", "10")
