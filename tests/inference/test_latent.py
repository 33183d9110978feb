"""The engines for latent values, on plain arrays, against dense algebra and quadrature."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

from bfa_core.inference.latent import collapsed, hamiltonian, sums
from bfa_core.inference.latent.collapsed import Marginal, collapsed_draws
from bfa_core.inference.latent.factor import Factor
from bfa_core.inference.latent.hamiltonian import hamiltonian_draws
from bfa_core.inference.latent.problem import Grouping, Problem
from bfa_core.inference.latent.quadrature import quadrature_draws
from bfa_core.inference.latent.sums import Sums
from bfa_core.inference.latent.walker import mixing_of
from bfa_core.inference.posterior import CheckFailed, no_progress
from bfa_core.models.covariance import Covariance
from bfa_core.models.distributions import Exponential
from bfa_core.models.families import FAMILIES

ROWS = np.arange(240)
# For each grouping, the rows' units and how many effects each has.
LAYOUTS = {
    "one": [(ROWS // 6, 3)],
    "nested": [(ROWS // 60, 1), (ROWS // 4, 2), (ROWS // 12, 2)],
    "crossed": [(ROWS % 7, 2), (ROWS // 8, 1)],
    "both": [(ROWS // 4, 1), (ROWS % 7, 2), (ROWS // 24, 2)],
}


def problem_with(layout, family="normal", *, fixed=None, y=None, seed=0):
    rng, n = np.random.default_rng(seed), len(layout[0][0])
    x = np.array([np.ones(n), np.arange(n) % 3 - 1.0, np.arange(n) % 2 - 0.5])
    groupings = [Grouping(codes, x[:size], Covariance(size, size, 1.0)) for codes, size in layout]
    if y is None:
        y = sum(one.matrix @ rng.normal(0, 0.7, one.size) for one in groupings) + rng.normal(size=n)
    fixed = x.T if fixed is None else fixed
    return Problem(
        y=y,
        sizes=None,
        family=FAMILIES[family],
        parameters=FAMILIES[family].parameters(Exponential(1), None),
        offset=np.full(n, 0.2),
        fixed=fixed,
        prior_sds=np.full(fixed.shape[1], 2.5),
        groupings=groupings,
        start=np.zeros(fixed.shape[1]),
        start_sd=0.7,
    )


def dense(problem, point):
    """The whole design, and the prior covariance of its coefficients."""
    design, covariance = problem.eta(np.eye(problem.size)) - 0.2, np.zeros((problem.size, problem.size))
    covariance[np.diag_indices(len(problem.prior_sds))] = problem.prior_sds**2
    for one, span, own in zip(problem.groupings, problem.spans, problem.point_spans, strict=True):
        root = one.covariance.root(point[own, None])[..., 0]
        covariance[span, span] = np.kron(root @ root.T, np.eye(one.units))
    return design, covariance


def some_points(problem, count):
    return np.random.default_rng(1).uniform(0.3, 1, (problem.point_spans[-1].stop + 1, count))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_factor_is_that_of_the_dense_precision(layout):
    problem, weights = problem_with(LAYOUTS[layout]), np.random.default_rng(2).uniform(0, 2, len(ROWS))
    point = some_points(problem, 1)
    design, covariance = dense(problem, point[:, 0])
    precision = design.T * weights @ design + np.linalg.inv(covariance)
    factor, identity = Factor(Sums.of(problem, weights), problem.prior(point)), np.eye(problem.size)
    np.testing.assert_allclose(factor.colour(factor.whiten(identity)) @ precision, identity, atol=1e-8)
    np.testing.assert_allclose(factor.colour(identity), factor.whiten(identity).T, atol=1e-10)
    assert -2 * factor.log_determinant[0] == pytest.approx(np.linalg.slogdet(precision)[1])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_integrating_out_gives_the_dense_normal_density(layout):
    problem = problem_with(LAYOUTS[layout])
    marginal, points, expected = Marginal(problem), some_points(problem, 10), []
    for point in points.T:
        design, covariance = dense(problem, point)
        total = design @ covariance @ design.T + np.exp(2 * point[-1]) * np.eye(len(ROWS))
        expected.append(stats.multivariate_normal(problem.offset, total).logpdf(problem.y))
    np.testing.assert_allclose(marginal.log_likelihood(points) - 120 * np.log(2 * np.pi), expected)
    assert (marginal.few_sums.cells < marginal.sums.cells) == (layout in ("one", "crossed"))


def test_the_prior_on_correlations_is_lkj():
    covariance, rng = Covariance(4, 4, 1.0), np.random.default_rng(0)
    points = np.vstack([np.ones((4, 400_000)), rng.normal(0, 0.7, (6, 400_000))])
    log_weights = covariance.log_prior(points) + (points[4:] ** 2).sum(axis=0) / (2 * 0.7**2)
    correlations = covariance.sds_and_correlations(points)[1]
    variances = np.average(correlations**2, axis=0, weights=np.exp(log_weights))
    np.testing.assert_allclose(variances, 1 / (2 * 2 + 4 - 1), rtol=0.02)


def summary(draws):
    columns = [
        draws.coefficients,
        *draws.parameters.values(),
        *(one for two in draws.covariances for one in two),
    ]
    return np.hstack(columns).mean(axis=0), np.hstack(columns).std(axis=0)


@pytest.mark.parametrize("layout", ["crossed", "one"])
def test_the_hamiltonian_chains_agree_with_integrating_out(layout):
    problem = problem_with(LAYOUTS[layout])
    first, second = (
        engine(problem, np.random.default_rng(0), no_progress)[0]
        for engine in (collapsed_draws, hamiltonian_draws)
    )
    (mean, sd), (other_mean, other_sd) = summary(first), summary(second)
    assert np.abs((other_mean - mean) / sd).max() < 0.1
    np.testing.assert_allclose(other_sd, sd, rtol=0.1)
    for own, others in zip(first.units, second.units, strict=True):
        assert np.abs((own.mean(axis=0) - others.mean(axis=0)) / own.std(axis=0)).max() < 0.25


@pytest.mark.parametrize(
    ("engine", "units", "each", "sd"),
    [
        (hamiltonian_draws, 300, 5, 2.0),
        (hamiltonian_draws, 4, 300, 0.3),
        (quadrature_draws, 300, 5, 2.0),
        (quadrature_draws, 8, 6, 0.5),
    ],
)
def test_a_yes_no_outcome_matches_a_fine_grid(engine, units, each, sd):
    """With little information about each unit no normal curve fits, and with few units there is a funnel."""
    rng, codes = np.random.default_rng(3), np.repeat(np.arange(units), each)
    y = 1.0 * (rng.random(len(codes)) < expit(rng.normal(-1, sd, units))[codes])
    problem = problem_with([(codes, 1)], "binary", fixed=np.ones((len(y), 1)), y=y)
    draws, _ = engine(problem, rng, no_progress)

    alphas, taus, etas = np.linspace(-5, 3, 161), np.arange(0.02, 5, 0.04), np.linspace(-16, 14, 2001)
    events, repeats = np.unique(np.bincount(codes, y), return_counts=True)
    chances, grid = stats.binom.pmf(events[:, None], each, expit(etas)), []
    for tau in taus:
        grid.append(
            repeats @ np.log(chances @ stats.norm.pdf(etas[:, None], alphas + 0.2, tau) + 1e-300) - tau
        )
    grid = np.array(grid) - (alphas / 2.5) ** 2 / 2
    weights = np.exp(grid - logsumexp(grid))
    for drawn, values, shares in (
        (draws.coefficients, alphas, weights.sum(axis=0)),
        (draws.covariances[0][0], taus, weights.sum(axis=1)),
    ):
        mean = shares @ values
        spread = np.sqrt(shares @ (values - mean) ** 2)
        assert drawn.mean() == pytest.approx(mean, abs=0.1 * spread)
        assert drawn.std() == pytest.approx(spread, rel=0.1)


def test_summing_out_agrees_with_the_chains_for_counts_and_for_each_unit():
    rng, codes = np.random.default_rng(0), ROWS // 4
    y = 1.0 * rng.poisson(np.exp(rng.normal(size=60))[codes] * rng.gamma(3, 1 / 3, len(codes)))
    problem = problem_with([(codes, 1)], "count", y=y)
    summed, chained = (
        engine(problem, rng, no_progress)[0] for engine in (quadrature_draws, hamiltonian_draws)
    )
    (mean, sd), (other_mean, other_sd) = summary(summed), summary(chained)
    assert np.abs((other_mean - mean) / sd).max() < 0.1
    np.testing.assert_allclose(other_sd, sd, rtol=0.1)
    (own,), (others,) = summed.units, chained.units
    assert np.abs((own.mean(axis=0) - others.mean(axis=0)) / own.std(axis=0)).max() < 0.25
    assert (own.std(axis=0) / others.std(axis=0)).mean() == pytest.approx(1, abs=0.03)


def test_sparse_links_give_the_same_density_as_dense_ones(monkeypatch):
    problem = problem_with(
        [(np.random.default_rng(0).permutation(1600) % 400, 2), (np.arange(1600) % 220, 1)]
    )
    quick, points = Marginal(problem), some_points(problem, 3)
    monkeypatch.setattr(sums, "MIN_SPARSE", np.inf)
    assert quick.sums.levels[0].sparse_links is not None
    np.testing.assert_allclose(quick(points), Marginal(problem)(points))


@pytest.mark.slow
def test_a_polynomial_and_a_few_anchors_give_the_same_posterior_as_exact_values(monkeypatch):
    rng = np.random.default_rng(0)
    layout = [(rng.permutation(12_000) % 600, 1), (np.arange(12_000) % 100, 1)]
    problem = problem_with(layout)
    quick = summary(collapsed_draws(problem, rng, no_progress)[0])
    monkeypatch.setattr(collapsed, "COSTLY_CELLS", np.inf)
    mean, sd = summary(collapsed_draws(problem, rng, no_progress)[0])
    assert np.abs((quick[0] - mean) / sd).max() < 0.1
    np.testing.assert_allclose(quick[1], sd, rtol=0.06)


@pytest.mark.parametrize("engine", [collapsed_draws, hamiltonian_draws])
def test_the_seed_settles_the_draws_and_progress_can_stop_the_work(engine):
    problem, shares = problem_with([(ROWS // 8, 1)]), []
    first = engine(problem, np.random.default_rng(5), lambda share, doing: shares.append(share))[0]
    second = engine(problem, np.random.default_rng(5), no_progress)[0]
    np.testing.assert_array_equal(first.coefficients, second.coefficients)
    np.testing.assert_array_equal(first.units[0], second.units[0])
    assert len(shares) > 2
    assert 0 <= min(shares) <= max(shares) <= 1

    def stop(share, doing):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine(problem, np.random.default_rng(5), stop)


def test_chains_that_disagree_or_stand_still_fail_the_check():
    chains = np.random.default_rng(0).normal(size=(30, 20, 200))
    assert mixing_of(chains).shortfall(1000) < 1
    apart, stuck = chains.copy(), chains.copy()
    apart[17, :3] += 2
    stuck[5, 7] = 0.1
    assert min(mixing_of(apart).shortfall(1000), mixing_of(stuck).shortfall(1000)) > 1


def test_chains_that_cannot_pass_give_no_draws(monkeypatch):
    monkeypatch.setattr(hamiltonian, "MIN_MAIN_SIZE", 10**6)
    monkeypatch.setattr(hamiltonian, "MAX_THINNING", 1)
    with pytest.raises(CheckFailed):
        hamiltonian_draws(problem_with([(ROWS // 8, 1)]), np.random.default_rng(0), no_progress)
