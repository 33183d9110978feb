import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from bfa_core.export.upgrade import AS_IN_VERSION_2
from tests import causal_scenarios as scenarios
from tests.pages.app_driver import App


def asked(frame, dag, tab="Trust"):
    app = App().upload(frame.round(4))
    app.workspace.settings.restore(
        {"counterfactuals.dag": f"x [exposure]; y [outcome]; {dag}", "counterfactuals.tab": tab}
    )
    return app.open("counterfactuals")


def downloads(app):
    app.set({"counterfactuals.tab": "Report and code"})
    report = app.download("Report")
    assert "Not available" not in report
    return report, pd.read_csv(io.BytesIO(app.download("Draws as CSV"))).filter(like="effect on y").squeeze()


def test_poor_overlap_is_in_the_headline_and_can_be_overruled():
    app = asked(scenarios.distant_controls(np.random.default_rng(0), 100, 1200), scenarios.TRAINING)
    assert "of rows with x = 0 resemble hardly any with x = 1, so this answer is for the" in app.headline
    assert list(app.table("For")["For"]) == ["Rows that overlap", "All rows", "The treated (x = 1)"]
    assert "times as strong as" in app.text and not app.errors
    assert "rows with x = 1 that overlap" in app.set({"counterfactuals.answer_for": "treated"}).headline
    report, effect = downloads(app)
    assert "most comparable were fitted" in report
    assert f"by {effect.median():.1f}" in app.headline
    saved = {"counterfactuals.answer_for": AS_IN_VERSION_2["counterfactuals.answer_for"]}
    assert "extrapolated by the model" in app.set(saved).headline and "n = 1,300" in app.headline


@pytest.mark.parametrize("strength", [pytest.param(0.6, marks=pytest.mark.thorough), 0])
def test_an_instrument_answers_with_its_assumptions(strength):
    app = asked(scenarios.instrumented(np.random.default_rng(0), 400, strength), scenarios.INSTRUMENT)
    assert "uses z as an instrument" in app.headline and "only through x" in app.text
    assert ("the data say little" in app.headline) == (not strength)
    report, effect = downloads(app)
    assert "Anderson-Rubin" in report and (effect.std() > 1) == (not strength)


@pytest.mark.thorough
def test_the_front_door_answers_with_its_assumptions():
    app = asked(scenarios.front_door(np.random.default_rng(0)), scenarios.FRONT_DOOR, "Mediators")
    assert "the whole effect passes through m" in app.text and not app.errors
    assert downloads(app)[1].median() == pytest.approx(1.2, abs=0.25)


def test_contradictions_among_confounders_are_told_apart():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 4)) + rng.normal(size=(400, 1)), columns=[*"abcz"])
    frame["x"] = rng.choice([1, 2, 3], 400)
    frame["y"] = 1 * (rng.random(400) < expit(frame.a + 2 * frame.z))
    app = asked(frame, "{a b c} -> {x y}; x -> y", "Test the DAG")
    assert "No contradiction can bias this answer. The data contradict 3 of 3" in app.text
    assert "a risk ratio of" in app.headline
    app.add_arrow("z", "x")
    assert "that y is independent of z" in app.text and "That can bias this answer" in app.text
    assert app.click("Treat x as a category").widget("From").options == ["1", "2", "3"]


def test_several_mediators_get_their_shares():
    x, e, f, g = np.random.default_rng(0).normal(size=(4, 500))
    frame = pd.DataFrame({"x": x, "a": x + e, "b": x + f, "y": 3 * (x + e) + (x + f) + g})
    table = asked(frame, "x -> {a b} -> y", "Direct and indirect").table("Path")
    assert list(table["Path"]) == ["x → a → y", "x → b → y"]
    assert float(table.iloc[0, 2].split()[0]) == pytest.approx(75, abs=5)


def test_a_rare_count_starts_with_two_different_values():
    rng = np.random.default_rng(0)
    app = asked(pd.DataFrame({"x": [0] * 195 + [1, 1, 1, 2, 3], "y": rng.normal(size=200)}), "x -> y")
    assert (app.widget("From").value, app.widget("To").value) == (0, 1)
