"""What a slider step leaves on the screen."""

from playwright.sync_api import expect

from benchmarks.pages import SIMULATED_DAG, simulated_file
from tests.driver import centre, headline, open_view, pick, settle, type_dag, upload

# Each chart's paths as they stand, and then once Plotly has drawn the newest figure from nothing.
SHOWN_AND_DUE = """async () => {
    const paths = (plot) => [...plot.querySelectorAll(".scatterlayer path")]
        .map((one) => `${one.getAttribute("d")} ${one.getAttribute("transform")}`).sort();
    const pairs = [];
    for (const plot of document.querySelectorAll(".js-plotly-plot")) {
        const fresh = document.body.appendChild(document.createElement("div"));
        // On the same axes, which a small step leaves as they are.
        const layout = structuredClone(plot.layout);
        for (const [name, axis] of Object.entries(layout)) if (/^.axis/.test(name)) axis.autorange = false;
        await Plotly.newPlot(fresh, JSON.parse(plot.spec).data, layout);
        pairs.push([paths(plot), paths(fresh)]);
        fresh.remove();
    }
    return pairs;
}"""


def test_the_keyboard_keeps_moving_a_slider_after_a_choice_in_a_menu(visit):
    """A menu that is handed its value at every run takes the focus back, and with it the arrow keys."""
    page = visit("counterfactuals")
    upload(page, "trial.csv", simulated_file(300))
    type_dag(page, SIMULATED_DAG)
    pick(page, "And watch", "cured")
    page.locator("input[type=range]").first.focus()
    seen = []
    for key in ("ArrowRight", "ArrowRight", "Home", "ArrowRight"):
        page.keyboard.press(key)
        settle(page)
        pairs = page.evaluate(SHOWN_AND_DUE)
        assert pairs and all(shown == due for shown, due in pairs)
        assert pairs not in seen
        seen.append(pairs)


def test_the_answer_follows_a_drag_while_a_slow_view_waits_for_its_end(visit):
    page = visit()
    open_view(page, "Sensitivity")
    before, (x, y) = headline(page).inner_text(), centre(slider := page.locator("input[type=range]").first)
    page.mouse.move(x - 40, y)
    page.mouse.down()
    page.mouse.move(x, y, steps=3)
    expect(page.get_by_text("when you let go")).to_be_attached()
    expect(headline(page)).not_to_have_text(before)
    page.mouse.up()
    expect(page.get_by_role("rowheader", name=f"Beta({slider.input_value()}, 1), yours")).to_be_attached()
