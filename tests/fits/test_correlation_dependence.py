"""Correlations of rows that repeat within units, or follow each other in time. All data are simulated."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from benchmarks import dependent_rows as simulated
from bfa_core.export.document import report_html
from bfa_core.fits.interval import Interval
from bfa_core.models.correlation.model import RhoPrior
from bfa_core.models.times import find_time
from bfa_core.views.correlation.sentences import correlation_sentence
from bfa_core.views.correlation.subject import Correlated, Request
from bfa_core.views.view import Context
from bfa_core.work.dataset import Dataset
from bfa_core.work.setting import Settings
from tests.support import assert_printed, example, run_script


def made(title, seed=0):
    simulate = simulated.UNITS[title][0] if title in simulated.UNITS else simulated.SERIES[title]
    return simulate(np.random.default_rng(seed))


UNITS, WALKS = made("Opposite signs within and between"), made("Random walks with drift").sort_index()


def fit_of(frame, **options):
    return bfa.correlate(frame, "x", "y", **options)


@pytest.mark.parametrize("title", ["20 units x 10 rows", "Each unit has its own slope", "Two typing errors"])
def test_intervals_hold_the_truth_with_units(title):
    assert simulated.rho_coverage(*simulated.UNITS[title], repeats=100)[["rho", "rho_within"]].min() >= 0.9


@pytest.mark.parametrize("title", ["With drift, 60 of 150 years", "AR(0.5)", "Straight trends with noise"])
def test_intervals_hold_the_truth_with_series(title):
    assert simulated.rho_coverage(simulated.SERIES[title], {"rho": 0}, repeats=60)["rho"] >= 0.9


def test_the_headline_gives_units_rows_and_all_three_correlations():
    fit = fit_of(UNITS)
    assert (fit.clusters, fit.time, fit.engine) == (("subject",), None, "importance")
    assert fit.draws["rho_within"].max() < 0 < fit.draws["rho_between"].quantile(0.01)
    sentence = correlation_sentence(fit, Interval())
    assert all(part in sentence for part in ("240 rows from 30 units", "within units", "between units"))


def test_rho_has_the_stated_prior():
    """Weighting the flat prior's draws by the Beta density gives the same posterior."""
    flat, leaning = (fit_of(UNITS, prior=prior).draws["rho"] for prior in ((1, 1), (30, 15)))
    expected = np.average(flat, weights=(1 + flat) ** 29 * (1 - flat) ** 14)
    assert leaning.mean() == pytest.approx(expected, abs=0.1 * leaning.std())
    assert leaning.mean() > flat.mean() + leaning.std()


@pytest.mark.parametrize("frame", [UNITS, WALKS])
def test_rows_can_be_taken_as_independent(frame):
    assert fit_of(frame, clusters=[], time=None).draws.equals(fit_of(frame[["x", "y"]]).draws)


def test_independent_years_keep_their_levels():
    frame = made("Independent years")
    fit = fit_of(frame)
    assert (fit.time, fit.of_changes, fit.notices) == ("year", False, ())
    assert fit.draws.equals(fit_of(frame[["x", "y"]]).draws)


def test_wandering_series_are_correlated_by_their_changes_in_any_order():
    fit = fit_of(WALKS.sample(frac=1, random_state=0))
    assert (fit.of_changes, fit.n, fit.x.name) == (True, 99, "change in x")
    assert fit.classical().r == pytest.approx(WALKS["x"].diff().corr(WALKS["y"].diff()))
    assert "because both rise or fall" in fit.notices[0]
    assert bfa.sequential(fit, [50]).summary()["n"].tolist() == [50, 99]


def test_a_correlation_with_time_itself_needs_independent_errors():
    assert bfa.correlate(made("Straight trends with noise"), "year", "y").draws["rho"].min() > 0
    with pytest.raises(bfa.InputError, match="Use a regression"):
        bfa.correlate(WALKS, "year", "y")


def test_facts_about_units_are_counted_once():
    each = UNITS.drop_duplicates("subject")
    fit = fit_of(each.loc[each.index.repeat(5)].reset_index())
    assert (fit.n, fit.clusters, fit.classical().df) == (30, ("subject",), 28)
    assert fit.draws["rho_between"].equals(fit_of(each).draws["rho"])
    assert fit.draws["rho_within"].isna().all()


def test_what_does_not_vary_has_no_correlation():
    assert "rho_within" not in fit_of(made("x is a fact about the unit")).summary().index
    assert "rho_between" not in fit_of(UNITS.assign(x=np.arange(240) % 8)).summary().index


def test_no_row_is_wild_just_because_there_are_many():
    assert not fit_of(simulated.in_units(np.random.default_rng(0), [20] * 25_000)).notices


def test_wild_rows_are_set_aside_and_named():
    frame = made("Two typing errors")
    models = bfa.both_models(fit_of(frame))
    assert (models.weights == 0).equals(frame["y"] == 99)
    assert "set aside 2 of 200 rows" in models.asked.notices[0]
    assert models.other.clusters == ("subject",)
    assert models.other.draws["rho"].mean() < 0.3 < models.asked.draws["rho"].mean()


@pytest.mark.parametrize("title", ["20 units x 10 rows", "Smooth walks, whose steps are AR(0.7)"])
def test_what_takes_rows_as_independent_gives_way(title):
    fit = fit_of(made(title))
    for ask in (fit.classical, fit.bayes_factor, lambda: bfa.sequential(fit)):
        with pytest.raises(bfa.InputError, match="takes rows as independent"):
            ask()
    sweep = bfa.prior_sensitivity(fit, [(1.01, 1.01)]).summary()
    assert sweep["log_bayes_factor"].isna().all()
    assert np.ptp(sweep["upper"] - sweep["lower"]) < 0.03


def test_groups_are_compared_only_if_their_units_differ():
    apart = bfa.correlate_groups(UNITS.assign(g=UNITS["subject"] % 2), "x", "y", "g")
    assert apart.fits["0"].clusters == ("subject",)
    assert abs(apart.difference(0, 1).mean()) < 3 * apart.difference(0, 1).std()
    with pytest.raises(bfa.InputError, match="same “subject”"):
        bfa.correlate_groups(UNITS.assign(g=UNITS.index % 2), "x", "y", "g").difference(0, 1)


def test_all_groups_use_changes_if_one_must():
    panel = pd.concat([WALKS.assign(g="a"), made("Independent years").assign(g="b")], ignore_index=True)
    assert [fit.of_changes for fit in bfa.correlate_groups(panel, "x", "y", "g").fits.values()] == [True] * 2


@pytest.mark.parametrize("frame", [UNITS, WALKS])
def test_the_matrix_has_the_same_default(frame):
    cell = bfa.correlate_matrix(frame, ["x", "y"]).cells["x", "y"]
    assert np.array_equal(cell.rho, fit_of(frame).draws["rho"])


def test_a_column_that_only_might_be_a_unit_gets_a_notice():
    fit = fit_of(UNITS.rename(columns={"subject": "tank"}))
    assert not fit.clusters
    assert "same “tank” are alike" in fit.notices[0]


def test_of_several_groupings_the_one_that_matters_is_used():
    assert fit_of(UNITS.assign(item=UNITS.index % 8).iloc[:, ::-1]).clusters == ("subject",)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"clusters": ["half"]}, "2 units of “half”"),
        ({"clusters": ["x"]}, "in the analysis already"),
        ({"clusters": ["subject", "half"]}, "list of one column"),
        ({"clusters": None}, "list of one column"),
        ({"clusters": ["nobody"]}, "no column"),
        ({"time": "subject"}, "several rows share a time"),
        ({"clusters": ["subject"], "time": "y"}, "not both"),
    ],
)
def test_what_cannot_tie_the_rows_is_refused(options, words):
    with pytest.raises(bfa.InputError, match=words):
        fit_of(UNITS.assign(half=UNITS.index % 2), **options)


@pytest.mark.parametrize(
    ("name", "values", "is_time"),
    [
        ("Year", range(1990, 2010), True),
        ("week_no", range(20), True),
        ("month", [202301 + 100 * (n // 12) + n % 12 for n in range(20)], True),
        ("when", pd.date_range("2020", periods=20), True),
        ("dateOfBirth", pd.date_range("2020", periods=20), False),
        ("year", [*range(1990, 2000)] * 2, False),
        ("time", [400 + n * n for n in range(20)], False),
        ("time", np.arange(20) * 0.37, False),
        ("years of school", range(20), False),
    ],
)
def test_only_a_plain_time_is_found(name, values, is_time):
    assert find_time(pd.DataFrame({name: values}), "auto") == (name if is_time else None)


def test_a_year_that_repeats_is_no_series():
    assert bfa.correlate(example("penguins"), "bill_length_mm", "body_mass_g").time is None


@pytest.mark.parametrize(
    ("frame", "by", "words"),
    [
        (UNITS, None, "units of subject were taken as independent"),
        (UNITS.assign(g=UNITS.index % 2), "g", "The difference is not given"),
        (WALKS, None, "changes from one year to the next"),
    ],
)
def test_the_report_says_what_was_taken_as_independent(frame, by, words):
    context = Context(Dataset.read("", frame.to_csv(index=False).encode()), Settings(), for_report=True)
    request = Request("x", "y", by, "auto", "auto", RhoPrior(1, 1), (3,), clusters="auto", time="auto")
    fitted = request.run(context)
    subject = Correlated(request, fitted.fits["0"], fitted, ("0", "1")) if by else Correlated(request, fitted)
    assert words in report_html(subject, context)


def assert_agree(ours, theirs):
    ours = ours.loc[:, np.isfinite(ours.iloc[0])].drop(columns="nu", errors="ignore")
    assert ((ours.mean() - theirs[ours.columns].mean()).abs() < 0.1 * ours.std()).all()
    assert ((ours.std() - theirs[ours.columns].std()).abs() < 0.1 * ours.std()).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "title",
    [
        "15 units of 1 to 60 rows",
        "Each unit has its own slope",
        "x is a fact about the unit",
        "Smooth walks, whose steps are AR(0.7)",
    ],
)
def test_the_fast_engine_agrees_with_pymc(title):
    assert_agree(*(fit_of(made(title), prior=(3, 2), engine=one).draws for one in ("auto", "nuts")))


@pytest.mark.slow
def test_the_script_gives_the_same_answer(tmp_path):
    fit = fit_of(made("Two typing errors").rename(columns={"subject": 'a"\nb'}), clusters=['a"\nb'])
    draws, printed = run_script(fit, tmp_path)
    assert_agree(fit.draws, draws)
    assert_printed(printed[0], fit.draws["rho"], Interval())
