"""Display names and units."""

import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.intake import Derive, RenameColumn
from bfa_core.wording import mention, phrase, quoted
from bfa_core.work.dataset import Dataset
from bfa_core.work.names import DISPLAY_NAME, UNIT, Names, Unit
from bfa_core.work.workspace import Workspace
from tests.support import ROOT


def workspace_of(text, **shown):
    workspace = Workspace("", Dataset.read("x.csv", text.encode()))
    for column, name in shown.items():
        workspace.settings[DISPLAY_NAME.of(column)] = name
    return workspace


def names_of(workspace):
    return Names.of(workspace.data, workspace.settings)


@pytest.mark.parametrize(
    ("symbol", "number", "amount", "change"),
    [
        ("kg", "1.4", "1.4 kg", "1.4 kg"),
        ("%", "12", "12%", "12 percentage points"),
        ("$", "−5", "−$5", "−$5"),
        ("°C", "3", "3 °C", "3 °C"),
        ("years", "1", "1 year", "1 year"),
        ("ms", "1", "1 ms", "1 ms"),
        ("", "2", "2", "2"),
    ],
)
def test_an_amount_is_written_as_its_unit_is(symbol, number, amount, change):
    assert (Unit(symbol)(number), Unit(symbol).of_change(number)) == (amount, change)


def test_no_two_columns_are_called_the_same():
    names = names_of(workspace_of("a,b,c,d,e\n1,2,3,4,5\n2,3,4,5,7", a="X", b="X", c="d", e="X [a]"))
    assert len({names(column) for column in "abcde"}) == 5
    assert (names("b"), names("c"), names("d")) == ("X [b]", "d [c]", "d")
    dag = names.dag(bfa.Dag(arrows=(("X [b]", "b"),), latent=frozenset(["X [b]"])))
    assert len(dag.nodes) == 2


def test_only_a_mention_of_a_column_is_changed():
    names = names_of(workspace_of("a,mean\n1,2\n2,3\n3,5", a="mean", mean="Score"))
    said = phrase(
        f"Take a mean of {quoted(mention('mean'))} by {mention(phrase(f'a level of {mention("a")}'))}."
    )
    assert said == "Take a mean of “mean” by a level of a."
    assert names(said) == "Take a mean of “Score” by a level of mean."
    assert names.parameter("beta[mean | a=mean]") == "beta[Score | mean=mean]"


def test_a_unit_from_the_file_follows_a_rename_and_can_be_removed():
    workspace = workspace_of("w,x\n1 kg,2\n3 kg,3\n4 kg,5", w="Weight")
    workspace.add_step(RenameColumn("w", "mass"))
    assert names_of(workspace).axis("mass") == "Weight (kg)"
    workspace.settings[UNIT.of("mass")] = ""
    workspace.undo(0)
    assert names_of(workspace).axis("w") == "Weight"


def test_labels_are_names_if_they_are_short_and_tell_columns_apart(tmp_path):
    labels = {"a": "Age", "b": "Score", "c": "Score", "d": "How do you feel?", "e": "long " * 12, "f": "b"}
    pd.DataFrame(dict.fromkeys(labels, (1.5, 2, 4))).to_stata(tmp_path / "x.dta", variable_labels=labels)
    workspace = Workspace("", Dataset.read("x.dta", (tmp_path / "x.dta").read_bytes()))
    assert names_of(workspace).shown == {"a": "Age"}
    workspace.add_step(RenameColumn("a", "years"))
    assert names_of(workspace)("years") == "years"


def test_a_derived_column_takes_after_its_sources():
    workspace = workspace_of("a,b\n1,2\n3,5\n4,9", a="After", b="Before")
    for column in "ab":
        workspace.settings[UNIT.of(column)] = "%"
    workspace.add_step(Derive("a − b", "difference", ("a", "b")))
    workspace.add_step(Derive("log(a)", "log", ("a",)))
    names = names_of(workspace)
    assert (names.axis("a − b"), names.axis("log(a)")) == ("After − Before (percentage points)", "log(After)")


def test_a_row_of_units_below_the_names_gives_the_units():
    path = ROOT / "tests/intake/files/30_units_row.csv"
    data = Dataset.read(path.name, path.read_bytes(), answers={"units row": "drop"})
    assert names_of(Workspace("", data)).axis("height") == "height (cm)"
