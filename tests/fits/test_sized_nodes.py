"""Nodes of a DAG that have trials, an exposure or a chosen event."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import bfa_core as bfa

PER_DAY = bfa.OutcomeChoice("count", size="days")
OUT_OF = bfa.OutcomeChoice("binary", size="days")


def trial(n=400):
    """The treated are followed three times as long, so they have more events at half the rate."""
    rng = np.random.default_rng(3)
    treated, age = rng.integers(2, size=n), rng.normal(size=n)
    days = rng.integers(5, 30, n) * (1 + 2 * treated) * (1 + (age > 0))
    falls = rng.binomial(days, expit(-2 - 0.7 * treated + 0.5 * age))
    frame = pd.DataFrame(
        {"arm": np.where(treated, "drug", "placebo"), "age": age, "days": days, "falls": falls}
    )
    return frame.assign(cost=rng.normal(2 * falls), hurt=rng.binomial(1, expit(0.4 * falls - 2)))


@pytest.mark.parametrize("n", [400, 2000])
@pytest.mark.parametrize(("choice", "argument"), [(PER_DAY, "exposure"), (OUT_OF, "trials")])
def test_a_watched_node_gives_the_contrast_of_its_regression(choice, argument, n):
    fit = bfa.fit_dag(trial(n), "arm -> falls; age -> falls", families={"falls": choice})
    regression = bfa.regress(trial(n), "falls", ["arm", "age"], choice.family, **{argument: "days"})
    ours, theirs = (
        fit.effect("arm", "placebo", "drug", on="falls"),
        regression.contrast("arm", "drug", "placebo"),
    )
    assert ours.max() < 0 and abs(ours.mean() - theirs.mean()) < 0.15 * theirs.std()
    assert ours.std() == pytest.approx(theirs.std(), rel=0.1)
    curve = fit.curve("arm", ["placebo", "drug"], on="falls")
    assert curve.individual.mean(axis=0) == pytest.approx(curve.mean.mean(axis=0), rel=0.15)


@pytest.mark.parametrize("choice", [PER_DAY, OUT_OF])
@pytest.mark.parametrize("on", ["cost", "hurt"])
def test_a_mediator_is_counted_over_each_row_s_own_size(choice, on):
    frame, rng = trial(), np.random.default_rng(0)
    fit = bfa.fit_dag(frame, f"arm -> falls -> {on}; age -> falls", families={"falls": choice})

    def truth(treated):
        falls = rng.binomial(frame["days"], expit(-2 - 0.7 * treated + 0.5 * frame["age"]), (200, len(frame)))
        return (2 * falls if on == "cost" else expit(0.4 * falls - 2)).mean()

    effect = fit.effect("arm", "placebo", "drug", on=on)
    assert abs(effect.mean() - (truth(1) - truth(0))) < 2.5 * effect.std() < abs(effect.mean()) / 2


def test_the_other_event_flips_a_watched_node_and_leaves_a_mediator_alone():
    usual, flipped = (
        bfa.fit_dag(
            trial(), "age -> hurt -> cost", families={"hurt": bfa.OutcomeChoice("binary", event=event)}
        )
        for event in ("1", "0")
    )
    for on, sign in (("hurt", -1), ("cost", 1)):
        one, other = (fit.effect("age", 0, 1, on=on) for fit in (usual, flipped))
        assert one.min() > 0 and abs(one.mean() - sign * other.mean()) < 0.2 * one.std()


def test_a_size_is_no_node_and_need_not_vary():
    fit = bfa.fit_dag(trial().assign(days=200), "arm -> falls", families={"falls": OUT_OF})
    assert 'pm.Data("size", x1)' in fit.script() and list(fit.data) == ["falls", "days", "arm"]
    with pytest.raises(bfa.InputError, match="is not in the DAG"):
        fit.effect("days", 1, 2, on="falls")


def test_a_what_if_that_changes_a_mediator_s_size_is_refused():
    fit = bfa.fit_dag(trial(), "arm -> falls -> cost; arm -> days", families={"falls": PER_DAY})
    with pytest.raises(bfa.InputError, match="changes “days”"):
        fit.effect("arm", "placebo", "drug", on="cost")
