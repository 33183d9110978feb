"""Each script prints the page's own answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import bfa_core as bfa
from bfa_core.fits.regression.contrasts import contrast
from tests.support import assert_printed, run_script, scripted_answers

INTERVAL = bfa.Interval(0.8, "eti")


def simulated(n=200):
    rng = np.random.default_rng(0)
    x, g, h, days = (
        rng.normal(0, 300, n),
        rng.choice(list("abc"), n),
        rng.choice(list("uv"), n),
        rng.integers(5, 30, n),
    )
    eta = x / 500 + 0.6 * (g == "b")
    frame = pd.DataFrame({"x": x, "g": g, "h": h, "days": days, "falls": rng.poisson(days * np.exp(eta - 2))})
    frame["m"] = 50 + 10 * (eta + rng.standard_t(5, n) * (1 + (g == "c")))
    frame["took"] = np.where(rng.random(n) < expit(eta), "yes", "no")
    eta += frame["m"] / 20 + 0.3 * frame["falls"] + (frame["took"] == "yes") - 3.5
    return frame.assign(y=rng.normal(100 + 5 * eta), ill=rng.binomial(1, expit(eta)))


def assert_answers(found, *expected):
    assert len(found) == len(expected)
    for theirs, ours in zip(found.values(), expected, strict=True):
        assert theirs == pytest.approx(np.asarray(ours)[:200])


@pytest.mark.parametrize("standardize", [True, False])
def test_slopes_level_means_and_contrasts_in_own_units(standardize):
    fit = bfa.regress(simulated(), "m", ["x", "g", "h"], standardize=standardize, interactions=[("x", "h")])
    found, slopes = scripted_answers(fit), [100 * fit.slope("x", {"h": level}) for level in "uv"]
    assert next(iter(found)) == "A rise of 100 in x changes m, where h is u, by"
    assert_answers(found, *slopes, *fit.level_means("g").to_numpy().T, fit.contrast("h", "v", "u"))


@pytest.mark.parametrize(("y", "options"), [("m", {}), ("took", {"family": "binary"})])
def test_one_sample(y, options):
    fit = bfa.regress(simulated(), y, [], **options)
    assert_answers(scripted_answers(fit), fit.mean_at({})[:, 0])


@pytest.mark.parametrize("settings", [{}, {"x": 100}, {"h": {"u": 1}}])
def test_a_contrast_of_rates_with_its_conditions_and_ratio(settings):
    fit = bfa.regress(simulated(), "falls", ["x", "g", "h"], "count", exposure="days")
    one = contrast(fit, "g", ["b"], ["a", "c"], settings)
    assert_answers(scripted_answers(fit, question=[one]), one.difference, np.exp(one.log_ratio))
    assert next(iter(scripted_answers(fit).values())) == pytest.approx(np.exp(100 * fit.slope("x")[:200]))


def test_a_what_if_through_straight_equations():
    fit = bfa.fit_dag(simulated(), "x -> m -> y; x -> y; g -> m; days -> y", spread="shared", interactions={})
    asked = ("x", 0, 100, "y", {"days": 7})
    found = scripted_answers(fit, question=bfa.Question(*asked))
    assert_answers(found, fit.effect(*asked), fit.direct_effect(*asked))
    assert_answers(scripted_answers(fit, question=bfa.Question("days", 5, 9, "m")), np.zeros(200))


def test_a_what_if_from_an_adjusted_regression():
    fit, asked = bfa.fit_dag(simulated(), "x -> m -> y; m <-> y; days -> x; days -> y"), ("x", 0, 100, "y")
    along = fit.along(fit.route("x", "y"))
    assert along.script(question=bfa.Question(*asked)) == fit.script(question=bfa.Question(*asked))
    assert_answers(scripted_answers(along, question=bfa.Question(*asked)), fit.effect(*asked))


@pytest.mark.parametrize(
    ("mediator", "family"),
    [("m", "normal"), ("m", "robust"), ("took", "binary"), ("falls", bfa.OutcomeChoice("count", "days"))],
)
def test_a_what_if_through_a_simulated_mediator(mediator, family):
    dag = f"x -> {mediator} -> ill; x -> ill; g -> {mediator}; h -> {mediator}"
    fit, asked = bfa.fit_dag(simulated(), dag, families={mediator: family}), ("x", -200, 200, "ill")
    found = scripted_answers(fit, 1000, question=bfa.Question(*asked))
    differences = [draws for label, draws in found.items() if label.startswith("The ")]
    for theirs, ours in zip(differences, (fit.effect(*asked), fit.direct_effect(*asked)), strict=True):
        assert abs(theirs.mean() - ours.mean()) < 0.2 * ours.std()
        assert theirs.std() == pytest.approx(ours.std(), rel=0.12)


@pytest.mark.slow
def test_a_whole_run_with_awkward_names_and_the_chosen_interval(tmp_path):
    frame = simulated().rename(columns={"x": "a:b", "took": "<b>y\n'", "ill": "km/h"})
    dag = bfa.Dag(arrows=(("a:b", "<b>y\n'"), ("<b>y\n'", "km/h"), ("a:b", "km/h")))
    fit, asked = bfa.fit_dag(frame, dag), ("a:b", 0, 100, "km/h")
    theirs, (total, _, direct) = run_script(fit, tmp_path, question=bfa.Question(*asked), interval=INTERVAL)
    fit = fit.along(fit.route("a:b", "km/h"))
    assert sorted(theirs) == sorted(fit.draws)
    assert ((theirs[list(fit.draws)].median() - fit.draws.median()).abs() < 0.1 * fit.draws.std()).all()
    assert_printed(total, fit.effect(*asked), INTERVAL)
    assert_printed(direct, fit.direct_effect(*asked), INTERVAL)
