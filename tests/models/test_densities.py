"""Each model is stated twice, in NumPy and in PyMC. The two must agree with each other, and with SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import bfa_core as bfa
from bfa_core.models.correlation.pymc_source import correlation_source
from bfa_core.models.families import FAMILIES
from bfa_core.models.families.base import Prediction
from tests.support import assert_pymc_has_the_same_density, pymc_function

RNG, N = np.random.default_rng(0), 60
FRAME = pd.DataFrame(
    {
        "x": RNG.normal(5, 2, N),
        "z": RNG.normal(size=N),
        "g": RNG.choice(list("cab"), N),
        "h": RNG.choice(list("vu"), N),
        "n": RNG.integers(20, 40, N),
        "amount": RNG.normal(100, 15, N),
        "events": RNG.binomial(20, 0.3, N),
        "uneven": RNG.binomial(20, RNG.beta(1, 1, N)),
        "answer": RNG.choice(["yes", "no"], N),
        "code": RNG.choice([1, 2], N),
    }
)
PAIRS = [("x", "z"), ("x", "g"), ("g", "h")]
MODELS = {
    "normal, intercept": ("amount", [], {}),
    "normal, every term": ("amount", list("xzgh"), {"interactions": PAIRS, "priors": "textbook"}),
    "normal, own units": ("amount", list("xg"), {"standardize": False}),
    "normal, uniform": ("amount", ["g"], {"priors": {"sigma": bfa.Uniform(0.1, 3)}, "spread": "groups"}),
    "Student t, groups": ("amount", list("xgh"), {"family": "robust"}),
    "binomial, text": ("answer", list("xg"), {"family": "binary", "event": "no"}),
    "binomial, codes": ("code", ["x"], {"family": "binary", "event": 1}),
    "binomial, trials": ("events", ["x"], {"family": "binary", "trials": "n"}),
    "beta-binomial, trials": ("uneven", ["x"], {"family": "binary", "trials": "n"}),
    "negative binomial, plain": ("events", ["g"], {"family": "count"}),
    "negative binomial, exposure": ("events", ["x"], {"family": "count", "exposure": "n"}),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_regression_in_pymc(name):
    y, predictors, options = MODELS[name]
    fit = bfa.regress(FRAME, y, predictors, **options)
    assert name.startswith(f"{fit.family.likelihood},")
    assert_pymc_has_the_same_density(fit.spec)


def test_poisson_counts_in_pymc():
    fit = bfa.regress(FRAME.drop_duplicates("g"), "events", ["g"], "count", exposure="n")
    assert fit.family.likelihood == "Poisson"
    assert_pymc_has_the_same_density(fit.spec)


@pytest.mark.parametrize("model", ["robust", "normal"])
def test_a_correlation_in_pymc(model):
    fit = bfa.correlate(FRAME, "x", "amount", prior=(2, 5), model=model)
    names = list(fit.draws)[: 6 if fit.robust else 5]
    at, size = pymc_function(correlation_source(fit.spec), names)
    rows, gaps = np.c_[fit.x.standardised, fit.y.standardised], []
    for point in np.random.default_rng(1).normal([0, 0, 0, -7, -7, 1][:size], 0.5, (4, size)):
        theirs, (rho, mu_x, mu_y, *rest) = at(point)
        sigmas, nu = np.array(rest[:2]), rest[2] if fit.robust else np.inf
        shape = np.outer(sigmas, sigmas) * [[1, rho], [rho, 1]]
        density = stats.multivariate_t([mu_x, mu_y], shape, nu).logpdf(rows).sum()
        density += stats.beta(2, 5).logpdf((rho + 1) / 2) + stats.norm(0, 1000).logpdf([mu_x, mu_y]).sum()
        # PyMC moves the logits of rho and the sigmas, and the log of nu - 1.
        density += np.log((1 - rho**2) * np.prod((sigmas - 0.001) * (1000 - sigmas)))
        gaps.append(theirs - density - (np.log(nu - 1) - nu / 29 if fit.robust else 0))
    assert np.ptp(gaps) < 1e-6


ETA, SIZE, COUNTS = np.array([[-1.0, 0.5, 2]]), np.array([3.0, 10, 4]), np.array([0, 7, 4])
SCIPY = {
    FAMILIES["normal"]: stats.norm(ETA, 0.5),
    FAMILIES["robust"]: stats.t(3, ETA, 0.5),
    FAMILIES["binary"]: stats.binom(SIZE, expit(ETA)),
    FAMILIES["binary"].wider(): stats.betabinom(SIZE, 4 * expit(ETA), 4 * expit(-ETA)),
    FAMILIES["count"]: stats.nbinom(4, 4 / (4 + SIZE * np.exp(ETA))),
    FAMILIES["count"].simpler(): stats.poisson(SIZE * np.exp(ETA)),
}
each_family = pytest.mark.parametrize("family", SCIPY, ids=lambda family: family.likelihood)


def predicted(eta=ETA):
    return Prediction(eta, {"sigma": np.array([[0.5]]), "nu": np.array([[3.0]])}.get, SIZE)


@each_family
def test_the_density_and_its_score(family):
    y, theirs = COUNTS / SIZE, SCIPY[family]
    expected = theirs.logpmf(COUNTS) if family.is_discrete else theirs.logpdf(y)
    assert family.kernel(y, predicted()) + family.constant(y, SIZE) == pytest.approx(expected, abs=1e-4)
    rise = family.kernel(y, predicted(ETA + 1e-5)) - family.kernel(y, predicted(ETA - 1e-5))
    assert family.score(y, predicted()) == pytest.approx(rise / 2e-5, rel=1e-4)


@each_family
def test_the_mean_the_sd_and_both_simulations(family):
    theirs, per, rng = SCIPY[family], SIZE if family.is_discrete else 1, np.random.default_rng(0)
    assert family.mean(predicted()) == pytest.approx(theirs.mean() / per)
    assert eval(family.link.code, {"np": np, "eta": ETA}) == pytest.approx(theirs.mean() / per)
    if not family.has_heavy_tails:
        assert np.allclose(family.sd(predicted()), theirs.std() / per)
    eta = np.tile(ETA, (20_000, 1))
    names = {"np": np, "rng": rng, "eta": eta.ravel(), "size": np.resize(SIZE, eta.size), "sigma": 0.5}
    scripted = eval(family.simulation_code, names | {"residuals": 0.5 * rng.standard_t(3, 100_000)})
    for new in (family.simulate(predicted(eta), rng) * per, scripted.reshape(eta.shape)):
        for value in theirs.ppf([[0.1], [0.5], [0.9]]):
            assert (new <= value + 1e-9).mean(axis=0) == pytest.approx(theirs.cdf(value)[0], abs=0.015)
