"""Instruments against dagitty 0.3-4; front doors and harmless links against linear models."""

import numpy as np
import pytest

from bfa_core.causal import Dag, reliance
from tests.support import reference


def test_instruments_agree_with_dagitty():
    for case in reference("instruments"):
        expected = sorted((name, tuple(sorted(given))) for name, given in case["instruments"])
        assert sorted(Dag.parse(case["dag"]).instruments("X", "Y")) == expected, case["dag"]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", (("M",), ())),
        ("X -> N -> Y", (("M", "N"), ())),
        ("W -> {X M}; V -> Y", (("M",), ("W",))),
        ("X -> Y", None),
        ("M <-> Y", None),
        ("X <-> M", None),
        ("M [latent]", None),
    ],
)
def test_front_doors(more, expected):
    assert Dag.parse(f"X -> M -> Y; X <-> Y; {more}").front_door("X", "Y") == expected


def test_every_front_door_gives_the_true_effect_of_a_linear_model():
    rng, found = np.random.default_rng(0), 0
    for _ in range(400):
        order = ["A", "X", "B", "C", "D", "Y"]
        pairs = [(a, b) for i, a in enumerate(order) for b in order[i + 1 :] if (a, b) != ("X", "Y")]
        links = [("X", "Y"), *(one for one in pairs if rng.random() < 0.06)]
        dag = Dag(order, [one for one in pairs if rng.random() < 0.45], links)
        if not (door := dag.front_door("X", "Y")):
            continue
        found += 1
        full = dag.with_explicit_confounders()
        place, slopes = full.nodes.index, np.zeros((len(full.nodes),) * 2)
        for cause, effect in full.arrows:
            slopes[place(effect), place(cause)] = rng.uniform(0.5, 1.5)
        totals = np.linalg.inv(np.eye(len(slopes)) - slopes)

        def regress(y, names, totals=totals, place=place):
            return np.linalg.lstsq(totals[[*map(place, names)]].T, totals[place(y)])[0]

        last = regress("Y", [*door.mediators, "X", *door.given])
        effect = sum(regress(one, ["X", *door.given])[0] * last[i] for i, one in enumerate(door.mediators))
        assert effect == pytest.approx(totals[place("Y"), place("X")]), dag.to_text()
    assert found > 50


def test_which_missing_links_could_bias_the_answer():
    dag = Dag.parse("{A B} -> {X Y}; X -> Y; Z -> X")
    adjusted = reliance.on_adjustment("X", "Y", ("A", "B"))
    assert not reliance.could_bias(dag, "A", "B", adjusted)
    assert reliance.could_bias(dag, "Z", "Y", adjusted)
    chain = Dag.parse("{A B} -> {X Y}; X -> M -> Y")
    equations = reliance.on_equations(["X"], {"M": ("X",), "Y": ("A", "B", "M")})
    assert equations(chain) and not reliance.could_bias(chain, "A", "B", equations)
    assert reliance.could_bias(chain, "X", "Y", equations) and reliance.could_bias(chain, "A", "M", equations)
