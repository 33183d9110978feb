"""Sentences say higher or lower the right way round, and a classical test says how it differs."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bfa_core as bfa
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.fits.regression.effects import effects
from bfa_core.views.causal.sentences import effect_sentence
from bfa_core.views.changes import Change, Factor
from bfa_core.views.correlation.sentences import classical_note, correlation_sentence
from bfa_core.views.regression.classical import contrast_note, one_sample_note
from bfa_core.views.regression.contrasts import contrast_sentence
from bfa_core.views.regression.forest import forest, summary_sentence
from bfa_core.views.regression.sentences import predictor_sentence
from bfa_core.work.names import PLAIN_NAMES
from tests.pages.reading import intervals, number, numbers

INTERVAL = bfa.Interval()
NOISE = np.random.default_rng(0).standard_normal(2000)


def simulated(n=400):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"up": rng.normal(0, 10, n), "down": rng.normal(size=n), "none": rng.normal(size=n)})
    frame["arm"], frame["site"] = rng.choice(["drug", "placebo"], n), rng.choice(["east", "north", "west"], n)
    eta = 0.05 * frame["up"] - 0.5 * frame["down"] - (frame["arm"] == "drug") + (frame["site"] == "west")
    return frame.assign(
        y=10 + eta + rng.normal(size=n),
        event=1 * (rng.logistic(size=n) < eta),
        count=rng.poisson(np.exp(1 + eta / 2)),
        cost=rng.gamma(4, np.exp(2 + eta / 2)),
        rating=np.digitize(eta + rng.logistic(size=n), [-1, 0, 1]) + 1,
    )


FRAME = simulated()
OUTCOMES = {
    "normal": "y",
    "robust": "y",
    "binary": "event",
    "count": "count",
    "positive": "cost",
    "ordinal": "rating",
}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.floats(-6, 6), st.sampled_from([0.01, 1, 300]))
def test_a_change_reads_back_as_its_signed_numbers(shift, scale):
    draws = scale * (NOISE + shift)
    change, (low, high) = Change.of(draws, INTERVAL), INTERVAL.of(draws)
    slack = (high - low) / 19
    assert intervals(change.bracket) == [pytest.approx((low, high), abs=slack)]
    assert numbers(change.amount) == [pytest.approx(np.median(draws), abs=slack)]
    assert ("estimated" in change.hedged) == ("uncertain" in change.certainty) == (low <= 0 <= high)


@pytest.mark.parametrize(
    ("ratio", "told"), [(0.56, "44% lower"), (1.25, "25% higher"), (3, "3.00 times as high")]
)
def test_a_ratio_is_told_in_plain_words(ratio, told):
    assert Factor.of(np.log(ratio) + (NOISE - np.median(NOISE)) / 20, INTERVAL).amount == told


@pytest.mark.parametrize("family", OUTCOMES)
def test_groups_have_both_means_whichever_comes_first(family):
    y = OUTCOMES[family]
    fit, seen = bfa.regress(FRAME, y, ["arm"], family=family), FRAME.groupby("arm")[y].mean()
    for first, second, word in (("drug", "placebo", "lower"), ("placebo", "drug", "higher")):
        pair = contrast(fit, "arm", [first], [second])
        text = contrast_sentence(pair, INTERVAL)
        assert re.search(rf"for arm = {first} was [\d.]+ {word} than for {second} \(", text)
        means = map(number, re.search(r": ([\d.]+) against ([\d.]*\d)", text).groups())
        assert list(means) == pytest.approx(seen[[first, second]].tolist(), abs=FRAME[y].std() / 12)
    same_model = family in ("normal", "binary")
    assert ("It can differ" in contrast_note(pair, PLAIN_NAMES)) != same_model


def test_a_slope_has_its_direction_and_conditions_and_claims_no_more_than_its_interval():
    fit = bfa.regress(FRAME, "y", ["down", "none"])
    clear, unclear = (predictor_sentence(fit, name, INTERVAL) for name in fit.predictors)
    assert re.match(r"With none held fixed, mean y was 0\.[45]\d lower for each increase of 1 in down", clear)
    assert "no clear link with none" in unclear and " lower to " in unclear
    assert correlation_sentence(bfa.correlate(FRAME, "down", "y"), INTERVAL).startswith(
        "Higher down goes with lower y"
    )
    assert correlation_sentence(bfa.correlate(FRAME, "none", "y"), INTERVAL).startswith("It is not clear")


@pytest.mark.parametrize("y", ["y", "event"])
def test_a_what_if_gives_both_means(y):
    fit, question = bfa.fit_dag(FRAME, f"arm -> {y}"), bfa.Question("arm", "placebo", "drug", y)
    text, seen = effect_sentence(fit, question, INTERVAL), FRAME.groupby("arm")[y].mean()
    means = map(number, re.search(r": ([\d.]+) against ([\d.]*\d)", text).groups())
    assert "would lower" in text and list(means) == pytest.approx(seen.tolist(), abs=0.02)


def test_many_predictors_are_sorted_and_drawn_per_sd_as_least_squares_has_them():
    fit = bfa.regress(FRAME, "y", ["up", "down", "none", "arm", "site"], interactions=[], spread="shared")
    assert summary_sentence(fit, effects(fit), INTERVAL, PLAIN_NAMES)[0] == (
        "With the other predictors held fixed, mean y was higher with higher up and for arm = placebo; was "
        "lower with higher down; differed by site; and showed no clear link with none."
    )
    figure, caption = forest(fit, effects(fit, {"site": "west"}), INTERVAL, PLAIN_NAMES)
    slopes = FRAME[["up", "down", "none"]]
    levels = [FRAME["arm"] == "placebo", FRAME["site"] == "east", FRAME["site"] == "north"]
    design = np.column_stack([slopes / slopes.std(), *levels, np.ones(len(FRAME))])
    assert figure["data"][0]["x"] == pytest.approx(np.linalg.lstsq(design, FRAME["y"])[0][:-1], abs=0.02)
    assert figure["layout"]["yaxis"]["ticktext"][-1] == "site: north vs west" and "per SD" in caption


@pytest.mark.parametrize(("reference", "told"), [(0, "lower for drug = 1"), (1, "higher for drug = 0")])
def test_a_column_of_noughts_and_ones_keeps_its_direction_under_either_reference(reference, told):
    fit = bfa.regress(FRAME.assign(drug=1 * (FRAME["arm"] == "drug")), "y", ["drug", "none"])
    assert told in summary_sentence(fit, effects(fit, {"drug": reference}), INTERVAL, PLAIN_NAMES)[0]


def test_a_multiple_is_as_high_as_and_not_than():
    fit = bfa.regress(FRAME.assign(placebo=1 * (FRAME["arm"] == "placebo")), "event", ["placebo"], "binary")
    assert "times as high for placebo = 1 as for placebo = 0" in predictor_sentence(fit, "placebo", INTERVAL)


def test_ratios_are_drawn_on_a_log_axis_around_one():
    fit = bfa.regress(FRAME, "count", ["up", "down", "arm"], family="count")
    figure, _ = forest(fit, effects(fit), INTERVAL, PLAIN_NAMES)
    assert (figure["layout"]["xaxis"]["type"], figure["layout"]["shapes"][0]["x0"]) == ("log", 1)
    assert figure["data"][0]["x"] == pytest.approx(np.exp([0.25, -0.25, 0.5]), rel=0.15)


@pytest.mark.parametrize(
    ("predictors", "options", "reason"),
    [
        (["arm", "up"], {}, "ignores up"),
        (["arm"], {"spread": "shared"}, "gives each group its own spread"),
        (["arm"], {"priors": bfa.Priors(alpha_sd=0.02)}, "the prior matters"),
        (["arm", "up"], {"missing": "impute"}, "imputed values"),
    ],
)
def test_welchs_test_says_how_it_differs(predictors, options, reason):
    frame = FRAME[["y", "arm", "up"]].assign(up=FRAME["up"].where(FRAME.index >= 30))
    fit = bfa.regress(frame, "y", predictors, **options)
    assert reason in contrast_note(contrast(fit, "arm", ["drug"], ["placebo"]), PLAIN_NAMES)


def test_the_tests_of_one_sample_and_of_a_correlation_do_too():
    assert "differ" not in one_sample_note(bfa.regress(FRAME, "y", []), 10, PLAIN_NAMES)
    assert "centres" in one_sample_note(bfa.regress(FRAME, "y", [], family="robust"), 10, PLAIN_NAMES)

    def note(**options):
        return classical_note(bfa.correlate(FRAME, "up", "y", **options), INTERVAL)

    assert "differ" not in note(model="normal") and "your prior" in note(model="normal", prior=(10, 10))
    assert "outlying rows" in note(model="robust") and "ranks" in note(model="rank")
