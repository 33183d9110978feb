import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.fits.causal.subset import only_rows
from bfa_core.fits.regression.regress import fit_formula, regression_variables
from bfa_core.models.forms import Forms
from bfa_core.models.model import Formula
from tests.support import example


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "Each level of species has its own spread"),
        ({"priors": "textbook"}, "the priors describe a single sigma"),
        ({"engine": "quadratic"}, "the quadratic approximation needs that"),
    ],
)
def test_the_choice_of_spreads_comes_with_its_reason(options, reason):
    fit = bfa.regress(example("penguins"), "body_mass_g", ["species"], **options)
    (choice,) = fit.choices
    assert choice.subject == "spread" and reason in choice.reason and reason in fit.script()
    assert bool(fit.spread_by) == (not options) and choice.reason not in fit.notices


def test_what_the_user_chose_needs_no_reason():
    assert bfa.regress(example("penguins"), "body_mass_g", ["species"], spread="groups").choices == ()


def test_a_widened_prior_is_named_unless_the_user_replaced_it():
    x = np.linspace(10, 11, 50)
    frame = pd.DataFrame(
        {"x": x, "square": x**2, "y": np.random.default_rng(0).normal((x - 10.5) ** 2, 0.01)}
    )
    choice, _ = bfa.regress(frame, "y", ["x", "square"], priors={"beta[x]": bfa.Normal(0, 500)}).choices
    assert "widened for beta[square]," in choice.reason


def test_a_two_valued_node_says_why_it_is_yes_no():
    choice, *_ = bfa.fit_dag(example("penguins"), "body_mass_g -> sex").equations["sex"].choices
    assert choice.subject == "family" and "sex has two values" in choice.reason


def test_a_remembered_search_serves_only_the_same_rows_and_gives_the_same_model():
    rng = np.random.default_rng(4)
    x = rng.uniform(-2, 2, 400)
    frame = pd.DataFrame({"x": x, "y": np.maximum(x, 0) * 4 + rng.normal(0, 0.3, 400)})

    def taken():
        return regression_variables(frame, "y", ["x"], (), True, forms=Forms())

    def fitted(variables, width):
        return fit_formula(variables, "y", Formula.of(["x"]), bfa.Priors(beta_sd=width))

    variables = taken()
    first, again, afresh = fitted(variables, 1), fitted(variables, 0.1), fitted(taken(), 0.1)
    assert first.curves and again.terms[-1] is first.terms[-1]
    assert again.draws.equals(afresh.draws)
    assert not fitted(only_rows(variables, x < 0), 1).curves
