"""Whatever the table, names or DAG, each public function ends in a finite result or an InputError.

pytest's settings make a RuntimeWarning an error.
"""

import ast
from collections import Counter
from contextlib import suppress
from dataclasses import astuple
from decimal import Decimal
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bfa_core as bfa
from bfa_core.inference.posterior import COMPILING
from bfa_core.intake import prepare
from tests.support import DAG_PIECES, HARD_NAMES, MAKERS

TEXT_NAMES = [*HARD_NAMES, "", " ", "1", "nan", "chain", "alpha", "x", "y", "a=b", "a, b", "'''", "km∕h"]
NAMES = [*TEXT_NAMES, 0, 1, 2.5, ("a", "b"), pd.Timestamp("2020-01-01")]
LEVELS = [*TEXT_NAMES, 0, 1, 2.5, True]
NUMBERS = [
    *[MAKERS[0]] * 8,
    *MAKERS[1:5],
    *MAKERS[6:],
    lambda rng, n: rng.normal(size=n) * 10.0 ** rng.choice([-320, -160, -99, -30, 30, 99, 160, 307]),
    lambda rng, n: rng.normal(size=n) + 10.0 ** rng.choice([4, 9, 15]),
    lambda rng, n: rng.integers(5, size=n) + 10 ** rng.choice([9, 15, 18]),
    lambda rng, n: np.append(rng.normal(size=n), rng.choice([np.inf, 1e9, 1e99, -1e308]))[1:],
    lambda rng, n: np.exp(rng.normal(size=n) * rng.choice([1, 10, 60])),
    lambda rng, n: np.arange(n) + rng.normal(size=n) * 10.0 ** -rng.integers(16),
    lambda rng, n: rng.poisson(10.0 ** rng.integers(-1, 13), n),
    lambda rng, n: rng.integers(1, 6, n),
]
NUMBER_TYPES = ["Float64", "Int64", "UInt8", "float32", "double[pyarrow]", "int64[pyarrow]", "Sparse", object]
LABEL_TYPES = [object, "category", "str", "string[python]", "large_string[pyarrow]"]
INDEXES = [
    *[pd.RangeIndex] * 3,
    lambda n: pd.Index(np.arange(n)[::-1] * 3),
    lambda n: pd.Index(np.arange(n) // 2),
    lambda n: pd.Index([f"r{i}" for i in range(n)]),
    lambda n: pd.Index([i or None for i in range(n)], dtype="Int64"),
    lambda n: pd.date_range("2020", periods=n),
    lambda n: pd.MultiIndex.from_arrays([np.arange(n) // 3, np.arange(n) % 3]),
]
ODD_VALUES = [0, -1, 1e-300, 1e90, 1e300, 10**400, np.nan, np.inf, None, pd.NA, "text", [], [1, 2, 3], {}]


class NeedsPymc(Exception):
    pass


def examples(count, answered):
    """Run a check on many seeds. It returns something true if a fast engine gave an answer.

    Refusing everything, or leaving it to NUTS, would pass every other assertion here.
    """

    def decorate(check):
        def test():
            ends = Counter()
            for seed in range(count):
                try:
                    ends["answered" if check(np.random.default_rng(seed)) else "refused"] += 1
                except NeedsPymc:
                    ends["needs PyMC"] += 1
                except Exception as error:
                    error.add_note(f"The seed was {seed}.")
                    raise
            assert ends["answered"] >= answered * count and ends["needs PyMC"] <= 0.1 * count, ends

        return pytest.mark.slow(test) if count >= 200 else test

    return decorate


def pick(rng, options):
    return options[rng.integers(len(options))]


def some(rng, options, count):
    return [options[i] for i in rng.permutation(len(options))[:count]]


def rarely(rng, usual, odd):
    return pick(rng, odd) if rng.random() < 0.1 else usual


def number_column(rng, n):
    values = pd.Series(pick(rng, NUMBERS)(rng, n))
    if rng.random() < 0.3:
        with suppress(TypeError, ValueError, OverflowError), np.errstate(all="ignore"):
            return values.astype(pick(rng, NUMBER_TYPES))
    return values


def label_column(rng, n):
    levels = some(rng, LEVELS, pick(rng, [1, 2, 2, 2, 3, 3, 6]))
    values = pd.Series([pick(rng, levels) for _ in range(n)], dtype=object)
    values = values.mask(rng.random(n) < pick(rng, [0, 0, 0.2])).astype(pick(rng, LABEL_TYPES[:4]))
    if values.dtype == "category":
        return values.cat.add_categories("unused")
    return values if values.dtype == object else values.astype(pick(rng, LABEL_TYPES[2:]))


def other_column(rng, n):
    codes = pd.Series(rng.integers(3, size=n))
    dates, gaps = pd.to_datetime(codes, unit="D"), rng.random(n) < 0.1
    yes = [codes > 0, *((codes > 0).astype(kind).mask(gaps) for kind in ("boolean", "bool[pyarrow]", object))]
    times = [dates.mask(gaps), dates.dt.date, dates.dt.to_period("D"), dates - dates.min()]
    objects = [codes.map(make) for make in (Decimal, lambda code: [code], lambda code: 10**400 * code)]
    return pick(
        rng,
        [
            *yes,
            *yes,
            *times,
            *objects,
            dates.astype("timestamp[s][pyarrow]"),
            pd.Series(pd.cut(codes, [-1, 0, 1, 2, 3])),
            pd.Series(pd.Categorical(codes.map([1, "1", 2].__getitem__))),
            pd.Series([None] * n),
            codes + 1j,
            pd.Series(pd.arrays.ArrowExtensionArray(pa.array(np.where(gaps, np.nan, rng.normal(size=n))))),
        ],
    )


def table(rng, numbers, others, names=NAMES):
    """Some columns that mostly hold numbers, then some of any kind."""
    n = pick(rng, [0, 1, 3, 4, 5, 8, 12, 12, 30, 30, 30, 60, 60])
    makers = [rarely(rng, number_column, [label_column, other_column]) for _ in range(numbers)]
    makers += [pick(rng, [number_column, label_column, label_column, other_column]) for _ in range(others)]
    frame = pd.concat([make(rng, n) for make in makers], axis=1).set_axis(pick(rng, INDEXES)(n))
    chosen = some(rng, rarely(rng, names, [range(5)]), len(makers))
    chosen[-1] = chosen[0] if rng.random() < 0.03 else chosen[-1]
    return frame.set_axis(pd.Index(chosen, tupleize_cols=False), axis=1), chosen


def without_pymc(share, doing):
    """Compiling takes seconds, so a table that needs it is only counted."""
    if doing == COMPILING:
        raise NeedsPymc


def attempt(function, *args, **options):
    try:
        return function(*args, **options)
    except bfa.InputError:
        return None


def finite(function, *args, **options):
    if (result := attempt(function, *args, **options)) is not None:
        assert np.isfinite(np.asarray(result, dtype=float)).all()


def finite_or_explained(summary):
    assert np.isfinite(summary[summary["note"] == ""].select_dtypes("number")).all(axis=None)
    assert not np.isinf(summary.select_dtypes("number")).any(axis=None)


def check_fit(rng, fit):
    finite(fit.summary, pick(rng, [0.5, 0.95, 0.999]), pick(rng, ["hdi", "eti"]))
    assert all(isinstance(text, str) for text in (repr(fit), str(fit.rows), *fit.notices))
    if (data := attempt(lambda: fit.data)) is not None:
        assert len(data) == fit.n
    if script := attempt(fit.script):
        assert not {"nan", "inf"} & {n.id for n in ast.walk(ast.parse(script)) if isinstance(n, ast.Name)}
    if tree := attempt(fit.to_arviz):
        assert len(tree.posterior.data_vars) == len(fit.summary())


def correlation_options(rng):
    return {
        "prior": rarely(
            rng, (1, 1), [(0.1, 0.1), (10_000, 0.1), (10_000, 10_000), (np.nan, 1), (10**400, 1)]
        ),
        "model": pick(rng, ["auto", "auto", "robust", "normal"]),
        "progress": without_pymc,
    }


def row_label(rng, frame):
    return rarely(rng, pick(rng, list(frame.index) or [0]), [*ODD_VALUES, (0, 1), "2020"])


@examples(60, answered=0.35)
def test_a_correlation_and_its_views(rng):
    frame, (x, y) = table(rng, 2, 0)
    exclude = [row_label(rng, frame) for _ in range(pick(rng, [0, 0, 1]))]
    engine = rarely(rng, "auto", ["quadratic"])
    if not (
        fit := attempt(bfa.correlate, frame, x, y, engine=engine, exclude=exclude, **correlation_options(rng))
    ):
        return False
    check_fit(rng, fit)
    assert fit.draws["rho"].between(-1, 1).all()
    side, pearson = pick(rng, ["two-sided", "positive", "negative"]), fit.classical()
    assert np.isfinite([pearson.r, pearson.p, *(pearson.interval or ())]).all()
    finite(fit.probability_within, -0.1, rarely(rng, 0.1, ODD_VALUES))
    finite(fit.log_bayes_factor, side)
    finite(lambda: fit.bayes_factor(side).error)
    both = bfa.both_models(fit, without_pymc)
    finite(lambda: both.weights)
    for one in both.fits.values():
        finite(one.summary)
    for sweep in (
        attempt(bfa.prior_sensitivity, fit, [correlation_options(rng)["prior"]], side),
        attempt(bfa.sequential, fit, [pick(rng, [3, 5, 10])], side),
    ):
        if sweep:
            finite_or_explained(sweep.summary())
    return True


@examples(60, answered=0.25)
def test_correlations_in_groups(rng):
    frame, names = table(rng, 2, 1)
    exclude = [row_label(rng, frame) for _ in range(pick(rng, [0, 0, 1]))]
    if groups := attempt(bfa.correlate_groups, frame, *names, exclude=exclude, **correlation_options(rng)):
        finite(groups.difference, pick(rng, list(groups.fits)), pick(rng, [*groups.fits, None]))
        for fit in groups.fits.values():
            finite(fit.summary)
    return groups


@examples(25, answered=0.5)
def test_a_matrix(rng):
    frame, names = table(rng, 3, rng.integers(3))
    deletion, options = pick(rng, ["pairwise", "listwise"]), correlation_options(rng)
    if not names[3:]:
        # A matrix does not report that it is compiling, but a pair by itself does.
        for x, y in combinations(names, 2):
            attempt(bfa.correlate, frame.dropna() if deletion == "listwise" else frame, x, y, **options)
    if matrix := attempt(bfa.correlate_matrix, frame, names[:3], names[3:], deletion, **options):
        finite_or_explained(matrix.summary())
    return matrix and any(cell.rho is not None for cell in matrix.cells.values())


def priors(rng):
    def size():
        return rarely(rng, pick(rng, [1e-6, 0.1, 1, 1, 50, 1e6]), ODD_VALUES)

    own = rng.random() < 0.5
    makers = [
        lambda: bfa.Priors("textbook", alpha_sd=size(), beta_sd=size()),
        lambda: {pick(rng, ["alpha", "beta"]): bfa.Normal(size(), size(), own_units=own)},
        lambda: {"sigma": bfa.Exponential(size(), own_units=own)},
        lambda: {"sigma": bfa.Uniform(pick(rng, [0, size()]), size(), own_units=own)},
    ]
    return attempt(pick(rng, makers)) or "weak" if rng.random() < 0.3 else pick(rng, ["weak", "textbook"])


def regression_options(rng, names):
    return {
        "priors": priors(rng),
        "standardize": rng.random() < 0.7,
        "engine": rarely(rng, "auto", ["quadratic"]),
        "categorical": rarely(rng, [], [names[-1:]]),
        "spread": rarely(rng, "auto", ["shared", "groups"]),
        "progress": without_pymc,
    }


def family_for(rng, values):
    """Mostly one that may suit the column, so that few examples end in the first check."""
    texts = set(map(str, values.dropna()))
    suitable = ["normal", "normal", "robust"] + ["count"] * 4 * all(map(str.isdigit, texts))
    return rarely(rng, "binary" if len(texts) == 2 else pick(rng, suitable), ["binary", "count"])


def value_of(rng, fit_data, name):
    return rarely(rng, pick(rng, fit_data[name].tolist()), ODD_VALUES)


@examples(200, answered=0.25)
def test_a_regression_and_its_answers(rng):
    frame, (y, size, *predictors) = table(rng, 2, rng.integers(4))
    family, options = family_for(rng, frame.iloc[:, 0]), regression_options(rng, predictors)
    if family in ("binary", "count") and rng.random() < 0.4:
        family, argument = pick(rng, [("binary", "trials"), ("count", "exposure")])
        options[argument] = size
        if rng.random() < 0.7:
            frame.isetitem(1, rng.integers(5, 30, len(frame)))
    elif rng.random() < 0.6:
        predictors.append(size)
    pairs = [pair for pair in combinations(predictors, 2) if rng.random() < 0.3] or "auto"
    if not (fit := attempt(bfa.regress, frame, y, predictors, family, interactions=pairs, **options)):
        return False
    check_fit(rng, fit)
    if (evidence := attempt(fit.evidence)) is not None:
        assert not np.isinf(evidence["log_bf"]).any()
    if design := attempt(bfa.factorial, fit):
        finite(design.cell_means)
        assert all(np.isfinite(one.draws).all() for one in design.simple_effects)
    finite(fit.summary, scale="own")
    finite(fit.r_squared)
    finite(lambda: fit.results_table().select_dtypes("number").fillna(0))
    data = fit.data
    at = {name: value_of(rng, data, name) for name in predictors if rng.random() < 0.5}
    finite(fit.mean_at, at)
    finite(fit.individuals_at, at)
    for name in predictors:
        finite(fit.slope, name, at)
        finite(fit.level_means, name, at)
        finite(fit.contrast, name, value_of(rng, data, name), [value_of(rng, data, name)], at)
    return True


@examples(60, answered=0.35)
def test_a_comparison(rng):
    frame, (y, *predictors) = table(rng, 2, 1)
    models, family = [[], predictors[:1], bfa.Formula.of(predictors)], family_for(rng, frame.iloc[:, 0])
    if compared := attempt(
        bfa.compare, frame, y, models, family=family, **regression_options(rng, predictors)
    ):
        scores = compared.table()
        assert len(scores) == len(compared.fits)
        # An infinite k is how a row that cannot be checked is counted as unreliable.
        assert np.isfinite(scores.drop(columns="max_pareto_k")).all(axis=None)
    return compared


def diagram(rng, names):
    """A Dag or its text, which is sometimes mistyped."""
    nodes = [*map(str, some(rng, names, len(names))), *rarely(rng, [], [["hidden"]])]
    pairs = list(combinations(some(rng, nodes, len(nodes)), 2))
    arrows, confounded = ([pair for pair in pairs if rng.random() < share] for share in (0.6, 0.08))
    if not (dag := attempt(bfa.Dag, nodes, arrows, confounded, {"hidden"} & set(nodes))):
        return ""
    text = dag.to_text()
    place = rng.integers(len(text))
    return rarely(rng, pick(rng, [dag, text]), [text[:place] + pick(rng, DAG_PIECES) + text[place:]])


@examples(200, answered=0.2)
def test_a_dag_and_its_what_ifs(rng):
    frame, names = table(rng, 2, rng.integers(3))
    families = {str(names[0]): family_for(rng, frame.iloc[:, 0])} if rng.random() < 0.4 else None
    if families and rng.random() < 0.3:
        frame.isetitem(1, rng.integers(5, 30, len(frame)))
        families = {str(names[0]): bfa.OutcomeChoice(pick(rng, ["binary", "count"]), size=names[1])}
    options = regression_options(rng, names)
    if not (fit := attempt(bfa.fit_dag, frame, diagram(rng, names), families=families, **options)):
        return False
    check_fit(rng, fit)
    data = frame.loc[:, ~frame.columns.map(str).duplicated()].rename(columns=str).dropna()
    if data.empty or len(fit.dag.observed) < 2:
        return False
    x, on, *rest = some(rng, fit.dag.observed, 3)
    a, b = value_of(rng, data, x), value_of(rng, data, x)
    hold = {name: value_of(rng, data, name) for name in rest if rng.random() < 0.3}
    finite(fit.effect, x, a, b, on, hold)
    finite(fit.direct_effect, x, a, b, on, hold)
    finite(fit.ratio, x, a, b, on, hold)
    finite(lambda: [0, *(one.sum() for one in fit.path_effects(x, a, b, on, hold).values())])
    finite(lambda: fit.hidden_confounder(x, a, b, on, hold).share_to_remove)
    attempt(lambda: fit.overlap(x, a, b, on, hold).balance)
    finite(fit.counterfactual, row_label(rng, frame), x, b, on, hold)
    finite(lambda: np.vstack(astuple(fit.curve(x, [a, b], on, hold))))
    attempt(fit.script, question=bfa.Question(x, a, b, on, hold), interval=bfa.Interval(0.5))
    return attempt(fit.effect, x, a, b, on, hold) is not None


@examples(80, answered=0.3)
def test_the_implications_of_a_dag(rng):
    frame, names = table(rng, 2, rng.integers(1, 3))
    if checked := attempt(bfa.check_implications, frame, diagram(rng, names), progress=without_pymc):
        for test in checked.tests:
            assert test.reason or (np.abs(test.strength) <= 1).all()
    return checked


@examples(30, answered=0.9)
def test_a_table_that_pandas_wrote(rng):
    text = table(rng, 1, 3)[0].to_csv(sep=pick(rng, ",;\t"), index=rng.random() < 0.5)
    if read := attempt(bfa.read_table, text.encode()):
        assert not np.isinf(read.frame.select_dtypes("number")).any(axis=None)
    return read


@examples(40, answered=0.3)
def test_stacking_columns(rng):
    frame, names = table(rng, 3, 1)
    step = attempt(bfa.long_step_for, frame, some(rng, names, 2))
    if prepared := step and attempt(prepare, frame, [step]):
        assert len(prepared.frame) == len(frame) * len(step.columns)
    return prepared


@examples(80, answered=0.2)
def test_scoring_items(rng):
    frame, names = table(rng, 3, 1)
    attempt(bfa.number_items, frame, some(rng, names, 2), rarely(rng, {"x": 1, "y": 2}, ODD_VALUES))
    options = {"least": rarely(rng, 2, ODD_VALUES), "ends": rarely(rng, None, ODD_VALUES)}
    if found := attempt(bfa.score, frame, names[:3], names[:1], **options):
        finite(found.scores.dropna)
        if found.reliability:
            finite(found.reliability.summary)
    return found


@examples(60, answered=0.3)
def test_grouped_regression(rng):
    frame, (y, *predictors) = table(rng, 2, 1)
    family, rows = family_for(rng, frame.iloc[:, 0]), np.arange(len(frame))
    frame["subject"] = pick(rng, [rows // 2, rows // 5, rows % 3, rng.integers(8, size=len(rows))])
    clusters = bfa.Clusters(pick(rng, ["auto", ["subject"]]), between=pick(rng, ["auto", predictors]))
    options = {"clusters": clusters, **regression_options(rng, predictors)}
    if fit := attempt(bfa.regress, frame, y, predictors, family, **options):
        check_fit(rng, fit)
        finite(fit.r_squared)
        finite(fit.mean_at, {})
        finite(lambda: fit.results_table().select_dtypes("number").fillna(0))
        if units := attempt(fit.units, "subject"):
            finite(units.means)
            finite(lambda: units.share)
    return fit


@examples(100, answered=0.5)
def test_describing(rng):
    frame, (n, a, _) = table(rng, 1, 2)
    found = attempt(bfa.describe, frame, pick(rng, [None, a]), counts=pick(rng, [None, None, None, n]))
    if found is None:
        return False
    known = found[(found["n"] > 0) & found["level"].isna() & found["kind"].isin(["number", "code", "date"])]
    ranked = known[["min", "q1", "median", "q3", "max"]].to_numpy()
    assert np.isfinite([*known["mean"], *ranked.flat]).all() and (ranked[:, 1:] >= ranked[:, :-1]).all()
    return True


@examples(60, answered=0.3)
def test_one_category_against_another(rng):
    frame, (n, a, b) = table(rng, 1, 2)
    if fit := attempt(bfa.crosstab, frame, a, b, pick(rng, [None, None, n])):
        assert 0 <= fit.cramers_v().min() <= fit.cramers_v().max() <= 1
        assert np.isfinite([fit.log_bayes_factor(), fit.classical().p, *fit.cells()["residual"]]).all()
        compile(fit.script(), "script", "exec")
    return fit


@pytest.mark.slow
@pytest.mark.thorough
@examples(30, answered=0.2)
def test_imputed_regression(rng):
    frame, (y, *predictors) = table(rng, 2, 1)
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    if fit := attempt(
        bfa.regress, frame, y, predictors, missing="impute", spread="shared", progress=without_pymc
    ):
        check_fit(rng, fit)
    return fit


def test_every_public_name_is_tried():
    source = ast.parse(Path(__file__).read_text(encoding="utf-8"))
    used = [node for node in ast.walk(source) if isinstance(node, ast.Attribute)]
    assert set(bfa.__all__) <= {node.attr for node in used if ast.unparse(node.value) == "bfa"}
