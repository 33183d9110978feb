"""What a user is told about a set."""

import pytest

from bfa_core.causal import Dag

COLLIDER = "Z->X; Z->Y; X->Y; X->C; Y->C"


def test_nothing_to_adjust_differs_from_nothing_works():
    assert Dag.parse("X->Y").adjustment_sets("X", "Y") == [()]
    assert Dag.parse("U [latent]; U->X; U->Y; X->Y").adjustment_sets("X", "Y") == []
    assert Dag.parse(COLLIDER).adjustment_sets("X", "Y") == [("Z",)]


@pytest.mark.parametrize(
    ("text", "given", "effect", "phrases"),
    [
        (COLLIDER, "", "total", ["back-door path X ← Z → Y", "Adjusting for “Z” would block"]),
        (COLLIDER, "ZC", "total", ["“C” is a collider", "X → C ← Y"]),
        ("X->M->Y", "M", "total", ["“M” is a mediator", "X → M → Y"]),
        ("X->M->Y; M->D", "D", "total", ["descendant of the mediator “M”", "M → D"]),
        ("X->Y->D", "D", "direct", ["descendant of the outcome “Y”"]),
        ("X<-A->C<-B->Y; C->D", "D", "total", ["“C” is a collider", "cause of “D”", "“A” or “B” as well"]),
        ("X->Y; X<->Y", "", "total", ["X ↔ Y", "no adjustment works"]),
        ("U [u] X<-U->Y", "U", "total", ["“U” is unobserved"]),
        ("X->M->Y; X->Y", "", "direct", ["indirect path X → M → Y"]),
        ("X->M->Y; M<->Y", "M", "direct", ["X → M ↔ Y", "“M” is a collider"]),
        ("Y->X", "", "total", ["the outcome causes the exposure"]),
    ],
)
def test_the_reason_names_the_culprit(text, given, effect, phrases):
    verdict = Dag.parse(text).check_adjustment("X", "Y", list(given), effect)
    assert not verdict.valid
    (reason,) = verdict.reasons
    assert all(phrase in reason for phrase in phrases), reason


@pytest.mark.parametrize(
    ("text", "given", "phrase"),
    [
        ("X->Y<-A", "A", "“A” is not needed"),
        ("X->Y<-{A B}", "AB", "“A” and “B” are not needed"),
        ("X->Y; X<-A->B->Y", "AB", "Any one of “A” or “B”"),
        ("X<-A->Y", "A", "has no effect"),
        ("X [latent] X->Y", "", "cannot be estimated"),
    ],
)
def test_notes_on_a_valid_set(text, given, phrase):
    verdict = Dag.parse(text).check_adjustment("X", "Y", list(given))
    assert verdict.valid
    (note,) = verdict.notes
    assert phrase in note
