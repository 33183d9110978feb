"""Curves, spread and two-valued columns, as a visitor meets them."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

from tests.pages.app_driver import App
from tests.pages.reading import assert_same_numbers, said_on

FILES = Path(__file__).with_name("files")


def simulated():
    rng = np.random.default_rng(0)
    age, pool = rng.uniform(20, 80, 200).round(), rng.binomial(1, 0.2, 200)
    price = ((age - 50) / 10) ** 2 + pool * (1 + age / 20) + rng.normal(size=200)
    return pd.DataFrame({"price": price, "age": age, "pool": pool})


def test_a_curve_is_told_switched_off_and_follows_a_rename():
    app = App("regression").upload(simulated()).open("regression")
    assert "fell until about" in app.headline and "a curve in age" in app.text
    assert "price, adjusted" in str(app.figures()["the fitted line"]["layout"])
    assert "adjusted" not in str(app.pick("Points", "raw").figures()["the fitted line"]["layout"])
    assert "for each increase of 1 in age" in app.pick("Effect of age", "straight").headline
    app.step("Rename a column", Column="age", New_name="years").open("regression")
    assert "for each increase of 1 in years" in app.headline
    assert "quadratic" in app.set({"column.curve.years": "quadratic"}).set(
        {"regression.tab": "Report and code"}
    ).download("Report")


def test_zeros_and_ones_read_as_text_does():
    frames = simulated(), simulated().replace({"pool": {0: "no", 1: "yes"}})
    dag = "dag { pool [exposure]; price [outcome]; age -> price; pool -> price }"
    apps = [App().upload(one).set({"counterfactuals.dag": dag}) for one in frames]
    for page in ("regression", "counterfactuals"):
        numbers, words = (re.findall(r"\d+\.\d+", app.open(page).headline) for app in apps)
        assert numbers == words and numbers
    assert "than where it is" in apps[0].set({"counterfactuals.tab": "For whom"}).text


def test_a_file_saved_by_release_0_3_0_gives_the_numbers_that_it_gave_then():
    app = App().upload((FILES / "saved_by_0.3.0.bfa").read_bytes(), "old.bfa")
    for page, sentences in json.loads((FILES / "answers_of_0.3.0.json").read_text(encoding="utf-8")).items():
        then = " ".join(sentences)
        assert_same_numbers(then, said_on(app, page), redrawn="rate ratio" in then)
    assert "By default it would also look for curves" in app.open("regression").text
