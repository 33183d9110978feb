"""Table 1, and the editor of display names and units."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from bfa_core.export.document import collection_html
from bfa_core.views.description import BY, table_one
from bfa_core.views.view import Context
from bfa_core.work.dataset import Dataset
from bfa_core.work.desk import example_workspace
from bfa_core.work.setting import Settings
from tests.pages.app_driver import App


def table_of(data, by=None):
    settings = Settings()
    settings[BY] = by
    part = next(table_one(Context(data, settings)))
    frame = part.frame.assign(Variable=part.frame["Variable"].replace("", None).ffill())
    return frame.set_index(["Variable", "Statistic"]), part.note


@pytest.mark.slow
def test_a_table_is_split_named_renamed_and_added_to_the_report():
    app = App("data", {"example": "penguins.csv", "data.tab": "Names and units"})
    app.pick("Display name of body_mass_g", "<b>Mass</b>").pick("Unit of body_mass_g", "g")
    app.set({"data.tab": "Describe"}).pick("Split by", "sex").pick("Columns to describe", ["body_mass_g"])
    assert "<b>Mass</b> [body_mass_g]" in app.widget("Columns to describe").options
    table = app.table("Statistic")
    assert list(table)[2:] == [
        "All (N = 344)",
        "female (n = 165)",
        "male (n = 168)",
        "sex: no value (n = 11)",
    ]
    assert list(table.iloc[0, :4]) == ["<b>Mass</b> (g)", "Mean (SD)", "4,202 (802)", "3,862 (666)"]
    app.step("Rename a column", Column="body_mass_g", New_name="m").set({"data.tab": "Describe"})
    assert app.table("Statistic").equals(table)
    assert App("data", app.query).table("Statistic").equals(table)
    report = collection_html(app.click("Add to report").desk.shelf.report)
    assert "&lt;b&gt;Mass&lt;/b&gt; (g)" in report and "3,862 (666)" in report and "quartiles" in report


def test_awkward_columns_each_get_what_suits_them():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(4000),
            "town": np.r_[
                ["Big"] * 2000, [f"{one} town" for one in rng.choice(list("abcdefghijklmnopqrst"), 2000)]
            ],
            "rare": np.r_[1, np.zeros(3999, int)],
            "when": pd.date_range("2020-01-01", periods=4000),
            "tiny": np.r_[1e9, rng.normal(0.003, 0.001, 3999)],
            "same": 2.5,
        }
    )
    table, _ = table_of(Dataset.read("x.csv", frame.to_csv(index=False).encode()))
    cells = table.iloc[:, 0]
    assert "id" not in cells
    assert cells["town"].index[[0, -1]].tolist() == ["Big, n (%)", "11 others, n (%)"]
    assert cells["rare"].tolist() == ["3,999 (> 99.9%)", "1 (< 0.1%)"]
    assert cells["when"].tolist() == ["2020-01-01", "2025-06-22", "2030-12-13"]
    assert cells["tiny", "Median [Q1, Q3]"].startswith("0.00")
    assert cells["same", "Mean (SD)"] == "2.5 (0)"


@pytest.mark.slow
def test_a_date_is_chosen_as_a_date():
    days = np.arange(0, 600, 10).repeat(2)
    when, y = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"), days + np.tile([100, 118], 60)
    app = App("counterfactuals").upload(pd.DataFrame({"when": when, "y": y}))
    start, end = app.set({"counterfactuals.dag": "when -> y"}).at.date_input
    start.set_value(date(2024, 2, 1))
    end.set_value(date(2024, 5, 11))
    assert "to 2024-05-11 instead of 2024-02-01 would raise mean y by 100" in app.run().headline


def test_it_says_what_is_counted():
    table, note = table_of(example_workspace("Orthodont.csv").data, "Sex")
    assert "count rows" in note and list(table.loc["Subject", "Different values"]) == ["27", "11", "16"]
    table, note = table_of(example_workspace("Titanic.csv").data)
    assert "as many times" in note and list(table) == ["All (N = 2,201)"]
    assert "male = 1 (n = 257)" in table_of(example_workspace("Howell1.csv").data, "male")[0]
