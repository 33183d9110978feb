import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bfa_core as bfa
from bfa_core.fits.interval import Interval
from bfa_core.views.correlation.influence import influence_sentence, weights_figure
from tests.support import example, quick

MILK = example("milk").set_index("species")
PAIR = "neocortex.perc", "kcal.per.g"
STRAY = pd.DataFrame({"x": [*range(1, 11), 30], "y": [2, 1, 4, 3, 6, 5, 8, 7, 10, 9, -20]})


def test_the_wild_row_is_named_whichever_model_was_asked_for():
    for model in ("robust", "normal"):
        models = bfa.both_models(bfa.correlate(STRAY, "x", "y", model=model))
        assert (
            models.fits["robust"].draws["rho"].median()
            > 0.7
            > -0.5
            > models.fits["normal"].draws["rho"].median()
        )
        assert influence_sentence(models, Interval()).endswith("half the usual weight to row 11.")


def test_weights_are_the_mean_precision_of_each_row():
    fit = bfa.correlate(STRAY, "x", "y")
    expected = []
    for rho, mu_x, mu_y, sigma_x, sigma_y, nu in fit.draws.to_numpy()[:2000]:
        shape = np.outer([sigma_x, sigma_y], [sigma_x, sigma_y]) * [[1, rho], [rho, 1]]
        # Weighting the mixture by its precision gives another t, with two more degrees of freedom.
        tilted = stats.multivariate_t.pdf(STRAY, [mu_x, mu_y], shape * nu / (nu + 2), nu + 2)
        expected.append(tilted / stats.multivariate_t.pdf(STRAY, [mu_x, mu_y], shape, nu))
    assert bfa.both_models(fit).weights.to_numpy() == pytest.approx(np.mean(expected, axis=0), abs=0.04)


def test_ties_leave_one_model_and_the_reason():
    models = bfa.both_models(
        bfa.correlate(pd.DataFrame({"x": [0] * 8 + [1, 7], "y": [0] * 8 + [2, 5]}), "x", "y")
    )
    assert list(models.fits) == ["normal"]
    assert "8 of 10 rows are tied" in influence_sentence(models, Interval())


def test_thinning_keeps_a_stray_that_is_extreme_in_neither_column():
    x, noise = np.random.default_rng(0).standard_t(8, (2, 5000))
    frame = pd.DataFrame({"x": x, "y": x + noise / 10})
    frame.loc[1234] = 1.5, -1.5
    drawn = weights_figure(bfa.both_models(bfa.correlate(frame, "x", "y")))["data"][0]["customdata"]
    assert 1234 in drawn
    assert len(drawn) < 1000


@quick
@given(st.sets(st.sampled_from(list(MILK.index)), max_size=8))
def test_excluding_is_dropping(rows):
    fit = bfa.correlate(MILK, *PAIR, model="normal", exclude=rows)
    assert fit.draws.equals(bfa.correlate(MILK.drop(index=list(rows)), *PAIR, model="normal").draws)
    assert set(fit.excluded.index) == rows & set(MILK.dropna().index)


def test_excluded_rows_are_counted_also_in_groups():
    assert str(bfa.correlate(MILK, *PAIR, exclude=["Homo sapiens"]).rows) == (
        "16 of 29 rows were used; 1 was excluded by choice, and the rest have missing values "
        "(12 in “neocortex.perc”)."
    )
    groups = bfa.correlate_groups(MILK, "mass", "kcal.per.g", "clade", exclude=["Homo sapiens"])
    assert [len(fit.excluded) for fit in groups.fits.values()] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("frame", "exclude", "message"),
    [
        (STRAY, [11], "no row labelled 11"),
        (STRAY, 10, "list"),
        (STRAY, STRAY["x"] > 20, "True and False"),
        (STRAY, range(9), "Put some back"),
        (STRAY.rename(index={1: 0}), [0], "share a label"),
    ],
)
def test_unclear_exclusions_are_refused(frame, exclude, message):
    with pytest.raises(bfa.InputError, match=message):
        bfa.correlate(frame, "x", "y", exclude=exclude)
