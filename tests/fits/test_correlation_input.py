"""Ties, gaps and bad input: a right answer or a clear message."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bfa_core as bfa
from tests.support import example, quick


def correlate(x, y, **options):
    return bfa.correlate(pd.DataFrame({"x": x, "y": y}), "x", "y", **options)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2, None, 4], [1, 3, 2, None], "At least 3 complete rows .* there are 2"),
        ([3, 3, 3, 3, 5], [1, 2, 4, 3, None], "“x” is constant .* 4 usable rows"),
        ([0.3, 0.1 + 0.2, 0.3], [1, 2, 4], "“x” is constant"),
        ([1, 2, 3, 4], [1, np.inf, 2, 3], "“y” holds infinite values .* row 2"),
        (["1", "two", "3"], [1, 3, 2], "“x” holds text, such as “two”"),
        (pd.Categorical([1, 2, 3]), [1, 3, 2], "“x” holds text"),
        ([1, 2, 3, 4], [2, 4, 6, 8], "one column determines the other"),
        ([0.1, 0.2, 0.3, 0.7], [32.18, 32.36, 32.54, 33.26], "one column determines the other"),
        ([0, 0, 0, 1], [5, 5, 5, 2], "one column determines the other"),
        ([1e300, -1e300, 0], [1, 3, 2], "too extreme"),
    ],
)
def test_bad_data_gets_a_message_that_names_the_cause(x, y, message):
    with pytest.raises(bfa.InputError, match=message):
        correlate(x, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": "mass"}, "determines itself"),
        ({"y": "Mass"}, "no column “Mass”"),
        ({"prior": (0, 1)}, "prior must be two numbers"),
        ({"prior": (np.nan, 1)}, "prior must be two numbers"),
        ({"prior": 3}, "prior must be two numbers"),
        ({"model": "t"}, "model must be one of"),
        ({"engine": "jags"}, "engine must be one of"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_options_get_a_message(options, message):
    with pytest.raises(bfa.InputError, match=message):
        bfa.correlate(example("milk"), **{"x": "mass", "y": "perc.fat"} | options)


def test_rows_left_out_are_accounted_for():
    fit = bfa.correlate(example("milk").convert_dtypes(), "neocortex.perc", "mass")
    assert str(fit.rows) == "17 of 29 rows were used; the rest have missing values (12 in “neocortex.perc”)."


@pytest.mark.parametrize(
    ("x", "y", "cause", "model"),
    [
        ([0] * 8 + [1, 7], [0] * 8 + [2, 5], r"8 of 10 rows are tied at \(0, 0\)", "normal"),
        (list(range(10)), [*range(8), 3, 20], "8 of 10 rows are tied to one straight line", "rank"),
        ([2] * 8 + [1, 7], [3, 1, 4, 5, 9, 2, 6, 8, 7, 0], "8 of 10 rows are tied at “x” = 2", "rank"),
    ],
)
def test_ties_switch_to_another_model_and_refuse_the_robust_one(x, y, cause, model):
    fit = correlate(x, y)
    assert fit.model == model
    assert re.search(f"{model} model was used because {cause}", fit.notices[0])
    with pytest.raises(bfa.InputError, match=cause):
        correlate(x, y, model="robust")


def test_an_ordinary_survey_keeps_its_spread():
    counts = [42, 9, 1, 1, 6, 3, 3, 1, 3, 4, 2, 1, 2, 2, 0, 0]
    x, y = np.divmod(np.repeat(np.arange(16), counts), 4)
    median = correlate(x, y).draws.median()
    assert median["rho"] == pytest.approx(0.32, abs=0.03)
    assert median[["sigma_x", "sigma_y"]].tolist() == pytest.approx([x.std(ddof=1), y.std(ddof=1)], rel=0.05)


@pytest.mark.parametrize(
    "coarsen",
    [
        lambda z: np.clip(np.round(z + 3), 1, 5),
        lambda z: np.clip(np.round(1.5 * z + 4.5), 1, 5),
        lambda z: z > 0,
        lambda z: z > 1.2,
    ],
    ids=["5-point", "5-point ceiling", "0/1", "rare 1"],
)
def test_coarse_data_stay_close_to_pearson(coarsen):
    for seed, rho in enumerate(np.linspace(-0.9, 0.95, 12)):
        x, y = coarsen(np.random.default_rng(seed).multivariate_normal([0, 0], [[1, rho], [rho, 1]], 200).T)
        assert correlate(x, y).draws["rho"].median() == pytest.approx(np.corrcoef(x, y)[0, 1], abs=0.05)


@quick
@given(st.lists(st.tuples(*[st.integers(-30, 30) | st.none()] * 2), max_size=40))
def test_any_table_gives_valid_draws_or_a_message_and_mirrors_with_y(rows):
    frame = pd.DataFrame(rows, columns=["x", "y"], dtype=float)
    try:
        fit = bfa.correlate(frame, "x", "y")
    except bfa.InputError as error:
        assert any(cause in str(error) for cause in ("At least 3", "constant", "determines"))
        return
    rho = fit.draws["rho"]
    assert rho.between(-1, 1).all()
    assert np.isfinite(fit.summary()).all(axis=None)
    mirrored = bfa.correlate(frame.assign(y=-frame["y"]), "y", "x").draws["rho"]
    assert -mirrored.median() == pytest.approx(rho.median(), abs=0.15 * rho.std())
