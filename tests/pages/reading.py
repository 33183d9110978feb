"""The numbers in a sentence, with their signs, whether it says "−1.4" or "1.4 lower"."""

import re

from bfa_core.work.declared import PLOTTED
from tests.pages.app_driver import unescaped

NUMBER = r"−?\d[\d,]*(?:\.\d+)?"


def number(text, word=""):
    return float(text.replace("−", "-").replace(",", "")) * (-1 if word == "lower" else 1)


def intervals(text):
    """Each as (low, high)."""
    found = re.findall(rf"({NUMBER})(?: (lower))? to ({NUMBER})(?: (lower|higher))?[);]", text)
    return [tuple(sorted([number(a, first or last), number(b, last)])) for a, first, b, last in found]


def numbers(text):
    text = re.sub(rf"would lower (.*?) by (an estimated )?({NUMBER})", r"\1 \3 lower", text)
    return [number(*one) for one in re.findall(rf"({NUMBER})(?: SD)?(?: (lower))?", text)]


def said_on(app, page):
    """A page's sentences. With many predictors, each has its own once it is plotted."""
    said = [one.value for one in app.open(page).at.main.markdown]
    if page == "regression" and len(predictors := app.widget("Predictors").value) > 2:
        before = app.workspace.settings[PLOTTED]
        said += [app.set({PLOTTED.name: name}).headline for name in predictors]
        app.workspace.settings[PLOTTED] = before
    return unescaped(" ".join(said))


def assert_same_numbers(then, now):
    """Every interval and every decimal number of an earlier release's sentence, with its sign."""
    assert intervals(then) and set(intervals(then)) <= set(intervals(now)), (then, now)
    told = numbers(now) + [end for pair in intervals(now) for end in pair]
    for one in map(number, re.findall(r"−?\d+\.\d+", then)):
        # A probability is now that of the likelier direction.
        assert one in told or (0 < one < 0.5 and round(1 - one, 3) in told), (one, now)
    assert all(size in now for size in re.findall(r"n = \d+", then)), now
