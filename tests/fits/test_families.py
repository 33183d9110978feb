"""The robust, binary and count families, against NUTS, SciPy and simulated truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import bfa_core as bfa
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.fits.regression.loo import loo
from bfa_core.views.regression.quantities import family_suggestion
from tests.support import example


def simulated(family, n, seed):
    """The slope of x is 0.8, and level b lies 0.5 above level a."""
    rng = np.random.default_rng(seed)
    x, g, time = rng.normal(size=n), rng.choice(["a", "b"], n), rng.uniform(0.5, 3, n)
    eta = 0.8 * x + 0.5 * (g == "b")
    outcomes = {
        "robust": eta + rng.standard_t(2, n),
        "binary": np.where(rng.random(n) < special.expit(eta - 0.5), "yes", "no"),
        "count": rng.poisson(time * np.exp(eta) * rng.gamma(2, 1 / 2, n)),
    }
    return pd.DataFrame({"x": x, "g": g, "time": time, "y": outcomes[family]})


def fitted(family, n=120, seed=0, **options):
    exposure = "time" if family == "count" else None
    return bfa.regress(simulated(family, n, seed), "y", ["x", "g"], family, exposure=exposure, **options)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["robust", "binary", "count"])
def test_the_fast_engine_matches_nuts(family):
    fast, nuts = fitted(family), fitted(family, engine="nuts")
    assert (fast.engine, nuts.engine) == ("importance", "nuts")
    gaps = fast.draws.quantile([0.25, 0.5, 0.75]) - nuts.draws.quantile([0.25, 0.5, 0.75])
    assert (gaps.abs() < 0.1 * nuts.draws.std()).all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["robust", "binary", "count"])
def test_intervals_cover_the_truth(family):
    ends = np.array([np.quantile(fitted(family, 80, seed).slope("x"), [0.025, 0.975]) for seed in range(120)])
    assert ((ends[:, 0] < 0.8) & (ends[:, 1] > 0.8)).mean() >= 0.9


def test_a_wild_value_does_not_move_the_robust_fit_and_is_suggested_for_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"g": ["a", "b"] * 30, "y": rng.normal(size=60) * np.tile([1, 3], 30) + np.tile([0, 5], 30)}
    )
    clean = bfa.regress(frame, "y", ["g"])
    frame.loc[0, "y"] = 1e5
    one = contrast(bfa.regress(frame, "y", ["g"], "robust"), "g", ["b"], ["a"])
    assert np.median(one.difference) == pytest.approx(clean.contrast("g", "b", "a").mean(), abs=0.5)
    assert (one.spread_difference > 0).mean() > 0.98
    assert family_suggestion(clean) is None
    assert "robust" in family_suggestion(bfa.regress(frame, "y", ["g"], spread="shared"))


def test_berkeley_admissions():
    options = {"family": "binary", "trials": "applications"}
    totals = example("UCBadmit").groupby("applicant.gender", as_index=False).sum()
    fit = bfa.regress(totals, "admit", ["applicant.gender"], **options)
    one = contrast(fit, "applicant.gender", ["male"], ["female"])
    # 1,198 of 2,691 men and 557 of 1,835 women (Bickel et al. 1975).
    assert one.difference.mean() == pytest.approx(1198 / 2691 - 557 / 1835, abs=0.002)
    assert np.exp(one.log_ratio.mean()) == pytest.approx(1.84, abs=0.01)
    assert one.classical().p < 1e-20
    models = (["applicant.gender"], ["applicant.gender", "dept"])
    alone, given_department = (bfa.regress(example("UCBadmit"), "admit", one, **options) for one in models)
    assert np.median(given_department.contrast("applicant.gender", "male", "female")) < 0
    assert loo(given_department).elpd > loo(alone).elpd + 5


def test_one_row_for_each_rate_matches_the_poisson_test():
    frame = pd.DataFrame({"town": ["a", "b"], "cases": [11, 23], "people": [800, 3011]})
    one = contrast(bfa.regress(frame, "cases", ["town"], "count", exposure="people"), "town", ["a"], ["b"])
    assert np.exp(np.median(one.log_ratio)) == pytest.approx(1.8, abs=0.08)
    assert one.classical().p == pytest.approx(stats.binomtest(11, 34, 800 / 3811).pvalue)


def test_one_proportion_and_one_mean():
    fit = bfa.regress(pd.DataFrame({"heads": [61], "tosses": [100]}), "heads", [], "binary", trials="tosses")
    assert np.quantile(fit.mean_at({}), [0.025, 0.975]) == pytest.approx(
        stats.beta(61, 39).ppf([0.025, 0.975]), abs=0.008
    )
    assert fit.classical(0.5).p == pytest.approx(0.0352, abs=1e-4)
    # Student's sleep data, as differences: t = 4.062 with 9 degrees of freedom.
    sleep = bfa.regress(
        pd.DataFrame({"d": [1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4]}), "d", [], "robust"
    )
    assert (sleep.classical(0).t, sleep.classical(0).df) == pytest.approx((4.062, 9), abs=0.001)


@pytest.mark.parametrize(
    ("y", "family", "predictor", "notice"),
    [
        ([0] * 10 + [1] * 10, "binary", "x", "separate the two outcomes perfectly"),
        ([0] * 10 + [0, 1] * 5, "binary", "g", "Where g is a, no case has the event"),
        ([0] * 10 + [0, 3] * 5, "count", "g", "Where g is a, no case has the event"),
        ([0] * 20, "count", "g", "No case has the event"),
    ],
)
def test_extreme_data_give_a_finite_fit_that_says_what_it_leans_on(y, family, predictor, notice):
    fit = bfa.regress(
        pd.DataFrame({"y": y, "x": range(20), "g": list("a" * 10 + "b" * 10)}), "y", [predictor], family
    )
    assert np.isfinite(fit.draws).all(axis=None)
    assert notice in " ".join(fit.notices)


def test_rare_events_are_not_pulled_up_by_the_prior():
    fit = bfa.regress(pd.DataFrame({"y": [3], "n": [1_000_000]}), "y", [], "binary", trials="n")
    assert np.median(fit.mean_at({})) == pytest.approx(stats.gamma(3).median() / 1e6, rel=0.08)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, -2, 3, 4, 0, 2], {"family": "count"}, "holds -2, but counts"),
        ([1, 2.5, 3, 4, 0, 2], {"family": "count"}, "holds 2.5, but counts"),
        ([1, 2, 3, 1, 2, 3], {"family": "binary"}, "choose the column of trials"),
        ([1, 2, 9, 1, 2, 3], {"family": "binary", "trials": "n"}, "larger than its trials"),
        ([1, 2, 3, 1, 2, 3], {"family": "count", "exposure": "x"}, "must be above 0"),
        ([1, 2, 3, 1, 2, 3], {"trials": "n"}, "Trials go with"),
        (list("abcabc"), {"family": "binary"}, "3 different labels, so it needs the ordinal or unordered"),
        ([0, 0, 0, 0, 1, 7], {"family": "robust"}, "4 of 6 rows are tied"),
        ([0, 1, 2, 3, 4, 9], {"family": "robust"}, "tied to one exact fit"),
    ],
)
def test_an_outcome_that_does_not_suit_its_family_gets_a_message(y, options, message):
    with pytest.raises(bfa.InputError, match=message):
        bfa.regress(pd.DataFrame({"y": y, "x": range(6), "n": 5}), "y", ["x"], **options)


def test_a_yes_no_treatment_mediator_and_outcome_in_a_dag():
    def world(n, seed, treated=None, for_outcome=None):
        rng = np.random.default_rng(seed)
        z, luck = rng.normal(size=n), rng.random((3, n))
        t = luck[0] < special.expit(z) if treated is None else np.full(n, treated)
        m = luck[1] < special.expit(2 * t - 1)
        y = luck[2] < special.expit((t if for_outcome is None else for_outcome) + 1.5 * m + 1.5 * z - 1)
        return pd.DataFrame(
            {"Z": z, "T": np.where(t, "yes", "no"), "M": m + 1, "Y": np.where(y, "yes", "no")}
        )

    def risk(*settings):
        return (world(1_000_000, 1, *settings)["Y"] == "yes").mean()

    dag = "dag { Z -> T -> M -> Y; T -> Y; Z -> Y }"
    fit = bfa.fit_dag(world(4000, 0), dag)
    for draws, truth in [
        (fit.effect("T", "no", "yes", "Y"), risk(1) - risk(0)),
        (fit.direct_effect("T", "no", "yes", "Y"), risk(0, 1) - risk(0)),
    ]:
        assert draws.mean() == pytest.approx(truth, abs=2.5 * draws.std())
        assert draws.std() < 0.03
    assert fit.effect("T", "no", "yes", "M").mean() == pytest.approx(0.462, abs=0.035)
    assert 0.5 < fit.curve("Z", [2], "T").mean.mean() < 0.92
    with pytest.raises(bfa.InputError, match="not determined"):
        fit.counterfactual(0, "T", "yes", "Y")


def test_a_mediators_noise_counts_before_a_count_outcome():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    m = x + rng.normal(size=3000)
    fit = bfa.fit_dag(
        pd.DataFrame({"X": x, "M": m, "Y": rng.poisson(np.exp(0.8 * m))}),
        "X -> M -> Y",
        families={"Y": "count"},
    )
    assert fit.effect("X", 0, 1, "Y").mean() == pytest.approx(np.exp(0.32) * (np.exp(0.8) - 1), rel=0.06)


def overdispersed(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"g": ["a", "b"] * 20, "n": 50, "y": rng.binomial(50, rng.beta(5, 5, 40))})


@pytest.mark.slow
def test_successes_that_vary_beyond_chance_are_still_covered():
    fits = [bfa.regress(overdispersed(seed), "y", ["g"], "binary", trials="n") for seed in range(60)]
    assert np.mean([0.025 < (fit.contrast("g", "a", "b") > 0).mean() < 0.975 for fit in fits]) >= 0.88
    nuts = bfa.regress(overdispersed(0), "y", ["g"], "binary", trials="n", engine="nuts").draws
    assert ((fits[0].draws.median() - nuts.median()).abs() < 0.1 * nuts.std()).all()


def test_a_difference_in_rates_is_averaged_over_the_rows():
    rng = np.random.default_rng(0)
    g, s, x = np.arange(2000) % 2, np.arange(2000) // 2 % 2, rng.normal(size=2000)
    frame = pd.DataFrame({"g": g, "s": s, "x": x, "y": rng.poisson(2**g * 0.2 * 50**s * np.exp(x / 2))})
    one = contrast(
        bfa.regress(frame, "y", ["g", "s", "x"], "count", categorical=["g", "s"], interactions=[]),
        "g",
        ["1"],
        ["0"],
    )
    assert one.difference.mean() == pytest.approx(5.1 * np.exp(1 / 8), rel=0.07)
    assert np.exp(one.log_ratio.mean()) == pytest.approx(2, rel=0.04)


def test_ties_within_one_group_stop_the_robust_family():
    frame = pd.DataFrame({"g": ["a"] * 20 + ["b"] * 20, "y": np.r_[np.zeros(14), np.arange(1.0, 27)]})
    with pytest.raises(bfa.InputError, match="where “g” is a are tied"):
        bfa.regress(frame, "y", ["g"], "robust")


def test_a_robust_mediator_before_a_count_gives_a_finite_effect():
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    m = x + rng.standard_t(5, 500)
    frame = pd.DataFrame({"X": x, "M": m, "Y": rng.poisson(np.exp(0.4 * m))})
    effect = bfa.fit_dag(frame, "X -> M -> Y", families={"M": "robust", "Y": "count"}).effect("X", 0, 1, "Y")
    assert effect.mean() == pytest.approx(
        np.exp(0.4 * (m - x)).mean() * (np.exp(0.4) - 1), abs=3 * effect.std()
    )
    assert effect.std() < 0.1
