"""Launch to first result, and key press to repaint, against a bare Streamlit page in Chromium."""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import report
from tests.driver import BFA, go_to, launched, open_view, pick, served, settle, type_dag, upload

BARE = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))),
    *("--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"),
]
PAGES = ["Correlation", "Multiple Regression", "Categorical", "Counterfactuals"]
SIMULATED_DAG = (
    "arm -> dose -> age -> score; dose -> score; dose -> cured <- age; dose [exposure]; score [outcome]"
)
FAMILIES = {
    "robust": {"Family": "Robust"},
    "yes/no": {"Outcome": "cured"},
    "count": {"Outcome": "visits", "Family": "Count"},
}
OTHER_MODELS = {
    "Correlation": {"4 groups": {"Group by": "arm"}},
    "Multiple Regression": FAMILIES,
    "Categorical": FAMILIES,
    "Counterfactuals": {"yes/no": {"And watch": "cured"}},
}
SLOW_VIEWS = {
    "Correlation": [("Sensitivity", "Sequence"), ("Matrix", None)],
    "Multiple Regression": [("Evidence", "Compare models")],
    "Categorical": [("Checks", None)],
    "Counterfactuals": [("Trust", None)],
}
DRAWN = ".js-plotly-plot .scatterlayer .trace"

# Resolves to the time from the key press to the frame after the last change to a chart outside `apart`.
TIME_REPAINT = """(apart = "none") => { window.repainted = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("No chart changed.")), 20000);
    const CHARTS = ".js-plotly-plot, .stGraphVizChart";
    let pressed, painted, quiet;
    addEventListener("keydown", event => { pressed = event.timeStamp }, {once: true, capture: true});
    const watcher = new MutationObserver(changes => {
        const counts = ({target}) => target.closest?.(CHARTS) && !target.closest(apart);
        if (!pressed || !changes.some(counts)) return;
        requestAnimationFrame(() => setTimeout(() => { painted = performance.now() }));
        clearTimeout(quiet);
        quiet = setTimeout(() => { watcher.disconnect(); resolve(painted - pressed) }, 450);
    });
    watcher.observe(document.body, {subtree: true, childList: true, attributeFilter: ["d"]});
}) }"""


def launch_seconds(browser, command, charts, path=""):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    started = time.perf_counter()
    with served(command, cwd=tempfile.gettempdir()) as address:
        page.goto(f"{address}/{path}", wait_until="commit")
        page.wait_for_function(f"document.querySelectorAll('.js-plotly-plot:has(.trace)').length >= {charts}")
        seconds = time.perf_counter() - started
    page.close()
    return seconds


def repaint_ms(page, apart="none", steps=9):
    page.wait_for_selector(DRAWN, state="attached")
    settle(page)
    slider = page.locator("input[type=range]").first
    has_room = slider.evaluate("one => Number(one.value) < 0.7 * one.max")
    times = []
    for _ in range(steps):
        page.evaluate(TIME_REPAINT, apart)
        slider.press("ArrowRight" if has_room else "ArrowLeft")
        times.append(page.evaluate("window.repainted"))
        page.wait_for_selector("[data-test-script-state=notRunning]")
    return median(times[2:])


def simulated_file(rows, bend=0, groups="arm"):
    rng = np.random.default_rng(rows)
    group, (a, b, c) = rng.integers(4, size=rows), rng.standard_t(8, (3, rows))
    columns = {"score": 50 + 4 * a - 3 * b + group + 5 * c, "dose": 10 + a, "age": 40 + 5 * (a + b)}
    columns["score"] += bend * (3 * a**2 + 3 * a * c)
    columns |= {"cured": 1 * (rng.logistic(size=rows) < a), "visits": rng.poisson(rng.gamma(3, expit(b)))}
    frame = pd.DataFrame(columns).round(3).assign(**{groups: np.array(list("ABCD"))[group]})
    return frame.to_csv(index=False).encode()


@contextmanager
def beside_a_bare_page(browser):
    """A page with the dashboard, and a function that times the bare page's repaint in the same browser."""
    page, bare = (browser.new_page(viewport={"width": 1280, "height": 720}) for _ in range(2))
    with served(BARE, cwd=tempfile.gettempdir()) as bare_address, served(BFA) as address:
        bare.goto(bare_address)
        page.goto(f"{address}/correlation")
        yield page, lambda: repaint_ms(bare)


def each_data_set(page):
    yield "first example"
    pick(page, "Data in use", "Sleep")
    yield "sleepstudy"
    for rows in (500, 5000):
        upload(page, f"simulated_{rows}.csv", simulated_file(rows))
        yield f"{rows:,} rows"
    upload(page, "curved.csv", simulated_file(500, bend=1))
    yield "500 curved rows"
    upload(page, "sites.csv", simulated_file(500, groups="site"))
    yield "500 rows in 4 units"


def each_model(page, title, data):
    go_to(page, title)
    if "rows" in data and title == "Counterfactuals":
        type_dag(page, SIMULATED_DAG.removeprefix("arm -> ") if "units" in data else SIMULATED_DAG)
    yield title
    has_others = data == "5,000 rows" or (data in ("500 rows", "500 rows in 4 units") and title == PAGES[1])
    for name, choices in OTHER_MODELS[title].items() if has_others else ():
        for label, option in choices.items():
            pick(page, label, option)
        yield f"{title}, {name}"
        if name == "robust":
            pick(page, "Family", "Normal")  # or the column would stay robust on the next page


def with_slow_views(page, title, bare):
    """The answer's own picture, while the view below it is still being worked out."""
    for tab, view in SLOW_VIEWS[title]:
        open_view(page, tab, view)
        ours = repaint_ms(page, apart="[role=tabpanel]", steps=5)
        report(f"The same with {view or tab} open", f"{ours:.0f} ms", f"{bare:.0f} ms", ours / bare)
    page.get_by_role("tab").first.click()


def main():
    with launched() as browser:
        launches = [
            (launch_seconds(browser, BFA, 2, "correlation"), launch_seconds(browser, BARE, 1))
            for _ in range(3)
        ]
        ours, bare = np.median(launches, axis=0)
        report("Launch to first result", f"{ours:.2f} s", f"{bare:.2f} s", ours / bare)

        ratios = []
        with beside_a_bare_page(browser) as (page, time_bare):
            for data in each_data_set(page):
                bare = time_bare()  # again and again, since a machine's speed drifts
                for title in sys.argv[1:] or PAGES:
                    for model in each_model(page, title, data):
                        ours, measure = repaint_ms(page), f"Slider to repaint: {model}, {data}"
                        report(measure, f"{ours:.0f} ms", f"{bare:.0f} ms", ours / bare)
                        ratios.append(ours / bare)
                        if model == title and data == "5,000 rows":
                            with_slow_views(page, title, bare)
        print(f"Over {len(ratios)} cases, the median is {median(ratios):.2f} and the worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
