"""Reading and writing dagitty text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfa_core.causal import MAX_NODES, Dag
from bfa_core.errors import InputError
from tests.support import DAG_PIECES, HARD_NAMES, quick

EXPORT = """dag {
bb="-3,-0.5,2,1.2"
"Age at marriage" [exposure,pos="-2.200,1.597"]
D [outcome,pos="1.400,1.621"]
M [adjusted,pos="-0.300,-0.082"]
U [latent,pos="0,0"]
"Age at marriage" -> D [pos="-0.4,2"]
"Age at marriage" -> M
M <-> D
U -> M
}
"""


def test_export_of_dagitty_net():
    dag = Dag.parse(EXPORT, known=["Age at marriage", "D", "M"])
    assert dag.nodes == ("Age at marriage", "D", "M", "U")
    assert dag.arrows == (("Age at marriage", "D"), ("Age at marriage", "M"), ("U", "M"))
    assert dag.confounded == (("D", "M"),)
    assert (dag.exposure, dag.outcome, dag.latent, dag.adjusted) == ("Age at marriage", "D", {"U"}, {"M"})
    assert dict(dag.positions)["M"] == (-0.3, -0.082)
    assert not dag.notices
    assert Dag.parse(dag.to_text()) == dag


@pytest.mark.parametrize(
    ("text", "arrows"),
    [
        ("", ""),
        ("a->b->c", "ab bc"),
        ("dag{a<-b->c}", "ba bc"),
        ("DAG name { a -> b; a -> b\r\n c -> b }", "ab cb"),
        ("a->b c->d", "ab cd"),
        ("{a b} -> {c, d}", "ac ad bc bd"),
        ("a -> {b -> c} -> d", "ab ac bc bd cd"),
        ("a -> {b {c [u]}} <- d", "ab ac db dc"),
        ('graph [bb="0,0,1,1"] a -> b [beta=-.5] b [label="B" e]', "ab"),
        ("# a comment\n  // another\na → b ← c", "ab cb"),
        ("g <- dagitty('dag { a -> b }')", "ab"),
    ],
)
def test_forms_of_arrows(text, arrows):
    dag = Dag.parse(text)
    assert {cause + effect for cause, effect in dag.arrows} == set(arrows.split())
    assert set(dag.nodes) == set(arrows.replace(" ", ""))


def test_bare_and_quoted_names():
    dag = Dag.parse(r'kcal.per.g -> Größe_2 -> 身長 -> आयु -> "a\"b" -> "c\d" -> dag')
    assert dag.nodes == ("kcal.per.g", "Größe_2", "身長", "आयु", 'a"b', "c\\d", "dag")


def test_short_marks():
    dag = Dag.parse("x [e] y [o] a [u] b [unobserved] c [l] d [Latent]")
    assert (dag.exposure, dag.outcome, dag.latent) == ("x", "y", set("abcd"))


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("a [exposure] b [exposure]", "“a” and “b” are each marked as the exposure"),
        ("a [latnet]", "Did you mean “latent”"),
        ("a -> b [latent]", "after an arrow"),
        ("a b -> c", 'double quotes: "a b"'),
    ],
)
def test_what_is_passed_over_is_noticed(text, notice):
    dag = Dag.parse(text, known=["a", "b", "c", "a b"])
    assert notice in dag.notices[0]
    assert dag.exposure is None and not dag.latent


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("A->B; B->C; C->A", 1, 14, "A → B → C → A"),
        ("A -> A", 1, 3, "A → A"),
        ("A <-> A", 1, 3, "itself"),
        ("dag {\n A ->\n}", 2, 4, "variable after"),
        ("-> A", 1, 1, "variable before"),
        ("dag { A -> B", 1, 5, "never closed"),
        ("A -> B }", 1, 8, "no “{”"),
        ("dag { A } B", 1, 11, "has ended"),
        ('A\n"B -> C', 2, 1, "quotation mark"),
        ("A [latent -> B", 1, 3, "“[” is never closed"),
        ("A -- B", 1, 3, "no direction"),
        ("A --> B", 1, 3, "Arrows are written"),
        ("A => B", 1, 4, "Arrows are written"),
        ("body-mass -> B", 1, 5, "double quotes"),
        ("“body mass” -> B", 1, 1, "straight double quotes"),
        ("A, B -> C", 1, 2, "braces"),
        ("pag { A -> B }", 1, 1, "many possible DAGs"),
        ('A [pos="left"]', 1, 8, "two numbers"),
        ("A [e, o]", 1, 7, "both"),
        ("A [selected]", 1, 4, "selection"),
        ('"" -> A', 1, 1, "needs a name"),
    ],
)
def test_errors_name_their_place(text, line, column, words):
    with pytest.raises(InputError, match=f"line {line}, column {column}:") as error:
        Dag.parse(text)
    assert words in str(error.value)


def test_unknown_names():
    with pytest.raises(InputError, match=r"line 2, column 6.*“divorse”.*“Divorce”.*\[latent\]"):
        Dag.parse("U [latent]\nU -> divorse", known=["Age", "Divorce"])
    with pytest.raises(InputError, match='double quotes: "body mass"'):
        Dag.parse("body mass -> y", known=["body mass", "y"])


def test_large_input():
    assert Dag.parse("{" * 5000 + "a" + "}" * 5000 + " -> b").arrows == (("a", "b"),)
    with pytest.raises(InputError, match=f"at most {MAX_NODES}"):
        Dag.parse(" -> ".join(f"v{i}" for i in range(MAX_NODES + 1)))
    for text in ("a" * 2_000_000, "{" * 100_000):
        with pytest.raises(InputError, match="too long"):
            Dag.parse(text)


def test_written_text_keeps_to_the_syntax_of_dagitty():
    dag = Dag(arrows=[("Größe", "node"), ("node", "end\\")], positions=[("Größe", (1e-7, 2))])
    assert dag.to_text().splitlines()[1:5] == [
        '"Größe" [pos="0.0000001,2.0"]',
        'node_ [column="node"]',
        '"end\\\\',
        '"',
    ]


@settings(quick, max_examples=200)
@given(
    st.lists(
        st.sampled_from(HARD_NAMES) | st.text(min_size=1) | st.text('\\"\n\r %0A#', min_size=1),
        min_size=4,
        max_size=8,
        unique=True,
    ),
    st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2),
)
def test_any_names_survive_a_round_trip(names, position):
    a, b, c, d = names[:4]
    dag = Dag(names, [(c, a), (a, b)], [(d, a)], {d}, a, b, [(c, position)], {c})
    assert Dag.parse(dag.to_text(), known=dag.observed) == dag


@settings(quick, max_examples=500)
@given(st.text() | st.lists(st.sampled_from(DAG_PIECES), max_size=14).map(" ".join))
def test_any_text_gives_a_dag_or_a_message_with_a_place(text):
    try:
        dag = Dag.parse(text)
    except InputError as error:
        assert str(error).startswith("At line ")
    else:
        assert Dag.parse(dag.to_text()) == dag
