"""The results table, against R and against simulated truth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bfa_core as bfa
from tests.support import example, reference

R = reference("results_tables")
WIDE = bfa.Priors(alpha_sd=20, beta_sd=20)
PLAIN = {"curves": [], "clusters": [], "time": None}
PENGUINS = example("penguins").dropna()


def estimated(table):
    return table[~table["kind"].isin(["reference", "sd", "correlation"])]


def assert_as_in_r(rows, expected, within=0.12, spread=0.1):
    """`within` is in standard errors, and `spread` the share by which an interval's width may differ."""
    estimates, errors = np.array(expected).T
    np.testing.assert_array_less(np.abs(rows["estimate"] - estimates) / errors, within)
    np.testing.assert_allclose((rows["upper"] - rows["lower"]) / 3.92, errors, rtol=spread)


def test_interactions_are_those_of_lm_at_a_chosen_reference():
    crossed = [("species", "sex"), ("species", "flipper_length_mm")]
    predictors = ["species", "sex", "flipper_length_mm"]
    fit = bfa.regress(
        PENGUINS, "body_mass_g", predictors, priors=WIDE, interactions=crossed, spread="shared", **PLAIN
    )
    table = fit.results_table(kind="eti", reference={"species": "Gentoo"})
    assert_as_in_r(estimated(table), R["crossed"])
    assert table["comparison"][[1, 5, 6]].tolist() == [
        "Gentoo (reference)",
        "male, where species is Gentoo",
        "per 1, where species is Gentoo",
    ]
    assert "ratio" not in table


@pytest.mark.parametrize("standardize", [True, False])
def test_a_three_way_interaction_is_that_of_lm(standardize):
    names = ("sex", "flipper_length_mm", "bill_depth_mm")
    options = {"interactions": [names[:2], names[::2], names[1:], names], "spread": "shared", **PLAIN}
    fit = bfa.regress(PENGUINS, "body_mass_g", names, priors=WIDE, standardize=standardize, **options)
    assert_as_in_r(estimated(fit.results_table(kind="eti")), R["three_way"])


def test_odds_ratios_are_those_of_glm():
    names = ["dept", "applicant.gender"]
    options = {"trials": "applications", "priors": WIDE, "interactions": [names], **PLAIN}
    fit = bfa.regress(example("UCBadmit"), "admit", names, "binary", **options)
    rows = estimated(fit.results_table(kind="eti"))
    assert_as_in_r(rows, R["binary"], within=0.2)
    np.testing.assert_allclose(rows[["ratio", "ratio_upper"]], np.exp(rows[["estimate", "upper"]]))


def test_rate_ratios_with_an_exposure_are_those_of_glm():
    options = {"exposure": "Holders", "interactions": [], "spread": "shared", **PLAIN}
    fit = bfa.regress(pd.DataFrame(R["insurance"]), "Claims", ["District", "Age"], "count", **options)
    # Ours also allows for variation beyond Poisson's, so its intervals are wider.
    rows, (estimates, errors) = estimated(fit.results_table()), np.array(R["count"]).T
    np.testing.assert_array_less(np.abs(rows["estimate"] - estimates), errors)
    assert ((rows["upper"] - rows["lower"]) / 3.92 > errors).all()


def test_ratios_of_means_are_those_of_a_gamma_glm():
    names = ["species", "sex"]
    fit = bfa.regress(
        PENGUINS, "body_mass_g", names, "positive", interactions=[names], spread="shared", **PLAIN
    )
    assert_as_in_r(estimated(fit.results_table()), R["positive"], within=0.2, spread=0.15)


def test_ordinal_odds_ratios_and_thresholds_are_those_of_polr():
    fit = bfa.regress(example("wine"), "rating", ["temp", "contact"], "ordinal", interactions=[], **PLAIN)
    rows = estimated(fit.results_table())
    assert rows["comparison"].tolist() == ["1 | 2", "2 | 3", "3 | 4", "4 | 5", "warm", "yes"]
    assert rows["ratio"].isna().tolist() == 4 * [True] + 2 * [False]
    assert_as_in_r(rows.iloc[[4, 5, 0, 1, 2, 3]], R["ordinal"], within=0.3)


def test_unordered_odds_ratios_are_those_of_multinom_against_any_level():
    fit = bfa.regress(PENGUINS, "island", ["bill_depth_mm", "sex"], priors=WIDE, **PLAIN)
    rows = estimated(fit.results_table(reference={"island": "Torgersen"}))
    assert rows["part"].tolist() == 3 * ["Biscoe"] + 3 * ["Dream"]
    assert_as_in_r(rows, R["unordered"], within=0.25)


def test_units_sds_are_those_of_lme4():
    table = bfa.regress(
        example("sleepstudy"), "Reaction", ["Days"], clusters=["Subject"], curves=[], spread="shared"
    ).results_table()
    assert_as_in_r(estimated(table), R["mixed"], within=0.2, spread=0.15)
    varied, (level, slope, correlation, residual) = table.set_index("comparison"), R["mixed_sds"]
    sds = varied["estimate"][["SD of intercept", "SD of Days, per 1", "SD"]]
    np.testing.assert_allclose(sds, [level, slope, residual], rtol=0.08)
    lower, upper = varied.loc["Correlation of intercept and Days", ["lower", "upper"]]
    assert lower < correlation < upper


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_square_gives_the_change_along_its_curve_and_its_own_coefficient(by_hand):
    frame = example("Howell1").assign(**{"weight²": lambda own: own["weight"] ** 2})
    predictors, curves = (["weight", "weight²"], []) if by_hand else (["weight"], {"weight": "quadratic"})
    table = bfa.regress(
        frame, "height", predictors, curves=curves, spread="shared", priors=WIDE
    ).results_table()
    _, (straight, _), squared = R["square"]
    for row in table[table["kind"] == "change"].itertuples():
        low, high = map(float, row.comparison.split()[1::2])
        assert row.estimate == pytest.approx(
            straight * (high - low) + squared[0] * (high**2 - low**2), abs=0.1
        )
    assert table["kind"].tolist()[1] == "change"
    own = table[table["term"] == "weight²"]
    assert_as_in_r(own, [np.multiply(squared, 100 if by_hand else 1)])
    assert own["comparison"].item().startswith("per 100," if by_hand else "per (1)²")


def test_a_u_has_a_row_for_each_side_and_a_product_no_curve():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.uniform(-3, 3, 400), "a": rng.normal(5, 1, 400), "b": rng.normal(2, 1, 400)}
    )
    frame["ab"] = frame["a"] * frame["b"]
    frame["y"] = frame["x"] ** 2 + frame["a"] + 0.5 * frame["ab"] + rng.normal(0, 0.3, 400)
    table = bfa.regress(frame, "y", ["x", "a", "b", "ab"]).results_table()
    sides = table[table["term"] == "x"]
    assert len(sides) == 2
    for row in sides.itertuples():
        low, high = map(float, row.comparison.split()[1::2])
        assert row.estimate == pytest.approx(high**2 - low**2, abs=0.25)
    truth = [1 + 0.5 * frame["b"].mean(), 0.5 * frame["a"].mean(), 0.5]
    np.testing.assert_allclose(table.set_index("term")["estimate"][["a", "b", "ab"]], truth, atol=0.05)


def test_within_and_between_units_have_a_row_each():
    rng = np.random.default_rng(1)
    unit = np.repeat(np.arange(60), 6)
    level, own = rng.normal(size=60)[unit], rng.normal(size=360)
    frame = pd.DataFrame({"id": unit, "x": level + own, "y": 2 * level - own + rng.normal(0, 0.5, 360)})
    fit = bfa.regress(frame, "y", ["x"], clusters=bfa.Clusters(["id"], between=["x"]), curves=[])
    rows = fit.results_table().set_index("comparison")["estimate"]
    assert rows["per 1, within id"] == pytest.approx(-1, abs=0.1)
    assert rows["per 1, between id"] == pytest.approx(np.median(fit.between_slope("x")))


def test_an_empty_cell_gives_no_number():
    frame = PENGUINS[(PENGUINS["species"] != "Gentoo") | (PENGUINS["sex"] != "male")]
    fit = bfa.regress(frame, "body_mass_g", ["species", "sex"], interactions=[("species", "sex")], **PLAIN)
    table = fit.results_table()
    assert table["comparison"][table["estimate"].isna()].tolist() == ["Gentoo × male"]


def test_an_imputed_fit_reports_its_pooled_draws():
    fit = bfa.regress(example("airquality"), "Ozone", ["Wind", "Solar.R"], missing="impute", **PLAIN)
    row = fit.results_table(kind="eti").set_index("term").loc["Wind"]
    expected = np.quantile(fit.slope("Wind"), [0.5, 0.025, 0.975])
    np.testing.assert_allclose(row[["estimate", "lower", "upper"]].astype(float), expected)


@pytest.mark.parametrize("chosen", [{"species": "Emu"}, {"bill_depth_mm": 17}, "Gentoo", {"nothing": 1}])
def test_a_reference_that_cannot_be_is_refused(chosen):
    fit = bfa.regress(PENGUINS, "body_mass_g", ["species", "bill_depth_mm"], **PLAIN)
    with pytest.raises(bfa.InputError, match="reference"):
        fit.results_table(reference=chosen)


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from([1e-6, 1, 1e5]), st.sampled_from([0, 1e4]))
def test_another_reference_turns_an_effect_round_whatever_the_units(seed, scale, offset):
    rng = np.random.default_rng(seed)
    x, coded = rng.normal(size=60), np.arange(60) % 2
    frame = pd.DataFrame({"x": scale * (offset + x), "g": 10 * coded, "y": x * coded + rng.normal(size=60)})
    fit = bfa.regress(frame, "y", ["g", "x"], interactions=[("g", "x")], spread="shared", **PLAIN)
    first, second = (fit.results_table(reference={"g": one}).set_index("kind") for one in (0, 10))
    for kind in ("level", "interaction"):
        assert first["lower"][kind] == pytest.approx(-second["upper"][kind], rel=1e-6)
    slope = fit.slope("x", {"g": 10}) * fit.numerics["x"].step
    assert second["estimate"]["slope"] == pytest.approx(np.median(slope), rel=1e-6)
