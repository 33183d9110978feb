from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

import bfa_core as bfa
from bfa_core.fits.correlation.evidence import BayesFactor, Evidence
from bfa_core.fits.interval import Interval
from bfa_core.models.correlation.model import correlation_model
from bfa_core.views.correlation.bayes_factor import bayes_factor_sentence, factor_text
from bfa_core.views.correlation.equivalence import equivalence_sentence
from tests.support import example, quick

ALTERNATIVES = ("two-sided", "positive", "negative")
WILD = pd.DataFrame({"x": [*range(1, 11), 30], "y": [2, 1, 4, 3, 6, 5, 8, 7, 10, 9, -20]})
DIVORCE = example("WaffleDivorce").rename(columns={"MedianAgeMarriage": "x", "Divorce": "y"})


def with_r(n, r):
    noise = np.random.default_rng(n).standard_normal((n, 2))
    x, rest = np.linalg.qr(noise - noise.mean(axis=0))[0].T
    return pd.DataFrame({"x": x, "y": r * x + np.sqrt(1 - r * r) * rest})


def log_factors(frame, prior=(1, 1), model="normal"):
    evidence = Evidence(correlation_model(frame, "x", "y", prior, model), seed=0)
    return np.array([evidence.bayes_factor(alternative).log for alternative in ALTERNATIVES])


@pytest.mark.parametrize(
    ("n", "r", "alternative", "expected", "tolerance"),
    [
        (46, 0.393092363, "two-sided", np.log(6.332), 0.002),  # as JASP gives
        (64, -0.85634139, "positive", np.log(0.0186), 0.002),
        (500, 0.92, "two-sided", 200.53 * np.log(10), 0.005 * np.log(10)),  # known to two decimals
    ],
)
def test_published_values(n, r, alternative, expected, tolerance):
    fit = bfa.correlate(with_r(n, r), "x", "y", model="normal")
    assert fit.log_bayes_factor(alternative) == pytest.approx(expected, abs=tolerance)
    assert fit.bayes_factor(alternative).error == 0


@pytest.mark.parametrize("n", [3, 4, 29, 30, 200])
@pytest.mark.parametrize("r", [0, -0.4, 0.97])
@pytest.mark.parametrize("a", [0.1, 1, 50])
def test_the_closed_form_for_symmetric_priors(n, r, a):
    shape = special.betaln(0.5, a + (n - 1) / 2) - special.betaln(0.5, a)
    k = np.arange(3000)  # 2F1(a + 1/2, a + 1/2; a + n/2; r²), term by term
    series = 1 + np.cumprod((a + 0.5 + k) ** 2 / ((a + n / 2 + k) * (k + 1)) * r * r).sum()
    expected = shape + (a + 1 - n / 2) * np.log1p(-r * r) + np.log(series)
    assert log_factors(with_r(n, r), (a, a))[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("n", "r", "prior"), [(3, 0.9999, (0.1, 0.4)), (12, -0.6, (8, 2)), (60, 0.8, (0.5, 3))]
)
def test_each_side_against_fishers_integral(n, r, prior):
    def fisher(rho):
        return integrate.quad(lambda w: (np.cosh(w) - rho * r) ** (1 - n), 0, 40, epsabs=0, points=[0.1, 1])[
            0
        ]

    def weighted(rho):
        return (1 - rho**2) ** ((n - 1) / 2) * fisher(rho) * stats.beta.pdf((rho + 1) / 2, *prior) / 2

    sides = np.array(
        [integrate.quad(weighted, *ends, epsabs=0, epsrel=1e-6)[0] for ends in [(0, 1), (-1, 0)]]
    )
    masses = [1, stats.beta.sf(0.5, *prior), stats.beta.cdf(0.5, *prior)]
    expected = np.log(np.r_[sides.sum(), sides] / fisher(0) / masses)
    assert log_factors(with_r(n, r), prior) == pytest.approx(expected, abs=1e-4)


def test_a_million_rows_against_the_limits_for_large_n():
    n, r = 1_000_000, 0.9999
    two_sided, _, negative = log_factors(with_r(n, r))
    assert two_sided == pytest.approx(np.log(np.pi / (2 * n)) / 2 - (n - 4) / 2 * np.log1p(-r * r), abs=0.002)
    assert negative == pytest.approx(-np.log(n * r), abs=0.002)


@quick
@given(st.integers(3, 3000), st.floats(-0.999999, 0.999999), st.floats(0.1, 500), st.floats(0.1, 500))
def test_sides_add_up_and_mirror(n, r, a, b):
    both, positive, negative = log_factors(with_r(n, r), (a, b))
    shares = np.log([special.betainc(b, a, 0.5), special.betainc(a, b, 0.5)])
    assert np.logaddexp(*(shares + np.array([positive, negative]))) == pytest.approx(both, abs=1e-4)
    assert log_factors(with_r(n, -r), (b, a)) == pytest.approx([both, negative, positive], abs=1e-4)


def robust_by_tempering(frame, prior, sign, particles=3000):
    """The log marginal likelihood by sequential Monte Carlo, in the model's own parameters."""
    rng = np.random.default_rng(0)
    x, y = ((frame[c] - frame[c].median()).to_numpy() / stats.iqr(frame[c]) for c in "xy")
    mass = {0: 1, 1: stats.beta.sf(0.5, *prior), -1: stats.beta.cdf(0.5, *prior)}[sign]

    def target(points):
        mu_x, mu_y, log_x, log_y, log_excess, logit = points.T
        size, nu = special.expit(logit), 1 + np.exp(log_excess)
        rho = sign * size
        u, v = (x[:, None] - mu_x) / np.exp(log_x), (y[:, None] - mu_y) / np.exp(log_y)
        distance = (u * u - 2 * rho * u * v + v * v) / (1 - rho**2)
        value = -len(x) * (log_x + log_y + np.log1p(-(rho**2)) / 2) - (nu / 2 + 1) * np.log1p(
            distance / nu
        ).sum(0)
        value += log_excess - nu / 29 + np.log(size * (1 - size))
        return value + (stats.beta.logpdf((rho + 1) / 2, *prior) - np.log(2 * mass) if sign else 0)

    start = stats.multivariate_t([0, 0, 0, 0, 2, 0], np.diag([0.3, 0.3, 0.5, 0.5, 3, 4]), df=30)
    points, heat, total = start.rvs(particles, random_state=rng), 0, 0
    base = start.logpdf(points)
    gain = target(points) - base
    while heat < 1:
        step = 1 - heat
        while (weights := special.softmax(step * gain)) @ weights > 1.3 / particles:
            step *= 0.8
        total += special.logsumexp(step * gain) - np.log(particles)
        heat, kept = heat + step, rng.choice(particles, particles, p=weights)
        points, base, gain = points[kept], base[kept], gain[kept]
        for _ in range(12):
            moved = points + 0.5 * (rng.permutation(points) - rng.permutation(points))
            new_base = start.logpdf(moved)
            with np.errstate(all="ignore"):
                new_gain = target(moved) - new_base
            taken = np.log(rng.random(particles)) < new_base - base + heat * (new_gain - gain)
            points[taken], base[taken], gain[taken] = moved[taken], new_base[taken], new_gain[taken]
    return total


@pytest.mark.parametrize(
    ("frame", "prior"), [(WILD, (1, 1)), (DIVORCE, (8, 2)), (with_r(40, 0.95), (0.5, 0.5))], ids=range(3)
)
def test_the_robust_factor_against_a_tempered_sampler(frame, prior):
    null, *sides = (robust_by_tempering(frame, prior, sign) for sign in (0, 1, -1))
    # The tempered sampler's own error is about 0.06.
    assert log_factors(frame, prior, "robust")[1:] == pytest.approx(np.array(sides) - null, abs=0.2)


@pytest.mark.parametrize("spread", [0.3, 0.1])
def test_the_null_finds_a_mode_on_each_of_two_clusters(spread):
    noise = np.random.default_rng(3).standard_normal((30, 2))
    values = np.r_[0.3 * noise[:16] + 6, spread * noise[16:] - 6]
    spec = correlation_model(pd.DataFrame(values, columns=["x", "y"]), "x", "y", (1, 1), "robust")
    # Priors set by another centre and scale are the same priors, but start the search in the other cluster.
    factors = [
        Evidence(replace(spec, x=replace(spec.x, **start), y=replace(spec.y, **start)), 0).bayes_factor(
            "two-sided"
        )
        for start in ({"centre": 6, "scale": 0.3}, {"centre": -6, "scale": spread})
    ]
    assert factors[0].log == pytest.approx(factors[1].log, abs=0.05)


def test_the_robust_factor_becomes_the_normal_one_as_nu_grows(monkeypatch):
    monkeypatch.setattr("bfa_core.models.correlation.hypotheses.MEAN_NU_MINUS_ONE", 1e9)
    for frame, prior in [(with_r(6, 0.7), (1, 1)), (with_r(80, -0.9), (0.5, 3))]:
        assert log_factors(frame, prior, "robust") == pytest.approx(log_factors(frame, prior), abs=0.025)


@pytest.mark.parametrize("frame", [WILD, DIVORCE], ids=range(2))
def test_the_stated_error_is_the_spread_over_seeds(frame):
    spec = correlation_model(frame, "x", "y", (1, 1), "robust")
    factors = [Evidence(spec, seed, draws=2500).bayes_factor("positive") for seed in range(40)]
    assert 0.7 < np.std([one.log for one in factors]) / np.mean([one.error for one in factors]) < 1.4


def test_the_factor_ignores_the_engine_the_units_and_the_order_of_asking():
    fit = bfa.correlate(WILD, "x", "y")
    fit.log_bayes_factor("negative")
    assert bfa.correlate(WILD, "x", "y", engine="quadratic").log_bayes_factor() == fit.log_bayes_factor()
    swapped = bfa.correlate(WILD * [1e6, -1e-3] + 5, "y", "x")
    assert swapped.log_bayes_factor("negative") == pytest.approx(fit.log_bayes_factor("positive"), abs=0.04)
    with pytest.raises(bfa.InputError, match="two-sided"):
        fit.log_bayes_factor("greater")


def test_sweeps_agree_with_separate_fits():
    fit = bfa.correlate(DIVORCE, "x", "y", prior=(4, 2))
    priors = bfa.prior_sensitivity(fit, alternative="negative").summary()
    sizes = bfa.sequential(fit, alternative="negative").summary()
    assert priors.iloc[-1].equals(sizes.iloc[-1].rename(len(priors) - 1))
    for row in pd.concat([priors, sizes]).itertuples():
        alone = bfa.correlate(DIVORCE[: row.n], "x", "y", prior=(row.a, row.b), seed=1)
        assert row.median == pytest.approx(alone.draws["rho"].median(), abs=0.025)
        assert row.log_bayes_factor == pytest.approx(
            alone.log_bayes_factor("negative"), abs=4 * row.error + 0.02
        )


def test_a_step_that_cannot_be_fitted_stops_no_other():
    frame = with_r(40, 0.5)
    frame.loc[:5, "x"] = 0
    steps = bfa.sequential(bfa.correlate(frame, "x", "y"), sizes=[5, 30]).summary()
    assert "constant" in steps["note"][0]
    assert steps["median"].notna().tolist() == [False, True, True]
    assert bfa.sequential(bfa.correlate(with_r(3, 0.5), "x", "y")).summary()["n"].tolist() == [3]


def test_equivalence_against_fishers_z():
    fit = bfa.correlate(with_r(1000, 0.07), "x", "y", model="normal")
    expected = np.diff(stats.norm.cdf(np.arctanh([-0.1, 0.1]), np.arctanh(0.07), 997**-0.5))[0]
    assert fit.probability_within(-0.1, 0.1) == pytest.approx(expected, abs=0.01)
    for ends, verdict in [
        ((-0.2, 0.2), "wholly inside"),
        ((-0.1, 0.1), "partly"),
        ((0.5, 1), "wholly outside"),
    ]:
        assert verdict in equivalence_sentence(fit, *ends, Interval())
    with pytest.raises(bfa.InputError, match="lower end"):
        fit.probability_within(0.1, -0.1)


@pytest.mark.parametrize(
    ("log10", "text"),
    [
        (np.log10(6.332), "6.33"),
        (np.log10(0.06), "0.0600"),
        (200.53, "3.4 × 10²⁰⁰"),
        (-5000.001, "1.0 × 10⁻⁵⁰⁰⁰"),
    ],
)
def test_factors_of_any_size_are_written(log10, text):
    assert factor_text(BayesFactor("two-sided", log10 * np.log(10), 0)) == text


def test_the_sentence_gives_the_direction():
    fit = bfa.correlate(with_r(64, -0.85634139), "x", "y", model="normal")
    against = bayes_factor_sentence(fit, "positive")
    assert "53.9 times as likely with no correlation as with a positive correlation" in against
    assert "The estimate is negative" in against
    assert "it is negative with probability > 0.999" in bayes_factor_sentence(fit)
