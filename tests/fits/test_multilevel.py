"""Regressions on grouped rows: the default model, its answers and its refusals. `grouped` is simulated."""

import re
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import bfa_core as bfa
from benchmarks import multilevel_calibration as simulated
from bfa_core.fits.regression.contrasts import contrast
from bfa_core.inference import choose
from bfa_core.inference.latent import problem
from bfa_core.inference.posterior import CheckFailed
from tests.support import ROOT, reference

PEERS = reference("multilevel")


def data(name):
    return pd.read_csv(ROOT / "tests" / "reference" / "data" / f"{name}.csv")


def grouped(units=20, each=10, seed=0, slope_sd=0.5):
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(units), each)
    x, arm = rng.normal(3, 2, len(unit)), unit % 2
    eta = rng.normal(size=units)[unit] + rng.normal(0.5, slope_sd, units)[unit] * (x - 3) / 2
    columns = {"subject": unit + 1, "x": x, "arm": np.array(["a", "b"])[arm]}
    outcomes = {
        "y": 10 + 3 * (eta + rng.normal(size=len(x))),
        "yes": 1 * (rng.random(len(x)) < expit(eta - 1)),
    }
    return pd.DataFrame(
        columns | outcomes | {"count": rng.poisson(np.exp(eta / 2) * rng.gamma(4, 0.5, len(x)))}
    )


@cache
def sleep():
    return bfa.regress(data("sleepstudy"), "Reaction", ["Days"])


def assert_agrees(name, values):
    for key, draws in values.items():
        mean, sd = PEERS[name]["values"][key]
        assert draws.mean() == pytest.approx(mean, abs=0.3 * sd), key
        assert draws.std() == pytest.approx(sd, rel=0.25), key


def assert_is_near(name, values):
    """A variance component follows its prior more than a slope does."""
    for key, draws in values.items():
        mean, sd = PEERS[name]["values"][key]
        assert draws.mean() == pytest.approx(mean, abs=0.5 * sd), key


def test_sleepstudy():
    fit = sleep()
    assert (fit.clusters, fit.units("Subject").slopes, fit.engine) == (("Subject",), ["Days"], "importance")
    assert_agrees("sleepstudy", {"slope of Days": fit.slope("Days"), "sigma": fit.own_draws["sigma"]})
    assert_is_near("sleepstudy", {"SD of that slope": fit.own_draws["sd[Days | Subject]"]})


def test_orthodont():
    fit = bfa.regress(data("Orthodont"), "distance", ["age", "Sex"], interactions=[("age", "Sex")])
    gap = fit.slope("age", {"Sex": "Female"}) - fit.slope("age", {"Sex": "Male"})
    at_eleven = fit.contrast("Sex", "Female", "Male", {"age": 11})
    assert_agrees("Orthodont", {"Female - Male at age 11": at_eleven, "slope of age, Female - Male": gap})


def test_penicillin():
    fit = bfa.regress(data("Penicillin"), "diameter", [], clusters=["plate", "sample"])
    assert_agrees("Penicillin", {"SD of plate": fit.cluster_sd("plate"), "sigma": fit.own_draws["sigma"]})
    mean, sd = PEERS["Penicillin"]["values"]["mean"]
    assert fit.mean_at({}).mean() == pytest.approx(mean, abs=0.3 * sd)
    # The mean rests on six samples, and rstanarm's prior makes its interval narrower than their t interval.
    by_sample = data("Penicillin").groupby("sample")["diameter"].mean()
    assert fit.mean_at({}).std() == pytest.approx(by_sample.sem() * stats.t(5).std(), rel=0.15)


@pytest.mark.slow
def test_grouseticks():
    options = {"categorical": ["YEAR"], "clusters": ["LOCATION", "BROOD"]}
    fit = bfa.regress(data("grouseticks"), "TICKS", ["HEIGHT", "YEAR"], "count", **options)
    assert_agrees(
        "grouseticks", {"slope of HEIGHT": fit.slope("HEIGHT"), "SD of BROOD": fit.cluster_sd("BROOD")}
    )


@pytest.mark.slow
def test_toenail():
    fit = bfa.regress(data("toenail"), "outcome", ["treatment", "month"], "binary", curves=[])
    slopes = {f"slope of {name}": fit.slope(name) for name in fit.predictors}
    assert_agrees("toenail", slopes | {"SD of ID": fit.cluster_sd("ID")})


@pytest.mark.slow
def test_verbagg():
    fit = bfa.regress(
        data("VerbAgg"), "r2", ["Anger", "Gender", "situ"], "binary", clusters=bfa.Clusters(slopes=[])
    )
    odds = contrast(fit, "situ", ["self"], ["other"]).log_ratio
    sds = {f"SD of {name}": fit.cluster_sd(name) for name in ("id", "item")}
    assert_agrees("VerbAgg", {"slope of Anger": fit.slope("Anger"), "log odds, self - other": odds} | sds)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("y", "family", "options"),
    [
        ("y", "normal", {"clusters": ["subject", "item"]}),
        ("y", "normal", {"spread": "groups", "standardize": False}),
        ("y", "robust", {}),
        ("yes", "binary", {}),
        ("count", "count", {"clusters": ["subject", "school"]}),
    ],
)
def test_the_fast_engines_agree_with_pymc(y, family, options):
    frame = grouped(each=12).assign(item=lambda f: f.index % 6, school=lambda f: f.subject % 5)
    options = {"clusters": ["subject"]} | options
    fast, slow = (
        bfa.regress(frame, y, ["x", "arm"], family, engine=one, **options) for one in ("auto", "nuts")
    )
    assert fast.engine != "nuts"
    ours, theirs = fast.summary(), slow.summary()
    if "school" in options["clusters"]:
        # With five schools an SD has a long tail, which one run of NUTS measures only to about a tenth.
        again = bfa.regress(frame, y, ["x", "arm"], family, engine="nuts", seed=1, **options)
        theirs = (theirs + again.summary()) / 2
    assert ((ours["mean"] - theirs["mean"]) / theirs["sd"]).abs().max() < 0.1
    np.testing.assert_allclose(ours["sd"], theirs["sd"], rtol=0.12)
    known = {name: [1, 2] for name in options["clusters"] if name != "item"}
    ours, theirs = (one.mean_at({**known, "x": 5}) for one in (fast, slow))
    assert np.abs((ours.mean(axis=0) - theirs.mean(axis=0)) / theirs.std(axis=0)).max() < 0.2


@pytest.mark.slow
def test_a_failed_check_hands_over_to_pymc(monkeypatch):
    def fail(*_):
        raise CheckFailed("its chains did not mix")

    monkeypatch.setattr(choose, "latent_draws", fail)
    fit = bfa.regress(data("sleepstudy"), "Reaction", ["Days"])
    assert (fit.engine, fit.diagnostics.fallback_reason) == ("nuts", "its chains did not mix")
    assert_agrees("sleepstudy", {"slope of Days": fit.slope("Days")})


@pytest.mark.parametrize(("family", "levels"), [("binary", 0), ("robust", 45)])
def test_over_forty_parameters_need_no_pymc(family, levels):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 1 if levels else 42))).add_prefix("x")
    frame = frame.assign(g=[f"level {i % levels}" for i in frame.index]) if levels else frame
    names, eta = list(frame), 0.5 * frame["x0"]
    frame["y"] = eta + rng.standard_t(4, 1000) if levels else 1 * (rng.random(1000) < expit(eta))
    fit = bfa.regress(frame, "y", names, family)
    assert fit.engine == "chains"
    assert fit.slope("x0").mean() == pytest.approx(0.5, abs=3 * fit.slope("x0").std())


@pytest.mark.parametrize(
    "title",
    [
        "Two arms, 20 units of 10 rows",
        "Treated within 20 units, with an effect of SD 0.8",
        pytest.param("Two arms, 6 units", marks=pytest.mark.slow),
        pytest.param("A unit's level raises both x and y", marks=pytest.mark.slow),
    ],
)
def test_intervals_cover_the_truth(title):
    assert simulated.coverage(title, repeats=60) >= 0.9


@pytest.mark.parametrize(
    "title", ["Normal, varying slopes", pytest.param("Yes/no, small units", marks=pytest.mark.slow)]
)
def test_the_truths_rank_among_the_draws_is_uniform(title):
    for name, ranks in simulated.ranks(title, repeats=60).items():
        assert stats.kstest(ranks, "uniform").pvalue > 0.005, name


# The default model


def test_two_rows_each_give_the_paired_t_interval():
    rng = np.random.default_rng(0)
    before = rng.normal(140, 15, 25)
    after = before + rng.normal(-3, 4, 25)
    frame = pd.DataFrame(
        {"id": [*range(25)] * 2, "when": ["before"] * 25 + ["after"] * 25, "bp": [*before, *after]}
    )
    fit = bfa.regress(frame, "bp", ["when"])
    assert fit.units("id").slopes == []
    ends = np.quantile(fit.contrast("when", "after", "before"), [0.025, 0.975])
    np.testing.assert_allclose(ends, stats.ttest_rel(after, before).confidence_interval(), atol=0.2)


@pytest.mark.parametrize(
    ("y", "each", "predictors", "options", "slopes"),
    [
        ("y", 8, ["x", "arm"], {}, ["x"]),
        ("y", 8, ["two", "x"], {"interactions": [("two", "x")]}, ["two", "x", "two × x"]),
        ("y", 8, ["four"], {}, ["four"]),
        ("y", 4, ["four"], {}, []),
        ("y", 2, ["x"], {}, []),
        ("yes", 5, ["x"], {"family": "binary"}, []),
        ("y", 8, ["x", "two"], {"clusters": bfa.Clusters(slopes=["two"])}, ["two"]),
        ("y", 8, ["x"], {"clusters": ["subject"], "priors": "textbook"}, []),
    ],
)
def test_a_slope_varies_where_the_design_supports_it(y, each, predictors, options, slopes):
    frame = grouped(each=each).assign(
        two=lambda f: f.index % 2 == 0, four=lambda f: (f.index % 4).astype(str)
    )
    assert bfa.regress(frame, y, predictors, **options).units("subject").slopes == slopes


def test_slopes_within_and_between_units_are_told_apart():
    rng, unit = np.random.default_rng(0), np.repeat(np.arange(40), 8)
    level = rng.normal(size=40)[unit]
    frame = pd.DataFrame({"subject": unit, "x": 50 + 5 * (level + rng.normal(size=320))})
    mean = frame.groupby("subject")["x"].transform("mean")
    frame["y"] = -1 * (frame.x - mean) + 2 * mean + rng.normal(0, 3, 40)[unit] + rng.normal(0, 3, 320)
    fit = bfa.regress(frame, "y", ["x"])
    for draws, truth in ((fit.slope("x"), -1), (fit.between_slope("x"), 2)):
        assert draws.mean() == pytest.approx(truth, abs=min(0.3, 3 * draws.std()))
    row = frame.iloc[[3]]
    assert fit.mean_at(row[["subject", "x"]]).mean() == pytest.approx(fit.fitted[3], abs=0.2)
    assert bfa.fit_dag(frame, "x -> y").effect("x", 50, 51, on="y").mean() == pytest.approx(-1, abs=0.15)
    with pytest.raises(bfa.InputError, match="no slope of its own between"):
        sleep().between_slope("Days")


def test_a_unit_that_is_not_plain_is_only_pointed_out():
    frame = grouped().rename(columns={"subject": "tag"}).assign(noise=lambda f: f.index % 10)
    fit = bfa.regress(frame, "y", ["arm"])
    assert (fit.clusters, fit.possible_clusters) == ((), ("tag",))
    assert "same “tag”" in fit.notices[-1]
    for clusters in ([], ["tag"]):
        settled = bfa.regress(frame, "y", ["arm"], clusters=clusters)
        assert settled.possible_clusters == settled.notices == ()
    pd.testing.assert_frame_equal(fit.draws, bfa.regress(frame, "y", ["arm"], clusters=[]).draws)


def test_a_coarser_unit_that_was_missed_is_pointed_out():
    frame = grouped(units=60, each=4).assign(town=lambda f: f.subject % 10)
    frame["y"] += np.random.default_rng(0).normal(0, 4, 10)[frame.town]
    assert bfa.regress(frame, "y", []).possible_clusters == ("town",)


@pytest.mark.parametrize("options", [{"priors": "textbook"}, {"engine": "quadratic"}])
def test_the_textbooks_model_gets_nothing_added(options):
    fit = bfa.regress(grouped(), "y", ["x"], **options)
    assert (fit.clusters, fit.possible_clusters) == ((), ("subject",))


def test_an_outcome_that_only_repeats_is_counted_once():
    frame = grouped().assign(height=lambda f: f.groupby("subject")["y"].transform("first"))
    fit = bfa.regress(frame, "height", ["arm"])
    once = bfa.regress(frame.drop_duplicates("subject"), "height", ["arm"], spread="shared")
    assert fit.contrast("arm", "a", "b").std() == pytest.approx(
        once.contrast("arm", "a", "b").std(), rel=0.05
    )
    scores = [bfa.compare(one, "height", [["arm"]], spread="shared").table() for one in (frame, frame[::10])]
    assert scores[0]["elpd"].item() == pytest.approx(scores[1]["elpd"].item(), abs=0.3)
    with pytest.raises(bfa.InputError, match="one value for each “subject”, but “x” changes"):
        bfa.regress(frame, "height", ["x"])


@pytest.mark.parametrize(
    ("clusters", "message"),
    [
        (["row"], "Each “row” has only one row"),
        (["same"], "“same” has only one level"),
        (["copy"], "“arm” already tells every “copy” apart"),
        (["arm"], "“arm” is in the model"),
        (["subject", "name"], "group the rows in the same way"),
        (["nothing"], "There is no column “nothing”"),
        (["subject", "name", "row", "copy"], "at most 3"),
        (None, "list of column names"),
    ],
)
def test_a_grouping_that_cannot_work_is_refused(clusters, message):
    frame = grouped().assign(row=range(200), same="x", copy=lambda f: f.arm + "!", name=lambda f: -f.subject)
    with pytest.raises(bfa.InputError, match=message):
        bfa.regress(frame, "y", ["arm"], clusters=clusters)


def test_a_found_grouping_that_cannot_work_is_passed_over():
    frame = grouped().assign(patient_id=lambda f: -f.subject, label=lambda f: f.subject.map("no. {}".format))
    assert bfa.regress(frame, "y", ["x"]).clusters == ("subject",)
    assert bfa.regress(frame, "y", ["label"]).clusters == ()


def test_the_sds_between_units_take_a_stated_prior():
    fit = bfa.regress(grouped(), "y", [], priors={"sd": bfa.Exponential(1000, own_units=True)})
    assert fit.cluster_sd("subject").mean() == pytest.approx(0.001, rel=0.1)
    with pytest.raises(bfa.InputError, match=r"must be a bfa\.Exponential"):
        bfa.regress(grouped(), "y", [], priors={"sd": bfa.Normal(0, 1)})


def test_rows_without_a_unit_are_accounted_for():
    frame = grouped().assign(subject=lambda f: f.subject.where(f.index > 2))
    assert bfa.regress(frame, "y", ["x"]).rows.missing == {"subject": 3}


# Answers


def test_the_answer_does_not_depend_on_units_of_measurement_or_on_standardising():
    frame = data("sleepstudy").assign(Reaction=lambda f: f.Reaction / 1000, Days=lambda f: 24 * f.Days + 500)
    other = bfa.regress(frame, "Reaction", ["Days"], standardize=False)
    pd.testing.assert_frame_equal(other.draws, other.own_draws)
    for name, factor in (("beta[Days]", 24_000), ("sd[Subject]", 1000), ("sd[Days | Subject]", 24_000)):
        own = sleep().own_draws[name]
        assert factor * other.own_draws[name].mean() == pytest.approx(own.mean(), abs=0.1 * own.std())


def test_a_known_unit_is_predicted_more_closely_than_a_new_one():
    fit, rows = sleep(), data("sleepstudy").query("Subject == 309")
    known, new = {"Days": 9, "Subject": 309}, {"Days": 9}
    line = np.polyval(np.polyfit(rows.Days, rows.Reaction, 1), 9)
    assert fit.mean_at(known).mean() == pytest.approx(line, abs=10)
    last_day = data("sleepstudy").query("Days == 9").Reaction
    assert fit.individuals_at(new).std() == pytest.approx(last_day.std(), rel=0.12)
    assert np.median(fit.spread_at(new)) == pytest.approx(last_day.std(), rel=0.12)
    assert fit.individuals_at(known).std() < 32
    with pytest.raises(bfa.InputError, match="no level “1”"):
        fit.mean_at({"Subject": 1})


@pytest.mark.parametrize(("y", "family"), [("yes", "binary"), ("count", "count")])
def test_probabilities_and_rates_are_averages_over_units(y, family):
    frame = grouped(units=60, each=9, slope_sd=1)
    fit = bfa.regress(frame, y, ["x", "arm"], family)
    one, rng = fit.own_draws.iloc[0], np.random.default_rng(0)
    sds, cor = np.array([one["sd[subject]"], one["sd[x | subject]"]]), one["cor[intercept, x | subject]"]
    effects = rng.multivariate_normal([0, 0], np.outer(sds, sds) * [[1, cor], [cor, 1]], 400_000)
    apart = 6 - frame.x.mean()
    eta = one["alpha[arm=a]"] + one["beta[x]"] * apart + effects @ [1, apart]
    assert fit.mean_at({"x": 6, "arm": "a"})[0, 0] == pytest.approx(
        fit.family.link.inverse(eta).mean(), rel=0.01
    )
    means = fit.level_means("arm")
    assert ((means.median() - frame.groupby("arm")[y].mean()) / means.std()).abs().max() < 1
    assert 0 < fit.r_squared().mean() < 0.3
    assert 0.05 < fit.units("subject").share.mean() < 0.6


@pytest.mark.parametrize(
    ("y", "family", "size"), [("yes", "binary", "trials"), ("events", "count", "exposure")]
)
def test_rows_that_sum_up_trials_or_exposure_keep_the_units_uncertainty(y, family, size):
    frame = grouped(each=40, slope_sd=0).assign(part=lambda f: f.index % 4, n=1, events=lambda f: f["count"])
    summed = frame.groupby(["subject", "arm", "part"], as_index=False)[[y, "n"]].sum()
    fits = bfa.regress(frame, y, ["arm"], family), bfa.regress(summed, y, ["arm"], family, **{size: "n"})
    single, together = (contrast(one, "arm", ["a"], ["b"]).log_ratio for one in fits)
    assert together.mean() == pytest.approx(single.mean(), abs=0.2 * single.std())
    assert together.std() == pytest.approx(single.std(), rel=0.12)


def test_the_share_between_units_is_the_intraclass_correlation():
    fit = bfa.regress(data("Penicillin"), "diameter", [], clusters=["plate", "sample"])
    variances = fit.draws[["sd[plate]", "sd[sample]", "sigma"]][::4] ** 2
    np.testing.assert_allclose(
        fit.units("plate").share, variances["sd[plate]"] / variances.sum(axis=1), rtol=1e-4
    )


def test_pooling_draws_each_unit_towards_the_others():
    frame = grouped(each=3, slope_sd=0)[::-1]
    means = bfa.regress(frame, "y", []).units("subject").means()
    np.testing.assert_allclose(means["raw"], frame.groupby("subject")["y"].mean())
    kept = np.polyfit(means["raw"] - means["expected"], means["pooled"] - means["expected"], 1)[0]
    assert 0.4 < kept < 0.9
    assert ((means["lower"] < means["pooled"]) & (means["pooled"] < means["upper"])).all()

    lines, rows = sleep().units("Subject").lines("Days"), data("sleepstudy").query("Subject == 335")
    assert lines.loc["335", "raw_slope"] == pytest.approx(np.polyfit(rows.Days, rows.Reaction, 1)[0])
    assert lines["pooled_slope"].std() < 0.9 * lines["raw_slope"].std()


def test_units_effects_are_kept_for_fewer_draws_where_there_are_many(monkeypatch):
    monkeypatch.setattr(problem, "MAX_UNIT_VALUES", 5000)
    fit = bfa.regress(data("sleepstudy"), "Reaction", ["Days"])
    few, many = (one.mean_at({"Subject": 308}) for one in (fit, sleep()))
    assert (len(few), len(many), len(fit.draws)) == (125, 1000, 4000)
    assert few.std() == pytest.approx(many.std(), rel=0.2)


def test_classical_tests_give_way():
    assert bfa.regress(grouped(), "y", []).classical(0) is None
    assert contrast(bfa.regress(grouped(), "y", ["arm"]), "arm", ["a"], ["b"]).classical() is None


def test_compared_models_share_the_grouping():
    comparison = bfa.compare(data("sleepstudy"), "Reaction", [[], ["Days"]])
    assert [fit.clusters for fit in comparison.fits.values()] == [("Subject",)] * 2
    table = comparison.table()
    assert list(table.index) == ["Days", "no predictors"]


# DAGs


def chain(seed=0):
    frame, rng = grouped(units=40, seed=seed), np.random.default_rng(seed + 1)
    frame["age"] = rng.normal(50, 10, 41)[frame.subject]
    frame["dose"] = 0.1 * frame.age + rng.normal(size=41)[frame.subject]
    frame["m"] = frame.dose + rng.normal(size=41)[frame.subject] + rng.normal(size=400)
    eta = 0.5 * (frame.m - 5) + rng.normal(0, 1.5, 41)[frame.subject]
    return frame.assign(y=eta + rng.normal(size=400), yes=1 * (rng.random(400) < expit(eta)))


def test_each_equation_of_a_dag_counts_its_own_level():
    fit = bfa.fit_dag(chain(), "age -> dose -> m -> y")
    assert (fit.clusters, fit.unfitted) == (("subject",), {})
    effect, first = fit.effect("age", 40, 50, on="y"), fit.equations["dose"].slope("age")
    assert effect.mean() == pytest.approx(0.5, abs=2.5 * effect.std())
    once = bfa.regress(chain()[::10], "dose", ["age"]).slope("age")
    assert first.std() == pytest.approx(once.std(), rel=0.06)
    assert fit.curve("dose", [5], on="y").individual.std() == pytest.approx(chain().y.std(), rel=0.2)
    row, own_slope = chain().iloc[0], fit.equations["y"].units("subject").lines("m")["pooled_slope"].iloc[0]
    assert fit.counterfactual(0, "m", row.m + 1, on="y").mean() == pytest.approx(row.y + own_slope, abs=0.03)


def test_a_what_if_averages_over_the_units_of_every_step():
    fit = bfa.fit_dag(chain(), "dose -> m -> yes", clusters=bfa.Clusters(slopes=[]))
    m, yes, rng = fit.equations["m"], fit.equations["yes"], np.random.default_rng(0)
    a, b = (one.own_draws.sample(200_000, replace=True, random_state=i) for i, one in enumerate((m, yes)))
    noise, unit = rng.normal(0, np.hypot(a["sigma"], a["sd[subject]"])), rng.normal(0, b["sd[subject]"])

    def chance(dose):
        mediator = (a["alpha"] + a["beta[dose]"] * (dose - chain().dose.mean())).to_numpy() + noise
        return expit(b["alpha"] + b["beta[m]"] * (mediator - chain().m.mean()) + unit).mean()

    effect = fit.effect("dose", 3, 7, on="yes")
    assert effect.mean() == pytest.approx(chance(7) - chance(3), abs=0.1 * effect.std())


@pytest.mark.slow
def test_the_script_gives_the_same_what_if(tmp_path):
    """Through an equation on one row each, a robust mediator and a yes/no outcome, with hostile names."""
    unit = 'who"\n{0}'
    frame = chain().iloc[:200].rename(columns={"subject": unit})
    clusters = bfa.Clusters([unit], slopes=["m"], between=["m"])
    fit = bfa.fit_dag(frame, "age -> dose -> m -> yes", families={"m": "robust"}, clusters=clusters)
    (tmp_path / "analysis.py").write_text(fit.script(question=bfa.Question("age", 40, 60, "yes")), "utf-8")
    done = subprocess.run([sys.executable, "analysis.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed = re.search(r"The total effect.*: (\S+) \(.*: (\S+) to (\S+)\)", done.stdout).groups()
    effect = fit.effect("age", 40, 60, on="yes")
    expected = [np.median(effect), *bfa.Interval(0.95, "hdi").of(effect)]
    np.testing.assert_allclose([*map(float, printed)], expected, atol=0.4 * effect.std())
    assert float(printed[0]) == pytest.approx(expected[0], abs=0.15 * effect.std())


def test_grouped_rows_do_not_contradict_a_true_dag():
    def is_contradicted(seed, clusters):
        frame = grouped(seed=seed).assign(z=lambda f: grouped(seed=seed + 100).y)
        tests = bfa.check_implications(frame, "dag { arm; y; z }", clusters=clusters).tests
        assert "untestable" not in [one.finding for one in tests]
        return any(one.finding == "contradicted" for one in tests)

    assert sum(is_contradicted(seed, "auto") for seed in range(12)) <= 1
    assert sum(is_contradicted(seed, []) for seed in range(12)) >= 4
