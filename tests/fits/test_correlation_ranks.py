"""The rank model, and when it is the default."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bfa_core as bfa
from benchmarks import misfit_correlation as misfit
from bfa_core.fits.interval import Interval
from tests.support import ROOT, assert_printed, quick, run_script

TYPOS, MIXED = (pd.read_csv(ROOT / "tests/pages/files" / name) for name in ("typos.csv", "mixed.csv"))


def lognormals(n, rho, seed=0):
    return misfit.shaped(np.random.default_rng(seed), n, rho, np.exp, np.exp)


def median(fit):
    return fit.draws["rho"].median()


def test_two_typos_in_whole_numbers_are_named_and_do_no_harm():
    fit = bfa.correlate(TYPOS, "sleep_hours", "score")
    assert fit.model == "rank"
    assert median(fit) == pytest.approx(0.65, abs=0.05)
    assert (fit.n, fit.set_aside.tolist()) == (100, [1, 2])
    assert fit.classical().r == pytest.approx(TYPOS.corr().iloc[0, 1])
    clean = TYPOS.drop(index=[1, 2]).corr().iloc[0, 1]
    assert f"row 2 and row 3 lie far from the rest. Without them, r is {clean:.2f}" in fit.notices[-1]
    assert bfa.both_models(fit).weights.nsmallest(2).index.tolist() == [1, 2]


def test_one_wild_row_is_named_beside_the_robust_answer():
    frame = pd.DataFrame({"x": [*range(1, 11), 30], "y": [2, 1, 4, 3, 6, 5, 8, 7, 10, 9, -20]})
    fit = bfa.correlate(frame, "x", "y")
    assert fit.model == "robust"
    assert "Pearson's r is −0.75, far from this answer, because row 11 lies" in fit.notices[0]


def test_a_strong_prior_blames_no_row():
    frame = misfit.elliptical(np.random.default_rng(0), 30)
    assert bfa.correlate(frame, "x", "y", prior=(1, 50)).notices == ()


def test_groups_share_one_model():
    groups = bfa.correlate_groups(MIXED, "hours", "score", "group")
    assert {fit.model for fit in groups.fits.values()} == {"rank"}
    assert abs(np.median(groups.difference("control", "treated"))) < 0.15


def test_it_agrees_with_van_der_waerdens_correlation():
    frame = lognormals(400, 0.6)
    scores = pd.DataFrame(stats.norm.ppf(frame.rank() / 401), columns=["x", "y"])
    fit = bfa.correlate(frame, "x", "y")
    plain = bfa.correlate(scores, "x", "y", model="normal", exclude=fit.set_aside)
    assert len(fit.set_aside) <= 1
    assert fit.model == "rank"
    assert np.abs(fit.summary().loc["rho"] - plain.summary().loc["rho"]).max() < 0.01
    assert fit.log_bayes_factor() == pytest.approx(plain.log_bayes_factor(), rel=0.03)


@quick
@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-30, 30)), min_size=3, max_size=40))
def test_only_the_order_counts(rows):
    frame = pd.DataFrame(rows, columns=["x", "y"], dtype=float)
    try:
        fit = bfa.correlate(frame, "x", "y", model="rank")
    except bfa.InputError as error:
        assert "constant" in str(error) or "determines" in str(error)
        return
    bent = bfa.correlate(frame.assign(x=np.exp(frame["x"]), y=frame["y"] ** 3), "x", "y", model="rank")
    assert bent.draws.equals(fit.draws)
    assert np.isfinite(fit.log_bayes_factor())


@pytest.mark.parametrize(
    ("title", "n", "rho"),
    [
        ("Lognormals", 1000, 0),
        ("Whole hours and a score, two typos", 100, 0.7),
        ("Counts with many zeros", 300, 0.7),
    ],
)
def test_the_default_covers_the_truth(title, n, rho):
    assert misfit.coverage(*misfit.case(title, n, rho), repeats=50)[0] >= 0.88


@pytest.mark.parametrize("title", misfit.PLAIN)
def test_the_robust_model_stays_where_it_suits(title):
    assert misfit.coverage(partial(misfit.PLAIN[title], n=60), 0.5, repeats=20)[1]["robust"] >= 0.9


def test_ranks_within_and_between_units():
    frame = misfit.in_units(np.random.default_rng(0), [8] * 150, between=-0.5, within=0.6)
    fit = bfa.correlate(frame.assign(x=np.exp(frame["x"]), y=np.exp(frame["y"])), "x", "y")
    plain = bfa.correlate(frame, "x", "y")
    assert (fit.model, plain.model, fit.clusters) == ("rank", "robust", ("subject",))
    assert np.abs(fit.draws.median() - plain.draws.median()[fit.draws.columns]).max() < 0.04


def test_series_are_ranked_after_their_changes_are_taken():
    walks = (lognormals(300, 0.5) - np.exp(0.5)).cumsum().assign(year=np.arange(1700, 2000))
    fit = bfa.correlate(walks, "x", "y")
    assert (fit.model, fit.of_changes) == ("rank", True)
    assert median(fit) == pytest.approx(median(bfa.correlate(lognormals(300, 0.5)[1:], "x", "y")), abs=0.01)


@pytest.mark.parametrize(("skewed", "model"), [("all", "rank"), ("cause", "robust")])
def test_a_common_cause_is_adjusted_away(skewed, model):
    z, *noise = np.random.default_rng(0).normal(size=(3, 2000))
    x, y = np.exp(z + noise) if skewed == "all" else np.exp(z) + noise
    frame = pd.DataFrame({"x": x, "y": y, "z": np.exp(z)})
    cell = bfa.correlate_matrix(frame, ["x", "y"], given=["z"]).summary().iloc[0]
    assert cell["model"] == model
    assert cell["lower"] < 0 < cell["upper"]


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize("case", ["typos", "units", "polychoric"])
def test_pymc_and_the_script_agree(case, tmp_path):
    frame = misfit.bent_units(np.random.default_rng(0), np.exp) if case == "units" else TYPOS
    asked = frame, *frame.columns[-2:], (3, 2), "polychoric" if case == "polychoric" else "rank"
    fit = bfa.correlate(*asked)
    rho, nuts = (one.draws["rho"].to_numpy() for one in (fit, bfa.correlate(*asked, engine="nuts")))
    interval = Interval(kind="eti")  # its ends vary less from run to run than the HDI's
    assert_printed(run_script(fit, tmp_path, interval=interval)[1][0], rho, interval)
    assert_printed(np.r_[np.median(nuts), interval.of(nuts)], rho, interval)


def test_many_typos_in_large_data_do_not_add_up():
    simulate = partial(misfit.shaped, n=3000, rho=0.7, first=misfit.hours, second=lambda z: 50 + 10 * z)
    clean, spoilt = (bfa.correlate(simulate(np.random.default_rng(0), typos=k), "x", "y") for k in (0, 60))
    assert median(spoilt) == pytest.approx(median(clean), abs=0.015)
