"""The polynomial for each row, and draws that are reweighted for another prior."""

from functools import cache, partial
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

import bfa_core as bfa
from bfa_core.fits.over_units import logistic_average
from bfa_core.fits.regression.regress import fit_formula, regression_variables, with_prior_width
from bfa_core.inference.expansion import monomials, multinomials
from bfa_core.inference.mode import derivatives_of
from bfa_core.inference.pooled import tables_of
from bfa_core.inference.weighted import RegressionDensity, quick_likelihood
from bfa_core.models.families import OutcomeChoice
from bfa_core.models.model import Formula
from bfa_core.models.priors import Priors


def simulated(rows):
    rng = np.random.default_rng(rows)
    x, z, group = rng.standard_normal(rows), rng.lognormal(0, 0.8, rows), rng.integers(3, size=rows)
    eta, days = 0.5 * x - 0.2 * z + 0.3 * group, rng.integers(1, 5, rows)
    counts = rng.poisson(days * np.exp(eta) * rng.gamma(3, 1 / 3, rows))
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "g": np.array(list("abc"))[group],
            "h": rng.choice(list("uv"), rows),
            "days": days,
            "robust": eta + (1 + group) * rng.standard_t(4, rows),
            "normal": eta + (1 + group) * rng.standard_normal(rows),
            "binary": 1 * (rng.random(rows) < expit(eta)),
            "count": counts,
            "positive": np.exp(eta) * rng.gamma(2, 1, rows),
            "ordinal": np.digitize(eta + rng.logistic(size=rows), [-1, 0, 1]),
            "unordered": np.array(list("pqr"))[np.digitize(eta + rng.logistic(size=rows), [-0.5, 0.5])],
        }
    )


@cache
def density_and_mode(family):
    more = {"exposure": "days"} if family == "count" else {}
    model = bfa.regress(simulated(1200), family, ["x", "z", "g"], family, **more).spec
    density = RegressionDensity(model)
    return density, density.mode(model.evened, {})


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(1, 5), st.integers(0, 5), st.integers(0, 99))
def test_monomials_multiply_out_a_power_of_a_sum(size, degree, seed):
    a, b = np.random.default_rng(seed).standard_normal((2, size, 3))
    *_, (of_a, of_b, ways) = zip(
        monomials(a, degree), monomials(b, degree), multinomials(size, degree), strict=True
    )
    assert len(ways) == len(list(combinations_with_replacement(range(size), degree)))
    np.testing.assert_allclose(ways @ (of_a * of_b), (a * b).sum(axis=0) ** degree, atol=1e-8)


@pytest.mark.parametrize("family", ["robust", "binary", "count", "positive", "ordinal", "unordered"])
def test_derivatives_from_each_row_are_those_of_the_whole_density(family):
    density, mode = density_and_mode(family)
    point = mode.point + mode.root.sum(axis=1) / 2
    for ours, theirs in zip(
        density.derivatives(point, mode.root), derivatives_of(density, point, mode.root), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=0.02)


@pytest.mark.parametrize("family", ["robust", "binary", "count", "positive", "ordinal", "unordered"])
def test_the_polynomial_holds_at_draws_that_it_was_not_tested_on(family):
    density, mode = density_and_mode(family)
    quick = quick_likelihood(density, mode, lambda share: None, 1000)
    points = mode.point[:, None] + mode.root @ np.random.default_rng(1).standard_normal(
        (len(mode.point), 300)
    )
    errors = quick(points) - density.log_likelihood(points)
    assert errors.std() < 0.01
    assert np.ptp(errors) < 0.1


def slider(family, predictors, rows=300):
    """Fits as a page has them, and those that had to be drawn afresh."""
    choice, drawn = OutcomeChoice.of(family, None, None, None, None), {}
    variables = regression_variables(simulated(rows), family, predictors, (), True, choice)
    direct = partial(fit_formula, variables, family, Formula.of(predictors), choice=choice)

    def under(priors):
        return drawn.get(priors) or drawn.setdefault(priors, direct(priors))

    return partial(direct, fit_under=under), direct, drawn


def assert_same_posterior(ours, theirs):
    sds = theirs.draws.std()
    assert ((ours.draws.mean() - theirs.draws.mean()).abs() / sds).max() < 0.1
    assert (ours.draws.std() / sds)[ours.spec.design.names].between(0.93, 1.07).all()


@pytest.mark.parametrize("family", ["normal", "binary"])
def test_reweighted_draws_agree_with_a_fit_of_their_own(family):
    stepped, direct, drawn = slider(family, ["x", "g"])
    priors = Priors(beta_sd=0.22 if family == "binary" else 0.12)
    fit, usual = stepped(priors), direct(Priors())
    assert fit.diagnostics.is_reweighted
    assert 2000 <= fit.diagnostics.effective_size < drawn[list(drawn)[-1]].diagnostics.effective_size
    assert usual.slope("x").mean() - fit.slope("x").mean() > 0.25 * usual.slope("x").std()
    assert_same_posterior(fit, direct(priors))


@pytest.mark.parametrize("width", [0.3, 1.4, 10])
def test_what_only_the_prior_settles_follows_the_prior(width):
    """With two categories, the levels of one can rise as those of the other fall."""
    stepped, direct, _ = slider("binary", ["g", "h"])
    assert_same_posterior(stepped(Priors(alpha_sd=width)), direct(Priors(alpha_sd=width)))


def test_a_result_does_not_depend_on_the_path_of_the_slider():
    (first, _, _), (second, _, _) = (slider("binary", ["x"]) for _ in range(2))
    for width in (0.03, 0.1, 1.0, 6.0):
        first(Priors(beta_sd=width))
    pd.testing.assert_frame_equal(first(Priors(beta_sd=0.09)).draws, second(Priors(beta_sd=0.09)).draws)


def test_each_completed_table_is_fitted_with_its_own_values_and_keeps_its_share():
    frame = simulated(150).assign(x=lambda rows: rows["x"].mask(rows.index % 2 == 0))
    fit = bfa.regress(frame, "normal", ["x"], missing="impute")
    places = tables_of(len(fit.sample), fit.diagnostics.imputations)
    slopes = fit.sample.coefficients[:, 1][places]
    assert slopes.mean(axis=1).std() > 0.4 * slopes.std(axis=1).mean()
    narrower = with_prior_width(fit, 0.3)
    assert narrower.diagnostics.is_reweighted
    assert all(
        np.isin(new, old).all()
        for new, old in zip(narrower.sample.coefficients[:, 1][places], slopes, strict=True)
    )


def test_a_logistic_curve_is_averaged_to_five_digits_at_every_sd():
    means, sds = np.linspace(-9, 9, 73)[:, None], np.array([0, 0.25, 0.6, 1.1, 1.8, 1.9, 5])
    z = np.linspace(-10, 10, 2001)[:, None, None]
    theirs = np.trapezoid(expit(means + sds * z) * stats.norm.pdf(z), z, axis=0)
    np.testing.assert_allclose(logistic_average(means, sds**2), theirs, rtol=0, atol=3e-5)
