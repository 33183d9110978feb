"""Every answer against the definitions, applied to each path and each subset in turn."""

import random
from itertools import combinations

import networkx as nx
from hypothesis import given, settings
from hypothesis import strategies as st

from bfa_core.causal import Dag
from bfa_core.causal.paths import open_paths
from tests.support import quick


@st.composite
def questions(draw):
    rng = random.Random(draw(st.integers(0, 2**32)))
    names = rng.sample("ABCDEFG", rng.randint(3, 7))
    pairs = list(combinations(names, 2))
    density, confounding = rng.uniform(0.2, 0.6), rng.choice([0, 0.1, 0.2])
    x, y, *others = rng.sample(names, len(names))
    dag = Dag(
        nodes=sorted(names),
        arrows=[pair for pair in pairs if rng.random() < density],
        confounded=[pair for pair in pairs if rng.random() < confounding],
        latent={name for name in others if rng.random() < 0.2},
    )
    return dag, x, y


def subsets(names):
    return [chosen for size in range(len(names) + 1) for chosen in combinations(sorted(names), size)]


def minimal(sets):
    return [one for one in sets if not any(set(other) < set(one) for other in sets)]


def below(dag, name):
    return {name}.union(*(below(dag, effect) for cause, effect in dag.arrows if cause == name))


class Walk:
    """One simple path. An edge is (cause, effect), or a frozenset for <->."""

    def __init__(self, dag, steps):
        self.nodes = [steps[0][0], *(b for _, b, _ in steps)]
        self.edges = [edge for _, _, edge in steps]
        self.causal = all(edge == (a, b) for a, b, edge in steps)
        self.colliders = {
            node: below(dag, node)
            for node, *sides in zip(self.nodes[1:], self.edges, self.edges[1:], strict=False)
            if all(isinstance(edge, frozenset) or edge[1] == node for edge in sides)
        }

    def is_open(self, z):
        return all(
            not self.colliders[node].isdisjoint(z) if node in self.colliders else node not in z
            for node in self.nodes[1:-1]
        )


def all_paths(dag, x, y):
    graph = nx.MultiGraph()
    graph.add_nodes_from(dag.nodes)
    for edge in (*dag.arrows, *map(frozenset, dag.confounded)):
        graph.add_edge(*edge, key=edge)
    return [Walk(dag, steps) for steps in nx.all_simple_edge_paths(graph, x, y)]


def is_valid(dag, paths, z, effect):
    causal = [path for path in paths if path.causal]
    if effect == "total":
        carriers = {node for path in causal for node in path.nodes[1:]}
        to_block = [path for path in paths if not path.causal]
    else:
        carriers = {path.nodes[-1] for path in causal}
        to_block = [path for path in paths if not (path.causal and len(path.edges) == 1)]
    forbidden = dag.latent.union(*(below(dag, node) for node in carriers))
    return forbidden.isdisjoint(z) and not any(path.is_open(z) for path in to_block)


@settings(quick, max_examples=100)
@given(questions())
def test_independencies_are_all_minimal_separators(question):
    dag, _, _ = question
    expected = []
    for a, b in combinations(dag.observed, 2):
        paths = all_paths(dag, a, b)
        separators = [z for z in subsets(set(dag.observed) - {a, b}) if not any(p.is_open(z) for p in paths)]
        expected += [(a, b, z) for z in minimal(separators)]
    assert dag.independencies() == expected
    assert dag.with_explicit_confounders().independencies() == expected


@settings(quick, max_examples=120)
@given(questions(), st.sampled_from(["total", "direct"]))
def test_sets_and_verdicts_follow_the_criterion(question, effect):
    dag, x, y = question
    paths = all_paths(dag, x, y)
    candidates = subsets(set(dag.nodes) - {x, y})
    valid = [z for z in candidates if is_valid(dag, paths, z, effect)]
    assert dag.adjustment_sets(x, y, effect) == minimal(valid)
    assert [len(z) for z in dag.adjustment_sets(x, y, effect, limit=1)] == [len(z) for z in valid[:1]]
    for z in candidates:
        verdict = dag.check_adjustment(x, y, z, effect)
        assert verdict.valid == (z in valid)
        assert bool(verdict.reasons) != verdict.valid
        assert not (valid and "no adjustment works" in " ".join(verdict.reasons))


@settings(quick, max_examples=120)
@given(questions())
def test_separation_roles_and_named_paths_match_the_open_paths(question):
    dag, x, y = question
    paths = all_paths(dag, x, y)
    for z in subsets(set(dag.nodes) - {x, y}):
        opened = [path for path in paths if path.is_open(z)]
        assert dag.separated(x, y, z) == (not opened)
        roles = {edge: "biasing" for path in opened for edge in path.edges}
        roles |= {edge: "causal" for path in opened if path.causal for edge in path.edges}
        assert dag.path_roles(x, y, z) == roles
        named = {(path.nodes, path.colliders) for path in open_paths(dag, x, y, z)}
        assert bool(named) == bool(opened)
        assert named <= {(tuple(path.nodes), tuple(path.colliders)) for path in opened}
