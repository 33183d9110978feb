"""What is said about grouped rows."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.views.causal.sentences import effect_sentence, intervention_sentence
from bfa_core.views.regression import contrasts, description, sentences, units
from bfa_core.views.regression.classical import contrast_note
from bfa_core.views.regression.comparison import loo_sentence
from bfa_core.views.regression.notation import notation
from bfa_core.views.regression.prediction import prediction_sentence
from bfa_core.work.names import PLAIN_NAMES
from tests.support import ROOT

INTERVAL = bfa.Interval(0.95, "hdi")
SLEEP = pd.read_csv(ROOT / "tests" / "reference" / "data" / "sleepstudy.csv")
SIZE = "n = 180 rows from 18 units (Subject)"


@pytest.fixture(scope="module")
def fit():
    return bfa.regress(SLEEP, "Reaction", ["Days"])


def test_every_headline_counts_units_and_rows(fit):
    halves = bfa.regress(SLEEP.assign(late=SLEEP.Days > 4), "Reaction", ["late"])
    pair = contrast(halves, "late", ["True"], ["False"])
    dag, question = bfa.fit_dag(SLEEP, "Days -> Reaction"), bfa.Question("Days", 0, 5, "Reaction")
    assert SIZE in sentences.fit_sentence(fit, INTERVAL)
    assert SIZE in contrasts.headline([pair], 1, INTERVAL, None, PLAIN_NAMES)
    assert SIZE in effect_sentence(dag, question, INTERVAL)
    assert "new units of Subject" in intervention_sentence(dag, question)
    assert contrast_note(pair, PLAIN_NAMES).startswith("No classical test is shown")


def test_the_methods_say_what_was_taken_as_independent(fit):
    plain = bfa.regress(SLEEP, "Reaction", ["Days"], clusters=[])
    for describe in (description.likelihood_sentence, sentences.method_sentence):
        assert "Rows were taken as independent." in describe(plain)
        assert "The units of Subject were taken as independent" in describe(fit)
    assert "varying slopes for Days" in description.likelihood_sentence(fit)
    assert "LKJ(2) for cor[Subject]" in description.priors_sentence(fit)
    assert units.allowances(fit) == ["repeated rows per Subject", "an effect of Days that differs by Subject"]


def test_the_notation_has_the_units_but_not_their_name(fit):
    shown = notation(fit)
    assert r"u_{1,g_{1}[i]}\,x_{1}[i]" in shown.latex
    assert "Subject" not in shown.latex
    assert shown.legend["g_{1}"] == "the row's Subject"


def test_the_variation_between_units_is_in_own_units(fit):
    text = units.variation_sentence(fit, "Subject", INTERVAL)
    assert f"Reaction differs with an SD of {np.median(fit.cluster_sd('Subject')):.0f} " in text
    assert f"That is {100 * np.median(fit.units('Subject').share):.0f}% " in text
    assert list(units.variation_table(fit, INTERVAL)["What varies"]) == ["Level", "Effect of Days"]


def test_a_prediction_says_whose_it_is(fit):
    assert "for Subject 308 is" in prediction_sentence(fit, {"Days": 3, "Subject": 308}, INTERVAL)
    assert "from a new Subject" in prediction_sentence(fit, {"Days": 3}, INTERVAL)
    assert "new rows of a known Subject" in loo_sentence(bfa.compare(SLEEP, "Reaction", [[], ["Days"]]))


@pytest.mark.parametrize("as_text", [False, True])
def test_both_slopes_are_told_where_they_differ(as_text):
    rng, unit = np.random.default_rng(0), np.repeat(np.arange(60), 20)
    x = 1 * (rng.random(1200) < rng.uniform(0.1, 0.9, 60)[unit])
    share = pd.Series(x).groupby(unit).transform("mean")
    frame = pd.DataFrame({"id": unit, "x": x.astype(str) if as_text else x, "y": rng.normal(4 * share - x)})
    fit = bfa.regress(frame, "y", ["x"])
    assert fit.between_slope("x").mean() == pytest.approx(3, abs=0.35)
    within, between = sentences.predictor_sentence(fit, "x", INTERVAL).split("That is within one id.")
    assert f"{-np.median(fit.slope('x')):.2f} lower" in within
    assert f"{np.median(fit.between_slope('x')):.2f}" in between
