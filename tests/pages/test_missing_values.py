"""Lost rows are told beside the answer, and can be imputed."""

import pytest

from tests.pages.app_driver import App

pytestmark = pytest.mark.slow
TITLE = "Ozone, with gaps (airquality)"


def warnings_of(app):
    return " ".join(one.value for one in app.at.warning)


def test_every_page_tells_of_the_loss():
    app = App("correlation").use(TITLE)
    assert "37 of 153 rows (24%) were left out" in warnings_of(app)
    app.set({"categorical.y": "Ozone", "categorical.categories": [], "categorical.tab": "Missing values"})
    assert "37 of 153" in warnings_of(app.open("categorical"))
    assert "Wind" in list(app.table("Complete rows")["Column"])
    app.set({"counterfactuals.dag": "dag { Wind [exposure]; Ozone [outcome]; Wind -> Ozone }"})
    assert "37 of 153" in warnings_of(app.open("counterfactuals"))
    assert "37 of 153 rows were imputed" in app.click("Impute them").text


def test_imputing_reaches_the_tabs_and_the_report_and_can_be_undone():
    app = (
        App("regression")
        .use(TITLE)
        .set({"regression.predictors": ["Solar.R"], "regression.spread": "shared"})
    )
    before = app.headline
    assert app.click("Impute them").headline != before
    assert "complete rows only" in app.set({"regression.tab": "Model checks"}).text
    report = app.set({"regression.tab": "Report and code"}).download("Report")
    assert "imputed 40 times" in str(report)
    assert "Not available" not in str(report).split("<script")[0]
    assert app.click("Use complete rows only").headline == before
