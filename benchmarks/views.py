"""Open every tab of every page in Chromium as rows grow: the slowest views, and the most chart data sent."""

import sys
import time

from benchmarks.pages import PAGES, SIMULATED_DAG, simulated_file
from tests.driver import BFA, launched, served, type_dag, upload, views_in_tab

CHART_BYTES = (
    "[...document.querySelectorAll('.figure')].reduce((sum, plot) => sum + (plot.spec?.length ?? 0), 0)"
)
# A quick run can end before the page shows it as running, so this also waits for new elements.
WATCH = """() => {
    window.finished = false;
    const app = document.querySelector("[data-test-script-state]");
    const ELEMENT = ".stElementContainer";
    const isElement = node => node.matches?.(ELEMENT) || node.querySelector?.(ELEMENT);
    const watcher = new MutationObserver(changes => {
        const ran = changes.some(one => one.attributeName || [...one.addedNodes].some(isElement));
        if (!ran || app.dataset.testScriptState !== "notRunning") return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => { window.finished = true }));
    });
    watcher.observe(app, {subtree: true, childList: true, attributeFilter: ["data-test-script-state"]});
}"""


def seconds_after(page, control):
    page.evaluate(WATCH)
    started = time.perf_counter()
    control.click(no_wait_after=True)
    page.wait_for_function("window.finished", timeout=120_000)
    return time.perf_counter() - started


def each_view(page):
    """The control that opens each further view. It has to be clicked before the next is asked for."""
    for place, tab in enumerate(page.get_by_role("tab").all_inner_texts()):
        if place:
            yield tab, page.get_by_role("tab", name=tab, exact=True)
        page.wait_for_timeout(200)
        for view in views_in_tab(page).all_inner_texts()[1:]:
            yield view, views_in_tab(page).filter(has_text=view)


def main():
    with launched() as browser, served(BFA) as address:
        for rows in map(int, sys.argv[1:] or (50, 5000, 100_000, 1_000_000)):
            page, times, most = browser.new_page(viewport={"width": 1280, "height": 720}), {}, 0
            page.goto(f"{address}/")
            upload(page, "simulated.csv", simulated_file(rows))
            for title in ["Data", *PAGES]:
                times[title] = seconds_after(
                    page, page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)
                )
                if title == "Counterfactuals":
                    type_dag(page, SIMULATED_DAG)
                page.get_by_role("tab").first.wait_for()
                for view, control in each_view(page):
                    times[f"{title}: {view}"] = seconds_after(page, control)
                    most = max(most, page.evaluate(CHART_BYTES))
                    assert not page.get_by_test_id("stAlertContentError").count(), (title, view)
            ordered = sorted(times, key=times.get, reverse=True)
            slowest = ", ".join(f"{view} {times[view]:.2f} s" for view in ordered[:5])
            median = times[ordered[len(ordered) // 2]]
            print(
                f"{rows:,} rows, {len(times)} views: median {median:.2f} s, at most {most / 1e6:.2f} "
                f"MB of charts. Slowest: {slowest}",
                flush=True,
            )
            page.close()


if __name__ == "__main__":
    main()
