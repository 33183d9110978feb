"""The results table and typed axis titles, through a visitor's changes of mind."""

import html
from unittest.mock import patch

import pytest

from bfa_core.ui import parts
from tests.pages.app_driver import App

pytestmark = pytest.mark.slow


def penguins(outcome, *predictors):
    app = App("regression").pick("Data in use", "penguins.csv")
    return app.pick("Outcome", outcome).pick("Predictors", list(predictors))


def test_the_reference_level_follows_a_rename_and_reaches_the_report():
    app = penguins("sex", "species", "bill_depth_mm").pick("Reference for species", "Gentoo")
    form = {"Category": "species", "Level to rename, or levels to merge": ["Gentoo"], "New name": "Papua"}
    app.step("Rename or merge levels", **form).set({"column.unit.bill_depth_mm": "mm"}).open("regression")
    table = app.table("Odds ratio")
    assert table["Level or change"][1:4].tolist() == ["Papua (reference)", "Adelie", "Chinstrap"]
    assert table["Level or change"][4].count(" mm") and table["Odds ratio"][1] == "1"
    report = html.unescape(app.set({"regression.tab": "Report and code"}).download("Report"))
    assert "Papua (reference)" in report and table.attrs["note"] in report


def type_titles(app, figure, titles):
    """AppTest cannot operate the dialog, so this calls what the chart would."""
    with patch.object(parts, "chart", wraps=parts.chart) as drawn:
        app.run()
    keep = next(call.args[-1] for call in drawn.call_args_list if call.args[1] == figure)
    with patch("streamlit.session_state", app.at.session_state._state):
        keep(titles)
    return app.run()


def test_a_typed_title_stays_with_its_columns():
    def titles(figure):
        return app.figures()[figure]["layout"]["xaxis"]["title"]["text"]

    app, scatter, rho = App(), "the data under the fitted model", "prior and posterior of the correlation"
    type_titles(type_titles(app, scatter, {"xaxis": "<b>Age"}), rho, {"xaxis": "Age with divorce"})
    app.pick("Second column (y)", "Marriage")
    assert (titles(scatter), titles(rho)) == ("MedianAgeMarriage", "Correlation ρ")
    app.pick("Second column (y)", "Divorce").step("Rename a column", Column="Divorce", New_name="Split")
    app.set({"column.unit.Split": "per 1,000"}).open("correlation")
    assert (titles(scatter), titles(rho)) == ("&lt;b&gt;Age", "Age with divorce")
    saved = app.download("Save analysis")
    app = App().upload(saved, "again.bfa")
    assert "Age with divorce" in app.set({"correlation.tab": "Report and code"}).download("Report")
    type_titles(app, rho, {})
    assert (titles(scatter), titles(rho)) == ("&lt;b&gt;Age", "Correlation ρ")
