"""Factorial designs: which interactions are in, and cells and differences against plain averages."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.fits.regression.regress import regression_variables
from bfa_core.models.defaults import regression_model
from tests.support import ROOT, example, scripted_answers


def crossed(*sizes, rows=6, seed=0):
    names = list("abcdef"[: len(sizes)])
    cells = product(*([f"{name}{i}" for i in range(size)] for name, size in zip(names, sizes, strict=True)))
    frame = pd.DataFrame([*cells] * rows, columns=names)
    rng = np.random.default_rng(seed)
    return frame.assign(y=rng.normal(np.tile(rng.normal(size=len(frame) // rows), rows), 0.5))


def interactions(frame, **options):
    fit = bfa.regress(frame, "y", [name for name in frame if name != "y"], spread="shared", **options)
    return " ".join(map("".join, fit.formula.interactions))


def without(frame, *cells):
    return frame[[not any(set(cell.split()) <= set(row) for cell in cells) for row in frame.to_numpy()]]


def test_a_main_effect_is_the_equal_average_of_its_simple_effects():
    frame, model = example("ToothGrowth"), ("len", ["supp", "dose"])
    fit = bfa.regress(frame, *model, categorical=["dose"])
    assert fit.contrast("supp", "OJ", "VC").mean() == pytest.approx(3.7, abs=0.05)
    design = bfa.factorial(fit)
    simple = {one.condition: one.draws.mean() for one in design.simple_effects if one.term == "supp"}
    assert simple == pytest.approx({"dose = 0.5": 5.25, "dose = 1": 5.93, "dose = 2": -0.08}, abs=0.1)
    further = {one.name: one.draws.mean() for one in design.differences_of_differences}
    assert further["(OJ − VC) × (1 − 2)"] == pytest.approx(6.01, abs=0.1)
    assert not bfa.regress(frame, *model, categorical=["dose"], interactions=[]).formula.interactions


def test_the_default_crosses_as_far_as_the_rows_allow():
    assert interactions(crossed(2, 3)) == "ab"
    assert interactions(crossed(2, 2, 2, 2, rows=3)) == "ab ac ad bc bd cd abc abd acd bcd"
    assert interactions(crossed(3, 3, 3, rows=1)) == "ab ac bc"
    assert interactions(crossed(3, 4, rows=1)) == ""
    assert interactions(without(crossed(2, 2), "a0 b0")) == ""
    assert interactions(without(crossed(2, 3), "a0 b0")) == "ab"
    assert interactions(crossed(2, 60, rows=2)) == ""
    square = crossed(4, 4, rows=1)
    assert interactions(square.assign(c=[f"c{(i + i // 4) % 4}" for i in range(16)])) == ""


def test_adjusting_for_rare_categories_costs_no_precision():
    rng = np.random.default_rng(4)
    flags = pd.DataFrame(1 * (rng.random((600, 4)) < 0.2), columns=[*"tabc"])
    age, noise = rng.normal(size=(2, 600))

    def fitted(y, kind):
        return bfa.regress(flags.astype(kind).assign(age=age, y=y), "y", [*flags, "age"])

    y = flags.sum(axis=1) + age + noise
    numbers, text = (fitted(y, kind).contrast("t", 1, 0) for kind in (int, str))
    assert (text.mean(), text.std()) == pytest.approx((numbers.mean(), numbers.std()), abs=0.01)
    assert ("t", "a") in fitted(y + 1.5 * flags.t * flags.a, str).formula.interactions


def test_priors_that_describe_the_additive_model_keep_it():
    assert interactions(crossed(2, 3), priors="textbook") == ""
    assert interactions(crossed(2, 3), priors={"alpha[a]": bfa.Normal(0, 1)}) == ""
    assert interactions(crossed(2, 3), priors={"alpha[a, b]": bfa.Normal(0, 1)}) == "ab"


@pytest.mark.parametrize("seed", range(5))
def test_unbalanced_cells_and_their_differences_are_those_of_the_rows(seed):
    sizes = np.random.default_rng(seed).integers(2, 4, size=3)
    frame = crossed(*sizes, rows=25, seed=seed).sample(frac=0.6, random_state=seed)
    fit = bfa.regress(frame, "y", ["a", "b", "c"], priors=bfa.Priors(alpha_sd=50))  # so that nothing shrinks
    design, raw = bfa.factorial(fit), frame.groupby(["a", "b", "c"])["y"].mean()
    assert design.cell_means().mean().to_dict() == pytest.approx(raw.to_dict(), abs=0.03)
    assert fit.level_means("b").mean().to_dict() == pytest.approx(raw.groupby("b").mean().to_dict(), abs=0.01)
    cube = raw.to_numpy().reshape(sizes)
    found = {(one.name, one.condition): one.draws.mean() for one in design.differences_of_differences}
    twice = np.diff(np.diff(cube, axis=0), axis=1)[0, 0]
    assert found["(a0 − a1) × (b0 − b1)", "c = c1"] == pytest.approx(twice[1], abs=0.04)
    assert found["(a0 − a1) × (b0 − b1) × (c0 − c1)", ""] == pytest.approx(twice[0] - twice[1], abs=0.05)
    assert not fit.notices


def test_overlapping_interactions_are_not_called_inseparable():
    assert not bfa.regress(crossed(2, 3, 2, 2, rows=8), "y", list("abcd"), spread="shared").notices


@pytest.mark.parametrize("sizes", [(2, 3), (2, 3, 3)])
def test_an_empty_cell_is_left_out_of_every_average_and_difference(sizes):
    empty = " ".join(f"{name}0" for name in "abc"[: len(sizes)])
    frame = without(crossed(*sizes, rows=20), empty)
    names = list(frame.columns[:-1])
    fit = bfa.regress(frame, "y", names)
    design, raw = bfa.factorial(fit), frame.groupby(names)["y"].mean()
    assert list(design.cell_means()) == list(raw.index)
    ((other, kept),) = fit.averaged_over("a").items()
    expected = raw[raw.index.isin(list(kept), level=other)].groupby("a").mean()
    assert fit.contrast("a", "a0", "a1").mean() == pytest.approx(expected["a0"] - expected["a1"], abs=0.02)
    assert max(one.draws.std() for one in design.simple_effects + design.differences_of_differences) < 0.45
    assert None not in map(design.level_at_zero, design.terms)


def nested():
    rng = np.random.default_rng(0)
    tutor = np.repeat(range(5), [60, 200, 100, 80, 160])
    frame = pd.DataFrame(
        {"method": np.where(tutor < 2, "old", "new"), "tutor": [*map("PQRST".__getitem__, tutor)]}
    )
    frame["shift"] = rng.choice(["am", "pm"], len(frame))
    return frame.assign(y=rng.normal(np.array([-1.5, 1, 0.5, 1, 2])[tutor]))


@pytest.mark.parametrize("family", ["normal", "binary"])
def test_an_outer_level_is_the_average_of_the_levels_nested_in_it(family):
    frame = nested()
    frame["y"] = frame["y"] if family == "normal" else 1 * (frame["y"] > 0.5)
    fit, raw = bfa.regress(frame, "y", ["method", "tutor"], family), frame.groupby("tutor")["y"].mean()
    assert fit.level_means("tutor").mean().to_dict() == pytest.approx(raw.to_dict(), abs=0.025)
    expected = raw[["R", "S", "T"]].mean() - raw[["P", "Q"]].mean()
    assert fit.contrast("method", "new", "old").mean() == pytest.approx(expected, abs=0.02)
    assert "Each tutor occurs with one method only" in fit.notices[0]
    assert not any("cannot tell" in one for one in fit.notices)
    pairs = [one.name for one in bfa.factorial(fit).simple_effects]
    assert sorted(pairs) == ["P − Q", "R − S", "R − T", "S − T", "new − old"]


def test_a_nested_category_can_be_crossed_with_a_third():
    frame = nested()
    fit = bfa.regress(frame, "y", ["method", "tutor", "shift"])
    assert fit.formula.interactions == (("method", "shift"), ("tutor", "shift"))
    raw = frame.pivot_table("y", "tutor", "shift").eval("am - pm")
    assert fit.contrast("shift", "am", "pm", {"method": "old"}).mean() == pytest.approx(
        raw[:2].mean(), abs=0.02
    )
    evidence = fit.evidence()["log_bf"]
    assert evidence["tutor"] > 50 and evidence["method"] > 20 and evidence["tutor × shift"] < 0
    assert bfa.factorial(fit).level_at_zero(("tutor",)) > 0.999


def test_a_mixed_design_compares_occasions_within_individuals():
    frame = example("Orthodont")
    design = bfa.factorial(bfa.regress(frame, "distance", ["Sex", "age"], categorical=["age"]))
    growth = frame.pivot_table("distance", ["Sex", "Subject"], "age").pipe(lambda wide: wide[8] - wide[14])
    found = next(one for one in design.differences_of_differences if one.pairs["age"] == ("8", "14"))
    first, second = found.pairs["Sex"]
    assert found.draws.mean() == pytest.approx(growth[first].mean() - growth[second].mean(), abs=0.06)
    assert found.draws.std() == pytest.approx(np.hypot(growth[first].sem(), growth[second].sem()), rel=0.15)


def test_ratings_are_crossed_in_an_experiment_but_not_in_a_survey():
    housing = pd.read_csv(ROOT / "tests" / "reference" / "data" / "housing.csv")
    survey = bfa.regress(housing, "Sat", ["Infl", "Type", "Cont"], "ordinal", counts="Freq")
    tasting = bfa.regress(example("wine"), "rating", ["temp", "contact"], "ordinal", clusters=[])
    assert (survey.formula.interactions, tasting.formula.interactions) == ((), (("temp", "contact"),))


def test_an_unordered_outcome_is_judged_on_all_its_levels():
    frame, rng = crossed(2, 2, rows=100), np.random.default_rng(0)
    moved = np.where(rng.random(400) < np.where(frame["a"] == "a0", 0.2, 0.8), "bus", "tram")
    frame["y"] = np.where(frame.index // 4 % 3 == 0, "car", moved)
    for event in ("car", "bus"):
        design = bfa.factorial(bfa.regress(frame, "y", ["a", "b"], "unordered", event=event))
        assert design.level_at_zero(("a",)) > 0.999 > 0.95 > design.level_at_zero(("b",))


def test_an_interaction_that_cannot_vary_between_people_is_pointed_out():
    def reasons(rows):
        frame = crossed(3, 3, 6, rows=rows).rename(columns={"c": "subject"})
        variables = regression_variables(frame, "y", ["a", "b"], (), True, clusters=bfa.Clusters(["subject"]))
        model = regression_model(
            variables,
            "y",
            bfa.Formula.of(["a", "b"], [("a", "b")]),
            choice=bfa.OutcomeChoice(),
            priors=bfa.Priors(),
            spread="auto",
            engine="auto",
        )
        return " ".join(one.reason for one in model.choices if one.is_notice)

    assert "cannot let a × b differ" in reasons(4) and not reasons(1)


@pytest.mark.parametrize("family", ["normal", "binary"])
@pytest.mark.parametrize("is_nested", [False, True])
def test_the_script_gives_the_same_differences(family, is_nested):
    frame = nested().iloc[::2] if is_nested else crossed(2, 3, rows=20)
    frame = frame.assign(y=frame["y"] if family == "normal" else 1 * (frame["y"] > 0.3))
    fit = bfa.regress(frame, "y", list(frame.columns[:-1]), family)
    differences = (design := bfa.factorial(fit)).simple_effects + design.differences_of_differences
    found = scripted_answers(fit, 20, question=differences)
    assert np.array([*found.values()]) == pytest.approx(np.array([one.draws[:20] for one in differences]))


def test_imputed_outcomes_keep_the_interaction():
    frame = crossed(2, 2, rows=60)
    frame["y"] += 3 * ((frame["a"] == "a0") & (frame["b"] == "b0"))
    gappy = frame.assign(y=frame["y"].mask(frame.index % 3 == 0), near=frame["y"] + np.sin(frame.index))
    fits = bfa.regress(frame, "y", ["a", "b"]), bfa.regress(gappy, "y", ["a", "b"], missing="impute")
    whole, imputed = (bfa.factorial(fit).differences_of_differences[0].draws for fit in fits)
    assert imputed.mean() == pytest.approx(whole.mean(), abs=2 * whole.std())


def test_bad_requests():
    frame = crossed(2, 2)
    for wrong in ("all", None, ["ab"], [("a",)], [("a", "a")], [("a", "b", "y")]):
        with pytest.raises(bfa.InputError, match=r"(?i)interaction"):
            bfa.regress(frame, "y", ["a", "b"], interactions=wrong)
    with pytest.raises(bfa.InputError, match="two or more categories"):
        bfa.factorial(bfa.regress(frame, "y", ["a"]))
