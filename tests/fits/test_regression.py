"""The regression's engines, against the textbook, long NUTS runs, least squares and simulated truth."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bfa_core as bfa
from tests.support import AWKWARD_NAMES, assert_printed, example, reference, run_script

CASES = {case["model"]: case for case in reference("regression")}


def z(values):
    return (values - values.mean()) / values.std()


def chapter_model(name, engine):
    waffle, milk = example("WaffleDivorce"), example("milk")
    divorce = pd.DataFrame(
        {"D": waffle["Divorce"], "M": waffle["Marriage"], "A": waffle["MedianAgeMarriage"]}
    )
    milk = milk.assign(K=z(milk["kcal.per.g"]), N=z(milk["neocortex.perc"]), M=z(np.log(milk["mass"])))
    as_given = {"priors": "textbook", "standardize": False}
    heights = {"alpha": bfa.Normal(178, 20), "sigma": bfa.Uniform(0, 50)}
    frame, predictors, options = {
        "m5.3": (divorce, ["M", "A"], {"priors": "textbook"}),
        "m5.3_A, equation for M": (divorce, ["A"], {"priors": bfa.Priors("textbook", beta_sd=0.2)}),
        "m5.5": (milk.dropna(), ["N"], as_given),
        "m5.6": (milk.dropna(), ["M"], as_given),
        "m5.7": (milk, ["N", "M"], as_given),
        "m5.8": (
            example("Howell1"),
            ["male"],
            {"priors": heights, "standardize": False, "categorical": ["male"]},
        ),
        "m5.10": (milk, ["clade", "house"], {"priors": "textbook", "categorical": ["house"]}),
    }[name]
    return bfa.regress(frame, CASES[name]["outcome"], predictors, engine=engine, **options)


@pytest.mark.parametrize(
    ("engine", "kind", "tolerance"),
    [
        ("quadratic", "quadratic", 0.01),
        ("auto", "posterior", 0.08),
        pytest.param("nuts", "posterior", 0.08, marks=pytest.mark.slow),
    ],
)
def test_the_chapters_models(engine, kind, tolerance):
    for name, case in CASES.items():
        fit = chapter_model(name, engine)
        assert (fit.n, list(fit.draws)) == (case["n"], list(case["parameters"]))
        for parameter, expected in case["parameters"].items():
            found = fit.draws[parameter].agg(["mean", "std"]).tolist()
            assert found == pytest.approx(expected[kind], abs=tolerance * expected["posterior"][1]), (
                name,
                parameter,
            )


def test_weak_priors_give_least_squares_in_own_units():
    frame = example("Howell1")
    line = stats.linregress(frame["weight"], frame["height"])
    for standardize in (True, False):
        fit = bfa.regress(frame, "height", ["weight"], standardize=standardize, curves=[], spread="shared")
        slope, intercept = fit.own_draws["beta[weight]"], fit.mean_at({"weight": 0})
        assert (slope.mean(), slope.std()) == pytest.approx((line.slope, line.stderr), abs=0.04 * line.stderr)
        assert intercept.mean() == pytest.approx(line.intercept, abs=0.04 * line.intercept_stderr)
        assert fit.slope("weight") == pytest.approx(slope.to_numpy())
        assert np.median(fit.r_squared()) == pytest.approx(line.rvalue**2, abs=0.002)


@pytest.mark.parametrize(("unit", "origin"), [(1e12, 0), (1e-12, 0), (1, 1e12)])
def test_extreme_units_change_nothing(unit, origin):
    frame = example("Howell1").round()
    plain, extreme = (bfa.regress(f, "height", ["weight", "age"]) for f in (frame, frame * unit + origin))
    assert extreme.slope("age") == pytest.approx(plain.slope("age"), abs=1e-4)


def test_interactions_recover_simulated_truth():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.normal(10, 2, 3000), "b": rng.normal(-5, 3, 3000), "g": rng.choice(["u", "v"], 3000)}
    )
    frame["y"] = (
        np.where(frame["g"] == "u", 1, 4) * frame["a"] + 0.5 * frame["a"] * frame["b"] + rng.normal(size=3000)
    )
    for standardize in (True, False):
        fit = bfa.regress(
            frame, "y", ["a", "b", "g"], interactions=[("a", "b"), ("g", "a")], standardize=standardize
        )
        assert fit.own_draws["beta[a × b]"].mean() == pytest.approx(0.5, abs=0.01)
        assert fit.slope("a", {"g": "v", "b": 2}).mean() == pytest.approx(5, abs=0.1)
        assert fit.contrast("g", "v", "u", {"a": 12}).mean() == pytest.approx(36, abs=0.15)
        assert fit.mean_at({"a": 8, "b": -1, "g": "u"}).mean() == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize(
    ("n", "correlation", "slopes"), [(12, 0, (0.5, 0)), (40, 0.95, (3, -3)), (60, 0.999, (1, 1))]
)
def test_default_intervals_cover_the_truth(n, correlation, slopes):
    covered = []
    for seed in range(300):
        rng = np.random.default_rng(seed)
        x = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], n)
        frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": x @ slopes + 0.5 * rng.normal(size=n)})
        low, high = np.quantile(bfa.regress(frame, "y", ["a", "b"]).slope("a"), [0.025, 0.975])
        covered.append(low < slopes[0] < high)
    assert np.mean(covered) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("priors", ["weak", {"sigma": bfa.Uniform(0, 3)}], ids=["default", "uniform"])
def test_separate_spreads_match_nuts(priors):
    frame = example("penguins").dropna().iloc[::5]
    arguments = (frame, "body_mass_g", ["species", "sex", "bill_depth_mm"])
    gibbs, nuts = (
        bfa.regress(*arguments, priors=priors, spread="groups", engine=e) for e in ("auto", "nuts")
    )
    assert (gibbs.engine, gibbs.parameters["sigma"].size) == ("gibbs", 6)
    ours, theirs = (fit.draws.assign(c=fit.contrast("sex", "male", "female")) for fit in (gibbs, nuts))
    quartiles = [0.25, 0.5, 0.75]
    assert ((ours.quantile(quartiles) - theirs.quantile(quartiles)).abs() < 0.1 * theirs.std()).all(axis=None)


@pytest.mark.slow
def test_the_script_gives_the_same_posterior(tmp_path):
    names = dict(zip(["body_mass_g", "species", "sex", "bill_depth_mm"], AWKWARD_NAMES[2:], strict=False))
    names["sex"] = "a\nimport sys; sys.exit(3)"
    frame = example("penguins").iloc[::4].rename(columns=names).replace("Adelie", "'''\"\"\"\n")
    y, species, sex, depth = names.values()
    options = {"interactions": [(species, sex), (sex, depth)], "priors": {"beta": bfa.Normal(0.5, 0.2)}}
    fit = bfa.regress(frame, y, [species, sex, depth], **options)
    (theirs, printed), ours = run_script(fit, tmp_path), fit.draws.drop(columns="sigma")
    assert set(theirs) == set(ours)
    assert_printed(printed[0], fit.slope(depth, {sex: "female"}), bfa.Interval())
    assert ((theirs[list(ours)].median() - ours.median()).abs() < 0.1 * ours.std()).all()


def test_a_million_rows_with_200_levels_need_no_dense_matrix():
    rng = np.random.default_rng(0)
    codes, x = rng.integers(200, size=1_000_000), rng.normal(size=1_000_000)
    frame = pd.DataFrame({"g": pd.Categorical(codes), "x": x, "y": codes / 100 + x + rng.normal(size=len(x))})
    tracemalloc.start()
    fit = bfa.regress(frame, "y", ["g", "x"])
    r_squared = fit.r_squared()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6  # the dense design alone would take 1,600 MB
    assert fit.contrast("g", 199, 0).mean() == pytest.approx(1.99, abs=0.06)
    assert r_squared.mean() == pytest.approx(4 / 7, abs=0.003)
