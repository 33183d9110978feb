"""The sampler on densities whose answers are known."""

import numpy as np
import pytest
from scipy import stats

from bfa_core.inference.importance import importance_sample
from bfa_core.inference.mode import find_mode
from bfa_core.inference.posterior import CheckFailed, no_progress


def sample(log_density, starts):
    modes = [find_mode(log_density, np.array(start, float), np.ones(len(start))) for start in starts]
    options = {"main_quantity": lambda points: points[0], "progress": no_progress, "batch": 5000}
    return importance_sample(log_density, modes, draws=10_000, rng=np.random.default_rng(0), **options)


def test_the_mode_and_curvature_of_a_badly_scaled_normal():
    normal = stats.multivariate_normal([3, -2], [[1e-4, 0.09], [0.09, 100]])
    mode = find_mode(lambda points: normal.logpdf(points.T), np.zeros(2), np.ones(2))
    assert mode.point == pytest.approx(normal.mean)
    assert mode.root @ mode.root.T == pytest.approx(normal.cov, rel=1e-4)


def test_two_distant_modes_get_their_true_shares():
    def log_density(points):
        left, right = (
            stats.norm(centre, sd).logpdf(points).sum(axis=0) for centre, sd in [(-20, 1), (20, 3)]
        )
        return np.logaddexp(np.log(0.2) + left, np.log(0.8) + right)

    points, _ = sample(log_density, [(-19, -19), (19, 19)])
    assert (points[0] < 0).mean() == pytest.approx(0.2, abs=0.015)


def test_a_curved_posterior_is_learned():
    points, _ = sample(lambda p: -(p[0] ** 2) / 2 - (p[1] - p[0] ** 2) ** 2 / 2, [(0, 0)])
    assert (points[0].std(), points[1].mean()) == pytest.approx((1, 1), abs=0.06)


def test_the_check_fails_where_the_method_does():
    with pytest.raises(CheckFailed), np.errstate(over="ignore"):
        sample(
            lambda p: -(p[0] ** 2) / 50 - ((p[1:] ** 2) * np.exp(-p[0]) + p[0]).sum(axis=0) / 2,
            [np.zeros(12)],
        )
