"""The ordinal and unordered families, against R, SciPy and simulated truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, softmax

import bfa_core as bfa
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.inference.weighted import RegressionDensity
from tests.support import ROOT, assert_pymc_has_the_same_density, run_script, scripted_answers

WINE = pd.read_csv(ROOT / "data" / "wine.csv")
HOUSING = pd.read_csv(ROOT / "tests" / "reference" / "data" / "housing.csv")
MODES, SCALE = ["bus", "car", "walk"], ["never", "rarely", "sometimes", "often"]


def mode_chances(x, units=0):
    return softmax(np.multiply.outer(x, [0, 1, -0.7]) + np.array([0, 0.3, -0.3]) + units, axis=-1)


def simulated(n=300, seed=0, unit_sd=0.0):
    rng = np.random.default_rng(seed)
    x, unit = rng.normal(size=n), np.arange(n) % 20
    luck = unit_sd * rng.normal(size=(20, 3))[unit]
    mode = (mode_chances(x, luck / 2**0.5).cumsum(axis=1) < rng.random((n, 1))).sum(axis=1)
    answer = np.searchsorted([-1, 0.5, 1.5], x + luck[:, 0] + rng.logistic(size=n))
    frame = pd.DataFrame({"x": x, "g": rng.choice(["a", "b"], n), "u": unit})
    frame["mode"], frame["answer"] = np.take(MODES, mode), np.take(SCALE, answer)
    y = 2 * (mode == 1) - (mode == 2) + 0.5 * x + rng.normal(size=n)
    return frame.assign(y=y, ill=rng.binomial(1, expit(y + answer - 2)))


def assert_like(draws, estimate, error):
    assert abs(draws.mean() - estimate) < 0.3 * error
    assert draws.std() == pytest.approx(error, rel=0.25)


def test_wine_agrees_with_clmm():
    fit = bfa.regress(WINE, "rating", ["temp", "contact"], "ordinal", clusters=["judge"])
    assert_like(contrast(fit, "temp", ["warm"], ["cold"]).log_ratio, 3.06189, 0.59508)
    assert_like(contrast(fit, "contact", ["yes"], ["no"]).log_ratio, 1.83343, 0.51217)


def test_housing_agrees_with_polr_and_multinom():
    ordinal, unordered = (
        bfa.regress(
            HOUSING, "Sat", ["Infl", "Type", "Cont"], family, counts="Freq", event=event, interactions=[]
        )
        for family, event in (("auto", None), ("unordered", "Medium"))
    )
    assert ordinal.outcome.levels.names == ("Low", "Medium", "High")
    assert_like(
        np.subtract(*(ordinal.draws[f"alpha[Infl={one}]"] for one in ("High", "Low"))), 1.28882, 0.12716
    )
    assert_like(np.diff(unordered.log_odds("High", "Low", {"Infl": ["Low", "High"]})), 1.61263, 0.16713)


@pytest.mark.parametrize("y", ["answer", "mode"])
def test_probabilities_are_the_shares_and_a_row_order_changes_nothing(y):
    frame = simulated(600)
    for rows in (frame, frame[::-1]):
        found = bfa.regress(rows, y, ["g"]).probabilities({"g": "a"})
        shares = frame[frame["g"] == "a"][y].value_counts(normalize=True)[found.columns]
        assert found.mean().to_numpy() == pytest.approx(shares, abs=0.03)
    assert list(found) == (SCALE if y == "answer" else MODES)


@pytest.mark.parametrize("y", ["answer", "mode"])
def test_the_density_the_scores_and_the_simulation_agree(y):
    fit = bfa.regress(simulated(40), y, ["x"])
    family, levels, one = fit.family, fit.outcome.modelled, fit.sample[:1]
    at = fit.predict_rows(one)
    if y == "answer":
        cuts = np.r_[-np.inf, 0, one.parameters["gap"][0].cumsum(), np.inf]
        chances = np.diff(stats.logistic.cdf((cuts - cuts[1 + family.anchor])[:, None], at.eta), axis=0)
    else:
        chances = softmax(np.vstack([family.etas(at).get(k, 0 * at.eta) for k in range(3)]), axis=0)
    assert family.kernel(levels, at)[0] == pytest.approx(np.log(chances[levels.astype(int), range(40)]))
    moved = type(at)(at.eta + 1e-6, at.parameter)
    rise = family.kernel(levels, moved) - family.kernel(levels, at)
    assert family.score(levels, at) == pytest.approx(rise / 1e-6, abs=1e-5)
    new = family.simulate(at, np.random.default_rng(0), (20_000, 40))
    assert new.mean(axis=0) == pytest.approx(family.mean(at)[0], abs=0.03)
    assert new.std(axis=0) == pytest.approx(family.sd(at)[0], abs=0.03)


def test_a_what_if_through_an_unordered_mediator_and_on_it():
    fit = bfa.fit_dag(simulated(1000), "x -> mode -> y; x -> y")
    change = mode_chances(1.0) - mode_chances(-1.0)
    found = fit.effect("x", -1, 1, "y"), fit.direct_effect("x", -1, 1, "y"), fit.effect("x", -1, 1, "mode")
    for draws, truth in zip(found, (1 + change @ [0, 2, -1], 1, change[2]), strict=True):
        assert abs(draws.mean() - truth) < 3 * draws.std() < 0.5


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(("mediator", "on"), [("mode", "answer"), ("answer", "mode")])
def test_the_script_carries_a_what_if_through_one_to_the_other(mediator, on):
    fit = bfa.fit_dag(simulated(60), f"x -> {mediator} -> {on}; x -> {on}")
    fit = fit.along(fit.route("x", on))
    theirs = next(iter(scripted_answers(fit, 400, question=bfa.Question("x", -1, 1, on)).values()))
    ours = fit.effect("x", -1, 1, on)
    assert abs(theirs.mean() - ours.mean()) < 0.25 * ours.std()


@pytest.mark.parametrize("y", ["answer", "mode"])
def test_grouped_rows(y):
    fit = bfa.regress(simulated(unit_sd=1.5), y, ["g"], clusters=bfa.Clusters(["u"], slopes=[]))
    sds = fit.cluster_sd("u")
    assert abs(sds.mean() - 1.3) < 3 * sds.std() < 1.5
    theirs, ours = (
        next(iter(scripted_answers(fit, 10).values())),
        fit.contrast("g", *fit.category("g").shown[::-1]),
    )
    assert theirs == pytest.approx(ours[:10], abs=0.005)


@pytest.mark.parametrize(
    ("values", "family", "message"),
    [
        (list("ab") * 15, "ordinal", "at least three"),
        (np.arange(30) / 7, "ordinal", "up to 25"),
        (list("abcdefghijklmno") * 2, "auto", "up to 12"),
        (list("abc") * 10, "normal", "ordinal or unordered"),
    ],
)
def test_what_is_refused(values, family, message):
    with pytest.raises(bfa.InputError, match=message):
        bfa.regress(pd.DataFrame({"y": values, "x": np.arange(30) % 7}), "y", ["x"], family)


def test_rows_that_are_alike_are_scored_once_and_counted_in_full():
    fit = bfa.regress(simulated(), "mode", ["g"])
    density, one = RegressionDensity(fit.spec), fit.sample[:1]
    point = np.hstack([one.coefficients, *one.parameters.values()]).T
    assert density.blocks.count == 6
    by_row = fit.family.kernel(fit.outcome.modelled, fit.predict_rows(one))
    assert density.log_likelihood(point) == pytest.approx(by_row.sum())


def test_ordered_numbers_count_as_themselves():
    frame = simulated().assign(y=lambda f: pd.Categorical(f["u"] % 3 * 5, ordered=True))
    assert bfa.regress(frame, "y", []).mean_at({}).mean() == pytest.approx(
        frame["y"].astype(int).mean(), abs=0.1
    )


def test_an_order_that_was_guessed_is_told():
    assert "bus < car < walk" in bfa.regress(simulated(), "mode", ["x"], "ordinal").notices[0]


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("y", ["answer", "mode"])
def test_pymc_agrees(y, tmp_path):
    assert_pymc_has_the_same_density(bfa.regress(simulated(60), y, ["x", "g"]).spec)
    fit = bfa.regress(simulated(unit_sd=1.5), y, ["x"], clusters=["u"])
    theirs, _ = run_script(fit, tmp_path)
    ours = fit.draws
    theirs.columns = [name.replace(", per SD", "") for name in theirs]
    assert ((theirs[list(ours)].median() - ours.median()).abs() < 0.2 * ours.std()).all()
    assert (theirs[list(ours)].std() / ours.std()).between(0.85, 1.15).all()
