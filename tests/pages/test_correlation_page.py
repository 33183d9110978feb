import numpy as np
import pandas as pd
import pytest

from bfa_core.work.examples import EXAMPLES
from tests.pages.app_driver import App
from tests.support import example

WILD = pd.DataFrame({"x": [*range(1, 11), 30], "y": [2, 1, 4, 3, 6, 5, 8, 7, 10, 9, -20]})


def test_the_first_screen_has_an_answer():
    app = App()
    assert "MedianAgeMarriage and Divorce is −0.64 (95% credible interval" in app.text
    assert "r = −0.5972" in app.text
    assert len(app.figures()) == 2
    row = app.table("Correlation ρ").iloc[0].tolist()
    assert row[:2] == ["MedianAgeMarriage and Divorce", "−0.64"] and f": {row[2]}; n = 50" in app.text
    app.set({"correlation.tab": "Summary"})
    assert app.table("Parameter")["Parameter"].tolist() == ["rho", "mu_x", "mu_y", "sigma_x", "sigma_y", "nu"]


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"Titanic.csv"}))  # which has no numbers
def test_every_example_and_tab_draws(name):
    app = App().pick("Data in use", name)
    for tab, expected in [("Diagnostics", "Pareto k"), ("Report and code", "It needs only PyMC")]:
        assert expected in app.set({"correlation.tab": tab}).text
    assert not app.errors


def test_results_follow_the_prior_and_come_back_identical():
    app = App()
    first = app.text, app.figures()
    app.set({"correlation.a": 8, "correlation.b": 2})
    assert "near 0.60" in app.text
    assert all(figure != first[1][name] for name, figure in app.figures().items())
    app.set({"correlation.a": 1, "correlation.b": 1})
    assert (app.text, app.figures()) == first


def test_the_interval_setting_reaches_sentence_table_and_figure():
    app = App().pick("Credible interval", 0.89).pick("Kind of interval", "eti")
    assert "89% credible interval: −0.77 to" in app.text
    assert "89% confidence interval" in app.text
    assert "89% ETI" in app.table("Correlation ρ")
    assert "89&#37; interval" in str(app.figures())


def test_new_content_under_the_same_name_gives_a_new_result():
    app = App().upload(WILD)
    assert "x and y is 0.7" in app.text
    assert "row 11" in app.figures()["the data under the fitted model"]["data"][2]["text"]
    assert "x and y is −0.7" in app.upload(WILD.assign(y=-WILD["y"])).text


def test_groups_are_compared():
    app = App().pick("Data in use", "digit_ratio_simulated.csv")
    assert "probability that it is lower is 0.93" in app.text
    assert "r = −0.3475, t = −3.612, df = 95" in app.text
    assert app.table("Group")["n"].tolist() == ["122", "97"]


def test_pymc_shows_its_chains():
    app = App().upload(example("milk")[["perc.fat", "mass"]]).pick("Model", "normal")
    app.pick("Engine", "nuts").set({"correlation.tab": "Diagnostics"})
    assert app.table("R-hat")["R-hat"].astype(float).max() <= 1.01
    assert len(app.figures()["traces"]["data"]) == 5 * 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n2,4\n3,6\n4,8\n", "determines the other"),
        ("x,y\n1,2\n2,5\n", "At least 3"),
        ("x,y\n3,1\n3,2\n3,4\n3,3\n5,\n", "constant"),
        ("x,y\n1,a\n2,b\n3,a\n", "needs two columns of numbers"),
    ],
)
def test_a_problem_replaces_the_result(content, message):
    app = App().upload(content)
    assert message in app.text
    assert not app.figures()


def test_large_data_are_thinned_for_drawing_only():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((20_000, 2)), columns=["x", "y"])
    app = App().upload(frame)
    assert "n = 20,000" in app.text
    assert "of 20,000 rows drawn" in str(app.figures())
    assert len(str(app.figures())) < 200_000
