"""Bayes factors for terms, against R's BayesFactor and against integrals done the slow way."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.special import logsumexp

import bfa_core as bfa
from tests.support import ROOT, example

REFERENCE = ROOT / "tests" / "reference"
IN_R = pd.read_csv(REFERENCE / "bayes_factors.csv", keep_default_na=False)


def design(name):
    return pd.read_csv(REFERENCE / "designs" / f"{name}.csv")


def test_tooth_growth_matches_anova_bf():
    frame = example("ToothGrowth")
    supp, dose, both, full = 0.18129, 29.23718, 33.29836, 34.29654  # each against the intercept alone
    found = bfa.regress(frame, "len", ["supp", "dose"], categorical=["dose"]).evidence()
    expected = {"supp": both - dose, "dose": both - supp, "supp × dose": full - both}
    assert found["log_bf"].to_dict() == pytest.approx(expected, abs=0.02)
    assert found["given"].tolist() == ["dose", "supp", "supp + dose"]
    assert bfa.regress(frame, "len", ["supp"]).evidence()["log_bf"]["supp"] == pytest.approx(supp, abs=0.003)


@pytest.mark.parametrize(("name", "units", "width"), IN_R.groupby(["design", "units", "width"]).groups)
def test_designs_match_bayes_factor(name, units, width):
    expected = IN_R[(IN_R["design"] == name) & (IN_R["units"] == units) & (IN_R["width"] == width)]
    terms = [term.split(":") for term in expected["term"]]
    clusters = bfa.Clusters(
        [one for one in units.split() if ":" not in one], "auto" if ":" in units else [], []
    )
    predictors, interactions = (
        [one[0] for one in terms if len(one) == 1],
        [one for one in terms if len(one) > 1],
    )
    fit = bfa.regress(design(name), "y", predictors, interactions=interactions, clusters=clusters, curves=[])
    found = fit.evidence(width=width)
    assert list(found.index) == [" × ".join(term) for term in terms]
    assert (abs(found["log_bf"].to_numpy() - expected["log_bf"]) < 0.015 + 3 * expected["error"]).all()
    assert found["error"].max() < 0.015


def t_test_factor(t, freedom, size, scale):
    """Rouder and others (2009), as the noncentral t averaged over a Cauchy effect size."""

    def height(effect):
        return stats.nct.pdf(t, freedom, effect * np.sqrt(size)) * stats.cauchy.pdf(effect, scale=scale)

    peak, reach = t / np.sqrt(size), 9 * np.sqrt((1 + t**2 / freedom) / size)
    return np.log(integrate.quad(height, peak - reach, peak + reach)[0] / stats.t.pdf(t, freedom))


@pytest.mark.parametrize("seed", range(8))
def test_one_sample_and_two_groups_are_the_default_t_tests(seed):
    rng = np.random.default_rng(seed)
    n, width = int(rng.choice([5, 12, 60])), rng.choice([0.25, 1, 2])
    frame = pd.DataFrame({"y": rng.normal(rng.uniform(99, 101), size=n), "g": np.arange(n) % 3 == 0})
    found = bfa.regress(frame, "y", []).evidence(against=100, width=width)["log_bf"]["mean"]
    t = stats.ttest_1samp(frame["y"], 100).statistic
    assert found == pytest.approx(t_test_factor(t, n - 1, n, width / np.sqrt(2)), abs=0.005)
    first, second = (rows for _, rows in frame.groupby("g")["y"])
    t, size = stats.ttest_ind(first, second).statistic, len(first) * len(second) / n
    found = bfa.regress(frame, "y", ["g"]).evidence(width=width)["log_bf"]["g"]
    assert found == pytest.approx(t_test_factor(t, n - 2, size, width / np.sqrt(2)), abs=0.005)


def test_a_varying_slope_of_a_number_matches_a_grid_over_the_full_covariance():
    rng = np.random.default_rng(0)
    unit = np.repeat(range(5), [3, 4, 5, 5, 6])
    x = rng.normal(size=len(unit))
    y = rng.normal(rng.normal(size=5)[unit] + rng.normal(1, 0.7, 5)[unit] * x, 0.5)
    z, same = (x - x.mean()) / x.std(ddof=1), unit[:, None] == unit
    parts = np.array([same, same * np.outer(z, z), np.outer(z, z) / z.var()])
    free = np.linalg.svd(np.ones((1, len(y))))[2][1:]  # what a flat intercept leaves

    def log_marginal(scales):
        g = np.exp([*product(np.arange(-6.0, 13, 0.9), repeat=len(scales))])
        covariance = free @ (np.eye(len(y)) + np.tensordot(g, parts[: len(scales)], 1)) @ free.T
        squares = np.linalg.solve(covariance, free @ y) @ (free @ y)
        prior = (stats.invgamma.logpdf(g, 0.5, scale=np.square(scales) / 2) + np.log(0.9 * g)).sum(axis=1)
        return logsumexp(prior - np.linalg.slogdet(covariance)[1] / 2 - len(free) / 2 * np.log(squares))

    frame = pd.DataFrame({"x": x, "y": y, "subject": unit})
    fit = bfa.regress(frame, "y", ["x"], clusters=bfa.Clusters(["subject"], between=[]))
    expected = log_marginal([1, 1, np.sqrt(2) / 4]) - log_marginal([1, 1])
    assert fit.evidence()["log_bf"]["x"] == pytest.approx(expected, abs=0.02)


def test_both_ways_of_summing_over_units_agree(monkeypatch):
    fit = bfa.regress(design("within").drop([3, 10, 11, 20, 40]), "y", ["a", "b"], clusters=["subject"])
    by_pattern = fit.evidence()["log_bf"]
    monkeypatch.setattr("bfa_core.inference.marginal.FEW_SQUARES", 0)
    assert fit.evidence()["log_bf"].tolist() == pytest.approx(by_pattern.tolist(), abs=1e-6)


def test_units_order_and_the_fits_own_priors_change_nothing():
    frame = design("covariates")
    usual = bfa.regress(frame, "y", ["a", "x"]).evidence()["log_bf"]
    other = frame.assign(y=5e6 - 1e3 * frame["y"], x=frame["x"] / 1e4).iloc[::-1]
    fit = bfa.regress(other, "y", ["x", "a"], priors=bfa.Priors(beta_sd=0.1), standardize=False)
    assert fit.evidence()["log_bf"].to_dict() == pytest.approx(usual.to_dict(), abs=0.01)


def test_effects_that_only_differ_between_people_are_no_evidence_for_an_average_one():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(product(range(12), "ab", range(25)), columns=["subject", "arm", "row"])
    slopes = rng.normal(size=12)
    frame["y"] = rng.normal((slopes - slopes.mean() + 0.35)[frame["subject"]] * (frame["arm"] == "a"))
    naive = bfa.regress(frame, "y", ["arm"], clusters=bfa.Clusters(["subject"], slopes=[]))
    assert (
        naive.evidence()["log_bf"]["arm"]
        > 1
        > 0
        > bfa.regress(frame, "y", ["arm"]).evidence()["log_bf"]["arm"]
    )


def test_a_curve_counts_for_its_predictor_and_is_held_fixed_for_the_others():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 300)
    frame = pd.DataFrame({"x": x, "g": rng.normal(x**2) > 1.3, "y": rng.normal(x**2)})
    found = bfa.regress(frame, "y", ["x", "g"]).evidence()["log_bf"]
    straight = bfa.regress(frame, "y", ["x", "g"], curves=[]).evidence()["log_bf"]
    assert found["x"] > 20 and found["g"] < 0 and straight["x"] < 0 and straight["g"] > 20
    squared = bfa.regress(frame.assign(square=x**2), "y", ["x", "square"]).evidence()["log_bf"]
    assert squared["square"] > 20 and squared["x"] < 0


def test_a_term_that_adds_nothing_has_no_factor():
    frame = design("balanced").assign(copy=lambda rows: rows["a"].str.upper())
    found = bfa.regress(frame, "y", ["a", "copy", "b"], interactions=[]).evidence()["log_bf"]
    assert found.isna().to_dict() == {"a": True, "copy": True, "b": False}


@pytest.mark.parametrize(
    ("predictors", "options", "asked", "message"),
    [
        (["a"], {"family": "robust"}, {}, "normal family"),
        (["a"], {}, {"width": 0}, "width must be"),
        (["a"], {}, {"against": 3}, "no predictors"),
        ([], {}, {"against": "3"}, "must be a number"),
        (["x", "twice"], {}, {}, "same information"),
        (["x"], {"time": "year"}, {}, "as independent"),
    ],
)
def test_refusals(predictors, options, asked, message):
    frame = design("covariates")
    frame = frame.assign(twice=2 * frame["x"])
    if "time" in options:
        frame = frame.assign(year=1950 + frame.index, y=frame["y"].cumsum())
    fit = bfa.regress(frame, "y", predictors, **options)
    with pytest.raises(bfa.InputError, match=message):
        fit.evidence(**asked)
