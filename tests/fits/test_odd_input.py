"""Inputs that must give the right number or a message. Most come from tests/test_any_input.py."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bfa_core as bfa

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(rng.normal(size=(30, 3)), columns=list("xyz")).assign(
    g=list("pqr") * 10, code=[1, 2, 3] * 10
)
FRAME["y"] += FRAME["x"]


def refused(message):
    return pytest.raises(bfa.InputError, match=message)


@pytest.fixture(scope="module")
def fit():
    return bfa.regress(FRAME, "y", ["x", "z", "g"], interactions=[("x", "z")], spread="shared")


@pytest.mark.parametrize("name", [0, ""])
def test_an_exposure_with_a_falsy_name_is_used(name):
    frame = pd.DataFrame({"y": [10, 20, 30, 40, 20, 50], name: [100, 200, 300, 400, 200, 500]})
    assert bfa.regress(frame, "y", [], "count", exposure=name).mean_at({}).mean() == pytest.approx(
        0.1, rel=0.1
    )


def test_a_very_wide_prior_never_changes_another_slope():
    def slope(sd):
        return bfa.regress(FRAME, "y", ["x", "z"], priors={"beta[z]": bfa.Normal(0, sd)}).slope("x").mean()

    assert slope(1e11) == pytest.approx(slope(100), abs=0.005)
    with refused(r"beta\[z\]” is too far from the scale"):
        slope(1e20)
    with refused("too far from the scale"):
        bfa.regress(FRAME.assign(z=FRAME["z"] * 1e20), "y", ["x", "z"], priors="textbook", standardize=False)


@pytest.mark.parametrize(
    "priors",
    [{"alpha": bfa.Normal(1e90, 1)}, {"beta": bfa.Normal(0, 1e-20)}, {"sigma": bfa.Uniform(0, 1e-90)}],
)
def test_a_prior_out_of_all_scale_is_refused(priors):
    with refused("too far from the scale"):
        bfa.regress(FRAME, "y", ["x"], "robust", priors)


@pytest.mark.parametrize("width", [0, -1, np.nan, np.inf, 10**400, "1"])
def test_a_width_must_be_a_positive_number(width):
    for make in (lambda: bfa.Priors(beta_sd=width), lambda: bfa.Normal(0, width)):
        with refused("above 0"):
            make()
    with refused("two numbers"):
        bfa.correlate(FRAME, "x", "y", prior=(width, 1))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"X": 1}, "“X” is not a predictor"),
        *(({"x": value}, "finite numbers") for value in (np.nan, np.inf, None, "text", [], [[1, 2]])),
        ({"x": 1e300}, "too far"),
        ({"g": []}, "at least one level"),
        ({"g": {"p": 0}}, "shares"),
        ({"x": [1, 2], "z": [1, 2, 3]}, "same number"),
    ],
)
def test_a_prediction_checks_its_settings(fit, settings, message):
    with refused(message):
        fit.mean_at(settings)


def test_what_is_held_cannot_move_with_the_cause(fit):
    dag = bfa.fit_dag(FRAME, "x -> y <- z")
    for ask in (
        lambda: fit.slope("x", {"z": [0, 1]}),
        lambda: fit.level_means("g", {"z": [0, 1, 2]}),
        lambda: fit.contrast("g", "p", "q", {"z": [0, 1]}),
        lambda: dag.effect("x", 0, 1, "y", hold={"z": [0, 1]}),
    ):
        with refused("single value"):
            ask()


def test_a_dag_takes_categorical_as_a_regression_does():
    assert "y: alpha[code=1]" in bfa.fit_dag(FRAME, "code -> y", categorical="code").draws
    numbered = FRAME.rename(columns={"code": 7})
    assert "y: alpha[7=1]" in bfa.fit_dag(numbered, '"7" -> y', categorical=[7]).draws
    with refused("no column “Code”"):
        bfa.fit_dag(FRAME, "code -> y", categorical=["Code"])


def test_a_dag_with_no_equation_says_so():
    fit = bfa.fit_dag(FRAME, "x <-> y")
    for ask in (fit.summary, fit.to_arviz, lambda: fit.data):
        with refused("No variable"):
            ask()


def test_implications_take_text():
    assert [test.finding for test in bfa.check_implications(FRAME, "x; y").tests] == ["contradicted"]


def test_levels_that_read_the_same_are_one_group():
    frame = FRAME.assign(g=pd.Categorical([1, "1", 2] * 10))
    groups = bfa.correlate_groups(frame, "x", "y", "g", model="normal")
    assert {level: fit.n for level, fit in groups.fits.items()} == {"1": 20, "2": 10}


def test_long_codes_stay_apart():
    frame = FRAME.assign(code=(FRAME["code"] + 10**18).astype(object))
    assert len(bfa.correlate_groups(frame, "x", "y", "code", model="normal").fits) == 3


def test_rows_of_a_multi_index_go_by_their_whole_label():
    frame = FRAME.set_index(["g", np.arange(30)])
    assert bfa.correlate(frame, "x", "y", model="normal", exclude=[("q", 1)]).n == 29
    with refused("no row labelled"):
        bfa.correlate(frame, "x", "y", exclude=["q"])
    plain, nested = (bfa.fit_dag(one, "x -> y") for one in (FRAME, frame))
    assert np.array_equal(plain.counterfactual(1, "x", 2, "y"), nested.counterfactual(("q", 1), "x", 2, "y"))
    with refused("No single row"):
        plain.counterfactual((0, 1), "x", 2, "y")


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_partial_correlation_ignores_the_units_of_what_is_held(scale):
    plain, scaled = (
        bfa.correlate_matrix(frame, ["x", "y"], ["z"], model="normal").summary()["median"][0]
        for frame in (FRAME, FRAME.assign(z=FRAME["z"] * scale))
    )
    assert scaled == pytest.approx(plain)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"y": [[1], [2]] * 15}, {}, "lists"),
        ({"x": pd.Series([10**400, 1] * 15, dtype=object)}, {}, "too extreme"),
        ({"y": FRAME["y"] * 1e-99}, {"standardize": False}, "Standardise"),
        ({"y": FRAME["y"] * 1e-99, "x": FRAME["x"] * 1e99}, {}, "too far apart"),
    ],
)
def test_columns_that_cannot_be_computed_with(changes, options, message):
    with refused(message):
        bfa.regress(FRAME.assign(**changes), "y", ["x"], **options)


def test_a_shared_name_hides_no_model_or_parameter():
    frame = FRAME.assign(**{"x + z": FRAME["code"], "a/b": FRAME["x"], "a∕b": FRAME["z"], "": FRAME["z"]})
    assert len(bfa.compare(frame, "y", [[], [""]]).table()) == 2
    with refused("same name"):
        bfa.compare(frame, "y", [["x", "z"], ["x + z"]])
    with refused("same name"):
        bfa.regress(frame, "y", ["a/b", "a∕b"]).to_arviz()


def test_own_units_is_true_or_false():
    with refused("True or False"):
        bfa.Normal(0, 1, own_units="false")


def test_a_t_test_against_a_distant_value():
    test = bfa.regress(FRAME, "y", []).classical(1e20)
    assert test.t == pytest.approx(-1e20 / FRAME["y"].sem())


def test_nan_in_an_arrow_column_is_no_level():
    codes = pd.arrays.ArrowExtensionArray(pa.array([1.0, 2.0, np.nan] * 10))
    assert list(bfa.correlate_groups(FRAME.assign(g=codes), "x", "y", "g", model="normal").fits) == ["1", "2"]


def test_listwise_deletion_sees_a_nan_in_an_arrow_column():
    holed = pd.arrays.ArrowExtensionArray(pa.array([np.nan, *FRAME["x"][1:]]))
    matrix = bfa.correlate_matrix(FRAME.assign(x=holed), list("xyz"), deletion="listwise")
    assert matrix.summary()["n"].tolist() == [29, 29, 29]


def test_a_model_that_is_certain_of_a_row_is_not_scored():
    priors = {"alpha": bfa.Normal(50, 0.1)}
    with refused("cannot be scored"):
        bfa.compare(FRAME.assign(b=FRAME["x"] > 0), "b", [[]], priors, family="binary")


@pytest.mark.parametrize("encoding", ["undefined", "idna", "punycode", "\0", "hex"])
def test_a_codec_that_is_no_encoding_of_files_is_refused(encoding):
    with refused("not a known encoding"):
        bfa.read_table(b"a,b\n1,2\n", encoding=encoding)
