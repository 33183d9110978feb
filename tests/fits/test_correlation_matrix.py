import numpy as np
import pandas as pd
import pytest
from scipy import linalg

import bfa_core as bfa
from tests.support import example

MILK = example("milk")
COLUMNS = ["kcal.per.g", "perc.fat", "neocortex.perc"]


def confounded(n, seed, rho=0.4, given=2, nu=np.inf):
    rng = np.random.default_rng(seed)
    held = rng.standard_normal((n, given))
    noise = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], n)
    if np.isfinite(nu):
        noise *= np.sqrt(nu / rng.chisquare(nu, (n, 1)))
    pair = noise + held.sum(axis=1, keepdims=True) * [2, -3]
    return pd.DataFrame(np.c_[pair, held], columns=["x", "y", *map(str, range(given))])


def partial(frame, **options):
    return bfa.correlate_matrix(frame, ["x", "y"], list(frame.columns[2:]), **options).summary().iloc[0]


@pytest.mark.parametrize(("deletion", "sizes"), [("pairwise", [29, 17, 17]), ("listwise", [17, 17, 17])])
def test_a_cell_is_the_pair_fitted_alone(deletion, sizes):
    shares = []
    matrix = bfa.correlate_matrix(
        MILK, COLUMNS, deletion=deletion, progress=lambda share, _: shares.append(share)
    )
    summary = matrix.summary(0.8, "eti")
    assert summary["n"].tolist() == sizes
    assert 2 / 3 <= max(shares) <= 1
    rows = MILK if deletion == "pairwise" else MILK.dropna()
    for cell in summary.itertuples():
        alone = bfa.correlate(rows, cell.x, cell.y).summary(0.8, "eti").loc["rho"]
        assert [cell.median, cell.lower, cell.upper] == pytest.approx(
            list(alone[["median", "lower", "upper"]])
        )


def test_a_pair_that_cannot_be_fitted_stops_no_other():
    frame = MILK.assign(twice=2 * MILK["perc.fat"], same=1)
    summary = bfa.correlate_matrix(frame, ["perc.fat", "twice", "same", "clade", "mass"]).summary()
    assert summary["median"].count() == 2
    for note, cause in zip(summary["note"], ["determines the other", "constant", "holds text"], strict=False):
        assert cause in note


def test_the_normal_partial_is_the_correlation_of_independent_residuals():
    frame = confounded(12, seed=0, given=5)
    # Rotating the five slopes away leaves seven independent rows.
    contrasts = linalg.null_space(np.c_[np.ones(12), frame.iloc[:, 2:]].T).T @ frame[["x", "y"]].to_numpy()
    rows = pd.DataFrame(linalg.helmert(7).T @ contrasts, columns=["x", "y"])
    expected = bfa.correlate(rows, "x", "y", model="normal").draws["rho"].quantile([0.1, 0.5, 0.9])
    cell = bfa.correlate_matrix(frame, ["x", "y"], list("01234"), model="normal").cells["x", "y"]
    assert np.quantile(cell.rho, [0.1, 0.5, 0.9]) == pytest.approx(expected.to_numpy(), abs=0.02)


@pytest.mark.parametrize("nu", [3, np.inf])
@pytest.mark.slow
def test_robust_partial_intervals_cover_the_truth(nu):
    truths = np.random.default_rng(0).uniform(-1, 1, 150)
    cells = [partial(confounded(25, seed, rho, given=4, nu=nu)) for seed, rho in enumerate(truths)]
    assert {cell["model"] for cell in cells} == {"robust"}
    assert np.mean([c["lower"] < rho < c["upper"] for c, rho in zip(cells, truths, strict=True)]) > 0.9


def test_a_wild_row_does_not_move_the_robust_partial():
    frame = confounded(200, seed=1)
    clean = partial(frame)["median"]
    frame.loc[0, ["x", "y"]] = 5000, -9000
    assert partial(frame)["median"] == pytest.approx(clean, abs=0.05)
    assert partial(frame, model="normal")["median"] < -0.9


def test_adjusting_for_a_category_reverses_the_penguins():
    penguins, pair = example("penguins"), ["bill_length_mm", "bill_depth_mm"]
    within = (penguins[pair] - penguins.groupby("species")[pair].transform("mean")).corr().iloc[0, 1]
    assert bfa.correlate_matrix(penguins, pair).summary()["upper"][0] < 0
    assert bfa.correlate_matrix(penguins, pair, "species").summary()["median"][0] == pytest.approx(
        within, abs=0.03
    )


def test_degenerate_adjustments():
    frame = confounded(30, seed=2)
    assert partial(frame.assign(copy=frame["0"], same=3))["median"] == pytest.approx(
        partial(frame)["median"], abs=0.01
    )
    assert "fully determined" in partial(frame.assign(copy=2 * frame["x"]))["note"]
    assert "needs at least 5" in partial(frame[:4])["note"]
    assert "The normal model was used" in partial(frame[:10])["note"]
    assert "Use the normal model" in partial(frame[:10], model="robust")["note"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["mass"]}, "from 2 to 30"),
        ({"columns": ["mass", "nothing"]}, "no column"),
        ({"columns": COLUMNS, "given": ["perc.fat"]}, "both in the matrix"),
        ({"columns": COLUMNS, "deletion": "none"}, "listwise"),
        ({"columns": COLUMNS, "prior": (0, 1)}, "prior"),
    ],
)
def test_a_bad_request_is_refused(options, message):
    with pytest.raises(bfa.InputError, match=message):
        bfa.correlate_matrix(MILK, **options)
