"""Scores and their reliability, against R's psych and simulated truth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bfa_core as bfa
from bfa_core import intake
from bfa_core.export import reopening
from bfa_core.work.dataset import Dataset
from bfa_core.work.workspace import Workspace
from tests.support import example, quick

ITEMS = ["A1", "A2", "A3", "A4", "A5"]
WORDS = b"q1,q2\nAgree,Disagree\nNeutral,Don't know\nStrongly agree,Strongly disagree\nAgree,Neutral\n"
AGREEING = {"Strongly disagree": 1, "Disagree": 2, "Neutral": 3, "Agree": 4, "Strongly agree": 5}


def ratings(rng, n, count=6):
    hidden = rng.normal(size=(n, 1)) + rng.normal(size=(n, count))
    return pd.DataFrame(np.digitize(hidden, [-2.5, -1.5, -0.5, 0.8]) + 1).add_prefix("q")


def test_bfi_matches_psych():
    """From psych::alpha, on the rows with all five items."""
    found = bfa.score(example("bfi"), ITEMS, ["A1"])
    reliability = found.reliability
    assert (found.scores.count(), reliability.n, found.notices) == (2709, 2709, ())
    assert (found.scores.mean(), reliability.alpha) == pytest.approx((4.64348, 0.70376), abs=1e-5)
    assert reliability.draws.std() == pytest.approx(0.0091, rel=0.25)
    expected = [[0.3114, 0.5630, 0.5888, 0.3948, 0.4872], [0.7180, 0.6185, 0.6008, 0.6869, 0.6446]]
    assert pytest.approx(np.array(expected), abs=1e-4) == reliability.items.to_numpy().T


@pytest.mark.parametrize(("turned", "named"), [([], ("A1",)), (["A1", "A4"], ("A4",))])
def test_an_item_that_looks_reversed_is_named(turned, named):
    found = bfa.score(example("bfi"), ITEMS, turned)
    assert found.reliability.looks_reversed == named
    assert f"“{named[0]}” goes against" in found.notices[0]


def test_half_the_items_can_be_reversed():
    frame = ratings(np.random.default_rng(0), 100)
    frame[["q1", "q3", "q5"]] = 6 - frame[["q1", "q3", "q5"]]
    assert bfa.score(frame, frame.columns).reliability.looks_reversed == ("q1", "q3", "q5")


def test_the_interval_covers_the_true_alpha():
    rng = np.random.default_rng(0)
    everyone = ratings(rng, 200_000)
    truth = 6 / 5 * (1 - everyone.var().sum() / everyone.sum(axis=1).var())
    found = [bfa.score(ratings(rng, 60), everyone.columns).reliability for _ in range(60)]
    assert (
        np.mean([low < truth < high for one in found for low, high in [bfa.Interval().of(one.draws)]]) > 0.88
    )
    assert not any(one.looks_reversed for one in found)


def test_gaps_sums_and_ends():
    frame = pd.DataFrame({"a": [2, 2, None], "b": [4, None, None], "c": [3, 4, 4]})
    assert bfa.score(frame, list("abc")).scores.fillna(0).tolist() == [3, 0, 0]
    summed = bfa.score(frame, list("abc"), ["a"], how="sum", least=2, ends=(1, 7))
    assert summed.scores.fillna(0).tolist() == [13, 15, 0]
    assert summed.reliability is None
    with pytest.raises(bfa.InputError, match="“c” has 2 answers outside the scale from 1 to 3"):
        bfa.score(frame, list("abc"), ends=(1, 3))


def test_a_code_for_no_answer_is_pointed_out():
    frame = ratings(np.random.default_rng(0), 100)
    frame.loc[3, "q2"] = 9
    assert "jump from 5 to 9" in bfa.score(frame, frame.columns).notices[0]


@quick
@given(st.lists(st.tuples(*[st.integers(1, 5)] * 3), min_size=1, max_size=12))
def test_reversing_every_item_mirrors_the_score(rows):
    frame = pd.DataFrame(rows, columns=list("abc"))
    plain, mirrored = (bfa.score(frame, list("abc"), turned, ends=(1, 5)) for turned in ([], list("abc")))
    assert mirrored.scores.to_numpy() == pytest.approx(6 - plain.scores.to_numpy())
    if plain.reliability:
        assert mirrored.reliability.alpha == pytest.approx(plain.reliability.alpha, abs=1e-9)


def test_items_share_their_numbers_and_an_unknown_label_is_not_guessed():
    frame = bfa.read_table(WORDS).frame
    with pytest.raises(bfa.InputError, match="Don't know"):
        bfa.number_items(frame, ["q1", "q2"])
    numbered = bfa.number_items(frame, ["q1", "q2"], AGREEING).fillna(0)
    assert numbered.to_numpy().T.tolist() == [[4, 3, 5, 4], [2, 0, 1, 3]]


def test_a_score_survives_rename_undo_and_the_saved_file():
    here = Workspace("mine", Dataset.read("mine.csv", WORDS))
    here.add_step(intake.RenameColumn("q2", "worry"))
    here.add_step(intake.Score("s", ("q1", "worry"), ("worry",), least=1, ends=(1, 5), numbers=AGREEING))
    here.undo(0)
    assert here.data.steps[0].reversed == ("q2",)
    assert here.data.frame["s"].tolist() == [4, 3, 5, 3.5]
    reopened = reopening.from_file(reopening.to_file(here, "data"))[0].workspace
    assert reopened.data.frame.equals(here.data.frame)


def test_a_renamed_answer_cannot_be_undone_under_its_numbering():
    here = Workspace("mine", Dataset.read("mine.csv", WORDS))
    here.add_step(intake.RenameLevels("q1", (("Neutral", "So-so"),)))
    here.add_step(intake.NumberItems(("q1", "q2"), AGREEING | {"So-so": 0}))
    with pytest.raises(bfa.InputError, match="Undo that one first"):
        here.undo(0)


def test_sums_products_logs_and_bands():
    frame = pd.DataFrame({"a": [0, 30, 50, None], "b": [1, 2, 3, 4]})
    steps = [intake.Derive(one, one, ("a", "b", "b")) for one in ("sum", "product")]
    steps += [intake.Derive("log", "log1p", ("a",)), intake.Bands("band", "a", (50, 30))]
    made = intake.prepare(frame, steps).frame
    assert made.iloc[3].isna().sum() == 5
    assert made[["sum", "product"]][:3].to_numpy().T.tolist() == [[2, 34, 56], [0, 120, 450]]
    assert made["log"][:3].tolist() == pytest.approx(np.log([1, 31, 51]))
    assert made["band"][:3].tolist() == ["under 30", "30 to under 50", "50 and over"]
    assert made["band"].cat.ordered
