import numpy as np
import pandas as pd
import pytest

from bfa_core.work import dataset
from bfa_core.work.examples import EXAMPLES
from tests.pages.app_driver import App
from tests.pages.reading import numbers
from tests.support import ROOT

FILES = ROOT / "tests" / "intake" / "files"
CODED = "x,y,z\n1,2,5\n2,1,3\n3,4,4\n4,3,1\n5,6,2\n6,9999,7\n"


def preparing(action, source="penguins.csv"):
    app = App("data").pick("Data in use", source).set({"data.tab": "Prepare"})
    return app.pick("What would you like to do?", action)


def test_a_question_holds_back_only_its_column_and_one_click_settles_it():
    app = App().upload(CODED)
    assert "9999" in app.text
    assert app.widget("Second column (y)").options == ["x", "z"]
    app.click("issing")
    assert "A question about" not in app.text
    assert "r = 0.8220" in app.text
    assert "n = 5" in app.text


def test_a_bad_file_is_explained_and_the_data_stay():
    app = (
        App()
        .upload("a,b\n1,2\n2,1\n3,5\n4,4\n")
        .upload((FILES / "24_ragged_long.csv").read_bytes(), "bad.csv")
    )
    assert "bad.csv" in app.errors
    assert "ine 7" in app.errors
    assert "between a and b" in app.text


@pytest.mark.parametrize("path", sorted(FILES.glob("[0-9]*")), ids=lambda path: path.name)
def test_every_sample_file_can_be_looked_at_and_its_questions_answered(path):
    app = App("data").upload(path.read_bytes(), path.name)
    for _ in range(3):
        if answers := [button for button in app.at.button if (button.key or "").startswith("answer:")]:
            answers[0].click()
            app.run()
    assert "A question about" not in app.text
    assert len(app.set({"data.tab": "Columns"}).table("kind")) >= 2


def test_the_reading_can_be_overruled_and_started_over():
    app = App("data").upload("a;b\n1,5;2\n2,5;3\n3,5;1\n")
    assert app.table("a")["a"].sum() == 7.5
    assert "4 rows" in app.pick("Column names", False).text
    assert "3 rows" in app.click("Start over").text


def test_a_filter_shows_on_other_pages_and_undoing_it_restores_the_result():
    app = preparing("Keep rows with certain levels")
    before = app.open("correlation").text
    app.open("data").pick("Levels to keep", ["Gentoo"]).click("Apply").open("correlation")
    assert "Keep rows where" in app.text
    assert "n = 123" in app.text
    assert app.open("data").click("Undo").open("correlation").text == before


def test_the_log_of_zero_is_reported():
    app = preparing("Add a calculated column", "Howell1.csv").pick("Column", "age").click("Apply")
    assert "at or below 0" in app.text
    assert "log(age)" in app.open("correlation").widget("First column (x)").options


def test_a_step_that_others_need_cannot_be_undone_by_accident():
    app = preparing("Add a calculated column", "milk.csv").pick("Column", "mass").click("Apply")
    app.pick("What would you like to do?", "Keep rows within a range").pick("Column", "log(mass)")
    app.pick("At least", 0.0).click("Apply").click("Undo", 0)
    assert "Nothing was changed" in app.errors
    assert "log(mass)" in app.table("mass")


def test_levels_can_be_merged_reordered_and_declared_missing():
    app = preparing("Rename or merge levels").pick(
        "Level to rename, or levels to merge", ["Adelie", "Gentoo"]
    )
    app.pick("New name", "Other").click("Apply").pick("What would you like to do?", "Reorder levels")
    app.pick("Pick the levels in their new order", ["Chinstrap"]).click("Apply")
    app.pick("What would you like to do?", "Declare missing-value codes").pick("Column", "year")
    app.pick("Values that mean “missing”, with semicolons between", "2007; 2008").click("Apply")
    profile = app.set({"data.tab": "Columns"}).table("kind").set_index("name")
    assert profile.loc["species", "values"] == "Chinstrap and Other"
    assert profile.loc["year", "missing"] == 224


def test_an_id_is_offered_only_once_it_is_declared_a_number():
    app = App().upload((FILES / "11_title_and_footnotes.csv").read_bytes())
    assert "id" not in app.widget("First column (x)").options
    app.open("data").set({"data.tab": "Prepare", "data.action": "Treat a column as a number or a category"})
    assert "id" in app.click("Apply").open("correlation").widget("First column (x)").options


def test_pasted_cells_are_read_and_survive_a_look_at_an_example():
    app = App("data").set({"data.tab": "Paste cells"})
    app.at.text_area[0].set_value("dose\tgain\n1\t2,5\n2\t1,5\n3\t4,25\n4\t6\n")
    app.click("Use these cells").open("correlation").pick("Data in use", "milk.csv")
    assert "between dose and gain" in app.use("pasted cells").text


def test_moving_a_widget_does_not_read_the_file_again(monkeypatch):
    app = App().upload(CODED)
    monkeypatch.delattr(dataset, "read_table")
    monkeypatch.delattr(dataset, "prepare")
    assert (
        "89% credible interval" in app.pick("Credible interval", 0.89).open("data").open("correlation").text
    )


@pytest.mark.parametrize("title", [one.title for example in EXAMPLES.values() for one in example.analyses])
def test_every_example_button_opens_a_finished_analysis(title):
    app = App("data").set({"data.tab": "Examples"}).click(title)
    assert app.figures()
    assert not app.errors


SCALE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def numbering(levels):
    """A file in which stress falls as the answer rises, on the form that numbers the answers."""
    rng = np.random.default_rng(0)
    rung = np.arange(100) % 5
    frame = pd.DataFrame({"How is it?": np.array(levels)[rung], "stress": rng.normal(-rung).round(2)})
    app = App("data").upload(frame).set({"data.tab": "Prepare"})
    return app.pick("What would you like to do?", "Treat a column as a number or a category")


def test_a_known_scale_is_numbered_from_low_to_high_and_can_be_renamed():
    app = numbering(SCALE).click("Apply")
    assert "“Strongly disagree” is 1" in app.text and "“Strongly agree” is 5" in app.text
    app.pick("What would you like to do?", "Rename a column").pick("New name", "liking").click("Apply")
    assert "liking and stress is −0.8" in app.open("correlation").text


def test_an_unknown_scale_is_not_numbered_until_its_order_is_given():
    levels = ["nie", "selten", "manchmal", "oft", "immer"]
    app = numbering(levels).click("Apply")
    assert "Fill in the choices" in app.text and "None yet" in app.text
    for number, level in enumerate(levels, 1):
        app.pick(level, float(number))
    app.click("Apply")
    assert "How is it? and stress is −0.8" in app.open("correlation").text


@pytest.mark.parametrize("page", ["correlation", "regression", "counterfactuals", "categorical"])
def test_a_date_is_a_predictor_in_days_on_every_tab(page):
    rng = np.random.default_rng(0)
    days = rng.integers(0, 30, 120) * 10
    when = (pd.Timestamp("2024-01-13") + pd.to_timedelta(days, unit="D")).strftime("%d/%m/%Y")
    app = App(page).upload(
        pd.DataFrame({"when": when, "g": ["a", "b"] * 60, "y": rng.normal(days / 100, 0.1)})
    )
    chosen = {
        "regression.predictors": ["when"],
        "categorical.covariates": ["when"],
        "counterfactuals.dag": "when -> y",
    }
    before = app.set(chosen).headline
    axes = [
        one for figure in app.figures().values() for one in figure["layout"].values() if isinstance(one, dict)
    ]
    assert page == "categorical" or any(one.get("type") == "date" for one in axes)
    for tab in app.each_view():
        assert not app.errors, tab
    app.step("Treat a column as a number or a category", Column="when").open(page)
    assert page in ("counterfactuals", "categorical") or numbers(app.headline) == numbers(before)
    assert page == "categorical" or "when (days since 2024-01-13)" in str(app.figures())


def test_columns_are_stacked_and_spread_again():
    wide = pd.DataFrame({"id": [7, 8, 9], "rt_pre": [1.5, 2, 3], "rt_post": [4, 5.5, 6]})
    app = (
        App()
        .upload(wide)
        .step("Stack columns (wide to long)", **{"Columns to stack, in their order": ["rt_pre", "rt_post"]})
    )
    assert app.table("rt")[["Time", "rt"]].to_numpy()[:2].tolist() == [["pre", 1.5], ["post", 4]]
    app.step("Spread a column (long to wide)", One_column_for_each_level_of=["Time"])
    assert app.table("rt_pre").to_numpy().tolist() == wide.to_numpy().tolist()
