"""What makes many or large correlations quick must not change their answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import bfa_core as bfa
from bfa_core.models.correlation.cells import Points
from bfa_core.models.correlation.scores import Ranks, _t_below


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=30))
def test_the_ranks_of_some_rows_are_those_of_sorting_them_afresh(rows):
    values, kept = np.array([*rows, (3, True)], float).T
    ours, theirs = Ranks.of(values).among(kept == 1), np.unique_all(values[kept == 1])
    assert np.array_equal(ours.levels, theirs.values)
    assert np.array_equal(ours.codes, theirs.inverse_indices)
    assert np.array_equal(ours.counts, theirs.counts)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 40), st.booleans(), st.sampled_from([1, 1e60]))
def test_bundled_logarithms_are_the_plain_sum_even_for_wild_rows(size, counted, scale):
    rng = np.random.default_rng(size)
    (p, r), counts = scale * rng.standard_normal((2, size)), rng.integers(1, 4, size) / 4
    ours = Points(p, r, counts if counted else None).sum_logs(np.array([[1, 1, 2, 0.5, 0, 3.0]]))
    logs = np.log(p * p + p * r + 2 * r * r + p / 2 + 3)
    assert ours[0] == pytest.approx(logs @ counts if counted else logs.sum())


def test_the_quick_t_distribution_holds_far_into_its_tail():
    t = np.linspace(-10, 3, 27)
    np.testing.assert_allclose(_t_below(2000, t), stats.t.cdf(t, 2000), rtol=1e-4)


def test_a_matrix_with_gaps_skew_and_ties_gives_each_pair_its_own_fit():
    rng = np.random.default_rng(0)
    z = rng.standard_normal((3000, 5)) + rng.standard_normal((3000, 1))
    z[:, 0], z[:, 1:3] = np.exp(z[:, 0]), z[:, 1:3].round().clip(-2, 2)
    frame = pd.DataFrame(z, columns=list("abcde")).mask(rng.random(z.shape) < [0.1, 0, 0.2, 0.1, 0])
    matrix = bfa.correlate_matrix(frame, list("abcde"))
    assert {cell.model for cell in matrix.cells.values()} == {"rank", "normal", "robust"}
    for (x, y), cell in matrix.cells.items():
        assert np.array_equal(cell.rho, bfa.correlate(frame, x, y).draws["rho"])


@pytest.mark.parametrize(("prior", "is_reweighted"), [((4, 6), True), ((200, 200), False)])
def test_another_prior_reweights_the_draws_only_where_that_passes_its_check(prior, is_reweighted):
    frame = pd.DataFrame(np.random.default_rng(1).standard_normal((80, 2)).cumsum(axis=1), columns=["x", "y"])
    frame["y"] += 2 * np.random.default_rng(2).standard_normal(80)
    ours, theirs = bfa.correlate(frame, "x", "y").with_prior(prior), bfa.correlate(frame, "x", "y", prior)
    assert ours.diagnostics.is_reweighted == is_reweighted
    quantiles = [fit.draws["rho"].quantile([0.025, 0.5, 0.975]) for fit in (ours, theirs)]
    np.testing.assert_allclose(*quantiles, atol=0.01)
