"""The shortcuts for many rows, against the same quantities worked out row by row."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import bfa_core as bfa
from bfa_core.inference.weighted import RegressionDensity, quick_likelihood
from bfa_core.models.correlation.density import CorrelationDensity
from bfa_core.models.correlation.ridge import Lines

ROWS = 20_000


def pairs(kind):
    rng = np.random.default_rng(5)
    x, noise = rng.standard_normal((2, ROWS))
    apart = 3000 * (rng.random(ROWS) < 0.45)
    x, y = {
        "normal": (x, x + noise),
        "heavy tails": np.array([x, x + noise]) / np.sqrt(rng.chisquare(1.5, ROWS)),
        "skewed": (np.exp(x), np.exp(x + noise)),
        "rounded": (np.round(5 * x), np.round(5 * (x + noise))),
        "nearly a line": (x, x + 1e-4 * noise),
        "two clusters": (x + apart, noise + apart),
    }[kind]
    return pd.DataFrame({"x": x, "y": y})


def assert_t_likelihood_holds(spec, parameters):
    """Rows of rho, mu_x, mu_y, sigma_x, sigma_y and nu, on the standardised scale."""
    density, data = CorrelationDensity(spec), np.c_[spec.x.standardised, spec.y.standardised]
    assert len(density.cells.counts) < 0.6 * ROWS
    rho, mu_x, mu_y, sigma_x, sigma_y, nu = parameters.T
    ours = density.t_log_likelihood(
        Lines(mu_x, mu_y, sigma_x, rho * sigma_y / sigma_x, sigma_y * np.sqrt(1 - rho**2)), nu
    )
    constant = ROWS * np.log(2 * np.pi * density.anchor.sigma_x * density.anchor.sigma_residual)
    theirs = [
        stats.multivariate_t([mx, my], [[sx**2, r * sx * sy], [r * sx * sy, sy**2]], df).logpdf(data).sum()
        for r, mx, my, sx, sy, df in parameters
    ]
    np.testing.assert_allclose(ours - constant, theirs, rtol=0, atol=0.03)


@pytest.mark.parametrize("kind", ["normal", "heavy tails", "skewed", "rounded", "nearly a line"])
def test_cells_give_the_likelihood_of_their_rows(kind):
    fit = bfa.correlate(pairs(kind), "x", "y", model="robust")
    x, y = fit.spec.x, fit.spec.y
    drawn = (fit.draws[:12] - [0, x.centre, y.centre, 0, 0, 0]) / [1, x.scale, y.scale, x.scale, y.scale, 1]
    assert_t_likelihood_holds(fit.spec, drawn.to_numpy())


def test_a_fit_that_is_narrower_than_the_cells_gets_every_row():
    spec = bfa.correlate(pairs("two clusters"), "x", "y").spec
    x, y = spec.x, spec.y
    on_one_cluster = [0, -x.centre / x.scale, -y.centre / y.scale, 1 / x.scale, 1 / y.scale, 1.1]
    assert_t_likelihood_holds(spec, np.array([[0.5, 0, 0, 900, 900, 30], on_one_cluster]))


def fitted(family, rare_rows):
    rng = np.random.default_rng(6)
    frame = pd.DataFrame({"x": rng.lognormal(0, 0.5, ROWS), "rare": 1.0 * (np.arange(ROWS) < rare_rows)})
    eta = 0.4 * frame["x"] - 1
    frame["y"] = {
        "robust": eta + rng.standard_t(4, ROWS),
        "binary": rng.binomial(1, expit(eta)),
        "count": rng.poisson(np.exp(eta) * rng.gamma(2, 0.5, ROWS)),
    }[family]
    return bfa.regress(frame, "y", ["x", "rare"] if rare_rows else ["x"], family=family)


def regression(family, rare_rows=0):
    model = fitted(family, rare_rows).spec
    density = RegressionDensity(model)
    mode = density.mode(model.least_squares, {})
    return model, mode, quick_likelihood(density, mode, lambda share: None, 1000)


@pytest.mark.parametrize("family", ["robust", "binary", "count"])
def test_the_interpolated_likelihood_holds_near_the_mode_and_far_from_it(family):
    model, mode, log_likelihood = regression(family)
    steps = np.random.default_rng(7).standard_normal((len(mode.point), 24))
    steps[:, 20:] *= 12 / np.linalg.norm(steps[:, 20:], axis=0)
    points = mode.point[:, None] + mode.root @ steps
    y, eta = (
        model.outcome.to_fitted(model.outcome.values)[:, None],
        model.design.times(points[:2].T, model.design.observed()).T,
    )
    if family == "robust":
        theirs = stats.t.logpdf(y, 1 + np.exp(points[3]), eta, np.exp(points[2]))
    elif family == "binary":
        theirs = stats.bernoulli.logpmf(y, expit(eta))
    else:
        shape = 1 / (points[2] ** 4 + 1e-6)
        theirs = stats.nbinom.logpmf(y, shape, shape / (shape + np.exp(eta)))
    errors = log_likelihood(points) - theirs.sum(axis=0)
    assert np.ptp(errors) < 0.05
    assert np.ptp(errors[20:]) < 1e-6


def test_the_rows_of_a_very_rare_level_are_scored_exactly():
    model, mode, log_likelihood = regression("binary", rare_rows=2)
    points = mode.point[:, None] + mode.root @ np.random.default_rng(7).uniform(-2.5, 2.5, (3, 40))
    eta = model.design.times(points.T, model.design.observed())
    theirs = stats.bernoulli.logpmf(model.outcome.values, expit(eta)).sum(axis=1)
    assert np.ptp(log_likelihood(points) - theirs) < 0.05


def test_a_likelihood_that_is_far_from_a_polynomial_is_not_interpolated():
    x = np.random.default_rng(0).standard_normal(300)
    model = bfa.regress(
        pd.DataFrame({"x": x, "y": 1 * (x > 0)}), "y", ["x"], "binary", bfa.Priors(beta_sd=50), curves=[]
    ).spec
    density = RegressionDensity(model)
    assert quick_likelihood(density, density.mode(model.evened, {}), lambda share: None, 1000) is None


@pytest.mark.parametrize("family", ["robust", "binary", "count"])
def test_r_squared_is_that_of_all_rows_under_each_draw(family):
    fit = fitted(family, rare_rows=30)
    some = fit.sample[:: len(fit.draws) // len(fit.r_squared())][:40]
    expected = fit.own_mean(fit.predict_rows(some)).T
    residuals = fit.spec.outcome.values[:, None] - expected
    if family == "robust":
        residuals = np.clip(residuals, *5 * fit.own_draws["sigma"].median() * np.array([-1, 1]))
    theirs = expected.var(axis=0) / (expected.var(axis=0) + residuals.var(axis=0))
    assert np.abs(fit.r_squared()[:40] - theirs).max() < 0.15 * theirs.std()
