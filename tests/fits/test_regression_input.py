"""Awkward data and priors: a right regression or a clear message."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bfa_core as bfa
from bfa_core.fits.interval import Interval
from bfa_core.views.regression.coefficients import scale_sentence
from bfa_core.views.regression.notation import notation
from bfa_core.views.regression.prediction import extrapolation_warning
from bfa_core.views.regression.sentences import predictor_sentence
from tests.support import AWKWARD_NAMES, example, quick


def noise(rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).standard_normal((rows, len(names))), columns=list(names))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"a": 3.0}, {}, "“a” is constant"),
        ({"a": "one"}, {}, "only one level, “one”"),
        ({"a": [f"id{i}" for i in range(20)]}, {}, "looks like an id"),
        ({"a": np.inf}, {}, "infinite"),
        ({"a": np.nan}, {}, "At least 3 complete rows"),
        ({"y": ["yes", "no"] * 10}, {"family": "normal"}, r"needs the yes/no \(binary\) family"),
        ({"y": lambda f: 2 * f["a"] - f["b"] + 1e6}, {}, "determine “y” exactly"),
        ({"a": lambda f: f["a"] + 1e12}, {"standardize": False}, "Standardise it"),
        ({}, {"predictors": ["a", "y"]}, "cannot also be a predictor"),
        ({}, {"predictors": ["c"]}, "no column “c”"),
        ({}, {"interactions": [("a", "c")]}, "An interaction joins"),
        ({}, {"priors": {"beta[dose]": bfa.Normal(0, 1)}}, r"beta\[dose\]”, which is not in the model"),
        ({}, {"priors": {"sigma": bfa.Normal(0, 1)}}, "Exponential or Uniform"),
        ({}, {"priors": "flat"}, "priors must be one of"),
        ({}, {"priors": {"sigma": bfa.Uniform(0, 0.1)}, "engine": "quadratic"}, "bound of its prior"),
    ],
)
def test_a_message_names_the_cause(change, options, message):
    with pytest.raises(bfa.InputError, match=message):
        bfa.regress(noise(20, "yab").assign(**change), "y", **{"predictors": ["a", "b"]} | options)


@pytest.mark.parametrize(
    "make", [lambda: bfa.Normal(0, 0), lambda: bfa.Exponential(np.nan), lambda: bfa.Uniform(2, 1)]
)
def test_an_impossible_prior_is_refused(make):
    with pytest.raises(bfa.InputError, match="prior needs"):
        make()


def test_identical_predictors_give_a_finite_fit_that_says_so():
    frame = noise(50, "yac").assign(b=lambda f: f["a"], y=lambda f: f["y"] + 2 * f["a"])
    fit = bfa.regress(frame, "y", ["a", "b", "c"])
    assert "cannot tell apart the effects of “a” and “b”:" in fit.notices[0]
    assert "cannot separate a" in predictor_sentence(fit, "a", Interval())
    alone = bfa.regress(frame, "y", ["a", "c"]).slope("a")
    assert (fit.slope("a") + fit.slope("b")).mean() == pytest.approx(alone.mean(), abs=0.01)


def test_more_predictors_than_rows():
    fit = bfa.regress(noise(6, "yabcdefghij"), "y", list("abcdefghij"))
    assert np.isfinite(fit.draws).all(axis=None)
    assert "11 coefficients and only 6 rows, so the data cannot tell" in fit.notices[0]


@pytest.mark.parametrize(("own_units", "expected"), [(True, 5), (False, 5 * 3 / 2)])
def test_a_tight_prior_is_obeyed_and_reported(own_units, expected):
    frame = noise(30, ["y", "dose (mg)"])
    frame = (frame - frame.mean()) / frame.std() * [3, 2]
    fit = bfa.regress(
        frame, "y", ["dose (mg)"], priors={"beta[dose (mg)]": bfa.Normal(5, 0.01, own_units=own_units)}
    )
    assert fit.slope("dose (mg)").mean() == pytest.approx(expected, abs=0.01)
    assert "dose (mg)" in fit.prior_driven


def test_priors_in_own_units_give_the_unstandardised_model():
    priors = {"alpha": bfa.Normal(178, 2, own_units=True), "sigma": bfa.Uniform(0, 50, own_units=True)}
    options = {"priors": priors, "categorical": ["male"]}
    one, other = (
        bfa.regress(example("Howell1"), "height", ["male"], standardize=s, **options) for s in (True, False)
    )
    assert one.own_draws.mean().tolist() == pytest.approx(other.draws.mean().tolist(), abs=0.01)


def test_the_textbooks_priors_are_called_out_only_where_they_drive_the_result():
    x = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.95], [0.95, 1]], 60)
    opposed = noise(60, "y").assign(a=x[:, 0], b=x[:, 1], y=lambda f: 0.3 * f["y"] + x @ [3, -3])
    rare = noise(60, "y").assign(g=["rare"] * 3 + ["usual"] * 57, y=lambda f: f["y"] + 4 * (f["g"] == "rare"))
    for frame, predictors in [(opposed, ["a", "b"]), (rare, ["g"])]:
        assert "prior is driving" in bfa.regress(frame, "y", predictors, priors="textbook").notices[0]
        assert not bfa.regress(frame, "y", predictors).notices
    assert not bfa.regress(
        example("WaffleDivorce"), "Divorce", ["Marriage", "MedianAgeMarriage"], priors="textbook"
    ).notices


def test_a_bound_that_cuts_sigma_off_is_reported():
    assert bfa.regress(noise(100, "ya"), "y", ["a"], priors={"sigma": bfa.Uniform(0, 0.5)}).prior_driven == (
        "sigma",
    )


def test_centring_is_not_hidden():
    fit = bfa.regress(pd.DataFrame({"x": range(101, 107), "y": [203, 206, 207, 208, 211, 214]}), "y", ["x"])
    assert "at their means (x is 103.5)" in scale_sentence(fit, own_units=True)
    assert fit.summary(scale="own").loc[["alpha", "beta[x]"], "mean"].tolist() == pytest.approx(
        [208.17, 2.03], abs=0.03
    )


def test_names_are_labels_only():
    fit = bfa.regress(noise(40, AWKWARD_NAMES), AWKWARD_NAMES[0], AWKWARD_NAMES[1:])
    assert list(fit.draws) == ["alpha", *(f"beta[{name}]" for name in AWKWARD_NAMES[1:]), "sigma"]
    assert len(fit.to_arviz().posterior.data_vars) == 10
    assert not any(name in notation(fit).latex for name in AWKWARD_NAMES if name != "sigma")


def test_the_notation_is_that_of_the_fitted_model():
    priors = {"beta[bill_depth_mm]": bfa.Normal(1, 0.3), "alpha[sex=male]": bfa.Normal(0, 9)}
    latex = notation(
        bfa.regress(example("penguins"), "body_mass_g", ["sex", "bill_depth_mm"], priors=priors)
    ).latex
    for part in (
        r"\alpha_{c_{1}[i]}",
        r"\beta &\sim \text{Normal(1, 0.3)}",
        r"\alpha_{2} &\sim \text{Normal(0, 9)}",
        "InverseGamma",
    ):
        assert part in latex


@pytest.mark.parametrize(
    ("a", "m", "cause"),
    [(26, 20, None), (20, 20, "outside the observed range"), (29, 30, "their combination")],
)
def test_extrapolation_is_marked(a, m, cause):
    fit = bfa.regress(example("WaffleDivorce"), "Divorce", ["MedianAgeMarriage", "Marriage"])
    warning = extrapolation_warning(fit, {"MedianAgeMarriage": a, "Marriage": m})
    assert warning is None if cause is None else cause in warning


@quick
@given(
    st.lists(
        st.tuples(st.integers(-9, 9), st.integers(-3, 3) | st.none(), st.sampled_from("pqr"), st.booleans()),
        max_size=50,
    ),
    st.sampled_from([[], [("x", "g")], [("g", "h")]]),
    st.sampled_from(["weak", "textbook"]),
)
def test_any_table_gives_a_finite_fit_in_words_or_a_message(rows, interactions, priors):
    frame = pd.DataFrame(rows, columns=list("yxgh")).astype({"y": float, "x": float})
    try:
        fit = bfa.regress(frame, "y", list("xgh"), priors=priors, interactions=interactions)
    except bfa.InputError as error:
        assert any(
            cause in str(error) for cause in ("At least 3", "constant", "one level", "an id", "exactly")
        )
        return
    assert np.isfinite(fit.summary(scale="own")).all(axis=None)
    assert all("nan" not in predictor_sentence(fit, name, Interval()) for name in "xgh")


def test_a_column_beside_its_square_is_not_shrunk():
    year = np.random.default_rng(1).uniform(2000, 2020, 100)
    frame = noise(100, "y").assign(t=year, t2=year**2, y=lambda f: f["y"] + 0.1 * (year - 2010) ** 2)
    fit = bfa.regress(frame, "y", ["t", "t2"])
    assert fit.slope("t2").mean() == pytest.approx(np.polyfit(year - 2010, frame["y"], 2)[0], rel=0.005)
    assert not fit.notices


def test_numbers_in_an_object_column_are_numbers():
    frame = noise(30, "yx").round(1).astype(object)
    frame.loc[0, "x"] = pd.NA
    assert list(bfa.regress(frame, "y", ["x"]).draws) == ["alpha", "beta[x]", "sigma"]
