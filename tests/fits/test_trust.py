"""Overlap, hidden confounders, instruments, the front door and paths, against simulated truth."""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import bfa_core as bfa
from tests import causal_scenarios as scenarios

PLAIN = {"curves": [], "spread": "shared", "interactions": {}}


def covers(draws, truth):
    low, high = np.quantile(draws, [0.005, 0.995])
    return low < truth < high


def test_distant_controls_are_left_out_of_the_fit():
    frame = scenarios.distant_controls(np.random.default_rng(0))
    fit = bfa.fit_dag(frame, scenarios.TRAINING, **PLAIN)
    overlap = fit.overlap("x", 0, 1, "y")
    assert overlap.is_poor and 0.8 < 1 - overlap.supported[frame.x == 0].mean() < 0.95
    assert overlap.balance["all"].abs().min() > 1.5 and overlap.balance["overlapping"].abs().max() < 0.4
    assert covers(fit.effect("x", 0, 1, "y"), 1.5)
    assert covers(fit.effect("x", 0, 1, "y", among={"x": 1}), 1.5)
    assert not covers(fit.extrapolating().effect("x", 0, 1, "y"), 1.5)
    question = bfa.Question("x", 0, 1, "y")
    assert fit.script(question=question) == fit.overlapping("x", 0, 1, "y").script(question=question)


def test_imputed_rows_can_be_trimmed():
    frame = scenarios.distant_controls(np.random.default_rng(0), 100, 600)
    frame = frame.assign(age=frame.age.where(frame.index % 9 > 0))
    fit = bfa.fit_dag(frame, scenarios.TRAINING, missing="impute", **PLAIN)
    assert (
        "most comparable were fitted" in (told := str(fit.overlapping("x", 0, 1, "y").rows))
        and "imputed" in told
    )
    assert covers(fit.effect("x", 0, 1, "y"), 1.5)


def test_a_level_that_is_never_treated_is_left_out():
    rng = np.random.default_rng(1)
    site = rng.choice(["a", "b"], 600, p=[0.8, 0.2])
    x = (site == "a") & (rng.random(600) < 0.5)
    y = x + 5 * (site == "b") + rng.normal(size=600)
    fit = bfa.fit_dag(pd.DataFrame({"site": site, "x": x, "y": y}), "x <- site -> y <- x")
    assert fit.overlapping("x", False, True, "y").n == (site == "a").sum()
    within = y[x].mean() - y[~x & (site == "a")].mean()
    assert fit.effect("x", False, True, "y").mean() == pytest.approx(within, abs=0.01)
    with pytest.raises(bfa.InputError, match="None of those rows"):
        fit.effect("x", False, True, "y", among={"site": "b"})


@pytest.mark.parametrize(("n", "share", "slope"), [(40, 0.5, 0), (2000, 0.02, 0), (500, 0.5, 1.5)])
def test_chance_a_rare_treatment_and_ordinary_confounding_keep_every_row(n, share, slope):
    rng = np.random.default_rng(n)
    frame = pd.DataFrame(rng.normal(size=(n, 7)), columns=[*"abcdef", "y"])
    frame["x"] = 1 * (rng.random(n) < expit(np.log(share / (1 - share)) + slope * frame.a))
    assert not bfa.fit_dag(frame, "{a b c d e f} -> {x y}; x -> y", **PLAIN).overlap("x", 0, 1, "y").is_poor


def test_an_amount_that_its_confounder_nearly_fixes_has_poor_overlap():
    z, e, y = np.random.default_rng(0).normal(size=(3, 300))
    for noise, is_poor in ((1, False), (0.2, True)):
        fit = bfa.fit_dag(pd.DataFrame({"z": z, "x": z + noise * e, "y": y}), "x <- z -> y <- x", **PLAIN)
        assert fit.overlap("x", -1, 1, "y").is_poor == is_poor
        assert fit.overlapping("x", -1, 1, "y") is fit


def test_the_risk_ratio_is_of_average_risks():
    rng = np.random.default_rng(0)
    z = rng.normal(size=3000)
    x = 1 * (rng.random(3000) < expit(z))
    frame = pd.DataFrame({"z": z, "x": x, "y": 1 * (rng.random(3000) < expit(x + 1.5 * z))})
    ratio = bfa.fit_dag(frame, "x <- z -> y <- x", **PLAIN).ratio("x", 0, 1, "y")
    assert covers(ratio, expit(1 + 1.5 * z).mean() / expit(1.5 * z).mean()) and ratio.std() < 0.1


def test_a_hidden_twin_of_the_measured_confounder_is_bounded_exactly():
    z, u, e, f = np.random.default_rng(0).normal(size=(4, 20_000))
    x = z + u + 2 * e
    frame = pd.DataFrame({"z": z, "x": x, "y": 0.5 * x + z + u + 2 * f})
    hidden = bfa.fit_dag(frame, "x <- z -> y <- x", **PLAIN).hidden_confounder("x", 0, 2, "y")
    assert np.median(hidden.effect) == pytest.approx(1.4, abs=0.04)
    assert np.median(hidden.adjusted(*hidden.like(hidden.strongest, 1))) == pytest.approx(1, abs=0.05)
    for shares in ([hidden.share_to_remove] * 2, hidden.like("z", hidden.times_to_remove("z"))):
        assert np.median(hidden.adjusted(*shares)) == pytest.approx(0, abs=1e-6)


def test_a_strong_instrument_agrees_with_two_stage_least_squares(tmp_path, capsys):
    frame = scenarios.instrumented(np.random.default_rng(0), 2000)
    fit = bfa.fit_dag(frame, scenarios.INSTRUMENT, **PLAIN)
    draws, (z, x, y) = fit.effect("x", 0, 1, "y"), (frame - frame.mean()).to_numpy().T
    slope = z @ y / (z @ x)
    error = np.linalg.norm(z * (y - slope * x)) / (z @ x)
    assert np.median(draws) == pytest.approx(slope, abs=0.1 * error)
    assert draws.std() == pytest.approx(error, rel=0.05) and covers(draws, 1)

    (found := fit.instrumented("x", "y")).data.to_csv(tmp_path / "data.csv", index=False)
    for script in (
        found.script(str(tmp_path / "data.csv")),
        fit.script(question=bfa.Question("x", 0, 1, "y")),
    ):
        (tmp_path / "script.py").write_text(script, encoding="utf-8")
        runpy.run_path(str(tmp_path / "script.py"), run_name="__main__")
        assert f"{np.median(draws):.6g}"[:-1] in capsys.readouterr().out


@pytest.mark.parametrize("count", [1, 8])
def test_useless_instruments_give_a_wide_answer(count):
    for seed in range(4):
        frame = scenarios.instrumented(np.random.default_rng(seed), 300, 0, count)
        fit = bfa.fit_dag(frame, f"{{{' '.join(frame.columns[:-2])}}} -> x -> y; x <-> y", **PLAIN)
        assert fit.instrumented("x", "y").is_weak
        assert covers(draws := fit.effect("x", 0, 1, "y"), 1) and draws.std() > 1


def test_the_front_door_recovers_the_effect():
    frame = scenarios.front_door(np.random.default_rng(0), 3000)
    assert not covers(bfa.fit_dag(frame, "x -> m -> y").effect("x", 0, 1, "y"), 1.2)
    fit = bfa.fit_dag(frame, scenarios.FRONT_DOOR)
    assert covers(draws := fit.effect("x", 0, 1, "y"), 1.2) and draws.std() < 0.1
    assert not fit.direct_effect("x", 0, 1, "y").any()


def test_each_path_has_its_product_and_they_sum_to_the_total():
    x, e, f, g = np.random.default_rng(0).normal(size=(4, 2000))
    a = 2 * x + e
    b = -x + 3 * a + f
    frame = pd.DataFrame({"x": x, "a": a, "b": b, "y": x + 0.5 * a + 0.25 * b + g})
    fit = bfa.fit_dag(frame, "x -> {a b y}; a -> {b y}; b -> y", **PLAIN)
    paths = {"".join(path): draws for path, draws in fit.path_effects("x", 0, 1, "y").items()}
    truth = {"xy": 1, "xay": 1, "xby": -0.25, "xaby": 1.5}
    assert paths.keys() == truth.keys() and all(covers(paths[one], truth[one]) for one in truth)
    assert sum(paths.values()) == pytest.approx(fit.effect("x", 0, 1, "y"))


def test_paths_to_a_yes_no_outcome_sum_to_the_total():
    rng = np.random.default_rng(0)
    x, e, f = rng.normal(size=(3, 400))
    frame = pd.DataFrame({"x": x, "a": x + e, "b": f, "y": 1 * (rng.random(400) < expit(x + e + f))})
    fit = bfa.fit_dag(frame, "x -> {a b} -> y; x -> y", **PLAIN)
    paths = fit.path_effects("x", -1, 1, "y")
    assert covers(paths["x", "y"], 0) and covers(paths["x", "b", "y"], 0) and paths["x", "a", "y"].min() > 0
    assert sum(paths.values()) == pytest.approx(fit.effect("x", -1, 1, "y"), abs=0.005)


def test_a_mediator_without_an_equation_is_given_its_true_reason():
    x, m, y = np.random.default_rng(0).normal(size=(3, 50))
    fit = bfa.fit_dag(pd.DataFrame({"x": x, "m": m, "y": y}), "x -> m -> y", families={"m": "count"})
    assert "whole" in fit.route("x", "y").reason


@pytest.mark.slow
@pytest.mark.thorough
def test_the_script_gives_the_front_door_effect_and_its_risk_ratio(tmp_path, capsys):
    frame = scenarios.front_door(np.random.default_rng(0), 300).assign(y=lambda rows: 1 * (rows.y > 1))
    fit, asked = bfa.fit_dag(frame, scenarios.FRONT_DOOR, **PLAIN), ("x", 0, 1, "y")
    fit.data.to_csv(tmp_path / "data.csv", index=False)
    script = fit.script(str(tmp_path / "data.csv"), question=bfa.Question(*asked))
    (tmp_path / "script.py").write_text(script.replace("chains=4", "chains=4, cores=1"), encoding="utf-8")
    runpy.run_path(str(tmp_path / "script.py"), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()[-2:]
    for line, draws in zip(lines, (fit.effect(*asked), fit.ratio(*asked)), strict=True):
        assert float(line.split(": ")[1].split()[0]) == pytest.approx(np.median(draws), abs=0.2 * draws.std())
