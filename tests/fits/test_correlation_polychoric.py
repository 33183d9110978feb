"""The polychoric correlation, and scales that are words."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import bfa_core as bfa
from benchmarks import misfit_correlation as misfit
from tests.support import ROOT

BFI = pd.read_csv(ROOT / "data/bfi.csv").dropna()
WORDS = misfit.case("Worded ratings", 300, 0.6)[0](np.random.default_rng(0))


def test_it_matches_r_on_bfi():
    """Two-step estimate and standard error, on the 2,709 rows with all five items."""
    rho = bfa.correlate(BFI, "A2", "A3", model="polychoric").draws["rho"]
    assert rho.median() == pytest.approx(0.55935, abs=0.002)
    assert rho.std() == pytest.approx(0.01559, rel=0.15)


def test_the_posterior_and_bayes_factor_match_brute_force():
    counts = np.array([[9, 4, 1], [3, 8, 5]])
    x, y = np.divmod(np.repeat(np.arange(6), counts.ravel()), 3)
    h, k = (np.r_[-9, stats.norm.ppf(np.cumsum(counts.sum(axis))[:-1] / 30), 9] for axis in (1, 0))
    corners, rhos = np.stack(np.meshgrid(h, k, indexing="ij"), axis=-1), np.linspace(-0.98, 0.98, 99)
    cells = [
        np.diff(np.diff(stats.multivariate_normal.cdf(corners, cov=[[1, r], [r, 1]]), axis=0)) for r in rhos
    ]
    likelihood = np.prod(np.array(cells) ** counts, axis=(1, 2))
    weighed = likelihood / likelihood[49] * stats.beta.pdf((rhos + 1) / 2, 3, 2) / 2
    fit = bfa.correlate(pd.DataFrame({"x": x, "y": y}), "x", "y", (3, 2), "polychoric")
    assert fit.log_bayes_factor() == pytest.approx(np.log(integrate.simpson(weighed, x=rhos)), abs=0.01)
    assert fit.draws["rho"].mean() == pytest.approx(rhos @ weighed / weighed.sum(), abs=0.002)


def test_worded_ratings_cover_the_hidden_correlation():
    share, models = misfit.coverage(*misfit.case("Worded ratings", 200, 0.7), repeats=50)
    assert share >= 0.88
    assert models == {"polychoric": 1}


def test_words_ordered_categories_and_numbers_give_one_answer():
    order = ["Never", "Rarely", "Sometimes", "Often", "Always"]
    numbers = WORDS.map(order.index)
    ordered = numbers.map("zyxwv".__getitem__).astype(pd.CategoricalDtype(list("zyxwv"), ordered=True))
    expected = bfa.correlate(numbers, "x", "y", model="polychoric").draws
    assert bfa.correlate(WORDS, "x", "y").draws.equals(expected)
    assert bfa.correlate(ordered, "x", "y").draws.equals(expected)
    assert np.array_equal(bfa.correlate_matrix(WORDS, ["x", "y"]).cells["x", "y"].rho, expected["rho"])
    assert bfa.correlate(WORDS.assign(y=numbers["y"]), "x", "y").model == "rank"


def test_a_label_with_no_place_on_the_scale_is_not_guessed():
    with pytest.raises(bfa.InputError, match="holds text"):
        bfa.correlate(WORDS.replace({"Sometimes": "Don't know"}), "x", "y")


def test_an_amount_beside_a_rating():
    frame = misfit.shaped(np.random.default_rng(0), 20_000, -0.6, np.exp, misfit.ceiling)
    assert bfa.correlate(frame, "x", "y", model="polychoric").draws["rho"].median() == pytest.approx(
        -0.6, abs=0.015
    )


def test_repeated_rows_widen_the_interval():
    frame = misfit.bent_units(np.random.default_rng(0), misfit.worded(misfit.rating))
    fit, plain = (bfa.correlate(frame, "x", "y", clusters=clusters) for clusters in ("auto", []))
    assert fit.draws["rho"].std() > 1.4 * plain.draws["rho"].std()
    with pytest.raises(bfa.InputError, match="repeat within “subject”"):
        fit.bayes_factor()


def test_an_adjustment_uses_ranks_or_says_why_not():
    frame = WORDS.assign(age=np.arange(300) % 50)
    assert bfa.correlate_matrix(frame, ["x", "y"], ["age"]).cells["x", "y"].model == "rank"
    refused = bfa.correlate_matrix(frame, ["x", "y"], ["age"], model="polychoric").cells["x", "y"]
    assert "Use the rank model" in refused.note


@pytest.mark.parametrize("words", [{}, {"Never": "a", "Rarely": "b", "Sometimes": "c", "Often": "d"}])
def test_another_item_is_not_taken_for_a_unit(words):
    frame = WORDS.assign(z=WORDS["x"]).replace(words).assign(u=WORDS["x"].map(len), v=WORDS["y"].map(len))
    assert bfa.correlate(frame, "u", "v").basis.possible_units == ()
