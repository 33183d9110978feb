"""A row that stands for several cases gives what the same cases give one by one."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.site_files import SITE

TITANIC = pd.read_csv(SITE / "data" / "Titanic.csv")


def counted_table(seed=0, rows=30):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    columns = {"x": x, "y": x + rng.normal(size=rows), "z": rng.normal(size=rows)}
    return pd.DataFrame({**columns, "g": ["a", "b"] * (rows // 2), "n": rng.integers(0, 5, rows)})


def test_women_on_the_titanic_had_ten_times_the_odds():
    fit = bfa.regress(TITANIC, "Survived", ["Sex"], family="binary", counts="Freq")
    assert fit.n == 2201
    assert "“Freq”" in str(fit.rows)
    odds = fit.level_means("Sex").map(lambda p: p / (1 - p))
    assert (odds["Female"] / odds["Male"]).median() == pytest.approx(344 * 1364 / (126 * 367), rel=0.02)


ANALYSES = {
    "regress": lambda f, **k: bfa.regress(f, "y", ["x", "g"], **k).draws,
    "correlate": lambda f, **k: bfa.correlate(f, "x", "y", model="normal", **k).draws,
    "groups": lambda f, **k: bfa.correlate_groups(f, "x", "y", "g", model="normal", **k).fits["a"].draws,
    "matrix": lambda f, **k: bfa.correlate_matrix(f, ["x", "y"], model="normal", **k).cells["x", "y"].rho,
    "compare": lambda f, **k: bfa.compare(f, "y", [["x"], ["z"]], **k).table()["elpd"],
    "dag": lambda f, **k: bfa.fit_dag(f, "x -> y; z -> y", **k).effect("x", 0, 1, on="y"),
    "implications": lambda f, **k: len(bfa.check_implications(f, "x -> y; z -> y", **k).variables.rows.used),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_counts_equal_the_cases_written_out(name):
    table = counted_table()
    written_out = pd.DataFrame([row for _, row in table.iterrows() for _ in range(row["n"])]).drop(
        columns="n"
    )
    assert np.allclose(ANALYSES[name](table, counts="n"), ANALYSES[name](written_out.reset_index(drop=True)))


def test_an_id_of_the_rows_is_not_taken_for_a_unit_but_a_real_unit_is():
    table = counted_table().assign(id=range(30))
    assert bfa.regress(table, "y", ["x"], counts="n").clusters == ()
    assert bfa.regress(table.assign(school=table["id"] // 3), "y", ["x"], counts="n").clusters == ("school",)


def test_a_row_keeps_its_label():
    table = counted_table().assign(n=3)
    assert bfa.correlate(table, "x", "y", model="normal", counts="n", exclude=[4]).n == 87
    unchanged = bfa.fit_dag(table, "x -> y", counts="n").counterfactual(4, "x", table["x"][4], on="y")
    assert np.allclose(unchanged, table["y"][4])


def test_a_row_with_no_count_is_left_out_and_told():
    fit = bfa.regress(counted_table().assign(n=[np.nan, *[2] * 29]), "y", ["x"], counts="n")
    assert fit.n == 58
    assert "want of a count: 1 row" in str(fit.rows)


@pytest.mark.parametrize(
    ("count", "said"),
    [(-1, "-1"), (0.5, "fractions"), (np.inf, "inf"), (1e9, "limit"), (0, "no case"), ("a", "numbers")],
)
def test_unusable_counts_are_refused(count, said):
    with pytest.raises(bfa.InputError, match=said):
        bfa.regress(counted_table().assign(n=count), "y", ["x"], counts="n")


def test_the_counts_cannot_also_be_modelled():
    with pytest.raises(bfa.InputError, match="cannot also"):
        bfa.regress(counted_table(), "y", ["n"], counts="n")


def test_failures_give_what_trials_give():
    table = pd.read_csv(SITE / "data" / "UCBadmit.csv")
    with_nobody = pd.concat([table, table[:1].assign(admit=0, reject=0)], ignore_index=True)
    model = {"y": "admit", "predictors": ["dept", "applicant.gender"], "family": "binary"}
    fit = bfa.regress(with_nobody, failures="reject", **model)
    assert np.allclose(fit.draws, bfa.regress(table, trials="applications", **model).draws)
    assert list(fit.data["admit + reject"]) == list(table["applications"])
    compile(fit.script(), "script", "exec")
