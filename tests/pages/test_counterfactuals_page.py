import re

import numpy as np
import pandas as pd

from bfa_core.intake import RenameColumn
from tests.pages.app_driver import App

TEXT = "The DAG, in dagitty's syntax"


def with_own_data():
    rng = np.random.default_rng(0)
    z, noise_x, noise_y, noise_c = rng.normal(size=(4, 500))
    x = z + noise_x
    y = 2 * x - 3 * z + noise_y
    return App("counterfactuals").upload(pd.DataFrame({"Z": z, "X": x, "Y": y, "C": x + y + noise_c}))


def test_the_chapters_intervention_is_flagged_as_extrapolation():
    app = App("counterfactuals").pick("Engine", "quadratic").pick("From", 20.0).pick("To", 30.0)
    assert re.search(r"or 4\.5\d SD lower", app.text)
    assert "This is extrapolation" in app.text
    app.pick("Set", "Marriage").pick("And watch", "MedianAgeMarriage")
    assert "Setting Marriage leaves MedianAgeMarriage alone" in app.text
    assert app.canvas["verdict"].startswith("No path carries an effect.")


def test_clicks_and_text_stay_in_step():
    app = with_own_data()
    assert "Draw what you believe" in app.text
    assert "the outcome under the intervention" not in app.figures()
    app.add_arrow("X", "Y").add_arrow("Z", "Y")
    assert "Z -> Y" in app.widget(TEXT).value
    app.pick(TEXT, "X [exposure]; Z -> X -> Y <- Z").pick("From", 0.0).pick("To", 1.0)
    assert "raise mean Y by 2.0" in app.text or "raise mean Y by 1.9" in app.text
    assert "Z -> X" not in app.draw(remove={"arrows": [("Z", "X")]}).widget(TEXT).value


def test_a_refused_change_keeps_the_graph():
    app = with_own_data().pick(TEXT, "Z -> X -> Y")
    kept = app.canvas["graph"]
    assert "Z → X → Y → Z" in app.add_arrow("Y", "Z").canvas["refusal"]
    for typed, cause in [("Z -> X\nX -> W", "ine 2"), ("dag { Z -> }", "ine 1")]:
        assert cause in app.pick(TEXT, typed).errors
        assert app.widget(TEXT).value == typed
    assert app.canvas["graph"] == kept


def test_undo_and_redo_cover_text_and_canvas_and_follow_a_rename():
    app = with_own_data().pick(TEXT, "X -> Y").add_arrow("Z", "Y").draw(places={"Z": (0.25, 0.75)})
    drawn = app.canvas["graph"]
    assert 'Z [pos="0.25,0.75"]' in app.widget(TEXT).value
    assert app.draw(step="undo").draw(step="redo").canvas["graph"] == drawn
    app.workspace.add_step(RenameColumn("X", "dose"))
    assert app.draw(step="undo").draw(step="undo").canvas["graph"]["arrows"] == [["dose", "Y", "causal"]]
    assert not app.draw(step="undo").canvas["canUndo"] and not app.canvas["graph"]["nodes"]


def test_the_first_arrow_is_the_question_and_paths_light_up():
    app = with_own_data().draw(add={"nodes": ["C", "Z", "X", "Y"]}).add_arrow("X", "Y")
    assert app.add_arrow("Z", "X").add_arrow("Z", "Y").headline.startswith("Setting X")
    assert [role for *_, role in app.canvas["graph"]["arrows"]] == ["causal", "biasing", "biasing"]
    assert "allowing for Z closes them" in app.canvas["verdict"]
    assert "no adjustment closes" in app.draw(latent={"Z": True}).canvas["verdict"]


def test_a_new_unobserved_variable_cannot_hide_a_column():
    app = with_own_data().add_arrow("X", "Y")
    assert "“Z” is a column of your data" in app.draw(latent={"Z": True}).canvas["refusal"]
    assert "only be unobserved" in app.draw(latent={"U": True}).draw(latent={"U": False}).canvas["refusal"]


def test_adjustment_is_checked_and_opens_the_right_regression():
    app = with_own_data().pick(TEXT, "X [exposure]; Y [outcome]; Z->X; Z->Y; X->Y; X->C; Y->C")
    assert (
        "total effect of X on Y, adjust for Z." in app.set({"counterfactuals.tab": "What to adjust for"}).text
    )
    assert "collider" in app.pick("Check a set: adjust for", ["Z", "C"]).text
    assert app.click("Open the regression").open("regression").widget("Predictors").value == ["X", "Z"]


def test_no_adjustment_and_adjusting_for_nothing_read_differently():
    app = with_own_data().pick(TEXT, "X -> Y").set({"counterfactuals.tab": "What to adjust for"})
    assert "adjust for nothing" in app.text
    app.pick(TEXT, "U [latent]; U -> X -> Y; U -> Y")
    assert "no adjustment works" in app.text
    assert "cannot identify" in app.errors
    assert "the outcome under the intervention" not in app.figures()


def test_the_data_can_object_and_choose_between_rivals():
    app = with_own_data().pick(TEXT, "Z -> X -> Y").set({"counterfactuals.tab": "Test the DAG"})
    assert "contradict 1 of 1 implied independence: that Y is independent of Z, given X" in app.text
    app.set({"counterfactuals.tab": "Rival DAG"}).click("Keep my DAG")
    assert "contradict the rival, and not your DAG" in app.add_arrow("Z", "Y").text


def test_a_total_and_a_direct_effect_from_fits_with_different_numbers_of_draws():
    """A mediator with fifteen levels has no equation, so each effect gets a regression of its own."""
    rng = np.random.default_rng(0)
    x, m = rng.standard_normal(90), np.array([*"abcdefghijklmno"] * 6)
    app = App().upload(pd.DataFrame({"x": x, "m": m, "y": x + (m == "a") + rng.standard_normal(90)}))
    app.workspace.settings.restore({"counterfactuals.dag": "x -> m -> y; x -> y"})
    assert (
        len(
            app.open("counterfactuals").figures()["total, direct and indirect effect"]["layout"]["yaxis"][
                "ticktext"
            ]
        )
        == 2
    )


def test_the_answer_does_not_depend_on_the_order_of_drawing():
    app = with_own_data().pick(TEXT, "X [exposure]; Y [outcome]; Z -> X -> Y").add_arrow("Z", "Y")
    drawn = app.set({"counterfactuals.tab": "Report and code"}).download("Draws as CSV")
    app.workspace.reread()
    assert app.run().download("Draws as CSV") == drawn
