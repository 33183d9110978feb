"""Undoing one step never changes what another means, and the settings follow their columns and levels."""

from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bfa_core import InputError, intake
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.renaming import Swap
from bfa_core.work.workspace import Workspace
from tests.support import quick

CONTENT = b"a,b,c,g\n" + b"".join(b"%d,%d,%d,%c\n" % (n, 100 + n, 200 + n, b"xyz"[n % 3]) for n in range(12))
NAMES = st.sampled_from(["a", "b", "c", "g", "d", "a, b", "e"])
LABELS = st.sampled_from(["x", "y", "z", "w", "v"])
STEPS = st.one_of(
    st.builds(intake.RenameColumn, NAMES, NAMES),
    st.builds(lambda name, old, new: intake.RenameLevels(name, ((old, new),)), NAMES, LABELS, LABELS),
    st.builds(lambda name, column: intake.Derive(name, "square", (column,)), NAMES, NAMES),
)


def workspace(*steps):
    made = Workspace("", Dataset.read("", CONTENT))
    made.settings.restore(
        {"regression.predictors": ["a", "c"], "correlation.group": "g", "categorical.first.g": "y"}
    )
    for step in steps:
        made.add_step(step)
    return made


def meaning(here):
    """The values that the settings pick out, whatever they are called."""
    frame, chosen = here.data.frame, here.settings
    return frame[chosen[declared.PREDICTORS]].to_numpy().tolist(), frame[
        chosen[declared.GROUP]
    ].dtype == "category"


@quick
@given(st.lists(st.one_of(STEPS, st.integers(0, 5), st.just("redo")), max_size=25))
def test_settings_pick_out_the_same_values_after_any_steps_undone_in_any_order(actions):
    here = workspace()
    expected = meaning(here)
    for action in actions:
        before = here.data.steps, here.settings.to_json()
        with suppress(InputError):
            if action == "redo":
                here.redo()
            elif not isinstance(action, int):
                here.add_step(action)
            elif action < len(here.data.steps):
                here.undo(action)
                here.redo()
                assert (here.data.steps, here.settings.to_json()) == before
                here.undo(action)
        assert meaning(here) == expected


def test_later_steps_follow_a_rename_that_is_undone():
    here = workspace(
        intake.RenameLevels("g", (("y", "why"),)),
        intake.RenameColumn("g", "group"),
        intake.KeepLevels("group", ("why",)),
    )
    assert here.settings[declared.FIRST.of("group")] == "why"
    here.undo(0)
    here.undo(0)
    assert here.data.steps == (intake.KeepLevels("g", ("y",)),)
    assert here.settings[declared.FIRST.of("g")] == "y"


@pytest.mark.parametrize(
    "steps",
    [
        [intake.RenameLevels("g", (("x", "xy"), ("y", "xy"))), intake.KeepLevels("g", ("xy", "z"))],
        [intake.RenameLevels("g", (("x", "y"),)), intake.KeepLevels("g", ("y",))],
        [intake.RenameLevels("g", (("x", "y"),)), intake.NumberLevels("g", (("y", 0), ("z", 1)))],
        [intake.NumberLevels("g", (("x", 1), ("y", 2), ("z", 9))), intake.DeclareMissing("g", (9,))],
        [intake.RenameColumn("a", "old"), intake.Derive("a", "square", ("b",))],
    ],
    ids=[
        "merged levels",
        "merged into a kept level",
        "merged into a numbered level",
        "numbers",
        "a name used again",
    ],
)
def test_a_step_that_a_later_one_needs_stays(steps):
    here = workspace(*steps)
    frame = here.data.frame
    with pytest.raises(InputError, match="later step"):
        here.undo(0)
    pd.testing.assert_frame_equal(here.data.frame, frame)


def test_a_parameter_follows_its_column_and_not_one_with_a_similar_name():
    swap = Swap("Weight", "mass", columns=("Weight", "Weight, kg", "arm"))
    assert swap.parameter("beta[Weight × Weight, kg | arm=Weight]") == "beta[mass × Weight, kg | arm=Weight]"
    assert Swap("a", "b", "arm").parameter("alpha[arm=a, farm=a]") == "alpha[arm=b, farm=a]"


@pytest.mark.parametrize(
    ("labels", "others", "codes"),
    [
        (["Agree", "Disagree"], [], {"Agree": 4, "Disagree": 2}),
        (["Agree", "Disagree"], [["Somewhat agree", "Agree"]], {"Agree": 6, "Disagree": 2}),
        (["never", "ALWAYS", "Don't know"], [], {"never": 1, "ALWAYS": 5}),
        (["0 = none", "1", "Severe (3)"], [], {"0 = none": 0, "1": 1, "Severe (3)": 3}),
        (["18 - 24", "25 - 34", "35 or more"], [], {}),
        (["nie", "oft"], [], {}),
    ],
)
def test_a_scales_own_codes(labels, others, codes):
    assert intake.scale_codes(labels, others) == codes
