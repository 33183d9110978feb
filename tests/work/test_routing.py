"""From a question to a page and a model. The table is simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.models.families import FAMILIES
from bfa_core.work import declared
from bfa_core.work.dataset import Dataset
from bfa_core.work.desk import Desk, example_workspace
from bfa_core.work.following import at_stake, follow, follow_in_a_copy
from bfa_core.work.question import Question
from bfa_core.work.routing import KINDS, route, suitable_family
from bfa_core.work.workspace import Workspace
from tests.support import quick

N = 300
rng = np.random.default_rng(1)
FRAME = pd.DataFrame(
    {
        "score": rng.normal(50, 9, N).round(1),
        "retest": rng.normal(50, 9, N).round(1),
        "age": rng.integers(18, 80, N),
        "year": rng.integers(1990, 2020, N),
        "arm": rng.choice(["drug", "placebo"], N),
        "region": rng.integers(1, 7, N),
        "cured": rng.integers(0, 2, N),
        "falls": rng.poisson(1.2, N),
        "stings": rng.negative_binomial(1, 0.2, N),
        "cost": rng.lognormal(5, 1, N).round(),
        "liking": rng.integers(1, 6, N),
        "trust": rng.choice(["Disagree", "Neutral", "Agree"], N),
        "travel": rng.choice(["bus", "car", "foot"], N),
        "town": [f"{a}{b}ville" for a, b in rng.choice(list("bcdfghklm"), (N, 2))],
        "version": 3,
        "subject": np.repeat(np.arange(101, 131), 10),
    }
)
DATA = Dataset.read("mine.csv", FRAME.to_csv(index=False).encode())
ANSWERABLE = list(FRAME.columns[:-3])


@pytest.mark.parametrize(
    ("question", "page", "family", "words"),
    [
        (Question("score", ("age",)), "correlation", None, "score and age are both numbers"),
        (Question("liking", ("trust",)), "correlation", None, "ratings"),
        (Question("score", ("year",)), "regression", "normal", "may change with year"),
        (Question("score", ("arm",)), "categorical", "normal", "groups by arm"),
        (Question("score", ("arm", "region")), "categorical", "normal", "groups by arm and region"),
        (Question("cured", ("arm",)), "categorical", "binary", "two possible values"),
        (Question("cured", ("age",)), "regression", "binary", "two possible values"),
        (Question("falls", ("age",)), "regression", "count", "count"),
        (Question("stings", ("arm",)), "categorical", "count", "count"),
        (Question("cost", ("arm",)), "categorical", "positive", "long tail"),
        (Question("liking", ("arm",)), "categorical", "ordinal", "rating"),
        (Question("trust", ("age",)), "regression", "ordinal", "rating"),
        (Question("travel", ("age",)), "regression", "unordered", "no order"),
        (Question("travel", ("arm",)), "categorical", "unordered", "both categories"),
        (Question("score", ("age", "arm")), "regression", "normal", "several things"),
        (Question("score", ("arm",), again=("retest",)), "categorical", "normal", "within each individual"),
        (Question("score", ("subject", "arm")), "categorical", "normal", "same subject are allowed for"),
        (Question("score"), "categorical", "normal", "nothing splits"),
        (Question("cured", ("age", "arm"), changed="arm"), "counterfactuals", "binary", "your assumption"),
    ],
)
def test_each_kind_of_question_has_its_page_and_model(question, page, family, words):
    found = route(DATA, question)
    assert (found.page, found.family) == (page, family)
    assert words in found.why


def test_every_family_can_be_explained():
    assert set(KINDS) == set(FAMILIES)


def test_the_visitors_own_family_stands():
    assert route(DATA, Question("liking", ("arm",)), "robust").family == "robust"


def test_codes_for_groups_are_not_taken_as_amounts():
    assert route(DATA, Question("score", ("age", "region"))).settings[declared.CODES["regression"]] == [
        "region"
    ]


def test_ozone_is_an_amount_and_no_count():
    assert suitable_family(example_workspace("airquality.csv").data, "Ozone") == "positive"


def test_a_what_if_adjusts_for_the_other_columns():
    found = route(DATA, Question("score", ("age", "arm", "cost"), changed="arm"))
    dag = Dag.parse(found.settings[declared.DAG])
    assert (dag.exposure, dag.outcome) == ("arm", "score")
    assert [set(one) for one in dag.adjustment_sets("arm", "score")] == [{"age", "cost"}]


@pytest.mark.parametrize(
    ("question", "words"),
    [(Question("score", ("version",)), "never varies"), (Question("town"), "different labels")],
)
def test_a_question_with_no_answer_says_why(question, words):
    with pytest.raises(InputError, match=words):
        route(DATA, question)


def at_work(stored):
    desk, workspace = Desk(), Workspace("mine.csv", DATA)
    assert not workspace.settings.restore(stored)
    desk.add(workspace)
    return desk, workspace


@settings(quick, max_examples=40)
@given(st.lists(st.sampled_from(ANSWERABLE), min_size=1, max_size=5, unique=True), st.booleans())
def test_asking_the_same_again_changes_nothing(columns, is_causal):
    y, *causes = columns
    found = route(DATA, Question(y, tuple(causes), changed=causes[0] if is_causal and causes else None))
    desk, workspace = at_work({})
    assert not at_stake(workspace, found)
    follow(desk, workspace, found)
    workspace.settings.restore({f"{found.page}.tab": "Checks", "regression.interactions": [("age", "arm")]})
    before = workspace.settings.to_json()
    assert not at_stake(workspace, found)
    follow(desk, workspace, found)
    assert (workspace.settings.to_json(), desk.next_page) == (before, found.page)


def test_an_analysis_is_at_stake_but_a_page_that_was_only_looked_at_is_not():
    found = route(DATA, Question("falls", ("age", "arm")))
    assert not at_stake(
        at_work({"regression.y": "score", "regression.predictors": ["retest", "age"]})[1], found
    )
    assert at_stake(at_work({"regression.y": "cost"})[1], found) == ["regression"]
    # These would get another model, since the family holds on every page.
    others = {"categorical.y": "falls", "counterfactuals.dag": "dag { arm -> falls }"}
    assert at_stake(at_work(others)[1], found) == ["categorical", "counterfactuals"]


def test_a_dag_survives_in_a_copy_or_under_undo():
    drawn, found = "dag { age -> cost }", route(DATA, Question("score", ("arm",), changed="arm"))
    desk, workspace = at_work({"counterfactuals.dag": drawn})
    assert at_stake(workspace, found) == ["counterfactuals"]
    follow_in_a_copy(desk, workspace, found)
    assert [one.settings[declared.DAG] for one in desk.own.values()] == [drawn, found.settings[declared.DAG]]
    follow(desk, workspace, found)
    assert workspace.drawings.step(workspace.settings[declared.DAG], back=True) == drawn
