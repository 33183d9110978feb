"""The matrix against one pair in JAGS, and the other correlation views against a bare page's repaint."""

import sys
from statistics import median

import numpy as np
import pandas as pd

import bfa_core as bfa
from benchmarks.correlation import jags
from benchmarks.pages import beside_a_bare_page, each_data_set
from benchmarks.timing import report, timed
from tests.driver import launched, settle

VIEWS = ["Bayes factor", "Equivalence", "Sensitivity", "Sequence", "Influential rows"]

# Resolves to the time from pressing a tab to the frame after its sentence and its charts or table exist.
TIME_VIEW = """() => { window.drawn = new Promise(resolve => addEventListener("pointerdown", press => {
    const look = () => {
        const panel = [...document.querySelectorAll("[role=tabpanel]")].find(one => one.offsetHeight);
        const charts = [...(panel?.querySelectorAll(".figure") ?? [])];
        const ready = panel?.querySelector("[class*=st-key-headline] p")
            && document.querySelector("[data-test-script-state=notRunning]")
            && charts.every(one => one.querySelector(".trace"))
            && (charts.length || panel.querySelector("canvas"));
        const finish = () => setTimeout(() => resolve(performance.now() - press.timeStamp));
        requestAnimationFrame(ready ? finish : look);
    };
    look();
}, {once: true, capture: true})) }"""


def matrix():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((500, 20)) + rng.standard_normal((500, 1)) * rng.uniform(-1, 1, 20)
    frame = pd.DataFrame(values * np.sqrt(8 / rng.chisquare(8, (500, 1)))).add_prefix("c")
    fit = bfa.correlate(frame, "c0", "c1")
    ours, summary = timed(lambda: bfa.correlate_matrix(frame, list(frame)).summary())
    peer, (_, rho) = timed(lambda: jags(fit.spec.x.standardised, fit.spec.y.standardised))
    measure = (
        f"{summary['median'].count()} pairs against one in JAGS (rho {summary['median'][0]:.3f}, {rho:.3f})"
    )
    report(measure, f"{ours:.2f} s", f"{peer:.1f} s", ours / peer)


def view_ms(page, name):
    times = []
    for _ in range(3):
        page.get_by_role("tab", name="Summary").press("Enter")
        settle(page)
        # A new prior makes a new fit, so nothing of the view is remembered.
        page.locator("input[type=range]").first.press("ArrowRight")
        settle(page)
        page.evaluate(TIME_VIEW)
        page.get_by_role("tab", name=name).click()
        times.append(page.evaluate("window.drawn"))
        settle(page)
    return median(times)


def views():
    with launched() as browser, beside_a_bare_page(browser) as (page, time_bare):
        for data in each_data_set(page):
            bare = time_bare()
            for name in VIEWS:
                ours = view_ms(page, name)
                report(f"Open {name}, {data}", f"{ours:.0f} ms", f"{bare:.0f} ms", ours / bare)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("views", "matrix"):
        {"views": views, "matrix": matrix}[part]()
