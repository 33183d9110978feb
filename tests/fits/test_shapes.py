"""Defaults on data that bend, fan out or interact."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bfa_core as bfa
from benchmarks import misfit
from bfa_core.fits.interval import Interval
from bfa_core.views.regression.sentences import answer_sentences
from tests.support import assert_pymc_has_the_same_density, example

KNOWN_MISSES = misfit.saturating_slope, misfit.threshold  # see docs/benchmarks.md


def bent(n=150, seed=0):
    rng = np.random.default_rng(seed)
    x, z, g = rng.uniform(0, 10, n), rng.lognormal(size=n), rng.integers(2, size=n)
    y = np.sin(x) + np.log(z) + g + (0.1 + x / 10) * rng.normal(size=n)
    return pd.DataFrame({"x": x, "z": z, "g": g, "y": y})


@pytest.mark.parametrize(
    "case",
    [misfit.fan, misfit.saturating, misfit.skewed_confounder, misfit.step_confounder, misfit.held_moderator],
)
def test_the_interval_holds_the_truth(case):
    assert misfit.coverage(case, 200, 1, repeats=25) >= 0.8


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("case", [one for one in misfit.CASES if one not in KNOWN_MISSES])
def test_every_case_reaches_its_coverage(case):
    assert misfit.coverage(case, misfit.CASES[case], 1) >= 0.88


def test_the_plain_model_costs_little_where_it_is_true():
    width, added = misfit.price(misfit.saturating, 100, repeats=100)
    assert width < 1.15 and added <= 0.1


def test_a_true_dag_is_not_accused_and_a_missing_arrow_is_found():
    assert np.mean([misfit.accused(kind, 600, repeats=25) for kind in misfit.KINDS]) <= 0.05
    assert all(misfit.accused(kind, 600, arrow=0.6, repeats=2) == 1 for kind in misfit.KINDS)


def test_a_missing_arrow_along_a_u_is_found():
    a, e = np.random.default_rng(0).normal(size=(2, 300))
    for names in ("ab", "ba"):
        frame = pd.DataFrame(dict(zip(names, (a, a**2 + e), strict=True)))
        assert bfa.check_implications(frame, "dag { a; b }").tests[0].finding == "contradicted"


def test_mcycle_agrees_with_mgcv():
    fit = bfa.regress(
        pd.read_csv(Path(__file__).parents[1] / "reference/data/mcycle.csv"), "accel", ["times"]
    )
    # From mgcv 1.8-41: gaulss, with s(times, k=20) for the mean and s(times) for the spread.
    expected = {10: (-3.207, 0.620), 20: (-113.634, 6.902), 30: (25.802, 9.189), 40: (4.059, 7.429)}
    for at, (mean, sd) in expected.items():
        draws = fit.mean_at({"times": at})
        assert abs(draws.mean() - mean) < 0.3 * sd and draws.std() == pytest.approx(sd, rel=0.25)
    sentence = answer_sentences(fit, Interval(0.95, "hdi"))[0]
    assert "fell until about 21" in sentence and "then rose until about 3" in sentence


def test_a_quadratic_is_least_squares_and_its_slope_is_the_average():
    rng = np.random.default_rng(0)
    x = rng.exponential(size=400)
    frame = pd.DataFrame({"x": x, "y": x**2 - x + rng.normal(size=400)})
    best = np.polyfit(x, frame["y"], 2)
    for standardize in (True, False):
        fit = bfa.regress(
            frame, "y", ["x"], standardize=standardize, curves={"x": "quadratic"}, spread="shared"
        )
        assert fit.mean_at({"x": [0, 3]}).mean(axis=0) == pytest.approx(np.polyval(best, [0, 3]), abs=0.01)
        assert fit.own_draws["beta[x²]"].mean() == pytest.approx(best[0], abs=0.005)
        assert fit.slope("x").mean() == pytest.approx(2 * best[0] * x.mean() + best[1], abs=0.01)
        assert fit.slope("x", {"x": 3}).mean() == pytest.approx(6 * best[0] + best[1], abs=0.01)
        assert fit.trend("x").mean() == pytest.approx(np.polyfit(x, frame["y"], 1)[0], abs=0.01)


def test_the_textbook_and_a_refusal_add_nothing():
    for options in ({"priors": "textbook"}, {"engine": "quadratic"}, {"curves": [], "spread": "shared"}):
        fit = bfa.regress(bent(), "y", ["x", "z"], **options)
        assert list(fit.draws) == ["alpha", "beta[x]", "beta[z]", "sigma"] and not fit.spread_follows
    assert bfa.regress(bent(), "y", ["x", "z"], priors="textbook", curves=["z"]).curves == ("z",)


@pytest.mark.parametrize(
    "options",
    [{"curves": ["g"]}, {"curves": ["w"]}, {"curves": {"x": "wavy"}}, {"curves": 3}, {"spread": ["w"]}],
)
def test_a_curve_that_cannot_be_is_refused(options):
    with pytest.raises(bfa.InputError):
        bfa.regress(bent(), "y", ["x", "g"], **options)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.floats(-3, 6), st.floats(-1e4, 1e4), st.integers(0, 99))
def test_units_and_the_order_of_rows_change_no_curve(power, origin, seed):
    frame, unit = bent(seed=seed), 10.0**power
    other = frame.assign(x=frame["x"] * unit + origin).sample(frac=1, random_state=seed)
    ours, theirs = (bfa.regress(one, "y", ["x", "z"]) for one in (frame, other))
    at = np.array([1.0, 5, 9])
    expected = ours.mean_at({"x": at})
    assert (
        abs(theirs.mean_at({"x": at * unit + origin}).mean(axis=0) - expected.mean(axis=0))
        < 0.1 * expected.std(axis=0)
    ).all()


@pytest.mark.parametrize(
    "family", ["normal", pytest.param("robust", marks=[pytest.mark.slow, pytest.mark.thorough])]
)
def test_every_engine_weighs_the_rows_alike(family):
    frame = bent(400).assign(subject=np.arange(400) % 20)
    exact = bfa.regress(frame, "y", ["x", "z"], clusters=[]).change("x", 1, 4)
    for predictors, clusters in ((["x", "z"], ["subject"]), (["x", "z"], []), (["x", "z", "g"], [])):
        fit = bfa.regress(frame, "y", predictors, family, clusters=clusters)
        assert "x" in fit.spread_follows and set(fit.curves) == {"x", "z"}
        assert abs(fit.change("x", 1, 4).mean() - (np.sin(4) - np.sin(1))) < 3 * fit.change("x", 1, 4).std()
        if "g" not in predictors:
            assert fit.change("x", 1, 4).std() == pytest.approx(exact.std(), rel=0.25)
        low, high = fit.spread_at({"x": [1, 9]}).mean(axis=0)
        assert high > 1.5 * low


@pytest.mark.slow
def test_pymc_states_the_same_model():
    frame = bent().assign(w=lambda one: one["x"] ** 2, kind=lambda one: np.array(list("abc"))[one.index % 3])
    frame["y"] += (frame["kind"] == "a") * frame["x"]
    fit = bfa.fit_dag(frame, "x -> y; z -> y; g -> y; w -> y; kind -> y", curves={"z": "smooth"}).equations[
        "y"
    ]
    assert {type(term).__name__ for term in fit.terms} == {"Fixed", "Bend", "Product"} and fit.derived
    assert_pymc_has_the_same_density(fit.spec)
    assert_pymc_has_the_same_density(
        bfa.regress(bent(), "y", ["x", "z", "g"], curves={"z": "quadratic"}, spread=["x"]).spec
    )


@pytest.mark.parametrize("derive", [np.square, np.log1p, np.sqrt, lambda age: ((age - 30) / 7) ** 3])
def test_a_derived_column_moves_with_its_source(derive):
    people = example("Howell1")
    people["other age"] = derive(people["age"]).round(4)
    fit = bfa.regress(people, "height", ["other age", "age"])
    assert list(fit.predictors) == ["age"]
    ages = np.array([1.0, 30, 80])
    stated = fit.mean_at({"age": ages, "other age": derive(ages)})
    assert fit.mean_at({"age": ages}) == pytest.approx(stated, abs=0.01)
    effect = (dag := bfa.fit_dag(people, '"other age" -> height; age -> height')).effect(
        "age", 1, 30, on="height"
    )
    assert effect.mean() == pytest.approx((stated[:, 1] - stated[:, 0]).mean(), abs=effect.std())
    with pytest.raises(bfa.InputError, match="calculated from “age”"):
        dag.effect("other age", 0, 1, on="height")


def test_a_product_of_ones_own_is_an_interaction():
    frame = bent().assign(both=lambda one: one["x"] * one["g"])
    frame["y"] = frame["both"] + np.random.default_rng(0).normal(size=150)
    for coded in ([], ["g"]):
        fit = bfa.regress(frame, "y", ["x", "g", "both"], categorical=coded)
        assert [fit.slope("x", {"g": g}).mean() for g in (0, 1)] == pytest.approx([0, 1], abs=0.1)


def test_a_ratio_moves_with_its_numerator():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 4, (2, 400))
    frame = pd.DataFrame({"a": a, "b": b, "q": a / b, "y": 2 * a / b + rng.normal(size=400)})
    for name in ("a / b", "Crime rate"):
        fit = bfa.regress(frame.rename(columns={"q": name}), "y", ["a", "b", name])
        assert list(fit.predictors) == ["a", "b"]
        assert np.diff(fit.mean_at({"a": [2, 3], "b": 2})).mean() == pytest.approx(1, abs=0.15)
    assert_pymc_has_the_same_density(fit.spec)
    effect = bfa.fit_dag(frame, "{a b} -> {q y}; q -> y").effect("a", 2, 3, on="y")
    assert effect.mean() == pytest.approx((2 / b).mean(), abs=0.15)


def test_columns_that_only_correlate_are_not_taken_as_derived():
    people = example("Howell1").assign(inches=lambda one: one["height"] / 2.54)
    assert not bfa.regress(people, "age", ["height", "weight", "male", "inches"]).derived


def test_rows_that_dwarf_the_rest_do_not_make_a_column_derived():
    a, b, y = np.random.default_rng(0).uniform(1, 2, (3, 20))
    a[:2], b[:2] = (1e3, 2e3), (1e3, 4e3)
    assert not bfa.regress(pd.DataFrame({"a": a, "b": b, "y": y}), "y", ["a", "b"]).derived


def test_zeros_and_ones_are_the_same_as_text():
    x = 1 * (np.arange(100) < 15)
    frame = pd.DataFrame({"x": x, "y": np.random.default_rng(0).normal(size=100) * (1 + x)})
    fits = [bfa.regress(one, "y", ["x"]) for one in (frame, frame.assign(x=x.astype(str)))]
    first, *others = [draws for fit in fits for draws in (fit.slope("x"), fit.contrast("x", 1, 0))]
    for draws in others:
        assert (draws.mean(), draws.std()) == pytest.approx(
            (first.mean(), first.std()), abs=0.08 * first.std()
        )


def test_an_effect_by_a_moderator_is_as_uncertain_as_in_least_squares():
    rng = np.random.default_rng(3)
    x, w = rng.binomial(1, 0.5, (2, 400))
    frame = pd.DataFrame({"x": x, "w": w, "y": x + w + rng.normal(size=400)})
    fit, cells = bfa.fit_dag(frame, "x -> y; w -> y"), frame.groupby(["x", "w"])["y"]
    gap = fit.effect("x", 0, 1, "y", among={"w": 1}) - fit.effect("x", 0, 1, "y", among={"w": 0})
    assert gap.std() == pytest.approx(np.sqrt((cells.sem() ** 2).sum()), rel=0.1)
    assert gap.mean() == pytest.approx(cells.mean() @ [1, -1, -1, 1], abs=0.03)


def test_effects_under_an_interaction_have_their_textbook_values():
    """VanderWeele's (2015) formulas for a linear mediator and an outcome with a product term."""
    rng = np.random.default_rng(0)
    x, z = rng.binomial(1, 0.5, (2, 4000))
    m = 1 + x + rng.normal(size=4000)
    frame = pd.DataFrame({"x": x, "z": z, "m": m, "y": 0.5 * m + 0.8 * x * m + x * z + rng.normal(size=4000)})
    fit = bfa.fit_dag(frame, "x -> m; m -> y; x -> y; z -> y")
    asked = ("x", 0, 1, "y")
    for draws, truth in [
        (fit.direct_effect(*asked), 0.8 + z.mean()),
        (fit.indirect_effect(*asked), 1.3),
        (fit.effect(*asked, among={"z": 1}), 3.1),
        (fit.effect(*asked, among={"z": (-np.inf, 0.5)}), 2.1),
        (fit.effect(*asked, hold={"m": 0, "z": 0}), 0),
    ]:
        assert abs(draws.mean() - truth) < 3 * draws.std() < 0.3
    for among in ({"m": (0, 1)}, {"z": 7}, [1, 2]):
        with pytest.raises(bfa.InputError):
            fit.effect(*asked, among=among)
