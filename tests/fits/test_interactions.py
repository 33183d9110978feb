"""What-ifs through equations with interactions, against effects that are known in closed form."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa


def assert_covers(draws, truth):
    assert abs(draws.mean() - truth) < 3 * draws.std() < 0.25


@pytest.mark.parametrize("n", [500, 3000])
def test_an_effect_that_changes_sign_with_a_moderator(n):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=n), rng.normal(1, size=n)
    frame = pd.DataFrame({"x": x, "z": z, "y": rng.normal(x * (1 - 2 * z) + z, 0.5)})
    fit = bfa.fit_dag(frame, "x -> y; z -> y", interactions={"y": [("x", "z")]})
    assert_covers(fit.effect("x", 0, 1, on="y"), 1 - 2 * z.mean())
    assert_covers(fit.effect("x", 0, 1, on="y", hold={"z": -1}), 3)
    assert_covers(fit.counterfactual(7, "x", x[7] + 1, on="y"), frame["y"][7] + 1 - 2 * z[7])


def test_an_interaction_of_two_causes_that_go_together_is_averaged_over_the_rows():
    rng = np.random.default_rng(1)
    x, z, g = rng.normal(size=2000), rng.normal(size=2000), rng.choice(["a", "b"], 2000)
    z += 2 * (g == "b")
    frame = pd.DataFrame({"x": x, "z": z, "g": g, "y": rng.normal(x + z * (g == "b"))})
    fit = bfa.fit_dag(frame, "x -> y; z -> y; g -> y", interactions={"y": [("z", "g")]})
    assert_covers(fit.curve("x", [0], on="y").mean[:, 0], (z * (g == "b")).mean())


def test_direct_and_total_effects_where_the_cause_interacts_with_its_mediator():
    rng = np.random.default_rng(2)
    x = rng.normal(size=3000)
    m = rng.normal(x)
    frame = pd.DataFrame({"x": x, "m": m, "y": rng.normal(0.5 * m + 0.8 * x * m)})
    fit = bfa.fit_dag(frame, "x -> m -> y; x -> y", interactions={"y": [("x", "m")]})
    assert_covers(fit.effect("x", 0, 1, on="y"), 1.3)
    assert_covers(fit.direct_effect("x", 0, 1, on="y"), 0)
    assert_covers(fit.direct_effect("x", -1, 0, on="y"), -0.8)


def test_the_shared_noise_of_two_mediators_counts_in_their_product():
    rng = np.random.default_rng(3)
    x = rng.normal(size=3000)
    first = rng.normal(x)
    second = rng.normal(first)
    frame = pd.DataFrame({"x": x, "a": first, "b": second, "y": rng.normal(first * second)})
    fit = bfa.fit_dag(frame, "x -> a -> b -> y; a -> y", interactions={"y": [("a", "b")]})
    assert_covers(fit.curve("x", [0], on="y").mean[:, 0], 1)


def test_an_interaction_joins_parents():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=["x", "z", "y"])
    with pytest.raises(bfa.InputError, match="“z” is in an interaction for “y”"):
        bfa.fit_dag(frame, "z -> x -> y", interactions={"y": [("x", "z")]})
