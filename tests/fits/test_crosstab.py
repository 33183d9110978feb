"""Reference values are R's: chisq.test, BayesFactor's contingencyTableBF and survey's svychisq."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from benchmarks.tables import measure
from tests.support import ROOT

DATA = ROOT / "tests" / "reference" / "data"
HAIR, TITANIC = pd.read_csv(DATA / "HairEyeColor.csv"), pd.read_csv(ROOT / "data" / "Titanic.csv")


def counted(cells):
    rows, columns = np.indices(np.shape(cells))
    return pd.DataFrame({"a": rows.ravel(), "b": columns.ravel(), "Freq": np.ravel(cells)})


@pytest.mark.parametrize(
    ("frame", "a", "b", "log_factors", "chi_squared"),
    [
        (HAIR, "Hair", "Eye", [57.50777699, 56.81942814, 56.78228657], 138.28984163),
        (TITANIC, "Sex", "Survived", [214.2548341, 214.2467890, 213.9833990], 456.8741563),
        (counted([[3, 4, 6], [1, 2, 0]]), "a", "b", [0.1764564373, 0.3074846997, -0.434452645], 2.3247863248),
    ],
)
def test_the_factors_and_the_test_match_r(frame, a, b, log_factors, chi_squared):
    fit = bfa.crosstab(frame, a, b, counts="Freq")
    assert [fit.log_bayes_factor(one) for one in ("total", "rows", "columns")] == pytest.approx(log_factors)
    assert fit.classical().statistic == pytest.approx(chi_squared)


def test_the_cells_that_stand_out():
    cells = bfa.crosstab(HAIR, "Hair", "Eye", counts="Freq").cells()
    assert cells["residual"]["Blond", "Blue"] == pytest.approx(9.9675501)
    assert cells["stands_out"]["Black", "Brown"]
    assert not cells["stands_out"]["Red", "Green"]  # 2.6 SDs is not much among 16 cells
    assert not bfa.crosstab(counted([[500, 500, 0], [9, 9, 1]]), "a", "b", "Freq").cells()["stands_out"].any()


def test_a_two_by_two_table():
    fit = bfa.crosstab(TITANIC, "Survived", "Sex", counts="Freq")
    assert fit.n == 2201
    assert fit.percentages("columns").loc["Yes", "Female"] == pytest.approx(100 * 344 / 470)
    assert 1 / np.median(fit.odds_ratio()) == pytest.approx(10.15, rel=0.01)
    assert np.median(fit.cramers_v()) == pytest.approx((456.874 / 2201) ** 0.5, abs=0.003)


def test_an_even_table_is_no_proof_and_a_huge_one_no_burden():
    lower, upper = bfa.Interval().of(bfa.crosstab(counted([[5, 5], [5, 5]]), "a", "b", "Freq").cramers_v())
    assert (lower, upper > 0.3) == (0, True)
    huge = bfa.crosstab(counted([[3e12, 1e12], [1e12, 3e12]]), "a", "b", "Freq")
    assert huge.cramers_v() == pytest.approx(0.5, abs=1e-4)
    assert huge.cells()["stands_out"].all()


def test_repeated_rows_are_corrected_as_the_survey_package_does():
    fit = bfa.crosstab(pd.read_csv(DATA / "VerbAgg.csv"), "Gender", "r2", clusters=["id"])
    assert fit.classical().p == pytest.approx(0.1072, rel=0.05)


def test_copying_each_units_row_adds_no_evidence():
    people = counted([[30, 20], [20, 30]]).pipe(lambda one: one.loc[one.index.repeat(one["Freq"])])
    once = bfa.crosstab(people, "a", "b")
    often = bfa.crosstab(pd.concat([people.assign(subject=range(100))] * 8), "a", "b")
    assert often.clusters == ("subject",)
    assert often.log_bayes_factor() == pytest.approx(once.log_bayes_factor(), abs=0.15)
    assert often.cramers_v().std() == pytest.approx(once.cramers_v().std(), rel=0.1)


@pytest.mark.parametrize(("design", "weight"), [("3 x 4, n = 200", 0), ("20 units in two arms", 0.4)])
def test_intervals_hold_the_true_strength(design, weight):
    assert measure(design, weight, runs=40)[1] >= 0.85


def test_the_script_gives_the_same_answer(capsys):
    fit = bfa.crosstab(TITANIC, "Sex", "Survived", counts="Freq")
    exec(fit.script(), {"__name__": "__main__"})
    printed = capsys.readouterr().out
    assert f"Cramer's V: {np.median(fit.cramers_v()):.8g}" in printed
    assert "214.25483" in printed
