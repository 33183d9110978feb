"""Regressions whose errors depend on each other through time. All data are simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

import bfa_core as bfa
from benchmarks import dependent_rows as simulated
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.residuals import predictor_residuals
from bfa_core.models.pymc_source import regression_source
from bfa_core.models.serial import Process
from bfa_core.views.regression.comparison import loo_sentence
from bfa_core.views.regression.description import likelihood_sentence
from bfa_core.views.regression.notation import notation
from tests.support import assert_printed, example, pymc_function, run_script


def made(title, seed=0):
    return simulated.SERIES[title](np.random.default_rng(seed))


WALKS, GAPS = made("Random walks, n = 100").sort_index(), made("With drift, 60 of 150 years")


def fit_of(frame, predictors=("x",), **options):
    return bfa.regress(frame, "y", predictors, **options)


@pytest.mark.parametrize(
    "title", ["Random walks, n = 100", "With drift, 60 of 150 years", "Smooth walks, whose steps are AR(0.7)"]
)
def test_intervals_hold_the_truth(title):
    found = simulated.slopes(simulated.SERIES[title], repeats=50)
    assert found["plain"] < 0.5 < 0.9 <= found["covered"]


@pytest.mark.parametrize("title", ["Independent years", "Independent errors, x a random walk"])
def test_independent_errors_cost_little(title):
    assert simulated.slopes(simulated.SERIES[title], repeats=100)["widening"] < 1.15


def test_a_real_slope_and_the_errors_dependence_are_found():
    rng = np.random.default_rng(0)
    frame = simulated.unrelated(rng, 1000, 0.6)
    fit = fit_of(frame.assign(y=frame["y"] + 2 * frame["x"]))
    assert (fit.time, fit.engine, fit.notices) == ("year", "exact", ())
    assert simulated.holds(fit.slope("x"), 2)
    assert fit.error_autocorrelation().mean() == pytest.approx(0.6, abs=0.06)
    assert fit.own_draws["sigma"].mean() == pytest.approx(1.25, rel=0.08)


@pytest.mark.parametrize("process", [Process(3, 0, 0), Process(1e4, 0, 0), Process(20, 4, 0)])
def test_surprises_match_the_dense_covariance_with_gaps(process):
    when, errors = np.array([0, 1, 2, 5, 5.5, 9, 10]), np.random.default_rng(0).normal(size=7)
    covariance = process.covariances(np.abs(when - when[:, None])) + process.noise * np.eye(7)
    new, log_sds = process.surprises(np.diff(when), errors[:, None])
    expected = stats.multivariate_normal(cov=covariance).logpdf(errors)
    assert (stats.norm.logpdf(new[:, 0]) - log_sds).sum() == pytest.approx(expected)


def test_pymc_has_the_same_density():
    model = fit_of(GAPS.assign(g=np.arange(60) % 3), ["x", "g"], categorical=["g"]).spec
    at, size = pymc_function(regression_source(model), ["coefficients", "sigma"])
    gaps = []
    for point in 0.3 * np.random.default_rng(0).standard_normal((4, size)):
        density, (coefficients, (sigma,)) = at(point)
        logs = [
            one.log_weight - one.data.squared_errors(coefficients) / 2 / sigma**2 for one in model.serial.fits
        ]
        prior = (
            stats.norm.logpdf(coefficients, model.prior_means, model.prior_sds).sum() - sigma + np.log(sigma)
        )
        gaps.append(logsumexp(logs) - 60 * np.log(sigma) + prior - density)
    assert np.ptp(gaps) < 1e-5


def test_the_order_of_rows_and_the_unit_of_time_do_not_matter():
    dated = WALKS.assign(year=pd.date_range("2001", periods=100, freq="MS")).sample(frac=1, random_state=0)
    first, second = fit_of(WALKS).slope("x"), fit_of(dated).slope("x")
    assert np.abs(np.subtract(Interval().of(first), Interval().of(second))).max() < 0.15 * first.std()


def test_the_slope_on_time_itself_is_the_drift():
    slope = fit_of(made("Random walks with drift"), ["year"]).slope("year")
    assert simulated.holds(slope, 0.5)
    assert 0.05 < slope.std() < 0.15  # 100 steps of SD 1 give 0.1


@pytest.mark.parametrize(
    "options", [{"priors": "textbook"}, {"engine": "quadratic"}, {"family": "robust"}], ids=str
)
def test_a_model_that_takes_errors_as_independent_says_so(options):
    fit = fit_of(WALKS, **options)
    assert fit.time is None and not fit.curves
    assert fit.draws.equals(fit_of(WALKS, time=None, curves=[], **options).draws)
    assert "far too narrow" in fit.notices[0]
    assert not fit_of(made("Independent years"), **options).notices


def test_groups_keep_their_spreads_unless_errors_are_alike():
    steady, wandering = (
        fit_of(frame.assign(g=["a", "b"] * 50), ["x", "g"]) for frame in (made("Independent years"), WALKS)
    )
    assert (steady.time, len(steady.spread_by), wandering.time, wandering.spread_by) == (None, 1, "year", ())


def test_a_long_series_gets_the_patterns_only_if_it_needs_them():
    frames = (simulated.unrelated(np.random.default_rng(0), 6000, phi) for phi in (0, 0.08))
    assert [fit_of(frame).time for frame in frames] == [None, "year"]


def test_only_a_chosen_time_column_costs_rows():
    def undated(frame):
        return frame.assign(year=frame["year"].mask(frame.index == 5))

    assert (fit_of(undated(made("Independent years"))).n, fit_of(undated(WALKS), time="year").n) == (100, 99)
    with pytest.raises(bfa.InputError, match="missing in 1 row"):
        fit_of(undated(WALKS))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"time": "half"}, "several rows share a time"),
        ({"time": "y"}, "is the outcome"),
        ({"time": "nothing"}, "no column"),
        ({"time": "year", "family": "robust"}, "only the normal family"),
        ({"time": "year", "clusters": ["tenth"]}, "grouped by “tenth”"),
    ],
)
def test_what_cannot_be_done_is_refused(options, words):
    with pytest.raises(bfa.InputError, match=words):
        fit_of(WALKS.assign(half=WALKS.index % 2, tenth=WALKS.index % 10), **options)


def test_a_year_that_repeats_is_no_series():
    assert bfa.regress(example("penguins"), "body_mass_g", ["bill_length_mm"]).time is None


def test_the_model_is_described_and_the_classical_test_gives_way():
    fit = fit_of(WALKS)
    assert "in the order of year" in likelihood_sentence(fit)
    assert "R_k" in notation(fit).latex
    assert fit_of(WALKS, []).classical(0) is None
    assert predictor_residuals(fit_of(WALKS, ["x", "year"]), "x").outcome_on_residuals.time == "year"


def test_comparison_scores_the_next_step():
    frame = WALKS.assign(z=made("Random walks, n = 100", 1).sort_index()["x"])
    comparison = bfa.compare(frame.assign(y=frame["y"] + frame["z"]), "y", [["x"], ["z"], ["x", "z"]])
    elpd = comparison.table()["elpd"]
    assert elpd["z"] == pytest.approx(stats.norm.logpdf(np.diff(frame["y"])).sum(), abs=4)
    assert abs(elpd["x + z"] - elpd["z"]) < 4 < 15 < elpd["z"] - elpd["x"]
    assert "the next year" in loo_sentence(comparison)


def test_a_dag_allows_for_time_too():
    walks = made("Random walks with drift")
    assert simulated.holds(bfa.fit_dag(walks, "x -> y").effect("x", 0, 1, on="y"), 0)
    findings = [bfa.check_implications(walks, "x; y", time=time).tests[0].finding for time in ("auto", None)]
    assert findings == ["undecided", "contradicted"]


def assert_agree(ours, theirs):
    assert ((ours.mean() - theirs[ours.columns].mean()).abs() < 0.1 * ours.std()).all()
    assert ((ours.std() - theirs[ours.columns].std()).abs() < 0.1 * ours.std()).all()


@pytest.mark.slow
@pytest.mark.parametrize("title", ["Random walks, n = 100", "AR(0.5)", "With drift, 60 of 150 years"])
def test_the_exact_engine_agrees_with_pymc(title):
    assert_agree(*(fit_of(made(title), engine=one).draws for one in ("auto", "nuts")))


@pytest.mark.slow
def test_the_script_gives_the_same_answer(tmp_path):
    fit = fit_of(made("AR(0.5)").rename(columns={"year": 'a"\nb'}), time='a"\nb')
    draws, printed = run_script(fit, tmp_path)
    assert_agree(fit.draws, draws)
    assert_printed(printed[0], fit.slope("x"), Interval())
