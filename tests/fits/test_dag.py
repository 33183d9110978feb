"""Interventions, against the chapter, simulated truth and PyMC's own do operator."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bfa_core as bfa
from bfa_core.fits.causal.teaching import experiment
from tests.support import example

DIVORCE = "dag { A -> M -> D; A -> D }"


def divorce():
    return example("WaffleDivorce").rename(
        columns={"MedianAgeMarriage": "A", "Marriage": "M", "Divorce": "D"}
    )


def simulate(slopes, n=20_000, seed=0):
    """Each node is the sum of its parents, times their slopes, plus unit noise. U is left out of the data."""
    dag, rng, values = bfa.Dag(arrows=tuple(map(tuple, slopes))), np.random.default_rng(seed), {}
    for node in dag.order:
        values[node] = (
            5 + rng.normal(size=n) + sum(slopes[one + node] * values[one] for one in dag.parents(node))
        )
    return pd.DataFrame(values).drop(columns="U", errors="ignore"), dag.with_node(
        "U", latent=True
    ) if "U" in values else dag


def test_marrying_at_30_instead_of_20():
    frame, own = divorce(), {"M": bfa.Priors("textbook", beta_sd=0.2)}
    fit = bfa.fit_dag(frame, DIVORCE, "textbook", engine="quadratic", node_priors=own)
    assert fit.effect("A", 20, 30, on="D").mean() / frame["D"].std() == pytest.approx(-4.63, abs=0.03)
    assert not fit.effect("M", 15, 25, on="A").any()
    assert fit.draws["M: beta[A]"].mean() == pytest.approx(-0.578379, abs=0.001)


def test_total_direct_held_and_single_row_effects_in_a_simulated_system():
    frame, dag = simulate({"ZX": 1, "ZY": -2, "XM": 2, "MW": 0.5, "WY": 1.5, "XY": 0.7})
    fit = bfa.fit_dag(frame, dag)
    assert fit.effect("X", 1, 3, on="Y").mean() == pytest.approx(2 * 2.2, abs=0.1)
    assert fit.direct_effect("X", 1, 3, on="Y").mean() == pytest.approx(1.4, abs=0.07)
    assert fit.effect("X", 1, 3, on="Y", hold={"M": 0}).mean() == pytest.approx(1.4, abs=0.07)
    row = frame.loc[7]
    assert fit.counterfactual(7, "X", row["X"] + 1, on="Y").mean() == pytest.approx(row["Y"] + 2.2, abs=0.05)
    assert fit.counterfactual(7, "X", row["X"], on="Y") == pytest.approx(row["Y"])
    curve = fit.curve("X", [10], on="Y")
    assert curve.mean.mean() == pytest.approx(5 - 2 * 5 + 7 + 1.5 * (5 + 0.5 * 25), abs=0.06)
    assert curve.individual.std() == pytest.approx(np.sqrt(1 + 4 + 1.5**2 + 0.75**2), rel=0.04)


def test_a_category_can_be_set_and_keeps_its_own_spread():
    rng = np.random.default_rng(0)
    treated = rng.random(8000) < 0.3
    m = 2 * treated + rng.normal(size=8000) * np.where(treated, 3, 1)
    frame = pd.DataFrame(
        {"T": np.where(treated, "drug", "none"), "M": m, "Y": m - treated + rng.normal(size=8000)}
    )
    fit = bfa.fit_dag(frame, "dag { T -> M -> Y; T -> Y }")
    assert fit.effect("T", "none", "drug", on="Y").mean() == pytest.approx(1, abs=0.2)
    assert fit.curve("T", ["none", "drug"], on="Y").individual.std(axis=0) == pytest.approx(
        np.sqrt([2, 10]), rel=0.05
    )
    many = frame.assign(label=[f"kind {i % 13}" for i in range(8000)])
    with pytest.raises(bfa.InputError, match="too many labels"):
        bfa.fit_dag(many, "T -> label").effect("T", "none", "drug", on="label")


@pytest.mark.parametrize(
    ("slopes", "truth"),
    [
        ({"UZ": 1, "UY": 2, "ZX": 1, "XY": 0.5}, 0.5),
        ({"XM": 1, "MY": 1, "UM": 2, "UY": 2}, 1),
        ({"XU": 2, "UY": 1, "XY": 0.5}, 2.5),
        ({"UY": 2, "XY": 0.5}, 0.5),
    ],
    ids=["back door through Z", "confounded mediator", "unobserved mediator", "harmless cause"],
)
def test_unobserved_variables_leave_no_bias_where_an_adjustment_exists(slopes, truth):
    assert bfa.fit_dag(*simulate(slopes)).effect("X", 0, 1, on="Y").mean() == pytest.approx(truth, abs=0.08)


def test_confounding_that_cannot_be_removed_gives_no_number():
    frame, dag = simulate({"UX": 1, "UY": 1, "XY": 0.5}, n=100)
    for graph in (dag, "dag { X -> Y; X <-> Y }"):
        fit = bfa.fit_dag(frame, graph)
        assert not fit.equations
        with pytest.raises(bfa.InputError, match="cannot identify"):
            fit.effect("X", 0, 1, on="Y")
    fit = bfa.fit_dag(*simulate({"XM": 1, "MY": 1, "XY": 1, "UM": 2, "UY": 2}, n=100))
    with pytest.raises(bfa.InputError, match="cannot identify the direct"):
        fit.direct_effect("X", 0, 1, on="Y")


def test_random_systems_give_their_true_effect_or_a_refusal():
    answered = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        order = rng.permutation(list("UABCXY"))
        slopes = {
            a + b: rng.uniform(0.5, 1)
            for i, a in enumerate(order)
            for b in order[i + 1 :]
            if rng.random() < 0.5
        }
        if not {"X", "Y"} <= set("".join(slopes)):
            continue
        matrix = np.array([[slopes.get(a + b, 0) for b in "UABCXY"] for a in "UABCXY"])
        try:
            effect = bfa.fit_dag(*simulate(slopes, 5000, seed)).effect("X", 0, 1, on="Y")
        except bfa.InputError as error:
            assert "cannot identify" in str(error)
            continue
        answered += 1
        assert effect.mean() == pytest.approx(
            np.linalg.inv(np.eye(6) - matrix)[4, 5], abs=4 * effect.std() + 1e-12
        )
    assert answered > 40


@pytest.mark.slow
def test_the_curve_matches_pymcs_do_operator():
    import pymc as pm

    frame = divorce()[["A", "M", "D"]]
    frame = (frame - frame.mean()) / frame.std()
    with pm.Model() as model:
        a = pm.Data("A", frame["A"].to_numpy())
        slopes, alphas, sigmas = (
            pm.Normal("b", 0, 0.5, shape=3),
            pm.Normal("a", 0, 0.2, shape=2),
            pm.Exponential("s", 1, shape=2),
        )
        m = pm.Normal("M", alphas[0] + slopes[0] * a, sigmas[0], shape=50)
        pm.Normal("D", alphas[1] + slopes[1] * a + slopes[2] * m, sigmas[1], shape=50)
    quiet = {"random_seed": 1, "progressbar": False}
    trace = pm.sample(
        1000,
        chains=4,
        model=pm.observe(model, {"M": frame["M"].to_numpy(), "D": frame["D"].to_numpy()}),
        **quiet,
    )
    with pm.do(model, {"A": np.full(50, 2.0)}):
        theirs = pm.sample_posterior_predictive(trace, sample_vars=["M", "D"], **quiet).posterior_predictive
    fit = bfa.fit_dag(frame, DIVORCE, "textbook")
    for node in "MD":
        ours, shares = fit.curve("A", [2], on=node).individual, [0.1, 0.5, 0.9]
        assert np.quantile(ours, shares) == pytest.approx(np.quantile(theirs[node], shares), abs=0.07)


def findings(frame, dag):
    return {one.claim: one.finding for one in bfa.check_implications(frame, bfa.Dag.parse(dag)).tests}


def test_absence_of_evidence_is_not_support():
    assert findings(divorce(), "dag { D <- A -> M }") == {("D", "M", ("A",)): "undecided"}
    assert findings(divorce(), "dag { A -> M -> D }") == {("A", "D", ("M",)): "contradicted"}
    assert findings(simulate({"AM": 1, "MD": 1})[0], "dag { A -> M -> D }") == {
        ("A", "D", ("M",)): "negligible"
    }


def test_the_strength_is_the_partial_correlation():
    frame, _ = simulate({"AM": 1, "MD": 1, "AD": 0.5}, n=400)
    (test,) = bfa.check_implications(frame, bfa.Dag.parse("dag { A -> M -> D }")).tests
    left = [frame[name] - np.polyval(np.polyfit(frame["M"], frame[name], 1), frame["M"]) for name in "AD"]
    assert np.median(test.strength) == pytest.approx(stats.pearsonr(*left).statistic, abs=0.01)


def test_categories_are_tested_too():
    found = findings(example("penguins"), "dag { species; sex; island; body_mass_g }")
    contradicted = {frozenset(claim[:2]) for claim, finding in found.items() if finding == "contradicted"}
    assert {frozenset(claim[:2]) for claim in found} - contradicted == {
        frozenset({"sex", other}) for other in ("species", "island")
    }


def test_a_true_dag_is_rarely_accused():
    accused = 0
    for seed in range(60):
        frame, dag = simulate({"AB": 1, "BC": 1, "CD": 1, "DE": 1}, 60, seed)
        accused += any(one.finding == "contradicted" for one in bfa.check_implications(frame, dag).tests)
    assert accused <= 7


@pytest.mark.parametrize(
    ("world", "ignoring", "adjusting"), [("fork", 0.8, 0.3), ("pipe", 1.3, 0.3), ("collider", 0.3, -0.35)]
)
def test_the_teaching_worlds_show_the_known_biases(world, ignoring, adjusting):
    result = experiment(world, 0.3, 1, 1, rows=20_000)
    assert (result.unadjusted.mean(), result.adjusted.mean()) == pytest.approx(
        (ignoring, adjusting), abs=0.03
    )
    assert result.total_effect == (adjusting if world == "fork" else ignoring)


def test_a_spread_that_follows_a_common_cause_is_not_taken_for_a_link():
    accused = 0
    for seed in range(400):
        a, b = np.random.default_rng(seed).normal(size=(2, 200)) * np.repeat([1, 4], [190, 10])
        frame = pd.DataFrame({"g": np.arange(200) < 190, "a": a, "b": b})
        accused += "contradicted" in findings(frame, "g -> a; g -> b").values()
    assert accused <= 0.05 * 400


def test_the_band_for_individuals_allows_for_a_hidden_cause_of_two_mediators():
    fit = bfa.fit_dag(*simulate({"XA": 1, "XB": 1, "UA": 3, "UB": -3, "AY": 1, "BY": 1}))
    assert fit.curve("X", [0], on="Y").individual.std() == pytest.approx(np.sqrt(3), rel=0.05)


def test_an_exact_sum_elsewhere_in_the_graph_does_not_stop_a_question():
    frame = simulate({"XY": 2, "ZW": 1}, n=2000)[0].assign(T=lambda f: f["X"] + f["Z"])
    fit = bfa.fit_dag(frame, "dag { X -> Y; X -> T <- Z }")
    assert fit.effect("X", 0, 1, on="Y").mean() == pytest.approx(2, abs=0.08)
    with pytest.raises(bfa.InputError, match="determine “T” exactly"):
        fit.effect("X", 0, 1, on="T")
