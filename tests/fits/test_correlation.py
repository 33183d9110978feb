"""The posterior of a correlation, against references, exact results and simulated truth."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import bfa_core as bfa
from tests.support import assert_printed, example, reference, run_script

CASES = reference("correlation")


def frame_of(case):
    data = case["data"]
    if "file" not in data:
        return pd.DataFrame(data)
    return example(data["file"])[[data["x"], data["y"]]].set_axis(["x", "y"], axis=1)


def bivariate(n, rho, seed, nu=np.inf):
    return pd.DataFrame(
        stats.multivariate_t([0, 0], [[1, rho], [rho, 1]], nu, seed=seed).rvs(n), columns=["x", "y"]
    )


def assert_matches(fit, case):
    for level, expected in case["rho_quantiles"].items():
        tolerance = 0.1 if 0.25 <= float(level) <= 0.75 else 0.3
        assert fit.draws["rho"].quantile(float(level)) == pytest.approx(
            expected, abs=tolerance * case["rho_sd"]
        )
    assert fit.n == case["n"]
    assert fit.diagnostics.effective_size >= 2000
    assert fit.draws["nu"].median() == pytest.approx(case["nu_median"], rel=0.1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize(("x_unit", "y_unit", "origin"), [(1, 1, 0), (1e-12, 1e12, 0), (1, 0.01, 1e6)])
def test_default_engine_matches_the_reference_in_any_units(case, x_unit, y_unit, origin):
    fit = bfa.correlate(frame_of(case) * [x_unit, y_unit] + origin, "x", "y", prior=case["prior"])
    assert (fit.engine, fit.model) == ("importance", "robust")
    assert_matches(fit, case)


@pytest.mark.slow
def test_nuts_matches_the_reference_and_repeats_itself():
    for case in CASES:
        frame = frame_of(case) * [1e3, 1e-3]
        nuts = bfa.correlate(frame, "x", "y", prior=case["prior"], engine="nuts")
        assert_matches(nuts, case)
        assert (nuts.convergence()["r_hat"] <= 1.01).all()
    again = bfa.correlate(frame, "x", "y", prior=case["prior"], engine="nuts")
    pd.testing.assert_frame_equal(nuts.draws, again.draws)


@pytest.mark.slow
def test_the_default_engine_matches_a_long_nuts_run_in_every_parameter(monkeypatch):
    monkeypatch.setattr("bfa_core.inference.nuts.client.ATTEMPTS", [(20_000, 0.9)])
    for case in CASES[2:8:2]:
        fits = (bfa.correlate(frame_of(case), "x", "y", case["prior"], engine=e) for e in ("auto", "nuts"))
        ours, theirs = (fit.draws.quantile([0.25, 0.5, 0.75]) for fit in fits)
        assert ((ours - theirs).abs() < 0.1 * (theirs.loc[0.75] - theirs.loc[0.25])).all(axis=None)


@pytest.mark.parametrize(("n", "prior"), [(6, (1, 1)), (15, (8, 2)), (40, (0.5, 0.5))])
def test_normal_model_matches_the_closed_form(n, prior):
    """With flat priors on the SDs, the likelihood of rho is a one-dimensional integral (Jeffreys 1961)."""
    frame = bivariate(n, 0.5, seed=n)
    r, rho, u = frame.corr().iloc[0, 1], np.linspace(-1, 1, 2002)[1:-1], np.linspace(0, 20, 2000)[:, None]
    likelihood = (1 - rho**2) ** ((n - 3) / 2) * np.trapezoid((np.cosh(u) - rho * r) ** (2 - n), axis=0)
    cumulative = np.cumsum(likelihood * stats.beta(*prior).pdf((rho + 1) / 2))
    draws = bfa.correlate(frame, "x", "y", prior=prior, model="normal").draws["rho"]
    exact = np.interp([0.25, 0.5, 0.75], cumulative / cumulative[-1], rho)
    assert draws.quantile([0.25, 0.5, 0.75]).to_numpy() == pytest.approx(exact, abs=0.06 * draws.std())


@pytest.mark.slow
def test_intervals_cover_the_truth():
    covered = []
    for seed in range(200):
        rho = np.random.default_rng(seed).uniform(-1, 1)
        row = bfa.correlate(bivariate(25, rho, seed, nu=4), "x", "y").summary(0.9, "eti").loc["rho"]
        covered.append(row["lower"] < rho < row["upper"])
    assert 0.84 < np.mean(covered) < 0.96


def test_the_seed_decides_the_draws():
    first, again, other = (bfa.correlate(bivariate(30, 0.3, 1), "x", "y", seed=s).draws for s in (7, 7, 8))
    assert list(first) == ["rho", "mu_x", "mu_y", "sigma_x", "sigma_y", "nu"]
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("name", ["WaffleDivorce", "milk", "Howell1", "penguins", "digit_ratio_simulated"])
def test_no_pair_in_the_examples_needs_nuts(name):
    frame = example(name).select_dtypes("number")
    assert {bfa.correlate(frame, x, y).engine for x, y in combinations(frame, 2)} == {"importance"}


def test_one_wild_row_does_not_decide_the_answer():
    frame = pd.DataFrame({"x": [*range(1, 11), 30], "y": [2, 1, 4, 3, 6, 5, 8, 7, 10, 9, -20]})
    fit = bfa.correlate(frame, "x", "y")
    assert fit.draws["rho"].median() == pytest.approx(0.78, abs=0.02)
    assert fit.classical().r == pytest.approx(-0.75, abs=0.005)


@pytest.mark.parametrize("rho", [0.995, 1 - 1e-9])
def test_a_very_high_correlation_in_many_rows_keeps_its_precision(rho):
    rng = np.random.default_rng(0)
    x, noise = rng.standard_normal((2, 10_000))
    frame = pd.DataFrame({"x": x, "y": rho * x + np.sqrt(1 - rho**2) * noise})
    z = np.arctanh(bfa.correlate(frame, "x", "y").draws["rho"])
    assert z.mean() == pytest.approx(np.arctanh(frame.corr().iloc[0, 1]), abs=0.005)
    assert z.std() == pytest.approx(0.01, rel=0.1)


def test_classical_test_gives_the_figures_of_the_article():
    men = example("digit_ratio_simulated").query("sex == 'male'")
    test = bfa.correlate(men, "ratio_2d4d", "grip_kg").classical()
    assert (round(test.r, 4), round(test.t, 3), test.df, round(test.p, 7)) == (-0.3475, -3.612, 95, 0.0004879)
    assert np.round(test.interval, 4).tolist() == [-0.5115, -0.1591]


@pytest.mark.parametrize("n", [6, 200])
def test_ellipses_hold_their_share_of_new_observations(n):
    fit = bfa.correlate(bivariate(n, 0.7, seed=3, nu=5) * [3, 40], "x", "y")
    rng, new = np.random.default_rng(1), []
    for d in fit.draws.sample(800, random_state=1).itertuples():
        shape = np.array([[1, d.rho], [d.rho, 1]]) * np.outer([d.sigma_x, d.sigma_y], [d.sigma_x, d.sigma_y])
        new.append(stats.multivariate_t([d.mu_x, d.mu_y], shape, d.nu, seed=rng).rvs(20))
    x, y = np.concatenate(new).T[:, :, None]
    for (ex, ey), mass in zip(fit.predictive_ellipses(), (0.5, 0.95), strict=True):
        inside = (np.diff(ex) * (y - ey[:-1]) - np.diff(ey) * (x - ex[:-1]) > 0).all(axis=1)
        assert special.logit(inside.mean()) == pytest.approx(special.logit(mass), abs=0.15)


def test_summary_and_arviz_agree():
    import arviz as az

    fit = bfa.correlate(example("milk"), "mass", "kcal.per.g")
    for kind in ("hdi", "eti"):
        theirs = az.summary(fit.to_arviz(), kind="stats", ci_prob=0.89, ci_kind=kind, round_to="none")
        ours = fit.summary(0.89, kind).loc[theirs.index, ["mean", "sd", "lower", "upper"]]
        assert ours.to_numpy() == pytest.approx(theirs.to_numpy(dtype=float), rel=1e-3)


def test_the_quadratic_engine_is_close_with_many_rows_and_says_what_it_is():
    frame = bivariate(400, 0.4, seed=2, nu=5)
    rough, full = (bfa.correlate(frame, "x", "y", engine=engine) for engine in ("quadratic", "auto"))
    assert rough.draws["rho"].median() == pytest.approx(full.draws["rho"].median(), abs=0.01)
    assert "approximation" in rough.notices[0]


@pytest.mark.slow
def test_the_script_gives_the_same_posterior_whatever_the_columns_are_called(tmp_path):
    x, y = '"""\nimport sys; sys.exit(3) #', "身長 km/h '\\"
    frame = example("WaffleDivorce").rename(columns={"Marriage": x, "Divorce": y})
    fit = bfa.correlate(frame, x, y, prior=(2, 9))
    interval = bfa.Interval(0.8, "eti")
    theirs, (printed,) = run_script(fit, tmp_path, interval=interval)
    assert_printed(printed, fit.draws["rho"], interval)
    assert ((theirs[list(fit.draws)].median() - fit.draws.median()).abs() < 0.1 * fit.draws.std()).all()
    assert theirs["rho"].std() == pytest.approx(fit.draws["rho"].std(), rel=0.05)
