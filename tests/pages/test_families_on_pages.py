"""Every tab and the report, for the families that the examples do not show."""

import re

import pytest

from bfa_core.export.upgrade import AS_IN_VERSION_2
from tests.fits import test_levels, test_skewed_outcomes
from tests.pages.app_driver import App

pytestmark = pytest.mark.slow
FRAME = test_levels.simulated(120).join(test_skewed_outcomes.simulated(120)[["spent", "visits"]])


def opened(page, y, family=None, **settings):
    chosen = {
        f"{page}.y": y,
        "regression.predictors": ["g", "x"],
        "categorical.categories": ["g"],
        "counterfactuals.dag": f"dag {{ x [exposure]; {y} [outcome]; {{x g}} -> {y} }}",
    }
    if page == "counterfactuals":
        del chosen[f"{page}.y"]
    chosen |= {f"column.family.{y}": family} if family else {}
    return App("data").upload(FRAME).set(chosen | {f"categorical.show.{y}": "model"} | settings).open(page)


def everything_shown(app, page):
    shown = []
    for tab in app.each_view():
        assert not app.errors, tab
        shown += [tab, app.text, str(app.figures()), *(str(list(one)) for one in app.tables())]
    return "\n".join([*shown, re.sub(r"(?s)<(script|style).*?</\1>", "", app.download("Report"))])


@pytest.mark.thorough
@pytest.mark.parametrize("page", ["regression", "categorical", "counterfactuals"])
@pytest.mark.parametrize(
    ("y", "family", "sign"),
    [
        ("spent", "positive", "quasi-Tweedie"),
        ("visits", "count", "extra zeros"),
        ("answer", None, "cumulative logit"),
        ("mode", None, "multinomial logit"),
    ],
)
def test_every_tab_and_the_report(page, y, family, sign):
    assert sign in everything_shown(opened(page, y, family), page)


@pytest.mark.parametrize(
    "page",
    [
        "categorical",
        *(pytest.param(one, marks=pytest.mark.thorough) for one in ("regression", "counterfactuals")),
    ],
)
def test_the_robust_centre_is_never_called_a_mean(page):
    shown = everything_shown(opened(page, "y", "robust"), page)
    assert "centre of y" in shown
    assert not re.findall(
        r"(?i).{0,30}(?:mean (?:of )?y\b|\bmean, 9|(?:in|the|marginal|group) means|level's mean).{0,30}",
        shown,
    )


def test_an_earlier_file_keeps_its_plain_counts_until_the_visitor_changes_that():
    app = opened("regression", "visits", "count", **AS_IN_VERSION_2)
    app.set({"regression.tab": "Model and priors"})
    assert "Likelihood: negative binomial" in app.text
    assert "zero-inflated" in app.pick("Family's defaults", "current").text
