import pytest

import bfa_core as bfa
from bfa_core.fits.causal.fit import Question
from bfa_core.fits.interval import Interval
from bfa_core.views.causal.effect_parts import effect_parts, effects_table
from bfa_core.views.causal.sentences import intervention_sentence
from tests.support import example


@pytest.fixture(scope="module")
def fit():
    dag = bfa.Dag.parse("MedianAgeMarriage -> Marriage -> Divorce; MedianAgeMarriage -> Divorce")
    return bfa.fit_dag(example("WaffleDivorce"), dag)


def test_a_change_of_nothing_is_not_put_down_to_the_dag(fit):
    q = Question("MedianAgeMarriage", 25, 25, "Divorce", {})
    table = effects_table(fit, q, effect_parts(fit, q), Interval())
    assert set(table.iloc[:, 1]) == {"None: the two values are the same"}


def test_the_methods_name_what_was_held(fit):
    q = Question("MedianAgeMarriage", 24, 27, "Divorce", {"Marriage": 20})
    assert "holding Marriage at 20, we removed the arrows into them" in intervention_sentence(fit, q)
