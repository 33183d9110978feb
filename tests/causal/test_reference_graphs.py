"""Agreement with dagitty 0.3-4."""

import pytest

from bfa_core.causal import Dag
from tests.support import reference


@pytest.mark.parametrize("case", reference("dags"))
def test_graph_agrees_with_dagitty(case):
    dag = Dag.parse(case["dag"])
    assert sorted(dag.independencies()) == sorted((a, b, tuple(z)) for a, b, z in case["independencies"])
    assert not dag.independencies().shortened
    for effect in ("total", "direct"):
        sets = dag.adjustment_sets(case["exposure"], case["outcome"], effect)
        assert sets == sorted(map(tuple, case[effect]), key=lambda names: (len(names), names))
        assert not sets.shortened
        assert all(dag.check_adjustment(case["exposure"], case["outcome"], z, effect).valid for z in sets)
