"""The DOT text of a drawing."""

import random
import re
from itertools import combinations

import pytest

from bfa_core.causal import MAX_NODES, Dag
from bfa_core.causal.layout import placed, tidied
from bfa_core.plots import theme
from bfa_core.plots.dag import dag_dot
from tests.support import AWKWARD_NAMES

FORK = Dag.parse("Z -> X -> Y; Z -> Y; X [exposure] Y [outcome]")  # drawn as n0, n1, n2


def statement(dot, start):
    dot = re.sub(r"\b(n\d+)[sa]+\b", r"\1", dot)  # an id ends in marks of its node's shape
    (line,) = (line for line in dot.splitlines() if line.startswith(f"\t{start} ["))
    return line


def test_causal_and_biasing_arrows_differ_in_colour_and_line():
    dot = dag_dot(FORK, labels={("X", "Y"): "−0.61"})
    causal, biasing = statement(dot, "n1 -> n2"), statement(dot, "n0 -> n1")
    assert theme.POSTERIOR in causal and "dashed" not in causal and "−0.61" in causal
    assert theme.HIGHLIGHT in biasing and "dashed" in biasing


def test_adjusting_closes_the_back_door():
    dot = dag_dot(FORK, given=["Z"])
    assert theme.HIGHLIGHT not in dot
    assert "shape=box" in statement(dot, "n0")


def test_an_intervention_cuts_arrows_and_their_bias():
    dot = dag_dot(FORK.with_confounding("X", "Y"), intervened=["X"], labels={("Z", "X"): "−0.61"})
    assert dot.count("label=cut") == 2 and "label=cut" in statement(dot, "n0 -> n1")
    assert theme.HIGHLIGHT not in dot and "−0.61" not in dot


def test_roles_are_marked_in_words():
    dot = dag_dot(FORK.with_node("Z", latent=True), exposure="Y", outcome="X")
    for node, mark in (("n0", "unobserved"), ("n1", "outcome"), ("n2", "exposure")):
        assert f"({mark})" in statement(dot, node)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        *((name, name) for name in AWKWARD_NAMES),
        ("<b>y</b>", "<b>y</b>"),
        ("&amp;", "&amp;amp;"),
        ("a\\N\\", r"a\\N\\"),
        ('a\\"b', r"a\\\"b"),
        ("a name that is too long for a line", r"a name that is too\nlong for a line"),
    ],
)
def test_names_are_only_ever_labels(name, label):
    dot = dag_dot(Dag(arrows=[(name, "y")]))
    written = re.search(r'label=("(?:[^"\\]|\\.)*"|\w+) ', statement(dot, "n0")).group(1)
    assert written in (label, f'"{label}"')
    assert "\tn0 -> n1 " in dot


def test_a_dense_graph_is_placed_in_advance_from_left_to_right():
    dot = dag_dot(Dag(arrows=list(combinations([f"v{i}" for i in range(MAX_NODES)], 2))))
    across = [float(x) for x in re.findall(r'pos="([^,]+),', dot)]
    assert len(across) == MAX_NODES and across == sorted(across)
    assert "pos=" not in dag_dot(FORK)


@pytest.mark.parametrize("seed", range(12))
def test_tidy_gives_every_variable_a_place_of_its_own(seed):
    rng = random.Random(seed)
    names = [f"{'v' * rng.randint(1, 25)}{i}" for i in range(rng.randint(2, MAX_NODES))]
    density = rng.choice([0.05, 0.2, 0.9])
    dag = Dag(names, [pair for pair in combinations(names, 2) if rng.random() < density])
    places = dict(tidied(dag.with_roles(*rng.sample(names, 2))).positions)
    assert len(set(places.values())) == len(names)
    assert all(0 <= share <= 1 for place in places.values() for share in place)


def test_positions_on_any_scale_keep_their_order_and_reach_the_drawing():
    dag = placed(Dag.parse('A [pos="-2,1e308"]; B [pos="3,-1e308"]; A -> B -> C'))
    assert dag.positions[:2] == (("A", (0.08, 0.92)), ("B", (0.92, 0.08)))
    assert placed(dag) == dag == Dag.parse(dag.to_text())
    assert dag_dot(dag).count("pos=") == 3
