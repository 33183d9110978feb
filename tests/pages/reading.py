"""The numbers in a sentence, with their signs, whether it says "−1.4" or "1.4 lower"."""

import re

import pytest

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


def assert_same_numbers(then, now, redrawn=False):
    """Every interval and every decimal number of an earlier release's sentence, with its sign.

    Where the same posterior is `redrawn` by today's importance sampler, they agree up to Monte Carlo error.
    An HDI's end has a standard error of about 3% of its width in each run, and a probability one of 0.007.
    """
    assert intervals(then), then
    for low, high in intervals(then):
        assert pytest.approx((low, high), rel=0, abs=redrawn * (high - low) / 10) in intervals(now), (
            then,
            now,
        )
    told = numbers(now) + [end for pair in intervals(now) for end in pair]
    for one in map(number, re.findall(r"−?\d+\.\d+", then)):
        around = [(high - low) / 10 for low, high in intervals(then) if low <= one <= high]
        slack = redrawn * max(around, default=0.02)
        # A probability is now that of the likelier direction.
        forms = [one, round(1 - one, 3)] if 0 < one < 0.5 else [one]
        assert any(pytest.approx(form, rel=0, abs=slack) in told for form in forms), (one, now)
    assert all(size in now for size in re.findall(r"n = \d+", then)), now
