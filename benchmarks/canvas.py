"""A new arrow to the repainted answer, with 12 variables and 2,000 rows, against a bare page in Chromium."""

from statistics import median

import numpy as np
import pandas as pd

from benchmarks.pages import DRAWN, TIME_REPAINT, beside_a_bare_page
from benchmarks.timing import report
from tests.driver import go_to, launched, node, settle, type_dag, upload

CONFOUNDERS = [f"c{i}" for i in range(9)]
START = f"{{{' '.join(CONFOUNDERS)}}} -> x -> m -> y; x -> y; x [exposure]; y [outcome]"


def study(yes_no_cause):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2000, 9)), columns=CONFOUNDERS)
    shared, (e, f, g) = frame.sum(axis=1) / 4, rng.normal(size=(3, 2000))
    x = 1 * (shared + 1.5 * e > 0) if yes_no_cause else shared + e
    return frame.assign(x=x, m=x + f, y=2 * x + f + shared + g).round(3)


def arrow_ms(page, cause, effect):
    node(page, cause).press("a")
    node(page, effect).focus()
    page.evaluate(TIME_REPAINT)
    page.keyboard.press("Enter")
    milliseconds = page.evaluate("window.repainted")
    settle(page)
    return milliseconds


def main():
    with launched() as browser, beside_a_bare_page(browser) as (page, time_bare):
        go_to(page, "Counterfactuals")
        for cause in ("an amount", "yes/no"):
            upload(page, f"{cause[:3]}.csv", study(cause == "yes/no").to_csv(index=False).encode())
            type_dag(page, START)
            page.wait_for_selector(DRAWN, state="attached")
            bare, ours = time_bare(), median(arrow_ms(page, name, "y") for name in CONFOUNDERS)
            report(f"Arrow to repaint: the cause is {cause}", f"{ours:.0f} ms", f"{bare:.0f} ms", ours / bare)


if __name__ == "__main__":
    main()
