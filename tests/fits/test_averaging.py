"""Averages over many rows, against the same averages worked out row by row."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

import bfa_core as bfa
from bfa_core.fits.estimands import stand_in_rows
from tests.support import quick

ROWS = 60_000
LINKS = {"count": np.exp, "binary": expit}


@quick
@given(st.integers(0, 1000), st.integers(1, 400), st.sampled_from([0, 0.1, 1, 10]), st.integers(-3, 3))
def test_stand_ins_have_the_mean_of_all_rows(seed, rows, spread, digits):
    rng = np.random.default_rng(seed)
    values, weights = np.round(rng.lognormal(0, spread, rows) - 1, digits), rng.uniform(0.1, 9, rows)
    chosen, shares = stand_in_rows(values, weights, 20)
    assert len(chosen) <= 20 and shares.min() >= 0 and shares.sum() == pytest.approx(1)
    assert values[chosen] @ shares == pytest.approx(np.average(values, weights=weights))


def simulated(family):
    rng = np.random.default_rng(8)
    frame = pd.DataFrame({"z": rng.lognormal(0, 0.45, ROWS), "g": rng.choice(list("abc"), ROWS)})
    frame["x"] = frame["z"] + rng.standard_normal(ROWS)
    mean = LINKS[family](0.3 * frame["x"] + 0.7 * frame["z"] + (frame["g"] == "b") - 1.5)
    return frame.assign(
        y=rng.binomial(1, mean) if family == "binary" else rng.poisson(mean * rng.gamma(5, 0.2, ROWS))
    )


def averaged(fit, frame, **settings):
    """Draws of the expected outcome, over every row."""
    return fit.mean_at({name: frame[name].to_numpy() for name in "xzg"} | settings, 200).mean(axis=1)


def assert_same_posterior(ours, theirs):
    """The same 200 draws, so there is no sampling noise between them."""
    assert abs(ours[:200].mean() - theirs.mean()) < 0.05 * theirs.std()
    assert ours[:200].std() == pytest.approx(theirs.std(), rel=0.1)


@pytest.mark.parametrize("interactions", [[], [("g", "z")]], ids=["plain", "interaction"])
@pytest.mark.parametrize("family", LINKS)
def test_level_means_and_contrasts(family, interactions):
    frame = simulated(family)
    fit = bfa.regress(frame, "y", ["x", "z", "g"], family, interactions=interactions)
    a, b = (averaged(fit, frame, g=level) for level in "ab")
    assert_same_posterior(fit.level_means("g")["b"].to_numpy(), b)
    assert_same_posterior(fit.contrast("g", "b", "a"), b - a)


@pytest.mark.parametrize("family", LINKS)
def test_an_intervention(family):
    frame = simulated(family)
    fit = bfa.fit_dag(frame, bfa.Dag.parse("z -> x -> y; z -> y; g -> y"), families={"y": family})
    before, after = (averaged(fit.equations["y"], frame, x=value) for value in (0, 1))
    pairs = [
        (fit.effect("x", 0, 1, on="y"), after - before),
        (fit.direct_effect("x", 0, 1, on="y"), after - before),
        (fit.curve("x", [0, 1], on="y").mean[:, 1], after),
    ]
    for ours, theirs in pairs:
        # These are different draws, whose means differ by about 0.09 SD by chance.
        assert abs(ours.mean() - theirs.mean()) < 0.3 * theirs.std()
        assert ours.std() == pytest.approx(theirs.std(), rel=0.2)


def test_a_level_with_rare_events_beside_one_with_many():
    rng = np.random.default_rng(9)
    frame = pd.DataFrame({"x": rng.standard_normal(ROWS), "g": ["common", "rare"] * (ROWS // 2)})
    frame["y"] = rng.binomial(1, expit(3 * frame["x"] - 11 * (frame["g"] == "rare")))
    fit = bfa.regress(frame, "y", ["x", "g"], "binary")
    theirs = fit.mean_at({"x": frame["x"].to_numpy(), "g": "rare"}, 200).mean(axis=1)
    assert_same_posterior(fit.level_means("g")["rare"].to_numpy(), theirs)


@pytest.mark.parametrize("mediator", ["binary", "normal"])
def test_an_effect_through_a_mediator_is_as_sure_as_its_rows_allow(mediator):
    rng = np.random.default_rng(10)
    x, w = rng.standard_normal((2, ROWS))
    m = rng.binomial(1, expit(x + w)) if mediator == "binary" else rng.normal(x + w)
    frame = pd.DataFrame({"x": x, "w": w, "m": m, "y": rng.poisson(np.exp(0.5 * m - 0.1 * x))})
    fit = bfa.fit_dag(
        frame, bfa.Dag.parse("x -> m -> y; x -> y; w -> m"), families={"y": "count"}, interactions={}
    )
    for_m, for_y = fit.equations["m"], fit.equations["y"]

    def exact(x_for_m, x_for_y):
        """The mean of exp(slope * m) is known in closed form for both kinds of mediator."""
        slope, expected = for_y.slope("m")[:300, None], for_m.mean_at({"x": x_for_m, "w": w}, 300)
        if mediator == "binary":
            factor = 1 + expected * np.expm1(slope)
        else:
            factor = np.exp(slope * expected + (slope * for_m.spread_at({})[:300]) ** 2 / 2)
        return for_y.mean_at({"x": x_for_y, "m": 0}, 300)[:, 0] * factor.mean(axis=1)

    total, direct = fit.effect("x", 0, 1, on="y"), fit.direct_effect("x", 0, 1, on="y")
    for ours, theirs in [(total, exact(1, 1) - exact(0, 0)), (total - direct, exact(1, 1) - exact(0, 1))]:
        assert abs(ours.mean() - theirs.mean()) < 0.3 * theirs.std()
        assert ours.std() == pytest.approx(theirs.std(), rel=0.2)


@pytest.mark.parametrize("seed", [0, 1])
def test_loo_on_many_rows_gives_the_exact_gain_from_a_useless_predictor(seed):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.standard_normal((400_000, 3)), columns=["x", "useless", "y"])

    def left_out(names):
        """Under flat priors, a left-out row has a Student t distribution."""
        basis = np.linalg.qr(np.c_[np.ones(len(frame)), frame[names]])[0]
        rest, errors = 1 - (basis**2).sum(axis=1), frame["y"] - basis @ (basis.T @ frame["y"])
        freedom = len(frame) - len(names) - 2
        scale = np.sqrt((errors @ errors - errors**2 / rest) / freedom / rest)
        return stats.t.logpdf(errors / rest, freedom, scale=scale).sum()

    small, large = bfa.compare(frame, "y", [["x"], ["x", "useless"]], seed=seed).loos.values()
    assert large.elpd - small.elpd == pytest.approx(left_out(["x", "useless"]) - left_out(["x"]), abs=0.35)


def test_an_average_over_no_rows_is_refused():
    frame = simulated("count")[:300].assign(h=lambda f: f["g"] == "a", k=["u", "v"] * 150)
    frame.loc[frame["g"] == "b", "h"] = frame["x"] > 1
    fit = bfa.regress(frame, "y", ["x", "g", "h", "k"], "count")
    with pytest.raises(bfa.InputError, match="No row has that combination"):
        fit.level_means("k", {"g": {"c": 1}, "h": {True: 1}})
