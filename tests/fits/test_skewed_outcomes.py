"""Positive amounts, uneven counts and crowded log odds, mostly on data that break the plain model."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit

import bfa_core as bfa
from benchmarks.misfit_families import CASES, measure
from bfa_core.models.families.base import Prediction
from bfa_core.models.families.inflated import ZeroInflated
from bfa_core.views.regression.quantities import family_suggestion
from tests.support import assert_pymc_has_the_same_density, scripted_answers


def simulated(n=240, seed=0):
    rng = np.random.default_rng(seed)
    x, g = rng.normal(size=n), rng.choice(list("ab"), n)
    mean, kept = np.exp(1 + 0.4 * x + 0.5 * (g == "b")), rng.random(n) < expit(1 + (g == "b"))
    frame = pd.DataFrame({"x": x, "g": g, "noise": rng.normal(size=n), "unit": np.arange(n) % 12})
    frame["cost"] = mean * rng.lognormal(0, 1.2 * expit(x), n)
    frame["spent"], frame["visits"] = frame["cost"] * kept, rng.poisson(3 * mean) * kept
    return frame.assign(ill=rng.binomial(1, expit(0.1 * (frame["spent"] + frame["visits"]) - 1.5)))


@pytest.mark.parametrize(
    "name",
    [
        "Lognormal groups of 100",
        "Amounts, 10% and 50% of them 0",
        "Counts, 20 of 200 are 0 or doubled",
        "Logistic, 15 predictors, n = 60",
    ],
)
def test_intervals_hold_the_truth(name):
    assert measure(CASES[name], 20).coverage >= 0.85


def test_plain_counts_stay_plain():
    result = measure(CASES["Plain: Poisson groups"], 10)
    assert result.added <= 0.1
    assert result.widening < 1.15


@pytest.mark.parametrize("y", ["cost", "spent"])
def test_means_are_the_sample_means_in_any_units(y):
    frame = simulated(2000)
    fit, scaled = (bfa.regress(frame.assign(y=frame[y] * by), "y", ["g"], "positive") for by in (1, 1e-9))
    means, seen = fit.level_means("g"), frame.groupby("g")[y]
    assert means.median().to_numpy() == pytest.approx(seen.mean(), rel=0.01)
    assert means.std().to_numpy() == pytest.approx(seen.sem(), rel=0.25)
    assert scaled.level_means("g").median().to_numpy() == pytest.approx(1e-9 * means.median(), rel=0.01)
    new = fit.individuals_at({"g": "a"})
    assert (new == 0).mean() == pytest.approx((seen.get_group("a") == 0).mean(), abs=0.03)
    assert new.mean() == pytest.approx(means["a"].mean(), rel=0.15)


def test_a_group_of_zeros_and_a_unit_of_zeros():
    frame = simulated().assign(y=lambda f: f["spent"] * (f["g"] == "b") * (f["unit"] > 1))
    for clusters in ([], ["unit"]):
        means = bfa.regress(frame, "y", ["g"], "positive", clusters=clusters).level_means("g").median()
        assert means["a"] < 0.1 * means["b"]


@pytest.mark.parametrize(
    ("values", "message"),
    [([1, 2, -3, 4, 5], "from 0 up"), ([0, 0, 0, 0, 5], "Too few"), (np.exp(range(5)), "exactly")],
)
def test_what_the_positive_family_refuses(values, message):
    with pytest.raises(bfa.InputError, match=message):
        bfa.regress(pd.DataFrame({"y": values, "x": range(5)}), "y", ["x"], "positive")


def test_comparing_positive_models_finds_the_real_predictor_only():
    comparison = bfa.compare(simulated(), "cost", [["noise"], ["x"], ["x", "noise"]], family="positive")
    without, true, padded = (one.elpd for one in comparison.loos.values())
    assert true - without > 10
    assert abs(true - padded) < 4


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(("y", "family"), [("cost", "positive"), ("spent", "positive"), ("visits", "count")])
def test_pymc_has_the_same_density(y, family):
    fit = bfa.regress(simulated(), y, ["x", "g"], family, spread="groups")
    assert fit.spec.further or fit.family.settled["dispersion"].trends
    assert_pymc_has_the_same_density(fit.spec)


@pytest.mark.parametrize(("mediator", "family"), [("spent", "positive"), ("visits", "count")])
def test_the_script_carries_a_what_if_through_them(mediator, family):
    fit = bfa.fit_dag(simulated(80), f"x -> {mediator} -> ill; g -> {mediator}", families={mediator: family})
    fit = fit.along(fit.route("x", "ill"))
    theirs = next(iter(scripted_answers(fit, 300, question=bfa.Question("x", -1, 1, "ill")).values()))
    ours = fit.effect("x", -1, 1, "ill")
    assert abs(theirs.mean() - ours.mean()) < 0.25 * ours.std()


def test_extra_zeros_against_scipy():
    y, eta, family = np.array([0.0, 0, 7]), np.array([[-1, 2, 1.5]]), ZeroInflated()

    def at(eta=eta, zeros=-0.5):
        return Prediction(eta, {"sigma": np.array([[0.5]]), "zeros": np.array([[zeros]])}.get)

    others = stats.nbinom(4, 4 / (4 + np.exp(eta) / expit(0.5)))
    chances = expit(-0.5) * (y == 0) + expit(0.5) * others.pmf(y)
    assert family.kernel(y, at()) + family.constant(y, 1) == pytest.approx(np.log(chances), abs=1e-4)
    assert family.sd(at()) ** 2 == pytest.approx(
        expit(0.5) * (others.var() + others.mean() ** 2) - np.exp(2 * eta), 1e-4
    )
    rises = [
        family.kernel(y, one) - family.kernel(y, at()) for one in (at(eta + 1e-6), at(zeros=-0.5 + 1e-6))
    ]
    assert family.scores(y, at()) == pytest.approx(np.array(rises) / 1e-6, abs=1e-4)


def test_extra_zeros_are_added_only_if_allowed():
    def has_them(**options):
        return "inflated" in bfa.regress(simulated(), "visits", ["x"], "count", **options).family.likelihood

    assert [has_them(), has_them(zeros="plain"), has_them(priors="textbook")] == [True, False, False]
    with pytest.raises(bfa.InputError, match="count family"):
        bfa.regress(simulated(), "cost", ["x"], zeros="inflated")


@pytest.mark.slow
@pytest.mark.thorough
def test_chains_fit_extra_zeros_in_grouped_rows():
    frame = simulated(120)
    alone, grouped = (
        bfa.regress(frame, "visits", ["x"], "count", zeros="inflated", clusters=one) for one in ([], ["unit"])
    )
    assert grouped.engine == "chains"
    for name in ("beta[x]", "extra zeros: alpha"):
        assert abs(grouped.draws[name].mean() - alone.draws[name].mean()) < 0.5 * alone.draws[name].std()


def test_a_large_effect_in_ordinary_data_keeps_its_size():
    case = CASES["Plain: logistic, 5 predictors, n = 200, slope 3"]
    frame = case.data(np.random.default_rng(0))
    x, y = np.c_[frame.drop(columns="y"), np.ones(200)], frame["y"].to_numpy()
    best = optimize.minimize(lambda b: np.logaddexp(0, x @ b).sum() - y @ x @ b, np.zeros(6)).x
    assert np.median(case.fit(frame).slope("x")) == pytest.approx(best[0], rel=0.1)


def test_the_page_suggests_positive_for_skew_and_robust_for_typos():
    frame = CASES["Lognormal groups of 100"].data(np.random.default_rng(0))
    for family in ("normal", "robust"):
        assert "positive family" in family_suggestion(bfa.regress(frame, "y", ["g"], family))
    frame["y"] = np.r_[900, np.random.default_rng(0).normal(90, 10, 199)]
    assert "robust family" in family_suggestion(bfa.regress(frame, "y", ["g"]))
