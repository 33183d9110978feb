"""What a page shows unasked says the most, and its parts agree with each other."""

import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.export import saved
from bfa_core.fits.regression.effects import effects
from bfa_core.views.regression.forest import summary_sentence
from bfa_core.work.names import PLAIN_NAMES
from tests.pages.app_driver import App
from tests.pages.reading import number


def groups(means, size=30):
    """Each group has exactly its mean, and an SD near 1."""
    noise = np.random.default_rng(0).normal(size=(len(means), size))
    y = noise - noise.mean(axis=1, keepdims=True) + np.c_[means]
    return pd.DataFrame({"y": y.ravel(), "g": np.repeat(list("abcdefgh"[: len(means)]), size)})


def test_three_groups_open_on_all_pairs_but_an_earlier_file_keeps_its_pair():
    app = App("categorical").upload(groups([0, 0, 2]))
    assert app.headline.startswith("Of 3 comparisons, 2 showed")
    with patch.object(saved, "VERSION", 3):
        file = app.download("Save analysis")
    assert App("categorical").upload(file, "earlier.bfa").widget("Contrast").value == "pair"


def test_a_link_that_names_a_pair_opens_on_it():
    app = App("categorical", query={"example": "milk.csv", "categorical.first.clade": "Strepsirrhine"})
    assert app.widget("Contrast").value == "pair" and "Strepsirrhine" in app.headline


def test_no_link_is_not_claimed_while_a_level_stands_out_in_the_plot():
    frame = groups([0, 0.6, 0.3, 0.3, 0.3, 0.3])
    fit = bfa.regress(frame, "y", ["g"], spread="shared")
    sentence = summary_sentence(fit, effects(fit), bfa.Interval(), PLAIN_NAMES)[0]
    assert sentence.startswith("The evidence is mixed for g") and "no clear link with" not in sentence


def test_an_arrow_agrees_with_the_what_if_where_the_effect_differs_by_group():
    rng = np.random.default_rng(0)
    site, x = rng.choice(["large", "small"], 400, p=[0.85, 0.15]), rng.integers(0, 2, 400)
    frame = pd.DataFrame({"site": site, "x": x, "y": x * np.where(site == "small", 3, 0.5)})
    frame["y"] += rng.normal(size=400)
    app = App("counterfactuals").upload(frame)
    app.set({"counterfactuals.dag": "dag { x [exposure]; y [outcome]; site -> x -> y; site -> y }"})
    in_sds = float(re.search(r"([\d.]+) SD higher", app.headline)[1])
    labels = {(cause, effect): text for cause, effect, text in app.sent("slopes")[0]["slopes"]}
    assert number(labels["x", "y"]) == pytest.approx(in_sds, abs=0.02)


def test_stacked_columns_are_called_what_their_display_names_share():
    frame = pd.DataFrame(np.random.default_rng(0).normal(80, 5, (20, 2)), columns=["Prewt", "Postwt"])
    names = {"column.name.Prewt": "Weight at entry", "column.name.Postwt": "Weight at follow-up"}
    app = App("categorical").upload(frame).set(names).pick("Outcome", "Postwt")
    assert app.pick("Also measured as", ["Prewt"]).headline.startswith("Mean Weight for")


def test_a_category_keeps_its_direction_where_only_its_size_depends_on_another():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.choice(["off", "on"], 400), "b": rng.choice(["p", "q"], 400)})
    frame["y"] = (frame["a"] == "on") * np.where(frame["b"] == "p", 1, 3) + rng.normal(size=400)
    fit = bfa.regress(frame, "y", ["a", "b"])
    sentence = summary_sentence(fit, effects(fit), bfa.Interval(), PLAIN_NAMES)[0]
    assert "interaction of a with b. Averaged over what interacts, mean y was higher for a = on" in sentence
