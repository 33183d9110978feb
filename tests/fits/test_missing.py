"""Multiple imputation, against mice, against the whole table and against simulated truth."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from benchmarks.missing import lost, measure
from bfa_core.models.imputation.refill import on_table
from tests.support import ROOT

AIR = pd.read_csv(ROOT / "data" / "airquality.csv")


def people(seed=0, n=300):
    rng = np.random.default_rng(seed)
    x, z, e = rng.normal(size=(3, n))
    g, arm = rng.choice(["a", "b", "c"], n), rng.integers(2, size=n)
    y = x + z + (g == "c") + arm + e * (1 + arm)
    return pd.DataFrame({"x": x, "z": z, "g": g, "arm": arm, "y": y}), rng


def test_airquality_agrees_with_mice():
    """The (estimate, standard error) of 200 normal imputations in mice, for the straight model."""
    fit = bfa.regress(AIR, "Ozone", ["Solar.R", "Wind", "Temp"], curves=[], spread="shared", missing="impute")
    assert fit.n == 153
    for name, (mean, sd) in {"Wind": (-3.11836, 0.65095), "Temp": (1.65098, 0.24893)}.items():
        assert fit.slope(name).mean() == pytest.approx(mean, abs=0.3 * sd)
        assert fit.slope(name).std() == pytest.approx(sd, rel=0.25)


@pytest.mark.parametrize("design", ["number", "helper"])
def test_bias_goes_and_coverage_is_restored(design):
    (_, bias_before), (coverage, bias) = (measure(design, missing, runs=10) for missing in ("drop", "impute"))
    assert abs(bias) < 0.65 < abs(bias_before)  # 0.65 is two standard errors of a mean of ten
    assert coverage >= 0.8


def test_a_table_without_gaps_is_fitted_as_it_is():
    frame = people()[0]
    assert bfa.regress(frame, "y", ["x"], missing="impute").draws.equals(bfa.regress(frame, "y", ["x"]).draws)


def test_each_table_fits_the_same_model_to_its_own_values():
    frame, rng = people()
    gappy = frame.assign(**{name: lost(frame[name], frame["z"], rng) for name in ("x", "g", "arm")})
    fit = bfa.regress(gappy.set_axis(frame.index * 2), "y", ["x", "z", "g", "arm"], missing="impute")
    assert list(fit.rows.used) == list(frame.index * 2)
    assert set(fit.data["arm, imputation 7"]) == {0, 1}
    assert (fit.data["g"].to_numpy() == frame["g"])[gappy["g"].notna()].all()
    other = on_table(fit.spec, fit.rows, 6)
    assert other.design.names == fit.spec.design.names
    assert np.array_equal(other.design.observed()["x"][0], fit.data["x, imputation 7"])
    assert not np.array_equal(other.least_squares.best, fit.spec.least_squares.best)
    whole = bfa.regress(frame, "y", ["x", "z", "g", "arm"]).slope("x")
    assert whole.std() < fit.slope("x").std()
    assert fit.slope("x").mean() == pytest.approx(whole.mean(), abs=2 * fit.slope("x").std())
    with pytest.raises(bfa.InputError, match="pooled"):
        fit.evidence()


def test_a_square_moves_with_its_source_and_a_units_value_is_one():
    frame, rng = people(n=160)
    subject = np.arange(160) // 4
    x, age = lost(frame["x"], frame["z"], rng), rng.normal(size=40)[subject]
    gappy = frame.assign(
        subject=subject, x=x, square=x**2, age=np.where((subject < 5) | (frame["z"] > 1), np.nan, age)
    )
    data = bfa.regress(gappy, "y", ["x", "square", "age"], missing="impute").data
    assert np.allclose(data["square, imputation 3"], data["x, imputation 3"] ** 2)
    assert data.groupby("subject")["age, imputation 3"].nunique().max() == 1
    assert np.allclose(data["age, imputation 3"][subject >= 5], age[subject >= 5])


@pytest.mark.slow
@pytest.mark.parametrize(
    "family", ["ordinal", pytest.param("unordered", marks=pytest.mark.thorough), "positive"]
)
def test_other_families_come_near_the_whole_table(family):
    frame, rng = people(n=200)
    bands = pd.cut(frame["y"], [-99, 0, 2, 99], labels=["low", "middle", "high"])
    frame["y"] = np.exp(frame["y"] / 4) if family == "positive" else bands
    gappy = frame.assign(x=frame["x"].mask(frame.index % 5 == 0), y=lost(frame["y"], frame["z"], rng))
    imputed = bfa.regress(gappy, "y", ["x", "z"], family, missing="impute").slope("x")
    whole = bfa.regress(frame, "y", ["x", "z"], family).slope("x")
    assert imputed.mean() == pytest.approx(whole.mean(), abs=1.5 * imputed.std())


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(("family", "size"), [("count", "exposure"), ("binary", "trials")])
def test_events_come_near_the_whole_table(family, size):
    frame, rng = people(n=150)
    chance = 1 / (1 + np.exp(1 - frame["x"] / 2 - frame["z"] / 2))
    frame = frame.assign(size=(sizes := rng.integers(5, 30, 150)), y=rng.binomial(sizes, chance))
    gappy = frame.assign(x=lost(frame["x"], frame["z"], rng), y=frame["y"].mask(frame.index < 15))
    imputed = bfa.regress(gappy, "y", ["x", "z"], family, missing="impute", **{size: "size"}).slope("x")
    whole = bfa.regress(frame, "y", ["x", "z"], family, **{size: "size"}).slope("x")
    assert imputed.mean() == pytest.approx(whole.mean(), abs=2 * imputed.std())


def test_a_row_with_gaps_has_no_counterfactual():
    frame = people(n=60)[0].assign(z=lambda one: one["z"].mask(one.index < 10))
    fit = bfa.fit_dag(frame, "x -> y; z -> y", missing="impute")
    assert np.allclose(fit.counterfactual(20, "x", frame["x"][20], on="y"), frame["y"][20])
    with pytest.raises(bfa.InputError, match="missing values"):
        fit.counterfactual(3, "x", 0, on="y")


def test_what_cannot_be_imputed_is_refused():
    frame = people(n=60)[0]
    with pytest.raises(bfa.InputError, match="too few values"):
        bfa.regress(frame.assign(x=frame["x"][:6]), "y", ["x"], missing="impute")
    with pytest.raises(bfa.InputError, match="order of"):
        bfa.regress(frame.assign(x=frame["x"][:40], year=range(1950, 2010)), "y", ["x"], missing="impute")
    with pytest.raises(bfa.InputError, match="missing must be"):
        bfa.regress(frame, "y", ["x"], missing="mean")


@pytest.mark.slow
@pytest.mark.thorough
def test_the_script_fits_each_table(tmp_path):
    frame, rng = people(n=120)
    gappy = frame.assign(x=lost(frame["x"], frame["y"], rng), g=lost(frame["g"], frame["y"], rng))
    fit = bfa.regress(gappy, "y", ["x", "g"], spread="shared", missing="impute")
    fit.data.to_csv(path := tmp_path / "data.csv", index=False)
    script = {"__name__": "imported"}
    exec(fit.script(str(path)), script)
    draws = {label: one for (label, _), one in script["fit_table"](5).items()}
    expected = on_table(fit.spec, fit.rows, 5)
    slope = expected.least_squares.best[expected.design.names.index("beta[x]")]
    assert draws["beta[x]"].mean() == pytest.approx(slope, abs=0.3 * draws["beta[x]"].std())
