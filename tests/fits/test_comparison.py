import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bfa_core as bfa
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.loo import loo
from bfa_core.fits.regression.residuals import predictor_residuals
from bfa_core.models.model import Formula
from bfa_core.views.regression.comparison import change_sentences
from tests.support import example


def changes(frame, y, predictors, **options):
    comparison = bfa.compare(frame, y, [*([name] for name in predictors), predictors], **options)
    return change_sentences(comparison, Formula.of(predictors), Interval())


@pytest.mark.parametrize("priors", ["weak", "textbook"])
def test_the_chapters_spurious_and_masked_associations_are_pointed_out(priors):
    (spurious,) = changes(
        example("WaffleDivorce"), "Divorce", ["Marriage", "MedianAgeMarriage"], priors=priors
    )
    assert "of Marriage with Divorce looks spurious" in spurious
    milk = example("milk").assign(mass=lambda f: np.log(f["mass"]))
    assert [
        "is masked" in one for one in changes(milk, "kcal.per.g", ["neocortex.perc", "mass"], priors=priors)
    ] == [True] * 2


def test_simpsons_paradox_is_a_reversal():
    assert "reverses" in changes(example("penguins"), "bill_depth_mm", ["bill_length_mm", "species"])[0]


def test_all_models_use_the_same_rows():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 3)), columns=list("yxz"))
    frame.loc[:3, "z"] = np.nan
    for fit in bfa.compare(frame, "y", [["x"], ["x", "z"]]).fits.values():
        assert str(fit.rows).startswith("6 of 10 rows")


@pytest.mark.parametrize("n", [80, 20_000])
def test_loo_matches_the_closed_form_for_flat_priors(n):
    rng = np.random.default_rng(n)
    x = np.c_[np.ones(n), rng.normal(size=(n, 6))]
    y = 50 + 7 * (x[:, 1] + rng.normal(size=n))
    # Leaving a row out of least squares has a known Student t prediction.
    leverage = (np.linalg.qr(x)[0] ** 2).sum(axis=1)
    errors, freedom = y - x @ np.linalg.lstsq(x, y)[0], n - 8
    scale = np.sqrt((errors @ errors - errors**2 / (1 - leverage)) / freedom / (1 - leverage))
    exact = stats.t(freedom, scale=scale).logpdf(errors / (1 - leverage)).sum()
    found = loo(bfa.regress(pd.DataFrame(x[:, 1:], columns=list("abcdef")).assign(y=y), "y", list("abcdef")))
    assert found.elpd == pytest.approx(exact, abs=0.7)
    assert found.unreliable_rows == 0


def test_a_wild_row_has_a_high_pareto_k_and_is_named_worst():
    frame = pd.DataFrame({"x": [*range(1, 11), 30], "y": [2, 1, 4, 3, 6, 5, 8, 7, 10, 9, -20]})
    assert loo(bfa.regress(frame, "y", ["x"])).pareto_k[10] > 0.7
    waffle = example("WaffleDivorce")
    assert (
        waffle["Location"][bfa.regress(waffle, "Divorce", ["Marriage", "MedianAgeMarriage"]).worst_rows()[0]]
        == "Idaho"
    )


def test_the_slope_on_a_predictors_residuals_is_its_slope_in_the_full_model():
    fit = bfa.regress(example("Howell1"), "height", ["weight", "age"], curves=[], spread="shared")
    second = predictor_residuals(fit, "weight").outcome_on_residuals
    assert second.slope("weight residual").mean() == pytest.approx(fit.slope("weight").mean(), abs=0.005)


def test_a_model_keeps_its_own_priors_even_for_parameters_that_no_model_has():
    frame, pinned = example("WaffleDivorce"), Formula(("Marriage",))
    own = bfa.Priors(changed=(("beta[Marriage]", bfa.Normal(-1, 0.01)), ("beta[gone]", bfa.Normal(0, 1))))
    models = [pinned, ["Marriage", "South"]]
    first, second = bfa.compare(frame, "Divorce", models, model_priors={pinned: own}).fits.values()
    assert first.draws["beta[Marriage]"].mean() == pytest.approx(-1, abs=0.01)
    assert second.draws["beta[Marriage]"].mean() > 0.2
