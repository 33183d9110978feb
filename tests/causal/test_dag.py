"""Editing, structure and the limits on lists."""

import pickle
from itertools import combinations, pairwise

import pytest

from bfa_core.causal import MAX_INDEPENDENCIES, MAX_NODES, Dag
from bfa_core.errors import InputError

DIVORCE = Dag.parse("D [outcome] M A [exposure]; A -> M -> D; A -> D")


def parallel_chains(count, length):
    """Back doors from X to Y, each of which can be blocked at any of its nodes."""
    chains = [[f"c{chain}_{step}" for step in range(length)] for chain in range(count)]
    return Dag(arrows=[arrow for c in chains for arrow in [(c[0], "X"), *pairwise([*c, "Y"])]])


def test_structure():
    assert DIVORCE.order == ("A", "M", "D")
    assert DIVORCE.parents("D") == ("M", "A")
    assert DIVORCE.children("A") == ("D", "M")
    assert (DIVORCE.ancestors("M"), DIVORCE.descendants("M")) == ({"A"}, {"D"})
    assert (DIVORCE.mediators("A", "D"), DIVORCE.mediators("D", "A")) == (("M",), ())


def test_edits_build_the_same_value_as_text():
    built = Dag().with_arrow("A", "B").with_node("U", latent=True).with_confounding("B", "A")
    parsed = Dag.parse("A [e] B [o] U [u] A -> B A <-> B")
    assert {built.with_roles("A", "B"), parsed, pickle.loads(pickle.dumps(parsed))} == {parsed}
    assert built.without_confounding("B", "A").without_arrow("A", "B").with_node("U") == Dag(("A", "B", "U"))


def test_removing_a_node_removes_all_that_names_it():
    assert Dag.parse('A [e,u,a,pos="1,1"] A -> B -> C; A <-> C').without_node("A") == Dag.parse("B -> C")


def test_cutting_removes_only_what_points_at_the_node():
    cut = DIVORCE.with_confounding("M", "D").with_confounding("A", "D").cut(["M"])
    assert (cut.arrows, cut.confounded) == ((("M", "D"), ("A", "D")), (("D", "A"),))


def test_explicit_confounders_get_fresh_names_even_at_the_node_limit():
    dag = Dag([f"U{i}" for i in range(MAX_NODES)], confounded=[("U1", "U2")]).with_explicit_confounders()
    assert dag.parents("U1") == dag.parents("U2") == tuple(dag.latent) == (f"U{MAX_NODES}",)
    assert not dag.cut(["U1"]).parents("U1")


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: DIVORCE.with_arrow("D", "A"), "A → D → A"),
        (lambda: DIVORCE.without_arrow("D", "A"), "no arrow"),
        (lambda: DIVORCE.with_confounding("A", "A"), "itself"),
        (lambda: DIVORCE.without_confounding("A", "D"), "No hidden"),
        (lambda: DIVORCE.with_node(""), "needs a name"),
        (lambda: DIVORCE.without_node("m"), "Did you mean “M”"),
        (lambda: DIVORCE.with_roles("A", "A"), "both"),
        (lambda: DIVORCE.with_roles("A", "Q"), "no variable “Q”"),
        (lambda: DIVORCE.adjustment_sets("A", "A"), "twice"),
        (lambda: DIVORCE.adjustment_sets("A", "D", "indirect"), "effect must be"),
        (lambda: DIVORCE.check_adjustment("A", "D", ["D"]), "cannot also be adjusted"),
        (lambda: DIVORCE.independencies(limit=0), "at least 1"),
        (lambda: Dag([f"v{i}" for i in range(MAX_NODES)]).with_node("more"), "at most"),
    ],
)
def test_refusals(action, words):
    with pytest.raises(InputError, match=words):
        action()


def test_shortened_only_when_something_is_missing():
    dag = parallel_chains(3, 3)
    complete, short = (dag.adjustment_sets("X", "Y", limit=limit) for limit in (27, 26))
    assert (len(complete), complete.shortened, len(short), short.shortened) == (27, False, 26, True)
    count = len(dag.independencies())
    assert not dag.independencies(limit=count).shortened
    assert dag.independencies(limit=count - 1).shortened


def test_exponentially_many_sets_are_cut_short_and_spread_over_the_pairs():
    dag = parallel_chains(12, 3)
    assert dag.adjustment_sets("X", "Y").shortened
    found = dag.independencies()
    assert found.shortened and len(set(found)) == MAX_INDEPENDENCIES
    assert len({(a, b) for a, b, _ in found}) == len(list(combinations(dag.nodes, 2))) - len(dag.arrows)


def test_a_shortened_list_starts_with_the_smallest_set_of_all():
    chains = parallel_chains(10, 3).without_node("Y")
    dag = Dag(arrows=[*chains.arrows, *((f"c{chain}_2", "hub") for chain in range(10)), ("hub", "Y")])
    assert dag.adjustment_sets("X", "Y", limit=5)[0] == ("hub",)


def test_the_densest_graph():
    names = [f"v{i:02}" for i in range(MAX_NODES)]
    dag = Dag.parse(Dag(arrows=list(combinations(names, 2))).to_text())
    assert dag.independencies() == []
    assert dag.adjustment_sets("v20", "v30") == [tuple(names[:20])]
    assert dag.check_adjustment("v20", "v30", []).reasons[-1] == "Further paths are open too."
    assert list(dag.path_roles("v20", "v30").values()).count("causal") == 55
